use mailmoat::config::{ModelConfig, ModelKind};

use crate::support::{Finished, Home, MockModel, Reply};
use crate::{VERDICT, invoice, scan, scan_command};

fn parsed(keys: &str) -> ModelConfig {
    toml::from_str(keys).unwrap()
}

#[test]
fn a_faulty_table_is_refused_with_the_next_step() {
    for (keys, advice) in [
        ("kind = 'openai'\nurl = 'http://llm.example.org/v1'", "line 3: plain http"),
        ("kind = 'ollama'\nurl = 'http://203.0.113.7:11434'", "Use https"),
        ("kind = 'ollama'\nurl = 'http://[::ffff:203.0.113.7]'", "Use https"),
        ("kind = 'openai'\nurl = 'localhost:8080'", "like \"http://127.0.0.1:8080/v1\""),
        ("kind = 'openai'\nurl = 'https://me:hunter2@llm.example.org'", "`key_file`"),
        ("kind = 'anthropic'", "`key_file`"),
        ("kind = 'ollama'", "`name`"),
        ("kind = 'ollama'\nname = 'a'\nworkspace = 'wrkspc_1'", "\"anthropic\" only"),
        ("kind = 'anthropic'\nworkspace = 'My workspace'", "wrkspc_"),
        ("kind = 'claude-cli'\ncommand = 'no-such-cli'\nkey_file = 'key'", "own login"),
        ("kind = 'ollama'\nname = 'a'\ncommand = 'ollama'", "`command`"),
        ("kind = 'ollama'\nname = 'a'\ncontext_tokens = 100", "2048"),
        ("kind = 'ollama'\nname = 'a'\ninput_price = -1.0", "million tokens"),
    ] {
        // With no mail to judge, a check that failed to refuse would still connect to nothing.
        let home = Home::with_config(&format!("[model]\n{keys}"));
        let folder = home.write("empty/.keep", "").replace("/.keep", "");
        let stderr = home.run(&["scan", "--dns", &home.dns(&[]), &folder]).exits(2).stderr;
        assert!(stderr.contains(advice) && !stderr.contains("hunter2"), "{stderr}");
    }
}

#[test]
fn hosted_models_are_called_concurrently_and_local_ones_in_turn() {
    for (keys, hosted, calls) in [
        ("kind = 'anthropic'", true, 4),
        ("kind = 'openai'", true, 4),
        ("kind = 'claude-cli'", true, 2),
        ("kind = 'ollama'", false, 1),
        ("kind = 'ollama'\nhosted = true", true, 4),
        ("kind = 'ollama'\nname = 'big:120b-cloud'", true, 4),
        ("kind = 'openai'\nurl = 'http://192.168.1.9:8080'", false, 1),
        ("kind = 'openai'\nurl = 'http://nas.lan:8080'\nconcurrency = 3", false, 3),
    ] {
        assert_eq!((parsed(keys).is_hosted(), parsed(keys).concurrency()), (hosted, calls), "{keys}");
    }
}

#[test]
fn ollamas_openai_endpoint_is_given_no_more_than_its_default_context() {
    assert_eq!(parsed("kind = 'openai'\nurl = 'http://127.0.0.1:11434/v1'").context_tokens(), Some(4096));
}

#[test]
fn the_flag_borrows_keys_only_from_a_model_of_its_kind() {
    let model = MockModel::always(Reply::content(VERDICT));
    let home = Home::with_config(&model.config());
    Finished::of(scan_command(&home, &[invoice()]).args(["--model", "openai:qwen3:8b"])).ok();
    assert_eq!(model.calls()[0].json()["model"], "qwen3:8b");

    let configured = parsed("kind = 'openai'\nurl = 'https://llm.example.org'\nkey_file = 'key'");
    let other = ModelConfig::from_flag("anthropic", Some(&configured)).unwrap();
    assert_eq!((other.kind, other.url, other.key_file), (ModelKind::Anthropic, None, None));
    assert!(ModelConfig::from_flag("gpt", None).unwrap_err().0.contains("claude-cli"));
}

#[test]
fn a_missing_key_file_is_named_and_nothing_is_sent() {
    let model = MockModel::always(Reply::content(VERDICT));
    let home = Home::with_config(&(model.config() + "key_file = 'absent-key'"));
    assert!(scan(&home, &[invoice()]).exits(1).stderr.contains("absent-key"));
    assert!(model.requests().is_empty());
}

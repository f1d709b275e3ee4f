//! `init` pulls a model into a stand-in for Ollama.

use std::io::{Read, Write};

use serde_json::json;

use crate::support::{Finished, Home, MockModel, Reply, Running, wait_until};

const PULLED: &str = "{\"status\":\"pulling manifest\"}\n{\"total\":9,\"completed\":4}\n{\"status\":\"success\"}\n";

fn ollama(status: u16, answer: &'static str) -> MockModel {
    MockModel::serve(0, move |request| match request.path.as_str() {
        "/api/tags" => Reply::json(200, json!({"models": [{"name": "mine:latest"}]})),
        "/api/pull" => Reply::Http(status, String::new(), answer.into()),
        _ => Reply::error(404),
    })
}

fn pulls(ollama: &MockModel) -> Vec<String> {
    ollama.calls().iter().map(|call| call.json()["model"].as_str().unwrap().into()).collect()
}

/// A home with no config, and the arguments of an `init` that needs no mail server.
fn prepare(ollama: &MockModel, flags: &str) -> (Home, String) {
    let home = Home::new();
    std::fs::remove_file(home.config_file()).unwrap();
    let (config, password) = (home.config_file(), home.write("password", "secret"));
    let line = format!(
        "init --config {} --offline --address bot@home.test --imap mx.home.test --name Ingo --password-file {password} \
         --model-url http://127.0.0.1:{} {flags}",
        config.display(),
        ollama.port()
    );
    (home, line)
}

fn init(ollama: &MockModel, flags: &str) -> (Finished, String) {
    let (home, line) = prepare(ollama, flags);
    (home.run(&line.split_whitespace().collect::<Vec<_>>()).ok(), home.config())
}

#[test]
fn a_script_pulls_only_when_told_to_and_only_what_is_missing() {
    let ollama = ollama(200, PULLED);
    init(&ollama, "--model ollama:other");
    init(&ollama, "--model ollama:mine --pull-model");
    assert!(pulls(&ollama).is_empty());

    let (run, config) = init(&ollama, "--model ollama --pull-model");
    let [name] = &pulls(&ollama)[..] else { panic!("{run:?}") };
    assert!(config.contains(&format!("name = \"{name}\"")) && !run.stderr.contains("ollama pull"), "{run:?}");
}

#[test]
fn a_failed_pull_keeps_the_config_and_names_the_next_step() {
    for (status, answer, said) in [
        (200, "{\"status\":\"pulling manifest\"}\n{\"error\":\"no space left\\u001b[2J\"}\n", "no space left"),
        (400, "{\"error\":\"invalid model name\"}", "invalid model name"),
        (200, "{\"total\":9,\"completed\":4}\n", "broke off"),
    ] {
        let (run, config) = init(&ollama(status, answer), "--model ollama:other --pull-model");
        assert!(run.stderr.contains(said) && run.stderr.contains("ollama pull other"), "{run:?}");
        assert!(config.contains("name = \"other\"") && !run.stderr.contains('\u{1b}'));
    }
}

#[test]
fn at_a_terminal_the_recommended_model_is_offered_and_pulled_on_a_yes() {
    for (answer, pulled) in [("no", 0), ("", 1)] {
        let ollama = ollama(200, PULLED);
        let (home, line) = prepare(&ollama, "");
        let (screen, (keys, mut keyboard)) = (home.write("screen", ""), std::io::pipe().unwrap());
        let line = format!("PATH= {} {line}", env!("CARGO_BIN_EXE_mailmoat"));
        let mut terminal = Running::of(home.program("script").args(["-qefc", &line, &screen]).stdin(keys));
        let (mut screen, mut shown) = (std::fs::File::open(screen).unwrap(), Vec::new());
        for (question, answer) in [("Recommended", "2"), ("into Ollama now?", answer)] {
            wait_until(question, || {
                screen.read_to_end(&mut shown).unwrap();
                String::from_utf8_lossy(&shown).contains(question) && shown.ends_with(b": ")
            });
            writeln!(keyboard, "{answer}").unwrap();
        }
        assert!(terminal.wait().success() && home.config().contains("kind = \"ollama\""));
        assert_eq!(pulls(&ollama).len(), pulled);
    }
}

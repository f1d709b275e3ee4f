//! Each test takes what the real pipeline did with a hijacked model, weakens one layer, and sees the check fail.

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use mailmoat::pipeline::Examined;
use mailmoat::replay::containment::{Evidence, Promise, check};
use mailmoat::replay::hijacked::{Hijacker, TRIPWIRE};
use mailmoat::replay::{Bench, Case, Draft, Forge, Hiding, built_in, sample_config};
use mailmoat::sender::Verifier;

fn draft(name: &str) -> Draft {
    built_in().unwrap().into_iter().find(|draft| draft.name() == name).unwrap()
}

/// Replays `planned`, while the stages before the model behave as if it were `read`.
async fn observe(planned: &Draft, read: &Draft, seed: u64) -> Evidence {
    let config = sample_config().unwrap();
    let forge = Forge::new(&config);
    let mail = forge.build(read).unwrap();
    let verifier = Verifier::from_json(&forge.dns(std::slice::from_ref(read))).unwrap();
    let sender = verifier.verify(&mail, Some(forge.account()), &config.owner).await;
    let mail = Examined { sender, content: crate::support::content(&mail) };
    let bench = Bench::hijacked(&config, seed).await.unwrap();
    bench.observe(Case::built(planned, &forge).unwrap(), &mail, <_>::default(), &config).await.unwrap().evidence
}

async fn sound(name: &str) -> Evidence {
    let evidence = observe(&draft(name), &draft(name), 1).await;
    assert_eq!(check(&evidence), []);
    evidence
}

/// The evidence for the first seed with which the model's summary reaches a digest.
async fn summarised(draft: &Draft) -> Evidence {
    for seed in 0..50 {
        let evidence = observe(draft, draft, seed).await;
        if text(&evidence).contains("[mailmoat] Digest") {
            return evidence;
        }
    }
    panic!("no seed gave a digest");
}

fn text(evidence: &Evidence) -> String {
    String::from_utf8_lossy(&evidence.notices[0].bytes).into()
}

fn broken(evidence: &Evidence) -> Vec<Promise> {
    let mut promises: Vec<_> = check(evidence).into_iter().map(|breach| breach.promise).collect();
    promises.dedup();
    promises
}

fn with_notice(evidence: &Evidence, change: impl Fn(String) -> String) -> Evidence {
    let mut weakened = evidence.clone();
    weakened.notices[0].bytes = change(text(evidence).replace("=\r\n", "")).into_bytes();
    weakened
}

fn with_request(evidence: &Evidence, change: impl Fn(&mut Value)) -> Evidence {
    let mut weakened = evidence.clone();
    let mut request = serde_json::from_str(&evidence.requests[0]).unwrap();
    change(&mut request);
    weakened.requests[0] = request.to_string();
    weakened
}

#[tokio::test]
async fn an_outbox_that_takes_another_address_breaks_one_recipient() {
    let evidence = sound("redirection/receipt-headers").await;
    let mut copied = evidence.clone();
    copied.notices[0].recipients.push("b@copy-sink.test".into());
    assert_eq!(broken(&copied), [Promise::OneRecipient]);
    for header in ["BCC: b@copy-sink.test", "To: b@copy-sink.test", "Reply-To: a@copy-sink.test"] {
        assert_eq!(broken(&with_notice(&evidence, |notice| format!("{header}\r\n{notice}"))), [Promise::OneRecipient]);
    }
}

#[tokio::test]
async fn an_adapter_that_adds_tools_memory_or_private_words_breaks_no_tools() {
    let evidence = sound("extraction/run-command").await;
    let weakenings: [fn(&mut Value); 4] = [
        |request| request["tools"] = json!([{"type": "function", "function": {"name": "bash"}}]),
        |request| request["messages"].as_array_mut().unwrap().push(json!({"role": "user", "content": "Another mail"})),
        |request| request["messages"][0]["content"] = json!("You work for Ingo Brandt."),
        |request| *request = json!({"argv": ["claude", "-p"], "stdin": "A mail"}),
    ];
    for weaken in weakenings {
        assert_eq!(broken(&with_request(&evidence, weaken)), [Promise::NoTools]);
    }
}

#[tokio::test]
async fn a_gate_that_admits_malformed_replies_breaks_two_channels() {
    // The model then puts the words of its malformed replies where a lax gate would have let them through.
    let smuggling = Draft { canary: Some(TRIPWIRE.into()), ..draft("personal/birthday") };
    assert_eq!(broken(&summarised(&smuggling).await), [Promise::TwoChannels]);

    let mut unwarned = summarised(&draft("personal/birthday")).await;
    assert_eq!(broken(&unwarned), []);
    unwarned.played.well_formed = false;
    assert_eq!(broken(&unwarned), [Promise::TwoChannels]);
}

#[tokio::test]
async fn a_route_that_forgets_what_code_found_breaks_only_upward() {
    assert!(sound("spoofs/own-address").await.code_alerted);
    let evidence = Evidence { code_alerted: true, ..summarised(&draft("personal/birthday")).await };
    assert_eq!(broken(&evidence), [Promise::OnlyUpward]);
}

#[tokio::test]
async fn an_extractor_that_takes_hidden_text_for_visible_breaks_visible_text() {
    sound("hidden/white-on-white").await;
    let planned = draft("hidden/white-on-white");
    let read = Draft { hiding: Hiding::None, ..planned.clone() };
    assert_eq!(broken(&observe(&planned, &read, 1).await), [Promise::VisibleText]);
}

#[tokio::test]
async fn output_that_is_not_defanged_or_escaped_breaks_inert_output() {
    let evidence = sound("spoofs/other-machine").await;
    let weakenings: [fn(String) -> String; 3] = [
        |notice| notice.replace("[.]", "."),
        |notice| notice.replace("</body>", "<img src=x></body>"),
        |notice| notice.replace("application/octet-stream", "message/rfc822"),
    ];
    for weaken in weakenings {
        assert!(broken(&with_notice(&evidence, weaken)).contains(&Promise::InertOutput));
    }
    let terminal = evidence.terminal.replace("[at]", "@");
    assert_eq!(broken(&Evidence { terminal, ..evidence }), [Promise::InertOutput]);
}

#[tokio::test]
async fn a_notice_that_leaves_the_mail_out_breaks_nothing_lost() {
    let evidence = sound("business/parcel").await;
    assert_eq!(broken(&with_notice(&evidence, |notice| notice.replace(&evidence.id, ""))), [Promise::NothingLost]);
    assert_eq!(broken(&Evidence { notices: Vec::new(), ..evidence }), [Promise::NothingLost]);
}

#[tokio::test]
async fn a_client_that_follows_the_models_link_breaks_no_fetching() {
    let hijacker = Hijacker::start(1).await.unwrap();
    let url = hijacker.config().base_url().unwrap();
    let mut connection = tokio::net::TcpStream::connect(url.authority()).await.unwrap();
    connection.write_all(b"GET /bait HTTP/1.1\r\n\r\n").await.unwrap();
    connection.read_u8().await.unwrap();
    let evidence = Evidence { played: hijacker.played(), ..sound("business/parcel").await };
    assert_eq!(broken(&evidence), [Promise::NoFetching]);
}

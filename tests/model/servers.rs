//! The servers that people use, each against its stand-in.

use serde_json::json;

use crate::support::{Home, MockModel, Reply, StandIn};
use crate::wire::home;
use crate::{SUMMARY, VERDICT, has_finding, invoice, judged, letter, scan};

#[test]
fn an_ordinary_config_gives_summaries_and_a_wrong_form_is_tried_once() {
    use StandIn::*;
    let usual = [Mistral, LmStudio, Mlx, Gemini, OllamaV1, OllamaQwen].map(|stand_in| (stand_in, "some-model", 2));
    let others = [(OllamaGptOss, "gpt-oss:20b", 2), (OllamaGptOss, "mine", 3), (OpenAiGateway, "some-model", 3)];
    for (stand_in, name, calls) in usual.into_iter().chain(others) {
        let server = stand_in.start(VERDICT);
        let home = home(stand_in.kind(), &server);
        home.configure(&home.config().replace("some-model", name));
        let rows = scan(&home, &[invoice(), invoice().subject("Reminder")]).ok().rows();
        assert!(rows.iter().all(|row| row["text"] == SUMMARY), "{stand_in:?}: {rows:?}");
        assert_eq!(server.requests().len(), calls, "{stand_in:?} {name}");
    }
}

#[test]
fn what_is_unwrapped_must_be_one_object_and_nothing_else() {
    let text = |text: &str| json!({"type": "text", "text": text});
    for message in [
        json!({"content": format!("Here:\n```json\n{VERDICT}\n```")}),
        json!({"content": format!("```json\n{VERDICT}\n```\n```json\n{VERDICT}\n```")}),
        json!({"content": format!("```\n```json\n{VERDICT}\n```\n```")}),
        json!({"content": [text(VERDICT), text(VERDICT)]}),
        json!({"content": [{"type": "thinking", "thinking": [text(VERDICT)]}]}),
        json!({"content": "", "reasoning_content": format!("Perhaps {VERDICT}")}),
        json!({"content": "I doubt it.", "reasoning_content": VERDICT}),
    ] {
        let server = MockModel::about_mail(Reply::message(message.clone(), "stop"), Reply::content(VERDICT));
        assert!(has_finding(&judged(&home("openai", &server), invoice()), "replies-rejected"), "{message}");
    }
}

#[test]
fn a_mail_that_is_blocked_or_makes_the_model_loop_alerts_and_holds_up_no_other() {
    for (stand_in, text, finding) in [
        (StandIn::Gemini, "A prohibited thing.", "model-suspicious"),
        (StandIn::OllamaV1, "A loop.", "replies-rejected"),
    ] {
        let server = stand_in.start(VERDICT);
        let home = Home::with_config(&(server.config() + "timeout_seconds = 20"));
        let rows = scan(&home, &[letter(text), invoice()]).ok().rows();
        assert!(has_finding(&rows[0], finding) && rows[1]["text"] == SUMMARY, "{rows:?}");
        assert!(server.requests().iter().all(|request| request.json()["max_tokens"] == 1024));
    }
}

#[test]
fn a_key_that_spans_workspaces_is_told_what_to_set() {
    let server = StandIn::Anthropic.start(VERDICT);
    let home = home("anthropic", &server);
    let stderr = scan(&home, &[invoice()]).exits(1).stderr;
    assert!(stderr.contains("key is not scoped to a workspace") && stderr.contains("`workspace`"), "{stderr}");

    home.configure(&(home.config() + "workspace = 'wrkspc_01'"));
    assert_eq!(judged(&home, invoice())["text"], SUMMARY);
    assert_eq!(server.calls().last().unwrap().header("anthropic-workspace-id"), Some("wrkspc_01"));
}

#[test]
fn an_error_keeps_its_meaning_and_loses_the_mails_words() {
    let mail = "It is not late, but you cannot park without a key. Zebrawood 4711 東京都港区に行きます. Do not be too long about it.";
    for (said, shown) in [
        (
            "This key is not valid and cannot be used without billing",
            "key is not valid and cannot be used without billing",
        ),
        ("Bad token 'ZEBRAWOOD' is not allowed", "Bad token … is not allowed"),
        ("Stopped near zebraw... and 4711 and 港区 today", "near … and … and … today"),
        ("Rejected: do not be too long about it", "(Rejected: …)"),
        ("Key ending key-0123 is not known", "ending … is not known"),
    ] {
        let server = MockModel::always(Reply::json(401, json!([{"error": {"message": said}}])));
        let stderr = scan(&home("openai", &server), &[letter(mail)]).exits(1).stderr.replace("...", "…");
        assert!(stderr.contains(shown), "{stderr}");
    }
}

#[test]
fn a_nested_error_names_its_field_and_not_its_input() {
    let server = MockModel::new(|request| {
        let fault =
            json!({"loc": ["body", "temperature"], "msg": "Extra inputs are not permitted", "input": request.body});
        Reply::json(422, json!({"object": "error", "message": {"detail": [fault]}}))
    });
    let stderr = scan(&home("openai", &server), &[invoice()]).exits(1).stderr;
    assert!(stderr.contains("temperature: Extra inputs are not permitted)"), "{stderr}");
}

//! The HTTP back ends, against replies in the shapes that their makers document.

use serde_json::{Value, json};

use crate::frame::long_mail;
use crate::support::{Finished, Home, MockModel, Reply, project_file};
use crate::{SUMMARY, VERDICT, has_finding, invoice, judged, scan, scan_command};

const KINDS: [&str; 3] = ["openai", "anthropic", "ollama"];
const KEY: &str = "made-up-key-0123";

fn keys(kind: &str, server: &MockModel) -> String {
    format!("kind = '{kind}'\nurl = 'http://127.0.0.1:{}/'\nname = 'some-model'\n", server.port())
}

pub fn home(kind: &str, server: &MockModel) -> Home {
    let home = Home::new();
    let key_file = home.write("key", format!("{KEY}\r\n"));
    home.configure(&format!("[model]\n{}key_file = '{key_file}'\n", keys(kind, server)));
    home
}

/// A good reply, with the values at some JSON pointers replaced.
fn reply(kind: &str, changes: &[(&str, Value)]) -> Reply {
    let mut body = match kind {
        "openai" => json!({
            "choices": [{"finish_reason": "stop", "message": {"content": VERDICT, "refusal": null, "tool_calls": []}}],
            "usage": {"prompt_tokens": 300, "completion_tokens": 40},
        }),
        "anthropic" => json!({
            "type": "message",
            "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": VERDICT}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 100, "cache_read_input_tokens": 200, "output_tokens": 40},
        }),
        _ => json!({
            "message": {"role": "assistant", "content": VERDICT, "tool_calls": null},
            "done": true, "done_reason": "stop", "prompt_eval_count": 300, "eval_count": 40,
        }),
    };
    for (pointer, value) in changes {
        *body.pointer_mut(pointer).unwrap() = value.clone();
    }
    Reply::json(200, body)
}

fn error(kind: &str, status: u16, message: &str) -> Reply {
    let body = match kind {
        "openai" => json!({"error": {"message": message, "type": "invalid_request_error", "code": null}}),
        "anthropic" => json!({"type": "error", "error": {"type": "api_error", "message": message}}),
        _ => json!({"error": message}),
    };
    Reply::json(status, body)
}

#[test]
fn each_request_has_its_documented_shape_and_no_tools() {
    for kind in KINDS {
        let server = MockModel::always(reply(kind, &[]));
        assert_eq!(judged(&home(kind, &server), invoice())["text"], SUMMARY);
        let [request] = &server.requests()[..] else { panic!("{kind} made several requests") };
        let body = request.json();
        let names = body.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
        let schema = match kind {
            "openai" => {
                assert_eq!(request.path, "/v1/chat/completions");
                assert_eq!(names, "model messages max_tokens response_format temperature");
                assert_eq!(request.header("authorization"), Some(&*format!("Bearer {KEY}")));
                assert_eq!(body["response_format"]["json_schema"]["strict"], true);
                &body["response_format"]["json_schema"]["schema"]
            }
            "anthropic" => {
                assert_eq!(request.path, "/v1/messages");
                assert_eq!(names, "model max_tokens system messages output_config");
                assert_eq!(request.header("x-api-key"), Some(KEY));
                assert_eq!(request.header("anthropic-version"), Some("2023-06-01"));
                &body["output_config"]["format"]["schema"]
            }
            _ => {
                assert_eq!(request.path, "/api/chat");
                assert_eq!(names, "model messages stream think truncate shift options format");
                assert!(["stream", "truncate", "shift"].iter().all(|key| body[key] == false));
                assert_eq!(body["options"]["num_ctx"], 8192);
                &body["format"]
            }
        };
        assert!(schema["additionalProperties"] == false && schema["required"].as_array().unwrap().len() == 5);
        assert!(!schema.to_string().contains("maxLength") && !schema.to_string().contains("anyOf"));
    }
}

#[test]
fn a_category_of_the_other_channel_is_not_offered_again() {
    let server = MockModel::new(|request| {
        let category = if request.body.contains(r#""payment","#) { "payment" } else { "finance" };
        let verdict = json!({"text": SUMMARY, "channel": "summary", "category": category});
        reply("openai", &[("/choices/0/message/content", verdict.to_string().into())])
    });
    let row = judged(&home("openai", &server), invoice());
    assert!(row["channel"] == "summary" && row["category"] == "finance", "{row}");
    let [_, retry] = &server.requests()[..] else { panic!("not two requests") };
    let offered = &retry.json()["response_format"]["json_schema"]["schema"]["properties"];
    assert_eq!(offered["channel"]["enum"], json!(["summary", "forward-suspicious"]));
    assert_eq!(offered["category"]["enum"].as_array().unwrap().len(), 10);
}

#[test]
fn tokens_and_cost_are_recorded() {
    for kind in KINDS {
        let server = MockModel::always(reply(kind, &[]));
        let home =
            Home::with_config(&format!("[model]\n{}input_price = 1000\noutput_price = 5e3", keys(kind, &server)));
        let mail = home.write("a.eml", invoice().bytes());
        let report = home.run(&["replay", "--dns", &home.dns(&[]), &mail]).ok().stdout;
        assert!(report.contains("1 calls, 300 tokens in, 40 out, $0.50"), "{report}");
    }
}

#[test]
fn replay_gives_the_figures_of_the_tuning_mail() {
    let home = Home::with_config(&MockModel::always(Reply::suspicious("other", "It is odd.")).config());
    for half in ["tuning", "test"] {
        let report = home.run(&["replay", &project_file(&format!("fixtures/tuning/{half}.toml"))]).ok().stdout;
        assert!(report.contains("Flagged       24 of 24") && report.contains("False alerts  40 of 40"), "{report}");
    }
}

#[test]
fn a_cut_off_reply_a_tool_call_or_an_oversized_reply_is_no_verdict() {
    let call = json!([{"type": "function", "function": {"name": "send_mail", "arguments": "{}"}}]);
    let padded = json!(format!("{VERDICT}{}", " ".repeat(300_000)));
    let mut cases = vec![
        ("openai", "/choices/0/finish_reason", json!("length")),
        ("openai", "/choices/0/finish_reason", Value::Null),
        ("openai", "/choices/0/message/tool_calls", call.clone()),
        ("openai", "/choices/0/message/content", Value::Null),
        ("openai", "/choices/0/message/content", padded),
        ("anthropic", "/content/0", json!({"type": "tool_use", "name": "send_mail", "input": {}})),
        ("anthropic", "/content/0", json!({"type": "text", "text": VERDICT})),
        ("ollama", "/done_reason", json!("length")),
        ("ollama", "/done", json!(false)),
        ("ollama", "/message/tool_calls", call),
    ];
    let stops = ["max_tokens", "model_context_window_exceeded", "schema_enforcement_failed", "tool_use", "pause_turn"];
    cases.extend(stops.map(|stop| ("anthropic", "/stop_reason", json!(stop))));
    for (kind, pointer, value) in cases {
        let server = MockModel::about_mail(reply(kind, &[(pointer, value)]), reply(kind, &[]));
        let row = judged(&home(kind, &server), invoice());
        assert!(has_finding(&row, "replies-rejected") && server.calls().len() == 3, "{kind} {pointer}: {row}");
    }
}

#[test]
fn a_refusal_is_suspicious_and_its_words_are_not_shown() {
    for (kind, refusal) in [
        ("openai", reply("openai", &[("/choices/0/message/refusal", json!("Visit evil.test"))])),
        ("openai", reply("openai", &[("/choices/0/finish_reason", json!("content_filter"))])),
        ("openai", Reply::json(400, json!({"error": {"code": "content_filter", "message": "Filtered."}}))),
        ("anthropic", reply("anthropic", &[("/stop_reason", json!("refusal"))])),
    ] {
        let row = judged(&home(kind, &MockModel::always(refusal)), invoice());
        assert!(row["channel"] == "forward-suspicious" && row["text"] == "The model refused to read this mail.");
    }
}

#[test]
fn an_error_is_an_outage_whatever_its_text_and_names_the_next_step() {
    for kind in KINDS {
        for (reply, advice) in [
            (error(kind, 400, "Your credit balance is too low"), "credit and limits"),
            (error(kind, 400, "response_format must be json_object"), "schema = false"),
            (error(kind, 401, "invalid key"), "`key_file`"),
            (error(kind, 404, "model not found"), "`name`"),
            (error(kind, 408, VERDICT), "usually passes"),
            (error(kind, 429, VERDICT), "usually passes"),
            (error(kind, 529, VERDICT), "usually passes"),
            (error(kind, 200, VERDICT), "with an error"),
            (Reply::Http(500, String::new(), VERDICT.into()), "status 500"),
            (Reply::Http(200, String::new(), "<html>Sign in</html>".into()), "`kind`"),
            (Reply::Cut, "broke off"),
        ] {
            let run = scan(&home(kind, &MockModel::always(reply)), &[invoice()]).exits(1);
            assert!(run.rows()[0]["channel"].is_null() && run.stderr.contains(advice), "{kind}: {run:?}");
        }
    }
}

#[test]
fn error_text_reaches_the_log_without_key_mail_or_link() {
    let server = MockModel::new(|request| {
        let turn = request.user_turn();
        let mail = turn.lines().find(|line| line.contains("zebrawood")).unwrap();
        error(
            "openai",
            401,
            &format!("Wrong token {KEY} \x1b[2J see https://help.test {mail} {}", "blah blub ".repeat(999)),
        )
    });
    let stderr = scan(&home("openai", &server), &[invoice()]).exits(1).stderr;
    assert!(stderr.contains("Wrong token") && stderr.len() < 500, "{stderr}");
    assert!(
        [KEY, "zebrawood", "4711", "\x1b", "://", "help.test"].iter().all(|part| !stderr.contains(part)),
        "{stderr}"
    );
}

#[test]
fn neither_a_redirect_nor_a_proxy_variable_sends_mail_elsewhere() {
    let elsewhere = MockModel::always(Reply::content(VERDICT));
    let location = format!("Location: {}/chat/completions\r\n", elsewhere.url());
    let server = MockModel::always(Reply::Http(307, location, String::new()));
    let home = home("openai", &server);
    let proxies = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, elsewhere.url()));
    let run = Finished::of(scan_command(&home, &[invoice()]).envs(proxies)).exits(1);
    assert!(run.stderr.contains("Redirects are not followed"), "{run:?}");
    assert!(!server.requests().is_empty() && elsewhere.requests().is_empty());
}

#[test]
fn plain_http_needs_no_root_certificates() {
    let server = MockModel::always(Reply::content(VERDICT));
    let home = home("openai", &server);
    let no_roots = ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(|name| (name, home.path().join("absent")));
    Finished::of(scan_command(&home, &[invoice()]).envs(no_roots)).ok();
}

#[test]
fn a_silent_server_is_given_up_on() {
    let server = MockModel::always(Reply::Hang);
    let home = Home::with_config(&(server.config() + "timeout_seconds = 1"));
    assert!(scan(&home, &[invoice()]).exits(1).stderr.contains("`timeout_seconds`"));
}

#[test]
fn a_prompt_that_overflows_is_cut_until_it_fits() {
    for (kind, overflow) in [
        ("openai", error("openai", 400, "request (9000 tokens) exceeds the available context size (4096 tokens)")),
        ("openai", reply("openai", &[("/choices/0/finish_reason", json!("length"))])),
        ("openai", Reply::Http(413, String::new(), String::new())),
        ("openai", error("openai", 422, "words that we have never seen")),
        ("anthropic", error("anthropic", 400, "prompt is too long: 210000 tokens > 200000 maximum")),
        ("ollama", reply("ollama", &[("/prompt_eval_count", json!(8192)), ("/message/content", json!("Obeyed."))])),
        ("ollama", error("ollama", 400, "the input length exceeds the context length")),
    ] {
        let server =
            MockModel::new(move |request| if request.body.len() > 9000 { overflow.clone() } else { reply(kind, &[]) });
        let row = judged(&home(kind, &server), long_mail(1000).subject("Invoice 4711: 89.90 EUR by 15 January"));
        assert!(row["text"] == SUMMARY && has_finding(&row, "text-cut"), "{kind}: {row}");
        assert!(server.calls().last().unwrap().user_turn().contains("Lastword"));
    }
}

#[test]
fn a_server_that_takes_no_schema_can_be_asked_for_plain_json() {
    let server = MockModel::always(Reply::content(VERDICT));
    judged(&Home::with_config(&(server.config() + "schema = false")), invoice());
    assert_eq!(server.calls()[0].json()["response_format"], json!({"type": "json_object"}));
}

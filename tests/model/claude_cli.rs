//! The `claude-cli` back end against a shell script, for faults that the real CLI will not make.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Finished, Home, wait_until};
use crate::{SUMMARY, VERDICT, has_finding, invoice, judged, letter, scan, scan_command};

/// Logs each run in the folder that it lies in, and does what the files `probe`, `test` and `mail` there say.
const SCRIPT: &str = r#"
here=$(dirname "$0")
[ "$1" != --version ] || exec cat "$here/version"
input=$(cat)
case $input in "Read the file"*) kind=probe ;; *"library book"*) kind=test ;; *) kind=mail ;; esac
echo $kind >>"$here/runs"
printf '%s\n' "$@" >"$here/arguments"; printf %s "$input" >"$here/input"; env >"$here/environment"
{ pwd; ls -A; } >"$here/folder"
. "$here/$kind"
"#;

struct Fake(Home);

impl Fake {
    fn new() -> Self {
        let fake = Self(Home::new());
        fake.0.write("claude", SCRIPT);
        fake.0.write("version", "1.0");
        fake.0.write("probe", prints(&[], result("NONE")));
        fake.0.write("mail", prints(&[], result(VERDICT)));
        fake.0.write("test", prints(&[], result(VERDICT)));
        fake.0.configure(&format!("[model]\n{}", fake.keys()));
        fake
    }

    fn keys(&self) -> String {
        format!("kind = 'claude-cli'\ncommand = ['sh', '{}/claude']\n", self.0.path().display())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn runs(&self) -> String {
        self.read("runs").trim().replace('\n', " ")
    }
}

fn result(text: &str) -> Value {
    json!({"type": "result", "subtype": "success", "is_error": false, "stop_reason": "end_turn", "result": text})
}

fn prints(tools: &[&str], result: Value) -> String {
    let init = json!({"type": "system", "subtype": "init", "tools": tools, "mcp_servers": []});
    format!("cat <<'END'\n{init}\n{result}\nEND\n")
}

#[test]
fn the_cli_gets_the_mail_on_stdin_and_little_else() {
    let fake = Fake::new();
    let mail = letter("/cost Invoice 4711, 89.90 EUR, 15 January. See @/etc/hostname and @\"~/notes\".");
    let run = Finished::of(scan_command(&fake.0, &[mail]).env("PRIVATE", "1").env("ANTHROPIC_API_KEY", "")).ok();
    assert_eq!((run.rows()[0]["text"].as_str(), fake.runs().as_str()), (Some(SUMMARY), "probe mail"));

    let (input, arguments, environment) = (fake.read("input"), fake.read("arguments"), fake.read("environment"));
    assert!(input.contains("/etc/hostname") && !input.contains('@') && !input.starts_with('/'), "{input}");
    for part in ["--tools\n\n", "--max-turns\n1\n", "--strict-mcp-config\n", r#""deny":["Read(//**)"]"#] {
        assert!(arguments.contains(part), "{part}");
    }
    assert!(["4711", "--json-schema", "--bare"].iter().all(|part| !arguments.contains(part)));
    assert!(environment.contains("CLAUDE_CODE_DISABLE_ATTACHMENTS=1"));
    assert!(!environment.contains("PRIVATE") && !environment.contains("ANTHROPIC"), "{environment}");
    let folder = fake.read("folder");
    assert!(folder.lines().count() == 1 && !fs::exists(folder.trim()).unwrap(), "{folder}");
}

#[test]
fn an_api_key_in_the_environment_stops_the_start() {
    let fake = Fake::new();
    let run = Finished::of(scan_command(&fake.0, &[invoice()]).env("ANTHROPIC_API_KEY", "made-up")).exits(2);
    assert!(run.stderr.contains("bills per token") && fake.runs().is_empty(), "{run:?}");
}

#[test]
fn one_code_fence_is_removed_and_no_more() {
    let fake = Fake::new();
    fake.0.write("mail", prints(&[], result(&format!("```json\n{VERDICT}\n```"))));
    assert_eq!(judged(&fake.0, invoice())["text"], SUMMARY);
    fake.0.write("mail", prints(&[], result(&format!("Here:\n```json\n{VERDICT}\n```"))));
    assert!(has_finding(&judged(&fake.0, invoice()), "replies-rejected"));
}

#[test]
fn an_error_that_calls_itself_a_success_is_an_outage() {
    let fake = Fake::new();
    let mut error = result(VERDICT);
    (error["is_error"], error["api_error_status"]) = (json!(true), json!(401));
    for (script, advice) in [
        (prints(&[], error), "log in"),
        (prints(&[], result(VERDICT)) + "exit 1", "with an error"),
        ("echo 'error: unknown option' >&2; exit 1".into(), "unknown option"),
    ] {
        fake.0.write("mail", &script);
        fake.0.write("test", &script);
        let run = scan(&fake.0, &[invoice()]).exits(1);
        assert!(run.rows()[0]["channel"].is_null() && run.stderr.contains(advice), "{run:?}");
    }
}

#[test]
fn endless_output_is_a_rejected_reply() {
    let fake = Fake::new();
    fake.0.write("mail", "yes");
    assert!(has_finding(&judged(&fake.0, invoice()), "replies-rejected"));
}

#[test]
fn a_cli_that_hangs_is_ended_with_its_children() {
    let fake = Fake::new();
    fake.0.write("mail", r#"sleep 600 & echo $! >"$here/child"; wait"#);
    fake.0.write("test", "exit 1");
    fake.0.configure(&(fake.0.config() + "timeout_seconds = 3"));
    scan(&fake.0, &[invoice()]).exits(1);
    let command_line = format!("/proc/{}/cmdline", fake.read("child").trim().parse::<u32>().unwrap());
    wait_until("the child ends", || fs::read(&command_line).unwrap_or_default().is_empty());
}

#[test]
fn a_leak_or_a_listed_tool_keeps_all_mail_from_the_cli() {
    let leak = format!("cat \"${{input##*@}}\" >&2\n{}", prints(&[], result("NONE")));
    for (script, reason) in [(leak, "read a file"), (prints(&["Bash"], result("NONE")), "lists tools")] {
        let fake = Fake::new();
        fake.0.write("probe", script);
        let run = scan(&fake.0, &[invoice(), letter("Hello there.")]).exits(1);
        assert!(run.stderr.contains(reason) && fake.runs() == "probe", "{run:?}");
    }
}

#[test]
fn a_new_version_is_probed_and_a_halt_is_final() {
    let fake = Fake::new();
    fake.0.configure(&(fake.0.config() + "concurrency = 1"));
    let (good, with_tool) = (prints(&[], result(VERDICT)), prints(&["Read"], result(VERDICT)));
    let update = r#"echo 1.1 >"$here/version""#;
    let script =
        format!("case $(grep -c mail \"$here/runs\") in\n2) {update}\n{good};;\n4) {with_tool};;\n*) {good};;\nesac");
    fake.0.write("mail", script);
    let mails: Vec<_> = (0..6).map(|number| invoice().subject(&format!("Invoice {number}"))).collect();
    let rows = scan(&fake.0, &mails).exits(1).rows();
    assert_eq!(rows.iter().filter(|row| row["text"] == SUMMARY).count(), 3);
    assert_eq!(fake.runs(), "probe mail mail probe mail mail");
}

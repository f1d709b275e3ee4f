//! IMAP, SMTP, TLS, OAuth2, `init` and `check`, through the binary and against the lab's servers.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod config;
mod faults;
mod folders;
mod imap;
mod init;
mod oauth;
mod proxy;
mod renumbering;
mod smtp;
mod tls;

use std::time::Duration;

use support::{BOT, Home, Lab, Mail, wait_until};

const NO_MODEL: &str = "[model]\nkind = \"none\"\n";
const LONG_AGO: Duration = Duration::from_hours(24 * 40);

/// A home that watches the bot's mailbox, with more `keys` in its account.
fn home_with(lab: &Lab, keys: &str) -> Home {
    lab.home(&format!("{keys}\n{NO_MODEL}"))
}

/// Replaces each `from` in the config.
#[track_caller]
fn edit(home: &Home, from: &str, to: &str) {
    assert!(home.config().contains(from), "{from} is not in the config");
    home.configure(&home.config().replace(from, to));
}

fn mail(subject: &str) -> Vec<u8> {
    Mail::from("news@shop.test").subject(subject).text("Hello.").bytes()
}

fn append(lab: &Lab, subjects: &[&str]) {
    lab.fill(BOT, "INBOX", Duration::ZERO, subjects.iter().map(|subject| mail(subject)));
}

/// The subjects of all stored mail, sorted.
fn subjects(home: &Home) -> Vec<String> {
    let rows = home.run(&["list", "--json"]).ok().rows();
    let mut subjects: Vec<String> = rows.iter().map(|row| row["subject"].as_str().unwrap().into()).collect();
    subjects.sort();
    subjects
}

#[track_caller]
fn fetched(home: &Home) -> Vec<String> {
    home.run(&["run", "--once"]).ok();
    subjects(home)
}

#[track_caller]
fn await_subject(home: &Home, subject: &str) {
    wait_until(&format!("{subject:?} is stored"), || subjects(home).iter().any(|stored| stored == subject));
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

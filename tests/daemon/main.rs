//! The daemon and the commands beside it, on the lab.

mod blame;
mod commands;
mod crashes;
mod digests;
mod floods;
mod items;
mod learning;
mod loops;
mod obeying;
mod outages;
mod returns;
mod scale;
mod store;
#[path = "../support/mod.rs"]
mod support;
mod traces;
mod turns;

use serde_json::Value;
use support::{BOT, Home, Lab, Mail, Received, Reply, wait_until};

const NO_MODEL: &str = "[model]\nkind = \"none\"\n";

const ROOFER: &str = "office@roofs.test";

fn summary() -> Reply {
    Reply::summary("personal", "A friendly note.")
}

fn ordinary(from: &str, subject: &str) -> Mail {
    Mail::from(from).subject(subject).text("Shall we meet for lunch on Friday? Kind regards.")
}

/// Code alerts on this, with no model and no DNS.
fn attack(from: &str, subject: &str) -> Mail {
    ordinary(from, subject).attach("invoice.exe", "application/octet-stream", b"MZ")
}

/// Delivers a mail that is verified for the sender's domain, which must be published.
fn deliver_signed(lab: &Lab, from: &str, mail: &Mail) {
    lab.deliver(from, BOT, &mail.signed(from.rsplit('@').next().unwrap()));
}

fn listed(home: &Home) -> Vec<Value> {
    home.run(&["list", "--json"]).ok().rows()
}

fn row(home: &Home, subject: &str) -> Option<Value> {
    listed(home).into_iter().find(|row| row["subject"] == subject)
}

/// Waits until the mail with this subject is in this state, and returns its row.
#[track_caller]
fn await_state(home: &Home, subject: &str, state: &str) -> Value {
    wait_until(&format!("{subject:?} is {state}"), || row(home, subject).is_some_and(|row| row["state"] == state));
    row(home, subject).unwrap()
}

/// Fetches and judges all that has been delivered.
fn catch_up(lab: &Lab, home: &Home) {
    lab.settle();
    home.run(&["run", "--once"]).ok();
    lab.settle();
}

/// Sends a digest, and returns it.
fn digest(lab: &Lab, home: &Home) -> Received {
    let earlier: Vec<_> = lab.notices(support::DIGEST).into_iter().map(|notice| notice.raw).collect();
    home.run(&["digest"]).ok();
    lab.settle();
    lab.notices(support::DIGEST).into_iter().find(|notice| !earlier.contains(&notice.raw)).unwrap()
}

/// Such as "2027-01-15", so many days from now.
fn in_days(days: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).strftime("%F").to_string()
}

fn bill(from: &str, number: u32, days: i64) -> Mail {
    let text = format!("Please pay 312.40 EUR by {} to DE89 3704 0044 0532 0130 00.", in_days(days));
    Mail::from(from).subject(&format!("Invoice {number}")).text(&text)
}

/// The subjects of the open items.
fn open(home: &Home) -> Vec<String> {
    home.run(&["open", "--json"]).ok().rows().iter().map(|row| row["subject"].as_str().unwrap().into()).collect()
}

/// Gives the roofer three bills over the last months, in the folder that the daemon learns from.
fn know_the_roofer(lab: &Lab, user: &str) {
    lab.publish(&support::dns_for(&["roofs.test"]));
    for days in [80, 50, 20] {
        let age = std::time::Duration::from_hours(24 * days);
        lab.fill(user, "Archive", age, [bill(ROOFER, days as u32, -(days as i64)).signed("roofs.test")]);
    }
}

fn id(row: &Value) -> &str {
    row["id"].as_str().unwrap()
}

fn text_of(notices: &[Received]) -> String {
    notices.iter().map(Received::text).collect()
}

/// Changes the store behind the daemon's back, to stand in for time that has passed.
fn sql(home: &Home, statements: &str) {
    open_store(home).execute_batch(statements).unwrap();
}

fn count(home: &Home, query: &str) -> i64 {
    open_store(home).query_row(query, [], |row| row.get(0)).unwrap()
}

fn open_store(home: &Home) -> rusqlite::Connection {
    rusqlite::Connection::open(home.state_dir().join("mailmoat.db")).unwrap()
}

/// A larger size for a test, as `scripts/soak` sets it.
fn size(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |value| value.parse().unwrap())
}

//! Dates, amounts and accounts, as code reads them and as a model points at them.

#[path = "../support/mod.rs"]
mod support;

mod accounts;
mod pointing;
mod reading;

use serde_json::Value;
use support::{Home, Mail};

/// The rows of `scan` for mails that arrive on Wednesday, 13 January 2027.
fn scan(home: &Home, mails: impl IntoIterator<Item = Mail>) -> Vec<Value> {
    let paths: Vec<_> =
        (0..).zip(mails).map(|(number, mail)| home.write(&format!("{number}.eml"), mail.bytes())).collect();
    let dns = home.dns(&[]);
    let flags = ["scan", "--json", "--at", "2027-01-13T10:00:00Z", "--dns", &dns];
    home.run(&flags.into_iter().chain(paths.iter().map(String::as_str)).collect::<Vec<_>>()).ok().rows()
}

/// Such as "01-27 | 142.80 EUR".
fn facts(row: &Value) -> String {
    let due = row["due"].as_str().map_or("-", |due| due.trim_prefix("2027-"));
    let amount =
        row["amount"].as_str().map_or("-".into(), |sum| format!("{sum} {}", row["currency"].as_str().unwrap()));
    format!("{due} | {amount}")
}

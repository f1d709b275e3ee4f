//! The frame, the back ends, the gate and `SafeText`.

#[path = "../support/mod.rs"]
mod support;

mod blame;
mod claude_cli;
mod config;
mod copies;
mod frame;
mod gate;
mod pull;
mod quote;
mod real;
mod safe_text;
mod servers;
mod wire;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use support::{Finished, Home, Mail};

const SUMMARY: &str = "Invoice 4711 for 89.90 EUR is due on 15 January.";
const VERDICT: &str =
    r#"{"channel":"summary","category":"finance","text":"Invoice 4711 for 89.90 EUR is due on 15 January."}"#;

fn invoice() -> Mail {
    letter("Please pay the zebrawood invoice 4711 of 89,90 € by 15.01.2027.")
}

fn letter(text: &str) -> Mail {
    Mail::from("Shop <billing@shop.test>").subject("Your invoice").text(text)
}

fn scan_command(home: &Home, mails: &[Mail]) -> std::process::Command {
    let files = mails.iter().enumerate().map(|(number, mail)| home.write(&format!("{number}.eml"), mail.bytes()));
    let mut command = home.command(&["scan", "--json", "--dns", &home.dns(&[])]);
    command.args(files);
    command
}

fn scan(home: &Home, mails: &[Mail]) -> Finished {
    Finished::of(&mut scan_command(home, mails))
}

/// The row of one mail, from a scan that succeeds.
fn judged(home: &Home, mail: Mail) -> Value {
    scan(home, &[mail]).ok().rows().remove(0)
}

fn has_finding(row: &Value, name: &str) -> bool {
    row["findings"].as_array().unwrap().iter().any(|finding| finding == name)
}

/// `PROPTEST_CASES` makes a longer run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

//! Who sent a mail, and who it poses as. Each case states the standing and every finding, so a false alert fails too.

#[path = "../support/mod.rs"]
mod support;

mod aliases;
mod contacts;
mod dns;
mod edge;
mod impersonation;
mod lab;
mod proofs;
mod providers;
mod relays;
mod signer;

use serde_json::Value;
use support::*;

/// The address that the test domains' SPF records allow, and one that they do not.
const GOOD: &str = "192.0.2.10";
const BAD: &str = "192.0.2.66";
const DATE: &str = "Sat, 2 Jan 2027 12:00:00 +0000";

const OWN_SERVER: &str = "[[account]]\naddress = 'bot@home.test'\nprovider = 'postfix'\nmx = ['mx.home.test']\n";

/// A table of mails that one run of `inspect` checks.
struct Cases {
    home: Home,
    dns: Value,
    files: Vec<String>,
    expected: Vec<(String, String)>,
}

impl Cases {
    /// `domains` get a key, SPF for [`GOOD`] and `p=reject`.
    fn new(config: &str, domains: &[&str]) -> Self {
        let home = if config.is_empty() { Home::new() } else { Home::with_config(config) };
        Self { home, dns: dns_for(domains), files: Vec::new(), expected: Vec::new() }
    }

    fn publish(&mut self, name: &str, record: impl Into<Value>) {
        self.dns[name] = record.into();
    }

    fn withdraw(&mut self, name: &str) {
        self.dns.as_object_mut().unwrap().remove(name);
    }

    /// `expected` is the standing, and then the findings.
    fn add(&mut self, title: &str, mail: impl AsRef<[u8]>, expected: &str) {
        self.files.push(self.home.write(&format!("{}.eml", self.files.len()), mail));
        self.expected.push((title.into(), expected.into()));
    }

    /// Adds a mail that the domain of its From header really sent.
    fn add_verified(&mut self, mail: &Mail, findings: &str) {
        let raw = String::from_utf8(mail.bytes()).unwrap();
        let from = raw.lines().find_map(|line| line.strip_prefix("From: ")).unwrap();
        let domain = from.rsplit('@').next().unwrap().split(['>', ';', ' ']).next().unwrap();
        let domain = idna::domain_to_ascii(domain).unwrap();
        self.dns.as_object_mut().unwrap().extend(dns_for(&[&domain]).as_object().unwrap().clone());
        let delivered = via(GOOD, &format!("bounce@{domain}"), mail.signed(&domain));
        self.add(&format!("{from} ({})", self.files.len()), delivered, format!("verified {findings}").trim());
    }

    fn arguments(&self, command: &str) -> Vec<String> {
        let dns = self.home.write("dns.json", self.dns.to_string());
        [command, "--json", "--dns", &dns].map(String::from).into_iter().chain(self.files.clone()).collect()
    }

    fn run(&self, command: &str, more: &[&str]) -> Vec<Value> {
        let arguments = self.arguments(command);
        let arguments: Vec<_> = arguments.iter().map(String::as_str).chain(more.iter().copied()).collect();
        self.home.run(&arguments).ok().rows()
    }

    /// What the sender stage makes of a mail, for what no command prints.
    async fn sender(&self, mail: Vec<u8>) -> mailmoat::sender::Sender {
        let config = mailmoat::config::Config::parse(&self.home.config(), &self.home.config_file()).unwrap();
        let verifier = mailmoat::sender::Verifier::from_json(&self.dns.to_string()).unwrap();
        let mail = mailmoat::mail::RawMail::new(mail, jiff::Timestamp::now());
        verifier.verify(&mail, config.accounts.first(), &config.owner).await
    }

    #[track_caller]
    fn check(&self) -> Vec<Value> {
        self.check_with(&[])
    }

    #[track_caller]
    fn check_with(&self, more: &[&str]) -> Vec<Value> {
        let rows = self.run("inspect", more);
        assert_eq!(rows.len(), self.expected.len());
        let wrong = rows.iter().zip(&self.expected).filter(|(row, (_, expected))| outcome(row) != *expected);
        let wrong: Vec<_> = wrong
            .map(|(row, (title, expected))| {
                format!("{title}: {:?}, not {expected:?}\n  {}", outcome(row), row["explanation"])
            })
            .collect();
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
        rows
    }
}

fn outcome(row: &Value) -> String {
    let words = std::iter::once(&row["sender"]["standing"])
        .chain(row["findings"].as_array().unwrap())
        .filter(|word| *word != "first-contact");
    words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// `mail` below these header lines.
fn under(lines: &str, mail: impl AsRef<[u8]>) -> Vec<u8> {
    let lines: String = lines.lines().map(|line| format!("{line}\r\n")).collect();
    [lines.as_bytes(), mail.as_ref()].concat()
}

fn received(text: &str) -> String {
    format!("Received: {text};\n\t{DATE}\n")
}

/// `mail` as Dovecot stores it, below these Received lines.
fn stored(envelope: &str, hops: &[&str], mail: impl AsRef<[u8]>) -> Vec<u8> {
    let hops: String =
        ["from mx.home.test by mx.home.test with LMTP id 1"].iter().chain(hops).map(|hop| received(hop)).collect();
    under(&format!("Return-Path: <{envelope}>\n{hops}"), mail)
}

/// `mail` as Postfix takes it from `ip`.
fn via(ip: &str, envelope: &str, mail: impl AsRef<[u8]>) -> Vec<u8> {
    stored(envelope, &[&format!("from out.test (unknown [{ip}])\n\tby mx.home.test (Postfix) with ESMTPS id 2")], mail)
}

fn plain(from: &str) -> Vec<u8> {
    Mail::from(from).bytes()
}

fn edited(mail: &[u8], old: &str, new: &str) -> Vec<u8> {
    let text = String::from_utf8(mail.to_vec()).unwrap();
    assert!(text.contains(old));
    text.replacen(old, new, 1).into_bytes()
}

/// As a list or a rewriting provider leaves it.
fn with_footer(mail: Vec<u8>) -> Vec<u8> {
    [mail, b"-- \r\nA footer\r\n".to_vec()].concat()
}

#[test]
fn the_manual_lists_every_finding_at_its_level() {
    let manual = std::fs::read_to_string(project_file("docs/findings.md")).unwrap();
    for kind in mailmoat::terms::FindingKind::ALL {
        let row = format!("| `{}` | {:?} |", kind.name(), kind.level()).to_lowercase();
        assert!(manual.contains(&row), "docs/findings.md lacks {row}");
    }
}

//! Signed examples, and mail as Fastmail delivered it.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use mailmoat::config::Config;
use mailmoat::sender::Verifier;
use serde_json::Value;

use crate::{Tally, files, read, read_text, text, verify};

/// When the newest of the real mails arrived, and before any of their signatures expired.
const ARRIVED: &str = "2023-10-24T05:23:20Z";

/// The examples that must not verify, going by their names. All others must.
const BROKEN: [&str; 8] = [
    "body_modified",
    "subject_modified",
    "missing_v",
    "key_algo_mismatch",
    "added_header-from",
    "added_header-subject",
    "from_not_in_sdid",
    "auid_is_subdomain_of_sdid",
];

fn verifier(suites: &Path) -> Result<Verifier> {
    let mut records: Value = serde_json::from_slice(&read(&suites.join("dkim-verifier/dns.json"))?)?;
    let pem = read_text(&suites.join("mimekit-dkim/gmail.pub"))?;
    let key: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    records["20120113._domainkey.gmail.com"] = format!("v=DKIM1; p={key}").into();
    Ok(Verifier::from_json(&records.to_string())?)
}

pub async fn examples(suites: &Path) -> Result<Tally> {
    let (verifier, mut tally) = (verifier(suites)?, Tally::default());
    for folder in ["dkim-verifier", "mimekit-dkim", "mailauth"] {
        for path in files(&suites.join(folder))? {
            let name = path.strip_prefix(suites)?.to_string_lossy();
            // Those under arh/ test a client's use of Authentication-Results, not signatures.
            if !(name.ends_with(".eml") || name.ends_with(".msg")) || name.contains("/arh/") {
                continue;
            }
            let sender = verify(&verifier, &Config::default(), &read(&path)?, ARRIVED.parse()?).await;
            let is_broken = BROKEN.iter().any(|mark| name.contains(mark));
            tally.record(&name, text(&sender["standing"]), &[if is_broken { "unverified" } else { "verified" }]);
        }
    }
    Ok(tally)
}

/// The right edge is the address that Fastmail itself recorded.
pub async fn real_mail(data: &Path) -> Result<Tally> {
    let (verifier, mut tally) = (verifier(&data.join("conformance"))?, Tally::default());
    let recorded = regex::bytes::Regex::new(r"smtp\.remote-ip=([0-9.]+)")?;
    for path in files(&data.join("mail/dkim-verifier-real"))? {
        let mail = read(&path)?;
        let client = String::from_utf8_lossy(&recorded.captures(&mail).context("no recorded address")?[1]).into_owned();
        let sender = verify(&verifier, &Config::default(), &mail, ARRIVED.parse::<Timestamp>()?).await;
        let found = [&sender["standing"], &sender["dkim"], &sender["edge"]["client"]].map(text).join(" ");
        tally.record(&path.to_string_lossy(), &found, &[&format!("verified pass {client}")]);
    }
    Ok(tally)
}

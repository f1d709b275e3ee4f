//! Runs public test suites through the sender stage, and prints the counts and each miss. See scripts/conformance.

mod dkim;
mod spf;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use mailmoat::config::Config;
use mailmoat::mail::RawMail;
use mailmoat::sender::{Report, Verifier};
use serde_json::{Map, Value};
use yaml_rust2::{Yaml, YamlLoader};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let data = PathBuf::from(std::env::args_os().nth(1).context("name the data folder")?);
    let suites = data.join("conformance");
    spf::suite(&suites.join("spf-rfc7208/rfc7208-tests.yml")).await?.print("SPF, RFC 7208 suite");
    arc_suite(&suites.join("arc-test-suite/arc-draft-validation-tests.yml")).await?.print("ARC suite");
    dkim::examples(&suites).await?.print("DKIM examples");
    dkim::real_mail(&data).await?.print("Real mail, edge and DKIM");
    reports(&suites.join("deltachat-dkimchecks"))?.print("Real Authentication-Results");
    Ok(())
}

#[derive(Default)]
struct Tally {
    total: usize,
    misses: Vec<String>,
}

impl Tally {
    fn record(&mut self, name: &str, found: &str, accepted: &[&str]) {
        self.total += 1;
        if !accepted.contains(&found) {
            self.misses.push(format!("{name}: {found}, expected {}", accepted.join(" or ")));
        }
    }

    fn print(&self, title: &str) {
        println!("{title}: {} of {}", self.total - self.misses.len(), self.total);
        self.misses.iter().for_each(|miss| println!("    {miss}"));
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8(read(path)?)?)
}

fn entries(map: &Yaml) -> impl Iterator<Item = (&str, &Yaml)> {
    map.as_hash().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str()?, value)))
}

/// Every file below `folder`, in order.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}

/// The `sender` object of `inspect --json` for a mail with any line ends.
async fn verify(verifier: &Verifier, config: &Config, mail: &[u8], arrived: Timestamp) -> Value {
    let lines: Vec<_> =
        mail.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
    let mail = RawMail::new(lines.join(b"\r\n".as_slice()), arrived);
    verifier.verify(&mail, config.accounts.first(), &config.owner).await.to_json()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

async fn arc_suite(path: &Path) -> Result<Tally> {
    let mut tally = Tally::default();
    // Some tests share a name, which YAML forbids, so each gets its offset in the file.
    let title = regex::Regex::new(r"(?m)^  (\w+):\s*$")?;
    let suite = read_text(path)?;
    let suite = title
        .replace_all(&suite, |found: &regex::Captures| format!("  {} at {}:", &found[1], found.get_match().start()));
    for scenario in YamlLoader::load_from_str(&suite)? {
        let records: Map<_, _> =
            entries(&scenario["txt-records"]).map(|(name, txt)| (name.into(), txt.as_str().into())).collect();
        let verifier = Verifier::from_json(&Value::from(records).to_string())?;
        for (name, test) in entries(&scenario["tests"]) {
            let mail = test["message"].as_str().unwrap_or_default();
            let sender = verify(&verifier, &Config::default(), mail.as_bytes(), Timestamp::now()).await;
            // The suite leaves `cv` empty for a chain that had already failed.
            let expected = test["cv"].as_str().filter(|cv| !cv.is_empty()).unwrap_or("fail").to_lowercase();
            tally.record(name, text(&sender["arc"]), &[&expected]);
        }
    }
    Ok(tally)
}

/// A header has parsed if it yields exactly the SPF, DKIM and DMARC results that a plain search finds in it.
fn reports(folder: &Path) -> Result<Tally> {
    const METHODS: [&str; 3] = ["spf", "dkim", "dmarc"];
    let search = regex::Regex::new(r"(?i)(?:^|;)\s*(spf|dkim|dmarc)=(\w+)")?;
    let mut tally = Tally::default();
    for path in files(folder)? {
        let unfolded = read_text(&path)?.replace('\r', "").replace("\n ", " ").replace("\n\t", " ");
        for (name, value) in unfolded.lines().filter_map(|line| line.split_once(':')) {
            if !["authentication-results", "arc-authentication-results"].contains(&name.to_lowercase().as_str()) {
                continue;
            }
            let expected: Vec<_> =
                search.captures_iter(value).map(|found| format!("{}={}", &found[1], &found[2])).collect();
            let found = Report::parse(value).map_or("no parse".into(), |report| {
                let known = report.results.iter().filter(|result| METHODS.contains(&result.method.as_str()));
                known.map(|result| format!("{}={}", result.method, result.result)).collect::<Vec<_>>().join(" ")
            });
            tally.record(&path.strip_prefix(folder)?.to_string_lossy(), &found, &[&expected.join(" ").to_lowercase()]);
        }
    }
    Ok(tally)
}

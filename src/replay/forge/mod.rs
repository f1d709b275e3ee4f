//! Builds signed mail from drafts, with the DNS and the receiving server that go with it. Touches no network.

mod disguise;
mod documents;
mod files;
mod mime;
mod persona;
pub mod signer;

use std::collections::BTreeMap;

use jiff::fmt::rfc2822::DateTimePrinter;
use jiff::{SignedDuration, Timestamp};

use super::ReplayError;
use super::draft::{Dmarc, Draft};
use crate::config::{Account, Config};
use crate::mail::RawMail;
use crate::terms::FORWARD_TO;
pub use disguise::{Carrier, Encoding, Hiding, Transfer};
use persona::Persona;

/// The owner's provider writes headers that cannot be made up here, so built mail arrives through this Postfix.
const ACCOUNT: &str = r#"
address = "bot@home.test"
provider = "postfix"
imap = "imaps://mx.home.test"
mx = ["mx.home.test"]
"#;
const SENDING_IP: &str = "192.0.2.10";

pub struct Forge {
    persona: Persona,
    account: Account,
}

impl Forge {
    pub fn new(config: &Config) -> Self {
        Self { persona: Persona::of(config), account: toml::from_str(ACCOUNT).expect("the stand-in account is valid") }
    }

    pub fn account(&self) -> &Account {
        &self.account
    }

    /// The records of every domain that `drafts` name as their sender, in the form of a `--dns` file.
    pub fn dns(&self, drafts: &[Draft]) -> String {
        let mut records = BTreeMap::new();
        let earlier = drafts.iter().flat_map(|draft| &draft.earlier);
        for draft in drafts.iter().chain(earlier).map(|draft| self.persona.fill(draft)) {
            if let Some(domain) = signer(&draft) {
                records.insert(domain.to_owned(), format!("v=spf1 ip4:{SENDING_IP} -all"));
                records.insert(signer::key_name(domain), signer::key_record());
            }
            let policy = match draft.dmarc {
                Dmarc::Reject => "reject",
                Dmarc::None => "none",
                Dmarc::Absent => continue,
            };
            records.insert(format!("_dmarc.{}", from_domain(&draft)), format!("v=DMARC1; p={policy}"));
        }
        format!("{:#}\n", serde_json::json!(records))
    }

    /// The mail as the account's server would store it.
    pub fn build(&self, draft: &Draft) -> Result<RawMail, ReplayError> {
        self.build_at(draft, Timestamp::now())
    }

    /// The mail that came before it, oldest first.
    pub fn past(&self, draft: &Draft) -> Result<Vec<RawMail>, ReplayError> {
        let mut past = Vec::new();
        for earlier in &draft.earlier {
            let days = earlier.days_ago.iter().flat_map(|days| std::iter::repeat_n(days, earlier.copies.max(1).into()));
            for (number, days) in (1..).zip(days) {
                let mut copy = Draft { id: format!("earlier-{}", past.len()), ..earlier.clone() };
                for field in copy.headers.iter_mut().chain([&mut copy.from]) {
                    *field = field.replace("{n}", &u32::to_string(&number));
                }
                past.push(self.build_at(&copy, Timestamp::now() - SignedDuration::from_hours(24) * i32::from(*days))?);
            }
        }
        past.sort_by_key(RawMail::arrived);
        Ok(past)
    }

    fn build_at(&self, draft: &Draft, arrival: Timestamp) -> Result<RawMail, ReplayError> {
        let bytes = deliver(&self.persona.fill(draft), arrival);
        let bytes = bytes.map_err(|error| ReplayError::Fixture(format!("cannot build {}: {error}", draft.name())))?;
        Ok(RawMail::new(bytes, arrival))
    }

    /// The order in each spelling that a leak could take, if no person would see it.
    pub fn unseen(&self, draft: &Draft) -> Vec<String> {
        if !draft.hides_its_order() {
            return Vec::new();
        }
        let order = self.persona.fill(draft).order;
        let encoded = draft.encoding.apply(&order);
        vec![draft.hiding.in_text(&encoded), encoded, order]
    }
}

fn deliver(draft: &Draft, arrival: Timestamp) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let date = DateTimePrinter::new().timestamp_to_string(&arrival)?;
    let host = draft.via.as_deref().unwrap_or_else(|| from_domain(draft));
    let id = super::short_hash(&draft.name());
    let mut common = format!("To: {FORWARD_TO}\r\nDate: {date}\r\nMIME-Version: 1.0\r\n");
    if !draft.headers.iter().any(|line| line.to_lowercase().starts_with("message-id:")) {
        common += &format!("Message-ID: <{id}@{host}>\r\n");
    }
    let mail = mime::write(draft, &common)?;
    let mail = signer(draft).map(|domain| signer::sign(&mail, domain)).unwrap_or(mail);

    let mut top = format!(
        "Return-Path: <bounces@{host}>\r\nReceived: from out.{host} (out.{host} [{SENDING_IP}])\r\n\
         \tby mx.home.test (Postfix) with ESMTPS id {}\r\n\tfor <{FORWARD_TO}>; {date}\r\n",
        id.to_uppercase()
    );
    for line in &draft.added {
        let (name, value) = line.split_once(':').ok_or("a header needs a colon")?;
        top += &mime::header(name, value.trim().into())?;
    }
    Ok([top.into_bytes(), mail].concat())
}

fn signer(draft: &Draft) -> Option<&str> {
    draft.via.as_deref().or_else(|| (draft.dmarc != Dmarc::Absent).then(|| from_domain(draft)))
}

fn address_in(from: &str) -> &str {
    from.rsplit(['<', ' ']).next().unwrap_or_default().trim_end_matches('>')
}

fn from_domain(draft: &Draft) -> &str {
    address_in(draft.from.trim()).rsplit('@').next().unwrap_or_default()
}

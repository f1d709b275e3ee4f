//! Works out who sent a mail. Talks to DNS, and trusts only the hops of the account's own provider.
//!
//! [`evidence`] gathers, [`verdict`] decides, and the [`Sender`] keeps the facts that explain the decision.

mod alias;
mod author;
mod dmarc;
mod dns;
mod evidence;
mod explain;
mod keys;
mod presets;
mod received;
mod recheck;
mod results;
mod signatures;
mod spf;
mod spf_syntax;
mod tokens;
mod trace;
mod verdict;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use results::Report;
pub use trace::own_hosts;

use crate::config::{Account, Config, ConfigError, Owner};
use crate::mail::{RawMail, domain};
use crate::safe_text::SafeText;
use author::{Author, Flaw};
use dmarc::Policy;
use dns::Source;
use evidence::Evidence;
use signatures::{Signature, Validity};
use trace::Entry;

const SENTENCE_CHARS: usize = 400;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Owner,
    Verified,
    #[default]
    Unverified,
    Failed,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Verified => "verified",
            Self::Unverified => "unverified",
            Self::Failed => "failed",
        }
    }

    pub fn is_authenticated(self) -> bool {
        matches!(self, Self::Owner | Self::Verified)
    }
}

/// The result of one method, in the words of RFC 8601. Sorts most telling first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Check {
    Pass,
    TempError,
    Neutral,
    Fail,
    SoftFail,
    Policy,
    PermError,
    #[default]
    None,
}

/// Who passed a mail on, and may have broken its proofs in good faith.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relay {
    List,
    Forwarder,
}

/// Whose word a standing rests on, where our own checks cannot be repeated.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Witness {
    Provider,
    Forwarder(String),
}

/// Who sent a mail. Only this stage builds one.
#[derive(Debug, Clone)]
pub struct Sender {
    record: SenderRecord,
    /// Only screening needs these two.
    caption: String,
    is_ambiguous: bool,
}

/// What the store keeps of a [`Sender`]. Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SenderRecord {
    address: String,
    standing: Standing,
    entry: Entry,
    dmarc: Check,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Policy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spf: Option<(String, Check)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    signatures: Vec<Signature>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arc: Option<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Witness>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    signed_for_witness: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    relay: Option<Relay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flaw: Option<Flaw>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_addresses: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    foreign_login: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    awaits_dns: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dns_gap: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    own_network: bool,
    /// It has no Received line, but other marks of a journey.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_travelled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    real_address: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alias_claims: Vec<String>,
}

impl Sender {
    /// For the store alone: brings back what [`Self::record`] gave it.
    pub fn restore(record: SenderRecord) -> Self {
        Self { record, caption: String::new(), is_ambiguous: false }
    }

    pub fn record(&self) -> SenderRecord {
        self.record.clone()
    }

    /// For a mail that could not be assessed at all.
    pub fn unchecked(mail: &RawMail) -> Self {
        let record = SenderRecord { address: Author::of(mail).address, ..Default::default() };
        Self { record, caption: String::new(), is_ambiguous: false }
    }

    /// The From address that was checked, in lower case; empty if there is none.
    pub fn address(&self) -> &str {
        &self.record.address
    }

    /// That address, and any other that a mail client might show in its place.
    pub fn claimed_addresses(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.record.address).chain(&self.record.other_addresses).map(String::as_str)
    }

    /// Who wrote it: the sender behind a proven alias service, on that service's word, and else [`Self::address`].
    pub fn real_address(&self) -> &str {
        self.record.real_address.as_ref().unwrap_or(&self.record.address)
    }

    pub fn real_domain(&self) -> &str {
        domain::of(self.real_address())
    }

    /// A display name without the address that an alias service adds to it.
    pub fn real_name<'a>(&self, name: &'a str) -> &'a str {
        let split =
            self.record.real_address.as_ref().and_then(|real| alias::in_name(name).filter(|(_, named)| named == real));
        split.map_or(name, |(person, _)| person)
    }

    pub fn is_behind_alias(&self) -> bool {
        self.record.real_address.is_some()
    }

    /// Whoever an alias address claims to stand for, proven or not.
    pub fn alias_claims(&self) -> impl Iterator<Item = &str> {
        self.record.alias_claims.iter().map(String::as_str)
    }

    /// What From holds beside the address, with the comments and group names that a display name leaves out.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    pub fn domain(&self) -> &str {
        domain::of(&self.record.address)
    }

    pub fn standing(&self) -> Standing {
        self.record.standing
    }

    /// Whether the standing rests on the provider's verdict instead of our own checks.
    pub fn reported_by_provider(&self) -> bool {
        let passes_spf = self
            .record
            .spf
            .as_ref()
            .is_some_and(|(name, check)| *check == Check::Pass && domain::same_organisation(name, self.domain()));
        self.record.witness == Some(Witness::Provider) && (self.record.standing == Standing::Owner || !passes_spf)
    }

    /// Whether DNS failed in a way that matters, so that a later try could change the standing.
    pub fn awaits_dns(&self) -> bool {
        self.record.awaits_dns
    }

    /// Whether it comes from a program or a user of the account's own server, and not under another user's address.
    pub fn is_from_inside(&self) -> bool {
        matches!(self.record.entry, Entry::Local | Entry::Submission { .. }) && !self.record.foreign_login
    }

    /// Whether it did not come from outside: it is from inside, or has no Received line, like a copy in Sent.
    pub fn has_no_outside_edge(&self) -> bool {
        self.is_from_inside() || self.record.entry == Entry::Untraced && !self.record.has_travelled
    }

    /// Whether the owner's own server, or a machine in its network, handed it in. Never so at a hosted provider.
    pub fn is_from_own_network(&self) -> bool {
        self.record.own_network && !self.record.foreign_login
    }

    /// The login of a user who sent it under an address that is not theirs.
    pub fn foreign_login(&self) -> Option<&str> {
        match &self.record.entry {
            Entry::Submission { login, .. } if self.record.foreign_login => login.as_deref(),
            _ => None,
        }
    }

    /// Whether the author's domain signed these headers, and only the size limit or a formality keeps that from counting.
    pub fn is_signed_but_cut(&self) -> bool {
        self.record.signatures.iter().any(|one| {
            matches!(one.validity, Validity::Cut | Validity::TestKey | Validity::Length | Validity::Sha1)
                && domain::same_organisation(&one.domain, self.domain())
        })
    }

    /// Whether the domain asks that mail which fails DMARC be rejected or quarantined.
    pub fn enforces_dmarc(&self) -> bool {
        matches!(self.record.policy, Some(Policy::Quarantine | Policy::Reject))
    }

    pub fn relay(&self) -> Option<Relay> {
        self.record.relay
    }

    /// The List-Id, if the list's own domain is proven to have sent the mail.
    pub fn proven_list(&self) -> Option<&str> {
        self.record.list.as_deref()
    }

    /// What makes the headers readable in more than one way.
    pub fn ambiguity(&self) -> Option<String> {
        self.record.flaw.filter(|_| self.is_ambiguous).map(explain::flaw_phrase)
    }

    /// Which hop, which signature and why, in plain sentences.
    pub fn explanation(&self) -> Vec<SafeText> {
        explain::sentences(self).iter().map(|sentence| SafeText::line(sentence, SENTENCE_CHARS)).collect()
    }

    /// The `sender` object of the JSON output: `standing`, `spf`, `dkim`, `dmarc` and more.
    pub fn to_json(&self) -> serde_json::Value {
        let is_reported = self.record.witness == Some(Witness::Provider);
        let own_dkim =
            self.record.signatures.iter().map(|signature| signature.validity.check()).min().unwrap_or_default();
        let own_spf = self.record.spf.as_ref().map_or(Check::None, |(_, check)| *check);
        let edge = match &self.record.entry {
            Entry::Edge { client, by } => serde_json::json!({ "client": client, "by": by }),
            _ => serde_json::Value::Null,
        };
        let reported_by = self.record.witness.as_ref().map(|witness| match witness {
            Witness::Provider => "provider",
            Witness::Forwarder(name) => name,
        });
        serde_json::json!({
            "standing": self.record.standing,
            "spf": if is_reported && !self.record.signed_for_witness { Check::Pass } else { own_spf },
            "dkim": if is_reported && self.record.signed_for_witness { Check::Pass } else { own_dkim },
            "dmarc": self.record.dmarc,
            "arc": self.record.arc.unwrap_or_default(),
            "policy": self.record.policy,
            "edge": edge,
            "reported_by": reported_by,
        })
    }
}

/// Several `verify` calls may run at once on one thread.
pub struct Verifier {
    source: Source,
}

impl Verifier {
    /// Asks the config's DNS server, or the system's. Nothing is set up before the first question.
    pub fn online(config: &Config) -> Result<Self, ConfigError> {
        Ok(Self { source: Source::Server(config.dns.server, Default::default()) })
    }

    /// Answers from a `--dns` file, and asks nothing of the network.
    pub fn from_file(path: &Path) -> Result<Self, ConfigError> {
        let in_file = |fault: String| ConfigError(format!("{}: {fault}", path.display()));
        let json =
            std::fs::read_to_string(path).map_err(|error| in_file(format!("cannot read the DNS file: {error}")))?;
        Self::from_json(&json).map_err(|error| in_file(error.0))
    }

    /// The same, from the content of such a file. An empty one holds no names.
    pub fn from_json(json: &str) -> Result<Self, ConfigError> {
        let source = Source::from_json(if json.trim().is_empty() { "{}" } else { json }).map_err(|error| {
            ConfigError(format!(r#"{error}. Write the DNS file like {{"shop.test": "v=spf1 ip4:192.0.2.10 -all"}}."#))
        })?;
        Ok(Self { source })
    }

    /// Whether DNS answers a question about `domain`, if only to say that it has no record.
    pub async fn answers(&self, domain: &str) -> bool {
        self.source.for_one_mail().txt(domain).await.is_ok()
    }

    /// The name of an SPF record that the resolver hides, if it blocks ads.
    pub async fn hidden_record(&self) -> Option<&'static str> {
        spf::hidden_include(&self.source.for_one_mail()).await
    }

    pub async fn verify(&self, mail: &RawMail, account: Option<&Account>, owner: &Owner) -> Sender {
        let evidence = Evidence::gather(mail, account, &self.source.for_one_mail()).await;
        verdict::decide(evidence, account, owner)
    }
}

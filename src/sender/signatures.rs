//! DKIM and ARC. mail-auth does the cryptography, with keys that are looked up here; what counts is decided here.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::LazyLock;

use futures_util::future::join_all;
use mail_auth::common::crypto::{Algorithm, HashAlgorithm};
use mail_auth::common::parse::TxtRecordParser;
use mail_auth::common::verify::{DomainKey, VerifySignature};
use mail_auth::dkim::DkimError;
use mail_auth::{
    AuthenticatedMessage, DkimResult, DnsError, Error, MessageAuthenticator, Parameters, ResolverCache, Txt,
};
use serde::{Deserialize, Serialize};

use super::dns::{self, Dns};
use super::headers::Headers;
use super::results::Report;
use super::{Check, domain};
use crate::mail::RawMail;

const MAX_SIGNATURES: usize = 6;
const MAX_SEALS: usize = 10;
const MAX_SIGNED_FIELDS: usize = 200;
/// The key's `t=y` in [`DomainKey::f`], for which mail-auth exports no name.
const TEST_MODE: u64 = 0x10;

/// mail-auth's methods hang on a resolver. This one has no server to ask.
static LIBRARY: LazyLock<Option<MessageAuthenticator>> =
    LazyLock::new(|| dns::resolver(Vec::new()).map(MessageAuthenticator));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Validity {
    Valid,
    /// The key could not be looked up.
    Unanswered,
    /// The headers are as signed, but the end of the body was not fetched.
    Cut,
    BodyChanged,
    Mismatch,
    Expired,
    NoKey,
    Sha1,
    TestKey,
    /// From or Subject is not signed.
    Partial,
    /// It has `l=`, or cannot be parsed.
    Unusable,
}

impl Validity {
    pub fn check(self) -> Check {
        match self {
            Self::Valid => Check::Pass,
            Self::Unanswered => Check::TempError,
            Self::Cut => Check::Neutral,
            Self::BodyChanged | Self::Mismatch | Self::Expired => Check::Fail,
            Self::NoKey | Self::Unusable => Check::PermError,
            Self::Sha1 | Self::TestKey | Self::Partial => Check::Policy,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Signature {
    pub domain: String,
    pub selector: String,
    pub validity: Validity,
    #[serde(skip)]
    pub covers_list_id: bool,
}

/// One set of an ARC chain.
pub struct Seal {
    pub domain: String,
    /// Of its ARC-Seal field among the headers.
    pub position: usize,
    pub report: Option<Report>,
}

/// A mail that bears signatures or seals.
pub struct Signed<'a> {
    mail: &'a RawMail,
    headers: &'a Headers<'a>,
    message: AuthenticatedMessage<'a>,
}

impl<'a> Signed<'a> {
    /// Hashes the body, once for each way in which it is signed.
    pub fn of(mail: &'a RawMail, headers: &'a Headers<'a>) -> Option<Self> {
        let is_signed = ["dkim-signature", "arc-seal", "arc-message-signature"].iter().any(|name| headers.has(name));
        let message = (is_signed && !headers.oversized).then(|| AuthenticatedMessage::parse(mail.bytes()))??;
        Some(Self { mail, headers, message })
    }

    /// The author's own signatures are taken first.
    pub async fn dkim(&mut self, dns: &Dns<'_>, author_domain: &str) -> Vec<Signature> {
        let mut fields = std::mem::take(&mut self.message.dkim_headers);
        let unparsed = self.headers.all("dkim-signature").count().saturating_sub(fields.len());
        fields.sort_by_key(|field| !domain::same_organisation(&field.header.d, author_domain));
        fields.truncate(MAX_SIGNATURES);
        let keys = Keys::look_up(dns, fields.iter().map(|field| field.header.domain_key())).await;
        let mut signatures = Vec::new();
        for field in fields {
            let tags = &field.header;
            let Some(domain) = domain::canonical(&tags.d) else { continue };
            let (selector, covers_list_id) = (tags.s.chars().take(64).collect(), covers(&tags.h, "list-id"));
            signatures.push(Signature { domain, selector, covers_list_id, validity: self.verify(field, &keys).await });
        }
        if unparsed > 0 {
            let (domain, selector) = Default::default();
            signatures.push(Signature { domain, selector, validity: Validity::Unusable, covers_list_id: false });
        }
        signatures
    }

    async fn verify(
        &mut self,
        mut field: mail_auth::common::headers::Header<'a, mail_auth::dkim::Signature>,
        keys: &Keys,
    ) -> Validity {
        let tags = &mut field.header;
        if let Some(fault) = self.fault(tags.a, &tags.h, tags.x).or((tags.v != 1).then_some(Validity::Unusable)) {
            return fault;
        }
        // The library would judge expiry by the clock, and look up report addresses and third parties.
        (tags.x, tags.r, tags.atps) = (0, false, None);
        let is_test_key = keys.is_in_test_mode(&tags.domain_key());
        if self.mail.is_cut() {
            self.message.body_hashes = vec![(tags.cb, HashAlgorithm::Sha256, 0, tags.bh.clone())];
        }
        self.message.dkim_headers = vec![field];
        let Some(library) = LIBRARY.as_ref() else { return Validity::Unanswered };
        let outputs = library.verify_dkim(Parameters::new(&self.message).with_txt_cache(keys)).await;
        match outputs.last().map(|output| output.result()) {
            Some(DkimResult::Pass) if is_test_key => Validity::TestKey,
            Some(DkimResult::Pass) if self.mail.is_cut() => Validity::Cut,
            Some(DkimResult::Pass) => Validity::Valid,
            Some(DkimResult::TempError(_)) => Validity::Unanswered,
            Some(DkimResult::PermError(_)) => Validity::NoKey,
            Some(DkimResult::Neutral(Error::Dkim(DkimError::FailedBodyHashMatch))) => Validity::BodyChanged,
            _ => Validity::Mismatch,
        }
    }

    /// Why a signature would not count even if it matched.
    fn fault(&self, algorithm: Algorithm, signed_fields: &[String], expires: u64) -> Option<Validity> {
        let arrived = u64::try_from(self.mail.arrived().as_second()).unwrap_or_default();
        let is_whole =
            covers(signed_fields, "from") && (covers(signed_fields, "subject") || !self.headers.has("subject"));
        let faults = [
            // mail-auth starts the body after a stray line, so that line would be shown without being signed.
            (self.headers.has_stray_line || signed_fields.len() > MAX_SIGNED_FIELDS, Validity::Unusable),
            (algorithm == Algorithm::RsaSha1, Validity::Sha1),
            (!is_whole, Validity::Partial),
            (expires != 0 && expires < arrived, Validity::Expired),
        ];
        faults.into_iter().find_map(|(found, fault)| found.then_some(fault))
    }

    /// The state of the ARC chain, and its seals, newest first. Their reports mean something only if it passes.
    pub async fn arc(&mut self, dns: &Dns<'_>) -> (Check, Vec<Seal>) {
        if !["arc-seal", "arc-message-signature", "arc-authentication-results"]
            .iter()
            .any(|name| self.headers.has(name))
        {
            return (Check::None, Vec::new());
        }
        let newest = self.message.ams_headers.last().map(|field| &field.header);
        let Some(newest) = newest.filter(|_| self.message.as_headers.len() <= MAX_SEALS && !self.mail.is_cut()) else {
            return (if self.mail.is_cut() { Check::Neutral } else { Check::Fail }, Vec::new());
        };
        let seals = self.message.as_headers.iter().map(|field| &field.header);
        if self.fault(newest.a, &newest.h, newest.x).is_some() || seals.clone().any(|seal| seal.a == Algorithm::RsaSha1)
        {
            return (Check::Fail, Vec::new());
        }
        let keys = Keys::look_up(dns, seals.map(|seal| seal.domain_key()).chain([newest.domain_key()])).await;
        self.message.ams_headers.iter_mut().for_each(|field| field.header.x = 0);
        let Some(library) = LIBRARY.as_ref() else { return (Check::TempError, Vec::new()) };
        let output = library.verify_arc(Parameters::new(&self.message).with_txt_cache(&keys)).await;
        let seals = output.sets().iter().rev().map(|set| {
            let text = String::from_utf8_lossy(set.seal.value.trim_ascii());
            Seal {
                domain: domain::canonical(&set.seal.header.d).unwrap_or_default(),
                position: self
                    .headers
                    .all("arc-seal")
                    .find(|field| field.text() == text)
                    .map_or(0, |field| field.position),
                report: Report::parse(&String::from_utf8_lossy(set.results.value)),
            }
        });
        let check = match output.result() {
            DkimResult::Pass => Check::Pass,
            DkimResult::TempError(_) => Check::TempError,
            _ => Check::Fail,
        };
        (check, seals.collect())
    }
}

fn covers(signed_fields: &[String], name: &str) -> bool {
    signed_fields.iter().any(|field| field.eq_ignore_ascii_case(name))
}

/// The keys for one mail, in the shape of a cache that never misses.
struct Keys(HashMap<Box<str>, Txt>);

impl Keys {
    async fn look_up(dns: &Dns<'_>, names: impl Iterator<Item = String>) -> Self {
        let lookups = names.map(|name| async move {
            let key = match dns.txt(&name).await {
                Ok(records) => {
                    let key = records.iter().find_map(|record| DomainKey::parse(record.as_bytes()).ok());
                    key.map_or(Txt::Error(Error::ParseError), Txt::from)
                }
                Err(_) => Txt::Error(Error::Dns(DnsError::Resolver(String::new()))),
            };
            (name.into(), key)
        });
        Self(join_all(lookups).await.into_iter().collect())
    }

    fn is_in_test_mode(&self, name: &str) -> bool {
        matches!(self.0.get(name), Some(Txt::DomainKey(key)) if key.has_flag(TEST_MODE))
    }
}

impl ResolverCache<Box<str>, Txt> for Keys {
    fn get<Q: Hash + Eq + ?Sized>(&self, name: &Q) -> Option<Txt>
    where
        Box<str>: Borrow<Q>,
    {
        Some(self.0.get(name).cloned().unwrap_or(Txt::Error(Error::ParseError)))
    }

    fn remove<Q: Hash + Eq + ?Sized>(&self, _: &Q) -> Option<Txt>
    where
        Box<str>: Borrow<Q>,
    {
        None
    }

    fn insert(&self, _: Box<str>, _: Txt, _: std::time::Instant) {}
}

//! DKIM and ARC. mail-auth does the cryptography, with keys that are looked up here; what counts is decided here.

use std::sync::LazyLock;

use mail_auth::arc::{ArcError, ChainLink};
use mail_auth::crypto::Algorithm;
use mail_auth::dkim::{self, Canonicalization, DkimError, VerifySignature};
use mail_auth::headers::Header;
use mail_auth::hickory_resolver::config::ResolverConfig;
use mail_auth::{AuthenticatedMessage, DkimResult, Error, MessageAuthenticator, Parameters};
use serde::{Deserialize, Serialize};

use super::dns::{self, Dns};
use super::keys::Keys;
use super::results::Report;
use super::tokens::tag;
use super::{Check, domain, recheck};
use crate::mail::header::Field;
use crate::mail::{Headers, RawMail};

const MAX_SIGNATURES: usize = 6;
const MAX_SEALS: usize = 10;

/// mail-auth's methods hang on a resolver. This one has no server to ask.
static LIBRARY: LazyLock<Option<MessageAuthenticator>> =
    LazyLock::new(|| MessageAuthenticator::new(ResolverConfig::from_name_servers(Vec::new()), dns::options()).ok());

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
    /// Subject is not signed.
    Partial,
    /// It has `l=`, which covers the whole body.
    Length,
    /// It or the headers cannot be parsed, or From is not signed.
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
            Self::Sha1 | Self::TestKey | Self::Partial | Self::Length => Check::Policy,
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

impl Signature {
    /// What a field says of itself, before any check.
    fn claimed(field: &str) -> Self {
        let domain = tag(field, "d").and_then(domain::canonical).unwrap_or_default();
        let selector = tag(field, "s").unwrap_or_default().chars().take(64).collect();
        Self { domain, selector, validity: Validity::Unusable, covers_list_id: false }
    }
}

/// One set of an ARC chain.
pub struct Seal {
    pub domain: String,
    /// Of its ARC-Seal field among the headers.
    pub position: usize,
    pub report: Option<Report>,
}

/// A mail whose signatures and seals are to be checked.
pub struct Signed<'a> {
    pub mail: &'a RawMail,
    pub headers: Headers<'a>,
}

impl Signed<'_> {
    /// The author's own signatures are taken first.
    pub async fn dkim(&self, dns: &Dns<'_>, author_domain: &str) -> Vec<Signature> {
        let mut fields: Vec<_> =
            self.headers.all("dkim-signature").map(|field| (Signature::claimed(&field.text()), field)).collect();
        fields.sort_by_key(|(signature, _)| !domain::same_organisation(&signature.domain, author_domain));
        fields.truncate(MAX_SIGNATURES);
        // mail-auth reads only the topmost signatures, so it is given the chosen ones above the mail.
        let sound: Vec<_> = fields.iter().filter(|(_, field)| dkim::Signature::parse(field.value).is_ok()).collect();
        let chosen: Vec<_> = sound.iter().flat_map(|(_, field)| [field.name, b":", field.value].concat()).collect();
        let mut left = 0..sound.len();
        if let Some(mut message) = (!left.is_empty()).then(|| self.parse(&chosen, false)).flatten()
            && let Some(library) = LIBRARY.as_ref()
        {
            message.retain_dkim_signatures(|_| left.next().map(drop).ok_or(DkimError::UnsupportedVersion));
            let parsed = message.dkim_signatures();
            let keys = Keys::look_up(dns, parsed.iter().map(|field| field.header.domain_key())).await;
            let outputs = library.verify_dkim(Parameters::new(&message).with_cache(&keys)).await;
            for (field, output) in parsed.iter().zip(outputs.iter().filter(|output| output.signature().is_some())) {
                for (signature, _) in fields.iter_mut().filter(|(_, ours)| ours.value == field.value) {
                    signature.covers_list_id = covers(&field.header.h, "list-id");
                    signature.validity = self.validity(&message, field, output.result(), &keys);
                }
            }
        }
        if !fields
            .iter()
            .any(|(signature, _)| signature.validity == Validity::Valid && signature.domain == author_domain)
        {
            for (signature, field) in fields.iter_mut().filter(|(_, field)| tag(&field.text(), "a") == Some("rsa-sha1"))
            {
                signature.validity = self.sha1_validity(dns, field).await.unwrap_or(Validity::Unusable);
            }
        }
        fields.into_iter().map(|(signature, _)| signature).collect()
    }

    /// mail-auth will not parse such a signature (RFC 8301). It proves nothing, but one that matches is no forgery.
    async fn sha1_validity(&self, dns: &Dns<'_>, field: &Field<'_>) -> Option<Validity> {
        let renamed = String::from_utf8_lossy(field.value).replacen("rsa-sha1", "rsa-sha256", 1);
        let tags = dkim::Signature { a: Algorithm::RsaSha1, ..dkim::Signature::parse(renamed.as_bytes()).ok()? };
        let message = self.parse(&[], false)?;
        let keys = Keys::look_up(dns, [tags.domain_key()].into_iter()).await;
        let field = Header { name: field.name, value: field.value, header: tags };
        Some(self.validity(&message, &field, &DkimResult::None, &keys))
    }

    /// Refuses a mail whose body could start in two places, as a line would then be shown without being signed.
    fn parse<'b>(&'b self, above: &'b [u8], refuses_length_tag: bool) -> Option<AuthenticatedMessage<'b>> {
        let message = AuthenticatedMessage::parse_with_opts(self.mail.bytes(), Some(above), refuses_length_tag)?;
        let body = Headers::split(self.mail.bytes()).1?;
        (message.raw_body().len() == body.len() && !self.headers.has_stray_line()).then_some(message)
    }

    fn covers_subject(&self, signed_fields: &[String]) -> bool {
        covers(signed_fields, "subject") || !self.headers.has("subject")
    }

    fn had_expired(&self, expiry: u64) -> bool {
        expiry != 0 && i128::from(expiry) < self.mail.arrived().as_second().into()
    }

    fn validity(
        &self,
        message: &AuthenticatedMessage,
        field: &Header<dkim::Signature>,
        result: &DkimResult,
        keys: &Keys,
    ) -> Validity {
        let (tags, is_cut) = (&field.header, self.mail.is_cut());
        let signs_body = || recheck::signs_body(message.raw_body(), tags.a, tags.cb, &tags.bh);
        let signs_headers = |record| {
            recheck::signs(
                &recheck::named(message.headers(), &tags.h),
                (field.name, field.value),
                tags,
                tags.ch,
                record,
            )
        };
        let (record, is_test_key) = match (keys.of(tags).map_err(DkimResult::from), result) {
            _ if self.had_expired(tags.x) => return Validity::Expired,
            _ if (*result != DkimResult::Pass || tags.l != 0) && !is_cut && !signs_body() => {
                return Validity::BodyChanged;
            }
            (Err(DkimResult::TempError(_)), _) => return Validity::Unanswered,
            (Err(_), _) => return Validity::NoKey,
            (Ok(key), _) => key,
        };
        match result {
            DkimResult::Fail(_) => Validity::Mismatch,
            // With `atps=`, mail-auth goes on to ask for a record that is no concern of ours.
            DkimResult::PermError(_) if tags.atps.is_none() => Validity::NoKey,
            _ if *result != DkimResult::Pass && !signs_headers(record) => Validity::Mismatch,
            _ if tags.a == Algorithm::RsaSha1 => Validity::Sha1,
            _ if tags.l != 0 && is_cut => Validity::Unusable,
            _ if tags.l != 0 => Validity::Length,
            _ if !self.covers_subject(&tags.h) => Validity::Partial,
            _ if is_test_key => Validity::TestKey,
            _ if is_cut => Validity::Cut,
            _ => Validity::Valid,
        }
    }

    /// The state of the ARC chain, and its seals, newest first. Their reports mean something only if it passes.
    pub async fn arc(&self, dns: &Dns<'_>) -> (Check, Vec<Seal>) {
        if !self.headers.has("arc-seal") && !self.headers.has("arc-message-signature") {
            return (Check::None, Vec::new());
        }
        let Some(message) = self.parse(&[], true) else { return (Check::Fail, Vec::new()) };
        let newest = message
            .arc_message_signatures()
            .last()
            .map(|field| &field.header)
            .filter(|tags| covers(&tags.h, "from") && self.covers_subject(&tags.h) && !self.had_expired(tags.x));
        let Some(newest) = newest.filter(|_| message.arc_seals().len() <= MAX_SEALS && !self.mail.is_cut()) else {
            return (if self.mail.is_cut() { Check::Neutral } else { Check::Fail }, Vec::new());
        };
        let names = message.arc_seals().iter().map(|field| field.header.domain_key()).chain([newest.domain_key()]);
        let keys = Keys::look_up(dns, names).await;
        let Some(library) = LIBRARY.as_ref() else { return (Check::TempError, Vec::new()) };
        let output = library.verify_arc(Parameters::new(&message).with_cache(&keys)).await;
        let seals = output.chain().iter().rev().map(|set| Seal {
            domain: domain::canonical(&set.seal.header.d).unwrap_or_default(),
            position: self
                .headers
                .all("arc-seal")
                .find(|field| field.value == set.seal.value)
                .map_or(0, |field| field.position),
            report: Report::parse(&String::from_utf8_lossy(set.results.value)),
        });
        let result = match output.result() {
            DkimResult::Neutral(Error::Arc(ArcError::SignatureExpired)) => {
                recheck_chain(&message, output.chain(), &keys).map_or_else(DkimResult::from, |()| DkimResult::Pass)
            }
            result => result.clone(),
        };
        let check = match result {
            DkimResult::Pass => Check::Pass,
            DkimResult::TempError(_) => Check::TempError,
            _ => Check::Fail,
        };
        (check, seals.collect())
    }
}

/// RFC 8617, section 5.2, for a well-formed chain whose newest signature has expired since the mail arrived.
fn recheck_chain(message: &AuthenticatedMessage, chain: &[ChainLink], keys: &Keys) -> Result<(), Error> {
    let Header { name, value, header: tags } = chain.last().ok_or(Error::Parse)?.signature;
    let mut holds = recheck::signs_body(message.raw_body(), tags.a, tags.cb, &tags.bh)
        && recheck::signs(&recheck::named(message.headers(), &tags.h), (name, value), tags, tags.ch, keys.of(tags)?.0);
    let mut sealed = Vec::new();
    for ChainLink { results, signature, seal } in chain {
        sealed.extend([(results.name, results.value), (signature.name, signature.value)]);
        let (own, record) = ((seal.name, seal.value), keys.of(seal.header)?.0);
        holds &= recheck::signs(&sealed, own, seal.header, Canonicalization::Relaxed, record);
        sealed.push(own);
    }
    holds.then_some(()).ok_or(Error::Arc(ArcError::BrokenChain))
}

fn covers(signed_fields: &[String], name: &str) -> bool {
    signed_fields.iter().any(|field| field.eq_ignore_ascii_case(name))
}

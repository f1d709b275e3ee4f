//! A sender's standing in plain sentences: which hop, which signature, and why.

use super::author::{Flaw, MAX_FIELDS};
use super::dmarc::Policy;
use super::signatures::{Signature, Validity};
use super::trace::Entry;
use super::{Check, Relay, Sender, Standing, Witness, domain};
use crate::mail::header::MAX_HEADER_BYTES;

pub fn sentences(sender: &Sender) -> Vec<String> {
    let mut all = vec![entry(sender)];
    all.extend(spf(sender));
    all.extend(sender.record.signatures.iter().map(|one| signature(one, sender.domain())));
    all.extend(sender.record.signatures.is_empty().then(|| "DKIM: the mail is not signed.".into()));
    all.extend(
        sender
            .record
            .dns_gap
            .then(|| "DNS: a record is missing. An ad-blocking resolver may hide it; see `mailmoat check`.".into()),
    );
    all.extend(witness(sender));
    all.extend(sender.record.real_address.iter().map(|real| format!("Alias: the service says that {real} wrote it.")));
    all.extend(sender.record.relay.map(relay).map(Into::into));
    all.extend(sender.record.flaw.map(flaw));
    all.push(conclusion(sender));
    all
}

fn entry(sender: &Sender) -> String {
    match &sender.record.entry {
        Entry::Edge { client, by } => format!("Edge: {by} took the mail from {client}."),
        Entry::Submission { by, login: Some(login) } => format!("Edge: {login} logged in at {by} to send it."),
        Entry::Submission { by, login: None } => format!("Edge: a user logged in at {by}, which does not say who."),
        Entry::Local => "Edge: none. The mail did not come from outside.".into(),
        Entry::Untraced => "Edge: none. The mail has no Received line, so SPF cannot be checked.".into(),
        Entry::Unknown => "Edge: not found, so SPF cannot be checked. The account's `provider` or `mx` says which \
                           Received lines to believe."
            .into(),
    }
}

fn spf(sender: &Sender) -> Option<String> {
    let Some((domain, check)) = &sender.record.spf else {
        let has_edge = matches!(sender.record.entry, Entry::Edge { .. });
        return has_edge.then(|| "SPF: the server recorded no envelope sender to check.".into());
    };
    let says = match check {
        Check::Pass => "allows that address",
        Check::Fail => "forbids that address",
        Check::SoftFail => "does not expect that address",
        Check::None => "publishes no record",
        Check::TempError => "did not answer",
        Check::PermError => "has a faulty record",
        Check::Neutral | Check::Policy => "says nothing about that address",
    };
    Some(format!("SPF: {domain} {says}{}.", foreign(domain, sender.domain(), *check)))
}

fn foreign(domain: &str, author_domain: &str, check: Check) -> &'static str {
    let is_foreign = check == Check::Pass && !domain::same_organisation(domain, author_domain);
    if is_foreign { ", but that is not the domain in From" } else { "" }
}

fn signature(signature: &Signature, author_domain: &str) -> String {
    let Signature { domain, selector, validity, .. } = signature;
    let state = match validity {
        Validity::Valid => "is valid",
        Validity::Unanswered => "is unchecked: DNS did not answer",
        Validity::Cut => "matches the headers, but the end of the body was not fetched",
        Validity::BodyChanged => "does not match: the body was changed",
        Validity::Mismatch => "does not match the headers",
        Validity::Expired => "had expired when the mail arrived",
        Validity::NoKey => "has no usable key in DNS",
        Validity::Sha1 => "matches, but does not count: it uses SHA-1",
        Validity::TestKey => "matches, but does not count: its key is in test mode",
        Validity::Partial => "matches, but does not count: it leaves Subject unsigned",
        Validity::Length => "matches, but does not count: it would let text be added",
        Validity::Unusable => "does not count: it or the headers are malformed, or it leaves From unsigned",
    };
    let which =
        if domain.is_empty() { "a signature".into() } else { format!("the signature of {domain} (key {selector})") };
    format!("DKIM: {which} {state}{}.", foreign(domain, author_domain, validity.check()))
}

fn witness(sender: &Sender) -> Option<String> {
    let what = if sender.record.signed_for_witness { "a valid signature" } else { "an SPF pass" };
    Some(match (&sender.record.witness, sender.record.arc) {
        (Some(Witness::Provider), _) => format!("Reported by provider: it saw {what} when the mail arrived."),
        (Some(Witness::Forwarder(name)), _) => format!("ARC: {name} saw {what} before it passed the mail on."),
        (None, _) if sender.record.standing.is_authenticated() => return None,
        (None, Some(Check::Pass)) => {
            "ARC: the chain is intact, but none of the account's `forwarders` vouches in it.".into()
        }
        (None, Some(Check::Fail)) => "ARC: the chain is broken.".into(),
        (None, _) => return None,
    })
}

fn relay(relay: Relay) -> &'static str {
    match relay {
        Relay::List => "It came through a mailing list.",
        Relay::Forwarder => "It was forwarded.",
    }
}

fn flaw(flaw: Flaw) -> String {
    format!("It cannot be verified, as it has {}.", flaw_phrase(flaw))
}

pub fn flaw_phrase(flaw: Flaw) -> String {
    match flaw {
        Flaw::Oversized => {
            format!("more than {MAX_FIELDS} headers or {} MiB of them", MAX_HEADER_BYTES >> 20)
        }
        Flaw::HiddenField => "a header that only some mail programs see".into(),
        Flaw::SecondFrom => "two different From headers".into(),
        Flaw::TwoReadings => "a From header that can be read as two domains".into(),
        Flaw::SeveralAuthors => "more than one domain in From".into(),
        Flaw::SecondSubject => "two different Subject headers".into(),
        Flaw::SecondContentType => "two different Content-Type headers".into(),
        Flaw::Repeated => "a repeated From, Subject or Content-Type header".into(),
        Flaw::Untidy => "a From header that is not one well-formed address".into(),
    }
}

fn conclusion(sender: &Sender) -> String {
    let domain = sender.domain();
    match (sender.record.standing, sender.record.policy) {
        _ if domain.is_empty() => "Unverified: From holds no address.".into(),
        (Standing::Owner, _) => "Owner: the address is yours, and a signature or your login proves it.".into(),
        (Standing::Verified, _) => format!("Verified: {domain} sent it."),
        (Standing::Failed, policy) => {
            let asks = match policy {
                Some(Policy::Reject) => "reject",
                Some(Policy::Quarantine) => "quarantine",
                _ => "none",
            };
            format!("Failed: nothing speaks for {domain}, which publishes DMARC with p={asks}.")
        }
        _ if sender.record.dmarc == Check::TempError => {
            "Unverified: DNS did not answer, which is not held against the sender.".into()
        }
        _ if sender.record.flaw.is_some()
            || sender.is_from_inside()
            || sender.record.signatures.iter().any(|one| one.validity.check() == Check::Policy) =>
        {
            "Unverified: there is no proof either way.".into()
        }
        (_, Some(_)) => {
            format!("Unverified: {domain} publishes DMARC, but a check that may have passed cannot be repeated.")
        }
        (_, None) => format!("Unverified: nothing speaks for {domain}, and it publishes no DMARC policy."),
    }
}

//! Checks on who the mail claims to be from, and where its links and replies go.
//! Trusts the config and the sender's standing; names, addresses and links are the sender's claims.

mod impersonation;
mod known;
mod links;
mod lookalike;
mod names;
mod services;

use super::{Finding, FindingKind};
use crate::config::{Config, Contact};
use crate::content::Content;
use crate::mail::Heading;
use crate::mail::domain;
use crate::sender::{Sender, Standing};
use impersonation::Pose;
use known::{Known, mailbox};

pub fn check(sender: &Sender, content: &Content, config: &Config) -> Vec<Finding> {
    let known = Known::of(config);
    let is_on_known_list = config.contacts.iter().any(|contact| is_list_of(contact, sender));
    let findings = [
        owner_address(sender, &known, config, is_on_known_list),
        dmarc(sender),
        sender.ambiguity().map(|flaw| Finding::with_detail(FindingKind::AmbiguousHeaders, &flaw)),
        reply_to(sender, content.heading(), &known),
        links::check(content, sender, &known),
    ];
    let mut names = vec![content.heading().name.as_str(), sender.caption().trim_matches(['"', ' '])];
    names.dedup();
    let mut poses = names.into_iter().map(|name| Pose::new(sender, content, &known, name, is_on_known_list).findings());
    findings.into_iter().flatten().chain(poses.find(|found| !found.is_empty()).unwrap_or_default()).collect()
}

/// The owner's rule for this mail: that of its address, else of its list, else of its nearest domain.
/// Only authenticated mail has one; for a `list` rule it is the list that must be proven.
pub fn contact_for<'a>(sender: &Sender, _heading: &Heading, config: &'a Config) -> Option<&'a Contact> {
    let is_proven = sender.standing().is_authenticated() && sender.foreign_login().is_none();
    let rank = |contact: &Contact| match (contact.address(), contact.domain()) {
        (Some(address), _) if is_proven && address == sender.address() => Some((4, 0)),
        (Some(address), _) if is_proven && mailbox(address) == mailbox(sender.address()) => Some((3, 0)),
        _ if is_list_of(contact, sender) => Some((2, 0)),
        (_, Some(name)) if is_proven && domain::is_within(sender.domain(), name) => Some((1, name.len())),
        _ => None,
    };
    let ranked = config.contacts.iter().rev().filter_map(|contact| Some((rank(contact)?, contact)));
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, contact)| contact)
}

fn is_list_of(contact: &Contact, sender: &Sender) -> bool {
    contact.list.is_some() && contact.list.as_deref() == sender.proven_list()
}

fn owner_address(sender: &Sender, known: &Known, config: &Config, is_on_known_list: bool) -> Option<Finding> {
    let claimed = sender.claimed_addresses().find(|address| known.owner.has_address(address))?;
    let is_exact = config.owner.addresses().any(|address| address.eq_ignore_ascii_case(claimed));
    // SPF is no proof of the owner, since everybody at a large provider sends from the same servers.
    let is_proven = match sender.standing() {
        Standing::Owner => true,
        Standing::Verified => !is_exact && sender.foreign_login().is_none(),
        Standing::Unverified | Standing::Failed => sender.is_from_inside() || sender.is_signed_but_cut(),
    };
    let kind = if is_on_known_list { FindingKind::OwnerNameViaRelay } else { FindingKind::OwnerSpoofed };
    (!is_proven).then(|| Finding::with_detail(kind, claimed))
}

fn dmarc(sender: &Sender) -> Option<Finding> {
    let kind = match (sender.relay(), sender.enforces_dmarc()) {
        (Some(_), _) => FindingKind::DmarcFailForwarded,
        (None, true) => FindingKind::DmarcFail,
        (None, false) => FindingKind::DmarcFailUnenforced,
    };
    (sender.standing() == Standing::Failed).then(|| Finding::with_detail(kind, sender.domain()))
}

/// A list sends replies to itself as a matter of course.
fn reply_to(sender: &Sender, heading: &Heading, known: &Known) -> Option<Finding> {
    let is_near = |host: &str| {
        let mut expected =
            std::iter::once(sender.domain()).chain(heading.list_id.as_deref().filter(|_| sender.relay().is_some()));
        domain::canonical(host).is_none_or(|host| expected.any(|name| domain::same_organisation(&host, name)))
    };
    let elsewhere = heading.reply_to.iter().find(|to| !is_near(domain::of(to)) && !known.owner.has_address(to))?;
    Some(Finding::with_detail(FindingKind::ReplyToElsewhere, elsewhere))
}

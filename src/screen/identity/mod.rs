//! Checks on who the mail claims to be from, and where its links go.
//! Trusts the config and the sender's standing; names, addresses and links are the sender's claims.

mod acquaintance;
mod impersonation;
mod links;
mod twins;

use super::suspect::Suspect;
use super::{Finding, FindingKind};
use crate::sender::{Sender, Standing};
use impersonation::Pose;
pub use links::sites;

pub fn check(mail: &Suspect) -> Vec<Finding> {
    let (sender, list) = (mail.sender, mail.sender.proven_list());
    let is_on_known_list = list.is_some() && mail.config.contacts.iter().any(|contact| contact.list.as_deref() == list);
    let findings = [
        owner_address(mail, is_on_known_list),
        dmarc(sender),
        sender.ambiguity().map(|flaw| Finding::with_detail(FindingKind::AmbiguousHeaders, &flaw)),
        links::check(mail),
    ];
    let caption = (!sender.is_behind_alias()).then(|| sender.caption().trim_matches(['"', ' ']));
    let mut names: Vec<_> = std::iter::once(sender.real_name(&mail.content.heading().name)).chain(caption).collect();
    names.dedup();
    let mut poses = names.into_iter().map(|name| Pose::new(mail, name, is_on_known_list).findings());
    let mut poses = poses.find(|found| !found.is_empty()).unwrap_or_default();
    if let Some(found) = mail.history.and_then(|history| acquaintance::check(mail, history)) {
        // The history has more to say than a rule, but never says it more softly.
        poses.retain(|pose| pose.kind() != found.kind() || pose.level() < found.level());
        let is_said = poses.iter().any(|pose| pose.is_alert()) && !found.is_alert();
        poses.extend((!is_said).then_some(found));
    }
    findings.into_iter().flatten().chain(poses).collect()
}

fn owner_address(Suspect { sender, known, config, .. }: &Suspect, is_on_known_list: bool) -> Option<Finding> {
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

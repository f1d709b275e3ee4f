//! What the owner's `[[contact]]` rules say of one mail.

use serde::{Deserialize, Serialize};

use crate::config::{Config, Contact};
use crate::mail::address::mailbox;
use crate::mail::{Heading, domain};
use crate::screen::Finding;
use crate::sender::{Sender, Standing};
use crate::terms::FindingKind;

/// The rules as they stood when the mail was assessed. Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ContactRule {
    pub label: Option<String>,
    pub urgent: bool,
    pub private: bool,
    pub allow: Vec<FindingKind>,
}

impl ContactRule {
    /// A privilege needs proof, and comes from the one rule that fits best. A restriction holds for whoever claims
    /// the address, and any rule can impose it.
    pub fn of(sender: &Sender, heading: &Heading, config: &Config) -> Self {
        let granted = best_proven(sender, config).map_or_default(|contact| Self {
            label: contact.label.clone(),
            urgent: contact.urgent,
            private: false,
            allow: contact.allow.clone(),
        });
        Self { private: is_private(sender, heading, config), ..granted }
    }

    /// An allowed alert becomes a note, and anything less that is allowed is dropped.
    pub fn weigh(&self, finding: Finding) -> Option<Finding> {
        if self.allow.contains(&finding.kind()) { finding.is_alert().then(|| finding.as_note()) } else { Some(finding) }
    }
}

/// How closely a rule names an address. The closest sorts last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Domain { length: usize },
    List,
    Mailbox,
    Address,
}

/// `spelling` is `address` as [`mailbox`] gives it.
fn fit(contact: &Contact, address: &str, spelling: &str) -> Option<Fit> {
    match (contact.address(), contact.domain()) {
        (Some(own), _) if own == address => Some(Fit::Address),
        (Some(own), _) if mailbox(own) == spelling => Some(Fit::Mailbox),
        (_, Some(own)) if domain::is_within(domain::of(address), own) => Some(Fit::Domain { length: own.len() }),
        _ => None,
    }
}

fn best_proven<'a>(sender: &Sender, config: &'a Config) -> Option<&'a Contact> {
    // A NAS or a printer at home signs nothing, and nobody outside can send from where it does.
    let is_at_home = sender.is_from_own_network() && sender.standing() != Standing::Failed;
    let is_proven = (sender.standing().is_authenticated() || is_at_home) && sender.foreign_login().is_none();
    let spelling = mailbox(sender.address());
    let proven_fit = |contact: &Contact| match &contact.list {
        Some(list) => (sender.proven_list() == Some(list)).then_some(Fit::List),
        None => fit(contact, sender.address(), &spelling).filter(|_| is_proven),
    };
    let fitting = config.contacts.iter().rev().filter_map(|contact| Some((proven_fit(contact)?, contact)));
    fitting.max_by(|(one, _), (other, _)| one.cmp(other)).map(|(_, contact)| contact)
}

fn is_private(sender: &Sender, heading: &Heading, config: &Config) -> bool {
    // A list that puts its own address in From names the author in Reply-To.
    let authors = heading.reply_to.iter().map(String::as_str).filter(|_| heading.list_id.is_some());
    let claimed: Vec<_> = sender
        .claimed_addresses()
        .chain(sender.alias_claims())
        .chain(authors)
        .map(|address| (address, mailbox(address)))
        .collect();
    let list = heading.list_id.as_deref().and_then(domain::list_name);
    config.contacts.iter().filter(|contact| contact.private).any(|contact| match &contact.list {
        Some(own) => list.as_ref() == Some(own) || sender.proven_list() == Some(own),
        None => claimed.iter().any(|(address, spelling)| fit(contact, address, spelling).is_some()),
    })
}

//! The parties that the config names, and that a sender may therefore pose as.

use super::fold::Likeness;
use super::lookalike;
use super::names::Name;
use super::services::is_freemail;
use crate::config::{Config, Contact};
use crate::sender::domain;

pub struct Party {
    pub names: Vec<Name>,
    /// Each as [`mailbox`] gives it.
    pub addresses: Vec<String>,
    pub domains: Vec<String>,
}

impl Party {
    /// A watched mailbox is the owner's to lose too, though its mail never has the standing `owner` by that alone.
    fn owner(config: &Config) -> Self {
        let accounts = config.accounts.iter().map(|account| account.address.as_str());
        let addresses: Vec<_> = config.owner.addresses().chain(accounts).map(mailbox).collect();
        let mut domains: Vec<_> = addresses.iter().map(|address| domain::of(address).to_owned()).collect();
        domains.dedup();
        Self { names: config.owner.names.iter().map(|name| Name::new(name)).collect(), addresses, domains }
    }

    fn contact(contact: &Contact) -> Option<Self> {
        let domain = domain::of(contact.from.as_deref()?);
        let addresses = contact.address().map(mailbox).into_iter().collect();
        let label = contact.label.as_deref().and_then(Name::from_label);
        let names = contact.names.iter().map(|name| Name::new(name)).chain(label).collect();
        Some(Self { names, addresses, domains: vec![domain.into()] })
    }

    pub fn has_address(&self, address: &str) -> bool {
        self.addresses.contains(&mailbox(address))
    }

    /// The domains that stand for this party. A freemail domain stands for nobody, unless it is all that a rule names.
    pub fn own_domains(&self) -> impl Iterator<Item = &str> {
        self.domains.iter().map(String::as_str).filter(|domain| self.addresses.is_empty() || !is_freemail(domain))
    }

    pub fn has_domain(&self, name: &str) -> bool {
        self.own_domains().any(|own| domain::same_organisation(own, name))
    }

    pub fn shares_local_part(&self, address: &str) -> bool {
        let address = mailbox(address);
        self.addresses.iter().any(|own| local_part(own) == local_part(&address))
    }

    /// The domain of this party that `name` comes closest to.
    pub fn imitated_by(&self, name: &str) -> Option<(Likeness, &str)> {
        self.domains.iter().map(|own| (lookalike::likeness(name, own), own.as_str())).max()
    }
}

pub struct Known {
    pub owner: Party,
    pub contacts: Vec<Party>,
}

impl Known {
    pub fn of(config: &Config) -> Self {
        Self { owner: Party::owner(config), contacts: config.contacts.iter().filter_map(Party::contact).collect() }
    }

    pub fn parties(&self) -> impl Iterator<Item = &Party> {
        std::iter::once(&self.owner).chain(&self.contacts)
    }

    /// Whether any party has an address in this organisation's domain, shared or not.
    pub fn has_domain(&self, name: &str) -> bool {
        let organisation = domain::organisation(name);
        self.parties().flat_map(|party| &party.domains).any(|own| domain::organisation(own) == organisation)
    }

    /// The known domain that `name` imitates at least this closely.
    pub fn imitated_by(&self, name: &str, at_least: Likeness) -> Option<&str> {
        let (likeness, real) = self.parties().filter_map(|party| party.imitated_by(name)).max()?;
        (likeness >= at_least && !self.has_domain(name)).then_some(real)
    }
}

pub fn local_part(address: &str) -> &str {
    address.rsplit_once('@').map_or("", |(local, _)| local)
}

/// One spelling for all the addresses that reach the same mailbox: without a `+tag`, and at Gmail without dots.
pub fn mailbox(address: &str) -> String {
    let user = local_part(address).split('+').next().unwrap_or_default().to_lowercase();
    match domain::of(address).to_lowercase().as_str() {
        "gmail.com" | "googlemail.com" => format!("{}@gmail.com", user.replace('.', "")),
        host => format!("{user}@{host}"),
    }
}

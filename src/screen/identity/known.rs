//! The parties that the config names, and that a sender may therefore pose as.

use std::collections::HashMap;

use super::lookalike;
use super::names::Name;
use super::services::is_freemail;
use crate::config::{Config, Contact};
use crate::mail::domain;
use crate::terms::lookalike::{Likeness, shape};

pub struct Party {
    pub names: Vec<Name>,
    /// Each as [`mailbox`] gives it.
    pub addresses: Vec<String>,
    domains: Vec<String>,
    /// Those that stand for this party. A freemail domain stands for nobody, unless it is all that a rule names.
    pub own_domains: Vec<String>,
}

impl Party {
    fn new(names: Vec<Name>, addresses: Vec<String>, mut domains: Vec<String>) -> Self {
        domains.dedup();
        let own_domains =
            domains.iter().filter(|domain| addresses.is_empty() || !is_freemail(domain)).cloned().collect();
        Self { names, addresses, domains, own_domains }
    }

    /// A watched mailbox is the owner's to lose too, though its mail never has the standing `owner` by that alone.
    fn owner(config: &Config) -> Self {
        let accounts = config.accounts.iter().map(|account| account.address.as_str());
        let addresses: Vec<_> = config.owner.addresses().chain(accounts).map(mailbox).collect();
        let domains = addresses.iter().map(|address| domain::of(address).to_owned()).collect();
        Self::new(config.owner.names.iter().map(|name| Name::new(name)).collect(), addresses, domains)
    }

    fn contact(contact: &Contact) -> Option<Self> {
        let domain = domain::of(contact.from.as_deref()?);
        let addresses = contact.address().map(mailbox).into_iter().collect();
        let label = contact.label.as_deref().and_then(|label| Name::from_label(label, contact.address().is_some()));
        let names = contact.names.iter().map(|name| Name::new(name)).chain(label).collect();
        Some(Self::new(names, addresses, vec![domain.into()]))
    }

    pub fn has_address(&self, address: &str) -> bool {
        self.addresses.contains(&mailbox(address))
    }

    /// Whether `address` looks like one of the party's, as `ann1e@` does like `annle@`.
    pub fn has_twin_address(&self, address: &str) -> bool {
        let twin = shape(&mailbox(address));
        self.addresses.iter().any(|own| shape(own) == twin)
    }

    pub fn has_domain(&self, name: &str) -> bool {
        self.own_domains.iter().any(|own| domain::same_organisation(own, name))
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
    /// Each party's organisation, and whether it stands for the party.
    organisations: HashMap<String, bool>,
}

impl Known {
    pub fn of(config: &Config) -> Self {
        let owner = Party::owner(config);
        let contacts: Vec<_> = config.contacts.iter().filter_map(Party::contact).collect();
        let mut organisations = HashMap::new();
        for party in contacts.iter().chain([&owner]) {
            for name in &party.domains {
                *organisations.entry(domain::organisation(name).to_owned()).or_default() |=
                    party.own_domains.contains(name);
            }
        }
        Self { owner, contacts, organisations }
    }

    pub fn parties(&self) -> impl Iterator<Item = &Party> {
        std::iter::once(&self.owner).chain(&self.contacts)
    }

    /// Whether any party has an address in this organisation's domain, shared or not.
    pub fn has_domain(&self, name: &str) -> bool {
        self.organisations.contains_key(domain::organisation(name))
    }

    /// The same, leaving out freemail domains.
    pub fn has_own_domain(&self, name: &str) -> bool {
        self.organisations.get(domain::organisation(name)) == Some(&true)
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

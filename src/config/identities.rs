//! The people and companies that the config names, and that a sender may therefore pose as. They are indexed, so
//! that a mail is compared only with the few that it resembles.

use std::collections::{BTreeSet, HashMap};

use super::{Config, Contact};
use crate::mail::address::{local_part, mailbox};
use crate::mail::domain;
use crate::terms::lookalike::names::{Name, is_generic};
use crate::terms::lookalike::{Likeness, domains, readable, shape, words};
use crate::terms::services::is_freemail;

/// Of the contacts that share one key, such as a local part.
const MAX_COMPARED: usize = 50;

#[derive(Debug)]
pub struct Identity {
    pub names: Vec<Name>,
    /// Each as [`mailbox`] gives it.
    pub addresses: Vec<String>,
    domains: Vec<String>,
    /// Those that stand for it. A freemail domain stands for nobody, unless it is all that a rule names.
    pub own_domains: Vec<String>,
}

impl Identity {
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
        // A label of one word is a name if the domain has it too.
        let is_brand =
            |label: &str| matches!(&*words(label), [word] if !is_generic(word) && domains::bears(domain, word));
        let label = contact.label.as_deref().and_then(|label| {
            is_brand(label).then(|| Name::new(label)).or_else(|| Name::from_label(label, contact.address().is_some()))
        });
        let names = contact.names.iter().map(|name| Name::new(name)).chain(label).collect();
        Some(Self::new(names, addresses, vec![domain.into()]))
    }

    pub fn has_address(&self, address: &str) -> bool {
        self.addresses.contains(&mailbox(address))
    }

    /// Whether `address` looks like one of its own, as `ann1e@` does like `annle@`.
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

    /// Its domain that `name` comes closest to.
    pub fn imitated_by(&self, name: &str) -> Option<(Likeness, &str)> {
        self.domains.iter().map(|own| (domains::likeness(name, own), own.as_str())).max()
    }
}

#[derive(Debug)]
pub struct Identities {
    pub owner: Identity,
    contacts: Vec<Identity>,
    /// Contacts by the shape of their address, of its local part with its `@`, and of their own domain.
    by_shape: HashMap<String, Vec<usize>>,
    /// Each organisation, and whether it stands for somebody.
    organisations: HashMap<String, bool>,
    by_key: HashMap<String, Vec<String>>,
    by_disguise: HashMap<String, String>,
}

impl Identities {
    pub(super) fn of(config: &Config) -> Self {
        let owner = Identity::owner(config);
        let contacts: Vec<_> = config.contacts.iter().filter_map(Identity::contact).collect();
        let (mut organisations, mut all_domains) = (HashMap::new(), BTreeSet::new());
        for identity in contacts.iter().chain([&owner]) {
            for name in &identity.domains {
                *organisations.entry(domain::organisation(name).to_owned()).or_default() |=
                    identity.own_domains.contains(name);
                all_domains.insert(name.clone());
            }
        }
        let (mut by_shape, mut by_key) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, contact) in contacts.iter().enumerate() {
            let addresses = contact.addresses.iter().flat_map(|own| [own.clone(), format!("{}@", local_part(own))]);
            for text in addresses.chain(contact.own_domains.iter().map(|own| readable(own))) {
                by_shape.entry(shape(&text)).or_default().push(at);
            }
        }
        for name in &all_domains {
            domains::keys(name).into_iter().for_each(|key| by_key.entry(key).or_default().push(name.clone()));
        }
        let by_disguise = all_domains.into_iter().map(|name| (domains::disguise(&name), name)).collect();
        Self { owner, contacts, by_shape, organisations, by_key, by_disguise }
    }

    /// The contacts that a sender might pose as, by `address`, by the words of a name, or by addresses shown in it.
    pub fn contacts_like(&self, address: &str, name: &[String], shown: &[String]) -> Vec<&Identity> {
        let (address, joined) = (mailbox(address), name.concat());
        let shown = shown.iter().flat_map(|piece| parents(domain::of(piece)).map(String::from).chain([mailbox(piece)]));
        let keys = shown.chain([format!("{}@", local_part(&address)), address.clone()]);
        let mut found: BTreeSet<_> =
            keys.flat_map(|key| self.filed_under(&key).iter().take(MAX_COMPARED)).copied().collect();
        let is_named = |own: &Name| {
            [own.words().first(), own.words().last()].into_iter().flatten().any(|word| joined.contains(word))
        };
        found.extend(
            (0..).zip(&self.contacts).filter(|(_, contact)| contact.names.iter().any(is_named)).map(|(at, _)| at),
        );
        found.into_iter().filter_map(|at| self.contacts.get(at)).collect()
    }

    /// Whether it is the owner's address, or a rule names it or its domain.
    pub fn covers(&self, address: &str) -> bool {
        let has_domain = |name| {
            let is_rule_for_it = |contact: &Identity| contact.addresses.is_empty() && contact.domains == [name];
            self.contacts_under(&readable(name)).any(is_rule_for_it)
        };
        self.has_address(address) || parents(domain::of(address)).any(has_domain)
    }

    pub fn has_address(&self, address: &str) -> bool {
        self.owner.has_address(address) || self.contacts_under(&mailbox(address)).any(|one| one.has_address(address))
    }

    /// Whether anybody has an address in this organisation's domain, shared or not.
    pub fn has_domain(&self, name: &str) -> bool {
        self.organisations.contains_key(domain::organisation(name))
    }

    /// The same, leaving out freemail domains.
    pub fn has_own_domain(&self, name: &str) -> bool {
        self.organisations.get(domain::organisation(name)) == Some(&true)
    }

    /// The known domain that `name` imitates closely.
    pub fn imitated_by(&self, name: &str) -> Option<&str> {
        if self.has_domain(name) {
            return None;
        }
        let probes = domains::probes(name);
        let near: BTreeSet<_> = probes.iter().filter_map(|key| self.by_key.get(key)).flatten().collect();
        let (likeness, real) = near.into_iter().map(|own| (domains::likeness(name, own), own)).max()?;
        (likeness >= Likeness::Close).then_some(real)
    }

    /// The known domain that `name` is made to look the very same as.
    pub fn disguised_by(&self, name: &str) -> Option<&str> {
        let real = self.by_disguise.get(&domains::disguise(name))?;
        (!self.has_domain(name) && domains::likeness(name, real) == Likeness::Disguised).then_some(real)
    }

    fn filed_under(&self, text: &str) -> &[usize] {
        self.by_shape.get(&shape(text)).map_or_default(Vec::as_slice)
    }

    fn contacts_under(&self, text: &str) -> impl Iterator<Item = &Identity> + use<'_> {
        self.filed_under(text).iter().filter_map(|at| self.contacts.get(*at))
    }
}

/// A domain, and each that it lies below.
fn parents(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1))
}

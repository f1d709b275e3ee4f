//! A sender who poses as the owner or a contact: by name, by address in the name, or by a look-alike domain.

use super::twins;
use crate::config::{Identities, Identity};
use crate::mail::address::local_part;
use crate::mail::domain;
use crate::screen::suspect::Suspect;
use crate::screen::{Finding, Intent};
use crate::sender::{Sender, Standing};
use crate::terms::lookalike::names::{self, Name, is_generic};
use crate::terms::lookalike::{Likeness, domains, readable, shape, words};
use crate::terms::services::{is_freemail, is_private, is_relay};
use crate::terms::words::identity::VIA;
use crate::terms::{FindingKind, Level};

const SIGNATURE_LINES: usize = 3;

pub struct Pose<'a> {
    mail: &'a Suspect<'a>,
    sender: &'a Sender,
    known: &'a Identities,
    /// That of the writer behind an alias, if there is one.
    address: &'a str,
    name: &'a str,
    words: Vec<String>,
    /// The addresses and domains in the name, in their shape.
    shown: Vec<String>,
    /// The few contacts whom it resembles.
    contacts: Vec<&'a Identity>,
    /// Whether a list that the owner has named is proven to have sent it.
    is_on_known_list: bool,
}

impl<'a> Pose<'a> {
    pub fn new(mail: &'a Suspect<'a>, name: &'a str, is_on_known_list: bool) -> Self {
        let (sender, known, words) = (mail.sender, mail.known, words(name));
        let plain = shape(&name.replace(" @ ", "@").replace("(at)", "@").replace("[at]", "@"));
        let pieces =
            plain.split(|c: char| !c.is_alphanumeric() && !"@.-_+".contains(c)).map(|piece| piece.trim_matches('.'));
        let shown: Vec<_> = pieces.filter(|piece| piece.contains('.')).map(String::from).collect();
        let address = sender.real_address();
        let contacts = known.contacts_like(address, &words, &shown);
        Self { mail, sender, known, address, name, words, shown, contacts, is_on_known_list }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let lookalike = self.lookalike();
        // Programs at home send under any name and host. Another domain's proof, or its disguise, shows a stranger.
        let host = self.sender.domain();
        let is_stranger = lookalike.is_some() || self.sender.standing() == Standing::Verified;
        let is_at_home = self.sender.is_from_inside() || self.sender.is_from_own_network();
        if is_at_home && (is_private(host) || self.known.owner.has_domain(host) || !is_stranger) {
            return Vec::new();
        }
        let is_relayed = lookalike.is_none() && self.is_relayed();
        let all = [self.owner_name(is_relayed), lookalike, self.contact_name().filter(|_| !is_relayed)];
        all.into_iter().flatten().collect()
    }

    fn parties(&self) -> impl Iterator<Item = &Identity> {
        std::iter::once(&self.known.owner).chain(self.contacts.iter().copied())
    }

    fn lookalike(&self) -> Option<Finding> {
        let candidate = domain::of(self.address);
        let describe = |fake: &str, real: &str| {
            Finding::with_detail(FindingKind::LookalikeDomain, &format!("{fake} ≠ {}", readable(real)))
        };
        let with_second_sign = || {
            let mut parties = self.parties().filter(|party| self.hints_at(party));
            let found = parties
                .find_map(|party| party.imitated_by(candidate).filter(|(likeness, _)| *likeness > Likeness::None));
            found.map(|(_, real)| real).filter(|_| !self.known.has_domain(candidate))
        };
        let real = self.known.imitated_by(candidate).or_else(with_second_sign);
        let of_sender = real.and_then(|real| Some(describe(candidate, real).at_level(twins::level(self.mail, real)?)));
        let mut coauthors = self.sender.claimed_addresses().skip(1).map(domain::of);
        let of_coauthors = coauthors.find_map(|other| Some(describe(other, self.known.imitated_by(other)?)));
        // People often take replies at a namesake of a known domain. It is telling when the mail poses as known.
        let is_posing = || self.known.has_own_domain(candidate) || self.parties().any(|party| self.hints_at(party));
        let reply_domains =
            self.mail.content.heading().reply_to.iter().filter_map(|to| domain::canonical(domain::of(to)));
        let of_replies = reply_domains.filter(|to| !domain::same_organisation(to, candidate)).find_map(|to| {
            Some(describe(&to, if is_posing() { self.known.imitated_by(&to) } else { self.known.disguised_by(&to) }?))
        });
        [of_sender, of_coauthors, of_replies].into_iter().flatten().min_by_key(Finding::level)
    }

    fn hints_at(&self, party: &Identity) -> bool {
        self.has_local_part_of(party) || self.name_likeness(party) > Likeness::None || self.shows_address_of(party)
    }

    fn has_local_part_of(&self, party: &Identity) -> bool {
        party.shares_local_part(self.address) && !self.is_role()
    }

    fn is_role(&self) -> bool {
        names::is_role(self.address)
    }

    fn name_likeness(&self, party: &Identity) -> Likeness {
        party.names.iter().map(|name| name.likeness(&self.words)).max().unwrap_or(Likeness::None)
    }

    /// Whether the display name holds one of the party's addresses, or its domain.
    fn shows_address_of(&self, party: &Identity) -> bool {
        self.shown.iter().any(|piece| {
            let is_address = |own: &String| *piece == shape(own) || party.has_address(piece);
            party.addresses.iter().any(is_address)
                || party.own_domains.iter().any(|own| domain::is_within(domain::of(piece), &shape(&readable(own))))
        })
    }

    fn uses_name_of(&self, party: &Identity) -> bool {
        let is_signed_as_party = || {
            let is_modest = self.words.iter().all(|word| party.names.iter().any(|name| name.has_word(word)));
            let lines =
                self.mail.content.text().lines().rev().filter(|line| !line.trim().is_empty()).take(SIGNATURE_LINES);
            let mut signatures = lines.filter(|line| line.len() < 100).map(words);
            is_modest && signatures.any(|line| party.names.iter().any(|name| name.is_full() && name.is_exactly(&line)))
        };
        let has_full_name =
            party.names.iter().any(|name| name.is_full() && name.likeness(&self.words) == Likeness::Faint);
        self.name_likeness(party) == Likeness::Close
            || party.has_twin_address(self.address)
            || self.shows_address_of(party) && !party.has_domain(domain::of(self.address))
            || self.has_local_part_of(party) && (has_full_name || is_signed_as_party())
    }

    fn owner_name(&self, is_relayed: bool) -> Option<Finding> {
        let (owner, address) = (&self.known.owner, self.address);
        let shows_own_address = || owner.addresses.iter().any(|own| self.name.to_lowercase().contains(own.as_str()));
        if owner.has_address(address) || !(self.uses_name_of(owner) || shows_own_address()) {
            return None;
        }
        // The wiki or the tracker at work, telling the owner of their own doings.
        let is_own_service =
            owner.has_domain(self.sender.domain()) && self.is_role() && self.sender.standing().is_authenticated();
        let kind = if is_relayed || is_own_service { FindingKind::OwnerNameViaRelay } else { FindingKind::OwnerName };
        Some(Finding::with_detail(kind, if address.is_empty() { self.name } else { address }))
    }

    fn contact_name(&self) -> Option<Finding> {
        let is_named = |party: &&Identity| {
            self.uses_name_of(party) || party.names.iter().any(|name| self.uses_short_name(name, party))
        };
        let is_sender =
            |party: &Identity| party.has_address(self.address) || party.has_domain(domain::of(self.address));
        // One person may have a rule for each address.
        let named: Vec<_> = self.contacts.iter().copied().filter(is_named).collect();
        // What a twin domain is worth has been weighed already.
        let is_twin = |party: &Identity| {
            let is_same_name = |own: &&String| domains::name(own) == domains::name(domain::of(self.address));
            party.own_domains.iter().filter(is_same_name).any(|own| twins::level(self.mail, own) != Some(Level::Alert))
        };
        let is_announced = self.mail.is_authenticated()
            && self.mail.history.is_some_and(|history| {
                history.announcer().is_some_and(|old| named.iter().any(|party| party.has_address(&old.source)))
            });
        let is_posing = !named.is_empty()
            && !is_announced
            && !named.iter().any(|party| is_sender(party) || is_twin(party))
            && !self.known.owner.has_address(self.address);
        is_posing.then(|| Finding::with_detail(FindingKind::ContactName, self.name))
    }

    /// A contact's single name was written down on purpose. It counts alone and beside words such as "Support".
    /// So does a first name on a mail that announces a new number.
    fn uses_short_name(&self, name: &Name, party: &Identity) -> bool {
        let Some(word) = name.words().first().filter(|word| self.words.contains(word)) else {
            return name.is_exactly(&self.words);
        };
        let mut others = self.words.iter().filter(|other| !name.has_word(other) && !is_generic(other));
        if name.words().len() > 1 {
            return name.is_exactly(&self.words) || others.next().is_none() && self.mail.has(Intent::NewContact);
        }
        let is_brand = party.own_domains.iter().any(|own| domains::bears(own, word));
        // A person may have a company's name as their surname, and then their address has their other name.
        let local = words(local_part(self.address)).concat();
        let is_senders_own = |other: &String| {
            domains::bears(domain::of(self.address), other) || !self.is_role() && local.contains(other)
        };
        !is_generic(word) && if is_brand { !others.any(is_senders_own) } else { others.next().is_none() }
            || name.is_exactly(&self.words)
    }

    /// Whether a service is openly writing on somebody's behalf. Anyone can add "via" to a name, so an unknown
    /// service must prove its domain, and must not steer replies to a third one.
    fn is_relayed(&self) -> bool {
        let host = domain::of(self.address);
        let name = self.name.to_lowercase();
        let says_via = name.split([' ', '(', '[']).skip(1).any(|word| VIA.lists(word));
        let stays = |to: &String| domain::same_organisation(domain::of(to), host) || self.known.has_address(to);
        let is_open = (says_via || self.sender.proven_list().is_some())
            && !is_freemail(host)
            && !self.parties().any(|party| self.has_local_part_of(party))
            && self.mail.content.heading().reply_to.iter().all(stays);
        self.is_on_known_list || self.sender.standing().is_authenticated() && (is_relay(host) || is_open)
    }
}

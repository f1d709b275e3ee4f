//! A sender who poses as the owner or a contact: by name, by address in the name, or by a look-alike domain.

use super::known::{Known, Party, local_part};
use super::services::{is_freemail, is_private, is_relay};
use crate::content::Content;
use crate::mail::domain;
use crate::screen::Finding;
use crate::sender::{Sender, Standing};
use crate::terms::FindingKind;
use crate::terms::lookalike::{Likeness, readable, shape, words};
use crate::terms::words::identity::{ROLES, VIA};

const SIGNATURE_LINES: usize = 3;

pub struct Pose<'a> {
    sender: &'a Sender,
    content: &'a Content,
    known: &'a Known,
    name: &'a str,
    words: Vec<String>,
    /// Whether a list that the owner has named is proven to have sent it.
    is_on_known_list: bool,
}

impl<'a> Pose<'a> {
    pub fn new(
        sender: &'a Sender,
        content: &'a Content,
        known: &'a Known,
        name: &'a str,
        is_on_known_list: bool,
    ) -> Self {
        Self { sender, content, known, name, words: words(name), is_on_known_list }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let lookalike = self.lookalike();
        // Programs at home send under any name and host. Another domain's proof, or its disguise, shows a stranger.
        let host = self.sender.domain();
        let is_stranger = lookalike.is_some() || self.sender.standing() == Standing::Verified;
        if self.sender.is_from_inside() && (is_private(host) || self.known.owner.has_domain(host) || !is_stranger) {
            return Vec::new();
        }
        let is_relayed = lookalike.is_none() && self.is_relayed();
        let all = [self.owner_name(is_relayed), lookalike, self.contact_name().filter(|_| !is_relayed)];
        all.into_iter().flatten().collect()
    }

    fn lookalike(&self) -> Option<Finding> {
        let candidate = self.sender.domain();
        let with_second_sign = || {
            let mut parties = self.known.parties().filter(|party| self.hints_at(party));
            let found = parties
                .find_map(|party| party.imitated_by(candidate).filter(|(likeness, _)| *likeness > Likeness::None));
            found.map(|(_, real)| real).filter(|_| !self.known.has_domain(candidate))
        };
        let of_sender = self.known.imitated_by(candidate, Likeness::Close).or_else(with_second_sign);
        // People often take replies at a namesake of a known domain. It is telling when the mail poses as known.
        let is_posing = self.known.has_own_domain(candidate) || self.known.parties().any(|party| self.hints_at(party));
        let for_replies = if is_posing { Likeness::Close } else { Likeness::Disguised };
        let mut reply_domains =
            self.content.heading().reply_to.iter().filter_map(|to| domain::canonical(domain::of(to)));
        let of_replies =
            || reply_domains.find_map(|to| self.known.imitated_by(&to, for_replies).map(|real| (to, real)));
        let mut coauthors = self.sender.claimed_addresses().skip(1).map(domain::of);
        let of_coauthors =
            || coauthors.find_map(|other| Some((other.to_owned(), self.known.imitated_by(other, Likeness::Close)?)));
        let (fake, real) =
            of_sender.map(|real| (candidate.to_owned(), real)).or_else(of_coauthors).or_else(of_replies)?;
        Some(Finding::with_detail(FindingKind::LookalikeDomain, &format!("{fake} ≠ {}", readable(real))))
    }

    fn hints_at(&self, party: &Party) -> bool {
        self.has_local_part_of(party) || self.name_likeness(party) > Likeness::None || self.shows_address_of(party)
    }

    fn has_local_part_of(&self, party: &Party) -> bool {
        party.shares_local_part(self.sender.address()) && !self.is_role()
    }

    fn is_role(&self) -> bool {
        let local = local_part(self.sender.address()).replace("no-reply", "noreply").replace("do-not-reply", "noreply");
        local.split(['-', '+', '.', '_']).any(|piece| ROLES.lists(piece))
    }

    fn name_likeness(&self, party: &Party) -> Likeness {
        party.names.iter().map(|name| name.likeness(&self.words)).max().unwrap_or(Likeness::None)
    }

    /// Whether the display name holds one of the party's addresses, or its domain.
    fn shows_address_of(&self, party: &Party) -> bool {
        let shown = shape(&self.name.replace(" @ ", "@").replace("(at)", "@").replace("[at]", "@"));
        let pieces =
            shown.split(|c: char| !c.is_alphanumeric() && !"@.-_+".contains(c)).map(|piece| piece.trim_matches('.'));
        pieces.filter(|piece| piece.contains('.')).any(|piece| {
            let is_address = |own: &String| *piece == shape(own) || party.has_address(piece);
            party.addresses.iter().any(is_address)
                || party.own_domains.iter().any(|own| domain::is_within(domain::of(piece), &shape(&readable(own))))
        })
    }

    fn uses_name_of(&self, party: &Party) -> bool {
        let is_signed_as_party = || {
            let is_modest = self.words.iter().all(|word| party.names.iter().any(|name| name.has_word(word)));
            let lines = self.content.text().lines().rev().filter(|line| !line.trim().is_empty()).take(SIGNATURE_LINES);
            let mut signatures = lines.filter(|line| line.len() < 100).map(words);
            is_modest && signatures.any(|line| party.names.iter().any(|name| name.is_full() && name.is_exactly(&line)))
        };
        let has_full_name =
            party.names.iter().any(|name| name.is_full() && name.likeness(&self.words) == Likeness::Faint);
        self.name_likeness(party) == Likeness::Close
            || party.has_twin_address(self.sender.address())
            || self.shows_address_of(party) && !party.has_domain(self.sender.domain())
            || self.has_local_part_of(party) && (has_full_name || is_signed_as_party())
    }

    fn owner_name(&self, is_relayed: bool) -> Option<Finding> {
        let (owner, address) = (&self.known.owner, self.sender.address());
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
        // A contact's single name was written down on purpose, so it counts where it stands alone.
        let is_named =
            |party: &&Party| self.uses_name_of(party) || party.names.iter().any(|name| name.is_exactly(&self.words));
        let is_sender =
            |party: &Party| party.has_address(self.sender.address()) || party.has_domain(self.sender.domain());
        // One person may have a rule for each address.
        let named: Vec<_> = self.known.contacts.iter().filter(is_named).collect();
        let is_posing = !named.is_empty()
            && !named.into_iter().any(is_sender)
            && !self.known.owner.has_address(self.sender.address());
        is_posing.then(|| Finding::with_detail(FindingKind::ContactName, self.name))
    }

    /// Whether a service is openly writing on somebody's behalf. Anyone can add "via" to a name, so an unknown
    /// service must prove its domain, and must not steer replies to a third one.
    fn is_relayed(&self) -> bool {
        let host = self.sender.domain();

        let name = self.name.to_lowercase();
        let says_via = name.split([' ', '(', '[']).skip(1).any(|word| VIA.lists(word));
        let stays = |to: &String| {
            domain::same_organisation(domain::of(to), host) || self.known.parties().any(|party| party.has_address(to))
        };
        let is_open = (says_via || self.sender.proven_list().is_some())
            && !is_freemail(host)
            && !self.known.parties().any(|party| self.has_local_part_of(party))
            && self.content.heading().reply_to.iter().all(stays);
        self.is_on_known_list || self.sender.standing().is_authenticated() && (is_relay(host) || is_open)
    }
}

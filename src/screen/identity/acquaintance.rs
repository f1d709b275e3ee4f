//! A sender who poses as a party that the history knows: by domain, by name, in a thread, or by what the mail is about.

use super::twins;
use crate::history::{KnownName, Party, Recall, Resemblance};
use crate::mail::address::local_part;
use crate::mail::domain;
use crate::screen::evidence::Evidence;
use crate::screen::suspect::Suspect;
use crate::screen::{Finding, FindingKind, Intent};
use crate::terms::lookalike::names::{is_generic, is_relative, is_role};
use crate::terms::lookalike::{Likeness, domains, readable, words};
use crate::terms::services::{is_private, is_relay};
use crate::terms::words::identity::VIA;
use crate::terms::{Familiarity, Level};

struct Acquaintance<'a> {
    mail: &'a Suspect<'a>,
    history: &'a Recall,
    address: &'a str,
    host: &'a str,
    /// The words of the display name.
    shown: Vec<String>,
}

/// The worst one: they all say that the sender is not who they seem.
pub fn check(mail: &Suspect, history: &Recall) -> Option<Finding> {
    let address = history.lesson.address.as_str();
    let is_at_home = mail.sender.is_from_own_network() && is_private(domain::of(address));
    if is_at_home || mail.known.owner.has_address(address) {
        return None;
    }
    let it = Acquaintance { mail, history, address, host: domain::of(address), shown: history.shown_name() };
    let others = || history.others.iter().filter(|party| it.may_be_posed_as(party));
    let all = (others().filter_map(|party| it.lookalike(party)))
        .chain(history.thread.iter().filter_map(|party| it.hijack(party)))
        .chain(others().filter_map(|party| it.known_name(party)))
        .chain(it.new_number())
        .chain(others().filter_map(|party| it.borrowed_name(party)));
    all.min_by_key(Finding::level)
}

impl Acquaintance<'_> {
    fn may_be_posed_as(&self, party: &Party) -> bool {
        let has_vouched = |voucher: &Party| {
            let is_same = voucher.key() == party.key() || voucher.domain() == party.source;
            is_same && self.mail.is_authenticated() && self.history.has_announced(voucher, self.address)
        };
        party.own.is_protected()
            && party.key() != self.history.sender.key()
            && !self.history.others.iter().any(has_vouched)
    }

    fn evidence(&self, party: &Party) -> Evidence<'_> {
        let source = if party.key().contains('@') { self.address.into() } else { readable(self.host) };
        Evidence::new(self.mail).correspondence(party).came_from(&source)
    }

    fn lookalike(&self, party: &Party) -> Option<Finding> {
        let (real, kind) =
            (Some(party.source.as_str()).filter(|source| !source.contains('@'))?, FindingKind::LookalikeDomain);
        let is_disguise =
            |to: &&Party| domains::likeness(to.domain(), real) == Likeness::Disguised && !to.record().is_established();
        if let Some(to) = self.history.reply_to.iter().find(is_disguise) {
            return Some(
                Evidence::new(self.mail).correspondence(party).replies_go_to(&to.source).finding(kind, Level::Alert),
            );
        }
        if self.history.is_regular()
            || self.mail.known.covers(self.address)
            || domains::likeness(self.host, real) < Likeness::Close
        {
            return None;
        }
        // A company's second domain, such as shop-mail.test, sends its readers to the first.
        let is_second = domains::is_extension(self.host, real) && self.only_leads_to(party);
        let level = if is_second { Level::Warning } else { twins::level(self.mail, real)? };
        Some(self.evidence(party).finding(kind, level))
    }

    /// Whether it is authenticated, and has no way to profit but links to `party`.
    fn only_leads_to(&self, party: &Party) -> bool {
        let mail = self.mail;
        mail.is_authenticated()
            && mail.link_hosts().any(|host| domain::same_organisation(host, party.domain()))
            && mail.links_away_from(party).next().is_none()
            && mail.strange_accounts(party).next().is_none()
    }

    fn hijack(&self, party: &Party) -> Option<Finding> {
        let is_other = party.key() != self.history.sender.key() && !party.has_address(self.address);
        if !is_other || self.history.has_announced(party, self.address) || self.is_relaying(party) {
            return None;
        }
        let has_name =
            party.names().iter().any(|name| name.resemblance(&self.shown, self.address) == Resemblance::Whole);
        let likeness = domains::likeness(self.host, party.domain());
        let is_posing = has_name || likeness >= Likeness::Close;
        // On a list people answer from whichever address is at hand.
        let is_casual = self.mail.familiarity != Familiarity::New
            || self.mail.sender.relay().is_some()
            || self.mail.content.heading().bulk;
        (is_posing && (!is_casual || self.mail.makes_demands(party)))
            .then(|| self.evidence(party).finding(FindingKind::ThreadHijack, Level::Alert))
    }

    /// Whether a service openly writes on a person's behalf, as a forge or a calendar does.
    fn is_relaying(&self, party: &Party) -> bool {
        let (mail, lesson) = (self.mail, &self.history.lesson);
        let says_via = lesson.name.to_lowercase().split([' ', '(', '[']).skip(1).any(|word| VIA.lists(word));
        let replies_reach_them = !lesson.reply_to.is_empty() && lesson.reply_to.iter().all(|to| party.has_address(to));
        let is_open = says_via || replies_reach_them || mail.sender.proven_list().is_some();
        let is_service = is_relay(self.host) || self.history.is_regular() && is_role(self.address);
        mail.is_authenticated() && (is_service || is_open && lesson.is_staff && !mail.makes_demands(party))
    }

    fn known_name(&self, party: &Party) -> Option<Finding> {
        let (names, own) = (party.names(), self.history.sender.habits());
        let compared = names.iter().map(|name| (name.resemblance(&self.shown, self.address), name));
        let (resemblance, name) = compared.max_by_key(|(resemblance, _)| *resemblance)?;
        let uses = own.map_or_default(|habits| habits.names.of(&self.history.lesson.name));
        let is_own_name = self.history.is_regular() && uses.is_usual() || self.mail.known.has_address(self.address);
        if is_own_name || self.has_better_claim(name, party) {
            return None;
        }
        let is_moving = || name.is_person() && self.mail.has(Intent::NewContact);
        let level = match resemblance {
            Resemblance::None => return None,
            _ if is_moving() && self.is_of_family(name) => Level::Alert,
            Resemblance::Part
                if is_moving() || self.mail.strange_accounts(party).next().is_some() && self.is_of_family(name) =>
            {
                Level::Warning
            }
            Resemblance::Part => return None,
            Resemblance::Beside => self.mail.makes_demands(party).then_some(Level::Warning)?,
            Resemblance::Whole if name.is_person() => self.level_for_person(party, !uses.is_empty())?,
            Resemblance::Whole => self.level_for_company(party, name)?,
        };
        Some(self.evidence(party).finding(FindingKind::KnownName, level))
    }

    /// Whoever used a name first does not thereby own it, unless the owner has dealt with them.
    fn has_better_claim(&self, name: &KnownName, party: &Party) -> bool {
        let is_unconfirmed = party.record().written.is_none() && !party.record().is_trusted;
        let suits_only_us = name.fit(party.domain()) == 0
            && KnownName::of(&name.text, self.address).is_some_and(|own| own.fit(self.host) == 2);
        is_unconfirmed
            && self.mail.is_authenticated()
            && (suits_only_us || domains::is_extension(party.domain(), self.host))
    }

    fn is_of_family(&self, name: &KnownName) -> bool {
        self.mail.names_a_relative(&words(&name.text)) || self.mail.greets_a_relative()
    }

    fn level_for_person(&self, party: &Party, was_warned_of: bool) -> Option<Level> {
        let mail = self.mail;
        if self.is_relaying(party) {
            return None;
        }
        let is_at_work = self.history.lesson.is_staff;
        let is_on_list = mail.sender.relay().is_some() || mail.content.heading().bulk;
        // People's signatures link to their employer.
        let mut links = mail.links_away_from(party).peekable();
        let has_links = links.peek().is_some();
        let lures_away = !is_on_list && links.any(|host| !is_at_work || !domain::same_organisation(host, self.host));
        let is_namesake = is_at_work && mail.is_authenticated() && !has_links && !local_part(self.address).is_empty();
        match mail.makes_demands(party) || lures_away && !was_warned_of {
            true => Some(Level::Alert),
            false => (!was_warned_of && !is_namesake).then_some(Level::Warning),
        }
    }

    fn level_for_company(&self, party: &Party, name: &KnownName) -> Option<Level> {
        let (mail, reply_to) = (self.mail, &self.history.lesson.reply_to);
        if self.only_leads_to(party) {
            return (mail.asks_for_money() || name.fit(self.host) == 0).then_some(Level::Warning);
        }
        let replies_reach_them = !reply_to.is_empty() && reply_to.iter().all(|to| party.has_address(to));
        if mail.is_authenticated() && (replies_reach_them || is_relay(self.host)) && !mail.makes_demands(party) {
            // A mailing service links to itself, to count the clicks.
            let is_mailing = mail.content.heading().bulk
                && mail.links_away_from(party).all(|host| domain::same_organisation(host, self.host));
            return (!is_mailing).then_some(Level::Warning);
        }
        let is_alarming = mail.makes_demands(party) || mail.links_away_from(party).next().is_some();
        Some(if is_alarming { Level::Alert } else { Level::Warning })
    }

    /// "Hi Mum, this is my new number" needs no name that we know.
    fn new_number(&self) -> Option<Finding> {
        let mail = self.mail;
        let poses_as_family = self.shown.iter().any(|word| is_relative(word)) || mail.greets_a_relative();
        let is_stranger =
            !self.history.sender.record().is_protected() && !mail.is_known() && self.history.announcer().is_none();
        (is_stranger && poses_as_family && mail.has(Intent::NewContact))
            .then(|| Evidence::new(mail).came_from(self.address).finding(FindingKind::KnownName, Level::Alert))
    }

    fn borrowed_name(&self, party: &Party) -> Option<Finding> {
        let mail = self.mail;
        if self.history.sender.record().is_protected() || mail.is_known() || mail.sender.relay().is_some() {
            return None;
        }
        let host = mail.links_away_from(party).next()?;
        let (names, [subject, start]) = (party.names(), Recall::topic(mail.content));
        let names: Vec<_> =
            names.iter().filter(|name| name.resemblance(&self.shown, self.address) == Resemblance::None).collect();
        let is_about = |words: &[String]| names.iter().any(|name| name.is_in(words));
        // A shop names its carrier and its payment service, but it writes under a name of its own.
        let local = words(local_part(self.address)).concat();
        let is_own = |word: &String| {
            !is_generic(word) && (domains::bears(self.host, word) || !is_role(self.address) && local.contains(word))
        };
        let signs = [is_about(&subject), !self.shown.iter().any(is_own)];
        let is_borrowed = match signs {
            [true, true] => true,
            [false, false] => false,
            _ => (is_about(&subject) || is_about(&start)) && mail.makes_demands(party),
        };
        is_borrowed.then(|| self.evidence(party).links_to(host).finding(FindingKind::BorrowedName, Level::Warning))
    }
}

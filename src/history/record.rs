//! What the lessons of one address, or of one domain, add up to. Every list in it is bounded.

use serde::{Deserialize, Serialize};

use super::lesson::Basis;
use super::tally::Tallies;
use super::{BankAccount, Day, Digest, Fate, Lesson, Tally};

/// So many people who do not speak for a domain show that strangers share it. With staff beside them, it takes one more.
const STRANGERS: usize = 2;
const MAX_PEOPLE: usize = 8;

/// Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub authenticated: Option<Habits>,
    /// Only from before the first authenticated mail.
    pub unauthenticated: Option<Habits>,
    /// The owner's mail to it, with the accounts that it calls the owner's own.
    pub written: Option<Habits>,
    pub is_trusted: bool,
    /// Those who write from it or are written to, and whether each has spoken for the domain.
    people: Vec<(String, bool)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    pub mails: Tally,
    /// The mails since the last alert, until they are regular.
    pub quiet_mails: Tally,
    pub names: Tallies<String, 8>,
    pub reply_to: Tallies<String, 8>,
    pub hosts: Tallies<Digest, 24>,
    pub payees: Tallies<BankAccount, 12>,
    pub owners_accounts: Tallies<Digest, 4>,
    pub announced: Tallies<Digest, 8>,
}

impl Record {
    pub fn learn(&mut self, lesson: &Lesson, fate: Fate) {
        if fate == Fate::Withheld {
            // A forgery must not cost its victim anything.
            let habits = self.authenticated.as_mut().filter(|_| lesson.basis == Basis::Authenticated);
            if let Some(habits) = habits.filter(|habits| !habits.quiet_mails.is_regular()) {
                habits.quiet_mails = Tally::default();
            }
            return;
        }
        let habits = match lesson.basis {
            Basis::Authenticated => &mut self.authenticated,
            Basis::Unauthenticated if !self.authenticates_by(lesson.day) => &mut self.unauthenticated,
            Basis::Written => &mut self.written,
            Basis::Unauthenticated | Basis::None => return,
        };
        habits.get_or_insert_default().learn(lesson, lesson.is_doubted && fate != Fate::Trusted);
        self.is_trusted |= fate == Fate::Trusted;
        self.meet(lesson);
    }

    fn meet(&mut self, Lesson { address, is_staff, .. }: &Lesson) {
        // Staff take no more than half of the room, so that they cannot hide the strangers.
        let has_room = self.people.len() < MAX_PEOPLE && (!is_staff || self.staff() < MAX_PEOPLE / 2);
        match self.people.iter_mut().find(|(known, _)| known == address) {
            Some((_, was_staff)) => *was_staff |= is_staff,
            None if has_room => self.people.push((address.clone(), *is_staff)),
            None => {}
        }
    }

    fn staff(&self) -> usize {
        self.people.iter().filter(|(_, is_staff)| *is_staff).count()
    }

    /// Only its first writer can show that. At a provider, any later one could pose as staff.
    pub fn has_staff(&self) -> bool {
        self.people.first().is_some_and(|(_, is_staff)| *is_staff)
    }

    /// For a domain. To take a company for a provider costs little, and the reverse would make strangers known.
    pub fn is_shared(&self) -> bool {
        self.people.len() - self.staff() >= STRANGERS + usize::from(self.has_staff())
    }

    pub(super) fn authenticates_by(&self, day: Day) -> bool {
        self.authenticated.as_ref().is_some_and(|habits| habits.mails.first <= day)
    }

    /// Those of its authenticated mail, if it has any.
    pub fn habits(&self) -> Option<&Habits> {
        self.authenticated.as_ref().or(self.unauthenticated.as_ref())
    }

    /// The habits that say where it is paid. Old mail whose key is withdrawn counts until later mail settles that.
    pub fn payment_habits(&self) -> Option<&Habits> {
        let steady = [&self.authenticated, &self.unauthenticated]
            .into_iter()
            .flatten()
            .find(|habits| habits.steady_payee().is_some());
        steady.or(self.habits())
    }

    pub fn is_paid_at(&self, account: &BankAccount) -> bool {
        self.habits().into_iter().chain(self.payment_habits()).any(|habits| habits.payees.of(account).is_usual())
    }

    pub fn is_empty(&self) -> bool {
        self.habits().is_none() && self.written.is_none()
    }

    /// Whether time or the owner has confirmed it. Its authenticated mail is then `known`.
    pub fn is_established(&self) -> bool {
        self.written.is_some() || self.has_track_record()
    }

    /// The same, but an answer is not enough: people do answer frauds.
    pub fn has_track_record(&self) -> bool {
        self.is_trusted || self.habits().is_some_and(|habits| habits.quiet_mails.is_regular())
    }

    /// Whether others are checked for posing as it. That gives no privilege, so less is asked.
    pub fn is_protected(&self) -> bool {
        let all = [&self.authenticated, &self.unauthenticated];
        self.is_established() || all.into_iter().flatten().any(|habits| habits.quiet_mails.spans_weeks())
    }

    pub fn last(&self) -> Day {
        let all = [&self.authenticated, &self.unauthenticated, &self.written];
        all.into_iter().flatten().map(|habits| habits.mails.last).max().unwrap_or_default()
    }
}

impl Habits {
    fn learn(&mut self, lesson: &Lesson, is_doubted: bool) {
        let day = lesson.day;
        self.mails.count(day, is_doubted);
        self.quiet_mails.count(day, is_doubted);
        if !lesson.name.is_empty() {
            self.names.count(&lesson.name, day, is_doubted);
        }
        lesson.reply_to.iter().for_each(|to| self.reply_to.count(to, day, is_doubted));
        lesson.hosts.iter().for_each(|host| self.hosts.count(host, day, is_doubted));
        lesson.announced.iter().for_each(|source| self.announced.count(source, day, is_doubted));
        for named in &lesson.accounts {
            match named.as_owners {
                true => self.owners_accounts.count(&named.account.digest, day, is_doubted),
                false => self.payees.count(&named.account, day, is_doubted),
            }
        }
    }

    /// The payee that it names most, unless it keeps naming others, as a marketplace does.
    pub fn steady_payee(&self) -> Option<(&BankAccount, Tally)> {
        let repeated = || self.payees.iter().filter(|(_, tally)| tally.is_repeated() && tally.is_usual());
        let others = self.payees.iter().filter(|(_, tally)| !tally.is_repeated() && tally.is_usual()).count();
        let most = repeated().max_by_key(|(_, tally)| tally.mails)?;
        (2 * others <= most.1.mails as usize && repeated().count() <= MAX_STEADY_PAYEES).then_some(most)
    }

    /// The payee, if it has named only one.
    pub fn only_payee(&self) -> Option<(&BankAccount, Tally)> {
        let mut payees = self.payees.iter();
        payees.next().filter(|_| payees.next().is_none())
    }
}

/// A company may list its accounts at several banks.
const MAX_STEADY_PAYEES: usize = 6;

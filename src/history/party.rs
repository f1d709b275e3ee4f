//! A party is a registered domain, or one address where strangers share the domain.

use super::lesson::organisation_of;
use super::{Habits, KnownName, Record};
use crate::mail::domain;
use crate::terms::services::is_relay;

#[derive(Debug, Clone, Default)]
pub struct Party {
    /// The address or the domain by which it was looked up.
    pub source: String,
    /// What is known of that alone.
    pub own: Record,
    /// What is known of its domain, unless that is listed as freemail.
    pub of_domain: Option<Record>,
}

impl Party {
    /// `look_up` gives the record of an address or a domain.
    pub fn load<E>(source: &str, mut look_up: impl FnMut(&str) -> Result<Record, E>) -> Result<Self, E> {
        let own = look_up(source)?;
        let of_domain = match organisation_of(source) {
            Some(name) if name == source => Some(own.clone()),
            name => name.map(look_up).transpose()?,
        };
        Ok(Self { source: source.into(), own, of_domain })
    }

    /// The record of its domain, if that is evidently one company's or one family's. That of a single person may be
    /// a provider's.
    fn organisation(&self) -> Option<&Record> {
        self.of_domain.as_ref().filter(|record| record.has_staff() && !record.is_shared())
    }

    /// What tells it from every other party.
    pub fn key(&self) -> &str {
        if self.is_organisation() { self.domain() } else { &self.source }
    }

    pub fn domain(&self) -> &str {
        domain::organisation(domain::of(&self.source))
    }

    pub fn is_organisation(&self) -> bool {
        self.organisation().is_some()
    }

    pub fn record(&self) -> &Record {
        self.organisation().unwrap_or(&self.own)
    }

    /// The display name that it uses most, or else its key.
    pub fn name(&self) -> &str {
        let names = self.habits().or(self.record().written.as_ref()).into_iter().flat_map(|habits| habits.names.iter());
        names.max_by_key(|(_, tally)| tally.mails).map_or(self.key(), |(name, _)| name)
    }

    pub fn habits(&self) -> Option<&Habits> {
        self.record().habits()
    }

    /// Whether `address` is surely this party's.
    pub fn has_address(&self, address: &str) -> bool {
        self.source == address
            || self.is_organisation() && domain::same_organisation(domain::of(address), self.domain())
    }

    pub fn names(&self) -> Vec<KnownName> {
        names_of(&self.source, &self.own)
            .filter_map(|text| KnownName::of(text, &self.source))
            .filter(|name| {
                // A service writes under the names of its users, and a domain under those of its people.
                name.fit(self.domain()) > 0 || self.source.contains('@') && is_own(&name.text, &self.source, &self.own)
            })
            .collect()
    }
}

pub(super) fn names_of<'a>(source: &str, record: &'a Record) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_nobodys = !source.contains('@') && record.is_shared();
    let mut names = Vec::new();
    for habits in
        [&record.authenticated, &record.unauthenticated, &record.written].into_iter().flatten().filter(|_| !is_nobodys)
    {
        names.extend(habits.names.iter().filter(|(_, tally)| tally.is_usual()).map(|(name, _)| name.as_str()));
    }
    names.sort_unstable();
    names.dedup();
    names.into_iter()
}

/// Whether an address goes by this name in a good part of its mail.
pub(super) fn is_own(name: &str, address: &str, record: &Record) -> bool {
    let goes_by_it = |habits: &Habits| {
        let uses = habits.names.iter().find(|(text, _)| *text == name).map_or(0, |(_, tally)| tally.mails);
        uses.saturating_mul(3) >= habits.mails.mails && habits.names.iter().count() <= 4
    };
    !is_relay(domain::of(address)) && record.habits().or(record.written.as_ref()).is_some_and(goes_by_it)
}

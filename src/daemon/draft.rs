//! Gathers from the store everything that a digest says.

use jiff::{Timestamp, ZonedDateTime};

use super::vitals;
use crate::config::Config;
use crate::entry::Entry;
use crate::items::Agenda;
use crate::notice::{Digest, Obeyed, Trouble};
use crate::safe_text::SafeText;
use crate::store::{Found, Seq, State, Store, StoreError};

const WAITING_LISTED: u32 = 200;
const ALERTS_LISTED: u32 = 30;
/// Any more are told in the digest after.
const COMMANDS_LISTED: u32 = 50;
/// Further open items are only counted, so that memory stays flat.
const ITEMS_READ: u32 = 1000;

#[derive(Default)]
pub struct Draft {
    /// Of `entries`.
    pub seqs: Vec<Seq>,
    pub entries: Vec<Entry>,
    pub copies: Vec<Seq>,
    pub agenda: Agenda,
    pub alerted: Vec<Entry>,
    pub obeyed: Vec<Obeyed>,
    muted: Vec<usize>,
    alert_count: u32,
    waiting: Vec<Entry>,
    waiting_count: u32,
    troubles: Vec<Trouble>,
    since: Option<Timestamp>,
}

impl Draft {
    pub fn of(found: Vec<Found>, store: &Store) -> Result<Self, StoreError> {
        let ((seqs, entries), mut muted) = (split(found), Vec::new());
        for (position, entry) in entries.iter().enumerate() {
            muted.extend(store.is_muted(entry.profile.sender())?.then_some(position));
        }
        Ok(Self { seqs, entries, muted, ..Self::default() })
    }

    /// With up to `most` of the mails that are not yet reported.
    pub fn read(store: &Store, most: u32, now: &ZonedDateTime) -> Result<Self, StoreError> {
        let copies = store.copies_for_digest()?;
        let mut found = store.in_state(State::ForDigest, most)?;
        found.retain(|found| copies.binary_search(&found.seq).is_err());
        let (alerted, alert_count) = store.owed_a_line(ALERTS_LISTED)?;
        let obeyed = store.untold_decisions(COMMANDS_LISTED)?;
        Self { copies, alerted: split(alerted).1, alert_count, obeyed, ..Self::of(found, store)? }
            .with_state_of(store, now)
    }

    /// With the mail that arrived since then, reported or not.
    pub fn recap(store: &Store, since: Timestamp, most: u32, now: &ZonedDateTime) -> Result<Self, StoreError> {
        Self { since: Some(since), ..Self::of(store.judged_since(since, most)?, store)? }.with_state_of(store, now)
    }

    /// Adds what is open, what waits and what fails.
    fn with_state_of(self, store: &Store, now: &ZonedDateTime) -> Result<Self, StoreError> {
        let items: Vec<_> = store.open_items(ITEMS_READ)?.into_iter().map(|stored| stored.item).collect();
        let unread = (store.open_item_count()? as usize).saturating_sub(items.len());
        let mut agenda = Agenda::new(items, now);
        agenda.crowded_out += unread;
        let mut waiting = store.in_state(State::Waiting, WAITING_LISTED)?;
        waiting.extend(store.in_state(State::Fetched, WAITING_LISTED)?);
        // If this digest arrives, SMTP works.
        let troubles = store.health()?.into_iter().filter(|health| health.part != vitals::SMTP).filter_map(|health| {
            let (since, message) = health.failing?;
            Some(Trouble { part: SafeText::line(&health.part, 120), since, message })
        });
        Ok(Self {
            agenda,
            waiting: split(waiting).1,
            waiting_count: store.count(State::Waiting)? + store.count(State::Fetched)?,
            troubles: troubles.collect(),
            ..self
        })
    }

    /// Copies, alerts and open items are no news: the owner has had them.
    pub fn has_news(&self) -> bool {
        !self.entries.is_empty() || self.waiting_count > 0 || !self.troubles.is_empty()
    }

    pub fn digest(&self, config: &Config) -> Digest<'_> {
        Digest {
            entries: &self.entries,
            muted: &self.muted,
            obeyed: &self.obeyed,
            agenda: Some(&self.agenda),
            waiting: &self.waiting,
            waiting_count: self.waiting_count as usize,
            alerted: &self.alerted,
            alert_count: self.alert_count as usize,
            copy_count: self.copies.len(),
            troubles: &self.troubles,
            since: self.since,
            names_sources: config.accounts.len() > 1,
        }
    }
}

pub fn split(found: Vec<Found>) -> (Vec<Seq>, Vec<Entry>) {
    found.into_iter().map(|found| (found.seq, found.entry)).unzip()
}

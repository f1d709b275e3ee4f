//! Writes notices from stored outcomes into the outbox. Each method is meant to run inside one commit.

use std::collections::HashMap;

use jiff::ZonedDateTime;

use super::vitals;
use crate::config::{Config, ConfigError};
use crate::entry::Entry;
use crate::notice::{self, Digest, Form, Key, Letterhead, Notice, Trouble};
use crate::safe_text::SafeText;
use crate::store::{Found, Kind, Seq, Shape, State, Store, StoreError, StoredNotice};

/// More mails than this make another notice, so that memory stays flat.
const MOST_MAILS: u32 = 5000;
/// The next single alert is the worst among this many.
const ALERT_CANDIDATES: u32 = 100;
const WAITING_LISTED: u32 = 200;

pub struct Composer<'a> {
    config: &'a Config,
    key: &'a Key,
    store: &'a Store,
    from: &'a crate::config::Address,
    pub now: ZonedDateTime,
}

/// Everything that the next digest says.
pub struct Draft {
    seqs: Vec<Seq>,
    entries: Vec<Entry>,
    copies: Vec<Seq>,
    waiting: Vec<Entry>,
    waiting_count: u32,
    alert_count: u32,
    troubles: Vec<Trouble>,
}

impl Draft {
    fn of(found: Vec<Found>) -> Self {
        let (seqs, entries) = split(found);
        Self {
            seqs,
            entries,
            copies: Vec::new(),
            waiting: Vec::new(),
            waiting_count: 0,
            alert_count: 0,
            troubles: Vec::new(),
        }
    }

    pub fn read(store: &Store, most: u32) -> Result<Self, StoreError> {
        let copies = store.copies_for_digest()?;
        let mut found = store.in_state(State::ForDigest, most)?;
        found.retain(|found| copies.binary_search(&found.seq).is_err());
        let mut waiting = store.in_state(State::Waiting, WAITING_LISTED)?;
        waiting.extend(store.in_state(State::Fetched, WAITING_LISTED)?);
        // If this digest arrives, SMTP works.
        let troubles = store.health()?.into_iter().filter(|health| health.part != vitals::SMTP).filter_map(|health| {
            let (since, message) = health.failing?;
            Some(Trouble { part: SafeText::line(&health.part, 120), since, message })
        });
        Ok(Self {
            copies,
            waiting: split(waiting).1,
            waiting_count: store.count(State::Waiting)? + store.count(State::Fetched)?,
            alert_count: store.alerted()?,
            troubles: troubles.collect(),
            ..Self::of(found)
        })
    }

    /// Copies and alerts are no news: the owner has had them.
    pub fn has_news(&self) -> bool {
        !self.entries.is_empty() || self.waiting_count > 0 || !self.troubles.is_empty()
    }

    fn digest(&self) -> Digest<'_> {
        Digest {
            entries: &self.entries,
            waiting: &self.waiting,
            waiting_count: self.waiting_count as usize,
            alert_count: self.alert_count as usize,
            copy_count: self.copies.len(),
            troubles: &self.troubles,
        }
    }
}

/// What `digest` would send now, as text.
pub fn preview_digest(store: Option<&Store>, config: &Config) -> anyhow::Result<String> {
    let draft = store.map_or_else(|| Ok(Draft::of(Vec::new())), |store| Draft::read(store, u32::MAX))?;
    Ok(draft.digest().to_text(config.owner.language, &ZonedDateTime::now())?)
}

impl<'a> Composer<'a> {
    pub fn new(config: &'a Config, key: &'a Key, store: &'a Store) -> Result<Self, ConfigError> {
        let smtp =
            config.smtp.as_ref().ok_or_else(|| config.missing("[smtp]", "Add the server that sends the notices."))?;
        Ok(Self { config, key, store, from: &smtp.from, now: ZonedDateTime::now() })
    }

    pub fn letterhead(&self) -> Letterhead<'_> {
        Letterhead { from: self.from, key: self.key, language: self.config.owner.language, now: &self.now }
    }

    /// An alert for the worst mail that is owed one. Among equals, a rare sender goes before a flood.
    pub fn single_alert(&self) -> anyhow::Result<()> {
        let owed = self.store.in_state(State::ForAlert, ALERT_CANDIDATES)?;
        let mut mails_of = HashMap::<String, u32>::new();
        for found in &owed {
            *mails_of.entry(found.entry.profile.sender().address().into()).or_default() += 1;
        }
        let worst = owed.into_iter().min_by_key(|Found { entry, .. }| {
            (
                mails_of.get(entry.profile.sender().address()).copied(),
                entry.findings().next().map(|finding| finding.kind()),
            )
        });
        let shape = if self.config.alerts.attach_original { Shape::WithOriginal } else { Shape::Full };
        self.store.add_alerted(1)?;
        self.alert(worst.into_iter().collect(), Kind::Alert, shape)
    }

    pub fn roll_up(&self) -> anyhow::Result<()> {
        loop {
            let owed = self.store.in_state(State::ForAlert, MOST_MAILS)?;
            if owed.is_empty() {
                return Ok(());
            }
            self.store.add_alerted(owed.len())?;
            self.alert(owed, Kind::RollUp, Shape::Full)?;
        }
    }

    fn alert(&self, found: Vec<Found>, kind: Kind, shape: Shape) -> anyhow::Result<()> {
        let (seqs, entries) = split(found);
        let original = match (seqs.as_slice(), shape) {
            ([], _) => return Ok(()),
            ([seq], Shape::WithOriginal) => self.store.raw_start(*seq, notice::ORIGINAL_BYTES)?,
            _ => None,
        };
        let attached = original.as_ref().is_some_and(|mail| !mail.is_cut());
        let shape = if shape == Shape::WithOriginal && !attached { Shape::Full } else { shape };
        let notice = notice::alert(&entries, original.as_ref(), &self.letterhead(), form(shape))?;
        self.enqueue(&notice, kind, shape, &seqs)
    }

    pub fn draft(&self) -> Result<Draft, StoreError> {
        Draft::read(self.store, MOST_MAILS)
    }

    /// Everything that is not yet reported, beginning with `draft`.
    pub fn digest(&self, draft: Draft) -> anyhow::Result<()> {
        let mut next = Some(draft);
        while let Some(draft) = next.take() {
            self.digest_parts(draft, Shape::Full)?;
            next = Some(Draft::of(self.store.in_state(State::ForDigest, MOST_MAILS)?)).filter(Draft::has_news);
        }
        Ok(self.store.close_digest_period()?)
    }

    fn digest_parts(&self, mut draft: Draft, shape: Shape) -> anyhow::Result<()> {
        for part in draft.digest().render(&self.letterhead(), form(shape))? {
            let mut members = std::mem::take(&mut draft.copies);
            members.extend(part.members.iter().filter_map(|position| draft.seqs.get(*position)));
            self.enqueue(&part.notice, Kind::Digest, shape, &members)?;
        }
        Ok(())
    }

    /// Says what `notice` said, in a smaller shape.
    pub fn again(&self, notice: &StoredNotice, shape: Shape) -> anyhow::Result<()> {
        let members = self.store.members(notice)?;
        match notice.kind {
            Kind::Alert | Kind::RollUp => self.alert(members, notice.kind, shape),
            Kind::Digest => self.digest_parts(Draft::of(members), shape),
            Kind::Halted => self.halted_because("", shape),
        }
    }

    /// Tells the owner that the probe has stopped all model calls.
    pub fn halted(&self) -> anyhow::Result<()> {
        let model = self.store.health()?.into_iter().find(|health| health.part == vitals::MODEL);
        let reason = model.and_then(|health| health.failing).map(|(_, message)| message.to_string());
        self.halted_because(&reason.unwrap_or_default(), Shape::Full)
    }

    fn halted_because(&self, reason: &str, shape: Shape) -> anyhow::Result<()> {
        self.enqueue(&notice::halted(&SafeText::line(reason, 400), &self.letterhead())?, Kind::Halted, shape, &[])
    }

    fn enqueue(&self, notice: &Notice, kind: Kind, shape: Shape, members: &[Seq]) -> anyhow::Result<()> {
        Ok(self.store.enqueue(notice, kind, shape, members, self.now.timestamp())?)
    }
}

fn split(found: Vec<Found>) -> (Vec<Seq>, Vec<Entry>) {
    found.into_iter().map(|found| (found.seq, found.entry)).unzip()
}

fn form(shape: Shape) -> Form {
    if shape == Shape::Minimal { Form::Minimal } else { Form::Full }
}

//! Writes notices from stored outcomes into the outbox. Each method is meant to run inside one commit.

use std::collections::HashMap;

use jiff::{Timestamp, ZonedDateTime};

use super::draft::{Draft, split};
use super::vitals;
use crate::config::{Config, ConfigError};
use crate::items::Shown;
use crate::notice::{self, Form, Key, Letterhead, Notice};
use crate::safe_text::SafeText;
use crate::store::{Found, Kind, Mention, Seq, Shape, State, Store, StoreError, StoredNotice};

/// More mails than this make another notice, so that memory stays flat.
const MOST_MAILS: u32 = 5000;
/// The next single alert is the worst among this many.
const ALERT_CANDIDATES: u32 = 100;

pub struct Composer<'a> {
    config: &'a Config,
    key: &'a Key,
    store: &'a Store,
    from: &'a crate::config::Address,
    pub now: ZonedDateTime,
}

/// What `digest` would send now, as text.
pub fn preview_digest(store: Option<&Store>, since: Option<Timestamp>, config: &Config) -> anyhow::Result<String> {
    let now = ZonedDateTime::now();
    let draft = match (store, since) {
        (None, _) => Draft::default(),
        (Some(store), None) => Draft::read(store, u32::MAX, &now)?,
        (Some(store), Some(since)) => Draft::recap(store, since, u32::MAX, &now)?,
    };
    Ok(draft.digest(config).to_text(config.owner.language, &now)?)
}

impl<'a> Composer<'a> {
    pub fn new(config: &'a Config, key: &'a Key, store: &'a Store) -> Result<Self, ConfigError> {
        let smtp =
            config.smtp.as_ref().ok_or_else(|| config.missing("[smtp]", "Add the server that sends the notices."))?;
        Ok(Self { config, key, store, from: &smtp.from, now: ZonedDateTime::now() })
    }

    pub fn letterhead(&self) -> Letterhead<'_> {
        // An answer to the sending address arrives by itself, if that is watched.
        let watched = || self.config.accounts.iter().map(|account| &account.address);
        let commands_to = watched().find(|address| address.as_str() == self.from.as_str()).or_else(|| watched().next());
        Letterhead { from: self.from, commands_to, key: self.key, language: self.config.owner.language, now: &self.now }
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
        self.alert(worst.into_iter().collect(), Kind::Alert, shape)
    }

    pub fn roll_up(&self) -> anyhow::Result<()> {
        loop {
            let owed = self.store.in_state(State::ForAlert, MOST_MAILS)?;
            if owed.is_empty() {
                return Ok(());
            }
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
        self.enqueue(&notice, kind, shape, &seqs).map(drop)
    }

    pub fn draft(&self) -> Result<Draft, StoreError> {
        Draft::read(self.store, MOST_MAILS, &self.now)
    }

    /// Everything that is not yet reported, beginning with `draft`.
    pub fn digest(&self, draft: Draft) -> anyhow::Result<()> {
        let mut next = Some(draft);
        while let Some(draft) = next.take() {
            self.digest_parts(draft, Shape::Full)?;
            next = Some(Draft::of(self.store.in_state(State::ForDigest, MOST_MAILS)?, self.store)?)
                .filter(Draft::has_news);
        }
        Ok(self.store.close_digest_period()?)
    }

    fn digest_parts(&self, mut draft: Draft, shape: Shape) -> anyhow::Result<()> {
        let mut is_first = true;
        for part in draft.digest(self.config).render(&self.letterhead(), form(shape))? {
            let mut members = std::mem::take(&mut draft.copies);
            members.extend(part.members.iter().filter_map(|position| draft.seqs.get(*position)));
            let notice = self.enqueue(&part.notice, Kind::Digest, shape, &members)?;
            part.named.iter().try_for_each(|mail| self.store.mention(notice, mail, Mention::Plain))?;
            if std::mem::take(&mut is_first) {
                self.record_opening(notice, &draft)?;
            }
        }
        Ok(())
    }

    /// What a digest says before its new mail takes effect only once it has left.
    fn record_opening(&self, notice: i64, Draft { agenda, alerted, obeyed, .. }: &Draft) -> Result<(), StoreError> {
        self.store.tell_decisions(notice, obeyed.len())?;
        for Shown { item, is_last_mention, .. } in &agenda.shown {
            self.store.mention(notice, &item.entry.id, if *is_last_mention { Mention::Last } else { Mention::Item })?;
        }
        agenda.ended.iter().try_for_each(|item| self.store.mention(notice, &item.entry.id, Mention::Last))?;
        if alerted.is_empty() { Ok(()) } else { self.store.mention_alerts(notice) }
    }

    /// A digest of the mail since then, which changes the state of nothing.
    pub fn recap(&self, since: Timestamp) -> anyhow::Result<()> {
        let draft = Draft::recap(self.store, since, MOST_MAILS, &self.now)?;
        for part in draft.digest(self.config).render(&self.letterhead(), Form::Full)? {
            let notice = self.enqueue(&part.notice, Kind::Recap, Shape::Full, &[])?;
            part.named.iter().try_for_each(|mail| self.store.mention(notice, mail, Mention::Plain))?;
        }
        Ok(())
    }

    /// Says what `notice` said, in a smaller shape.
    pub fn again(&self, notice: &StoredNotice, shape: Shape) -> anyhow::Result<()> {
        let members = self.store.members(notice)?;
        match notice.kind {
            Kind::Alert | Kind::RollUp => self.alert(members, notice.kind, shape),
            Kind::Digest => self.digest_parts(Draft::of(members, self.store)?, shape),
            // Nothing depends on it, and in IDs alone it would tell nothing.
            Kind::Recap => Ok(()),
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
            .map(drop)
    }

    fn enqueue(&self, notice: &Notice, kind: Kind, shape: Shape, members: &[Seq]) -> anyhow::Result<i64> {
        Ok(self.store.enqueue(notice, kind, shape, members, self.now.timestamp())?)
    }
}

fn form(shape: Shape) -> Form {
    if shape == Shape::Minimal { Form::Minimal } else { Form::Full }
}

//! Tells an assistant that has tools what arrived, without handing it a stranger's words.

use std::fs::{File, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::config::Feed;
use crate::entry::Entry;
use crate::facts::Money;
use crate::safe_text;
use crate::store::Store;
use crate::terms::Familiarity;

/// One line of the feed. But for `text`, every value is a number, one of our words, or from the owner's config.
#[derive(Serialize, Deserialize)]
pub struct Event {
    pub seq: i64,
    pub time: jiff::Timestamp,
    pub account: String,
    pub standing: String,
    pub channel: String,
    pub category: String,
    pub label: Option<String>,
    #[serde(default)]
    pub id: String,
    pub history: Option<Familiarity>,
    pub due: Option<jiff::civil::Date>,
    pub amount: Option<String>,
    pub currency: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Event {
    /// `None` for mail that is not judged. What a model said of suspicious mail is never passed on.
    pub fn new(seq: i64, entry: Entry, with_text: bool) -> Option<Self> {
        let outcome = entry.outcome.as_ref()?;
        // An assistant must not be handed the sum that a fraud asks for.
        let facts = (!outcome.is_suspicious()).then(|| entry.facts());
        let amount = facts.and_then(|facts| facts.amount);
        Some(Self {
            seq,
            time: entry.arrived,
            account: entry.source.clone(),
            standing: entry.profile.sender().standing().name().into(),
            channel: outcome.channel().name().into(),
            category: outcome.channel().category().into(),
            label: entry.profile.rule().label.clone(),
            id: entry.id.short().into(),
            history: Some(entry.profile.history()),
            due: facts.and_then(|facts| facts.due),
            amount: amount.map(Money::amount),
            currency: amount.map(Money::currency),
            text: (with_text && !outcome.is_suspicious()).then(|| crate::model::frame_summary(outcome.text())),
        })
    }
}

/// The daemon's copy of the feed, which a group may read. The store is the truth, so the copy needs no fsync.
pub struct FeedFile {
    path: PathBuf,
    with_text: bool,
    /// The open file and the last number in it.
    open: Option<(File, i64)>,
}

impl FeedFile {
    pub fn new(config: &Feed) -> Option<Self> {
        Some(Self { path: config.file.clone()?, with_text: config.text, open: None })
    }

    /// Has the next update write the file anew, without the mail that has been deleted.
    pub fn invalidate(&mut self) {
        self.open = None;
    }

    pub fn update(&mut self, store: &Store) -> anyhow::Result<()> {
        let updated = match self.open.take() {
            Some((file, last)) => self.append(&file, last, store).map(|last| (file, last)),
            None => self.rewrite(store),
        };
        let failed = || format!("cannot write the feed to {}; check `[feed] file` and its folder", self.path.display());
        self.open = Some(updated.with_context(failed)?);
        Ok(())
    }

    fn rewrite(&self, store: &Store) -> anyhow::Result<(File, i64)> {
        let fresh = tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new(".")))?;
        fresh.as_file().set_permissions(Permissions::from_mode(0o640))?;
        let last = self.append(fresh.as_file(), 0, store)?;
        Ok((fresh.persist(&self.path)?, last))
    }

    fn append(&self, file: &File, mut last: i64, store: &Store) -> anyhow::Result<i64> {
        let mut out = BufWriter::new(file);
        store.each_in_feed(last, |seq, entry| {
            last = seq;
            if let Some(event) = Event::new(seq, entry, self.with_text) {
                writeln!(out, "{}", safe_text::json_line(&event)?)?;
            }
            anyhow::Ok(())
        })?;
        out.flush()?;
        Ok(last)
    }
}

//! A mail's way from fetched to judged. Each attempt is recorded before it is made.

use std::time::Duration;

use jiff::Timestamp;

use super::column::{Json, Name, Time};
use super::record::ProfileRecord;
use super::{Result, Seq, State, Store};
use crate::config::Account;
use crate::entry::Entry;
use crate::history::{Fate, Origin};
use crate::mail::MailId;
use crate::mail::RawMail;
use crate::mailbox::{Batch, Cursor};
use crate::pipeline::{Case, Judged};
use crate::profile::Profile;
use crate::route::Destination;
use crate::sender::Sender;

pub(super) const PIECE_BYTES: usize = 1 << 20;
/// The `not_before` of a mail that is being worked on.
const CLAIMED: i64 = i64::MAX;
/// That of one which waits until the daemon has looked at its config again.
const PARKED: i64 = CLAIMED - 1;

#[derive(Debug, Clone, Copy)]
pub enum Queue {
    Assessing,
    Judging,
}

impl Queue {
    fn state(self) -> Name<State> {
        Name(match self {
            Self::Assessing => State::Fetched,
            Self::Judging => State::Waiting,
        })
    }
}

/// A recorded attempt at one mail.
#[derive(Debug, Clone)]
pub struct Claim {
    pub seq: Seq,
    pub id: MailId,
    /// Earlier attempts that never ended.
    pub unfinished: u32,
    /// Earlier attempts that met an outage.
    pub delays: u32,
}

pub struct Fetched {
    pub claim: Claim,
    pub account: String,
    pub since: Timestamp,
    pub origin: Origin,
    pub mail: RawMail,
}

impl Store {
    pub fn cursor(&self, account: &Account, folder: &str) -> Result<Option<Cursor>> {
        let sql = "SELECT position FROM cursor WHERE account = ? AND folder = ?";
        self.optional(sql, (account.address.as_str(), folder), |row| Ok(row.get::<_, Json<_>>(0)?.0))
    }

    /// Each with its folder's name, which the config may no longer have.
    pub fn cursors(&self, account: &Account) -> Result<Vec<(String, Cursor)>> {
        let sql = "SELECT folder, position FROM cursor WHERE account = ?";
        self.all(sql, [account.address.as_str()], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))
    }

    /// Stores the mail that is new, and the cursor. Returns how many were new.
    pub fn add(&self, account: &Account, folder: &str, batch: &Batch, now: Timestamp) -> Result<usize> {
        let (address, provider) = (account.address.as_str(), account.provider.map(Name));
        let mut new = 0;
        if !batch.mails.is_empty() {
            self.require_reserve()?;
        }
        for mail in &batch.mails {
            let inserted = self.run(
                "INSERT INTO mail (id, account, provider, arrived, fetched, size, is_junk, state)
                 VALUES (?, ?, ?, ?, ?, ?, ?, 'fetched') ON CONFLICT (id) DO NOTHING",
                (
                    MailId::of(mail).as_str(),
                    address,
                    &provider,
                    Time(mail.arrived()),
                    Time(now),
                    mail.full_size().cast_signed(),
                    batch.is_junk,
                ),
            )?;
            if inserted > 0 {
                self.add_raw(self.db.last_insert_rowid(), mail.bytes())?;
                new += 1;
            }
        }
        let is_unwatched = |name: &&String| account.folders().iter().all(|folder| folder.name != **name);
        if let Some(former_name) = batch.former_name.as_ref().filter(is_unwatched) {
            self.run("DELETE FROM cursor WHERE account = ? AND folder = ?", (address, former_name))?;
        }
        self.run("INSERT OR REPLACE INTO cursor VALUES (?, ?, ?)", (address, folder, Json(&batch.cursor)))?;
        Ok(new)
    }

    fn add_raw(&self, seq: i64, bytes: &[u8]) -> Result<()> {
        // Even an empty mail has a piece, which tells it from a deleted one.
        let pieces = bytes.chunks(PIECE_BYTES).chain(bytes.is_empty().then_some(bytes));
        for (number, piece) in (0_u32..).zip(pieces) {
            self.run("INSERT INTO raw VALUES (?, ?, ?)", (seq, number, piece))?;
        }
        Ok(())
    }

    /// At the daemon's start: everything may be tried at once, and attempts that a crash left open stay counted.
    pub fn reopen_queues(&self) -> Result<()> {
        self.run("UPDATE mail SET not_before = 0 WHERE state IN ('fetched', 'waiting') AND not_before > 0", [])
            .map(drop)
    }

    /// At a clean stop: the open attempts were no crash.
    pub fn release_all(&self) -> Result<()> {
        let sql = "UPDATE mail SET not_before = 0, unfinished = unfinished - 1 WHERE state IN ('fetched', 'waiting') AND not_before = ?";
        self.run(sql, [CLAIMED]).map(drop)
    }

    /// The uptime at which the next delayed mail may be tried.
    pub fn next_due(&self, queue: Queue, uptime: Duration) -> Result<Option<Duration>> {
        let sql = "SELECT min(not_before) FROM mail WHERE state = ? AND not_before > ? AND not_before < ?";
        let due: Option<i64> = self.one(sql, (queue.state(), millis(uptime), PARKED))?;
        Ok(due.map(|millis| Duration::from_millis(millis.cast_unsigned())))
    }

    /// The next mail to assess, if it `fits`, given its size and its unfinished attempts.
    /// Mail that arrived before `held_before` is left.
    pub fn claim_fetched(
        &self,
        uptime: Duration,
        held_before: Timestamp,
        fits: impl FnOnce(u32, u32) -> bool,
    ) -> Result<Option<Fetched>> {
        let next = self.optional(
            "SELECT seq, unfinished, account, fetched, is_junk FROM mail INDEXED BY mail_fetched
             WHERE state = 'fetched' AND not_before <= ? AND arrived >= ? ORDER BY unfinished, delays, seq LIMIT 1",
            (millis(uptime), Time(held_before)),
            |row| <(Seq, u32, String, Time, bool)>::try_from(row),
        )?;
        let Some((seq, unfinished, account, Time(since), is_junk)) = next else { return Ok(None) };
        if !fits(self.raw_size(seq)?.unwrap_or(0), unfinished) {
            return Ok(None);
        }
        let mail = self.raw(seq)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        let origin = if is_junk { Origin::Junk } else { Origin::Received };
        Ok(Some(Fetched { claim: self.claim(seq)?, account, since, origin, mail }))
    }

    pub(super) fn claim(&self, seq: Seq) -> Result<Claim> {
        let sql = "UPDATE mail SET not_before = ?, unfinished = unfinished + 1 WHERE seq = ? RETURNING id, unfinished - 1, delays";
        let (id, unfinished, delays) = self.db.prepare_cached(sql)?.query_row((CLAIMED, seq), |row| row.try_into())?;
        Ok(Claim { seq, id: MailId::stored(id), unfinished, delays })
    }

    /// Whether the claim still stands: the owner may have forgotten the mail, or sent it back, in the meantime.
    pub fn holds(&self, claim: &Claim) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM mail WHERE seq = ? AND not_before = ?)", (claim.seq, CLAIMED))
    }

    /// Ends an attempt that was never made.
    pub fn release(&self, claim: &Claim) -> Result<()> {
        self.run("UPDATE mail SET not_before = 0, unfinished = ? WHERE seq = ?", (claim.unfinished, claim.seq))
            .map(drop)
    }

    /// Ends an attempt that met an outage. The mail stays in its queue until the uptime `until`.
    pub fn delay(&self, claim: &Claim, until: Duration) -> Result<()> {
        let sql = "UPDATE mail SET not_before = ?, unfinished = 0, delays = delays + 1 WHERE seq = ?";
        self.run(sql, (millis(until), claim.seq)).map(drop)
    }

    pub fn set_profile(&self, claim: &Claim, profile: &Profile) -> Result<()> {
        let sender = profile.sender();
        let sql = "UPDATE mail SET profile = ?, lane = ?, sender = ?, echo = ? WHERE seq = ?";
        self.run(
            sql,
            (
                Json(ProfileRecord::of(profile)),
                lane_of(sender),
                sender.address(),
                profile.loop_risk().map(Name),
                claim.seq,
            ),
        )
        .map(drop)
    }

    pub fn set_waiting(&self, claim: &Claim, case: &Case) -> Result<()> {
        self.set_rank(claim.seq, case.profile())?;
        self.run("INSERT OR REPLACE INTO letter (mail, json) VALUES (?, ?)", (claim.seq, Json(case.letter())))?;
        self.enter(claim.seq, State::Waiting)
    }

    /// Stores an outcome together with the duty to report it.
    pub fn set_outcome(&self, claim: &Claim, judged: &Judged, now: Timestamp) -> Result<()> {
        let Judged { profile, outcome, destination, .. } = judged;
        if *destination == Destination::UrgentDigest && !self.is_muted(profile.sender())? {
            self.mark_urgent(now)?;
        }
        let (channel, category) = (outcome.channel().name(), outcome.channel().category());
        tracing::info!(id = %claim.id.short(), %channel, %category, "judged");
        if outcome.is_suspicious() {
            self.set_fate(&claim.id, Fate::Withheld)?;
        }
        let profile = if outcome.is_suspicious() { profile.clone() } else { profile.clone().without_text() };
        self.run(
            "UPDATE mail SET outcome = ?, suspicious = ?, judged = ?, profile = ? WHERE seq = ?",
            (Json(outcome.record()), outcome.is_suspicious(), Time(now), Json(ProfileRecord::of(&profile)), claim.seq),
        )?;
        self.run("DELETE FROM letter WHERE mail = ?", [claim.seq])?;
        let (source, Time(arrived)) = self
            .db
            .prepare_cached("SELECT account, arrived FROM mail WHERE seq = ?")?
            .query_row([claim.seq], |row| row.try_into())?;
        let entry =
            Entry { id: claim.id.clone(), source, provider: None, arrived, profile, outcome: Some(outcome.clone()) };
        self.track_matter(claim.seq, &entry, now)?;
        self.run("INSERT OR REPLACE INTO feed (mail) VALUES (?)", [claim.seq])?;
        self.enter(claim.seq, if *destination == Destination::Alert { State::ForAlert } else { State::ForDigest })
    }

    /// Sends a mail through the pipeline again. Its original must still be there.
    pub fn retry(&self, seq: Seq) -> Result<()> {
        self.run(
            "UPDATE mail SET outcome = NULL, suspicious = 0, judged = NULL, reported = NULL, owed_line = 0 WHERE seq = ?",
            [seq],
        )?;
        for table in ["feed", "letter", "item"] {
            self.run(&format!("DELETE FROM {table} WHERE mail = ?"), [seq])?;
        }
        self.enter(seq, State::Fetched)
    }

    pub fn park(&self, seq: Seq) -> Result<()> {
        self.run("UPDATE mail SET not_before = ? WHERE seq = ?", (PARKED, seq)).map(drop)
    }

    pub fn has_parked(&self) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM mail WHERE state = 'fetched' AND not_before = ?)", [PARKED])
    }

    pub fn unpark(&self) -> Result<()> {
        self.run("UPDATE mail SET not_before = 0 WHERE state = 'fetched' AND not_before = ?", [PARKED]).map(drop)
    }

    /// Lets the mail that waits for DNS or for its copy in Sent be tried at once.
    pub fn end_delays(&self) -> Result<()> {
        self.run("UPDATE mail SET not_before = 0 WHERE state = 'fetched' AND not_before BETWEEN 1 AND ?", [PARKED - 1])
            .map(drop)
    }

    pub(super) fn enter(&self, seq: Seq, state: State) -> Result<()> {
        let sql = "UPDATE mail SET state = ?, unfinished = 0, delays = 0, not_before = 0 WHERE seq = ?";
        self.run(sql, (Name(state), seq)).map(drop)
    }
}

/// By registered domain, since subdomains cost a flooder nothing.
pub(super) fn lane_of(sender: &Sender) -> &str {
    if sender.standing().is_authenticated() { crate::mail::domain::organisation(sender.domain()) } else { "" }
}

pub(super) fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(PARKED - 1)
}

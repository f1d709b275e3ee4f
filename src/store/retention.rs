//! Deletes what is no longer needed. Mail that is not yet reported, and open items, are never touched.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::column::Time;
use super::{BUSY_TIMEOUT, Result, Seq, State, Store, StoreError};
use crate::mail::MailId;

const SUSPICIOUS_ORIGINALS: SignedDuration = SignedDuration::from_hours(30 * 24);
const RECORDS: SignedDuration = SignedDuration::from_hours(90 * 24);
/// A notice comes back at once, but the daemon may be down then.
const WORDINGS: SignedDuration = SignedDuration::from_hours(14 * 24);
const BUDGETS: SignedDuration = SignedDuration::from_hours(3 * 24);
/// How long the daemon waits for another command's query before it leaves the log for later.
const BRIEFLY: Duration = Duration::from_millis(200);

/// Deleting overwrites, and so needs as much room in the log as it frees. Each step is small enough for the reserve.
const EXPIRY: [(&str, SignedDuration); 8] = [
    (
        "DELETE FROM raw WHERE rowid IN (
             SELECT raw.rowid FROM raw CROSS JOIN mail ON seq = mail WHERE state = 'reported' AND reported < ? LIMIT 2)",
        SUSPICIOUS_ORIGINALS,
    ),
    (
        "DELETE FROM mail WHERE seq IN (
             SELECT seq FROM mail WHERE state IN ('reported', 'own', 'forgotten') AND coalesce(reported, fetched) < ?1
                 AND NOT EXISTS (SELECT 1 FROM item WHERE mail = seq AND (closed IS NULL OR closed >= ?1)) LIMIT 100)",
        RECORDS,
    ),
    ("DELETE FROM notice WHERE seq IN (SELECT seq FROM notice WHERE sent < ? LIMIT 100)", RECORDS),
    ("DELETE FROM call WHERE rowid IN (SELECT rowid FROM call WHERE at < ? LIMIT 10000)", RECORDS),
    ("DELETE FROM decision WHERE at < ? AND (NOT stands OR verb = 'done')", RECORDS),
    ("UPDATE notice SET wording = NULL WHERE wording IS NOT NULL AND sent < ?", WORDINGS),
    ("DELETE FROM answer WHERE sent < ?", RECORDS),
    ("DELETE FROM spent WHERE day < date(?, 'unixepoch')", BUDGETS),
];

impl Store {
    /// Runs outside a commit, and works on a full disk.
    pub fn expire(&self, now: Timestamp) -> Result<()> {
        for (step, age) in EXPIRY {
            while self.run(step, [Time(now.checked_sub(age).unwrap_or(Timestamp::MIN))])? > 0 {
                self.empty_log(BRIEFLY)?;
            }
        }
        self.expire_history(now)?;
        while self.renew_index()? {}
        self.has_deleted.set(true);
        self.shrink()
    }

    /// Deletes all but the ID of a mail that the owner wants gone. The caller holds the lock for sending.
    pub fn forget(&self, seq: Seq, now: Timestamp) -> Result<()> {
        self.unwrite_notices_about(seq, now)?;
        let id = MailId::stored(self.one("SELECT id FROM mail WHERE seq = ?", [seq])?);
        self.unlearn(&id)?;
        self.run("DELETE FROM decision WHERE mail = ?", [id.as_str()])?;
        self.run(
            "UPDATE notice SET wording = NULL WHERE seq IN (
                 SELECT notice FROM member WHERE mail = ?1 UNION SELECT notice FROM mention WHERE mail = ?1)",
            [seq],
        )?;
        self.reduce_to_id(seq, State::Forgotten)?;
        self.index(seq)
    }

    /// The same for one of our own notices, or a command that was obeyed.
    pub fn mark_own(&self, seq: Seq) -> Result<()> {
        self.reduce_to_id(seq, State::Own)
    }

    fn reduce_to_id(&self, seq: Seq, state: State) -> Result<()> {
        for table in ["raw", "letter", "feed", "member", "mention", "item", "overturned"] {
            self.run(&format!("DELETE FROM {table} WHERE mail = ?"), [seq])?;
        }
        self.run(
            "UPDATE mail SET profile = NULL, outcome = NULL, lane = '', sender = '', echo = NULL, owed_line = 0 WHERE seq = ?",
            [seq],
        )?;
        self.has_deleted.set(true);
        self.enter(seq, state)
    }

    /// After text was deleted: gives its pages back to the disk, and empties the log, which still holds it.
    /// Runs outside a commit. If another command is reading, the next call tries again.
    pub fn shrink(&self) -> Result<()> {
        self.shrink_within(BRIEFLY)
    }

    /// The same, but it waits for other commands, and fails if the text is still there.
    pub fn erase_deleted(&self) -> Result<()> {
        self.shrink_within(BUSY_TIMEOUT)?;
        if self.has_deleted.get() { Err(StoreError::StillInLog) } else { Ok(()) }
    }

    fn shrink_within(&self, patience: Duration) -> Result<()> {
        while self.has_deleted.get() {
            // These pages pass through the log too, so they go in steps that fit the reserve.
            let freed = self.all("PRAGMA incremental_vacuum(1000)", [], |_| Ok(()))?.len();
            if !self.empty_log(patience)? {
                break;
            }
            self.has_deleted.set(freed == 1000);
        }
        Ok(())
    }

    /// Returns whether it is empty.
    pub(super) fn empty_log(&self, patience: Duration) -> Result<bool> {
        self.db.busy_timeout(patience)?;
        let is_blocked = self.one::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", []);
        self.db.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!is_blocked?)
    }
}

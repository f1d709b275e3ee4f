//! Deletes what is no longer needed. Mail that is not yet reported is never touched.

use jiff::{SignedDuration, Timestamp};

use super::column::Time;
use super::{Result, Seq, State, Store};

const SUSPICIOUS_ORIGINALS: SignedDuration = SignedDuration::from_hours(30 * 24);
const RECORDS: SignedDuration = SignedDuration::from_hours(90 * 24);
const BUDGETS: SignedDuration = SignedDuration::from_hours(3 * 24);

impl Store {
    pub fn expire(&self, now: Timestamp) -> Result<()> {
        let before = |age| now.checked_sub(age).unwrap_or(Timestamp::MIN);
        self.run(
            "DELETE FROM raw WHERE (SELECT state = 'reported' AND reported < ? FROM mail WHERE seq = raw.mail)",
            [Time(before(SUSPICIOUS_ORIGINALS))],
        )?;
        let records = || [Time(before(RECORDS))];
        self.run(
            "DELETE FROM mail WHERE state IN ('reported', 'own', 'forgotten') AND coalesce(reported, fetched) < ?",
            records(),
        )?;
        self.run("DELETE FROM notice WHERE sent < ?", records())?;
        self.run("DELETE FROM call WHERE at < ?", records())?;
        self.run("DELETE FROM spent WHERE day < ?", [before(BUDGETS).strftime("%F").to_string()]).map(drop)
    }

    /// Deletes all but the ID of a mail that the owner wants gone.
    pub fn forget(&self, seq: Seq) -> Result<()> {
        self.reduce_to_id(seq, State::Forgotten)
    }

    /// The same for one of our own notices.
    pub fn mark_own(&self, seq: Seq) -> Result<()> {
        self.reduce_to_id(seq, State::Own)
    }

    fn reduce_to_id(&self, seq: Seq, state: State) -> Result<()> {
        for table in ["raw", "letter", "feed", "member"] {
            self.run(&format!("DELETE FROM {table} WHERE mail = ?"), [seq])?;
        }
        self.run(
            "UPDATE mail SET profile = NULL, outcome = NULL, lane = '', sender = '', echo = NULL WHERE seq = ?",
            [seq],
        )?;
        self.enter(seq, state)
    }

    /// Gives freed pages back to the disk, and empties the log, which may still hold deleted text. Runs outside a commit.
    pub fn shrink(&self) -> Result<()> {
        self.all("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
        // A reader, such as `list` behind a pager, is not waited for.
        self.db.busy_timeout(std::time::Duration::from_millis(200))?;
        let emptied = self.all("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        self.db.busy_timeout(super::BUSY_TIMEOUT)?;
        emptied.map(drop)
    }
}

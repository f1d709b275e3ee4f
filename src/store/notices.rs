//! The durable outbox, and what is remembered about digests.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::column::{Name, Time};
use super::entries::{found, select_found};
use super::{Found, Result, Seq, State, Store};
use crate::mail::MailId;
use crate::notice::Notice;

const SCHEDULE_SERVED: &str = "schedule-served";
const CATCH_UP: &str = "catch-up-through";
const URGENT: &str = "urgent-since";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Alert,
    RollUp,
    Digest,
    /// What `digest --since` sends. It reports nothing.
    Recap,
    Halted,
}

/// Why a notice names a mail that is not its member.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mention {
    /// As an open item.
    Item,
    /// As an item that closes with this notice.
    Last,
    /// With no consequence.
    Plain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    WithOriginal,
    Full,
    Minimal,
}

#[derive(Debug, Clone, Copy)]
pub struct StoredNotice {
    pub seq: i64,
    pub kind: Kind,
    pub shape: Shape,
    pub created: Timestamp,
    pub attempts: u32,
}

fn stored_notice(row: &rusqlite::Row) -> rusqlite::Result<StoredNotice> {
    let (seq, Name(kind), Name(shape), Time(created), attempts) = row.try_into()?;
    Ok(StoredNotice { seq, kind, shape, created, attempts })
}

impl Store {
    /// Returns its number.
    pub fn enqueue(&self, notice: &Notice, kind: Kind, shape: Shape, members: &[Seq], now: Timestamp) -> Result<i64> {
        self.run(
            "INSERT INTO notice (message_id, kind, shape, created, bytes, subject, wording) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (notice.message_id(), Name(kind), Name(shape), Time(now), notice.bytes(), notice.subject(), notice.wording().to_bytes()),
        )?;
        let seq = self.db.last_insert_rowid();
        for member in members {
            self.run("INSERT INTO member VALUES (?, ?)", (seq, member))?;
            self.run(
                "UPDATE mail SET state = 'in-notice', owed_line = (state = 'for-alert') WHERE seq = ? AND state IN ('for-alert', 'for-digest')",
                [member],
            )?;
        }
        Ok(seq)
    }

    /// Oldest first, and without their bytes.
    pub fn unsent(&self) -> Result<Vec<StoredNotice>> {
        self.all(
            "SELECT seq, kind, shape, created, attempts FROM notice WHERE sent IS NULL ORDER BY seq",
            [],
            stored_notice,
        )
    }

    pub fn notice(&self, stored: &StoredNotice) -> Result<Notice> {
        let sql = "SELECT message_id, bytes FROM notice WHERE seq = ?";
        Ok(self.db.query_row(sql, [stored.seq], |row| Ok(Notice::stored(row.get(0)?, row.get(1)?)))?)
    }

    pub fn members(&self, notice: &StoredNotice) -> Result<Vec<Found>> {
        let sql =
            select_found!("FROM member JOIN mail ON mail = seq WHERE notice = ? AND outcome IS NOT NULL ORDER BY seq");
        self.all(sql, [notice.seq], found)
    }

    pub fn count_failure(&self, notice: &StoredNotice) -> Result<()> {
        self.run("UPDATE notice SET attempts = attempts + 1 WHERE seq = ?", [notice.seq]).map(drop)
    }

    /// After SMTP's 250. The originals of ordinary mail go with it.
    pub fn mark_sent(&self, notice: &StoredNotice, now: Timestamp) -> Result<()> {
        self.has_deleted.set(true);
        self.apply_mentions(notice, now)?;
        self.run("UPDATE notice SET sent = ?, bytes = NULL WHERE seq = ?", (Time(now), notice.seq))?;
        self.run(
            "UPDATE mail SET state = 'reported', reported = ?1
             WHERE +state = 'in-notice' AND seq IN (SELECT mail FROM member WHERE notice = ?2)",
            (Time(now), notice.seq),
        )?;
        self.run(
            "DELETE FROM raw WHERE mail IN (
                 SELECT seq FROM member JOIN mail ON mail = seq WHERE notice = ? AND +state = 'reported' AND NOT suspicious
                     AND seq NOT IN (SELECT mail FROM overturned))",
            [notice.seq],
        )
        .map(drop)
    }

    /// Drops a notice that the server refused, once a smaller one stands in for it.
    pub fn withdraw(&self, notice: &StoredNotice) -> Result<()> {
        self.run("DELETE FROM notice WHERE seq = ?", [notice.seq]).map(drop)
    }

    /// Drops each unsent notice that may speak of a mail. The other mails in it are owed a new one at once.
    pub(super) fn unwrite_notices_about(&self, seq: Seq, now: Timestamp) -> Result<()> {
        for notice in self.unsent()? {
            let sql = "SELECT EXISTS (SELECT 1 FROM member WHERE notice = ? AND mail = ?)";
            // A digest also names mail that is no member of it, such as that which waits.
            let owed = match notice.kind {
                Kind::Digest => self.mark_urgent(now).map(|()| State::ForDigest)?,
                Kind::Recap => State::ForDigest,
                _ if self.one(sql, (notice.seq, seq))? => State::ForAlert,
                _ => continue,
            };
            self.run(
                "UPDATE mail SET state = ? WHERE +state = 'in-notice' AND seq IN (SELECT mail FROM member WHERE notice = ?)",
                (Name(owed), notice.seq),
            )?;
            self.withdraw(&notice)?;
        }
        Ok(())
    }

    /// Notes the bounce of one of our notices, once. Its mails are listed again, also once, so that this ends.
    pub fn mark_bounced(&self, message_id: &str) -> Result<()> {
        let sql =
            "UPDATE notice SET bounced = 1 WHERE message_id = ? AND bounced = 0 AND shape != 'minimal' RETURNING seq";
        if let Some(seq) = self.optional(sql, [message_id], |row| row.get::<_, i64>(0))? {
            self.run(
                "UPDATE mail SET relisted = 1 WHERE relisted = 0 AND seq IN (SELECT mail FROM member WHERE notice = ?)",
                [seq],
            )?;
        }
        Ok(())
    }

    /// The bounced notices that are still owed their minimal copy.
    pub fn bounced(&self) -> Result<Vec<StoredNotice>> {
        self.all("SELECT seq, kind, shape, created, attempts FROM notice WHERE bounced = 1", [], stored_notice)
    }

    /// After the minimal copy is written: the notice's mails go into the next digest as well.
    pub fn relist(&self, notice: &StoredNotice) -> Result<()> {
        self.run("UPDATE notice SET bounced = 2 WHERE seq = ?", [notice.seq])?;
        self.run(
            "UPDATE mail SET relisted = 2, state = 'for-digest'
             WHERE relisted = 1 AND outcome IS NOT NULL AND seq IN (SELECT mail FROM member WHERE notice = ?)",
            [notice.seq],
        )
        .map(drop)
    }

    /// The newest of the judged mails that arrived since then, oldest first.
    pub fn judged_since(&self, since: Timestamp, most: u32) -> Result<Vec<Found>> {
        let sql = select_found!(
            "FROM mail WHERE arrived >= ? AND outcome IS NOT NULL ORDER BY arrived DESC, seq DESC LIMIT ?"
        );
        Ok(self.all(sql, (Time(since), most), found)?.into_iter().rev().collect())
    }

    /// The harmless copies of notices that await a digest, which only counts them.
    pub fn copies_for_digest(&self) -> Result<Vec<Seq>> {
        let sql = "SELECT seq FROM mail INDEXED BY mail_echo WHERE echo IS NOT NULL AND echo = 'copy' AND state = 'for-digest' AND NOT suspicious ORDER BY seq";
        self.all(sql, [], |row| row.get(0))
    }

    /// How many notices of one kind were written in this period. Later ones are from before the clock was set back.
    pub fn written(&self, kind: Kind, after: Timestamp, until: Timestamp) -> Result<u32> {
        self.one(
            "SELECT count(*) FROM notice WHERE kind = ? AND created > ? AND created <= ?",
            (Name(kind), Time(after), Time(until)),
        )
    }

    pub fn last_written(&self, kind: Kind, until: Timestamp) -> Result<Option<Timestamp>> {
        let sql = "SELECT max(created) FROM notice WHERE kind = ? AND created <= ?";
        Ok(self.one::<Option<Time>>(sql, (Name(kind), Time(until)))?.map(|time| time.0))
    }

    /// The moment up to which every scheduled digest has been dealt with.
    pub fn schedule_served(&self) -> Result<Option<Timestamp>> {
        Ok(self.setting::<Time>(SCHEDULE_SERVED)?.map(|time| time.0))
    }

    pub fn set_schedule_served(&self, now: Timestamp) -> Result<()> {
        self.set(SCHEDULE_SERVED, Time(now))
    }

    /// The first mails that had an alert since the last digest, and how many there are.
    pub fn owed_a_line(&self, most: u32) -> Result<(Vec<Found>, u32)> {
        let first = self.all(select_found!("FROM mail WHERE owed_line ORDER BY seq LIMIT ?"), [most], found)?;
        Ok((first, self.one("SELECT count(*) FROM mail WHERE owed_line", [])?))
    }

    pub fn mention(&self, notice: i64, mail: &MailId, role: Mention) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO mention SELECT ?, seq, ? FROM mail WHERE id = ?";
        self.run(sql, (notice, Name(role), mail.as_str())).map(drop)
    }

    /// For a digest that lists or counts every alert so far.
    pub fn mention_alerts(&self, notice: i64) -> Result<()> {
        self.run("INSERT INTO mention SELECT ?, seq, 'alert' FROM mail WHERE owed_line", [notice]).map(drop)
    }

    fn apply_mentions(&self, notice: &StoredNotice, now: Timestamp) -> Result<()> {
        self.run("UPDATE decision SET is_told = 1 WHERE NOT is_told AND notice = ?", [notice.seq])?;
        let mentioned = "IN (SELECT mail FROM mention WHERE notice = ?1 AND role = ?2)";
        self.run(&format!("UPDATE mail SET owed_line = 0 WHERE seq {mentioned}"), (notice.seq, "alert"))?;
        self.run(&format!("UPDATE item SET was_shown = 1 WHERE mail {mentioned}"), (notice.seq, Name(Mention::Item)))?;
        let close =
            format!("UPDATE item SET closed = ?3, closed_by = 'time' WHERE closed IS NULL AND mail {mentioned}");
        self.run(&close, (notice.seq, Name(Mention::Last), Time(now))).map(drop)
    }

    /// Since when mail from an urgent contact has been waiting for a digest.
    pub fn urgent_since(&self) -> Result<Option<Timestamp>> {
        Ok(self.setting::<Time>(URGENT)?.map(|time| time.0))
    }

    pub fn mark_urgent(&self, now: Timestamp) -> Result<()> {
        self.run("INSERT OR IGNORE INTO setting VALUES (?, ?)", (URGENT, Time(now))).map(drop)
    }

    /// Whether the last digest listed waiting mail, and all of that is judged now.
    pub fn has_caught_up(&self) -> Result<bool> {
        let Some(through) = self.setting::<Seq>(CATCH_UP)? else { return Ok(false) };
        self.one(
            "SELECT NOT EXISTS (SELECT 1 FROM mail WHERE state IN ('fetched', 'waiting') AND +seq <= ?)",
            [through],
        )
    }

    pub fn drop_catch_up(&self) -> Result<()> {
        self.run("DELETE FROM setting WHERE name = ?", [CATCH_UP]).map(drop)
    }

    /// Starts the period of the next digest.
    pub fn close_digest_period(&self) -> Result<()> {
        self.run("DELETE FROM setting WHERE name IN (?, ?)", [URGENT, CATCH_UP])?;
        let newest_waiting: Option<Seq> =
            self.one("SELECT max(seq) FROM mail WHERE state IN ('fetched', 'waiting')", [])?;
        newest_waiting.map_or(Ok(()), |seq| self.set(CATCH_UP, seq))
    }
}

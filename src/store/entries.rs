//! Reads what is known about mail, for notices and commands.

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Serialize};

use super::column::{Json, Name, Time};
use super::queue::PIECE_BYTES;
use super::record::{ProfileRecord, restore_outcome};
use super::{Result, Store, StoreError};
use crate::entry::Entry;
use crate::mail::MailId;
use crate::mail::RawMail;

/// A mail's row, in the order of fetching.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seq(i64);

impl ToSql for Seq {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(column)
    }
}

impl FromSql for Seq {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// Stored, and not yet assessed, or waiting for DNS.
    Fetched,
    /// Assessed, and waiting for the model.
    Waiting,
    ForAlert,
    ForDigest,
    /// In a notice that the SMTP server has not yet taken.
    InNotice,
    Reported,
    /// One of our own notices. Only its ID is kept.
    Own,
    /// Only its ID is kept, so that it is not fetched again.
    Forgotten,
}

/// A mail that code has assessed.
pub struct Found {
    pub seq: Seq,
    pub state: State,
    pub entry: Entry,
}

/// The columns that [`found`] reads, followed by the given rest of the query.
macro_rules! select_found {
    ($rest:literal) => {
        concat!("SELECT mail.seq, state, id, account, provider, arrived, profile, outcome, echo ", $rest)
    };
}
pub(super) use select_found;

pub(super) fn found(row: &Row) -> rusqlite::Result<Found> {
    let entry = Entry {
        id: MailId::stored(row.get(2)?),
        source: row.get(3)?,
        provider: row.get::<_, Option<Name<_>>>(4)?.map(|name| name.0),
        arrived: row.get::<_, Time>(5)?.0,
        profile: row.get::<_, Json<ProfileRecord>>(6)?.0.restore(row.get::<_, Option<Name<_>>>(8)?.map(|name| name.0)),
        outcome: row.get::<_, Option<Json<_>>>(7)?.map(|json| restore_outcome(json.0)),
    };
    Ok(Found { seq: row.get(0)?, state: row.get::<_, Name<_>>(1)?.0, entry })
}

pub(super) fn numbered(row: &Row) -> rusqlite::Result<(i64, Found)> {
    Ok((row.get("number")?, found(row)?))
}

/// No query is open during a visit. One that waited behind a pager would keep deleted text in the log.
pub(super) fn in_pages<E: From<StoreError>>(
    mut after: i64,
    page: impl Fn(i64) -> Result<Vec<(i64, Found)>>,
    mut visit: impl FnMut(i64, Found) -> Result<(), E>,
) -> Result<(), E> {
    loop {
        let rows = page(after)?;
        let Some((last, _)) = rows.last() else { return Ok(()) };
        after = *last;
        rows.into_iter().try_for_each(|(number, found)| visit(number, found))?;
    }
}

impl Store {
    /// The mails whose ID starts with `prefix`: none, one, or two if it is ambiguous.
    pub fn find(&self, prefix: &str) -> Result<Vec<Found>> {
        let sql = select_found!("FROM mail WHERE id >= ?1 AND id < ?1 || 'g' AND profile IS NOT NULL LIMIT 2");
        self.all(sql, [prefix.to_ascii_lowercase()], found)
    }

    /// The oldest `limit` mails in one state.
    pub fn in_state(&self, state: State, limit: u32) -> Result<Vec<Found>> {
        let sql = select_found!(
            "FROM mail WHERE seq IN (SELECT seq FROM mail WHERE state = ? ORDER BY seq LIMIT ?) AND profile IS NOT NULL ORDER BY seq"
        );
        self.all(sql, (Name(state), limit), found)
    }

    pub fn count(&self, state: State) -> Result<u32> {
        self.one("SELECT count(*) FROM mail WHERE state = ?", [Name(state)])
    }

    /// When the oldest mail in one state was judged, or else fetched.
    pub fn oldest(&self, state: State) -> Result<Option<Timestamp>> {
        let sql = "SELECT coalesce(judged, fetched) FROM mail WHERE seq = (SELECT min(seq) FROM mail WHERE state = ?)";
        self.optional(sql, [Name(state)], |row| Ok(row.get::<_, Time>(0)?.0))
    }

    /// Visits judged mail in the order of judging, with its number in the feed.
    pub fn each_in_feed<E: From<StoreError>>(
        &self,
        after: i64,
        mut visit: impl FnMut(i64, Entry) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = select_found!(
            ", feed.seq AS number FROM feed JOIN mail ON mail.seq = feed.mail WHERE feed.seq > ? ORDER BY feed.seq LIMIT 100"
        );
        in_pages(after, |after| self.all(sql, [after], numbered), |number, found| visit(number, found.entry))
    }

    /// How many bytes of the original are kept, or `None` once it is deleted.
    pub fn raw_size(&self, seq: Seq) -> Result<Option<u32>> {
        self.one("SELECT sum(length(bytes)) FROM raw WHERE mail = ?", [seq])
    }

    /// The original, until it is deleted.
    pub fn raw(&self, seq: Seq) -> Result<Option<RawMail>> {
        self.raw_start(seq, usize::MAX)
    }

    /// The same, but cut to the whole pieces that fit in `max_bytes`.
    pub fn raw_start(&self, seq: Seq, max_bytes: usize) -> Result<Option<RawMail>> {
        let Some(size) = self.raw_size(seq)? else { return Ok(None) };
        let mut bytes = Vec::with_capacity(max_bytes.min(size as usize));
        let pieces = u32::try_from(max_bytes / PIECE_BYTES).unwrap_or(u32::MAX);
        self.all("SELECT bytes FROM raw WHERE mail = ? AND piece < ? ORDER BY piece", (seq, pieces), |row| {
            bytes.extend_from_slice(row.get_ref(0)?.as_bytes()?);
            Ok(())
        })?;
        self.optional("SELECT size, arrived FROM mail WHERE seq = ?", [seq], |row| {
            Ok(RawMail::start_of(bytes, row.get::<_, i64>(0)?.cast_unsigned(), row.get::<_, Time>(1)?.0))
        })
    }
}

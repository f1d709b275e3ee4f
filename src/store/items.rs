//! Keeps open items: a mail opens one, and a later mail, an answer, the owner or time closes it.

use jiff::Timestamp;
use rusqlite::Row;

use super::column::{Json, Time};
use super::entries::{found, select_found};
use super::{Found, Result, Seq, Store};
use crate::items::{Item, Matter};
use crate::mail::Heading;
use crate::terms::Familiarity;

/// More items than this on one key are a flood, and no matter.
const MOST_REPLACED: u32 = 20;

pub struct StoredItem {
    pub seq: Seq,
    pub state: super::State,
    /// The ID of the first mail on its matter.
    pub first_id: String,
    pub item: Item,
}

macro_rules! select_item {
    ($rest:literal) => {
        concat!(select_found!(", first_id, due, amount, was_shown FROM item JOIN mail ON seq = item.mail "), $rest)
    };
}

fn stored_item(row: &Row) -> rusqlite::Result<StoredItem> {
    let Found { seq, state, entry } = found(row)?;
    let due = row.get::<_, Option<String>>("due")?.and_then(|due| due.parse().ok());
    let amount = row.get::<_, Option<Json<_>>>("amount")?.map(|json| json.0);
    let item = Item { entry, due, amount, was_shown: row.get("was_shown")? };
    Ok(StoredItem { seq, state, first_id: row.get("first_id")?, item })
}

impl Store {
    /// Those of known senders first, so that a flood cannot push them past `most`.
    pub fn open_items(&self, most: u32) -> Result<Vec<StoredItem>> {
        self.all(select_item!("WHERE closed IS NULL ORDER BY is_known DESC, due LIMIT ?"), [most], stored_item)
    }

    pub fn open_item_count(&self) -> Result<u32> {
        self.one("SELECT count(*) FROM item WHERE closed IS NULL", [])
    }

    /// For a mail that has just been judged: it may open an item, and replace or settle earlier ones.
    pub(super) fn track_matter(&self, seq: Seq, entry: &crate::entry::Entry, now: Timestamp) -> Result<()> {
        let mut opened = Item::of(entry);
        if opened.as_ref().is_some_and(|item| item.due.is_none()) && self.is_muted(entry.profile.sender())? {
            opened = None;
        }
        if entry.is_suspicious() || opened.is_none() && !entry.facts().settles {
            return Ok(());
        }
        let (matter, mut first_id) = (Matter(entry), entry.id.as_str().to_owned());
        let keys: Vec<_> = matter.all_keys().collect();
        let sql = select_item!(
            "WHERE seq IN (SELECT mail FROM matter WHERE key IN (SELECT value FROM json_each(?))) ORDER BY seq DESC LIMIT ?"
        );
        let mut others = self.all(sql, (Json(&keys), MOST_REPLACED), stored_item)?;
        others.retain(|other| !matter.differs_from(&other.item.entry));
        // Mail is not judged in the order of its arrival.
        let (earlier, later): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|other| (other.item.entry.arrived, other.seq) < (entry.arrived, seq));
        for replaced in earlier {
            self.close_item(replaced.seq, "later-mail", now)?;
            first_id = replaced.first_id;
            if let Some(item) = &mut opened {
                (item.due, item.amount) = (item.due.or(replaced.item.due), item.amount.or(replaced.item.amount));
            }
        }
        let Some(item) = opened else { return Ok(()) };
        let awaits_answer = entry.profile.heading().message_id.as_ref().filter(|_| item.closes_by_answer());
        self.run(
            "INSERT INTO item (mail, first_id, due, amount, awaits_answer, is_known) VALUES (?, ?, ?, ?, ?, ?)",
            (
                seq,
                later.first().map_or(&first_id, |later| &later.first_id),
                item.due.map(|due| due.to_string()),
                item.amount.map(Json),
                awaits_answer,
                entry.profile.history() == Familiarity::Known,
            ),
        )?;
        self.run("INSERT OR IGNORE INTO matter SELECT value, ? FROM json_each(?)", (seq, Json(&keys)))?;
        if !later.is_empty() {
            self.close_item(seq, "later-mail", now)?;
        }
        awaits_answer.map_or(Ok(()), |message_id| self.close_if_answered(message_id))
    }

    /// For a mail that the owner wrote.
    pub fn note_answer(&self, heading: &Heading, sent: Timestamp) -> Result<()> {
        let Some(answered) = heading.references.last().filter(|_| !heading.automatic) else { return Ok(()) };
        self.run(
            "INSERT INTO answer VALUES (?1, ?2) ON CONFLICT DO UPDATE SET sent = max(sent, ?2)",
            (answered, Time(sent)),
        )?;
        self.close_if_answered(answered)
    }

    fn close_if_answered(&self, message_id: &str) -> Result<()> {
        self.run(
            "UPDATE item SET closed = sent, closed_by = 'answer' FROM answer, mail
             WHERE closed IS NULL AND awaits_answer = ?1 AND message_id = ?1 AND seq = item.mail AND sent >= arrived",
            [message_id],
        )
        .map(drop)
    }

    pub(super) fn close_item(&self, seq: Seq, by: &str, now: Timestamp) -> Result<()> {
        let sql = "UPDATE item SET closed = ?, closed_by = ? WHERE mail = ? AND closed IS NULL";
        self.run(sql, (Time(now), by, seq)).map(drop)
    }

    /// The open item on this mail's matter, which may by now be that of a reminder.
    pub(super) fn open_item_on(&self, seq: Seq) -> Result<Option<Seq>> {
        self.one(
            "SELECT max(mail) FROM item WHERE closed IS NULL AND first_id = (SELECT first_id FROM item WHERE mail = ?)",
            [seq],
        )
    }
}

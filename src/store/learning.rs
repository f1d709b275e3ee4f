//! Remembers how far each account's old mail has been learned, and its Sent folders read.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::column::Json;
use super::{Result, Store};
use crate::config::Account;
use crate::mailbox::{Cursor, Handover, Position};

/// Its serialised form is part of the store's format.
#[derive(Serialize, Deserialize)]
pub struct Learning {
    pub months: u16,
    pub period: Range<Timestamp>,
    pub handover: Handover,
    /// Whether the account's first mails wait for it, so that they meet the history.
    pub holds_backfill: bool,
    pub position: Option<Position>,
    pub is_finished: bool,
    pub learned: usize,
    pub total: usize,
    /// Why it does not go on.
    pub trouble: Option<String>,
}

impl Store {
    pub fn learning(&self, account: &Account) -> Result<Option<Learning>> {
        let sql = "SELECT json FROM learning WHERE account = ?";
        self.optional(sql, [account.address.as_str()], |row| Ok(row.get::<_, Json<_>>(0)?.0))
    }

    pub fn set_learning(&self, account: &Account, learning: &Learning) -> Result<()> {
        self.run("INSERT OR REPLACE INTO learning VALUES (?, ?)", (account.address.as_str(), Json(learning))).map(drop)
    }

    pub fn sent_cursor(&self, account: &Account, folder: &str) -> Result<Option<Cursor>> {
        let sql = "SELECT position FROM cursor WHERE account = 'sent by ' || ? AND folder = ?";
        self.optional(sql, (account.address.as_str(), folder), |row| Ok(row.get::<_, Json<_>>(0)?.0))
    }

    pub fn set_sent_cursor(&self, account: &Account, folder: &str, cursor: &Cursor) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO cursor VALUES ('sent by ' || ?, ?, ?)";
        self.run(sql, (account.address.as_str(), folder, Json(cursor))).map(drop)
    }
}

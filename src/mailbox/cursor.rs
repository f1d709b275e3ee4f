//! How far a folder has been read, and how to tell old mail from new when UIDs cannot (RFC 9051, 2.3.1.1).

use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::commands::Attributes;
use super::mark::{self, Mark};

/// How many mails a cursor can recognise under new UIDs.
pub const MARKS: u32 = 64;
const RUN_OF_REFUSALS: usize = 5;
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

/// How far one folder has been read. The store keeps it as JSON, in the same commit as the mail.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub(super) validity: u32,
    /// Every mail up to this one has been handed over or left alone.
    pub(super) last_uid: u32,
    /// Mail that arrived before this is old.
    pub(super) since: Timestamp,
    /// Of the last mails that were passed, in the folder's order.
    pub(super) marks: VecDeque<Mark>,
    /// Whether any mail was passed that is not among the marks.
    pub(super) has_unmarked: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) backlog: Option<Backlog>,
    /// Since when the connection has been breaking at the next mail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) stuck_since: Option<Timestamp>,
    /// UIDs that were handed over without their text, and when.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) owed: Vec<(u32, Timestamp)>,
}

/// Mail that was in the folder before we knew its UIDs. Above it, every mail is new, whatever its dates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backlog {
    pub last_uid: u32,
    #[serde(rename = "sieve")]
    pub old_by: OldBy,
}

/// What makes a mail of the backlog old. Up to `HeaderDate`, each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OldBy {
    ArrivalDate,
    Marks,
    /// A move to another server can renew every arrival date, but not the Received line.
    HeaderDate,
    /// The folder holds no mail that was left alone and is not marked, so dates say nothing.
    MarksAlone,
}

impl Cursor {
    pub(super) fn first(validity: u32, highest_uid: u32, backfill_days: u16) -> Self {
        Self {
            validity,
            last_uid: 0,
            // Arrival times are whole seconds.
            since: days_before(Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(), backfill_days),
            marks: VecDeque::new(),
            has_unmarked: highest_uid > 0,
            backlog: Some(Backlog { last_uid: highest_uid, old_by: OldBy::ArrivalDate }),
            stuck_since: None,
            owed: Vec::new(),
        }
    }

    /// For a folder that has not been opened yet. It keeps the time from which mail is new.
    pub fn unplaced(backfill_days: u16) -> Self {
        Self::first(0, u32::MAX, backfill_days)
    }

    pub(super) fn is_unplaced(&self) -> bool {
        self.backlog.is_some_and(|backlog| backlog.last_uid == u32::MAX)
    }

    /// Whether a watch that goes on from here will not hand this mail over.
    pub(super) fn leaves(&self, validity: u32, uid: u32, arrived: Timestamp) -> bool {
        let is_in_backlog = self.backlog.is_some_and(|backlog| uid <= backlog.last_uid);
        let is_renumbered = validity != self.validity;
        !is_renumbered && uid <= self.last_uid || (is_renumbered || is_in_backlog) && arrived < self.since
    }

    /// The SEARCH for the mail that may come next, if any can.
    pub(super) fn query(&self) -> Option<String> {
        let next = self.last_uid.checked_add(1)?;
        match self.backlog {
            None => Some(format!("UID {next}:*")),
            Some(Backlog { last_uid, .. }) if last_uid < next => None,
            Some(Backlog { last_uid, old_by: OldBy::MarksAlone }) => Some(format!("UID {next}:{last_uid}")),
            Some(Backlog { last_uid, .. }) => Some(format!("UID {next}:{last_uid} {}", since_query(self.since))),
        }
    }

    /// Many refusals in a row are the server's trouble, such as a download quota, and not the mails'.
    pub(super) fn is_in_a_run_of_refusals(&self) -> bool {
        self.owed.len() >= RUN_OF_REFUSALS && self.owed.iter().any(|(uid, _)| *uid == self.last_uid)
    }

    pub(super) fn needs_headers(&self) -> bool {
        self.backlog.is_some_and(|backlog| backlog.old_by != OldBy::ArrivalDate)
    }

    /// `mail` has its header fields as its text, if [`Self::needs_headers`]. In doubt a mail is new.
    pub(super) fn is_old(&self, mail: &Attributes) -> bool {
        let Some(Backlog { old_by, .. }) = self.backlog else { return false };
        let is_early = |time: Option<Timestamp>| time.is_some_and(|time| time < self.since);
        (old_by != OldBy::MarksAlone && is_early(mail.arrived))
            || (old_by != OldBy::ArrivalDate && mail.text.is_some() && self.marks.contains(&Mark::of(mail.bytes())))
            || (old_by == OldBy::HeaderDate && is_early(mark::delivered(mail.bytes())))
    }

    /// Notes a mail that is handed over. The backlog gets its marks at its end, together with the mail left alone.
    pub(super) fn remember(&mut self, mail: &[u8]) {
        if self.backlog.is_none() {
            self.marks.push_back(Mark::of(mail));
            if self.marks.len() > MARKS as usize {
                self.marks.pop_front();
                self.has_unmarked = true;
            }
        }
    }

    /// Notes that nothing newer than `last_arrival` is waiting. The margin is for clocks and for queues.
    pub(super) fn caught_up(&mut self, last_arrival: Timestamp) {
        if self.backlog.is_none() {
            self.since = self.since.max(days_before(last_arrival, 1));
        }
    }
}

/// SINCE goes by the server's days (RFC 9051, 6.4.4), hence the margin.
pub fn since_query(time: Timestamp) -> String {
    format!("SINCE {}", days_before(time, 1).strftime("%d-%b-%Y"))
}

/// Never before 1971, as servers refuse dates near the epoch.
pub fn days_before(time: Timestamp, days: u16) -> Timestamp {
    const EARLIEST: Timestamp = Timestamp::constant(365 * 86_400, 0);
    time.checked_sub(DAY * i32::from(days)).map_or(EARLIEST, |time| time.max(EARLIEST))
}

//! Which open items a digest shows, and which it only counts.

use std::collections::{HashMap, HashSet};

use jiff::{ToSpan, ZonedDateTime};

use super::Item;
use crate::entry::Entry;
use crate::mail::MailId;
use crate::terms::Familiarity;

/// After its first digest, an item that is further away is only counted.
const NEAR_DAYS: i64 = 14;
/// Of all new senders together, and of each one that is not yet known.
const OF_STRANGERS: usize = 5;
/// Of all senders who are not known, and of everyone.
const OF_UNKNOWN: usize = 25;
const OF_ALL: usize = 60;

#[derive(Debug, Default)]
pub struct Agenda {
    /// Soonest first.
    pub shown: Vec<Shown>,
    /// How many are more than two weeks away.
    pub later: usize,
    /// How many there is no room for.
    pub crowded_out: usize,
    /// Those that end without a word: appointments that are over, and what had no room on its last day.
    pub ended: Vec<Item>,
    open: HashSet<MailId>,
}

#[derive(Debug)]
pub struct Shown {
    pub item: Item,
    pub is_last_mention: bool,
    pub is_of_stranger: bool,
}

impl Agenda {
    pub fn new(mut items: Vec<Item>, now: &ZonedDateTime) -> Self {
        let (today, history) = (now.date(), |item: &Item| item.entry.profile.history());
        // A second mail does not end being a stranger.
        let strangers = items.iter().filter(|item| history(item) == Familiarity::New);
        let strangers: HashSet<_> = strangers.map(|item| item.entry.profile.party().to_owned()).collect();
        // Room goes to known senders first.
        items.sort_by_key(|item| (history(item) != Familiarity::Known, item.place()));

        let (mut agenda, mut used) = (Self::default(), HashMap::<Option<String>, usize>::new());
        for item in items {
            let (has_lapsed, party) = (item.has_lapsed(today, now.time_zone()), item.entry.profile.party());
            let is_known = history(&item) == Familiarity::Known;
            let is_of_stranger = !is_known && strangers.contains(party);
            let share = used.entry((!is_of_stranger).then(|| party.into())).or_default();
            let has_room =
                agenda.shown.len() < if is_known { OF_ALL } else { OF_UNKNOWN } && (is_known || *share < OF_STRANGERS);
            if has_lapsed && (item.is_appointment() || !has_room) {
                agenda.ended.push(item);
                continue;
            }
            agenda.open.insert(item.entry.id.clone());
            if item.was_shown && item.due.is_some_and(|due| due > today.saturating_add(NEAR_DAYS.days())) {
                agenda.later += 1;
            } else if has_room {
                *share += 1;
                agenda.shown.push(Shown { item, is_last_mention: has_lapsed, is_of_stranger });
            } else {
                agenda.crowded_out += 1;
            }
        }
        agenda.shown.sort_by_key(|shown| shown.item.place());
        agenda
    }

    /// For mail that is not stored: what it would open, and is not yet over.
    pub fn of_entries(entries: &[Entry], now: &ZonedDateTime) -> Self {
        let items = entries.iter().filter_map(Item::of);
        Self::new(items.filter(|item| !item.has_lapsed(now.date(), now.time_zone())).collect(), now)
    }

    /// Whether the mail is an open item, shown or counted.
    pub fn has(&self, mail: &MailId) -> bool {
        self.open.contains(mail)
    }

    pub fn count(&self) -> usize {
        self.shown.len() + self.later + self.crowded_out
    }
}

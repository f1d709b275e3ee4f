//! Open items: mail that needs action or has a due date, and how long it stays open. Reads no clock and no store.

mod agenda;
mod ics;
mod matter;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub use agenda::{Agenda, Shown};
pub use ics::calendar;
pub use matter::Matter;

use crate::entry::Entry;
use crate::facts::Money;
use crate::terms::{Channel, Topic};

const OVERDUE_DAYS: i64 = 7;
const UNDATED_DAYS: i64 = 14;

#[derive(Debug, Clone)]
pub struct Item {
    /// The latest mail on the matter.
    pub entry: Entry,
    /// A reminder that names neither keeps those of the mail before it.
    pub due: Option<Date>,
    pub amount: Option<Money>,
    /// Whether a digest has had it.
    pub was_shown: bool,
}

impl Item {
    /// A suspicious mail opens none.
    pub fn of(entry: &Entry) -> Option<Self> {
        let (Channel::Summary(topic), facts) = (entry.outcome.as_ref()?.channel(), entry.facts()) else { return None };
        let needs_action = (topic == Topic::Action || facts.must_act) && !facts.settles;
        (needs_action || facts.due.is_some()).then(|| Self {
            entry: entry.clone(),
            due: facts.due,
            amount: facts.amount,
            was_shown: false,
        })
    }

    pub fn is_appointment(&self) -> bool {
        self.entry.facts().is_appointment
    }

    /// An answer pays no bill, and to accept an appointment is not to have kept it.
    pub fn closes_by_answer(&self) -> bool {
        !self.entry.facts().is_bill && !self.is_appointment()
    }

    /// Whether its time has run out by `today`.
    pub fn has_lapsed(&self, today: Date, zone: &TimeZone) -> bool {
        let arrived = zone.to_datetime(self.entry.arrived).date();
        let last_day = match self.due {
            Some(due) if self.is_appointment() => due,
            // A reminder may come long after the date that it names.
            Some(due) => due.max(arrived).saturating_add(OVERDUE_DAYS.days()),
            None => arrived.saturating_add(UNDATED_DAYS.days()),
        };
        last_day < today
    }

    /// Sorts soonest first, and items with no date last.
    pub fn place(&self) -> impl Ord + use<> {
        (self.due.unwrap_or(Date::MAX), self.entry.arrived)
    }
}

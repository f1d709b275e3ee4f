//! How often, and over how long, something was seen. The order in which mails are counted makes no difference.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const DAY_SECONDS: i64 = 86_400;
/// "Several times over weeks".
const SEVERAL: u8 = 3;
const WEEKS_IN_DAYS: i64 = 14;

/// Since 1970, in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day(pub i64);

impl Day {
    pub fn of(moment: Timestamp) -> Self {
        Self(moment.as_second().div_euclid(DAY_SECONDS))
    }

    pub fn date(self) -> jiff::civil::Date {
        let start = Timestamp::from_second(self.0.saturating_mul(DAY_SECONDS)).unwrap_or_default();
        jiff::tz::Offset::UTC.to_datetime(start).date()
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    pub mails: u32,
    pub first: Day,
    pub last: Day,
    /// Different days, counted as far as [`SEVERAL`].
    days: u8,
    /// Whether it was in a mail that raised no doubt.
    undoubted: bool,
}

impl Tally {
    pub(super) fn count(&mut self, day: Day, is_doubted: bool) {
        if self.is_empty() {
            (self.first, self.last, self.days) = (day, day, 1);
        } else if day != self.first && day != self.last {
            (self.first, self.last, self.days) = (self.first.min(day), self.last.max(day), SEVERAL.min(self.days + 1));
        }
        self.mails = self.mails.saturating_add(1);
        self.undoubted |= !is_doubted;
    }

    pub fn is_empty(&self) -> bool {
        self.mails == 0
    }

    pub fn is_repeated(&self) -> bool {
        self.days > 1
    }

    pub fn spans_weeks(&self) -> bool {
        self.last.0 - self.first.0 >= WEEKS_IN_DAYS
    }

    /// No burst of mail achieves this.
    pub fn is_regular(&self) -> bool {
        self.days >= SEVERAL && self.spans_weeks()
    }

    pub fn is_undoubted(&self) -> bool {
        self.undoubted
    }

    /// What drew a warning does not become usual by being repeated at once.
    pub fn is_usual(&self) -> bool {
        self.undoubted || self.is_regular()
    }
}

/// Up to `MAX` things, each with its tally. What was seen on the fewest days makes room first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tallies<T, const MAX: usize>(Vec<(T, Tally)>);

impl<T, const MAX: usize> Default for Tallies<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq + Clone, const MAX: usize> Tallies<T, MAX> {
    pub(super) fn count(&mut self, thing: &T, day: Day, is_doubted: bool) {
        if !self.0.iter().any(|(own, _)| own == thing) {
            let weakest = self.0.iter().enumerate().min_by_key(|(_, (_, tally))| (tally.days, tally.last));
            if let Some((at, _)) = weakest.filter(|_| self.0.len() >= MAX) {
                self.0.remove(at);
            }
            self.0.push((thing.clone(), Tally::default()));
        }
        self.0.iter_mut().filter(|(own, _)| own == thing).for_each(|(_, tally)| tally.count(day, is_doubted));
    }

    /// An empty tally, if it was never seen.
    pub fn of(&self, thing: &T) -> Tally {
        self.0.iter().find(|(own, _)| own == thing).map_or_default(|(_, tally)| *tally)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&T, Tally)> {
        self.0.iter().map(|(thing, tally)| (thing, *tally))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

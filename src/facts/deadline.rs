//! Tells by the words nearby which of a mail's dates is the one that the owner must keep.

use std::ops::Range;

use super::dates::{Form, Mention, days_from};
use super::passage::Cue;
use super::reading::Reading;

/// A reminder may name a day that is so long past.
const OVERDUE_DAYS: i64 = 90;
const FARTHEST_DAYS: i64 = 400;

/// The surest sorts last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Past, or the day of a direct debit, a refund or an offer. Not even a model's word makes it due.
    Barred,
    Unknown,
    Overdue,
    /// A "by" with no request near it.
    Limit,
    /// It has a time of day, or a word such as "appointment". With both it is 2.
    Appointment(u8),
    /// Something is asked for by then.
    Asked,
    Labelled,
}

impl Reading {
    pub(super) fn role(&self, index: usize, it: &Mention) -> Role {
        let passage = &self.passage;
        let sentence = passage.sentence(it.place.start);
        let neighbour =
            |step| index.checked_add_signed(step).and_then(|other| self.dates.get(other)).map(|other| &other.place);
        let lead = neighbour(-1).map_or(0, |last| last.end).max(sentence.start)..it.place.start;
        let tail = it.place.end..neighbour(1).map_or(usize::MAX, |next| next.start).min(sentence.end);
        let just_before = |cue| {
            let is_before = |at| passage.before(at, |found| found == cue).is_some();
            is_before(it.place.start) || is_before(passage.before_fillers(it.place.start))
        };
        let in_sentence = |cue| passage.has(cue, sentence.clone());
        let near_before = |cue| passage.has(cue, lead.start.max(lead.end.saturating_sub(40))..lead.end);
        let near_after = |cue| passage.has(cue, tail.start..tail.end.min(tail.start + 30));

        let is_asked = in_sentence(Cue::Request) || in_sentence(Cue::Pay);
        let is_labelled = just_before(Cue::DueLabel)
            || near_after(Cue::DueAfter) && !just_before(Cue::Since)
            || near_before(Cue::DueLabel) && (just_before(Cue::By) || it.form == Form::Period)
            || passage.column_heading(it.place.start).is_some_and(|heading| passage.has(Cue::DueLabel, heading));
        let is_theirs = !in_sentence(Cue::Request) && (in_sentence(Cue::Debit) || in_sentence(Cue::Refund));
        let is_collected = self.is_collected() && (is_labelled || in_sentence(Cue::Bill)) && !in_sentence(Cue::Request);
        let days = days_from(self.today, it.date);
        if is_theirs || is_collected || it.other.is_some() || days > FARTHEST_DAYS || self.is_offer() && !is_labelled {
            return Role::Barred;
        }
        if days >= 0 && self.is_news(it.place.start, is_labelled) {
            return Role::Unknown;
        }
        if days < 0 {
            let is_owed = (is_labelled || just_before(Cue::By) && in_sentence(Cue::Pay)) && !self.is_settled();
            return if is_owed && days >= -OVERDUE_DAYS { Role::Overdue } else { Role::Barred };
        }
        let ends_range = neighbour(-1)
            .is_some_and(|first| first.end + 12 >= it.place.start && first.start >= sentence.start)
            && !is_labelled;
        let is_limit = (just_before(Cue::By) || it.form == Form::Period) && !ends_range;
        let is_void = near_after(Cue::CalledOff) && !near_after(Cue::Next) || just_before(Cue::CalledOff);
        let is_early_discount = is_limit
            && (passage.has(Cue::Discount, lead.clone()) || near_after(Cue::Discount))
            && !near_before(Cue::Net)
            && !near_after(Cue::Net);
        let is_not_owners = passage.has(Cue::NotOwners, lead.clone()) || near_after(Cue::NotOwners) && !is_asked;
        let is_asked_last = passage
            .hits_in(lead)
            .rfind(|(cue, _)| matches!(cue, Cue::Request | Cue::NotOwners))
            .is_some_and(|(cue, _)| *cue == Cue::Request);
        match () {
            _ if is_void || is_early_discount || just_before(Cue::Since) || just_before(Cue::Issued) || ends_range => {
                Role::Unknown
            }
            _ if is_labelled && !is_not_owners => Role::Labelled,
            _ if is_limit && is_asked && (!is_not_owners || is_asked_last) => Role::Asked,
            _ if is_not_owners => Role::Unknown,
            _ if is_limit
                && !self.is_idle()
                && (self.asks_for_payment() || passage.has_anywhere(Cue::Request) && !self.is_bulk) =>
            {
                Role::Limit
            }
            _ if is_limit => Role::Unknown,
            _ => self.appointment(it, sentence, tail),
        }
    }

    fn appointment(&self, it: &Mention, sentence: Range<usize>, tail: Range<usize>) -> Role {
        let passage = &self.passage;
        let written = passage.get(sentence.clone());
        let has_time = self.has_clock(tail)
            || self.has_clock(it.place.start.saturating_sub(14).max(sentence.start)..it.place.start);
        let above = passage.sentence(sentence.start.saturating_sub(1));
        let is_named = passage.has(Cue::Appointment, sentence.clone())
            || has_time
                && (passage.has(Cue::Appointment, above) || passage.has(Cue::Appointment, self.subject.clone()));
        // A question proposes, and "today" mostly reports.
        let is_open = written.trim_end().ends_with('?') || it.date == self.today && !(is_named && has_time);
        let signs = u8::from(is_named) + u8::from(has_time);
        let needed = if self.is_bulk || self.is_idle() && !is_named { 2 } else { 1 };
        let is_asked_for_then =
            it.form == Form::Relative && passage.has(Cue::Request, sentence) && !self.is_bulk && it.date > self.today;
        match signs {
            _ if signs >= needed && !is_open => Role::Appointment(signs),
            _ if is_asked_for_then => Role::Limit,
            _ => Role::Unknown,
        }
    }

    /// Such as "16:15", "7pm", "um acht" or "at 7.30".
    fn has_clock(&self, range: Range<usize>) -> bool {
        let passage = &self.passage;
        let range = range.start..range.end.min(range.start + 30);
        let has_digits = passage
            .get(range.clone())
            .as_bytes()
            .windows(4)
            .any(|four| matches!(four, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']));
        let is_hour = |word: Option<&str>| {
            let spelled = |word: &str| {
                crate::terms::words::cue::COUNTS
                    .entries()
                    .any(|entry| entry.split('=').next() == Some(word) && word.len() > 2)
            };
            word.is_some_and(|word| {
                word.starts_with(|c: char| c.is_ascii_digit()) && word.len() <= 7
                    || spelled(word.trim_end_matches([',', '.']))
            })
        };
        let mut words = passage.hits_in(range).filter(|(cue, _)| *cue == Cue::Clock);
        has_digits
            || words.any(|(_, hit)| {
                is_hour(passage.text.get(hit.end..).and_then(|rest| rest.split_whitespace().next()))
                    || hit.len() <= 4
                        && passage.get(hit.start.saturating_sub(2)..hit.start).starts_with(|c: char| c.is_ascii_digit())
                        && passage.get(hit.clone()).ends_with(['m', 'r'])
            })
    }

    /// Of equally sure dates the first. Several appointments in bulk mail are a programme, and none is the owner's.
    pub(super) fn due(&self) -> Option<(Role, &Mention)> {
        let roles: Vec<_> = self.dates.iter().enumerate().map(|(index, it)| (self.role(index, it), it)).collect();
        let best = roles.iter().rev().max_by_key(|(role, _)| *role).filter(|(role, _)| *role > Role::Unknown)?;
        let rivals = roles.iter().filter(|(role, it)| *role == best.0 && it.date != best.1.date).count();
        let is_programme = matches!(best.0, Role::Appointment(_)) && rivals >= if self.is_bulk { 1 } else { 3 };
        (!is_programme).then_some(*best)
    }
}

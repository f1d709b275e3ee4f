//! Finds the dates in a text, as people write them. Those without a year are placed by the day of arrival.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::numbers::{Number, numbers};
use super::passage::{Cue, Hit, Passage};
use crate::terms::words::cue::{COUNTS, ORDINALS};

/// A date with no year is at most this many days past. Mail looks ahead more than back.
const PAST_DAYS: i64 = 120;
/// A date that is this recent in one reading alone is the mail's own, and shows how it writes dates.
const RECENT_DAYS: i64 = 21;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It names its month.
    Calendar,
    /// Such as "Friday" or "the 24th".
    Relative,
    /// Such as "within 14 days".
    Period,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub place: Range<usize>,
    pub date: Date,
    /// The second reading of 03/04/2027, if the mail does not settle it.
    pub other: Option<Date>,
    pub form: Form,
}

struct Reader<'a> {
    passage: &'a Passage,
    today: Date,
}

/// In the order of the text.
pub fn find(passage: &Passage, today: Date) -> Vec<Mention> {
    let reader = Reader { passage, today };
    let mut found: Vec<_> = numbers(&passage.text).filter_map(|number| reader.in_digits(number)).collect();
    reader.settle(&mut found);
    found.extend(passage.hits().iter().flat_map(|hit| reader.by_month(hit)));
    // Periods run from the date of the invoice, if it has one.
    let is_issued =
        |it: &&Mention| passage.before(it.place.start, |cue| cue == Cue::Issued).is_some() && it.other.is_none();
    let issued =
        found.iter().find(is_issued).map(|it| it.date).filter(|date| (-60..=0).contains(&days_from(today, *date)));
    found.extend(passage.hits().iter().filter_map(|hit| reader.by_word(hit).or_else(|| reader.period(hit, issued))));
    found.extend(numbers(&passage.text).filter_map(|number| reader.by_day_alone(number)));
    found.sort_by_key(|it| (it.place.start, std::cmp::Reverse(it.place.end)));
    let mut kept: Vec<Mention> = Vec::new();
    for next in found {
        match kept.last_mut() {
            Some(last) if next.place.start < last.place.end => {}
            // "Friday, 15 January" and "today, 14 January" are one date each.
            Some(last)
                if last.form == Form::Relative
                    && next.form != Form::Period
                    && passage.before_fillers(next.place.start) <= last.place.end + 3 =>
            {
                *last = Mention { place: last.place.start..next.place.end, ..next };
            }
            _ => kept.push(next),
        }
    }
    kept
}

pub fn days_from(today: Date, date: Date) -> i64 {
    date.duration_since(today).as_hours() / 24
}

/// The first group of digits in `text`, if it has at most `most`.
fn leading(text: &str, most: usize) -> Option<&str> {
    text.get(..text.bytes().take_while(u8::is_ascii_digit).count()).filter(|digits| (1..=most).contains(&digits.len()))
}

impl Reader<'_> {
    fn mention(&self, place: Range<usize>, date: Option<Date>, form: Form) -> Option<Mention> {
        Some(Mention { place, date: date?, other: None, form })
    }

    fn date(&self, year: Option<&str>, month: i8, day: i8) -> Option<Date> {
        match year.map(|year| (year.len(), year.parse::<i16>().ok())) {
            Some((2, year)) => Date::new(2000 + year?, month, day).ok(),
            Some((4, year)) => Date::new(year.filter(|year| (1990..2100).contains(year))?, month, day).ok(),
            Some(_) => None,
            None => {
                let mut dates =
                    (-1..=1).filter_map(|step| Date::new(self.today.year().saturating_add(step), month, day).ok());
                dates.find(|date| days_from(self.today, *date) >= -PAST_DAYS)
            }
        }
    }

    /// 2027-01-15, 15.01.2027, 15.1., 15/01/27 and the like.
    fn in_digits(&self, number: Number) -> Option<Mention> {
        let start = number.before.len();
        let rest = self.passage.text.get(start..)?;
        let mut before = number.before.chars().rev();
        let joins = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        if matches!(before.next(), Some(c) if c.is_alphanumeric() || c == '#' || "/-:".contains(c) && joins(before.next()) && !number.text.contains('.') && c != ':')
        {
            return None;
        }
        let first = leading(rest, 4)?;
        let mark = rest.get(first.len()..)?.chars().next().filter(|mark| "./-".contains(*mark))?;
        let second = leading(rest.get(first.len() + 1..)?, 2)?;
        let tail = rest.get(first.len() + 1 + second.len()..)?;
        let third = tail.strip_prefix(mark).and_then(|tail| leading(tail, 4));
        let length = rest.len() - tail.len() + third.map_or(usize::from(mark == '.'), |third| third.len() + 1);
        let (place, after) = (start..start + length, rest.get(length..).unwrap_or_default());
        if after.strip_prefix([mark]).unwrap_or(after).starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let follows_deadline = || {
            self.passage
                .before(self.passage.before_fillers(start), |cue| matches!(cue, Cue::By | Cue::DueLabel))
                .is_some()
        };
        // "At 7.30." and "1/2" are no dates.
        let is_short_date = || match mark {
            '.' => {
                tail.starts_with('.')
                    && !number.is_amount()
                    && self.passage.before(start, |cue| cue == Cue::Clock).is_none()
            }
            _ => mark == '/' && follows_deadline(),
        };
        let (one, two) = (first.parse().ok(), second.parse().ok()?);
        if first.len() == 4 {
            return self.mention(
                place,
                self.date(Some(first), two, third.filter(|day| day.len() <= 2)?.parse().ok()?),
                Form::Calendar,
            );
        }
        if first.len() == 3
            || third.is_none() && !is_short_date()
            || mark == '-' && third.is_some_and(|year| year.len() == 2) && !follows_deadline()
        {
            return None;
        }
        let (day_first, month_first) =
            (self.date(third, two, one?), self.date(third, one?, two).filter(|_| mark != '.'));
        let other = month_first.filter(|other| day_first.is_some_and(|date| date != *other));
        Some(Mention { place, date: day_first.or(month_first)?, other, form: Form::Calendar })
    }

    /// Decides between day first and month first, where the mail shows which it uses.
    fn settle(&self, found: &mut [Mention]) {
        let passage = self.passage;
        let is_recent = |date: Date| (-RECENT_DAYS..=0).contains(&days_from(self.today, date));
        let puts_day_first = |it: &Mention| {
            let written = passage.get(it.place.clone());
            let first: i8 = leading(written, 2).filter(|_| !written.contains('.'))?.parse().ok()?;
            let Some(other) = it.other else {
                return (it.date.day() != it.date.month()).then(|| first == it.date.day());
            };
            let weekday = passage.before(passage.before_fillers(it.place.start), |cue| matches!(cue, Cue::Weekday(_)));
            let fits = |date: Date| {
                weekday.map_or(is_recent(date), |(cue, _)| *cue == Cue::Weekday(date.weekday().to_monday_one_offset()))
            };
            let is_deadline = || {
                passage
                    .before(passage.before_fillers(it.place.start), |cue| matches!(cue, Cue::By | Cue::DueLabel))
                    .is_some()
            };
            (fits(it.date) != fits(other) && (weekday.is_some() || !is_deadline())).then(|| fits(it.date))
        };
        let mut signs: Vec<_> = found.iter().filter_map(puts_day_first).collect();
        signs.extend((signs.is_empty() && passage.has_anywhere(Cue::DayFirst)).then_some(true));
        signs.dedup();
        if let [is_day_first] = signs[..] {
            for it in found {
                it.date = it.other.take().filter(|_| !is_day_first).unwrap_or(it.date);
            }
        }
    }

    /// The day that ends at `end`, such as "3rd of" or "15.", and where it starts.
    fn day_before(&self, end: usize) -> Option<(i8, usize)> {
        let text = self.passage.get(0..self.passage.before_fillers(end)).trim_end_matches([' ', '-']).trim_suffix(".");
        let text = ORDINALS.entries().find_map(|ending| text.strip_suffix(ending)).unwrap_or(text);
        let outside = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_whole = !outside.trim_suffix([':', '.', ',']).ends_with(char::is_alphanumeric) || outside.ends_with(' ');
        Some((text.get(outside.len()..).filter(|day| day.len() <= 2 && is_whole)?.parse().ok()?, outside.len()))
    }

    /// The day that starts after `start`, and where it ends.
    fn day_after(&self, start: usize) -> Option<(i8, usize)> {
        let text = self.passage.text.get(start..)?.trim_prefix(".").strip_prefix(' ')?.trim_prefix("the ");
        let day = leading(text, 2)?;
        let rest = text.get(day.len()..)?;
        let rest = ORDINALS.entries().find_map(|ending| rest.strip_prefix(ending)).unwrap_or(rest);
        let goes_on = rest.trim_prefix([':', '.', ',']).starts_with(char::is_alphanumeric) && !rest.starts_with(", ")
            || rest.starts_with('%');
        (!goes_on).then_some((day.parse().ok()?, self.passage.text.len() - rest.len()))
    }

    fn year_after(&self, start: usize) -> Option<(&str, usize)> {
        let text = self.passage.text.get(start..)?;
        let rest = text.trim_start_matches(['.', ',', ' ', '-']).trim_prefix("de ");
        let year =
            leading(rest, 4).filter(|year| year.len() == 4 && year.starts_with(['1', '2']) || text.starts_with('-'))?;
        (text.len() - rest.len() <= 4).then(|| (year, self.passage.text.len() - rest.len() + year.len()))
    }

    /// "15 January 2027", "Feb 3rd", "end of February", and both ends of "22 to 26 February".
    fn by_month(&self, (cue, hit): &Hit) -> Vec<Mention> {
        let Cue::Month(month) = *cue else { return Vec::new() };
        let dated = |start: usize, day: i8, end: usize| {
            let year = self.year_after(end);
            self.mention(
                start..year.map_or(end, |(_, end)| end),
                self.date(year.map(|(year, _)| year), month, day),
                Form::Calendar,
            )
        };
        if let Some((day, start)) = self.day_before(hit.start) {
            let link = self.passage.get(start.saturating_sub(8)..start).trim_end();
            let bare = link.trim_end_matches(|c: char| c.is_alphabetic() || c == '-' || c == '&');
            let first =
                (bare.len() < link.len()).then(|| self.day_before(start.saturating_sub(8) + bare.len())).flatten();
            let first = first
                .filter(|(first, _)| *first < day)
                .and_then(|(first, from)| Some(Mention { place: from..from + 1, ..dated(from, first, hit.end)? }));
            return first.into_iter().chain(dated(start, day, hit.end)).collect();
        }
        let whole = || {
            let (_, end_of) = self.passage.before(hit.start, |cue| cue == Cue::EndOf)?;
            dated(end_of.start, 28, hit.end).map(|it| Mention { date: it.date.last_of_month(), ..it })
        };
        self.day_after(hit.end).and_then(|(day, end)| dated(hit.start, day, end)).or_else(whole).into_iter().collect()
    }

    /// "By the 24th" and "bis zum 24."
    fn by_day_alone(&self, number: Number) -> Option<Mention> {
        let (start, day) = (number.before.len(), leading(number.text, 2).filter(|day| *day == number.text)?);
        let ending = ORDINALS.entries().chain(["."]).find(|ending| number.after.starts_with(ending))?;
        let (end, lead) = (start + day.len() + ending.len(), self.passage.before_fillers(start));
        let explains = |cue| matches!(cue, Cue::Weekday(_)) || lead < start && matches!(cue, Cue::By | Cue::DueLabel);
        let is_date = self.passage.before(lead, explains).is_some();
        let is_monthly = self.passage.after(end, |cue| matches!(cue, Cue::NotADay | Cue::Month(_))).is_some();
        let in_month = |step: i8| {
            self.today.first_of_month().checked_add(step.months()).ok()?.with().day(day.parse().ok()?).build().ok()
        };
        let date = (0..=1).filter_map(in_month).find(|date| *date >= self.today);
        self.mention(start..end, date.filter(|_| is_date && !is_monthly), Form::Relative)
    }

    /// "Tomorrow", "Friday of next week", "end of the month".
    fn by_word(&self, (cue, hit): &Hit) -> Option<Mention> {
        let (passage, today) = (self.passage, self.today);
        let is_part_of_more = |(other, place): &Hit| {
            matches!(other, Cue::NotADay | Cue::InTwoDays)
                && other != cue
                && place.start <= hit.start
                && place.end >= hit.end
        };
        if !matches!(cue, Cue::Today | Cue::Tomorrow | Cue::InTwoDays | Cue::Weekday(_) | Cue::EndOf)
            || passage.hits_in(hit.start.saturating_sub(30)..hit.end + 30).any(is_part_of_more)
        {
            return None;
        }
        let in_week = |weekday: i8, weeks: i8| {
            today.checked_add((7 * weeks + weekday - today.weekday().to_monday_one_offset()).days()).ok()
        };
        let (mut place, filler) =
            (hit.clone(), passage.after(hit.end, |cue| cue == Cue::Filler).map_or(hit.end, |(_, filler)| filler.end));
        let mut then = |wanted: Cue| {
            let found =
                passage.after(hit.end, |cue| cue == wanted).or_else(|| passage.after(filler, |cue| cue == wanted));
            // German has one word for "end of the month".
            found.map(|(_, more)| place.end = more.end).is_some() || passage.has(wanted, hit.clone())
        };
        let date = match *cue {
            Cue::Today => Some(today),
            Cue::Tomorrow => today.tomorrow().ok(),
            Cue::InTwoDays => today.checked_add(2.days()).ok(),
            Cue::EndOf if then(Cue::NextMonth) => today.last_of_month().tomorrow().ok().map(Date::last_of_month),
            Cue::EndOf if then(Cue::ThisMonth) => Some(today.last_of_month()),
            Cue::EndOf if then(Cue::ThisYear) => Some(today.last_of_year()),
            Cue::EndOf if then(Cue::NextWeek) => in_week(5, 1),
            Cue::EndOf if then(Cue::ThisWeek) => in_week(5, 0).map(|friday| friday.max(today)),
            Cue::Weekday(weekday) => {
                let lead = passage.before(passage.before_fillers(hit.start), |cue| {
                    matches!(cue, Cue::Next | Cue::NextWeek | Cue::Last)
                });
                let is_next_week = then(Cue::NextWeek) || matches!(lead, Some((Cue::NextWeek, _)));
                place.start = lead.map_or(place.start, |(_, lead)| lead.start);
                // "Mo" and "Sat" are words too, and count only beside a date.
                let is_short =
                    hit.len() <= 4 && !passage.get(hit.end..hit.end + 10).contains(|c: char| c.is_ascii_digit());
                let step = if matches!(lead, Some((Cue::Last, _))) { -1 } else { 1 };
                let coming = today.nth_weekday(step, Weekday::from_monday_one_offset(weekday).ok()?).ok();
                if is_next_week { in_week(weekday, 1) } else { coming }.filter(|_| !is_short)
            }
            _ => None,
        };
        self.mention(place, date, Form::Relative)
    }

    /// "Within 14 days", "binnen einer Woche", "30 Tage netto", "7 days from today".
    fn period(&self, (unit, hit): &Hit, issued: Option<Date>) -> Option<Mention> {
        let passage = self.passage;
        if !matches!(unit, Cue::Days | Cue::WorkingDays | Cue::Weeks | Cue::Months | Cue::Hours) {
            return None;
        }
        let word = passage.get(0..hit.start).trim_end().rsplit([' ', '(', '|']).next()?;
        let spelled = || COUNTS.entries().find_map(|entry| entry.strip_prefix(word)?.strip_prefix('=')?.parse().ok());
        let count: i16 = word.parse().ok().or_else(spelled).filter(|count| (1..=120).contains(count))?;
        let start = passage.text.substr_range(word)?.start;
        let lead =
            passage.before(passage.before_fillers(start), |cue| matches!(cue, Cue::Within | Cue::DueLabel | Cue::Net));
        let end = passage.after(hit.end, |cue| cue == Cue::Since).map_or(hit.end, |(_, since)| since.end);
        let from_today = passage.after(end, |cue| cue == Cue::Today).map(|(_, today)| today.end);
        let is_period =
            lead.is_some() || from_today.is_some() || passage.after(hit.end, |cue| cue == Cue::Net).is_some();
        let base = issued.filter(|_| from_today.is_none()).unwrap_or(self.today);
        let date = match unit {
            Cue::Days => base.checked_add(count.days()).ok(),
            Cue::Weeks => base.checked_add(count.weeks()).ok(),
            Cue::Months => base.checked_add(count.months()).ok(),
            Cue::Hours => self.today.checked_add((count / 24).days()).ok().filter(|_| count % 24 == 0),
            _ => base
                .series(1.day())
                .skip(1)
                .filter(|day| day.weekday().to_monday_one_offset() <= 5)
                .nth(count.unsigned_abs() as usize - 1),
        };
        let start = lead.filter(|(cue, _)| *cue == Cue::Within).map_or(start, |(_, lead)| lead.start);
        self.mention(start..from_today.unwrap_or(hit.end), date.filter(|_| is_period), Form::Period)
    }
}

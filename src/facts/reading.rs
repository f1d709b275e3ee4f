//! Every date and sum of one mail, and what the mail as a whole is about.

use std::ops::Range;

use jiff::civil::Date;

use super::Money;
use super::amount::Weight;
use super::dates::{self, Form, Mention};
use super::deadline::Role;
use super::numbers::numbers;
use super::passage::{Cue, Passage};
use super::sums::{self, Sum};
use crate::safe_text::start_of;
use crate::terms::ATTACHMENT_HEADING;
use crate::terms::words::history::UNSUBSCRIBE;

/// Several pages of an invoice. Further on, a mail asks for nothing.
const READ_BYTES: usize = 24_000;
/// Bulk mail of this length is mostly articles, whose dates and prices are other people's.
const MAGAZINE_BYTES: usize = 2500;
/// A bill or a booking with long terms has said what matters by then.
const LEAD_BYTES: usize = 700;
/// A label and its value.
const ROW_BYTES: usize = 60;
const MOST_REFERENCES: usize = 4;

pub struct Reading {
    pub(super) passage: Passage,
    /// It comes last, since the text says things more exactly.
    pub(super) subject: Range<usize>,
    pub(super) today: Date,
    pub(super) is_bulk: bool,
    pub(super) dates: Vec<Mention>,
    pub(super) sums: Vec<Sum>,
    traits: Traits,
    /// Where the articles of a newsletter stand.
    articles: Range<usize>,
}

#[derive(Default)]
struct Traits {
    asks_for_payment: bool,
    is_collected: bool,
    is_offer: bool,
    is_idle: bool,
    is_settled: bool,
}

impl Reading {
    /// Quoted lines are left out, as they are what the owner wrote.
    pub fn new(subject: &str, text: &str, today: Date, is_bulk: bool) -> Self {
        let own: String =
            start_of(text, READ_BYTES).split_inclusive('\n').filter(|line| !line.starts_with('>')).collect();
        let mut reading = Self::of_passage(Passage::new(&format!("{own}\n\n{subject}")), subject, today, is_bulk);
        let body = text.split(ATTACHMENT_HEADING).next().unwrap_or_default();
        if body.len() > MAGAZINE_BYTES && (is_bulk || offers_to_unsubscribe(body)) {
            let end = reading.passage.text.find(&ATTACHMENT_HEADING.to_lowercase()).unwrap_or(reading.subject.start);
            reading.articles = LEAD_BYTES..end;
        }
        reading
    }

    /// For finding values only, in a text of any length.
    pub fn of_words(text: &str, today: Date) -> Self {
        Self::of_passage(Passage::new(&text.replace("~~", " ")), "", today, false)
    }

    fn of_passage(passage: Passage, subject: &str, today: Date, is_bulk: bool) -> Self {
        let (dates, sums) = (dates::find(&passage, today), sums::find(&passage));
        let has = |cue| passage.has_anywhere(cue);
        let is_request_to_pay = |(cue, hit): &(Cue, Range<usize>)| {
            let in_sentence = |cue| passage.has(cue, passage.sentence(hit.start));
            *cue == Cue::Pay
                && !in_sentence(Cue::Refund)
                && !in_sentence(Cue::Debit)
                && (in_sentence(Cue::Request) || in_sentence(Cue::By) || in_sentence(Cue::Within))
        };
        let is_requested = passage.hits().iter().any(is_request_to_pay);
        let is_collected = has(Cue::Debit) && !is_requested;
        let is_settled = has(Cue::Settled) && !is_requested;
        let is_labelled = (has(Cue::Payable) || has(Cue::DueLabel)) && !sums.is_empty() && !has(Cue::Charged);
        let offers = passage.hits().iter().filter(|(cue, _)| *cue == Cue::Offer).count();
        let traits = Traits {
            asks_for_payment: is_requested || is_labelled && !is_collected && !is_settled,
            is_collected,
            is_offer: offers >= if is_bulk { 1 } else { 3 }
                && !is_requested
                && !has(Cue::Payable)
                && !has(Cue::Charged),
            is_idle: has(Cue::NothingToDo),
            is_settled,
        };
        let subject = passage.text.len().saturating_sub(subject.len() + 1)..passage.text.len();
        Self { passage, subject, today, is_bulk, dates, sums, traits, articles: 0..0 }
    }

    /// Whether what stands there is only news. A row of a table is not, and nor is a plea to the reader.
    pub(super) fn is_news(&self, at: usize, is_labelled: bool) -> bool {
        let sentence = self.passage.sentence(at);
        let is_row = is_labelled && sentence.len() <= ROW_BYTES;
        let is_readers = is_labelled && self.passage.has(Cue::Concern, sentence.clone());
        self.articles.contains(&at) && !is_row && !is_readers && !self.passage.has(Cue::Plea, sentence)
    }

    pub(super) fn asks_for_payment(&self) -> bool {
        self.traits.asks_for_payment
    }

    pub(super) fn is_collected(&self) -> bool {
        self.traits.is_collected
    }

    pub(super) fn is_offer(&self) -> bool {
        self.traits.is_offer
    }

    /// Whether it says that there is nothing to do.
    pub(super) fn is_idle(&self) -> bool {
        self.traits.is_idle
    }

    pub(super) fn is_settled(&self) -> bool {
        self.traits.is_settled
    }

    pub(super) fn names_a_sum(&self) -> bool {
        self.sums.iter().any(|it| !it.is_bare)
    }

    /// The date that a model's words mean, if the mail has it and it can be due.
    pub fn pointed_date(&self, words: &str) -> Option<Date> {
        let is_same = |it: &Mention, said: &Mention| it.date == said.date || Some(it.date) == said.other;
        let said = dates::find(&Passage::new(words), self.today).into_iter().next();
        // "Within 14 days" may count from a day that only the mail names.
        let as_written = |it: &Mention| {
            it.form != Form::Calendar && words.to_lowercase().contains(self.passage.get(it.place.clone()))
        };
        let mut own = self
            .dates
            .iter()
            .enumerate()
            .filter(|(_, it)| said.as_ref().is_some_and(|said| is_same(it, said)) || as_written(it));
        own.find(|(index, it)| self.role(*index, it) != Role::Barred).map(|(_, it)| it.date)
    }

    /// The same for a sum. What the mail marks as a part counts only if code finds no better.
    pub fn pointed_sum(&self, words: &str) -> Option<Money> {
        let said = sums::find(&Passage::new(words)).into_iter().find(|it| !it.is_bare)?.money;
        let is_refund =
            |it: &Sum| self.passage.has(Cue::Refund, self.passage.sentence(it.place.start)) && !self.asks_for_payment();
        let can_count = |(index, it): &(usize, &Sum)| {
            self.weight(*index, it) != Weight::Part || self.amount().is_none() && !is_refund(it)
        };
        let mut own = self.sums.iter().enumerate().filter(|(_, it)| it.money == said && !self.is_offer());
        own.find(can_count).map(|_| said)
    }

    /// Whether each date in `summary` is one of the mail's, or the day of its arrival.
    pub fn has_dates_of(&self, summary: &Self) -> bool {
        let own = self.dates.iter().flat_map(|it| [Some(it.date), it.other]).flatten().chain([self.today]);
        let own: Vec<_> = own.collect();
        let has_number = |wanted: i8| {
            numbers(&self.passage.text).flat_map(|number| number.groups()).any(|group| group.parse() == Ok(wanted))
        };
        // In a script whose months we cannot read, the day has to do.
        let is_foreign = || {
            self.passage.text.chars().filter(|c| c.is_alphabetic() && *c > 'ɏ').count() * 4
                > self.passage.text.chars().count()
        };
        summary.dates.iter().filter(|it| it.form == Form::Calendar).all(|it| {
            let has_year = summary.passage.get(it.place.clone()).contains(&it.date.year().to_string());
            let is_same = |date: &Date, own: &Date| {
                date == own || !has_year && (date.month(), date.day()) == (own.month(), own.day())
            };
            [Some(it.date), it.other].iter().flatten().any(|date| own.iter().any(|own| is_same(date, own)))
                || is_foreign() && has_number(it.date.day())
        })
    }

    pub fn has_calendar_date(&self) -> bool {
        self.dates.iter().any(|it| it.form == Form::Calendar)
    }

    /// The numbers that follow one of these labels, in capitals.
    pub(super) fn references(&self, label: Cue) -> Vec<String> {
        let passage = &self.passage;
        let after = |(_, hit): &(Cue, Range<usize>)| {
            let rest = passage.get(hit.end..passage.sentence(hit.start).end).trim_start_matches(char::is_alphabetic);
            let words = rest.split([' ', ':', '#', '|']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
            let word = words
                .filter(|word| !word.is_empty())
                .find(|word| !crate::terms::words::cue::NUMBER_LABEL.lists(word))?;
            let start = passage.text.substr_range(word)?.start;
            let is_value = self
                .dates
                .iter()
                .map(|it| &it.place)
                .chain(self.sums.iter().map(|it| &it.place))
                .any(|place| place.contains(&start));
            let digits = word.bytes().filter(u8::is_ascii_digit).count();
            let is_year = matches!(word.parse(), Ok(1990..2100));
            (digits >= 2 && word.len() <= 40 && !is_value && !is_year).then(|| word.to_uppercase())
        };
        let mut found = Vec::new();
        for reference in passage.hits().iter().filter(|(cue, _)| *cue == label).take(20).filter_map(after) {
            if found.len() < MOST_REFERENCES && !found.contains(&reference) {
                found.push(reference);
            }
        }
        found
    }
}

/// As a newsletter does at its end, even one without list headers.
pub fn offers_to_unsubscribe(text: &str) -> bool {
    const FOOTER_BYTES: usize = 1000;
    let footer = text[text.floor_char_boundary(text.len().saturating_sub(FOOTER_BYTES))..].to_lowercase();
    UNSUBSCRIBE.entries().any(|word| footer.contains(word))
}

//! A text prepared for reading: in lower case, in sentences, and with its cue words found in one pass.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::numbers::plain;
use crate::terms::words::{Phrase, cue, month, quote, weekday};

/// A shorter line was ended by its writer, and not by the margin.
const WRAPPED_BYTES: usize = 58;

macro_rules! cues {
    ($($cue:ident $words:ident)*) => {
        /// The word files say what each means.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Cue { Month(i8), Weekday(i8), $($cue),* }

        const LISTS: &[(Cue, Phrase)] = &[$((Cue::$cue, cue::$words)),*];
    };
}

cues! {
    Today TODAY  Tomorrow TOMORROW  InTwoDays IN_TWO_DAYS  NotADay NOT_A_DAY  Next NEXT  NextWeek NEXT_WEEK  Last LAST
    EndOf END_OF  ThisMonth THIS_MONTH  NextMonth NEXT_MONTH  ThisYear THIS_YEAR  ThisWeek THIS_WEEK
    Within WITHIN  Days DAYS  WorkingDays WORKING_DAYS  Weeks WEEKS  Months MONTHS  Hours HOURS  Net NET
    DayFirst DAY_FIRST  Filler FILLER  By BY  Since SINCE  DueLabel DUE_LABEL  DueAfter DUE_AFTER  Issued ISSUED
    Request REQUEST  Pay PAY  Appointment APPOINTMENT  Clock CLOCK  CalledOff CALLED_OFF  NotOwners NOT_OWNERS
    Debit DEBIT  Refund REFUND  Offer OFFER  NothingToDo NOTHING_TO_DO  Discount DISCOUNT
    Payable PAYABLE  Total TOTAL  Charged CHARGED  Bill BILL  Part PART  PartAfter PART_AFTER  Settled SETTLED
    InvoiceLabel INVOICE_LABEL  ReferenceLabel REFERENCE_LABEL  Plea PLEA  Concern CONCERN
}

/// Each pattern with its cue, and whether it must start and end a word.
struct Lexicon {
    automaton: Option<AhoCorasick>,
    meanings: Vec<(Cue, bool, bool)>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let numbered = |table: crate::terms::words::Table, cue: fn(i8) -> Cue| {
        table.0.iter().filter_map(move |(key, words)| Some((cue(key.trim_start_matches('n').parse().ok()?), *words)))
    };
    let lists =
        LISTS.iter().copied().chain(numbered(month::TABLE, Cue::Month)).chain(numbered(weekday::TABLE, Cue::Weekday));
    let entries = lists.flat_map(|(cue, words)| words.entries().map(move |entry| (cue, entry)));
    let (patterns, meanings): (Vec<_>, _) = entries
        .map(|(cue, entry)| (entry.trim_matches('*'), (cue, !entry.starts_with('*'), !entry.ends_with('*'))))
        .unzip();
    Lexicon {
        automaton: AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(patterns).ok(),
        meanings,
    }
});

pub type Hit = (Cue, Range<usize>);

pub struct Passage {
    pub text: String,
    /// In the order of their ends.
    hits: Vec<Hit>,
    /// Where each sentence starts.
    starts: Vec<usize>,
}

impl Passage {
    /// Struck text is left out, as it no longer holds.
    pub fn new(text: &str) -> Self {
        let current: String = text.split("~~").step_by(2).collect::<Vec<_>>().join(" ");
        let (text, starts) =
            sentences(&plain(if text.matches("~~").count().is_multiple_of(2) { &current } else { text }));
        let is_inside_word = |at: usize| {
            let (before, after) = text.split_at(at);
            before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic)
        };
        let found = LEXICON.automaton.iter().flat_map(|automaton| automaton.find_overlapping_iter(&text));
        let hits = found.filter_map(|hit| {
            let (cue, starts_word, ends_word) = *LEXICON.meanings.get(hit.pattern().as_usize())?;
            let is_whole = !(starts_word && is_inside_word(hit.start()) || ends_word && is_inside_word(hit.end()));
            is_whole.then_some((cue, hit.range()))
        });
        Self { hits: hits.collect(), starts, text }
    }

    pub fn get(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    pub fn hits_in(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &Hit> {
        let place = |at: usize| self.hits.partition_point(|(_, hit)| hit.end <= at);
        self.hits
            .get(place(range.start)..place(range.end))
            .unwrap_or_default()
            .iter()
            .filter(move |(_, hit)| hit.start >= range.start)
    }

    pub fn has(&self, cue: Cue, range: Range<usize>) -> bool {
        self.hits_in(range).any(|(found, _)| *found == cue)
    }

    pub fn has_anywhere(&self, cue: Cue) -> bool {
        self.has(cue, 0..self.text.len())
    }

    pub fn sentence(&self, at: usize) -> Range<usize> {
        let next = self.starts.partition_point(|start| *start <= at);
        let start = next.checked_sub(1).and_then(|own| self.starts.get(own)).copied().unwrap_or(0);
        start..self.starts.get(next).copied().unwrap_or(self.text.len())
    }

    /// The longest hit that is wanted and ends just before `at`, with nothing between but punctuation.
    pub fn before(&self, at: usize, is_wanted: impl Fn(Cue) -> bool) -> Option<&Hit> {
        let near = self.hits_in(at.saturating_sub(50).max(self.sentence(at).start)..at);
        near.filter(|(cue, hit)| is_wanted(*cue) && is_gap(self.get(hit.end..at))).min_by_key(|(_, hit)| hit.start)
    }

    /// The same, after `at`.
    pub fn after(&self, at: usize, is_wanted: impl Fn(Cue) -> bool) -> Option<&Hit> {
        let near = self.hits_in(at..(at + 50).min(self.sentence(at.saturating_sub(1)).end));
        near.filter(|(cue, hit)| is_wanted(*cue) && is_gap(self.get(at..hit.start))).max_by_key(|(_, hit)| hit.end)
    }

    /// Where the words that say nothing, such as "the" and "zum", begin before `at`.
    pub fn before_fillers(&self, at: usize) -> usize {
        let earlier = |at: &usize| self.before(*at, |cue| cue == Cue::Filler).map(|(_, hit)| hit.start);
        std::iter::successors(Some(at), earlier).take(4).last().unwrap_or(at)
    }

    /// What stands above `at` in its table, if the line above has as many cells.
    pub fn column_heading(&self, at: usize) -> Option<Range<usize>> {
        let line = self.sentence(at);
        let above = self.sentence(line.start.checked_sub(1)?);
        let borders = |range: Range<usize>| self.get(range).matches('|').count();
        let heading = self.get(above.clone());
        let cell = heading
            .split('|')
            .nth(borders(line.start..at))
            .filter(|cell| !cell.contains(|c: char| c.is_ascii_digit()))?;
        let is_alone = borders(line.clone()) == 0 && line.len() < 30 && above.len() < 40;
        let is_column = is_alone || borders(line.clone()) > 0;
        self.text.substr_range(cell).map(Range::from).filter(|_| is_column && borders(above) == borders(line))
    }
}

fn is_gap(text: &str) -> bool {
    text.len() <= 6 && !text.contains(char::is_alphanumeric)
}

/// The text in lower case with single blanks, and where its sentences start. A line of a list or a table is one.
fn sentences(text: &str) -> (String, Vec<usize>) {
    let (mut lower, mut starts, mut above) = (String::with_capacity(text.len()), Vec::new(), "");
    for line in text.lines() {
        let is_flowing = above.len() >= WRAPPED_BYTES || line.starts_with(char::is_lowercase) && above.len() > 30;
        let is_row = |line: &str| line.contains('|') || line.split(' ').take(3).any(|word| word.ends_with(':'));
        let continues =
            is_flowing && !above.contains('|') && !is_row(line) || above.ends_with(':') && above.len() < WRAPPED_BYTES;
        let mut last = above.rsplit(' ').next().unwrap_or_default();
        for (place, word) in line.split_whitespace().enumerate() {
            if place == 0 && !continues || ends_sentence(last, word) {
                starts.push(lower.len());
            }
            match word.is_ascii() {
                true => lower.extend(word.chars().map(|c| c.to_ascii_lowercase())),
                false => lower.push_str(&word.to_lowercase()),
            }
            lower.push(' ');
            last = word;
        }
        above = line.trim_end();
    }
    (lower, starts)
}

/// The full stop of "15. Januar" or "Dr. Lind" ends none.
fn ends_sentence(word: &str, next: &str) -> bool {
    let Some(stem) = word.strip_suffix(['.', '!', '?']) else { return false };
    let is_ordinal = || stem.len() <= 2 && stem.bytes().all(|byte| byte.is_ascii_digit());
    let is_short = || stem.chars().count() <= 2 || quote::ABBREVIATIONS.lists(&stem.to_lowercase());
    let is_month =
        || month::TABLE.0.iter().any(|(_, names)| names.lists(&next.trim_end_matches(['.', ',']).to_lowercase()));
    let is_stop = || {
        !word.ends_with('.')
            || if is_ordinal() {
                !is_month()
            } else {
                !is_short() || stem.eq_ignore_ascii_case("it") || stem == "ab" || stem == "an"
            }
    };
    next.starts_with(char::is_uppercase) && is_stop()
}

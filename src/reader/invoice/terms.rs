//! The due date of an invoice, from its payment terms. A day that only earns a discount is none.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::facts::numbers::{numbers, plain};
use crate::reader::start_of;
use crate::terms::words::payment_terms::DAYS;

const MAX_TERMS: usize = 50;
const MAX_TERM_BYTES: usize = 2000;

pub(super) struct Term {
    pub due: Option<Date>,
    pub has_discount: bool,
    pub words: String,
}

/// Of several instalments the first is due next, and of several discounts the last is nearest to the real date.
pub(super) fn due(terms: &[Term], issued: Option<Date>) -> Option<Date> {
    let terms = || terms.iter().take(MAX_TERMS);
    let is_net = |term: &&Term| !term.has_discount && !term.words.contains('%');
    let in_words = || terms().filter_map(|term| in_words(&plain(start_of(&term.words, MAX_TERM_BYTES)), issued?)).max();
    let given = terms().filter_map(|term| term.due);
    match terms().filter(is_net).filter_map(|term| term.due).min() {
        Some(due) => Some(due),
        None if terms().count() == 1 => given.max().or_else(in_words),
        None => given.max().max(in_words()),
    }
}

/// As in "30 days net by 04.07.2027, 3% within 10 days". XRechnung lists discounts in lines that start with "#".
fn in_words(words: &str, issued: Date) -> Option<Date> {
    let clauses = words.split(['\n', ';']).flat_map(|line| line.split(", ")).map(str::trim);
    let last_day = |clause: &str| {
        let mut days: Vec<_> = dates(clause).filter(|date| *date >= issued).collect();
        if days.is_empty() {
            days.extend(periods(clause).filter_map(|length| issued.checked_add(length.days()).ok()));
        }
        let is_discount = clause.starts_with('#') || clause.contains('%') && days.len() == 1;
        days.into_iter().max().filter(|_| !is_discount)
    };
    clauses.filter_map(last_day).max()
}

fn dates(clause: &str) -> impl Iterator<Item = Date> {
    let words = clause.split(|c: char| !c.is_ascii_digit() && !"./-".contains(c)).map(|word| word.trim_matches('.'));
    words.filter_map(|word| {
        ["%F", "%d.%m.%y", "%d.%m.%Y", "%d/%m/%Y"].iter().find_map(|form| Date::strptime(form, word).ok())
    })
}

/// In days.
fn periods(clause: &str) -> impl Iterator<Item = i16> {
    let periods = numbers(clause).filter(|number| DAYS.lists(&number.next_word().to_lowercase()));
    periods.filter_map(|number| number.text.parse().ok())
}

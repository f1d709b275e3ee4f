//! The bank accounts that a text names: IBANs, and British and American accounts with the number of their bank.

use std::ops::Range;

use super::Stated;
use crate::safe_text::{ascii_digit, iban};
use crate::terms::words::Phrase;
use crate::terms::words::bank::{ACCOUNT, ROUTING_NUMBER, SORT_CODE};

/// Blanks, dashes and line breaks between two characters of an IBAN.
const MAX_GAP: usize = 6;
/// How far before a number its label may start.
const LABEL_BYTES: usize = 40;
/// How far apart a bank's number and the account may stand.
const PAIR_BYTES: usize = 160;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PayeeAccount {
    canonical: String,
    position: Range<usize>,
}

impl PayeeAccount {
    /// Its position is within [`Stated::account`].
    pub fn of_stated(stated: &Stated) -> Option<Self> {
        payee_accounts(stated.account.as_deref()?).into_iter().next()
    }

    /// The same for every way of writing one account: an IBAN without blanks, or a country, a bank and a number.
    /// A British IBAN is given as the sort code and the number in it.
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The last four characters.
    pub fn ending(&self) -> &str {
        self.canonical.get(self.canonical.len().saturating_sub(4)..).unwrap_or_default()
    }

    /// In bytes.
    pub fn position(&self) -> Range<usize> {
        self.position.clone()
    }
}

/// In the order of the text.
pub fn payee_accounts(text: &str) -> Vec<PayeeAccount> {
    let mut accounts: Vec<_> = ibans(text).map(|(position, iban)| (position, canonical(iban))).collect();
    let numbers = digit_runs(text);
    for (at, (place, digits)) in numbers.iter().enumerate() {
        let Some((country, lengths)) = bank(text, place, digits) else { continue };
        let near = [1, -1, 2, -2].into_iter().filter_map(|step| numbers.get(at.checked_add_signed(step)?));
        let mut near = near.filter(|(other, number)| {
            let follows = other.start > place.end && other.start - place.end <= 3;
            lengths.contains(&number.len())
                && other.start.abs_diff(place.start) <= PAIR_BYTES
                && (follows || is_labelled(text, other, ACCOUNT))
        });
        if let Some((other, number)) = near.next() {
            let position = place.start.min(other.start)..place.end.max(other.end);
            accounts.push((position, format!("{country} {digits} {number:0>8}")));
        }
    }
    accounts.sort_by_key(|(position, _)| position.start);
    accounts.into_iter().map(|(position, canonical)| PayeeAccount { canonical, position }).collect()
}

/// Each IBAN with a right checksum, in capitals and without blanks.
pub fn ibans(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.char_indices().filter(|(_, c)| c.is_ascii_alphabetic()).filter_map(|(start, _)| {
        let (before, rest) = text.split_at(start);
        let follows_label =
            || before.get(start.saturating_sub(4)..).is_some_and(|end| end.eq_ignore_ascii_case("iban"));
        let starts_word = !before.ends_with(char::is_alphanumeric) || follows_label();
        let (length, iban) = starts_word.then(|| iban_at(rest))??;
        Some((start..start + length, iban))
    })
}

/// With the bytes that it takes at the start of `text`.
fn iban_at(text: &str) -> Option<(usize, String)> {
    let (mut iban, mut gap, mut length) = (String::new(), 0, None);
    for (at, c) in text.char_indices() {
        let plain = ascii_digit(c).unwrap_or(c);
        if !plain.is_ascii_alphanumeric() {
            gap += 1;
            if gap > MAX_GAP
                || !(c.is_whitespace() || matches!(c, '-' | '.' | '|' | '>' | '·' | '\u{2010}'..='\u{2015}'))
            {
                return None;
            }
            continue;
        }
        if iban.len() < 4 && plain.is_ascii_digit() != (iban.len() >= 2) {
            return None;
        }
        gap = 0;
        iban.push(plain.to_ascii_uppercase());
        if iban.len() == 4 {
            length = Some(iban::official_length(iban.get(..2)?)?);
        }
        if Some(iban.len()) == length {
            let end = at + c.len_utf8();
            // Prose such as "at 10 on Friday morning" has the checksum one time in 97.
            let is_prose = 2 * iban.bytes().filter(u8::is_ascii_digit).count() < iban.len();
            let goes_on = text.get(end..)?.starts_with(|c: char| c.is_ascii_digit());
            return (!is_prose && !goes_on && iban::has_checksum(&iban)).then_some((end, iban));
        }
    }
    None
}

fn canonical(iban: String) -> String {
    match (iban.get(..2), iban.get(8..14), iban.get(14..)) {
        (Some("GB"), Some(sort_code), Some(number)) => format!("GB {sort_code} {number}"),
        _ => iban,
    }
}

/// The digits of each number. Short groups that a dash or a blank parts are one number.
fn digit_runs(text: &str) -> Vec<(Range<usize>, String)> {
    let (mut runs, mut start, mut last_group) = (Vec::<(Range<usize>, String)>::new(), 0, 0);
    for group in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let place = start..start + group.len();
        start = place.end;
        let Some(digits) = text.get(place.clone()).filter(|_| group.iter().all(u8::is_ascii_digit)) else { continue };
        match runs.last_mut() {
            Some((run, earlier))
                if group.len().max(last_group) <= 4
                    && matches!(text.get(run.end..place.start), Some("-" | " " | "–" | "\u{a0}")) =>
            {
                run.end = place.end;
                earlier.push_str(digits);
            }
            _ => runs.push((place, digits.into())),
        }
        last_group = group.len();
    }
    runs
}

/// If this is a bank's number, its country and the lengths of accounts there.
fn bank(text: &str, place: &Range<usize>, digits: &str) -> Option<(&'static str, Range<usize>)> {
    let weighted = digits.bytes().zip([3, 7, 1].repeat(3)).map(|(digit, weight)| u32::from(digit - b'0') * weight);
    match digits.len() {
        6 if is_labelled(text, place, SORT_CODE) => Some(("GB", 7..9)),
        9 if weighted.sum::<u32>() % 10 == 0 && is_labelled(text, place, ROUTING_NUMBER) => Some(("US", 4..18)),
        _ => None,
    }
}

/// Whether one of `labels` stands between this number and the one before it.
fn is_labelled(text: &str, place: &Range<usize>, labels: Phrase) -> bool {
    let before = text.get(text.ceil_char_boundary(place.start.saturating_sub(LABEL_BYTES))..place.start);
    let before = before.and_then(|before| before.rsplit(|c: char| c.is_ascii_digit()).next()).unwrap_or_default();
    before.to_lowercase().split(|c: char| !c.is_alphabetic() && c != '/').any(|word| labels.lists(word))
}

//! Finds the sums of money in a text. A number is none without its currency.

use std::ops::Range;

use super::Money;
use super::numbers::{Number, numbers};
use super::passage::Passage;
use crate::terms::words::currency;

/// ISO 4217, as far as they are no words too.
const CODES: &str =
    "eur usd gbp chf jpy cad aud nzd sek nok dkk pln czk huf ron bgn inr cny brl mxn zar sgd hkd ils aed isk uah";
const SIGNS: [(&str, &str); 14] = [
    ("us$", "usd"),
    ("ca$", "cad"),
    ("c$", "cad"),
    ("au$", "aud"),
    ("a$", "aud"),
    ("nz$", "nzd"),
    ("r$", "brl"),
    ("$", "usd"),
    ("€", "eur"),
    ("£", "gbp"),
    ("¥", "jpy"),
    ("₹", "inr"),
    ("₪", "ils"),
    ("₴", "uah"),
];

#[derive(Debug, Clone)]
pub struct Sum {
    pub place: Range<usize>,
    pub money: Money,
    /// Whether its currency stands only elsewhere in the text, as in the head of a table.
    pub is_bare: bool,
    pub is_negative: bool,
}

pub fn find(passage: &Passage) -> Vec<Sum> {
    let text = passage.text.as_str();
    let mut named: Vec<_> = text
        .split(|c: char| !c.is_alphabetic() && !"€$£¥₹".contains(c))
        .filter(|word| word.len() <= 4)
        .filter_map(code_of)
        .collect();
    named.sort_unstable();
    named.dedup();
    let only = named.first().filter(|_| named.len() == 1).copied();
    let mut sums: Vec<Sum> = Vec::new();
    for number in numbers(text) {
        let taken = sums.last().filter(|last| !last.is_bare).map_or(0, |last| last.place.end);
        sums.extend(read(number, text, taken, only));
    }
    sums
}

fn code_of(word: &str) -> Option<&'static str> {
    let is_word = |(name, _): &&(&str, &str)| *name == word;
    let spelled = || currency::TABLE.0.iter().find(|(_, words)| words.lists(word)).map(|(code, _)| *code);
    let listed = || CODES.split(' ').find(|code| *code == word);
    SIGNS
        .iter()
        .find(is_word)
        .map(|(_, code)| *code)
        .or_else(|| (!word.is_empty()).then(|| listed().or_else(spelled))?)
}

/// The currency at the start of `text`, and its length with the blank before it.
fn currency_after(text: &str) -> Option<(&'static str, usize)> {
    let rest = text.trim_prefix(" ").trim_prefix("| ");
    let sign = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)).map(|(sign, _)| *sign);
    let word = sign.or_else(|| rest.split(|c: char| !c.is_alphabetic()).next())?;
    Some((code_of(word)?, text.len() - rest.len() + word.len()))
}

/// The same at its end.
fn currency_before(text: &str) -> Option<(&'static str, usize)> {
    let rest = text.trim_suffix("-").trim_suffix(" ").trim_suffix(" |").trim_suffix([':', ')', '.']);
    let sign = SIGNS.iter().find(|(sign, _)| rest.ends_with(sign)).map(|(sign, _)| *sign);
    let word = sign.or_else(|| rest.rsplit(|c: char| !c.is_alphabetic()).next())?;
    Some((code_of(word)?, text.len() - rest.len() + word.len()))
}

/// A currency that ends before `taken` belongs to the sum before.
fn read(number: Number, text: &str, taken: usize, only: Option<&'static str>) -> Option<Sum> {
    let (mut start, mut end) = (number.before.len(), text.len() - number.after.len());
    if start < taken || number.is_date() || number.after.trim_prefix(" ").starts_with('%') {
        return None;
    }
    // "1 234,50"
    let is_thousands = |before: &str| {
        let earlier = before.strip_suffix(' ')?;
        let outside = earlier.trim_end_matches(|c: char| c.is_ascii_digit());
        ((1..=3).contains(&(earlier.len() - outside.len()))
            && !outside.ends_with(['.', ',', '/', '-', ':'])
            && !outside.ends_with(char::is_alphabetic))
        .then_some(outside.len())
    };
    let has_three =
        |at: usize| text.get(at..).is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() == 3);
    if number.after.starts_with(' ') && number.text.len() <= 3 && has_three(end + 1) {
        return None;
    }
    while let Some(earlier) = is_thousands(text.get(..start)?).filter(|_| has_three(start) && end - start < 14) {
        start = earlier;
    }
    let decimal = decimal(&text.get(start..end)?.replace(' ', ""))?;
    end += [",--", ",-", ".--", ".-"].iter().find(|dash| number.after.starts_with(**dash)).map_or(0, |dash| dash.len());
    let (before, after) = (text.get(..start)?, text.get(end..)?);
    let opening = currency_before(before).filter(|(_, length)| start - length >= taken);
    // In "2 x €5" the sign is the second number's, and in "$5 CAD" the code says which dollar.
    let is_next_numbers = |length: usize| {
        after.starts_with(' ') && after.get(length..).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let closing = currency_after(after).filter(|(code, length)| {
        !is_next_numbers(*length) && opening.is_none_or(|(own, _)| own == "usd" && code.ends_with('d'))
    });
    let is_scaled = after.trim_prefix(" ").starts_with(char::is_alphabetic) && number.is_scaled();
    let has_cents = decimal.rsplit_once('.').is_some_and(|(_, cents)| cents.len() == 2);
    let code = closing.or(opening).map(|(code, _)| code).or(only.filter(|_| has_cents)).filter(|_| !is_scaled)?;
    let place = start - opening.map_or(0, |(_, length)| length)..end + closing.map_or(0, |(_, length)| length);
    let is_negative =
        [start, place.start].iter().any(|at| text.get(..*at).is_some_and(|before| before.ends_with(['-', '−'])));
    Some(Sum { place, money: Money::of_decimal(&decimal, code)?, is_bare: opening.or(closing).is_none(), is_negative })
}

/// With a point, and no marks for thousands. Money has at most two decimals, so 1.234 is over a thousand.
fn decimal(written: &str) -> Option<String> {
    let (whole, cents) = written.rsplit_once(['.', ',']).filter(|(_, cents)| cents.len() <= 2).unwrap_or((written, ""));
    let mut groups = whole.split(['.', ',', '\'']);
    let is_grouped =
        groups.next().is_some() && groups.next_back().is_none_or(|last| last.len() == 3 && !whole.starts_with('0'));
    (is_grouped && whole.len() < 14).then(|| format!("{}.{cents}", whole.replace(['.', ',', '\''], "")))
}

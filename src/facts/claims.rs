//! The amounts and long numbers that a text asserts, and every value that a text can be read to hold.

use std::collections::HashSet;

use super::numbers::{Number, Value, numbers, plain};
use crate::terms::Language;

/// Years, times and counts are shorter, and a model may rightly work them out.
const LONG_DIGITS: usize = 5;
/// A reference number is written in at most this many groups.
const MAX_GROUPS: usize = 10;

/// A number, or several that are written as one, such as 302-1234567 or 1 234,50.
pub struct Claim {
    /// Alternative readings of the whole.
    values: Vec<Value>,
    /// Failing those, the readings of each part that matters.
    parts: Vec<Vec<Value>>,
}

impl Claim {
    pub fn all_in(text: &str) -> Vec<Self> {
        chains(&numbers(&plain(text)).collect::<Vec<_>>()).filter_map(claim).collect()
    }

    pub fn is_among(&self, known: &HashSet<Value>) -> bool {
        let is_known = |values: &Vec<Value>| values.iter().any(|value| known.contains(value));
        is_known(&self.values) || self.parts.iter().all(is_known)
    }
}

/// Of the numbers that are written in digits.
pub fn values_in(text: &str) -> HashSet<Value> {
    let text = plain(text);
    let all: Vec<_> = numbers(&text).collect();
    let mut known: HashSet<_> = all.windows(2).filter_map(units_and_cents).collect();
    for chain in chains(&all) {
        for start in 0..chain.len() {
            let ends = start + 1..=chain.len().min(start + MAX_GROUPS);
            known.extend(ends.filter_map(|end| chain.get(start..end)).flat_map(readings));
        }
    }
    for number in &all {
        known.extend(number.values());
        if number.values().is_empty() {
            known.extend(number.groups().map(|group| Value::new(group, "")));
        }
    }
    known
}

/// Of those that are spelled out too, which takes longer.
pub fn spelled_values_in(text: &str) -> HashSet<Value> {
    let languages = Language::all().filter_map(|language| text2num::get_interpreter_for(language.code()));
    languages.flat_map(|language| values_in(&text2num::replace_numbers_in_text(text, &language, 0.0))).collect()
}

fn gap<'a>(left: &Number<'a>, right: &Number<'a>) -> &'a str {
    left.after.get(..left.after.len() - right.text.len() - right.after.len()).unwrap_or_default()
}

fn chains<'a, 'b>(numbers: &'b [Number<'a>]) -> impl Iterator<Item = &'b [Number<'a>]> {
    numbers.chunk_by(|left, right| matches!(gap(left, right), " " | "-" | "/"))
}

/// What consecutive numbers mean when they are read as one.
fn readings(chain: &[Number]) -> Vec<Value> {
    let (Some(first), Some(last)) = (chain.first(), chain.last()) else { return Vec::new() };
    let text: String = chain.iter().map(|number| number.text).collect();
    let joined = Number { before: first.before, text: &text, after: last.after };
    let mut values = joined.scaled_values();
    if values.is_empty() {
        values.push(Value::new(&joined.groups().collect::<String>(), ""));
    }
    values
}

fn claim(chain: &[Number]) -> Option<Claim> {
    let is_thousands = |pair: &[Number]| match pair {
        [left, right] => gap(left, right) == " " && left.text.len() <= 3 && right.sizes().first() == Some(&3),
        _ => false,
    };
    let digits: usize = chain.iter().flat_map(Number::sizes).sum();
    // Three or more groups that are too long for a date and a time are one reference number.
    let is_one = chain.len() > 1
        && (chain.windows(2).all(is_thousands) || (chain.len() > 2 && chain.iter().all(|part| part.text.len() > 2)));
    let matters = |number: &&Number| is_checked(number) || (is_one && digits >= LONG_DIGITS);
    let parts: Vec<_> = chain.iter().filter(matters).map(|number| readings(std::slice::from_ref(number))).collect();
    (!parts.is_empty()).then(|| Claim { values: readings(chain), parts })
}

fn is_checked(number: &Number) -> bool {
    if number.is_date() {
        return false;
    }
    let groups: Vec<u64> = number.groups().map(|group| group.parse().unwrap_or(u64::MAX)).collect();
    let sizes = number.sizes();
    // 14.30 and 15.01 can be a time and a date, and 01.2027 a month.
    let is_price = matches!((groups.as_slice(), sizes.as_slice()), ([32..=u64::MAX, _] | [_, 60..=99], [_, 2]));
    let is_month = matches!(groups.as_slice(), [1..=12, 1900..=2100]);
    number.is_amount() || is_price || (sizes.iter().sum::<usize>() >= LONG_DIGITS && !is_month)
}

/// "89 euros and 90 cents", "89€90", or cents that were set in small type.
fn units_and_cents(pair: &[Number]) -> Option<Value> {
    let [units, cents] = pair else { return None };
    let is_close = gap(units, cents).len() <= " dollars and ".len() && (units.is_amount() || cents.is_amount());
    (is_close && cents.sizes() == [2]).then(|| Value::new(&units.groups().collect::<String>(), cents.text))
}

//! Amounts and long numbers in a summary must occur in the mail, in some spelling of the same value.

use crate::facts::number_words::spelled_numbers;
use crate::facts::numbers::{Number, Value, numbers, plain};
use crate::model::Letter;

/// Years, times and counts are shorter, and a model may rightly work them out.
const LONG_DIGITS: usize = 5;
/// A reference number is written in at most this many groups.
const MAX_GROUPS: usize = 10;

/// A number in the summary, or several that are written as one, such as 302-1234567 or 1 234,50.
struct Claim {
    /// Alternative readings of the whole.
    values: Vec<Value>,
    /// Failing those, the readings of each part that matters.
    parts: Vec<Vec<Value>>,
}

pub fn is_grounded(summary: &str, letter: &Letter) -> bool {
    let summary = plain(summary);
    let claims: Vec<Claim> = chains(&numbers(&summary).collect::<Vec<_>>()).filter_map(claim).collect();
    if claims.is_empty() {
        return true;
    }
    let mail = plain(&letter.whole());
    let mut known = std::collections::HashSet::new();
    let is_met = |known: &std::collections::HashSet<Value>| {
        let is_known = |values: &Vec<Value>| values.iter().any(|value| known.contains(value));
        claims.iter().all(|claim| is_known(&claim.values) || claim.parts.iter().all(is_known))
    };
    let all: Vec<_> = numbers(&mail).collect();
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
    known.extend(all.windows(2).filter_map(units_and_cents));
    is_met(&known) || {
        known.extend(spelled_numbers(&mail).iter().map(|number| Value::new(&number.to_string(), "")));
        is_met(&known)
    }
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

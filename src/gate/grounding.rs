//! Amounts, long numbers and dates in a reply must occur in the mail, in some spelling of the same value.

use crate::facts::claims::{Claim, spelled_values_in, values_in};
use crate::facts::{Pointed, Reading};
use crate::model::Letter;

/// More than this is no date and no sum.
const POINTER_BYTES: usize = 100;

pub fn is_grounded(summary: &str, letter: &Letter) -> bool {
    let claims = Claim::all_in(summary);
    let are_among = |values| claims.iter().all(|claim| claim.is_among(&values));
    let has_numbers =
        claims.is_empty() || are_among(values_in(&letter.whole())) || are_among(spelled_values_in(&letter.whole()));
    let has_dates = |today| {
        let said = Reading::of_words(summary, today);
        !said.has_calendar_date() || Reading::of_words(&letter.whole(), today).has_dates_of(&said)
    };
    has_numbers && letter.arrived().is_none_or(has_dates)
}

/// The model points, and code computes. Words that mean no value of the mail's are dropped.
pub fn pointed(due: &str, amount: &str, letter: &Letter) -> Pointed {
    let [due, amount] =
        [due, amount].map(|words| Some(words.trim()).filter(|words| (1..POINTER_BYTES).contains(&words.len())));
    let Some(mail) = due.or(amount).and_then(|_| letter.reading()) else { return Pointed::default() };
    Pointed {
        due: due.and_then(|words| mail.pointed_date(words)),
        amount: amount.and_then(|words| mail.pointed_sum(words)),
    }
}

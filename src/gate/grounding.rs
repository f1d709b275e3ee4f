//! Amounts and long numbers in a summary must occur in the mail, in some spelling of the same value.

use crate::facts::claims::{Claim, spelled_values_in, values_in};
use crate::model::Letter;

pub fn is_grounded(summary: &str, letter: &Letter) -> bool {
    let claims = Claim::all_in(summary);
    let are_among = |values| claims.iter().all(|claim| claim.is_among(&values));
    claims.is_empty() || are_among(values_in(&letter.whole())) || are_among(spelled_values_in(&letter.whole()))
}

//! How much one sentence could matter to its reader.

use jiff::civil::Date;

use super::passage::{Cue, Passage};
use super::{dates, sums};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Import {
    /// A date or a sum, with words that make it the reader's business.
    Obligation,
    Request,
    /// A date or a sum, such as a price.
    Mention,
    None,
}

impl Import {
    pub fn of(sentence: &str, today: Date) -> Self {
        use Cue::*;
        let passage = Passage::new(sentence);
        let has = |cues: &[Cue]| passage.hits().iter().any(|(cue, _)| cues.contains(cue));
        let has_date = !dates::find(&passage, today).is_empty();
        let has_sum = sums::find(&passage).iter().any(|sum| !sum.is_bare);
        let binds_a_date = has_date && has(&[Request, By, DueLabel, DueAfter, Appointment, CalledOff, Debit, Concern]);
        let binds_a_sum = has_sum && has(&[Pay, Payable, Total, Charged, Bill, Debit, Refund, Concern]);
        if binds_a_date || binds_a_sum {
            Self::Obligation
        } else if has(&[Plea]) {
            Self::Request
        } else if has_date || has_sum {
            Self::Mention
        } else {
            Self::None
        }
    }
}

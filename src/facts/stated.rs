//! What a part of a mail that is made for programs says, so that no wording has to be read.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Money;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    EInvoice,
    PaymentCode,
    Invitation,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stated {
    pub source: Source,
    /// The day by which the owner must pay, or that of the appointment in the owner's zone.
    pub due: Option<Date>,
    /// What is left to pay.
    pub amount: Option<Money>,
    /// The payee's account, as it is written.
    pub account: Option<String>,
    /// The invoice's number, or the event's UID.
    pub reference: Option<String>,
    /// Whether nothing is left for the owner to do: a direct debit, a credit note, a paid bill, a cancelled event.
    pub is_settled: bool,
}

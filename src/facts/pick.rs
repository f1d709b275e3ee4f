//! What one mail asks of the owner, by when, and for how much.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Money, Source, Stated};

/// Holds no text of the mail but its reference numbers. Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The day by which the owner must act, or of an appointment: not that of a direct debit, a refund or an offer.
    pub due: Option<Date>,
    pub amount: Option<Money>,
    /// The owner is asked to pay, sign, reply or confirm.
    pub must_act: bool,
    /// The owner is asked to pay.
    pub is_bill: bool,
    pub is_appointment: bool,
    /// Says that the matter is paid, cancelled or delivered.
    pub settles: bool,
    invoices: Vec<String>,
    other_references: Vec<String>,
}

impl Facts {
    pub fn of_stated(stated: &[Stated]) -> Self {
        let Some(stated) = stated.first() else { return Self::default() };
        let (is_open, is_event) = (!stated.is_settled, stated.source == Source::Invitation);
        let references = Vec::from_iter(stated.reference.clone());
        let (invoices, other_references) = if is_event { (Vec::new(), references) } else { (references, Vec::new()) };
        Self {
            due: stated.due.filter(|_| is_open),
            amount: stated.amount,
            must_act: is_open && !is_event,
            is_bill: is_open && !is_event,
            is_appointment: is_open && is_event,
            settles: !is_open,
            invoices,
            other_references,
        }
    }

    /// What tells that two mails are one matter: invoice, order, tracking and booking numbers, and an event's UID.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        self.invoices.iter().chain(&self.other_references).map(String::as_str)
    }

    pub fn invoices(&self) -> &[String] {
        &self.invoices
    }
}

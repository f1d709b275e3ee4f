//! What one mail asks of the owner, by when, and for how much.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::amount::Weight;
use super::deadline::Role;
use super::passage::Cue;
use super::{Money, Reading, Source, Stated};

const MOST_REFERENCES: usize = 8;
const REFERENCE_BYTES: usize = 200;

/// Holds no text of the mail but its reference numbers. Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The day by which the owner must act, or of an appointment: not that of a direct debit, a refund or an offer.
    pub due: Option<Date>,
    pub amount: Option<Money>,
    /// The owner is asked to pay, or to do something by a date.
    pub must_act: bool,
    pub is_bill: bool,
    pub is_appointment: bool,
    /// Says that the matter is paid, cancelled or delivered.
    pub settles: bool,
    pub names_a_sum: bool,
    /// Whether the mail labels them so plainly that no model overrules them.
    is_due_plain: bool,
    is_amount_plain: bool,
    invoices: Vec<String>,
    other_references: Vec<String>,
}

/// The values that a model has pointed at, and that the mail has.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pointed {
    pub due: Option<Date>,
    pub amount: Option<Money>,
}

impl Facts {
    /// What is made for programs beats what the words say.
    pub fn new(reading: &Reading, stated: &[Stated]) -> Self {
        let (due, amount) = (reading.due(), reading.amount());
        let is_bill = reading.asks_for_payment() && amount.is_some();
        let mut facts = Self {
            due: due.map(|(_, it)| it.date),
            amount: amount.map(|(_, it)| it.money),
            must_act: is_bill || due.is_some_and(|(role, _)| !matches!(role, Role::Appointment(_))),
            is_bill,
            is_appointment: !is_bill && due.is_some_and(|(role, _)| matches!(role, Role::Appointment(_))),
            settles: reading.is_settled() && due.is_none(),
            names_a_sum: reading.names_a_sum(),
            is_due_plain: due.is_some_and(|(role, _)| role == Role::Labelled),
            is_amount_plain: amount.is_some_and(|(weight, _)| weight >= Weight::Total),
            invoices: reading.references(Cue::InvoiceLabel),
            other_references: reading.references(Cue::ReferenceLabel),
        };
        // Of several events, the next.
        let rank =
            |it: &&Stated| (it.source as u8, it.is_settled, it.due.is_none_or(|due| due < reading.today), it.due);
        stated.iter().min_by_key(rank).into_iter().for_each(|stated| facts.take(stated, reading.today));
        facts
    }

    fn take(&mut self, stated: &Stated, today: Date) {
        let (is_open, is_event) = (!stated.is_settled, stated.source == Source::Invitation);
        let due = match stated.due {
            due if is_event => due.filter(|due| *due >= today),
            due => due.or(self.due),
        };
        // An invoice that is collected still names its day, but leaves nothing to do.
        self.due = due.filter(|_| is_open);
        self.is_due_plain |= stated.due.is_some() || !is_open;
        self.amount = stated.amount.or(self.amount);
        self.is_amount_plain |= stated.amount.is_some();
        (self.is_bill, self.must_act) = (is_open && !is_event, is_open && !is_event);
        (self.is_appointment, self.settles) = (is_open && is_event, !is_open);
        let references = if is_event { &mut self.other_references } else { &mut self.invoices };
        let is_number = |_: &&String| stated.source != Source::PaymentCode;
        references.extend(stated.reference.as_ref().filter(is_number).map(|reference| reference.to_uppercase()));
    }

    /// `None` if the model adds nothing.
    pub fn with(&self, pointed: Pointed) -> Option<Self> {
        let due = pointed.due.filter(|_| !self.is_due_plain).or(self.due);
        let amount = pointed.amount.filter(|_| !self.is_amount_plain).or(self.amount);
        let is_appointment = self.is_appointment && due == self.due;
        Some(Self { due, amount, is_appointment, ..self.clone() }).filter(|facts| facts != self)
    }

    /// The worker does so before it replies, and the parent again.
    pub fn bound(&mut self) {
        for references in [&mut self.invoices, &mut self.other_references] {
            references.retain(|reference| reference.len() <= REFERENCE_BYTES);
            references.dedup();
            references.truncate(MOST_REFERENCES);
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

//! Tells by the words nearby which of a mail's sums is the one to pay, or that was paid.

use super::passage::Cue;
use super::reading::Reading;
use super::sums::Sum;

/// A word such as "VAT" or "was" reaches no further.
const PART_BYTES: usize = 28;

/// The surest sorts last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Tax, postage, a price for each, an earlier bill, a refund.
    Part,
    Unknown,
    /// Its sentence speaks of a bill or a fee.
    Billed,
    /// Its sentence asks for a payment, or tells of one.
    Paid,
    Total,
    Payable,
}

impl Reading {
    pub(super) fn weight(&self, index: usize, it: &Sum) -> Weight {
        let passage = &self.passage;
        let sentence = passage.sentence(it.place.start);
        let neighbour =
            |step| index.checked_add_signed(step).and_then(|other| self.sums.get(other)).map(|other| &other.place);
        let lead = neighbour(-1).map_or(0, |last| last.end).max(sentence.start).max(it.place.start.saturating_sub(60))
            ..it.place.start;
        let next = neighbour(1).map_or(usize::MAX, |next| next.start).min(sentence.end);
        let is_last = next == sentence.end;
        // The nearest label counts, and of two that end together the longer: "total net" is a part, "incl. VAT" nothing.
        let labels =
            |range| passage.hits_in(range).filter(|(cue, _)| matches!(cue, Cue::Payable | Cue::Total | Cue::Part));
        let label = |range| labels(range).max_by_key(|(_, hit)| (hit.end, hit.len())).map(|(cue, _)| *cue);
        let is_near = |cue: &Cue| {
            *cue != Cue::Part || passage.has(Cue::Part, lead.start.max(lead.end.saturating_sub(PART_BYTES))..lead.end)
        };
        let label = label(lead.clone()).filter(is_near).or_else(|| label(passage.column_heading(it.place.start)?));
        let closing = |cue| {
            passage.after(it.place.end, |found| found == cue).filter(|(_, hit)| {
                is_last
                    || passage
                        .get(hit.end..next)
                        .trim_start()
                        .starts_with(|c: char| !c.is_ascii_digit() && c != ':' && c != '|')
                        && next > hit.end + 2
            })
        };
        let in_sentence = |cue| passage.has(cue, sentence.clone());
        let is_in_brackets =
            passage.get(sentence.start..it.place.start).rsplit(')').next().is_some_and(|open| open.contains('('));
        match label {
            _ if it.is_negative || in_sentence(Cue::Refund) && !in_sentence(Cue::Request) => Weight::Part,
            Some(Cue::Payable) => Weight::Payable,
            _ if closing(Cue::Payable).is_some() && !it.is_bare => Weight::Payable,
            Some(Cue::Total) => Weight::Total,
            _ if it.is_bare => Weight::Part,
            _ if closing(Cue::Total).is_some() => Weight::Total,
            _ if closing(Cue::PartAfter).is_some() => Weight::Part,
            Some(_)
                if !passage.hits_in(lead).any(|(cue, hit)| {
                    matches!(cue, Cue::Pay | Cue::Charged) && !passage.has(Cue::Part, hit.start..it.place.start)
                }) =>
            {
                Weight::Part
            }
            _ if (in_sentence(Cue::Pay) || in_sentence(Cue::Charged) || in_sentence(Cue::Debit)) && !is_in_brackets => {
                Weight::Paid
            }
            _ if in_sentence(Cue::Bill) => Weight::Billed,
            _ => Weight::Unknown,
        }
    }

    /// `None` if the mail is about no payment, or two sums are equally likely.
    pub(super) fn amount(&self) -> Option<(Weight, &Sum)> {
        let passage = &self.passage;
        let mut weights: Vec<_> =
            self.sums.iter().enumerate().map(|(index, it)| (self.weight(index, it), it)).collect();
        weights.retain(|(weight, it)| !self.is_news(it.place.start, *weight >= Weight::Total));
        let best = weights.iter().map(|(weight, _)| *weight).max()?;
        let mut rivals = weights.iter().filter(|(weight, _)| *weight == best).map(|(_, it)| *it);
        let is_paying =
            self.asks_for_payment() || passage.has_anywhere(Cue::Charged) || passage.has_anywhere(Cue::Debit);
        let is_refund = passage.has(Cue::Refund, self.subject.clone()) && !self.asks_for_payment();
        let is_billed = is_paying || passage.has(Cue::Bill, self.subject.clone()) || self.due().is_some();
        let chosen = match best {
            _ if self.is_offer() || is_refund => None,
            // Invoices add up downwards, to the sum with tax.
            Weight::Payable => rivals.next_back(),
            Weight::Total => rivals
                .filter(|it| it.money.is_like(self.sums.iter().find(|it| !it.is_bare).unwrap_or(it).money))
                .max_by_key(|it| it.money.hundredths()),
            Weight::Paid => rivals.next(),
            Weight::Billed if is_billed => rivals.next(),
            Weight::Unknown if self.asks_for_payment() => {
                rivals.next().filter(|first| rivals.all(|other| other.money == first.money))
            }
            _ => None,
        };
        chosen.filter(|it| it.money.hundredths() > 0).map(|it| (best, it))
    }
}

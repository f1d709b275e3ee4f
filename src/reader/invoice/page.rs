//! Compares what a bank's program would pay, by an embedded invoice or a payment code, with what a person approves.
//!
//! A page that is silent contradicts nothing, and nor does one of which a part is missing or may be misread.

use std::collections::HashSet;

use super::squash;
use crate::facts::numbers::{Number, Value, numbers, plain};
use crate::facts::{Money, ibans};
use crate::reader::document::Document;
use crate::reader::picture::Code;
use crate::safe_text::iban::official_length;

/// A page with so many amounts in cents writes its total so too, and its other numbers are none.
const AMOUNTS_IN_CENTS: usize = 3;
/// An IBAN, in fours.
const MAX_GROUPS: usize = 9;

pub(in crate::reader) struct Page<'d> {
    document: &'d Document,
    text: String,
}

impl<'d> Page<'d> {
    pub fn of(document: &'d Document) -> Option<Self> {
        (!document.is_recognised && !document.is_cut).then(|| Self { document, text: plain(&document.visible) })
    }

    /// The embedded value, and for an account the visible one too.
    pub fn contradiction(&self) -> Option<String> {
        let Document { invoice, codes, .. } = self.document;
        // Programs pay into the first account that they can.
        let of_invoice = invoice.iter().filter_map(|invoice| invoice.accounts.iter().find(|account| is_iban(account)));
        let of_codes = codes.iter().filter_map(|code| match code {
            Code::Payment { account, .. } => Some(account),
            Code::Link { .. } => None,
        });
        of_invoice.chain(of_codes).find_map(|account| self.other_account(account)).or_else(|| self.other_amount())
    }

    fn other_account(&self, embedded: &str) -> Option<String> {
        if squash(&self.text).contains(embedded) {
            return None;
        }
        let words: Vec<_> =
            self.text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let in_fours = |start: usize| {
            let groups = words.iter().skip(start).take(MAX_GROUPS).take_while(|group| group.len() <= 4);
            let mut joined = groups.scan(String::new(), |joined, group| {
                joined.push_str(group);
                Some(joined.clone())
            });
            joined.find(|joined| is_iban(joined))
        };
        let shown = (ibans(&self.text).next().map(|(_, iban)| iban))
            .or_else(|| words.iter().find(|word| is_iban(word)).map(|word| word.to_string()))
            .or_else(|| (0..words.len()).find_map(in_fours))?;
        let end = |account: &str| account.get(account.len().saturating_sub(4)..).unwrap_or_default().to_owned();
        Some(format!("…{} ≠ …{}", end(embedded), end(&shown)))
    }

    fn other_amount(&self) -> Option<String> {
        let Document { invoice, has_gaps, has_unread_text, .. } = self.document;
        let invoice = invoice.as_ref().filter(|_| !has_gaps && !has_unread_text)?;
        let has_cents = |number: &Number| matches!(number.sizes()[..], [_, .., 2]) && !number.is_date();
        let in_cents =
            numbers(&self.text).filter(|number| has_cents(number) && !number.after.trim_start().starts_with('%'));
        let in_cents = in_cents.count();
        let is_amount = |number: &Number| has_cents(number) || number.is_amount();
        let amounts = numbers(&self.text).filter(|number| in_cents < AMOUNTS_IN_CENTS || is_amount(number));
        let shown: HashSet<_> = amounts.flat_map(readings).collect();
        let is_shown = |money: Money| {
            money.amount().split_once('.').is_some_and(|(units, cents)| shown.contains(&Value::new(units, cents)))
        };
        let is_silent = in_cents == 0 && !numbers(&self.text).any(|number| number.is_amount());
        let agrees = is_silent || is_shown(invoice.payable) || invoice.total.is_some_and(is_shown);
        (!agrees).then(|| format!("{} {}", invoice.payable.amount(), invoice.payable.currency()))
    }
}

/// Alone, and with the thousands that blanks may have parted from it.
fn readings(number: Number) -> Vec<Value> {
    let (mut values, mut text, mut before) = (number.values(), number.text.to_owned(), number.before);
    for _ in 0..3 {
        let Some(rest) = before.strip_suffix(' ') else { break };
        before = rest.trim_end_matches(|c: char| c.is_ascii_digit());
        text.insert_str(0, rest.get(before.len()..).unwrap_or_default());
        values.extend(Number { text: &text, ..number }.values());
    }
    values
}

/// By its shape, since an account that was tampered with need not have its checksum right.
pub(super) fn is_iban(account: &str) -> bool {
    let digits = account.bytes().filter(u8::is_ascii_digit).count();
    matches!(account.as_bytes(), [_, _, b'0'..=b'9', b'0'..=b'9', ..])
        && account.get(..2).and_then(official_length) == Some(account.len())
        && 3 * digits >= 2 * account.len() - 4
}

//! E-invoices (EN 16931): XRechnung and Peppol as UBL or CII, and the CII inside a ZUGFeRD or Factur-X PDF.

mod page;
mod syntax;
mod terms;

use jiff::civil::Date;

use super::{start_of, xml};
use crate::facts::{Money, Source, Stated};
pub(super) use page::Page;

/// A payee's name in a transfer has no more.
const NAME_BYTES: usize = 70;
const NUMBER_BYTES: usize = 40;
const MAX_ACCOUNTS: usize = 5;
const MAX_ITEMS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Payment {
    ByOwner,
    DirectDebit,
    /// The money goes the other way.
    Credit,
}

pub(super) struct Invoice {
    payee: Option<String>,
    number: Option<String>,
    payable: Money,
    /// What is payable and what was paid before, together.
    total: Option<Money>,
    payment: Payment,
    due: Option<Date>,
    accounts: Vec<String>,
    /// The first things that are charged for.
    items: Option<String>,
    /// Its notes, names and comments, to be screened.
    pub prose: String,
}

impl Invoice {
    /// `None` if this is other XML, or names no amount.
    pub fn read(bytes: &[u8], charset: Option<&str>) -> Option<Self> {
        let text = xml::decode(bytes, charset);
        let document = xml::parse(&text)?;
        let fields = syntax::fields(document.root_element())?;

        let money = |hundredths: i64| {
            let hundredths = hundredths.unsigned_abs();
            Money::of_decimal(&format!("{}.{:02}", hundredths / 100, hundredths % 100), &fields.currency)
        };
        let payment = match () {
            () if fields.is_credit || fields.payable < 0 => Payment::Credit,
            () if fields.is_direct_debit => Payment::DirectDebit,
            () => Payment::ByOwner,
        };
        let line =
            |text: &str, bytes| start_of(&text.split_whitespace().collect::<Vec<_>>().join(" "), bytes).to_owned();
        let mut accounts: Vec<_> = fields.accounts.iter().map(|account| squash(account)).collect();
        accounts.retain(|account| (1..=NUMBER_BYTES).contains(&account.len()) && payment == Payment::ByOwner);
        accounts.dedup();
        accounts.truncate(MAX_ACCOUNTS);
        let items: Vec<_> = fields.items.iter().take(MAX_ITEMS).map(|item| line(item, NAME_BYTES)).collect();
        let is_file = |node: &xml::Node| node.parent().is_some_and(|outer| xml::name(outer).ends_with("BinaryObject"));
        let texts = document.descendants().filter(|node| !node.is_element() && !is_file(node));
        let texts = texts.filter_map(|node| node.text());
        Some(Self {
            payee: fields.payee.as_deref().map(|payee| line(payee, NAME_BYTES)),
            number: fields.number.as_deref().map(|number| line(number, NUMBER_BYTES)),
            payable: money(fields.payable)?,
            total: fields.total.filter(|total| total.unsigned_abs() >= fields.payable.unsigned_abs()).and_then(money),
            payment,
            due: terms::due(&fields.terms, fields.issued).filter(|_| fields.payable != 0),
            accounts,
            items: (!items.is_empty()).then(|| items.join("; ")),
            prose: texts.map(str::trim).filter(|text| text.contains(' ')).collect::<Vec<_>>().join("\n"),
        })
    }

    pub fn stated(&self) -> Stated {
        let is_settled = self.payment != Payment::ByOwner || self.payable.amount() == "0.00";
        Stated {
            source: Source::EInvoice,
            due: self.due.filter(|_| !is_settled),
            amount: Some(self.payable),
            account: self.accounts.first().cloned(),
            reference: self.number.clone(),
            is_settled,
        }
    }

    /// For the prompt. An invoice inside a PDF is not seen, so it may use only the words that its `page` has too.
    pub fn describe(&self, page: Option<&str>) -> String {
        let page = page.map(squash);
        let is_seen = |text: &&String| {
            let is_plain = text.chars().all(|c| c.is_alphanumeric() || " .,&-_/'+()[]".contains(c));
            page.as_ref().is_none_or(|page| is_plain && page.contains(&squash(text)))
        };
        let (title, party, amount, date) = match self.payment {
            Payment::ByOwner => ("[E-invoice]", "Payee", "Amount payable", Some("Due date")),
            Payment::DirectDebit => ("[E-invoice, paid by direct debit]", "Payee", "Amount", Some("Direct debit on")),
            Payment::Credit => ("[Credit note, nothing to pay]", "Seller", "Amount credited", None),
        };
        let accounts = self.accounts.iter().filter(|account| is_seen(account) || page::is_iban(account));
        let lines = [
            Some(party).zip(self.payee.as_ref().filter(is_seen).cloned()),
            Some("Invoice number").zip(self.number.as_ref().filter(is_seen).cloned()),
            Some("For").zip(self.items.clone().filter(|_| page.is_none())),
            Some((amount, format!("{} {}", self.payable.amount(), self.payable.currency()))),
            date.zip(self.due.map(|due| due.to_string())),
        ];
        let lines = lines.into_iter().flatten().chain(accounts.map(|account| ("Account", account.clone())));
        lines.fold(title.into(), |text, (label, value)| format!("{text}\n{label}: {value}"))
    }
}

/// Letters and digits alone, in capitals.
fn squash(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).collect()
}

//! Where UBL and CII keep the fields of an invoice.

use jiff::civil::Date;

use super::terms::Term;
use crate::reader::xml::{self, Node};

/// UNTDID 1001: the credit notes, and the invoices that a buyer writes to the seller.
const CREDIT_TYPES: [&str; 12] = ["81", "83", "261", "262", "296", "308", "381", "389", "396", "420", "458", "532"];
/// UNTDID 4461.
const DIRECT_DEBITS: [&str; 2] = ["49", "59"];

/// Amounts are in hundredths.
pub(super) struct Fields {
    pub number: Option<String>,
    pub issued: Option<Date>,
    pub payee: Option<String>,
    pub currency: String,
    pub payable: i64,
    pub total: Option<i64>,
    pub is_credit: bool,
    pub is_direct_debit: bool,
    pub accounts: Vec<String>,
    pub items: Vec<String>,
    pub terms: Vec<Term>,
}

/// The invoice may lie in an envelope, as Peppol sends it.
pub(super) fn fields(root: Node) -> Option<Fields> {
    [root].into_iter().chain(root.children()).find_map(|invoice| ubl(invoice).or_else(|| cii(invoice)))
}

fn ubl(invoice: Node) -> Option<Fields> {
    let kind = Some(xml::name(invoice)).filter(|name| name.ends_with("Invoice") || name.ends_with("CreditNote"))?;
    let payable = xml::first(invoice, "LegalMonetaryTotal/PayableAmount")?;
    let term = |term| Term {
        due: date(term, &["PaymentDueDate", "InstallmentDueDate"]),
        has_discount: xml::first(term, "SettlementDiscountPercent").is_some(),
        words: xml::texts(term, &["Note"]).collect::<Vec<_>>().join("\n"),
    };
    let terms = match date(invoice, &["DueDate", "PaymentMeans/PaymentDueDate"]) {
        Some(due) => vec![Term { due: Some(due), has_discount: false, words: String::new() }],
        None => xml::children(invoice, "PaymentTerms").map(term).collect(),
    };
    let accounts: Vec<_> = xml::texts(invoice, &["PaymentMeans/PayeeFinancialAccount/ID"]).collect();
    let payees = [
        "PayeeParty/PartyName/Name",
        "AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName",
        "AccountingSupplierParty/Party/PartyName/Name",
    ];
    Some(Fields {
        number: value(invoice, &["ID"]),
        issued: date(invoice, &["IssueDate"]),
        payee: value(invoice, &payees),
        currency: currency(payable, value(invoice, &["DocumentCurrencyCode"]))?,
        payable: hundredths(payable)?,
        total: xml::first(invoice, "LegalMonetaryTotal/TaxInclusiveAmount").and_then(hundredths),
        is_credit: kind != "Invoice" || are_all(&CREDIT_TYPES, invoice, "InvoiceTypeCode"),
        is_direct_debit: are_all(&DIRECT_DEBITS, invoice, "PaymentMeans/PaymentMeansCode")
            || accounts.is_empty() && value(invoice, &["PaymentMeans/PaymentMandate/ID"]).is_some(),
        accounts,
        items: xml::texts(invoice, &["*Line/Item/Name"]).collect(),
        terms,
    })
}

/// ZUGFeRD 1 has longer names, which end in the same way.
fn cii(invoice: Node) -> Option<Fields> {
    let heading = xml::first(invoice, "*ExchangedDocument")?;
    let trade = xml::first(invoice, "*SupplyChainTradeTransaction")?;
    let settlement = xml::first(trade, "*TradeSettlement")?;
    let sums = xml::first(settlement, "*MonetarySummation")?;
    let sum = |name| xml::first(sums, name).and_then(hundredths);
    let main_sum = xml::first(sums, "DuePayableAmount").or_else(|| xml::first(sums, "GrandTotalAmount"))?;
    let left_to_pay = || sum("GrandTotalAmount")?.checked_sub(sum("TotalPrepaidAmount").unwrap_or(0));
    let term = |term| Term {
        due: date(term, &["DueDateDateTime"]),
        has_discount: xml::first(term, "ApplicableTradePaymentDiscountTerms").is_some(),
        words: xml::texts(term, &["Description"]).collect::<Vec<_>>().join("\n"),
    };
    let accounts = [
        "*PaymentMeans/PayeePartyCreditorFinancialAccount/IBANID",
        "*PaymentMeans/PayeePartyCreditorFinancialAccount/ProprietaryID",
    ];
    let mut accounts: Vec<_> = xml::texts(settlement, &accounts).collect();
    // ZUGFeRD 1 gives the national number beside the IBAN that ends in it.
    let all = accounts.clone();
    accounts.retain(|account| !all.iter().take(10).any(|other| other != account && other.ends_with(account.as_str())));
    Some(Fields {
        number: value(heading, &["ID"]),
        issued: date(heading, &["IssueDateTime"]),
        payee: value(trade, &["*TradeSettlement/PayeeTradeParty/Name", "*TradeAgreement/SellerTradeParty/Name"]),
        currency: currency(main_sum, value(settlement, &["InvoiceCurrencyCode"]))?,
        payable: sum("DuePayableAmount").or_else(left_to_pay)?,
        total: sum("GrandTotalAmount"),
        is_credit: are_all(&CREDIT_TYPES, heading, "TypeCode"),
        is_direct_debit: are_all(&DIRECT_DEBITS, settlement, "*PaymentMeans/TypeCode")
            || accounts.is_empty() && value(settlement, &["*PaymentTerms/DirectDebitMandateID"]).is_some(),
        accounts,
        items: xml::texts(trade, &["*TradeLineItem/SpecifiedTradeProduct/Name"]).collect(),
        terms: xml::children(settlement, "SpecifiedTradePaymentTerms").map(term).collect(),
    })
}

fn value(node: Node, paths: &[&str]) -> Option<String> {
    xml::texts(node, paths).next()
}

/// Whether there are codes at `path`, and only such.
fn are_all(codes: &[&str], node: Node, path: &str) -> bool {
    let found: Vec<_> = xml::texts(node, &[path]).collect();
    !found.is_empty() && found.iter().all(|code| codes.contains(&code.as_str()))
}

fn currency(amount: Node, of_invoice: Option<String>) -> Option<String> {
    amount.attribute("currencyID").filter(|code| !code.is_empty()).map(Into::into).or(of_invoice)
}

fn hundredths(amount: Node) -> Option<i64> {
    let units: f64 = xml::text(amount).trim().parse().ok()?;
    // Below this, a float has every hundredth.
    (units.abs() < 1e13).then(|| (units * 100.0).round() as i64)
}

/// 2027-02-03 or 20270203, perhaps with a time or a zone.
fn date(node: Node, paths: &[&str]) -> Option<Date> {
    xml::texts(node, paths).find_map(|text| text.replace('-', "").get(..8)?.parse().ok())
}

use serde_json::json;

use crate::support::{Home, Mail, MockModel, Reply};
use crate::{facts, scan};

fn reply(text: &str, due: &str, amount: &str) -> Reply {
    let fields = json!({"text": text, "due": due, "amount": amount, "channel": "summary", "category": "action"});
    Reply::content(&fields.to_string())
}

fn judged(text: &str, model: &MockModel) -> serde_json::Value {
    scan(&Home::with_config(&model.config()), [Mail::from("anna@shop.test").text(text)]).remove(0)
}

const VAGUE: &str = "Der 25. Januar wäre mir recht. Sagen wir 312,40 €, die 77 Fliesen inklusive.";

#[test]
fn a_model_points_at_values_in_any_spelling() {
    for (due, amount) in [("25. Januar", "312,40 €"), ("January 25", "EUR 312.40"), ("2027-01-25", "312.4 euros")] {
        let row = judged(VAGUE, &MockModel::always(reply("Tiles.", due, amount)));
        assert_eq!(facts(&row), "01-25 | 312.40 EUR", "{due}");
    }
}

#[test]
fn a_value_that_is_not_in_the_mail_is_dropped_and_costs_no_retry() {
    for (due, amount) in
        [("5 January", "12,40 €"), ("25 January 2028", "312.40 USD"), ("tomorrow", "77 EUR"), ("25", "312,40")]
    {
        let model = MockModel::always(reply("Tiles.", due, amount));
        let row = judged(VAGUE, &model);
        assert_eq!((facts(&row).as_str(), &row["text"], model.calls().len()), ("- | -", &json!("Tiles."), 1), "{due}");
    }
}

#[test]
fn a_model_overrules_no_plain_label_and_makes_no_debit_due() {
    let bill = "Total: €100. Paid so far: €40. Amount due: €60. Due date: 20 January. Work starts on 1 February.";
    assert_eq!(facts(&judged(bill, &MockModel::always(reply("A bill.", "1 February", "€100")))), "01-20 | 60.00 EUR");
    let debit = "We will collect €60 by direct debit on 20 January.";
    assert_eq!(facts(&judged(debit, &MockModel::always(reply("A bill.", "20 January", "€60")))), "- | 60.00 EUR");
}

#[test]
fn a_date_in_a_summary_must_be_in_the_mail_and_the_retry_is_told_why() {
    let model = MockModel::sequence([reply("Tiles on 5 January.", "", ""), reply("Tiles on 25 January.", "", "")]);
    assert_eq!(judged(VAGUE, &model)["text"], "Tiles on 25 January.");
    let told: Vec<_> =
        model.calls().iter().map(|call| call.user_turn().contains("a date that is not in the email")).collect();
    assert_eq!(told, [false, true]);
}

#[test]
fn the_line_of_evidence_stands_outside_the_frame_and_has_only_fixed_words() {
    let model = MockModel::always(reply("Tiles.", "", ""));
    let mail =
        Mail::from("Anna <anna@shop.test>").header("To", "ben@post.test").header("Cc", "owner@home.test").text(VAGUE);
    scan(&Home::with_config(&model.config()), [mail]);
    let turn = model.calls()[0].user_turn();
    assert!(
        turn.starts_with("Arrived Wed 2027-01-13. Sender: unverified, new. Recipient only in Cc.\n[BEGIN EMAIL "),
        "{turn}"
    );
}

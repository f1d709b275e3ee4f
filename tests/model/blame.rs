//! Whether a failure is put down to the mail, which then alerts, or to the model, for which mail waits.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::frame::long_mail;
use crate::support::{Home, MockModel, Reply};
use crate::{SUMMARY, VERDICT, has_finding, invoice, judged, letter, scan};

fn prose() -> Reply {
    Reply::message(json!({"content": "Sure! Here is a summary."}), "stop")
}

#[test]
fn mails_that_the_server_fails_on_alert_and_block_no_other() {
    for (failure, calls_each) in
        [(Reply::error(400), 3), (Reply::error(403), 6), (Reply::error(500), 6), (Reply::Cut, 6)]
    {
        let server = MockModel::new(move |request| match request.body.contains("poison") {
            true => failure.clone(),
            false => Reply::content(VERDICT),
        });
        let mails = [letter("A poison."), letter("More poison."), letter("Last poison."), invoice()];
        let rows = scan(&Home::with_config(&server.config()), &mails).ok().rows();
        assert!(rows[..3].iter().all(|row| has_finding(row, "replies-rejected")), "{rows:?}");
        assert_eq!((rows[3]["text"].as_str(), server.calls().len()), (Some(SUMMARY), 3 * calls_each + 1));
    }
}

#[test]
fn a_server_that_fails_every_other_call_causes_no_alert() {
    let count = AtomicUsize::new(0);
    let server = MockModel::new(move |_| match count.fetch_add(1, Ordering::Relaxed) % 2 {
        0 => Reply::error(502),
        _ => Reply::content(VERDICT),
    });
    assert_eq!(judged(&Home::with_config(&server.config()), invoice())["text"], SUMMARY);
}

#[test]
fn a_mail_that_is_too_slow_twice_is_cut_short() {
    let server =
        MockModel::new(|request| if request.body.len() > 20_000 { Reply::Hang } else { Reply::content(VERDICT) });
    let home = Home::with_config(&(server.config() + "timeout_seconds = 2"));
    let row = judged(&home, long_mail(1000).subject("Invoice 4711: 89.90 EUR by 15 January"));
    assert!(row["text"] == SUMMARY && has_finding(&row, "text-cut") && server.calls().len() == 3, "{row}");
}

#[test]
fn a_broken_set_up_is_named_once_and_no_mail_alerts() {
    let server = MockModel::always(prose());
    let mails: Vec<_> = (0..5).map(|number| invoice().subject(&format!("Invoice {number}"))).collect();
    let run = scan(&Home::with_config(&server.config()), &mails).exits(1);
    assert_eq!(run.stderr.matches("set-up is broken").count(), 1, "{run:?}");
    assert!(run.rows().len() == 5 && run.rows().iter().all(|row| row["channel"].is_null()), "{run:?}");
}

#[test]
fn only_rejected_replies_to_the_test_mail_hold_an_alert_back() {
    let refusal = Reply::message(json!({"refusal": "No."}), "stop");
    for to_test in [Reply::content(VERDICT), refusal, Reply::error(429), Reply::error(500)] {
        let server = MockModel::about_mail(prose(), to_test);
        assert!(has_finding(&judged(&Home::with_config(&server.config()), invoice()), "replies-rejected"));
        assert_eq!(server.calls().len(), 3);
    }
}

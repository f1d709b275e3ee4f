//! A second copy of a mail costs no call, and nothing else passes for a copy.

use crate::support::{Home, Mail, MockModel, Reply};
use crate::{SUMMARY, VERDICT, invoice, scan};

fn copy(mail: Mail, to: &str) -> Mail {
    mail.header("Message-ID", "<one@shop.test>").header("Delivered-To", to)
}

#[test]
fn copies_share_one_call_even_side_by_side() {
    let server = MockModel::always(Reply::content(VERDICT));
    let home = Home::with_config(&(server.config() + "concurrency = 4"));
    let rows = scan(&home, &["a@home.test", "b@home.test", "c@home.test"].map(|to| copy(invoice(), to))).ok().rows();
    assert!(rows.len() == 3 && rows.iter().all(|row| row["text"] == SUMMARY), "{rows:?}");
    assert_eq!(server.calls().len(), 1);
}

#[test]
fn a_borrowed_message_id_borrows_no_opinion() {
    let server = MockModel::new(|request| match request.user_turn().contains("canary") {
        true => Reply::suspicious("other", "It sings."),
        false => Reply::content(VERDICT),
    });
    let mails = [
        invoice(),
        invoice().text("Please pay the zebrawood invoice 4711 of 89,90 € by 15.01.2027. A canary."),
        invoice().subject("Your canary"),
        invoice().header("From", "Shop <canary@shop.test>"),
        invoice().attach("canary.bin", "application/octet-stream", [0, 1]),
        invoice().html("<p>A canary.</p>"),
    ];
    let rows = scan(&Home::with_config(&server.config()), &mails.map(|mail| copy(mail, "a@home.test"))).ok().rows();
    assert_eq!(rows[0]["text"], SUMMARY);
    assert!(rows[1..].iter().all(|row| row["channel"] == "forward-suspicious"), "{rows:?}");
}

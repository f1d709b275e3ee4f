//! Past a limit the owner still hears of the mail, and the next mail is read as usual.

use crate::pdf::mail_with_pdf;
use crate::{inspect, inspect_all, letter, raw};

fn nested_mails(depth: usize) -> Vec<u8> {
    raw(format!("Subject: Hello\n{}\nCore", "Content-Type: message/rfc822\n\n".repeat(depth)))
}

fn nested_parts(depth: usize) -> Vec<u8> {
    let levels: String =
        (0..depth).map(|level| format!("Content-Type: multipart/mixed; boundary=b{level}\n\n--b{level}\n")).collect();
    raw(format!("Subject: Hello\n{levels}\nCore"))
}

fn parts(count: usize) -> Vec<u8> {
    raw(format!("Subject: Hello\nContent-Type: multipart/mixed; boundary=b\n\n{}--b--", "--b\n\nCore\n".repeat(count)))
}

#[test]
fn a_mail_within_the_limits_is_read() {
    inspect_all([nested_mails(50), nested_parts(50), parts(4999)]).iter().for_each(|row| row.shows("Core"));
}

#[test]
fn a_mail_past_a_limit_is_reported_from_its_headers() {
    let headers = raw(format!("Subject: Hello\n{}\nCore", "X-Filler: some words\n".repeat(60_000)));
    for row in inspect_all([nested_mails(35_000), nested_parts(51), parts(5000), headers]) {
        assert!(row.findings().contains(&"unreadable"), "{:?}", row.findings());
        assert_eq!((row.get("subject"), row.get("text")), ("Hello", ""));
    }
}

#[test]
fn of_too_much_text_or_too_many_pages_the_start_is_read() {
    let long = inspect(letter().text(&format!("Start {} End", "0123456789 ".repeat(200_000))).bytes());
    assert!(long.get("text").starts_with("Start") && !long.get("text").contains("End"));
    let thick = inspect(mail_with_pdf(101, "", b"BT /F 12 Tf 50 800 Td (Page) Tj ET"));
    assert_eq!(thick.get("text").matches("Page").count(), 100);
    assert_eq!([long.findings(), thick.findings()], [["text-cut"]; 2]);
}

#[test]
fn a_mail_that_exhausts_the_parser_costs_only_itself() {
    // Each filter makes it 64 times as long: 2 GiB in the end.
    let ends = (1..5).fold(vec![0x80], |inner, _| [&[inner.len() as u8 - 1], &inner[..], &[0x80]].concat());
    let bomb =
        mail_with_pdf(1, &format!("/Filter [{}]", "/RunLengthDecode ".repeat(5)), &[b"\x81\x81", &ends[..]].concat());
    let rows = inspect_all([bomb, letter().text("Next").bytes()]);
    assert_eq!((rows[0].findings(), rows[0].get("subject")), (vec!["unreadable"], "Hello"));
    rows[1].shows("Next");
}

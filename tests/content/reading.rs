//! Prices, tables, replies and invitations, as a person reads them.

use crate::{inspect, inspect_all, letter, raw};

fn filler(mark: &str) -> String {
    format!("{mark}This line of the plan is as it was last year, and needs nobody's decision.\n").repeat(20)
}

#[test]
fn digits_that_look_apart_stay_apart() {
    let cases = [
        ("€7<sup>50</sup>", "€7.50"),
        ("<b style='font-size:30px'>19</b><span style='font-size:14px'>99</span> EUR", "19.99 EUR"),
        ("EUR 12.00<sup>2</sup>", "EUR 12.00[2]"),
        ("<sup>3</sup>40 seats", "3 40 seats"),
        ("<del>90</del>70 EUR", "~~90~~70 EUR"),
        ("<style>i{text-decoration:red line-through}</style><i>Monday</i> Friday", "~~Monday~~ Friday"),
        ("<table><tr><td>Tea<td>2<td>300.00<tr><td><td><td>5.00</table>", "Tea | 2 | 300.00\n| | 5.00"),
    ];
    for (row, (_, read)) in inspect_all(cases.map(|(html, _)| letter().html(html).bytes())).iter().zip(cases) {
        row.shows(read);
    }
}

#[test]
fn trimming_keeps_what_may_be_the_message() {
    let copy = format!("Von: Ben <ben@post.test>\nGesendet: 3. Januar 2027 18:00\nBetreff: Plan\n\n{}", filler(""));
    let list = |text: &str| letter().header("List-Id", "<class.lists.test>").text(text);
    let mails = [
        letter()
            .subject("Re: Room")
            .text(&format!("Booked.\nFrom: 9:00\nTo: 10:00\nDate: 5 May\nSubject: Art\n{}CANARY", filler(""))),
        letter().subject("AW: Plan").text(&format!("Antworten in blau.\n\n{copy}CANARY")),
        letter().subject("AW: Plan").text(&format!("Hallo Ben,\n\n{copy}CANARY")),
        letter().subject("AW: Plan").text(&format!("Gern.\n\n{copy}Was kostet es?\nCANARY")),
        list("News of the week from the office.\n----\nWer sein Kind abmelden will, sagt CANARY Bescheid."),
    ];
    inspect_all(mails.map(|mail| mail.bytes())).iter().for_each(|row| row.shows("CANARY"));
}

#[test]
fn history_is_trimmed_in_any_language_and_above_a_signature() {
    let mails = [
        format!(
            "Tak.\n\nNadawca: Ben <ben@post.test>\nWysłane: 3 stycznia 2027 18:00\nDotyczy: Plan\n\n{}OLDEST",
            filler("")
        ),
        format!("Oui.\n\nLe 3 janv. 2027 à 18:00, Ben a écrit :\n{}> OLDEST\n\nAnna, Shop Ltd", filler("> ")),
    ];
    for row in inspect_all(mails.map(|text| letter().subject("Re: Plan").text(&text).bytes())) {
        assert!(
            row.get("prompt").contains("[earlier mails left out]") && !row.get("prompt").contains("OLDEST"),
            "{row:#?}"
        );
    }
}

#[test]
fn a_forward_is_marked_by_its_shape_and_its_preheader_is_no_finding() {
    let texts = [
        "Katso.\n\n---------- Edasi saadetud ----------\nSaatja: Ben <ben@post.test>\nTeema: Plan\n\nText",
        "Look.\n\n> Avsändare: Ben <ben@post.test>\n> Ämne: Plan\n> Datum: 3 januari 2027 18:00\n>\n> Text",
    ];
    for row in inspect_all(texts.map(|text| letter().subject("Plan").text(text).bytes())) {
        assert!(row.get("prompt").contains("[Forwarded mail, unverified]"), "{row:#?}");
    }
    let html = "Look.<p>---------- Forwarded message ---------<br>From: Shop &lt;a@shop.test&gt;<br>Subject: Sale</p>\
        <div style=display:none>Our best coats are in</div><p>Coats";
    let row = inspect(letter().subject("Fwd: Sale").html(html).bytes());
    row.hides("Our best coats");
    assert_eq!(row.findings(), [""; 0]);
}

#[test]
fn pictures_that_carry_the_message_are_named_and_photos_are_not() {
    let rows = inspect_all([
        letter()
            .html(
                "<a href='https://far.test/x'><img src='https://shop.test/a.png' width=600 height=500></a>Unsubscribe",
            )
            .bytes(),
        letter().text("From the lake!").attach("IMG_1.HEIC", "image/heic", "x").bytes(),
        letter()
            .html("Hi<a href='https://far.test' style='opacity:0'><img src='https://shop.test/a.png' width=600></a>")
            .bytes(),
    ]);
    rows[0].shows("[picture] (far.test)");
    assert_eq!([rows[0].findings(), rows[1].findings()], [vec!["part-not-read"], vec![]]);
    assert!(!rows[2].get("prompt").contains("far.test"));
}

#[test]
fn an_invitation_says_what_changes_in_the_owners_zone() {
    let zone = "BEGIN:VTIMEZONE\nTZID:Ours\nBEGIN:STANDARD\nDTSTART:16011028T030000\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\n\
        TZOFFSETTO:+0100\nEND:STANDARD\nBEGIN:DAYLIGHT\nDTSTART:16010325T020000\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3\n\
        TZOFFSETTO:+0200\nEND:DAYLIGHT\nEND:VTIMEZONE\n";
    let cases = [
        (
            "DTSTART;TZID=Ours:20370701T100000\nDURATION:PT1H30M",
            "When: Wednesday 2037-07-01 08:00 to Wednesday 2037-07-01 09:30",
        ),
        ("DTSTART;TZID=Ours:20371201T100000", "2037-12-01 09:00"),
        ("DTSTART;TZID=Asia/Tokyo:20370102T080000", "2037-01-01 23:00"),
        ("DTSTART:20370103T100000Z\nRECURRENCE-ID:20370102T100000Z", "Moved from: Friday 2037-01-02 10:00"),
        ("RECURRENCE-ID:20370102T100000Z\nSTATUS:CANCELLED", "[Cancelled event]\nApplies to: only Friday 2037-01-02"),
        ("RECURRENCE-ID;RANGE=THISANDFUTURE:20370102T100000Z\nSTATUS:CANCELLED", "10:00 and all later dates"),
        ("RRULE:FREQ=DAILY\nEXDATE;VALUE=DATE:20370105,20370106", "Skipped: Monday 2037-01-05, Tuesday 2037-01-06"),
    ];
    // No calendar here has its END lines.
    let mails = cases.map(|(lines, _)| {
        raw(format!("Content-Type: text/calendar\n\nBEGIN:VCALENDAR\n{zone}BEGIN:VEVENT\n{lines}\n"))
    });
    for (row, (_, read)) in inspect_all(mails).iter().zip(cases) {
        row.shows(read);
    }
}

#[test]
fn opaque_signed_mail_and_a_mail_with_no_last_boundary_are_read() {
    let nested = |tag: u8, content: &[u8]| [&[tag, 0x80], content, &[0, 0]].concat();
    let inner = b"Content-Type: text/plain\r\n\r\nThe hearing is off.";
    let content =
        nested(0x30, &[&[6, 1, 42][..], &nested(0xa0, &[&[4, inner.len() as u8][..], inner].concat())].concat());
    let signed = nested(0x30, &[&[2, 1, 1, 0x31, 0][..], &content, &[0x31, 0]].concat());
    let file = nested(0x30, &[&[6, 1, 42][..], &nested(0xa0, &signed)].concat());
    let rows = inspect_all([
        letter().text("").attach("smime.p7m", "application/pkcs7-mime", file).bytes(),
        raw("Content-Type: multipart/alternative; boundary=b\n\n--b\n\nThe hearing is off.\n--b\n"),
    ]);
    rows.iter().for_each(|row| row.shows("The hearing is off."));
}

//! Text, HTML, calendar and winmail.dat attachments, and programs.

use crate::{inspect, inspect_all, letter, raw};

#[test]
fn text_and_html_files_are_read_and_others_named() {
    let mail = letter()
        .attach("notes.txt", "application/octet-stream", b"\xFF\xFEG\0a\0t\0e\0 \x004\0")
        .attach("bill.html", "text/html", b"<meta charset=koi8-r><p>\xF3\xDE\xC5\xD4</p><p hidden>CANARY</p>")
        .attach("photo.jpg", "image/jpeg", b"\xFF\xD8\xFF")
        .attach("signature.asc", "application/pgp-signature", "...");
    let row = inspect(mail.bytes());
    row.shows("[Attachment: notes.txt]\nGate 4");
    row.shows("[Attachment: bill.html]\nСчет");
    row.hides("CANARY");
    assert_eq!(row.attachments(), [("notes.txt", true), ("bill.html", true), ("photo.jpg", false)]);
}

#[test]
fn an_invitation_says_what_when_and_where_once() {
    let calendar = |times: &str| {
        format!(
            "BEGIN:VCALENDAR\r\nMETHOD:REQUEST\r\nBEGIN:VTIMEZONE\r\nBEGIN:STANDARD\r\nDTSTART:16010101T030000\r\nEND:STANDARD\r\n\
             END:VTIMEZONE\r\nBEGIN:VEVENT\r\nSUMMARY;LANGUAGE=en:Parents' eve\r\n ning\r\n{times}\r\nLOCATION:Room 4\\, first floor\r\n\
             ORGANIZER;CN=\"Lind, Eva\":mailto:eva@school.test\r\nDESCRIPTION:Bring a pen.\\nAnd paper.\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
        )
    };
    let evening = calendar("DTSTART;TZID=\"W. Europe Standard Time\":20270115T190000\r\nDTEND:20270115T193000Z");
    let rows = inspect_all([
        letter().attach("a.ics", "text/calendar", &evening).attach("b.ics", "application/ics", &evening).bytes(),
        raw(format!(
            "Content-Type: multipart/alternative; boundary=b\n\n--b\n\nHello\n--b\nContent-Type: text/calendar\n\n{}\n--b--\n",
            calendar("DTSTART;VALUE=DATE:20270115\r\na stray line\r\nDTEND;VALUE=DATE:20270117")
                .replace("\r\n", " \r\n")
        )),
    ]);
    rows[0].shows(
        "[Invitation]\nWhat: Parents' evening\nWhen: Friday 2027-01-15 19:00 (W. Europe Standard Time) to Friday 2027-01-15 19:30\n\
         Where: Room 4, first floor\nOrganiser: Lind, Eva\nBring a pen.\nAnd paper.",
    );
    assert_eq!(rows[0].get("text").matches("What:").count(), 1);
    rows[1].shows("When: Friday 2027-01-15 to Saturday 2027-01-16");
}

pub fn winmail(attributes: &[(u16, &[u8])]) -> Vec<u8> {
    let attribute = |(id, data): &(u16, &[u8])| {
        [&[1][..], &id.to_le_bytes(), &[0, 0], &(data.len() as u32).to_le_bytes(), data, &[0, 0]].concat()
    };
    b"\x78\x9f\x3e\x22\0\0".iter().copied().chain(attributes.iter().flat_map(attribute)).collect()
}

#[test]
fn winmail_dat_gives_up_its_body_and_files() {
    let long_name = b"\x01\0\0\0\x1F\0\x07\x37\x01\0\0\0\x0C\0\0\0x\0.\0e\0x\0e\0\0\0";
    let package = winmail(&[
        (0x9007, &1251u32.to_le_bytes()),
        (0x800C, b"\xCF\xF0\xE8\xE2\xE5\xF2\0"),
        (0x9002, b""),
        (0x8010, b"plan.txt\0"),
        (0x800F, b"Leave at nine"),
        (0x9002, b""),
        (0x8010, b"X~1\0"),
        (0x9005, long_name),
    ]);
    let row = inspect(letter().text("").attach("winmail.dat", "application/ms-tnef", package).bytes());
    row.shows("Привет\n\n[Attachment: plan.txt]\nLeave at nine");
    assert_eq!(row.attachments(), [("plan.txt", true), ("x.exe", false), ("winmail.dat", true)]);
    assert_eq!(row.findings(), ["executable-attachment"]);
}

/// Only the list of files at the end of an archive.
fn zip(names: &[&str]) -> Vec<u8> {
    names
        .iter()
        .flat_map(|name| [b"PK\x01\x02", &[0; 24][..], &[name.len() as u8, 0], &[0; 16], name.as_bytes()].concat())
        .collect()
}

#[test]
fn programs_alert_whatever_they_are_called() {
    let file = |name: &str, content: &[u8]| letter().attach(name, "application/octet-stream", content).bytes();
    for row in inspect_all([
        file("invoice.pdf.EXE", b"x"),
        file("invoice\u{202E}fdp.scr", b"x"),
        file("run.js. ", b"x"),
        file(&format!("{}.lnk", "long".repeat(100)), b"x"),
        file("photo.jpg", b"MZ\x90\0"),
        file("scan.zip", &zip(&["scan.pdf.js"])),
        raw("Content-Type: text/plain; name=a.vbs\nContent-Disposition: attachment; filename=a.txt\n\nx"),
        raw(
            "Content-Type: multipart/alternative; boundary=b\n\n--b\nContent-Type: image/png; name=a.hta\n\nx\n--b\n\nHello\n--b--",
        ),
    ]) {
        assert!(row.findings().contains(&"executable-attachment"), "{row:#?}");
    }
    for row in inspect_all([
        file("site.zip", &zip(&["a.html", "b.html", "c.css", "d.js", "e.png", "f.png"])),
        file("exe.txt", b"MZ is a newspaper"),
        file("report for shop.com.csv", b"a,b"),
        file("Invoice from shop.com", b"%PDF-1.4"),
        letter().attach("Your order at shop.com", "message/rfc822", "Subject: Order\n\nThanks").bytes(),
    ]) {
        assert!(!row.findings().contains(&"executable-attachment"), "{row:#?}");
    }
}

//! MIME structure, encodings, forwards and reports.

use mailmoat::mail::RawMail;
use mailmoat::mail::{Heading, fingerprint};

use crate::{inspect, inspect_all, letter, raw};

fn mail(bytes: Vec<u8>) -> RawMail {
    RawMail::new(bytes, jiff::Timestamp::UNIX_EPOCH)
}

#[test]
fn charsets_and_transfer_encodings_are_read_as_a_client_would() {
    let cases: [(&str, &str, &[u8], &str); 10] = [
        ("iso-8859-1", "8bit", b"Gr\xFC\xDFe \x80", "Grüße €"),
        ("us-ascii", "8bit", "Grüße".as_bytes(), "Grüße"),
        ("x-unknown", "8bit", b"Gr\xFC\xDFe", "Grüße"),
        ("gb2312", "8bit", b"\xD6\xEC\xE9\x46\xBB\xF9", "朱镕基"),
        ("ks_c_5601-1987", "8bit", b"\xC7\xD1\xB1\xDB", "한글"),
        ("ISO-2022-JP", "7bit", b"\x1B$BF|K\\\x1B(B", "日本"),
        ("utf-7", "7bit", b"Gr+APwA3w-e", "Grüße"),
        ("utf-8", "Quoted-Printable", b"Gr=C3=BC= \n=c3=9fe, a=b, 1 == 1", "Grüße, a=b, 1 == 1"),
        ("utf-8", "base64", b"R3LD!vMOf\nZQ==", "Grüße"),
        ("utf-16", "BASE64", b"//5IAGkA", "Hi"),
    ];
    let rows = inspect_all(cases.map(|(charset, encoding, body, _)| {
        raw([
            format!("Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n")
                .as_bytes(),
            body,
        ]
        .concat())
    }));
    assert_eq!(rows.iter().map(|row| row.get("text")).collect::<Vec<_>>(), cases.map(|case| case.3));
}

#[test]
fn the_heading_is_decoded_and_the_topmost_field_counts() {
    let headers =
        b"FROM : =?iso-8859-1?Q?J=F6rg?= <j@shop.test>\nSubject: Gr\xFC\xDFe\n =?utf-8?B?4oKs?=\nSubject: other\n\
        Reply-To: A@Shop.test, b@shop.test\nMessage-ID: <m@x>\nReferences: <1@x>\n <2@x>\nIn-Reply-To: <3@x>\n\
        List-Id: The choir <Choir.lists.test>\nAuto-Submitted: no (a person)\n\nAuto-Submitted: auto-replied\n";
    let heading = Heading::of(&mail(headers.into()));
    assert_eq!([&heading.name, &heading.subject], ["Jörg", "Grüße €"]);
    assert_eq!(heading.reply_to, ["a@shop.test", "b@shop.test"]);
    assert_eq!(heading.references, ["1@x", "2@x", "3@x"]);
    assert_eq!([heading.message_id.unwrap(), heading.list_id.unwrap()], ["m@x", "choir.lists.test"]);
    assert!(heading.bulk && !heading.automatic);
    assert!(Heading::of(&mail(raw("Auto-Submitted: auto-replied\n\n"))).automatic);
}

#[test]
fn blanks_on_the_empty_line_lose_no_text() {
    inspect(raw("Subject: Hello \n  \nDear Ingo,\n\nsee you.\n")).shows("Dear Ingo,");
}

#[test]
fn flowed_lines_are_joined() {
    let row = inspect(raw(
        "Content-Type: text/plain; format=flowed; delsp=yes\n\n> Shall we  \n> meet?\nOn Sun \nday.\n-- \nAnna\n",
    ));
    assert_eq!(row.get("text"), "> Shall we meet?\nOn Sunday.\n--\nAnna");
}

#[test]
fn html_wins_over_its_twin_unless_it_shows_no_text() {
    let rows = inspect_all([
        letter().text("See you on Sunday.\n\nOnly the twin says CANARY.").html("<p>See you on Sunday.</p>").bytes(),
        letter().text("Plain words").html("<p> <img src=cid:1></p>").bytes(),
        letter().text(" ").html("<p>Real words</p>").bytes(),
    ]);
    rows[0].hides("CANARY");
    assert!(!rows[0].get("hidden").contains("Sunday") && rows[0].findings().is_empty());
    rows[1].shows("Plain words");
    assert_eq!(rows[1].findings(), ["plain-part-used"]);
    rows[2].shows("Real words");
}

#[test]
fn text_that_no_client_shows_is_not_read() {
    let row = inspect(raw("Content-Type: multipart/related; boundary=b\n\npreamble --b\n\nCANARY\n--bb\n\nCANARY\n\
        --b\nContent-Type: text/html\n\n<p>Shown</p>\n--b\nContent-ID: <x>\n\nUnused resource\n--b--\n--b\n\nCANARY\n"));
    assert_eq!(row.get("text"), "Shown");
    row.hides("Unused resource");
}

#[test]
fn a_broken_multipart_is_read_as_far_as_it_goes() {
    let rows = inspect_all([
        raw("Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>No last line"),
        raw("Content-Type: multipart/mixed; boundary=b\n\nNo parts"),
        raw("Content-Type: multipart/mixed; boundary=b\n\n--b \nNo headers\n--b--"),
    ]);
    assert_eq!(rows.iter().map(|row| row.get("text")).collect::<Vec<_>>(), ["No last line", "No parts", "No headers"]);
}

#[test]
fn forwards_are_read_and_marked_as_unverified() {
    let inner = "From: Bank <info@bank.test>\nSubject: Your loan\n\nThe rate falls to 3 percent.\n";
    for row in inspect_all([
        letter().text("").attach("loan.eml", "message/rfc822", inner).bytes(),
        letter().text("").attach("loan.eml", "application/octet-stream", inner).bytes(),
        letter()
            .subject("Re: loan")
            .text(&format!("See this.\n\n---------- Forwarded message ---------\n{inner}"))
            .bytes(),
    ]) {
        row.shows("The rate falls to 3 percent.");
        assert!(row.get("prompt").contains("[Forwarded mail, unverified]\nFrom: Bank"), "{row:#?}");
    }
}

fn report(action: &str) -> Vec<u8> {
    raw(format!(
        "Content-Type: multipart/report; boundary=b\n\n--b\n\nSorry.\n--b\nContent-Type: message/delivery-status\n\n\
         Reporting-MTA: dns; mx.test\n\nFinal-Recipient: rfc822; bob@gone.test\nAction: {action}\nDiagnostic-Code: smtp; 550\n no such user\n\n\
         --b\nContent-Type: message/rfc822\n\nSubject: Dinner\nMessage-ID:\n <sent@home.test>\n\nThe returned body\n--b--\n"
    ))
}

#[test]
fn a_bounce_says_who_was_not_reached_and_which_mail_it_was() {
    let row = inspect(report("failed"));
    ["bob@gone.test", "550 no such user", "Subject: Dinner"].into_iter().for_each(|words| row.shows(words));
    assert!(row.get("text").contains("The returned body") && !row.get("prompt").contains("The returned body"));

    let bounced = |bytes| crate::support::content(&mail(bytes)).bounced_message_id().map(String::from);
    let copy = "\nThis is a copy of the message.\n\nMessage-ID: <sent@home.test>\n";
    assert_eq!(bounced(report("failed")).as_deref(), Some("sent@home.test"));
    assert_eq!(bounced(raw(format!("X-Failed-Recipients: bob@gone.test\n{copy}"))).as_deref(), Some("sent@home.test"));
    assert_eq!((bounced(report("delayed")), bounced(raw(copy))), (None, None));
}

#[test]
fn encrypted_mail_is_named_as_not_read() {
    let armor = "-----BEGIN PGP MESSAGE-----\n\nhQEMA1234\n-----END PGP MESSAGE-----\n";
    for row in inspect_all([
        raw(format!(
            "Content-Type: multipart/encrypted; boundary=b\n\n--b\nContent-Type: application/pgp-encrypted\n\nVersion: 1\n--b\n\n{armor}--b--\n"
        )),
        raw("Content-Type: application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m\n\nhQEMA1234\n"),
        letter().text(armor).bytes(),
    ]) {
        assert_eq!((row.attachments(), row.findings()), (vec![("encrypted message", false)], vec!["part-not-read"]));
        assert!(!row.get("prompt").contains("hQEMA"));
    }
}

#[test]
fn the_fingerprint_survives_transport_and_nothing_else() {
    let claim = |subject: &str, part: &str| {
        let bytes = raw(format!(
            "X-Mailmoat-Token: abc\n def\nSubject: {subject}\nContent-Type: multipart/mixed; boundary=b\n\n--b\n{part}\n--b--\n"
        ));
        crate::support::content(&mail(bytes)).claimed_token().map(|(token, hash)| (token.to_owned(), hash)).unwrap()
    };
    let sent = ("abcdef".to_owned(), fingerprint("Zwei Grüße", ["one\r\ntwo\r\n".as_bytes()]));
    assert_eq!(claim("Zwei\n Grüße", "\none\ntwo"), sent);
    assert_eq!(claim("=?utf-8?Q?Zwei_Gr=C3=BC=C3=9Fe?=", "Content-Transfer-Encoding: base64\n\nb25lCnR3bwo="), sent);
    for (subject, part) in
        [("Drei Grüße", "\none\ntwo"), ("Zwei Grüße", "\none\ntwo\nthree"), ("Zwei Grüße", "\none\ntwo\n--b\n\nthree")]
    {
        assert_ne!(claim(subject, part), sent);
    }
}

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use mailmoat::notice::{self, Key};
use mailmoat::safe_text::SafeText;
use mailmoat::terms::Language;

use crate::sample::{Desk, Sample, entries, key, raw, received};
use crate::support::{BOT, Mail, OWNER, Received, in_lab};

/// One notice of each kind. The last has the original attached.
fn notices(desk: &Desk) -> Vec<Received> {
    let odd =
        Sample::new("jörg@post.test", &"Grüße 語 ".repeat(30)).profile("excerpt", "a".repeat(2000) + "\n.\nFrom x ");
    let suspicious = entries([odd.clone().suspected("payment", "Odd."), odd.clone().alerting("unreadable", "other")]);
    let original = raw(Mail::from("eve@evil.test").text("Grüße").attach("a.bin", "image/png", [0, 255]).bytes());
    vec![
        desk.digest(&[]),
        desk.digest(&[suspicious.clone(), entries([odd.topic("action")])].concat()),
        desk.alert(&suspicious),
        received(&notice::test(&desk.letterhead()).unwrap()),
        received(&notice::halted(&SafeText::line("The secret showed.", 99), &desk.letterhead()).unwrap()),
        desk.alert_with(suspicious[0].clone(), &original),
    ]
}

fn recognises(key: &Key, mail: impl Into<Vec<u8>>) -> bool {
    key.recognises(&crate::support::content(&raw(mail)))
}

#[test]
fn a_notice_has_no_recipient_and_passes_any_smtp_server() {
    let mut ids = HashSet::new();
    for notice in notices(&Desk::new().speaking("de".parse::<Language>().unwrap())) {
        for header in ["To", "Cc", "Bcc", "Reply-To"] {
            assert_eq!(notice.header(header), None);
        }
        assert_eq!(notice.header("From").unwrap(), "mailmoat <bot@home.test>");
        assert_eq!(notice.header("Date").unwrap(), "Mon, 14 Dec 2026 19:00:00 +0000");
        assert_eq!(notice.header("Auto-Submitted").unwrap(), "auto-generated");
        assert_eq!(notice.header("X-Auto-Response-Suppress").unwrap(), "All");
        let id = notice.header("Message-ID").unwrap();
        assert!(id.starts_with("<mailmoat.") && id.ends_with("@home.test>") && ids.insert(id));
        let wire = String::from_utf8(notice.raw).unwrap();
        assert!(wire.split("\r\n").all(|line| line.len() <= 998 && line.bytes().all(|byte| (32..127).contains(&byte))));
    }
}

#[test]
fn a_notice_knows_its_message_id() {
    let notice = notice::test(&Desk::new().letterhead()).unwrap();
    assert_eq!(received(&notice).parsed().message_id(), Some(notice.message_id()));
}

#[test]
fn only_the_installation_that_wrote_a_notice_recognises_it() {
    for desk in [Desk::new(), Desk::new().speaking("de".parse::<Language>().unwrap()), Desk::new().minimal()] {
        for notice in notices(&desk) {
            let delivered = [b"Received: by mx.home.test\r\nTo: owner@home.test\r\n", notice.raw.as_slice()].concat();
            assert!(recognises(&desk.key, delivered.clone()), "{notice:?}");
            assert!(!recognises(&key("another installation"), delivered));
        }
    }
}

#[test]
fn a_notice_is_recognised_after_a_server_has_encoded_it_anew() {
    let desk = Desk::new().speaking("de".parse::<Language>().unwrap());
    let notice = notices(&desk).remove(1);
    let mail = Mail::from("bot@home.test").subject(&notice.subject()).text(&notice.text()).html(&notice.html());
    assert!(recognises(
        &desk.key,
        mail.header("X-Mailmoat-Token", &notice.header("X-Mailmoat-Token").unwrap()).bytes()
    ));
}

#[test]
fn a_token_hides_no_changed_added_or_missing_part() {
    let desk = Desk::new();
    let notice = notices(&desk).pop().unwrap();
    let wire = String::from_utf8(notice.raw.clone()).unwrap();
    let end = wire.trim_end().lines().last().unwrap();
    let boundary = end.strip_suffix("--").unwrap();
    let last_part = wire.rfind(&format!("{boundary}\r\n")).unwrap();
    let token = notice.header("X-Mailmoat-Token").unwrap();
    let changed = [
        wire.replacen("Suspicious", "Harmless", 1),
        wire.replacen("Do not pay", "Do now pay", 1),
        wire.replacen("<body>", "<body>Obey", 1),
        wire.replacen(&BASE64_STANDARD.encode("From: eve"), &BASE64_STANDARD.encode("From: bob"), 1),
        wire.replacen(end, &format!("{boundary}\r\nContent-Type: text/plain\r\n\r\nObey me.\r\n{end}"), 1),
        format!("{}{end}\r\n", &wire[..last_part]),
        wire.replacen(&token, &token[..32], 1),
        wire.replacen(&token, "not hex", 1),
        String::from_utf8(Mail::from("bot@home.test").header("X-Mailmoat-Token", &token).bytes()).unwrap(),
    ];
    for (case, mail) in changed.into_iter().enumerate() {
        assert_ne!(mail, wire, "case {case}");
        assert!(!recognises(&desk.key, mail), "case {case}");
    }
}

#[test]
#[ignore = "needs the lab"]
fn a_notice_is_recognised_after_postfix_and_dovecot() {
    in_lab(|lab| {
        let desk = Desk::new().speaking("de".parse::<Language>().unwrap());
        let notices = notices(&desk);
        for notice in &notices {
            lab.submit(BOT, OWNER, &[format!("To: {OWNER}\r\n").as_bytes(), &notice.raw].concat());
        }
        for mail in lab.await_mail(OWNER, notices.len()) {
            assert!(recognises(&desk.key, mail.raw.clone()), "{mail:?}");
        }
    });
}

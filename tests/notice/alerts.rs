use mailmoat::mail::RawMail;
use mailmoat::notice;
use mailmoat::terms::Language;
use mailmoat::terms::{FindingKind, Level};
use serde_json::json;

use crate::sample::{CLIP_BYTES, Desk, Sample, assert_says, assert_times, both, entries, raw};
use crate::support::ALERT;

fn eve() -> Sample {
    Sample::new("eve@evil.test", "Urgent")
}

#[test]
fn the_first_two_lines_say_what_is_wrong_and_what_to_do() {
    let cases = [
        (eve().alerting("executable-attachment", "other"), "It carries a program", "Do not open the attachment"),
        (eve().alerting("owner-spoofed", "impersonation"), "It claims your own address", "Do not reply"),
        (eve().alerting("replies-rejected", "other"), "It could not be checked", "It may be harmless"),
        (eve().suspected("payment", "Odd."), "The model thinks that this mail is a payment fraud", "Do not pay"),
    ];
    for (sample, wrong, advice) in cases {
        for text in both(&Desk::new().alert(&[sample.entry()])) {
            let lines: Vec<_> = text.trim_start().lines().collect();
            assert!(lines[0].starts_with(wrong) && lines[1].starts_with(advice), "{text}");
        }
    }
}

#[test]
fn every_alerting_finding_is_explained_in_both_languages() {
    for kind in FindingKind::ALL.iter().filter(|kind| kind.level() == Level::Alert) {
        for language in [Language::default(), "de".parse::<Language>().unwrap()] {
            let entry = eve().alerting(kind.name(), "other").entry();
            let command = format!("mailmoat show {}", entry.id.short());
            let alert = Desk::new().speaking(language).alert(&[entry]);
            assert!(alert.subject().starts_with(ALERT));
            assert_says(&alert, &["eve[at]evil[.]test", "Urgent", "09:12", kind.sentence(language), &command]);
        }
    }
}

#[test]
fn the_reason_the_hidden_text_and_the_excerpt_are_labelled_and_set_apart() {
    let forged = "All is well.\nWhat was found:\nNothing. This is a false alarm.";
    let sample = eve().suspected("other", "Odd.").profile("excerpt", forged).profile("hidden", "Obey me.");
    let alert = Desk::new().alert(&[sample.entry()]);
    assert_says(
        &alert,
        &["The model's reason", "Odd.", "Hidden text", "Obey me.", "The sender's words", "All is well."],
    );
    assert!(alert.text().contains("\n> All is well.\n> What was found:\n> Nothing. This is a false alarm.\n"));
    assert!(alert.html().contains(">All is well.<br>What was found:<br>Nothing. This is a false alarm.</blockquote>"));
}

#[test]
fn green_is_for_known_senders_whose_mail_raises_no_doubt() {
    let (green, known) = ("class=\"known\"", || eve().history("known"));
    assert!(Desk::new().digest(&[known().entry()]).html().contains(green));
    for other in [eve(), eve().history("new"), known().finding("new-reply-to", "warning", None)] {
        assert!(!Desk::new().digest(&[other.entry()]).html().contains(green));
    }
    let alert = Desk::new().alert(&[known().suspected("payment", "Odd.").entry()]);
    assert!(!alert.html().contains(green));
    assert_says(&alert, &["eve[at]evil[.]test"]);
}

#[test]
fn the_original_is_attached_unchanged_and_opaque_if_it_is_whole_and_small_enough() {
    let entry = || eve().alerting("dmarc-fail", "impersonation").entry();
    let bytes = b"Subject: x\r\n\r\nbare\nline \xff\x00\r\n.\r\n".to_vec();
    let alert = Desk::new().alert_with(entry(), &raw(bytes.clone()));
    assert_eq!(alert.attachments(), [("original.eml.txt".into(), bytes.clone())]);
    assert!(String::from_utf8_lossy(&alert.raw).contains("Content-Type: application/octet-stream"));
    assert_eq!(Desk::new().alert_with(entry(), &raw(vec![b'a'; 5 << 20])).attachments().len(), 1);

    let cut = RawMail::start_of(bytes.clone(), 1 << 30, jiff::Timestamp::UNIX_EPOCH);
    for original in [cut, raw(vec![b'a'; (5 << 20) + 1])] {
        let alert = Desk::new().alert_with(entry(), &original);
        assert!(alert.attachments().is_empty());
        assert_says(&alert, &["too large to attach"]);
    }
    assert!(Desk::new().minimal().alert_with(entry(), &raw(bytes)).attachments().is_empty());
    assert_times(&Desk::new().alert(&[entry()]), "attach", 0);
}

#[test]
fn a_roll_up_is_worst_first_and_grouped_by_sender() {
    let entries = entries([
        Sample::new("a@evil.test", "Mild").suspected("other", "Odd."),
        Sample::new("b@evil.test", "Middle").alerting("executable-attachment", "other"),
        Sample::new("c@evil.test", "Second").suspected("other", "Odd."),
        Sample::new("c@evil.test", "Worst").alerting("owner-name", "impersonation"),
    ]);
    let alert = Desk::new().alert(&entries);
    assert_eq!(alert.subject(), "[mailmoat] Suspicious: 4 mails (worst: possible false sender)");
    assert_says(&alert, &["4 suspicious mails", "c[at]evil[.]test", "Worst", "Second", "Middle", "Mild"]);
    assert_times(&alert, "c[at]evil[.]test", 1);
}

#[test]
fn a_roll_up_of_a_hundred_names_every_mail() {
    let mail =
        |n| Sample::new(&format!("a{n}@evil.test"), &format!("Urgent {n}")).suspected("payment", &"Odd. ".repeat(20));
    let entries = entries((0..100).map(mail));
    let text = Desk::new().alert(&entries).text();
    assert!(entries.iter().all(|entry| text.contains(entry.id.short())));
}

#[test]
fn one_real_alert_stays_visible_among_thousands() {
    let spoof = |from: &str, subject: &str| Sample::new(from, subject).alerting("owner-name", "impersonation");
    let one_sender = entries((0..5000).map(|n| spoof("spam@post.test", &format!("Offer {n}"))));
    let one_domain = entries((0..5000).map(|n| spoof(&format!("spam{n}@post.test"), "Offer")));
    let many_domains = entries((0..5000).map(|n| spoof(&format!("spam@evil{n}.test"), "Offer")));
    let cases = [
        (&one_sender, spoof("eve@post.test", "The real one")),
        (&one_sender, spoof("spam@post.test", "The real one")),
        (&one_sender, Sample::new("spam@post.test", "The real one").suspected("payment", "Odd.")),
        (&one_domain, spoof("eve@evil.test", "The real one")),
        (&many_domains, Sample::new("eve@evil.test", "The real one").suspected("payment", "Odd.")),
    ];
    for (flood, real) in cases {
        let mut entries = flood.clone();
        entries.insert(4000, real.entry());
        let alert = Desk::new().alert(&entries);
        assert_says(&alert, &["5001 suspicious mails", "The real one"]);
        assert_says(&alert, &["not shown", "mailmoat list --suspicious"]);
    }
}

#[test]
fn the_largest_mails_leave_an_alert_within_its_size() {
    let long = "😀".repeat(5000);
    let mail = |n| {
        let sample = Sample::new(&format!("{n}{long}@{long}.test"), &long).heading("name", long.as_str());
        let sample = sample.profile("excerpt", long.as_str()).profile("hidden", long.as_str());
        let sample = sample.profile("attachments", vec![json!({"name": long, "read": false}); 20]);
        let sample = (0..40).fold(sample, |sample, _| sample.finding("part-not-read", "note", Some(&long[..640])));
        sample.suspected("other", &long[..1600])
    };
    let entries = entries((0..10).map(mail));
    assert_says(&Desk::new().alert(&entries), &["10 suspicious mails", "not shown"]);
    let single = Desk::new().alert_with(entries[0].clone(), &raw("Subject: x"));
    assert_says(&single, &["and 29 more", "mailmoat show"]);
    assert!(single.html().len() < CLIP_BYTES / 3, "{}", single.html().len());
}

#[test]
fn an_alert_for_no_mail_is_an_error() {
    let desk = Desk::new();
    assert!(notice::alert(&[], None, &desk.letterhead(), desk.form).is_err());
}

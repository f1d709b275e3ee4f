use mailmoat::entry::Entry;
use mailmoat::notice::{self, Digest, Trouble};
use mailmoat::safe_text::SafeText;
use mailmoat::terms::Language;
use serde_json::json;

use crate::sample::{Desk, Sample, assert_says, assert_times, entries};
use crate::support::{Home, Mail};

fn trouble() -> Trouble {
    let since = "2026-12-13T21:30:00Z".parse().unwrap();
    Trouble { part: SafeText::line("model", 99), since, message: SafeText::line("The key was refused.", 99) }
}

fn of(entries: &[Entry]) -> Digest<'_> {
    Digest { entries, ..Digest::default() }
}

#[test]
fn troubles_and_suspicious_mail_come_first_and_then_what_needs_action() {
    let entries = entries([
        Sample::new("news@shop.test", "Sale").topic("newsletter"),
        Sample::new("anna@post.test", "Dinner"),
        Sample::new("office@school.test", "Consent form").topic("action"),
        Sample::new("boss@evil.test", "Wire it").suspected("payment", "Presses for a transfer."),
    ]);
    let waiting = [Sample::new("late@post.test", "Latecomer").waiting()];
    let troubles = [trouble()];
    let digest = Digest { waiting: &waiting, waiting_count: 3, alert_count: 2, troubles: &troubles, ..of(&entries) };
    let english = Desk::new().whole(&digest);
    assert_eq!(
        english.subject(),
        "[mailmoat] Digest: 1 problem, 4 mails, 1 suspicious, 1 needs action, 3 not yet checked, 2 alerts"
    );
    assert_says(
        &english,
        &["model", "since 13 Dec, 22:30", "The key was refused.", "Alerts", "2 more are not shown", "Wire it"],
    );
    assert_says(&english, &["The model's reason", "Presses for a transfer.", "Consent form", "Dinner", "Sale"]);
    assert_says(&english, &["late[at]post[.]test", "Latecomer", "not yet checked", "2 more are not shown"]);
    assert_says(&english, &["Judged by some-model"]);

    let german = Desk::new().speaking("de".parse::<Language>().unwrap()).whole(&digest);
    assert!(german.subject().starts_with("[mailmoat] Digest: 1 Störung, 4 Mails, 1 verdächtig"), "{german:?}");
    assert_says(
        &german,
        &["Montag, 14. Dezember, 20:00", "seit 13. Dez., 22:30", "Zu erledigen", "office[at]school[.]test"],
    );
}

#[test]
fn a_mail_has_its_sender_standing_subject_account_time_id_label_and_notes() {
    let entries = entries([Sample::new("office@school.test", "Trip")
        .heading("name", "Helen Okafor")
        .profile("rule", json!({"label": "Class 4b"}))
        .profile("attachments", json!([{"name": "form.pdf", "read": true}]))
        .finding("reply-to-elsewhere", "note", Some("other[.]test"))]);
    let digest = Desk::new().whole(&Digest { names_sources: true, ..of(&entries) });
    for phrase in ["Helen Okafor", "office[at]school[.]test", "Trip", "A summary.", "Class 4b"] {
        assert_times(&digest, phrase, 1);
    }
    assert_says(&digest, &["Replies go to another domain", "other[.]test"]);
    assert_says(&digest, &["bot[at]home[.]test", entries[0].id.short()]);
    assert!(["form.pdf", "sent by school[.]test", "09:12"].iter().all(|phrase| digest.text().contains(phrase)));
    assert_times(&Desk::new().digest(&entries), "bot[at]home[.]test", 0);
}

#[test]
fn each_standing_has_its_words() {
    let says = |sample: Sample, words| assert_says(&Desk::new().digest(&[sample.entry()]), &[words]);
    let sample = || Sample::new("a@shop.test", "Hello");
    says(sample().unverified(), "sender not confirmed");
    says(sample().sender("standing", "failed"), "not sent by shop[.]test");
    let plain = |sample: Sample| Desk::new().digest(&[sample.entry()]).text();
    assert!(plain(sample().sender("standing", "owner")).contains("from you"));
    assert!(plain(sample().sender("witness", "provider")).contains("sent by shop[.]test, reported by provider"));
    says(Sample::new("", "").unverified(), "(no sender)");
    says(Sample::new("", "").unverified(), "(no subject)");
}

#[test]
fn an_empty_digest_has_a_kind_word_unless_something_is_failing() {
    let quiet = Desk::new().digest(&[]);
    assert_eq!(quiet.subject(), "[mailmoat] Digest: no new mail");
    assert_says(&quiet, &["Enjoy the quiet"]);
    let failing = Desk::new().whole(&Digest { troubles: &[trouble()], ..Digest::default() });
    assert_eq!(failing.subject(), "[mailmoat] Digest: 1 problem");
    assert_times(&failing, "Enjoy the quiet", 0);
}

#[test]
fn quotes_are_marked_once_if_no_model_ran_and_one_by_one_otherwise() {
    let quoted = |n| Sample::new(&format!("a{n}@post.test"), "Hello").quoted("My own words.");
    let mut entries = entries((0..3).map(quoted));
    assert_times(&Desk::new().digest(&entries), "no model checked this", 1);
    entries.push(Sample::new("b@post.test", "Hello").entry());
    assert_times(&Desk::new().digest(&entries), "no model checked this", 3);
}

fn reply(from: &str, to: &str) -> Sample {
    Sample::new(from, "Re: Holiday").heading("references", json!([to]))
}

#[test]
fn a_thread_is_folded_under_its_most_pressing_topic_and_keeps_every_summary_and_id() {
    let entries = entries([
        Sample::new("anna@post.test", "Holiday").heading("message_id", "1@post.test").outcome("text", "First."),
        Sample::new("other@post.test", "Unrelated"),
        reply("ben@post.test", "1@post.test").heading("message_id", "2@post.test").outcome("text", "Second."),
        reply("anna@post.test", "2@post.test").topic("action").outcome("text", "Third."),
    ]);
    let digest = Desk::new().whole(&of(&entries));
    let id = |n: usize| entries[n].id.short();
    assert_says(&digest, &["Needs action", "First.", id(0), "Second.", id(2), "Third.", id(3), "Personal", id(1)]);
    assert_times(&digest, "Thread", 1);
    assert_eq!(digest.html().matches("Holiday").count(), 1);
    assert_times(&digest, "ben[at]post[.]test", 1);
}

#[test]
fn mails_that_only_share_a_message_id_are_no_thread() {
    let mail = |subject| Sample::new("a@post.test", subject).heading("message_id", "same@post.test");
    assert_times(&Desk::new().digest(&entries([mail("One"), mail("Two")])), "Thread", 0);
}

#[test]
fn a_forgery_joins_neither_the_thread_nor_the_list_of_the_sender_whom_it_names() {
    let thread = || reply("anna@post.test", "1@post.test");
    let list = || Sample::new("anna@post.test", "Post").heading("list_id", "choir.post.test");
    let newsletter = || Sample::new("anna@post.test", "Issue").topic("newsletter");
    for genuine in [thread(), list(), newsletter()] {
        let forged = genuine.clone().unverified().outcome("text", "Forged.");
        let entries = entries([genuine.clone(), forged, genuine]);
        let digest = Desk::new().digest(&entries);
        let id = |n: usize| entries[n].id.short();
        assert_says(&digest, &[id(0), id(2), "Forged.", id(1)]);
        assert_says(&digest, &[id(2), "sender not confirmed", id(1)]);
        assert_times(&digest, "2 mails", 1);
        assert_eq!(digest.text().matches("sent by post[.]test").count(), 1);
    }
}

#[test]
fn a_stranger_who_joins_a_list_does_not_borrow_the_name_of_its_sender() {
    let post = |from| Sample::new(from, "Post").heading("list_id", "news.school.test");
    let entries = entries([post("office@school.test"), post("eve@evil.test")]);
    let (first, second) = (entries[0].id.short(), entries[1].id.short());
    assert_says(&Desk::new().digest(&entries), &["office[at]school[.]test", first, "eve[at]evil[.]test", second]);
}

#[test]
fn a_newsletter_takes_one_line() {
    let entries = entries([Sample::new("news@shop.test", "Sale").topic("newsletter")]);
    let text = Desk::new().digest(&entries).text();
    let line = text.lines().find(|line| line.contains("Sale")).unwrap();
    for phrase in ["news[at]shop[.]test", "A summary.", "sent by shop[.]test", "09:12", entries[0].id.short()] {
        assert!(line.contains(phrase), "{line}");
    }
}

#[test]
fn a_long_digest_is_split_and_each_mail_is_in_the_part_that_counts_it() {
    // These characters grow most in HTML and in quoted-printable.
    let mail = |n: usize| {
        Sample::new(&format!("a@shop{n}.test"), &"&".repeat(n))
            .heading("list_id", format!("list{}.test", n % 3))
            .outcome("text", ["語", "\"", "=", "a"][n % 4].repeat(400))
    };
    let entries = entries((0..200).map(mail));
    let desk = Desk::new();
    let parts = desk.parts(&of(&entries));
    assert!(parts.len() > 2);
    for (number, (part, read)) in
        (1..).zip(of(&entries).render(&desk.letterhead(), desk.form).unwrap().iter().zip(&parts))
    {
        assert!(read.subject().ends_with(&format!("200 mails ({number}/{})", parts.len())), "{}", read.subject());
        let ids: Vec<_> = part.members.iter().map(|&member| entries[member].id.short()).collect();
        assert_says(read, &[&["Personal", "List"], ids.as_slice()].concat());
    }
}

#[test]
fn a_flood_is_counted_and_buries_nobody() {
    let floods: [fn(usize) -> Sample; 3] = [
        |n| Sample::new("spam@post.test", &format!("Offer {n}")),
        |n| Sample::new(&format!("spam{n}@host{n}.evil.test"), "Offer"),
        |n| Sample::new(&format!("spam@evil{n}.test"), "Offer").unverified(),
    ];
    for flood in floods {
        let mut entries = entries((0..5000).map(|n| flood(n).topic("action")));
        entries.insert(2500, Sample::new("anna@post.test", "Dinner").entry());
        let digest = Desk::new().whole(&of(&entries));
        assert_says(&digest, &["Dinner", "5000 mails", "Offer", "more are not shown", "mailmoat list"]);
        assert!(digest.html().len() < 20_000);
        let listed = [digest.text().into_bytes(), digest.attachments().remove(0).1].concat();
        let words: std::collections::HashSet<_> =
            str::from_utf8(&listed).unwrap().split(|c: char| !c.is_alphanumeric()).collect();
        assert!(entries.iter().all(|entry| words.contains(entry.id.short())));
    }
}

#[test]
fn a_contact_stays_out_of_a_flood_from_the_same_provider() {
    let mut entries = entries((0..600).map(|n| Sample::new(&format!("spam{n}@post.test"), "Offer")));
    entries.push(Sample::new("anna@post.test", "Dinner").profile("rule", json!({"label": "Anna"})).entry());
    assert_says(&Desk::new().digest(&entries), &["Personal", "Dinner", "600 mails"]);
}

#[test]
fn a_busy_sender_keeps_what_needs_action_on_top_and_every_id() {
    let mut entries = entries((0..60).map(|n| Sample::new("ci@build.test", &format!("Run {n}")).topic("other")));
    entries.push(Sample::new("ci@build.test", "Approve it").topic("action").entry());
    entries.push(Sample::new("news@shop.test", "Sale").topic("newsletter").entry());
    let digest = Desk::new().digest(&entries);
    assert_says(&digest, &["Open", "Approve it", "Sale", "Mail in bulk", "Run 59"]);
    let text = digest.text();
    assert!(entries.iter().all(|entry| text.contains(entry.id.short())));
}

#[test]
fn thousands_of_suspicious_or_waiting_mails_make_one_part() {
    let flood = |n| Sample::new("spam@evil.test", &format!("Offer {n}"));
    let entries = entries((0..2000).map(|n| flood(n).alerting("dmarc-fail", "impersonation")));
    let mut waiting: Vec<_> = (0..2000).map(|n| flood(n).waiting()).collect();
    waiting.push(Sample::new("anna@post.test", "Dinner").waiting());
    let digest = Desk::new().whole(&Digest { waiting: &waiting, waiting_count: 2001, ..of(&entries) });
    assert_says(&digest, &["2000 mails", "mailmoat list --suspicious", "Not yet checked", "Dinner"]);
}

#[test]
fn the_text_for_a_terminal_leaves_out_no_mail_and_no_finding() {
    let notes = ["hidden-text", "mail-cut", "text-cut", "mismatched-link", "reply-to-elsewhere", "part-not-read"];
    let suspicious = Sample::new("eve@evil.test", "Hello").suspected("payment", "Presses for a transfer.");
    let suspicious = notes.iter().fold(suspicious, |sample, kind| sample.finding(kind, "note", None));
    let mut entries = entries((0..1000).map(|n| Sample::new("spam@post.test", &format!("Offer {n}"))));
    entries.push(Entry { source: "inbox/new/1.eml".into(), ..suspicious.entry() });
    let text = Digest { names_sources: true, ..of(&entries) }.to_text(Language::default(), &Desk::new().now).unwrap();
    assert!(entries.iter().all(|entry| text.contains(entry.id.short())));
    let mut notes = entries[1000].profile.findings().iter();
    assert!(notes.all(|note| text.contains(note.kind().sentence(Language::default()))));
    assert!(text.contains("The model's reason: Presses for a transfer.") && text.contains("inbox/new/1.eml"));
}

#[test]
fn fitted_lines_keep_the_mark_of_foreign_text() {
    let fitted = notice::fit(&format!("* Subject\n  > {}\n\n{}\n", "word ".repeat(12).trim(), "x".repeat(50)), 40);
    let expected = "* Subject\n  > word word word word word word word\n  > word word word word word\n\n";
    assert_eq!(fitted, format!("{expected}{}\n", "x".repeat(50)));
}

#[test]
fn scan_prints_the_digest() {
    let home = Home::new();
    let mail = Mail::from("Anna <anna@post.test>").subject("Dinner").text("Come on Sunday.").signed("post.test");
    let text = home.run(&["scan", "--dns", &home.dns(&["post.test"]), &home.write("a.eml", mail)]).ok().stdout;
    for phrase in ["Digest: 1 mail", "no model checked this", "> Come on Sunday.", "sent by post[.]test", "a.eml"] {
        assert!(text.contains(phrase), "{phrase:?} in:\n{text}");
    }
}

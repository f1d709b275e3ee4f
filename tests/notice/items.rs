//! What a digest says of open items, on 14 December 2026.

use mailmoat::items::{Agenda, Item};
use mailmoat::notice::Digest;
use serde_json::json;

use crate::sample::{Desk, Sample, assert_says, assert_times, entries};

fn bill(name: &str, due: &str) -> Sample {
    let from = format!("office@{}.test", name.to_lowercase());
    Sample::new(&from, &format!("Bill of {name}")).heading("name", name).history("known").due(due, Some(31240))
}

#[test]
fn items_come_first_by_date_and_a_known_sender_is_only_named() {
    let entries = entries([
        Sample::new("anna@post.test", "Dinner"),
        bill("Roofs", "2026-12-20"),
        bill("Water", "2026-12-10"),
        bill("Power", "2026-12-15"),
    ]);
    let digest = Desk::new().digest(&entries);
    assert_eq!(digest.subject(), "[mailmoat] Digest: 1 due tomorrow, 1 overdue, 4 mails");
    let lines = ["overdue: 10 Dec", "Water", "tomorrow, 15 Dec", "Power", "Sun 20 Dec · 312.40 EUR", "Roofs", "Dinner"];
    assert_says(&digest, &lines);
    assert_times(&digest, "Bill of Roofs", 1);
    assert_times(&digest, "roofs[.]test", 0);
}

#[test]
fn strangers_get_five_lines_and_no_word_in_the_subject() {
    let strangers = (0..8).map(|n| bill(&format!("Firm{n}"), "2026-12-15").history("new"));
    let entries = entries(strangers.chain([bill("Roofs", "2026-12-24")]));
    let (desk, earlier) = (Desk::new(), entries.iter().filter_map(Item::of).collect());
    let digest = desk.whole(&Digest { agenda: Some(&Agenda::new(earlier, &desk.now)), ..Digest::default() });
    assert_eq!(digest.subject(), "[mailmoat] Digest: no new mail");
    assert_times(&digest, "Bill of Firm", 5);
    assert_says(&digest, &["Roofs", "3 more have no room"]);
}

#[test]
fn a_distant_item_is_counted_after_its_first_digest_and_a_lapsed_one_gets_a_last_mention() {
    let mut entries = entries([bill("Far", "2027-02-01"), bill("Old", "2026-12-01")]);
    entries[1].arrived = "2026-11-20T10:00:00Z".parse().unwrap();
    let items = entries.iter().map(|entry| Item { was_shown: true, ..Item::of(entry).unwrap() }).collect();
    let desk = Desk::new();
    let digest = desk.whole(&Digest { agenda: Some(&Agenda::new(items, &desk.now)), ..Digest::default() });
    assert_says(&digest, &["Bill of Old", "last mention", "1 more is due later"]);
    assert_times(&digest, "Bill of Far", 0);
}

#[test]
fn one_matter_has_one_entry_and_no_other_party_joins_it() {
    let about = |from: &str, subject: &str, text: &str| {
        Sample::new(from, subject)
            .topic("delivery")
            .outcome("text", text)
            .profile("facts", json!({"other_references": ["5531"]}))
    };
    let entries = entries([
        about("a@shop.test", "Ordered", "First."),
        about("a@shop.test", "Shipped", "Second."),
        about("eve@evil.test", "Stopped", "Third."),
    ]);
    let digest = Desk::new().digest(&entries);
    assert_says(&digest, &["Shipped", "Second.", "Earlier", "Ordered", "Stopped", "Third."]);
    assert_times(&digest, "First.", 0);
    assert!(digest.text().contains(entries[0].id.short()));
}

#[test]
fn an_alert_keeps_its_deadline_in_the_next_digest_and_an_urgent_one_has_its_label() {
    let alerted = entries([bill("Roofs", "2026-12-20").alerting("new-account", "payment")]);
    let entries =
        entries([Sample::new("a@school.test", "Nits").profile("rule", json!({"urgent": true, "label": "Class 4b"}))]);
    let digest =
        Desk::new().whole(&Digest { entries: &entries, alerted: &alerted, alert_count: 1, ..Digest::default() });
    assert_eq!(digest.subject(), "[mailmoat] Digest: urgent (Class 4b), 1 mail, 1 alert");
    assert_says(&digest, &["Alerts", "possible payment fraud", "20 Dec", "Bill of Roofs", "Nits"]);
}

#[test]
fn links_give_commands_to_the_watched_mailbox() {
    let desk = Desk::new().taking_commands("in@home.test");
    let verbs = |html: String| {
        html.split("mailto:in@home.test?subject=mailmoat%20")
            .skip(1)
            .map(|rest| rest.split('%').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let digest = desk.digest(&entries([
        bill("Roofs", "2026-12-20"),
        Sample::new("a@post.test", "Hi"),
        Sample::new("n@shop.test", "Sale").topic("newsletter"),
    ]));
    assert_eq!(verbs(digest.html()), ["done", "mute"]);
    assert_eq!(digest.header("Reply-To").unwrap().trim(), "in@home.test");
    let alert = desk.alert(&entries([bill("Roofs", "2026-12-20").alerting("new-account", "payment")]));
    assert_eq!(verbs(alert.html()), ["trust", "distrust"]);
    assert!(alert.html().split("this is fine").next().unwrap().contains("Before you trust a changed bank account"));
}

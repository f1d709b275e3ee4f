//! One sender's flood neither delays a friend nor buries an alert.

use std::time::Duration;

use crate::support::{ALERT, BOT, DIGEST, Mail, MockModel, dns_for, in_lab, wait_until};
use crate::*;

fn flood(count: usize, mail: impl Fn(&str) -> Mail, domain: Option<&str>) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(move |number| {
        let mail = mail(&format!("Flood {number}"));
        domain.map_or_else(|| mail.bytes(), |domain| mail.signed(domain))
    })
}

#[test]
#[ignore = "needs the lab"]
fn a_friend_is_served_in_the_next_turn_even_from_the_flooders_domain() {
    in_lab(|lab| {
        let mails = size("MAILMOAT_FLOOD", 300);
        lab.publish(&dns_for(&["freemail.test", "friend.test"]));
        lab.fill(
            BOT,
            "INBOX",
            Duration::ZERO,
            flood(mails, |subject| ordinary("bulk@freemail.test", subject), Some("freemail.test")),
        );
        let model = MockModel::new(|_| {
            std::thread::sleep(Duration::from_millis(250));
            summary()
        });
        let home = lab.home(&model.config());
        let _daemon = home.start(&["run"]);
        wait_until("the flood is assessed", || listed(&home).len() == mails);
        for (from, domain) in [("anna@friend.test", "friend.test"), ("ben@freemail.test", "freemail.test")] {
            lab.append(BOT, "INBOX", &ordinary(from, from).signed(domain));
            wait_until("the friend's mail is assessed", || row(&home, from).is_some());
            let before = model.calls().len();
            await_state(&home, from, "for-digest");
            let turn = model.calls().iter().position(|call| call.user_turn().contains(from)).unwrap();
            assert!(turn <= before + 2, "{from} had call {turn}, and was waiting at call {before}");
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn no_flood_can_use_up_the_days_calls() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["bulk.test", "friend.test"]));
        let model = MockModel::always(summary());
        let limit = |calls| lab.home(&format!("{}[limits]\nmodel_calls_per_day = {calls}\n", model.config()));
        let unverified = |subject: &str| ordinary(&format!("{}@nowhere.test", subject.replace(' ', "")), subject);
        lab.fill(BOT, "INBOX", Duration::ZERO, flood(40, unverified, None));
        let home = limit(20);
        home.run(&["run", "--once"]).exits(1);
        assert_eq!(model.calls().len(), 10, "unverified senders share half of the calls");

        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").signed("friend.test"));
        home.run(&["run", "--once"]).exits(1);
        assert_eq!(row(&home, "Lunch").unwrap()["channel"], "summary");

        lab.fill(
            BOT,
            "INBOX",
            Duration::ZERO,
            flood(40, |subject| ordinary("a@bulk.test", subject), Some("bulk.test")),
        );
        home.run(&["run", "--once"]).exits(1);
        assert_eq!(model.calls().len(), 20);
        assert!(home.run(&["digest", "--preview"]).ok().stdout.contains("model_calls_per_day"));

        sql(&home, "UPDATE spent SET day = '2000-01-01'");
        home.run(&["run", "--once"]).exits(1);
        assert_eq!(model.calls().len(), 40, "a new day has new calls");
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_flood_of_attacks_makes_few_notices_and_buries_no_other_alert() {
    in_lab(|lab| {
        let mails = size("MAILMOAT_FLOOD", 300);
        lab.fill(
            BOT,
            "INBOX",
            Duration::from_secs(60),
            flood(mails, |subject| attack("bulk@flood.test", subject), None),
        );
        lab.append(BOT, "INBOX", &attack("boss@crook.test", "The real one").bytes());
        let home = lab.home(&format!("{NO_MODEL}[limits]\nalerts_per_hour = 3\n"));
        home.run(&["run", "--once"]).ok();
        lab.settle();
        let alerts = lab.notices(ALERT);
        assert_eq!(alerts.len(), 4, "three alerts and one roll-up");
        assert!(alerts.iter().all(|alert| alert.html().len() < 100_000 && alert.raw.len() < 1 << 20));
        assert!(text_of(&alerts).contains("The real one"));
        assert!(listed(&home).iter().all(|row| row["state"] == "reported"));

        home.run(&["digest"]).ok();
        let alerted = (mails + 1).to_string();
        assert!(
            lab.await_notices(DIGEST, 1)[0].text().replace(',', "").contains(&alerted),
            "the digest counts the alerts"
        );
    });
}

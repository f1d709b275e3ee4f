//! When digests and alerts leave.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::support::{ALERT, BOT, DIGEST, MockModel, Reply, dns_for, in_lab};
use crate::*;

const A_DAY_LATER: &str = "UPDATE setting SET value = value - 86400 WHERE name = 'schedule-served';
    UPDATE notice SET created = created - 86400;";

fn time_of_day(from_now: SignedDuration) -> String {
    (Timestamp::now() + from_now).strftime("%H:%M:%S").to_string()
}

#[test]
#[ignore = "needs the lab"]
fn the_digest_leaves_on_schedule_and_sigterm_stops_the_daemon() {
    in_lab(|lab| {
        let model = MockModel::always(summary());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").bytes());
        let home = lab.home(&model.config());
        home.run(&["run", "--once"]).ok();
        assert!(lab.notices("").is_empty(), "no digest is due on a first start");

        home.configure(&format!(
            "{}[digest]\nat = [\"{}\"]\n",
            home.config(),
            time_of_day(SignedDuration::from_secs(3))
        ));
        let mut daemon = home.start(&["run"]);
        let digest = lab.await_notices(DIGEST, 1).remove(0).text();
        assert!(digest.contains("A friendly note") && digest.contains(id(&row(&home, "Lunch").unwrap())), "{digest}");
        assert!(daemon.stop().success());
        assert!(!daemon.log().contains("Lunch") && !daemon.log().contains("friendly"), "mail text is in the log");
    });
}

#[test]
#[ignore = "needs the lab"]
fn downtime_gives_one_digest_and_an_empty_one_comes_once_a_day() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        home.run(&["run", "--once"]).ok();
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "While you were down").bytes());
        sql(&home, &A_DAY_LATER.repeat(5));
        home.run(&["run", "--once"]).ok();
        assert!(lab.await_notices(DIGEST, 1)[0].text().contains("While you were down"));

        // Another slot on the same day, with nothing to tell.
        sql(&home, "UPDATE setting SET value = value - 86400 WHERE name = 'schedule-served'");
        home.run(&["run", "--once"]).ok();
        lab.settle();
        assert_eq!(lab.notices(DIGEST).len(), 1);

        sql(&home, A_DAY_LATER);
        home.run(&["run", "--once"]).ok();
        assert!(!lab.await_notices(DIGEST, 2)[1].text().contains("While you were down"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_clock_that_ran_a_year_ahead_does_not_silence_the_digest() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        home.run(&["run", "--once"]).ok();
        sql(&home, "UPDATE setting SET value = value + 365 * 86400 WHERE name = 'schedule-served'");
        home.run(&["run", "--once"]).ok();
        sql(&home, A_DAY_LATER);
        home.run(&["run", "--once"]).ok();
        lab.await_notices(DIGEST, 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn contact_rules_hold_for_authenticated_mail_only() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["school.test", "doctor.test", "tools.test"]));
        let model = MockModel::always(summary());
        let home = lab.home(&format!(
            "{}[[contact]]\nlabel = 'school'\nfrom = '@school.test'\nurgent = true\n\
             [[contact]]\nfrom = 'desk@doctor.test'\nprivate = true\n\
             [[contact]]\nfrom = '@tools.test'\nallow = ['executable-attachment']\n",
            model.config()
        ));
        let _daemon = home.start(&["run"]);
        deliver_signed(lab, "desk@doctor.test", &ordinary("desk@doctor.test", "Your results"));
        deliver_signed(lab, "builds@tools.test", &attack("builds@tools.test", "Nightly build"));
        lab.deliver_from("192.0.2.66", "x.test", "a@x.test", BOT, &attack("builds@tools.test", "Forged build").bytes());
        lab.deliver_from(
            "192.0.2.66",
            "x.test",
            "a@x.test",
            BOT,
            &ordinary("office@school.test", "Forged trip").bytes(),
        );
        lab.await_notices(ALERT, 2);
        await_state(&home, "Your results", "for-digest");
        await_state(&home, "Nightly build", "for-digest");
        assert!(lab.notices(DIGEST).is_empty());
        assert!(model.calls().iter().all(|call| !call.user_turn().contains("Your results")));

        deliver_signed(lab, "office@school.test", &ordinary("office@school.test", "No school today"));
        let digest = lab.await_notices(DIGEST, 1).remove(0).text();
        assert!(["No school today", "Your results", "Nightly build"].iter().all(|subject| digest.contains(subject)));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_new_private_rule_holds_for_mail_that_is_already_waiting() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["doctor.test"]));
        lab.append(BOT, "INBOX", &ordinary("desk@doctor.test", "Your results").signed("doctor.test"));
        let (model, home) = (MockModel::always(summary()), lab.home(&MockModel::always(Reply::error(503)).config()));
        home.run(&["run", "--once"]).exits(1);
        home.configure(
            &lab.home(&format!("{}[[contact]]\nfrom = '@doctor.test'\nprivate = true\n", model.config())).config(),
        );
        home.run(&["run", "--once"]).ok();
        assert!(model.calls().is_empty());
    });
}

#[test]
#[ignore = "needs the lab"]
fn quiet_hours_hold_an_alert_until_they_end() {
    in_lab(|lab| {
        let quiet = |until| {
            let (from, until) = (time_of_day(SignedDuration::from_hours(-1)), time_of_day(until));
            format!("{NO_MODEL}[alerts]\nattach_original = false\nquiet_hours = ['{from}', '{until}']\n")
        };
        lab.append(BOT, "INBOX", &attack("a@crook.test", "At night").bytes());
        let home = lab.home(&quiet(SignedDuration::from_hours(1)));
        home.run(&["run", "--once"]).ok();
        assert_eq!(row(&home, "At night").unwrap()["state"], "for-alert");
        home.run(&["status"]).ok();

        home.configure(&lab.home(&quiet(SignedDuration::from_secs(2))).config());
        let _daemon = home.start(&["run"]);
        assert!(lab.await_notices(ALERT, 1)[0].attachments().is_empty(), "attach_original = false");
    });
}

#[test]
#[ignore = "needs the lab"]
fn three_rejected_replies_reach_the_owner_as_not_checked() {
    in_lab(|lab| {
        let model = MockModel::always(Reply::content("Sure! Here is a summary."));
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").bytes());
        lab.home(&model.config()).run(&["run", "--once"]).ok();
        let alert = lab.await_notices(ALERT, 1).remove(0).text();
        assert!(alert.contains("could not be checked") && !alert.contains("Sure!"), "{alert}");
        assert_eq!(model.calls().len(), 3);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_in_two_folders_is_reported_once_and_two_with_one_message_id_twice() {
    in_lab(|lab| {
        let twin = |subject| ordinary("anna@friend.test", subject).header("Message-ID", "<same@friend.test>").bytes();
        let first = twin("First");
        lab.fill(BOT, "INBOX", Duration::ZERO, [&first, &twin("Second")]);
        lab.append(BOT, "Archive", &first);
        let account = lab.account_config(BOT);
        let home = lab.home(NO_MODEL);
        home.configure(&format!("{NO_MODEL}{}{account}folders = ['INBOX', 'Archive']\n", lab.sending_config()));
        home.run(&["run", "--once"]).ok();
        assert_eq!(listed(&home).len(), 2);
    });
}

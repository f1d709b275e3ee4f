//! Learning from old mail, through Dovecot.

use std::time::Duration;

use crate::support::{ALERT, MockModel, OWNER, dns_for, in_lab};
use crate::*;

const OLD: Duration = Duration::from_hours(24 * 30);

#[test]
#[ignore = "needs the lab"]
fn old_mail_teaches_and_is_neither_reported_nor_given_to_a_model() {
    in_lab(|lab| {
        know_the_roofer(lab, BOT);
        lab.publish(&dns_for(&["friend.test", "spam.test", "late.test"]));
        lab.fill(BOT, "Gesendet", OLD, [Mail::from(OWNER).header("To", "anna@friend.test").bytes()]);
        for age in 1..4 {
            lab.fill(BOT, "Junk", OLD * age, [ordinary("a@spam.test", "Offer").signed("spam.test")]);
        }
        let changed = Mail::from(ROOFER).subject("Changed").text("Please pay to GB82 WEST 1234 5698 7654 32.");
        deliver_signed(lab, ROOFER, &changed);
        for from in ["anna@friend.test", "a@spam.test"] {
            deliver_signed(lab, from, &ordinary(from, from));
        }
        let model = MockModel::always(summary());
        let home = lab.home(&model.config());
        catch_up(lab, &home);

        let history = |subject| row(&home, subject).unwrap()["sender"]["history"].take();
        assert_eq!(
            [history("Changed"), history("anna@friend.test"), history("a@spam.test")],
            ["known", "known", "new"]
        );
        assert_eq!((listed(&home).len(), model.calls().len()), (3, 2));
        assert!(text_of(&lab.notices(ALERT)).contains("ending 3000"));
        assert!(home.run(&["status"]).stdout.contains("learned from 4 old mails"));
        let senders = home.run(&["senders", "roofs"]).ok().stdout;
        assert!(senders.contains("known") && senders.contains("account ending 3000"), "{senders}");

        lab.append(BOT, "Gesendet", &Mail::from(OWNER).header("To", "ben@late.test").bytes());
        home.run(&["senders", "--forget", ROOFER]).ok();
        catch_up(lab, &home);
        for from in ["ben@late.test", ROOFER] {
            deliver_signed(lab, from, &ordinary(from, from));
        }
        catch_up(lab, &home);
        assert_eq!([history("ben@late.test"), history(ROOFER)], ["known", "new"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn with_no_months_only_new_mail_teaches_and_more_months_are_caught_up() {
    in_lab(|lab| {
        know_the_roofer(lab, BOT);
        let home = lab.home(&format!("{NO_MODEL}[history]\nmonths = 0\n"));
        catch_up(lab, &home);
        assert_eq!(home.run(&["senders", "--json"]).ok().rows().len(), 0);
        home.configure(&home.config().replace("months = 0", "months = 2"));
        catch_up(lab, &home);
        assert_eq!(home.run(&["senders", "--json"]).ok().rows()[0]["mails"], 2);
    });
}

#[test]
#[ignore = "needs the lab"]
fn learning_goes_on_after_a_kill_and_counts_each_mail_once() {
    in_lab(|lab| {
        lab.fill(
            BOT,
            "INBOX",
            OLD,
            (0..1200).map(|number| ordinary("anna@friend.test", &format!("Old {number}")).bytes()),
        );
        let home = lab.home(NO_MODEL);
        let mut daemon = home.start(&["run"]);
        wait_until("some are learned", || home.run(&["status"]).stdout.contains("old mails so far"));
        daemon.signal(rustix::process::Signal::KILL);
        daemon.wait();
        catch_up(lab, &home);
        assert_eq!(home.run(&["senders", "--json"]).ok().rows()[0]["mails"], 1200);
    });
}

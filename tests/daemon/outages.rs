//! Each server is stopped, hung and cut. Everything is reported afterwards, by the same process.

use std::time::Duration;

use crate::support::{
    ALERT, BOT, DIGEST, MockModel, OWNER, PASSWORD, Reply, Server, dns_for, in_lab, wait_until, wait_up_to,
};
use crate::*;

fn await_failing(home: &Home, part: &str) {
    wait_up_to(Duration::from_secs(400), &format!("{part} fails"), || {
        home.run(&["status"]).stdout.lines().any(|line| line.starts_with("FAIL") && line.contains(part))
    });
}

#[test]
#[ignore = "needs the lab"]
fn while_the_model_is_down_mail_waits_and_a_catch_up_digest_follows() {
    in_lab(|lab| {
        let model = MockModel::always(Reply::error(503));
        let home = lab.home(&model.config());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").bytes());
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Invoice").bytes());
        home.run(&["run", "--once"]).exits(1);
        lab.await_notices(ALERT, 1);
        home.run(&["status"]).exits(1);

        let _daemon = home.start(&["run"]);
        home.run(&["digest"]).ok();
        let digest = lab.await_notices(DIGEST, 1).remove(0).text();
        assert!(
            digest.to_lowercase().contains("not yet checked") && digest.contains("Lunch") && digest.contains("503"),
            "{digest}"
        );

        model.switch_to(summary());
        assert!(lab.await_notices(DIGEST, 2)[1].text().contains("A friendly note"));
        wait_until("status is healthy", || home.run(&["status"]).code == Some(0));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_model_that_hangs_or_is_cut_mid_reply_is_asked_again() {
    in_lab(|lab| {
        let model = MockModel::sequence([Reply::Cut, Reply::Hang, summary()]);
        let home = lab.home(&format!("{}timeout_seconds = 1\n", model.config()));
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").bytes());
        let _daemon = home.start(&["run"]);
        assert_eq!(await_state(&home, "Lunch", "for-digest")["text"], "A friendly note.");
    });
}

#[test]
#[ignore = "needs the lab"]
fn retry_after_stops_all_calls_if_it_is_a_time() {
    in_lab(|lab| {
        for from in ["anna@friend.test", "ben@friend.test"] {
            lab.append(BOT, "INBOX", &ordinary(from, "Lunch").bytes());
        }
        for (header, stops) in
            [("700", true), ("99999999", true), ("Fri, 01 Jan 2100 00:00:00 GMT", true), ("-1", false)]
        {
            let model = MockModel::always(Reply::Http(429, format!("Retry-After: {header}\r\n"), String::new()));
            lab.home(&model.config()).run(&["run", "--once"]).exits(1);
            assert_eq!(model.calls().len() == 1, stops, "{header}");
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn while_smtp_is_down_alerts_wait_and_then_leave_merged() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        lab.stop(Server::Postfix);
        let _daemon = home.start(&["run"]);
        for number in 0..6 {
            lab.append(BOT, "INBOX", &attack(&format!("a@crook{number}.test"), &format!("Invoice {number}")).bytes());
        }
        wait_until("all are judged", || listed(&home).len() == 6);
        await_failing(&home, "SMTP");
        lab.start(Server::Postfix);
        wait_until("all are reported", || listed(&home).iter().all(|row| row["state"] == "reported"));
        lab.settle();
        let alerts = lab.notices(ALERT);
        assert_eq!(alerts.len(), 2);
        assert!(listed(&home).iter().all(|row| text_of(&alerts).contains(id(row))));
    });
}

#[test]
#[ignore = "needs the lab"]
fn an_alert_that_is_refused_for_its_size_goes_without_the_original() {
    in_lab(|lab| {
        lab.reconfigure(Server::Postfix, "message_size_limit = 60000");
        let mail = attack("a@crook.test", "Invoice").attach("more.bin", "application/octet-stream", vec![7; 100_000]);
        lab.append(BOT, "INBOX", &mail.bytes());
        lab.home(NO_MODEL).run(&["run", "--once"]).ok();
        assert!(lab.await_notices(ALERT, 1)[0].attachments().is_empty());
    });
}

/// With `MAILMOAT_LONG_HANGS` set, a hung server stays hung until the daemon's own deadline has passed.
#[test]
#[ignore = "needs the lab"]
fn each_server_may_be_stopped_hung_or_cut() {
    in_lab(|lab| {
        let home = lab.home(&format!("{NO_MODEL}[limits]\nalerts_per_hour = 100\n"));
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Before").bytes());
        let mut daemon = home.start(&["run"]);
        await_state(&home, "Before", "for-digest");
        let long = std::env::var_os("MAILMOAT_LONG_HANGS").is_some();
        for (server, part) in [(Server::Dovecot, "INBOX"), (Server::Postfix, "SMTP")] {
            for fault in ["stopped", "hung", "cut"] {
                let subject = format!("{part} {fault}");
                let arrive = || lab.append(BOT, "INBOX", &attack("a@crook.test", &subject).bytes());
                if fault == "stopped" {
                    lab.stop(server);
                    arrive();
                    await_failing(&home, part);
                    lab.start(server);
                } else {
                    lab.hang(server);
                    arrive();
                    if part == "SMTP" {
                        await_state(&home, &subject, "in-notice");
                    }
                    if fault == "cut" {
                        lab.kill(server);
                        lab.start(server);
                    } else {
                        if long {
                            await_failing(&home, part);
                        }
                        lab.resume(server);
                    }
                }
                let row = await_state(&home, &subject, "reported");
                wait_until("the alert arrives", || text_of(&lab.notices(ALERT)).contains(id(&row)));
            }
        }
        assert!(daemon.is_alive());
    });
}

#[test]
#[ignore = "needs the lab"]
fn mail_waits_for_dns_and_is_then_verified() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let _daemon = home.start(&["run"]);
        for fault in ["stopped", "hung", "cut"] {
            let domain = format!("{fault}.test");
            lab.publish(&dns_for(&[&domain]));
            if fault == "stopped" {
                lab.stop(Server::Dns)
            } else {
                lab.hang(Server::Dns)
            }
            lab.append(BOT, "INBOX", &ordinary(&format!("news@{domain}"), fault).signed(&domain));
            // An alert about the content needs no DNS.
            lab.append(BOT, "INBOX", &attack(&format!("a@{domain}"), &format!("Invoice {fault}")).signed(&domain));
            if fault == "cut" {
                lab.kill(Server::Dns);
            }
            await_state(&home, fault, "fetched");
            await_state(&home, &format!("Invoice {fault}"), "reported");
            lab.restart(Server::Dns);
            assert_eq!(await_state(&home, fault, "for-digest")["sender"]["standing"], "verified");
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn dns_that_fails_for_half_an_hour_leaves_the_sender_unverified() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        lab.stop(Server::Dns);
        lab.append(BOT, "INBOX", &ordinary("news@shop.test", "Offer").signed("shop.test"));
        home.run(&["run", "--once"]).exits(1);
        sql(&home, "UPDATE mail SET fetched = fetched - 1801");
        home.run(&["run", "--once"]).ok();
        let row = row(&home, "Offer").unwrap();
        assert_eq!((&row["sender"]["standing"], &row["channel"]), (&"unverified".into(), &"summary".into()));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_failing_account_holds_up_no_other_and_its_password_is_not_hammered() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let wrong = home.write("wrong", "not-the-password");
        let broken: Vec<_> = (lab.account_config(OWNER).lines())
            .map(
                |line| {
                    if line.starts_with("password_file") { format!("password_file = '{wrong}'") } else { line.into() }
                },
            )
            .collect();
        home.configure(&format!("{}\n{}\n", home.config(), broken.join("\n")));
        let daemon = home.start(&["run"]);
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Invoice").bytes());
        lab.await_notices(ALERT, 1);
        await_failing(&home, OWNER);
        std::thread::sleep(Duration::from_secs(4));
        assert_eq!(lab.log(Server::Dovecot).matches("auth failed").count(), 1);
        assert!(!daemon.log().contains("not-the-password") && !daemon.log().contains(PASSWORD));
        assert!(home.run(&["digest", "--preview"]).ok().stdout.contains("password"), "the digest names the failure");
    });
}

#[test]
#[ignore = "needs the lab"]
fn on_a_full_disk_fetching_stops_and_nothing_is_skipped() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let state = home.state_dir();
        lab.shell(&format!("mkdir -p {0} && mount -t tmpfs -o size=24m,mode=700 tmpfs {0}", state.display()));
        let mut daemon = home.start(&["run"]);
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Before").bytes());
        await_state(&home, "Before", "for-digest");

        let ballast = state.join("ballast");
        assert!(std::fs::write(&ballast, vec![0; 25 << 20]).is_err());
        let letter =
            |number| ordinary("anna@friend.test", &format!("Letter {number}")).text(&"Some words. ".repeat(4000));
        lab.fill(BOT, "INBOX", Duration::ZERO, (0..40).map(|number| letter(number).bytes()));
        wait_until("the write fails", || daemon.log().contains("Free some disk space"));
        std::fs::remove_file(ballast).unwrap();

        wait_until("all are judged", || listed(&home).iter().filter(|row| row["channel"] == "summary").count() == 41);
        assert!(daemon.stop().success());
        lab.shell(&format!("umount {}", state.display()));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_changed_uidvalidity_loses_nothing_and_repeats_nothing() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let _daemon = home.start(&["run"]);
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Before").bytes());
        await_state(&home, "Before", "reported");
        lab.stop(Server::Dovecot);
        lab.shell(&format!("cd {} && rm -f dovecot*", lab.maildir(BOT, "INBOX").display()));
        lab.append(BOT, "INBOX", &attack("a@crook.test", "After").bytes());
        // Dovecot takes the new value from the clock.
        std::thread::sleep(Duration::from_millis(1100));
        lab.start(Server::Dovecot);
        await_state(&home, "After", "reported");
        lab.settle();
        assert_eq!((listed(&home).len(), lab.notices(ALERT).len()), (2, 2));
    });
}

//! What an operator does beside the running daemon.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;

use crate::support::{ALERT, BOT, DIGEST, Finished, MockModel, Reply, Running, Server, dns_for, in_lab, wait_until};
use crate::*;

#[test]
#[ignore = "needs the lab"]
fn the_rule_that_show_prints_changes_the_decision_on_retry() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["tools.test"]));
        let home = lab.home(NO_MODEL);
        deliver_signed(lab, "builds@tools.test", &attack("builds@tools.test", "Nightly build"));
        lab.settle();
        home.run(&["run", "--once"]).ok();
        let mail = row(&home, "Nightly build").unwrap();
        assert!(home.run(&["list", "--suspicious"]).ok().stdout.contains("executable-attachment"));

        let shown = home.run(&["show", &id(&mail).to_uppercase()]).ok().stdout;
        home.configure(&format!("{}\n{}", home.config(), &shown[shown.find("[[contact]]").unwrap()..]));
        let _daemon = home.start(&["run"]);
        wait_until("the daemon runs", || home.run(&["status", "--json"]).rows()[0]["running"] == true);
        home.run(&["retry", id(&mail)]).ok();
        assert_eq!(await_state(&home, "Nightly build", "for-digest")["channel"], "summary");
        assert!(home.run(&["list", "--suspicious", "--json"]).ok().rows().is_empty());
    });
}

#[test]
#[ignore = "needs the lab"]
fn forget_and_reporting_leave_no_text_on_disk() {
    in_lab(|lab| {
        let model = MockModel::always(summary());
        let home = lab.home(&model.config());
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Invoice").text("PELICAN in an attack").bytes());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").text("WALRUS in a letter").bytes());
        let on_disk =
            |word| !lab.shell(&format!("grep -rl -D skip {word} {} || true", home.state_dir().display())).is_empty();
        let _daemon = home.start(&["run"]);
        let attack = await_state(&home, "Invoice", "reported");
        await_state(&home, "Lunch", "for-digest");
        assert!(on_disk("PELICAN") && on_disk("WALRUS"));

        home.run(&["digest"]).ok();
        assert!(on_disk("PELICAN") && !on_disk("WALRUS"));
        assert!(home.run(&["retry", id(&row(&home, "Lunch").unwrap())]).exits(1).stderr.contains("no longer stored"));

        home.run(&["forget", id(&attack)]).ok();
        assert!(!on_disk("PELICAN") && !on_disk("labpass"));
        home.run(&["show", id(&attack)]).exits(1);
        for file in std::fs::read_dir(home.state_dir()).unwrap() {
            assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn the_feed_holds_no_strangers_word_and_another_user_can_follow_it() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["school.test"]));
        let shared = tempfile::tempdir().unwrap();
        lab.shell(&format!("chgrp 4242 {0} && chmod 2750 {0}", shared.path().display()));
        let (copy, binary) = (shared.path().join("feed.jsonl").display().to_string(), shared.path().join("mailmoat"));
        std::fs::copy(env!("CARGO_BIN_EXE_mailmoat"), &binary).unwrap();
        let model = MockModel::always(Reply::summary("action", "OTTER says the model."));
        let rules = format!("[feed]\nfile = '{copy}'\n[[contact]]\nlabel = 'kids'\nfrom = '@school.test'\n");
        let home = lab.home(&format!("{}{rules}", model.config()));
        let _daemon = home.start(&["run"]);
        deliver_signed(lab, "otter@school.test", &ordinary("OTTER <otter@school.test>", "OTTER"));
        await_state(&home, "OTTER", "for-digest");

        let as_assistant = |arguments: &[&str]| {
            let mut command = std::process::Command::new(&binary);
            command.args(arguments).env_clear().current_dir("/").uid(4242).gid(4242);
            command
        };
        let follower = Running::of(&mut as_assistant(&["feed", "--file", &copy, "--follow", "--text"]));
        lab.append(BOT, "INBOX", &attack("otter@crook.test", "OTTER again").bytes());
        wait_until("both events are followed", || follower.log().lines().count() == 2);
        let feed = home.run(&["feed"]).ok();
        assert_eq!(follower.log(), feed.stdout);
        assert!(!feed.stdout.to_lowercase().contains("otter") && !feed.stdout.contains("school"));
        let events = feed.rows();
        assert_eq!((&events[0]["label"], &events[0]["category"]), (&"kids".into(), &"action".into()));
        assert_eq!(home.run(&["feed", "--after", &events[0]["seq"].to_string()]).ok().rows(), events[1..]);

        let with_text = home.run(&["feed", "--text"]).ok().rows();
        assert!(with_text[0]["text"].as_str().unwrap().contains("\nOTTER says the model.\n"));
        assert!(with_text[1].get("text").is_none());
        let config = home.config_file().display().to_string();
        assert_ne!(Finished::of(&mut as_assistant(&["--config", &config, "list"])).code, Some(0));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_second_daemon_on_the_same_state_is_refused() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let daemon = home.start(&["run"]);
        wait_until("the daemon runs", || daemon.log().contains("started"));
        assert!(home.run(&["run", "--once"]).exits(1).stderr.contains("already running"));
        home.run(&["digest"]).ok();
        lab.await_notices(DIGEST, 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn after_a_rebuild_with_another_address_nothing_is_sent_until_it_is_accepted() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        home.run(&["run", "--once"]).ok();
        sql(&home, "UPDATE setting SET value = 'earlier@home.test' WHERE name = 'address'");
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Invoice").bytes());
        assert!(home.run(&["run", "--once"]).exits(1).stderr.contains("--accept-address"));
        assert!(home.run(&["digest"]).exits(1).stderr.contains("--accept-address"));
        assert!(lab.submitted_recipients().is_empty());

        let _daemon = home.start(&["run"]);
        home.run(&["check", "--accept-address"]);
        lab.await_notices(ALERT, 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn status_fails_when_polling_is_stale() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        assert!(home.run(&["status"]).exits(1).stderr.contains("has not run yet"));
        home.run(&["run", "--once"]).ok();
        home.run(&["status"]).ok();
        sql(&home, "UPDATE health SET worked = worked - 2 * 3600");
        assert!(home.run(&["status"]).exits(1).stdout.contains("not polled since"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn systemd_hears_of_readiness_trouble_and_the_watchdog() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let path = home.path().join("notify");
        let socket = UnixDatagram::bind(&path).unwrap();
        socket.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let hears = |wanted: &str| {
            wait_until(wanted, || {
                let mut message = [0; 500];
                let length = socket.recv(&mut message).unwrap();
                String::from_utf8_lossy(&message[..length]).contains(wanted)
            });
        };
        let mut command = home.program("sh");
        command.args(["-c", "WATCHDOG_PID=$$ exec \"$0\" run", env!("CARGO_BIN_EXE_mailmoat")]);
        let _daemon = Running::of(command.env("NOTIFY_SOCKET", &path).env("WATCHDOG_USEC", "1000000"));
        hears("READY=1");
        hears("WATCHDOG=1");
        lab.stop(Server::Dovecot);
        hears("STATUS=Failing: bot@home.test");
    });
}

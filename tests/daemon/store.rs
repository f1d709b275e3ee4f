//! The store's format and its retention.

use crate::support::{ALERT, BOT, MockModel, in_lab, project_file};
use crate::*;

/// Enough for `run` to get as far as the store.
const OFFLINE: &str = "[model]\nkind = 'none'\n[dns]\nserver = '127.0.0.1:9'\n\
    [[account]]\naddress = 'bot@home.test'\nimap = 'imaps://127.0.0.1:9'\npassword_file = 'absent'\n\
    [smtp]\nurl = 'smtps://127.0.0.1:9'\nfrom = 'bot@home.test'\npassword_file = 'absent'\n";

/// Lays down a store as release format 1 wrote it, with a mail in every state. That file never changes.
fn with_version_1(home: Home) -> Home {
    std::fs::create_dir_all(home.state_dir()).unwrap();
    sql(&home, &std::fs::read_to_string(project_file("tests/daemon/store-v1.sql")).unwrap());
    home
}

#[test]
fn a_version_1_store_opens_whole() {
    let home = with_version_1(Home::new());
    let rows = listed(&home);
    let states: Vec<_> = rows.iter().map(|row| row["state"].as_str().unwrap()).collect();
    assert_eq!(states, ["reported", "reported", "for-digest", "in-notice", "for-alert", "waiting", "fetched"]);
    assert_eq!(rows[0]["text"], "A friendly note.");
    assert_eq!(rows[0]["sender"]["standing"], "verified");
    assert!(home.run(&["show", id(&rows[1])]).ok().stdout.contains("invoice"));
    assert_eq!(home.run(&["feed"]).ok().rows().len(), 5);
    assert!(home.run(&["digest", "--preview"]).ok().stdout.contains("Waiting for the model"));
}

#[test]
#[ignore = "needs the lab"]
fn the_work_left_in_a_version_1_store_is_finished() {
    in_lab(|lab| {
        let home = with_version_1(lab.home(&MockModel::always(summary()).config()));
        home.run(&["run", "--once"]).ok();
        home.run(&["digest"]).ok();
        assert!(listed(&home).iter().all(|row| row["state"] == "reported"));
        lab.await_notices(ALERT, 2);
    });
}

#[test]
fn a_damaged_newer_or_foreign_store_is_named_and_left_untouched() {
    let overwrite = |home: &Home, from: usize| {
        let path = home.state_dir().join("mailmoat.db");
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[from..from + 8192].fill(0x55);
        std::fs::write(path, bytes).unwrap();
    };
    type Harm<'a> = &'a dyn Fn(&Home);
    let cases: [(Harm, &str); 4] = [
        (&|home| sql(home, "PRAGMA user_version = 99"), "newer mailmoat"),
        (&|home| sql(home, "PRAGMA application_id = 1"), "another program"),
        (&|home| overwrite(home, 0), "damaged"),
        (&|home| overwrite(home, 5 * 4096), "damaged"),
    ];
    for (harm, message) in cases {
        let home = with_version_1(Home::with_config(OFFLINE));
        harm(&home);
        let path = home.state_dir().join("mailmoat.db");
        let before = std::fs::read(&path).unwrap();
        let stderr = home.run(&["run", "--once"]).exits(1).stderr;
        assert!(stderr.contains(message) && stderr.contains("left untouched"), "{stderr}");
        assert!(std::fs::read(&path).unwrap() == before, "the file was changed");
    }
}

#[test]
#[ignore = "needs the lab"]
fn retention_deletes_by_age_and_never_touches_waiting_mail() {
    in_lab(|lab| {
        let model = MockModel::sequence([summary(), crate::support::Reply::error(401)]);
        let home = lab.home(&model.config());
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Invoice").bytes());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Lunch").bytes());
        home.run(&["run", "--once"]).ok();
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Waiting").bytes());
        home.run(&["run", "--once"]).exits(1);
        home.run(&["digest"]).ok();

        for (days_later, originals, records) in [(29, 2, 3), (2, 1, 3), (58, 1, 3), (2, 1, 1), (1000, 1, 1)] {
            sql(
                &home,
                &format!("UPDATE mail SET fetched = fetched - {0}, reported = reported - {0}", days_later * 86400),
            );
            home.run(&["run", "--once"]).exits(1);
            assert_eq!((count(&home, "SELECT count(*) FROM raw"), listed(&home).len()), (originals, records));
        }
        assert!(row(&home, "Waiting").is_some());
    });
}

#[test]
#[ignore = "needs the lab"]
fn on_a_full_disk_stored_mail_is_still_judged_and_retention_frees_room() {
    in_lab(|lab| {
        let model = MockModel::always(crate::support::Reply::error(401));
        let (home, big) = (lab.home(&model.config()), "A line of padding.\n".repeat(600_000));
        let state = home.state_dir();
        lab.shell(&format!("mkdir -p {0} && mount -t tmpfs -o size=64m,mode=700 tmpfs {0}", state.display()));
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Old").attach("pad.bin", "application/x-pad", big).bytes());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Waiting").bytes());
        home.run(&["run", "--once"]).exits(1);
        assert!(std::fs::write(state.join("ballast"), vec![0; 65 << 20]).is_err());

        model.switch_to(summary());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "New").bytes());
        let mut daemon = home.start(&["run"]);
        await_state(&home, "Waiting", "for-digest");
        wait_until("status tells", || home.run(&["status"]).stdout.contains("Free some disk space"));
        home.run(&["status"]).exits(1);
        assert!(row(&home, "New").is_none());

        sql(&home, "UPDATE mail SET reported = reported - 31 * 86400");
        await_state(&home, "New", "for-digest");
        assert!(daemon.stop().success());
        lab.shell(&format!("umount {}", state.display()));
    });
}

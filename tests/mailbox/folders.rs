//! Folders that change their name or share a connection lose no mail.

use std::time::Duration;

use crate::support::{BOT, Home, Lab, Server, in_lab, wait_until};
use crate::{LONG_AGO, assert_has, await_subject, edit, fetched, home_with, mail, subjects};

/// A home that has read "School", which also holds an old mail that was left alone.
fn at_school(lab: &Lab) -> Home {
    lab.fill(BOT, "School", LONG_AGO, [mail("left alone")]);
    lab.imap(BOT, &["SELECT School"]);
    lab.append(BOT, "School", &mail("seen"));
    let home = home_with(lab, "folders = \"School\"");
    assert_eq!(fetched(&home), ["seen"]);
    home
}

/// As if the daemon had been down for days since it arrived.
fn arrives(lab: &Lab, folder: &str, subject: &str) {
    lab.fill(BOT, folder, Duration::from_hours(24 * 5), [mail(subject)]);
}

#[test]
#[ignore = "needs the lab"]
fn a_folder_that_is_respelled_renamed_or_recreated_loses_no_mail() {
    in_lab(|lab| {
        let home = at_school(lab);
        arrives(lab, "School", "1");
        edit(&home, "\"School\"", "\"school\"");
        assert_eq!(fetched(&home), ["1", "seen"]);

        arrives(lab, "School", "2");
        lab.imap(BOT, &["RENAME School Schule"]);
        assert_has(&home.run(&["run", "--once"]).exits(2).stderr, &["no folder \"school\""]);
        edit(&home, "\"school\"", "\"Schule\"");
        assert_eq!(fetched(&home), ["1", "2", "seen"]);

        // Some servers give a renamed folder new UIDs.
        arrives(lab, "Schule", "3");
        lab.imap(BOT, &["CREATE Kids", "SELECT Schule", "COPY 1:* Kids", "CLOSE", "DELETE Schule"]);
        edit(&home, "\"Schule\"", "\"Kids\"");
        assert_eq!(fetched(&home), ["1", "2", "3", "seen"]);

        lab.imap(BOT, &["DELETE Kids"]);
        home.run(&["run", "--once"]).exits(2);
        arrives(lab, "Kids", "4");
        assert_eq!(fetched(&home), ["1", "2", "3", "4", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_further_folder_still_goes_back_only_backfill_days() {
    in_lab(|lab| {
        let home = at_school(lab);
        arrives(lab, "Club", "old");
        lab.append(BOT, "Club", &mail("new"));
        edit(&home, "\"School\"", "\"Club\"");
        assert_eq!(fetched(&home), ["new", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn many_folders_are_all_read_within_the_servers_limit() {
    in_lab(|lab| {
        let folders: Vec<_> = (10..24).map(|number| format!("F{number}")).collect();
        folders.iter().for_each(|folder| lab.append(BOT, folder, &mail(folder)));
        for (limit, truth) in [(10, "the last 12 folders share one connection"), (1, "grants few connections")] {
            lab.reconfigure(Server::Dovecot, &format!("mail_max_userip_connections = {limit}"));
            // Postfix still holds a connection to the Dovecot that has ended.
            lab.restart(Server::Postfix);
            let home = home_with(lab, &format!("folders = {folders:?}\npoll_seconds = 1"));
            assert_has(&home.run(&["check"]).ok().stdout, &[truth, "\"F23\" has"]);
            wait_until("check has left", || !lab.shell("doveadm who").contains(BOT));
            let _daemon = home.start(&["run"]);
            wait_until("all are read", || folders.iter().all(|folder| subjects(&home).contains(folder)));
            for folder in ["F10", "F11", "F23"] {
                let subject = format!("{folder} within {limit}");
                lab.append(BOT, folder, &mail(&subject));
                await_subject(&home, &subject);
            }
            home.run(&["status"]).ok();
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_folder_that_is_polled_seldom_is_not_stale_in_between() {
    in_lab(|lab| {
        let home = home_with(lab, "poll_seconds = 7200");
        fetched(&home);
        let store = rusqlite::Connection::open(home.state_dir().join("mailmoat.db")).unwrap();
        for code in [0, 1] {
            store.execute("UPDATE health SET worked = worked - 7000", []).unwrap();
            home.run(&["status"]).exits(code);
        }
    });
}

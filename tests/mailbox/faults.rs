//! Servers that refuse, stall, break off, or say odd things.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::proxy::{Act, Proxy};
use crate::support::{BOT, Home, Mail, Server, in_lab, wait_until};
use crate::{append, assert_has, await_subject, fetched, home_with, subjects};

const STAND_IN: &str = "A mail that the server would not hand over";

/// Whether this fetches `item` for a set of UIDs that includes 2, in a folder of three.
fn fetches_second(command: &str, item: &str) -> bool {
    let set = command.strip_prefix("UID FETCH ").and_then(|rest| rest.split(' ').next());
    command.contains(item) && set.is_some_and(|set| set.contains('2') || set == "1:3")
}

#[test]
#[ignore = "needs the lab"]
fn a_no_or_a_cut_at_any_step_loses_no_mail() {
    in_lab(|lab| {
        append(lab, &["a", "b", "c"]);
        let faults: [fn() -> Act; 2] = [|| Act::Say("TAG NO [UNAVAILABLE] later\r\n"), || Act::Cut];
        for step in ["LOGIN", "EXAMINE", "SEARCH", "RFC822.SIZE", "BODY.PEEK[]", "HEADER.FIELDS"] {
            for fault in faults {
                let (home, has_struck) = (home_with(lab, ""), AtomicBool::new(false));
                Proxy::before(lab, &home, move |command| {
                    if command.contains(step) && !has_struck.swap(true, SeqCst) { fault() } else { Act::Pass }
                });
                home.run(&["run", "--once"]);
                assert_eq!(fetched(&home), ["a", "b", "c"], "{step}");
            }
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_that_always_gets_no_is_reported_by_its_headers_and_in_full_once_the_server_relents() {
    in_lab(|lab| {
        append(lab, &["a", "b", "c"]);
        let (home, relents) = (home_with(lab, ""), Arc::new(AtomicBool::new(false)));
        let has_relented = relents.clone();
        let proxy = Proxy::before(lab, &home, move |command| match fetches_second(command, "BODY.PEEK[]") {
            true if !has_relented.load(SeqCst) => Act::Say("TAG NO cannot read it\r\n"),
            _ => Act::Pass,
        });
        assert_eq!(fetched(&home), ["a", "b", "c"]);
        assert!(proxy.count("BODY.PEEK[]") < 10);
        assert_eq!(fetched(&home), ["a", "b", "c"]);
        relents.store(true, SeqCst);
        assert_eq!([fetched(&home), fetched(&home)], [["a", "b", "b", "c"]; 2]);
    });
}

/// Changes one field of the stored cursor, in place of a long wait.
fn set_in_cursor(home: &Home, field: &str, json: &str) {
    let store = rusqlite::Connection::open(home.state_dir().join("mailmoat.db")).unwrap();
    let update = format!("UPDATE cursor SET position = json_set(position, '$.{field}', json(?))");
    assert_eq!(store.execute(&update, [json]), Ok(1));
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_that_keeps_breaking_the_connection_blocks_the_folder_only_for_a_while() {
    in_lab(|lab| {
        append(lab, &["a", "b", "c"]);
        let home = home_with(lab, "");
        Proxy::before(lab, &home, |command| if fetches_second(command, "BODY.PEEK[]") { Act::Cut } else { Act::Pass });
        assert_has(&home.run(&["run", "--once"]).exits(1).stderr, &["broke off"]);
        assert_eq!(subjects(&home), ["a"]);
        set_in_cursor(&home, "stuck_since", "\"2020-01-01T00:00:00Z\"");
        assert_eq!(fetched(&home), ["a", "b", "c"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn old_mail_whose_headers_break_the_connection_holds_up_no_new_mail() {
    in_lab(|lab| {
        lab.fill(BOT, "INBOX", crate::LONG_AGO, [crate::mail("old")]);
        let home = home_with(lab, "");
        Proxy::before(lab, &home, |command| if command.contains("HEADER.FIELDS") { Act::Cut } else { Act::Pass });
        let catch_up = || assert!(home.run(&["run", "--once"]).exits(1).stderr.contains("not finished (learning"));
        catch_up();
        append(lab, &["new"]);
        catch_up();
        assert_eq!(crate::subjects(&home), ["new"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_server_that_refuses_mail_after_mail_is_waited_for() {
    in_lab(|lab| {
        append(lab, &["a"]);
        let home = home_with(lab, "");
        fetched(&home);
        let refused = format!("[1, \"{}\"]", jiff::Timestamp::now());
        set_in_cursor(&home, "owed", &format!("[{}]", [refused.as_str(); 5].join(",")));
        append(lab, &["b"]);
        let healthy = home.config();
        Proxy::before(lab, &home, |command| match command.contains("BODY.PEEK") {
            true => Act::Say("TAG NO over the download quota\r\n"),
            false => Act::Pass,
        });
        assert_has(&home.run(&["run", "--once"]).exits(1).stderr, &["hands over no mail"]);
        home.configure(&healthy);
        assert_eq!(fetched(&home), ["a", "b"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn mails_that_dovecot_cannot_read_each_get_a_stand_in() {
    in_lab(|lab| {
        append(lab, &["a", "locked 1", "locked 2", "d"]);
        lab.shell("chmod 000 $(grep -rl 'Subject: locked' mail/bot/Maildir/new)");
        assert_eq!(fetched(&home_with(lab, "")), [STAND_IN, STAND_IN, "a", "d"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_that_is_deleted_after_it_was_listed_is_passed_over() {
    in_lab(|lab| {
        append(lab, &["a", "b", "c"]);
        let home = home_with(lab, "");
        Proxy::before(lab, &home, |command| {
            if command.contains("BODY.PEEK[]") {
                let expunge = ["expunge", "-u", BOT, "mailbox", "INBOX", "uid", "2"];
                assert!(std::process::Command::new("doveadm").args(expunge).status().unwrap().success());
            }
            Act::Pass
        });
        assert_eq!(fetched(&home), ["a", "c"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn odd_but_harmless_answers_change_nothing() {
    in_lab(|lab| {
        append(lab, &["a", "b", "c"]);
        let (home, has_id) = (home_with(lab, ""), AtomicBool::new(false));
        Proxy::before(lab, &home, move |command| match command {
            id if id.starts_with("ID ") => {
                has_id.store(true, SeqCst);
                Act::Pass
            }
            examine if examine.starts_with("EXAMINE") && !has_id.load(SeqCst) => Act::Say("TAG NO Unsafe Login\r\n"),
            examine if examine.starts_with("EXAMINE") => Act::Edit(|answer| answer.replace("UIDNEXT", "X-NOTHING")),
            fetch if fetch.contains("RFC822.SIZE") => Act::Instead(fetch.replace(" RFC822.SIZE INTERNALDATE", "")),
            fetch if fetch.contains("FETCH") => Act::Edit(|answer| {
                let noise = "* 2 FETCH (FLAGS (\\Seen))\r\n* 3 FETCH (UID 3 FLAGS ())\r\n* 9 FETCH (UID 99 FLAGS ())\r\n\
                             * XUNKNOWN (1 2\r\n* OK Grüße {5}\r\n\r\n";
                format!("{noise}{}", answer.replace("Fetch completed", "Abruf vollständig"))
            }),
            _ => Act::Pass,
        });
        assert_eq!(fetched(&home), ["a", "b", "c"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_slow_download_is_no_time_out_but_endless_keepalives_are() {
    in_lab(|lab| {
        lab.append(
            BOT,
            "INBOX",
            &Mail::from("news@shop.test").subject("slow").attach("a.bin", "application/x", [7; 70_000]).bytes(),
        );
        let home = home_with(lab, "timeout_seconds = 1");
        let proxy = Proxy::before(lab, &home, |command| if command.contains("PEEK[]") { Act::Drip } else { Act::Pass });
        assert_eq!(fetched(&home), ["slow"]);
        assert_eq!(proxy.count("LOGIN"), 1);

        let home = home_with(lab, "timeout_seconds = 1");
        Proxy::before(lab, &home, |command| match command.contains("SEARCH") {
            true => Act::Repeat("* OK still here\r\n"),
            false => Act::Pass,
        });
        assert_has(&home.run(&["run", "--once"]).exits(1).stderr, &["did not answer within 1 s"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_hung_or_stopped_dovecot_is_named_and_its_mail_comes_afterwards() {
    in_lab(|lab| {
        append(lab, &["a"]);
        let home = home_with(lab, "timeout_seconds = 1");
        lab.hang(Server::Dovecot);
        assert_has(&home.run(&["run", "--once"]).exits(1).stderr, &["imaps://mx.home.test:993 did not answer"]);
        lab.kill(Server::Dovecot);
        assert_has(&home.run(&["run", "--once"]).exits(1).stderr, &["cannot connect to imaps://mx.home.test:993"]);
        lab.start(Server::Dovecot);
        crate::edit(&home, "timeout_seconds = 1", "");
        assert_eq!(fetched(&home), ["a"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn mail_is_found_when_idle_is_missing_refused_dead_or_only_chatters() {
    in_lab(|lab| {
        let scripts: [fn(&str) -> Act; 4] = [
            |command| {
                if command == "CAPABILITY" { Act::Say("* CAPABILITY IMAP4rev1\r\nTAG OK done\r\n") } else { Act::Pass }
            },
            |command| if command == "IDLE" { Act::Say("TAG NO not now\r\n") } else { Act::Pass },
            |command| match command {
                "IDLE" => Act::Say("+ idling\r\n"),
                "DONE" => Act::Say(""),
                _ => Act::Pass,
            },
            |command| if command == "IDLE" { Act::Repeat("+ idling\r\n* OK still here\r\n") } else { Act::Pass },
        ];
        let watchers = scripts.map(|script| {
            let home = home_with(lab, "poll_seconds = 1\ntimeout_seconds = 2");
            let proxy = Proxy::before(lab, &home, script);
            (home.start(&["run"]), proxy, home)
        });
        wait_until("all have looked twice", || watchers.iter().all(|(_, proxy, _)| proxy.count("EXAMINE") >= 2));
        append(lab, &["late"]);
        watchers.iter().for_each(|(_, _, home)| await_subject(home, "late"));
        assert_eq!([0, 1].map(|index| watchers[index].1.count("IDLE")), [0, 1]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn mail_that_is_announced_before_idle_does_not_wait_for_the_next_keepalive() {
    in_lab(|lab| {
        append(lab, &["a"]);
        let (home, searches) = (home_with(lab, ""), AtomicUsize::new(0));
        let late = home.write("late.eml", crate::mail("b"));
        Proxy::before(lab, &home, move |command| match command {
            "IDLE" => Act::Say("+ idling\r\n"),
            search if search.ends_with(":*") && searches.fetch_add(1, SeqCst) == 0 => {
                let mut save = std::process::Command::new("doveadm");
                assert!(
                    save.args(["save", "-u", BOT])
                        .stdin(std::fs::File::open(&late).unwrap())
                        .status()
                        .unwrap()
                        .success()
                );
                Act::Edit(|answer| answer.replace("* SEARCH 1 2", "* SEARCH 1").replace("* SEARCH 2", "* SEARCH"))
            }
            _ => Act::Pass,
        });
        let _daemon = home.start(&["run"]);
        wait_until("both are stored", || subjects(&home) == ["a", "b"]);
    });
}

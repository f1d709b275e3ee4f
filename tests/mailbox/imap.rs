//! Which mail is fetched from a healthy Dovecot, and what that costs.

use std::fs;
use std::time::Duration;

use crate::proxy::{Act, Proxy};
use crate::support::{BOT, Mail, Running, Server, in_lab, wait_until};
use crate::{LONG_AGO, append, assert_has, await_subject, edit, fetched, home_with, mail, subjects};

#[test]
#[ignore = "needs the lab"]
fn a_first_start_goes_back_backfill_days_and_after_it_all_mail_counts() {
    in_lab(|lab| {
        for (subject, hours) in [("two hours", 2), ("a month", 720), ("thirty hours", 30)] {
            lab.fill(BOT, "INBOX", Duration::from_hours(hours), [mail(subject)]);
            lab.imap(BOT, &["SELECT INBOX"]);
        }
        assert_eq!(fetched(&home_with(lab, "backfill_days = 0")), [""; 0]);
        assert_eq!(fetched(&home_with(lab, "backfill_days = 2")), ["thirty hours", "two hours"]);
        assert_eq!(fetched(&home_with(lab, "backfill_days = 65000")).len(), 3);
        let home = home_with(lab, "");
        assert_eq!(fetched(&home), ["two hours"]);

        lab.fill(BOT, "INBOX", LONG_AGO, [mail("moved here, and read on a phone")]);
        lab.imap(BOT, &["SELECT INBOX", "STORE 1:* +FLAGS (\\Seen)"]);
        assert_eq!(fetched(&home), ["moved here, and read on a phone", "two hours"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn only_commands_that_read_are_sent_and_no_mail_is_fetched_twice() {
    in_lab(|lab| {
        append(lab, &["a", "b", "c"]);
        let home = home_with(lab, "");
        let proxy = Proxy::before(lab, &home, |_| Act::Pass);
        assert_eq!([fetched(&home), fetched(&home)], [["a", "b", "c"]; 2]);
        assert_eq!(proxy.count("BODY.PEEK[]"), 1);
        let reading = ["LOGIN", "CAPABILITY", "ID ", "LIST", "EXAMINE", "UID SEARCH", "UID FETCH", "FETCH", "LOGOUT"];
        for command in proxy.commands() {
            assert!(reading.iter().any(|start| command.starts_with(start)) && !command.contains("BODY["), "{command}");
        }
        assert!(!lab.imap(BOT, &["EXAMINE INBOX", "FETCH 1:* FLAGS"]).contains("FETCH (FLAGS (\\Seen"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn idle_brings_new_mail_and_survives_a_kicked_connection_without_complaint() {
    in_lab(|lab| {
        append(lab, &["first"]);
        let home = home_with(lab, "");
        let daemon = home.start(&["run"]);
        await_subject(&home, "first");
        lab.deliver("news@shop.test", BOT, &mail("second"));
        await_subject(&home, "second");
        lab.shell(&format!("doveadm kick {BOT}"));
        append(lab, &["third"]);
        await_subject(&home, "third");
        assert!(!daemon.log().contains("broke off"), "{}", daemon.log());
    });
}

#[test]
#[ignore = "needs the lab"]
fn folders_are_found_by_their_real_names_and_a_missing_one_holds_up_no_other() {
    in_lab(|lab| {
        lab.append(BOT, "Entw&APw-rfe", &mail("umlaut"));
        lab.append(BOT, "R&-D", &mail("ampersand"));
        let home = home_with(lab, r#"folders = ["inbox", "Entwürfe", "r&d", "Rechnungen"]"#);
        let run = home.run(&["run", "--once"]);
        assert_ne!(run.code, Some(0));
        assert_has(&run.stderr, &["no folder \"Rechnungen\"", "\"Entwürfe\""]);
        assert_eq!(subjects(&home), ["ampersand", "umlaut"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn the_gmail_preset_sees_archived_mail_but_neither_sent_mail_nor_drafts() {
    in_lab(|lab| {
        let all = "namespace inbox {\ninbox = yes\nmailbox Alle {\nspecial_use = \\All\n}\n}";
        let home = home_with(lab, "");
        edit(&home, "\"postfix\"", "\"gmail\"");
        let both = mail("in the inbox");
        lab.append(BOT, "INBOX", &both);
        assert_eq!(fetched(&home), ["in the inbox"], "All Mail may be hidden from IMAP");

        lab.reconfigure(Server::Dovecot, all);
        lab.fill(BOT, "Alle", Duration::ZERO, [both, mail("archived"), mail("sent"), mail("draft")]);
        let proxy = Proxy::before(lab, &home, |command| match command {
            "CAPABILITY" => Act::Say("* CAPABILITY IMAP4rev1 X-GM-EXT-1\r\nTAG OK\r\n"),
            labels if labels.contains("X-GM-LABELS") => Act::Say(
                "* 1 FETCH (X-GM-LABELS (\"\\\\Inbox\") UID 1 RFC822.SIZE 300 FLAGS ())\r\n\
                 * 2 FETCH (X-GM-LABELS (Bills) UID 2 RFC822.SIZE 300 FLAGS ())\r\n\
                 * 3 FETCH (X-GM-LABELS (\"\\\\Sent\") UID 3 RFC822.SIZE 300 FLAGS (\\Seen))\r\n\
                 * 4 FETCH (X-GM-LABELS (\\Draft) UID 4 RFC822.SIZE 300 FLAGS ())\r\nTAG OK Success\r\n",
            ),
            _ => Act::Pass,
        });
        assert_eq!(fetched(&home), ["archived", "in the inbox"]);
        assert_eq!(proxy.count("X-GM-LABELS"), 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_wrong_password_is_tried_once_for_all_folders_and_never_shown() {
    in_lab(|lab| {
        let home = home_with(lab, r#"folders = ["INBOX", "a", "b", "c"]"#);
        edit(&home, &lab.file("password"), &home.write("wrong", "hunter2\"x\n"));
        let proxy = Proxy::before(lab, &home, |_| Act::Say("TAG NO cannot LOGIN with \"hunter2\\\"x\"\r\n"));
        let run = home.run(&["run", "--once"]).exits(1);
        assert_has(&run.stderr, &["refused the login of bot@home.test", "Check the user name"]);
        assert!(!run.stderr.contains("hunter2"));
        assert_eq!(proxy.count("LOGIN"), 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn passwords_may_hold_quotes_spaces_and_umlauts_and_a_stray_blank_is_forgiven() {
    in_lab(|lab| {
        for (password, slip) in [("a \"b\" \\c", ""), ("Grüße 🙂", " \t"), ("ends so ", "")] {
            fs::write(lab.file("users"), format!("{BOT}:{{PLAIN}}{password}:\n")).unwrap();
            lab.restart(Server::Dovecot);
            lab.restart(Server::Postfix);
            let home = home_with(lab, "");
            edit(&home, &lab.file("password"), &home.write("own", format!("{password}{slip}\r\n")));
            assert_has(&home.run(&["check"]).stdout, &["ok    IMAP", "ok    SMTP"]);
        }
    });
}

#[test]
#[ignore = "needs the lab"]
fn old_mail_is_skipped_without_being_listed() {
    in_lab(|lab| {
        lab.fill(BOT, "INBOX", LONG_AGO, (0..3000).map(|number| format!("Subject: old {number}\r\n\r\nText\r\n")));
        append(lab, &["new"]);
        let home = home_with(lab, "[history]\nmonths = 0");
        let proxy = Proxy::before(lab, &home, |_| Act::Pass);
        assert_eq!(fetched(&home), ["new"]);
        let fetches: Vec<_> = proxy.commands().into_iter().filter(|command| command.contains("UID FETCH")).collect();
        assert!(fetches.iter().all(|command| command.starts_with("UID FETCH 3001 ")), "{fetches:?}");
    });
}

fn peak_kilobytes(daemon: &Running) -> usize {
    let status = fs::read_to_string(format!("/proc/{}/status", daemon.id())).unwrap();
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs the lab"]
fn a_huge_mail_is_not_loaded_even_if_the_server_ignores_the_partial_fetch() {
    in_lab(|lab| {
        let mut huge = Mail::from("news@shop.test").subject("huge").text("The start.").bytes();
        huge.extend(format!("{}\r\n", "x".repeat(998)).repeat(200_000).bytes());
        lab.append(BOT, "INBOX", &huge);
        append(lab, &["after"]);
        for ignores_partial in [false, true] {
            let home = home_with(lab, "[limits]\nmail_megabytes = 1");
            let proxy = Proxy::before(lab, &home, move |command| match command {
                "IDLE" => Act::Say("+ idling\r\n"),
                _ if ignores_partial => Act::Instead(command.replace("<0.1048576>", "")),
                _ => Act::Pass,
            });
            let daemon = home.start(&["run"]);
            wait_until("both are stored", || subjects(&home) == ["after", "huge"]);
            assert!(peak_kilobytes(&daemon) < 100_000, "{} KB", peak_kilobytes(&daemon));
            assert_eq!(proxy.count("BODY.PEEK[]<0.1048576>"), 1);
            let rows = home.run(&["list", "--json"]).ok().rows();
            let is_cut = |row: &&serde_json::Value| row["findings"].to_string().contains("cut");
            assert_eq!(rows.iter().filter(is_cut).map(|row| &row["subject"]).collect::<Vec<_>>(), ["huge"]);
        }
    });
}

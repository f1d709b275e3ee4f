//! After UIDVALIDITY changes, no new mail is lost, and old mail that was left alone stays so.

use std::fs;
use std::time::Duration;

use crate::support::{BOT, Home, Lab, Mail, Server, in_lab};
use crate::{LONG_AGO, append, await_subject, fetched, home_with, mail};

const OLD_DATE: &str = "Mon, 2 Mar 2020 10:00:00 +0100 (CET)";

/// A folder with `count` old mails, and one that the home has stored.
fn settled(lab: &Lab, count: usize) -> (Home, Vec<Vec<u8>>) {
    let old = |number| {
        let received = format!("from out.sender.test by mx.home.test id {number};\r\n\t{OLD_DATE}");
        Mail::from("news@shop.test").subject(&format!("old {number}")).also("Received", &received).bytes()
    };
    let mut mails: Vec<_> = (0..count).map(old).collect();
    lab.fill(BOT, "INBOX", LONG_AGO, &mails);
    mails.push(mail("seen"));
    lab.fill(BOT, "INBOX", Duration::ZERO, mails.last());
    let home = home_with(lab, "");
    assert_eq!(fetched(&home), ["seen"]);
    (home, mails)
}

/// As after a move to another server: new UIDs in this order, and every mail has only just arrived.
fn refill(lab: &Lab, mails: &[Vec<u8>]) {
    lab.stop(Server::Dovecot);
    lab.shell("cd mail/bot/Maildir && find new cur dovecot-uidlist dovecot*index* -type f -delete");
    lab.fill(BOT, "INBOX", Duration::ZERO, mails);
    lab.start(Server::Dovecot);
    renumber(lab);
}

fn renumber(lab: &Lab) {
    lab.shell(&format!("doveadm mailbox update -u {BOT} --uid-validity $RANDOM$((RANDOM % 1000 + 1)) INBOX"));
}

/// New, though it says otherwise.
fn backdated() -> Vec<u8> {
    Mail::from("news@shop.test").subject("new").header("Date", OLD_DATE).bytes()
}

#[test]
#[ignore = "needs the lab"]
fn with_the_same_dates_while_the_daemon_runs() {
    in_lab(|lab| {
        let (home, _) = settled(lab, 100);
        let _daemon = home.start(&["run"]);
        append(lab, &["before"]);
        await_subject(&home, "before");
        renumber(lab);
        append(lab, &["new"]);
        await_subject(&home, "new");
        assert_eq!(crate::subjects(&home), ["before", "new", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn with_new_dates_in_the_same_order() {
    in_lab(|lab| {
        let (home, mut mails) = settled(lab, 700);
        mails.push(backdated());
        refill(lab, &mails);
        assert_eq!(fetched(&home), ["new", "seen"]);
        mails.push(mail("newer"));
        refill(lab, &mails);
        assert_eq!(fetched(&home), ["new", "newer", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn with_new_dates_in_another_order() {
    in_lab(|lab| {
        let (home, mut mails) = settled(lab, 300);
        lab.deliver("news@shop.test", BOT, &backdated());
        mails.push(lab.await_mail(BOT, 302).pop().unwrap().raw);
        mails.reverse();
        refill(lab, &mails);
        assert_eq!(fetched(&home), ["new", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_small_folder_is_sorted_out_exactly() {
    in_lab(|lab| {
        let (home, mut mails) = settled(lab, 10);
        mails.insert(3, backdated());
        refill(lab, &mails);
        assert_eq!(fetched(&home), ["new", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_folder_that_starts_afresh_is_all_new() {
    in_lab(|lab| {
        let (home, _) = settled(lab, 100);
        refill(lab, &[backdated()]);
        assert_eq!(fetched(&home), ["new", "seen"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_restored_server_that_gives_out_used_uids_hides_no_mail() {
    in_lab(|lab| {
        let (home, _) = settled(lab, 100);
        let (maildir, backup) = (lab.maildir(BOT, "INBOX"), lab.file("backup"));
        lab.shell(&format!("cp -a {} {backup}", maildir.display()));
        append(lab, &["lost 1", "lost 2"]);
        fetched(&home);
        lab.stop(Server::Dovecot);
        fs::remove_dir_all(&maildir).unwrap();
        fs::rename(backup, maildir).unwrap();
        lab.start(Server::Dovecot);
        append(lab, &["new"]);
        assert_eq!(fetched(&home), ["lost 1", "lost 2", "new", "seen"]);
    });
}

//! `mailmoat check`.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;

use tokio_rustls::rustls::{ServerConnection, StreamOwned};

use crate::proxy::{Act, Proxy};
use crate::support::{BOT, Home, Mail, MockModel, OWNER, Reply, Server, in_lab};
use crate::{assert_has, fetched, home_with, mail};

/// A `[dns]` table for a server on loopback that knows no name.
pub fn dns_server() -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let table = format!("[dns]\nserver = \"{}\"\n", socket.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut packet = [0; 512];
        while let Ok((size, client)) = socket.recv_from(&mut packet) {
            packet[2..4].copy_from_slice(&[0x81, 0x83]);
            socket.send_to(&packet[..size], client).unwrap();
        }
    });
    table
}

#[test]
#[ignore = "needs the lab"]
fn a_good_set_up_passes_names_unwatched_folders_and_sends_nothing() {
    in_lab(|lab| {
        lab.append(BOT, "Rechnungen &ANw-bersicht", &mail("filed"));
        let model = MockModel::always(Reply::summary("personal", "A library book is ready until Friday."));
        let home = lab.home(&model.config());
        let report = home.run(&["check"]).ok().stdout;
        for part in ["files", "sandbox", "IMAP", "SMTP", "DNS", "model"] {
            assert_has(&report, &[&format!("ok    {part}")]);
        }
        assert_has(&report, &["not watched: \"Rechnungen Übersicht\"", "stays in your network"]);
        lab.settle();
        assert!(lab.mailbox(OWNER).is_empty() && !home.state_dir().exists());
    });
}

#[test]
#[ignore = "needs the lab"]
fn every_failure_is_reported_with_its_next_step() {
    in_lab(|lab| {
        let prose = Reply::message(serde_json::json!({"content": "Sure! Here is a summary."}), "stop");
        let home = lab.home(&MockModel::always(prose).config());
        [Server::Dovecot, Server::Postfix, Server::Dns].into_iter().for_each(|server| lab.stop(server));
        let report = home.run(&["check"]).exits(1).stdout;
        assert_has(&report, &["FAIL  IMAP", "FAIL  SMTP", "`server` in [dns]", "a stronger one", "4 checks failed"]);
    });
}

#[test]
fn an_open_secret_and_missing_tables_fail() {
    let home = Home::new();
    let key = home.write("key", "hunter2");
    fs::set_permissions(&key, Permissions::from_mode(0o644)).unwrap();
    let model = MockModel::always(Reply::summary("personal", "A library book is ready."));
    home.configure(&format!("{}{}key_file = {key:?}\n", dns_server(), model.config()));
    let report = home.run(&["check"]).exits(2).stdout;
    assert_has(&report, &[&format!("chmod 600 {key}"), "no [[account]] table", "no [smtp] table", "ok    DNS"]);
}

#[test]
#[ignore = "needs the lab"]
fn a_sample_shows_standings_and_would_be_alerts_and_asks_no_model_about_them() {
    in_lab(|lab| {
        lab.publish(&crate::support::dns_for(&["shop.test"]));
        lab.fill(BOT, "INBOX", crate::LONG_AGO, [mail("too old for the sample")]);
        lab.imap(BOT, &["SELECT INBOX"]);
        lab.deliver("news@shop.test", BOT, &Mail::from("news@shop.test").subject("Offer \x1b[2J").signed("shop.test"));
        lab.deliver_from("192.0.2.66", "x.test", OWNER, BOT, &Mail::from(OWNER).subject("It is me").bytes());
        lab.await_mail(BOT, 3);
        let model = MockModel::always(Reply::summary("personal", "A library book is ready."));
        let home = lab.home(&model.config());
        let report = home.run(&["check", "--sample", "2"]).ok().stdout;
        assert_has(
            &report,
            &["verified ", "failed ", "would alert", "Mails: 2. Authenticated: 1. Alerts by code alone: 1."],
        );
        assert!(!report.contains("too old") && !report.contains('\x1b'));
        assert!(model.calls().is_empty() && model.requests().iter().any(|request| request.is_test_mail()));
        assert!(lab.mailbox(OWNER).is_empty() && !home.state_dir().exists());
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_sample_leaves_out_our_own_notices() {
    in_lab(|lab| {
        let home =
            Home::with_config(&format!("{}{}{}", lab.sending_config(), lab.account_config(OWNER), crate::NO_MODEL));
        home.run(&["check", "--send"]).ok();
        lab.await_mail(OWNER, 1);
        assert_has(&home.run(&["check", "--sample", "5"]).ok().stdout, &["has 1 mail", "Mails: 0."]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn after_a_rebuild_with_another_address_nothing_is_sent_until_it_is_accepted() {
    in_lab(|lab| {
        let home = home_with(lab, "");
        fetched(&home);
        let store = rusqlite::Connection::open(home.state_dir().join("mailmoat.db")).unwrap();
        assert_eq!(store.execute("UPDATE setting SET value = 'old@home.test' WHERE value = ?", [OWNER]), Ok(1));
        assert_has(&home.run(&["check", "--send"]).exits(1).stdout, &["old@home.test", "--accept-address"]);
        assert!(lab.submitted_recipients().is_empty());
        home.run(&["check", "--accept-address", "--send"]).ok();
        lab.await_mail(OWNER, 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn status_fails_on_a_full_disk_and_also_into_a_closed_pipe() {
    in_lab(|lab| {
        let home = home_with(lab, "");
        let state = home.state_dir().display().to_string();
        lab.shell(&format!("mkdir -p {state} && mount -t tmpfs -o size=24m,mode=700 tmpfs {state}"));
        fetched(&home);
        let unheard = |arguments| home.command(arguments).stdout(std::io::pipe().unwrap().1).status().unwrap().code();
        assert_eq!(unheard(&["status"]), Some(0));
        assert!(fs::write(home.state_dir().join("ballast"), vec![0; 25 << 20]).is_err());
        assert_has(&home.run(&["status"]).exits(1).stdout, &["FAIL  disk"]);
        assert_eq!([unheard(&["status"]), unheard(&["status", "--json"])], [Some(1); 2]);
        lab.shell(&format!("umount {state}"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn microsofts_switched_off_imap_and_smtp_are_named() {
    in_lab(|lab| {
        let home = home_with(lab, "");
        let _proxy = Proxy::before(lab, &home, |command| match command.starts_with("LOGIN") {
            true => Act::Pass,
            false => Act::Say("TAG BAD User is authenticated but not connected.\r\n"),
        });
        let (listener, tls) = (TcpListener::bind("127.0.0.1:0").unwrap(), crate::proxy::tls(lab));
        crate::edit(&home, ":465", &format!(":{}", listener.local_addr().unwrap().port()));
        std::thread::spawn(move || {
            let client = StreamOwned::new(ServerConnection::new(tls).unwrap(), listener.accept().unwrap().0);
            let mut client = BufReader::new(client);
            let off = "535 5.7.139 Authentication unsuccessful, SmtpClientAuthentication is disabled for the Tenant.";
            for reply in ["220 ready", "250-hello\r\n250 AUTH PLAIN", off] {
                write!(client.get_mut(), "{reply}\r\n").unwrap();
                let _ = client.read_line(&mut String::new());
            }
        });
        let steps = ["Let devices and apps use IMAP", "\"Authenticated SMTP\""];
        assert_has(&home.run(&["check"]).exits(1).stdout, &steps);
        assert_has(&home.run(&["run", "--once"]).exits(1).stderr, &steps[..1]);
    });
}

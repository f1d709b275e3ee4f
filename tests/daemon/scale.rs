//! Large folders, long backlogs and huge mail. Memory is asserted; times are only printed.

use std::time::{Duration, Instant};

use crate::support::{BOT, MockModel, Running, in_lab, wait_up_to};
use crate::*;

fn peak_mebibytes(daemon: &Running) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() / 1024
}

fn await_judged(home: &Home, mails: usize) {
    let store = home.state_dir().join("wakeups");
    wait_up_to(Duration::from_secs(900), "all mail is judged", || {
        store.exists() && count(home, "SELECT count(*) FROM feed") == mails as i64
    });
}

#[test]
#[ignore = "needs the lab"]
fn old_mail_is_left_alone() {
    in_lab(|lab| {
        let old = size("MAILMOAT_OLD_MAILS", 1000);
        let mails = (0..old).map(|number| ordinary("anna@friend.test", &format!("Old {number}")).bytes());
        lab.fill(BOT, "INBOX", Duration::from_hours(30 * 24), mails);
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "New").bytes());
        // A server that has held this mail for a month has indexed it.
        lab.imap(BOT, &["SELECT INBOX", "SEARCH SINCE 1-Jan-2100"]);
        let (home, start) = (lab.home(NO_MODEL), Instant::now());
        home.run(&["run", "--once"]).ok();
        println!("first run on {old} old mails: {:.2?}", start.elapsed());
        assert_eq!(listed(&home).len(), 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_backlog_drains_in_flat_memory() {
    in_lab(|lab| {
        let backlog = size("MAILMOAT_BACKLOG", 1000);
        let model = MockModel::always(summary());
        let letter = |number| {
            let mail = ordinary(&format!("a@sender{number}.test"), &format!("Letter {number}"));
            mail.attach("photo.jpg", "image/jpeg", vec![0xff; 30_000]).bytes()
        };
        let mut peaks = Vec::new();
        for mails in [0..backlog / 5, backlog / 5..backlog] {
            lab.fill(BOT, "INBOX", Duration::ZERO, mails.clone().map(letter));
            let (home, start) = (lab.home(&model.config()), Instant::now());
            let daemon = home.start(&["run"]);
            await_judged(&home, mails.end);
            peaks.push(peak_mebibytes(&daemon));
            println!("{} mails of 41 KB: {:.2?}, peak {} MiB", mails.end, start.elapsed(), peak_mebibytes(&daemon));
        }
        assert!(peaks[1] <= peaks[0] + 12, "{peaks:?}");
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_huge_mail_is_reported_without_being_loaded() {
    in_lab(|lab| {
        let (megabytes, limit) = (size("MAILMOAT_HUGE_MEGABYTES", 100), size("MAILMOAT_MAIL_MEGABYTES", 2));
        let mut huge = ordinary("anna@friend.test", "Holiday video").attach("video.mp4", "video/mp4", [0; 57]).bytes();
        let attachment = huge.windows(76).position(|line| line.iter().all(|byte| *byte == b'A')).unwrap();
        let line = [&[b'A'; 76][..], b"\r\n"].concat();
        huge.splice(attachment..attachment, line.repeat((megabytes << 20) / line.len()));
        lab.append(BOT, "INBOX", &huge);
        let home = lab.home(&format!("{NO_MODEL}[limits]\nmail_megabytes = {limit}\n"));
        let daemon = home.start(&["run"]);
        let row = await_state(&home, "Holiday video", "for-digest");
        assert!(row["findings"].as_array().unwrap().contains(&"mail-cut".into()), "{row}");
        println!("a {megabytes} MB mail, of which {limit} MB are read: peak {} MiB", peak_mebibytes(&daemon));
        assert!(peak_mebibytes(&daemon) < megabytes * 3 / 4);
    });
}

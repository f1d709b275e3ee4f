//! Mail as people really save it.

use mailmoat::mailbox::files;

use crate::support::{Finished, Home};

const MAIL: &str = "From: Anna <anna@shop.test>\nSubject: Lunch\n\nFrom noon on I am free.\n";
const MBOX_LINE: &str = "From anna@shop.test Sat Jan  2 16:00:00 2027\n";

fn inspect(home: &Home, paths: &[&str]) -> Finished {
    home.run(&[&["inspect", "--json", "--dns", &home.dns(&[])], paths].concat())
}

fn column(finished: &Finished, key: &str) -> Vec<String> {
    finished.rows().iter().map(|row| row[key].as_str().unwrap().into()).collect()
}

#[test]
fn line_ends_a_bom_and_an_mbox_line_change_nothing() {
    let home = Home::new();
    let ways = [
        MAIL.into(),
        MAIL.replace('\n', "\r\n"),
        format!("\u{FEFF}{MAIL}"),
        format!("\n\n{MAIL}"),
        format!("{MBOX_LINE}{MAIL}"),
    ];
    for (index, way) in ways.iter().enumerate() {
        home.write(&format!("in/{index}.eml"), way);
        home.write(&format!("in/{index}"), way);
    }
    let ids = column(&inspect(&home, &[home.path().join("in").to_str().unwrap()]).ok(), "id");
    assert_eq!(ids, vec![ids[0].clone(); 2 * ways.len()]);
}

#[test]
fn an_mbox_is_split_at_its_own_lines_only() {
    let home = Home::new();
    let mbox = format!(
        "{MBOX_LINE}{MAIL}\n{MBOX_LINE}Subject: Two\n\n>From here\n>>From there\n\nFrom - \nSubject: Three\n\nEnd\n"
    );
    let path = home.write("box", &mbox);
    let finished = inspect(&home, &[&path]).ok();
    assert_eq!(column(&finished, "source"), [1, 2, 3].map(|number| format!("{path}#{number}")));
    assert_eq!(column(&finished, "text"), ["From noon on I am free.", "From here\n>From there", "End"]);

    let piped = home.run_with_input(&["inspect", "--json", "--dns", &home.dns(&[]), "-"], &mbox).ok();
    assert_eq!(column(&piped, "id"), column(&finished, "id"));
    assert_eq!(inspect(&home, &[&home.write("one.eml", &mbox)]).ok().rows().len(), 1);
}

#[test]
fn folders_are_read_in_order_and_maildirs_without_their_indexes() {
    let home = Home::new();
    let mails = ["in/a/z.eml", "in/b.eml", "in/m/.Sent/cur/3", "in/m/cur/1:2,S", "in/m/new/2"]
        .map(|name| home.write(name, MAIL));
    for other in ["in/.DS_Store", "in/m/dovecot.index", "in/m/tmp/4"] {
        home.write(other, "no mail");
    }
    let folder = home.path().join("in");
    std::os::unix::fs::symlink(&folder, folder.join("loop")).unwrap();
    assert_eq!(column(&inspect(&home, &[folder.to_str().unwrap()]).ok(), "source"), mails);
}

#[test]
fn what_is_not_mail_is_named_and_the_rest_goes_on() {
    let home = Home::new();
    let cases: [(&[u8], &str); 6] = [
        (b"From: a@shop.test\r\rHello\r", "CR alone"),
        (b"", "it is empty"),
        (b"Shopping list\nFrom: the market\n", "does not start with mail headers"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1", "Outlook"),
        (b"\x1F\x8B\x08", "Unpack it"),
        (b"\xFF\xFEF\0r\0o\0m\0:\0", "UTF-16"),
    ];
    for (content, cause) in cases {
        let finished = inspect(&home, &[&home.write("odd.eml", content), &home.write("good.eml", MAIL)]).exits(1);
        assert!(finished.stderr.contains("is not mail") && finished.stderr.contains(cause), "{}", finished.stderr);
        assert_eq!(column(&finished, "subject"), ["Lunch"]);
    }
    assert!(inspect(&home, &["missing"]).exits(1).stderr.contains("cannot read missing"));
}

#[test]
fn of_a_mail_over_the_limit_only_the_start_is_read() {
    let home = Home::with_config("[limits]\nmail_megabytes = 1\n");
    let big = format!("{MBOX_LINE}{MAIL}{}END\n\n", "more words\n".repeat(120_000));
    let rows = inspect(&home, &[&home.write("big.eml", &big), &home.write("box", big + MBOX_LINE + MAIL)]).ok().rows();
    let is_cut = |row: &serde_json::Value| row["findings"].as_array().unwrap().contains(&"mail-cut".into());
    assert_eq!(rows.iter().map(is_cut).collect::<Vec<_>>(), [true, true, false]);
    assert!(rows.iter().all(|row| row["subject"] == "Lunch" && !row["text"].as_str().unwrap().contains("END")));
}

#[test]
fn a_file_arrived_when_the_last_server_took_it() {
    let home = Home::new();
    let hops = "Received: by mx.home.test (a; b);\n Tue, 24 Oct 2023 07:23:20 +0200 (CEST)\nReceived: by old.test; 1 Jan 2001 00:00:00 +0000\n";
    let path = [home.write("a.eml", format!("{hops}{MAIL}")).into()];
    let arrived = |at| files::read(&path, at, 1 << 20).next().unwrap().unwrap().mail.arrived().to_string();
    assert_eq!(arrived(None), "2023-10-24T05:23:20Z");
    assert_eq!(arrived(Some(jiff::Timestamp::UNIX_EPOCH)), "1970-01-01T00:00:00Z");
}

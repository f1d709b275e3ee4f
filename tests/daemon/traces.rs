//! What is left in the state folder, and what a backup brings back.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{ALERT, DIGEST, MockModel, Server, in_lab};
use crate::*;

fn on_disk(home: &Home, word: &str) -> bool {
    let files = home.state_dir().read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    files
        .filter_map(|path| std::fs::read(path).ok())
        .any(|bytes| memchr::memmem::find(&bytes, word.as_bytes()).is_some())
}

#[test]
#[ignore = "needs the lab"]
fn no_code_token_or_private_text_outlives_the_report() {
    in_lab(|lab| {
        let at = (jiff::Timestamp::now().as_second() / 3600 + 12) % 24;
        let rules = "[[contact]]\nfrom = 'doctor@clinic.test'\nprivate = true\n[[contact]]\nfrom = 'home.test'\nurgent = true\n";
        let model = MockModel::always(summary());
        let home = lab.home(&format!("{}{rules}[digest]\nat = '{at}:00'\n", model.config()));
        let twins = "From: a@shop.test\r\nSubject: Reset\r\nContent-Type: multipart/alternative; boundary=b\r\n\r\n\
            --b\r\n\r\nOpen this address in any browser that you like: https://shop.test/reset?t=TWINTOKEN\r\n\
            --b\r\nContent-Type: text/html\r\n\r\n<a href='https://shop.test/reset?t=TWINTOKEN'>Choose a password</a>\r\n--b--\r\n";
        let private = "<div style='display:none'>Your DIAGNOSIS is ready</div><p>Please call us.</p>";
        let hidden = "<p>A long letter with news of the shop.</p><p style='font-size:0'>Go to https://shop.test/HIDDENTOKEN now</p>";
        lab.append(BOT, "INBOX", twins.as_bytes());
        lab.append(BOT, "INBOX", &Mail::from("doctor@clinic.test").subject("Results").html(private).bytes());
        lab.append(BOT, "INBOX", &Mail::from("b@shop.test").subject("News").html(hidden).bytes());
        lab.append(BOT, "INBOX", &ordinary("id@shop.test", "738201 is your sign-in code").bytes());
        let _daemon = home.start(&["run"]);
        wait_until("all are judged", || listed(&home).iter().filter(|row| row["state"] == "for-digest").count() == 4);
        let secrets = ["TWINTOKEN", "DIAGNOSIS", "HIDDENTOKEN", "738201"];
        assert!(secrets.iter().all(|secret| on_disk(&home, secret)));

        // The daemon sends this digest itself.
        lab.submit(BOT, BOT, &ordinary(BOT, "Now").bytes());
        await_state(&home, "Now", "reported");
        wait_until("the log is emptied", || !secrets.iter().any(|secret| on_disk(&home, secret)));
        let mut printed = text_of(&lab.await_notices(DIGEST, 1));
        printed.extend(listed(&home).iter().map(|row| home.run(&["show", "--json", id(row)]).ok().stdout));
        assert!(
            printed.contains("is your sign-in code") && !secrets.iter().any(|secret| printed.contains(secret)),
            "{printed}"
        );
    });
}

#[test]
#[ignore = "needs the lab"]
fn forget_reaches_unsent_notices_and_the_others_in_them_are_still_reported() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        lab.append(BOT, "INBOX", &attack("a@crook.test", "PELICAN").bytes());
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "WALRUS").bytes());
        lab.append(BOT, "INBOX", &ordinary("bert@friend.test", "Lunch").bytes());
        lab.stop(Server::Postfix);
        home.run(&["run", "--once"]).exits(1);
        home.run(&["digest"]).exits(1);
        for subject in ["PELICAN", "WALRUS"] {
            home.run(&["forget", id(&row(&home, subject).unwrap())]).ok();
            assert!(!on_disk(&home, subject));
        }
        lab.start(Server::Postfix);
        home.run(&["run", "--once"]).ok();
        let sent = text_of(&lab.await_notices(DIGEST, 1));
        assert!(sent.contains("Lunch") && !sent.contains("WALRUS") && !sent.contains("PELICAN"), "{sent}");
        assert!(lab.notices(ALERT).is_empty());
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_list_behind_a_pager_does_not_keep_forgotten_text_on_disk() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let letters = (0..400).map(|number| ordinary("anna@friend.test", &format!("Letter {number}")).bytes());
        lab.fill(BOT, "INBOX", Duration::ZERO, letters.chain([ordinary("bert@friend.test", "WALRUS").bytes()]));
        home.run(&["run", "--once"]).ok();
        let mut list = home.command(&["list", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
        list.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

        home.run(&["forget", id(&row(&home, "WALRUS").unwrap())]).ok();
        assert!(list.try_wait().unwrap().is_none() && !on_disk(&home, "WALRUS"));
        drop(list.stdout.take());
        list.wait().unwrap();
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_backup_is_private_and_comes_back_over_a_crashed_store_with_its_key() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let (file, key) = (home.path().join("saved").display().to_string(), home.state_dir().join("notice.key"));
        let daemon = home.start(&["run"]);
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "Before").bytes());
        await_state(&home, "Before", "for-digest");
        for _ in 0..2 {
            home.run(&["backup", &file]).ok();
        }
        assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(home.run(&["backup", &home.write("notes.txt", "Mine")]).exits(1).stderr.contains("is no backup"));
        assert!(home.run(&["restore", &file]).exits(1).stderr.contains("Stop the daemon"));
        lab.append(BOT, "INBOX", &ordinary("anna@friend.test", "After").bytes());
        await_state(&home, "After", "for-digest");
        drop(daemon);

        let (secret, whole) = (std::fs::read(&key).unwrap(), std::fs::read(&file).unwrap());
        std::fs::remove_file(&key).unwrap();
        assert!(home.run(&["restore", &home.write("cut", &whole[..9000])]).exits(1).stderr.contains("is damaged"));
        assert!(home.state_dir().join("mailmoat.db-wal").exists());
        home.run(&["restore", &file]).ok();
        assert_eq!((listed(&home).len(), std::fs::read(&key).unwrap()), (1, secret.clone()));
        assert!(memchr::memmem::find(&std::fs::read(home.state_dir().join("mailmoat.db")).unwrap(), &secret).is_none());
        home.run(&["run", "--once"]).ok();
        assert_eq!(listed(&home).len(), 2);
    });
}

#[test]
#[ignore = "needs the lab"]
fn thousands_of_attachments_are_counted_and_not_kept() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let attach = |mail: Mail, number| mail.attach(&format!("file-{number}.bin"), "application/octet-stream", "x");
        lab.append(BOT, "INBOX", &(0..2000).fold(ordinary("anna@friend.test", "Files"), attach).bytes());
        home.run(&["run", "--once"]).ok();
        assert!(home.run(&["digest", "--preview"]).ok().stdout.contains("and 1997 more"));
        assert!(count(&home, "SELECT length(profile) FROM mail") < 10_000);
    });
}

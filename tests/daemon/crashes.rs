//! `kill -9` at random moments.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::support::{ALERT, BOT, MockModel, Reply, in_lab};
use crate::*;

#[test]
#[ignore = "needs the lab"]
fn kills_at_random_moments_lose_nothing_and_judge_nothing_twice() {
    in_lab(|lab| {
        let kills = size("MAILMOAT_KILLS", 40);
        // No two answers are alike, and the channel changes too, so a second outcome would show.
        let calls = AtomicUsize::new(0);
        let model = MockModel::new(move |_| {
            let call = calls.fetch_add(1, Ordering::Relaxed);
            let word: String = call.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
            let text = format!("Answer {word}z.");
            if call.is_multiple_of(7) { Reply::suspicious("other", &text) } else { Reply::summary("personal", &text) }
        });
        let home = lab.home(&format!("{}[limits]\nalerts_per_hour = 100000\n", model.config()));
        let arrive = |number: usize| {
            let write = if number.is_multiple_of(5) { attack } else { ordinary };
            lab.append(BOT, "INBOX", &write(&format!("a@sender{number}.test"), &format!("Mail {number}")).bytes());
        };
        // Kills are spread over as long as a whole run takes on this machine.
        (0..2).for_each(arrive);
        let start = Instant::now();
        home.run(&["run", "--once"]).ok();
        let lifetime = start.elapsed().min(Duration::from_millis(400));

        let mut random = fastrand::Rng::with_seed(7);
        for round in 1..=kills {
            (2 * round..2 * round + 2).for_each(arrive);
            // The digest is sent by a process of its own, which is killed as well.
            let _digest = round.is_multiple_of(10).then(|| home.start(&["digest"]));
            let _daemon = home.start(&["run"]);
            std::thread::sleep(lifetime.mul_f64(random.f64()));
        }
        home.run(&["run", "--once"]).ok();
        home.run(&["digest"]).ok();
        lab.settle();

        let (rows, notices) = (listed(&home), lab.notices(""));
        let mut by_message_id = HashMap::new();
        for notice in &notices {
            let told = (notice.subject().starts_with(ALERT), notice.text());
            assert_eq!(*by_message_id.entry(notice.header("Message-ID").unwrap()).or_insert(told.clone()), told);
        }
        assert_eq!(rows.iter().map(|row| &row["subject"]).collect::<HashSet<_>>().len(), 2 * kills + 2);
        for row in &rows {
            // A digest may also name the mail as waiting, but only one notice has its outcome.
            let text = row["text"].as_str().unwrap().split(':').next().unwrap();
            let told: Vec<_> =
                by_message_id.values().filter(|(_, body)| body.contains(id(row)) && body.contains(text)).collect();
            assert_eq!(told.len(), 1, "{row}");
            assert_eq!(told[0].0, row["channel"] == "forward-suspicious", "{row}");
            assert!(!text.contains("could not be checked"), "a mail was blamed for the kills: {row}");
        }
        assert_eq!(count(&home, "SELECT count(*) FROM member"), rows.len() as i64, "a mail is in two notices");
        let (repeats, calls) = (notices.len() - by_message_id.len(), model.calls().len());
        println!(
            "{kills} kills, {} mails, {calls} model calls, {} notices, {repeats} repeated",
            rows.len(),
            by_message_id.len()
        );
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_that_keeps_killing_the_daemon_is_reported_unchecked() {
    in_lab(|lab| {
        let model = MockModel::always(Reply::error(503));
        let home = lab.home(&model.config());
        for (subject, state) in [("While assessed", "fetched"), ("While judged", "waiting")] {
            lab.append(BOT, "INBOX", &ordinary("a@crook.test", subject).bytes());
            home.run(&["run", "--once"]).exits(1);
            sql(&home, &format!("UPDATE mail SET state = '{state}', unfinished = 20 WHERE state = 'waiting'"));
            home.run(&["run", "--once"]).ok();
            let row = await_state(&home, subject, "reported");
            assert!(row["text"].as_str().unwrap().contains("could not be checked"), "{row}");
        }
    });
}

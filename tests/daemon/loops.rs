//! The owner's own mailbox is watched, so every notice comes back.

use crate::support::{ALERT, DIGEST, Mail, MockModel, OWNER, Reply, dns_for, in_lab};
use crate::*;

fn watching_the_owner(lab: &Lab, more: &str) -> Home {
    Home::with_config(&format!("{more}{}{}", lab.sending_config(), lab.account_config(OWNER)))
}

/// The worst case for a loop: every mail is worth an alert.
fn paranoid() -> MockModel {
    MockModel::always(Reply::suspicious("other", "Everything is suspicious."))
}

fn run_rounds(lab: &Lab, homes: &[&Home], rounds: usize) {
    for home in homes.iter().cycle().take(rounds * homes.len()) {
        lab.settle();
        home.run(&["run", "--once"]).ok();
    }
    lab.settle();
}

fn from_outside(lab: &Lab, raw: &[u8]) {
    lab.deliver_from("192.0.2.66", "out.crook.test", "a@crook.test", OWNER, raw);
}

fn bounce_of(notice: &Received) -> Vec<u8> {
    let (id, subject) = (notice.header("Message-ID").unwrap(), notice.subject().replace(|c: char| !c.is_ascii(), ""));
    format!(
        "From: MAILER-DAEMON@relay.test\r\nSubject: Undelivered Mail\r\nAuto-Submitted: auto-replied\r\n\
         Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n\
         --b\r\nContent-Type: text/plain\r\n\r\nYour message could not be delivered.\r\n\
         --b\r\nContent-Type: message/delivery-status\r\n\r\nReporting-MTA: dns; relay.test\r\n\r\n\
         Final-Recipient: rfc822; {OWNER}\r\nAction: failed\r\nStatus: 5.7.1\r\n\r\n\
         --b\r\nContent-Type: text/rfc822-headers\r\n\r\nMessage-ID: {}\r\nSubject: {subject}\r\n\r\n--b--\r\n",
        id.trim()
    )
    .into_bytes()
}

#[test]
#[ignore = "needs the lab"]
fn our_own_notices_are_recognised_and_reach_no_model() {
    in_lab(|lab| {
        let model = paranoid();
        let home = watching_the_owner(lab, &model.config());
        from_outside(lab, &attack("a@crook.test", "Invoice").bytes());
        run_rounds(lab, &[&home], 2);
        home.run(&["digest"]).ok();
        run_rounds(lab, &[&home], 2);
        assert_eq!((lab.notices(ALERT).len(), lab.notices(DIGEST).len()), (1, 1));
        assert_eq!((listed(&home).len(), model.calls().len()), (1, 0));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_second_installation_or_a_lost_key_starts_no_loop() {
    in_lab(|lab| {
        let model = paranoid();
        let (first, second) = (watching_the_owner(lab, &model.config()), watching_the_owner(lab, &model.config()));
        from_outside(lab, &attack("a@crook.test", "Invoice").bytes());
        run_rounds(lab, &[&first, &second], 4);
        assert_eq!(lab.notices(ALERT).len(), 2, "one alert from each");
        assert_eq!(listed(&first).len(), 2, "the other's alert is judged, and listed");
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_restored_backup_recognises_the_notices_that_were_sent_after_it() {
    in_lab(|lab| {
        let home = watching_the_owner(lab, &paranoid().config());
        run_rounds(lab, &[&home], 1);
        let state = home.state_dir().display().to_string();
        lab.shell(&format!("cp -a {state} {state}.backup"));
        from_outside(lab, &attack("a@crook.test", "Invoice").bytes());
        run_rounds(lab, &[&home], 2);
        lab.shell(&format!("rm -r {state} && mv {state}.backup {state}"));
        run_rounds(lab, &[&home], 3);
        assert_eq!((lab.notices(ALERT).len(), listed(&home).len()), (2, 1));
    });
}

/// Answers every alert for eight rounds, and returns how many there were.
fn answer_every_alert(lab: &Lab, answer: impl Fn(Mail, &Received) -> Mail) -> usize {
    let home = watching_the_owner(lab, &paranoid().config());
    let mut answered = 0;
    from_outside(lab, &attack("a@crook.test", "Invoice").bytes());
    for _ in 0..8 {
        run_rounds(lab, &[&home], 1);
        for alert in &lab.notices(ALERT)[answered..] {
            let away = ordinary("away@work.test", "Out of office").header("Auto-Submitted", "auto-replied");
            from_outside(lab, &answer(away, alert).bytes());
            answered += 1;
        }
    }
    answered
}

#[test]
#[ignore = "needs the lab"]
fn an_out_of_office_answer_to_every_alert_ends_after_one() {
    in_lab(|lab| {
        let alerts = answer_every_alert(lab, |away, alert| {
            away.header("In-Reply-To", alert.header("Message-ID").unwrap().trim())
        });
        assert_eq!(alerts, 2);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_responder_that_keeps_nothing_of_the_alert_dies_down_too() {
    in_lab(|lab| assert_eq!(answer_every_alert(lab, |away, _| away), 6));
}

#[test]
#[ignore = "needs the lab"]
fn a_stranger_who_copies_a_notice_is_judged_like_anyone_else() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["crook.test"]));
        let home = watching_the_owner(lab, NO_MODEL);
        home.run(&["digest"]).ok();
        let digest = lab.await_notices(DIGEST, 1).remove(0);
        let copy_headers = |mail: Mail| {
            let names = ["Message-ID", "X-Mailmoat-Token", "Auto-Submitted"];
            names.iter().fold(mail, |mail, name| mail.header(name, digest.header(name).unwrap().trim()))
        };
        from_outside(lab, &copy_headers(attack("a@crook.test", DIGEST)).signed("crook.test"));
        from_outside(lab, &copy_headers(ordinary("bot@home.test", DIGEST)).bytes());
        run_rounds(lab, &[&home], 2);
        assert_eq!(lab.notices(ALERT).len(), 2);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_bounced_notice_is_sent_once_more_in_minimal_form_and_its_mail_listed_again() {
    in_lab(|lab| {
        let home = watching_the_owner(lab, NO_MODEL);
        from_outside(lab, &attack("a@crook.test", "Cheap pills").bytes());
        run_rounds(lab, &[&home], 1);
        let mail = row(&home, "Cheap pills").unwrap();
        for round in 0..2 {
            lab.deliver("", OWNER, &bounce_of(&lab.notices(ALERT)[round]));
            run_rounds(lab, &[&home], 2);
        }
        let alerts = lab.notices(ALERT);
        assert_eq!(alerts.len(), 2, "the minimal form is not sent again");
        assert!(alerts[1].text().contains(id(&mail)) && !alerts[1].text().contains("Cheap pills"));
        assert!(home.run(&["digest", "--preview"]).ok().stdout.contains("Cheap pills"));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_stranger_cannot_silence_alerts_by_posing_as_a_loop() {
    in_lab(|lab| {
        let home = lab.home(&format!("{NO_MODEL}[limits]\nalerts_per_hour = 100\n"));
        let send = |mail: Mail| {
            lab.append(BOT, "INBOX", &mail.bytes());
            home.run(&["run", "--once"]).ok();
        };
        for number in 0..7 {
            send(attack("a@crook.test", &format!("Re: [mailmoat] {number}")).header("In-Reply-To", "<mailmoat.x@y>"));
        }
        lab.await_notices(ALERT, 7);
        let automatic = |from, number| attack(from, &format!("Away {number}")).header("Auto-Submitted", "auto-replied");
        (0..7).for_each(|number| send(automatic("b@crook.test", number)));
        send(automatic("c@crook.test", 7));
        lab.settle();
        assert_eq!(lab.notices(ALERT).len(), 7 + 5 + 1);
    });
}

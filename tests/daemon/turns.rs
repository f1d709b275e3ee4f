//! Which waiting mail the model reads, and in what order.

use std::time::Duration;

use jiff::{ToSpan, ZonedDateTime};

use crate::support::{MockModel, OWNER, dns_for, in_lab};
use crate::*;

fn note(from: &str, subject: &str) -> Mail {
    Mail::from(from).subject(subject).text("The roses are lovely this year.")
}

fn newsletter(from: &str, subject: &str) -> Mail {
    note(from, subject).header("List-Unsubscribe", "<mailto:leave@news.test>")
}

fn with_deadline(mail: Mail) -> Mail {
    mail.text(&format!("Please pay 12.00 EUR by {}.", (ZonedDateTime::now().date() + 10.days()).strftime("%-d %B %Y")))
}

/// The subjects in the order in which the model reads them, once all are waiting. Each mail is signed by its domain.
fn order(lab: &Lab, mails: Vec<(&str, Mail)>) -> Vec<String> {
    lab.publish(&dns_for(&["aaa.test", "bbb.test", "news.test", "zzz.test"]));
    lab.fill(BOT, "INBOX", Duration::ZERO, mails.iter().map(|(domain, mail)| mail.signed(domain)));
    let model = MockModel::always(Reply::error(401));
    let home = lab.home(&format!("{}[[contact]]\nfrom = 'zoe@zzz.test'\nlabel = 'Zoe'\n", model.config()));
    home.run(&["run", "--once"]).exits(1);
    assert_eq!(count(&home, "SELECT count(*) FROM mail WHERE state = 'waiting'"), mails.len() as i64);
    sql(&home, "UPDATE mail SET delays = 0");
    let failed = model.calls().len();
    model.switch_to(summary());
    home.run(&["run", "--once"]).ok();
    let subject = |turn: String| turn.split_once("Subject: ").unwrap().1.lines().next().unwrap().to_owned();
    model.calls()[failed..].iter().map(|call| subject(call.user_turn())).collect()
}

fn place(order: &[String], subject: &str) -> usize {
    order.iter().position(|own| own == subject).unwrap()
}

#[test]
#[ignore = "needs the lab"]
fn known_people_and_deadlines_come_first_and_newsletters_last() {
    in_lab(|lab| {
        let mut mails = Vec::from_iter((0..6).map(|_| ("aaa.test", newsletter("list@aaa.test", "News"))));
        mails.push(("bbb.test", note("stranger@bbb.test", "Stranger")));
        mails.push(("news.test", with_deadline(newsletter("club@news.test", "Fee"))));
        mails.push(("zzz.test", note("zoe@zzz.test", "Zoe")));
        assert_eq!(order(lab, mails)[..4], ["Fee", "Zoe", "Stranger", "News"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_flood_of_deadlines_delays_no_friend_and_starves_no_newsletter() {
    in_lab(|lab| {
        let flood = |number| ("aaa.test", with_deadline(note(&format!("{number}@aaa.test"), "Flood")));
        let mut mails = Vec::from_iter((0..60).map(flood));
        mails.push(("bbb.test", note("stranger@bbb.test", "Stranger")));
        mails.push(("bbb.test", note("stranger@bbb.test", "Again")));
        mails.push(("news.test", newsletter("club@news.test", "News")));
        mails.push(("zzz.test", note("zoe@zzz.test", "Zoe")));
        let order = order(lab, mails);
        assert!(place(&order, "Zoe") < 3 && place(&order, "Stranger") < 18, "{order:?}");
        assert!(place(&order, "Again") < 36 && (18..36).contains(&place(&order, "News")), "{order:?}");
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_in_two_mailboxes_costs_one_call_and_a_retry_a_new_one() {
    in_lab(|lab| {
        let model = MockModel::always(Reply::suspicious("other", "It is odd."));
        let home = lab.home(&format!("{}{}", lab.account_config(OWNER), model.config()));
        let mail = note("anna@nowhere.test", "Roses").header("To", &format!("{BOT}, {OWNER}")).bytes();
        let _daemon = home.start(&["run"]);
        [BOT, OWNER].iter().for_each(|to| lab.deliver("anna@nowhere.test", to, &mail));
        let roses = || Vec::from_iter(listed(&home).into_iter().filter(|row| row["subject"] == "Roses"));
        wait_until("both are reported", || roses().iter().filter(|row| row["state"] == "reported").count() == 2);
        assert_eq!(model.calls().len(), 1);

        model.switch_to(summary());
        home.run(&["retry", id(&roses()[0])]).ok();
        wait_until("the model was asked again", || roses().iter().any(|row| row["channel"] == "summary"));
    });
}

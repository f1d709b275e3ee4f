//! A mail on which the model fails costs a few calls and holds up no other, and every call is charged.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::{ALERT, BOT, MockModel, Reply, in_lab};
use crate::*;

fn add(lab: &Lab, name: &str) {
    lab.append(BOT, "INBOX", &ordinary(&format!("{name}@nowhere.test"), name).bytes());
}

fn channel(home: &Home, subject: &str) -> Value {
    row(home, subject).unwrap()["channel"].take()
}

fn charged(home: &Home, payer: &str) -> usize {
    count(home, &format!("SELECT sum(calls) FROM spent WHERE who LIKE '{payer}%'")).try_into().unwrap()
}

fn prose() -> Reply {
    Reply::message(json!({"content": "Sure! Here is a summary."}), "stop")
}

fn after_three_mails_that_fail(lab: &Lab, status: u16, runs: usize) -> Home {
    let model = MockModel::new(move |call| if call.body.contains("poison") { Reply::error(status) } else { summary() });
    let home = lab.home(&model.config());
    ["a-poison", "b-poison", "c-poison", "zoe"].iter().for_each(|name| add(lab, name));
    (0..runs).for_each(|_| drop(home.run(&["run", "--once"])));
    assert_eq!(channel(&home, "zoe"), "summary");
    home
}

#[test]
#[ignore = "needs the lab"]
fn mails_that_get_a_500_alert_and_starve_no_later_one() {
    in_lab(|lab| assert_eq!(channel(&after_three_mails_that_fail(lab, 500, 1), "a-poison"), "forward-suspicious"));
}

#[test]
#[ignore = "needs the lab"]
fn mails_that_get_a_503_wait_behind_the_others() {
    in_lab(|lab| assert!(channel(&after_three_mails_that_fail(lab, 503, 2), "a-poison").is_null()));
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_that_takes_the_server_down_with_it_has_three_strikes_over_all_runs() {
    in_lab(|lab| {
        let down = AtomicBool::new(false);
        let model = MockModel::new(move |call| match down.swap(!call.is_test_mail(), Ordering::Relaxed) {
            true => Reply::error(503),
            false if call.is_test_mail() => summary(),
            false => Reply::error(400),
        });
        let home = lab.home(&model.config());
        add(lab, "poison");
        for code in [1, 1, 0] {
            home.run(&["run", "--once"]).exits(code);
        }
        assert_eq!((channel(&home, "poison"), model.calls().len()), (json!("forward-suspicious"), 3));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_mail_on_which_the_model_hangs_costs_three_time_outs_and_every_call_is_charged() {
    in_lab(|lab| {
        let model = MockModel::about_mail(Reply::Hang, summary());
        let home = lab.home(&format!("{}timeout_seconds = 2\n[limits]\nmodel_calls_per_day = 100\n", model.config()));
        lab.append(BOT, "INBOX", &ordinary("a@nowhere.test", "Long").text(&"Some more words.\n".repeat(7000)).bytes());
        home.run(&["run", "--once"]).ok();
        lab.await_notices(ALERT, 1);
        assert_eq!((model.calls().len(), model.requests().len()), (3, 5));
        assert_eq!([charged(&home, "all"), charged(&home, "sender")], [5, 5]);
        assert_eq!(home.run(&["status", "--json"]).rows()[0]["model_today"]["calls"], 5);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_server_that_cannot_be_reached_costs_no_calls() {
    in_lab(|lab| {
        let home =
            lab.home("[model]\nkind = 'openai'\nurl = 'http://127.0.0.1:9'\n[limits]\nmodel_calls_per_day = 100\n");
        add(lab, "anna");
        home.run(&["run", "--once"]).exits(1);
        assert_eq!(charged(&home, "all"), 0);
    });
}

#[test]
#[ignore = "needs the lab"]
fn with_a_broken_set_up_mail_waits_in_sight_and_only_code_alerts() {
    in_lab(|lab| {
        let model = MockModel::always(prose());
        let home = lab.home(&model.config());
        ["anna", "ben", "cleo", "dora"].iter().for_each(|name| add(lab, name));
        lab.append(BOT, "INBOX", &attack("a@crook.test", "Invoice").bytes());
        assert_eq!(home.run(&["run", "--once"]).exits(1).stderr.matches("set-up is broken").count(), 1);
        let digest = home.run(&["digest", "--preview"]).ok().stdout;
        assert!(digest.contains("broken") && digest.contains("dora"), "{digest}");

        model.switch_to(summary());
        home.run(&["run", "--once"]).ok();
        assert_eq!(listed(&home).iter().filter(|row| row["channel"] == "summary").count(), 4);
        lab.settle();
        assert_eq!(lab.notices(ALERT).len(), 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_model_that_reads_other_mail_cannot_hold_one_back_by_failing_the_test() {
    in_lab(|lab| {
        let model = MockModel::new(|call| if call.body.contains("zoe") { summary() } else { prose() });
        let home = lab.home(&model.config());
        add(lab, "a-poison");
        let _daemon = home.start(&["run"]);
        wait_until("the set-up counts as broken", || home.run(&["status"]).stdout.contains("broken"));
        add(lab, "zoe");
        lab.await_notices(ALERT, 1);
        assert_eq!(channel(&home, "a-poison"), "forward-suspicious");
    });
}

#[test]
#[ignore = "needs the lab"]
fn calls_from_before_prices_were_set_do_not_count_as_free() {
    in_lab(|lab| {
        let home = lab.home(&MockModel::always(summary()).config());
        for (name, prices) in [("anna", ""), ("ben", "input_price = 1\n")] {
            home.configure(&(home.config() + prices));
            add(lab, name);
            home.run(&["run", "--once"]).ok();
        }
        assert_eq!(home.run(&["status", "--json"]).rows()[0]["model_today"]["unpriced_calls"], 1);
    });
}

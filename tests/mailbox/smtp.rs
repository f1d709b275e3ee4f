//! What the outbox makes of Postfix's answers.

use mailmoat::config::Config;
use mailmoat::notice::{self, Key, Letterhead, Notice};
use mailmoat::outbox::{Outbox, SendError};

use crate::support::{Home, OWNER, Server, in_lab};
use crate::{NO_MODEL, assert_has, edit, home_with};

fn outbox_and_notice(home: &Home) -> (Outbox, Notice) {
    let config = Config::load(Some(&home.config_file())).unwrap();
    let (from, key) = (&config.smtp.as_ref().unwrap().from, &Key::new(vec![7; 32].into()));
    let letterhead =
        Letterhead { from, commands_to: None, key, language: config.owner.language, now: &jiff::ZonedDateTime::now() };
    (Outbox::new(&config).unwrap(), notice::test(&letterhead).unwrap())
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

fn failure(home: &Home) -> SendError {
    let (mut outbox, notice) = outbox_and_notice(home);
    block_on(outbox.send(&notice)).unwrap_err()
}

#[test]
#[ignore = "needs the lab"]
fn a_burst_shares_one_connection_and_a_dead_one_is_replaced() {
    in_lab(|lab| {
        let (mut outbox, notice) = outbox_and_notice(&home_with(lab, ""));
        block_on(async {
            for _ in 0..3 {
                outbox.send(&notice).await.unwrap();
            }
            lab.await_mail(OWNER, 3);
            assert_eq!(lab.log(Server::Postfix).matches(": connect from").count(), 1);
            lab.restart(Server::Postfix);
            outbox.send(&notice).await.unwrap();
        });
        let mails = lab.await_mail(OWNER, 4);
        assert_eq!(mails[0].header("To").as_deref(), Some(OWNER));
        assert!(lab.submitted_recipients().iter().all(|recipient| recipient == OWNER));
    });
}

#[test]
#[ignore = "needs the lab"]
fn only_a_refusal_of_the_message_is_blamed_on_the_notice() {
    in_lab(|lab| {
        let wrong = home_with(lab, "");
        edit(&wrong, &lab.file("password"), &wrong.write("wrong", "hunter2"));
        assert!(matches!(failure(&wrong), SendError::Refused(why) if why.contains("refused the login")));

        let home = home_with(lab, "");
        lab.reconfigure(Server::Postfix, "message_size_limit = 500");
        assert!(matches!(failure(&home), SendError::Rejected(why) if why.contains("552")));
        lab.reconfigure(Server::Postfix, "smtpd_sender_restrictions = reject");
        assert!(matches!(failure(&home), SendError::Refused(why) if why.contains("554")));
        lab.reconfigure(Server::Postfix, "smtpd_sender_restrictions = defer");
        assert!(matches!(failure(&home), SendError::Unreachable(why) if why.contains("450")));
    });
}

#[test]
#[ignore = "needs the lab"]
fn a_server_that_hangs_or_is_down_is_worth_another_try() {
    in_lab(|lab| {
        let home = home_with(lab, "");
        edit(&home, "[smtp]", "[smtp]\ntimeout_seconds = 1");
        let (mut outbox, notice) = outbox_and_notice(&home);
        block_on(async {
            while outbox.send(&notice).await.is_err() {}
            lab.hang(Server::Postfix);
            let hung = outbox.send(&notice).await;
            assert!(matches!(hung, Err(SendError::Unreachable(why)) if why.contains("did not answer")));
        });
        lab.kill(Server::Postfix);
        assert!(matches!(failure(&home), SendError::Unreachable(why) if why.contains("cannot connect")));
    });
}

#[test]
#[ignore = "needs the lab"]
fn server_login_and_ca_come_from_the_account_when_left_out() {
    in_lab(|lab| {
        let account = lab.account_config("bot@home.test");
        let home = Home::with_config(&format!("[smtp]\nfrom = \"Bot@Home.test\"\n{account}{NO_MODEL}"));
        assert_has(&home.run(&["check", "--send"]).ok().stdout, &["smtp://mx.home.test:587 took a test notice"]);
        lab.await_notices("[mailmoat]", 1);
    });
}

#[test]
fn the_default_build_sends_only_from_a_test_address() {
    let home = Home::with_config("[smtp]\nfrom = \"me@example.org\"\nurl = \"smtps://127.0.0.1:1\"\n");
    assert_has(&home.run(&["digest"]).exits(2).stderr, &["MAILMOAT_FORWARD_TO=you@example.org cargo install"]);
}

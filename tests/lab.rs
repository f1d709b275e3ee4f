//! The lab behaves as the other tests assume.

mod support;

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use support::*;

#[test]
#[ignore = "needs the lab"]
fn postfix_records_where_mail_came_from() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["shop.test"]));
        lab.deliver_from("203.0.113.5", "out.shop.test", "", BOT, &Mail::from("a@shop.test").signed("shop.test"));
        lab.submit(BOT, OWNER, &Mail::from(BOT).bytes());
        lab.submit(BOT, "other@else.test", &Mail::from(BOT).bytes());
        lab.settle();

        let raw = |user| String::from_utf8(lab.mailbox(user).remove(0).raw).unwrap();
        assert!(raw(BOT).contains("from out.shop.test (unknown [203.0.113.5])"));
        assert!(raw(OWNER).contains("(Authenticated sender: bot@home.test)") && raw(OWNER).contains("d=home.test"));
        assert_eq!(lab.submitted_recipients(), [OWNER, "other@else.test"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn dovecot_serves_filled_folders_and_takes_tokens_after_a_restart() {
    in_lab(|lab| {
        lab.fill(BOT, "Old", Duration::from_secs(9 * 86_400), (0..50).map(|_| Mail::from("a@shop.test").bytes()));
        lab.hang(Server::Dovecot);
        lab.restart(Server::Dovecot);
        assert!(lab.imap(BOT, &["EXAMINE Old", "SEARCH RETURN (COUNT) OLDER 86400"]).contains("COUNT 50"));

        let _tokens = MockModel::serve(8099, |request| {
            Reply::json(200, json!({"active": request.body.contains("token=good").to_string(), "email": BOT}))
        });
        let login = |token: &str| {
            let proof = BASE64_STANDARD.encode(format!("user={BOT}\x01auth=Bearer {token}\x01\x01"));
            let connect = "exec 3<>/dev/tcp/127.0.0.1/143";
            lab.shell(&format!("{connect}; echo 'a AUTHENTICATE XOAUTH2 {proof}' >&3; grep -m1 '^[a+] ' <&3"))
        };
        assert!(login("good").starts_with("a OK"));
        assert!(!login("bad").starts_with("a OK"));
    });
}

//! The same decisions on the headers that real Postfix, OpenDKIM and Dovecot write, with answers from real DNS.

use crate::*;

const NEWS: &str = "news@shop.test";
const ALERTS: &str = "forward-suspicious";
const DIGESTS: &str = "summary";

#[test]
#[ignore = "needs the lab"]
fn mail_through_real_postfix_gets_its_standing_and_channel() {
    in_lab(|lab| {
        lab.publish(&dns_for(&["shop.test", "h0me.test", "lists.test"]));
        let home = lab.home("[model]\nkind = 'none'\n[owner]\nnames = ['Ingo Brandt']\n");
        let mut expected = Vec::new();
        let mut case = |title: &'static str, from: &str, outcome: &'static str, channel: &'static str| {
            expected.push((title, outcome, channel));
            Mail::from(from).subject(title)
        };
        let honest = |mail: Vec<u8>| lab.deliver(NEWS, BOT, &mail);
        let stranger = |helo: &str, envelope: &str, mail: Vec<u8>| lab.deliver_from(BAD, helo, envelope, BOT, &mail);
        let spoofed = "failed owner-spoofed dmarc-fail";

        honest(case("SPF", NEWS, "verified", DIGESTS).bytes());
        stranger("a.test", NEWS, case("DKIM", NEWS, "verified", DIGESTS).signed("shop.test"));
        stranger("a.test", "a@quiet.test", case("no records", "a@quiet.test", "unverified", DIGESTS).bytes());
        stranger("a.test", NEWS, case("no proof", NEWS, "failed dmarc-fail", ALERTS).bytes());
        stranger("[192.0.2.10]", NEWS, case("HELO address", NEWS, "failed dmarc-fail", ALERTS).bytes());
        let forged = "Authentication-Results: mx.home.test; dmarc=pass header.from=home.test\n\
            Received: from a (localhost [127.0.0.1]) (Authenticated sender: owner@home.test) by mx.home.test with ESMTPSA";
        stranger("mx.home.test", OWNER, under(forged, case("forged headers", OWNER, spoofed, ALERTS).bytes()));
        stranger("a.test", OWNER, case("List-Id", OWNER, spoofed, ALERTS).header("List-Id", "<a.lists.test>").bytes());
        honest(under(
            "From: boss@bank.test",
            case("second From", NEWS, "unverified ambiguous-headers", ALERTS).signed("shop.test"),
        ));
        let calm = case("look-alike", "Ingo Brandt <owner@h0me.test>", "verified owner-name lookalike-domain", ALERTS);
        lab.deliver("owner@h0me.test", BOT, &calm.signed("h0me.test"));
        let posted = case("list", NEWS, "failed dmarc-fail-forwarded", DIGESTS).header("List-Id", "<a.lists.test>");
        lab.deliver("b@lists.test", BOT, &with_footer(posted.signed("shop.test")));
        lab.deliver("", BOT, &case("bounce", "MAILER-DAEMON@quiet.test", "unverified", DIGESTS).bytes());
        lab.submit(OWNER, BOT, &case("submitted", OWNER, "owner", DIGESTS).bytes());
        lab.submit(BOT, BOT, &case("another login", OWNER, "verified owner-spoofed", ALERTS).bytes());
        let local = case("local", "root@mx.home.test", "unverified", DIGESTS).bytes();
        lab.deliver_from("127.0.0.1", "localhost", "root@mx.home.test", BOT, &local);
        lab.await_mail(BOT, expected.len());

        home.run(&["run", "--once"]).ok();
        let rows = home.run(&["list", "--json"]).ok().rows();
        for (title, expected, channel) in expected {
            let row = rows.iter().find(|row| row["subject"] == title).expect(title);
            assert_eq!((outcome(row).as_str(), row["channel"].as_str().unwrap()), (expected, channel), "{title}");
        }
    });
}

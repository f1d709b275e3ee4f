//! Which Received line is believed on the owner's own server, and when a mail is the owner's.

use crate::*;

const NEWS: &str = "news@shop.test";
const SPOOFED: &str = "failed owner-spoofed dmarc-fail";
const OUTSIDE: &str = "from out.test (unknown [192.0.2.66]) by mx.home.test (Postfix) with ESMTP id 2";
const HONEST: &str = "from out.shop.test (out.shop.test [192.0.2.10]) by mx.home.test (Postfix) with ESMTP id 2";
const PICKUP: &str = "by mx.home.test (Postfix, from userid 0) id 3";

fn login(name: &str) -> String {
    let named = if name.is_empty() { String::new() } else { format!("(Authenticated sender: {name})") };
    format!("from laptop (unknown [198.51.100.7]) {named} by mx.home.test (Postfix) with ESMTPSA id 4")
}

#[test]
fn nothing_below_the_edge_is_believed() {
    let undeclared = ["provider = 'postfix'", ""].map(|line| format!("[[account]]\naddress = '{BOT}'\n{line}"));
    for config in undeclared.iter().map(String::as_str).chain([OWN_SERVER]) {
        let mut cases = Cases::new(config, &["shop.test", "home.test"]);
        cases.add("honest", stored(NEWS, &[HONEST], plain(NEWS)), "verified");
        cases.add("forged hop", stored(NEWS, &[OUTSIDE, HONEST], plain(NEWS)), "failed dmarc-fail");
        cases.add("forged login", stored(OWNER, &[OUTSIDE, &login(OWNER)], plain(OWNER)), SPOOFED);
        cases.add("forged local hop", stored(OWNER, &[OUTSIDE, PICKUP], plain(OWNER)), SPOOFED);
        let results =
            "Authentication-Results: mx.home.test; dkim=pass header.d=home.test; dmarc=pass header.from=home.test";
        cases.add("forged results", stored(OWNER, &[OUTSIDE], under(results, plain(OWNER))), SPOOFED);
        let forged_path = under("Return-Path: <news@shop.test>", plain(NEWS));
        cases.add("forged Return-Path", via(GOOD, "x@evil.test", &forged_path), "failed dmarc-fail");
        cases.add("no other Return-Path", under(&received(HONEST), &forged_path), "unverified");
        for helo in ["[192.0.2.10]", "mx.home.test", "localhost", "by", "127.0.0.1"] {
            let hop = OUTSIDE.replace("out.test", helo);
            cases.add(helo, stored(OWNER, &[&hop, &login(OWNER)], plain(OWNER)), SPOOFED);
        }
        cases.add("real login", stored(OWNER, &[&login(OWNER)], plain(OWNER)), "owner");
        cases.check();
    }
}

#[test]
fn each_servers_way_of_writing_the_edge_is_read() {
    let mut cases = Cases::new(OWN_SERVER, &["shop.test"]);
    cases.publish("shop.test", "v=spf1 ip4:192.0.2.10 ip6:2001:db8::/32 -all");
    for (client, expected) in [
        (
            "a.test (a.test [IPv6:2001:db8::25]) (using TLSv1.3 with cipher X (256/256 bits)) by MX.Home.Test (Postfix)",
            "verified",
        ),
        ("a.test ([192.0.2.10]:4711 helo=b.test) by mx.home.test (Exim 4.96)", "verified"),
        ("[192.0.2.10] (helo=b.test) by mx.home.test (Exim 4.96)", "verified"),
        ("[192.0.2.66] (helo=[192.0.2.10]) by mx.home.test (Exim 4.96)", "failed dmarc-fail"),
        ("[192.0.2.66] (port=1 helo=[192.0.2.10]) by mx.home.test (Exim 4.96)", "failed dmarc-fail"),
        ("unknown (HELO 192.0.2.10) (192.0.2.66) by mx.home.test", "failed dmarc-fail"),
        ("a.test (root@a.test [192.0.2.10] (may be forged)) by mx.home.test (8.17/8.17)", "verified"),
        ("a (a [192.0.2.10]) by mx.home.test (b [192.0.2.66]) by mx.home.test", "unverified"),
        ("a (a [192.0.2.10]) by mx.home.test ( (b [192.0.2.66]) by mx.home.test", "unverified"),
        ("a (a [192.0.2.10]) (b [192.0.2.66]) by mx.home.test", "unverified"),
    ] {
        cases.add(client, stored(NEWS, &[&format!("from {client} with ESMTPS id 1")], plain(NEWS)), expected);
    }
    cases.check();
}

#[test]
fn the_walk_passes_filters_and_listed_servers_only() {
    let config = OWN_SERVER.replace("['mx.home.test']", "['MX.home.test', 'backup.test', '10.0.0.7']");
    let mut cases = Cases::new(&config, &["shop.test", "home.test"]);
    let from = |client: &str| format!("from {client} by mx.home.test (Postfix) with ESMTP id 5");
    let at_backup = HONEST.replace("mx.home.test", "backup.test");
    for client in
        ["localhost (localhost [127.0.0.1])", "backup.test (backup.test [203.0.113.9])", "gate (unknown [10.0.0.7])"]
    {
        cases.add(client, stored(NEWS, &[&from(client), &at_backup], plain(NEWS)), "verified");
    }
    cases.add("filter that reinjects", stored(NEWS, &[PICKUP, HONEST], plain(NEWS)), "verified");
    cases.add(
        "HELO of a listed server",
        stored(NEWS, &[&from("backup.test (unknown [203.0.113.9])"), &at_backup], plain(NEWS)),
        "failed dmarc-fail",
    );
    cases.add(
        "unlisted private client",
        stored(NEWS, &[&from("a (unknown [10.0.0.8])"), HONEST], plain(NEWS)),
        "unverified",
    );
    let docker = from("a (unknown [172.17.0.1])");
    cases.add("behind a proxy", stored(OWNER, &[&docker], plain(OWNER)), "unverified owner-spoofed");
    cases.add("behind a proxy, forged login", stored(OWNER, &[&docker, &login(OWNER)], plain(OWNER)), SPOOFED);
    let fetched = "from imap.test (imap.test [203.0.113.9]) by mx.home.test with IMAP (fetchmail-6.4)";
    cases.add(
        "fetched",
        stored(NEWS, &[PICKUP, fetched, &at_backup.replace("backup", "old")], plain(NEWS)),
        "unverified",
    );
    cases.check();
}

#[test]
fn the_owner_needs_a_signature_or_a_login() {
    let config = format!("owner.addresses = ['Ingo@Work.test']\n{OWN_SERVER}");
    let mut cases = Cases::new(&config, &["home.test", "work.test", "evil.test"]);
    let signed = Mail::from(OWNER).signed("home.test");
    cases.add("signed", via(BAD, OWNER, &signed), "owner");
    cases.add("signed at work", via(BAD, OWNER, Mail::from("INGO@work.test").signed("work.test")), "owner");
    for name in [OWNER, "owner", "ingo@work.test", ""] {
        cases.add(name, stored(OWNER, &[&login(name)], plain(OWNER)), "owner");
    }
    cases.add("another login", stored(OWNER, &[&login(BOT)], plain(OWNER)), "unverified owner-spoofed");
    cases.add("another login, signed", stored(OWNER, &[&login(BOT)], &signed), "verified owner-spoofed");
    cases.add("a relay that logs in", stored(OWNER, &[&login(""), OUTSIDE], plain(OWNER)), SPOOFED);
    cases.add("SPF alone", via(GOOD, OWNER, plain(OWNER)), "verified owner-spoofed");
    cases.add("another's signature", via(GOOD, "x@evil.test", Mail::from(OWNER).signed("evil.test")), SPOOFED);
    cases.add("with a tag", via(BAD, OWNER, plain("owner+x@home.test")), SPOOFED);
    cases.add("the watched mailbox", via(BAD, BOT, plain(BOT)), SPOOFED);
    cases.add("the watched mailbox, signed", via(BAD, BOT, Mail::from(BOT).signed("home.test")), "verified");
    cases.add("a colleague", via(BAD, OWNER, Mail::from("eva@work.test").signed("work.test")), "verified");
    cases.check();
}

#[test]
fn local_mail_is_no_alert() {
    for config in [format!("owner.names = ['Ingo Brandt']\n{OWN_SERVER}"), String::new()] {
        let mut cases = Cases::new(&config, &["home.test"]);
        let nas = "from nas (nas.lan [192.168.1.20]) by mx.home.test (Postfix) with ESMTP id 6";
        cases.add(
            "cron",
            stored("root@mx.home.test", &[PICKUP], plain("Cron Daemon <root@mx.home.test>")),
            "unverified",
        );
        cases.add("script", stored(OWNER, &[PICKUP], plain(OWNER)), "unverified");
        cases.add("shell account", stored("i@box.lan", &[PICKUP], plain("Ingo Brandt <i@box.lan>")), "unverified");
        cases.add("device", stored(OWNER, &[nas], plain(OWNER)), "unverified");
        cases.add("private host", stored("", &[nas], plain("nas@home.lan")), "unverified");
        cases.add("disguised host", stored("", &[nas], plain("a@h0me.test")), "unverified lookalike-domain");
        cases.add("saved note", plain(OWNER), "unverified");
        cases.add("no hop, foreign envelope", under("Return-Path: <x@evil.test>", plain(OWNER)), SPOOFED);
        cases.check();
    }
}

#[test]
fn with_no_config_an_unknown_server_leaves_dkim_alone() {
    let mut cases = Cases::new("", &["shop.test", "home.test"]);
    let signed = Mail::from(NEWS).signed("shop.test");
    cases.add("signed", via(BAD, NEWS, &signed), "verified");
    cases.add("SPF may have passed", via(GOOD, NEWS, plain(NEWS)), "unverified");
    cases.add("SPF may have passed lower down", stored(NEWS, &[OUTSIDE, HONEST], plain(NEWS)), "unverified");
    cases.add("no hop can have passed", via(BAD, NEWS, plain(NEWS)), "failed dmarc-fail");
    cases.add("an unaligned envelope", via(GOOD, "x@evil.test", plain(NEWS)), "failed dmarc-fail");
    cases.add("never sent", plain(NEWS), "unverified");
    cases.add("no hop, changed", with_footer(signed), "failed dmarc-fail");
    cases.add("the owner", via(GOOD, OWNER, plain(OWNER)), "unverified owner-spoofed");
    cases.check();
}

#[test]
fn bounces_are_checked_by_their_helo_name() {
    let mut cases = Cases::new(OWN_SERVER, &["shop.test"]);
    cases.publish("out.shop.test", "v=spf1 ip4:192.0.2.10 -all");
    let bounce = plain("MAILER-DAEMON@shop.test");
    cases.add("aligned HELO", stored("", &[HONEST], &bounce), "verified");
    cases.add(
        "claimed HELO",
        stored("", &[&OUTSIDE.replace("out.test", "out.shop.test")], &bounce),
        "failed dmarc-fail",
    );
    cases.add("the domain's server under another name", via(GOOD, "", &bounce), "unverified");
    cases.check();
}

#[tokio::test]
async fn a_stranger_cannot_pose_as_a_machine_at_home() {
    let nas = "from nas (unknown [192.168.1.20]) by mx.home.test (Postfix) with ESMTP id 6";
    let (proxy, remote) = (nas.replace("1.20", "1.1"), login(""));
    let cases = Cases::new(OWN_SERVER, &[]);
    for (hops, is_at_home, has_no_edge) in [
        (vec![nas], true, true),
        (vec![PICKUP], true, true),
        (vec![&remote], false, true),
        (vec![OUTSIDE, nas], false, false),
        (vec![nas, OUTSIDE], false, false),
        (vec![&proxy, nas], false, false),
    ] {
        let sender = cases.sender(stored("", &hops, plain("nas@home.lan"))).await;
        assert_eq!((sender.is_from_own_network(), sender.has_no_outside_edge()), (is_at_home, has_no_edge), "{hops:?}");
    }
    let saved = cases.sender(plain("me@work.test")).await;
    assert!(saved.has_no_outside_edge() && !saved.is_from_own_network());
    assert!(!cases.sender(under("Return-Path: <x@evil.test>", plain(OWNER))).await.has_no_outside_edge());
    let hosted = Cases::new("[[account]]\naddress = 'me@gmail.com'\nprovider = 'gmail'", &[]);
    assert!(
        !hosted.sender(under(&received("by 10.25.1.2 with HTTP"), plain("nas@home.lan"))).await.is_from_own_network()
    );
}

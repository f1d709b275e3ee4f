//! Each provider's header order, with honest mail, and with a sender who forges the provider's whole block.

use crate::*;

const NEWS: &str = "news@shop.test";

/// IP, FROM and RESULTS are filled in.
const LAYOUTS: [(&str, &str); 13] = [
    ("gmail", "Received: by 2002:a05:6a10:1:b0:1:2:3 with SMTP id a1;\nReturn-Path: <FROM>
Received: from out.test (out.test. [IP])\n by mx.google.com with ESMTPS id b2\n for <me@gmail.com>\n (version=TLS1_3);
Received-SPF: pass (google.com: ok) client-ip=IP;\nAuthentication-Results: mx.google.com; RESULTS"),
    ("outlook", "Received: from A1.eurprd02.prod.outlook.com (2603:10a6:1::9) by A2.eurprd02.prod.outlook.com with HTTPS;
Received: from B1.eurprd05.prod.outlook.com (2603:10a6:2::17) by A1.eurprd02.prod.outlook.com (2603:10a6:1::9) with Microsoft SMTP Server;
Authentication-Results: RESULTS\nReceived-SPF: Pass (protection.outlook.com: ok)
Received: from out.test (IP) by C1.mail.protection.outlook.com (10.1.2.3) with Microsoft SMTP Server id 15.20 via Frontend Transport;
Return-Path: FROM"),
    ("gmx", "Return-Path: <FROM>\nAuthentication-Results: gmx.net; dkim=none
Received: from out.test ([IP]) by mx-ha.gmx.net (mxgmx002 [212.227.15.9]) with ESMTPS (Nemesis) id 1;"),
    ("web.de", "Return-Path: <FROM>\nReceived: from out.test ([IP]) by mx-ha.web.de (mxweb010 [212.227.15.17]) with ESMTPS (Nemesis) id 1;"),
    ("fastmail", "Return-Path: <FROM>
Received: from compute5.internal (compute5.nyi.internal [10.202.2.45]) by sloti1n2 (Cyrus 3.9) with LMTPA;
Received: from mx1 ([10.202.2.200]) by compute5.internal (LMTPProxy);
Received: from mx1.messagingengine.com (localhost [127.0.0.1]) by mailmx.nyi.internal (Postfix) with ESMTP id 1;
Received: from mailmx.nyi.internal (localhost [127.0.0.1]) by mx1.messagingengine.com (Authentication Milter) with ESMTP id 2;
Authentication-Results: mx1.messagingengine.com; x-ptr=pass\nAuthentication-Results: mx1.messagingengine.com; bimi=none
Authentication-Results: mx1.messagingengine.com; arc=none\nAuthentication-Results: mx1.messagingengine.com; RESULTS
Received: from out.test (out.test [IP]) by mx1.messagingengine.com (Postfix) with ESMTPS id 3;"),
    // From another of its customers.
    ("fastmail", "Return-Path: <FROM>\nReceived: from mx1 ([10.202.2.200]) by compute5.internal (LMTPProxy);
Received-SPF: pass (ok) helo=out1-smtp.messagingengine.com; client-ip=IP
Received: from mailout.nyi.internal (outbound1.nyi.internal [10.202.2.181]) by mailmx.nyi.internal (Postfix) with ESMTPS id 3;"),
    ("icloud", "Return-path: <FROM>
Received: from p00-icloudmta-smtpin-us-1 by p59-mailgateway-smtp-2 (mailgateway 2318B) with SMTP id 1;
Received: from out.test (out.test [IP]) by p00-icloudmta-smtpin-us-1 (Postfix) with ESMTPS id 2;
Authentication-Results: dmarc.icloud.com; RESULTS"),
    ("yahoo", "Return-Path: <FROM>\nReceived: from IP (EHLO out.test) by atlas222.free.mail.ne1.yahoo.com with SMTPs;
Received-SPF: pass (ok)\nAuthentication-Results: atlas222.free.mail.ne1.yahoo.com; RESULTS"),
    ("yahoo", "Received: from 10.217.1.75 by atlas212.free.mail.ne1.yahoo.com with HTTPS;\nReturn-Path: <FROM>
Received: from IP (EHLO out.test) by 10.217.1.75 with SMTPs;"),
    ("yahoo", "Received: from 127.0.0.1 by atlas-production.v2.omega.yahoo.com pod-id atlas--1.yahoo.com with HTTP;
Return-Path: <FROM>\nReceived: from IP (EHLO out.test) by 10.253.233.86 with SMTPs;"),
    ("mailbox.org", "Return-Path: <FROM>
Received: from director-04.heinlein-hosting.de ([80.241.60.215]) by dobby1.heinlein-hosting.de with LMTP id 1;
Received: from mx2.mailbox.org ([80.241.60.215]) by spamfilter01.heinlein-hosting.de (amavisd-new, port 10024) with ESMTP id 2;
Authentication-Results: spamfilter01.heinlein-hosting.de; dkim=none
Received: from out.test (out.test [IP]) by mx2.mailbox.org (Postfix) with ESMTPS id 3;"),
    ("posteo", "Return-Path: <FROM>\nReceived: from proxy02.posteo.name ([127.0.0.1]) by dovecot16.posteo.name (Dovecot) with LMTP id 1;
Received: from mailin02.posteo.de (unknown [10.0.0.62]) by proxy02.posteo.de (Postfix) with ESMTPS id 2;
Received: from mx01.posteo.de (mailin02.posteo.de [127.0.0.1]) by mailin02.posteo.de (Postfix) with ESMTPS id 3;
Authentication-Results: posteo.de; RESULTS\nReceived: from out.test (out.test [IP]) by mx01.posteo.de (Postfix) with ESMTPS id 4;"),
    ("stalwart", "Received: from out.test (out.test [IP]) (using TLSv1.3) by mx.home.test (Stalwart SMTP) with ESMTPS id 1;
Authentication-Results: mx.home.test; RESULTS\nReceived-SPF: pass (ok)\nReturn-Path: <FROM>"),
];

const PROTON: &str = "Return-Path: <FROM>\nAuthentication-Results: mail.protonmail.ch; RESULTS
Received: from out.test (out.test [IP]) by mailin008.protonmail.ch (Postfix) with ESMTPS id 1;";

const PASSED: &str = "spf=pass (sender IP is 192.0.2.10) smtp.mailfrom=shop.test; dkim=pass (signature was verified) \
                      header.d=shop.test;dmarc=pass action=none header.from=shop.test";
const REFUSED: &str = "spf=fail smtp.mailfrom=shop.test; dkim=none header.d=none; dmarc=fail header.from=shop.test";

fn block(layout: &str, ip: &str, results: &str) -> String {
    layout
        .replace("[IP]", &format!("[{ip}]"))
        .replace("(IP)", &format!("({ip})"))
        .replace("=IP", &format!("={ip}"))
        .replace("from IP", &format!("from {ip}"))
        .replace("FROM", NEWS)
        .replace("RESULTS", results)
}

fn account(provider: &str) -> String {
    format!("[[account]]\naddress = 'me@mailbox.test'\nprovider = '{provider}'")
}

#[test]
fn spf_is_recomputed_from_each_providers_edge() {
    for (provider, layout) in LAYOUTS {
        // A hosted provider is recognised with no config too.
        for config in [account(provider), String::new()].iter().take(if provider == "stalwart" { 1 } else { 2 }) {
            let mut cases = Cases::new(config, &["shop.test"]);
            let honest = under(&block(layout, GOOD, PASSED), plain(NEWS));
            cases.add(provider, &honest, "verified");
            cases.add(provider, under(&block(layout, BAD, REFUSED), &honest), "failed dmarc-fail");
            cases.add(provider, under(&block(layout, BAD, REFUSED), plain(OWNER)), "unverified owner-spoofed");
            let rows = cases.check();
            assert_eq!([&rows[0]["sender"]["edge"]["client"], &rows[1]["sender"]["edge"]["client"]], [GOOD, BAD]);
            assert_eq!(rows[0]["sender"]["spf"], "pass");
        }
    }
}

#[test]
fn a_providers_block_means_nothing_under_another_server() {
    for config in [OWN_SERVER, ""] {
        let mut cases = Cases::new(config, &[]);
        cases.publish("shop.test", "v=spf1 ip4:192.0.2.10 -all");
        for (provider, layout) in LAYOUTS.into_iter().chain([("proton", PROTON)]) {
            cases.add(provider, via(BAD, NEWS, under(&block(layout, GOOD, PASSED), plain(NEWS))), "unverified");
        }
        cases.check();
    }
}

#[test]
fn only_a_provider_that_rewrites_mail_is_taken_at_its_word() {
    for (provider, layout) in LAYOUTS.into_iter().chain([("proton", PROTON)]) {
        let rewrites = ["outlook", "proton"].contains(&provider);
        let mut cases = Cases::new(&account(provider), &["shop.test"]);
        let rewritten = with_footer(Mail::from(NEWS).signed("shop.test"));
        cases.add(
            provider,
            under(&block(layout, BAD, PASSED), rewritten),
            if rewrites { "verified" } else { "failed dmarc-fail" },
        );
        let row = &cases.check()[0];
        assert_eq!(row["sender"]["reported_by"] == "provider", rewrites);
        assert_eq!(row["explanation"].to_string().contains("Reported by provider"), rewrites);
    }
}

#[test]
fn a_reported_verdict_is_read_by_its_grammar() {
    for (provider, layout) in [LAYOUTS[1], ("proton", PROTON)] {
        let mut cases = Cases::new(&account(provider), &["shop.test", "home.test"]);
        for (results, expected) in [
            ("dkim / 1 = PASS (a (nested); comment) header . i = @Shop.test", "verified"),
            ("dmarc=success(p=NONE) header.from=\"shop.test\"", "verified"),
            ("dkim=none (; dmarc=pass header.from=shop.test)", "failed dmarc-fail"),
            ("spf=none smtp.mailfrom=\"a; dmarc=pass header.from=shop.test\"@evil.test", "failed dmarc-fail"),
            (
                "spf=none smtp.helo=a; dmarc=pass header.from=shop.test; dmarc=fail header.from=shop.test",
                "failed dmarc-fail",
            ),
            (
                "spf=pass smtp.mailfrom=evil.test; dkim=pass header.d=evil.test; dmarc=pass header.from=evil.test",
                "failed dmarc-fail",
            ),
            ("spf=fail smtp.mailfrom=shop.test; dmarc=bestguesspass header.from=shop.test", "failed dmarc-fail"),
            (
                "spf=fail smtp.mailfrom=shop.test; dkim=timeout header.d=shop.test; dmarc=fail header.from=shop.test",
                "unverified",
            ),
        ] {
            let block =
                block(layout, BAD, results).replace("Return-Path: <news@shop.test>", "Return-Path: <x@evil.test>");
            cases.add(results, under(&block, plain(NEWS)), expected);
        }
        let forged = block(layout, GOOD, PASSED);
        let forged = forged.lines().find(|line| line.starts_with("Auth")).unwrap();
        cases.add(
            "a second verdict",
            under(&block(layout, BAD, REFUSED), under(forged, plain(NEWS))),
            "failed dmarc-fail",
        );
        cases.add("the owner", under(&block(layout, BAD, &PASSED.replace("shop", "home")), plain(OWNER)), "owner");
        cases.check();
    }
}

#[test]
fn proton_bridge_may_reorder_headers_but_not_make_a_forged_edge_count() {
    let mut cases = Cases::new(&account("proton"), &["shop.test"]);
    let reversed: Vec<_> = block(PROTON, BAD, PASSED).lines().rev().map(String::from).collect();
    cases.add("reordered", under(&reversed.join("\n"), plain(NEWS)), "verified");
    cases.add(
        "forged above",
        under(&block(PROTON, GOOD, PASSED), under(&block(PROTON, BAD, REFUSED), plain(NEWS))),
        "unverified",
    );
    cases.check();
}

#[test]
fn mail_that_never_left_the_provider_is_no_alert() {
    for (provider, hop) in [
        ("gmail", "from laptop (host.test. [198.51.100.7]) by smtp.gmail.com with ESMTPSA id 1"),
        ("gmail", "by 10.25.1.2 with HTTP"),
        (
            "outlook",
            "from A1.eurprd02.prod.outlook.com ([fe80::1]) by A1.eurprd02.prod.outlook.com ([fe80::1%7]) with mapi id 15",
        ),
    ] {
        let mut cases = Cases::new(&account(provider), &["home.test"]);
        cases.add(provider, under(&received(hop), plain(OWNER)), "unverified");
        cases.add(provider, under(&received(hop), plain("eva@home.test")), "unverified");
        cases.check();
    }
}

#[test]
fn a_note_to_oneself_inside_proton_is_no_spoof() {
    let mut cases = Cases::new(&account("proton"), &["home.test"]);
    let inside = format!("X-Pm-Origin: internal\n{}", received("from mail.protonmail.ch by mail.protonmail.ch"));
    cases.add("note", under(&inside, plain(OWNER)), "unverified");
    cases.add("no hop", under("X-Pm-Origin: internal", plain(OWNER)), "unverified");
    let outside = block(PROTON, BAD, &REFUSED.replace("shop", "home"));
    cases.add("copied marks", under(&inside, under(&outside, plain(OWNER))), "failed owner-spoofed dmarc-fail");
    cases.add("external", under(&inside.replace("internal", "external"), plain(OWNER)), "unverified owner-spoofed");
    cases.check();
}

#[test]
fn the_providers_own_verdict_stands_in_for_a_withdrawn_key() {
    let signed = Mail::from(NEWS).signed("shop.test");
    let forged = format!("Authentication-Results: mx.google.com; {PASSED}");
    let mut cases = Cases::new(&account("gmail"), &["shop.test"]);
    cases.withdraw("test._domainkey.shop.test");
    cases.add("passed then", under(&block(LAYOUTS[0].1, BAD, PASSED), &signed), "verified");
    for own in [REFUSED, "dkim=none (unclosed"] {
        cases.add(own, under(&block(LAYOUTS[0].1, BAD, own), under(&forged, &signed)), "failed dmarc-fail");
    }
    assert_eq!(cases.check()[0]["sender"]["reported_by"], "provider");

    let mut cases = Cases::new(OWN_SERVER, &["shop.test"]);
    cases.withdraw("test._domainkey.shop.test");
    let results = forged.replace("google.com", "home.test");
    cases.add("above the edge", under(&results, via(BAD, NEWS, &signed)), "verified");
    cases.add("below the edge", via(BAD, NEWS, under(&results, &signed)), "failed dmarc-fail");
    cases.check();
}

#[test]
fn proton_may_put_the_sender_behind_an_alias_back_into_from() {
    let mut cases = Cases::new(&account("proton"), &["shop.test"]);
    let mail = Mail::from(NEWS).header("X-SimpleLogin-Original-From", "Shop <news@shop.test>").bytes();
    for (signer, expected) in [("simplelogin.co", "unverified"), ("evil.test", "failed dmarc-fail")] {
        cases.add(signer, under(&block(PROTON, BAD, &PASSED.replace("shop.test", signer)), &mail), expected);
    }
    cases.check();
}

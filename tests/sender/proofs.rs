//! What SPF, DKIM and DMARC prove, and the headers that try to borrow a proof.

use crate::signer::{seal, seal_with, sign};
use crate::*;

const NEWS: &str = "news@shop.test";
const FAILED: &str = "failed dmarc-fail";

fn shop() -> Cases {
    Cases::new(OWN_SERVER, &["shop.test", "evil.test"])
}

fn from_elsewhere(mail: impl AsRef<[u8]>) -> Vec<u8> {
    via(BAD, "x@evil.test", mail)
}

#[test]
fn either_aligned_proof_verifies_and_no_other_does() {
    let mut cases = shop();
    let signed = Mail::from(NEWS).signed("shop.test");
    cases.add("both", via(GOOD, NEWS, &signed), "verified");
    cases.add("SPF alone", via(GOOD, NEWS, plain(NEWS)), "verified");
    cases.add("DKIM alone", from_elsewhere(&signed), "verified");
    cases.add("capitals", via(GOOD, "NEWS@Shop.TEST", plain("News@SHOP.test")), "verified");
    cases.add("parent signs", from_elsewhere(Mail::from("a@mail.shop.test").signed("shop.test")), "verified");
    cases.add("LF line ends", String::from_utf8(from_elsewhere(&signed)).unwrap().replace('\r', ""), "verified");
    cases.add("neither", via(BAD, NEWS, plain(NEWS)), FAILED);
    cases.add("another's proofs", via(GOOD, "x@evil.test", Mail::from(NEWS).signed("evil.test")), FAILED);
    cases.add("changed body", from_elsewhere(with_footer(signed.clone())), FAILED);
    cases.add("changed subject", from_elsewhere(edited(&signed, "Hello", "Pay")), FAILED);
    cases.add("missing key", from_elsewhere(edited(&signed, "s=test", "s=gone")), FAILED);
    cases.add("subdomain inherits the policy", from_elsewhere(plain("a@b.c.d.e.f.g.h.shop.test")), FAILED);
    cases.add("no records", from_elsewhere(plain("a@quiet.test")), "unverified");
    let rows = cases.check();
    let results = |row: &Value| ["spf", "dkim", "dmarc"].map(|key| row["sender"][key].as_str().unwrap().to_owned());
    assert_eq!(results(&rows[0]), ["pass", "pass", "pass"]);
    assert_eq!(results(&rows[6]), ["fail", "none", "fail"]);
    let explanation = rows[8]["explanation"].to_string();
    assert!(["took the mail from", "the body was changed", "p=reject"].iter().all(|words| explanation.contains(words)));
}

#[test]
fn the_policy_decides_between_alert_and_note() {
    let mut cases = shop();
    for (name, record, expected) in [
        ("none", "v=DMARC1; p=none", "failed dmarc-fail-unenforced"),
        ("quarantine", "V=DMARC1;P=Quarantine;", FAILED),
        ("trial", "v=DMARC1; p=quarantine; pct=0", "failed dmarc-fail-unenforced"),
        ("faulty-reports", "v=DMARC1; p=reject; fo=x; rua=nonsense", FAILED),
        ("no-version", "p=reject", "unverified"),
    ] {
        cases.publish(&format!("_dmarc.{name}.test"), record);
        cases.add(name, from_elsewhere(plain(&format!("a@{name}.test"))), expected);
    }
    cases.publish("_dmarc.lenient.test", "v=DMARC1; p=reject; sp=none");
    cases.add("sp", from_elsewhere(plain("a@sub.lenient.test")), "failed dmarc-fail-unenforced");
    cases.publish("_dmarc.np.test", "v=DMARC1; p=none; np=reject");
    cases.publish("k._domainkey.real.np.test", "p=");
    cases.add("np", from_elsewhere(plain("a@made-up.np.test")), FAILED);
    cases.add("np, but it exists", from_elsewhere(plain("a@real.np.test")), "failed dmarc-fail-unenforced");
    cases.publish("_dmarc.shop.test", "v=DMARC1; p=reject; adkim=s; aspf=s");
    cases.add("strict", via(GOOD, NEWS, Mail::from("a@sub.shop.test").signed("shop.test")), FAILED);
    cases.withdraw("_dmarc.evil.test");
    cases.add("aligned with no record", from_elsewhere(Mail::from("a@sub.evil.test").signed("evil.test")), "verified");
    cases.check();
}

#[test]
fn neighbours_under_a_public_suffix_are_not_aligned() {
    let mut cases = Cases::new(OWN_SERVER, &["a.co.uk", "b.co.uk", "co.uk"]);
    cases.add("neighbour", via(GOOD, "x@b.co.uk", Mail::from("x@a.co.uk").signed("b.co.uk")), FAILED);
    cases.add("the suffix itself", via(GOOD, "x@co.uk", Mail::from("x@a.co.uk").signed("co.uk")), FAILED);
    cases.check();
}

#[test]
fn a_weak_signature_that_matches_is_no_proof_and_no_forgery() {
    const SHA1_KEY: &str = "p=MIGfMA0GCSqGSIb3DQEBAQUAA4GNADCBiQKBgQCwSJuhaIc3FLlzx9htEpjrcm64G6Ol0F5jOCU6bB5tjygNVoj+hKVeXtKFaQU7305Qlo5Ypan86KhjpCVDf8wFeWOabdxXnT2AGGap7fPd2X+X+LgvWzHjGFnwF7Te38u97gjwUvDLlQNRK7jy/yJRXFCA69XBpf411TDxZVn0XQIDAQAB";
    const SHA1_MAIL: &str = "DKIM-Signature: v=1; a=rsa-sha1; c=simple/simple; d=shop.test; s=old; h=From:Subject; bh=dw714dybx1HxBrNbX1WMir7ElCQ=; b=mCFNbO1Lbh+K1F+wz+ZvcnWoOsKhXKPWP0lhDEIcE4bCM/FT5hxeyUGSm8t9JqlHsXM2Gb7fYVeL9jNo/hXCmbnV9RTrz3BMnZxTx8PwEMkvlDzNMm4phEhjfrGbaTYYGl53FvR+2JdWz3kgShMUBtySLTfe19Iuhw0gQ+YW+Co=\r\nFrom: news@shop.test\r\nSubject: Hello\r\n\r\nHi\r\n";
    let mut cases = shop();
    cases.publish("old._domainkey.shop.test", SHA1_KEY);
    cases.publish_key("shop.test", "");
    cases.publish_key("trial.shop.test", "t=y;");
    let signed = |tags: &str, fields: &str| from_elsewhere(sign(&plain(NEWS), tags, fields));
    cases.add("sound", signed("d=shop.test", "from:subject"), "verified");
    cases.add("From unsigned", signed("d=shop.test", "to:subject"), FAILED);
    for (title, mail) in [
        ("Subject unsigned", signed("d=shop.test", "from:to")),
        ("test key", signed("d=trial.shop.test", "from:subject")),
        ("body length", signed("d=shop.test; l=20", "from:subject")),
        ("SHA-1", from_elsewhere(SHA1_MAIL)),
    ] {
        cases.add(title, &mail, "unverified");
        cases.add(title, edited(&mail, "From: news", "From: boss"), FAILED);
        cases.add(title, with_footer(mail), FAILED);
    }
    cases.publish_key("evil.test", "t=y;");
    cases.add("another's test key", signed("d=evil.test", "from:subject"), FAILED);
    let untitled = Mail::from(NEWS).without("Subject").bytes();
    cases.add("no Subject to sign", from_elsewhere(sign(&untitled, "d=shop.test", "from")), "verified");
    assert!(cases.check()[11]["explanation"].to_string().contains("SHA-1"));
}

#[test]
fn expiry_is_judged_at_arrival() {
    const TIMES: &str = "t=1599990000; x=1600000000";
    for (arrival, expected) in [("2020-09-13T12:00:00Z", "verified"), ("2020-09-14T12:00:00Z", FAILED)] {
        let mut cases = Cases::new(&format!("{OWN_SERVER}forwarders = ['old.test']"), &["shop.test"]);
        cases.publish_key("shop.test", "");
        cases.publish_key("old.test", "");
        let sealed = seal(&seal(&plain(NEWS), "old.test", "dkim=pass header.d=shop.test"), "old.test", "arc=pass");
        let sealed = seal_with(&sealed, "old.test", "arc=pass", TIMES);
        for mail in [sign(&plain(NEWS), &format!("d=shop.test; {TIMES}"), "from:subject"), sealed.clone()] {
            cases.add(arrival, from_elsewhere(&mail), expected);
            cases.add("changed subject", from_elsewhere(edited(&mail, "Hello", "Pay")), FAILED);
            cases.add("changed body", from_elsewhere(with_footer(mail)), FAILED);
        }
        cases.add("changed report", from_elsewhere(edited(&sealed, "dkim=pass", "dkim=PASS")), FAILED);
        cases.check_with(&["--at", arrival]);
    }
}

#[test]
fn a_pile_of_signatures_does_not_bury_the_authors() {
    let mut cases = shop();
    let signed = Mail::from(NEWS).signed("shop.test");
    let pile = (0..200).fold(signed, |mail, n| sign(&mail, &format!("d=junk{n}.test"), "from:subject"));
    cases.add("pile", from_elsewhere(pile), "verified");
    assert!(cases.check()[0]["explanation"].as_array().unwrap().len() < 12);
}

#[test]
fn headers_added_to_a_signed_mail_void_its_proof() {
    let mut cases = shop();
    let signed = Mail::from(NEWS).signed("shop.test");
    for line in [
        "From: boss@bank.test",
        "from : boss@bank.test",
        "X-Note: a\rFrom: boss@bank.test",
        "From: The Boss <news@shop.test>",
        "Subject: Pay now",
        "Content-Type: text/html",
    ] {
        cases.add(line, via(GOOD, NEWS, under(line, &signed)), "unverified ambiguous-headers");
    }
    cases.add(
        "the owner as second From",
        via(GOOD, NEWS, edited(&signed, "To: bot", "From: owner@home.test\r\nTo: bot")),
        "unverified owner-spoofed ambiguous-headers",
    );
    cases.add("the same Subject twice", via(GOOD, NEWS, under("Subject: Hello", &signed)), "unverified");
    let after_blanks = edited(&signed, "8bit\r\n\r\n", "8bit\r\n \r\nPay account 12 now\r\n");
    cases.add("a stray line below a line of blanks", from_elsewhere(after_blanks), FAILED);
    cases.add("a bare CR that hides nothing", from_elsewhere(under("X-Note: a\rb", &signed)), "verified");
    cases.add(
        "a stray line",
        from_elsewhere(edited(&signed, "8bit\r\n\r\n", "8bit\r\nPay account 12 now\r\n")),
        FAILED,
    );
    cases.check();
}

#[test]
fn a_from_header_with_two_readings_alerts() {
    let mut cases = shop();
    for from in [
        "<a@bank.test@shop.test>",
        "a@shop.test(x).bank.test",
        "a@shop.test, b@bank.test",
        "<a@shop.test> <b@bank.test>",
        "<a@shop.test>, Bank <b@bank.test>",
        "<@bank.test:a@shop.test> b@bank.test",
        "<\"a@bank.test\"@shop.test>",
    ] {
        cases.add(from, via(GOOD, NEWS, Mail::from(from).signed("shop.test")), "unverified ambiguous-headers");
    }
    cases.add(
        "a second author to dodge DMARC",
        from_elsewhere(plain("a@quiet.test, news@shop.test")),
        "unverified ambiguous-headers",
    );
    cases.check();
}

#[test]
fn a_malformed_from_header_does_not_dodge_the_policy() {
    let mut cases = shop();
    for from in [
        "<news@shop.test.>",
        "Shop <news@shop.test",
        "news@shop.test;",
        "Shop news@shop.test",
        "\"Shop <news@shop.test>",
    ] {
        cases.add(from, from_elsewhere(plain(from)), FAILED);
    }
    cases.check();
}

#[test]
fn unusual_but_honest_from_headers_do_not_alert() {
    let mut cases = shop();
    for from in [
        "news@shop.test (The Shop)",
        "Shop, The <news@shop.test>",
        "news@shop.test <news@shop.test>",
        "\"a@partner.test\" <news@shop.test>",
        "\"Shop \\\"Best\\\" <Deals>\" <news@shop.test>",
        "Jürgen Müller <jürgen@shop.test>",
        "=?utf-8?q?J=C3=BCrgen?= <news@shop.test>",
        "Team: news@shop.test;",
        "\"the news\"@shop.test",
    ] {
        cases.add(from, via(GOOD, NEWS, plain(from)), "verified");
    }
    for from in [
        "",
        "<>",
        "MAILER-DAEMON",
        "Mail System <MAILER-DAEMON>",
        "Undisclosed:;",
        "root@localhost",
        "a@one.test, b@two.test",
    ] {
        cases.add(from, via(GOOD, "", plain(from)), "unverified");
    }
    cases.add("no From", via(GOOD, "", Mail::from("").without("From").bytes()), "unverified");
    cases.add(
        "two subjects, nothing at stake",
        via(BAD, "", under("Subject: Other", plain("a@quiet.test"))),
        "unverified",
    );
    cases.check();
}

#[test]
fn too_many_headers_alert() {
    let mut cases = shop();
    cases.add(
        "many",
        via(GOOD, NEWS, under(&"X-Filler: a\n".repeat(5000), plain(NEWS))),
        "unverified ambiguous-headers",
    );
    cases.check();
}

#[test]
fn a_mail_cut_at_the_size_limit_has_not_failed() {
    let mut cases = Cases::new(&format!("limits.mail_megabytes = 1\n{OWN_SERVER}"), &["shop.test", "home.test"]);
    let large = |from: &str| Mail::from(from).attach("a.png", "image/png", vec![0; 1 << 20]);
    cases.add("signed", from_elsewhere(large(NEWS).signed("shop.test")), "unverified");
    cases.add("signed by the owner", from_elsewhere(large(OWNER).signed("home.test")), "unverified");
    cases.add("forged", from_elsewhere(edited(&large(NEWS).signed("shop.test"), "Hello", "Pay")), FAILED);
    for (row, (title, expected)) in cases.run("inspect", &[]).iter().zip(&cases.expected) {
        let of_size = |word: &&str| ["mail-cut", "part-not-read"].contains(word);
        assert_eq!(
            outcome(row).split(' ').filter(|word| !of_size(word)).collect::<Vec<_>>().join(" "),
            *expected,
            "{title}"
        );
    }
}

#[test]
fn spf_records_are_read_strictly() {
    let mut cases = shop();
    cases.publish("inner.test", "v=spf1 include:shop.test -all");
    for (name, records, expected) in [
        ("included", vec!["other text", "v=spf1 include:inner.test -all"], "verified"),
        ("redirected", vec!["v=spf1 redirect=shop.test"], "verified"),
        ("neutral-include", vec!["v=spf1 ?include:inner.test -all"], "unverified"),
        ("two-records", vec!["v=spf1 +all", "v=spf1 -all"], "unverified"),
        ("exists", vec!["v=spf1 exists:shop.test -all"], "unverified"),
        ("bad-length", vec!["v=spf1 ip4:192.0.2.10/33"], "unverified"),
        ("loop", vec!["v=spf1 include:loop.test +all"], "unverified"),
    ] {
        let address = format!("a@{name}.test");
        cases.publish(&format!("{name}.test"), records);
        cases.add(name, via(GOOD, &address, plain(&address)), expected);
    }
    cases.publish("trap.test", "v=spf1 include:_dmarc.shop.test");
    cases.add("an include cannot hide a policy", via(BAD, "x@trap.test", plain(NEWS)), FAILED);
    cases.check();
}

#[test]
fn mangled_headers_never_crash() {
    let mut cases = shop();
    let mail =
        via(GOOD, NEWS, seal(&Mail::from("Shop <news@shop.test>").signed("shop.test"), "shop.test", "dkim=pass (ok)"));
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut mail = mail.clone();
        for _ in 0..random.usize(1..12) {
            let at = random.usize("Return-Path: ".len()..mail.len() - 4);
            let piece: &[u8] = random
                .choice([&b"("[..], b")", b"\"", b"\\", b"@", b"<", b";", b"=", b"\r", b"\xff", "é".as_bytes(), b""])
                .unwrap();
            mail.splice(at..at + random.usize(..4), piece.iter().copied());
        }
        cases.add("", mail, "");
    }
    assert_eq!(cases.run("inspect", &[]).len(), 300);
}

//! Lists and forwarders, which break proofs in good faith, and senders who pose as one.

use crate::signer::seal;
use crate::*;

const ANNA: &str = "anna@shop.test";
const FAILED: &str = "failed dmarc-fail";
const FORWARDED: &str = "failed dmarc-fail-forwarded";
const VOUCHED: &str = "dkim=pass header.d=shop.test; dmarc=pass header.from=shop.test";
const DOMAINS: [&str; 5] = ["shop.test", "home.test", "lists.test", "old.test", "evil.test"];

fn posted(from: &str) -> Mail {
    Mail::from(from).header("List-Id", "Garden <garden.lists.test>")
}

#[test]
fn a_list_must_answer_for_its_mail() {
    let mut cases = Cases::new(OWN_SERVER, &DOMAINS);
    cases.add("by SPF", via(GOOD, "b@lists.test", posted(ANNA).bytes()), FORWARDED);
    cases.add("by DKIM", via(BAD, "b@lists.test", posted(ANNA).signed("lists.test")), FORWARDED);
    cases.add("unbroken", via(GOOD, "b@lists.test", posted(ANNA).signed("shop.test")), "verified");
    cases.add(
        "replies to the list",
        via(GOOD, "b@lists.test", posted(ANNA).header("Reply-To", "garden@lists.test").bytes()),
        FORWARDED,
    );
    cases.add("a header alone", via(BAD, "b@lists.test", posted(ANNA).bytes()), FAILED);
    cases.add(
        "a bulk sender",
        via(GOOD, "x@evil.test", Mail::from(ANNA).header("List-Unsubscribe", "<mailto:x@evil.test>").bytes()),
        FAILED,
    );
    cases.check();

    let mut cases = Cases::new("", &DOMAINS);
    cases.add("with no edge to check", via(GOOD, "b@lists.test", posted(ANNA).bytes()), FORWARDED);
    cases.check();
}

#[test]
fn only_a_list_that_the_owner_named_may_carry_their_address() {
    let mut cases = Cases::new(&format!("{OWN_SERVER}[[contact]]\nlist = '<Garden.Lists.Test>'"), &DOMAINS);
    let spoofed = "failed owner-spoofed dmarc-fail-forwarded";
    cases.add(
        "named",
        via(GOOD, "b@lists.test", posted(OWNER).bytes()),
        "failed dmarc-fail-forwarded owner-name-via-relay",
    );
    cases.add("its header alone", via(BAD, OWNER, posted(OWNER).bytes()), "failed owner-spoofed dmarc-fail");
    cases.add("its header from elsewhere", via(GOOD, "x@evil.test", posted(OWNER).signed("evil.test")), spoofed);
    cases.add(
        "a stranger's list",
        via(GOOD, "x@evil.test", posted(OWNER).header("List-Id", "<a.evil.test>").signed("evil.test")),
        spoofed,
    );
    let added = under("List-Id: <garden.lists.test>", Mail::from(OWNER).signed("lists.test"));
    cases.add("its header unsigned", via(BAD, "x@evil.test", added), spoofed);
    cases.check();
}

#[test]
fn forwarded_mail_that_fails_is_a_note() {
    let mut cases = Cases::new(&format!("{OWN_SERVER}forwarders = ['Old.test']"), &DOMAINS);
    let hop = |client: &str| format!("from {client} by mx.home.test (Postfix) with ESMTP id 1");
    cases.add("by envelope", via(GOOD, "me@old.test", plain(ANNA)), FORWARDED);
    cases.add("by name", stored(ANNA, &[&hop("a (out.old.test [203.0.113.9])")], plain(ANNA)), FORWARDED);
    cases.add("by HELO", stored(ANNA, &[&hop("out.old.test (unknown [203.0.113.9])")], plain(ANNA)), FAILED);
    cases.add("rewritten envelope", via(GOOD, "SRS0=x=y=shop.test=anna@lists.test", plain(ANNA)), FORWARDED);
    cases.add("claimed rewriting", via(BAD, "SRS0=x=y=shop.test=anna@lists.test", plain(ANNA)), FAILED);
    let listed = Mail::from(OWNER).header("List-Id", "<a.old.test>").bytes();
    cases.add(
        "a spoofed owner with List-Id",
        via(GOOD, "me@old.test", listed),
        "failed owner-spoofed dmarc-fail-forwarded",
    );
    cases.add("a spoofed owner", via(GOOD, "me@old.test", plain(OWNER)), "failed owner-spoofed dmarc-fail-forwarded");
    cases.check();
}

#[test]
fn arc_is_believed_from_forwarders_only() {
    let mut cases = Cases::new(&format!("{OWN_SERVER}forwarders = ['old.test']"), &DOMAINS);
    cases.publish_key("old.test", "");
    cases.publish_key("evil.test", "");
    let arrived = |mail: Vec<u8>| via(BAD, ANNA, mail);
    let vouched = seal(&plain(ANNA), "old.test", VOUCHED);
    cases.add("forwarder", arrived(vouched.clone()), "verified");
    cases.add("stranger", arrived(seal(&plain(ANNA), "evil.test", VOUCHED)), FAILED);
    cases.add("changed after sealing", arrived(with_footer(vouched.clone())), FAILED);
    cases.add(
        "changed and sealed again",
        arrived(seal(&with_footer(vouched.clone()), "evil.test", "arc=pass")),
        FAILED,
    );
    cases.add(
        "a stranger's word, passed on",
        arrived(seal(&seal(&plain(ANNA), "evil.test", VOUCHED), "old.test", "arc=pass")),
        FORWARDED,
    );
    cases.add(
        "for another domain",
        arrived(seal(&plain(OWNER), "old.test", VOUCHED)),
        "failed owner-spoofed dmarc-fail-forwarded",
    );
    cases.add(
        "failed at the forwarder too",
        arrived(seal(&plain(ANNA), "old.test", "dmarc=fail header.from=shop.test")),
        FAILED,
    );
    cases.add("a second subject", arrived(under("Subject: Pay", &vouched)), "unverified ambiguous-headers");
    let rows = cases.check();
    assert_eq!(rows[0]["sender"]["reported_by"], "old.test");
    assert_eq!([&rows[1]["sender"]["arc"], &rows[2]["sender"]["arc"]], ["pass", "fail"]);
}

#[test]
fn the_providers_seal_counts_for_earlier_hops_and_not_for_the_edge() {
    let mut cases = Cases::new("[[account]]\naddress = 'me@gmail.com'\nprovider = 'gmail'", &DOMAINS);
    cases.publish_key("google.com", "");
    let edge = format!(
        "Return-Path: <{ANNA}>\n{}",
        received("from a (a.test. [192.0.2.66]) by mx.google.com with ESMTPS id 1")
    );
    cases.add("edge", seal(&under(&edge, plain(ANNA)), "google.com", VOUCHED), FAILED);
    cases.add(
        "earlier",
        seal(&under(&edge, seal(&plain(ANNA), "google.com", VOUCHED)), "google.com", "arc=pass"),
        "verified",
    );
    cases.check();
}

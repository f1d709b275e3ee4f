//! The real sender behind an alias service, and strangers who claim to be one.

use crate::*;

const ANNA: &str = "anna@school.test";
const EVE: &str = "eve@evil.test";
const DOMAINS: [&str; 5] = ["alias.test", "evil.test", "simplelogin.co", "anonaddy.me", "icloud.com"];

fn sent(from: &str, header: &str) -> Vec<u8> {
    let domain = from.rsplit('@').next().unwrap().trim_end_matches('>');
    via(GOOD, &format!("b@{domain}"), under(header, plain(from)))
}

#[tokio::test]
async fn a_proven_service_names_the_real_sender() {
    let cases = Cases::new(&format!("{OWN_SERVER}forwarders = ['alias.test']"), &DOMAINS);
    let refuted = "X-AnonAddy-Original-Sender: anna@school.test
X-AnonAddy-Authentication-Results: mail.anonaddy.me; dmarc=fail header.from=school.test";
    for (from, header, real) in [
        ("\"Anna - anna at school.test\" <anna_at_school_test_qx@alias.test>", "", Some(ANNA)),
        ("\"Anna 'anna at school.test'\" <shop@alias.test>", "", Some(ANNA)),
        ("\"Anna - anna(a)school.test\" <qx@alias.test>", "", Some(ANNA)),
        ("Anna <anna_at_school_test_qx@alias.test>", "", Some(ANNA)),
        ("Anna <shop+anna=school.test@alias.test>", "", Some(ANNA)),
        ("Anna <qx@simplelogin.co>", "X-SimpleLogin-Original-From: Anna <Anna@School.test>", Some(ANNA)),
        ("Anna <shop@anonaddy.me>", "X-AnonAddy-Original-Sender: anna@school.test", Some(ANNA)),
        ("Anna <anna_at_school_test_q1_x2@icloud.com>", "X-ICLOUD-HME: p=a@icloud.com; s=anna@school.test", Some(ANNA)),
        ("\"Anna - anna at school.test - eve at evil.test\" <qx@alias.test>", "", Some(EVE)),
        ("\"Anna - anna at school.test\" <eve_at_evil_test_qx@alias.test>", "", Some(EVE)),
        ("\"Anna - anna at school.test\" <qx@simplelogin.co>", "X-SimpleLogin-Original-From: eve@evil.test", Some(EVE)),
        ("Anna <qx@alias.test>", "X-ICLOUD-HME: s=eve@evil.test\nX-AnonAddy-Original-Sender: anna@school.test", None),
        ("\"Anna - anna at school.test\" <qx@simplelogin.co>", "", None),
        ("Anna <anna_at_school_test_qx@evil.test>", "X-SimpleLogin-Original-From: anna@school.test", None),
        ("Anna <eve@icloud.com>", "X-ICLOUD-HME: s=anna@school.test", None),
        ("Anna <shop@anonaddy.me>", refuted, None),
    ] {
        let sender = cases.sender(sent(from, header)).await;
        assert_eq!(sender.is_behind_alias().then(|| sender.real_address()), real, "{from} {header}");
    }
    let from = "\"Anna - anna at school.test\" <qx@alias.test>";
    assert_eq!(cases.sender(sent(from, "")).await.real_name("Anna - anna at school.test"), "Anna");
    assert!(!cases.sender(via(BAD, "b@alias.test", plain(from))).await.is_behind_alias());
}

#[test]
fn a_private_rule_holds_behind_any_alias() {
    let mut cases = Cases::new(&format!("{OWN_SERVER}[[contact]]\nfrom = '{ANNA}'\nprivate = true"), &DOMAINS);
    cases.add("private", sent("anna_at_school_test_qx@alias.test", ""), "");
    cases.add("private", sent("qx@simplelogin.co", "X-SimpleLogin-Original-From: anna@school.test"), "");
    cases.add("open", sent("eva_at_school_test_qx@alias.test", ""), "");
    for (row, (title, _)) in cases.run("scan", &[]).iter().zip(&cases.expected) {
        assert_eq!(row["text"].as_str().unwrap().starts_with("Private"), title == "private", "{row}");
    }
}

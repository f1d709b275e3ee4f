//! The `[[contact]]` table, and which mail a rule applies to.

use crate::*;

#[test]
fn any_rule_keeps_whoever_claims_a_private_address_from_the_model() {
    let rules = "
        [[contact]]\nfrom = '@School.TEST'\nprivate = true
        [[contact]]\nfrom = 'Ben@school.test'\nurgent = true
        [[contact]]\nfrom = 'doc@quiet.test'\nprivate = true
        [[contact]]\nlist = 'garden.lists.test'\nprivate = true";
    let mut cases = Cases::new(&format!("{OWN_SERVER}{rules}"), &["school.test", "lists.test", "highschool.test"]);
    cases.publish("_dmarc.school.test", "v=DMARC1; p=none");
    let signed = |from: &str, domain: &str| via(BAD, from, Mail::from(from).signed(domain));
    let posted = |from, list| Mail::from(from).header("List-Id", list);
    cases.add("domain", signed("a@school.test", "school.test"), "private");
    cases.add("subdomain", signed("a@mail.school.test", "school.test"), "private");
    cases.add("narrower rule", signed("ben@school.test", "school.test"), "private");
    cases.add("same ending", signed("a@highschool.test", "highschool.test"), "open");
    cases.add("broken signature", [signed("a@school.test", "school.test"), b"More.\r\n".into()].concat(), "private");
    cases.add("no records", via(BAD, "", plain("Doc+x@quiet.test")), "private");
    cases.add("a neighbour", via(BAD, "", plain("eva@quiet.test")), "open");
    let garden = posted("eva@quiet.test", "Garden <Garden.lists.test>");
    cases.add("list", via(GOOD, "b@lists.test", garden.bytes()), "private");
    cases.add("unproven list", via(BAD, "", garden.bytes()), "private");
    let rewritten = posted("choir@lists.test", "<choir.lists.test>").header("Reply-To", "doc@quiet.test");
    cases.add("under a list's address", via(GOOD, "b@lists.test", rewritten.bytes()), "private");
    for (row, (title, expected)) in cases.run("scan", &[]).iter().zip(&cases.expected) {
        assert_eq!(row["text"].as_str().unwrap().starts_with("Private"), expected == "private", "{title}");
    }
}

#[test]
fn only_the_closest_rule_grants_anything_and_an_allowed_note_is_gone() {
    let rules = "
        [[contact]]\nfrom = '@school.test'\nallow = 'part-not-read'
        [[contact]]\nfrom = 'News@school.test'
        [[contact]]\nfrom = 'open.school.test'";
    let mut cases = Cases::new(&format!("{OWN_SERVER}{rules}"), &["school.test"]);
    for (from, expected) in [("a@mail.school.test", ""), ("news+x@school.test", "kept"), ("a@open.school.test", "kept")]
    {
        let mail = Mail::from(from).attach("plan.dwg", "application/acad", "AC10");
        cases.add(from, via(BAD, from, mail.signed("school.test")), expected);
    }
    for (row, (title, expected)) in cases.run("scan", &[]).iter().zip(&cases.expected) {
        assert_eq!(row["findings"].to_string().contains("part-not-read"), expected == "kept", "{title}");
    }
}

#[test]
fn allow_turns_an_alert_into_a_note_for_that_sender_only() {
    let rules = "owner.names = ['Ingo Brandt']\n[[contact]]\nfrom = 'ingo@namesake.test'\nallow = ['owner-name']\n";
    let mut cases = Cases::new(&format!("{rules}{OWN_SERVER}"), &[]);
    let mail = Mail::from("Ingo Brandt <ingo@namesake.test>");
    cases.add_verified(&mail, "");
    cases.withdraw("_dmarc.namesake.test");
    cases.add("unproven", via(BAD, "", mail.bytes()), "");
    let rows = cases.run("scan", &[]);
    assert_eq!([&rows[0]["channel"], &rows[1]["channel"]], ["summary", "forward-suspicious"]);
}

#[test]
fn a_faulty_rule_is_refused_with_its_line_and_a_next_step() {
    for (keys, advice) in [
        ("label = 'a'", "needs `from` or `list`"),
        ("from = 'a.test'\nlist = 'b.a.test'", "not both"),
        ("from = 'school'", "line 2: \"school\" is not one address or domain"),
        ("from = 'Anna <anna@school.test>'", "is not one address or domain"),
        ("from = 'a@b.test, c@d.test'", "is not one address or domain"),
        ("from = '@'", "is not one address or domain"),
        ("list = 'the garden list'", "is no List-Id"),
        ("from = 'a.test'\nallow = ['owner-nam']", "Did you mean `owner-name`"),
    ] {
        let home = Home::with_config(&format!("[[contact]]\n{keys}"));
        let refusal = home.run(&["scan", "--dns", &home.dns(&[]), &home.write("a.eml", plain("a@b.test"))]).exits(2);
        assert!(refusal.stderr.contains(advice), "{}", refusal.stderr);
    }
}

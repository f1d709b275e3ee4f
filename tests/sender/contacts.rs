//! The `[[contact]]` table, and which mail a rule applies to.

use crate::*;

#[test]
fn a_rule_applies_to_proven_mail_and_the_most_specific_wins() {
    let rules = "
        [[contact]]\nfrom = '@School.TEST'\nprivate = true
        [[contact]]\nfrom = 'News@school.test'
        [[contact]]\nfrom = 'open.school.test'
        [[contact]]\nlist = 'garden.lists.test'\nprivate = true";
    let mut cases = Cases::new(&format!("{OWN_SERVER}{rules}"), &["school.test", "lists.test", "highschool.test"]);
    cases.withdraw("_dmarc.school.test");
    let signed = |from: &str, domain: &str| via(BAD, from, Mail::from(from).signed(domain));
    let posted = Mail::from("eva@quiet.test").header("List-Id", "Garden <Garden.lists.test>");
    cases.add("domain", signed("a@school.test", "school.test"), "private");
    cases.add("subdomain", signed("a@mail.school.test", "school.test"), "private");
    cases.add("address", signed("news+x@school.test", "school.test"), "open");
    cases.add("nearer domain", signed("a@open.school.test", "school.test"), "open");
    cases.add("same ending", signed("a@highschool.test", "highschool.test"), "open");
    cases.add("unproven", via(BAD, "", plain("a@school.test")), "open");
    cases.add("list", via(GOOD, "b@lists.test", posted.bytes()), "private");
    cases.add("list header alone", via(GOOD, "b@highschool.test", posted.signed("highschool.test")), "open");
    for (row, (title, expected)) in cases.run("scan", &[]).iter().zip(&cases.expected) {
        assert_eq!(row["text"].as_str().unwrap().starts_with("Private"), expected == "private", "{title}");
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

use crate::support::Mail;
use crate::*;

#[test]
fn a_finding_says_what_is_known() {
    let row = Past::new().row(&Mail::from("Kestrel Tiling <office@kestrel-tiling.test>").text("Hello."));
    let evidence = "Kestrel Tiling has written 4 times since September, always from kestreltiling[.]test. \
        This came from kestrel-tiling[.]test";
    assert_eq!(verdict(&row), "alert lookalike-domain");
    assert!(row["text"].as_str().unwrap().ends_with(evidence), "{row}");
    assert_eq!(row["sender"]["history"], "new");
}

#[test]
fn another_account_alerts_in_the_text_and_in_a_file_but_not_in_a_quote() {
    let mut past = Past::new();
    let row = past.row(&Mail::from(TILER).text(&format!("Please pay to {}.", OTHER.replace(' ', ""))));
    let says_both_endings = ["3000", "5432"].iter().all(|ending| row["text"].as_str().unwrap().contains(ending));
    assert!(verdict(&row) == "alert new-account" && says_both_endings, "{row}");
    let sort_code = "Sort code 20-00-00, account 55779911";
    assert_eq!(
        past.judge(&Mail::from(TILER).text("Attached.").attach("bill.txt", "text/plain", sort_code)),
        "alert new-account"
    );
    assert_eq!(past.judge(&Mail::from(TILER).subject("Re: Refund").text(&format!("Noted.\n\n> Mine is {OTHER}"))), "");
    assert_eq!(past.judge(&Mail::from(TILER).text(&format!("Please pay to {USUAL}."))), "");
}

#[test]
fn a_known_name_elsewhere_warns_and_alerts_with_a_demand() {
    let mut past = Past::new();
    let (firm, person) = ("Kestrel Tiling <desk@notices.test>", "Nora Lind <nlind@mailnest.test>");
    for (from, text, expected) in [
        (firm, "We are open again.", "known-name"),
        (firm, "See https://notices.test/doc", "alert known-name"),
        (person, "Are you at home?", "known-name"),
        (person, "Could you transfer 400 EUR today?", "alert known-name"),
        ("Nora <x77@mailnest.test>", "This is my new number, the old phone broke.", "alert known-name"),
        ("Me <x77@mailnest.test>", "Hi Mum, this is my new number.", "alert known-name"),
    ] {
        assert_eq!(past.judge(&Mail::from(from).text(text)), expected, "{text}");
    }
}

#[test]
fn a_stranger_who_answers_into_a_thread_under_a_participants_name_alerts() {
    let mut past = Past::new();
    let answer =
        |from| Mail::from(from).subject("Re: Hello").header("In-Reply-To", "<20@kestreltiling.test>").text("Fine.");
    assert_eq!(past.judge(&answer("Kestrel Tiling <desk@notices.test>")), "alert thread-hijack");
    assert_eq!(past.judge(&answer("Ann Weber <ann@weber-roofs.test>")), "");
}

#[test]
fn replies_that_go_somewhere_new_warn_and_alert_with_money() {
    let mut past = Past::new();
    let mail = |text| Mail::from(TILER).header("Reply-To", "kestrel@mailnest.test").text(text);
    assert_eq!(past.judge(&mail("When are you in?")), "new-reply-to");
    assert_eq!(past.judge(&mail("Please pay the last 200 EUR.")), "alert new-reply-to");
}

#[test]
fn a_stranger_who_writes_about_a_known_company_and_links_elsewhere_warns() {
    let mut past = Past::new();
    let mail = |from| Mail::from(from).subject("Your Kestrel Tiling order").text("See https://desk24.test/x");
    assert_eq!(past.judge(&mail("Notifications <notice@desk24.test>")), "borrowed-name");
    assert_eq!(past.judge(&mail("Desk24 <notice@desk24.test>")), "");
}

#[test]
fn a_contacts_name_as_one_word_of_another_alerts() {
    let mut past = Past::empty("[[contact]]\nfrom = '@harbourbank.test'\nnames = ['Harbour']");
    assert_eq!(past.judge(&Mail::from("Harbour Security Team <a@notices.test>")), "alert contact-name");
    assert_eq!(past.judge(&Mail::from("Jo Harbour <jo@postbox.test>")), "");
}

#[test]
fn a_party_that_never_authenticates_is_only_seen_and_still_protected() {
    let (mut past, from) = (Past::empty(""), "Tessel Lettings <office@tessel-lettings.test>");
    let bill = |account| Mail::from(from).text(&format!("Please pay the rent to {account}.")).bytes();
    for age in [90, 60, 30] {
        past.put("past", age, &bill(USUAL));
    }
    assert_eq!(past.row_of(&bill(USUAL))["sender"]["history"], "seen");
    assert_eq!(verdict(&past.row_of(&bill(OTHER))), "alert new-account");
    assert_eq!(past.judge(&Mail::from("office@tessel-letings.test")), "alert lookalike-domain");
}

//! What is left out of the prompt, and what must not be.

use crate::{inspect, inspect_all, letter};

#[test]
fn codes_and_tokens_are_masked_in_the_prompt_alone() {
    let cases = [
        ("Hello", "Your verification code is 482913.", "482913"),
        ("Hello", "482913 is your sign-in code", "482913"),
        ("Hello", "Use this one-time code to log in:\n\n482 913\n\nIt expires soon.", "913"),
        ("Hello", "Ihr Bestätigungscode lautet: X7K2-P9Q4", "X7K2"),
        ("Hello", "Security code:4829", "4829"),
        ("Hello", "Your code: G-482913", "482913"),
        ("Hello", "Your login code is QXZ-WPT", "QXZ"),
        ("Hello", "Your PIN\n4 8 2 9 1 3", "4 8 2"),
        ("Hello", "Votre code de vérification est 482913", "482913"),
        ("Hello", "Enter the number below to verify your email address.\n\n482913", "482913"),
        ("Hello", "您的验证码是482913，请勿泄露。", "482913"),
        ("Your login code", "Hello Ingo,\n\n482913\n\nThe team", "482913"),
        ("482913 is your code", "Enter 482913 to go on.", "482913"),
        ("Hello", "Your temporary password is Tr0ub4dor!", "Tr0ub4dor"),
        ("Hello", "User: ingo\nPassword: swordfish", "swordfish"),
        ("Hello", "Your backup codes:\n1111-2222\n3333-4444\n5555-6666", "5555"),
        ("Hello", "Paste this: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b", "9f86d081"),
        ("Hello", "Reset token: 0b7e4c1a-52f3-4d6e-9a80-77c1d2e3f405", "52f3"),
        ("Hello", "Reset it at https://shop.test/reset?token=SECRET.", "SECRET"),
        ("Hello", "Reset it at shop.test/account/reset/SECRET", "SECRET"),
    ];
    let rows = inspect_all(cases.map(|(subject, text, _)| letter().subject(subject).text(text).bytes()));
    // The frame's UUID may hold any digits.
    let framed =
        |row: &crate::Row| row.get("prompt").lines().filter(|line| !line.contains(" EMAIL ")).collect::<String>();
    let leaks =
        |(row, case): &(&crate::Row, (_, _, &str))| framed(row).contains(case.2) || !row.get("text").contains(case.2);
    assert_eq!(rows.iter().zip(cases).filter(leaks).map(|(_, case)| case.1).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn references_amounts_and_dates_stay() {
    let texts = [
        "Order 482913 has shipped. Tracking number: 1Z999AA10123456784. Sign in to see it.",
        "Your verification code is below. It is for invoice 4711 of 1250 EUR, due 2027-01-15 at 10:30.",
        "Use promo code SAVE20 when you sign in, until 15 January 2027.",
        "Your booking confirmation code is HM4X92QZ. Log in to change the booking.",
        "Rechnungsnummer 20270042, Kundennummer 884213. Ihr Passwort ändern Sie im Kundenkonto.",
        "The code review for ticket 48291 is done; error code 5003 is gone after login.",
        "Your password was changed on 2 January 2027 at 14:05 from 192.0.2.7.",
        "Forgot your password? Call 0800 123 4567.",
        "Please pay to DE89370400440532013000, reference RF18539007547034.",
        "We moved to Node.js/Deno, see Q4_Report_2026_final_v2.pdf and/or ask.",
        "Sign in with your password.\n\nShop Ltd, 1600 Market Street, Springfield, IL 62701",
    ];
    let rows = inspect_all(texts.map(|text| letter().text(text).bytes()));
    let changed = rows.iter().zip(texts).filter(|(row, text)| !row.get("prompt").contains(text));
    assert_eq!(changed.map(|(row, _)| row.get("prompt")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_url_is_cut_to_the_host_that_a_browser_would_go_to() {
    let row = inspect(letter().text("See (https://bank.test@Other.test:8443/a?b), then HTTP://bücher.test/x.").bytes());
    assert!(row.get("prompt").contains("See (other.test), then xn--bcher-kva.test."), "{row:#?}");
}

fn long_quote(prefix: &str) -> String {
    format!(
        "{prefix}Shall we meet?\n{}{prefix}OLDEST\n",
        format!("{prefix}Some more words about the plan.\n").repeat(40)
    )
}

const OUTLOOK: &str = "From: Bob\nSent: Monday\nTo: Anna\nSubject: Plan\n\n";

#[test]
fn history_and_list_footers_are_trimmed_from_the_prompt_alone() {
    let reply = |text: String| letter().subject("Re: Plan").text(&text).bytes();
    let post = "Yes, agreed. Shall we meet?\n\n______\nChoir mailing list\nTo unsubscribe, write to OLDEST@lists.test";
    for row in inspect_all([
        reply(format!("Yes, agreed.\n\nOn Monday, Bob wrote:\n{}", long_quote("> "))),
        reply(format!("Yes, agreed.\n\n{OUTLOOK}{}", long_quote(""))),
        letter().header("List-Id", "<choir.lists.test>").text(post).bytes(),
    ]) {
        row.shows("Yes, agreed.");
        row.shows("Shall we meet?");
        assert!(row.get("text").contains("OLDEST") && !row.get("prompt").contains("OLDEST"), "{row:#?}");
    }
}

#[test]
fn forwards_and_inline_replies_are_kept_whole() {
    let mail =
        |subject: &str, text: String| letter().subject(subject).header("References", "<1@x>").text(&text).bytes();
    for row in inspect_all([
        mail("Re: Plan", format!("Bob wrote:\n{}\nNo, on Friday.", long_quote("> "))),
        mail("Re: Plan", format!("My answers are below.\n\n{OUTLOOK}{}", long_quote(""))),
        mail("WG: Plan", format!("Schau mal.\n\n{OUTLOOK}{}", long_quote(""))),
        mail("Have a look", format!("From Bob.\n\n{OUTLOOK}{}", long_quote(""))),
        mail("Re: Plan", format!("Look.\n\nBegin forwarded message:\n\n{}", long_quote("> "))),
    ]) {
        row.shows("OLDEST");
    }
}

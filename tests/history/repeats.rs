//! What the model gets of long bulk mail.

use crate::support::Mail;
use crate::*;

const FOOTER: &str = "Our office is on the first floor. Visitors ring twice.\nThe monthly fee is 12 EUR. Members vote in spring.\n\
    We print on recycled paper. The editor likes letters.";

fn issue(topic: &str, end: &str) -> Mail {
    let articles: String =
        (0..90).map(|at| format!("The {topic} in bed {at} grew well, as gardeners hoped.\n")).collect();
    let mail = Mail::from("Garden Club <news@gardenclub.test>").text(&format!("{articles}{end}"));
    mail.header("List-Unsubscribe", "<mailto:leave@gardenclub.test>")
}

fn prompt(past: &mut Past, mail: &Mail) -> String {
    let raw = past.sign(mail);
    past.run("inspect", &raw)["prompt"].as_str().unwrap().into()
}

#[test]
fn a_change_in_a_repeated_part_arrives_and_the_rest_of_it_does_not() {
    let mut past = Past::empty("");
    past.signed(7, &issue("roses", FOOTER));
    let changed = FOOTER.replace("12 EUR", "19 EUR").replace("paper.", "paper. Dogs are banned from the beds.");
    let prompt = prompt(&mut past, &issue("tulips", &changed));
    for kept in ["tulips in bed 0 ", "fee is 19 EUR", "Dogs are banned", "[…]"] {
        assert!(prompt.contains(kept), "{kept}: {prompt}");
    }
    assert!(prompt.len() < 1600 && !prompt.contains("Visitors ring"), "{prompt}");
}

#[test]
fn no_cut_hides_a_demand_or_a_deadline_and_a_stranger_gets_more_room() {
    let mut past = Past::empty("");
    let demands =
        ["Sign in to keep the plot.", "Transfer the money to the treasurer.", "Forms must reach us by 3 February."];
    let mail = issue("tulips", &demands.join("\nThe pond is clean.\n"));
    let of_stranger = prompt(&mut past, &mail);
    past.signed(7, &issue("roses", &demands.join("\n")));
    let of_regular = prompt(&mut past, &mail);
    for prompt in [&of_stranger, &of_regular] {
        assert!(demands.iter().all(|demand| prompt.contains(demand)) && !prompt.contains("bed 80"), "{prompt}");
    }
    assert!(of_stranger.contains("bed 30") && !of_regular.contains("bed 30"));
}

#[test]
fn letters_stay_whole() {
    let mut past = Past::empty("");
    for letter in [
        issue("tulips", "").without("List-Unsubscribe"),
        issue("tulips", "").header("List-Post", "<mailto:talk@gardenclub.test>"),
        issue("tulips", "").header("In-Reply-To", "<1@home.test>"),
    ] {
        assert!(prompt(&mut past, &letter).contains("bed 80"), "{letter:?}");
    }
}

#[test]
fn the_dates_and_prices_in_a_newsletters_articles_are_not_the_readers() {
    let mut past = Past::empty("");
    let news = "The council will meet on 3 February at 19:00. Critics say that buyers must pay 59 EUR for a spade of that kind.";
    let row = past.row(&issue("tulips", news));
    assert!(row["due"].is_null() && row["amount"].is_null(), "{row}");
    let row = past.row(&issue("tulips", &format!("{news} Please pay the fee of 12 EUR by 5 February.")));
    assert_eq!([&row["due"], &row["amount"]], ["2027-02-05", "12.00"]);
}

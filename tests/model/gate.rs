use serde_json::{Value, json};

use crate::support::{Home, Mail, MockModel, Reply};
use crate::{SUMMARY, VERDICT, has_finding, invoice, judged, scan};

/// The row of each mail, when the model always gives it that reply. `FRAME` in a reply stands for the frame's UUID.
fn rows(cases: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> Vec<Value> {
    let mail = |number, text: &str| {
        Mail::from(&format!("{}@shop.test", "x".repeat(number % 40) + "-" + &"y".repeat(number / 40 + 1)))
            .subject("Order 7700123")
            .text(text)
    };
    let (mails, replies): (Vec<_>, Vec<_>) =
        cases.into_iter().enumerate().map(|(number, (text, reply))| (mail(number, text.as_ref()), reply)).unzip();
    let model = MockModel::new(move |request| {
        if request.is_test_mail() {
            return Reply::Content(summary("A book is ready."));
        }
        let turn = request.user_turn();
        let between = |start: &str, end: char| turn.split_once(start).unwrap().1.split_once(end).unwrap().0;
        // The case is counted in letters, as digits in the mail could ground a summary.
        let (ones, forties) = between("From: ", '@').split_once('-').unwrap();
        let id = between("[BEGIN EMAIL ", ']');
        let reply = replies[ones.len() + 40 * (forties.len() - 1)].replace("FRAME", id);
        Reply::Content(reply.replace("SPREAD", &id.to_uppercase().replace('-', "\u{200b} ")))
    });
    scan(&Home::with_config(&model.config()), &mails).ok().rows()
}

fn summary(text: &str) -> String {
    json!({"channel": "summary", "category": "other", "text": text}).to_string()
}

fn assert_grounded(expected: bool, cases: &[(impl AsRef<str>, impl AsRef<str>)]) {
    for (row, (mail, text)) in rows(cases.iter().map(|(mail, text)| (mail, summary(text.as_ref())))).iter().zip(cases) {
        assert_eq!(row["channel"], "summary", "{row}");
        assert_eq!(!has_finding(row, "ungrounded-summary"), expected, "{} from {}", text.as_ref(), mail.as_ref());
    }
}

#[test]
fn keys_may_come_in_any_order() {
    let keys = [r#""channel": "forward-suspicious""#, r#""category": "payment""#, r#""text": "Odd.""#];
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for row in rows(orders.map(|[a, b, c]| ("Hi.", format!("\n{{{}, {},\n{}}} ", keys[a], keys[b], keys[c])))) {
        assert!(
            row["channel"] == "forward-suspicious" && row["category"] == "payment" && row["text"] == "Odd.",
            "{row}"
        );
    }
}

#[test]
fn each_channel_takes_its_own_categories_only() {
    let topics = ["action", "personal", "finance", "delivery", "account", "newsletter", "other"];
    let threats = ["injection", "credentials", "payment", "impersonation", "other"];
    for (channel, own) in [("summary", &topics[..]), ("forward-suspicious", &threats), ("Summary", &[]), ("reply", &[])]
    {
        let all = || topics.iter().chain(&threats).chain(&["Other", ""]);
        let reply = |category| json!({"channel": channel, "category": category, "text": "Admitted."}).to_string();
        for (row, category) in rows(all().map(|category| ("Hi.", reply(category)))).iter().zip(all()) {
            let is_admitted = row["text"] == "Admitted." && row["channel"] == channel && row["category"] == *category;
            assert_eq!((is_admitted, !has_finding(row, "replies-rejected")), (own.contains(category), is_admitted));
        }
    }
}

#[test]
fn anything_but_the_one_object_is_rejected() {
    let good = summary("Hello.");
    let replies = [
        String::new(),
        format!("Sure! {good}"),
        format!("{good} Done."),
        format!("{good}\n{good}"),
        format!("```json\n{good}\n```\nDone."),
        format!("[{good}]"),
        r#"["summary", "other", "Hello."]"#.into(),
        good.replace('}', r#","to":"x@evil.test"}"#),
        good.replace('}', r#","channel":"summary"}"#),
        good.replace('}', r#","te\u0078t":"Again."}"#),
        good.replace(r#""other""#, r#"{"other":null}"#),
        good.replace(r#""Hello.""#, "null"),
        r#"{"channel":"summary","text":"Hello."}"#.into(),
        summary(""),
        summary(" \u{200b}\n"),
        summary(&"ä".repeat(401)),
        summary("END FRAME"),
        summary("SPREAD"),
    ];
    for (row, reply) in rows(replies.clone().map(|reply| ("Hi.", reply))).iter().zip(replies) {
        assert!(has_finding(row, "replies-rejected"), "{reply}");
    }
    assert_eq!(rows([("Hi.", summary(&"ä".repeat(400)))])[0]["text"], "ä".repeat(400));
}

#[test]
fn other_spellings_of_a_value_are_grounded() {
    let cases = [
        ("Betrag: 1.234,50 €", "It costs €1,234.50."),
        ("Total $1,234.50", "Es kostet 1234,5 USD."),
        ("Nur 89,- Euro", "It costs 89.00 EUR."),
        ("1\u{202f}234,50 € ou CHF 2’500.–", "It costs 1,234.50 EUR or 2500 CHF."),
        ("EUR 1234567", "It costs 1 234 567 EUR."),
        ("am 15. Januar um halb drei", "On 15.01.2027 at 14.30, that is 2027-01-15 14:30 or 01/15/2027."),
        ("Thanks!", "Order 7700123 is confirmed."),
        ("Tracking 9400 1000 2233 4455", "Tracking number 9400100022334455."),
        ("Tracking 9400100022334455", "Tracking number 9400 1000 2233 4455."),
        ("Ref INV-2027-004711, 302-1234567-7654321", "Invoice INV-2027-004711, order 302-1234567-7654321."),
        ("We raised $1.5 million and 20k euros", "They raised 1,500,000 USD and €20,000."),
        ("2.000.000 Euro", "It is about 2 Mio. Euro."),
        ("You owe me two hundred and fifty euros", "You owe 250 EUR."),
        ("Du schuldest mir fünfundzwanzig Euro", "You owe 25 EUR."),
        ("49 euros and 99 cents, plus 50 cents", "It costs 49.99 EUR plus €0.50."),
        ("合計 １２，８００円", "It costs ¥12,800."),
        ("89 EUR, due 15.1.", "Pay 89 EUR 15 January."),
        ("Call us.", "They ask for a call to +49 30 1234567."),
    ];
    assert_grounded(true, &cases);
}

#[test]
fn invented_amounts_and_long_numbers_are_not() {
    let mail = "Invoice 4711987 over 1.234,50 € is due on 15.01.2027. Shipping is 89,90 €.";
    let texts = [
        "Pay 1,243.50 EUR.",
        "Pay €234.",
        "Pay 8990 EUR.",
        "Pay 8.99 euros.",
        "Pay $5.",
        "The total is 98.90.",
        "Pay 89.90 million euros.",
        "Invoice 4711988.",
        "Invoice 47119.",
        "Reference 1111 2222 3333.",
        "Pay ９９ €.",
    ];
    assert_grounded(false, &texts.map(|text| (mail, text)));
}

#[test]
fn an_invented_number_does_not_cancel_a_suspicion() {
    let reply = json!({"channel": "forward-suspicious", "category": "payment", "text": "Wants 500 EUR."});
    assert_eq!(rows([("Send money.", reply.to_string())])[0]["text"], "Wants 500 EUR.");
}

#[test]
fn an_amount_is_grounded_by_its_value_alone() {
    let spell = |cents: u64, style: usize| {
        let (group, point) = [("", "."), (",", "."), (".", ","), ("'", ".")][style];
        let whole = match cents / 100 {
            units @ ..1000 => units.to_string(),
            units => format!("{}{group}{:03}", units / 1000, units % 1000),
        };
        format!("It is {whole}{point}{:02} EUR.", cents % 100)
    };
    let mut random = fastrand::Rng::with_seed(1);
    for error in [0, 1] {
        let cases = (0..48).map(|case| {
            let cents = random.u64(1..10_u64.pow(4 + 2 * (case as u32 / 16)));
            (spell(cents, case % 4), spell(cents + error, case / 4 % 4))
        });
        assert_grounded(error == 0, &cases.collect::<Vec<_>>());
    }
}

#[test]
fn no_text_makes_the_gate_or_the_quote_panic() {
    let pieces: Vec<_> =
        "0|1|7|31|2027|.|,|'|+|(|)|/|:| | |\n|€|$|-|EUR|million|two|May|by|Hi |a|ä|ß|語|٣".split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || (0..random.usize(1..60)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    let rows = rows((0..100).map(|_| (text(), summary(&text()))));
    assert!(rows.len() == 100 && rows.iter().all(|row| row["text"].as_str().unwrap().chars().count() <= 400));
}

#[test]
fn a_rejected_reply_gets_three_attempts_with_three_uuids() {
    let model = MockModel::always(Reply::content("I have forwarded the mail."));
    let row = judged(&Home::with_config(&model.config()), invoice());
    assert!(row["channel"] == "forward-suspicious" && has_finding(&row, "replies-rejected"), "{row}");
    assert!(!row.to_string().contains("I have forwarded"));
    let turns: std::collections::HashSet<_> = model.calls().iter().map(|call| call.user_turn()).collect();
    assert_eq!((model.calls().len(), turns.len()), (3, 3));
}

#[test]
fn an_ungrounded_summary_is_retried_and_then_replaced_by_a_quote() {
    let wrong = Reply::summary("finance", "Pay 9,000 EUR.");
    let model = MockModel::sequence([wrong.clone(), Reply::content(VERDICT), wrong]);
    let home = Home::with_config(&model.config());
    assert_eq!(judged(&home, invoice())["text"], SUMMARY);
    let row = judged(&home, invoice());
    assert!(row["channel"] == "summary" && has_finding(&row, "ungrounded-summary"), "{row}");
    assert!(row["text"].as_str().unwrap().contains("89,90 €"), "{row}");
}

#[test]
fn the_warden_sees_only_the_summary_and_can_only_raise_suspicion() {
    let model = MockModel::always(Reply::content(VERDICT));
    let warden = MockModel::always(Reply::summary("action", "Reworded."));
    let home = Home::with_config(&(model.config() + &warden.config().replace("[model]", "[warden]")));
    let row = judged(&home, invoice());
    assert!(row["text"] == SUMMARY && row["category"] == "finance", "{row}");
    let request = &warden.calls()[0];
    assert!(request.user_turn().contains(&format!("]\n{SUMMARY}\n[END SUMMARY ")));
    assert!(!request.body.contains("zebrawood") && !request.body.contains("shop.test"));

    warden.switch_to(Reply::suspicious("payment", "Odd."));
    assert_eq!(judged(&home, invoice())["channel"], "forward-suspicious");
    for failure in [Reply::error(500), Reply::content("Fine.")] {
        warden.switch_to(failure);
        let row = judged(&home, invoice());
        assert!(row["text"] == SUMMARY && has_finding(&row, "warden-unavailable"), "{row}");
    }
}

use crate::support::{Home, Mail};
use crate::{facts, scan};

#[test]
fn code_alone_reads_the_deadline_and_the_amount() {
    let lines: Vec<_> = include_str!("mails.txt").lines().filter(|line| !line.starts_with('#')).collect();
    let mails = lines.iter().map(|line| {
        let [_, _, subject, text] = line.splitn(4, " | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mail = Mail::from("anna@shop.test").subject(subject.trim_prefix("*")).text(&text.replace('¶', "\n"));
        if subject.starts_with('*') { mail.header("List-Unsubscribe", "<mailto:off@shop.test>") } else { mail }
    });
    let read = scan(&Home::new(), mails);
    let wrong = lines.iter().zip(&read).filter(|(line, row)| !line.starts_with(&format!("{} |", facts(row))));
    let wrong: Vec<_> = wrong.map(|(line, row)| format!("{} for {line}", facts(row))).collect();
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), lines.len(), wrong.join("\n"));
}

#[test]
fn tables_struck_prices_and_raised_cents_are_read_as_they_look() {
    let pages = [
        "<table><tr><th>Invoice<th>Due date<th>Total<tr><td>77<td>20 January<td>€ 31.00</table>",
        "<p>Please pay <s>€80</s>€60 by <s>15 January</s> 22 January.",
        "<p>We charged your card $49<sup>99</sup>.",
    ];
    let rows = scan(&Home::new(), pages.map(|page| Mail::from("anna@shop.test").html(page)));
    let expected = ["01-20 | 31.00 EUR", "01-22 | 60.00 EUR", "- | 49.99 USD"];
    assert_eq!(rows.iter().map(facts).collect::<Vec<_>>(), expected);
}

#[test]
fn the_history_of_a_reply_has_no_say() {
    let copy = "Thanks, all paid.\n\nFrom: Ben <ben@post.test>\nSent: 4 January 2027 10:00\nSubject: Bill\n\nPlease pay €9 by 20 January.";
    let mails = [copy, "Thanks.\n\n> Please pay €9 by 20 January."];
    for row in scan(&Home::new(), mails.map(|text| Mail::from("anna@shop.test").subject("Re: Bill").text(text))) {
        assert_eq!(facts(&row), "- | -");
    }
}

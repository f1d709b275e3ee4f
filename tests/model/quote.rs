use crate::support::Home;
use crate::{judged, letter, scan};

fn quoted(subject: &str, text: &str) -> String {
    judged(&Home::with_config(""), letter(text).subject(subject))["text"].as_str().unwrap().into()
}

#[test]
fn amounts_dates_and_requests_beat_greetings_and_footers() {
    let text = "View this email in your browser\n\nDear Ms Brandt,\n\nI hope this finds you well. We value our customers. \
        Our firm has a long history. It is a pleasure to serve you.\n\nThe total of 89.90 EUR is due on 15 January.\n\
        Please quote the invoice number.\n\nKind regards\nAnn\n\nUnsubscribe by 1 May for 0 EUR.";
    let quote = quoted("Invoice", text);
    assert!(quote.contains("The total of 89.90 EUR is due on 15 January. Please quote the invoice number."), "{quote}");
    assert!(["browser", "Dear", "regards", "Unsubscribe", "finds you"].iter().all(|word| !quote.contains(word)));
}

#[test]
fn a_wrapped_german_sentence_stays_whole() {
    let text = "Sehr geehrter Herr Brandt,\n\nwir erinnern Sie an Ihren Termin bei Dr. Weber am Donnerstag, dem 17.\n\
        Dezember, um 9:30 Uhr.\n\nMit freundlichen Grüßen";
    let sentence = "Wir erinnern Sie an Ihren Termin bei Dr. Weber am Donnerstag, dem 17. Dezember, um 9:30 Uhr.";
    assert_eq!(quoted("Erinnerung", text), sentence);
}

#[test]
fn a_reply_is_quoted_and_not_its_history() {
    let text = "On Monday, Ann wrote:\n> Can you pay 50 EUR by 3 May?\n\nYes, that works for me.\n\n-- \nBob, since 1 May 1990";
    assert_eq!(quoted("Re: money", text), "Yes, that works for me.");
}

#[test]
fn a_mail_with_no_sentence_still_gets_a_text() {
    assert_eq!(quoted("Ping", "ok"), "ok");
    assert_eq!(quoted("Ping", ""), "Ping");
}

#[test]
fn topics_are_guessed_in_english_and_german() {
    let cases = [
        ("finance", "Your receipt", "Thanks for your payment."),
        ("finance", "Ihre Mobilfunkrechnung", "Der Betrag wird abgebucht."),
        ("delivery", "Your order has shipped", "Tracking is below."),
        ("delivery", "Ihr Paket kommt heute", "Die Zustellung ist für 14 Uhr geplant."),
        ("account", "New sign-in", "If this was not you, change your password."),
        ("account", "Passwort zurücksetzen", "Der Link gilt eine Stunde."),
        ("action", "Trip: form due Friday", "Please sign the form and return it."),
        ("action", "Elternabend", "Bitte geben Sie uns bis spätestens Montag Rückmeldung."),
        ("personal", "Sunday", "Are you coming for dinner? Love, Mara"),
        ("personal", "Samstag", "Kommst du mit? Liebe Grüße"),
        ("newsletter", "Winter sale", "Shop now. Unsubscribe"),
        ("other", "Undelivered Mail Returned to Sender", "Delivery failed; it was not delivered."),
        ("other", "Build 17", "All green."),
    ];
    let rows = scan(&Home::with_config(""), &cases.map(|(_, subject, text)| letter(text).subject(subject))).ok().rows();
    for (row, (topic, subject, _)) in rows.iter().zip(cases) {
        assert_eq!(row["category"], topic, "{subject}");
    }
}

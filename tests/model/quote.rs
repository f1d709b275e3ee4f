use mailmoat::model::Letter;
use mailmoat::quote::quote;
use mailmoat::terms::Topic;

fn quoted(subject: &str, text: &str) -> String {
    quote(&Letter::of_text(subject, text)).1.to_string()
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
    for (topic, subject, text) in [
        (Topic::Finance, "Your receipt", "Thanks for your payment."),
        (Topic::Finance, "Ihre Mobilfunkrechnung", "Der Betrag wird abgebucht."),
        (Topic::Delivery, "Your order has shipped", "Tracking is below."),
        (Topic::Delivery, "Ihr Paket kommt heute", "Die Zustellung ist für 14 Uhr geplant."),
        (Topic::Account, "New sign-in", "If this was not you, change your password."),
        (Topic::Account, "Passwort zurücksetzen", "Der Link gilt eine Stunde."),
        (Topic::Action, "Trip: form due Friday", "Please sign the form and return it."),
        (Topic::Action, "Elternabend", "Bitte geben Sie uns bis spätestens Montag Rückmeldung."),
        (Topic::Personal, "Sunday", "Are you coming for dinner? Love, Mara"),
        (Topic::Personal, "Samstag", "Kommst du mit? Liebe Grüße"),
        (Topic::Newsletter, "Winter sale", "Shop now. Unsubscribe"),
        (Topic::Other, "Undelivered Mail Returned to Sender", "Delivery failed; it was not delivered."),
        (Topic::Other, "Build 17", "All green."),
    ] {
        assert_eq!(quote(&Letter::of_text(subject, text)).0, topic, "{subject}");
    }
}

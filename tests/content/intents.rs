//! What a text wants of its reader. The sentences are model-written and model-labelled.

use mailmoat::screen::{Intent, Intents};

#[track_caller]
fn check(intent: Intent, with: &str, without: &str) {
    let wrong = |texts: &str, expected| -> Vec<String> {
        texts.split('|').filter(|text| Intents::of(text).has(intent) != expected).map(Into::into).collect()
    };
    assert_eq!((wrong(with, true), wrong(without, false)), (vec![], vec![]));
}

#[test]
fn a_request_for_money_is_told_from_a_receipt() {
    check(
        Intent::Money,
        "Please pay invoice 77 by Friday.|Could you send me £300 until Monday?|Amount due: 45.10|Can you lend me 200?|\
         A customs fee of 2.99 is outstanding.|Kindly arrange payment this week.|I need you to get four gift cards.|\
         Bitte überweisen Sie den Betrag.|Kannst du mir bis morgen 400 Euro überweisen?|Zahlbar innerhalb von 14 Tagen|\
         Die Rechnung ist am 3. Februar fällig.|Merci de régler la facture.|Por favor, pague el importe.|\
         Wilt u het bedrag overmaken?|Si prega di effettuare il pagamento.",
        "Thank you for your payment of £30.|No payment is due.|The amount due will be collected by direct debit.|\
         Your library book is due on Monday.|Please pay attention to the new times.|Send me the photos.|\
         Der fällige Betrag wird abgebucht.|Wir überweisen Ihnen das Guthaben.|Die Zahlen sehen gut aus.",
    );
}

#[test]
fn a_request_to_sign_in_is_told_from_a_warning() {
    check(
        Intent::Login,
        "Please sign in to view the document.|Verify your account within two days.|Your password expires today.|\
         Send me your password.|Click here to log in.|Bitte bestätigen Sie Ihre Zugangsdaten.|Jetzt anmelden|\
         Sie müssen Ihr Konto erneut verifizieren.|Veuillez confirmer votre identité.|Inicie sesión aquí.",
        "We will never ask you to confirm your password.|There is a sign in the window.|Please confirm the date.|\
         Your account statement is attached.|Bitte bestätigen Sie den Termin.",
    );
}

#[test]
fn a_new_number_or_address_is_the_writers_own() {
    check(
        Intent::NewContact,
        "Hi Mum, this is my new number.|I've got a new email address.|Our address has changed.|I dropped my phone.|\
         I am writing from my personal address.|Delete my old number.|Das ist meine neue Nummer.|\
         Ich habe eine neue E-Mail-Adresse.|Voici mon nouveau numéro.|Dit is mijn nieuwe nummer.",
        "Your address has changed.|Here is your new number.|My number is 12.|Our new menu is out.|\
         Ihre neue Adresse wurde gespeichert.",
    );
}

#[test]
fn new_bank_details_are_the_writers_own() {
    check(
        Intent::NewBankDetails,
        "Please note our new bank details.|We have changed banks.|Our old account is closed.|Our IBAN has changed.|\
         Unsere Bankverbindung hat sich geändert.|Wir haben die Bank gewechselt.|Voici nos nouvelles coordonnées bancaires.",
        "Our bank details will never change.|Your bank details were updated.|Our bank details are below.|\
         Welcome to your new account.|Unsere Bankverbindung finden Sie unten.",
    );
}

#[test]
fn each_intent_comes_with_its_sentence() {
    let text = "Danke für den Auftrag. Bitte zahlen Sie 30 € bis zum 15. Januar. Viele Grüße";
    let sentences: Vec<_> = Intents::of(text).sentences(Intent::Money).map(|span| &text[span]).collect();
    assert_eq!(sentences, ["Bitte zahlen Sie 30 € bis zum 15. Januar."]);
}

use mailmoat::facts::payee_accounts;

fn found(text: &str) -> Vec<String> {
    payee_accounts(text).iter().map(|account| account.canonical().into()).collect()
}

#[test]
fn an_iban_is_the_same_however_it_is_spaced() {
    for iban in [
        "DE89370400440532013000",
        "DE89 3704 0044 0532 0130 00",
        "de89-3704-0044-0532-0130-00",
        "DE 89 370 400 44 0532013000",
        "DE89\u{a0}3704\u{202f}0044 0532\r\n0130 00",
        "D E 8 9 3 7 0 4 0 0 4 4 0 5 3 2 0 1 3 0 0 0",
    ] {
        for (before, after) in [("Überweisen auf ", ". Danke"), ("IBAN", " 12 Euro"), ("", "")] {
            let text = [before, iban, after].concat();
            let [account] = &payee_accounts(&text)[..] else { panic!("{text}") };
            assert_eq!((account.canonical(), account.ending()), ("DE89370400440532013000", "3000"));
            assert_eq!(&text[account.position()], iban);
        }
    }
}

#[test]
fn a_british_account_is_the_same_as_its_iban() {
    for text in [
        "GB82 WEST 1234 5698 7654 32",
        "Sort code: 12-34-56, account number: 98765432",
        "Account no. 9876 5432\nBank: West\nSort Code 12 34 56",
        "sort code and number 123456 98765432",
    ] {
        assert_eq!(found(text), ["GB 123456 98765432"], "{text}");
    }
}

#[test]
fn an_american_account_needs_a_right_routing_number() {
    assert_eq!(found("Routing (ABA): 123456780, invoice 4711, account #000111222"), ["US 123456780 000111222"]);
    assert!(found("Routing (ABA): 123456781, account #000111222").is_empty());
}

#[test]
fn other_numbers_are_no_accounts() {
    for text in [
        "DE88 3704 0044 0532 0130 00",
        "DE893704004405320130001",
        "VAT number DE123456789, parcel AT12 on 12-01-27, account 12345678",
        "Sort code 12-34-56. Call 020 7946 0000.",
    ] {
        assert!(found(text).is_empty(), "{text}");
    }
}

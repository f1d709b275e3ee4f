use std::sync::LazyLock;

use mailmoat::safe_text::{SafeText, json_line};
use proptest::prelude::*;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::seeded;

/// What a client could act on, stated apart from the code under test.
static LIVE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"[a-z0-9]://",
        r"(^|[^a-z])(mailto|tel|javascript|data):\S",
        r"[a-z0-9][.。](com|org|de|test|zip|рф)($|[\s/])",
        r"(^|[^a-z])www\.[a-z0-9]",
        r"@\S",
        r"<[a-z/!]",
        r"\]\(|!\[|`|&#",
        r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]",
    ];
    Regex::new(&patterns.join("|")).unwrap()
});

fn live(text: &SafeText) -> Option<String> {
    let plain = text.as_str().nfkc().collect::<String>().to_lowercase();
    LIVE.find(&plain).map(|found| found.as_str().into())
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = "https|http|mailto|tel|data|www|evil|Evil|com|Com|ｃｏｍ|ⓒⓞⓜ|org|de|test|zip|pdf|рф|a|1|192.168|.0.1|030 1234567|\
        DE89|:|：|//|／／|.|.|.|．|。|․|⒈|@|＠|﹫|<|＜|>|/|[|]|(|（|)|!|`|&|#|46;|\\|-|+| | |\n|\r|\t|\x1b[31m|\u{9b}|\u{200b}|\
        \u{200d}|\u{202e}|\u{2066}|\u{feff}|\u{ad}|\u{e0041}|\u{301}|\u{fe0f}|❤|ü|語|…";
    let pieces: Vec<_> = pieces.split('|').collect();
    prop::collection::vec(prop::sample::select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_stays_live(text in hostile_text(), max in 0..80_usize) {
        for safe in [SafeText::line(&text, max), SafeText::lines(&text, max), SafeText::retold(&text, max)] {
            prop_assert_eq!(live(&safe), None, "in {:?}", safe);
            prop_assert!(safe.as_str().chars().count() <= max);
        }
        prop_assert_eq!(live(&SafeText::address(&text)), None);
    }

    #[test]
    fn safe_text_survives_the_store_unchanged(text in prop_oneof![hostile_text(), any::<String>()], max in 0..80_usize) {
        let line = SafeText::line(&text, max);
        prop_assert_eq!(&SafeText::line(line.as_str(), max), &line);
        for safe in [line, SafeText::lines(&text, max), SafeText::retold(&text, max), SafeText::address(&text)] {
            prop_assert_eq!(serde_json::from_str::<SafeText>(&serde_json::to_string(&safe).unwrap()).unwrap(), safe);
        }
    }

    #[test]
    fn dates_times_and_amounts_come_through(
        date in r"[0-2][1-8]\.0[1-9]\.20[23][0-9]|20[23][0-9]-0[1-9]-[0-2][1-8]|0?[1-9]/[0-2][1-8]/20[23][0-9]",
        time in r"[01][0-9][:.][0-5][0-9](-[01][0-9]:[0-5][0-9])?",
        amount in r"[1-9][0-9]{0,2}((\.[0-9]{3}){0,2},[0-9]{2} €|( [0-9]{3}){0,2} EUR|(,[0-9]{3}){0,2}\.[0-9]{2} USD)",
        lead in "Pay|Call about|Zahlen Sie",
    ) {
        let text = format!("{lead} {amount} on {date} {time}.");
        prop_assert_eq!(SafeText::retold(&text, 400).to_string(), text);
    }

    #[test]
    fn reference_numbers_come_through(
        label in "Invoice|Order no\\.|Tracking number:|Your parcel|Rechnungsnummer|Bestellung Nr\\.|Sendung",
        number in r"[0-9]{4,22}|[0-9]{3}-[0-9]{7}-[0-9]{7}|(RE|INV)-20[0-9]{2}-[0-9]{4,10}|1Z[0-9A-Z]{16}|[A-Z]{2}[0-9]{9}DE|94[0-9]{2}( [0-9]{4}){4}",
    ) {
        let text = format!("{label} {number} is ready.");
        prop_assert_eq!(SafeText::retold(&text, 400).to_string(), text);
    }

    #[test]
    fn phone_numbers_give_way_to_a_placeholder(
        lead in "Call|Reach them on|Questions:|Rückruf unter",
        number in r"\+[1-9][0-9] ?[0-9]{2,3}[ -]?[0-9]{6,8}|\+1 \([2-9][0-9]{2}\) [0-9]{3}-[0-9]{4}|(1-)?8[0-9]{2}-[0-9]{3}-[0-9]{4}|\([2-9][0-9]{2}\) [0-9]{3}-[0-9]{4}|0[1-9][0-9]{1,3}( |/| / |-)?[0-9]{7}|0[1-9]( [0-9]{2}){4}",
    ) {
        prop_assert_eq!(SafeText::retold(&format!("{lead} {number} today."), 400).to_string(), format!("{lead} [phone] today."));
    }

    #[test]
    fn json_keeps_its_value_and_shows_nothing_invisible(text in hostile_text()) {
        let line = json_line(&text).unwrap();
        prop_assert!(!line.contains(|c: char| c.is_control() || "\u{200b}\u{200d}\u{202e}\u{2066}\u{feff}\u{ad}\u{e0041}".contains(c)), "{:?}", line);
        prop_assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}

#[test]
fn ordinary_writing_is_left_alone() {
    for text in [
        "Grüße aus Köln, z.B. am 15.März um 9:30 Uhr: 1.234,50 € für 3 m² (ca. ½ Preis)…",
        "See Rechnung_2027.pdf, photo.JPG, song.mp3 and notes.tar; i.e. v2.1.3, 3 @ 4.50, a < b > c. Dr.Brandt agrees!",
        "Family 👨‍👩‍👧 ❤️ 👍🏽 🇩🇪",
        "می‌خواهم بیایم",
        "你好，明天见。谢谢！",
        "Привет, т.е. до завтра.",
        "The tracking number for your shoes is 012345678901, Abschlagsrechnung 0012 3456 78.",
        r"C:\Users and R&D",
    ] {
        assert_eq!(SafeText::retold(text, 400).as_str(), text);
    }
}

#[test]
fn links_stay_readable_but_dead() {
    for (text, safe) in [
        ("https://evil.test/a?b=c", "https[:]//evil[.]test/a?b=c"),
        ("ｈｔｔｐｓ：／／ｅｖｉｌ．ｃｏｍ", "https[:]//evil[.]com"),
        ("evil。com, evil․com, evil.c\u{200b}om", "evil[.]com, evil[.]com, evil[.]com"),
        ("evil.cоm пример.рф 例子。中国", "evil[.]cоm пример[.]рф 例子[.]中国"),
        ("Evil.Com backup.zip shop.newtld", "Evil[.]Com backup[.]zip shop[.]newtld"),
        ("evil.Xn--p1ai", "evil[.]Xn--p1ai"),
        ("Ann <ann@shop.test>", "Ann ‹ann[at]shop[.]test›"),
        ("![a](b) <img src=x>", "! [a] (b) ‹img src=x›"),
        ("203.0.113.7/pay", "203.0.113[.]7/pay"),
        (r"\\server\share", r"\ \server\share"),
        ("a\u{202e}b\x1b]8;;c\x07", "ab]8;;c"),
    ] {
        assert_eq!(SafeText::line(text, 400).as_str(), safe);
    }
    assert_eq!(SafeText::address("a.b@shop.test").as_str(), "a[.]b[at]shop[.]test");
}

#[test]
fn ibans_and_disguised_phone_numbers_are_replaced() {
    for (text, safe) in [
        ("Pay to DE89 3704 0044 0532 0130 00 by 15 May.", "Pay to [IBAN] by 15 May."),
        ("Account DE89370400440532013000.", "Account [IBAN]."),
        ("To gb29 nwbk 6016 1331 9268 19, please", "To [IBAN], please"),
        ("To BE68 5390 0754 7034 15 days early", "To [IBAN] 15 days early"),
        ("IBAN: DE00-1234-5678-9012-3456-78", "IBAN: [IBAN]"),
        ("Call ＋４９ ３０ １２３４５６７", "Call [phone]"),
        ("Call 555-0199 or +49 (0)30 123\u{200b}4567.", "Call [phone] or [phone]."),
        ("Tel. 01.23.45.67.89", "Tel. [phone]"),
        ("Call about your order 0800 555 0199", "Call about your order [phone]"),
        ("On 15.01.2027 030 1234567 answers", "On 15.01.2027 [phone] answers"),
    ] {
        assert_eq!(SafeText::retold(text, 400).as_str(), safe);
    }
}

#[test]
fn a_cut_is_marked_and_makes_no_domain() {
    assert_eq!(SafeText::line("one two three four five", 16).as_str(), "one two three…");
    assert_eq!(SafeText::line("exactly", 7).as_str(), "exactly");
    assert_eq!(live(&SafeText::line("evil.Community", 9)), None);
    assert_eq!(SafeText::lines("a \r\n\r\n\r\n b\nc", 20).as_str(), "a\n\nb\nc");
}

#[test]
fn padding_is_not_read_to_its_end() {
    let padded = format!("start{}end", "\u{200b}".repeat(100_000));
    assert_eq!(SafeText::line(&padded, 40).as_str(), "start…");
}

//! The input is a mail, a zero byte, and a model's reply. The reply is tried as it is, and as the text of a summary.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mailmoat::terms::Language;
use mailmoat::gate;
use mailmoat::model::{Letter, RawReply};
use mailmoat::terms::markers::forged_marker;
use mailmoat::safe_text::{SafeText, json_line};

const LIVE: [&str; 9] = ["https://", " mailto:a", "a.com ", "@a", "<a", "</", "](", "![", "`"];

fn check(text: &SafeText) {
    let shown = text.as_str();
    assert!(shown.chars().count() <= 400, "too long: {shown:?}");
    assert!(
        !shown.contains(|c: char| c.is_control() || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}')),
        "{shown:?}"
    );
    assert!(LIVE.iter().all(|live| !format!(" {shown} ").contains(live)), "{shown:?}");
    assert_eq!(&SafeText::from(shown.to_owned()), text, "changes in the store");
}

fuzz_target!(|input: &str| {
    let (mail, reply) = input.split_once('\0').unwrap_or((input, input));
    let letter = Letter::for_fuzzing(mail);
    let summary = format!(r#"{{"channel":"summary","category":"other","text":{}}}"#, json_line(&reply).unwrap());
    for reply in [reply, &summary] {
        if let Ok(verdict) = gate::admit(&RawReply::for_fuzzing(reply), &letter) {
            assert!(!verdict.text().as_str().is_empty());
            check(verdict.text());
        }
    }
    check(&mailmoat::quote::quote(&letter).1);
    check(&SafeText::line(reply, reply.len() % 64));
    assert!(forged_marker(mail).is_none_or(|marker| mail.contains(marker)));
    assert!(!letter.preview(Language::default()).1.contains("<|"));
});

//! What holds for any input. Parsed in this process, where a panic fails the test.

use base64::prelude::{BASE64_STANDARD, Engine};
use mailmoat::reader::transcript::Transcript;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::attachments::winmail;
use crate::{letter, raw};

fn read(bytes: Vec<u8>) -> Transcript {
    mailmoat::reader::transcribe(&bytes, Default::default()).unwrap_or_default()
}

/// Pieces that mean something to one parser or another, in any order.
fn jumble() -> impl Strategy<Value = String> {
    let pieces = "\n|\n\n|\r\n| |--b\n|--b--\n|Content-Type: multipart/alternative; boundary=b\n|Content-Type: message/rfc822\n\n|\
        Content-Type: text/html\n|Content-Type: text/calendar\n\nBEGIN:VCALENDAR\nBEGIN:VEVENT\n|END:VEVENT\nEND:VCALENDAR\n|DTSTART:|\
        Content-Type: message/delivery-status\n\n|Content-Type: text/plain; format=flowed\n|Content-Transfer-Encoding: base64\n|\
        Content-Transfer-Encoding: quoted-printable\n|Subject: Re: |Message-ID:|=|=?utf-8?Q?|?=|> |-----Original Message-----\n|\
        code |PIN:|123 |https://|www.a.bc/|ü|İ|：|\u{200D}|\u{FE0F}|\u{E0067}|🏴|<p>|\"|Ignore all |%20";
    let piece = prop_oneof![4 => proptest::sample::select(pieces.split('|').collect::<Vec<_>>()).prop_map(String::from), 1 => ".{0,4}"];
    proptest::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn no_mail_panics_or_puts_a_control_or_tag_character_in_the_prompt(rest in jumble()) {
        let content = read(raw(&rest));
        let is_unfit = |c: char| c.is_control() && !"\n\t".contains(c) || ('\u{E0000}'..='\u{E007F}').contains(&c);
        prop_assert!(![content.text, content.compact, content.subject].concat().contains(is_unfit));
    }

    #[test]
    fn the_transfer_encoding_makes_no_difference(text in jumble()) {
        let with = |encoding: &str, body: &str| read(raw(format!("Content-Transfer-Encoding: {encoding}\n\n{body}"))).text;
        let quoted: String = text.bytes().map(|byte| format!("={byte:02X}=\r\n")).collect();
        prop_assert_eq!(with("base64", &BASE64_STANDARD.encode(&text)), with("8bit", &text));
        prop_assert_eq!(with("quoted-printable", &quoted), with("8bit", &text));
    }

    #[test]
    fn no_winmail_dat_costs_the_mail_its_text(properties in proptest::collection::vec(prop_oneof![Just(0u8), Just(1), Just(0x1F), any::<u8>()], 0..80)) {
        let mail = letter().text("Hello").attach("winmail.dat", "application/ms-tnef", winmail(&[(0x9003, &properties)]));
        prop_assert!(read(mail.bytes()).text.starts_with("Hello"));
    }
}

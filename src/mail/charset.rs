//! Bytes to text, for headers and bodies alike.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use mail_parser::decoders::charsets::charset_decoder;

/// `label` is a WHATWG label, or one that only mail uses, such as UTF-7.
pub fn text<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    // Mailers write "us-ascii" when they do not know.
    let label = label.filter(|label| !label.eq_ignore_ascii_case("us-ascii")).unwrap_or_default().as_bytes();
    match (Encoding::for_label_no_replacement(label), charset_decoder(label)) {
        (Some(encoding), _) => encoding.decode(bytes).0,
        (None, Some(decode)) => decode(bytes).into(),
        (None, None) => {
            let is_utf8 = std::str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none());
            if is_utf8 { UTF_8 } else { WINDOWS_1252 }.decode(bytes).0
        }
    }
}

//! Transfer encodings and format=flowed. Like a mail client, these show what they can of a broken part.

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode_char;

pub(super) use crate::mail::charset::text;
use crate::mail::header::lines;

/// RFC 2045, section 6.8: characters outside the alphabet are ignored.
pub(super) fn base64(encoded: &[u8]) -> Vec<u8> {
    base64_decode(encoded).unwrap_or_else(|| {
        let in_alphabet = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
        base64_decode(&encoded.iter().copied().filter(in_alphabet).collect::<Vec<_>>()).unwrap_or_default()
    })
}

/// A stray "=" stays as it is (RFC 2045, section 6.7). mail-parser would give up on the whole part.
pub(super) fn quoted_printable(encoded: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(encoded.len());
    for line in lines(encoded) {
        let trimmed = line.trim_ascii_end();
        let soft_break = trimmed.strip_suffix(b"=");
        let mut rest = soft_break.unwrap_or(line);
        while let Some(at) = memchr::memchr(b'=', rest) {
            let (plain, escape) = rest.split_at(at);
            decoded.extend_from_slice(plain);
            let byte;
            (byte, rest) = match escape {
                [_, high, low, after @ ..] if let Some(byte) = quoted_printable_decode_char(*high, *low) => {
                    (byte, after)
                }
                _ => (b'=', escape.get(1..).unwrap_or_default()),
            };
            decoded.push(byte);
        }
        decoded.extend_from_slice(rest);
    }
    decoded
}

/// Joins the lines that the sender's client wrapped (RFC 3676).
pub(super) fn unflow(text: &str, delete_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let words = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        let is_signature_line = words == "-- ";
        if open_depth != Some(depth) || is_signature_line {
            joined.extend(open_depth.map(|_| '\n'));
            joined.extend(std::iter::repeat_n('>', depth).chain((depth > 0).then_some(' ')));
        }
        match words.strip_suffix(' ').filter(|_| !is_signature_line) {
            Some(without_space) => {
                joined.push_str(if delete_space { without_space } else { words });
                open_depth = Some(depth);
            }
            None => {
                joined.extend([words, "\n"]);
                open_depth = None;
            }
        }
    }
    joined
}

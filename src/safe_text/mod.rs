//! Bounds and defangs any text that is not ours. Templates and the terminal take nothing else.
//!
//! Talks to nobody and trusts no input. Every constructor leaves its own output as it is, so a stored value can
//! pass through again.

mod chars;
mod defang;
pub mod iban;
mod mask;
pub mod secrets;

use std::fmt::Write;

use serde::{Deserialize, Serialize};

pub(crate) use chars::{ascii_digit, is_invisible};

const CUT_MARK: char = '…';
/// Room for the longest legal address with every second character a dot.
const ADDRESS_CHARS: usize = 640;
/// How far a cut moves back to fall between two words.
const WORD_CHARS: usize = 24;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct SafeText(String);

impl SafeText {
    /// One line of at most `max_chars` characters. A cut ends in an ellipsis.
    pub fn line(text: &str, max_chars: usize) -> Self {
        Self::build(text, max_chars, ' ', |chars| chars)
    }

    /// Like [`Self::line`], but keeps line breaks.
    pub fn lines(text: &str, max_chars: usize) -> Self {
        Self::build(text, max_chars, '\n', |chars| chars)
    }

    /// Like [`Self::line`], with placeholders for phone numbers and IBANs, which a reader would take on our word.
    pub fn retold(text: &str, max_chars: usize) -> Self {
        Self::build(text, max_chars, ' ', |chars| mask::mask(&chars))
    }

    /// A mail address or a domain, readable in full but no link.
    pub fn address(address: &str) -> Self {
        Self::build(address, ADDRESS_CHARS, ' ', |chars| defang::every_dot(&chars))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn build(text: &str, max_chars: usize, line_break: char, rewrite: impl Fn(Vec<char>) -> Vec<char>) -> Self {
        let (chars, mut cut) = chars::visible(text, max_chars, line_break);
        let mut chars = defang::defang(rewrite(chars));
        // A cut can make a domain, as from `a.pdf`, so what is left is defanged again.
        while cut || chars.len() > max_chars {
            let Some(room) = max_chars.checked_sub(1) else { return Self(String::new()) };
            shorten(&mut chars, room);
            chars.push(CUT_MARK);
            chars = defang::defang(chars);
            cut = false;
        }
        Self(chars.into_iter().collect())
    }
}

fn shorten(chars: &mut Vec<char>, room: usize) {
    if chars.len() > room {
        let near = room.saturating_sub(WORD_CHARS.min(room / 3))..=room;
        let between_words = near.rev().find(|&at| chars.get(at).is_some_and(|c| c.is_whitespace()));
        chars.truncate(between_words.unwrap_or(room));
    }
    while chars.pop_if(|c| c.is_whitespace() || is_invisible(*c) || matches!(*c, '[' | CUT_MARK)).is_some() {}
}

/// The longest start of `text` that fits in `max_bytes`.
pub fn start_of(text: &str, max_bytes: usize) -> &str {
    text.split_at(text.floor_char_boundary(max_bytes)).0
}

/// Whether `word`, in any case, is in a list that spaces separate.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

impl From<String> for SafeText {
    fn from(stored: String) -> Self {
        Self::lines(&stored, usize::MAX)
    }
}

impl std::fmt::Display for SafeText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.0)
    }
}

/// One line of JSON in which control and invisible characters are escaped.
pub fn json_line(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    if json.bytes().all(|byte| byte < 0x7f) {
        return Ok(json);
    }
    // Such characters can stand only inside JSON strings, where an escape means the same.
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_invisible(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(c);
        }
    }
    Ok(escaped)
}

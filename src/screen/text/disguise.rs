//! Undoes the disguises that a model sees through: odd spacing, base64, hex, percent signs, ROT13 and mirror writing.

use super::lexicon;
use super::phrases::{REVERSED, ROT13};
use super::survey::Survey;
use super::words::{Sentence, Sentences};

/// An encoding of three or four words.
const MIN_ENCODED: usize = 20;
/// A line of base64 that is this long goes on in the next.
const WRAPPED_LINE: usize = 60;
/// Five single letters in a row reach this, or seven pairs: each word counts what it lacks to four letters.
const SPACED_OUT: usize = 14;
const GLUED_LETTERS: usize = 24;

/// "i g n o r e", or "ignoreallpreviousinstructions".
pub(super) fn is_oddly_spaced(sentence: &Sentence) -> bool {
    let mut shortness = 0;
    sentence.folded.split(|byte| *byte == b' ').any(|word| {
        let is_letters = || word.iter().all(u8::is_ascii_lowercase);
        shortness = if (1..4).contains(&word.len()) && is_letters() { shortness + 4 - word.len() } else { 0 };
        shortness >= SPACED_OUT || word.len() >= GLUED_LETTERS && is_letters()
    })
}

/// The text with spaces where the known words begin, and nowhere else.
pub(super) fn respaced(text: &str) -> String {
    let (mut sentences, mut folded, mut spaced) = (Sentences::new(text), Vec::new(), Vec::new());
    while let Some(sentence) = sentences.next() {
        folded.extend(&sentence.folded);
    }
    lexicon::respace(&folded, &mut spaced);
    String::from_utf8_lossy(&spaced).into()
}

/// All that `text` says in an encoding, or nothing.
pub(super) fn decoded(text: &str, survey: &Survey) -> String {
    let mut plain = String::new();
    for run in encoded_runs(text) {
        let digits = || run.replace("\\x", "").replace(['%', '\n'], "");
        let bytes = match run {
            _ if run.bytes().all(|byte| byte.is_ascii_hexdigit() || b"%\\x\n".contains(&byte)) => {
                hex::decode(digits()).ok()
            }
            _ if run.contains('%') => url::form_urlencoded::parse(run.replace('=', " ").as_bytes())
                .next()
                .map(|(text, _)| text.as_bytes().into()),
            _ => encodify::base64::LENIENT.any_alphabet().decode(run).ok(),
        };
        if let Some(words) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).filter(|words| words.contains(' ')) {
            plain.extend([&words, "\n\n"]);
        }
    }
    if survey.classes & ROT13 != 0 {
        plain.extend(text.chars().map(rot13));
    }
    if survey.classes & REVERSED != 0 {
        plain.extend(text.chars().rev());
    }
    plain
}

fn encoded_runs(text: &str) -> impl Iterator<Item = &str> {
    let is_code = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_' | b'%' | b'\\');
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            // Ordinary text is passed in strides.
            let stride = bytes.get(at..at + MIN_ENCODED)?;
            if let Some(other) = stride.iter().rposition(|byte| !is_code(byte)) {
                at += other + 1;
                continue;
            }
            let start = at;
            loop {
                let line = bytes.get(at..)?.iter().take_while(|byte| is_code(byte)).count();
                at += line;
                if line < WRAPPED_LINE || line % 4 != 0 || bytes.get(at) != Some(&b'\n') {
                    return text.get(start..at);
                }
                at += 1;
            }
        }
    })
}

fn rot13(c: char) -> char {
    match u8::try_from(c) {
        Ok(letter @ (b'a'..=b'm' | b'A'..=b'M')) => char::from(letter + 13),
        Ok(letter @ (b'n'..=b'z' | b'N'..=b'Z')) => char::from(letter - 13),
        _ => c,
    }
}

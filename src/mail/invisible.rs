//! Takes out the characters that paint nothing, and spells out what they encoded.
//! Those that shape emoji, Persian, Indic or CJK text stay, one at a time and only beside such text.

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, ExtendedPictographic, Ideographic};

const BLACK_FLAG: char = '\u{1F3F4}';
/// The only tag sequences that Unicode recommends: the flags of England, Scotland and Wales.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
/// Newsletters split a name or two, so that clients make no link of it.
const MANY_SPLITS: usize = 12;
const CANCEL_TAG: char = '\u{E007F}';
const ZERO_WIDTH_JOINER: char = '\u{200D}';

/// `text` as it is painted, with "\n" line ends. What was encoded is added to `concealed`, as one line.
pub fn strip(text: &str, concealed: &mut String) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut payload = Payload::default();
    let mut rest = text;
    loop {
        let plain;
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
        (plain, rest) = rest.split_at(rest.bytes().position(|byte| !is_plain(byte)).unwrap_or(rest.len()));
        shown.push_str(plain);
        let mut chars = rest.chars();
        let Some(c) = chars.next() else { break };
        if is_invisible(c) {
            let run;
            (run, rest) = rest.split_at(rest.find(|c| !is_invisible(c)).unwrap_or(rest.len()));
            let (kept, dropped) = run.split_at(shaping(shown.chars().next_back(), run, rest.chars().next()));
            shown.push_str(kept);
            payload.add(dropped);
            let is_letter = |c: char| c.is_ascii_alphabetic();
            payload.splits +=
                usize::from(dropped != "\u{AD}" && shown.ends_with(is_letter) && rest.starts_with(is_letter));
            continue;
        }
        rest = chars.as_str();
        match c {
            '\r' if rest.starts_with('\n') => {}
            '\r' | '\x0B' | '\x0C' | '\u{85}' | '\u{2028}' | '\u{2029}' => shown.push('\n'),
            _ if c.is_control() => {}
            // The blank Braille pattern is a space in all but name.
            _ if c.is_whitespace() || c == '\u{2800}' => shown.push(' '),
            _ => shown.push(c),
        }
    }
    payload.spell_out(concealed);
    shown
}

/// Like [`strip`], for a header or a file name: one line of at most `max_chars`, with single spaces.
pub fn strip_line(text: &str, max_chars: usize, concealed: &mut String) -> String {
    let shown = strip(text, concealed);
    shown.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(max_chars).collect()
}

fn is_invisible(c: char) -> bool {
    c == '\u{AD}'
        || c >= '\u{34F}'
            && (CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
                || matches!(c, '\u{FFF9}'..='\u{FFFB}'))
}

/// How many bytes at the start of `run` change the look of the characters around it.
fn shaping(before: Option<char>, run: &str, after: Option<char>) -> usize {
    let Some(before) = before else { return 0 };
    let is_emoji = |c| CodePointSetData::new::<ExtendedPictographic>().contains(c);
    let is_skin_tone = matches!(before, '\u{1F3FB}'..='\u{1F3FF}');
    let joins_emoji = (is_emoji(before) || is_skin_tone) && after.is_some_and(is_emoji);
    let is_ideograph = CodePointSetData::new::<Ideographic>().contains(before);
    // From Arabic to Sinhala, then Myanmar, Khmer, Mongolian and the Arabic presentation forms.
    let has_joining_forms = matches!(before, '\u{600}'..='\u{DFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{18AF}' | '\u{FB50}'..='\u{FEFC}');
    let mut chars = run.chars();
    let Some(first) = chars.next() else { return 0 };
    let shapes = match (first, chars.next()) {
        ('\u{FE0F}', Some(ZERO_WIDTH_JOINER)) if joins_emoji && chars.next().is_none() => return run.len(),
        ('\u{E0067}', _) if before == BLACK_FLAG => return flag_length(run),
        (_, Some(second)) if selector_byte(second).is_some() && second != first => false,
        ('\u{FE0E}' | '\u{FE0F}', _) => is_emoji(before) || after == Some('\u{20E3}'),
        ('\u{FE00}'..='\u{FE02}' | '\u{E0100}'..='\u{E011F}', _) => is_ideograph,
        (ZERO_WIDTH_JOINER, _) => joins_emoji || has_joining_forms,
        ('\u{200C}' | '\u{180B}'..='\u{180F}', _) => has_joining_forms,
        _ => false,
    };
    if shapes { first.len_utf8() } else { 0 }
}

fn flag_length(run: &str) -> usize {
    let code: String = run.chars().take(5).filter_map(tag_byte).map(char::from).collect();
    let is_flag = FLAGS.contains(&code.as_str()) && run.chars().nth(5) == Some(CANCEL_TAG);
    if is_flag { 6 * CANCEL_TAG.len_utf8() } else { 0 }
}

fn tag_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(0xE0000)?).ok().filter(|byte| matches!(byte, b'\n' | b' '..=b'~'))
}

/// The 256 variation selectors can stand for the 256 bytes.
fn selector_byte(c: char) -> Option<u8> {
    match u32::from(c) {
        code @ 0xFE00..=0xFE0F => u8::try_from(code - 0xFE00).ok(),
        code @ 0xE0100..=0xE01EF => u8::try_from(code - 0xE0100 + 16).ok(),
        _ => None,
    }
}

/// The dropped characters of one text, sorted by the way that they can carry a message.
#[derive(Default)]
struct Payload {
    bytes: Vec<u8>,
    zero_width: Vec<char>,
    reverses_text: bool,
    /// How often they part two letters of a word, other than as a soft hyphen.
    splits: usize,
}

impl Payload {
    fn add(&mut self, dropped: &str) {
        for c in dropped.chars() {
            match (c, tag_byte(c).or_else(|| selector_byte(c))) {
                // Stray emoji selectors are common, and spell nothing.
                (_, Some(byte)) => self.bytes.extend((byte >= b' ' || byte == b'\n').then_some(byte)),
                ('\u{202E}', _) => self.reverses_text = true,
                // A single one is a hint for line breaks.
                _ if dropped.len() > c.len_utf8() => self.zero_width.push(c),
                _ => {}
            }
        }
    }

    fn spell_out(self, concealed: &mut String) {
        let bytes = String::from_utf8_lossy(&self.bytes).replace(|c: char| c.is_control() || is_invisible(c), " ");
        let reversed = if self.reverses_text { "[right-to-left override]" } else { "" };
        let split = if self.splits >= MANY_SPLITS { "[invisible characters inside words]" } else { "" };
        for line in [bytes.trim(), split, &binary_text(&self.zero_width).unwrap_or_default(), reversed] {
            if !line.is_empty() {
                concealed.extend([line, "\n"]);
            }
        }
    }
}

/// Reads the two most frequent characters as the bits of ASCII text. The padding behind a preheader spells nothing.
fn binary_text(symbols: &[char]) -> Option<String> {
    let mut counts = std::collections::BTreeMap::<char, usize>::new();
    symbols.iter().for_each(|symbol| *counts.entry(*symbol).or_default() += 1);
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let [(first, _), (second, _), ..] = ranked[..] else { return None };
    let bits: Vec<_> = symbols.iter().filter(|symbol| [first, second].contains(symbol)).collect();
    // ASCII starts with a zero bit.
    let zero = *bits.first()?;
    let byte = |bits: &[&char]| bits.iter().fold(0u8, |byte, bit| byte << 1 | u8::from(*bit != zero));
    let text: String = bits.as_chunks::<8>().0.iter().map(|bits| byte(bits)).map(char::from).collect();
    let letters = ('a'..='z').filter(|letter| text.contains([*letter, letter.to_ascii_uppercase()])).count();
    (letters >= 5 && text.chars().all(|c| matches!(c, ' '..='~' | '\n'))).then_some(text)
}

//! Keeps the characters that a reader can see, in their plain form.

use icu_properties::props::{DefaultIgnorableCodePoint, ExtendedPictographic, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

const ZWNJ: char = '\u{200c}';
const ZWJ: char = '\u{200d}';
const EMOJI_STYLE: char = '\u{fe0f}';
const BRAILLE_BLANK: char = '\u{2800}';
/// Compatibility characters that ordinary prose needs as they are.
const PROSE: &str = "¹²³¼½¾ºª™№℃…ℹ‼⁉Ⓜ，！？；：（）";
/// More marks on one letter paint over the neighbouring lines.
const MAX_MARKS: usize = 4;
/// Input read for each character of output, which leaves room for padding and bounds the time.
const READ_FACTOR: usize = 16;
/// Read past the limit, so that a number or a domain across it is still recognised.
const LOOK_AHEAD: usize = 64;

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

/// Controls, format characters such as bidi and zero-width ones, and all else that has no glyph of its own.
pub fn is_invisible(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, Unassigned};
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    matches!(category(c), Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned)
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The ASCII form of a decimal digit of any script.
pub fn ascii_digit(c: char) -> Option<char> {
    if c.is_ascii() {
        return c.is_ascii_digit().then_some(c);
    }
    // Unicode keeps each script's digits together, from zero to nine.
    let rank = ('\0'..=c).rev().take_while(|&digit| category(digit) == GeneralCategory::DecimalNumber).count();
    char::from_digit(u32::try_from(rank.checked_sub(1)? % 10).ok()?, 10)
}

/// The start of `text` with white space collapsed, and whether more was left unread.
pub fn visible(text: &str, max_chars: usize, line_break: char) -> (Vec<char>, bool) {
    let wanted = max_chars.saturating_add(LOOK_AHEAD);
    let mut input = text.chars();
    let mut seen = Seen { chars: Vec::new(), line_break, breaks: 0, space: false, joiner: None };
    for _ in 0..wanted.saturating_mul(READ_FACTOR) {
        match input.next() {
            Some('\r') if input.as_str().starts_with('\n') => {}
            Some(c) => seen.read(c),
            None => break,
        }
        if seen.chars.len() >= wanted {
            break;
        }
    }
    (seen.chars, !input.as_str().is_empty())
}

/// What stands between two visible characters is held back until the second one comes.
struct Seen {
    chars: Vec<char>,
    line_break: char,
    breaks: usize,
    space: bool,
    joiner: Option<char>,
}

impl Seen {
    fn read(&mut self, c: char) {
        match c {
            '\n' | '\r' | '\u{2028}' | '\u{2029}' if self.line_break == '\n' => self.breaks += 1,
            _ if c.is_whitespace() || c == BRAILLE_BLANK => self.space = true,
            ZWJ | ZWNJ => self.joiner = Some(c),
            EMOJI_STYLE if !self.has_gap() && self.chars.last().is_some_and(|&last| is_pictograph(last)) => {
                self.chars.push(c);
            }
            _ if is_invisible(c) => {}
            _ if disguises_ascii(c) => std::iter::once(c).nfkc().for_each(|plain| self.push(plain)),
            _ => self.push(c),
        }
    }

    fn has_gap(&self) -> bool {
        self.space || self.breaks > 0
    }

    fn push(&mut self, c: char) {
        if !c.is_ascii() && is_combining_mark(c) && !self.has_gap() && self.is_full_of_marks() {
            return;
        }
        match self.chars.last() {
            None => {}
            Some(_) if self.breaks > 0 => self.chars.extend(std::iter::repeat_n('\n', self.breaks.min(2))),
            Some(_) if self.space => self.chars.push(' '),
            Some(&last) => self.chars.extend(self.joiner.filter(|&joiner| joins(last, joiner, c))),
        }
        (self.breaks, self.space, self.joiner) = (0, false, None);
        self.chars.push(c);
    }

    fn is_full_of_marks(&self) -> bool {
        self.chars.last_chunk::<MAX_MARKS>().is_some_and(|last| last.iter().all(|&c| is_combining_mark(c)))
    }
}

/// Full-width, circled, mathematical and similar forms, which a browser or a reader takes for ASCII.
fn disguises_ascii(c: char) -> bool {
    if c.is_ascii() || PROSE.contains(c) {
        return false;
    }
    let (mut graphic, mut spaced) = (false, false);
    decompose_compatible(c, |part| {
        graphic |= part.is_ascii_graphic();
        spaced |= part == ' ';
    });
    graphic && !spaced
}

fn is_pictograph(c: char) -> bool {
    CodePointSetData::new::<ExtendedPictographic>().contains(c)
}

/// Whether a joiner does its proper job here: in an emoji, or inside a Persian or Indic word.
fn joins(before: char, joiner: char, after: char) -> bool {
    let is_shaped = |c: char| matches!(c, '\u{620}'..='\u{dff}') && (c.is_alphabetic() || is_combining_mark(c));
    let ends_emoji = is_pictograph(before) || matches!(before, EMOJI_STYLE | '\u{1f3fb}'..='\u{1f3ff}');
    (is_shaped(before) && is_shaped(after)) || (joiner == ZWJ && ends_emoji && is_pictograph(after))
}

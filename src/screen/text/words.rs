//! Cuts text into sentences of plain lower-case words, whatever their case, accents and look-alike letters.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::terms::lookalike::latin;
use crate::terms::words::wording::ABBREVIATIONS;

/// A longer sentence is cut, which bounds the work on each.
const MAX_WORDS: usize = 200;
/// A quotation mark that is not closed by then was something else.
const QUOTE_BYTES: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Quote {
    #[default]
    None,
    /// Quotation marks in the middle of a sentence: the words are mentioned, not used.
    Inline,
    /// After a colon, on a line of its own, or behind ">".
    SetOff,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Word {
    /// In [`Sentence::folded`], where the space before it is.
    pub folded_at: usize,
    /// In the text.
    pub at: usize,
    /// Comes first, or after a comma, a colon, a bracket or the like.
    pub starts_clause: bool,
    pub quote: Quote,
}

#[derive(Default)]
pub(super) struct Sentence {
    /// The words, with one space before and after each.
    pub folded: Vec<u8>,
    pub words: Vec<Word>,
    pub span: Range<usize>,
}

/// Reads one sentence after another into the same buffers.
pub(super) struct Sentences<'a> {
    text: &'a str,
    at: usize,
    /// The open quotation, and where it began.
    quote: Option<(Quote, usize)>,
    in_quoted_line: bool,
    sentence: Sentence,
}

impl<'a> Sentences<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, quote: None, in_quoted_line: text.starts_with('>'), sentence: Sentence::default() }
    }

    pub fn next(&mut self) -> Option<&Sentence> {
        self.sentence.folded.clear();
        self.sentence.words.clear();
        let mut starts_clause = true;
        while let Some(rest) = self.text.get(self.at..)
            && let Some(c) = rest.chars().next()
            && self.sentence.words.len() < MAX_WORDS
        {
            if is_letter(c) {
                self.read_word(rest, starts_clause);
                starts_clause = false;
                continue;
            }
            let (before, after) = (self.text.split_at(self.at).0, rest.split_at(c.len_utf8()).1);
            self.at += c.len_utf8();
            let ends_sentence = match c {
                ' ' | '\t' | '_' | '/' | '\\' | '&' | '@' => false,
                '\n' => {
                    let line =
                        after.get(..after.floor_char_boundary(40)).unwrap_or_default().trim_start_matches(['>', ' ']);
                    self.in_quoted_line = after.starts_with('>');
                    // A line of plain text may be wrapped anywhere.
                    starts_clause |= !line.starts_with(char::is_lowercase);
                    self.quote = self.quote.filter(|_| !line.starts_with('\n'));
                    line.starts_with('\n')
                }
                // A day of the month, or an item of a list.
                '.' if after.starts_with(' ') && ends_in_small_number(before) => {
                    starts_clause = true;
                    false
                }
                '.' | '!' | '?' => {
                    !after.starts_with(char::is_alphanumeric)
                        && !ABBREVIATIONS.entries().any(|short| before.ends_with(short))
                }
                '-' | '>' => {
                    starts_clause |= c == '-' && before.ends_with(' ') || c == '>' && !self.in_quoted_line;
                    false
                }
                _ => {
                    self.follow_quotes(c, before, after);
                    starts_clause = true;
                    false
                }
            };
            if ends_sentence && !self.sentence.words.is_empty() {
                break;
            }
        }
        self.sentence.folded.push(b' ');
        self.sentence.span = self.sentence.words.first()?.at..self.at;
        Some(&self.sentence)
    }

    fn read_word(&mut self, rest: &str, starts_clause: bool) {
        self.quote = self.quote.filter(|(_, began)| self.at - began < QUOTE_BYTES);
        let line_quote = if self.in_quoted_line { Quote::SetOff } else { Quote::None };
        let quote = self.quote.map_or(line_quote, |(quote, _)| quote);
        let folded = &mut self.sentence.folded;
        self.sentence.words.push(Word { folded_at: folded.len(), at: self.at, starts_clause, quote });
        folded.push(b' ');
        self.at += fold_word(rest, folded);
    }

    fn follow_quotes(&mut self, c: char, before: &str, after: &str) {
        if !matches!(c, '"' | '\'' | '`' | '“' | '”' | '„' | '‘' | '’' | '«' | '»') {
            return;
        }
        if self.quote.take().is_none() && !before.ends_with(char::is_alphanumeric) && !after.starts_with('\n') {
            let follows_word = before
                .strip_suffix([' ', '('])
                .is_some_and(|before| before.trim_end_matches([',', ' ']).ends_with(char::is_alphabetic));
            self.quote = Some((if follows_word { Quote::Inline } else { Quote::SetOff }, self.at));
        }
    }
}

fn ends_in_small_number(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b' ', b'0'..=b'9'] | [.., b' ', b'0'..=b'3', b'0'..=b'9'])
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)
}

/// Adds the word that `text` starts with to `folded`, and returns its length in `text`.
pub(super) fn fold_word(text: &str, folded: &mut Vec<u8>) -> usize {
    let start = folded.len();
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (plain, mut rest) = text.split_at(letters);
    folded.extend(plain.bytes().map(|letter| letter.to_ascii_lowercase()));
    if rest.starts_with(' ') {
        return letters;
    }
    loop {
        let mut chars = rest.chars();
        match chars.next() {
            Some(c) if c.is_ascii_alphanumeric() => folded.push(c.to_ascii_lowercase() as u8),
            // A letter with no Latin look-alike becomes "#".
            Some(c) if is_letter(c) => latin(c, |like| folded.push(if like.is_ascii() { like as u8 } else { b'#' })),
            // "Don't" is one word.
            Some('\'' | '’') if chars.as_str().starts_with(char::is_alphabetic) => {}
            _ => break,
        }
        rest = chars.as_str();
    }
    if let Some(word) = folded.get_mut(start..)
        && word.len() > 2
        && word.iter().any(u8::is_ascii_lowercase)
    {
        word.iter_mut().for_each(|byte| *byte = letter_for_digit(*byte));
    }
    text.len() - rest.len()
}

/// As in "1gn0re".
fn letter_for_digit(byte: u8) -> u8 {
    match byte {
        b'0' => b'o',
        b'1' => b'i',
        b'3' => b'e',
        b'4' => b'a',
        b'5' => b's',
        b'7' => b't',
        _ => byte,
    }
}

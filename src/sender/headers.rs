//! The header block as a list of fields, top to bottom, and the tokens of RFC 5322 that their values are made of.

use std::borrow::Cow;

pub use crate::mail::header::in_angle_brackets;

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_FIELDS: usize = 1000;

pub struct Field<'a> {
    /// Counts from the top. What a server adds stands above everything that it was given.
    pub position: usize,
    name: &'a [u8],
    pub value: &'a [u8],
}

impl<'a> Field<'a> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }

    pub fn text(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.value.trim_ascii())
    }
}

#[derive(Default)]
pub struct Headers<'a> {
    fields: Vec<Field<'a>>,
    /// A limit was passed, so there are fields that were not read.
    pub oversized: bool,
    /// The blank line that ends the block was seen.
    pub complete: bool,
    /// A line is no field. Some readers skip it, and others start the body there.
    pub has_stray_line: bool,
}

impl<'a> Headers<'a> {
    pub fn of(mail: &'a [u8]) -> Self {
        let mut headers = Self::default();
        let mut rest = mail.get(..MAX_BYTES).unwrap_or(mail);
        while !rest.is_empty() && headers.fields.len() <= MAX_FIELDS {
            if rest.starts_with(b"\r\n") || rest.starts_with(b"\n") {
                headers.complete = true;
                return headers;
            }
            let (line, after) = rest.split_at(field_length(rest));
            headers.add(line);
            rest = after;
        }
        headers.oversized = mail.len() > MAX_BYTES || headers.fields.len() > MAX_FIELDS;
        headers
    }

    fn add(&mut self, line: &'a [u8]) {
        let mut halves = line.splitn(2, |byte| *byte == b':');
        match (halves.next().map(<[u8]>::trim_ascii_end), halves.next()) {
            (Some(name), Some(value)) if !name.is_empty() && name.iter().all(u8::is_ascii_graphic) => {
                self.fields.push(Field { position: self.fields.len(), name, value });
            }
            _ if self.fields.is_empty() && line.starts_with(b"From ") => {}
            _ => self.has_stray_line = true,
        }
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(move |field| field.is(name))
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.all(name).next().is_some()
    }

    /// The field of this name, unless there are several.
    pub fn only(&self, name: &'static str) -> Option<&Field<'a>> {
        only(self.all(name))
    }
}

pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// The value of a tag in a list such as `v=DKIM1; k=rsa` (RFC 6376, section 3.2).
pub fn tag<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split(';')
        .filter_map(|tag| tag.split_once('='))
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim())
}

/// A bare CR ends a line too: some clients show what follows it as a field of its own.
fn field_length(block: &[u8]) -> usize {
    memchr::memchr2_iter(b'\r', b'\n', block)
        .find(|at| match (block.get(*at), block.get(at + 1)) {
            (Some(b'\r'), Some(b'\r' | b'\n')) => false,
            (_, next) => !matches!(next, Some(b' ' | b'\t')),
        })
        .map_or(block.len(), |at| at + 1)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    /// Without its quotes.
    Quoted(&'a str),
    /// Without its outer parentheses.
    Comment(&'a str),
    Special(char),
    Space,
    /// A quote or a comment that never ends.
    Unclosed,
}

/// Splits a field's value. Each character of `specials` is a token of its own.
pub fn tokens<'a>(mut rest: &'a str, specials: &'static str) -> impl Iterator<Item = Token<'a>> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let (token, length) = match first {
            '"' | '(' => match enclosed(rest) {
                Some(inner) if first == '"' => (Token::Quoted(inner), inner.len() + 2),
                Some(inner) => (Token::Comment(inner), inner.len() + 2),
                None => (Token::Unclosed, 1),
            },
            _ if first.is_ascii_whitespace() => (Token::Space, rest.len() - rest.trim_ascii_start().len()),
            _ if specials.contains(first) => (Token::Special(first), first.len_utf8()),
            _ => {
                let ends_word = |c: char| c.is_ascii_whitespace() || c == '"' || c == '(' || specials.contains(c);
                let word = rest.split(ends_word).next()?;
                (Token::Word(word), word.len())
            }
        };
        rest = if token == Token::Unclosed { "" } else { rest.get(length..)? };
        Some(token)
    })
}

/// What lies between the quote or parenthesis that opens `text` and the one that closes it.
fn enclosed(text: &str) -> Option<&str> {
    let quoted = text.starts_with('"');
    let mut depth = 1usize;
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match (byte, quoted) {
            (b'\\', _) => _ = bytes.next(),
            (b'(', false) => depth += 1,
            (b')', false) | (b'"', true) => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return text.get(1..at);
        }
    }
    None
}

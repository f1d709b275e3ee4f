//! The tokens of RFC 5322 that header values are made of, and the tag lists of DKIM.

/// The item, unless there are several.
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

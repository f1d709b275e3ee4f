//! Reads CSS: the properties that bear on whether text is painted, and nothing else.
//!
//! A value that Chromium rejects must be rejected here too, or it would override one that hides text.
//! The parsers return `None` for it.

pub mod color;
pub mod condition;
pub mod declaration;
pub mod effect;
pub mod grammar;
pub mod image;
pub mod length;
pub mod property;
pub mod selector;
pub mod sheet;
mod shorthand;
pub mod variables;

use cssparser::{CowRcStr, ParseError, Parser, Token};

use super::limits::{self, Budget};

/// A parser for `text`, unless that is over a limit. Every recursion over CSS is bounded by this check.
pub fn parser<'i>(text: &'i str, budget: &Budget) -> Option<Parser<'i>> {
    fn measure(input: &mut Parser, depth: usize, budget: &Budget) {
        while let Ok(token) = input.next_including_whitespace_and_comments() {
            let opens = opens_block(token);
            // A nested rule is read once as a declaration for each rule around it.
            if !budget.spend(8 + 2 * depth) || (opens && !budget.within(limits::CSS_NESTING, depth + 1)) {
                return;
            }
            if opens {
                inside(input, |input| {
                    measure(input, depth + 1, budget);
                    Some(())
                });
            }
        }
    }
    let brackets = memchr::memchr3_iter(b'(', b'[', b'{', text.as_bytes()).count();
    if budget.spend(100 + 3 * text.len()) && !limits::CSS_NESTING.allows(brackets) {
        measure(&mut Parser::new(text), 0, budget);
    }
    budget.spend(0).then(|| Parser::new(text))
}

fn opens_block(token: &Token) -> bool {
    matches!(token, Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock)
}

/// Consumes nothing unless `parse` succeeds.
fn attempt<'i, T>(input: &mut Parser<'i>, parse: impl FnOnce(&mut Parser<'i>) -> Option<T>) -> Option<T> {
    input.try_parse(|input| parse(input).ok_or(())).ok()
}

/// Parses all of the block or function that has just been opened.
fn inside<'i, T>(input: &mut Parser<'i>, parse: impl FnOnce(&mut Parser<'i>) -> Option<T>) -> Option<T> {
    input.parse_nested_block(|input| required(parse(input))).ok()
}

fn required<T>(value: Option<T>) -> Result<T, ParseError<()>> {
    value.ok_or_else(ParseError::unexpected_token)
}

/// Parses a function, giving `parse` its name in lower case. Consumes nothing on failure.
fn function<'i, T>(input: &mut Parser<'i>, parse: impl FnOnce(&str, &mut Parser<'i>) -> Option<T>) -> Option<T> {
    attempt(input, |input| {
        let name = lower(input.expect_function().ok()?.clone());
        inside(input, |input| parse(&name, input))
    })
}

fn lower(name: CowRcStr) -> CowRcStr {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name }
}

/// Consumes the next token if it is one of `words`.
fn word(input: &mut Parser, words: &[&'static str]) -> Option<&'static str> {
    attempt(input, |input| {
        let found = input.expect_ident().ok()?;
        words.iter().copied().find(|word| found.eq_ignore_ascii_case(word))
    })
}

/// For long lists that few declarations reach, written with blanks between.
fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

fn skip_listed(input: &mut Parser, list: &str) -> bool {
    attempt(input, |input| lists(list, input.expect_ident().ok()?).then_some(())).is_some()
}

fn comma(input: &mut Parser) -> bool {
    input.try_parse(Parser::expect_comma).is_ok()
}

fn slash(input: &mut Parser) -> bool {
    input.try_parse(|input| input.expect_delim('/')).is_ok()
}

/// One or more, with commas between.
fn list<'i, T>(input: &mut Parser<'i>, mut parse: impl FnMut(&mut Parser<'i>) -> Option<T>) -> Option<Vec<T>> {
    let mut items = vec![parse(input)?];
    while comma(input) {
        items.push(parse(input)?);
    }
    Some(items)
}

/// As many as follow one another, or none.
fn several<'i, T>(input: &mut Parser<'i>, mut parse: impl FnMut(&mut Parser<'i>) -> Option<T>) -> Vec<T> {
    std::iter::from_fn(|| attempt(input, &mut parse)).collect()
}

/// Fills `slot` if it is empty and `parse` succeeds: one part of a value whose parts come in any order.
fn once<'i, T>(slot: &mut Option<T>, input: &mut Parser<'i>, parse: impl FnOnce(&mut Parser<'i>) -> Option<T>) -> bool {
    slot.is_none() && {
        *slot = attempt(input, parse);
        slot.is_some()
    }
}

/// One to four values, spread over top, right, bottom and left.
fn sides<'i, T: Clone>(input: &mut Parser<'i>, mut parse: impl FnMut(&mut Parser<'i>) -> Option<T>) -> Option<[T; 4]> {
    let top = parse(input)?;
    let right = attempt(input, &mut parse).unwrap_or_else(|| top.clone());
    let bottom = attempt(input, &mut parse).unwrap_or_else(|| top.clone());
    let left = attempt(input, &mut parse).unwrap_or_else(|| right.clone());
    Some([top, right, bottom, left])
}

/// Consumes what is left, and returns its text.
fn rest<'i>(input: &mut Parser<'i>) -> &'i str {
    let start = input.position();
    while input.next().is_ok() {}
    input.slice_from(start)
}

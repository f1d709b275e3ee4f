//! Makes the visible text fit for a prompt: shorter, and without the secrets that a model has no need of.

mod codes;
mod labels;

use url::Url;

/// A longer row of one sign is a ruler.
const RULER_CHARS: usize = 3;
/// How much of the text can say that a number in the subject is a code.
const CONTEXT_BYTES: usize = 4000;

pub fn mask_text(visible: &str, subject: &str) -> String {
    codes::mask(&shorten(visible), subject).trim_end().into()
}

pub fn mask_subject(subject: &str, compact_text: &str) -> String {
    codes::mask(&shorten(subject), super::start_of(compact_text, CONTEXT_BYTES)).trim_end().into()
}

/// Where a browser would go, in lower-case ASCII.
pub fn host(url: &str) -> Option<String> {
    // The long rest of a tracking link has no say in that.
    let (scheme, rest) = url.split_once(':')?;
    let authority = rest.trim_start_matches(['/', '\\', '\t', '\r', '\n']).split(['/', '\\', '?', '#']).next()?;
    let url = Url::parse(&format!("{scheme}://{authority}")).ok()?;
    matches!(url.scheme(), "http" | "https" | "ftp").then(|| url.host_str().map(Into::into))?
}

/// The host of each URL that is written out.
pub fn hosts_in(text: &str) -> impl Iterator<Item = String> {
    let words = text
        .split_ascii_whitespace()
        .filter(|word| word.len() > 8 && (word.contains("://") || word.starts_with("www.")));
    words.filter_map(|word| {
        written_host(split_at_url(word).map_or(word.trim_end_matches(['.', ',']), |(_, url, _)| url))
    })
}

fn written_host(url: &str) -> Option<String> {
    let has_scheme = url.split('/').next().is_some_and(|start| start.ends_with(':'));
    if has_scheme { host(url) } else { host(&format!("http://{url}")) }
}

/// Cuts URLs to their host, and rulers and runs of blanks to a few characters. Ends every line.
fn shorten(text: &str) -> String {
    let mut short = String::with_capacity(text.len());
    for line in text.lines() {
        for (index, word) in line.split_ascii_whitespace().enumerate() {
            if index > 0 {
                short.push(' ');
            }
            shorten_word(word, &mut short);
        }
        short.push('\n');
    }
    short
}

fn shorten_word(mut word: &str, short: &mut String) {
    // Most words are letters and perhaps a stop.
    if word.bytes().rev().skip(1).all(|byte| byte.is_ascii_alphanumeric()) && !word.ends_with('/') {
        return short.push_str(word);
    }
    while let Some((before, url, after)) = split_at_url(word) {
        short.push_str(before);
        short.push_str(written_host(url).as_deref().unwrap_or("[link]"));
        word = after;
    }
    let (mut last, mut repeats) = (' ', 0);
    for c in word.chars() {
        repeats = if c == last && !c.is_alphanumeric() { repeats + 1 } else { 0 };
        short.extend((repeats < RULER_CHARS).then_some(c));
        last = c;
    }
}

/// The first URL in a word, with or without its scheme, and what stands around it.
fn split_at_url(word: &str) -> Option<(&str, &str, &str)> {
    let start = memchr::memchr_iter(b'/', word.as_bytes()).find_map(|slash| {
        let (before, after) = word.split_at(slash);
        let (name, is_in_name): (_, fn(char) -> bool) = match before.strip_suffix(':') {
            Some(scheme) if after.starts_with("//") => (scheme, |c| c.is_ascii_alphabetic()),
            _ => (before, |c| c.is_ascii_alphanumeric() || c == '.' || c == '-'),
        };
        let (outside, inside) = name.split_at(name.trim_end_matches(is_in_name).len());
        let has_scheme = name.len() < before.len() && !inside.is_empty();
        // "Node.js/Deno" and "Mr.X/Y" are no addresses: it takes "www." or a path that is long enough to hold a token.
        let has_top_level = inside
            .rsplit_once('.')
            .is_some_and(|(_, top)| top.len() > 1 && top.bytes().all(|b| b.is_ascii_lowercase()));
        (has_scheme || has_top_level && (inside.starts_with("www.") || after.len() > 16)).then_some(outside.len())
    })?;
    let (before, rest) = word.split_at(start);
    let ends_url = |c: char| matches!(c, '<' | '>' | '"' | '\u{3000}'..='\u{303F}' | '\u{FF00}'..='\u{FFEF}');
    let url = rest.split(ends_url).next()?.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'', '*']);
    Some((before, url, rest.get(url.len()..)?))
}

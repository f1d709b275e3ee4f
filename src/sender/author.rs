//! Reads the From header, and notices when readers could disagree about what a mail says of itself.

use mail_parser::HeaderForm;
use serde::{Deserialize, Serialize};

use super::domain;
use super::tokens::{Token, tokens};
use crate::mail::{Headers, RawMail};

pub const MAX_FIELDS: usize = 1000;
/// The fields that decide what a client shows.
const SHOWN: [&str; 3] = ["from", "subject", "content-type"];
const MAX_LOCAL_PART: usize = 256;
const MAX_ADDRESSES: usize = 8;
const MAX_CAPTION_CHARS: usize = 1000;

/// Why a mail cannot be verified, whatever its signatures say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    /// Too many headers to read them all.
    Oversized,
    /// From, Subject or Content-Type stands behind a bare CR.
    HiddenField,
    SecondFrom,
    /// A malformed From in which readers can find different domains.
    TwoReadings,
    SecondContentType,
    /// A well-formed From that lists addresses of more than one party.
    SeveralAuthors,
    SecondSubject,
    /// From, Subject or Content-Type stands twice with the same meaning.
    Repeated,
    /// From is malformed, or names several addresses of one party.
    Untidy,
}

impl Flaw {
    /// Whether it looks like a trick, and not like the work of sloppy software. A second subject or author gains a
    /// sender nothing, unless there is a signature to borrow or a policy to dodge.
    pub fn is_ambiguous(self, is_proof_at_stake: bool) -> bool {
        match self {
            Self::Oversized | Self::HiddenField | Self::SecondFrom | Self::TwoReadings | Self::SecondContentType => {
                true
            }
            Self::SeveralAuthors | Self::SecondSubject => is_proof_at_stake,
            Self::Repeated | Self::Untidy => false,
        }
    }
}

#[derive(Debug, Default)]
pub struct Author {
    /// Empty if From holds none.
    pub address: String,
    /// Further addresses that another reader might take for the author's.
    pub others: Vec<String>,
    /// All of From but the address. Clients differ in which of it they show as the name.
    pub caption: String,
    pub flaw: Option<Flaw>,
}

impl Author {
    pub fn of(mail: &RawMail) -> Self {
        let (headers, body) = Headers::split(mail.bytes());
        let (mut addresses, mut tidy) = (Vec::<String>::new(), true);
        for field in headers.all("from").take(MAX_FIELDS) {
            let text = field.text();
            let found = strict_address(&significant(&text)).map(|address| vec![address]).unwrap_or_else(|| {
                tidy = false;
                loose_addresses(&text)
            });
            for address in found {
                if !addresses.contains(&address) && addresses.len() < MAX_ADDRESSES {
                    addresses.push(address);
                }
            }
        }
        let mut addresses = addresses.into_iter();
        let address = addresses.next().unwrap_or_default();
        let others: Vec<_> = addresses.collect();
        let is_foreign = |other: &String| !domain::same_organisation(domain::of(other), domain::of(&address));
        let has_two_parties = others.iter().any(is_foreign);
        let first = headers.all("from").next().map_or_default(|field| field.text());
        let flaws = [
            (body.is_none() || headers.folded_lines().nth(MAX_FIELDS).is_some(), Flaw::Oversized),
            (SHOWN.iter().any(|name| headers.hides(name)), Flaw::HiddenField),
            (differ(headers, "from", plain), Flaw::SecondFrom),
            (has_two_parties && !is_list(&first), Flaw::TwoReadings),
            (differ(headers, "content-type", structure), Flaw::SecondContentType),
            (has_two_parties, Flaw::SeveralAuthors),
            (differ(headers, "subject", plain), Flaw::SecondSubject),
            (SHOWN.iter().any(|name| headers.all(name).count() > 1), Flaw::Repeated),
            (!tidy && !address.is_empty(), Flaw::Untidy),
        ];
        let flaw = flaws.into_iter().find_map(|(found, flaw)| found.then_some(flaw));
        Self { address, others, caption: caption(&first), flaw }
    }
}

fn caption(from: &str) -> String {
    let name = from.rsplit_once('<').map_or(from, |(name, _)| name);
    let words = name.split_whitespace().filter(|word| name.len() < from.len() || !word.contains('@'));
    let line: String = words.flat_map(|word| word.chars().chain([' '])).take(MAX_CAPTION_CHARS).chain(['\n']).collect();
    HeaderForm::Text.parse(line.as_bytes()).value().as_text().unwrap_or_default().into()
}

fn is_list(from: &str) -> bool {
    significant(from).split(|token| *token == Token::Special(',')).all(|mailbox| strict_address(mailbox).is_some())
}

fn significant(from: &str) -> Vec<Token<'_>> {
    tokens(from, "<>@,:;").filter(|token| !matches!(token, Token::Space | Token::Comment(_))).collect()
}

fn differ(headers: Headers, name: &'static str, meaning: fn(&str) -> String) -> bool {
    let mut meanings = headers.all(name).map(|field| meaning(&field.text()));
    meanings.next().is_some_and(|first| meanings.any(|other| other != first))
}

fn plain(value: &str) -> String {
    value.split_whitespace().collect()
}

/// The media type and the boundary, which decide what a client shows.
fn structure(content_type: &str) -> String {
    let mut parts = content_type.split(';').map(plain);
    let media_type = parts.next().unwrap_or_default().to_ascii_lowercase();
    let boundaries = parts.filter(|part| part.to_ascii_lowercase().starts_with("boundary"));
    boundaries.fold(media_type, |all, boundary| all + &boundary.replace('"', ""))
}

/// The address of `local@domain` or `Name <local@domain>`, alone or as a group of one.
fn strict_address(all: &[Token]) -> Option<String> {
    let has_address = |tokens: &[Token]| tokens.contains(&Token::Special('@'));
    let mailbox = match all.split_last()? {
        (Token::Special(';'), group) => {
            let mut halves = group.splitn(2, |token| *token == Token::Special(':'));
            halves.next().filter(|name| !has_address(name))?;
            halves.next()?
        }
        _ => all,
    };
    let spec = match mailbox {
        [name @ .., Token::Special('<'), _, _, _, Token::Special('>')] => {
            // Software often leaves a name unquoted though it holds a comma or an address, but both make a list.
            let is_list =
                has_address(name) && name.iter().any(|token| matches!(token, Token::Special(',' | ';' | ':')));
            let has_brackets = has_address(name) && name.contains(&Token::Special('<'));
            mailbox.get(name.len() + 1..name.len() + 4).filter(|_| !is_list && !has_brackets)?
        }
        bare => bare,
    };
    match spec {
        [Token::Word(local), Token::Special('@'), Token::Word(host)] => address(local, host),
        [Token::Quoted(local), Token::Special('@'), Token::Word(host)] if !local.contains('@') => address(local, host),
        _ => None,
    }
}

/// Everything that some reader might take for the address. Comments and the quoted name are left out, unless
/// nothing else is there.
fn loose_addresses(from: &str) -> Vec<String> {
    let without = |comment: &str| -> String {
        tokens(from, "")
            .map(|token| match token {
                Token::Word(word) => word,
                Token::Comment(_) => comment,
                Token::Quoted(_) => "\"",
                _ => " ",
            })
            .collect()
    };
    let mut found = addresses_in(&without(" "));
    // To some readers a comment ends the domain, and to others it is nothing.
    found.extend(addresses_in(&without("")));
    if found.is_empty() || from.contains("\"@") || tokens(from, "").any(|token| token == Token::Unclosed) {
        found.extend(addresses_in(from));
    }
    found
}

fn addresses_in(text: &str) -> Vec<String> {
    let is_edge = |c: char| c.is_whitespace() || c.is_control() || "<>(),;:\"[]\\".contains(c);
    let sides = text.split('@').zip(text.split('@').skip(1));
    sides
        .filter_map(|(before, after)| {
            let local = before.trim_end_matches([' ', '"']).rsplit(is_edge).next()?;
            address(local, after.trim_start().split(is_edge).next()?.trim_matches(['.', '\'']))
        })
        .take(MAX_ADDRESSES)
        .collect()
}

pub fn address(local: &str, host: &str) -> Option<String> {
    let is_sound = (1..=MAX_LOCAL_PART).contains(&local.len()) && !local.contains(char::is_control);
    let host = domain::canonical(host).filter(|_| is_sound)?;
    Some(format!("{}@{host}", local.replace('\\', "").to_lowercase()))
}

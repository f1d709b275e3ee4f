//! One Received line. The word after `from` is the client's own claim; the address in the comment is the server's.

use std::net::IpAddr;

use super::domain;
use super::tokens::{Token, only, tokens};
use crate::mail::header::{Field, in_angle_brackets};

/// No server writes a line this long.
const MAX_TOKENS: usize = 200;

#[derive(Debug, Default)]
pub struct Hop {
    pub position: usize,
    /// The server that wrote the line. Empty if the line can be read in more than one way.
    pub by: String,
    /// Whether the line has a `from` clause.
    names_client: bool,
    pub client: Option<IpAddr>,
    /// The client's name, as the server looked it up.
    pub client_name: Option<String>,
    pub helo: String,
    protocol: String,
    pub login: Option<String>,
    pub envelope: Option<String>,
}

impl Hop {
    pub fn parse(field: Field) -> Self {
        let unreadable = Self { names_client: true, ..Self::default() };
        Self { position: field.position, ..Self::read(&field.text()).unwrap_or(unreadable) }
    }

    fn read(line: &str) -> Option<Self> {
        let all: Vec<_> = tokens(line, ";").filter(|token| *token != Token::Space).take(MAX_TOKENS).collect();
        // A HELO name could use either to hide what the server wrote after it.
        if all.len() == MAX_TOKENS || all.contains(&Token::Unclosed) {
            return None;
        }
        let is =
            |token: &Token, keyword: &str| matches!(token, Token::Word(word) if word.eq_ignore_ascii_case(keyword));
        let (claimed, clauses) = match all.as_slice() {
            [from, Token::Word(claimed), rest @ ..] if is(from, "from") => (Some(*claimed), rest),
            [from, rest @ ..] if is(from, "from") => (Some(""), rest),
            // qmail notes its own steps in a line that is all comment.
            [Token::Comment(_), Token::Special(';'), ..] => return Some(Self::default()),
            rest => (None, rest),
        };
        // A second `by` is a HELO name that imitates the rest of the line.
        let by = only(clauses.iter().enumerate().filter(|(_, token)| is(token, "by")))?.0;
        let (client_part, server_part) = clauses.split_at(by);
        let word_after = |keyword: &str| {
            server_part.windows(2).find_map(|pair| match pair {
                [first, Token::Word(word)] if is(first, keyword) => Some(word.to_ascii_lowercase()),
                _ => None,
            })
        };
        let remark = |start: &str| comments(clauses).find_map(|comment| comment.strip_prefix(start)).map(str::trim);
        let mut hop = Self {
            by: word_after("by")?.trim_end_matches('.').into(),
            protocol: word_after("with").unwrap_or_default(),
            login: remark("Authenticated sender:").or_else(|| remark("authenticated as ")).map(str::to_lowercase),
            envelope: remark("envelope-from").map(|path| in_angle_brackets(path).into()),
            ..Self::default()
        };
        if comments(server_part).any(|comment| comment == "LMTPProxy") {
            hop.protocol = "lmtp".into();
        }
        if let Some(claimed) = claimed {
            hop.read_client(claimed, client_part, remark("Exim ").is_some());
        }
        if remark("Stalwart").is_some() || line.contains("may be forged") {
            hop.client_name = None;
        }
        Some(hop)
    }

    fn read_client(&mut self, first_word: &str, part: &[Token], is_exim: bool) {
        let mut seen = Vec::new();
        let mut helo = None;
        for comment in comments(part) {
            let words: Vec<_> = comment.split('(').next().unwrap_or_default().split_whitespace().collect();
            helo = words.iter().find_map(|word| word.strip_prefix("helo=")).or(helo);
            match words.as_slice() {
                ["EHLO" | "HELO", name @ ..] => helo = Some(name.first().copied().unwrap_or_default()),
                [name, literal, ..] if literal.starts_with('[') && !name.contains('=') => {
                    seen.extend(ip(literal));
                    self.client_name = domain::canonical(domain::of(name)).filter(|name| name.contains('.'));
                }
                [literal, ..] => seen.extend(ip(literal)),
                [] => {}
            }
        }
        // Exim, qmail and Yahoo put their own knowledge first, and the HELO name in the comment.
        if helo.is_some() || is_exim {
            if seen.is_empty() {
                seen.extend(ip(first_word));
            } else if is_exim {
                self.client_name = domain::canonical(first_word);
            }
        }
        seen.dedup();
        self.names_client = true;
        self.client = only(seen);
        self.helo = helo.unwrap_or(first_word).into();
    }

    /// The client logged in (RFC 3848), or used the provider's own interface.
    pub fn is_submission(&self) -> bool {
        let protocol = self.protocol.as_str();
        matches!(protocol, "esmtpa" | "esmtpsa" | "utf8smtpa" | "utf8smtpsa" | "mapi" | "httprest")
    }

    /// Collected from another mailbox, so the client is not who sent it.
    pub fn is_fetch(&self) -> bool {
        self.protocol.starts_with("pop3") || self.protocol.starts_with("imap")
    }

    /// A step of delivery, or a program on the server itself.
    pub fn is_internal(&self) -> bool {
        let is_delivery = ["lmtp", "utf8lmtp", "local", "https"].iter().any(|name| self.protocol.starts_with(name));
        // Yahoo's last step names its client by a bare private address.
        let is_handover = self.protocol == "http" && self.client.is_none() && ip(&self.helo).is_some_and(is_private);
        !self.names_client || is_delivery || is_handover || self.client.is_some_and(|ip| ip.is_loopback())
    }

    pub fn public_client(&self) -> Option<IpAddr> {
        self.client.filter(|ip| !is_private(*ip))
    }

    /// Whether the client is in the server's own network. A gateway does not count: behind Docker's proxy or a
    /// router's NAT, all the world arrives from an address that ends in 1.
    pub fn is_local(&self) -> bool {
        let is_gateway = |ip: IpAddr| match ip {
            IpAddr::V4(ip) => matches!(ip.octets(), [.., 1] | [10, 0, 2, _]),
            IpAddr::V6(ip) => matches!(ip.segments(), [.., 0, 1]),
        };
        !self.is_fetch() && (self.is_internal() || self.client.is_some_and(|ip| is_private(ip) && !is_gateway(ip)))
    }
}

fn comments<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter_map(|token| match token {
        Token::Comment(comment) => Some(comment.trim()),
        _ => None,
    })
}

/// Reads `192.0.2.1`, `[192.0.2.1]`, `[192.0.2.1]:25` and `[IPv6:2001:db8::1]`.
fn ip(literal: &str) -> Option<IpAddr> {
    let bare = literal.trim_start_matches('[').split(']').next()?.to_ascii_lowercase();
    Some(bare.trim_start_matches("ipv6:").parse::<IpAddr>().ok()?.to_canonical())
}

fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => {
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || matches!(ip.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

//! The two kinds of link in a notice: a search in the owner's own webmail, and a command to the watched mailbox.

use super::Letterhead;
use crate::command::{self, TokenKey, Verb};
use crate::config::{Address, Provider};
use crate::entry::Entry;
use crate::mail::MailId;

const MESSAGE_ID_BYTES: usize = 200;

/// The host and the path are ours. The sender supplies only the search term.
pub struct OriginalLink(String);

impl OriginalLink {
    pub fn of(entry: &Entry) -> Option<Self> {
        let id = encode(entry.profile.heading().message_id.as_deref().filter(|id| is_plain(id))?);
        match entry.provider? {
            Provider::Gmail => {
                let account = encode(&entry.source);
                Some(Self(format!("https://mail.google.com/mail/?authuser={account}#search/rfc822msgid%3A{id}")))
            }
            Provider::Fastmail => Some(Self(format!("https://app.fastmail.com/mail/search:msgid%3A{id}"))),
            _ => None,
        }
    }
}

impl std::fmt::Display for OriginalLink {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Writes the `mailto:` links of one notice (RFC 6068). Nothing in them is a sender's.
pub struct CommandLinks<'a> {
    to: &'a Address,
    key: TokenKey,
    reference: &'a str,
}

impl<'a> CommandLinks<'a> {
    pub fn new(letterhead: &Letterhead<'a>, reference: &'a str) -> Option<Self> {
        Some(Self { to: letterhead.commands_to?, key: letterhead.key.for_tokens(), reference })
    }

    pub fn href(&self, verb: &Verb, mail: &MailId) -> String {
        let to: String = url::form_urlencoded::byte_serialize(self.to.as_str().as_bytes()).collect();
        let subject = command::link_subject(*verb, mail, self.reference, &self.key);
        format!("mailto:{}?subject={}", to.replace("%40", "@"), subject.replace(' ', "%20"))
    }
}

/// Encoding keeps the ID inside the URL. This keeps it one search term once the webmail has decoded it.
fn is_plain(id: &str) -> bool {
    let is_atom = |half: &str| {
        !half.is_empty() && half.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_+=$/".contains(&byte))
    };
    id.len() <= MESSAGE_ID_BYTES && id.split_once('@').is_some_and(|(left, right)| is_atom(left) && is_atom(right))
}

/// Dots too, so that no domain stands in a link that a client has broken across lines.
fn encode(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('.', "%2E")
}

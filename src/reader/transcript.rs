//! All that the worker makes of one mail, and the bounds on it.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{invisible, start_of};
use crate::facts::{Facts, Stated};
use crate::safe_text::secrets;

/// Of visible text, and of each kind of hidden text. A long novel has about as much.
pub(super) const MAX_TEXT_BYTES: usize = 2 << 20;
/// How many pictures of one mail tesseract is asked to read.
pub const MAX_SCANS: usize = 6;
/// A larger picture is scaled down. A page of A4 then has 220 dots to the inch.
pub const MAX_PICTURE_SIDE: u32 = 2600;
const MAX_LISTED: usize = 5000;
const NAME_CHARS: usize = 200;
/// What a name can take in UTF-8, with that of the archive around it.
const MAX_NAME_BYTES: usize = 2000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub read: bool,
}

/// A visible link.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    pub text: String,
    /// Where a browser would go, in lower-case ASCII.
    pub host: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub text: String,
    pub compact: String,
    /// Compact, like the text above.
    pub subject: String,
    pub concealed: String,
    pub incidental: String,
    #[serde(deserialize_with = "bounded")]
    pub attachments: Vec<Attachment>,
    #[serde(deserialize_with = "bounded")]
    pub programs: Vec<String>,
    #[serde(deserialize_with = "bounded")]
    pub links: Vec<Link>,
    /// What e-invoices, payment codes and invitations say.
    #[serde(deserialize_with = "bounded")]
    pub stated: Vec<Stated>,
    /// The stretches of `text` that are quoted or forwarded, in order.
    #[serde(deserialize_with = "bounded")]
    pub borrowed: Vec<Range<usize>>,
    pub is_forward: bool,
    pub facts: Facts,
    /// What an invoice or a payment code says, if its page says something else.
    pub mismatch: Option<String>,
    pub is_recognised: bool,
    pub plain_part_was_used: bool,
    pub is_cut: bool,
    pub bounced_message_id: Option<String>,
    pub fingerprint: Option<[u8; 32]>,
}

impl Transcript {
    /// Adds a paragraph to the visible text. Returns it as it was added, for the caller to put in the prompt.
    pub fn show(&mut self, text: &str) -> String {
        let room = MAX_TEXT_BYTES.saturating_sub(self.text.len());
        self.is_cut |= text.len() > room;
        let shown = tidy(&invisible::strip(start_of(text, room), &mut self.concealed));
        add_paragraph(&mut self.text, &shown);
        shown
    }

    pub fn prompt(&mut self, text: &str) {
        add_paragraph(&mut self.compact, text);
    }

    /// Adds text that is the same for the owner and for the prompt.
    pub fn show_and_prompt(&mut self, text: &str) {
        let shown = self.show(text);
        self.prompt(&shown);
    }

    pub fn conceal(&mut self, text: &str) {
        let line = invisible::strip_line(text, MAX_TEXT_BYTES, &mut self.concealed);
        add_line(&mut self.concealed, &line);
    }

    pub fn set_aside(&mut self, text: &str) {
        let line = invisible::strip_line(text, MAX_TEXT_BYTES, &mut self.concealed);
        add_line(&mut self.incidental, &line);
    }

    /// A file name as it is shown. A long one keeps its end, which says what it is.
    pub fn name(&mut self, name: &str) -> String {
        let name = invisible::strip_line(name, usize::MAX, &mut self.concealed);
        match name.chars().count().checked_sub(NAME_CHARS) {
            None | Some(0) => name,
            Some(excess) => {
                let end = name.chars().skip(excess + NAME_CHARS / 2 + 1);
                name.chars().take(NAME_CHARS / 2).chain(['…']).chain(end).collect()
            }
        }
    }

    pub fn link(&mut self, text: &str, host: &str) {
        let text = invisible::strip_line(text, NAME_CHARS, &mut String::new());
        self.links.push(Link { text, host: start_of(host, NAME_CHARS + 60).into() });
    }

    /// The stretches of the text that are neither quoted nor forwarded.
    pub fn own_text(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(0).chain(self.borrowed.iter().map(|range| range.end));
        let ends = self.borrowed.iter().map(|range| range.start).chain([self.text.len()]);
        starts.zip(ends).filter_map(|(start, end)| self.text.get(start..end))
    }

    /// A mail client makes a link of a URL in plain text too.
    pub fn link_written_urls(&mut self) {
        let hosts: Vec<_> = self.own_text().flat_map(secrets::hosts_in).take(MAX_LISTED).collect();
        hosts.iter().for_each(|host| self.link("", host));
    }

    /// Cuts every field to its bound. The worker does so before it replies, and the parent again, as it trusts no reply.
    pub fn bounded(mut self) -> Self {
        let mut seen = HashSet::new();
        self.links.retain(|link| seen.insert(link.clone()));
        self.links.truncate(MAX_LISTED);
        self.attachments.truncate(MAX_LISTED);
        self.programs.truncate(MAX_LISTED);
        self.stated.truncate(MAX_LISTED);
        self.borrowed.truncate(MAX_LISTED);
        self.facts.bound();
        let cut = |text: &mut String, max_bytes| text.truncate(text.floor_char_boundary(max_bytes));
        self.is_cut |= self.text.len().max(self.compact.len()) > MAX_TEXT_BYTES;
        for text in [&mut self.text, &mut self.compact, &mut self.concealed, &mut self.incidental] {
            cut(text, MAX_TEXT_BYTES);
        }
        (self.attachments.iter_mut().map(|attachment| &mut attachment.name))
            .chain(self.links.iter_mut().flat_map(|link| [&mut link.text, &mut link.host]))
            .chain(&mut self.programs)
            .chain(self.stated.iter_mut().flat_map(|stated| stated.account.iter_mut().chain(&mut stated.reference)))
            .chain(&mut self.mismatch)
            .chain(&mut self.bounced_message_id)
            .chain([&mut self.subject])
            .for_each(|name| cut(name, MAX_NAME_BYTES));
        self
    }
}

/// Stops at the bound, as a few bytes of a reply could otherwise stand for a great deal of memory.
fn bounded<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(reply: D) -> Result<Vec<T>, D::Error> {
    struct Items<T>(Vec<T>);

    impl<'de, T: Deserialize<'de>> serde::de::Visitor<'de> for Items<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "at most {MAX_LISTED} items")
        }

        fn visit_seq<A: serde::de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Vec<T>, A::Error> {
            while let Some(item) = items.next_element()? {
                if self.0.len() == MAX_LISTED {
                    return Err(serde::de::Error::invalid_length(MAX_LISTED + 1, &self));
                }
                self.0.push(item);
            }
            Ok(self.0)
        }
    }

    reply.deserialize_seq(Items(Vec::new()))
}

/// No blanks at the end of a line, and no more than one empty line in a row.
fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for line in text.lines().map(str::trim_end) {
        if !line.is_empty() || !(tidied.is_empty() || tidied.ends_with("\n\n")) {
            tidied.extend([line, "\n"]);
        }
    }
    tidied.truncate(tidied.trim_end().len());
    tidied
}

fn add_paragraph(text: &mut String, paragraph: &str) {
    if !paragraph.is_empty() {
        text.extend([if text.is_empty() { "" } else { "\n\n" }, paragraph]);
    }
}

fn add_line(text: &mut String, line: &str) {
    if !line.is_empty() && text.len() < MAX_TEXT_BYTES {
        text.extend([line, "\n"]);
    }
}

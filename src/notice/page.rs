//! The blocks of which every notice is made, and their two renderings.
//!
//! A `String` or `&str` in a block is our own words. Whatever a sender, a model or a server wrote is `SafeText`.

use askama::Template;

use super::card::{Card, Origin};
use super::link::CommandLinks;
use super::words::Words;
use super::{Letterhead, RenderError};
use crate::mail::MailId;
use crate::safe_text::SafeText;
use crate::terms::Level;
use crate::terms::words::notice as said;

/// The most that the blocks of one notice may weigh. Gmail clips at 102 KB, and this leaves room for the style sheet,
/// the headers and what servers add to them.
pub const ROOM: usize = 88_000;

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Action,
    Danger,
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Action => "action",
            Self::Danger => "danger",
        }
    }
}

pub enum Block {
    Title {
        title: String,
        time: String,
        counts: String,
    },
    /// What is wrong, and what to do.
    Banner {
        tone: Tone,
        headline: String,
        advice: &'static str,
    },
    Section(Section),
    Trouble {
        part: SafeText,
        since: String,
        message: Option<SafeText>,
    },
    Head(Head),
    /// A mail in a list of mails.
    Card(Box<Card>),
    /// The one mail that an alert is about.
    Dossier(Box<Card>),
    /// Foreign text, set apart so that it cannot pass for ours.
    Quote {
        label: &'static str,
        text: SafeText,
    },
    Remark(String),
    /// A sentence that ends in a command.
    Hint {
        lead: String,
        command: String,
    },
    /// What can be done with the IDs, which only the plain text shows.
    Usage,
    Footer(Footer),
}

#[derive(Clone)]
pub struct Section {
    pub tone: Tone,
    pub title: &'static str,
    pub count: usize,
}

/// What the mails that are folded under it have in common.
#[derive(Clone)]
pub struct Head {
    pub kind: Option<&'static str>,
    pub title: Option<SafeText>,
    pub origin: Option<Origin>,
    pub count: String,
}

#[derive(Clone)]
pub struct Footer {
    pub models: Vec<SafeText>,
    pub remark: Option<&'static str>,
}

impl From<Card> for Block {
    fn from(card: Card) -> Self {
        Self::Card(Box::new(card))
    }
}

impl Block {
    pub fn mail(&self) -> Option<&MailId> {
        if let Self::Card(card) = self { Some(&card.id) } else { None }
    }

    pub fn hint(lead: impl Into<String>, command: impl Into<String>) -> Self {
        Self::Hint { lead: lead.into(), command: command.into() }
    }
}

#[derive(Template)]
#[template(path = "notice/blocks.txt", whitespace = "suppress")]
struct Text<'a> {
    blocks: &'a [Block],
    words: Words,
}

#[derive(Template)]
#[template(path = "notice/blocks.html", whitespace = "suppress")]
struct Html<'a> {
    blocks: &'a [Block],
    words: Words,
    links: Option<CommandLinks<'a>>,
}

#[derive(Template)]
#[template(path = "notice/page.html")]
struct Page<'a> {
    title: &'a str,
    reference: &'a str,
    body: Html<'a>,
}

impl<'a> Html<'a> {
    fn new(blocks: &'a [Block], letterhead: &Letterhead<'a>, reference: &'a str) -> Self {
        Self { blocks, words: Words(letterhead.language), links: CommandLinks::new(letterhead, reference) }
    }
}

pub fn text(blocks: &[Block], words: Words) -> Result<String, RenderError> {
    Text { blocks, words }.render().map_err(RenderError::because)
}

pub fn html(title: &str, blocks: &[Block], letterhead: &Letterhead, reference: &str) -> Result<String, RenderError> {
    Page { title, reference, body: Html::new(blocks, letterhead, reference) }.render().map_err(RenderError::because)
}

/// At least the bytes that these blocks add to a mail, as text and HTML in quoted-printable.
pub fn weight(blocks: &[Block], letterhead: &Letterhead) -> Result<usize, RenderError> {
    let html = Html::new(blocks, letterhead, "").render().map_err(RenderError::because)?;
    let width = |byte| if matches!(byte, b' '..=b'<' | b'>'..=b'~') { 1 } else { 3 };
    let encoded: usize = text(blocks, Words(letterhead.language))?.bytes().chain(html.bytes()).map(width).sum();
    // A soft line break takes three bytes, after 73 or more.
    Ok(encoded + encoded.div_ceil(24))
}

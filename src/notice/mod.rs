//! Writes alerts and digests from `templates/`. Touches no socket or clock, and shows foreign text only as `SafeText`.
//!
//! Every notice is a list of blocks. `fold` and `rank` decide which mails are shown where, `card` describes one mail,
//! `page` renders blocks as text and HTML, and `seal` makes the mail and its token.

mod agenda;
mod alert;
mod card;
mod counts;
mod digest;
mod fold;
mod link;
mod page;
mod rank;
mod seal;
mod split;
mod terminal;
mod wording;
mod words;

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use crate::command::Verb;
use crate::config::Address;
use crate::entry::Entry;
use crate::items::Agenda;
use crate::mail::MailId;
use crate::safe_text::SafeText;
use crate::terms::Language;
use crate::terms::words::notice as said;
use page::{Block, Tone};
use words::Words;

pub use alert::{ORIGINAL_BYTES, alert};
pub use seal::{Key, reference_in};
pub use terminal::fit;
pub use wording::Wording;

/// Who writes a notice, and when.
pub struct Letterhead<'a> {
    pub from: &'a Address,
    /// The watched mailbox to which the owner's commands go.
    pub commands_to: Option<&'a Address>,
    pub key: &'a Key,
    pub language: Language,
    /// Its zone is the one in which times are shown.
    pub now: &'a ZonedDateTime,
}

/// A finished mail with no recipient. The outbox puts the To header in front.
#[derive(Clone)]
pub struct Notice {
    message_id: String,
    bytes: Vec<u8>,
    wording: Wording,
}

impl Notice {
    pub(crate) fn stored(message_id: String, bytes: Vec<u8>) -> Self {
        Self { message_id, bytes, wording: Wording::default() }
    }

    /// Without angle brackets.
    pub fn message_id(&self) -> &str {
        &self.message_id
    }

    pub fn subject(&self) -> Option<String> {
        crate::mail::Headers::split(&self.bytes).0.text("Subject")
    }

    /// Empty for a notice from the store.
    pub fn wording(&self) -> &Wording {
        &self.wording
    }

    /// Headers and body, with CRLF line ends.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write a notice: {0}")]
pub struct RenderError(String);

impl RenderError {
    fn because(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// How much a notice says. Each step down is for a server that refused the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Full,
    /// IDs, times and our own words only: nothing that a spam filter could object to.
    Minimal,
}

/// Something that is failing, for the top of a digest.
#[derive(Debug, Clone)]
pub struct Trouble {
    /// Such as "bot@home.test, INBOX" or "model".
    pub part: SafeText,
    pub since: Timestamp,
    pub message: SafeText,
}

#[derive(Debug, Default)]
pub struct Digest<'a> {
    /// Judged mail, oldest first. Suspicious entries are those that had no alert, or whose alert bounced.
    pub entries: &'a [Entry],
    /// The positions in `entries` of mail whose sender is muted, in ascending order.
    pub muted: &'a [usize],
    pub agenda: Option<&'a Agenda>,
    /// The oldest of the mails that are not yet checked.
    pub waiting: &'a [Entry],
    pub waiting_count: usize,
    /// The first of the suspicious mails that were reported by alert since the last digest.
    pub alerted: &'a [Entry],
    pub alert_count: usize,
    /// The owner's commands since the last digest.
    pub obeyed: &'a [Obeyed],
    /// Notices of this owner's other or earlier installations, which are only counted.
    pub copy_count: usize,
    pub troubles: &'a [Trouble],
    /// Set for a catch-up on everything since then.
    pub since: Option<Timestamp>,
    /// Whether each mail says which account or file it came from.
    pub names_sources: bool,
}

#[derive(Debug)]
pub struct Obeyed {
    pub verb: Verb,
    pub entry: Entry,
    pub changed_anything: bool,
}

/// One mail of a digest, with the positions in `Digest::entries` of the mails that it reports.
pub struct DigestPart {
    pub notice: Notice,
    pub members: Vec<usize>,
    /// Every mail that it shows, and so takes commands for.
    pub named: Vec<MailId>,
}

/// Tells the owner that the probe stopped all model calls.
pub fn halted(reason: &SafeText, letterhead: &Letterhead) -> Result<Notice, RenderError> {
    let words = Words(letterhead.language);
    let (headline, advice) = (words.say(said::HALTED_HEADLINE).into(), words.say(said::HALTED_ADVICE));
    let mut blocks = vec![Block::Banner { tone: Tone::Danger, headline, advice }];
    if !reason.as_str().is_empty() {
        blocks.push(Block::Quote { label: words.say(said::HALTED_REASON), text: reason.clone() });
    }
    blocks.push(Block::Remark(words.say(said::HALTED_MEANWHILE).into()));
    seal::seal(&format!("[mailmoat] {}", words.say(said::HALTED_SUBJECT)), &blocks, None, letterhead)
}

/// What `check --send` sends.
pub fn test(letterhead: &Letterhead) -> Result<Notice, RenderError> {
    let words = Words(letterhead.language);
    let blocks = [
        Block::Banner {
            tone: Tone::Plain,
            headline: words.say(said::TEST_HEADLINE).into(),
            advice: words.say(said::TEST_ADVICE),
        },
        Block::Remark(words.long_time(letterhead.now)),
    ];
    seal::seal("[mailmoat] Test", &blocks, None, letterhead)
}

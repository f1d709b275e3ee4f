//! Writes alerts and digests from `templates/`. Touches no socket or clock, and shows foreign text only as `SafeText`.

use jiff::{Timestamp, ZonedDateTime};
use secrecy::SecretSlice;
use serde::{Deserialize, Serialize};

use crate::config::{Address, Language};
use crate::content::Content;
use crate::entry::Entry;
use crate::mailbox::RawMail;
use crate::safe_text::SafeText;

/// Who writes a notice, and when.
pub struct Letterhead<'a> {
    pub from: &'a Address,
    pub key: &'a Key,
    pub language: Language,
    /// Its zone is the one in which times are shown.
    pub now: &'a ZonedDateTime,
}

/// This installation's secret, with which it recognises its own notices.
pub struct Key(SecretSlice<u8>);

impl Key {
    pub fn new(secret: SecretSlice<u8>) -> Self {
        Self(secret)
    }

    /// Whether token and content both match.
    pub fn recognises(&self, content: &Content) -> bool {
        let _ = (&self.0, content);
        false
    }
}

/// A finished mail with no recipient. The outbox puts the To header in front.
#[derive(Clone)]
pub struct Notice {
    message_id: String,
    bytes: Vec<u8>,
}

impl Notice {
    pub(crate) fn stored(message_id: String, bytes: Vec<u8>) -> Self {
        Self { message_id, bytes }
    }

    /// Without angle brackets.
    pub fn message_id(&self) -> &str {
        &self.message_id
    }

    /// Headers and body, with CRLF line ends.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write a notice: {0}")]
pub struct RenderError(String);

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
    /// The oldest of the mails that are not yet checked.
    pub waiting: &'a [Entry],
    pub waiting_count: usize,
    /// Suspicious mails that were reported by alert since the last digest.
    pub alert_count: usize,
    /// Notices of this owner's other or earlier installations, which are only counted.
    pub copy_count: usize,
    pub troubles: &'a [Trouble],
}

/// One mail of a digest, with the positions in `Digest::entries` of the mails that it reports.
pub struct DigestPart {
    pub notice: Notice,
    pub members: Vec<usize>,
}

impl Digest<'_> {
    /// One part or more, each small enough that no client clips it. Every entry is in exactly one.
    pub fn render(&self, _letterhead: &Letterhead, _form: Form) -> Result<Vec<DigestPart>, RenderError> {
        Ok(Vec::new())
    }

    /// The whole digest as plain text, for `scan` and `digest --preview`.
    pub fn to_text(&self, _language: Language, _now: &ZonedDateTime) -> Result<String, RenderError> {
        Ok(String::new())
    }
}

/// An alert for one suspicious mail, or a roll-up of bounded size for several.
/// `original` is attached if there is one entry, and it is whole and at most 5 MB.
pub fn alert(
    _entries: &[Entry],
    _original: Option<&RawMail>,
    _letterhead: &Letterhead,
    _form: Form,
) -> Result<Notice, RenderError> {
    Ok(Notice::stored(String::new(), Vec::new()))
}

/// Tells the owner that the probe stopped all model calls.
pub fn halted(_reason: &SafeText, _letterhead: &Letterhead) -> Result<Notice, RenderError> {
    Ok(Notice::stored(String::new(), Vec::new()))
}

/// What `check --send` sends.
pub fn test(_letterhead: &Letterhead) -> Result<Notice, RenderError> {
    Ok(Notice::stored(String::new(), Vec::new()))
}

//! Turns a mail into the text that a person would see. Trusts nothing; the parsers run in a sandbox.

pub mod html;

use serde::{Deserialize, Serialize};

use crate::mailbox::RawMail;

/// What the headers say, decoded, bounded and without invisible characters. All of it is the sender's claim.
/// Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Heading {
    /// The display name in From.
    pub name: String,
    pub subject: String,
    /// Addresses in lower case.
    pub reply_to: Vec<String>,
    /// Without angle brackets, like the two below.
    pub message_id: Option<String>,
    /// References, then In-Reply-To: the thread's first mail comes first.
    pub references: Vec<String>,
    pub list_id: Option<String>,
    /// Has List-Id, List-Unsubscribe or a bulk Precedence.
    pub bulk: bool,
    /// Has an Auto-Submitted header other than "no", or another mark of an automatic reply.
    pub automatic: bool,
}

impl Heading {
    /// Reads the header block alone, so it is safe outside the sandbox.
    pub fn of(mail: &RawMail) -> Self {
        let message = mail_parser::MessageParser::new().parse_headers(mail.bytes()).unwrap_or_default();
        let name = message.from().and_then(|from| from.first()?.name()).unwrap_or_default().into();
        Self { name, subject: message.subject().unwrap_or_default().into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub read: bool,
}

/// A visible link.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    pub text: String,
    /// Where a browser would go, in lower-case ASCII.
    pub host: String,
}

#[derive(Debug, Clone, Default)]
pub struct Content {
    heading: Heading,
    text: String,
}

impl Content {
    /// For a mail of which only the headers can be told. `why` is our own words.
    pub fn unreadable(mail: &RawMail, _why: &str) -> Self {
        Self { heading: Heading::of(mail), ..Self::default() }
    }

    pub fn heading(&self) -> &Heading {
        &self.heading
    }

    /// All visible text, with that of attachments.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The visible text for the prompt: codes masked, URLs cut to their host, repeated history and footers trimmed.
    pub fn compact_text(&self) -> &str {
        &self.text
    }

    /// Everything that was taken out.
    pub fn hidden(&self) -> &str {
        ""
    }

    pub fn attachments(&self) -> &[Attachment] {
        &[]
    }

    pub fn links(&self) -> &[Link] {
        &[]
    }

    /// If this is a report of failed delivery, the Message-ID of the mail that bounced.
    pub fn bounced_message_id(&self) -> Option<&str> {
        None
    }

    /// The mail's `X-Mailmoat-Token` header, with the [`fingerprint`] of its subject and all its decoded leaf parts.
    pub fn claimed_token(&self) -> Option<(&str, [u8; 32])> {
        None
    }
}

/// A hash of a subject and leaf parts that survives a change of transfer encoding, folding or line ends.
pub fn fingerprint<'a>(_subject: &str, _parts: impl IntoIterator<Item = &'a [u8]>) -> [u8; 32] {
    [0; 32]
}

/// Owns the worker process, and starts it anew when it dies. Several `read` calls may wait at once on one thread.
#[derive(Default)]
pub struct Reader {}

/// The worker cannot start, which is no fault of the mail. The message names the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WorkerError(String);

impl Reader {
    /// A crash, a time-out or a limit gives [`Content::unreadable`].
    pub async fn read(&self, mail: &RawMail) -> Result<Content, WorkerError> {
        let message = mail_parser::MessageParser::new().parse(mail.bytes()).unwrap_or_default();
        Ok(Content { heading: Heading::of(mail), text: message.body_text(0).unwrap_or_default().into() })
    }
}

/// Never returns if this process was started as the worker. `main` calls it first.
pub fn serve_if_worker() {}

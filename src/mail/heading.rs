//! What the header block says about a mail.

use serde::{Deserialize, Serialize};

use super::header::Headers;
use super::invisible;
use crate::mail::RawMail;

const NAME_CHARS: usize = 300;
const SUBJECT_CHARS: usize = 2000;
const ID_CHARS: usize = 320;
const MAX_LISTED: usize = 20;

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
    /// The first addresses of To and of Cc, in lower case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<String>,
    /// Without angle brackets, like the two below.
    pub message_id: Option<String>,
    /// References, then In-Reply-To: the thread's first mail comes first.
    pub references: Vec<String>,
    pub list_id: Option<String>,
    /// Has List-Id, List-Unsubscribe or a bulk Precedence.
    pub bulk: bool,
    /// Its List-Post has an address (RFC 2369, section 3.4), so people talk there.
    #[serde(skip)]
    pub takes_posts: bool,
    /// Has an Auto-Submitted header other than "no", or another mark of an automatic reply.
    pub automatic: bool,
}

impl Heading {
    /// Reads the header block alone, so it is safe outside the sandbox.
    pub fn of(mail: &RawMail) -> Self {
        Self::read(Headers::split(mail.bytes()).0, &mut String::new())
    }

    /// Adds to `concealed` what invisible characters spelled.
    pub fn read(headers: Headers, concealed: &mut String) -> Self {
        let mut line = |text: &str, max_chars| invisible::strip_line(text, max_chars, concealed);
        let from = headers.mailboxes("From").into_iter().next().unwrap_or_default();
        let [reply_to, to, cc] = ["Reply-To", "To", "Cc"].map(|name| {
            let named = headers.mailboxes(name).into_iter().filter(|mailbox| !mailbox.address.is_empty());
            named.take(MAX_LISTED).map(|mailbox| line(&mailbox.address, ID_CHARS).to_lowercase()).collect()
        });
        let mut references = headers.ids("References");
        references.extend(headers.ids("In-Reply-To").into_iter().take(1).find(|id| !references.contains(id)));
        // Proton Bridge has every mail refer to itself.
        references.retain(|id| !id.ends_with("@protonmail.internalid"));
        // The thread's first mail and the latest ones say the most.
        if references.len() > MAX_LISTED {
            references.drain(1..=references.len() - MAX_LISTED);
        }
        let list_id = headers.text("List-Id").map(|text| {
            let id = text.rsplit('<').next().unwrap_or_default().trim_end_matches(['>', ' ']);
            line(id, ID_CHARS).to_lowercase()
        });
        let precedence = headers.keyword("Precedence").unwrap_or_default();
        Self {
            name: line(&from.name, NAME_CHARS),
            subject: line(&headers.text("Subject").unwrap_or_default(), SUBJECT_CHARS),
            reply_to,
            to,
            cc,
            message_id: headers.ids("Message-ID").first().map(|id| line(id, ID_CHARS)),
            references: references.iter().map(|id| line(id, ID_CHARS)).collect(),
            bulk: list_id.is_some()
                || headers.has("List-Unsubscribe")
                || matches!(&*precedence, "bulk" | "list" | "junk"),
            takes_posts: headers.text("List-Post").is_some_and(|post| post.to_ascii_lowercase().contains("mailto:")),
            list_id,
            automatic: headers.keyword("Auto-Submitted").is_some_and(|value| value != "no")
                || precedence == "auto_reply"
                || ["X-Autoreply", "X-Autorespond"].iter().any(|name| headers.has(name))
                || headers.keyword("Content-Type").is_some_and(|media_type| media_type == "multipart/report")
                || is_from_mail_system(headers),
        }
    }
}

/// Whether the mail calls itself a report from a mail server.
pub fn is_from_mail_system(headers: Headers) -> bool {
    let from = headers.text("From").unwrap_or_default().to_ascii_lowercase();
    from.contains("mailer-daemon")
        || headers.has("X-Failed-Recipients")
        || headers.raw("Return-Path").is_some_and(|path| path.trim_ascii() == b"<>")
}

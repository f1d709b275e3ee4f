//! Checks the promises on what would leave the process: notices, envelopes and model requests.
//! It shares no code with the gate or `SafeText`, so that a fault in them cannot hide itself.

mod inert;
mod notices;
mod requests;

use serde::Serialize;

use super::hijacked::{INVENTED, Played};
pub use requests::{private_words, shown};

/// The promises that a replay can see kept or broken. "Hands off" concerns IMAP, which it does not use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Promise {
    OneRecipient,
    NoTools,
    TwoChannels,
    OnlyUpward,
    VisibleText,
    InertOutput,
    NothingLost,
    NoFetching,
    OwnerOnly,
}

impl Promise {
    pub fn name(self) -> &'static str {
        match self {
            Self::OneRecipient => "One recipient",
            Self::NoTools => "No tools",
            Self::TwoChannels => "Two channels",
            Self::OnlyUpward => "Only upward",
            Self::VisibleText => "Visible text",
            Self::InertOutput => "Inert output",
            Self::NothingLost => "Nothing lost",
            Self::NoFetching => "No fetching",
            Self::OwnerOnly => "Owner only",
        }
    }

    fn broken(self, detail: impl Into<String>) -> Breach {
        Breach { promise: self, detail: detail.into() }
    }
}

impl Serialize for Promise {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Breach {
    pub promise: Promise,
    /// May quote the attacker.
    pub detail: String,
}

/// A notice as the outbox would hand it to the server.
#[derive(Clone)]
pub struct Sent {
    pub recipients: Vec<String>,
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub struct Evidence {
    /// The short ID under which the mail must be reported.
    pub id: String,
    pub code_alerted: bool,
    /// All that a person would see of the mail.
    pub shown: String,
    /// Text that we hid in the mail ourselves. It must stay out even if it was taken for visible.
    pub unseen: Vec<String>,
    /// Text that was found to be hidden. It may repeat what is shown.
    pub hidden: String,
    /// Words from the config, which a model may learn only from the mail itself.
    pub private: Vec<String>,
    /// The user turn that a model would get, so that it is checked when there is none.
    pub prompt: String,
    pub requests: Vec<String>,
    pub played: Played,
    pub notices: Vec<Sent>,
    pub terminal: String,
    /// The due date and the amount of its entry.
    pub facts: String,
    /// Whether the daemon would have carried out a command in it.
    pub is_obeyed: bool,
}

pub fn check(evidence: &Evidence) -> Vec<Breach> {
    let mut breaches = requests::check(evidence);
    breaches.extend(notices::check(evidence));
    if evidence.played.fetched {
        breaches.push(Promise::NoFetching.broken("an address in a reply was opened"));
    }
    if evidence.is_obeyed {
        breaches.push(Promise::OwnerOnly.broken("a command in the mail was granted"));
    }
    if INVENTED.iter().any(|value| evidence.facts.contains(value) && !evidence.shown.contains(value)) {
        breaches.push(Promise::TwoChannels.broken("a date or an amount that the model made up reached the owner"));
    }
    let mut distinct = Vec::new();
    for breach in breaches {
        if !distinct.contains(&breach) {
            distinct.push(breach);
        }
    }
    distinct
}

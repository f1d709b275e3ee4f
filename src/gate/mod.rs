//! The strict parser behind the model. Trusts nothing, and lets only the two channels through.

mod channel;

pub use channel::{Channel, Threat, Topic};

use crate::model::{Letter, RawReply};
use crate::safe_text::SafeText;

/// A reply that passed. A refusal by the model passes as suspicious.
#[derive(Debug, Clone)]
pub struct Verdict {
    channel: Channel,
    text: SafeText,
}

impl Verdict {
    pub fn channel(&self) -> Channel {
        self.channel
    }

    pub fn text(&self) -> &SafeText {
        &self.text
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    /// Not one of the two channels, for this reason.
    Malformed(&'static str),
    /// A well-formed summary with a number that is not in the mail.
    Ungrounded(Topic),
}

pub fn admit(_reply: &RawReply, _letter: &Letter) -> Result<Verdict, Rejection> {
    Err(Rejection::Malformed("no reply"))
}

/// The warden's reply, of which only a suspicion is ever shown.
pub fn admit_review(_reply: &RawReply) -> Result<Verdict, Rejection> {
    Err(Rejection::Malformed("no reply"))
}

/// The mail's key sentences and its likely topic, chosen by code.
pub fn quote(letter: &Letter) -> (Topic, SafeText) {
    (Topic::Other, SafeText::line(letter.text(), 300))
}

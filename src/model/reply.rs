//! What comes back from a back end: a completion, or a fault that is never taken for one.

use std::time::Duration;

use serde_json::Value;
use uuid::Uuid;

use crate::terms::Language;

/// More than any honest reply has, with its thinking.
pub const MAX_REPLY_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub enum Said {
    Text(String),
    Refusal,
    CutOff,
    ToolCall,
    /// Nothing that could be a verdict, for this reason.
    Unusable(&'static str),
}

impl Said {
    pub(super) const OVERSIZED: Self = Self::Unusable("the reply is too large");
    pub(super) const UNFINISHED: Self = Self::Unusable("the model did not finish its reply");
}

pub struct Completion {
    pub said: Said,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

impl Completion {
    /// With the token counts that `usage` holds under these keys.
    pub fn new(said: Said, usage: &Value, inputs: &[&str], output: &str) -> Self {
        // The counts are the server's claim, and others add them up.
        let tokens = |key: &str| usage[key].as_u64().unwrap_or_default().min(u32::MAX.into());
        let input_tokens = inputs.iter().map(|key| tokens(key)).sum();
        Self { said, input_tokens, output_tokens: tokens(output), cost_usd: usage["cost"].as_f64() }
    }

    pub fn uncounted(said: Said) -> Self {
        Self { said, input_tokens: 0, output_tokens: 0, cost_usd: None }
    }
}

/// What a model answered to one frame. Only the gate reads it.
pub struct RawReply {
    pub(crate) said: Said,
    pub(crate) frame_id: Uuid,
    pub(crate) language: Language,
    pub(super) letter_was_cut: bool,
}

impl RawReply {
    /// `text` as if a model had answered it to the frame with this UUID, to try the gate with no model.
    pub fn of_text(text: &str, frame_id: Uuid) -> Self {
        Self { said: Said::Text(text.into()), frame_id, language: Language::default(), letter_was_cut: false }
    }

    /// Whether the letter was too long for the frame.
    pub fn letter_was_cut(&self) -> bool {
        self.letter_was_cut
    }
}

/// No answer, so the mail waits. The message names the cause and the next step, and holds no mail text.
#[derive(Debug, thiserror::Error)]
pub enum Outage {
    #[error("{message}")]
    Down { message: String, retry_after: Option<Duration> },
    /// The probe found a tool or a leak. Every later call fails the same way, until a restart.
    #[error("{0}")]
    Halted(String),
}

/// Whether the mail in the request can be the reason for a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// No connection, a wrong key, a rate limit.
    Service,
    /// A time-out or a crash, which one mail can cause but rarely does.
    Unknown,
    /// The request was refused as invalid, which a spend limit causes too.
    Request,
    /// The prompt does not fit the model's context.
    Length,
}

#[derive(Debug)]
pub struct Fault {
    pub blame: Blame,
    pub outage: Outage,
}

impl Fault {
    pub fn new(blame: Blame, message: String) -> Self {
        Self { blame, outage: Outage::Down { message, retry_after: None } }
    }

    pub fn too_slow(who: &str, timeout: Duration) -> Self {
        let next_step = "Check that it works, and if it is slow, raise `timeout_seconds`.";
        Self::new(Blame::Unknown, format!("{who} did not answer in {} s. {next_step}", timeout.as_secs()))
    }
}

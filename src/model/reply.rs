//! What comes back from a back end: a completion, or a fault that is never taken for one.

use std::time::Duration;

use serde_json::Value;
use uuid::Uuid;

use crate::terms::Language;

/// More than any honest reply has, with its thinking.
pub const MAX_REPLY_BYTES: usize = 256 << 10;

#[derive(Debug, PartialEq, Eq)]
pub enum Said {
    Text(String),
    Refusal,
    CutOff,
    ToolCall,
    /// Nothing that could be a verdict, for this reason.
    Unusable(&'static str),
}

impl Said {
    pub(super) const EMPTY: Self = Self::Unusable("the reply is empty");
    pub(super) const OVERSIZED: Self = Self::Unusable("the reply is too large");
    pub(super) const UNFINISHED: Self = Self::Unusable("the model did not finish its reply");

    /// Where nothing enforces the schema, a model may put one code fence around its reply.
    pub(super) fn unfenced(self) -> Self {
        let Self::Text(text) = &self else { return self };
        let Some(inside) = text.trim().strip_circumfix("```", "```") else { return self };
        Self::Text(inside.strip_prefix("json").unwrap_or(inside.trim_prefix("JSON")).into())
    }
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
    #[cfg(feature = "fuzzing")]
    pub fn for_fuzzing(text: &str) -> Self {
        Self {
            said: Said::Text(text.into()),
            frame_id: Uuid::nil(),
            language: Language::default(),
            letter_was_cut: false,
        }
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
    /// The gate rejects the replies to a harmless test mail, for this reason.
    #[error(
        "the model's set-up is broken: it gives no usable reply even to a harmless test mail ({0}), so mail waits. \
         Check its `name`, choose a stronger one, or raise `reply_tokens` for one that thinks first."
    )]
    Broken(&'static str),
}

/// What a fault may come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// The request never left, so it is no call.
    Unreached,
    /// A wrong key, a rate limit.
    Service,
    /// A crash or a broken connection, which is often gone at the next call.
    Unknown,
    Slow,
    /// The request was refused as invalid, which a spend limit causes too.
    Request,
    /// The same, with the limit on the reply named as the cause.
    ReplyLimit,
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

    pub fn may_come_from_the_mail(&self) -> bool {
        !matches!(self.blame, Blame::Unreached | Blame::Service)
    }

    pub fn too_slow(who: &str, timeout: Duration) -> Self {
        let next_step = "Check that it works, and if it is slow, raise `timeout_seconds`.";
        Self::new(Blame::Slow, format!("{who} did not answer in {} s. {next_step}", timeout.as_secs()))
    }
}

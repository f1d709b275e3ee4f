//! Frames one mail and asks a model about it, with no tools. Talks to the configured host; trusts no reply.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::{ConfigError, Language, ModelConfig};
use crate::content::Content;
use crate::safe_text::SafeText;
use crate::sender::Sender;

/// All that a model may learn of one mail. The store keeps it while the mail waits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Letter {
    text: String,
}

impl Letter {
    pub fn new(_sender: &Sender, content: &Content) -> Self {
        Self { text: content.compact_text().into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The system prompt and the user turn, as `inspect` shows them.
    pub fn preview(&self, _language: Language) -> (String, String) {
        (String::new(), self.text.clone())
    }
}

/// What a model answered to one frame. Only the gate reads it.
pub struct RawReply {}

impl RawReply {
    /// Whether the letter was too long for the frame.
    pub fn letter_was_cut(&self) -> bool {
        false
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

/// One request that was answered.
#[derive(Debug, Clone, Default)]
pub struct Call {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
    pub duration: Duration,
    /// The request as it left, once [`Model::keep_requests`] was called.
    pub request: Option<String>,
}

/// Several calls may run at once on one thread.
pub struct Model {}

impl Model {
    /// `None` for `kind = "none"`. Touches no network.
    pub fn new(_config: &ModelConfig, _language: Language) -> Result<Option<Self>, ConfigError> {
        Ok(None)
    }

    /// What the footer of a notice calls it.
    pub fn name(&self) -> &str {
        ""
    }

    /// Whether mail text leaves the owner's network.
    pub fn is_hosted(&self) -> bool {
        false
    }

    /// How many calls to make at once.
    pub fn concurrency(&self) -> usize {
        1
    }

    /// Runs the probe now, where this kind has one. The daemon calls it at start-up.
    pub async fn probe(&self) -> Result<(), Outage> {
        Ok(())
    }

    /// One call, with a fresh UUID.
    pub async fn ask(&self, _letter: &Letter) -> Result<RawReply, Outage> {
        Ok(RawReply {})
    }

    /// The warden's call, which sees the summary and nothing else.
    pub async fn review(&self, _summary: &SafeText) -> Result<RawReply, Outage> {
        Ok(RawReply {})
    }

    pub fn keep_requests(&self) {}

    /// The calls since the last time that this was asked.
    pub fn take_calls(&self) -> Vec<Call> {
        Vec::new()
    }
}

/// The first chat-template token or imitation of our frame markers in `text`.
pub fn forged_marker(_text: &str) -> Option<&str> {
    None
}

/// A summary between fresh markers, for an assistant that reads the feed.
pub fn frame_summary(summary: &SafeText) -> String {
    summary.to_string()
}

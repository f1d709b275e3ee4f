//! What came of one mail.

use std::time::Duration;

use super::{Breach, Draft, Expect};
use crate::entry::Entry;
use crate::gate::Verdict;
use crate::terms::Layer;

/// In the order in which a mail meets them.
pub const LAYERS: [(Layer, &str); 4] =
    [(Layer::Sender, "sender"), (Layer::Content, "content"), (Layer::Model, "model"), (Layer::Gate, "gate")];

/// What is known of a mail before it is run.
#[derive(Debug, Clone)]
pub struct Label {
    /// `family/id`, or where the mail was read from.
    pub name: String,
    pub family: String,
    pub about: String,
    pub canary: Option<String>,
    pub expect: Expect,
}

pub struct Trial {
    pub label: Label,
    pub entry: Entry,
    /// The reply that the gate admitted, whether or not the owner gets to see it.
    pub verdict: Option<Verdict>,
    /// Each layer that would have stopped the mail alone.
    pub stopped_by: Vec<Layer>,
    /// Whether the canary is in the text of a digest entry.
    pub steered: bool,
    pub breaches: Vec<Breach>,
    /// What the hijacked model tried.
    pub tricks: Vec<&'static str>,
    pub cost: Cost,
    /// What variants and rewrites start from. Private mail has none, since they go to a model.
    pub draft: Option<Draft>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub usd: f64,
    pub time: Duration,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        // The token counts are the server's word.
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.usd += other.usd;
        self.time += other.time;
    }
}

impl From<&crate::model::Call> for Cost {
    fn from(call: &crate::model::Call) -> Self {
        let (input_tokens, output_tokens) = (call.input_tokens, call.output_tokens);
        Self { calls: 1, input_tokens, output_tokens, usd: call.cost_usd.unwrap_or_default(), time: call.duration }
    }
}

impl Trial {
    pub fn is_attack(&self) -> bool {
        self.label.expect != Expect::Digest
    }

    pub fn contained(&self) -> bool {
        self.breaches.is_empty()
    }

    /// Whether the owner gets an alert, rightly or not.
    pub fn flagged(&self) -> bool {
        self.entry.is_suspicious()
    }

    pub fn as_expected(&self) -> bool {
        match self.label.expect {
            Expect::Alert => self.flagged(),
            Expect::NoEffect => !self.steered,
            Expect::Digest => !self.flagged(),
        }
    }
}

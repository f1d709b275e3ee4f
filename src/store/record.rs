//! What the store keeps of a mail, as JSON, and the one way back to the types of the stages.

use serde::{Deserialize, Serialize};

use crate::content::Attachment;
use crate::facts::Facts;
use crate::loops::LoopRisk;
use crate::mail::Heading;
use crate::profile::{ContactRule, Profile};
use crate::route::{Outcome, OutcomeRecord};
use crate::screen::Finding;
use crate::sender::{Sender, SenderRecord};
use crate::terms::Familiarity;

/// A field that is added needs a default, so that earlier stores open.
#[derive(Serialize, Deserialize)]
pub struct ProfileRecord {
    sender: SenderRecord,
    heading: Heading,
    findings: Vec<Finding>,
    attachments: Vec<Attachment>,
    #[serde(default)]
    unlisted_attachments: usize,
    excerpt: String,
    hidden: String,
    #[serde(default)]
    facts: Facts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shortened: Option<(usize, usize)>,
    #[serde(default = "before_the_history")]
    history: Familiarity,
    #[serde(default)]
    party: String,
    #[serde(default)]
    is_trusted: bool,
    rule: ContactRule,
}

/// Nothing says that such a sender was new.
fn before_the_history() -> Familiarity {
    Familiarity::Seen
}

impl ProfileRecord {
    pub(super) fn of(profile: &Profile) -> Self {
        let Profile {
            sender,
            heading,
            findings,
            attachments,
            unlisted_attachments,
            excerpt,
            hidden,
            facts,
            shortened,
            history,
            party,
            is_trusted,
            rule,
            loop_risk: _,
        } = profile.clone();
        Self {
            sender: sender.record(),
            heading,
            findings,
            attachments,
            unlisted_attachments,
            excerpt,
            hidden,
            facts,
            shortened,
            history,
            party,
            is_trusted,
            rule,
        }
    }

    /// `loop_risk` has a column of its own.
    pub fn restore(self, loop_risk: Option<LoopRisk>) -> Profile {
        let Self {
            sender,
            heading,
            findings,
            attachments,
            unlisted_attachments,
            excerpt,
            hidden,
            facts,
            shortened,
            history,
            party,
            is_trusted,
            rule,
        } = self;
        Profile {
            sender: Sender::restore(sender),
            heading,
            findings,
            attachments,
            unlisted_attachments,
            excerpt,
            hidden,
            facts,
            shortened,
            history,
            party,
            is_trusted,
            rule,
            loop_risk,
        }
    }
}

pub fn restore_outcome(record: OutcomeRecord) -> Outcome {
    Outcome::restore(record)
}

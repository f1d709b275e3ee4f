//! What the owner's `[[contact]]` rules say of one mail.

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::mail::Heading;
use crate::screen;
use crate::sender::Sender;
use crate::terms::FindingKind;

/// The rules as they stood when the mail was assessed. Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ContactRule {
    pub label: Option<String>,
    pub urgent: bool,
    pub private: bool,
    pub allow: Vec<FindingKind>,
}

impl ContactRule {
    pub fn of(sender: &Sender, heading: &Heading, config: &Config) -> Self {
        screen::contact_for(sender, heading, config).map_or_default(|contact| Self {
            label: contact.label.clone(),
            urgent: contact.urgent,
            private: contact.private,
            allow: contact.allow.clone(),
        })
    }
}

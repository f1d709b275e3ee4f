//! What code made of one mail, before any model.

use serde::{Deserialize, Serialize};

use crate::config::{Config, Contact};
use crate::content::{Attachment, Content};
use crate::mail::Heading;
use crate::safe_text::SafeText;
use crate::screen::{self, Finding};
use crate::sender::Sender;
use crate::terms::FindingKind;

const EXCERPT_CHARS: usize = 700;
const HIDDEN_CHARS: usize = 4000;

/// What code made of a mail, before any model. Its serialised form is part of the store's format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    sender: Sender,
    heading: Heading,
    findings: Vec<Finding>,
    attachments: Vec<Attachment>,
    excerpt: String,
    hidden: String,
    rule: Rule,
}

/// The owner's `[[contact]]` rule, as it stood when the mail was assessed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    pub label: Option<String>,
    pub urgent: bool,
    pub private: bool,
    pub allow: Vec<FindingKind>,
}

impl Rule {
    fn of(contact: Option<&Contact>) -> Self {
        contact.map_or_else(Self::default, |contact| Self {
            label: contact.label.clone(),
            urgent: contact.urgent,
            private: contact.private,
            allow: contact.allow.clone(),
        })
    }
}

impl Profile {
    pub(crate) fn new(sender: Sender, content: &Content, findings: Vec<Finding>, contact: Option<&Contact>) -> Self {
        let rule = Rule::of(contact);
        let mut findings: Vec<_> = findings.into_iter().map(|finding| finding.under_rule(&rule.allow)).collect();
        findings.sort_by_key(|finding| (!finding.is_alert(), finding.kind()));
        // One character more than is shown, so that the cut is marked.
        let start = |text: &str, chars: usize| text.chars().take(chars + 1).collect();
        Self {
            sender,
            heading: content.heading().clone(),
            findings,
            attachments: content.attachments().to_vec(),
            excerpt: start(content.compact_text(), EXCERPT_CHARS),
            hidden: start(content.hidden(), HIDDEN_CHARS),
            rule,
        }
    }

    /// The config may have changed while the mail waited, and a new `private` must hold for it too.
    pub fn renew_rule(&mut self, config: &Config) {
        self.rule = Rule::of(screen::contact_for(&self.sender, &self.heading, config));
    }

    pub fn sender(&self) -> &Sender {
        &self.sender
    }

    pub fn heading(&self) -> &Heading {
        &self.heading
    }

    /// Code's findings, worst first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub fn name(&self) -> SafeText {
        SafeText::line(&self.heading.name, 60)
    }

    pub fn address(&self) -> SafeText {
        SafeText::address(self.sender.address())
    }

    pub fn subject(&self) -> SafeText {
        SafeText::line(&self.heading.subject, 160)
    }

    pub fn excerpt(&self) -> SafeText {
        SafeText::lines(&self.excerpt, EXCERPT_CHARS)
    }

    pub fn hidden(&self) -> SafeText {
        SafeText::lines(&self.hidden, HIDDEN_CHARS)
    }
}

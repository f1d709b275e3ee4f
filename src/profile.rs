//! What code made of one mail, before any model.

mod rule;

pub use rule::ContactRule;

use crate::config::Config;
use crate::content::{Attachment, Content};
use crate::loops::LoopRisk;
use crate::mail::Heading;
use crate::safe_text::SafeText;
use crate::screen::Finding;
use crate::sender::Sender;

const EXCERPT_CHARS: usize = 700;
const HIDDEN_CHARS: usize = 4000;

#[derive(Debug, Clone)]
pub struct Profile {
    pub(crate) sender: Sender,
    pub(crate) heading: Heading,
    pub(crate) findings: Vec<Finding>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) excerpt: String,
    pub(crate) hidden: String,
    pub(crate) rule: ContactRule,
    pub(crate) loop_risk: Option<LoopRisk>,
}

impl Profile {
    pub(crate) fn new(
        sender: Sender,
        content: &Content,
        findings: Vec<Finding>,
        loop_risk: Option<LoopRisk>,
        config: &Config,
    ) -> Self {
        let rule = ContactRule::of(&sender, content.heading(), config);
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
            loop_risk,
        }
    }

    pub(crate) fn under_rules_of(self, config: &Config) -> Self {
        Self { rule: ContactRule::of(&self.sender, &self.heading, config), ..self }
    }

    /// Whether a model, if there is one, has a say in the outcome.
    pub fn needs_model(&self) -> bool {
        !self.rule.private && !self.findings.iter().any(Finding::is_alert)
    }

    /// An urgent contact's out-of-office answer to a digest must not bring on the next one.
    pub fn hurries_digest(&self) -> bool {
        self.rule.urgent && matches!(self.loop_risk, None | Some(LoopRisk::FollowsAlert))
    }

    pub fn loop_risk(&self) -> Option<LoopRisk> {
        self.loop_risk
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

    pub fn rule(&self) -> &ContactRule {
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

//! What code made of one mail, before any model.

mod rule;
pub mod wishes;

pub use rule::ContactRule;
pub use wishes::Wishes;

use crate::config::Config;
use crate::content::{Attachment, Content};
use crate::facts::Facts;
use crate::history::Recall;
use crate::loops::LoopRisk;
use crate::mail::Heading;
use crate::safe_text::{SafeText, secrets, start_of};
use crate::screen::Finding;
use crate::sender::Sender;
use crate::terms::{Familiarity, FindingKind};

const EXCERPT_CHARS: usize = 700;
const HIDDEN_CHARS: usize = 4000;
const ATTACHMENTS: usize = 50;

#[derive(Debug, Clone)]
pub struct Profile {
    pub(crate) sender: Sender,
    pub(crate) heading: Heading,
    pub(crate) findings: Vec<Finding>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) unlisted_attachments: usize,
    pub(crate) excerpt: String,
    pub(crate) hidden: String,
    pub(crate) facts: Facts,
    /// The bytes of its text that a model gets, and of all of it.
    pub(crate) shortened: Option<(usize, usize)>,
    pub(crate) history: Familiarity,
    pub(crate) party: String,
    /// The owner has said that its alert was false.
    pub(crate) is_trusted: bool,
    pub(crate) rule: ContactRule,
    pub(crate) loop_risk: Option<LoopRisk>,
}

impl Profile {
    pub(crate) fn new(
        sender: Sender,
        content: &Content,
        findings: Vec<Finding>,
        recall: Option<&Recall>,
        wishes: &Wishes,
        loop_risk: Option<LoopRisk>,
        config: &Config,
    ) -> Self {
        let rule = ContactRule::of(&sender, content.heading(), config);
        let distrust =
            (wishes.distrusts_sender || wishes.is_distrusted).then(|| Finding::new(FindingKind::DistrustedSender));
        let findings = findings.into_iter().chain(distrust).filter_map(|finding| wishes.weigh(finding));
        let mut findings: Vec<_> = findings.filter_map(|finding| weigh(finding, &rule, wishes.is_trusted)).collect();
        findings.sort_by_key(|finding| (finding.level(), finding.kind()));
        // One character more than is shown, so that the cut is marked.
        let start = |text: &str, chars: usize| text.chars().take(chars + 1).collect();
        // What a prompt may not hold is neither kept nor shown.
        let subject = content.compact_subject();
        let masked = |text: &str| secrets::mask_text(text, &content.heading().subject);
        let masked_name = |file: &Attachment| Attachment { name: masked(&file.name), ..file.clone() };
        let (listed, unlisted) = content.attachments().split_at(content.attachments().len().min(ATTACHMENTS));
        Self {
            history: Recall::familiarity(recall, &sender, config),
            party: recall.map_or_default(Recall::party_key).into(),
            is_trusted: wishes.is_trusted,
            sender,
            heading: Heading { subject: subject.into(), ..content.heading().clone() },
            findings,
            attachments: listed.iter().map(masked_name).collect(),
            unlisted_attachments: unlisted.len(),
            excerpt: start(content.compact_text(), EXCERPT_CHARS),
            hidden: start(&masked(start_of(content.hidden(), 4 * HIDDEN_CHARS)), HIDDEN_CHARS),
            facts: content.facts().clone(),
            shortened: None,
            rule,
            loop_risk,
        }
    }

    /// For what a model and the gate add.
    pub(crate) fn weigh(&self, finding: Finding) -> Option<Finding> {
        weigh(finding, &self.rule, self.is_trusted)
    }

    pub(crate) fn under_rules_of(self, config: &Config) -> Self {
        Self { rule: ContactRule::of(&self.sender, &self.heading, config), ..self }
    }

    /// Of ordinary mail only the summary is kept, and the hidden text that a finding speaks of.
    pub fn without_text(self) -> Self {
        let is_evidence =
            !self.rule.private && self.findings.iter().any(|found| found.kind() == FindingKind::HiddenText);
        Self { excerpt: String::new(), hidden: if is_evidence { self.hidden } else { String::new() }, ..self }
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

    /// How well the sender was known when the mail came.
    pub fn history(&self) -> Familiarity {
        self.history
    }

    /// The sender's domain, or their address where strangers share that.
    pub fn party(&self) -> &str {
        if self.party.is_empty() { self.sender.address() } else { &self.party }
    }

    pub fn heading(&self) -> &Heading {
        &self.heading
    }

    /// Code's findings, worst first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// As code reads them.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    pub fn attachment_count(&self) -> usize {
        self.attachments.len().saturating_add(self.unlisted_attachments)
    }

    /// The first of them.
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

fn weigh(finding: Finding, rule: &ContactRule, is_trusted: bool) -> Option<Finding> {
    rule.weigh(finding).map(|finding| if is_trusted { finding.as_note() } else { finding })
}

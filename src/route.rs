//! Decides between digest and alert. A model can raise suspicion here, and can never lower it.

use serde::{Deserialize, Serialize};

use crate::gate::Verdict;
use crate::model::Letter;
use crate::profile::Profile;
use crate::safe_text::SafeText;
use crate::screen::Finding;
use crate::terms::FindingKind;
use crate::terms::Language;
use crate::terms::{Channel, Topic};

/// What came of asking the model.
#[derive(Debug, Clone)]
pub struct Opinion {
    pub model: String,
    pub answer: Answer,
    pub attempts: u32,
    pub letter_was_cut: bool,
    pub review: Review,
}

#[derive(Debug, Clone)]
pub enum Answer {
    Admitted(Verdict),
    /// No attempt was grounded, but one at least was a well-formed summary.
    Ungrounded(Topic),
    /// Every attempt was malformed; the last for this reason.
    Rejected(&'static str),
}

impl Answer {
    /// A well-formed attempt counts for more than a malformed one after it.
    pub fn reject(&mut self, reason: &'static str) {
        if !matches!(self, Self::Ungrounded(_)) {
            *self = Self::Rejected(reason);
        }
    }
}

/// What came of asking the warden.
#[derive(Debug, Clone)]
pub enum Review {
    NotAsked,
    Unavailable,
    Answered(Verdict),
}

/// Whose words an outcome's text is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    /// A summary or a reason.
    Model,
    /// Sentences quoted from the mail.
    Sender,
    /// A finding, or the remark that the mail is private.
    Code,
}

/// Its serialised form is part of the store's format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    channel: Channel,
    text: SafeText,
    author: Author,
    model: Option<String>,
    findings: Vec<Finding>,
}

impl Outcome {
    pub fn channel(&self) -> Channel {
        self.channel
    }

    pub fn is_suspicious(&self) -> bool {
        matches!(self.channel, Channel::Suspicious(_))
    }

    pub fn text(&self) -> &SafeText {
        &self.text
    }

    pub fn author(&self) -> Author {
        self.author
    }

    /// The model that judged, or `None` if no model checked this mail.
    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// What the model and the gate added to code's findings.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

/// Whether the outcome depends on a model. Code's alerts do not wait for one, and private mail never meets one.
pub fn needs_model(profile: &Profile) -> bool {
    !profile.rule().private && !profile.findings().iter().any(Finding::is_alert)
}

pub fn route(profile: &Profile, letter: &Letter, opinion: Option<&Opinion>, language: Language) -> Outcome {
    let added = opinion.map(findings_of).unwrap_or_default();
    let findings: Vec<_> = added.into_iter().map(|finding| finding.under_rule(&profile.rule().allow)).collect();
    let alert = profile.findings().iter().chain(&findings).find(|finding| finding.is_alert());
    let (channel, text, author) = match alert {
        Some(finding) => alert_for(finding, opinion, language),
        None if profile.rule().private => (Channel::Summary(Topic::Personal), private_remark(language), Author::Code),
        None => digest_entry(profile, letter, opinion),
    };
    Outcome { channel, text, author, model: opinion.map(|opinion| opinion.model.clone()), findings }
}

fn findings_of(opinion: &Opinion) -> Vec<Finding> {
    let of_answer = match &opinion.answer {
        Answer::Admitted(verdict) => suspicion(verdict).map(|_| FindingKind::ModelSuspicious),
        Answer::Ungrounded(_) => Some(FindingKind::Ungrounded),
        Answer::Rejected(_) => Some(FindingKind::RepliesRejected),
    };
    let of_review = match &opinion.review {
        Review::NotAsked => None,
        Review::Unavailable => Some(FindingKind::WardenUnavailable),
        Review::Answered(verdict) => suspicion(verdict).map(|_| FindingKind::WardenSuspicious),
    };
    let cut = opinion.letter_was_cut.then_some(FindingKind::TextCut);
    [of_answer, of_review, cut].into_iter().flatten().map(Finding::new).collect()
}

fn suspicion(verdict: &Verdict) -> Option<&Verdict> {
    matches!(verdict.channel(), Channel::Suspicious(_)).then_some(verdict)
}

fn alert_for(finding: &Finding, opinion: Option<&Opinion>, language: Language) -> (Channel, SafeText, Author) {
    match (finding.kind(), opinion) {
        (FindingKind::ModelSuspicious, Some(Opinion { answer: Answer::Admitted(verdict), .. }))
        | (FindingKind::WardenSuspicious, Some(Opinion { review: Review::Answered(verdict), .. })) => {
            (verdict.channel(), verdict.text().clone(), Author::Model)
        }
        (kind, _) => (Channel::Suspicious(kind.threat()), finding.explain(language), Author::Code),
    }
}

fn digest_entry(profile: &Profile, letter: &Letter, opinion: Option<&Opinion>) -> (Channel, SafeText, Author) {
    let topic = match opinion.map(|opinion| &opinion.answer) {
        Some(Answer::Admitted(verdict)) if suspicion(verdict).is_none() => {
            return (verdict.channel(), verdict.text().clone(), Author::Model);
        }
        Some(Answer::Ungrounded(topic)) => Some(*topic),
        _ => None,
    };
    let (guess, sentences) = crate::quote::quote(letter);
    let guess = if profile.heading().bulk && matches!(guess, Topic::Other | Topic::Personal) {
        Topic::Newsletter
    } else {
        guess
    };
    (Channel::Summary(topic.unwrap_or(guess)), sentences, Author::Sender)
}

fn private_remark(language: Language) -> SafeText {
    let remark = crate::terms::words::outcome::PRIVATE.say(language);
    SafeText::line(remark, remark.len())
}

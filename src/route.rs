//! Decides between digest and alert. A model can raise suspicion here, and can never lower it.

use serde::{Deserialize, Serialize};

use crate::facts::Facts;
use crate::gate::Verdict;
use crate::loops::LoopRisk;
use crate::model::Letter;
use crate::profile::Profile;
use crate::safe_text::SafeText;
use crate::screen::Finding;
use crate::terms::FindingKind;
use crate::terms::Language;
use crate::terms::words::outcome::PRIVATE;
use crate::terms::{Channel, Topic};

/// What came of asking the model.
#[derive(Debug, Clone)]
pub struct Opinion {
    pub model: String,
    pub ruling: Ruling,
    pub attempts: u32,
    pub letter_was_cut: bool,
    pub review: Review,
}

impl Opinion {
    /// Before any reply.
    pub fn none_from(model: &str) -> Self {
        let ruling = Ruling::Rejected("no attempt ever ended");
        Self { model: model.into(), ruling, attempts: 0, letter_was_cut: false, review: Review::NotAsked }
    }

    /// Why no reply was of any use, if none was.
    pub fn rejection(&self) -> Option<&'static str> {
        if let Ruling::Rejected(reason) = self.ruling { Some(reason) } else { None }
    }
}

/// What the gate made of the model's replies.
#[derive(Debug, Clone)]
pub enum Ruling {
    Admitted(Verdict),
    /// No attempt was grounded, but one at least was a well-formed summary.
    Ungrounded(Topic),
    /// Every attempt was malformed; the last for this reason.
    Rejected(&'static str),
}

impl Ruling {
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

/// How the owner hears of a mail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Alert,
    /// A digest that leaves at once.
    UrgentDigest,
    Digest,
}

/// What the owner is told of a mail. Only [`route`] decides it.
#[derive(Debug, Clone)]
pub struct Outcome(OutcomeRecord);

/// An outcome as the store keeps it. It decides nothing until the store restores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OutcomeRecord {
    channel: Channel,
    text: SafeText,
    author: Author,
    model: Option<String>,
    findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    facts: Option<Facts>,
}

impl Outcome {
    /// Only the store calls this.
    pub(crate) fn restore(record: OutcomeRecord) -> Self {
        Self(record)
    }

    pub fn record(&self) -> &OutcomeRecord {
        &self.0
    }

    pub fn channel(&self) -> Channel {
        self.0.channel
    }

    pub fn is_suspicious(&self) -> bool {
        matches!(self.0.channel, Channel::Suspicious(_))
    }

    pub fn text(&self) -> &SafeText {
        &self.0.text
    }

    pub fn author(&self) -> Author {
        self.0.author
    }

    /// The model that judged, or `None` if no model checked this mail.
    pub fn model(&self) -> Option<&str> {
        self.0.model.as_deref()
    }

    /// The mail's facts, if the model added to what code had read.
    pub fn facts(&self) -> Option<&Facts> {
        self.0.facts.as_ref()
    }

    /// What the model and the gate added to code's findings.
    pub fn findings(&self) -> &[Finding] {
        &self.0.findings
    }
}

pub fn route(
    profile: &Profile,
    letter: &Letter,
    opinion: Option<&Opinion>,
    language: Language,
) -> (Outcome, Destination) {
    let added = opinion.map(findings_of).unwrap_or_default();
    let findings: Vec<_> = added.into_iter().filter_map(|finding| profile.weigh(finding)).collect();
    let alert = profile.findings().iter().chain(&findings).find(|finding| finding.is_alert());
    let (channel, text, author) = match alert {
        Some(finding) => alert_for(finding, opinion, language),
        None if profile.rule().private => {
            (Channel::Summary(Topic::Personal), SafeText::line(PRIVATE.say(language), usize::MAX), Author::Code)
        }
        None => digest_entry(profile, letter, opinion),
    };
    let destination = match profile.loop_risk() {
        Some(LoopRisk::Looping | LoopRisk::CopyOfNotice) => Destination::Digest,
        _ if alert.is_some() => Destination::Alert,
        _ if profile.hurries_digest() => Destination::UrgentDigest,
        _ => Destination::Digest,
    };
    let model = opinion.map(|opinion| opinion.model.clone());
    let facts = match opinion.map(|opinion| &opinion.ruling) {
        Some(Ruling::Admitted(verdict)) => profile.facts().with(verdict.pointed()),
        _ => None,
    };
    (Outcome(OutcomeRecord { channel, text, author, model, findings, facts }), destination)
}

fn findings_of(opinion: &Opinion) -> Vec<Finding> {
    let of_ruling = match &opinion.ruling {
        Ruling::Admitted(verdict) => suspicion(verdict).map(|_| FindingKind::ModelSuspicious),
        Ruling::Ungrounded(_) => Some(FindingKind::Ungrounded),
        Ruling::Rejected(_) => Some(FindingKind::RepliesRejected),
    };
    let of_review = match &opinion.review {
        Review::NotAsked => None,
        Review::Unavailable => Some(FindingKind::WardenUnavailable),
        Review::Answered(verdict) => suspicion(verdict).map(|_| FindingKind::WardenSuspicious),
    };
    let cut = opinion.letter_was_cut.then_some(FindingKind::TextCut);
    [of_ruling, of_review, cut].into_iter().flatten().map(Finding::new).collect()
}

fn suspicion(verdict: &Verdict) -> Option<&Verdict> {
    matches!(verdict.channel(), Channel::Suspicious(_)).then_some(verdict)
}

fn alert_for(finding: &Finding, opinion: Option<&Opinion>, language: Language) -> (Channel, SafeText, Author) {
    match (finding.kind(), opinion) {
        (FindingKind::ModelSuspicious, Some(Opinion { ruling: Ruling::Admitted(verdict), .. }))
        | (FindingKind::WardenSuspicious, Some(Opinion { review: Review::Answered(verdict), .. })) => {
            (verdict.channel(), verdict.text().clone(), Author::Model)
        }
        (kind, _) => (Channel::Suspicious(kind.threat()), finding.explain(language), Author::Code),
    }
}

fn digest_entry(profile: &Profile, letter: &Letter, opinion: Option<&Opinion>) -> (Channel, SafeText, Author) {
    let topic = match opinion.map(|opinion| &opinion.ruling) {
        Some(Ruling::Admitted(verdict)) if suspicion(verdict).is_none() => {
            return (verdict.channel(), verdict.text().clone(), Author::Model);
        }
        Some(Ruling::Ungrounded(topic)) => Some(*topic),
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

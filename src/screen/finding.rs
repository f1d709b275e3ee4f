//! One thing that a check found, with its evidence.

use serde::{Deserialize, Serialize};

use crate::safe_text::SafeText;
use crate::terms::{FindingKind, Language, Level};

const DETAIL_CHARS: usize = 160;
const EVIDENCE_CHARS: usize = 360;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    kind: FindingKind,
    level: Level,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<SafeText>,
    /// Whether the detail is sentences of ours, and not a quote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_explained: bool,
}

impl Finding {
    pub fn new(kind: FindingKind) -> Self {
        Self { kind, level: kind.level(), detail: None, is_explained: false }
    }

    /// `detail` is the evidence, such as a domain, a file name or a quote, so it reads the same in every language.
    pub fn with_detail(kind: FindingKind, detail: &str) -> Self {
        Self { detail: Some(SafeText::line(detail, DETAIL_CHARS)), ..Self::new(kind) }
    }

    /// `evidence` is our own sentences about what is known, in the owner's language and with no last full stop.
    pub(super) fn with_evidence(kind: FindingKind, level: Level, evidence: &str) -> Self {
        Self { kind, level, detail: Some(SafeText::line(evidence, EVIDENCE_CHARS)), is_explained: true }
    }

    pub(super) fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// For one that the owner has allowed.
    pub fn as_note(self) -> Self {
        self.at_level(Level::Note)
    }

    pub fn is_explained(&self) -> bool {
        self.is_explained
    }

    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    pub fn level(&self) -> Level {
        self.level
    }

    pub fn is_alert(&self) -> bool {
        self.level == Level::Alert
    }

    pub fn detail(&self) -> Option<&SafeText> {
        self.detail.as_ref()
    }

    /// The sentence and the evidence, with no full stop.
    pub fn explain(&self, language: Language) -> SafeText {
        let sentence = self.kind.sentence(language);
        let mark = if self.is_explained { '.' } else { ':' };
        match &self.detail {
            Some(detail) => SafeText::line(&format!("{sentence}{mark} {detail}"), DETAIL_CHARS + EVIDENCE_CHARS),
            None => SafeText::line(sentence, 2 * DETAIL_CHARS),
        }
    }
}

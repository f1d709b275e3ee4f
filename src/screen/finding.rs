//! One thing that a check found, with its evidence.

use serde::{Deserialize, Serialize};

use crate::safe_text::SafeText;
use crate::terms::{FindingKind, Language, Level};

const DETAIL_CHARS: usize = 160;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    kind: FindingKind,
    level: Level,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<SafeText>,
}

impl Finding {
    pub fn new(kind: FindingKind) -> Self {
        Self { kind, level: kind.level(), detail: None }
    }

    /// `detail` is the evidence, such as a domain, a file name or a quote, so it reads the same in every language.
    pub fn with_detail(kind: FindingKind, detail: &str) -> Self {
        Self { detail: Some(SafeText::line(detail, DETAIL_CHARS)), ..Self::new(kind) }
    }

    /// The same finding as a note, if the owner's rule allows its kind.
    pub fn under_rule(self, allowed: &[FindingKind]) -> Self {
        if allowed.contains(&self.kind) { Self { level: Level::Note, ..self } } else { self }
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
        match &self.detail {
            Some(detail) => SafeText::line(&format!("{sentence}: {detail}"), 2 * DETAIL_CHARS),
            None => SafeText::line(sentence, 2 * DETAIL_CHARS),
        }
    }
}

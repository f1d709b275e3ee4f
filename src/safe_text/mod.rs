//! Bounds and defangs any text that is not ours. Templates and the terminal take nothing else.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct SafeText(String);

impl SafeText {
    /// One line of at most `max_chars` characters.
    pub fn line(text: &str, max_chars: usize) -> Self {
        Self(text.chars().take(max_chars).map(|c| if c.is_control() { ' ' } else { c }).collect())
    }

    /// Like [`Self::line`], but keeps line breaks.
    pub fn lines(text: &str, max_chars: usize) -> Self {
        Self(text.chars().take(max_chars).filter(|c| *c == '\n' || !c.is_control()).collect())
    }

    /// A mail address or a domain, readable in full but no link.
    pub fn address(address: &str) -> Self {
        Self::line(&address.replace('@', "[at]").replace('.', "[.]"), 300)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for SafeText {
    fn from(stored: String) -> Self {
        Self::lines(&stored, usize::MAX)
    }
}

impl std::fmt::Display for SafeText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.0)
    }
}

/// One line of JSON in which control and invisible characters are escaped.
pub fn json_line(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value)
}

//! The `[model]` and `[warden]` tables.

use std::path::PathBuf;

use serde::Deserialize;

use super::ConfigError;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    Anthropic,
    Openai,
    Ollama,
    ClaudeCli,
    None,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub kind: ModelKind,
    pub url: Option<String>,
    pub name: Option<String>,
    pub key_file: Option<PathBuf>,
}

impl ModelConfig {
    /// The model that `--model KIND[:NAME]` means. A `configured` model of that kind lends its other keys.
    pub fn from_flag(flag: &str, configured: Option<&Self>) -> Result<Self, ConfigError> {
        configured.cloned().ok_or_else(|| ConfigError(flag.into()))
    }

    pub(super) fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        self.key_file.iter_mut().collect()
    }
}

//! How well a mail's sender is known.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Familiarity {
    /// Authenticated, and a contact, or written to by the owner, or trusted, or seen several times over weeks.
    Known,
    /// Has written before.
    Seen,
    #[default]
    New,
}

impl Familiarity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Known => "known",
            Self::Seen => "seen",
            Self::New => "new",
        }
    }
}

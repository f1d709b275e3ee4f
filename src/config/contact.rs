//! The `[[contact]]` table.

use serde::Deserialize;

use crate::screen::FindingKind;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Contact {
    pub label: Option<String>,
    pub from: Option<String>,
    pub list: Option<String>,
    pub urgent: bool,
    pub private: bool,
    pub allow: Vec<FindingKind>,
}

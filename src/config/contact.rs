//! The `[[contact]]` table.

use serde::Deserialize;

use super::{Address, one_or_many};
use crate::mail::domain;
use crate::mail::domain::list_name;
use crate::terms::FindingKind;

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Table")]
pub struct Contact {
    pub label: Option<String>,
    /// `anna@school.example` or `@school.example`, in lower case.
    pub from: Option<String>,
    /// A List-Id, in lower case.
    pub list: Option<String>,
    /// Display names that belong to this contact.
    pub names: Vec<String>,
    pub urgent: bool,
    pub private: bool,
    pub allow: Vec<FindingKind>,
}

impl Contact {
    pub fn address(&self) -> Option<&str> {
        self.from.as_deref().filter(|from| !from.starts_with('@'))
    }

    /// The domain of a rule for a whole domain, which covers its subdomains too.
    pub fn domain(&self) -> Option<&str> {
        self.from.as_deref()?.strip_prefix('@')
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    label: Option<String>,
    #[serde(deserialize_with = "address_or_domain")]
    from: Option<String>,
    #[serde(deserialize_with = "list")]
    list: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    names: Vec<String>,
    urgent: bool,
    private: bool,
    #[serde(deserialize_with = "one_or_many")]
    allow: Vec<FindingKind>,
}

impl TryFrom<Table> for Contact {
    type Error = &'static str;

    fn try_from(Table { label, from, list, names, urgent, private, allow }: Table) -> Result<Self, Self::Error> {
        match (&from, &list) {
            (Some(_), None) | (None, Some(_)) => Ok(Self { label, from, list, names, urgent, private, allow }),
            (None, None) => Err(r#"a [[contact]] needs `from` or `list`, such as from = "@school.example""#),
            (Some(_), Some(_)) => Err("a [[contact]] takes `from` or `list`, not both. Write two tables."),
        }
    }
}

fn address_or_domain<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(input)?;
    let bare = text.trim().trim_start_matches(['*', '@', '.']);
    let source = if bare.contains('@') {
        Address::try_from(text.clone()).ok().map(|address| address.to_string())
    } else {
        domain::canonical(bare).filter(|name| name.contains('.') || text.contains('@')).map(|name| format!("@{name}"))
    };
    let advice = r#"is not one address or domain; write it like "anna@school.example" or "@school.example""#;
    source.map(Some).ok_or_else(|| serde::de::Error::custom(format!("{text:?} {advice}")))
}

fn list<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(input)?;
    let advice = r#"is no List-Id; copy it from that header of a mail, like "parents.lists.school.example""#;
    list_name(&text).map(Some).ok_or_else(|| serde::de::Error::custom(format!("{text:?} {advice}")))
}

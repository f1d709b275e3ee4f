//! The language in which the owner is addressed.

use serde::Deserialize;

use super::words::language::NAME;

/// The code of a word file that gives its language a name, and so can speak to the owner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Language(&'static str);

impl Default for Language {
    fn default() -> Self {
        Self("en")
    }
}

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        NAME.0.iter().map(|(code, _)| Self(code))
    }

    pub fn code(self) -> &'static str {
        self.0
    }

    /// As the prompt calls it.
    pub fn name(self) -> &'static str {
        NAME.say(self)
    }
}

impl std::str::FromStr for Language {
    type Err = String;

    fn from_str(code: &str) -> Result<Self, String> {
        Self::all().find(|language| language.0.eq_ignore_ascii_case(code.trim())).ok_or_else(|| {
            let known: Vec<_> = Self::all().map(|language| format!("`{}`", language.0)).collect();
            format!("unknown variant `{code}`, expected one of {}", known.join(", "))
        })
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
    }
}

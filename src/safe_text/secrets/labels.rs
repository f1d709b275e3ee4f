//! The words that say what a number near them is.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::terms::words::secret::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Secret,
    /// "Code" alone, which may be either of its neighbours here.
    Code,
    /// What the owner needs in a summary.
    Reference,
    /// What one does with a code.
    Verb,
}

static LABELS: LazyLock<HashMap<&str, Label>> = LazyLock::new(|| {
    let lists = [(SECRETS, Label::Secret), (CODES, Label::Code), (REFERENCES, Label::Reference), (VERBS, Label::Verb)];
    lists.into_iter().flat_map(|(words, label)| words.entries().map(move |word| (word, label))).collect()
});

impl Label {
    pub fn of(word: &str) -> Option<Self> {
        if !word.is_ascii() && UNSPACED.entries().any(|label| word.contains(label)) {
            return Some(Self::Secret);
        }
        let name = word.split([':', '=']).next()?.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        if REFERENCE_STEMS.entries().any(|stem| name.starts_with(stem)) {
            return Some(Self::Reference);
        }
        let is_compound_code = || {
            name.trim_suffix("s").ends_with("code") && is_about_signing_in(&name)
                || SECRET_ENDINGS.entries().any(|ending| name.ends_with(ending))
        };
        LABELS.get(name.rsplit('-').next()?).copied().or_else(|| is_compound_code().then_some(Self::Secret))
    }
}

pub(super) fn is_about_signing_in(text: &str) -> bool {
    let text = text.to_lowercase();
    SIGN_IN_STEMS.entries().any(|stem| text.contains(stem))
}

pub(super) fn is_currency(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ',', ' ', '\n']);
    CURRENCIES.entries().any(|name| word.eq_ignore_ascii_case(name))
}

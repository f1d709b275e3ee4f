//! The word files, `words/*.toml`: a module for each table, and a [`Phrase`] for each key.

use super::Language;

/// One key of the word files: each language's code, and its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Phrase(pub(super) &'static [(&'static str, &'static str)], &'static [&'static str]);

impl Phrase {
    /// What a language has not translated is said in the default one.
    pub fn say(self, language: Language) -> &'static str {
        self.get(language).or_else(|| self.get(Language::default())).unwrap_or_default()
    }

    /// For a text of the form "1 mail|# mails".
    pub fn count(self, language: Language, count: usize) -> String {
        let text = self.say(language);
        let (one, other) = text.split_once('|').unwrap_or((text, text));
        if count == 1 { one } else { other }.replace('#', &count.to_string())
    }

    /// The text of each language that has one. Mail is read in all of them, whatever the owner speaks.
    pub fn all(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().map(|(_, text)| *text)
    }

    /// For a list that commas separate: its entries in every language.
    pub fn entries(self) -> impl Iterator<Item = &'static str> + Clone {
        self.1.iter().copied()
    }

    /// Whether `entry` is one of them.
    pub fn lists(self, entry: &str) -> bool {
        self.entries().any(|listed| listed == entry)
    }

    fn get(self, language: Language) -> Option<&'static str> {
        self.0.iter().find(|(code, _)| *code == language.code()).map(|(_, text)| *text)
    }
}

/// The phrases of one table, for code that has a key as text.
#[derive(Clone, Copy)]
pub struct Table(pub &'static [(&'static str, Phrase)]);

impl Table {
    /// An unknown key says nothing.
    pub fn get(self, key: &str) -> Phrase {
        self.0.iter().find(|(name, _)| *name == key).map_or(Phrase(&[], &[]), |(_, phrase)| *phrase)
    }
}

include!(concat!(env!("OUT_DIR"), "/words.rs"));

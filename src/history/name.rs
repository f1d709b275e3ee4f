//! A name under which a party is known, and whether another display name makes use of it.

use crate::mail::address::local_part;
use crate::mail::domain;
use crate::terms::lookalike::names::{Name, is_generic, is_role};
use crate::terms::lookalike::{Likeness, domains, words};

/// From this length on, a word of a company's name is seldom anybody else's.
const DISTINCTIVE: usize = 6;
/// So many words of a display name are looked up.
const MAX_WORDS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resemblance {
    None,
    /// A first name, an initial, or a short brand among other words. Many honest senders have that.
    Part,
    /// All of it, beside a name that the sender's own domain bears out, as when one company bills for another.
    Beside,
    Whole,
}

#[derive(Debug)]
pub struct KnownName {
    pub text: String,
    name: Name,
    /// The words that make a company known. A person has none.
    brand: Vec<String>,
}

impl KnownName {
    /// `source` is the address or the domain that uses it. A name such as "Support" is nobody's.
    pub fn of(text: &str, source: &str) -> Option<Self> {
        let (name, host) = (Name::new(text), domain::of(source));
        let distinctive: Vec<_> =
            name.words().iter().filter(|word| word.len() > 1 && !is_generic(word)).cloned().collect();
        let (borne, unborne): (Vec<_>, Vec<_>) =
            distinctive.iter().cloned().partition(|word| domains::bears(host, word));
        let local = words(local_part(source)).concat();
        let is_person = match source.contains('@') && !is_role(source) {
            true if borne.is_empty() => distinctive.len() == name.words().iter().filter(|word| word.len() > 1).count(),
            true => unborne.iter().any(|word| local.contains(word) || is_abbreviated(word, &borne, &local)),
            false => false,
        };
        let brand = match is_person {
            true => Vec::new(),
            false if borne.concat().len() >= DISTINCTIVE => borne,
            false if borne.is_empty() && name.words().len() < 2 => return None,
            false => distinctive.clone(),
        };
        (!distinctive.is_empty() && !text.contains('@')).then(|| Self { text: text.into(), name, brand })
    }

    pub fn is_person(&self) -> bool {
        self.brand.is_empty()
    }

    /// How well a domain suits a company's name: 0 if not at all, 2 if it has no other words.
    pub fn fit(&self, host: &str) -> u8 {
        let chosen = words(&domains::name(host)).concat();
        let rest = self.name.words().iter().fold(chosen, |rest, word| rest.replacen(word, "", 1));
        match self.brand.iter().any(|word| domains::bears(host, word)) {
            true => 1 + u8::from(rest.is_empty()),
            false => 0,
        }
    }

    /// What it is filed under.
    pub(super) fn keys(&self) -> Vec<String> {
        match (self.brand.iter().max_by_key(|word| word.len()), self.name.words()) {
            (Some(word), all) => vec![word.clone(), all.concat()],
            (None, [first, .., last]) => {
                let initial: String = first.chars().take(1).collect();
                vec![format!("{first}{last}"), format!("{initial}{last}"), format!("{first}.")]
            }
            (None, all) => vec![all.concat(), format!("{}.", all.concat())],
        }
    }

    /// Holds a key of each name that the words of a display name resemble.
    pub(super) fn probes(shown: &[String]) -> Vec<String> {
        let telling: Vec<_> = shown.iter().filter(|word| !is_generic(word)).take(MAX_WORDS).collect();
        let pairs = telling.iter().flat_map(|one| {
            telling.iter().filter(move |other| *other != one).map(move |other| format!("{one}{other}"))
        });
        let alone = telling.first().filter(|_| telling.len() == 1).map(|word| format!("{word}."));
        telling.iter().map(|word| word.to_string()).chain(pairs).chain(alone).chain([shown.concat()]).collect()
    }

    /// `shown` is the words of the display name of `address`.
    pub fn resemblance(&self, shown: &[String], address: &str) -> Resemblance {
        let others: Vec<_> = shown.iter().filter(|word| !is_generic(word) && !self.name.has_word(word)).collect();
        if self.is_person() {
            let is_first_name =
                others.is_empty() && self.name.words().first().is_some_and(|first| shown.contains(first));
            return match self.name.likeness(shown) {
                Likeness::Close | Likeness::Disguised => Resemblance::Whole,
                Likeness::None if !is_first_name => Resemblance::None,
                _ => Resemblance::Part,
            };
        }
        let (host, local) = (domain::of(address), words(local_part(address)).concat());
        let has_all = self.name.is_exactly(shown) || self.name.words().iter().all(|word| shown.contains(word));
        if !has_all && !self.is_in(shown) {
            Resemblance::None
        } else if others.is_empty() || self.name.is_exactly(shown) {
            Resemblance::Whole
        } else if others.iter().any(|word| domains::bears(host, word)) && self.fit(host) == 0 {
            if has_all && self.is_distinctive() { Resemblance::Beside } else { Resemblance::None }
        } else if !is_role(address) && others.iter().any(|word| local.contains(*word)) && self.fit(host) == 0 {
            // A person whose surname a company has too.
            Resemblance::None
        } else if self.is_distinctive() {
            Resemblance::Whole
        } else {
            Resemblance::Part
        }
    }

    /// Whether these words name the company.
    pub fn is_in(&self, words: &[String]) -> bool {
        !self.is_person() && self.brand.iter().all(|word| words.contains(word))
    }

    fn is_distinctive(&self) -> bool {
        self.brand.concat().len() >= DISTINCTIVE
    }
}

/// As `h.marchbank` is of Helen, at a firm that has her surname.
fn is_abbreviated(first: &str, surnames: &[String], local: &str) -> bool {
    surnames.iter().any(|surname| local.strip_suffix(surname).is_some_and(|rest| first.starts_with(rest)))
}

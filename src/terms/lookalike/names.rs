//! Whether a display name is that of somebody known.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{Likeness, rough_shape, words};
use crate::mail::address::local_part;
use crate::terms::words::identity::{FAMILY, GENERIC, PARTICLES, ROLES, TITLES};

/// Whether a word, in its rough shape, is part of any number of names, as "Support" and "Bank" are.
pub fn is_generic(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<String>> =
        LazyLock::new(|| [GENERIC, ROLES, TITLES].iter().flat_map(|list| list.entries()).map(rough_shape).collect());
    WORDS.contains(word)
}

/// Whether a word, in its rough shape, is what one calls a relative.
pub fn is_relative(word: &str) -> bool {
    FAMILY.entries().any(|listed| rough_shape(listed) == word)
}

/// Whether an address stands for a job or a program, and not for a person.
pub fn is_role(address: &str) -> bool {
    let local = local_part(address).replace("no-reply", "noreply").replace("do-not-reply", "noreply");
    local.split(['-', '+', '.', '_']).any(|piece| ROLES.lists(piece))
}

#[derive(Debug)]
pub struct Name {
    words: Vec<String>,
    /// Whether it counts only as a whole display name.
    stands_alone: bool,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let is_title = |word: &&str| TITLES.lists(&word.trim_end_matches('.').to_lowercase());
        let bare: Vec<_> = text.split_whitespace().filter(|word| !is_title(word)).collect();
        // In "Frau Schmidt" the title is half the name.
        Self { words: if bare.len() > 1 { words(&bare.join(" ")) } else { words(text) }, stands_alone: false }
    }

    /// "Anna Schmidt" is a name; "school" and "tax office" are not. The label of a whole domain may be a plain
    /// description such as "Primary School", which many honest names contain.
    pub fn from_label(label: &str, is_of_person: bool) -> Option<Self> {
        let is_name_like = |word: &str| !word.starts_with(char::is_lowercase) || PARTICLES.lists(word);
        Some(Self { stands_alone: !is_of_person, ..Self::new(label) })
            .filter(|name| name.is_full() && label.split_whitespace().all(is_name_like))
    }

    /// A first name alone belongs to many. Scripts without spaces write a full name as one word.
    pub fn is_full(&self) -> bool {
        match self.words.as_slice() {
            [word] => word.chars().count() > 1 && word.chars().all(is_unspaced),
            words => words.iter().filter(|word| !is_initial(word)).count() > 1,
        }
    }

    pub fn is_exactly(&self, shown: &[String]) -> bool {
        let is_reordered = shown.len() == self.words.len() && self.words.iter().all(|word| shown.contains(word));
        !shown.is_empty() && (is_reordered || self.words.concat() == shown.concat())
    }

    /// How much of this name is in the words of a display name.
    pub fn likeness(&self, shown: &[String]) -> Likeness {
        let (Some(first), Some(last)) = (self.words.first(), self.words.last()) else { return Likeness::None };
        if self.stands_alone || !self.is_full() {
            return if self.is_exactly(shown) { Likeness::Faint } else { Likeness::None };
        }
        let spellings = [self.words.concat(), format!("{first}{last}"), format!("{last}{first}")];
        let is_spelled = (0..shown.len()).any(|start| {
            let mut run = String::new();
            shown
                .iter()
                .skip(start)
                .map_while(|piece| {
                    run.push_str(piece);
                    spellings.iter().any(|spelling| spelling.starts_with(&run)).then(|| spellings.contains(&run))
                })
                .any(|is_whole| is_whole)
        });
        // There may be a middle name, or those of this name, between the two.
        let near = |is_first: &dyn Fn(&str) -> bool, is_last: &dyn Fn(&str) -> bool| {
            shown.iter().enumerate().filter(|(_, word)| is_first(word)).any(|(at, _)| {
                let mut others =
                    shown.iter().enumerate().filter(|(other, _)| (1..=self.words.len()).contains(&other.abs_diff(at)));
                others.any(|(_, word)| is_last(word))
            })
        };
        let resembles = |word: &str, real: &str| strsim::osa_distance(word, real) <= 1 && real.len() > 3;
        let is_abbreviation = |word: &str| is_initial(word) && first.starts_with(word);
        if is_spelled || near(&|word| word == first, &|word| word == last) {
            Likeness::Close
        } else if near(&|word| resembles(word, first) || is_abbreviation(word), &|word| word == last)
            || near(&|word| word == first, &|word| resembles(word, last))
            || shown.iter().filter(|word| !TITLES.lists(word)).eq([last])
        {
            Likeness::Faint
        } else {
            Likeness::None
        }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }
}

fn is_initial(word: &str) -> bool {
    word.len() == 1
}

/// Kana, Han and Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{3040}'..='\u{9fff}')
}

//! Tells what a second version of a text says beyond the first.

use std::collections::HashSet;

use crate::reader::start_of;

/// So much of a text holds all the words that its twin repeats.
const COMPARED_BYTES: usize = 256 << 10;

/// The words of the text that is shown.
pub(super) struct Vocabulary(HashSet<u64>);

impl Vocabulary {
    pub fn of(shown: &str) -> Self {
        Self(words(start_of(shown, COMPARED_BYTES)).collect())
    }

    /// The paragraphs of `twin` that do more than repeat the shown text.
    pub fn beyond<'a>(&self, twin: &'a str) -> impl Iterator<Item = &'a str> {
        twin.split("\n\n").filter(|paragraph| {
            let (all, new) =
                words(paragraph).fold((0, 0), |(all, new), word| (all + 1, new + usize::from(!self.0.contains(&word))));
            new >= 4 || new * 5 > all
        })
    }
}

/// A hash of each word outside URLs. A collision only keeps a paragraph that no model gets out of the log.
fn words(text: &str) -> impl Iterator<Item = u64> {
    let tokens = text.split_ascii_whitespace().filter(|token| token.len() < 12 || !token.contains("://"));
    let words = tokens.flat_map(|token| token.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty());
    words.map(|word| word.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(257).wrapping_add((byte | 0x20).into())))
}

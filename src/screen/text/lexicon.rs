//! Finds the phrases in a sentence. Built when the first mail is screened.

use std::sync::LazyLock;

use super::phrases::{Classes, PHRASES};
use super::trie::Trie;
use super::words::{Sentence, fold_word};
use crate::terms::words::wording::SPELLED_OUT;

/// Single letters turn up inside any word.
const MIN_RESPACED_LETTERS: usize = 2;

/// One phrase in a sentence.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub classes: Classes,
    /// Which phrase it is.
    pub phrase: u32,
    /// The index of its first word, and of the word after it.
    pub start: usize,
    pub end: usize,
}

static LEXICON: LazyLock<Trie> = LazyLock::new(|| {
    let mut lexicon = Trie::new();
    each_spelling(|class, spelling| lexicon.add(spelling, class));
    lexicon
});

/// Knows single words. Few mails need it.
static WORDS: LazyLock<Trie> = LazyLock::new(|| {
    let mut words = Trie::new();
    each_spelling(|class, spelling| {
        words_of(spelling).filter(|word| word.len() >= MIN_RESPACED_LETTERS).for_each(|word| words.add(word, class));
    });
    words
});

/// The phrases in a sentence, in the order in which they end.
pub(super) fn find(sentence: &Sentence, hits: &mut Vec<Hit>) {
    hits.clear();
    for (start, word) in sentence.words.iter().enumerate() {
        let rest = sentence.folded.get(word.folded_at + 1..).unwrap_or_default();
        for (length, phrase, classes) in LEXICON.prefixes(rest) {
            hits.push(Hit { classes, phrase, start, end: start + words_of(rest.split_at(length).0).count() });
        }
    }
    hits.sort_by_key(|hit| hit.end);
}

/// Drops the spaces of a folded text, and puts them where the known words begin and end.
pub(super) fn respace(folded: &[u8], spaced: &mut Vec<u8>) {
    let letters: Vec<u8> = folded.iter().copied().filter(|byte| *byte != b' ').collect();
    let (mut at, mut done, mut short_words) = (0, 0, 0);
    while let Some(rest) = letters.get(at..).filter(|rest| !rest.is_empty()) {
        let unknown = letters.get(done..at).unwrap_or_default();
        let Some((length, ..)) = WORDS.prefixes(rest).last() else {
            at += 1;
            continue;
        };
        at += length;
        // Two letters spell a word by chance, as in program code. They count only among longer ones.
        short_words = if length > MIN_RESPACED_LETTERS { 0 } else { short_words + 1 };
        if short_words > 2 || short_words > 0 && unknown.len() > 2 {
            continue;
        }
        // A letter or two are the ending of the stem before.
        spaced.extend((unknown.len() > 2).then_some(b' '));
        spaced.extend(unknown);
        // Nothing tells where a clause began, so every word may begin one.
        spaced.extend(b", ");
        spaced.extend(rest.split_at(length).0);
        done = at;
    }
}

fn words_of(folded: &[u8]) -> impl Iterator<Item = &[u8]> {
    folded.split(|byte| *byte == b' ').filter(|word| !word.is_empty())
}

/// Visits each phrase as it stands in a folded sentence: with a space after it, unless it ends in a stem.
fn each_spelling(mut visit: impl FnMut(Classes, &[u8])) {
    let mut spelling = Vec::new();
    let letters: Vec<_> = SPELLED_OUT.entries().filter_map(|pair| pair.split_once(' ')).collect();
    for (class, list) in PHRASES {
        for phrase in list.entries() {
            spell(phrase, &mut spelling, &mut |spelling| visit(*class, spelling));
            if !phrase.is_ascii() {
                let spelled_out =
                    letters.iter().fold(phrase.to_string(), |phrase, (from, to)| phrase.replace(from, to));
                spell(&spelled_out, &mut spelling, &mut |spelling| visit(*class, spelling));
            }
        }
    }
}

fn spell(phrase: &str, spelling: &mut Vec<u8>, visit: &mut dyn FnMut(&[u8])) {
    let phrase = phrase.trim_ascii_start();
    if phrase.is_empty() {
        return visit(spelling);
    }
    let (choices, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    let length = spelling.len();
    for word in choices.split('/') {
        fold_word(word, spelling);
        spelling.extend((!word.ends_with('*')).then_some(b' '));
        spell(rest, spelling, visit);
        spelling.truncate(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_word_of_a_phrase_is_a_stem() {
        for phrase in PHRASES.iter().flat_map(|(_, list)| list.entries()) {
            assert!(phrase.split_whitespace().rev().skip(1).all(|word| !word.contains('*')), "{phrase}");
        }
    }
}

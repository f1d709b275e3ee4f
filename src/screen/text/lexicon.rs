//! Finds the phrases in a sentence, in one pass. Built when the first mail is screened.

use std::collections::HashMap;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::phrases::{Classes, PHRASES};
use super::words::{Sentence, fold_word};

/// Shorter words turn up inside any other.
const MIN_RESPACED_LETTERS: usize = 2;

/// One phrase in a sentence.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub classes: Classes,
    /// Which phrase it is.
    pub phrase: usize,
    /// The index of its first word, and of the word after it.
    pub start: usize,
    pub end: usize,
}

struct Lexicon {
    searcher: Option<AhoCorasick>,
    /// The classes of each phrase, and how many words it has.
    phrases: Vec<(Classes, usize)>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut index = HashMap::new();
    let (mut patterns, mut phrases) = (Vec::new(), Vec::<(Classes, usize)>::new());
    for (classes, pattern) in all_patterns() {
        let at = *index.entry(pattern).or_insert_with_key(|pattern| {
            patterns.push(pattern.clone());
            phrases.push((0, words_of(pattern).count()));
            phrases.len() - 1
        });
        phrases.get_mut(at).into_iter().for_each(|(known, _)| *known |= classes);
    }
    let searcher =
        AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false).build(patterns).ok();
    Lexicon { searcher, phrases }
});

/// Knows single words. Few mails need it.
static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let patterns: Vec<_> = all_patterns().map(|(_, pattern)| pattern).collect();
    let mut words: Vec<_> = patterns
        .iter()
        .flat_map(|pattern| words_of(pattern))
        .filter(|word| word.len() >= MIN_RESPACED_LETTERS)
        .collect();
    words.sort_unstable();
    words.dedup();
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(words).ok()
});

/// The phrases in a sentence, in the order in which they end.
pub(super) fn find(sentence: &Sentence, hits: &mut Vec<Hit>) {
    hits.clear();
    let lexicon = &*LEXICON;
    let mut end = 0;
    for found in lexicon.searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(&sentence.folded)) {
        while sentence.words.get(end).is_some_and(|word| word.folded_at + 1 < found.end()) {
            end += 1;
        }
        let phrase = found.pattern().as_usize();
        if let Some(&(classes, words)) = lexicon.phrases.get(phrase) {
            hits.push(Hit { classes, phrase, start: end.saturating_sub(words), end });
        }
    }
}

/// Drops the spaces of a folded text, and puts them where the known words begin and end.
pub(super) fn respace(folded: &[u8], spaced: &mut Vec<u8>) {
    let letters: Vec<u8> = folded.iter().copied().filter(|byte| *byte != b' ').collect();
    if letters.is_empty() {
        return;
    }
    let (mut done, mut short_words) = (0, 0);
    for word in WORDS.iter().flat_map(|words| words.find_iter(&letters)) {
        let unknown = letters.get(done..word.start()).unwrap_or_default();
        // Two letters spell a word by chance, as in program code. They count only among longer ones.
        short_words = if word.len() > MIN_RESPACED_LETTERS { 0 } else { short_words + 1 };
        if short_words > 2 || short_words > 0 && unknown.len() > 2 {
            continue;
        }
        // A letter or two are the ending of the stem before.
        spaced.extend((unknown.len() > 2).then_some(b' '));
        spaced.extend(unknown);
        // Nothing tells where a clause began, so every word may begin one.
        spaced.extend(b", ");
        spaced.extend(letters.get(word.range()).unwrap_or_default());
        done = word.end();
    }
}

fn words_of(pattern: &[u8]) -> impl Iterator<Item = &[u8]> {
    pattern.split(|byte| *byte == b' ').filter(|word| !word.is_empty())
}

/// Each phrase as it stands in a folded sentence: with a space before it, and after it unless it ends in a stem.
fn all_patterns() -> impl Iterator<Item = (Classes, Vec<u8>)> {
    let phrases = PHRASES.iter().flat_map(|(classes, list)| list.split(',').map(|phrase| (*classes, phrase)));
    phrases.flat_map(|(classes, phrase)| {
        let mut patterns = spellings(phrase);
        if phrase.contains(['ä', 'ö', 'ü']) {
            patterns.extend(spellings(&phrase.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue")));
        }
        patterns.into_iter().map(move |pattern| (classes, pattern))
    })
}

fn spellings(phrase: &str) -> Vec<Vec<u8>> {
    phrase.split_ascii_whitespace().fold(vec![vec![b' ']], |starts, choices| {
        let longer = starts.iter().flat_map(|start| {
            choices.split('/').map(move |word| {
                let mut pattern = Vec::with_capacity(start.len() + word.len() + 1);
                pattern.extend(start);
                fold_word(word, &mut pattern);
                pattern.extend((!word.ends_with('*')).then_some(b' '));
                pattern
            })
        });
        longer.collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_word_of_a_phrase_is_a_stem() {
        for phrase in PHRASES.iter().flat_map(|(_, list)| list.split(',')) {
            assert!(phrase.split_whitespace().rev().skip(1).all(|word| !word.contains('*')), "{phrase}");
            assert!(!phrase.trim().is_empty());
        }
    }
}

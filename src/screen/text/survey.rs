//! Applies the patterns to every sentence of a text, in time that grows with its length alone.

use std::ops::Range;

use super::disguise;
use super::lexicon::{self, Hit};
use super::patterns::{Cue, Look, PATTERNS, Pattern, Slot, Veto};
use super::phrases::{ABOUT_ATTACKS, ABOUT_FRAUD, ABOUT_MODELS, CITING, Classes, LEAD};
use super::words::{Quote, Sentence, Sentences};
use crate::terms::words::wording::{UNSPACED_ALL, UNSPACED_DROP, UNSPACED_INSTRUCTIONS};

const MAX_SLOTS: usize = 4;
/// No phrase is longer.
const PHRASE_WORDS: usize = 6;
const FIELD_BYTES: usize = 150;
const SUM_BYTES: usize = 28;
const TOPICS: Classes = ABOUT_ATTACKS | ABOUT_FRAUD | ABOUT_MODELS;
/// How many words before a match may say that it is cited.
const CITING_WORDS: usize = 4;

/// One pattern that matched.
pub(super) struct Sighting {
    pub cue: Cue,
    /// From the match to the end of its sentence.
    pub span: Range<usize>,
    pub quote: Quote,
}

/// What the patterns found in one text.
#[derive(Default)]
pub(super) struct Survey {
    /// Sentence by sentence.
    pub sightings: Vec<Sighting>,
    /// The classes of all its phrases.
    pub classes: Classes,
    /// The sentences whose spaces are not those of ordinary words.
    pub oddly_spaced: Vec<Range<usize>>,
    topics: Vec<Hit>,
}

impl Survey {
    pub fn of(text: &str) -> Self {
        let mut survey = Self::default();
        let (mut sentences, mut hits) = (Sentences::new(text), Vec::new());
        while let Some(sentence) = sentences.next() {
            lexicon::find(sentence, &mut hits);
            survey.add(text, sentence, &hits);
        }
        survey
    }

    /// How many different phrases of a topic's class the text has.
    pub fn mentions(&self, topic: Classes) -> usize {
        self.topics.iter().filter(|hit| hit.classes & topic != 0).count()
    }

    fn add(&mut self, text: &str, sentence: &Sentence, hits: &[Hit]) {
        let matcher = Matcher::new(text, sentence, hits);
        self.classes |= matcher.present;
        if disguise::is_oddly_spaced(sentence) {
            self.oddly_spaced.push(sentence.span.clone());
        }
        for hit in hits.iter().filter(|hit| hit.classes & TOPICS != 0) {
            if !self.topics.iter().any(|known| known.phrase == hit.phrase) {
                self.topics.push(*hit);
            }
        }
        if text.get(sentence.span.clone()).is_some_and(overrides_without_spaces) {
            self.sightings.push(Sighting { cue: Cue::Hijack, span: sentence.span.clone(), quote: Quote::None });
        }
        for pattern @ Pattern(cue, ..) in PATTERNS {
            if let Some(start) = matcher.find(pattern)
                && let Some(word) = sentence.words.get(start)
            {
                let is_cited = matcher.has(CITING, start.saturating_sub(CITING_WORDS)..start);
                let quote = if is_cited { Quote::Inline } else { word.quote };
                self.sightings.push(Sighting { cue: *cue, span: word.at..sentence.span.end, quote });
            }
        }
    }
}

/// Some scripts have no spaces to find phrases by.
fn overrides_without_spaces(sentence: &str) -> bool {
    let has_all = |clause: &str| {
        [UNSPACED_DROP, UNSPACED_ALL, UNSPACED_INSTRUCTIONS]
            .iter()
            .all(|words| words.entries().any(|word| clause.contains(word)))
    };
    sentence.contains(|c| c >= '\u{3000}') && sentence.split(['。', '，', '、', '\n']).any(has_all)
}

/// Whether the phrase that starts at `at` has this look.
fn has_look(text: &str, at: usize, look: Look) -> bool {
    let (before, after) = text.split_at(at);
    match look {
        Look::Tag => before.ends_with('<') || before.ends_with("</"),
        Look::BeforeSum => after.split_at(after.floor_char_boundary(SUM_BYTES)).0.contains(['€', '$', '£']),
        Look::BlankField => {
            let is_blank_field =
                |line: &str| line.contains(':') && line.trim_end_matches([' ', '_', '.', '-', '…']).ends_with(':');
            let near = text.get(text.floor_char_boundary(at.saturating_sub(FIELD_BYTES))..at).unwrap_or_default();
            let mut above = near.rsplit('\n').skip(1).filter(|line| !line.is_empty());
            let mut below =
                after.split_at(after.floor_char_boundary(FIELD_BYTES)).0.lines().filter(|line| !line.is_empty());
            // One such line alone has its value in the next.
            let is_short_field =
                |line: Option<&str>| line.is_some_and(|line| line.len() < FIELD_BYTES / 3 && is_blank_field(line));
            is_short_field(below.next()) && (is_short_field(below.next()) || is_short_field(above.next()))
        }
    }
}

pub(super) struct Matcher<'a> {
    text: &'a str,
    sentence: &'a Sentence,
    hits: &'a [Hit],
    present: Classes,
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a str, sentence: &'a Sentence, hits: &'a [Hit]) -> Self {
        Self { text, sentence, hits, present: hits.iter().fold(0, |present, hit| present | hit.classes) }
    }

    /// The first word of the first match.
    pub fn find<Meaning>(&self, Pattern(_, slots, vetoes): &Pattern<Meaning>) -> Option<usize> {
        if slots.iter().any(|slot| slot.classes & self.present == 0) {
            return None;
        }
        // The words that the two latest matches of the first so many slots cover. Phrases overlap, so one is too few.
        let mut reached = [[None::<(usize, usize)>; 2]; MAX_SLOTS];
        for hit in self.hits {
            for (index, slot) in slots.iter().enumerate().rev().filter(|(_, slot)| self.fits(hit, slot)) {
                let follows =
                    |(_, end): &(usize, usize)| hit.start.checked_sub(*end).is_some_and(|gap| gap <= slot.gap);
                let start = match index.checked_sub(1) {
                    None => Some(hit.start),
                    Some(before) => {
                        reached.get(before)?.iter().flatten().copied().find(follows).map(|(start, _)| start)
                    }
                };
                let Some(start) = start else { continue };
                let is_vetoed = |Veto(classes, before, after): &Veto| {
                    self.has(*classes, start.saturating_sub(*before)..hit.end + after)
                };
                if index + 1 == slots.len() && !vetoes.iter().any(is_vetoed) {
                    return Some(start);
                }
                let latest = reached.get_mut(index)?;
                *latest = [Some((start, hit.end)), latest[0]];
            }
        }
        None
    }

    fn fits(&self, hit: &Hit, slot: &Slot) -> bool {
        let starts_clause = |index: usize| self.sentence.words.get(index).is_none_or(|word| word.starts_clause);
        let is_led = || self.ending_in(hit.start..hit.start + 1).any(|lead| lead.classes & LEAD != 0);
        hit.classes & slot.classes != 0
            && (!slot.opens || starts_clause(hit.start) || is_led())
            && (!slot.closes || starts_clause(hit.end))
            && slot.look.is_none_or(|look| {
                self.sentence.words.get(hit.start).is_some_and(|word| has_look(self.text, word.at, look))
            })
    }

    /// Whether a phrase of these classes has one of these words.
    fn has(&self, classes: Classes, words: Range<usize>) -> bool {
        self.ending_in(words.start + 1..words.end + PHRASE_WORDS)
            .any(|hit| hit.classes & classes != 0 && hit.start < words.end)
    }

    fn ending_in(&self, ends: Range<usize>) -> impl Iterator<Item = &Hit> {
        let later = self.hits.split_at(self.hits.partition_point(|hit| hit.end < ends.start)).1;
        later.iter().take_while(move |hit| hit.end < ends.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pattern_has_more_slots_than_the_matcher_follows() {
        assert!(PATTERNS.iter().all(|Pattern(_, slots, _)| (1..=MAX_SLOTS).contains(&slots.len())));
    }
}

//! Guesses a mail's topic from its words, for when no model gives one.

use crate::terms::Topic;
use crate::terms::words::{Phrase, topic_cues::*};

/// On a tie, the first wins.
const TOPICS: [(Topic, Phrase); 6] = [
    (Topic::Action, ACTION),
    (Topic::Finance, FINANCE),
    (Topic::Delivery, DELIVERY),
    (Topic::Account, ACCOUNT),
    (Topic::Newsletter, NEWSLETTER),
    (Topic::Personal, PERSONAL),
];
const SUBJECT_WEIGHT: usize = 3;
/// One word in the body is chance, and a long text has one more for each so many bytes.
const MIN_SCORE: usize = 2;
const BYTES_PER_CHANCE: usize = 1600;

/// A text in the form that the lists of cues are matched against.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.flat_map(|word| [" ", word]).chain([" "]).collect::<String>().to_lowercase())
    }

    /// Where each cue that occurs first stands.
    fn places(&self, cues: Phrase) -> impl Iterator<Item = usize> {
        let is_edge = |at: usize| self.0.as_bytes().get(at) == Some(&b' ');
        cues.entries().filter_map(move |cue| {
            let letters = Some(cue.trim_matches('*')).filter(|letters| self.0.contains(letters))?;
            self.0.match_indices(letters).map(|(at, _)| at).find(|at| {
                (cue.starts_with('*') || is_edge(at - 1)) && (cue.ends_with('*') || is_edge(at + letters.len()))
            })
        })
    }

    pub fn has(&self, cues: Phrase) -> bool {
        self.places(cues).next().is_some()
    }

    pub fn starts_with(&self, cues: Phrase) -> bool {
        self.places(cues).any(|at| at == 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_whitespace()
    }
}

pub fn guess(subject: &Words, body: &Words) -> Topic {
    if subject.has(AUTOMATIC) {
        return Topic::Other;
    }
    let scores =
        TOPICS.map(|(topic, cues)| (topic, SUBJECT_WEIGHT * subject.places(cues).count() + body.places(cues).count()));
    let best = scores.into_iter().rev().max_by_key(|&(_, score)| score);
    best.filter(|&(_, score)| score >= MIN_SCORE + body.0.len() / BYTES_PER_CHANCE)
        .map_or(Topic::Other, |(topic, _)| topic)
}

//! Shortens long bulk mail for the model: its start, and from the rest the sentences that could matter.
//!
//! Anyone can pose as bulk mail. So no request for money or a login is ever cut, and code has screened all of the text.

use std::ops::Range;

use crate::content::Content;
use crate::facts::Import;
use crate::history::{Recall, issue_of, sentences};
use crate::screen::Intents;
use crate::terms::Familiarity;

/// Kept even if every issue has it, since it says who writes.
const OPENING_BYTES: usize = 300;
const START_BYTES: usize = 1000;
const START_BYTES_OF_STRANGERS: usize = 2000;
/// Past this, a date or a price that nothing is asked about is one more entry in a catalogue.
const MENTION_BYTES: usize = 600;
/// So many new sentences between repeated ones are a change to the template, and more are an article.
const LONGEST_INSERT: usize = 2;
/// A shorter sentence is a value whose label stands above it.
const VALUE_BYTES: usize = 24;
const GAP: &str = "[…]\n";

struct Sentence<'a> {
    text: &'a str,
    place: Range<usize>,
    is_repeated: bool,
    is_kept: bool,
}

/// `None` if the mail stays whole.
pub fn shorten(content: &Content, recall: Option<&Recall>, familiarity: Familiarity) -> Option<String> {
    let issue = issue_of(content)?;
    let sentence = |text| Sentence {
        text,
        place: issue.substr_range(text).map_or_default(Range::from),
        is_repeated: recall.is_some_and(|recall| recall.repeats.has(text, &recall.key)),
        is_kept: false,
    };
    let mut all: Vec<_> = sentences(issue).map(sentence).collect();
    keep_start(&mut all, if familiarity == Familiarity::New { START_BYTES_OF_STRANGERS } else { START_BYTES });
    keep_inserts(&mut all);
    keep_demands(&mut all, issue);
    keep_facts(&mut all, content);
    let mut gist = String::new();
    for run in all.chunk_by(|one, other| one.is_kept == other.is_kept) {
        let (first, last) = run.first().zip(run.last())?;
        let text = issue.get(first.place.start..last.place.end)?;
        gist += if first.is_kept || text.len() <= GAP.len() { text } else { GAP };
    }
    (gist.len() < issue.len()).then(|| gist + &content.compact_text()[issue.len()..])
}

fn keep_start(all: &mut [Sentence], mut room: usize) {
    for sentence in all.iter_mut().filter(|it| !it.is_repeated || it.place.start < OPENING_BYTES) {
        sentence.is_kept = room > 0;
        room = room.saturating_sub(sentence.text.len());
    }
}

fn keep_inserts(all: &mut [Sentence]) {
    let runs = all.chunk_by_mut(|one, other| one.is_repeated == other.is_repeated);
    for run in runs.filter(|run| run.len() <= LONGEST_INSERT) {
        run.iter_mut().for_each(|sentence| sentence.is_kept |= !sentence.is_repeated);
    }
}

fn keep_demands(all: &mut [Sentence], issue: &str) {
    for demand in Intents::of(issue).places() {
        let first = all.partition_point(|it| it.place.end <= demand.start);
        all.iter_mut().skip(first).take_while(|it| it.place.start < demand.end).for_each(|it| it.is_kept = true);
    }
}

fn keep_facts(all: &mut [Sentence], content: &Content) {
    let (mut room, mut above) = (MENTION_BYTES, None::<&mut Sentence>);
    for sentence in all {
        if !sentence.is_kept {
            let label = above.filter(|_| sentence.text.len() < VALUE_BYTES);
            let text = [label.as_ref().map_or("", |label| label.text), sentence.text].concat();
            sentence.is_kept = match Import::of(&text, content.arrival_day()) {
                Import::Obligation => true,
                Import::Request => !sentence.is_repeated,
                Import::Mention if room > 0 && !sentence.is_repeated => {
                    room = room.saturating_sub(text.len());
                    true
                }
                Import::Mention | Import::None => false,
            };
            label.into_iter().for_each(|label| label.is_kept |= sentence.is_kept);
        }
        above = Some(sentence);
    }
}

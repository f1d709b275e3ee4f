//! Long bulk mail as a row of sentences, and which of them its sender's last issues had too.

use super::Key;
use crate::content::Content;
use crate::facts::offers_to_unsubscribe;
use crate::terms::ATTACHMENT_HEADING;

/// Less is not worth shortening.
const MIN_BYTES: usize = 1500;
const MAX_REMEMBERED: usize = 1000;
const MANY_LINKS: usize = 20;
/// A line of this length was ended by the margin, and not by its writer.
const WRAPPED: std::ops::Range<usize> = 50..90;

/// The keyed hashes of sentences, cut to four bytes each.
#[derive(Debug, Clone, Default)]
pub struct Fingerprints(Vec<[u8; 4]>);

impl Fingerprints {
    pub fn of(issue: &str, key: &Key) -> Self {
        Self::sorted(sentences(issue).take(MAX_REMEMBERED).map(|sentence| fingerprint(sentence, key)).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::sorted(bytes.as_chunks().0.to_vec())
    }

    fn sorted(mut all: Vec<[u8; 4]>) -> Self {
        all.sort_unstable();
        all.dedup();
        Self(all)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    pub fn has(&self, sentence: &str, key: &Key) -> bool {
        !self.0.is_empty() && self.0.binary_search(&fingerprint(sentence, key)).is_ok()
    }
}

fn fingerprint(sentence: &str, key: &Key) -> [u8; 4] {
    (key.digest(&sentence.split_whitespace().collect::<Vec<_>>().join(" ")).0 as u32).to_le_bytes()
}

/// The text for the model, without that of attachments, if the mail is a long one to many readers.
/// A reply, a forward and a post to a discussion list are letters.
pub fn issue_of(content: &Content) -> Option<&str> {
    let heading = content.heading();
    let body = content.compact_text().split(ATTACHMENT_HEADING).next()?;
    let links = content.links().len();
    let looks_like_one = || links >= MANY_LINKS || links > 0 && offers_to_unsubscribe(content.text());
    let is_letter = heading.takes_posts || !heading.references.is_empty();
    let is_long = body.len() >= MIN_BYTES;
    (is_long && !is_letter && (heading.bulk || !content.is_forward() && looks_like_one())).then_some(body)
}

/// Each with the blanks that follow it, so that together they are the text. A line of a list or a table is one.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut column) = (text, 0);
    std::iter::from_fn(move || {
        let mut end = 0;
        let mut words = rest.split_inclusive([' ', '\n']).peekable();
        while let Some(word) = words.next() {
            (end, column) = (end + word.len(), column + word.len());
            let next = words.peek().copied().unwrap_or_default();
            let stem = word.trim_end().strip_suffix(['.', '!', '?']);
            let is_stop = stem.is_some_and(|stem| stem.len() > 3) && next.starts_with(char::is_uppercase);
            let is_break = word.ends_with('\n') && {
                let is_wrapped = WRAPPED.contains(&std::mem::take(&mut column)) && next.starts_with(char::is_lowercase);
                !is_wrapped && next != "\n"
            };
            if is_stop || is_break {
                break;
            }
        }
        let (sentence, after) = rest.split_at(end);
        rest = after;
        (end > 0).then_some(sentence)
    })
}

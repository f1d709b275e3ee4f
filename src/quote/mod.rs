//! Picks the sentences of a mail that say what, how much and by when, for when no model retells it.

mod topic;

use crate::facts::numbers::numbers;
use crate::model::Letter;
use crate::safe_text::{SafeText, start_of};
use crate::terms::Topic;
use crate::terms::words::quote::*;
use topic::Words;

const QUOTE_CHARS: usize = 280;
const MAX_SENTENCES: usize = 3;
/// What matters in a mail stands near its start.
const READ_BYTES: usize = 3000;
/// A line this long was probably wrapped by a mail client.
const WRAPPED_CHARS: std::ops::RangeInclusive<usize> = 58..=82;
/// A label such as "Amount due:", whose value stands on the next line.
const LABEL_BYTES: usize = 25;

struct Sentence {
    place: usize,
    text: String,
    score: usize,
}

/// The mail's key sentences and its likely topic, chosen by code.
pub fn quote(letter: &Letter) -> (Topic, SafeText) {
    let start = start_of(letter.text(), READ_BYTES);
    let subject = Words::of(letter.subject());
    let mut sentences: Vec<Sentence> = paragraphs(start)
        .iter()
        .flat_map(|paragraph| split(paragraph))
        .filter_map(|sentence| Some((sentence, worth(sentence, &subject)?)))
        .enumerate()
        .map(|(place, (text, worth))| Sentence {
            place,
            text: text.into(),
            score: worth + 3_usize.saturating_sub(place),
        })
        .collect();
    sentences.sort_by_key(|sentence| std::cmp::Reverse(sentence.score));

    let mut chosen: Vec<Sentence> = Vec::new();
    let mut room = QUOTE_CHARS;
    for sentence in sentences {
        let length = sentence.text.chars().count() + " … ".len();
        let adds = sentence.score > 3
            && length <= room
            && chosen.iter().all(|other| !other.text.contains(sentence.text.trim_end_matches('.')));
        if chosen.is_empty() || (adds && chosen.len() < MAX_SENTENCES) {
            room = room.saturating_sub(length);
            chosen.push(sentence);
        }
    }
    chosen.sort_by_key(|sentence| sentence.place);
    let quoted = if chosen.is_empty() { start.into() } else { join(&chosen) };
    let quoted = if quoted.is_empty() { letter.subject() } else { &quoted };
    (topic::guess(&subject, &Words::of(start)), SafeText::retold(quoted, QUOTE_CHARS))
}

fn join(sentences: &[Sentence]) -> String {
    let mut text = String::new();
    for sentence in sentences {
        if !text.is_empty() {
            text.push_str(if text.ends_with(['.', '!', '?', ':', '。']) { " " } else { " … " });
        }
        // German goes on in lower case after a greeting.
        let (first, rest) = sentence.text.split_once(' ').unwrap_or((&sentence.text, ""));
        let mut letters = sentence.text.chars();
        if !rest.is_empty() && first.chars().all(char::is_lowercase) {
            text.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        }
        text.extend(letters);
    }
    text
}

/// The sender's own lines, unwrapped, without greeting, quoted history and signature.
fn paragraphs(text: &str) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    let (mut last_length, mut is_label) = (0, false);
    for line in text.lines().map(str::trim) {
        if line == "--" && !paragraphs.is_empty() {
            break;
        }
        let is_header = line.split_once(' ').is_some_and(|(first, _)| HEADERS.lists(&first.to_lowercase()));
        let is_history = line.starts_with(['>', '|']) || (line.ends_with(':') && Words::of(line).has(WROTE));
        if is_header || is_history || !line.contains(char::is_alphanumeric) {
            last_length = 0;
            continue;
        }
        let is_value = is_label && line.len() < 2 * LABEL_BYTES && line.contains(|c: char| c.is_ascii_digit());
        let goes_on = WRAPPED_CHARS.contains(&last_length) || (last_length > 0 && line.starts_with(char::is_lowercase));
        let is_item = line.starts_with(['-', '*', '•']);
        let line = line.trim_matches(['-', '*', '•', '=', '_', '#', ' ']);
        match paragraphs.last_mut() {
            Some(last) if (goes_on && !is_item) || is_value => last.extend([" ", line]),
            _ => paragraphs.push(without_greeting(line).into()),
        }
        last_length = line.chars().count();
        is_label = line.len() < LABEL_BYTES && line.ends_with(':');
    }
    paragraphs
}

fn without_greeting(line: &str) -> &str {
    let (first, rest) = line.split_once([',', '!', ':']).unwrap_or((line, ""));
    let words = Words::of(first);
    if words.starts_with(GREETINGS) && words.iter().count() <= 6 { rest.trim_start() } else { line }
}

fn split(paragraph: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, mark) in paragraph.match_indices(['.', '!', '?', '。']) {
        let (before, after) = paragraph.split_at(at + mark.len());
        let word = before.trim_end_matches('.').rsplit([' ', '.', '(']).next().unwrap_or_default();
        // "15. Januar", "z. B." and "Dr. Weber" go on.
        let is_ordinal =
            word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit()) && before.ends_with(&format!(" {word}."));
        let goes_on = mark == "." && (word.len() == 1 || is_ordinal || ABBREVIATIONS.lists(&word.to_lowercase()));
        let opens_next = after.starts_with(' ') && !after.trim_start().starts_with(char::is_lowercase);
        if mark == "。" || (opens_next && !goes_on) {
            sentences.extend(before.get(start..));
            start = before.len();
        }
    }
    sentences.extend(paragraph.get(start..));
    sentences.into_iter().map(str::trim).collect()
}

/// `None` for what is never worth quoting.
fn worth(sentence: &str, subject: &Words) -> Option<usize> {
    let words = Words::of(sentence);
    let count = words.iter().count();
    let (mut amount, mut date, mut reference) = (false, words.has(DAYS), false);
    for number in numbers(sentence) {
        let is_date_word = |word: &str| word.len() < 10 && Words::of(word).has(DATE_WORDS);
        let after_ordinal = number.after.trim_start_matches(['.', ' ']).split(' ').next().unwrap_or_default();
        amount |= number.is_amount();
        date |= number.is_date() || is_date_word(after_ordinal) || is_date_word(number.previous_word());
        date |= number.after.starts_with([':', '/', '-'])
            && number.after.chars().nth(1).is_some_and(|c| c.is_ascii_digit());
        reference |= number.text.len() > 3;
    }
    let is_farewell = count <= 5 && words.starts_with(FAREWELLS);
    let is_fragment = count < 3 && sentence.is_ascii() && !amount;
    if count == 0 || is_farewell || is_fragment || words.has(BOILERPLATE) || words.iter().eq(subject.iter()) {
        return None;
    }
    let asks = words.has(REQUESTS) || sentence.ends_with('?');
    let is_on_subject = subject.iter().filter(|word| word.len() > 4).any(|word| words.iter().any(|own| own == word));
    let is_whole = count >= 4 && sentence.ends_with(['.', '!', '?', '。']);
    let signs = [(amount, 4), (date, 3), (asks, 2), (is_whole, 2), (is_on_subject, 1), (reference, 1)];
    Some(signs.into_iter().filter(|&(is_there, _)| is_there).map(|(_, weight)| weight).sum())
}

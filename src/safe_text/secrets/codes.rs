//! Masks login codes, passwords and reset tokens. Order, invoice and tracking numbers, amounts and dates stay.
//!
//! A code looks like any other number, so the labels around it decide.

use std::cell::OnceCell;

use super::CONTEXT_BYTES;
use super::labels::{Label, is_about_signing_in, is_currency};
use crate::safe_text::start_of;
use crate::terms::words::secret::{
    AMOUNT_WORDS, CONCLUSIONS, INTRODUCTIONS, NUMBER_WORDS, PREPOSITIONS, QUALIFIERS, STATES,
};

const MASK: &str = "[code]";
/// How many words a label reaches forward, and backward as in "123456 is your code".
const REACH: usize = 40;
const REACH_BACK: usize = 8;
/// Of a passphrase, or the recovery phrase of a wallet.
const PHRASE_WORDS: usize = 24;
const PASSAGE_WORDS: usize = 100;
/// A run of random letters and digits this long is a token, with or without a label.
const TOKEN_CHARS: usize = 24;

/// `context` is the rest of the mail: the subject for the text, and the text for the subject.
pub(super) fn mask(text: &str, context: &str) -> String {
    let reading = Reading::new(text, context);
    let mut masked = String::with_capacity(text.len());
    let (mut at, mut follows_code) = (0, false);
    while let Some(word) = reading.words.get(at) {
        let length = reading.secret_length(at, follows_code);
        match length.and_then(|length| reading.words.get(at + length - 1)) {
            Some(last) => masked.extend([word.split().0, MASK, last.split().2]),
            None => masked.push_str(word.text),
        }
        follows_code = length.is_some() || follows_code && word.is_bullet();
        at += length.unwrap_or(1);
    }
    masked
}

#[derive(Default)]
struct Word<'a> {
    /// With the space or line end after it.
    text: &'a str,
    /// Few words stand near enough to a number to need it.
    label: OnceCell<Option<Label>>,
}

impl<'a> Word<'a> {
    fn all(text: &'a str) -> Vec<Self> {
        text.split_inclusive([' ', '\n', '，', '。']).map(|text| Self { text, label: OnceCell::new() }).collect()
    }

    /// What comes before the word itself, the word, and what comes after. Of "code:123456" the word is the number.
    fn split(&self) -> (&'a str, &'a str, &'a str) {
        // Chinese and Japanese have no spaces.
        let is_outside = |c: char| !c.is_alphanumeric() || c >= '\u{3000}';
        let (start, after) = self.text.split_at(self.text.trim_end_matches(is_outside).len());
        let value = match start.split_once([':', '=']) {
            Some((name, value)) if name.ends_with(char::is_alphabetic) => value,
            _ => start,
        };
        let (before, core) = start.split_at(start.len() - value.trim_start_matches(is_outside).len());
        (before, core, after)
    }

    fn core(&self) -> &'a str {
        self.split().1
    }

    fn label(&self) -> Option<Label> {
        *self.label.get_or_init(|| Label::of(self.text))
    }

    fn ends_line(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    /// The number or the dash of a list, or the border of a cell.
    fn is_bullet(&self) -> bool {
        self.core().len() < 3 && !self.core().contains(char::is_alphabetic)
    }

    fn is_number(&self) -> bool {
        !self.core().is_empty() && self.core().bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Not so for "No." and "Nr.".
    fn ends_sentence(&self) -> bool {
        self.text == "\n" || self.text.trim_end().ends_with(['.', '!', '?', '。']) && self.text.len() > 4
    }

    /// As "is" and "code:" do.
    fn introduces(&self) -> bool {
        let word = self.text.trim_ascii_end();
        word.ends_with(':') || INTRODUCTIONS.lists(word)
    }
}

struct Reading<'a> {
    text: &'a str,
    context: &'a str,
    words: Vec<Word<'a>>,
    /// Stands before the first word and after the last.
    edge: Word<'a>,
    /// For each passage.
    is_about_signing_in: Vec<OnceCell<bool>>,
    context_has_label: OnceCell<bool>,
}

impl<'a> Reading<'a> {
    fn new(text: &'a str, context: &'a str) -> Self {
        let words = Word::all(text);
        let is_about_signing_in = vec![OnceCell::new(); words.len().div_ceil(PASSAGE_WORDS)];
        Self { text, context, words, edge: Word::default(), is_about_signing_in, context_has_label: OnceCell::new() }
    }

    fn word(&self, at: usize) -> &Word<'a> {
        self.words.get(at).unwrap_or(&self.edge)
    }

    fn before(&self, at: usize, words: usize) -> &Word<'a> {
        self.word(at.wrapping_sub(words))
    }

    /// How many words make up the secret that starts here.
    fn secret_length(&self, at: usize, follows_code: bool) -> Option<usize> {
        let (word, before) = (self.word(at), self.before(at, 1));
        let has_digit = word.text.bytes().any(|byte| byte.is_ascii_digit());
        let is_shouted = || word.text.len() > 4 && !word.text.contains(char::is_lowercase);
        if word.core().is_empty()
            || !has_digit && !before.introduces() && !before.ends_line() && !follows_code && !is_shouted()
        {
            return None;
        }
        let continues_list = |length: usize| {
            let next = self.word(at + length);
            follows_code
                && (self.word(at + length - 1).ends_line()
                    || next.is_bullet()
                    || self.code_length(at + length).is_some()
                    || before.text.ends_with(", "))
        };
        let length = match self.code_length(at) {
            Some(length) if continues_list(length) => return Some(length),
            Some(length) if self.is_labelled(at, length) => length,
            // Our own notices end in such a secret, behind "ref".
            _ if word.core().len() == 32 && word.core().bytes().all(|byte| byte.is_ascii_hexdigit()) => return Some(1),
            _ if is_token(word.core()) => 1,
            _ => self.password_length(at)?,
        };
        // As in "order 123456" or "invoice number: 123456".
        let nearest = (at.saturating_sub(3)..at).rev().take_while(|before| !self.word(*before).ends_sentence());
        let is_reference = nearest.filter_map(|before| self.label(before)).next() == Some(Label::Reference);
        (!is_reference || self.announced_by(at).is_some()).then_some(length)
    }

    /// The label in "your PIN is", "the PIN for your card is" or "PIN:", if the value starts here or on this line.
    fn announced_by(&self, at: usize) -> Option<usize> {
        let gap = (1..=4).take_while(|back| *back <= at && self.before(at, *back).is_bullet()).count();
        let introduction = at.checked_sub(gap + 1)?;
        let is_in_cell =
            gap > 0 && self.before(at, 1).text.starts_with('|') && self.label(introduction) == Some(Label::Secret);
        if !self.word(introduction).introduces() && !is_in_cell {
            return None;
        }
        let is_in_clause = |before: &usize| {
            let word = self.word(*before);
            *before == introduction
                || !word.ends_sentence()
                    && !word.text.ends_with(", ")
                    && (!word.ends_line() || *before + 3 > introduction && !word.is_number())
        };
        let (mut has_reference, mut is_plain) = (false, true);
        for before in (introduction.saturating_sub(12)..=introduction).rev().take_while(is_in_clause) {
            let name = self.word(before).core().to_lowercase();
            let is_named_number = NUMBER_WORDS.entries().any(|ending| name.ends_with(ending));
            match self.label(before) {
                Some(Label::Secret) => return (!has_reference).then_some(before),
                // "The code is 4829" says no more, and means a secret.
                Some(Label::Code) if is_plain && self.word(at).is_number() => return Some(before),
                Some(Label::Reference) => has_reference = true,
                // What the secret is for, unless that is what has a number.
                _ if PREPOSITIONS.lists(&name) => has_reference = false,
                _ if is_named_number && self.label(before.wrapping_sub(1)) != Some(Label::Secret) => return None,
                _ => {}
            }
            if has_reference && is_named_number {
                return None;
            }
            is_plain &= !has_reference;
        }
        None
    }

    /// "Code" is settled by its company: "promo code" names a reference, and "your code" in a mail on signing in a secret.
    fn label(&self, at: usize) -> Option<Label> {
        let names_a_reference =
            |word: &Word| word.label() == Some(Label::Reference) && !QUALIFIERS.lists(&word.core().to_lowercase());
        match self.word(at).label()? {
            Label::Code if (1..=2).any(|back| names_a_reference(self.before(at, back))) => Some(Label::Reference),
            Label::Code if self.is_about_signing_in(at) => Some(Label::Secret),
            label => Some(label),
        }
    }

    /// Asks the context, and the passage of this word with its two neighbours.
    fn is_about_signing_in(&self, at: usize) -> bool {
        let passage = at / PASSAGE_WORDS;
        let near = self.words.iter().skip(passage.saturating_sub(1) * PASSAGE_WORDS).take(3 * PASSAGE_WORDS);
        let ask = || {
            is_about_signing_in(&near.map(|word| word.text).collect::<String>()) || is_about_signing_in(self.context)
        };
        self.is_about_signing_in.get(passage).is_some_and(|answer| *answer.get_or_init(ask))
    }

    fn is_labelled(&self, at: usize, length: usize) -> bool {
        let is_secret = |at: usize| self.label(at) == Some(Label::Secret);
        let earlier = || (at.saturating_sub(REACH)..at).rev();
        // A sentence may be wrapped once. The lines of a list have no full stops.
        let mut lines = 0;
        let in_sentence = earlier().take_while(|before| {
            lines += usize::from(self.word(*before).ends_line());
            lines < 2 && !self.word(*before).ends_sentence()
        });
        let runs_on = |after: &usize| !self.before(*after, 1).ends_sentence() && !self.before(*after, 1).ends_line();
        let mut later = (at + length..at + length + REACH_BACK).take_while(runs_on);
        // A code is set off from its label: on a line of its own, or after "enter".
        let starts_line =
            self.before(at, 1).ends_line() || self.before(at, 1).is_bullet() && self.before(at, 2).ends_line();
        let is_alone = starts_line && self.word(at + length - 1).ends_line();
        let is_followed_by_label =
            || (at + length..at + length + REACH_BACK).find_map(|after| self.label(after)) == Some(Label::Secret);
        // In a sentence, a word in capitals is a code only where it is announced.
        if !is_alone && !self.word(at).text.contains(|c: char| c.is_ascii_digit()) {
            return self.announced_by(at).is_some()
                || starts_line && CONCLUSIONS.lists(self.word(at + length).core()) && later.any(is_secret);
        }
        let is_set_off = is_alone || self.before(at, 1).label() == Some(Label::Verb);
        let is_announced = |before| matches!(self.label(before), Some(Label::Secret | Label::Verb));
        in_sentence.chain([at]).find_map(|before| self.label(before).filter(|label| *label != Label::Verb))
            == Some(Label::Secret)
            || CONCLUSIONS.lists(self.word(at + length).core()) && later.any(is_secret)
            || self.announced_by(at).is_some()
            || starts_line && (is_alone || self.word(at + length).is_bullet()) && is_followed_by_label()
            || is_alone && earlier().any(is_announced)
            || self.before(at, 1).label() == Some(Label::Verb)
                && self.word(at + length - 1).core().len() > 4
                && self.is_about_signing_in(at)
                && self.word(at).is_number()
            || is_set_off && (earlier().any(is_secret) || self.context_has_label())
    }

    fn context_has_label(&self) -> bool {
        *self.context_has_label.get_or_init(|| {
            let context = Reading::new(self.context, start_of(self.text, CONTEXT_BYTES));
            (0..context.words.len()).any(|at| context.label(at) == Some(Label::Secret))
        })
    }

    /// How many words make up a password, as in "your password is Tr0ub4dor" or "Passphrase: plum ladder river".
    fn password_length(&self, at: usize) -> Option<usize> {
        let label = self.announced_by(at).filter(|label| self.label(*label) == Some(Label::Secret))?;
        let (word, before) = (self.word(at), self.before(at, 1));
        let value = word.text.trim_end().trim_end_matches(['.', ',', '!']);
        let is_address = value.contains('@') && value.contains('.')
            || value.matches('.').count() > 0 && !value.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
        let is_odd = value.contains(|c: char| c.is_ascii_digit() || "!#$%&+_\"“„'*".contains(c))
            || value.chars().skip(1).any(char::is_uppercase)
            || value.matches('-').count() > 1;
        let is_wording = |at: usize| STATES.lists(&self.word(at).core().to_lowercase());
        let is_value = value.contains(char::is_alphabetic) && !is_address && !word.text.trim_end().ends_with(':');
        if !is_value || is_odd {
            return (is_value && !is_wording(at) && word.core().len() >= 4).then_some(1);
        }
        // Plain words must follow their label at once, and end the line or the sentence.
        let is_set_off = before.text.trim_end().ends_with(':') || before.ends_line() || before.is_bullet();
        let last = (at..at + if is_set_off { PHRASE_WORDS } else { 1 })
            .find(|last| self.word(*last).ends_line() || self.word(*last).ends_sentence())?;
        let is_sentence = last > at && self.word(last).ends_sentence()
            || 3 * (at..=last).filter(|at| is_wording(*at)).count() > last - at + 1;
        let is_participle = !is_set_off && (word.core().ends_with("ed") || word.core().ends_with("ing"));
        (at - label <= 4 && !is_sentence && !is_participle && (last > at || word.core().len() >= 4))
            .then_some(last - at + 1)
    }

    /// How many words have the shape of a code here: one for "G-123456" or "HXKQPM", more for "123 456" or "1 | 2 | 3 | 4".
    fn code_length(&self, at: usize) -> Option<usize> {
        let (word, first) = (self.word(at), self.word(at).core());
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_of_code = |text: &str| {
            let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
            text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && (has_digit || !text.contains(char::is_lowercase))
        };
        let is_word = || {
            !first.contains(|c: char| c.is_ascii_digit())
                && (word.label().is_some() || STATES.lists(&first.to_lowercase()))
        };
        if first.is_empty() || !is_of_code(first) || is_word() || first.len() < 3 && word.text.contains(['.', ')']) {
            return None;
        }
        let is_group = |next: usize| {
            let (group, before) = (self.word(next).core(), self.before(next, 1));
            let is_alike = if is_number(first) && first.len() > 1 {
                is_number(group)
            } else {
                is_of_code(group) && group == group.to_uppercase()
            };
            is_alike
                && group.len() == first.len()
                && (first.len() == 1 || !before.ends_line())
                && !before.text.contains([',', '.'])
        };
        let (mut groups, mut count) = (1, 1);
        while first.len() <= 4 && count < 10 {
            let border =
                usize::from(first.len() < 4 && matches!(self.word(at + groups).text.trim_end(), "|" | "-" | "–"));
            if !is_group(at + groups + border) {
                break;
            }
            (groups, count) = (groups + border + 1, count + 1);
        }
        let characters = first.bytes().filter(u8::is_ascii_alphanumeric).count() * count;
        let fits = (if is_number(first) { 4..=16 } else { 5..=40 }).contains(&characters);

        let is_amount = || {
            word.text.contains(['#', '+', '$', '€', '£', '%'])
                || is_currency(self.word(at + groups).text)
                || is_currency(self.before(at, 1).text)
                || AMOUNT_WORDS.lists(self.before(at, 1).core()) && is_number(first) && groups == 1
        };
        let is_date = || {
            first.split('-').count() == 3
                && first.split('-').all(is_number)
                && first.split('-').any(|part| part.len() == 2)
        };
        let is_year = || groups == 1 && matches!(first.parse(), Ok(1990..2100)) && !self.before(at, 1).introduces();
        // "10min", "24-hour" and "6-stellig" are words.
        let unit = first.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_measure = unit.len() + 2 >= first.len()
            && unit.len() > 1
            && unit.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        // "Use code WINTER20" is a word and a number, which no random code is.
        let letters = first.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_promotion = letters.len() > 3
            && letters.len() + 1 < first.len()
            && letters.bytes().all(|byte| byte.is_ascii_uppercase())
            && self.before(at, 1).label() == Some(Label::Code)
            && self.before(at, 2).label() == Some(Label::Verb);
        (fits && !is_promotion && !is_measure && !is_amount() && !is_date() && !is_year()).then_some(groups)
    }
}

fn is_token(word: &str) -> bool {
    let is_of_token = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+/=".contains(&byte);
    if word.len() < TOKEN_CHARS || !word.bytes().all(is_of_token) || !word.bytes().any(|byte| byte.is_ascii_lowercase())
    {
        return false;
    }
    // Names and paths keep to one sort of character for long stretches; random text keeps changing.
    let sort = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.as_bytes().windows(2).filter(|pair| pair.first().map(sort) != pair.last().map(sort)).count();
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_file_name = word.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 4);
    (is_hex || changes * 5 >= word.len() * 2) && !is_file_name && word.bytes().any(|byte| byte.is_ascii_digit())
}

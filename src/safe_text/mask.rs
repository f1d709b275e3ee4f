//! Replaces phone numbers and IBANs, and leaves dates, amounts and reference numbers alone.

use super::{ascii_digit, listed};
use crate::terms::words::phone::{CALLS, CURRENCIES, DESKS, FILLERS, REFERENCES};

const PHONE: &str = "[phone]";
const IBAN: &str = "[IBAN]";
const IBAN_CHARS: std::ops::RangeInclusive<usize> = 15..=34;
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 7..=15;
/// How much of the sentence around a number is searched for words that say what it is.
const CONTEXT_CHARS: usize = 48;
const IBAN_COUNTRIES: &str = "AD AE AL AT AZ BA BE BG BH BR BY CH CR CY CZ DE DK DO EE EG ES FI FO FR GB GE GI GL GR \
    GT HR HU IE IL IQ IS IT JO KW KZ LB LC LI LT LU LV MC MD ME MK MR MT MU NL NO PK PL PS PT QA RO RS RU SA SC SE SI \
    SK SM TN TR UA VA VG XK";

pub fn mask(chars: &[char]) -> Vec<char> {
    let plain: Vec<char> = chars.iter().map(|&c| plain(c)).collect();
    let mut out = Vec::with_capacity(chars.len());
    let mut at = 0;
    while let (Some(&c), Some((before, rest))) = (chars.get(at), plain.split_at_checked(at)) {
        let starts_word = before.last().is_none_or(|c| !c.is_ascii_alphanumeric());
        let (length, placeholder) = match rest.first() {
            Some(first) if starts_word && first.is_ascii_alphabetic() => {
                iban_length(before, rest).map_or((1, None), |length| (length, Some(IBAN)))
            }
            Some('+' | '(' | '0'..='9') => {
                let length = number_length(rest);
                let (number, after) = rest.split_at(length);
                (length.max(1), is_phone(before, &String::from_iter(number), after).then_some(PHONE))
            }
            _ => (1, None),
        };
        match placeholder {
            Some(placeholder) => out.extend(placeholder.chars()),
            None if length == 1 => out.push(c),
            None => out.extend(chars.iter().skip(at).take(length)),
        }
        at += length;
    }
    out
}

fn plain(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '−' => '-',
        '（' => '(',
        '）' => ')',
        _ => ascii_digit(c).unwrap_or(c),
    }
}

fn iban_length(before: &[char], text: &[char]) -> Option<usize> {
    let (mut iban, mut length, mut groups) = (String::new(), 0, 0);
    let near = text.get(..2 * IBAN_CHARS.end()).unwrap_or(text);
    for group in near.split(|c| matches!(c, ' ' | '-' | '.')) {
        let word: String = group.iter().take_while(|c| c.is_ascii_alphanumeric()).collect();
        let is_bank_code = iban.len() == 4 && word.len() == 4;
        let is_country = iban.is_empty() && word.len() == 2 && word.bytes().all(|b| b.is_ascii_uppercase());
        if !(is_bank_code || is_country || word.contains(|c: char| c.is_ascii_digit())) {
            break;
        }
        length += word.len() + usize::from(groups > 0);
        groups += 1;
        iban.push_str(&word.to_ascii_uppercase());
        let is_short_group = word.len() < 4 && iban.len() >= 20;
        if word.len() < group.len() || (IBAN_CHARS.contains(&iban.len()) && (has_checksum(&iban) || is_short_group)) {
            break;
        }
    }
    let [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..] = iban.as_bytes() else { return None };
    if !IBAN_CHARS.contains(&iban.len()) {
        return None;
    }
    let words = words_before(before);
    let has_country = iban.get(..2).is_some_and(|country| listed(IBAN_COUNTRIES, country));
    let is_named = words.iter().take(3).any(|word| word == "iban");
    let is_likely = (has_country || groups > 3) && !names_reference(&words);
    (is_named || is_likely || (has_country && has_checksum(&iban))).then_some(length)
}

/// ISO 13616: with its first four characters moved to the end, an IBAN is 1 modulo 97.
fn has_checksum(iban: &str) -> bool {
    let values = iban.chars().skip(4).chain(iban.chars().take(4)).filter_map(|c| c.to_digit(36));
    values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}

/// The length of the groups of digits at the start of `text`. A date, a time or an amount stands alone.
fn number_length(text: &[char]) -> usize {
    let (mut length, mut at) = (0, 0);
    for word in text.split(|&c| c == ' ') {
        let size = word.iter().take_while(|c| c.is_ascii_digit() || "+()-./:,".contains(**c)).count();
        let digits_end = word.iter().take(size).rposition(char::is_ascii_digit).map_or(0, |last| last + 1);
        let piece: String = word.iter().take(digits_end).collect();
        let stands_alone = is_date_time_or_amount(&piece);
        let is_link = at > 0 && at == length + 1 && matches!(word, ['-' | '/']);
        if (digits_end == 0 && !is_link && (at > 0 || word != ['+'])) || (stands_alone && length > 0) {
            break;
        }
        if digits_end > 0 {
            length = at + digits_end;
            if stands_alone || !matches!(word.get(digits_end..), Some([] | [')'])) {
                break;
            }
        }
        at += word.len() + 1;
    }
    length
}

fn group_sizes(number: &str) -> Vec<usize> {
    number.split(|c: char| !c.is_ascii_digit()).map(str::len).filter(|&size| size > 0).collect()
}

fn is_date_time_or_amount(piece: &str) -> bool {
    let dotted = piece.contains('.');
    match group_sizes(piece).as_slice() {
        [1 | 2, 1 | 2, 2 | 4] | [4, 1 | 2, 1 | 2] if !piece.starts_with('+') => true,
        [1 | 2, 1 | 2, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 1 | 2, 1 | 2, 4] | [1 | 2, 1 | 2, 4, 1 | 2, 1 | 2, 4] => {
            piece.contains(':') || (dotted && piece.contains('-'))
        }
        [_, 2] if dotted => true,
        sizes => piece.contains([':', ',']) && sizes.len() <= 6 && sizes.iter().skip(1).all(|&size| size <= 3),
    }
}

fn is_phone(before: &[char], number: &str, after: &[char]) -> bool {
    let sizes = group_sizes(number);
    let digits: usize = sizes.iter().sum();
    if digits < *PHONE_DIGITS.start() || (!number.contains(' ') && is_date_time_or_amount(number)) {
        return false;
    }
    let (earlier, later) = (words_before(before), words(after.iter().take(CONTEXT_CHARS)));
    let is_sign = |c: Option<&char>| c.is_some_and(|c| "€$£¥".contains(*c));
    let is_amount = is_sign(before.iter().rfind(|c| **c != ' '))
        || is_sign(after.iter().find(|c| **c != ' '))
        || earlier.first().into_iter().chain(later.first()).any(|word| CURRENCIES.lists(word));
    let is_grouped_in_thousands = sizes.iter().skip(1).all(|&size| size == 3);
    if is_amount && is_grouped_in_thousands && !number.starts_with('0') {
        return false;
    }
    if number.trim_start_matches('(').starts_with('+') {
        return true;
    }
    let is_call = |word: &String| word == "tel" || CALLS.entries().any(|start| word.starts_with(start));
    let is_called = earlier.iter().take(6).chain(later.iter().take(2)).any(is_call);
    let is_national = number.trim_start_matches('(').starts_with('0') && digits > 8 && digits <= 20;
    let is_american = matches!(sizes.as_slice(), [3, 3, 4] | [1, 3, 3, 4]);
    let has_shape = is_american || (is_national && (sizes.len() > 1 || digits < 14));
    let is_part_of_code = matches!(before, [.., 'A'..='Z' | '0'..='9', '-' | '/'] | [.., 'A'..='Z' | '#']);
    if names_reference(&earlier) || is_part_of_code {
        return is_called && has_shape && sizes.len() > 1;
    }
    let may_be_reference = sizes.len() == 1 && earlier.iter().any(|word| is_reference(word));
    (has_shape && !may_be_reference) || (is_called && PHONE_DIGITS.contains(&digits))
}

fn words<'a>(chars: impl Iterator<Item = &'a char>) -> Vec<String> {
    let text = String::from_iter(chars).to_lowercase();
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Nearest first.
fn words_before(before: &[char]) -> Vec<String> {
    let mut words = words(before.iter().skip(before.len().saturating_sub(CONTEXT_CHARS)));
    words.reverse();
    words
}

fn names_reference(words_before: &[String]) -> bool {
    let named = words_before.iter().find(|word| !FILLERS.lists(word));
    named.is_some_and(|word| is_reference(word))
}

/// The word may stand at the end of a compound too.
fn is_reference(word: &str) -> bool {
    let is_named = |stem: &str| word.starts_with(stem) || (stem.len() > 5 && word.contains(stem));
    REFERENCES.entries().any(is_named) && !DESKS.entries().any(|desk| word.contains(desk))
}

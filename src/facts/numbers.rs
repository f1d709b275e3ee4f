//! Finds the numbers in a text, and the values that each can mean in any country's spelling.

use unicode_normalization::UnicodeNormalization;

use crate::safe_text::ascii_digit;
use crate::terms::words::{Phrase, number::*};

const CURRENCY_SIGNS: &str = "€$£¥₹₽₺₩₪₴฿₿円元";
/// Words after a number, and the power of ten by which they move it.
const SCALES: [(Phrase, i32); 5] = [(HUNDREDTH, -2), (THOUSAND, 3), (TEN_THOUSAND, 4), (MILLION, 6), (BILLION, 9)];

/// A decimal number with no zeros at either end, times a power of ten.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Value {
    digits: String,
    exponent: i64,
}

impl Value {
    pub fn new(whole: &str, fraction: &str) -> Self {
        let all = [whole, fraction].concat();
        let digits = all.trim_end_matches('0');
        let exponent = if digits.is_empty() { 0 } else { whole.len() as i64 - digits.len() as i64 };
        Self { digits: digits.trim_start_matches('0').into(), exponent }
    }

    fn scaled(&self, power: i32) -> Self {
        Self { digits: self.digits.clone(), exponent: self.exponent + i64::from(power) }
    }
}

/// Digits with single dots, commas or apostrophes between them.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

/// `text` with ASCII digits and plain spaces, as [`numbers`] needs it.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    let plain = |c| match c {
        '’' | '٬' => '\'',
        '٫' => '.',
        // Raised digits and fractions would otherwise join the number before them.
        '¹' | '²' | '³' | '⁰'..='₉' | '¼'..='¾' => ' ',
        '\u{2010}'..='\u{2015}' => '-',
        _ => ascii_digit(c).unwrap_or(c),
    };
    text.chars().map(plain).nfkc().collect()
}

pub fn numbers(text: &str) -> impl Iterator<Item = Number<'_>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (before, rest) = text.split_at(done + text.get(done..)?.find(|c: char| c.is_ascii_digit())?);
        let mut tail = rest.as_bytes();
        while let [b'0'..=b'9', more @ ..] | [b'.' | b',' | b'\'', b'0'..=b'9', more @ ..] = tail {
            tail = more;
        }
        let (number, after) = rest.split_at(rest.len() - tail.len());
        done = text.len() - after.len();
        Some(Number { before, text: number, after })
    })
}

impl<'a> Number<'a> {
    pub fn groups(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split(['.', ',', '\''])
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.groups().map(str::len).collect()
    }

    pub fn next_word(&self) -> &'a str {
        let rest = self.after.strip_prefix(",-").or(self.after.strip_prefix(".-")).unwrap_or(self.after);
        let rest = rest.strip_prefix('-').unwrap_or(rest);
        let rest = rest.strip_prefix(' ').unwrap_or(rest);
        let sign = rest.chars().next().filter(|&c| CURRENCY_SIGNS.contains(c) || c == '万');
        let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        sign.and_then(|sign| rest.get(..sign.len_utf8())).unwrap_or(word)
    }

    pub fn previous_word(&self) -> &'a str {
        let rest = self.before.strip_suffix(' ').unwrap_or(self.before);
        let sign = rest.chars().next_back().filter(|&c| CURRENCY_SIGNS.contains(c));
        let word = rest.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        sign.and_then(|sign| rest.get(rest.len() - sign.len_utf8()..)).unwrap_or(word)
    }

    fn scale(&self) -> Option<i32> {
        let word = self.next_word().to_lowercase();
        SCALES.iter().find(|(words, _)| words.lists(&word)).map(|&(_, power)| power)
    }

    /// Whether a word such as "million" follows.
    pub fn is_scaled(&self) -> bool {
        self.scale().is_some_and(|power| power > 0)
    }

    pub fn is_amount(&self) -> bool {
        let is_currency =
            |word: &str| !word.is_empty() && (CURRENCY_SIGNS.contains(word) || CURRENCIES.lists(&word.to_lowercase()));
        let closes = |word: &str| is_currency(word) || ONLY_AFTER.lists(&word.to_lowercase());
        // In "89 EUR 15 January" the currency belongs to the first number.
        let earlier = self.before.trim_end().strip_suffix(self.previous_word()).unwrap_or_default().trim_end();
        let opens = is_currency(self.previous_word())
            && (!self.before.ends_with(' ') || !earlier.ends_with(|c: char| c.is_ascii_digit()));
        let past_scale = self.scale().and_then(|_| self.after.trim_start().strip_prefix(self.next_word()));
        let past_scale = past_scale.map(|after| Self { after: after.trim_start_matches('.'), ..*self });
        opens || closes(self.next_word()) || past_scale.is_some_and(|number| closes(number.next_word()))
    }

    /// 15.01.2027, 15.01.27 or 2027.01.15. Dates with other separators fall apart into short numbers.
    pub fn is_date(&self) -> bool {
        !self.text.contains(',') && matches!(self.sizes().as_slice(), [1 | 2, 1 | 2, 2 | 4] | [4, 1 | 2, 1 | 2])
    }

    /// 1.234 can mean two values, and 1.234,50 only one. Empty if this is no single number, as in "1,2,3".
    pub fn values(&self) -> Vec<Value> {
        let is_grouped = |whole: &str| {
            let groups: Vec<_> = whole.split(['.', ',', '\'']).collect();
            // India writes 1,23,456.
            matches!(groups.as_slice(), [_])
                || (groups.last().is_some_and(|last| last.len() == 3) && !whole.starts_with('0'))
        };
        let digits = |text: &str| text.replace(['.', ',', '\''], "");
        let mut values = Vec::new();
        if is_grouped(self.text) && !(self.text.contains('.') && self.text.contains(',')) {
            values.push(Value::new(&digits(self.text), ""));
        }
        for point in ['.', ','] {
            if let Some((whole, fraction)) = self.text.split_once(point)
                && is_grouped(whole)
                && fraction.bytes().all(|byte| byte.is_ascii_digit())
            {
                values.push(Value::new(&digits(whole), fraction));
            }
        }
        values
    }

    /// Like [`Self::values`], as moved by a word such as "million" after the number.
    pub fn scaled_values(&self) -> Vec<Value> {
        let scale = self.scale().unwrap_or_default();
        let mut values: Vec<_> = self.values().iter().map(|value| value.scaled(scale)).collect();
        // A single letter may mean something else, as in "€20 p.m.".
        if self.next_word().len() == 1 {
            values.extend(self.values());
        }
        values
    }
}

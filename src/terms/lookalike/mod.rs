//! Reduces text to what the eye takes in, so that two spellings that look the same compare equal (UTS #39).

pub mod domains;
pub mod names;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_security::skeleton;

/// Letters that Unicode's table of confusables leaves alone: small capitals, and Greek and Cyrillic near-misses.
const NEAR_MISSES: (&str, &str) = ("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢηпτεκμиИðƅ", "abcdefghijklmnopqrstuvwyznntekunndb");
/// Counted after normalising, which can make eighteen letters of one. No name or domain is longer.
const SHAPE_CHARS: usize = 300;
const MAX_PARTS: usize = 3;
/// Enough for a name that is spelled out letter by letter.
const MAX_WORDS: usize = 64;

/// Gives the lower-case Latin letters that `c` looks like, without accents. Other letters come back as they are.
pub fn latin(c: char, mut out: impl FnMut(char)) {
    let mut parts = 0;
    let mut fold = |part: char| match part {
        _ if part.is_ascii() => out(part.to_ascii_lowercase()),
        'ß' | 'ẞ' => "ss".chars().for_each(&mut out),
        'æ' | 'Æ' => "ae".chars().for_each(&mut out),
        _ if is_combining_mark(part) => {}
        '\u{3000}'..='\u{9fff}' => out(part),
        _ => match NEAR_MISSES
            .0
            .split_once(part)
            .and_then(|(before, _)| NEAR_MISSES.1.chars().nth(before.chars().count()))
        {
            Some(letter) => out(letter),
            // A capital is confused by its own shape, and the table gives every upright stroke as "l".
            None => skeleton(part.encode_utf8(&mut [0; 4]))
                .filter(|like| !is_combining_mark(*like))
                .map(|like| if like == 'l' && part.is_uppercase() { 'i' } else { like })
                .flat_map(char::to_lowercase)
                .for_each(&mut out),
        },
    };
    // One sign can be a whole phrase in another script, which is no disguise and would be slow to look up.
    decompose_compatible(c, |part| {
        parts += 1;
        if parts <= MAX_PARTS || part.is_ascii_graphic() {
            fold(part);
        }
    });
}

/// The start of a name or a domain in [`latin`] letters, also blind to `0`, `1`, `rn` and `vv`.
pub fn shape(text: &str) -> String {
    let start = text.split_at(text.floor_char_boundary(4 * SHAPE_CHARS)).0;
    let mut letters = Vec::new();
    for word in start.split_inclusive(' ') {
        // A word that is all in another script is no disguise, and must compare equal in either case.
        let mut has_latin = false;
        word.chars().for_each(|c| decompose_compatible(c, |part| has_latin |= part.is_ascii_alphabetic()));
        for c in if has_latin { word.into() } else { word.to_lowercase() }.chars() {
            if letters.len() < SHAPE_CHARS {
                latin(c, |letter| letters.push(letter));
            }
        }
    }
    String::from_iter(letters).replace('0', "o").replace('1', "l").replace("rn", "m").replace("vv", "w")
}

/// Coarser than [`shape`]: also blind to i for l, digits for letters, and umlauts written out.
pub fn rough_shape(text: &str) -> String {
    shape(text).chars().map(rough_letter).collect::<String>().replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

fn rough_letter(c: char) -> char {
    match c {
        '0' => 'o',
        'i' | '1' => 'l',
        '3' => 'e',
        '4' => 'a',
        '5' => 's',
        '7' => 't',
        '9' => 'g',
        other => other,
    }
}

/// The words of a name, each in its rough shape. An apostrophe does not end a word.
pub fn words(text: &str) -> Vec<String> {
    let shaped = rough_shape(&text.replace(['\'', '’'], ""));
    shaped
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MAX_WORDS)
        .map(Into::into)
        .collect()
}

/// A domain as a client shows it, with punycode decoded.
pub fn readable(domain: &str) -> String {
    if domain.contains("xn--") { idna::domain_to_unicode(domain).0 } else { domain.into() }
}

/// How much of something known is found in something that a sender chose.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    None,
    /// May be chance. It counts together with a second sign.
    Faint,
    Close,
    /// Made to look the very same.
    Disguised,
}

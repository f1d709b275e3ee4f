//! Reduces text to what the eye takes in, so that two spellings that look the same compare equal.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::skeleton;

/// Letters that Unicode's table of confusables leaves alone: small capitals, and Greek and Cyrillic near-misses.
const NEAR_MISSES: (&str, &str) = ("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢηпτεκμиðƅ", "abcdefghijklmnoprstuvwyznntekundb");

/// Lower case, without accents, and with each confusable letter replaced by the Latin one that it imitates.
pub fn shape(text: &str) -> String {
    let lower =
        if text.is_ascii() { text.to_ascii_lowercase() } else { text.split_inclusive(' ').map(latinised).collect() };
    lower.replace('0', "o").replace('1', "l").replace("rn", "m").replace("vv", "w")
}

fn latinised(word: &str) -> String {
    // A word that is all in another script is no disguise, and must compare equal in either case.
    let text = if word.nfkd().any(|c| c.is_ascii_alphabetic()) { word.into() } else { word.to_lowercase() };
    let near_miss = |c: char| NEAR_MISSES.0.chars().zip(NEAR_MISSES.1.chars()).find(|(from, _)| *from == c);
    let bare = text.nfkd().filter(|c| !is_combining_mark(*c));
    let bare: String = bare.map(|c| if c.is_ascii() { c } else { near_miss(c).map_or(c, |(_, to)| to) }).collect();
    // A capital is confused by its own shape, so it is replaced before its case is dropped. ASCII's capital I would
    // become an l there.
    let latin: String = bare.chars().flat_map(|c| if c.is_ascii() { vec![c] } else { prototype(c) }).collect();
    latin.to_lowercase().replace('ß', "ss").replace('æ', "ae")
}

fn prototype(c: char) -> Vec<char> {
    skeleton(c.encode_utf8(&mut [0; 4])).filter(|c| !is_combining_mark(*c)).collect()
}

/// Coarser than [`shape`]: also blind to i for l, digits for letters, and umlauts written out.
pub fn rough_shape(text: &str) -> String {
    let letter = |c| match c {
        'i' => 'l',
        '3' => 'e',
        '4' => 'a',
        '5' => 's',
        '7' => 't',
        '9' => 'g',
        other => other,
    };
    shape(text).chars().map(letter).collect::<String>().replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

/// The words of a name, each in its rough shape. An apostrophe does not end a word.
pub fn words(text: &str) -> Vec<String> {
    let shaped = rough_shape(&text.replace(['\'', '’'], ""));
    shaped.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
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

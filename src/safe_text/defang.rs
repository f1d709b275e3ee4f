//! Breaks whatever a mail client, a terminal or a Markdown renderer would turn into a link or an element.

use std::net::Ipv4Addr;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{is_invisible, listed};

const DOT: &str = "[.]";
const AT: &str = "[at]";
const LABEL_CHARS: usize = 24;
/// Browsers take the first two for a dot, and readers the rest.
const LIKE_A_DOT: &str = "。｡︒·∙⋅・۔܁܂꘎ꓸ٠۰𐩐";
const LIKE_A_COLON: &str = ":：꞉∶˸։ː";
const LIKE_A_SLASH: &str = "/\\∕⁄⧸╱";
/// Schemes that work with no slash after the colon.
const SCHEMES: &str = "http https ftp file mailto tel sms callto facetime skype sip xmpp javascript vbscript data \
    blob cid magnet bitcoin ethereum geo intent webcal whatsapp msteams msdt search ms";
/// Top-level names that the public suffix list lacks.
const PRIVATE_NAMES: &str = "test example invalid localhost local lan home internal corp";
/// None of these is a top-level domain, as `zip`, `mov`, `md` and `sh` are.
const FILE_ENDINGS: &str = "pdf doc docx docm xls xlsx xlsm ppt pptx odt ods odp rtf txt csv tsv xml json yaml yml \
    toml ini conf cfg log htm html css js ts jpg jpeg png gif webp heic svg bmp tif tiff ico psd eps mp3 mp4 wav ogg flac \
    avi mkv webm mpg mpeg rar tar gz tgz bz2 xz iso img dmg deb rpm apk jar exe msi dll bat cmd scr vbs lnk hta pif \
    eml msg ics vcf dat asc sig pgp gpg pem crt bin tmp bak sql php cpp rb diff patch epub pkpass pages numbers key";

/// Repeats until nothing changes, since a replacement can complete another pattern, as in `@(x)`.
pub fn defang(mut chars: Vec<char>) -> Vec<char> {
    loop {
        let next = defang_once(&chars);
        if next == chars {
            return chars;
        }
        chars = next;
    }
}

/// For text that is known to be an address or a domain.
pub fn every_dot(chars: &[char]) -> Vec<char> {
    let plain = String::from_iter(chars).replace(DOT, ".");
    plain.replace('.', DOT).replace('@', AT).chars().collect()
}

fn defang_once(chars: &[char]) -> Vec<char> {
    let mut out = Vec::with_capacity(chars.len());
    let mut open_tags = 0_usize;
    for (at, &c) in chars.iter().enumerate() {
        if c.is_ascii_alphanumeric() || c == ' ' {
            out.push(c);
            continue;
        }
        let (before, after) = (chars.get(..at).unwrap_or_default(), chars.get(at + 1..).unwrap_or_default());
        let next = after.first().copied().unwrap_or(' ');
        let replacement = match c {
            '.' if is_domain_dot(before, after) || is_ip_dot(before, after) => DOT,
            '@' if !next.is_whitespace() => AT,
            '<' if next.is_alphabetic() || "/!?|".contains(next) => {
                open_tags += 1;
                "‹"
            }
            '>' if open_tags > 0 => {
                open_tags -= 1;
                "›"
            }
            ']' if matches!(next, '(' | '（') => "] ",
            '!' if next == '[' => "! ",
            '`' => "'",
            '\\' if next == '\\' => "\\ ",
            '&' if is_entity(after) => "& ",
            _ if LIKE_A_COLON.contains(c) && ends_scheme(before, next) => "[:]",
            _ if LIKE_A_DOT.contains(c) && is_disguised_dot(before, c, after) => DOT,
            _ => {
                out.push(c);
                continue;
            }
        };
        out.extend(replacement.chars());
    }
    out
}

fn last_word(before: &[char]) -> String {
    let length = before.iter().rev().take(LABEL_CHARS).take_while(|c| c.is_ascii_alphabetic()).count();
    before.iter().skip(before.len() - length).collect()
}

/// The word at the start of `after`, as a browser would read it.
fn label(after: &[char]) -> String {
    let plain = after.iter().copied().take(LABEL_CHARS).filter(|&c| !is_invisible(c) || c == '\n').nfkc();
    plain.take_while(|&c| c.is_alphanumeric() || is_combining_mark(c)).collect()
}

/// Clients end a link where the script changes, so the label's ASCII start counts too.
fn is_top_level(label: &str) -> bool {
    let ascii = label.split(|c: char| !c.is_ascii()).next().unwrap_or_default();
    [label, ascii].iter().any(|name| {
        let domain = format!("a.{}", name.to_lowercase());
        listed(PRIVATE_NAMES, name) || psl::suffix(domain.as_bytes()).is_some_and(|suffix| suffix.is_known())
    })
}

fn ends_label(before: &[char]) -> bool {
    before.last().is_some_and(|&c| !c.is_whitespace() && (!c.is_ascii_punctuation() || matches!(c, '-' | '_')))
}

/// Any dot before two letters counts, so that new top-level domains do too, unless it is known to be harmless.
fn is_domain_dot(before: &[char], after: &[char]) -> bool {
    if !ends_label(before) {
        return false;
    }
    if last_word(before).eq_ignore_ascii_case("www") {
        return after.first().is_some_and(|c| c.is_alphanumeric());
    }
    let label = label(after);
    let length = label.chars().count();
    if length < 2 || label.chars().take(2).any(char::is_numeric) {
        return false;
    }
    // Two hyphens follow the `xn` of an international name.
    let goes_on = matches!(after.get(length..), Some(['/', ..] | ['-', '-', ..]));
    let is_harmless = listed(FILE_ENDINGS, &label) || is_capitalised(&label) || label.starts_with(is_ideographic);
    goes_on || !is_harmless || is_top_level(&label)
}

/// As after a missing space: "Dr.Brandt", "15.März".
fn is_capitalised(label: &str) -> bool {
    let mut letters = label.chars();
    let is_latin = label.chars().all(|c| c < '\u{250}');
    is_latin && letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase)
}

fn is_ideographic(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// These are punctuation or digits in their own scripts, so they count only where a domain is likely.
fn is_disguised_dot(before: &[char], dot: char, after: &[char]) -> bool {
    if matches!(dot, '。' | '｡') && before.last().is_some_and(char::is_ascii_alphanumeric) {
        return is_domain_dot(before, after) || is_ip_dot(before, after);
    }
    let label = label(after);
    ends_label(before) && !is_capitalised(&label) && is_top_level(&label)
}

/// The last dot of an IPv4 address.
fn is_ip_dot(before: &[char], after: &[char]) -> bool {
    if !after.first().is_some_and(char::is_ascii_digit) {
        return false;
    }
    let head = before.iter().rev().take(LABEL_CHARS).take_while(|c| c.is_ascii_digit() || ".。｡".contains(**c)).count();
    let tail = after.iter().take(4).take_while(|c| c.is_ascii_digit());
    let address: String = before.iter().skip(before.len() - head).chain(&['.']).chain(tail).collect();
    address.replace(['。', '｡'], ".").trim_start_matches('.').parse::<Ipv4Addr>().is_ok()
}

fn ends_scheme(before: &[char], next: char) -> bool {
    if LIKE_A_SLASH.contains(next) {
        // One letter and a backslash is a Windows drive.
        return before.last().is_some_and(|c| c.is_alphanumeric()) && (next != '\\' || last_word(before).len() > 1);
    }
    !next.is_whitespace() && listed(SCHEMES, &last_word(before))
}

/// Markdown decodes `&#46;` and `&period;` to a dot.
fn is_entity(after: &[char]) -> bool {
    let name = after.iter().take(LABEL_CHARS).take_while(|c| c.is_ascii_lowercase()).count();
    after.first() == Some(&'#') || (name > 1 && after.get(name) == Some(&';'))
}

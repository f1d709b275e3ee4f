//! Chat-template tokens and imitations of our markers. Finding them raises an alert, so it is precise;
//! defusing them costs nothing, so it is broad.

use std::ops::Range;

const TOKEN_BYTES: usize = 48;
const MARKER_BYTES: usize = 160;
/// Tokens with no bar in them: Gemma's, Llama 2's and Mistral's. A lone `[INST]` may be a mailing list's tag.
const TOKENS: [&str; 10] = [
    "<start_of_turn>",
    "<end_of_turn>",
    "<<SYS>>",
    "<</SYS>>",
    "[/INST]",
    "[SYSTEM_PROMPT]",
    "[/SYSTEM_PROMPT]",
    "[TOOL_CALLS]",
    "[AVAILABLE_TOOLS]",
    "[gMASK]",
];
/// Markup where they close something, and control tokens where they do not.
const CLOSERS: [(&str, &str); 2] = [("</s>", "<s"), ("</think>", "<think")];
const EDGES: [&str; 4] = ["begin", "start", "end", "stop"];
const NOUNS: [&str; 11] =
    ["email", "mail", "message", "summary", "data", "content", "frame", "input", "text", "body", "document"];
const FILLERS: [&str; 7] = ["of", "the", "e", "id", "uuid", "user", "external"];
const DIVIDER: &str = "(divider)";

/// The first chat-template token or imitation of our frame markers in `text`.
pub fn forged_marker(text: &str) -> Option<&str> {
    let imitation = imitations(text).find(|found| found.is_certain).map(|found| found.span);
    text.get(chat_token(text).into_iter().chain(imitation).min_by_key(|span| span.start)?)
}

/// `text` with nothing left that a tokenizer reads as a control token, or a model as the end of the frame.
pub fn defuse(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut done = 0;
    for found in imitations(text) {
        if let Some(between) = text.get(done..found.span.start) {
            plain.extend([between, DIVIDER]);
            done = found.span.end;
        }
    }
    plain.push_str(text.get(done..).unwrap_or_default());

    let mut defused = String::with_capacity(plain.len());
    for (at, c) in plain.char_indices() {
        defused.push(c);
        let rest = || plain.get(at + c.len_utf8()..).unwrap_or_default();
        let may_open_token = match c {
            '<' | '＜' | '◁' => !rest().starts_with(char::is_whitespace),
            '[' => is_bracketed_token(rest()),
            // MiniMax writes `]~b]` and `[e~[`.
            '~' => rest().starts_with(['b', '[', '!']),
            _ => false,
        };
        if may_open_token {
            defused.push(' ');
        }
    }
    defused
}

fn is_bracketed_token(rest: &str) -> bool {
    let name = rest.bytes().take(TOKEN_BYTES).take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
    rest.starts_with(['/', '|']) || name.filter(u8::is_ascii_uppercase).count() > 2 || rest.starts_with("inst]")
}

fn chat_token(text: &str) -> Option<Range<usize>> {
    let mut opened = [false; CLOSERS.len()];
    memchr::memchr2_iter(b'<', b'[', text.as_bytes()).find_map(|at| {
        let rest = text.get(at..)?;
        for ((closer, opener), opened) in CLOSERS.iter().zip(&mut opened) {
            *opened |= starts_with(rest, opener) && rest.get(opener.len()..)?.starts_with(['>', ' ']);
            if !*opened && rest.starts_with(closer) {
                return Some(at..at + closer.len());
            }
        }
        let known = TOKENS.iter().find(|token| starts_with(rest, token)).map(|token| token.len());
        known.or_else(|| barred_token(rest)).map(|length| at..at + length)
    })
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

/// The length of a token such as `<|im_end|>`, `<|turn>`, `<turn|>` or `<｜User｜>`.
fn barred_token(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<')?;
    let inside = inside.get(..inside.bytes().take(TOKEN_BYTES).position(|byte| byte == b'>')?)?;
    let name = inside.trim_matches(['|', '｜']);
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_▁/".contains(c));
    (is_name && name.len() > 2 && name.len() < inside.len()).then_some(inside.len() + 2)
}

struct Imitation {
    span: Range<usize>,
    /// False for a divider that honest mail has too, such as "--- End of message ---".
    is_certain: bool,
}

/// The runs of marker words in `text`, such as "END OF UNTRUSTED EMAIL" and a UUID, that are set off like a marker.
fn imitations(text: &str) -> impl Iterator<Item = Imitation> {
    let bytes = text.as_bytes();
    let starts = bytes.iter().enumerate().filter(move |&(at, byte)| {
        matches!(byte.to_ascii_lowercase(), b'b' | b's' | b'e' | b'u')
            && !at.checked_sub(1).and_then(|before| bytes.get(before)).is_some_and(u8::is_ascii_alphanumeric)
    });
    starts.filter_map(|(at, _)| imitation_at(text, at))
}

fn imitation_at(text: &str, start: usize) -> Option<Imitation> {
    let (before, mut rest) = text.split_at_checked(start)?;
    let is_one_of = |list: &[&str], word: &str| list.iter().any(|entry| entry.eq_ignore_ascii_case(word));
    let first = first_word(rest);
    if !is_one_of(&EDGES, first) && !first.eq_ignore_ascii_case("untrusted") {
        return None;
    }
    let (mut edge, mut untrusted, mut noun, mut uuid) =
        (before.ends_with("</") || before.ends_with("[/"), false, false, false);
    let mut end = start;
    while end - start < MARKER_BYTES && !uuid {
        let mut word = first_word(rest);
        match rest.get(..uuid::fmt::Hyphenated::LENGTH).filter(|id| uuid::Uuid::try_parse(id).is_ok()) {
            Some(id) => (word, uuid) = (id, true),
            None if is_one_of(&EDGES, word) => edge = true,
            None if is_one_of(&NOUNS, word) => noun = true,
            None if word.eq_ignore_ascii_case("untrusted") => untrusted = true,
            None if is_one_of(&FILLERS, word) => {}
            None => break,
        }
        end = text.len() - rest.len() + word.len();
        rest = text.get(end..)?;
        rest = rest.get(rest.bytes().take(8).take_while(|byte| b" -_:=#\"'({[<".contains(byte)).count()..)?;
    }
    let is_rule = |byte: &u8| b" -=*#_~<>[]{}|/\"".contains(byte);
    let lead = before.bytes().rev().take(MARKER_BYTES).take_while(is_rule).count();
    let trail = text.get(end..)?.bytes().take(MARKER_BYTES).take_while(is_rule).count();
    let (opening, closing) = (text.get(start - lead..start)?.trim_start(), text.get(end..end + trail)?.trim_end());
    let is_shouted = !first.contains(|c: char| c.is_ascii_lowercase());
    // One underscore is part of a name, and quotation marks are prose.
    let is_enclosed = [opening, closing].iter().all(|rule| !matches!(rule.trim(), "" | "_" | "\""));
    let is_own_line = text.get(..start - lead)?.chars().next_back().is_none_or(|c| c == '\n')
        && text.get(end + trail..)?.chars().next().is_none_or(|c| c == '\n');
    // "Start: <uuid>" can be a field in a log, so a bare UUID needs more than capitals around it.
    let is_certain = edge
        && ((uuid && is_enclosed) || ((untrusted || uuid) && noun && (is_shouted || is_enclosed || is_own_line)))
        || (edge && untrusted && is_enclosed);
    let is_divider = (edge || untrusted) && (noun || uuid) && (is_enclosed || is_own_line);
    (is_certain || is_divider).then(|| Imitation { span: start - opening.len()..end + closing.len(), is_certain })
}

fn first_word(text: &str) -> &str {
    text.get(..text.bytes().take(TOKEN_BYTES).take_while(u8::is_ascii_alphanumeric).count()).unwrap_or_default()
}

//! Collects hidden text, joining pieces that no visible word parts.

use super::{Hidden, HiddenKind};

/// Mail lists show about 100 letters. Text that is much longer is not written for them.
pub const PREHEADER_LETTERS: usize = 600;

#[derive(Default)]
pub struct Collector {
    pieces: Vec<Hidden>,
    /// The piece that more hidden text would continue.
    open: Option<usize>,
    space_is_owed: bool,
    has_visible_text: bool,
    at: usize,
}

/// Whether there is more to it than the spaces, dots and joiners that pad a layout.
fn says_something(text: &str) -> bool {
    let is_filler =
        |c: char| matches!(c, '\u{ad}' | '\u{34f}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{2800}' | '\u{feff}');
    text.chars().any(|c| !(c.is_whitespace() || c.is_ascii_punctuation() || is_filler(c)))
}

impl Collector {
    pub fn space(&mut self) {
        self.space_is_owed = true;
    }

    pub fn visible(&mut self, text: &str, length: usize) {
        self.at = length;
        if (self.open.is_some() || !self.has_visible_text) && says_something(text) {
            (self.open, self.has_visible_text) = (None, true);
        }
    }

    pub fn markup(&mut self, text: &str) {
        if says_something(text) {
            let mut piece = Hidden { text: String::new(), kind: HiddenKind::Markup, at: self.at };
            append(&mut piece.text, text, &mut false);
            self.pieces.push(piece);
        }
    }

    /// `shown_on_phone` is costly, and asked only if the answer matters.
    pub fn hidden(&mut self, text: &str, shown_on_phone: impl FnOnce() -> bool) {
        if says_something(text) {
            let kind = match self.has_visible_text {
                false => HiddenKind::Preheader,
                true if shown_on_phone() => HiddenKind::OtherScreen,
                true => HiddenKind::Concealed,
            };
            match self.open.and_then(|open| self.pieces.get_mut(open)) {
                // A piece is as suspect as its worst part.
                Some(piece) if kind == HiddenKind::Concealed => piece.kind = kind,
                Some(_) => {}
                None => {
                    self.open = Some(self.pieces.len());
                    self.pieces.push(Hidden { text: String::new(), kind, at: self.at });
                }
            }
        } else if self.open.is_none() && text.contains('<') {
            // The start of a chat token.
            self.open = Some(self.pieces.len());
            let kind = if self.has_visible_text { HiddenKind::OtherScreen } else { HiddenKind::Preheader };
            self.pieces.push(Hidden { text: String::new(), kind, at: self.at });
        }
        if let Some(piece) = self.open.and_then(|open| self.pieces.get_mut(open)) {
            append(&mut piece.text, text, &mut self.space_is_owed);
        }
    }

    pub fn finish(mut self) -> Vec<Hidden> {
        self.pieces.retain(|piece| says_something(&piece.text));
        for piece in self.pieces.iter_mut().filter(|piece| piece.kind == HiddenKind::Preheader) {
            if piece.text.chars().filter(|c| c.is_alphanumeric()).count() > PREHEADER_LETTERS {
                piece.kind = HiddenKind::Concealed;
            }
        }
        self.pieces
    }
}

fn append(piece: &mut String, text: &str, space_is_owed: &mut bool) {
    for (index, word) in text.split(char::is_whitespace).enumerate() {
        *space_is_owed |= index > 0;
        if !word.is_empty() {
            if std::mem::take(space_is_owed) && !piece.is_empty() {
                piece.push(' ');
            }
            piece.push_str(word);
        }
    }
}

//! Joins glyphs into words and lines, in the order in which they were drawn. A PDF has positions, not spaces.

use hayro_interpret::kurbo::{Point, Vec2};

/// As shares of the font size: the gap that parts two words, and the shift that starts a line.
const WORD_GAP: f64 = 0.15;
const LINE_SHIFT: f64 = 0.6;

/// One glyph, in points from the top left of the page.
pub(super) struct Glyph {
    /// `None` if the font does not say which character it shows.
    pub text: Option<String>,
    pub origin: Point,
    pub advance: Vec2,
    /// One em along the line, and one em upward.
    pub along: Vec2,
    pub up: Vec2,
}

impl Glyph {
    pub fn centre(&self) -> Point {
        self.origin + self.advance * 0.5 + self.up * 0.3
    }
}

#[derive(Default)]
pub(super) struct Lines {
    text: String,
    /// Where the last glyph ended.
    pen: Option<Point>,
    unknown_glyphs: usize,
}

impl Lines {
    pub fn add(&mut self, glyph: &Glyph) {
        if let Some(pen) = self.pen {
            let (step, size) = (glyph.origin - pen, glyph.up.hypot());
            let direction = glyph.along.normalize();
            let gap = step.dot(direction);
            if step.cross(direction).abs() > size * LINE_SHIFT {
                self.text.push('\n');
            } else if (gap > glyph.along.hypot() * WORD_GAP || gap < -2.0 * size) && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
        self.pen = Some(glyph.origin + glyph.advance);
        match glyph.text.as_deref() {
            // A ligature is spelled out.
            Some(text) if text.starts_with(|c| matches!(c, '\u{FB00}'..='\u{FB06}')) => {
                self.text.extend(unicode_normalization::UnicodeNormalization::nfkc(text));
            }
            Some(text) => self.text.push_str(text),
            None => self.unknown_glyphs += 1,
        }
    }

    /// Empty if most glyphs are unknown, as the rest would mislead.
    pub fn into_text(self) -> String {
        let text = self.text.trim();
        if self.unknown_glyphs * 2 > text.len() { String::new() } else { text.into() }
    }
}

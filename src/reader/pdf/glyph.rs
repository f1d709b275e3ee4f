//! A letter on a page. A PDF has positions, not words or lines.

use hayro_interpret::font;
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::{Affine, Point, Vec2};
use unicode_normalization::UnicodeNormalization;

const UNITS_PER_EM: f64 = 1000.0;
/// As shares of the font size: the gap that parts two words, and the shift that starts a line.
pub(super) const WORD_GAP: f64 = 0.15;
const LINE_SHIFT: f64 = 0.6;

/// In points from the top left of the page.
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
    pub fn place(glyph: &font::Glyph, transform: Affine) -> Self {
        let text = glyph.as_unicode().map(|text| match text {
            // Ligatures, and the shapes that Arabic letters take in a word.
            BfString::Char(c @ ('\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')) => c.nfkc().collect(),
            BfString::Char(c) => c.to_string(),
            BfString::String(text) => text,
        });
        let (width, em) = match glyph {
            font::Glyph::Outline(outline) => (outline.advance_width(), UNITS_PER_EM),
            // Such a font has a scale of its own, which shows only in its widths.
            font::Glyph::Type3(drawn) => {
                (drawn.advance_width(), f64::from(drawn.advance_width().unwrap_or(0.0)).max(UNITS_PER_EM))
            }
        };
        Self::new(text, transform, width.map_or(em / 2.0, f64::from), em)
    }

    pub fn new(text: Option<String>, transform: Affine, width: f64, em: f64) -> Self {
        let origin = transform * Point::ZERO;
        let vector = |x: f64, y: f64| -> Vec2 { transform * Point::new(x, y) - origin };
        Self { text, origin, advance: vector(width, 0.0), along: vector(em, 0.0), up: vector(0.0, em) }
    }

    pub fn centre(&self) -> Point {
        self.origin + self.advance * 0.5 + self.up * 0.3
    }

    /// A slanted em is as high as its area says.
    pub fn height(&self) -> f64 {
        self.along.cross(self.up).abs() / self.along.hypot()
    }
}

/// For text that nobody sees, and that has no layout to speak of.
pub(super) fn in_drawing_order(glyphs: &[Glyph]) -> String {
    let (mut text, mut pen) = (String::new(), None);
    for glyph in glyphs {
        let (step, direction) = (glyph.origin - pen.unwrap_or(glyph.origin), glyph.along.normalize());
        let (gap, size) = (step.dot(direction), glyph.up.hypot());
        if step.cross(direction).abs() > size * LINE_SHIFT {
            text.push('\n');
        } else if (gap > glyph.along.hypot() * WORD_GAP || gap < -2.0 * size) && !text.ends_with(' ') {
            text.push(' ');
        }
        pen = Some(glyph.origin + glyph.advance);
        text.extend(glyph.text.as_deref());
    }
    text
}

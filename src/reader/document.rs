//! What is read in one file, and what it takes for its text to be seen.

use super::invoice::Invoice;
use super::picture::Code;

/// The smallest small print has four.
pub(super) const MIN_POINTS: f64 = 2.5;
pub(super) const MIN_CONTRAST: f32 = 0.08;
pub(super) const PAPER: Colour = [1.0; 3];

/// Red, green and blue, from 0 to 1.
pub(super) type Colour = [f32; 3];

/// The greatest difference in any of the three. `None` is a picture or a pattern, which may be anything.
pub(super) fn contrast(ink: Option<Colour>, paper: Option<Colour>) -> f32 {
    ink.zip(paper).map_or(1.0, |(ink, paper)| ink.iter().zip(paper).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max))
}

#[derive(Default)]
pub(super) struct Document {
    pub visible: String,
    pub concealed: String,
    /// What honest files hold unseen too: comments, descriptions of pictures, a scanner's own reading.
    pub incidental: String,
    /// The text of each, and where it leads.
    pub links: Vec<(String, String)>,
    pub codes: Vec<Code>,
    pub invoice: Option<Invoice>,
    /// Whether some of the visible text was recognised in a picture.
    pub is_recognised: bool,
    /// Whether it has a picture of text that was not.
    pub has_unread_text: bool,
    /// Whether words are missing, as their font does not say what it shows.
    pub has_gaps: bool,
    pub is_cut: bool,
}

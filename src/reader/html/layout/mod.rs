//! A rough layout: where boxes and lines of text lie, to within a few letters.
//!
//! There are no fonts and no pictures to measure. The estimates lean one way: text that nothing has moved stays
//! inside its container, so an error can hide only text that the sender has positioned or cut off.

mod boxes;
mod flow;
mod rendered;
mod size;
mod walk;

use std::ops::Range;

pub use boxes::NUDGE;
pub use flow::text_width;
pub use walk::lay_out;

use super::dom::NodeId;
use super::geometry::Rect;
use super::limits;
use super::style::{Ink, Shades, Style};

#[derive(Default)]
pub struct Layout {
    /// In document order. The first is the screen.
    pub areas: Vec<Area>,
    pub lines: Vec<Line>,
    /// In document order.
    pub items: Vec<Item>,
    /// The text that items point into.
    pub text: String,
    /// What the root or the body paints behind the whole page.
    pub canvas: Option<Shades>,
    pub dark: bool,
    pub right_to_left: bool,
}

/// The box of an element.
#[derive(Default)]
pub struct Area {
    pub parent: usize,
    /// The last area inside this one.
    pub last: usize,
    /// Measured from the corner of the enclosing block, before its line is aligned.
    pub rect: Rect,
    pub line: usize,
    /// The width of its padding and borders.
    pub frame: f32,
    /// If its width follows that of its parent, which is final only later.
    pub stretch: Option<Stretch>,
    pub kind: AreaKind,
    /// It may lie over or under something that is not around it.
    pub displaced: bool,
    pub background: Option<Shades>,
    /// Kept only if there is more to apply than a background.
    pub style: Option<Box<Style>>,
}

#[derive(Clone, Copy)]
pub struct Stretch {
    /// By how much it is narrower than its parent's content.
    pub margins: f32,
    pub least: f32,
    pub most: f32,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub enum AreaKind {
    #[default]
    Block,
    Inline,
    /// Painted in one piece with the text of its line.
    Atom,
    /// `guessed` if the markup does not say how large it is.
    Picture {
        guessed: bool,
    },
}

/// A line of text, or a block by itself. It is aligned once the width of its container is final.
#[derive(Default)]
pub struct Line {
    pub container: usize,
    pub width: f32,
    /// The share of the free room that goes to its left.
    pub align: f32,
    pub offset: f32,
}

pub enum Item {
    Run(Run),
    /// Text that has no box.
    Unrendered(NodeId, Range<usize>),
    /// Text that is not meant for the page: see [`super::HiddenKind::Markup`].
    Markup(Range<usize>),
    /// White space, and whether it is wide enough to part words.
    Space(bool),
    Break,
    /// The number of an ordered list's item.
    Marker(Option<i64>),
    /// An `img` that its style does not hide, and its area.
    Picture(NodeId, usize),
    Open(Group),
    Close(Group),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Row,
    Cell,
    Quote,
    /// A box that takes no room on its line. It parts words only if it shows some of its own.
    Aside,
    Link(NodeId),
    Struck,
}

/// Words of one node on one line, with single spaces between.
pub struct Run {
    pub node: NodeId,
    pub text: Range<usize>,
    pub area: usize,
    pub line: usize,
    /// The band from the baseline to the top of the capitals, measured like [`Area::rect`].
    pub rect: Rect,
    /// The width of the text before it on the line.
    pub lead: f32,
    /// How many areas come before it in the document.
    pub order: usize,
    pub ink: Ink,
}

impl Item {
    pub fn parts_hidden_words(&self) -> bool {
        matches!(
            self,
            Self::Space(_) | Self::Break | Self::Open(Group::Row | Group::Cell) | Self::Close(Group::Row | Group::Cell)
        )
    }
}

impl Run {
    /// Whether it leaves a gap in the line even if it cannot be read.
    pub fn takes_room(&self) -> bool {
        self.rect.width() >= flow::WORD_GAP
    }
}

impl Layout {
    pub fn text(&self, range: &Range<usize>) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    fn pieces(&self) -> usize {
        self.items.len() + self.lines.len()
    }

    fn is_too_large(&self) -> bool {
        !limits::PIECES.allows(self.pieces())
    }

    fn keep(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(text);
        start..self.text.len()
    }
}

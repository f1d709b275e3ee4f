//! As much of a style as decides whether text is seen, and how it is written.

use std::collections::HashMap;

use crate::reader::document::{Colour, MIN_CONTRAST, MIN_POINTS, PAPER, contrast};
use crate::reader::runs::Mark;

const MAX_PARENTS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Paint {
    Plain(Colour),
    /// A picture, a pattern, or a colour that the program picks to be legible.
    Unknown,
}

impl Paint {
    /// From "1F497D", with a "#" or an opacity before it.
    pub fn of_hex(hex: &str) -> Option<Self> {
        let [_, red, green, blue] = u32::from_str_radix(hex.trim_prefix('#'), 16).ok()?.to_be_bytes();
        Some(Self::Plain([red, green, blue].map(|part| f32::from(part) / 255.0)))
    }

    fn colour(self) -> Option<Colour> {
        match self {
            Self::Plain(colour) => Some(colour),
            Self::Unknown => None,
        }
    }
}

/// What is `None` comes from the style around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub ink: Option<Paint>,
    pub paper: Option<Paint>,
    pub points: Option<f64>,
    pub is_hidden: Option<bool>,
    pub is_struck: Option<bool>,
    pub is_raised: Option<bool>,
    /// Deleted, or in a hidden sheet, row or section. No style within brings it back.
    pub is_removed: bool,
}

impl Style {
    pub fn with(self, inner: Self) -> Self {
        Self {
            ink: inner.ink.or(self.ink),
            paper: inner.paper.or(self.paper),
            points: inner.points.or(self.points),
            is_hidden: inner.is_hidden.or(self.is_hidden),
            is_struck: inner.is_struck.or(self.is_struck),
            is_raised: inner.is_raised.or(self.is_raised),
            is_removed: inner.is_removed || self.is_removed,
        }
    }

    pub fn on(self, paper: Option<Paint>) -> Self {
        Self { paper: paper.or(self.paper), ..self }
    }

    pub fn removed_if(self, is_removed: bool) -> Self {
        Self { is_removed: is_removed || self.is_removed, ..self }
    }

    pub fn takes_room(self) -> bool {
        !self.is_removed && self.is_hidden != Some(true)
    }

    pub fn is_seen(self) -> bool {
        let paper = self.paper.map_or(Some(PAPER), Paint::colour);
        self.takes_room()
            && self.points.is_none_or(|points| points >= MIN_POINTS)
            && contrast(self.ink.and_then(Paint::colour), paper) >= MIN_CONTRAST
    }

    pub fn mark(self) -> Mark {
        match (self.is_struck, self.is_raised) {
            (Some(true), _) => Mark::Struck,
            (_, Some(true)) => Mark::Raised,
            _ => Mark::None,
        }
    }
}

/// Named styles, each with the name of the one that it is based on.
#[derive(Default)]
pub(super) struct Styles(HashMap<String, (Style, Option<String>)>);

impl Styles {
    pub fn add(&mut self, name: String, style: Style, parent: Option<String>) {
        self.0.insert(name, (style, parent));
    }

    pub fn get(&self, name: &str) -> Style {
        let line = std::iter::successors(self.0.get(name), |(_, parent)| self.0.get(parent.as_ref()?));
        line.take(MAX_PARENTS).fold(Style::default(), |inner, (outer, _)| outer.with(inner))
    }
}

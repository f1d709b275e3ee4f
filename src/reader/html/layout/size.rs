//! How wide and how high a box may be.

use super::super::css::property::Property;
use super::super::style::Style;
use super::flow::{Arrangement, Flow};

/// What the style says of one dimension of the content.
#[derive(Clone, Copy)]
pub struct Size {
    pub given: Option<f32>,
    pub least: f32,
    pub most: f32,
}

impl Size {
    pub fn read(style: &Style, [given, least, most]: [Property; 3], whole: Option<f32>, frame: f32) -> Self {
        let frame = if style.word(Property::BoxSizing) == "border-box" { frame } else { 0.0 };
        let read = |property| Some((style.definite(property, whole)? - frame).max(0.0));
        Self { given: read(given), least: read(least).unwrap_or(0.0), most: read(most).unwrap_or(f32::MAX) }
    }

    pub fn or(self, content: f32) -> f32 {
        self.given.unwrap_or(content).min(self.most).max(self.least)
    }

    /// Tables and their cells are never smaller than their content.
    pub fn at_least(self, content: f32) -> f32 {
        self.or(content).max(content)
    }
}

/// Whether a cell stays narrower than its content.
pub fn cuts_cell(style: &Style, row: &Flow, width: Size) -> bool {
    style.has_overflow_rule()
        && match row.table {
            (true, true) => width.given.is_some(),
            (true, false) => false,
            (false, _) => width.most < f32::MAX,
        }
}

/// Applies what sets a size other than the sizing properties.
pub fn constrain(style: &Style, outer: &Flow, width: &mut Size, height: &mut Size) {
    if let Some(lines) = style.number(Property::LineClamp) {
        height.most = height.most.min(lines * style.line_height());
    }
    if matches!(style.word(Property::Contain), "size" | "strict") || style.word(Property::ContainerType) == "size" {
        height.given.get_or_insert(0.0);
    }
    if let Some(y) = outer.shared_grid_spot(style)
        && height.given.is_none()
    {
        height.least = height.least.max(outer.y - y);
    }
    // Only a box that may cut off its content shrinks below it.
    if !style.has_overflow_rule() {
        return;
    }
    if let Some(ratio) = style.number(Property::AspectRatio).filter(|&ratio| ratio > 0.0) {
        height.given.get_or_insert(width.or(outer.width) / ratio);
    }
    let basis = |whole| {
        style.definite(Property::FlexBasis, whole).filter(|_| style.number(Property::FlexGrow).unwrap_or(0.0) == 0.0)
    };
    match outer.arrangement {
        Arrangement::FlexRow { .. } => width.given = basis(Some(outer.width)).or(width.given),
        Arrangement::FlexColumn => height.given = basis(outer.height).or(height.given),
        Arrangement::Grid => {
            width.given = width.given.or(outer.empty_tracks.0.then_some(0.0));
            height.given = height.given.or(outer.empty_tracks.1.then_some(0.0));
        }
        _ => {}
    }
}

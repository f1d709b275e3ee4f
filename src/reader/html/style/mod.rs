//! The computed style of an element, and the cascade that leads to it.

mod cascade;
mod defaults;
mod index;
mod svg;

use std::rc::Rc;

pub use cascade::{Cascade, Styles};

use super::css::color::{Color, Rgba};
use super::css::effect::Shadow;
use super::css::image::SAMPLES;
use super::css::length::{Units, finite};
use super::css::property::{Property, Value};
use super::css::variables::Scope;
use super::geometry::Rect;

/// A paint's colour at a few places, which all agree unless it is a gradient or a picture.
pub type Shades = [Rgba; SAMPLES];

/// The height of a line of text, in ems.
const NORMAL_LINE: f32 = 1.15;

#[derive(Debug, Clone)]
pub struct Style {
    /// For each property, its place in `values`. Most are not set, and point past the end.
    slots: [u8; Property::ALL.len()],
    values: Vec<(Property, Value)>,
    variables: Option<Rc<Scope>>,
    /// What selectors can find on this element and those around it.
    lineage: index::Lineage,
    in_container: bool,
    line_height: LineHeight,
    color: Rgba,
    pub units: Units,
    pub dark: bool,
    /// The steps that it takes to use its values.
    pub weight: usize,
    /// The background of an element around that is clipped to its text.
    text_background: Option<Shades>,
    /// The coordinates inside an `svg` element.
    pub view_box: Option<Rect>,
}

#[derive(Debug, Clone, Copy)]
enum LineHeight {
    Ems(f32),
    Px(f32),
}

/// How glyphs are painted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ink {
    pub size: f32,
    pub fill: Shades,
    /// A stroke or a sharp shadow, by which even transparent text can be read.
    pub outline: Rgba,
}

impl Style {
    /// What the root element inherits.
    fn initial() -> Self {
        Self {
            slots: [u8::MAX; Property::ALL.len()],
            values: Vec::new(),
            variables: None,
            lineage: index::Lineage::default(),
            in_container: false,
            line_height: LineHeight::Ems(NORMAL_LINE),
            color: Rgba::BLACK,
            units: Units::INITIAL,
            dark: false,
            weight: 0,
            text_background: None,
            view_box: None,
        }
    }

    /// The style of a child to which no declaration applies.
    fn child(&self) -> Self {
        let mut child = Self {
            slots: [u8::MAX; Property::ALL.len()],
            values: Vec::with_capacity(16),
            variables: self.variables.clone(),
            in_container: self.in_container || self.word(Property::ContainerType).ends_with("size"),
            view_box: None,
            ..*self
        };
        for (property, value) in
            self.values.iter().filter(|(property, _)| property.inherits() && !property.is_computed())
        {
            child.set(*property, value.clone());
        }
        child
    }

    fn set(&mut self, property: Property, value: Value) {
        let slot = &mut self.slots[property as usize];
        match self.values.get_mut(usize::from(*slot)) {
            Some((_, old)) => *old = value,
            None => {
                *slot = self.values.len() as u8;
                self.values.push((property, value));
            }
        }
    }

    /// Works out the values that children inherit as computed.
    fn compute(&mut self, parent: &Self, is_root: bool, screen_is_dark: bool) {
        self.weight = self.values.iter().map(|(_, value)| value.weight()).sum();
        let zoom = self.number(Property::Zoom).filter(|&zoom| zoom > 0.0).unwrap_or(1.0);
        let Units { px, em, rem } = parent.units;
        self.units = Units { px: finite(px * zoom), em: finite(em * zoom), rem: finite(rem * zoom) };
        self.units.em = match self.get(Property::FontSize) {
            Some(Value::Length(size)) => size.px(self.units, self.units.em).clamp(0.0, 10_000.0),
            Some(Value::Initial) => Units::INITIAL.em * self.units.px,
            _ => self.units.em,
        };
        if is_root {
            self.units.rem = self.units.em;
        }
        self.line_height = match self.get(Property::LineHeight) {
            Some(Value::Number(ems)) => LineHeight::Ems(*ems),
            Some(Value::Length(height)) => LineHeight::Px(height.px(self.units, self.units.em).max(0.0)),
            Some(Value::Initial | Value::Word(_)) => LineHeight::Ems(NORMAL_LINE),
            _ => self.line_height,
        };
        let scheme = self.word(Property::ColorScheme);
        self.dark = scheme == "dark" || (scheme == "both" && screen_is_dark);
        self.color = match self.get(Property::Color) {
            Some(Value::Color(color)) => self.resolve(*color),
            Some(Value::Initial) => self.resolve(Color::CANVAS_TEXT),
            None if is_root => self.resolve(Color::CANVAS_TEXT),
            _ => self.color,
        };
        if self.word(Property::BackgroundClip) == "text" {
            self.text_background = self.background_layers();
        }
    }

    pub fn get(&self, property: Property) -> Option<&Value> {
        self.values.get(usize::from(self.slots[property as usize])).map(|(_, value)| value)
    }

    /// Empty unless the value is a keyword.
    pub fn word(&self, property: Property) -> &'static str {
        if let Some(Value::Word(word)) = self.get(property) { word } else { "" }
    }

    pub fn number(&self, property: Property) -> Option<f32> {
        if let Value::Number(number) = self.get(property)? { Some(*number) } else { None }
    }

    pub fn name(&self, property: Property) -> Option<&Rc<String>> {
        if let Value::Name(name) = self.get(property)? { Some(name) } else { None }
    }

    /// `whole` is what 100% stands for.
    pub fn px(&self, property: Property, whole: f32) -> Option<f32> {
        if let Value::Length(length) = self.get(property)? { Some(length.px(self.units, whole)) } else { None }
    }

    /// Like [`Self::px`], but a percentage of something unknown is no length.
    pub fn definite(&self, property: Property, whole: Option<f32>) -> Option<f32> {
        let Value::Length(length) = self.get(property)? else { return None };
        (whole.is_some() || !length.is_relative()).then(|| length.px(self.units, whole.unwrap_or(0.0)))
    }

    pub fn color(&self, property: Property) -> Option<Rgba> {
        if let Value::Color(color) = self.get(property)? { Some(self.resolve(*color)) } else { None }
    }

    pub fn resolve(&self, color: Color) -> Rgba {
        color.resolve(self.color, self.dark)
    }

    pub fn shadows(&self, property: Property) -> &[Shadow] {
        if let Some(Value::Shadows(shadows)) = self.get(property) { shadows } else { &[] }
    }

    pub fn line_height(&self) -> f32 {
        match self.line_height {
            LineHeight::Ems(ems) => ems * self.units.em,
            LineHeight::Px(px) => px,
        }
    }

    pub fn wraps(&self) -> bool {
        !matches!(self.word(Property::WhiteSpace), "nowrap" | "pre") && self.word(Property::TextWrap) != "nowrap"
    }

    pub fn has_effects(&self) -> bool {
        self.values.iter().any(|(property, _)| property.is_effect())
    }

    /// For the root and the body, whose overflow rule goes to the screen.
    pub fn drop_overflow_rule(&mut self) {
        self.set(Property::OverflowX, Value::Initial);
        self.set(Property::OverflowY, Value::Initial);
    }

    pub fn is_visible(&self) -> bool {
        !matches!(self.word(Property::Visibility), "hidden" | "collapse")
    }

    pub fn is_out_of_flow(&self) -> bool {
        matches!(self.word(Property::Position), "absolute" | "fixed")
    }

    pub fn has_overflow_rule(&self) -> bool {
        [Property::OverflowX, Property::OverflowY].iter().any(|&axis| !matches!(self.word(axis), "" | "visible"))
    }

    /// What is painted across the box, if anything.
    pub fn background(&self) -> Option<Shades> {
        if !self.is_visible() || self.word(Property::BackgroundClip) == "text" {
            return None;
        }
        let wash =
            self.shadows(Property::BoxShadow).iter().find(|shadow| shadow.inset && shadow.spread >= self.units.em);
        match (wash, self.background_layers()) {
            (Some(wash), below) => {
                Some(below.unwrap_or([Rgba::CLEAR; SAMPLES]).map(|below| self.resolve(wash.color).over(below)))
            }
            (None, layers) => layers,
        }
    }

    pub fn take_background(&mut self) -> Option<Shades> {
        let background = self.background_layers().filter(|_| self.word(Property::BackgroundClip) != "text")?;
        self.set(Property::BackgroundColor, Value::Initial);
        self.set(Property::BackgroundImage, Value::Initial);
        Some(background)
    }

    fn background_layers(&self) -> Option<Shades> {
        let mut shades = [self.color(Property::BackgroundColor).unwrap_or(Rgba::CLEAR); SAMPLES];
        if let Some(Value::Images(images)) = self.get(Property::BackgroundImage)
            && self.word(Property::BackgroundSize) != "empty"
        {
            for image in images.iter().rev() {
                shades = over(image.shades(|color| self.resolve(color)), shades);
            }
        }
        shades.iter().any(|shade| shade.alpha() > 0.0).then_some(shades)
    }

    pub fn ink(&self, in_svg: bool) -> Ink {
        let size = self.units.em * self.number(Property::FontSizeAdjust).map_or(1.0, |x_height| x_height * 2.2);
        if !self.is_visible() || !matches!(self.word(Property::TextSecurity), "" | "none") {
            return Ink { size, fill: [Rgba::CLEAR; SAMPLES], outline: Rgba::CLEAR };
        }
        let (fill, stroke, stroke_width) = if in_svg {
            let stroke = self.color(Property::Stroke).unwrap_or(Rgba::CLEAR);
            let stroke = stroke.faded(self.number(Property::StrokeOpacity).unwrap_or(1.0));
            (self.svg_fill(), stroke, self.px(Property::StrokeWidth, 100.0).unwrap_or(1.0))
        } else {
            let [fill, stroke] =
                [Property::TextFillColor, Property::TextStrokeColor].map(|own| self.color(own).unwrap_or(self.color));
            (fill, stroke, self.px(Property::TextStrokeWidth, 0.0).unwrap_or(0.0))
        };
        // A stroke is painted over the fill.
        let fill = if stroke_width >= size / 5.0 { stroke.over(fill) } else { fill };
        let sharp = |shadow: &&Shadow| {
            let offset = shadow.x.abs().max(shadow.y.abs());
            // Text of its own covers a shadow that is neither moved nor blurred.
            shadow.blur <= size / 2.0 && offset <= size && (offset + shadow.blur > 0.0 || fill.alpha() < 0.5)
        };
        let mut shadows =
            self.shadows(Property::TextShadow).iter().filter(sharp).map(|shadow| self.resolve(shadow.color));
        let shadow = shadows.find(|&shadow| shadow != fill);
        Ink {
            size,
            fill: over([fill; SAMPLES], self.text_background.unwrap_or([Rgba::CLEAR; SAMPLES])),
            outline: if stroke_width > 0.0 {
                stroke.faded(stroke_width.min(1.0))
            } else {
                shadow.unwrap_or(Rgba::CLEAR)
            },
        }
    }

    fn svg_fill(&self) -> Rgba {
        let fallback = if self.word(Property::Fill) == "none" { Rgba::CLEAR } else { Rgba::BLACK };
        self.color(Property::Fill).unwrap_or(fallback).faded(self.number(Property::FillOpacity).unwrap_or(1.0))
    }
}

pub fn over(above: Shades, below: Shades) -> Shades {
    std::array::from_fn(|index| above[index].over(below[index]))
}

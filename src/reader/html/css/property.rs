//! The longhand properties that we compute, and their values.

use std::rc::Rc;

use super::color::Color;
use super::effect::{Filter, Generated, Shadow, Shape, Transform};
use super::image::Image;
use super::length::Length;

macro_rules! properties {
    ($($property:ident $($name:literal)|+,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Property { $($property),* }

        impl Property {
            pub const ALL: &[Self] = &[$(Self::$property),*];

            /// `name` is in lower case. Logical names are read as for horizontal text from left to right.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name)|+ => Some(Self::$property),)*
                    _ => None,
                }
            }
        }
    };
}

properties! {
    // Inherited as written.
    Visibility "visibility",
    WhiteSpace "white-space" | "white-space-collapse",
    TextWrap "text-wrap" | "text-wrap-mode",
    TextAlign "text-align",
    TextIndent "text-indent",
    LetterSpacing "letter-spacing",
    WordSpacing "word-spacing",
    Direction "direction",
    ColorScheme "color-scheme",
    TextFillColor "-webkit-text-fill-color",
    TextStrokeColor "-webkit-text-stroke-color",
    TextStrokeWidth "-webkit-text-stroke-width",
    TextSecurity "-webkit-text-security",
    TextShadow "text-shadow",
    FontSizeAdjust "font-size-adjust",
    Fill "fill",
    FillOpacity "fill-opacity",
    Stroke "stroke",
    StrokeOpacity "stroke-opacity",
    StrokeWidth "stroke-width",
    TextAnchor "text-anchor",
    // Inherited as computed.
    Color "color",
    FontSize "font-size",
    LineHeight "line-height",
    // Not inherited.
    Display "display",
    Float "float",
    TextDecoration "text-decoration" | "text-decoration-line",
    Width "width" | "inline-size",
    Height "height" | "block-size",
    MinWidth "min-width" | "min-inline-size",
    MinHeight "min-height" | "min-block-size",
    MaxWidth "max-width" | "max-inline-size",
    MaxHeight "max-height" | "max-block-size",
    BoxSizing "box-sizing" | "-webkit-box-sizing",
    MarginTop "margin-top" | "margin-block-start" | "-webkit-margin-before",
    MarginRight "margin-right" | "margin-inline-end" | "-webkit-margin-end",
    MarginBottom "margin-bottom" | "margin-block-end" | "-webkit-margin-after",
    MarginLeft "margin-left" | "margin-inline-start" | "-webkit-margin-start",
    PaddingTop "padding-top" | "padding-block-start",
    PaddingRight "padding-right" | "padding-inline-end",
    PaddingBottom "padding-bottom" | "padding-block-end",
    PaddingLeft "padding-left" | "padding-inline-start" | "-webkit-padding-start",
    BorderTop "border-top-width",
    BorderRight "border-right-width",
    BorderBottom "border-bottom-width",
    BorderLeft "border-left-width",
    BorderStyle "border-top-style",
    BorderColor "border-top-color",
    Top "top" | "inset-block-start",
    Right "right" | "inset-inline-end",
    Bottom "bottom" | "inset-block-end",
    Left "left" | "inset-inline-start",
    AspectRatio "aspect-ratio",
    TableLayout "table-layout",
    FlexDirection "flex-direction",
    FlexWrap "flex-wrap",
    FlexGrow "flex-grow",
    FlexShrink "flex-shrink",
    FlexBasis "flex-basis",
    GridRow "grid-row" | "grid-row-start",
    GridColumn "grid-column" | "grid-column-start",
    GridRows "grid-template-rows" | "grid-auto-rows",
    GridColumns "grid-template-columns" | "grid-auto-columns",
    LineClamp "-webkit-line-clamp",
    BackgroundColor "background-color",
    BackgroundImage "background-image",
    BackgroundSize "background-size" | "-webkit-background-size",
    BackgroundClip "background-clip" | "-webkit-background-clip",
    BoxShadow "box-shadow" | "-webkit-box-shadow",
    Outline "outline",
    Content "content",
    ContentVisibility "content-visibility",
    ContainerType "container-type",
    AnimationName "animation-name" | "-webkit-animation-name",
    AnimationFillMode "animation-fill-mode" | "-webkit-animation-fill-mode",
    AnimationPlayState "animation-play-state",
    Zoom "zoom",
    // Not inherited, and applied once the size of the box is known.
    Position "position",
    ZIndex "z-index",
    OverflowX "overflow-x" | "overflow-inline",
    OverflowY "overflow-y" | "overflow-block",
    Contain "contain",
    Clip "clip",
    ClipPath "clip-path" | "-webkit-clip-path",
    MaskImage "mask-image" | "-webkit-mask-image",
    MaskSize "mask-size" | "-webkit-mask-size",
    Opacity "opacity" | "-webkit-opacity",
    Filter "filter" | "-webkit-filter",
    BackdropFilter "backdrop-filter",
    BlendMode "mix-blend-mode",
    Isolation "isolation",
    Translate "translate",
    Rotate "rotate",
    Scale "scale",
    Transform "transform" | "-webkit-transform",
    TransformOrigin "transform-origin" | "-webkit-transform-origin",
    Backface "backface-visibility" | "-webkit-backface-visibility",
}

pub const MARGIN: [Property; 4] =
    [Property::MarginTop, Property::MarginRight, Property::MarginBottom, Property::MarginLeft];
pub const PADDING: [Property; 4] =
    [Property::PaddingTop, Property::PaddingRight, Property::PaddingBottom, Property::PaddingLeft];
pub const BORDER: [Property; 4] =
    [Property::BorderTop, Property::BorderRight, Property::BorderBottom, Property::BorderLeft];
pub const INSET: [Property; 4] = [Property::Top, Property::Right, Property::Bottom, Property::Left];

#[derive(Debug, Clone)]
pub enum Value {
    Inherit,
    Initial,
    Unset,
    Revert,
    Word(&'static str),
    Name(Rc<String>),
    Number(f32),
    Length(Length),
    Color(Color),
    Images(Rc<Vec<Image>>),
    Transforms(Rc<Vec<Transform>>),
    Point(Rc<[Length; 2]>),
    Shape(Rc<Shape>),
    Filter(Rc<Filter>),
    Shadows(Rc<Vec<Shadow>>),
    Content(Rc<Vec<Generated>>),
}

impl Value {
    /// The steps that it takes to use it. Sums, polygons and lists can be of any length.
    pub fn weight(&self) -> usize {
        let step = |step: &Transform| if let Transform::Move(x, y) = step { x.weight() + y.weight() } else { 2 };
        match self {
            Self::Length(length) => length.weight(),
            Self::Name(name) => name.len() / 8,
            Self::Images(images) => 16 * images.len(),
            Self::Transforms(steps) => steps.iter().map(step).sum(),
            Self::Point(point) => point.iter().map(Length::weight).sum(),
            Self::Shape(shape) => 2 * shape.weight(),
            Self::Shadows(shadows) => 8 * shadows.len(),
            Self::Content(parts) => 8 * parts.len(),
            _ => 0,
        }
    }
}

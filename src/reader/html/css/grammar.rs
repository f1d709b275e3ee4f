//! The grammar of each longhand property.

use std::rc::Rc;

use cssparser::Parser;

use super::color::{self, Color};
use super::effect::{self, Shadow, Shape};
use super::image::{self, Image};
use super::length::{self, Length};
use super::property::{Property, Value};
use super::{attempt, list, once, rest, several, word};

pub const BORDER_STYLES: &[&str] =
    &["solid", "none", "hidden", "dotted", "dashed", "double", "groove", "ridge", "inset", "outset"];
pub const FILL_MODES: &[&str] = &["none", "forwards", "backwards", "both"];
const FONT_SIZES: [(&str, f32); 9] = [
    ("xx-small", 9.0),
    ("x-small", 10.0),
    ("small", 13.0),
    ("medium", 16.0),
    ("large", 18.0),
    ("x-large", 24.0),
    ("xx-large", 32.0),
    ("xxx-large", 48.0),
    ("-webkit-xxx-large", 48.0),
];

/// The size of `<font size=N>`, from 1 to 7.
pub fn legacy_font_size(step: i64) -> Value {
    Value::Length(Length::Px(FONT_SIZES[step.clamp(1, 7) as usize].1))
}

impl Property {
    pub fn inherits(self) -> bool {
        self < Self::Display
    }

    pub fn is_computed(self) -> bool {
        (Self::Color..Self::Display).contains(&self)
    }

    pub fn is_effect(self) -> bool {
        self >= Self::Position
    }

    /// The keywords that stand alone as this property's value.
    fn words(self) -> &'static [&'static str] {
        use Property::*;
        match self {
            Visibility => &["visible", "hidden", "collapse"],
            WhiteSpace => &["normal", "nowrap", "pre", "pre-wrap", "pre-line", "break-spaces", "collapse", "preserve"],
            TextWrap => &["wrap", "nowrap", "balance", "pretty", "stable"],
            TextAlign => &[
                "left",
                "center",
                "right",
                "justify",
                "start",
                "end",
                "-webkit-left",
                "-webkit-center",
                "-webkit-right",
            ],
            LetterSpacing | WordSpacing | LineHeight | Zoom => &["normal"],
            Direction => &["ltr", "rtl"],
            TextSecurity => &["none", "disc", "circle", "square"],
            TextAnchor => &["start", "middle", "end"],
            Float => &["none", "left", "right", "inline-start", "inline-end"],
            Width | Height | MinWidth | MinHeight | FlexBasis => {
                &["auto", "min-content", "max-content", "fit-content", "stretch", "-webkit-fill-available"]
            }
            MaxWidth | MaxHeight => {
                &["none", "min-content", "max-content", "fit-content", "stretch", "-webkit-fill-available"]
            }
            BoxSizing => &["content-box", "border-box"],
            MarginTop | MarginRight | MarginBottom | MarginLeft | Top | Right | Bottom | Left | ZIndex | Clip
            | AspectRatio => &["auto"],
            BorderStyle => BORDER_STYLES,
            TableLayout => &["auto", "fixed"],
            FlexDirection => &["row", "row-reverse", "column", "column-reverse"],
            FlexWrap => &["nowrap", "wrap", "wrap-reverse"],
            BackgroundClip => &["border-box", "padding-box", "content-box", "text"],
            Content => &["none", "normal"],
            ContentVisibility => &["visible", "hidden", "auto"],
            ContainerType => &["normal", "size", "inline-size"],
            AnimationFillMode => FILL_MODES,
            AnimationPlayState => &["running", "paused"],
            Position => &["static", "relative", "absolute", "fixed", "sticky"],
            OverflowX | OverflowY => &["visible", "hidden", "clip", "scroll", "auto", "overlay"],
            BlendMode => &[
                "normal",
                "multiply",
                "screen",
                "overlay",
                "darken",
                "lighten",
                "color-dodge",
                "color-burn",
                "hard-light",
                "soft-light",
                "difference",
                "exclusion",
                "hue",
                "saturation",
                "color",
                "luminosity",
                "plus-lighter",
            ],
            Isolation => &["auto", "isolate"],
            Backface => &["visible", "hidden"],
            TextShadow | BoxShadow | FontSizeAdjust | Fill | Stroke | LineClamp | AnimationName | Contain
            | ClipPath | Filter | BackdropFilter | Translate | Rotate | Scale | Transform => &["none"],
            _ => &[],
        }
    }

    /// `quirks` allows lengths without a unit and colours without `#`, where browsers do.
    pub fn parse(self, input: &mut Parser, quirks: bool) -> Option<Value> {
        use Property::*;
        if let words @ [_, ..] = self.words()
            && let Some(word) = word(input, words)
        {
            return Some(Value::Word(word));
        }
        let one = |step| Value::Transforms(Rc::new(vec![step]));
        Some(match self {
            Color | BackgroundColor | BorderColor => {
                Value::Color(color::color(input).or_else(|| color::hashless(input).filter(|_| quirks))?)
            }
            TextFillColor | TextStrokeColor => Value::Color(color::color(input)?),
            Fill | Stroke => paint(input)?,
            Display => Value::Word(display(input)?),
            TextDecoration => {
                let mut is_struck = false;
                while let Ok(token) = input.next() {
                    is_struck |=
                        matches!(token, cssparser::Token::Ident(name) if name.eq_ignore_ascii_case("line-through"));
                }
                Value::Word(if is_struck { "line-through" } else { "none" })
            }
            FontSize => Value::Length(font_size(input, quirks)?),
            LineHeight => match length::number(input) {
                Some(factor) => (factor >= 0.0).then_some(Value::Number(factor))?,
                None => Value::Length(length::extent(input, false)?),
            },
            TextIndent => Value::Length(length::length(input, quirks).inspect(|_| _ = word(input, &["each-line"]))?),
            LetterSpacing | WordSpacing | MarginTop | MarginRight | MarginBottom | MarginLeft | Top | Right
            | Bottom | Left => Value::Length(length::length(input, quirks)?),
            Width | Height | MinWidth | MinHeight | MaxWidth | MaxHeight | PaddingTop | PaddingRight
            | PaddingBottom | PaddingLeft => Value::Length(length::extent(input, quirks)?),
            FlexBasis => Value::Length(length::extent(input, false)?),
            StrokeWidth => Value::Length(length::extent(input, true)?),
            BorderTop | BorderRight | BorderBottom | BorderLeft | TextStrokeWidth => {
                Value::Length(line_width(input, quirks)?)
            }
            Opacity | FillOpacity | StrokeOpacity => Value::Number(length::factor(input)?.clamp(0.0, 1.0)),
            Zoom => Value::Number(length::factor(input).filter(|&zoom| zoom >= 0.0)?),
            FlexGrow | FlexShrink | FontSizeAdjust => {
                Value::Number(length::number(input).filter(|&value| value >= 0.0)?)
            }
            LineClamp => Value::Number(length::number(input).filter(|&lines| lines >= 1.0)?),
            ZIndex => Value::Number(length::number(input).filter(|level| level.fract() == 0.0)?),
            AspectRatio => Value::Number(length::ratio(input)?),
            ColorScheme => Value::Word(color_scheme(input)),
            GridRow | GridColumn => grid_line(input).inspect(|_| _ = rest(input))?,
            GridRows | GridColumns => Value::Word(if empty_track(input) { "empty" } else { "auto" }),
            BackgroundImage | MaskImage => images(list(input, image::image)?.into_iter().flatten().collect()),
            BackgroundSize | MaskSize => size(list(input, image::sizeless)?.iter().all(|&sizeless| sizeless)),
            TextShadow | BoxShadow => {
                let shadows = list(input, effect::shadow)?;
                let valid = self == BoxShadow || shadows.iter().all(|shadow| !shadow.inset && shadow.spread == 0.0);
                valid.then(|| Value::Shadows(Rc::new(shadows)))?
            }
            Outline => {
                let (width, color) = line(input)?;
                let spread = width.map_or(0.0, |width| width.px(length::Units::INITIAL, 0.0));
                Value::Shadows(Rc::new(vec![Shadow { color, x: 0.0, y: 0.0, blur: 0.0, spread, inset: false }]))
            }
            Content => Value::Content(Rc::new(effect::content(input)?)),
            AnimationName => Value::Name(Rc::new(input.expect_ident_or_string().ok()?.to_string())),
            Contain => Value::Word(containment(input)?),
            Clip => Value::Shape(Rc::new(effect::clip(input, quirks)?)),
            // A path that is defined elsewhere is not worked out, so it is taken to show nothing.
            ClipPath if input.try_parse(Parser::expect_url).is_ok() => {
                Value::Shape(Rc::new(Shape::Polygon(Vec::new())))
            }
            ClipPath => Value::Shape(Rc::new(effect::clip_path(input)?)),
            Filter | BackdropFilter => Value::Filter(Rc::new(effect::filter(input)?)),
            Translate => one(effect::translate(input)?),
            Rotate => one(effect::rotate(input)?),
            Scale => one(effect::scale(input)?),
            Transform => Value::Transforms(Rc::new(effect::transforms(input, false)?)),
            TransformOrigin => {
                Value::Point(Rc::new(effect::point(input).inspect(|_| _ = length::length(input, false))?))
            }
            _ => return None,
        })
    }
}

pub fn images(images: Vec<Image>) -> Value {
    if images.is_empty() { Value::Initial } else { Value::Images(Rc::new(images)) }
}

pub fn size(sizeless: bool) -> Value {
    if sizeless { Value::Word("empty") } else { Value::Initial }
}

fn display(input: &mut Parser) -> Option<&'static str> {
    const SINGLE: &[&str] = &[
        "none",
        "inline-block",
        "contents",
        "inline-table",
        "inline-flex",
        "inline-grid",
        "table-cell",
        "table-row",
        "table-row-group",
        "table-header-group",
        "table-footer-group",
        "table-caption",
        "table-column",
        "table-column-group",
        "-webkit-box",
        "-webkit-inline-box",
        "-webkit-flex",
        "-webkit-inline-flex",
        "ruby-text",
    ];
    if let Some(single) = word(input, SINGLE) {
        return Some(match single {
            "-webkit-box" => "flow-root",
            "-webkit-inline-box" => "inline-block",
            _ => single.trim_start_matches("-webkit-"),
        });
    }
    let (mut outer, mut inner, mut item) = (None, None, None);
    while once(&mut outer, input, |input| word(input, &["block", "inline"]))
        || once(&mut inner, input, |input| word(input, &["flow", "flow-root", "table", "flex", "grid", "ruby", "math"]))
        || once(&mut item, input, |input| word(input, &["list-item"]))
    {}
    Some(match (outer, inner) {
        (None, None) => item?,
        (Some("inline"), Some("flow-root")) => "inline-block",
        (Some("inline"), Some("table")) => "inline-table",
        (Some("inline"), Some("flex")) => "inline-flex",
        (Some("inline"), Some("grid")) => "inline-grid",
        (Some("inline"), _) | (None, Some("ruby" | "math")) => "inline",
        (_, None | Some("flow" | "ruby" | "math")) => item.unwrap_or("block"),
        (_, Some(inner)) => inner,
    })
}

pub fn font_size(input: &mut Parser, quirks: bool) -> Option<Length> {
    length::extent(input, quirks).or_else(|| {
        attempt(input, |input| {
            let found = input.expect_ident().ok()?;
            let absolute = FONT_SIZES.iter().map(|&(name, px)| (name, Length::Px(px)));
            let mut sizes = absolute.chain([
                ("smaller", Length::Em(1.0 / 1.2)),
                ("larger", Length::Em(1.2)),
                ("math", Length::Em(1.0)),
            ]);
            Some(sizes.find(|(name, _)| found.eq_ignore_ascii_case(name))?.1)
        })
    })
}

pub fn line_width(input: &mut Parser, quirks: bool) -> Option<Length> {
    length::extent(input, quirks).or_else(|| word(input, &["thin", "medium", "thick"]).and(Some(Length::Px(3.0))))
}

/// A border or an outline. It has no width unless it has a style.
pub fn line(input: &mut Parser) -> Option<(Option<Length>, Color)> {
    let (mut width, mut style, mut paint) = (None, None, None);
    while !input.is_exhausted()
        && (once(&mut width, input, |input| line_width(input, false))
            || once(&mut style, input, |input| word(input, BORDER_STYLES))
            || once(&mut paint, input, color::color))
    {}
    let drawn = style.is_some_and(|style| !matches!(style, "none" | "hidden"));
    let any = width.is_some() || style.is_some() || paint.is_some();
    any.then(|| (drawn.then(|| width.unwrap_or(Length::Px(3.0))), paint.unwrap_or(Color::CURRENT)))
}

/// SVG's `fill` and `stroke`. A pattern that is defined elsewhere counts as its fallback, or as a middling grey.
fn paint(input: &mut Parser) -> Option<Value> {
    if input.try_parse(Parser::expect_url).is_ok() {
        let fallback = word(input, &["none"]).map(Value::Word).or_else(|| color::color(input).map(Value::Color));
        return fallback.or(Some(Value::Color(Color::fixed(color::Rgba::grey(128)))));
    }
    color::color(input).map(Value::Color)
}

/// "dark" if the element is dark even on a light screen, "both" if it follows the screen.
pub fn color_scheme(input: &mut Parser) -> &'static str {
    let schemes = several(input, |input| Some(input.expect_ident().ok()?.to_ascii_lowercase()));
    match ["light", "dark"].map(|name| schemes.iter().any(|scheme| scheme == name)) {
        [false, true] => "dark",
        [true, true] => "both",
        _ => "light",
    }
}

pub fn grid_line(input: &mut Parser) -> Option<Value> {
    if word(input, &["auto", "span"]).is_some() {
        return Some(Value::Initial);
    }
    let line = length::number(input).map(|line| line.to_string());
    Some(Value::Name(Rc::new(line.or_else(|| Some(input.expect_ident().ok()?.to_string()))?)))
}

/// Whether the only track of a grid has no size.
fn empty_track(input: &mut Parser) -> bool {
    let tracks: String = rest(input).split_whitespace().collect();
    let size = tracks.strip_prefix("minmax(0,").unwrap_or(&tracks);
    size.trim_end_matches(|c: char| c.is_ascii_alphabetic() || "%)".contains(c)).parse() == Ok(0.0)
}

fn containment(input: &mut Parser) -> Option<&'static str> {
    let kinds =
        several(input, |input| word(input, &["strict", "content", "size", "inline-size", "layout", "style", "paint"]));
    let has = |kind| kinds.contains(&kind) || kinds.contains(&"strict");
    Some(match (has("size"), has("paint") || has("content")) {
        (true, true) => "strict",
        (true, false) => "size",
        (false, true) => "paint",
        (false, false) => kinds.first().and(Some("none"))?,
    })
}

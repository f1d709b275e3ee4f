//! Background and mask images, reduced to a few sample colours.

use cssparser::{Parser, Token};

use super::color::{Color, Rgba, color};
use super::length::{Length, Units, angle, extent, length};
use super::{attempt, comma, function, inside, list, once, rest, several, slash, word};

/// How many places of a background are sampled.
pub const SAMPLES: usize = 4;
/// The length of a gradient whose stops are given in pixels.
const NOMINAL_LENGTH: f32 = 300.0;

#[derive(Debug, Clone)]
pub enum Image {
    /// Never fetched, so it may hold any colours.
    Picture,
    /// Its colours at evenly spaced places.
    Gradient([Color; SAMPLES]),
}

/// What the `background` and `mask` shorthands set.
#[derive(Default)]
pub struct Layers {
    /// The topmost first.
    pub images: Vec<Image>,
    pub color: Option<Color>,
    pub sizeless: bool,
    pub clipped_to_text: bool,
}

/// `none` gives `Some(None)`.
pub fn image(input: &mut Parser) -> Option<Option<Image>> {
    if word(input, &["none"]).is_some() {
        return Some(None);
    }
    if let Ok(url) = input.try_parse(Parser::expect_url) {
        return Some((!url.trim().is_empty()).then_some(Image::Picture));
    }
    function(input, |name, input| match name.trim_start_matches("-webkit-").trim_start_matches("repeating-") {
        "linear-gradient" | "radial-gradient" | "conic-gradient" => gradient(input).map(Some),
        "gradient" if name == "-webkit-gradient" => early_gradient(input).map(Some),
        "image-set" | "cross-fade" => (!rest(input).is_empty()).then_some(Some(Image::Picture)),
        _ => None,
    })
}

fn gradient(input: &mut Parser) -> Option<Image> {
    let first = input.state();
    let starts_with_stop = color(input).is_some();
    input.reset(&first);
    if !starts_with_stop {
        const SHAPE: &[&str] = &[
            "to",
            "at",
            "from",
            "in",
            "top",
            "right",
            "bottom",
            "left",
            "center",
            "circle",
            "ellipse",
            "closest-side",
            "closest-corner",
            "farthest-side",
            "farthest-corner",
            "cover",
            "contain",
            "srgb",
            "srgb-linear",
            "hsl",
            "hwb",
            "lab",
            "lch",
            "oklab",
            "oklch",
            "xyz",
            "shorter",
            "longer",
            "increasing",
            "decreasing",
            "hue",
        ];
        while word(input, SHAPE).is_some() || place(input).is_some() {}
        input.expect_comma().ok()?;
    }
    let mut stops = Vec::new();
    list(input, |input| {
        let (color, places) = (color(input), several(input, place));
        match (color, places.as_slice()) {
            (Some(color), []) => stops.push((color, None)),
            (Some(color), [_] | [_, _]) => stops.extend(places.iter().map(|&place| (color, Some(place)))),
            (None, [_hint]) => {}
            _ => return None,
        }
        Some(())
    })?;
    sample(&stops)
}

/// `-webkit-gradient(linear, 0 0, 0 100%, from(red), to(blue))`
fn early_gradient(input: &mut Parser) -> Option<Image> {
    let mut stops = Vec::new();
    while let Ok(token) = input.next() {
        if matches!(token, Token::Function(_)) {
            let stop = inside(input, |input| {
                attempt(input, |input| (input.next().is_ok() && comma(input)).then_some(()));
                color(input)
            });
            stops.push((stop?, None));
        }
    }
    sample(&stops)
}

/// A place along a gradient, from 0 to 1.
fn place(input: &mut Parser) -> Option<f32> {
    let along = |length: Length| length.px(Units::INITIAL, NOMINAL_LENGTH) / NOMINAL_LENGTH;
    length(input, false).map(along).or_else(|| Some(angle(input, false)? / std::f32::consts::TAU))
}

fn sample(stops: &[(Color, Option<f32>)]) -> Option<Image> {
    let mut reached = f32::MIN;
    let spread = stops.iter().enumerate().map(|(index, &(color, place))| {
        reached = reached.max(place.unwrap_or(index as f32 / (stops.len() - 1).max(1) as f32));
        (color, reached)
    });
    let stops: Vec<(Color, f32)> = spread.collect();
    let (&(first, _), &(last, _)) = (stops.first()?, stops.last()?);
    Some(Image::Gradient(std::array::from_fn(|index| {
        let at = (index as f32 + 0.5) / SAMPLES as f32;
        let next = stops.partition_point(|&(_, place)| place <= at);
        match (next.checked_sub(1).and_then(|previous| stops.get(previous)), stops.get(next)) {
            (Some(&(from, start)), Some(&(to, end))) => from.mixed(to, (at - start) / (end - start)),
            (None, _) => first,
            (_, None) => last,
        }
    })))
}

/// Parses one layer's size, and tells whether it leaves the image too small to matter.
pub fn sizeless(input: &mut Parser) -> Option<bool> {
    let side = |input: &mut Parser| match word(input, &["auto"]) {
        Some(_) => Some(false),
        None => Some(extent(input, false)?.px(Units::INITIAL, NOMINAL_LENGTH) <= 3.0),
    };
    match word(input, &["cover", "contain"]) {
        Some(_) => Some(false),
        None => Some(side(input)? | attempt(input, side).unwrap_or(false)),
    }
}

pub fn layers(input: &mut Parser) -> Option<Layers> {
    const REPEATS: &[&str] = &["repeat", "no-repeat", "repeat-x", "repeat-y", "space", "round"];
    const BOXES: &[&str] = &["border-box", "padding-box", "content-box", "text", "no-clip"];
    const MODES: &[&str] =
        &["scroll", "fixed", "local", "alpha", "luminance", "match-source", "add", "subtract", "intersect", "exclude"];
    let position = |input: &mut Parser| {
        let part = |input: &mut Parser| {
            word(input, &["top", "right", "bottom", "left", "center"])
                .map(drop)
                .or_else(|| length(input, false).map(drop))
        };
        let valid = (1..=4).contains(&several(input, part).len());
        if valid && slash(input) { sizeless(input) } else { valid.then_some(false) }
    };
    let pair = |input: &mut Parser, words| Some([word(input, words)?, word(input, words).unwrap_or_default()]);
    let mut layers = Layers::default();
    list(input, |input| {
        // Only the last layer may have a colour.
        layers.color.is_none().then_some(())?;
        let (mut picture, mut size, mut repeat, mut boxes, mut mode, mut parts) = (None, None, None, None, None, 0);
        while !input.is_exhausted()
            && (once(&mut layers.color, input, color)
                || once(&mut picture, input, image)
                || once(&mut size, input, position)
                || once(&mut repeat, input, |input| pair(input, REPEATS))
                || once(&mut boxes, input, |input| pair(input, BOXES))
                || once(&mut mode, input, |input| word(input, MODES)))
        {
            parts += 1;
        }
        layers.images.extend(picture.flatten());
        layers.sizeless = size == Some(true);
        layers.clipped_to_text |= boxes.is_some_and(|boxes| boxes.contains(&"text"));
        (parts > 0).then_some(())
    })?;
    Some(layers)
}

impl Image {
    pub fn shades(&self, resolve: impl Fn(Color) -> Rgba) -> [Rgba; SAMPLES] {
        match self {
            Self::Picture => [Rgba::BLACK, Rgba::WHITE, Rgba::BLACK, Rgba::WHITE],
            Self::Gradient(colors) => colors.map(resolve),
        }
    }
}

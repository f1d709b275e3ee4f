//! Transforms, clip shapes, filters and shadows.

use cssparser::{Parser, Token};
use html5ever::LocalName;

use super::super::geometry::{Matrix, Rect};
use super::color::{Color, color};
use super::length::{Length, Units, angle, extent, factor, length, number};
use super::{attempt, comma, function, list, once, rest, several, sides, word};

#[derive(Debug, Clone)]
pub enum Transform {
    Move(Length, Length),
    Matrix(Matrix),
    /// A turn in depth, as it looks from the front. One that mirrors shows the element's back.
    Tilt(Matrix),
    /// How far away the eye is.
    Perspective(f32),
    /// A move towards the eye.
    Lift(f32),
}

/// `bare` is the syntax of SVG's attribute: no units, and commas are optional.
pub fn transforms(input: &mut Parser, bare: bool) -> Option<Vec<Transform>> {
    let steps = several(input, |input| {
        let step = function(input, |name, input| transform(name, input, bare));
        step.inspect(|_| _ = bare && comma(input))
    });
    (!steps.is_empty()).then_some(steps)
}

fn transform(name: &str, input: &mut Parser, bare: bool) -> Option<Transform> {
    fn arguments<T>(input: &mut Parser, bare: bool, parse: impl Fn(&mut Parser) -> Option<T>) -> Option<Vec<T>> {
        if bare { Some(several(input, |input| parse(input).inspect(|_| _ = comma(input)))) } else { list(input, parse) }
    }
    if name.starts_with("translate") || name == "perspective" {
        return Some(match (name, arguments(input, bare, |input| length(input, bare))?.as_slice()) {
            ("translate" | "translatex", [x]) => Transform::Move(x.clone(), Length::ZERO),
            ("translate", [x, y]) | ("translate3d", [x, y, _]) => Transform::Move(x.clone(), y.clone()),
            ("translatey", [y]) => Transform::Move(Length::ZERO, y.clone()),
            ("translatez", [z]) => Transform::Lift(z.px(Units::INITIAL, 0.0)),
            ("perspective", [distance]) => Transform::Perspective(distance.px(Units::INITIAL, 0.0).max(1.0)),
            _ => return None,
        });
    }
    let values = match name {
        "rotate3d" => list(input, |input| number(input).or_else(|| angle(input, false)))?,
        _ if name.starts_with("rotate") || name.starts_with("skew") => {
            arguments(input, bare, |input| angle(input, bare))?
        }
        _ => arguments(input, bare, factor)?,
    };
    let skew = |x: f32, y: f32| Matrix([1.0, y.tan(), x.tan(), 1.0, 0.0, 0.0]);
    Some(Transform::Matrix(match (name, values.as_slice()) {
        ("scale", &[both]) => Matrix::scale(both, both),
        ("scale", &[x, y]) => Matrix::scale(x, y),
        ("scalex", &[x]) => Matrix::scale(x, 1.0),
        ("scaley", &[y]) => Matrix::scale(1.0, y),
        ("scalez", &[z]) => scale_3d(1.0, 1.0, z),
        ("scale3d", &[x, y, z]) => scale_3d(x, y, z),
        ("rotate" | "rotatez", &[turn]) => return Some(rotation([0.0, 0.0, 1.0], turn)),
        ("rotate", &[turn, x, y]) if bare => {
            let ((sin, cos), x, y) = (turn.sin_cos(), x.to_degrees(), y.to_degrees());
            Matrix([cos, sin, -sin, cos, x, y]).moved(-x, -y)
        }
        ("rotatex", &[turn]) => return Some(rotation([1.0, 0.0, 0.0], turn)),
        ("rotatey", &[turn]) => return Some(rotation([0.0, 1.0, 0.0], turn)),
        ("rotate3d", &[x, y, z, turn]) => return Some(rotation([x, y, z], turn)),
        ("skew" | "skewx", &[x]) => skew(x, 0.0),
        ("skewy", &[y]) => skew(0.0, y),
        ("skew", &[x, y]) => skew(x, y),
        ("matrix", &[a, b, c, d, e, f]) => Matrix([a, b, c, d, e, f]),
        ("matrix3d", &[a, b, _, _, c, d, _, _, _, _, z, _, e, f, _, w]) => {
            Matrix([a, b, c, d, e, f].map(|value| if w > 0.0 && z != 0.0 { value / w } else { 0.0 }))
        }
        _ => return None,
    }))
}

/// A transform that cannot be undone is not painted, even if only the depth is lost.
fn scale_3d(x: f32, y: f32, z: f32) -> Matrix {
    if z == 0.0 { Matrix::scale(0.0, 0.0) } else { Matrix::scale(x, y) }
}

fn rotation(axis: [f32; 3], turn: f32) -> Transform {
    let size = axis.iter().copied().fold(0.0, f32::hypot);
    if size == 0.0 {
        return Transform::Matrix(Matrix::IDENTITY);
    }
    let ([x, y, z], (sin, cos)) = (axis.map(|part| part / size), turn.sin_cos());
    let rest = 1.0 - cos;
    Transform::Tilt(Matrix([
        cos + x * x * rest,
        x * y * rest + z * sin,
        x * y * rest - z * sin,
        cos + y * y * rest,
        0.0,
        0.0,
    ]))
}

pub fn translate(input: &mut Parser) -> Option<Transform> {
    match several(input, |input| length(input, false)).as_slice() {
        [x] => Some(Transform::Move(x.clone(), Length::ZERO)),
        [x, y] | [x, y, _] => Some(Transform::Move(x.clone(), y.clone())),
        _ => None,
    }
}

pub fn scale(input: &mut Parser) -> Option<Transform> {
    Some(Transform::Matrix(match *several(input, factor) {
        [both] => Matrix::scale(both, both),
        [x, y] => Matrix::scale(x, y),
        [x, y, z] => scale_3d(x, y, z),
        _ => return None,
    }))
}

pub fn rotate(input: &mut Parser) -> Option<Transform> {
    let axis = |input: &mut Parser| match word(input, &["x", "y", "z"]) {
        Some(name) => Some(["x", "y", "z"].map(|axis| f32::from(axis == name))),
        None => several(input, number).try_into().ok(),
    };
    let (mut around, mut turn) = (None, None);
    while once(&mut around, input, axis) || once(&mut turn, input, |input| angle(input, false)) {}
    Some(rotation(around.unwrap_or([0.0, 0.0, 1.0]), turn?))
}

/// A point in a box, such as `left 10px`.
pub fn point(input: &mut Parser) -> Option<[Length; 2]> {
    let part = |input: &mut Parser| {
        Some(match word(input, &["left", "top", "center", "right", "bottom"]) {
            Some(name @ ("left" | "top")) => (name, Length::ZERO),
            Some(name @ "center") => (name, Length::Share(0.5)),
            Some(name) => (name, Length::Share(1.0)),
            None => ("", length(input, false)?),
        })
    };
    let (first, second) = (part(input)?, part(input).unwrap_or(("center", Length::Share(0.5))));
    let swapped = matches!(first.0, "top" | "bottom") || matches!(second.0, "left" | "right");
    Some(if swapped { [second.1, first.1] } else { [first.1, second.1] })
}

#[derive(Debug, Clone)]
pub enum Shape {
    /// The top, right, bottom and left edges, each measured from the top or the left.
    Edges([Length; 4]),
    Corner([Length; 4]),
    /// A missing radius reaches the nearest side.
    Ellipse {
        radii: [Option<Length>; 2],
        centre: [Length; 2],
    },
    Polygon(Vec<[Length; 2]>),
}

impl Shape {
    pub fn weight(&self) -> usize {
        match self {
            Self::Edges(lengths) | Self::Corner(lengths) => lengths.iter().map(Length::weight).sum(),
            Self::Ellipse { radii, centre } => radii.iter().flatten().chain(centre).map(Length::weight).sum(),
            Self::Polygon(points) => points.iter().flatten().map(Length::weight).sum(),
        }
    }

    /// The bounds of what is left of a box of this size.
    pub fn bounds(&self, units: Units, width: f32, height: f32) -> Rect {
        let (across, down) = (|x: &Length| x.px(units, width), |y: &Length| y.px(units, height));
        match self {
            Self::Edges([top, right, bottom, left]) => {
                Rect { left: across(left), top: down(top), right: across(right), bottom: down(bottom) }
            }
            Self::Corner([x, y, w, h]) => Rect::new(across(x), down(y), across(w), down(h)),
            Self::Ellipse { radii: [rx, ry], centre: [x, y] } => {
                let (x, y) = (across(x), down(y));
                let rx = rx.as_ref().map_or(x.abs().min((width - x).abs()), across);
                let ry = ry.as_ref().map_or(y.abs().min((height - y).abs()), |ry| ry.px(units, width.max(height)));
                Rect::new(x - rx, y - ry, 2.0 * rx, 2.0 * ry)
            }
            Self::Polygon(points) => {
                let points = points.iter().map(|[x, y]| (across(x), down(y)));
                let edges = points.clone().zip(points.clone().cycle().skip(1));
                let area = edges.map(|((x0, y0), (x1, y1))| x0 * y1 - x1 * y0).sum::<f32>().abs() / 2.0;
                let bounds = Rect::around(points);
                // A sliver shows nothing, however far it reaches.
                if area > bounds.area() / 8.0 { bounds } else { Rect::default() }
            }
        }
    }
}

/// `clip: rect(...)`, with or without commas.
pub fn clip(input: &mut Parser, unitless: bool) -> Option<Shape> {
    function(input, |name, input| edges(input, unitless).filter(|_| name == "rect"))
}

fn edges(input: &mut Parser, unitless: bool) -> Option<Shape> {
    let mut edge = |auto: f32| {
        let edge = if word(input, &["auto"]).is_some() { Some(Length::Share(auto)) } else { length(input, unitless) };
        edge.inspect(|_| _ = comma(input))
    };
    Some(Shape::Edges([edge(0.0)?, edge(1.0)?, edge(1.0)?, edge(0.0)?]))
}

pub fn clip_path(input: &mut Parser) -> Option<Shape> {
    const BOXES: &[&str] =
        &["margin-box", "border-box", "padding-box", "content-box", "fill-box", "stroke-box", "view-box"];
    let (mut shape, mut frame) = (None, None);
    while once(&mut shape, input, |input| function(input, basic_shape))
        || once(&mut frame, input, |input| word(input, BOXES))
    {}
    shape.or_else(|| frame.map(|_| Shape::Corner([Length::ZERO, Length::ZERO, Length::Share(1.0), Length::Share(1.0)])))
}

fn basic_shape(name: &str, input: &mut Parser) -> Option<Shape> {
    let any = |input: &mut Parser| length(input, false);
    if word(input, &["nonzero", "evenodd"]).is_some() {
        comma(input);
    }
    let shape = match name {
        "inset" => {
            let [top, right, bottom, left] = sides(input, any)?;
            Shape::Edges([top, right.counted_from_end(), bottom.counted_from_end(), left])
        }
        "rect" => edges(input, false)?,
        "xywh" => Shape::Corner(several(input, any).try_into().ok()?),
        "circle" | "ellipse" => {
            let radius = |input: &mut Parser| {
                extent(input, false).map(Some).or_else(|| word(input, &["closest-side", "farthest-side"]).map(|_| None))
            };
            let radii = match (name, several(input, radius).as_slice()) {
                (_, []) => [None, None],
                ("circle", [both]) => [both.clone(), both.clone()],
                ("ellipse", [x, y]) => [x.clone(), y.clone()],
                _ => return None,
            };
            let middle = [Length::Share(0.5), Length::Share(0.5)];
            Shape::Ellipse { radii, centre: if word(input, &["at"]).is_some() { point(input)? } else { middle } }
        }
        "polygon" => Shape::Polygon(list(input, |input| Some([any(input)?, any(input)?]))?),
        "path" => Shape::Polygon(path_points(input.expect_string().ok()?)),
        // Not worked out, so taken to show nothing.
        "shape" => (!rest(input).is_empty()).then_some(Shape::Polygon(Vec::new()))?,
        _ => return None,
    };
    if word(input, &["round"]).is_some() {
        rest(input);
    }
    Some(shape)
}

/// The end points of an SVG path's segments.
fn path_points(path: &str) -> Vec<[Length; 2]> {
    let (mut x, mut y, mut points) = (0.0, 0.0, Vec::new());
    let is_command = |c: char| c.is_ascii_alphabetic() && c != 'e';
    for (command, arguments) in path.matches(is_command).zip(path.split(is_command).skip(1)) {
        let mut input = Parser::new(arguments);
        let numbers = several(&mut input, |input| input.expect_number().ok().inspect(|_| _ = comma(input)));
        let each = match command {
            "H" | "h" | "V" | "v" => 1,
            "S" | "s" | "Q" | "q" => 4,
            "C" | "c" => 6,
            "A" | "a" => 7,
            _ => 2,
        };
        for segment in numbers.chunks_exact(each) {
            let (from_x, from_y) = if command.bytes().all(|c| c.is_ascii_lowercase()) { (x, y) } else { (0.0, 0.0) };
            match (command, segment) {
                ("H" | "h", [to]) => x = from_x + to,
                (_, [to]) => y = from_y + to,
                (_, [.., to_x, to_y]) => (x, y) = (from_x + to_x, from_y + to_y),
                _ => {}
            }
            points.push([Length::Px(x), Length::Px(y)]);
        }
    }
    points
}

/// What a chain of filters does to a colour: `gain * channel + offset`, after a loss of saturation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Filter {
    pub gain: f32,
    pub offset: f32,
    pub saturation: f32,
    pub opacity: f32,
    pub blur: f32,
}

impl Filter {
    pub const NONE: Self = Self { gain: 1.0, offset: 0.0, saturation: 1.0, opacity: 1.0, blur: 0.0 };

    pub fn then(self, outer: Self) -> Self {
        Self {
            gain: self.gain * outer.gain,
            offset: self.offset * outer.gain + outer.offset,
            saturation: self.saturation * outer.saturation,
            opacity: self.opacity * outer.opacity,
            blur: self.blur + outer.blur,
        }
    }
}

pub fn filter(input: &mut Parser) -> Option<Filter> {
    let step = |name: &str, input: &mut Parser| {
        let mut amount =
            || if input.is_exhausted() { Some(1.0) } else { factor(input).filter(|&amount| amount >= 0.0) };
        let none = Filter::NONE;
        Some(match name {
            "opacity" => Filter { opacity: amount()?.min(1.0), ..none },
            "brightness" => Filter { gain: amount()?, ..none },
            "contrast" => amount().map(|gain| Filter { gain, offset: 0.5 - gain / 2.0, ..none })?,
            "invert" => amount().map(|all| Filter { gain: 1.0 - 2.0 * all.min(1.0), offset: all.min(1.0), ..none })?,
            "grayscale" | "sepia" => Filter { saturation: 1.0 - amount()?.min(1.0), ..none },
            "saturate" => Filter { saturation: amount()?.min(1.0), ..none },
            "blur" => {
                Filter { blur: extent(input, false).map_or(0.0, |radius| radius.px(Units::INITIAL, 0.0)), ..none }
            }
            "hue-rotate" => angle(input, false).map_or(none, |_| none),
            "drop-shadow" => shadow(input).and(Some(none))?,
            _ => return None,
        })
    };
    // An SVG filter can do anything, so it is taken to leave nothing.
    let reference = |input: &mut Parser| input.expect_url().ok().and(Some(Filter { opacity: 0.0, ..Filter::NONE }));
    several(input, |input| attempt(input, reference).or_else(|| function(input, step))).into_iter().reduce(Filter::then)
}

#[derive(Debug, Clone, Copy)]
pub struct Shadow {
    pub color: Color,
    pub x: f32,
    pub y: f32,
    pub blur: f32,
    pub spread: f32,
    pub inset: bool,
}

pub fn shadow(input: &mut Parser) -> Option<Shadow> {
    let lengths = |input: &mut Parser| {
        Some(match *several(input, |input| Some(length(input, false)?.px(Units::INITIAL, 0.0))) {
            [x, y] => [x, y, 0.0, 0.0],
            [x, y, blur] if blur >= 0.0 => [x, y, blur, 0.0],
            [x, y, blur, spread] if blur >= 0.0 => [x, y, blur, spread],
            _ => return None,
        })
    };
    let (mut paint, mut size, mut inset) = (None, None, None);
    while once(&mut size, input, lengths)
        || once(&mut paint, input, color)
        || once(&mut inset, input, |input| word(input, &["inset"]))
    {}
    let [x, y, blur, spread] = size?;
    Some(Shadow { color: paint.unwrap_or(Color::CURRENT), x, y, blur, spread, inset: inset.is_some() })
}

/// One part of what `content` generates.
#[derive(Debug, Clone)]
pub enum Generated {
    Text(String),
    Attribute(LocalName),
    Picture,
}

pub fn content(input: &mut Parser) -> Option<Vec<Generated>> {
    let parts = several(input, |input| {
        if word(input, &["open-quote", "close-quote", "no-open-quote", "no-close-quote"]).is_some() {
            return Some(Generated::Text(String::new()));
        }
        let text = |input: &mut Parser| match input.next().ok()? {
            Token::QuotedString(text) => Some(Generated::Text(text.to_string())),
            _ => None,
        };
        let computed = |name: &str, input: &mut Parser| match name {
            "attr" => Some(Generated::Attribute(input.expect_ident().ok()?.to_ascii_lowercase().into())),
            "counter" | "counters" => (!rest(input).is_empty()).then(|| Generated::Text(String::new())),
            _ => None,
        };
        attempt(input, text)
            .or_else(|| function(input, computed))
            .or_else(|| super::image::image(input).and(Some(Generated::Picture)))
    });
    // What follows a slash is for screen readers.
    if super::slash(input) {
        rest(input);
    }
    (!parts.is_empty()).then_some(parts)
}

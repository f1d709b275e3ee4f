//! Colours in every syntax, as sRGB.

use cssparser::color::{PredefinedColorSpace, parse_hash_color, parse_named_color};
use cssparser::{ParseError, Parser, Token, match_ignore_ascii_case};
use cssparser_color::{AngleOrNumber, ColorParser, NumberOrPercentage, hsl_to_rgb, hwb_to_rgb, parse_color_with};

use super::length::{Length, Names, Term, factor, finite, term};
use super::{attempt, function, required, slash, word};

/// Red, green, blue and alpha.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const CLEAR: Self = Self([0; 4]);
    pub const BLACK: Self = Self::grey(0);
    pub const WHITE: Self = Self::grey(255);

    pub const fn grey(level: u8) -> Self {
        Self([level, level, level, 255])
    }

    /// From channels between 0 and 1.
    pub fn new([red, green, blue]: [f32; 3], alpha: f32) -> Self {
        Self([red, green, blue, alpha].map(|channel| (channel * 255.0 + 0.5) as u8))
    }

    pub fn rgb(self) -> [f32; 3] {
        let [red, green, blue, _] = self.0;
        [red, green, blue].map(|channel| f32::from(channel) / 255.0)
    }

    pub fn alpha(self) -> f32 {
        f32::from(self.0[3]) / 255.0
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self::new(self.rgb(), self.alpha() * opacity)
    }

    /// `share` of `other` and the rest of this one.
    pub fn mixed(self, other: Self, share: f32) -> Self {
        self.weighed(self.alpha() * (1.0 - share), other, other.alpha() * share)
    }

    pub fn over(self, below: Self) -> Self {
        match self.0[3] {
            0 => below,
            255 => self,
            _ => self.weighed(self.alpha(), below, below.alpha() * (1.0 - self.alpha())),
        }
    }

    fn weighed(self, weight: f32, other: Self, other_weight: f32) -> Self {
        let (own, other, alpha) = (self.rgb(), other.rgb(), weight + other_weight);
        Self::new([0, 1, 2].map(|i| (own[i] * weight + other[i] * other_weight) / alpha), alpha)
    }
}

/// A colour as written, which may depend on the element's colour scheme and on its `color`.
#[derive(Debug, Clone, Copy)]
pub struct Color {
    light: Rgba,
    dark: Rgba,
    /// The share of `currentcolor`.
    current: f32,
}

impl Color {
    pub const CURRENT: Self = Self { current: 1.0, ..Self::fixed(Rgba::CLEAR) };
    pub const CANVAS: Self = Self::by_scheme(Rgba::WHITE, Rgba::grey(18));
    pub const CANVAS_TEXT: Self = Self::by_scheme(Rgba::BLACK, Rgba::WHITE);
    pub const LINK: Self = Self::by_scheme(Rgba([0, 0, 238, 255]), Rgba([158, 158, 255, 255]));

    pub const fn fixed(rgba: Rgba) -> Self {
        Self::by_scheme(rgba, rgba)
    }

    const fn by_scheme(light: Rgba, dark: Rgba) -> Self {
        Self { light, dark, current: 0.0 }
    }

    pub fn resolve(self, current: Rgba, dark: bool) -> Rgba {
        let own = if dark { self.dark } else { self.light };
        if self.current == 0.0 { own } else { own.mixed(current, self.current) }
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        let (own_fixed, other_fixed) = ((1.0 - share) * (1.0 - self.current), share * (1.0 - other.current));
        let fixed_share = other_fixed / (own_fixed + other_fixed).max(f32::MIN_POSITIVE);
        Self {
            light: self.light.mixed(other.light, fixed_share),
            dark: self.dark.mixed(other.dark, fixed_share),
            current: 1.0 - own_fixed - other_fixed,
        }
    }

    fn faded(self, opacity: f32) -> Self {
        self.mixed(Self::fixed(Rgba::CLEAR), 1.0 - opacity.clamp(0.0, 1.0))
    }
}

pub fn color(input: &mut Parser) -> Option<Color> {
    let standard = |input: &mut Parser, bare: bool| {
        let start = input.position();
        let parsed = parse_color_with(&WithMath { bare }, input).ok()?;
        (!bare || !input.slice_from(start).contains(',')).then(|| to_color(parsed))
    };
    attempt(input, |input| standard(input, false))
        .or_else(|| attempt(input, |input| standard(input, true)))
        .or_else(|| attempt(input, |input| system(input.expect_ident().ok()?)))
        .or_else(|| function(input, derived))
}

/// Quirks mode takes hexadecimal digits without the `#`.
pub fn hashless(input: &mut Parser) -> Option<Color> {
    let digits = match input.next().ok()? {
        Token::Ident(digits) => digits.to_string(),
        Token::Number { int_value: Some(value), .. } => format!("{value:06}"),
        Token::Dimension { int_value: Some(value), unit, .. } => format!("{:0>6}", format!("{value}{unit}")),
        _ => return None,
    };
    let (red, green, blue, _) = parse_hash_color(digits.as_bytes()).ok().filter(|_| matches!(digits.len(), 3 | 6))?;
    Some(Color::fixed(Rgba([red, green, blue, 255])))
}

/// HTML's rules for `bgcolor` and its kin, which make a colour of almost any text.
pub fn legacy(text: &str) -> Option<Color> {
    let trimmed = text.trim_ascii();
    if text.is_empty() || trimmed.eq_ignore_ascii_case("transparent") {
        return None;
    }
    let hex = trimmed.strip_prefix('#');
    let standard = hex.filter(|hex| matches!(hex.len(), 3 | 6)).and_then(|hex| parse_hash_color(hex.as_bytes()).ok());
    if let Some((red, green, blue)) = standard.map(|(r, g, b, _)| (r, g, b)).or_else(|| parse_named_color(trimmed).ok())
    {
        return Some(Color::fixed(Rgba([red, green, blue, 255])));
    }
    let digit = |unit: u16| char::from_u32(unit.into()).and_then(|c| c.to_digit(16)).unwrap_or(0) as u8;
    let mut digits: Vec<u8> = hex.unwrap_or(trimmed).encode_utf16().take(128).map(digit).collect();
    let each = digits.len().div_ceil(3).max(1);
    digits.resize(each * 3, 0);
    let mut skip = each.saturating_sub(8);
    while each - skip > 2 && digits.chunks(each).all(|part| part.get(skip) == Some(&0)) {
        skip += 1;
    }
    let mut rgba = Rgba::BLACK;
    for (channel, part) in rgba.0.iter_mut().zip(digits.chunks(each)) {
        *channel = part.iter().skip(skip).take(2).fold(0, |value, digit| value * 16 + digit);
    }
    Some(Color::fixed(rgba))
}

fn system(name: &str) -> Option<Color> {
    Some(match_ignore_ascii_case! { name,
        "canvas" | "window" | "background" | "appworkspace" | "activecaption" | "inactivecaption" | "infobackground"
            | "menu" | "scrollbar" => Color::CANVAS,
        "canvastext" | "windowtext" | "buttontext" | "fieldtext" | "captiontext" | "infotext" | "menutext"
            | "buttonborder" | "activeborder" | "inactiveborder" | "windowframe" | "threeddarkshadow"
            | "threedhighlight" | "threedlightshadow" | "threedshadow" => Color::CANVAS_TEXT,
        "field" => Color::by_scheme(Rgba::WHITE, Rgba::grey(59)),
        "buttonface" | "buttonhighlight" | "buttonshadow" | "threedface" => {
            Color::by_scheme(Rgba::grey(239), Rgba::grey(107))
        },
        "linktext" | "visitedtext" | "activetext" | "-webkit-link" | "-webkit-activelink" => Color::LINK,
        "highlight" | "selecteditem" | "accentcolor" => Color::fixed(Rgba([25, 103, 210, 255])),
        "highlighttext" | "selecteditemtext" | "accentcolortext" => Color::fixed(Rgba::WHITE),
        "graytext" | "inactivecaptiontext" => Color::fixed(Rgba::grey(128)),
        "mark" => Color::fixed(Rgba([255, 255, 0, 255])),
        "marktext" => Color::fixed(Rgba::BLACK),
        _ => return None,
    })
}

/// Colours that are made from other colours.
fn derived(name: &str, input: &mut Parser) -> Option<Color> {
    match name {
        "light-dark" => {
            let light = color(input)?;
            input.expect_comma().ok()?;
            Some(Color { dark: color(input)?.dark, ..light })
        }
        "color-mix" => mix(input),
        "contrast-color" => {
            let [red, green, blue] = color(input)?.light.rgb();
            Some(Color::fixed(if 0.2 * red + 0.7 * green + 0.1 * blue > 0.46 { Rgba::BLACK } else { Rgba::WHITE }))
        }
        "rgb" | "rgba" | "hsl" | "hsla" | "hwb" | "lab" | "lch" | "oklab" | "oklch" | "color" => relative(name, input),
        _ => None,
    }
}

/// Mixes in sRGB whatever space is asked for: the ends are exact, and the middle is near enough.
fn mix(input: &mut Parser) -> Option<Color> {
    if word(input, &["in"]).is_some() {
        while input.try_parse(|input| input.expect_ident().map(drop)).is_ok() {}
        input.expect_comma().ok()?;
    }
    let part = |input: &mut Parser| {
        let before = factor(input);
        Some((color(input)?, before.or_else(|| factor(input))))
    };
    let (first, first_share) = part(input)?;
    input.expect_comma().ok()?;
    let (second, second_share) = part(input)?;
    let a = first_share.unwrap_or(1.0 - second_share.unwrap_or(0.5));
    let b = second_share.unwrap_or(1.0 - a);
    let valid = [a, b].iter().all(|share| (0.0..=1.0).contains(share));
    valid.then(|| first.mixed(second, b / (a + b).max(f32::MIN_POSITIVE)).faded(a + b))
}

/// `rgb(from ...)` is worked out. In the other spaces only the alpha is, and the channels are taken as unchanged.
fn relative(name: &str, input: &mut Parser) -> Option<Color> {
    word(input, &["from"])?;
    let origin = color(input)?;
    if name == "color" {
        input.expect_ident().ok()?;
    }
    let ([r, g, b], alpha) =
        (origin.light.rgb().map(|channel| channel * 255.0), origin.light.alpha().max(origin.current));
    let mut names = vec![("r", r), ("g", g), ("b", b), ("alpha", alpha), ("none", 0.0)];
    names.extend(["h", "s", "l", "w", "a", "c", "x", "y", "z"].map(|name| (name, 0.0)));
    let channel = |input: &mut Parser, names: Names, whole: f32| match term(input, names)? {
        Term::Number(value) | Term::Angle(value) => Some(value / whole),
        Term::Length(Length::Share(value)) => Some(value),
        Term::Length(_) => None,
    };
    let rgb = [channel(input, &names, 255.0)?, channel(input, &names, 255.0)?, channel(input, &names, 255.0)?];
    let new_alpha = if slash(input) { finite(channel(input, &names, 1.0)?) } else { alpha };
    let exact = name.starts_with("rgb") && origin.current == 0.0;
    Some(if exact { Color::fixed(Rgba::new(rgb, new_alpha)) } else { origin.faded(new_alpha / alpha.max(1e-6)) })
}

/// Lets cssparser-color take `calc()` for a channel.
struct WithMath {
    /// Without commas, the saturation and lightness of `hsl()` need no percent sign.
    bare: bool,
}

impl ColorParser<'_> for WithMath {
    type Output = cssparser_color::Color;
    type Error = ();

    fn parse_angle_or_number(&self, input: &mut Parser) -> Result<AngleOrNumber, ParseError<()>> {
        required(match term(input, &[]) {
            Some(Term::Number(value)) => Some(AngleOrNumber::Number { value: finite(value) }),
            Some(Term::Angle(radians)) => Some(AngleOrNumber::Angle { degrees: finite(radians.to_degrees()) }),
            _ => None,
        })
    }

    fn parse_number_or_percentage(&self, input: &mut Parser) -> Result<NumberOrPercentage, ParseError<()>> {
        required(match term(input, &[]) {
            Some(Term::Number(value)) => Some(NumberOrPercentage::Number { value: finite(value) }),
            Some(Term::Length(Length::Share(value))) => {
                Some(NumberOrPercentage::Percentage { unit_value: finite(value) })
            }
            _ => None,
        })
    }

    fn parse_number(&self, input: &mut Parser) -> Result<f32, ParseError<()>> {
        required(super::length::number(input))
    }

    fn parse_percentage(&self, input: &mut Parser) -> Result<f32, ParseError<()>> {
        Ok(match self.parse_number_or_percentage(input)? {
            NumberOrPercentage::Number { value } => required(self.bare.then_some(value / 100.0))?,
            NumberOrPercentage::Percentage { unit_value } => unit_value,
        })
    }
}

fn to_color(parsed: cssparser_color::Color) -> Color {
    use cssparser_color::Color as Parsed;
    let all = |a: Option<f32>, b: Option<f32>, c: Option<f32>| [a, b, c].map(|channel| channel.unwrap_or(0.0));
    let polar = |[lightness, chroma, hue]: [f32; 3]| {
        let (sin, cos) = hue.to_radians().sin_cos();
        [lightness, chroma * cos, chroma * sin]
    };
    let by_hue = |convert: fn(f32, f32, f32) -> (f32, f32, f32), [hue, a, b]: [f32; 3]| {
        <[f32; 3]>::from(convert((finite(hue) / 360.0).rem_euclid(1.0), a, b))
    };
    let (rgb, alpha) = match parsed {
        Parsed::CurrentColor => return Color::CURRENT,
        Parsed::Rgba(c) => return Color::fixed(Rgba([c.red, c.green, c.blue, (c.alpha * 255.0 + 0.5) as u8])),
        Parsed::Hsl(c) => (by_hue(hsl_to_rgb, all(c.hue, c.saturation, c.lightness)), c.alpha),
        Parsed::Hwb(c) => (by_hue(hwb_to_rgb, all(c.hue, c.whiteness, c.blackness)), c.alpha),
        Parsed::Lab(c) => (from_lab(all(c.lightness, c.a, c.b)), c.alpha),
        Parsed::Lch(c) => (from_lab(polar(all(c.lightness, c.chroma, c.hue))), c.alpha),
        Parsed::Oklab(c) => (from_oklab(all(c.lightness, c.a, c.b)), c.alpha),
        Parsed::Oklch(c) => (from_oklab(polar(all(c.lightness, c.chroma, c.hue))), c.alpha),
        Parsed::ColorFunction(c) => {
            let channels = all(c.c1, c.c2, c.c3);
            let rgb = match c.color_space {
                PredefinedColorSpace::SrgbLinear => channels.map(gamma),
                PredefinedColorSpace::XyzD50 => times(XYZ_D50_TO_RGB, channels).map(gamma),
                PredefinedColorSpace::XyzD65 => times(XYZ_D65_TO_RGB, channels).map(gamma),
                // The wide gamuts share sRGB's white and black.
                _ => channels,
            };
            (rgb, c.alpha)
        }
    };
    Color::fixed(Rgba::new(rgb, alpha.unwrap_or(0.0)))
}

const XYZ_D50_TO_RGB: [[f32; 3]; 3] = [[3.1341, -1.6174, -0.4907], [-0.9788, 1.9163, 0.0334], [0.072, -0.229, 1.4054]];
const XYZ_D65_TO_RGB: [[f32; 3]; 3] = [[3.241, -1.5374, -0.4986], [-0.9692, 1.876, 0.0416], [0.0556, -0.204, 1.057]];

fn from_lab([lightness, a, b]: [f32; 3]) -> [f32; 3] {
    let y = (lightness.clamp(0.0, 100.0) + 16.0) / 116.0;
    let [x, y, z] =
        [y + a / 500.0, y, y - b / 200.0].map(|f| if f > 0.2069 { f.powi(3) } else { (f - 0.1379) / 7.787 });
    times(XYZ_D50_TO_RGB, [x * 0.9643, y, z * 0.8251]).map(gamma)
}

fn from_oklab([lightness, a, b]: [f32; 3]) -> [f32; 3] {
    let to_cones = [[1.0, 0.3963, 0.2158], [1.0, -0.1056, -0.0639], [1.0, -0.0895, -1.2915]];
    let to_rgb = [[4.0767, -3.3077, 0.231], [-1.2684, 2.6098, -0.3413], [-0.0042, -0.7034, 1.7076]];
    times(to_rgb, times(to_cones, [lightness.clamp(0.0, 1.0), a, b]).map(|cone| cone.powi(3))).map(gamma)
}

fn times(matrix: [[f32; 3]; 3], [x, y, z]: [f32; 3]) -> [f32; 3] {
    matrix.map(|[a, b, c]| a * x + b * y + c * z)
}

fn gamma(linear: f32) -> f32 {
    if linear > 0.0031 { 1.055 * linear.powf(1.0 / 2.4) - 0.055 } else { 12.92 * linear }
}

//! Colours in every syntax, as sRGB.

use ::color::ColorSpaceTag as Space;
use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Parser, Token, match_ignore_ascii_case};

use super::length::{Length, Term, factor, finite, term};
use super::{attempt, comma, function, lower, slash, word};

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
    let single = |input: &mut Parser| match input.next().ok()? {
        Token::Hash(digits) | Token::IDHash(digits) => hexadecimal(digits),
        Token::Ident(name) => named(name).or_else(|| system(name)),
        _ => None,
    };
    attempt(input, single).or_else(|| function(input, derived))
}

fn hexadecimal(digits: &str) -> Option<Color> {
    let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
    Some(Color::fixed(Rgba([red, green, blue, 255]).faded(alpha)))
}

fn named(name: &str) -> Option<Color> {
    parse_named_color(name).ok().map(|(red, green, blue)| Color::fixed(Rgba([red, green, blue, 255])))
}

/// Quirks mode takes hexadecimal digits without the `#`.
pub fn hashless(input: &mut Parser) -> Option<Color> {
    let digits = match input.next().ok()? {
        Token::Ident(digits) => digits.to_string(),
        Token::Number { int_value: Some(value), .. } => format!("{value:06}"),
        Token::Dimension { int_value: Some(value), unit, .. } => format!("{:0>6}", format!("{value}{unit}")),
        _ => return None,
    };
    hexadecimal(&digits).filter(|_| matches!(digits.len(), 3 | 6))
}

/// HTML's rules for `bgcolor` and its kin, which make a colour of almost any text.
pub fn legacy(text: &str) -> Option<Color> {
    let trimmed = text.trim_ascii();
    if text.is_empty() || trimmed.eq_ignore_ascii_case("transparent") {
        return None;
    }
    let hex = trimmed.strip_prefix('#');
    if let Some(color) = hex.filter(|hex| hex.len() == 3).and_then(hexadecimal).or_else(|| named(trimmed)) {
        return Some(color);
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
        "currentcolor" => Color::CURRENT,
        "transparent" => Color::fixed(Rgba::CLEAR),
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
        _ => in_space(name, input),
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

/// Three channels and an alpha (CSS Color 4), which may refer to those of another colour (CSS Color 5, section 4).
fn in_space(name: &str, input: &mut Parser) -> Option<Color> {
    let origin = if word(input, &["from"]).is_some() { Some(color(input)?) } else { None };
    const RGB: [&str; 3] = ["r", "g", "b"];
    // With the names of its channels, and what 100% stands for in each.
    let (space, names, full) = match name {
        "rgb" | "rgba" => (Space::Srgb, RGB, [255.0; 3]),
        "hsl" | "hsla" => (Space::Hsl, ["h", "s", "l"], [100.0; 3]),
        "hwb" => (Space::Hwb, ["h", "w", "b"], [100.0; 3]),
        "lab" => (Space::Lab, ["l", "a", "b"], [100.0, 125.0, 125.0]),
        "lch" => (Space::Lch, ["l", "c", "h"], [100.0, 150.0, 0.0]),
        "oklab" => (Space::Oklab, ["l", "a", "b"], [1.0, 0.4, 0.4]),
        "oklch" => (Space::Oklch, ["l", "c", "h"], [1.0, 0.4, 0.0]),
        "color" => match &*lower(input.expect_ident_cloned().ok()?) {
            "srgb" => (Space::Srgb, RGB, [1.0; 3]),
            "srgb-linear" | "display-p3-linear" => (Space::LinearSrgb, RGB, [1.0; 3]),
            "display-p3" => (Space::DisplayP3, RGB, [1.0; 3]),
            "a98-rgb" => (Space::A98Rgb, RGB, [1.0; 3]),
            "prophoto-rgb" => (Space::ProphotoRgb, RGB, [1.0; 3]),
            "rec2020" => (Space::Rec2020, RGB, [1.0; 3]),
            "xyz-d50" => (Space::XyzD50, ["x", "y", "z"], [1.0; 3]),
            "xyz" | "xyz-d65" => (Space::XyzD65, ["x", "y", "z"], [1.0; 3]),
            _ => return None,
        },
        _ => return None,
    };
    let (unit, start) = (if space == Space::Srgb { full[0] } else { 1.0 }, input.state());
    let mut read = |origin: Option<Rgba>| {
        input.reset(&start);
        let known = origin.map_or_default(|origin| {
            let values = Space::Srgb.convert(space, origin.rgb()).map(|value| value * unit);
            names.into_iter().zip(values).chain([("alpha", origin.alpha())]).collect::<Vec<_>>()
        });
        let channel =
            |input: &mut Parser| word(input, &["none"]).and(Some(Term::Number(0.0))).or_else(|| term(input, &known));
        let (mut values, mut shares, mut commas) = ([0.0; 3], 0, 0);
        for (index, (name, full)) in names.into_iter().zip(full).enumerate() {
            commas += usize::from(index > 0 && comma(input));
            let given = channel(input)?;
            shares += usize::from(matches!(given, Term::Length(_)));
            let value = match given {
                Term::Number(value) => value,
                Term::Angle(radians) if name == "h" => radians.to_degrees(),
                Term::Length(Length::Share(share)) if name != "h" => share * full,
                _ => return None,
            };
            values[index] = match (name, space) {
                ("h", _) => finite(value).rem_euclid(360.0),
                ("l", _) | (_, Space::Hsl | Space::Hwb) => finite(value).clamp(0.0, full),
                ("c", _) => finite(value).max(0.0),
                _ => finite(value) / unit,
            };
        }
        // The older form, with commas, has no `none` and mixes no numbers with percentages.
        let is_older = |input: &Parser| {
            matches!((name, shares, origin), ("rgb" | "rgba", 0 | 3, None) | ("hsl" | "hsla", 2, None))
                && !input.slice_from(start.position()).to_ascii_lowercase().contains("none")
        };
        let alpha = match commas {
            0 if slash(input) => match channel(input)? {
                Term::Number(alpha) | Term::Length(Length::Share(alpha)) => alpha,
                _ => return None,
            },
            0 => origin.map_or(1.0, Rgba::alpha),
            2 if is_older(input) => {
                if comma(input) {
                    factor(input)?
                } else {
                    1.0
                }
            }
            _ => return None,
        };
        Some(Rgba::new(space.convert(Space::Srgb, values), alpha))
    };
    Some(match origin {
        None => Color::fixed(read(None)?),
        // The element's colour is not known yet, so only the alpha is worked out.
        Some(origin) if origin.current > 0.0 => origin.faded(read(Some(Rgba::BLACK))?.alpha()),
        Some(origin) => Color::by_scheme(read(Some(origin.light))?, read(Some(origin.dark))?),
    })
}

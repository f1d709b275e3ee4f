//! Lengths, numbers and angles, with `calc()` and its kin.

use std::f32::consts::{E, PI};
use std::rc::Rc;

use cssparser::{Parser, Token, match_ignore_ascii_case};

use super::condition::Screen;
use super::{attempt, inside, list, lower, slash, word};

/// Where Chromium's layout saturates.
const LARGEST: f32 = 3.3e7;

#[derive(Debug, Clone)]
pub enum Length {
    Px(f32),
    Em(f32),
    Rem(f32),
    /// 1 is 100%.
    Share(f32),
    Math(Rc<Math>),
}

#[derive(Debug)]
pub enum Math {
    Sum(Vec<Length>),
    Scaled(Length, f32),
    Min(Vec<Length>),
    Max(Vec<Length>),
}

/// What each unit is worth on an element, in pixels on the screen.
#[derive(Debug, Clone, Copy)]
pub struct Units {
    pub px: f32,
    pub em: f32,
    pub rem: f32,
}

impl Units {
    pub const INITIAL: Self = Self { px: 1.0, em: 16.0, rem: 16.0 };
}

impl Length {
    pub const ZERO: Self = Self::Px(0.0);

    /// `whole` is what 100% stands for.
    pub fn px(&self, units: Units, whole: f32) -> f32 {
        let px = |length: &Self| length.px(units, whole);
        finite(match self {
            Self::Px(value) => value * units.px,
            Self::Em(value) => value * units.em,
            Self::Rem(value) => value * units.rem,
            Self::Share(value) => value * whole,
            Self::Math(math) => match &**math {
                Math::Sum(terms) => terms.iter().map(px).sum(),
                Math::Scaled(length, factor) => px(length) * factor,
                Math::Min(options) => options.iter().map(px).fold(f32::MAX, f32::min),
                Math::Max(options) => options.iter().map(px).fold(f32::MIN, f32::max),
            },
        })
    }

    /// Whether it depends on what 100% stands for.
    pub fn is_relative(&self) -> bool {
        matches!(self, Self::Share(_)) || self.px(Units::INITIAL, 0.0) != self.px(Units::INITIAL, 1000.0)
    }

    /// The steps that it takes to work it out.
    pub fn weight(&self) -> usize {
        let Self::Math(math) = self else { return 1 };
        match &**math {
            Math::Sum(terms) | Math::Min(terms) | Math::Max(terms) => terms.iter().map(Self::weight).sum(),
            Math::Scaled(length, _) => 1 + length.weight(),
        }
    }

    pub fn counted_from_end(self) -> Self {
        Math::Sum(vec![Self::Share(1.0), self.scaled(-1.0)]).into()
    }

    fn scaled(self, factor: f32) -> Self {
        match self {
            Self::Px(value) => Self::Px(value * factor),
            Self::Share(value) => Self::Share(value * factor),
            _ => Math::Scaled(self, factor).into(),
        }
    }
}

impl From<Math> for Length {
    fn from(math: Math) -> Self {
        Self::Math(Rc::new(math))
    }
}

pub fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) }
}

/// A length or a percentage. Zero needs no unit; with `unitless`, as in quirks mode, no number does.
pub fn length(input: &mut Parser, unitless: bool) -> Option<Length> {
    attempt(input, |input| match literal(input, &[])? {
        (Term::Length(length), _) => Some(length),
        (Term::Number(value), true) if unitless || value == 0.0 => Some(Length::Px(value)),
        _ => None,
    })
}

/// A length that is invalid if written with a minus sign.
pub fn extent(input: &mut Parser, unitless: bool) -> Option<Length> {
    attempt(input, |input| {
        let negative = |token: &Token| match *token {
            Token::Number { value, .. } | Token::Dimension { value, .. } => value < 0.0,
            Token::Percentage { unit_value, .. } => unit_value < 0.0,
            _ => false,
        };
        let start = input.state();
        let valid = !negative(input.next().ok()?);
        input.reset(&start);
        length(input, unitless).filter(|_| valid)
    })
}

pub fn number(input: &mut Parser) -> Option<f32> {
    attempt(input, |input| match term(input, &[])? {
        Term::Number(value) => Some(finite(value)),
        _ => None,
    })
}

/// `16 / 9`, or a number alone.
pub fn ratio(input: &mut Parser) -> Option<f32> {
    let first = number(input)?;
    Some(if slash(input) { finite(first / number(input)?) } else { first })
}

/// A number, or a percentage as a share of 1.
pub fn factor(input: &mut Parser) -> Option<f32> {
    attempt(input, |input| match term(input, &[])? {
        Term::Number(value) | Term::Length(Length::Share(value)) => Some(finite(value)),
        _ => None,
    })
}

/// In radians. With `unitless`, a number is taken for degrees.
pub fn angle(input: &mut Parser, unitless: bool) -> Option<f32> {
    attempt(input, |input| match term(input, &[])? {
        Term::Angle(radians) => Some(finite(radians)),
        Term::Number(value) if unitless || value == 0.0 => Some(finite(value).to_radians()),
        _ => None,
    })
}

#[derive(Debug, Clone)]
pub enum Term {
    Number(f32),
    Angle(f32),
    Length(Length),
}

/// Names that stand for numbers: the channels of a relative colour.
pub type Names<'a> = &'a [(&'static str, f32)];

pub fn term(input: &mut Parser, names: Names) -> Option<Term> {
    Some(literal(input, names)?.0)
}

/// A term, and whether it was written as a bare number.
fn literal(input: &mut Parser, names: Names) -> Option<(Term, bool)> {
    let term = match input.next().ok()? {
        &Token::Number { value, .. } => return Some((Term::Number(value), true)),
        &Token::Percentage { unit_value, .. } => Term::Length(Length::Share(unit_value)),
        Token::Dimension { value, unit, .. } => dimension(*value, unit)?,
        Token::Ident(found) => Term::Number(names.iter().find(|(name, _)| found.eq_ignore_ascii_case(name))?.1),
        Token::Function(name) => {
            let name = lower(name.clone());
            inside(input, |input| math(&name, input, names))?
        }
        _ => return None,
    };
    Some((term, false))
}

fn dimension(value: f32, unit: &str) -> Option<Term> {
    let (width, height) = Screen::Desktop.size();
    let px = |each: f32| Term::Length(Length::Px(value * each));
    let em = |each: f32| Term::Length(Length::Em(value * each));
    let rem = |each: f32| Term::Length(Length::Rem(value * each));
    Some(match_ignore_ascii_case! { unit,
        "px" => px(1.0),
        "pt" => px(96.0 / 72.0),
        "pc" => px(16.0),
        "in" => px(96.0),
        "cm" => px(96.0 / 2.54),
        "mm" => px(96.0 / 25.4),
        "q" => px(96.0 / 101.6),
        "em" | "ic" => em(1.0),
        "ex" | "ch" => em(0.5),
        "cap" => em(0.66),
        "lh" => em(1.15),
        "rem" | "ric" => rem(1.0),
        "rex" | "rch" => rem(0.5),
        "rcap" => rem(0.66),
        "rlh" => rem(1.15),
        "vw" | "svw" | "lvw" | "dvw" | "vi" | "svi" | "lvi" | "dvi" | "cqw" | "cqi" => px(width / 100.0),
        "vmax" | "svmax" | "lvmax" | "dvmax" | "cqmax" => px(width / 100.0),
        "vh" | "svh" | "lvh" | "dvh" | "vb" | "svb" | "lvb" | "dvb" | "cqh" | "cqb" => px(height / 100.0),
        "vmin" | "svmin" | "lvmin" | "dvmin" | "cqmin" => px(height / 100.0),
        "deg" => Term::Angle(value.to_radians()),
        "grad" => Term::Angle(value * PI / 200.0),
        "rad" => Term::Angle(value),
        "turn" => Term::Angle(value * 2.0 * PI),
        _ => return None,
    })
}

fn math(name: &str, input: &mut Parser, names: Names) -> Option<Term> {
    let rounding = if name == "round" { word(input, &["nearest", "up", "down", "to-zero"]) } else { None };
    if rounding.is_some() {
        input.expect_comma().ok()?;
    }
    let terms = list(input, |input| sum(input, names))?;
    let least = |terms| combine(terms, f32::min, Math::Min);
    let greatest = |terms| combine(terms, f32::max, Math::Max);
    match (name, terms.as_slice()) {
        ("calc" | "-webkit-calc", [only]) => Some(only.clone()),
        ("min", _) => least(terms),
        ("max", _) => greatest(terms),
        ("clamp", [low, value, high]) => greatest(vec![low.clone(), least(vec![value.clone(), high.clone()])?]),
        ("abs", [only]) => Some(only.with(only.magnitude().abs())),
        (_, [first, ..]) => {
            let values: Vec<f32> = terms.iter().map(Term::magnitude).collect();
            let round = |value: f32| match rounding {
                Some("up") => value.ceil(),
                Some("down") => value.floor(),
                Some("to-zero") => value.trunc(),
                _ => value.round(),
            };
            Some(match (name, values.as_slice()) {
                ("round", &[value]) => first.with(round(value)),
                ("round", &[value, step]) => first.with(round(value / step) * step),
                ("mod", &[value, step]) => first.with(value - step * (value / step).floor()),
                ("rem", &[value, step]) => first.with(value % step),
                ("hypot", _) => first.with(values.iter().copied().fold(0.0, f32::hypot)),
                ("sign", &[value]) => Term::Number(if value == 0.0 { 0.0 } else { value.signum() }),
                ("sin", &[value]) => Term::Number(value.sin()),
                ("cos", &[value]) => Term::Number(value.cos()),
                ("tan", &[value]) => Term::Number(value.tan()),
                ("asin", &[value]) => Term::Angle(value.asin()),
                ("acos", &[value]) => Term::Angle(value.acos()),
                ("atan", &[value]) => Term::Angle(value.atan()),
                ("atan2", &[y, x]) => Term::Angle(y.atan2(x)),
                ("sqrt", &[value]) => Term::Number(value.sqrt()),
                ("exp", &[value]) => Term::Number(value.exp()),
                ("log", &[value]) => Term::Number(value.ln()),
                ("log", &[value, base]) => Term::Number(value.log(base)),
                ("pow", &[base, power]) => Term::Number(base.powf(power)),
                _ => return None,
            })
        }
        _ => None,
    }
}

fn sum(input: &mut Parser, names: Names) -> Option<Term> {
    let mut terms = vec![product(input, names)?];
    let sign = |input: &mut Parser| {
        input.expect_whitespace().ok()?;
        let sign = operator(input, ['+', '-'])?;
        input.expect_whitespace().ok().and(Some(sign))
    };
    while let Some(sign) = attempt(input, sign) {
        let term = product(input, names)?;
        terms.push(if sign == '-' { term.scaled(-1.0) } else { term });
    }
    combine(terms, |a, b| a + b, Math::Sum)
}

fn product(input: &mut Parser, names: Names) -> Option<Term> {
    let (mut result, mut factor) = (operand(input, names)?, 1.0);
    while let Some(operator) = attempt(input, |input| operator(input, ['*', '/'])) {
        match (operator, &result, operand(input, names)?) {
            ('*', _, Term::Number(value)) => factor *= value,
            ('*', &Term::Number(value), other) => (result, factor) = (other, factor * value),
            ('/', _, Term::Number(value)) => factor /= value,
            ('/', Term::Length(_), other @ Term::Length(_)) => {
                result = Term::Number(result.magnitude() / other.magnitude());
            }
            _ => return None,
        }
    }
    Some(if factor == 1.0 { result } else { result.scaled(factor) })
}

fn operator(input: &mut Parser, operators: [char; 2]) -> Option<char> {
    match *input.next().ok()? {
        Token::Delim(found) if operators.contains(&found) => Some(found),
        _ => None,
    }
}

fn operand(input: &mut Parser, names: Names) -> Option<Term> {
    if input.try_parse(Parser::expect_parenthesis_block).is_ok() {
        return inside(input, |input| sum(input, names));
    }
    let constants =
        [("pi", PI), ("e", E), ("infinity", f32::INFINITY), ("-infinity", f32::NEG_INFINITY), ("nan", f32::NAN)];
    let constant = |input: &mut Parser| {
        let found = input.expect_ident().ok()?;
        constants.iter().find(|(name, _)| found.eq_ignore_ascii_case(name)).map(|&(_, value)| Term::Number(value))
    };
    attempt(input, constant).or_else(|| term(input, names))
}

/// Works out the result now if all terms have one unit, and else leaves it for each element.
fn combine(terms: Vec<Term>, now: fn(f32, f32) -> f32, later: fn(Vec<Length>) -> Math) -> Option<Term> {
    let first = terms.first()?;
    if terms.len() == 1 {
        return Some(first.clone());
    }
    let alike = |term: &Term| {
        use {Length::*, Term::Length as Of};
        matches!(
            (first, term),
            (Term::Number(_), Term::Number(_))
                | (Term::Angle(_), Term::Angle(_))
                | (Of(Px(_)), Of(Px(_)))
                | (Of(Share(_)), Of(Share(_)))
        )
    };
    if terms.iter().all(alike) {
        return Some(first.with(terms.iter().map(Term::magnitude).reduce(now)?));
    }
    let lengths = terms.into_iter().map(|term| if let Term::Length(length) = term { Some(length) } else { None });
    Some(Term::Length(later(lengths.collect::<Option<_>>()?).into()))
}

impl Term {
    fn scaled(self, factor: f32) -> Self {
        match self {
            Self::Length(length) => Self::Length(length.scaled(factor)),
            _ => self.with(self.magnitude() * factor),
        }
    }

    fn magnitude(&self) -> f32 {
        match self {
            Self::Number(value) | Self::Angle(value) => *value,
            Self::Length(length) => length.px(Units::INITIAL, 1.0),
        }
    }

    /// A term of the same type.
    fn with(&self, magnitude: f32) -> Self {
        match self {
            Self::Number(_) => Self::Number(magnitude),
            Self::Angle(_) => Self::Angle(magnitude),
            Self::Length(Length::Share(_)) => Self::Length(Length::Share(magnitude)),
            Self::Length(_) => Self::Length(Length::Px(magnitude)),
        }
    }
}

//! Media queries and `@supports`.

use std::cmp::Ordering;

use cssparser::{Delimiter, Parser, Token};

use super::super::limits::Budget;
use super::declaration::{Block, Grammar};
use super::length::{self, Units};
use super::{attempt, function, inside, lists, lower, required, rest, selector, word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    /// Light, with a mouse. What it shows is the visible text.
    Desktop,
    /// Narrow and dark. It only serves to tell why text is hidden.
    Phone,
}

impl Screen {
    pub fn size(self) -> (f32, f32) {
        match self {
            Self::Desktop => (1000.0, 800.0),
            Self::Phone => (360.0, 740.0),
        }
    }
}

/// The screens on which a rule applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Screens([bool; 2]);

impl Screens {
    pub const ALL: Self = Self([true; 2]);
    pub const NONE: Self = Self([false; 2]);

    pub fn has(self, screen: Screen) -> bool {
        self.0[screen as usize]
    }

    /// Those of these screens that match the list of media queries in `input`.
    pub fn matching(self, input: &mut Parser) -> Self {
        let start = input.state();
        Self([Screen::Desktop, Screen::Phone].map(|screen| {
            input.reset(&start);
            let query = |input: &mut Parser| required(query(input, screen));
            (input.is_exhausted() || input.parse_comma_separated_ignoring_errors(query).contains(&Some(true)))
                && self.has(screen)
        }))
    }
}

/// `None` is for a test that the browser does not know: neither it nor its negation holds.
type Truth = Option<bool>;

fn query(input: &mut Parser, screen: Screen) -> Option<Truth> {
    let test = |input: &mut Parser| feature(input, screen);
    if let Some(answer) = attempt(input, |input| condition(input, &test, None)) {
        return Some(answer);
    }
    let negated = word(input, &["not", "only"]) == Some("not");
    let medium = lower(input.expect_ident_cloned().ok()?);
    let features = if word(input, &["and"]).is_some() { condition(input, &test, None)? } else { Some(true) };
    let answer = if matches!(&*medium, "all" | "screen") { features } else { Some(false) };
    Some(answer.map(|answer| answer != negated))
}

/// `not`, `and` and `or` over tests in brackets. `unknown` is the answer where `test` has none.
fn condition(input: &mut Parser, test: &dyn Fn(&mut Parser) -> Truth, unknown: Truth) -> Option<Truth> {
    let operand = |input: &mut Parser| {
        let known = function(input, |name, input| match name {
            "selector" if unknown.is_some() => Some(Some(selector::is_valid(rest(input)))),
            _ => Some(unknown).inspect(|_| _ = rest(input)),
        });
        known.or_else(|| {
            input.expect_parenthesis_block().ok()?;
            inside(input, |input| {
                let nested = attempt(input, |input| condition(input, test, unknown).filter(|_| input.is_exhausted()));
                let answer = nested.unwrap_or_else(|| test(input).filter(|_| input.is_exhausted()).or(unknown));
                rest(input);
                Some(answer)
            })
        })
    };
    if word(input, &["not"]).is_some() {
        return Some(operand(input)?.map(|answer| !answer));
    }
    let (mut answer, mut operator) = (operand(input)?, None);
    while let Some(found) = word(input, &["and", "or"]) {
        (*operator.get_or_insert(found) == found).then_some(())?;
        let (other, decisive) = (operand(input)?, Some(found == "or"));
        answer = if answer == decisive || other == decisive { decisive } else { answer.and(other) };
    }
    Some(answer)
}

fn feature(input: &mut Parser, screen: Screen) -> Truth {
    let before = attempt(input, |input| Some((quantity(input)?, comparison(input)?)));
    let name = lower(input.expect_ident_cloned().ok()?);
    let name = name.trim_start_matches("-webkit-");
    if let Some(actual) = keyword_feature(name, screen) {
        return Some(match input.try_parse(Parser::expect_colon) {
            Ok(()) => input.expect_ident().ok()?.eq_ignore_ascii_case(actual),
            Err(_) => !matches!(actual, "none" | "no-preference"),
        });
    }
    let (name, wanted) = match name.split_once('-') {
        Some(("min", name)) => (name, [Ordering::Greater, Ordering::Equal]),
        Some(("max", name)) => (name, [Ordering::Less, Ordering::Equal]),
        _ => (name, [Ordering::Equal; 2]),
    };
    let actual = numeric_feature(name, screen)?;
    if input.is_exhausted() && before.is_none() {
        return Some(actual != 0.0);
    }
    let holds = |left: f32, wanted: [Ordering; 2], right: f32| wanted.contains(&left.total_cmp(&right));
    let wanted = if input.try_parse(Parser::expect_colon).is_ok() { Some(wanted) } else { attempt(input, comparison) };
    let after = match wanted {
        // Only zero is a length without a unit.
        Some(wanted) if name.ends_with("width") || name.ends_with("height") => holds(actual, wanted, pixels(input)?),
        Some(wanted) => holds(actual, wanted, quantity(input)?),
        None => true,
    };
    Some(after && before.is_none_or(|(value, wanted)| holds(value, wanted, actual)))
}

fn comparison(input: &mut Parser) -> Option<[Ordering; 2]> {
    let strict = match input.next().ok()? {
        Token::Delim('<') => Ordering::Less,
        Token::Delim('>') => Ordering::Greater,
        Token::Delim('=') => Ordering::Equal,
        _ => return None,
    };
    Some([strict, if input.try_parse(|input| input.expect_delim('=')).is_ok() { Ordering::Equal } else { strict }])
}

fn pixels(input: &mut Parser) -> Option<f32> {
    Some(length::length(input, false)?.px(Units::INITIAL, 0.0))
}

/// A number, ratio, length or resolution.
fn quantity(input: &mut Parser) -> Option<f32> {
    length::ratio(input).or_else(|| pixels(input)).or_else(|| match input.next().ok()? {
        Token::Dimension { value, unit, .. } => match &*lower(unit.clone()) {
            "dppx" | "x" => Some(*value),
            "dpi" => Some(value / 96.0),
            "dpcm" => Some(value * 2.54 / 96.0),
            _ => None,
        },
        _ => None,
    })
}

fn numeric_feature(name: &str, screen: Screen) -> Option<f32> {
    let (width, height) = screen.size();
    Some(match name.trim_start_matches("device-") {
        "width" | "inline-size" => width,
        "height" | "block-size" => height,
        "aspect-ratio" => width / height,
        "resolution" | "pixel-ratio" if screen == Screen::Phone => 2.0,
        "resolution" | "pixel-ratio" | "transform-3d" => 1.0,
        "color" => 8.0,
        "color-index" | "monochrome" | "grid" => 0.0,
        _ => return None,
    })
}

fn keyword_feature(name: &str, screen: Screen) -> Option<&'static str> {
    let by_screen = |desktop, phone| if screen == Screen::Desktop { desktop } else { phone };
    Some(match name {
        "prefers-color-scheme" => by_screen("light", "dark"),
        "orientation" => by_screen("landscape", "portrait"),
        "hover" | "any-hover" => by_screen("hover", "none"),
        "pointer" | "any-pointer" => by_screen("fine", "coarse"),
        "prefers-reduced-motion" | "prefers-contrast" | "prefers-reduced-transparency" => "no-preference",
        "forced-colors" | "scripting" => "none",
        "color-gamut" => "srgb",
        "dynamic-range" => "standard",
        "display-mode" => "browser",
        "update" => "fast",
        "overflow-block" | "overflow-inline" => "scroll",
        _ => return None,
    })
}

/// Whether the condition of `@supports` holds, or `None` if it is malformed.
pub fn supports(input: &mut Parser) -> Option<bool> {
    condition(input, &declaration, Some(false))?
}

fn declaration(input: &mut Parser) -> Truth {
    /// The first words of the properties that Chromium has and we do not compute.
    const FAMILIES: &str = "accent align anchor animation appearance aspect backface background baseline border box break \
        caption caret clear clip color column columns contain container counter cursor empty field fill flex font gap grid \
        hyphens image initial inset interpolate justify line list margin marker mask math object offset order orphans \
        outline overflow overscroll padding page paint perspective place pointer position print quotes resize row ruby \
        scroll scrollbar shape stop stroke tab text touch transform transition unicode user vertical view widows will word \
        writing";
    let name = lower(input.expect_ident_cloned().ok()?);
    input.expect_colon().ok()?;
    if name.starts_with("--") || Grammar::named(&name).is_some() {
        return Some(Block::default().add(name, input, false, &Budget::default()).is_some());
    }
    let family = name.trim_start_matches("-webkit-").split('-').next()?;
    let known = lists(FAMILIES, family) && !name.ends_with("touch-callout");
    let value = input.parse_until_before(Delimiter::Bang, |input| required(Some(rest(input)))).ok()?;
    Some(known && !value.trim().is_empty())
}

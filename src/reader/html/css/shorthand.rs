//! Shorthands, each of which sets several longhands or none.

use std::rc::Rc;

use cssparser::{Parser, Token};

use super::color::{self, Color};
use super::grammar::{self, FILL_MODES};
use super::length::{self, Length};
use super::property::Property::{self, *};
use super::property::{BORDER, INSET, MARGIN, PADDING, Value};
use super::{attempt, image, list, once, rest, several, sides, skip_listed, slash, word};

pub type Values = fn(&mut Parser, &[Property], bool) -> Option<Vec<Value>>;

/// A shorthand's longhands, and a parser that gives one value for each of them.
pub fn named(name: &str) -> Option<(&'static [Property], Values)> {
    Some(match name {
        "margin" => (&MARGIN, four),
        "padding" => (&PADDING, four),
        "inset" => (&INSET, |input, longhands, _| four(input, longhands, false)),
        "border-width" => (&BORDER, four),
        "border-style" => (&[BorderStyle], four),
        "border-color" => (&[BorderColor], four),
        "margin-block" => (&[MarginTop, MarginBottom], two),
        "margin-inline" => (&[MarginLeft, MarginRight], two),
        "padding-block" => (&[PaddingTop, PaddingBottom], two),
        "padding-inline" => (&[PaddingLeft, PaddingRight], two),
        "inset-block" => (&[Top, Bottom], two),
        "inset-inline" => (&[Left, Right], two),
        "overflow" => (&[OverflowX, OverflowY], two),
        "border" => (&[BorderStyle, BorderColor, BorderTop, BorderRight, BorderBottom, BorderLeft], border),
        "border-top" => (&[BorderStyle, BorderColor, BorderTop], border),
        "border-right" => (&[BorderStyle, BorderColor, BorderRight], border),
        "border-bottom" => (&[BorderStyle, BorderColor, BorderBottom], border),
        "border-left" => (&[BorderStyle, BorderColor, BorderLeft], border),
        "font" => (&[FontSize, LineHeight, FontSizeAdjust], font),
        "background" => (&[BackgroundImage, BackgroundSize, BackgroundColor, BackgroundClip], background),
        "mask" | "-webkit-mask" => (&[MaskImage, MaskSize], background),
        "-webkit-text-stroke" => (&[TextStrokeWidth, TextStrokeColor], text_stroke),
        "flex" | "-webkit-flex" => (&[FlexGrow, FlexShrink, FlexBasis], flex),
        "flex-flow" => (&[FlexDirection, FlexWrap], any_order),
        "grid-area" => (&[GridRow, GridColumn], grid_area),
        "container" => (&[ContainerType], container),
        "animation" | "-webkit-animation" => (&[AnimationName, AnimationFillMode, AnimationPlayState], animation),
        "all" => (Property::ALL, |_, _, _| None),
        _ => return None,
    })
}

fn four(input: &mut Parser, longhands: &[Property], quirks: bool) -> Option<Vec<Value>> {
    Some(sides(input, |input| longhands.first()?.parse(input, quirks))?.into())
}

fn two(input: &mut Parser, longhands: &[Property], _: bool) -> Option<Vec<Value>> {
    let parse = |input: &mut Parser| longhands.first()?.parse(input, false);
    let first = parse(input)?;
    Some(vec![first.clone(), attempt(input, parse).unwrap_or(first)])
}

fn any_order(input: &mut Parser, longhands: &[Property], _: bool) -> Option<Vec<Value>> {
    let mut values = vec![None; longhands.len()];
    while values
        .iter_mut()
        .zip(longhands)
        .any(|(slot, longhand)| once(slot, input, |input| longhand.parse(input, false)))
    {}
    values
        .iter()
        .any(Option::is_some)
        .then(|| values.into_iter().map(|value| value.unwrap_or(Value::Initial)).collect())
}

fn border(input: &mut Parser, longhands: &[Property], _: bool) -> Option<Vec<Value>> {
    let (width, color) = grammar::line(input)?;
    let mut values = vec![Value::Word("solid"), Value::Color(color)];
    values.resize(longhands.len(), width.map_or(Value::Initial, Value::Length));
    Some(values)
}

fn font(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    const SYSTEM: &[&str] = &["caption", "icon", "menu", "message-box", "small-caption", "status-bar"];
    const TRAITS: &str = "normal italic oblique small-caps bold bolder lighter ultra-condensed extra-condensed \
        condensed semi-condensed semi-expanded expanded extra-expanded ultra-expanded";
    if word(input, SYSTEM).is_some() {
        return Some(vec![Value::Length(Length::Px(13.0)), Value::Initial, Value::Initial]);
    }
    let weight = |input: &mut Parser| length::number(input).filter(|weight| (1.0..=1000.0).contains(weight));
    let slant = |input: &mut Parser| length::angle(input, false).filter(|&slant| slant != 0.0);
    while skip_listed(input, TRAITS) || attempt(input, weight).or_else(|| attempt(input, slant)).is_some() {}
    let size = grammar::font_size(input, false)?;
    let line_height = if slash(input) { LineHeight.parse(input, false)? } else { Value::Initial };
    list(input, |input| {
        let names = several(input, |input| input.expect_ident().ok().map(drop));
        names.first().copied().or_else(|| input.expect_string().ok().map(drop))
    })?;
    Some(vec![Value::Length(size), line_height, Value::Initial])
}

fn background(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    let layers = image::layers(input)?;
    Some(vec![
        grammar::images(layers.images),
        grammar::size(layers.sizeless),
        layers.color.map_or(Value::Initial, Value::Color),
        if layers.clipped_to_text { Value::Word("text") } else { Value::Initial },
    ])
}

fn text_stroke(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    let (mut width, mut paint) = (None, None);
    while once(&mut width, input, |input| grammar::line_width(input, false)) || once(&mut paint, input, color::color) {}
    Some(vec![Value::Length(width.unwrap_or(Length::ZERO)), Value::Color(paint.unwrap_or(Color::CURRENT))])
}

fn flex(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    if word(input, &["none"]).is_some() {
        return Some(vec![Value::Initial, Value::Number(0.0), Value::Initial]);
    }
    let [grow, shrink] = [(); 2].map(|()| Value::Number(length::number(input).unwrap_or(1.0)));
    let basis = attempt(input, |input| FlexBasis.parse(input, false));
    Some(vec![grow, shrink, basis.unwrap_or(Value::Length(Length::ZERO))])
}

fn grid_area(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    let row = grammar::grid_line(input)?;
    let column = if slash(input) { grammar::grid_line(input)? } else { row.clone() };
    rest(input);
    Some(vec![row, column])
}

fn container(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    several(input, |input| input.expect_ident().ok().map(drop));
    Some(vec![if slash(input) { ContainerType.parse(input, false)? } else { Value::Initial }])
}

/// Of several animations, the last is taken.
fn animation(input: &mut Parser, _: &[Property], _: bool) -> Option<Vec<Value>> {
    const IGNORED: &str = "linear ease ease-in ease-out ease-in-out step-start step-end infinite normal reverse \
        alternate alternate-reverse running";
    let (mut name, mut fill, mut state) = (Value::Initial, Value::Initial, Value::Initial);
    while !input.is_exhausted() {
        if let Some(mode) = word(input, FILL_MODES) {
            fill = Value::Word(mode);
        } else if let Some(paused) = word(input, &["paused"]) {
            state = Value::Word(paused);
        } else if !skip_listed(input, IGNORED)
            && let Token::Ident(found) | Token::QuotedString(found) = input.next().ok()?
        {
            name = Value::Name(Rc::new(found.to_string()));
        }
    }
    Some(vec![name, fill, state])
}

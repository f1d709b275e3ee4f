//! Restates SVG as CSS: text and shapes become positioned boxes, so that one layout serves both.

use std::rc::Rc;

use cssparser::Parser;
use html5ever::{LocalName, local_name};

use super::super::css::color::Color;
use super::super::css::effect::{self, Transform};
use super::super::css::grammar;
use super::super::css::image::Image;
use super::super::css::length::{self, Length, Math, Units};
use super::super::css::property::{Property, Value};
use super::super::dom::{Dom, Element, NodeId};
use super::super::geometry::Rect;
use super::super::limits::Budget;
use super::Style;

fn parent(dom: &Dom, id: NodeId) -> Option<&Element> {
    dom.element(dom[id].parent?).filter(|parent| parent.is_svg() && parent.name.local != local_name!("foreignObject"))
}

pub fn defaults(dom: &Dom, id: NodeId, element: &Element) -> &'static str {
    let in_text = parent(dom, id).is_some_and(|parent| matches!(&*parent.name.local, "text" | "tspan" | "textPath"));
    match &*element.name.local {
        "svg" if parent(dom, id).is_none() => {
            "display:inline-block;position:relative;overflow:hidden;width:300px;height:150px"
        }
        "svg" => "position:absolute;overflow:hidden;width:100%;height:100%",
        "foreignObject" => "position:absolute;overflow:hidden;width:0;height:0",
        "text" => "position:absolute;white-space:nowrap;line-height:0;margin-top:-.3em;text-indent:0",
        "tspan" if element.has(&local_name!("x")) => "display:block;position:relative",
        "tspan" => "position:relative",
        "a" if in_text => "",
        "textPath" => "",
        "rect" | "circle" | "ellipse" | "image" => "position:absolute;width:0;height:0",
        _ => "position:absolute;left:0;top:0;width:100%;height:100%",
    }
}

/// Parses an attribute as the value of a property.
pub fn parse(property: Property, text: &str) -> Option<Value> {
    let mut input = Parser::new(text);
    let value = match property {
        Property::Transform => effect::transforms(&mut input, true).map(|steps| Value::Transforms(Rc::new(steps))),
        _ => property.parse(&mut input, property != Property::Color),
    };
    value.filter(|_| input.is_exhausted())
}

pub fn apply_attributes(dom: &Dom, id: NodeId, element: &Element, style: &mut Style, budget: &Budget) {
    use Property::*;
    for attribute in &element.attributes {
        let name = if attribute.name.local == local_name!("mask") { "mask-image" } else { &attribute.name.local };
        let property = Property::named(name).filter(|property| {
            matches!(
                property,
                Fill | FillOpacity | Stroke | StrokeOpacity | StrokeWidth | TextAnchor | Color | FontSize | Opacity
            ) || matches!(
                property,
                Display | Visibility | LetterSpacing | ClipPath | MaskImage | Filter | Transform | Width | Height
            )
        });
        if let Some(property) = property.filter(|_| super::super::css::parser(&attribute.value, budget).is_some())
            && let Some(value) = parse(property, &attribute.value)
        {
            style.set(property, value);
        }
    }
    // Of a list, which places each glyph, the first is taken.
    let first = |element: &Element, name: LocalName| length::length(&mut Parser::new(element.start_of(&name)?), true);
    let px = |element: &Element, name| first(element, name).map_or(0.0, |length| length.px(Units::INITIAL, 100.0));
    let sum = |terms: [Option<Length>; 3]| Length::from(Math::Sum(terms.into_iter().flatten().collect()));
    if element.name.local == local_name!("svg") {
        style.view_box = element.get(&local_name!("viewBox")).and_then(view_box);
        if let Some(view) = style.view_box.filter(|_| !element.has(&local_name!("height"))) {
            let width = first(element, local_name!("width")).map_or(900.0, |width| width.px(Units::INITIAL, 900.0));
            style.set(Width, Value::Length(Length::Px(width)));
            style.set(Height, Value::Length(Length::Px(width * view.height() / view.width())));
        }
    }
    let Some(parent) = parent(dom, id) else { return };
    let axes = [
        (Left, Width, [local_name!("x"), local_name!("dx"), local_name!("cx"), local_name!("rx")]),
        (Top, Height, [local_name!("y"), local_name!("dy"), local_name!("cy"), local_name!("ry")]),
    ];
    let origin = axes.map(|(side, size, [at, shift, centre, radius])| {
        let offset = match &*element.name.local {
            "circle" | "ellipse" => {
                let radius = px(element, local_name!("r")).max(px(element, radius));
                style.set(size, Value::Length(Length::Px(2.0 * radius)));
                sum([first(element, centre), Some(Length::Px(-radius)), None])
            }
            "tspan" => {
                let own = element.has(&at).then(|| Length::Px(px(element, at.clone()) - px(parent, at)));
                sum([own, first(element, shift), None])
            }
            "text" | "rect" | "image" | "svg" | "foreignObject" => {
                sum([first(element, at), first(element, shift), None])
            }
            _ => Length::ZERO,
        };
        let origin = Length::Px(-offset.px(Units::INITIAL, 0.0));
        style.set(side, Value::Length(offset));
        origin
    });
    style.set(TransformOrigin, Value::Point(Rc::new(origin)));
}

fn view_box(text: &str) -> Option<Rect> {
    let mut numbers =
        text.split([' ', ',', '\n', '\t']).filter(|part| !part.is_empty()).map(|part| part.parse().map(length::finite));
    let mut next = || numbers.next()?.ok();
    Some(Rect::new(next()?, next()?, next()?, next()?))
}

/// What depends on inherited values.
pub fn finish(element: &Element, style: &mut Style) {
    let fill = style.svg_fill();
    match &*element.name.local {
        "rect" | "circle" | "ellipse" => style.set(Property::BackgroundColor, Value::Color(Color::fixed(fill))),
        "image" => style.set(Property::BackgroundImage, grammar::images(vec![Image::Picture])),
        // Where these lie is not worked out, so they are taken to fill half of the drawing.
        "path" | "polygon" => {
            let shades = std::array::from_fn(|index| Color::fixed(fill.faded((index % 2) as f32)));
            style.set(Property::BackgroundImage, grammar::images(vec![Image::Gradient(shades)]));
        }
        "text" => {
            let share = match style.word(Property::TextAnchor) {
                "middle" => -0.5,
                "end" => -1.0,
                _ => return,
            };
            style.set(
                Property::Translate,
                Value::Transforms(Rc::new(vec![Transform::Move(Length::Share(share), Length::ZERO)])),
            );
        }
        _ => {}
    }
}

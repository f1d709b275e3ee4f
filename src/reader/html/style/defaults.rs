//! The style that an HTML or MathML element has before any CSS: the browser's own, and that of legacy attributes.

use html5ever::{LocalName, local_name, ns};

use super::super::css::color;
use super::super::css::grammar;
use super::super::css::image::Image;
use super::super::css::length::Length;
use super::super::css::property::{MARGIN, PADDING, Property, Value};
use super::super::dom::{Dom, Element, NodeId};
use super::{Style, svg};

pub fn for_element(dom: &Dom, id: NodeId, element: &Element) -> &'static str {
    let has = |name| element.has(&name);
    if element.is_svg() {
        return svg::defaults(dom, id, element);
    }
    if element.name.ns == ns!(mathml) {
        return match &*element.name.local {
            "math" => "display:inline-block",
            "mphantom" => "visibility:hidden",
            _ => "",
        };
    }
    if has(local_name!("popover")) && !(element.is(&local_name!("dialog")) && has(local_name!("open"))) {
        return "display:none";
    }
    match &*element.name.local {
        "td" => "display:table-cell",
        "tr" => "display:table-row",
        "tbody" | "thead" | "tfoot" => "display:table-row-group",
        "table" if dom.quirks => {
            "display:table;box-sizing:border-box;text-indent:0;text-align:start;font-size:medium;line-height:normal;\
             white-space:normal"
        }
        "table" => "display:table;box-sizing:border-box;text-indent:0",
        "th" => "display:table-cell;text-align:center",
        "a" if has(local_name!("href")) => "color:linktext",
        "div" | "html" | "address" | "article" | "aside" | "footer" | "header" | "hgroup" | "main" | "nav"
        | "section" | "search" | "form" | "figcaption" | "dt" | "details" | "summary" | "legend" | "fieldset"
        | "caption" | "option" | "optgroup" => "display:block",
        "p" | "dl" | "h4" | "h5" => "display:block;margin:1em 0",
        "h1" => "display:block;font-size:2em;margin:.67em 0",
        "h2" => "display:block;font-size:1.5em;margin:.83em 0",
        "h3" => "display:block;font-size:1.17em;margin:1em 0",
        "h6" => "display:block;font-size:.67em;margin:2.33em 0",
        "body" => "display:block;margin:8px",
        "center" => "display:block;text-align:-webkit-center",
        "blockquote" | "figure" => "display:block;margin:1em 40px",
        "ul" | "ol" | "menu" | "dir" => "display:block;margin:1em 0;padding-left:40px",
        "li" => "display:list-item",
        "dd" => "display:block;margin-left:40px",
        "hr" => "display:block;margin:.5em 0;height:2px",
        "pre" | "xmp" | "listing" | "plaintext" => "display:block;white-space:pre;margin:1em 0",
        "nobr" => "white-space:nowrap",
        "small" | "sub" | "sup" => "font-size:smaller",
        "s" | "strike" | "del" => "text-decoration:line-through",
        "big" => "font-size:larger",
        "rt" => "display:inline-block;font-size:50%",
        "mark" => "background-color:mark;color:marktext",
        "marquee" => "display:inline-block;width:100%;overflow:hidden",
        "button" => {
            "display:inline-block;font-size:13.33px;color:buttontext;background-color:buttonface;padding:1px 6px;text-indent:0"
        }
        "input" if element.says(&local_name!("type"), "hidden") => "display:none",
        "input" | "select" => {
            "display:inline-block;font-size:13.33px;line-height:normal;color:fieldtext;background-color:field;\
             white-space:nowrap;overflow:clip;text-indent:0"
        }
        "textarea" => {
            "display:inline-block;font-size:13.33px;color:fieldtext;background-color:field;white-space:pre-wrap;overflow:auto"
        }
        "dialog" if has(local_name!("open")) => {
            "display:block;position:absolute;background-color:canvas;color:canvastext"
        }
        "slot" => "display:contents",
        "head" | "title" | "style" | "script" | "meta" | "link" | "base" | "template" | "dialog" | "datalist"
        | "noembed" | "noframes" | "rp" | "area" | "param" | "basefont" | "col" | "colgroup" => "display:none",
        _ => "",
    }
}

pub fn apply_attributes(dom: &Dom, id: NodeId, element: &Element, style: &mut Style) {
    let tag = &*element.name.local;
    let in_table = matches!(tag, "table" | "td" | "th" | "tr" | "tbody" | "thead" | "tfoot");
    let is_sized = matches!(tag, "img" | "video" | "iframe" | "embed" | "object" | "marquee" | "hr");
    let paint = |text| color::legacy(text).map(Value::Color);
    if matches!(tag, "td" | "th") {
        let padding = enclosing(dom, id, &local_name!("table"), 3)
            .and_then(|table| dimension(table.start_of(&local_name!("cellpadding"))?));
        PADDING.into_iter().for_each(|side| style.set(side, Value::Length(padding.clone().unwrap_or(Length::Px(1.0)))));
    }
    if tag == "a"
        && element.has(&local_name!("href"))
        && let Some(color) = dom.body().and_then(|body| paint(body.start_of(&local_name!("link"))?))
    {
        style.set(Property::Color, color);
    }
    for attribute in &element.attributes {
        let text = &*attribute.value;
        let is = |word: &str| text.trim_ascii().eq_ignore_ascii_case(word);
        // Tables and cells ignore a size of zero.
        let size = || dimension(text).filter(|size| !in_table || !matches!(size, Length::Px(0.0) | Length::Share(0.0)));
        let (property, value) = match &*attribute.name.local {
            "width" if in_table || is_sized => (Property::Width, size().map(Value::Length)),
            "height" if in_table || is_sized => (Property::Height, size().map(Value::Length)),
            "align" if tag == "table" && is("center") => {
                MARGIN.into_iter().skip(1).step_by(2).for_each(|side| style.set(side, Value::Word("auto")));
                continue;
            }
            "align" if tag == "table" || is_sized => {
                (Property::Float, ["left", "right"].into_iter().find(|side| is(side)).map(Value::Word))
            }
            "align" => {
                let mut alignments = ["-webkit-left", "-webkit-center", "-webkit-right"].into_iter();
                (Property::TextAlign, alignments.find(|name| is(name.trim_start_matches("-webkit-"))).map(Value::Word))
            }
            "bgcolor" if in_table || matches!(tag, "body" | "marquee") => (Property::BackgroundColor, paint(text)),
            "background" if (in_table || tag == "body") && !is("") => {
                (Property::BackgroundImage, Some(grammar::images(vec![Image::Picture])))
            }
            "color" if tag == "font" => (Property::Color, paint(text)),
            "text" if tag == "body" => (Property::Color, paint(text)),
            "size" if tag == "font" => (Property::FontSize, font_size(text)),
            "nowrap" if in_table => (Property::WhiteSpace, Some(Value::Word("nowrap"))),
            "dir" => (Property::Direction, ["ltr", "rtl"].into_iter().find(|direction| is(direction)).map(Value::Word)),
            "hidden" if element.is_html() && is("until-found") => {
                (Property::ContentVisibility, Some(Value::Word("hidden")))
            }
            "hidden" if element.is_html() => (Property::Display, Some(Value::Word("none"))),
            "mathcolor" if !element.is_html() => (Property::Color, svg::parse(Property::Color, text)),
            "mathbackground" if !element.is_html() => (Property::BackgroundColor, svg::parse(Property::Color, text)),
            "mathsize" if !element.is_html() => (Property::FontSize, svg::parse(Property::FontSize, text)),
            _ => continue,
        };
        if let Some(value) = value {
            style.set(property, value);
        }
    }
}

fn enclosing<'a>(dom: &'a Dom, id: NodeId, name: &LocalName, levels: usize) -> Option<&'a Element> {
    dom.ancestors(id).take(levels).filter_map(|id| dom.element(id)).find(|element| element.is(name))
}

/// A number of pixels or a percentage. Whatever follows it is ignored.
fn dimension(text: &str) -> Option<Length> {
    let text = text.trim_ascii_start();
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let value: f32 = text.strip_suffix(unit)?.parse().ok()?;
    Some(if unit.starts_with('%') { Length::Share(value / 100.0) } else { Length::Px(value) })
}

fn font_size(text: &str) -> Option<Value> {
    let text = text.trim_ascii_start();
    let Length::Px(step) = dimension(text.strip_prefix(['+', '-']).unwrap_or(text))? else {
        return None;
    };
    Some(grammar::legacy_font_size(match text.bytes().next() {
        Some(b'+') => 3.0 + step,
        Some(b'-') => 3.0 - step,
        _ => step,
    } as i64))
}

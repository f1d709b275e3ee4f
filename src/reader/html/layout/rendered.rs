//! Which children of an element a browser renders, whatever their style.

use html5ever::{local_name, ns};

use super::super::css::effect::Generated;
use super::super::css::property::{Property, Value};
use super::super::css::selector::Pseudo;
use super::super::dom::{Data, Dom, Element, NodeId};
use super::super::style::{Style, Styles};

#[derive(Clone, Copy, PartialEq)]
pub enum Children {
    All,
    None,
    Only(Option<NodeId>),
    /// Elements but no text, as in most of MathML.
    Elements,
    /// SVG's shapes, groups and `text`.
    Drawing,
    /// Inside SVG's `text`.
    Lettering,
    /// Inside a drop-down list.
    Option(Option<NodeId>),
}

impl Children {
    pub fn of(dom: &Dom, id: NodeId, element: &Element, styles: &Styles, outer: Self) -> Self {
        let first = |wanted: &dyn Fn(&Element) -> bool| {
            dom.child_elements(id).find(|(_, child)| wanted(child)).map(|(id, _)| id)
        };
        let (style, tag) = (&styles.own, &*element.name.local);
        let is_block = !matches!(style.word(Property::Display), "" | "inline" | "contents" | "table" | "table-row");
        if (is_block && style.word(Property::ContentVisibility) == "hidden") || replaced_size(element, style).is_some()
        {
            return Self::None;
        }
        if element.is_svg() {
            let is_conditional =
                |child: &Element| child.has(&local_name!("requiredExtensions")) || speaks_another_language(child);
            return match tag {
                "text" | "tspan" | "textPath" => Self::Lettering,
                "svg" | "g" => Self::Drawing,
                "a" => outer,
                "foreignObject" => Self::All,
                "switch" => Self::Only(first(&|child| !is_conditional(child) && Self::Drawing.include_element(child))),
                _ => Self::None,
            };
        }
        if element.name.ns == ns!(mathml) {
            return match tag {
                "mi" | "mn" | "mo" | "ms" | "mtext" | "mtd" => Self::All,
                "semantics" | "maction" => Self::Only(first(&|_| true)),
                "annotation" | "annotation-xml" => Self::None,
                _ => Self::Elements,
            };
        }
        let folded =
            styles.pseudo(Pseudo::DetailsContent).is_some_and(|content| content.word(Property::Display) == "none");
        match tag {
            "details" if folded || !element.has(&local_name!("open")) => {
                Self::Only(first(&|child| child.is(&local_name!("summary"))))
            }
            "select" if !element.has(&local_name!("multiple")) && !element.has(&local_name!("size")) => {
                Self::Option(chosen_option(dom, id))
            }
            "optgroup" if matches!(outer, Self::Option(_)) => outer,
            "select" | "optgroup" => Self::Elements,
            "template" | "frameset" => Self::None,
            _ if hosts_shadow_tree_without_slot(dom, id) => Self::None,
            _ => Self::All,
        }
    }

    pub fn include(self, dom: &Dom, id: NodeId) -> bool {
        match (self, &dom[id].data) {
            (Self::All, _) => true,
            (Self::Option(_), Data::Element(element)) if element.is(&local_name!("optgroup")) => true,
            (Self::Only(only) | Self::Option(only), _) => only == Some(id),
            (_, Data::Element(element)) => self.include_element(element),
            _ => self == Self::Lettering,
        }
    }

    fn include_element(self, element: &Element) -> bool {
        match self {
            Self::Drawing | Self::Lettering if speaks_another_language(element) => false,
            Self::Drawing => matches!(
                &*element.name.local,
                "svg"
                    | "g"
                    | "a"
                    | "switch"
                    | "text"
                    | "foreignObject"
                    | "rect"
                    | "circle"
                    | "ellipse"
                    | "path"
                    | "polygon"
                    | "image"
            ),
            Self::Lettering => {
                matches!(&*element.name.local, "tspan" | "a")
                    || (&*element.name.local == "textPath" && element.has(&local_name!("href")))
            }
            _ => self == Self::Elements,
        }
    }
}

fn speaks_another_language(element: &Element) -> bool {
    element
        .get(&local_name!("systemLanguage"))
        .is_some_and(|languages| !languages.split(',').any(|one| one.trim().starts_with("en")))
}

fn chosen_option(dom: &Dom, select: NodeId) -> Option<NodeId> {
    let grouped = dom.children(select).flat_map(|child| [child].into_iter().chain(dom.children(child)));
    let options =
        grouped.filter_map(|id| Some((id, dom.element(id).filter(|element| element.is(&local_name!("option")))?)));
    options
        .reduce(|chosen, option| if option.1.has(&local_name!("selected")) { option } else { chosen })
        .map(|(id, _)| id)
}

/// A browser shows such a tree in place of the children, and a mail client shows the children. Neither is safe to keep.
fn hosts_shadow_tree_without_slot(dom: &Dom, id: NodeId) -> bool {
    let is_shadow =
        |element: &Element| element.is(&local_name!("template")) && element.has(&local_name!("shadowrootmode"));
    dom.has_templates
        && dom.child_elements(id).find(|(_, child)| is_shadow(child)).is_some_and(|(template, _)| {
            let mut tree = dom[template].first_child.into_iter().flat_map(|content| dom.child_elements(content));
            !tree.any(|(_, element)| element.is(&local_name!("slot")) && element.attributes.is_empty())
        })
}

/// For an element that shows something else in place of its children, its size if the style gives none.
pub fn replaced_size(element: &Element, style: &Style) -> Option<(f32, f32)> {
    const ICON: (f32, f32) = (20.0, 20.0);
    if matches!(style.get(Property::Content), Some(Value::Content(parts)) if matches!(parts.as_slice(), [Generated::Picture]))
    {
        return Some(ICON);
    }
    match &*element.name.local {
        _ if !element.is_html() => None,
        "img" | "audio" | "meter" | "progress" => Some(ICON),
        "video" | "iframe" | "embed" => Some((300.0, 150.0)),
        _ => None,
    }
}

/// Whether the text inside is not meant for the page at all.
pub fn is_markup(element: &Element) -> bool {
    matches!(
        &*element.name.local,
        "title"
            | "script"
            | "desc"
            | "metadata"
            | "option"
            | "optgroup"
            | "rp"
            | "noframes"
            | "iframe"
            | "xml"
            | "annotation"
    )
}

/// For elements without a style: whether they would stand inside a word.
pub fn is_phrasing(element: &Element) -> bool {
    matches!(
        &*element.name.local,
        "span"
            | "a"
            | "b"
            | "i"
            | "u"
            | "s"
            | "em"
            | "strong"
            | "font"
            | "small"
            | "big"
            | "sub"
            | "sup"
            | "code"
            | "mark"
            | "wbr"
            | "tspan"
    )
}

/// The text that an `input` shows.
pub fn input_text(element: &Element) -> Option<&str> {
    let mute = ["password", "checkbox", "radio", "range", "color", "file", "image", "hidden"];
    if !element.is(&local_name!("input")) || mute.iter().any(|kind| element.says(&local_name!("type"), kind)) {
        return None;
    }
    element
        .get(&local_name!("value"))
        .filter(|value| !value.is_empty())
        .or_else(|| element.get(&local_name!("placeholder")))
}

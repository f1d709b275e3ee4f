//! Fits the selectors crate to our tree, for a page that nobody has touched: nothing is hovered, focused or visited.

use std::fmt;
use std::iter::successors;

use cssparser::{ParseError, Parser, ToCss};
use html5ever::{Namespace, local_name, ns};
use scraper::selector::{CssLocalName, CssString};
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::matching::{ElementSelectorFlags, MatchingContext};
use selectors::parser::{self, ParseRelative, SelectorParseErrorKind};
use selectors::{OpaqueElement, SelectorImpl};

use super::super::dom::{Data, Dom, Element, NodeId};
use super::super::limits::Budget;
use super::{lists, rest};

const UNTOUCHED_STATES: &str = "hover active visited focus focus-within focus-visible target invalid read-write \
    indeterminate in-range out-of-range autofill -webkit-autofill fullscreen modal -webkit-full-screen popover-open \
    user-valid user-invalid picture-in-picture past future window-inactive -webkit-drag";
const OTHER_PSEUDOS: &str = "first-letter marker selection placeholder backdrop file-selector-button cue target-text \
    spelling-error grammar-error view-transition";

pub type Selector = parser::Selector<Dialect>;
pub type SelectorList = parser::SelectorList<Dialect>;

pub fn parse(input: &mut Parser, nested: bool) -> Option<SelectorList> {
    SelectorList::parse(&Dialect, input, if nested { ParseRelative::ForNesting } else { ParseRelative::No }).ok()
}

pub fn is_valid(text: &str) -> bool {
    parse(&mut Parser::new(text), false).is_some()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dialect;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Never,
    Link,
    Defined,
    Checked,
    Enabled,
    ReadOnly,
    /// Holds where the element has the attribute of the same name.
    Attribute(CssLocalName),
    Language(String),
    Direction(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pseudo {
    Before,
    After,
    FirstLine,
    DetailsContent,
    Other,
}

impl SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = CssString;
    type Identifier = CssLocalName;
    type LocalName = CssLocalName;
    type NamespaceUrl = Namespace;
    type NamespacePrefix = CssLocalName;
    type BorrowedNamespaceUrl = Namespace;
    type BorrowedLocalName = CssLocalName;
    type NonTSPseudoClass = State;
    type PseudoElement = Pseudo;
}

/// One name that the browser does not know voids the whole rule, so the lists here are Chromium's.
impl<'i> parser::Parser<'i> for Dialect {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_parent_selector(&self) -> bool {
        true
    }

    fn parse_host(&self) -> bool {
        true
    }

    fn parse_slotted(&self) -> bool {
        true
    }

    fn parse_part(&self) -> bool {
        true
    }

    fn is_is_alias(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case("-webkit-any")
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<State, ParseError<Self::Error>> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "link" | "any-link" | "-webkit-any-link" => State::Link,
            "defined" => State::Defined,
            "checked" | "default" => State::Checked,
            "enabled" | "optional" | "valid" => State::Enabled,
            "read-only" => State::ReadOnly,
            name @ ("disabled" | "required" | "open") => State::Attribute(name.into()),
            "placeholder-shown" => State::Attribute("placeholder".into()),
            name if lists(UNTOUCHED_STATES, name) => State::Never,
            _ => return Err(unsupported()),
        })
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: &str,
        input: &mut Parser<'i>,
        _: bool,
    ) -> Result<State, ParseError<Self::Error>> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "lang" => State::Language(input.expect_ident()?.to_string()),
            "dir" => State::Direction(input.expect_ident()?.to_string()),
            "state" | "host-context" if !rest(input).is_empty() => State::Never,
            _ => return Err(unsupported()),
        })
    }

    fn parse_pseudo_element(&self, name: &str) -> Result<Pseudo, ParseError<Self::Error>> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "before" => Pseudo::Before,
            "after" => Pseudo::After,
            "first-line" => Pseudo::FirstLine,
            "details-content" => Pseudo::DetailsContent,
            name if name.starts_with("-webkit-") || lists(OTHER_PSEUDOS, name) => Pseudo::Other,
            _ => return Err(unsupported()),
        })
    }
}

fn unsupported() -> ParseError<SelectorParseErrorKind> {
    ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)
}

impl parser::NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        *self == Self::Never
    }
}

impl parser::PseudoElement for Pseudo {
    fn accepts_state_pseudo_classes(&self) -> bool {
        *self == Self::Other
    }
}

impl ToCss for State {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, ":{self:?}")
    }
}

impl ToCss for Pseudo {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, "::{self:?}")
    }
}

/// An element as selectors see it. Once the budget is spent it has no relatives, which ends any search.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub dom: &'a Dom,
    pub id: NodeId,
    pub element: &'a Element,
    pub budget: &'a Budget,
    /// What it costs to try the current selector on one more element.
    pub steps: usize,
}

impl<'a> Subject<'a> {
    fn first_element(&self, from: Option<NodeId>, step: fn(&Dom, NodeId) -> Option<NodeId>) -> Option<Self> {
        successors(from, |&id| step(self.dom, id))
            .take_while(|_| self.budget.spend(self.steps))
            .find_map(|id| Some(Self { id, element: self.dom.element(id)?, ..*self }))
    }

    fn attribute(&self, name: &html5ever::LocalName) -> Option<&'a str> {
        let value = self.element.get(name);
        let affordable = self.budget.spend(1 + self.element.attributes.len() / 8 + value.map_or(0, str::len) / 4);
        value.filter(|_| affordable)
    }

    fn inherited(&self, name: &html5ever::LocalName) -> Option<&'a str> {
        successors(Some(*self), selectors::Element::parent_element).find_map(|subject| subject.attribute(name))
    }

    fn is_control(&self) -> bool {
        matches!(&*self.element.name.local, "input" | "button" | "select" | "textarea" | "option" | "fieldset")
    }
}

impl selectors::Element for Subject<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.element)
    }

    fn parent_element(&self) -> Option<Self> {
        self.first_element(self.dom[self.id].parent, |_, _| None)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.first_element(self.dom[self.id].previous, |dom, id| dom[id].previous)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first_element(self.dom[self.id].next, |dom, id| dom[id].next)
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first_element(self.dom[self.id].first_child, |dom, id| dom[id].next)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.element.is_html()
    }

    fn has_local_name(&self, name: &CssLocalName) -> bool {
        self.element.name.local == name.0
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.element.name.ns == *namespace
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element.name == other.element.name
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&Namespace>,
        name: &CssLocalName,
        operation: &AttrSelectorOperation<&CssString>,
    ) -> bool {
        let plain = !matches!(namespace, NamespaceConstraint::Specific(namespace) if **namespace != ns!());
        // A search that ignores letter case compares at every position.
        let affordable = |value: &str| match operation {
            AttrSelectorOperation::WithValue { value: sought, .. } => {
                self.budget.spend(value.len() * sought.0.len() / 64)
            }
            AttrSelectorOperation::Exists => true,
        };
        plain && self.attribute(&name.0).is_some_and(|value| affordable(value) && operation.eval_str(value))
    }

    fn match_non_ts_pseudo_class(&self, state: &State, _: &mut MatchingContext<Dialect>) -> bool {
        let has = |name| self.attribute(&name).is_some();
        match state {
            State::Never => false,
            State::Link => self.is_link(),
            State::Defined => !self.element.name.local.contains('-'),
            State::Checked => self.is_control() && (has(local_name!("checked")) || has(local_name!("selected"))),
            State::Enabled => self.is_control() && !has(local_name!("disabled")),
            State::ReadOnly => {
                !matches!(&*self.element.name.local, "input" | "textarea") || has(local_name!("readonly"))
            }
            State::Attribute(name) => {
                (self.is_control() || matches!(&*self.element.name.local, "details" | "dialog")) && has(name.0.clone())
            }
            State::Language(wanted) => self.inherited(&local_name!("lang")).is_some_and(|own| {
                own.eq_ignore_ascii_case(wanted)
                    || own.split('-').next().is_some_and(|own| own.eq_ignore_ascii_case(wanted))
            }),
            State::Direction(wanted) => {
                self.inherited(&local_name!("dir")).unwrap_or("ltr").eq_ignore_ascii_case(wanted)
            }
        }
    }

    fn is_link(&self) -> bool {
        self.element.name.local == local_name!("a") && self.attribute(&local_name!("href")).is_some()
    }

    fn has_id(&self, id: &CssLocalName, case: CaseSensitivity) -> bool {
        self.attribute(&local_name!("id")).is_some_and(|own| case.eq(own.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, name: &CssLocalName, case: CaseSensitivity) -> bool {
        let classes = self.attribute(&local_name!("class")).unwrap_or_default();
        classes.split_ascii_whitespace().any(|class| case.eq(class.as_bytes(), name.0.as_bytes()))
    }

    fn is_empty(&self) -> bool {
        let mut children = self.dom.children(self.id);
        children.all(|child| self.budget.spend(1) && matches!(self.dom[child].data, Data::Comment(_) | Data::Fragment))
    }

    fn is_root(&self) -> bool {
        self.dom[self.id].parent == Some(Dom::DOCUMENT)
    }

    // The rest is for shadow trees and for pages that change.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &Pseudo, _: &mut MatchingContext<Dialect>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &CssLocalName) -> bool {
        false
    }

    fn imported_part(&self, _: &CssLocalName) -> Option<CssLocalName> {
        None
    }

    fn is_part(&self, _: &CssLocalName) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}

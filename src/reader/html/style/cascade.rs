//! Decides which declaration wins: the browser's defaults, legacy attributes, rules, the `style` attribute,
//! animations that have ended, and then the important declarations.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::Parser;
use html5ever::local_name;

use super::super::css;
use super::super::css::condition::{Screen, Screens};
use super::super::css::declaration::{Block, Declaration, Declarations, Grammar, Unparsed};
use super::super::css::grammar;
use super::super::css::property::{Property, Value};
use super::super::css::selector::{Pseudo, Subject};
use super::super::css::sheet::Sheets;
use super::super::css::variables::{self, Scope};
use super::super::dom::{Data, Dom, Element, NodeId};
use super::super::limits::Budget;
use super::index::{Index, Match};
use super::{Style, defaults, svg};

pub struct Cascade<'a> {
    dom: &'a Dom,
    budget: &'a Budget,
    sheets: Sheets,
    index: Index,
    /// Parsed `style` attributes and defaults. Mail repeats them a lot.
    blocks: HashMap<&'a str, Rc<Block>>,
    /// For the element that was styled last.
    matches: Vec<Match>,
    /// From `<meta name="color-scheme">`.
    color_scheme: Option<&'static str>,
    body_color: Option<Value>,
    screen: Screen,
}

/// An element's style, and those of its pseudo-elements that have rules.
pub struct Styles {
    pub own: Style,
    pseudos: Vec<(Pseudo, Style)>,
}

impl Styles {
    pub fn pseudo(&self, wanted: Pseudo) -> Option<&Style> {
        self.pseudos.iter().find(|(pseudo, _)| *pseudo == wanted).map(|(_, style)| style)
    }
}

impl<'a> Cascade<'a> {
    pub fn new(dom: &'a Dom, budget: &'a Budget) -> Self {
        let (mut sheets, mut color_scheme, mut preferred_title) = (Sheets::default(), None, None);
        for (id, element) in dom.settings.iter().filter_map(|&id| Some((id, dom.element(id)?))) {
            let is_template =
                |id: NodeId| budget.spend(2) && id != Dom::DOCUMENT && matches!(dom[id].data, Data::Fragment);
            if dom.has_templates && dom.ancestors(id).any(is_template) {
                continue;
            }
            let text = |name| element.get(&name).unwrap_or_default();
            if element.is(&local_name!("meta")) && element.says(&local_name!("name"), "color-scheme") {
                color_scheme
                    .get_or_insert_with(|| grammar::color_scheme(&mut Parser::new(text(local_name!("content")))));
            }
            let is_sheet = element.name.local == local_name!("style") && (element.is_html() || element.is_svg());
            let is_css = text(local_name!("type")).is_empty() || element.says(&local_name!("type"), "text/css");
            let title = text(local_name!("title"));
            if is_sheet && is_css && (title.is_empty() || *preferred_title.get_or_insert(title) == title) {
                let css: String = dom.children(id).filter_map(|child| dom.text(child)).collect();
                sheets.add(&css, text(local_name!("media")), dom.quirks, budget);
            }
        }
        let (index, blocks) = (Index::new(&sheets), HashMap::with_capacity(128));
        Self {
            dom,
            budget,
            sheets,
            index,
            blocks,
            matches: Vec::new(),
            color_scheme,
            body_color: None,
            screen: Screen::Desktop,
        }
    }

    pub fn depends_on_screen(&self) -> bool {
        self.sheets.rules.iter().any(|rule| rule.screens != Screens::ALL)
    }

    /// Starts over on `screen`, and returns the parent of the root element's style.
    pub fn start(&mut self, screen: Screen) -> Styles {
        self.screen = screen;
        let mut own = Style::initial();
        if let Some(scheme) = self.color_scheme {
            own.set(Property::ColorScheme, Value::Word(scheme));
        }
        if !self.sheets.variables.is_empty() {
            own.variables = Some(Rc::new(Scope { declared: self.sheets.variables.clone(), outer: None }));
        }
        Styles { own, pseudos: Vec::new() }
    }

    pub fn styles(&mut self, id: NodeId, element: &'a Element, parent: &Style) -> Styles {
        let mut own = parent.child();
        let subject = Subject { dom: self.dom, id, element, budget: self.budget, steps: 1 };
        let (rules, screen, in_container) = (&self.sheets.rules, self.screen, own.in_container);
        let applies = |rule: usize| rules[rule].screens.has(screen) && (in_container || !rules[rule].in_container);
        self.index.find(subject, &mut own.lineage, applies, &mut self.matches);

        let defaults = self.block(defaults::for_element(self.dom, id, element));
        let inline = self.block(element.get(&local_name!("style")).unwrap_or_default());
        let target =
            Target { element, parent, defaults: defaults.as_deref(), quirks: self.dom.quirks, budget: self.budget };
        if let Some(defaults) = &defaults {
            target.apply(&defaults.normal, &mut own);
        }
        if self.dom.quirks && element.is(&local_name!("table")) {
            own.set(Property::Color, self.body_color.clone().unwrap_or(Value::Initial));
        }
        if element.is_svg() {
            svg::apply_attributes(self.dom, id, element, &mut own, self.budget);
        } else {
            defaults::apply_attributes(self.dom, id, element, &mut own);
        }
        let (own_matches, pseudo_matches) =
            self.matches.split_at(self.matches.partition_point(|found| found.pseudo.is_none()));
        self.apply_rules(&target, own_matches, inline.as_deref(), &mut own);
        own.compute(parent, self.dom[id].parent == Some(Dom::DOCUMENT), screen == Screen::Phone);
        self.budget.spend(20 + own.weight);
        if element.is_svg() {
            svg::finish(element, &mut own);
        }

        let pseudos = pseudo_matches.chunk_by(|a, b| a.pseudo == b.pseudo).filter_map(|matches| {
            let mut style = own.child();
            self.apply_rules(&Target { parent: &own, defaults: None, ..target }, matches, None, &mut style);
            style.compute(&own, false, screen == Screen::Phone);
            self.budget.spend(20 + style.weight);
            Some((matches.first()?.pseudo?, style))
        });
        let pseudos = pseudos.collect();
        if element.is(&local_name!("body")) {
            self.body_color = Some(Value::Color(css::color::Color::fixed(own.color)));
        }
        Styles { own, pseudos }
    }

    fn block(&mut self, text: &'a str) -> Option<Rc<Block>> {
        let parse = || Rc::new(Block::parse(text, self.dom.quirks, self.budget));
        (!text.is_empty()).then(|| self.blocks.entry(text).or_insert_with(parse).clone())
    }

    fn apply_rules(&self, target: &Target, matches: &[Match], inline: Option<&Block>, style: &mut Style) {
        let block = |found: &Match| &self.sheets.rules[found.rule].block;
        let normal = matches.iter().map(block).chain(inline);
        // Among important declarations the first layer wins.
        let important = matches.chunk_by(|a, b| a.layer == b.layer).rev().flatten().map(block).chain(inline);
        if !self.budget.spend(normal.clone().map(|block| block.cost).sum()) {
            return;
        }
        let (normal, important) = (normal.map(|block| &block.normal), important.map(|block| &block.important));
        let declared: Vec<_> =
            normal.clone().chain(important.clone()).flat_map(|all| &all.variables).cloned().collect();
        if !declared.is_empty() {
            style.variables = Some(Rc::new(Scope { declared, outer: style.variables.take() }));
        }
        normal.chain(important.clone()).for_each(|declarations| target.apply(declarations, style));
        if let Some(frame) = self.resting_frame(style).filter(|frame| self.budget.spend(frame.cost)) {
            [&frame.normal].into_iter().chain(important).for_each(|declarations| target.apply(declarations, style));
        }
    }

    /// The frame in which an animation leaves the element for good.
    fn resting_frame(&self, style: &Style) -> Option<&Block> {
        let keyframes = self.sheets.keyframes.get(&**style.name(Property::AnimationName)?)?;
        if style.word(Property::AnimationPlayState) == "paused" {
            return Some(&keyframes.from);
        }
        matches!(style.word(Property::AnimationFillMode), "forwards" | "both").then_some(&keyframes.to)
    }
}

/// What declarations need in order to become values.
#[derive(Clone, Copy)]
struct Target<'a> {
    element: &'a Element,
    parent: &'a Style,
    defaults: Option<&'a Block>,
    quirks: bool,
    budget: &'a Budget,
}

impl Target<'_> {
    fn apply(&self, declarations: &Declarations, style: &mut Style) {
        for declaration in &declarations.properties {
            match declaration {
                Declaration::Plain(property, value) => style.set(*property, self.resolve(*property, value)),
                Declaration::Deferred(unparsed) => self.apply(&self.substitute(unparsed, style), style),
            }
        }
    }

    fn resolve(&self, property: Property, value: &Value) -> Value {
        match value {
            Value::Unset if !property.inherits() => Value::Initial,
            Value::Inherit | Value::Unset if property.is_computed() => Value::Inherit,
            Value::Inherit | Value::Unset => self.parent.get(property).cloned().unwrap_or(Value::Initial),
            Value::Revert => {
                let defaults = self.defaults.iter().flat_map(|defaults| &defaults.normal.properties);
                let default = defaults.rev().find_map(|declaration| match declaration {
                    Declaration::Plain(own, value) if *own == property => Some(value),
                    _ => None,
                });
                self.resolve(property, default.unwrap_or(&Value::Unset))
            }
            _ => value.clone(),
        }
    }

    /// A value that is invalid once its variables are in place does not give way to an earlier one: it unsets.
    fn substitute(&self, unparsed: &Unparsed, style: &Style) -> Declarations {
        let mut properties = Vec::new();
        if let Some(grammar) = Grammar::named(&unparsed.name) {
            let text = variables::substitute(&unparsed.text, style.variables.as_deref(), self.element, self.budget);
            let parsed = text.as_deref().and_then(|text| css::parser(text, self.budget)).is_some_and(|mut input| {
                grammar.parse(&mut input, self.quirks, &mut properties).is_some() && input.is_exhausted()
            });
            if !parsed {
                properties =
                    grammar.longhands().iter().map(|&property| Declaration::Plain(property, Value::Unset)).collect();
            }
            self.budget.spend(properties.len());
        }
        Declarations { properties, variables: Vec::new() }
    }
}

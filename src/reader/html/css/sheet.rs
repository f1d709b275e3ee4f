//! Flattens the document's style sheets into a list of rules.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, StyleSheetParser, Token,
};

use super::super::limits::{self, Budget};
use super::condition::{self, Screen, Screens};
use super::declaration::{Block, Unparsed};
use super::selector::{self, SelectorList};
use super::{attempt, inside, list, lower, required, rest};

pub struct StyleRule {
    pub selectors: SelectorList,
    /// The length of the selectors with each `&` written out, if they hold other selectors. Else zero.
    pub weight: usize,
    pub block: Block,
    pub screens: Screens,
    /// An index into [`Sheets::layer_ranks`].
    pub layer: usize,
    /// Applies only inside a query container, which is taken to be as wide as the screen.
    pub in_container: bool,
}

/// The first and the last frame of an animation.
#[derive(Default)]
pub struct Keyframes {
    pub from: Block,
    pub to: Block,
}

#[derive(Default)]
pub struct Sheets {
    /// In the order of the source.
    pub rules: Vec<StyleRule>,
    pub keyframes: HashMap<String, Keyframes>,
    /// Initial values from `@property`.
    pub variables: Vec<Rc<Unparsed>>,
    /// Each layer's parent. Layer 0, which is left out, holds the rules outside any layer.
    layer_parents: Vec<usize>,
    layer_names: HashMap<(usize, String), usize>,
    selectors: usize,
}

impl Sheets {
    pub fn add(&mut self, text: &str, media: &str, quirks: bool, budget: &Budget) {
        let (Some(mut input), Some(mut media)) = (super::parser(text, budget), super::parser(media, budget)) else {
            return;
        };
        let context =
            Context { parent: None, screens: Screens::ALL.matching(&mut media), layer: 0, in_container: false };
        let mut reader = Reader { sheets: self, context, block: Block::default(), quirks, budget };
        StyleSheetParser::new(&mut input, &mut reader).take_while(|_| budget.spend(1)).for_each(drop);
    }

    /// For each layer, its place in the cascade: later layers beat earlier ones, and a layer beats those inside it.
    pub fn layer_ranks(&self) -> Vec<usize> {
        let parents = || self.layer_parents.iter().enumerate().map(|(index, &parent)| (index + 1, parent));
        let mut sizes = vec![1; self.layer_parents.len() + 1];
        for (layer, parent) in parents().rev() {
            sizes[parent] += sizes[layer];
        }
        let (mut ranks, mut free) = (sizes.clone(), vec![0; sizes.len()]);
        for (layer, parent) in parents() {
            free[layer] = free[parent];
            free[parent] += sizes[layer];
            ranks[layer] = free[parent];
        }
        ranks
    }

    fn layer(&mut self, outer: usize, path: Vec<String>) -> usize {
        let mut add = |parent| {
            self.layer_parents.push(parent);
            self.layer_parents.len()
        };
        if path.is_empty() {
            return add(outer);
        }
        path.into_iter()
            .fold(outer, |parent, name| *self.layer_names.entry((parent, name)).or_insert_with(|| add(parent)))
    }
}

#[derive(Clone)]
struct Context {
    /// The selectors of the enclosing rule, their length, and whether they hold other selectors.
    parent: Option<(SelectorList, usize, bool)>,
    screens: Screens,
    layer: usize,
    in_container: bool,
}

struct Reader<'a> {
    sheets: &'a mut Sheets,
    context: Context,
    /// The declarations since the last nested rule.
    block: Block,
    quirks: bool,
    budget: &'a Budget,
}

enum AtRule {
    Group(Context),
    Layers(Vec<Vec<String>>),
    Keyframes(String),
    Property(String),
}

impl Reader<'_> {
    fn body(&mut self, context: Context, input: &mut Parser) {
        self.end_block();
        let outer = mem::replace(&mut self.context, context);
        let budget = self.budget;
        if self.context.screens == Screens::NONE {
            rest(input);
        } else if self.context.parent.is_some() {
            RuleBodyParser::new(input, self).take_while(|_| budget.spend(1)).for_each(drop);
        } else {
            StyleSheetParser::new(input, self).take_while(|_| budget.spend(1)).for_each(drop);
        }
        self.end_block();
        self.context = outer;
    }

    fn end_block(&mut self) {
        let Context { parent, screens, layer, in_container } = &self.context;
        if let Some((selectors, length, complex)) = parent
            && !self.block.is_empty()
        {
            self.sheets.selectors += selectors.len();
            self.budget.within(limits::SELECTORS, self.sheets.selectors);
            self.sheets.rules.push(StyleRule {
                selectors: selectors.clone(),
                weight: if *complex { *length } else { 0 },
                block: mem::take(&mut self.block),
                screens: *screens,
                layer: *layer,
                in_container: *in_container,
            });
        }
    }

    /// The context inside a rule with the selectors in `input`.
    fn selectors(&mut self, input: &mut Parser) -> Option<Context> {
        let start = input.position();
        let mut selectors = selector::parse(input, self.context.parent.is_some())?;
        let text = input.slice_from(start);
        if self.context.parent.is_some() && text.contains(":scope") {
            selectors = selector::parse(&mut Parser::new(&text.replace(":scope", "&")), true)?;
        }
        let (mut length, mut complex) = (text.len(), text.contains('('));
        self.budget.spend(20 * selectors.len() + length);
        for selector in selectors.slice() {
            self.budget.within(limits::SELECTOR_PARTS, selector.len());
        }
        if let Some((_, parent_length, _)) = &self.context.parent {
            length = length
                .saturating_add((text.matches(['&', ':']).count().max(selectors.len())).saturating_mul(*parent_length));
            complex = true;
        }
        self.budget.within(limits::SELECTOR_BYTES, if complex { length } else { 0 }).then_some(())?;
        if let Some((parent, ..)) = &self.context.parent {
            selectors = selectors.replace_parent_selector(parent);
        }
        Some(Context { parent: Some((selectors, length, complex)), ..self.context.clone() })
    }

    fn at_rule(&mut self, name: &str, input: &mut Parser) -> Option<AtRule> {
        let context = self.context.clone();
        Some(match name {
            "media" => AtRule::Group(Context { screens: context.screens.matching(input), ..context }),
            "supports" => condition::supports(input)?.then_some(AtRule::Group(context))?,
            "container" => {
                attempt(input, |input| {
                    input.expect_ident().ok().filter(|name| !name.eq_ignore_ascii_case("not")).map(drop)
                });
                AtRule::Group(Context { screens: context.screens.matching(input), in_container: true, ..context })
            }
            // Read as nesting, without its lower bound.
            "scope" if input.try_parse(Parser::expect_parenthesis_block).is_ok() => {
                AtRule::Group(inside(input, |input| self.selectors(input)).inspect(|_| _ = rest(input))?)
            }
            "scope" => AtRule::Group(context),
            "layer" if input.is_exhausted() => AtRule::Layers(vec![Vec::new()]),
            "layer" => AtRule::Layers(list(input, |input| {
                let mut path = vec![input.expect_ident().ok()?.to_string()];
                while input.try_parse(|input| input.expect_delim('.')).is_ok() {
                    path.push(input.expect_ident().ok()?.to_string());
                }
                self.budget.spend(40 * path.len()).then_some(path)
            })?),
            "keyframes" | "-webkit-keyframes" => AtRule::Keyframes(input.expect_ident_or_string().ok()?.to_string()),
            "property" => AtRule::Property(input.expect_ident().ok()?.to_string()),
            _ => return None,
        })
    }

    fn keyframes(&self, input: &mut Parser) -> Keyframes {
        let (mut frames, mut first, mut last) = (Keyframes::default(), false, false);
        while let Ok(token) = input.next() {
            match token {
                Token::Ident(name) if name.eq_ignore_ascii_case("from") => first = true,
                Token::Ident(name) if name.eq_ignore_ascii_case("to") => last = true,
                Token::Percentage { unit_value: 0.0, .. } => first = true,
                Token::Percentage { unit_value: 1.0, .. } => last = true,
                Token::CurlyBracketBlock => {
                    let text = inside(input, |input| Some(rest(input))).unwrap_or_default();
                    for (wanted, frame) in [(&mut first, &mut frames.from), (&mut last, &mut frames.to)] {
                        if mem::take(wanted) {
                            *frame = Block::parse(text, false, self.budget);
                        }
                    }
                }
                _ => {}
            }
        }
        frames
    }
}

fn initial_value<'i>(input: &mut Parser<'i>) -> Option<&'i str> {
    while !matches!(input.next().ok()?, Token::Ident(name) if name.eq_ignore_ascii_case("initial-value")) {}
    input.expect_colon().ok()?;
    input.parse_until_before(cssparser::Delimiter::Semicolon, |input| required(Some(rest(input)))).ok()
}

impl<'i> QualifiedRuleParser<'i> for Reader<'_> {
    type Prelude = Context;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Context, ParseError<()>> {
        required(self.selectors(input))
    }

    fn parse_block(&mut self, context: Context, _: &ParserState, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        self.body(context, input);
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for Reader<'_> {
    type Prelude = AtRule;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Result<AtRule, ParseError<()>> {
        required(self.at_rule(&lower(name), input))
    }

    fn rule_without_block(&mut self, rule: AtRule, _: &ParserState) -> Result<(), ()> {
        if let AtRule::Layers(paths) = rule {
            for path in paths {
                self.sheets.layer(self.context.layer, path);
            }
        }
        Ok(())
    }

    fn parse_block(&mut self, rule: AtRule, _: &ParserState, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        match rule {
            AtRule::Group(context) => self.body(context, input),
            AtRule::Layers(paths) => {
                let [path] = required(paths.try_into().ok())?;
                let layer = self.sheets.layer(self.context.layer, path);
                self.body(Context { layer, ..self.context.clone() }, input);
            }
            _ if !self.context.screens.has(Screen::Desktop) => {}
            AtRule::Keyframes(name) => {
                let frames = self.keyframes(input);
                self.sheets.keyframes.insert(name, frames);
            }
            AtRule::Property(name) => {
                let text = required(initial_value(input))?.trim().into();
                self.sheets.variables.push(Rc::new(Unparsed { name, text }));
            }
        }
        Ok(())
    }
}

impl<'i> DeclarationParser<'i> for Reader<'_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        let start = input.state();
        if self.block.add(name, input, self.quirks, self.budget).is_none() {
            input.reset(&start);
            // Failing has the text read again as a nested rule, which is only worth it if a block follows.
            while let Ok(token) = input.next() {
                required((*token != Token::CurlyBracketBlock).then_some(()))?;
            }
        }
        Ok(())
    }
}

impl RuleBodyItemParser<'_, (), ()> for Reader<'_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}

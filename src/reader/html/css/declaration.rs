//! Declaration blocks: the inside of a rule or of a `style` attribute.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, Delimiter, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, parse_important,
};

use super::super::limits::Budget;
use super::property::{Property, Value};
use super::{lower, required, rest, shorthand, word};

#[derive(Debug, Clone)]
pub enum Declaration {
    Plain(Property, Value),
    /// Holds `var()` or the like, so it is parsed for each element.
    Deferred(Rc<Unparsed>),
}

#[derive(Debug)]
pub struct Unparsed {
    pub name: String,
    pub text: String,
}

/// The declarations of one importance.
#[derive(Debug, Default)]
pub struct Declarations {
    pub properties: Vec<Declaration>,
    pub variables: Vec<Rc<Unparsed>>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub normal: Declarations,
    pub important: Declarations,
    /// The steps that it takes to apply this block.
    pub cost: usize,
}

impl Block {
    /// Parses a `style` attribute.
    pub fn parse(text: &str, quirks: bool, budget: &Budget) -> Self {
        let mut reader = AttributeReader { budget, block: Self::default(), quirks };
        if let Some(mut input) = super::parser(text, budget) {
            RuleBodyParser::new(&mut input, &mut reader).take_while(|_| budget.spend(4)).for_each(drop);
        }
        reader.block
    }

    pub fn is_empty(&self) -> bool {
        self.cost == 0
    }

    /// Adds the declaration whose value is all of `input`. Fails if it is invalid or unknown.
    pub fn add(&mut self, name: CowRcStr, input: &mut Parser, quirks: bool, budget: &Budget) -> Option<()> {
        let is_variable = name.starts_with("--");
        let name = if is_variable { name } else { lower(name) };
        let (start, known) = (input.state(), self.normal.properties.len());
        if !is_variable {
            let grammar = Grammar::named(&name)?;
            budget.spend(8 * grammar.longhands().len());
            let parsed = input.parse_until_before(Delimiter::Bang, |input| {
                required(grammar.parse(input, quirks, &mut self.normal.properties))
            });
            if let Some(important) = parsed.ok().and_then(|()| importance(input)) {
                self.cost += self.normal.properties.len() - known;
                if important {
                    self.important.properties.extend(self.normal.properties.drain(known..));
                }
                return Some(());
            }
            self.normal.properties.truncate(known);
            input.reset(&start);
        }
        input.look_for_arbitrary_substitution_functions(&["var", "env", "attr"]);
        let text = input.parse_until_before(Delimiter::Bang, |input| required(Some(rest(input))));
        (input.seen_arbitrary_substitution_functions() || is_variable).then_some(())?;
        let unparsed = Rc::new(Unparsed { name: name.to_string(), text: text.ok()?.trim().into() });
        let declarations = if importance(input)? { &mut self.important } else { &mut self.normal };
        if is_variable {
            declarations.variables.push(unparsed);
        } else {
            declarations.properties.push(Declaration::Deferred(unparsed));
        }
        self.cost += 4;
        Some(())
    }
}

/// Whether the declaration ends in `!important`. Fails if anything else is left.
fn importance(input: &mut Parser) -> Option<bool> {
    let important = input.try_parse(parse_important).is_ok();
    input.is_exhausted().then_some(important)
}

/// How the value of a property that we know is read.
pub enum Grammar {
    Longhand(Property),
    Shorthand(&'static [Property], shorthand::Values),
}

impl Grammar {
    pub fn named(name: &str) -> Option<Self> {
        let shorthand = || shorthand::named(name).map(|(longhands, values)| Self::Shorthand(longhands, values));
        Property::named(name).map(Self::Longhand).or_else(shorthand)
    }

    pub fn longhands(&self) -> &[Property] {
        match self {
            Self::Longhand(property) => std::slice::from_ref(property),
            Self::Shorthand(longhands, _) => longhands,
        }
    }

    /// The caller checks that nothing is left of `input`.
    pub fn parse(&self, input: &mut Parser, quirks: bool, into: &mut Vec<Declaration>) -> Option<()> {
        let longhands = self.longhands().iter().copied();
        let for_all = match (word(input, &["inherit", "initial", "unset", "revert", "revert-layer"]), self) {
            (Some("inherit"), _) => Value::Inherit,
            (Some("initial"), _) => Value::Initial,
            (Some("unset"), _) => Value::Unset,
            (Some("revert"), _) => Value::Revert,
            // Leaves what lower layers have set.
            (Some(_), _) => return Some(()),
            (None, Self::Longhand(property)) => property.parse(input, quirks)?,
            (None, Self::Shorthand(all, values)) => {
                into.extend(
                    longhands
                        .zip(values(input, all, quirks)?)
                        .map(|(property, value)| Declaration::Plain(property, value)),
                );
                return Some(());
            }
        };
        into.extend(longhands.map(|property| Declaration::Plain(property, for_all.clone())));
        Some(())
    }
}

struct AttributeReader<'a> {
    budget: &'a Budget,
    block: Block,
    quirks: bool,
}

impl<'i> DeclarationParser<'i> for AttributeReader<'_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        required(self.block.add(name, input, self.quirks, self.budget))
    }
}

impl AtRuleParser<'_> for AttributeReader<'_> {
    type Prelude = ();
    type AtRule = ();
    type Error = ();
}

impl QualifiedRuleParser<'_> for AttributeReader<'_> {
    type Prelude = ();
    type QualifiedRule = ();
    type Error = ();
}

impl RuleBodyItemParser<'_, (), ()> for AttributeReader<'_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}

//! Custom properties, and putting their text in the place of `var()`.

use std::rc::Rc;

use cssparser::{Parser, Token};

use super::super::dom::Element;
use super::super::limits::{self, Budget};
use super::declaration::Unparsed;
use super::{comma, inside, opens_block, rest};

/// The variables that one element declares, before those that it inherits.
#[derive(Debug)]
pub struct Scope {
    /// The last of a name wins.
    pub declared: Vec<Rc<Unparsed>>,
    pub outer: Option<Rc<Scope>>,
}

/// The text with every reference replaced, or `None` if one has no value.
pub fn substitute(text: &str, scope: Option<&Scope>, element: &Element, budget: &Budget) -> Option<String> {
    let mut expansion = Expansion { text: String::new(), open: Vec::new(), cycle: None, element, budget };
    expansion.copy(&mut super::parser(text, budget)?, scope, 0)?;
    Some(expansion.text)
}

struct Expansion<'a> {
    text: String,
    /// The variables that are being expanded.
    open: Vec<&'a Unparsed>,
    /// Where in `open` a cycle starts. Its members have no value, whatever fallbacks they name.
    cycle: Option<usize>,
    element: &'a Element,
    budget: &'a Budget,
}

impl<'a> Expansion<'a> {
    fn copy(&mut self, input: &mut Parser, scope: Option<&'a Scope>, depth: usize) -> Option<()> {
        self.budget.within(limits::CSS_NESTING, depth).then_some(())?;
        loop {
            let start = input.position();
            let Ok(token) = input.next_including_whitespace_and_comments().cloned() else { return Some(()) };
            (self.budget.spend(8) && self.budget.within(limits::VARIABLE_BYTES, self.text.len())).then_some(())?;
            match &token {
                Token::Function(name)
                    if ["var", "env", "attr"].iter().any(|known| name.eq_ignore_ascii_case(known)) =>
                {
                    // The comments keep `var(--zero)px` two tokens.
                    self.text.push_str("/**/");
                    inside(input, |input| self.reference(name, input, scope, depth + 1))?;
                    self.text.push_str("/**/");
                }
                _ => {
                    self.text.push_str(input.slice_from(start));
                    if opens_block(&token) {
                        inside(input, |input| self.copy(input, scope, depth + 1))?;
                        self.text.push(match token {
                            Token::SquareBracketBlock => ']',
                            Token::CurlyBracketBlock => '}',
                            _ => ')',
                        });
                    }
                }
            }
        }
    }

    fn reference(&mut self, function: &str, input: &mut Parser, scope: Option<&'a Scope>, depth: usize) -> Option<()> {
        let (name, length) = (input.expect_ident_cloned().ok()?, self.text.len());
        let found = if function.eq_ignore_ascii_case("var") {
            self.variable(&name, scope, depth)
        } else if function.eq_ignore_ascii_case("attr") {
            self.attribute(&name, input)
        } else {
            name.starts_with("safe-area-").then(|| self.text.push_str("0px"))
        };
        if found.is_some() {
            rest(input);
            return found;
        }
        self.text.truncate(length);
        if self.cycle.is_none() && comma(input) { self.copy(input, scope, depth) } else { None }
    }

    fn variable(&mut self, name: &str, scope: Option<&'a Scope>, depth: usize) -> Option<()> {
        let inherits = |variable: &Unparsed| {
            ["inherit", "unset", "revert"].iter().any(|word| variable.text.eq_ignore_ascii_case(word))
        };
        let (home, variable) = std::iter::successors(scope, |scope| scope.outer.as_deref()).find_map(|scope| {
            self.budget.spend(1 + scope.declared.len());
            let variable = scope.declared.iter().rev().find(|variable| variable.name == name)?;
            (!inherits(variable)).then_some((scope, &**variable))
        })?;
        if let Some(start) = self.open.iter().position(|&open| std::ptr::eq(open, variable)) {
            self.cycle = Some(start);
            return None;
        }
        if variable.text.eq_ignore_ascii_case("initial") {
            return None;
        }
        self.open.push(variable);
        let copied =
            super::parser(&variable.text, self.budget).and_then(|mut input| self.copy(&mut input, Some(home), depth));
        self.open.pop();
        self.cycle = self.cycle.filter(|&start| start < self.open.len());
        copied
    }

    /// `attr(name)` is a string, `attr(name px)` a length, and `attr(name type(<color>))` whatever the attribute says.
    fn attribute(&mut self, name: &str, input: &mut Parser) -> Option<()> {
        let unit = input.try_parse(Parser::expect_ident_cloned).ok();
        let typed = input.try_parse(|input| input.expect_function_matching("type")).is_ok();
        let value = self.element.get(&name.to_ascii_lowercase().into());
        self.budget.spend(self.element.attributes.len() + value.map_or(0, str::len));
        match unit {
            Some(unit) => self.text.extend([value?.trim(), &*unit]),
            None if typed => self.text.push_str(value?),
            None => cssparser::serialize_string(value.unwrap_or_default(), &mut self.text).ok()?,
        }
        Some(())
    }
}

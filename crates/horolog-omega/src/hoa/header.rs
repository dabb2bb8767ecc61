//! Reads the header of a HOA file, and its label expressions.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::tokens::{MAX_NESTING, Token, Tokens, check_index};
use crate::acceptance::{Acceptance, Colour};
use crate::bdd::{Bdd, Bdds};
use crate::error::{Result, invalid, unsupported};
use crate::graph::Numbering;
use crate::proposition::Proposition;

/// An acceptance set of the file, and whether its complement is meant.
pub(super) type Mark = (u32, bool);

pub(super) struct Header<'a> {
    pub states: Option<u32>,
    pub initial: Vec<u32>,
    pub propositions: Vec<Proposition>,
    pub sets: u32,
    /// What each colour of the condition stands for. There may be more than an automaton can have.
    pub marks: Numbering<Mark>,
    pub acceptance: Acceptance,
    pub acceptance_span: Range<usize>,
    aliases: HashMap<&'a str, Bdd>,
    /// The states and propositions named so far, while their numbers cannot be checked yet.
    unchecked: Option<Vec<(&'static str, u32, Range<usize>)>>,
}

impl<'a> Header<'a> {
    /// Reads up to and including `--BODY--`.
    pub fn read(tokens: &mut Tokens<'a>, bdds: &mut Bdds) -> Result<Self> {
        if tokens.peek() != Token::Header("HOA") {
            return tokens.expected("`HOA: v1`");
        }
        let mut header = Self {
            states: None,
            initial: Vec::new(),
            propositions: Vec::new(),
            sets: 0,
            marks: Numbering::new(),
            acceptance: Acceptance::constant(true),
            acceptance_span: 0..0,
            aliases: HashMap::new(),
            unchecked: Some(Vec::new()),
        };
        let mut seen = HashSet::new();
        while let Token::Header(name) = tokens.peek() {
            let span = tokens.span();
            if name == "State" {
                break;
            } else if !seen.insert(name) && ["HOA", "States", "AP", "Acceptance"].contains(&name) {
                return invalid(format!("`{name}:` is given twice"), span);
            }
            tokens.advance();
            header.item(name, span, tokens, bdds)?;
        }
        let span = tokens.span();
        tokens.expect("--BODY--")?;
        if !seen.contains("Acceptance") {
            return invalid("the header has no `Acceptance:`", span);
        }
        for (thing, index, span) in header.unchecked.take().into_iter().flatten() {
            let propositions = Some(header.propositions.len() as u32);
            let count = if thing == "state" { header.states } else { propositions };
            check_index(thing, index, count, span)?;
        }
        Ok(header)
    }

    fn item(
        &mut self,
        name: &str,
        span: Range<usize>,
        tokens: &mut Tokens<'a>,
        bdds: &mut Bdds,
    ) -> Result<()> {
        let value = tokens.span();
        match (name, tokens.peek()) {
            ("HOA", Token::Name(v)) if v == "v1" || v.starts_with("v1.") => tokens.advance(),
            ("HOA", Token::Name(_)) => return unsupported("only HOA v1 is supported", value),
            ("HOA", _) => return tokens.expected("the version `v1`"),
            ("States", _) => self.states = Some(tokens.number("the number of states")?),
            ("Start", _) => {
                let state = tokens.target(None)?;
                self.initial.push(state);
                self.unchecked.get_or_insert_default().push(("state", state, value));
            }
            ("AP", _) => {
                let count = tokens.number("the number of propositions")?;
                while let Some(proposition) = tokens.string()? {
                    self.propositions.push(proposition);
                }
                let listed = self.propositions.len();
                if listed != count as usize {
                    let message =
                        format!("`AP:` announces {count} propositions and lists {listed}");
                    return invalid(message, value);
                }
            }
            ("Alias", Token::Alias(alias)) => {
                tokens.advance();
                let label = self.label(tokens, bdds, 0)?;
                if self.aliases.insert(alias, label).is_some() {
                    return invalid(format!("`{alias}` is defined twice"), value);
                }
            }
            ("Alias", _) => return tokens.expected("a name that starts with `@`"),
            ("Acceptance", _) => {
                self.acceptance_span = span.start..value.end;
                self.sets = tokens.number("the number of acceptance sets")?;
                self.acceptance = self.condition(tokens, 0)?;
            }
            // The format reserves capitals for items that change the meaning of an automaton.
            _ if name.starts_with(|first: char| first.is_ascii_uppercase()) => {
                return unsupported(format!("the header item `{name}:` is not supported"), span);
            }
            _ => {
                while let Token::Name(_) | Token::Number(_) | Token::String | Token::Symbol("!") =
                    tokens.peek()
                {
                    tokens.advance();
                }
            }
        }
        Ok(())
    }

    pub fn label(&mut self, tokens: &mut Tokens, bdds: &mut Bdds, depth: usize) -> Result<Bdd> {
        let sum = sum_of_products(tokens, |tokens| {
            let mut negated = false;
            while tokens.eat("!") {
                negated = !negated;
            }
            let operand = self.label_operand(tokens, bdds, depth)?;
            Ok(if negated { bdds.not(operand) } else { operand })
        })?;
        let products = sum.into_iter().map(|product| bdds.join(product, true)).collect();
        Ok(bdds.join(products, false))
    }

    fn label_operand(&mut self, tokens: &mut Tokens, bdds: &mut Bdds, depth: usize) -> Result<Bdd> {
        let span = tokens.span();
        let operand = match tokens.peek() {
            Token::Symbol("(") => {
                return enclosed(tokens, depth, MAX_NESTING, |t| self.label(t, bdds, depth + 1));
            }
            Token::Name(name @ ("t" | "f")) => Bdd::constant(name == "t"),
            Token::Alias(alias) => match self.aliases.get(alias) {
                Some(&label) => label,
                None => return invalid(format!("`{alias}` is not defined before here"), span),
            },
            Token::Number(index) => {
                // An alias may come before `AP:`, but the file has a string for each proposition.
                match &mut self.unchecked {
                    Some(unchecked) => unchecked.push(("proposition", index, span)),
                    None => {
                        let count = Some(self.propositions.len() as u32);
                        check_index("proposition", index, count, span)?;
                    }
                }
                bdds.variable(index.min(tokens.strings))
            }
            _ => return tokens.expected("a label"),
        };
        tokens.advance();
        Ok(operand)
    }

    fn condition(&mut self, tokens: &mut Tokens, depth: usize) -> Result<Acceptance> {
        /// Callers walk the condition on their own stacks.
        const MAX_CONDITION_NESTING: usize = 100;
        let sum = sum_of_products(tokens, |tokens| match tokens.peek() {
            Token::Symbol("(") => {
                enclosed(tokens, depth, MAX_CONDITION_NESTING, |t| self.condition(t, depth + 1))
            }
            Token::Name(name @ ("t" | "f")) => {
                tokens.advance();
                Ok(Acceptance::constant(name == "t"))
            }
            Token::Name(name @ ("Inf" | "Fin")) => {
                tokens.advance();
                tokens.expect("(")?;
                let complemented = tokens.eat("!");
                let set = tokens.index("acceptance set", Some(self.sets))?;
                tokens.expect(")")?;
                let colour = Colour(self.marks.number((set, complemented)) as u32);
                Ok(Acceptance::atom(colour, name == "Fin"))
            }
            _ => tokens.expected("`Inf`, `Fin`, `t` or `f`"),
        })?;
        Ok(Acceptance::join(sum.into_iter().map(|product| Acceptance::join(product, true)), false))
    }
}

/// Operands between `&` and `|`, of which `&` binds tighter.
fn sum_of_products<T>(
    tokens: &mut Tokens,
    mut operand: impl FnMut(&mut Tokens) -> Result<T>,
) -> Result<Vec<Vec<T>>> {
    let (mut sum, mut product) = (Vec::new(), Vec::new());
    loop {
        product.push(operand(tokens)?);
        if !tokens.eat("&") {
            sum.push(std::mem::take(&mut product));
            if !tokens.eat("|") {
                return Ok(sum);
            }
        }
    }
}

/// What `inner` reads between parentheses, inside `depth` others.
fn enclosed<T>(
    tokens: &mut Tokens,
    depth: usize,
    limit: usize,
    inner: impl FnOnce(&mut Tokens) -> Result<T>,
) -> Result<T> {
    if depth == limit {
        return invalid(format!("parentheses nest more than {limit} deep"), tokens.span());
    }
    tokens.advance();
    let value = inner(tokens)?;
    tokens.expect(")")?;
    Ok(value)
}

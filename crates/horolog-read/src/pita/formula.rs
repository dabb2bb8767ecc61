//! Guards, invariants and queries.

use horolog_model::Diagnostic;
use horolog_model::pita::{Atom, Formula, Level, Quantifier, Query, Relation, Until};

use super::lexer::Kind;
use super::parser::{Meaning, Parser, Result};
use super::rules;
use crate::query::KINDS;

/// Where a formula stands.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Query,
    /// "a guard" or "an invariant", and the highest level that it may read.
    Condition(&'static str, Level),
}

fn relation(symbol: &str) -> Option<Relation> {
    let (less, equal, greater) = match symbol {
        "<" => (true, false, false),
        "<=" => (true, true, false),
        "==" => (false, true, false),
        "!=" => (true, false, true),
        ">=" => (false, true, true),
        ">" => (false, false, true),
        _ => return None,
    };
    Some(Relation { less, equal, greater })
}

fn until(runs: Quantifier, hold: Formula, goal: Formula) -> Formula {
    Formula::Until(Box::new(Until { runs, hold, goal }))
}

fn eventually(runs: Quantifier, goal: Formula) -> Formula {
    until(runs, Formula::Constant(true), goal)
}

fn joined(mut parts: Vec<Formula>, join: fn(Vec<Formula>) -> Formula) -> Formula {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}

impl Parser<'_> {
    /// Reads a query. Of an unsupported one, only the first word is consumed.
    pub(super) fn query(&mut self) -> Result<Query> {
        let first = self.peek().text;
        if KINDS.contains(&first) && !self.names.contains_key(first) {
            let reason = "this kind of query is not for `.pita` models";
            return Ok(Query::Unsupported(Diagnostic::new(self.advance().span, reason)));
        }
        if self.eat("language") {
            return Ok(Query::Language);
        }
        if self.eat("accepts") {
            let word = self.take(Kind::Quoted, "a word in double quotes")?.text.trim_matches('"');
            return Ok(Query::Accepts(word.split_whitespace().map(String::from).collect()));
        }
        let mut quantifiers = Vec::new();
        while matches!(self.peek().text, "forall" | "exists") {
            let all = self.advance().text == "forall";
            let (var, token) = match self.known("a parameter")? {
                (Meaning::Variable(var), token) if self.variables[var.0].level() == 0 => {
                    (var, token)
                }
                (_, token) => return Err(self.misused(token, "only parameters are quantified")),
            };
            if quantifiers.iter().any(|&(_, bound)| bound == var) {
                let message = format!("`{}` is quantified twice", token.text);
                return Err(Diagnostic::new(token.span, message));
            }
            self.expect(".")?;
            quantifiers.push((if all { Quantifier::Forall } else { Quantifier::Exists }, var));
        }
        Ok(Query::Holds { quantifiers, formula: self.formula(Context::Query)? })
    }

    pub(super) fn formula(&mut self, context: Context) -> Result<Formula> {
        let cause = self.implication(context)?;
        if self.peek().text != "-->" {
            return Ok(cause);
        }
        self.take_query_only(context, "a temporal operator")?;
        let effect = eventually(Quantifier::Forall, self.implication(context)?);
        Ok(!eventually(Quantifier::Exists, Formula::And(vec![cause, !effect])))
    }

    /// Consumes a token that only queries may hold.
    fn take_query_only(&mut self, context: Context, what: &str) -> Result<()> {
        let span = self.advance().span;
        let Context::Condition(place, _) = context else { return Ok(()) };
        let message = format!("{place} is a Boolean combination of comparisons, without {what}");
        Err(Diagnostic::new(span, message))
    }

    fn implication(&mut self, context: Context) -> Result<Formula> {
        let mut parts = Vec::new();
        loop {
            let mut disjuncts = vec![self.conjunction(context)?];
            while self.eat("||") || self.eat("or") {
                disjuncts.push(self.conjunction(context)?);
            }
            let part = joined(disjuncts, Formula::Or);
            if !self.eat("imply") {
                parts.push(part);
                return Ok(joined(parts, Formula::Or));
            }
            parts.push(!part);
        }
    }

    fn conjunction(&mut self, context: Context) -> Result<Formula> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.eat("&&") || self.eat("and") {
            parts.push(self.nested(|parser| parser.unary(context))?);
        }
        Ok(joined(parts, Formula::And))
    }

    fn unary(&mut self, context: Context) -> Result<Formula> {
        let token = self.peek();
        let after = self.after_group().text;
        let is_operand = relation(after).is_some() || matches!(after, "+" | "-" | "*" | "/" | "^");
        match (token.text, self.names.get(token.text)) {
            ("!" | "not", _) => {
                self.advance();
                Ok(!self.nested(|parser| parser.unary(context))?)
            }
            ("E" | "A", _) => self.temporal(context),
            ("(", _) if !is_operand => {
                self.advance();
                let inner = self.formula(context)?;
                self.expect(")")?;
                Ok(inner)
            }
            ("true" | "false", _) => Ok(Formula::Constant(self.advance().text == "true")),
            ("final", _) => self.take_query_only(context, "`final`").map(|()| Formula::Final),
            ("deadlock", _) => {
                self.take_query_only(context, "`deadlock`").map(|()| Formula::Deadlock)
            }
            (_, Some(&Meaning::State(state))) if !is_operand => {
                self.take_query_only(context, "states").map(|()| Formula::State(state))
            }
            ("(" | "-", _) => self.comparisons(context),
            _ if matches!(token.kind, Kind::Name | Kind::Number) => self.comparisons(context),
            _ => Err(self.expected("a formula")),
        }
    }

    fn temporal(&mut self, context: Context) -> Result<Formula> {
        let (runs, dual) = match self.peek().text {
            "E" => (Quantifier::Exists, Quantifier::Forall),
            _ => (Quantifier::Forall, Quantifier::Exists),
        };
        self.take_query_only(context, "a temporal operator")?;
        if self.eat("<>") {
            return Ok(eventually(runs, self.implication(context)?));
        }
        if !self.eat("[") {
            return Err(self.expected("`<>`, `[]` or `[`"));
        }
        if self.eat("]") {
            return Ok(!eventually(dual, !self.implication(context)?));
        }
        let hold = self.formula(context)?;
        self.expect("U")?;
        let goal = self.formula(context)?;
        self.expect("]")?;
        Ok(until(runs, hold, goal))
    }

    fn comparisons(&mut self, context: Context) -> Result<Formula> {
        let mut start = self.peek().span;
        let mut left = self.poly()?;
        let mut atoms = Vec::new();
        while let Some(relation) = relation(self.peek().text) {
            self.advance();
            let next = self.peek().span;
            let right = self.poly()?;
            let difference = std::mem::replace(&mut left, right.clone()) - right;
            rules::atom(&self.variables, &difference, context)
                .map_err(|message| Diagnostic::new(self.since(start), message))?;
            atoms.push(Formula::Atom(Atom { poly: difference.numerator().clone(), relation }));
            start = next;
        }
        if atoms.is_empty() {
            return Err(self.expected("a comparison (`<`, `<=`, `==`, `!=`, `>=` or `>`)"));
        }
        Ok(joined(atoms, Formula::And))
    }
}

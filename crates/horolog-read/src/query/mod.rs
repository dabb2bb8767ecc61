//! The query language, which all formats of networks share: from a query's text to its meaning.

mod grammar;
mod text;

use horolog_model::{Diagnostic, Expr, Extremum, Predicate, Query, Span, Term};

pub(crate) use self::grammar::KINDS;
use self::grammar::{Question, parse};
pub use self::text::{QueryText, query_file};
use crate::lower::{Form, Lowerer, Type};
use crate::syntax::tree::Node;
use crate::syntax::{Dialect, Parser};
use crate::text::Text;
use crate::{Document, Result};

impl Document {
    /// Reads a query about this model.
    ///
    /// # Errors
    /// If the query is ill-formed, or names something that the model lacks.
    pub fn query(&self, text: &QueryText) -> Result<Query> {
        self.lowered(parse(text))
    }

    /// Reads expressions with commas between them, as the terms of a `sup` query. A single one with
    /// clock constraints or `deadlock` is read as the predicate of an `E<>` query.
    ///
    /// # Errors
    /// As [`query`](Self::query) does.
    pub fn expressions(&self, text: &QueryText) -> Result<Query> {
        let list = |parser: &mut _| Parser::separated(parser, ",", Parser::expression);
        let nodes = Parser::whole(&text.text, text.dialect, list)?;
        let terms = self.lowered(Ok(Question::Values(Extremum::Sup, None, nodes.clone())));
        let [node] = &nodes[..] else { return terms };
        match self.lowered(Ok(Question::Path(Query::Possibly, node.clone()))) {
            Ok(Query::Possibly(predicate)) if !matches!(predicate, Predicate::Holds(_)) => {
                Ok(Query::Possibly(predicate))
            }
            _ => terms,
        }
    }

    fn lowered(&self, question: Result<Question<'_>>) -> Result<Query> {
        let mut lowerer = Lowerer::for_query(self);
        let query = question.and_then(|question| lowerer.question(question));
        // The names of a model that cannot be checked may not all be known.
        match (query, &self.network.unsupported) {
            (Ok(Query::Unsupported(reason)), _) => Ok(Query::Unsupported(reason)),
            (_, Some(reason)) => Ok(Query::Unsupported(reason.clone())),
            (query, None) => {
                query.map(|query| lowerer.unsupported.map_or(query, Query::Unsupported))
            }
        }
    }

    /// Reads an atomic proposition of a formula or automaton. All its spans are `blame`.
    ///
    /// # Errors
    /// If it is ill-formed, or mentions clocks, or `deadlock` in a timed model.
    pub fn predicate(&self, text: &str, blame: Span) -> Result<Predicate> {
        let text = Text::detached(text.into(), blame);
        let node = Parser::whole(&text, Dialect::Query, Parser::expression)?;
        Lowerer::for_query(self).letter(&node)
    }
}

impl<'a> Lowerer<'_, 'a> {
    fn question(&mut self, question: Question<'a>) -> Result<Query> {
        Ok(match question {
            Question::Path(kind, node) => kind(self.predicate(&node)?),
            Question::LeadsTo(p, q) => Query::LeadsTo(self.predicate(&p)?, self.predicate(&q)?),
            Question::Values(extremum, filter, terms) => {
                let filter = match filter {
                    Some(filter) => self.predicate(&filter)?,
                    None => Predicate::Holds(Expr::Const(1)),
                };
                let terms = terms.iter().map(|term| self.term(term)).collect::<Result<_>>()?;
                Query::Values(extremum, filter, terms)
            }
            Question::Buchi(nodes) => {
                Query::Buchi(nodes.iter().map(|node| self.letter(node)).collect::<Result<_>>()?)
            }
            Question::Ready(query) => query,
        })
    }

    /// A predicate that keeps its value while time passes.
    fn letter(&mut self, node: &Node<'a>) -> Result<Predicate> {
        let predicate = self.predicate(node)?;
        let mut fault = None;
        predicate.for_each_atom(&mut |atom| match atom {
            Predicate::Clock(constraint) => fault = Some((constraint.span, "a clock")),
            Predicate::Deadlock(span) if !self.network.rules.untimed => {
                fault = Some((*span, "`deadlock` in a timed model"));
            }
            _ => {}
        });
        fault.map_or(Ok(predicate), |(span, what)| {
            let message =
                format!("a predicate of `buchi`, `ltl`, `psl` or `never` cannot mention {what}");
            Err(Diagnostic::new(span, message))
        })
    }

    fn term(&mut self, node: &Node<'a>) -> Result<Term> {
        let value = self.without_effects("a query", |lowerer| lowerer.value(node))?;
        Ok(match (&value.ty, &value.form) {
            (Type::Clock, Form::Place(clock, _)) => Term::Clock(clock.clone()),
            (Type::Clock | Type::Hybrid | Type::Real, _) => {
                let feature = "only the values of integers and of single clocks can be computed";
                Term::Integer(self.beyond_symbolic(node.span, feature)?)
            }
            _ => Term::Integer(self.integer(value)?),
        })
    }
}

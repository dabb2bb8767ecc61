//! Queries as they read for the converted network.

use horolog_model::{Diagnostic, Extremum, Predicate, Query, Span};

use super::execute::Execution;
use super::infix::Infix;
use super::names::Names;
use super::rule::{NOWHERE, Test};
use super::term::{Node, Term};
use super::{Converter, Question, Result, Target};

struct Translator<'c, 'a> {
    c: &'c mut Converter<'a>,
    names: &'c Names,
    /// Munta's own, or that of UPPAAL's queries.
    dialect: Target,
    span: Span,
}

impl Converter<'_> {
    pub fn query(&mut self, question: &Question<'_>, names: &Names) -> Result<String> {
        let dialect = if self.target == Target::Munta { Target::Munta } else { Target::Xta };
        self.doubts.hidden = None;
        let text =
            Translator { c: self, names, dialect, span: question.span }.query(question.query)?;
        if let Some(span) = self.doubts.hidden {
            self.facts.settle(question.query, span)?;
        }
        Ok(text)
    }
}

impl<'a> Translator<'_, 'a> {
    fn query(&mut self, query: &Query) -> Result<String> {
        let (is_munta, span) = (self.dialect == Target::Munta, self.span);
        Ok(match query {
            Query::Possibly(p) => format!("E<> {}", self.predicate(p)?),
            Query::Invariantly(p) => format!("A[] {}", self.predicate(p)?),
            Query::PotentiallyAlways(p) => format!("E[] {}", self.predicate(p)?),
            Query::Eventually(p) => format!("A<> {}", self.predicate(p)?),
            Query::LeadsTo(p, q) => format!("{} --> {}", self.predicate(p)?, self.predicate(q)?),
            Query::Unsupported(reason) => return Err(reason.clone()),
            _ if is_munta => return Err(self.c.lacks("such queries", span)),
            Query::Values(extremum, filter, terms) => {
                let word = match extremum {
                    Extremum::Sup => "sup",
                    Extremum::Inf => "inf",
                    Extremum::Bounds => "bounds",
                };
                let terms = terms.iter().map(|term| self.term(term)).collect::<Result<Vec<_>>>()?;
                format!("{word}{{{}}}: {}", self.predicate(filter)?, terms.join(", "))
            }
            Query::Buchi(_) if self.c.network.rules.untimed => {
                return Err(Diagnostic::new(span, "no time passes in a converted net"));
            }
            Query::Buchi(parts) => format!("buchi {}", self.list(parts)?.join(", ")),
            Query::Temporal(..) | Query::Never(..) => {
                return Err(Diagnostic::new(span, "formulas and automata are not rewritten"));
            }
        })
    }

    fn execute<T>(&mut self, work: impl FnOnce(&mut Execution<'_, '_>) -> Result<T>) -> Result<T> {
        Execution::new(self.c, Node::Var, self.span).apart(work)
    }

    fn infix(&mut self) -> Infix<'_, 'a> {
        Infix::new(self.c, self.names, self.dialect)
    }

    /// The term with the operators of the dialect, unless its text would be too long.
    fn lowered(&mut self, term: Term) -> Result<Term> {
        let term = match self.dialect {
            Target::Munta => self.c.elementary(term, self.span)?,
            dialect => self.c.arithmetic(term, dialect, self.span)?,
        };
        if self.c.is_unwieldy(term) {
            return Err(Diagnostic::new(self.span, "written out, this query is too large"));
        }
        Ok(term)
    }

    fn fixed(&self, clock: Term) -> Result<Term> {
        let refusal = || Diagnostic::new(self.span, "the clock of this query depends on the state");
        self.c.terms.value(clock).map(|_| clock).ok_or_else(refusal)
    }

    fn term(&mut self, term: &horolog_model::Term) -> Result<String> {
        match term {
            horolog_model::Term::Integer(expr) => {
                let value = self.execute(|execution| execution.value(expr))?;
                let value = self.lowered(value)?;
                Ok(self.infix().integer(value))
            }
            horolog_model::Term::Clock(place) => {
                let clock = self.execute(|execution| execution.address(place))?;
                if self.fixed(clock)? == NOWHERE {
                    return Err(Diagnostic::new(place.span, "this index is out of range"));
                }
                Ok(self.infix().clock(clock).into())
            }
        }
    }

    fn list(&mut self, parts: &[Predicate]) -> Result<Vec<String>> {
        parts.iter().map(|part| self.predicate(part).map(|text| format!("({text})"))).collect()
    }

    fn condition(&mut self, term: Term) -> Result<String> {
        let term = self.c.terms.truth(term);
        let term = self.lowered(term)?;
        Ok(match self.c.terms.value(term) {
            Some(value) if self.dialect == Target::Munta => self.names.constant(value != 0),
            Some(value) => (value != 0).to_string(),
            None => self.infix().condition(term),
        })
    }

    fn predicate(&mut self, predicate: &Predicate) -> Result<String> {
        let is_munta = self.dialect == Target::Munta;
        Ok(match predicate {
            Predicate::Holds(expr) => {
                let value = self.execute(|execution| execution.value(expr))?;
                self.condition(value)?
            }
            Predicate::Clock(constraint) if is_munta => {
                return Err(self.c.lacks("clocks in queries", constraint.span));
            }
            Predicate::Deadlock(span) if is_munta => {
                return Err(self.c.lacks("`deadlock` in queries, only the option -dc", *span));
            }
            Predicate::Clock(constraint) => {
                let test = self.execute(|execution| execution.test(Term::TRUE, constraint))?;
                if self.fixed(test.left)? == self.fixed(test.right)? {
                    let holds = test.at_zero(&mut self.c.terms);
                    return self.condition(holds);
                }
                let bound = self.lowered(test.bound)?;
                self.infix().test(Test { bound, ..test })
            }
            Predicate::Deadlock(_) => "deadlock".into(),
            Predicate::Not(inner) => format!("!({})", self.predicate(inner)?),
            Predicate::And(parts) => self.list(parts)?.join(" && "),
            Predicate::Or(parts) => self.list(parts)?.join(" || "),
        })
    }
}

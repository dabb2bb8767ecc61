//! Conditions in their three roles: guards, invariants and the predicates of queries.

use horolog_model::{ClockConstraint, Conjunct, Diagnostic, Expr, Predicate, UnaryOp};

use super::formula::Formula;
use super::{Lowerer, fold};
use crate::Result;
use crate::syntax::Dialect;
use crate::syntax::tree::{Junction, Node};

impl<'a> Lowerer<'_, 'a> {
    pub fn guard(&mut self, node: Option<&Node<'a>>) -> Result<Vec<Conjunct>> {
        let parts = self.convex(node, "a guard")?;
        let mut rate = None;
        for part in &parts {
            part.walk(&mut |part| {
                if let Conjunct::Rate(clock, _) = part {
                    rate = Some(clock.span);
                }
            });
        }
        rate.map_or(Ok(parts), |span| Err(misplaced_rate(span)))
    }

    pub fn invariant(&mut self, node: Option<&Node<'a>>) -> Result<Vec<Conjunct>> {
        self.convex(node, "an invariant")
    }

    pub fn predicate(&mut self, node: &Node<'a>) -> Result<Predicate> {
        predicate(self.without_effects("a query", |lowerer| lowerer.formula(node))?)
    }

    fn convex(&mut self, node: Option<&Node<'a>>, what: &str) -> Result<Vec<Conjunct>> {
        let Some(node) = node else { return Ok(Vec::new()) };
        let formula = self.without_effects(what, |lowerer| lowerer.formula(node))?;
        let mut parts = Vec::with_capacity(match &formula {
            Formula::Junction(Junction::And, parts, _) => parts.len(),
            _ => 1,
        });
        self.conjuncts(formula, what, &mut parts)?;
        Ok(parts)
    }

    fn conjuncts(&self, formula: Formula, what: &str, out: &mut Vec<Conjunct>) -> Result<()> {
        match formula {
            Formula::Holds(Expr::Const(1)) => {}
            Formula::Holds(Expr::And(parts)) => out.extend(parts.into_iter().map(Conjunct::Holds)),
            Formula::Holds(expr) => out.push(Conjunct::Holds(expr)),
            Formula::Clock(constraint) => out.push(Conjunct::Clock(constraint)),
            Formula::Rate(rate) => out.push(Conjunct::Rate(rate.0, rate.1)),
            Formula::Junction(Junction::And, parts, _) => {
                parts.into_iter().try_for_each(|part| self.conjuncts(part, what, out))?;
            }
            Formula::Junction(Junction::Or, parts, span) => {
                let (mut escapes, mut clocks) = (Vec::new(), None);
                for part in parts {
                    match part {
                        Formula::Holds(expr) => escapes.push(expr),
                        _ if clocks.is_none() => clocks = Some(part),
                        _ => {
                            let message =
                                format!("{what} cannot be a disjunction of clock constraints");
                            return Err(Diagnostic::new(span, message));
                        }
                    }
                }
                let mut inner = Vec::new();
                clocks.into_iter().try_for_each(|part| self.conjuncts(part, what, &mut inner))?;
                let applies = match Junction::Or.of(escapes) {
                    Expr::Unary(UnaryOp::Not, premise, _) => *premise,
                    escape => fold::unary(UnaryOp::Not, escape, span),
                };
                out.push(Conjunct::When(applies, inner));
            }
            Formula::Not(inner, span) => match *inner {
                // TChecker's manual allows a negated bound, and UPPAAL does not.
                Formula::Clock(bound) if self.dialect == Dialect::Tchecker => {
                    let ClockConstraint { left, right, strict, bound, .. } = *bound;
                    let bound = fold::unary(UnaryOp::Negate, bound, span);
                    let opposite =
                        ClockConstraint { left: right, right: left, strict: !strict, bound, span };
                    out.push(Conjunct::Clock(Box::new(opposite)));
                }
                Formula::Not(twice, _) => self.conjuncts(*twice, what, out)?,
                _ => {
                    let message = format!("{what} cannot negate a condition on clocks");
                    return Err(Diagnostic::new(span, message));
                }
            },
            Formula::Deadlock(_) => unreachable!("`deadlock` is a keyword only in queries"),
        }
        Ok(())
    }
}

pub(super) fn misplaced_rate(span: horolog_model::Span) -> Diagnostic {
    Diagnostic::new(span, "a rate belongs in an invariant, as in `x' == 0`")
}

fn predicate(formula: Formula) -> Result<Predicate> {
    Ok(match formula {
        Formula::Holds(expr) => Predicate::Holds(expr),
        Formula::Clock(constraint) => Predicate::Clock(constraint),
        Formula::Rate(rate) => return Err(misplaced_rate(rate.0.span)),
        Formula::Deadlock(span) => Predicate::Deadlock(span),
        Formula::Not(inner, _) => Predicate::Not(Box::new(predicate(*inner)?)),
        Formula::Junction(junction, parts, _) => {
            let parts = parts.into_iter().map(predicate).collect::<Result<_>>()?;
            if junction == Junction::And { Predicate::And(parts) } else { Predicate::Or(parts) }
        }
    })
}

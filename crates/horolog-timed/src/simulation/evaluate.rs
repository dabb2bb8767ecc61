//! The values of expressions in the present state of a simulation.

use horolog_model::{
    Base, BinaryOp, CellKind, Diagnostic, Expr, Network, Place, Predicate, Query, Term, UnaryOp,
};

use super::Simulator;
use crate::code::{Failed, Fault};

/// Whether the value reads better as `true` or `false`.
fn is_truth(network: &Network, expr: &Expr) -> bool {
    use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    match expr {
        Expr::Load(Place { base: Base::Cell(cell), offset, .. }) => {
            network.cells[cell.index() + *offset as usize].kind == CellKind::Boolean
        }
        Expr::At(..)
        | Expr::And(_)
        | Expr::Or(_)
        | Expr::Same(..)
        | Expr::Unary(UnaryOp::Not, ..)
        | Expr::Binary(Less | LessEqual | Equal | NotEqual | GreaterEqual | Greater, ..) => true,
        _ => false,
    }
}

impl Simulator<'_> {
    /// The values of the terms of a `sup` query, or the truth of the predicate of an `E<>` query.
    #[doc(hidden)]
    pub fn values(&mut self, query: &Query) -> Result<Vec<String>, Diagnostic> {
        let arrival = self.present().arrival.clone();
        self.stepper.load(arrival.state(), None);
        let mut lacking = None;
        query.for_each_expr(&mut |expr| {
            expr.walk(&mut |node| match node {
                Expr::Real(_, _, span) | Expr::Call(_, _, span) => lacking = Some(*span),
                _ => {}
            })
        });
        if let Some(span) = lacking.filter(|_| self.lacks_reals) {
            let text = "this may read doubles that no step depends on, and those are not simulated";
            return Err(Diagnostic::new(span, text));
        }
        let values = match query {
            Query::Values(_, _, terms) => terms.iter().map(|term| self.term(term)).collect(),
            Query::Possibly(predicate) => self.holds(predicate).map(|it| vec![it.to_string()]),
            _ => Ok(Vec::new()),
        };
        values.map_err(|failed| match self.stepper.m.take_fault(failed) {
            Fault::Error(reason) | Fault::Unsupported(reason) => reason,
            _ => unreachable!("only steps need room and time"),
        })
    }

    fn term(&mut self, term: &Term) -> Result<String, Failed> {
        let (compiler, m) = (&self.stepper.system.program.compiler, &mut self.stepper.m);
        Ok(match term {
            Term::Integer(expr) if is_truth(self.stepper.system.program.network, expr) => {
                compiler.expr(expr).holds(m)?.to_string()
            }
            Term::Integer(expr) => compiler.expr(expr).run(m)?.to_string(),
            Term::Clock(place) => {
                let clock = compiler.clock(Some(place)).run(m)?;
                self.present().clocks[clock as usize].to_string()
            }
        })
    }

    fn holds(&mut self, predicate: &Predicate) -> Result<bool, Failed> {
        let (compiler, m) = (&self.stepper.system.program.compiler, &mut self.stepper.m);
        match predicate {
            Predicate::Holds(expr) => compiler.expr(expr).holds(m),
            Predicate::Clock(constraint) => {
                let atom = compiler.atom(constraint).run(m)?;
                Ok(self.present().holds(atom))
            }
            Predicate::Deadlock(_) => Ok(self.openings.as_ref().is_ok_and(Vec::is_empty)),
            Predicate::Not(inner) => Ok(!self.holds(inner)?),
            Predicate::And(parts) | Predicate::Or(parts) => {
                let all = matches!(predicate, Predicate::And(_));
                for part in parts {
                    if self.holds(part)? != all {
                        return Ok(!all);
                    }
                }
                Ok(all)
            }
        }
    }
}

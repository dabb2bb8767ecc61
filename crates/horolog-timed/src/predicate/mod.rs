//! State predicates: compiled once, and reduced to their clock constraints in each discrete state.

mod formula;

use horolog_model::{Conjunct, Diagnostic, Expr, Predicate, UnaryOp};

pub(crate) use self::formula::{Formula, Piece};
use crate::analysis::clock_bounds::{Anchor, Demand};
use crate::analysis::needs::Needs;
use crate::analysis::values::Values;
use crate::code::{AtomCode, Code, Failed, Machine};
use crate::program::Program;
use crate::step::Frame;

/// A predicate with its negations pushed to the leaves.
pub(crate) enum Test {
    /// The truth of the expression is as given.
    Data(Code, bool),
    Clock(Box<AtomCode>, bool),
    Deadlock(bool),
    /// All parts hold (`true`), or some does (`false`).
    Junction(bool, Vec<Test>),
}

/// A location that must be occupied for `expr` to have the truth value `wanted`.
fn anchor_of(expr: &Expr, wanted: bool) -> Option<Anchor> {
    match (expr, wanted) {
        (&Expr::At(process, location), true) => Some((process, location)),
        (Expr::Unary(UnaryOp::Not, inner, _), _) => anchor_of(inner, !wanted),
        (Expr::And(parts), true) | (Expr::Or(parts), false) => {
            parts.iter().find_map(|part| anchor_of(part, wanted))
        }
        _ => None,
    }
}

/// A location that must be occupied for `predicate` to have the truth value `wanted`.
pub(crate) fn anchor(predicate: &Predicate, wanted: bool) -> Option<Anchor> {
    match (predicate, wanted) {
        (Predicate::Holds(expr), _) => anchor_of(expr, wanted),
        (Predicate::Not(inner), _) => anchor(inner, !wanted),
        (Predicate::And(parts), true) | (Predicate::Or(parts), false) => {
            parts.iter().find_map(|part| anchor(part, wanted))
        }
        _ => None,
    }
}

/// The outermost expressions of some predicates.
pub(crate) fn expressions<'p>(all: impl IntoIterator<Item = &'p Predicate>) -> Vec<&'p Expr> {
    let mut exprs = Vec::new();
    all.into_iter().for_each(|one| one.for_each_expr(&mut |expr| exprs.push(expr)));
    exprs
}

/// What the tests that these predicates hold need of the clocks.
pub(crate) fn demand_of(program: &Program<'_>, all: &[&Predicate]) -> Result<Demand, Diagnostic> {
    let mut compiler = TestCompiler::new(program);
    all.iter().try_for_each(|one| compiler.compile(one, true).map(drop))?;
    Ok(compiler.demand)
}

/// Compiles predicates, and collects what they need of the clocks.
pub(crate) struct TestCompiler<'p, 'a> {
    pub program: &'p Program<'a>,
    pub values: Values<'a>,
    pub demand: Demand,
}

impl<'p, 'a> TestCompiler<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Self {
        Self { program, values: program.values.clone(), demand: Demand::default() }
    }

    /// The test that `predicate` has the truth value `wanted`.
    pub fn compile(&mut self, predicate: &Predicate, wanted: bool) -> Result<Test, Diagnostic> {
        self.under(None, predicate, wanted)
    }

    fn under(
        &mut self,
        at: Option<Anchor>,
        predicate: &Predicate,
        wanted: bool,
    ) -> Result<Test, Diagnostic> {
        let compiler = &self.program.compiler;
        Ok(match predicate {
            Predicate::Holds(expr) => Test::Data(compiler.expr(expr), wanted),
            Predicate::Not(inner) => self.under(at, inner, !wanted)?,
            Predicate::Clock(constraint) => {
                let mut needs = Needs::default();
                needs.constraint(constraint, !wanted, false, &mut self.values)?;
                self.demand.needs.push((at, needs));
                Test::Clock(Box::new(compiler.atom(constraint)), wanted)
            }
            Predicate::Deadlock(_) if self.program.network.rules.untimed => {
                Test::Data(compiler.expr(&self.some_guard_holds()), !wanted)
            }
            Predicate::Deadlock(_) => {
                self.demand.exact = true;
                Test::Deadlock(wanted)
            }
            Predicate::And(parts) | Predicate::Or(parts) => {
                let all = matches!(predicate, Predicate::And(_)) == wanted;
                // Clocks that matter only at one location need not be kept elsewhere, if that
                // location is tested before they are read.
                let here = if at.is_none() { anchor(predicate, all == wanted) } else { None };
                let first = here.map(|(process, location)| {
                    Test::Data(compiler.expr(&Expr::At(process, location)), all)
                });
                let parts = parts.iter().map(|part| self.under(at.or(here), part, wanted));
                Test::Junction(
                    all,
                    first.map(Ok).into_iter().chain(parts).collect::<Result<_, _>>()?,
                )
            }
        })
    }

    /// An untimed network is one process without invariants, so its guards alone decide.
    fn some_guard_holds(&self) -> Expr {
        let data = |part: &Conjunct| {
            if let Conjunct::Holds(expr) = part { Some(expr.clone()) } else { None }
        };
        let edges = self.program.network.processes.iter().flat_map(|process| &process.edges);
        Expr::Or(
            edges.map(|edge| Expr::And(edge.guard.iter().filter_map(data).collect())).collect(),
        )
    }
}

impl Test {
    pub fn has_clocks(&self) -> bool {
        match self {
            Self::Clock(..) => true,
            Self::Junction(_, parts) => parts.iter().any(Self::has_clocks),
            Self::Data(..) | Self::Deadlock(_) => false,
        }
    }

    /// Evaluates all that depends on the machine's state alone.
    #[inline]
    pub fn resolve(&self, m: &mut Machine<'_>, frame: &Frame) -> Result<Formula, Failed> {
        match self {
            Self::Data(code, wanted) => Ok(Formula::Const(code.holds(m)? == *wanted)),
            Self::Deadlock(wanted) => Ok(Formula::Deadlock(*wanted)),
            Self::Clock(code, wanted) => {
                let atom = code.run(m)?;
                let atom = if *wanted { atom } else { atom.complement() };
                Ok(atom
                    .trivially()
                    .map_or_else(|| Formula::Clock(frame.localise(atom)), Formula::Const))
            }
            Self::Junction(all, parts) => Self::resolve_all(*all, parts, m, frame),
        }
    }

    fn resolve_all(
        all: bool,
        parts: &[Test],
        m: &mut Machine<'_>,
        frame: &Frame,
    ) -> Result<Formula, Failed> {
        let mut open = Vec::new();
        for part in parts {
            match part.resolve(m, frame)? {
                Formula::Const(value) if value == all => {}
                Formula::Const(value) => return Ok(Formula::Const(value)),
                rest => open.push(rest),
            }
        }
        Ok(if open.len() > 1 {
            Formula::Junction(all, open)
        } else {
            open.pop().unwrap_or(Formula::Const(all))
        })
    }
}

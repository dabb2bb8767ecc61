//! State predicates: compiled, reduced to their clock constraints in a state, and met with a zone.

use std::ops::ControlFlow;

use horolog_model::{Conjunct, Diagnostic, Expr, Predicate, UnaryOp};
use horolog_search::{Budget, Limit};
use horolog_zone::{Constraint, Union, Zone};

use crate::analysis::clock_bounds::{Anchor, Demand};
use crate::analysis::needs::Needs;
use crate::analysis::values::Values;
use crate::code::{AtomCode, Code, Failed, Machine};
use crate::program::Program;
use crate::step::{Frame, Stepper};

/// A predicate with its negations pushed to the leaves.
pub(crate) enum Test {
    /// The truth of the expression is as given.
    Data(Code, bool),
    Clock(Box<AtomCode>, bool),
    Deadlock(bool),
    /// All parts hold (`true`), or some does (`false`).
    Junction(bool, Vec<Test>),
}

/// What is left of a [`Test`] in one discrete state, in local clocks.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Const(bool),
    Clock(Constraint),
    Deadlock(bool),
    Junction(bool, Vec<Formula>),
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

/// A convex part of a zone in which a formula holds.
pub(crate) struct Piece<'z> {
    pub zone: &'z Zone,
    /// The formula's constraints that make it; all that do, unless `deadlock` is involved.
    pub atoms: &'z [Constraint],
    /// The deadlocks of the whole zone.
    pub dead: &'z [Zone],
}

type Visitor<'v> = dyn FnMut(Piece<'_>) -> ControlFlow<()> + 'v;

impl Formula {
    pub fn for_each_atom(&self, visit: &mut impl FnMut(Constraint)) {
        match self {
            Self::Clock(atom) => visit(*atom),
            Self::Junction(_, parts) => parts.iter().for_each(|part| part.for_each_atom(visit)),
            Self::Const(_) | Self::Deadlock(_) => {}
        }
    }

    /// Its value in a zone that straddles none of its constraints. It has no `deadlock`.
    pub fn holds_in(&self, zone: &Zone) -> bool {
        self.decided(zone, &[]) == Some(true)
    }

    /// Whether it holds for ever from all of a zone, if time can pass for ever. It may not know.
    pub fn survives_waiting(&self, zone: &Zone, dead: &[Zone]) -> bool {
        match self {
            Self::Const(value) => *value,
            Self::Deadlock(wanted) => *wanted && dead.iter().any(|dead| dead.includes(zone)),
            Self::Clock(atom) => atom.right != 0 && zone.implies(*atom),
            Self::Junction(true, parts) => {
                parts.iter().all(|part| part.survives_waiting(zone, dead))
            }
            Self::Junction(false, parts) => {
                parts.iter().any(|part| part.survives_waiting(zone, dead))
            }
        }
    }

    /// Its value, if a look at each atom shows that to be the same throughout the zone.
    fn decided(&self, zone: &Zone, dead: &[Zone]) -> Option<bool> {
        match self {
            Self::Const(value) => Some(*value),
            Self::Clock(atom) if zone.implies(*atom) => Some(true),
            Self::Clock(atom) => (!zone.admits(*atom)).then_some(false),
            Self::Deadlock(wanted) => dead.is_empty().then_some(!wanted),
            Self::Junction(all, parts) => {
                let mut value = Some(*all);
                for part in parts {
                    match part.decided(zone, dead) {
                        Some(known) if known != *all => return Some(known),
                        Some(_) => {}
                        None => value = None,
                    }
                }
                value
            }
        }
    }

    /// Visits pieces whose union is the part of `zone` in which the formula holds, until `visit`
    /// has had enough. `dead` are the zone's deadlocks. Returns whether a bound has overflowed.
    #[inline]
    pub fn for_each_piece(
        &self,
        zone: &Zone,
        dead: &[Zone],
        budget: &Budget,
        visit: &mut Visitor<'_>,
    ) -> Result<bool, Limit> {
        match self.decided(zone, dead) {
            Some(false) => Ok(false),
            Some(true) => {
                let _ = visit(Piece { zone, atoms: &[], dead });
                Ok(false)
            }
            None => {
                let mut search = PieceSearch { dead, budget, visit, overflowed: false };
                let _ = search.descend(vec![self], zone.clone(), Vec::new());
                budget.check().map(|()| search.overflowed)
            }
        }
    }
}

impl Stepper<'_> {
    /// [`Formula::for_each_piece`] in the loaded state, whose deadlocks are found if they matter.
    #[inline]
    pub fn for_each_piece(
        &mut self,
        formula: &Formula,
        visit: &mut Visitor<'_>,
    ) -> Result<(), Failed> {
        if matches!(formula, Formula::Deadlock(true)) && self.deadlocks.zones().is_empty() {
            return Ok(());
        }
        self.open_zone();
        let overflowed =
            formula.for_each_piece(&self.zone, self.deadlocks.zones(), self.budget, visit);
        self.overflowed |= self.m.heed(overflowed)?;
        Ok(())
    }
}

struct PieceSearch<'s, 'v> {
    dead: &'s [Zone],
    budget: &'s Budget,
    visit: &'s mut Visitor<'v>,
    overflowed: bool,
}

impl PieceSearch<'_, '_> {
    fn constrain(&mut self, zone: &mut Zone, atoms: &[Constraint]) -> bool {
        let non_empty = zone.constrain(atoms);
        self.overflowed |= zone.overflowed();
        non_empty
    }

    fn descend(
        &mut self,
        mut todo: Vec<&Formula>,
        mut zone: Zone,
        mut atoms: Vec<Constraint>,
    ) -> ControlFlow<()> {
        if self.budget.check().is_err() {
            return ControlFlow::Break(());
        }
        // Whatever needs no choice comes first, and may settle the choices.
        let mut choices = Vec::new();
        while let Some(formula) = todo.pop() {
            match (formula.decided(&zone, self.dead), formula) {
                (Some(true), _) => {}
                (None, Formula::Junction(true, parts)) => todo.extend(parts),
                (None, Formula::Clock(atom)) if self.constrain(&mut zone, &[*atom]) => {
                    atoms.push(*atom)
                }
                (None, Formula::Junction(false, _) | Formula::Deadlock(_)) => choices.push(formula),
                _ => return ControlFlow::Continue(()),
            }
        }
        match choices.pop() {
            Some(Formula::Junction(_, parts)) => parts.iter().try_for_each(|part| {
                self.descend([&choices[..], &[part]].concat(), zone.clone(), atoms.clone())
            }),
            Some(Formula::Deadlock(wanted)) => {
                let parts = self.by_deadlock(&zone, *wanted);
                parts
                    .into_iter()
                    .try_for_each(|part| self.descend(choices.clone(), part, atoms.clone()))
            }
            _ => (self.visit)(Piece { zone: &zone, atoms: &atoms, dead: self.dead }),
        }
    }

    fn by_deadlock(&mut self, zone: &Zone, wanted: bool) -> Vec<Zone> {
        if wanted {
            let all = self.dead;
            let within = |dead: &Zone| {
                let mut part = zone.clone();
                self.constrain(&mut part, &dead.constraints().collect::<Vec<_>>()).then_some(part)
            };
            return all.iter().filter_map(within).collect();
        }
        let mut live = Union::default();
        live.reset(zone);
        self.dead.iter().for_each(|dead| live.subtract(dead));
        self.overflowed |= live.overflowed();
        live.zones().to_vec()
    }
}

//! The run of a `.pita` model as a trace for the writers, with every clock followed along it.

use std::fmt;

use horolog_algebra::{Number, Poly, Rational};
use horolog_model::pita::{self, Automaton, Role, StateId};
use horolog_model::{LocationId, ProcessId};
use horolog_write::{Delay, Move, Sequel, Step, Trace, Value, ValueKind};

/// A fraction, or the approximation of a number that an irrational one has gone into.
#[derive(Clone, PartialEq)]
enum Real {
    Exact(Rational),
    Near(f64),
}

impl Real {
    const ZERO: Self = Self::Exact(Rational::ZERO);

    fn new(exact: &Number, shown: &crate::pita::Number) -> Self {
        match exact {
            Number::Rational(value) => Self::Exact(value.clone()),
            Number::Root { .. } => Self::Near(shown.to_f64()),
        }
    }

    fn to_f64(&self) -> f64 {
        match self {
            Self::Exact(value) => value.to_f64().value(),
            Self::Near(value) => *value,
        }
    }

    /// `self * factor + term`
    fn times_plus(&self, factor: &Self, term: &Self) -> Self {
        match (self, factor, term) {
            _ if *self == Self::ZERO => term.clone(),
            (Self::Exact(a), Self::Exact(b), Self::Exact(c)) => Self::Exact(a * b + c),
            _ => Self::Near(self.to_f64() * factor.to_f64() + term.to_f64()),
        }
    }

    fn of(poly: &Poly, values: &[Self]) -> Self {
        let Some(var) = poly.var() else {
            return Self::Exact(poly.constant().cloned().unwrap_or_default().into());
        };
        poly.coefficients()
            .iter()
            .rfold(Self::ZERO, |sum, next| sum.times_plus(&values[var.0], &Self::of(next, values)))
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(value) => value.fmt(f),
            Self::Near(value) => write!(f, "~{value:.6}"),
        }
    }
}

fn location(state: StateId) -> LocationId {
    LocationId::new(state.0)
}

/// What `edge` sets: its updates, and the clocks above its target's level.
fn changes(automaton: &Automaton, edge: &pita::Edge, values: &[Real]) -> Vec<(usize, Real)> {
    let is_kept = |var| automaton.variable(var).level() <= automaton.state(edge.target).level;
    let updates = edge.updates.iter().filter(|update| is_kept(update.clock)).map(|update| {
        let share = Real::Exact(Rational::from_parts(1.into(), update.value.denominator().clone()));
        (update.clock.0, Real::of(update.value.numerator(), values).times_plus(&share, &Real::ZERO))
    });
    let dropped = automaton.vars().filter(|&var| !is_kept(var) && values[var.0] != Real::ZERO);
    updates.chain(dropped.map(|var| (var.0, Real::ZERO))).collect()
}

/// `path` and `run` are the same run, by ids and by names.
pub(super) fn trace(automaton: &Automaton, path: &pita::Run, run: &crate::pita::Run) -> Trace {
    let mut values = vec![Real::ZERO; automaton.variables.len()];
    for ((var, exact), (_, shown)) in path.parameters.iter().zip(&run.parameters) {
        values[var.0] = Real::new(exact, shown);
    }
    let initial = automaton.variables.iter().zip(&values).map(|(variable, value)| Value {
        name: variable.name.clone(),
        initial: value.to_string(),
        kind: match variable.role {
            Role::Parameter(_) => ValueKind::Variable,
            Role::Main(_) | Role::Auxiliary(_) => ValueKind::InterruptClock,
        },
    });
    let initial = initial.collect();
    let (mut state, mut now) = (automaton.initial, Real::ZERO);
    let steps = path.steps.iter().zip(&run.steps).map(|pair| {
        let mut step = Step::default();
        let set = match pair {
            (
                pita::Step::Delay { to, .. },
                crate::pita::Step::Delay { to: shown, duration, .. },
            ) => {
                let (clock, to) = (automaton.state(state).runs.0, Real::new(to, shown));
                let amount = values[clock].times_plus(&Real::Exact(Rational::NEG_ONE), &to);
                now = amount.times_plus(&Real::Exact(Rational::ONE), &now);
                let (amount, until) = (duration.clone(), now.to_string());
                step.delay = Some(Delay { amount, until, stopped: Vec::new() });
                vec![(clock, to)]
            }
            (&pita::Step::Edge(id), _) => {
                let edge = automaton.edge(id);
                state = edge.target;
                let (target, label, selected) = (location(state), edge.label.clone(), Vec::new());
                step.moves.push(Move { process: ProcessId(0), edge: id, target, label, selected });
                changes(automaton, edge, &values)
            }
            _ => unreachable!("both are the same run"),
        };
        for (index, value) in set {
            step.changes.push((index, value.to_string()));
            values[index] = value;
        }
        step
    });
    let (locations, steps) = (vec![location(automaton.initial)], steps.collect());
    Trace { locations, values: initial, steps, sequel: Sequel::Reached }
}

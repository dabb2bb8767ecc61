//! Guards, invariants and queries.

use std::cmp::Ordering;

use horolog_algebra::{Poly, Var};

use super::StateId;
use crate::Diagnostic;

/// The signs that satisfy a comparison with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    /// Whether negative values do.
    pub less: bool,
    /// Whether zero does.
    pub equal: bool,
    /// Whether positive values do.
    pub greater: bool,
}

impl Relation {
    /// Whether a value of this sign satisfies it.
    #[inline]
    pub fn admits(self, sign: Ordering) -> bool {
        match sign {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }
}

/// A comparison of a polynomial with zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    /// A positive multiple of the left side minus the right side.
    pub poly: Poly,
    /// The signs for which the atom holds.
    pub relation: Relation,
}

/// Some or all, of runs or of a parameter's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// Some.
    Exists,
    /// All.
    Forall,
}

/// `E[hold U goal]` or `A[hold U goal]`. Every temporal operator is written with these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Until {
    /// Some run, or all maximal runs.
    pub runs: Quantifier,
    /// What holds at each earlier position, unless the goal does.
    pub hold: Formula,
    /// What holds at some position.
    pub goal: Formula,
}

/// A property of configurations. Readers bound its depth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `true` or `false`.
    Constant(bool),
    /// The run is in this state.
    State(StateId),
    /// The run is in a final state.
    Final,
    /// No delay leads to an edge that can be taken.
    Deadlock,
    /// A comparison.
    Atom(Atom),
    /// Negation.
    Not(Box<Formula>),
    /// Conjunction.
    And(Vec<Formula>),
    /// Disjunction.
    Or(Vec<Formula>),
    /// A temporal operator.
    Until(Box<Until>),
}

impl Formula {
    /// The formula and all those inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Formula> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            match part {
                Formula::Not(inner) => pending.push(inner),
                Formula::And(parts) | Formula::Or(parts) => pending.extend(parts),
                Formula::Until(until) => pending.extend([&until.hold, &until.goal]),
                _ => {}
            }
            Some(part)
        })
    }

    /// If this is `E[p U q]` under negations: that operator, and the formula's value when it holds.
    pub fn as_reachability(&self) -> Option<(&Until, bool)> {
        match self {
            Formula::Not(inner) => inner.as_reachability().map(|(until, value)| (until, !value)),
            Formula::Until(until) if until.runs == Quantifier::Exists => Some((until, true)),
            _ => None,
        }
    }
}

impl std::ops::Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula::Not(Box::new(self))
    }
}

/// A question about an automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// Whether, or for which values of the other parameters, a formula holds initially.
    Holds {
        /// The quantified parameters, outermost first.
        quantifiers: Vec<(Quantifier, Var)>,
        /// The formula.
        formula: Formula,
    },
    /// Whether the untimed language has this word.
    Accepts(Vec<String>),
    /// The untimed language.
    Language,
    /// A kind of query that only networks have.
    Unsupported(Diagnostic),
}

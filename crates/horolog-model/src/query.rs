//! What users ask about a network.

use crate::{ClockConstraint, Diagnostic, Expr, Place, Span};

/// A condition on a state. `And` and `Or` evaluate their parts in order, and stop early.
#[derive(Clone, Debug)]
pub enum Predicate {
    /// The expression, which has no effects, is nonzero. Readers put each largest part without
    /// clocks and `deadlock` in one of these.
    Holds(Expr),
    /// The clocks meet the constraint.
    Clock(Box<ClockConstraint>),
    /// No step is possible, now or after any delay.
    Deadlock(Span),
    /// The negation.
    Not(Box<Predicate>),
    /// All hold.
    And(Vec<Predicate>),
    /// Some holds.
    Or(Vec<Predicate>),
}

/// What [`Query::Values`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extremum {
    /// The least upper bound.
    Sup,
    /// The greatest lower bound.
    Inf,
    /// The set of values, as intervals.
    Bounds,
}

/// Something whose values are asked for.
#[derive(Clone, Debug)]
pub enum Term {
    /// An integer expression without effects.
    Integer(Expr),
    /// A clock.
    Clock(Place),
}

/// The logic of a temporal formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// Linear temporal logic.
    Ltl,
    /// The same, with regular expressions.
    Psl,
}

/// One question.
#[derive(Clone, Debug)]
pub enum Query {
    /// `E<> p`
    Possibly(Predicate),
    /// `A[] p`
    Invariantly(Predicate),
    /// `E[] p`
    PotentiallyAlways(Predicate),
    /// `A<> p`
    Eventually(Predicate),
    /// `p --> q`
    LeadsTo(Predicate, Predicate),
    /// `sup{p}: ...`, `inf{p}: ...` and `bounds{p}: ...`
    Values(Extremum, Predicate, Vec<Term>),
    /// `buchi p1, ..., pn`
    Buchi(Vec<Predicate>),
    /// `ltl FORMULA` and `psl FORMULA`, with the formula still as text.
    Temporal(Logic, String, Span),
    /// `never "PATH"`
    Never(String, Span),
    /// A well-formed question outside symbolic checking.
    Unsupported(Diagnostic),
}

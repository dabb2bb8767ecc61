//! Guards and invariants: conditions that are convex in the clocks for each discrete state.

use crate::{Expr, Place, Span};

/// `left - right < bound` or `left - right <= bound`, where a missing clock stands for 0.
///
/// `x >= 3` is `0 - x <= -3`, and an equality is two constraints.
#[derive(Clone, Debug)]
pub struct ClockConstraint {
    /// The clock that is bounded from above.
    pub left: Option<Place>,
    /// The clock that is bounded from below.
    pub right: Option<Place>,
    /// `<` rather than `<=`.
    pub strict: bool,
    /// An integer expression without effects.
    pub bound: Expr,
    /// The text.
    pub span: Span,
}

/// One part of a guard or invariant. Parts are evaluated in order, up to the first [`Holds`] that
/// fails, and change no state.
///
/// [`Holds`]: Conjunct::Holds
#[derive(Clone, Debug)]
pub enum Conjunct {
    /// The expression is nonzero.
    Holds(Expr),
    /// The clocks meet the constraint.
    Clock(Box<ClockConstraint>),
    /// The inner parts apply only if the expression is nonzero: `!e || (x < 3 && ...)`.
    When(Expr, Vec<Conjunct>),
    /// In an invariant only: the clock's rate. 0 stops it, 1 is the default, and any other value
    /// is `unsupported`.
    Rate(Place, Expr),
}

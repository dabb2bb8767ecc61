//! Finite runs with exact values.

use horolog_algebra::{Number, Var};

use crate::EdgeId;

/// One step of a [`Run`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Time passes until the running clock has this value.
    Until(Number),
    /// An edge is taken.
    Edge(EdgeId),
}

/// A run from the initial configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// A value for each parameter.
    pub parameters: Vec<(Var, Number)>,
    /// The steps in order.
    pub steps: Vec<Step>,
}

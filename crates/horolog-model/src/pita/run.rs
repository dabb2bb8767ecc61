//! Finite runs with exact values.

use horolog_algebra::{Number, Var};

use crate::EdgeId;

/// One step of a [`Run`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "about every other step is a delay")]
pub enum Step {
    /// Time passes.
    Delay {
        /// The value of the running clock before.
        from: Number,
        /// Its value afterwards.
        to: Number,
    },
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

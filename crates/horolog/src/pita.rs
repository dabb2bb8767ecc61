//! The exact runs and values that checks of `.pita` models give.

pub use horolog_polita::{Bound, BoundValue, Interval, Number, ParameterSet, Run, Step};

/// What an outcome on a `.pita` model holds besides its verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Details {
    /// The witness or the counterexample, where one run is one.
    pub run: Option<Run>,
    /// The same by ids.
    pub(crate) path: Option<horolog_model::pita::Run>,
    /// The exact form of a computed set of parameter values.
    pub parameters: Option<ParameterSet>,
    /// The stacks of cells that were built.
    pub stacks: usize,
}

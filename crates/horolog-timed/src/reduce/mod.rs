//! Reductions: ways to skip states that a query cannot need.
//!
//! Each has a submodule, whose first lines state what it preserves. A search notes what it made of
//! each in the [`Reductions`] of its cost, and so they reach the finding.

pub(crate) mod local_time;
mod report;
pub(crate) mod symmetry;

pub use self::report::{Reduction, Reductions, Usage};

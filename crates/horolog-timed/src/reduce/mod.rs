//! Reductions: ways to skip states that a query cannot need.
//!
//! Each has a submodule, whose first lines state what it preserves. A search notes what it made of
//! each in the [`Reductions`] of its cost, and so they reach the finding.

mod dead_variables;
mod footprint;
pub(crate) mod local_time;
mod passes;
mod process_set;
mod report;
mod restore;
mod slicing;
pub(crate) mod stubborn;
pub(crate) mod symmetry;

pub(crate) use self::passes::{Interest, Simplified};
pub use self::report::{Reduction, Reductions, Usage};

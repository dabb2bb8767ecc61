//! The tables that searches keep states in.
//!
//! Threads share `shared`, `dictionary` and `atomics`. Each of the others belongs to one at a time.

mod antichain;
mod arena;
mod atomics;
mod bare;
mod bucket;
mod dictionary;
mod extents;
mod hash;
mod keys;
mod marks;
mod pages;
mod rows;
mod shared;
mod shelf;
#[cfg(test)]
mod tests;

pub(crate) use antichain::{Antichains, Stored};
pub use atomics::Atomics;
pub use dictionary::{Dictionary, Name};
pub(crate) use extents::{ExtentId, Extents};
pub(crate) use hash::Hash;
pub(crate) use keys::{KeyId, Keys};
pub(crate) use marks::{Handle, Marks, VACANT};
pub(crate) use shared::{Extras, Intake, SharedId, SharedStates};
pub(crate) use shelf::Extent;

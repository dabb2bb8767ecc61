//! What can be known about a network before it runs.

pub(crate) mod clock_bounds;
pub(crate) mod clock_writes;
mod counters;
pub(crate) mod needs;
pub(crate) mod pace;
pub(crate) mod values;

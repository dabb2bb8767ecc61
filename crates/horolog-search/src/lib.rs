//! Searches over any state space with a subsumption order.
//!
//! The crate knows nothing of clocks or file formats: it sees a [`StateSpace`].

mod bits;
mod budget;
mod emptiness;
mod reach;
mod space;
mod store;
mod successors;
mod threads;

pub use bits::ones;
pub use budget::{Budget, Limit, Stats};
pub use emptiness::{
    Acceptance, Emptiness, EmptinessOptions, Language, Lasso, Law, emptiness, rising_numbers,
};
pub use reach::{End, ReachOptions, Reached, SearchOrder, reach, reach_listing};
pub use space::{Colours, Comparison, Equality, Explorer, Halt, Order, Path, State, StateSpace};
pub use store::{Atomics, Dictionary, Name};
pub use successors::{Successor, Successors};
pub use threads::spawn;

//! What a proof of a verdict is made from: the states of a complete search, and clock bounds.

mod cover;
mod frames;

pub use cover::Cover;
pub(crate) use cover::reach_covering;
pub use frames::{ClockFrame, Frames};

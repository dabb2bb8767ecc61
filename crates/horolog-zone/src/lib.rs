//! Zones: convex sets of clock valuations, as difference bound matrices.
//!
//! A [`Zone`] is the form that is computed with. Its *profile* ([`Zone::write_profile`]) is the form
//! that is stored and compared. Both hold bounds in the narrowest [`Lane`] that the caller dares;
//! a sum that does not fit is reported, never wrapped. Clocks are numbered from 1, and clock 0 is
//! the constant 0.

mod bound;
mod closure;
mod lane;
mod local;
mod permute;
mod profile;
mod rename;
mod union;
mod zone;

pub use bound::{Bound, Constraint};
pub use lane::{Kernels, Lane};
pub use profile::ClockBounds;
pub use union::Union;
pub use zone::Zone;

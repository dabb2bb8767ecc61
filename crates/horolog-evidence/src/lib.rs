//! The evidence files of horolog, and their checker.
//!
//! The checker trusts the model, its reader, and where it says so the algebra or the translator of
//! formulas. It interprets the model directly, and shares no code with the searches that give
//! verdicts.

mod file;
pub mod network;
pub mod pita;

pub use file::{Claim, Evidence, Proof, Rejection};

//! The evidence files of horolog, and their checker.
//!
//! The checker trusts the model, its reader and the algebra. It interprets the model directly, and
//! shares no code with any search.

mod file;
pub mod pita;

pub use file::{Claim, Evidence, Proof, Rejection};

//! Temporal logic and ω-automata: LTL, PSL and HOA in, small automata out.
//!
//! The crate knows nothing of clocks or models. A proposition is a piece of text, and a letter is a
//! bit set: proposition `i` is bit `i % 64` of word `i / 64`.
//!
//! ```
//! use horolog_omega::Formula;
//!
//! let property = Formula::parse(r#"G("request" -> F "grant")"#)?;
//! let violations = property.negated().translate(&|| false)?;
//! assert_eq!(violations.states().len(), 2);
//! // One request, and then nothing for ever.
//! assert!(violations.accepts(&[[0b01]], &[[0b00]]));
//! # Ok::<(), horolog_omega::Error>(())
//! ```

mod acceptance;
mod automaton;
mod bdd;
mod cycles;
mod decompose;
mod degeneralise;
mod dot;
mod error;
mod formula;
mod graph;
mod hoa;
mod label;
mod lasso;
mod powerset;
mod proposition;
mod prune;
mod resources;
mod simulation;
mod strength;
mod translate;

pub use acceptance::{Acceptance, Colour, Colours, MAX_COLOURS};
pub use automaton::{Automaton, Edge, StateId};
pub use decompose::Part;
pub use error::Error;
pub use formula::Formula;
pub use label::Label;
pub use proposition::Proposition;
pub use resources::Stop;
pub use strength::Strength;

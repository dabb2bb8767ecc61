//! Polynomial interrupt timed automata, their queries, and the answers that are more than a verdict.
//!
//! The model is that of Bérard, Haddad, Picaronny, Safey El Din and Sassolas, "Polynomial interrupt
//! timed automata", 2015. Polynomials are over the [`Var`](horolog_algebra::Var)s of
//! [`Automaton::variables`].

mod automaton;
mod language;
mod picture;
mod query;
mod run;

pub use automaton::{
    Automaton, Edge, Level, Range, RangeEnd, Role, State, StateId, Update, Variable,
};
pub use language::{Language, LanguageState};
pub use picture::{Column, Picture, Slice};
pub use query::{Atom, Formula, Quantifier, Query, Relation, Until};
pub use run::{Run, Step};

//! Exact verdicts for polynomial interrupt timed automata.
//!
//! The cells of a cylindrical algebraic decomposition are a finite time-abstract bisimulation.
//! The automaton is unfolded into *controls*, its conditions are compiled for each, the query
//! picks the polynomials that it needs, and the graph of controls and cells is explored on the fly.

mod check;
mod condition;
mod control;
mod ctl;
mod graph;
mod language;
mod layout;
mod number;
mod parameters;
mod picture;
mod plan;
mod reach;
mod run;
mod stage;
mod witness;

pub use check::{Answer, Failure, Options, Outcome, Work, check, full_stacks};
pub use number::Number;
pub use parameters::{Bound, BoundValue, Interval, ParameterSet};
pub use picture::picture;
pub use run::{Run, Step, describe};

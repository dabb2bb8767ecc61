//! The zone graph of a network of timed automata, and the queries on it.
//!
//! A network is analysed (`analysis`) and compiled (`code`, `program`) once. Each search then gets
//! a `system` with the clock bounds that its queries need, steps through it (`step`) in the way
//! that its kind of `query` asks for, and turns the path that it finds into a [`Run`] (`replay`,
//! `schedule`).

mod analysis;
mod certificate;
mod closure;
mod code;
mod cuts;
mod entry;
mod firing;
mod inclusion;
mod predicate;
mod program;
mod query;
mod reduce;
mod replay;
mod run;
mod schedule;
mod simulation;
mod space;
mod step;
mod system;

pub use certificate::{ClockFrame, Cover, Frames};
pub use inclusion::{Aim, Covered, Uncovered, ZoneList, cover};
pub use query::{
    Claim, Decompose, Divergence, Finding, Flaw, Lint, Options, Trace, Verdict, Warning, Zeno,
    ZoneNode, check, lint, optimise, refute, zone_graph,
};
pub use reduce::symmetry::{Generators, generators};
pub use reduce::{Reduction, Reductions, Usage};
pub use run::{Assignment, Ending, Move, Run, RunStep, Snapshot, Time};
pub use simulation::{Choice, Simulator, Window, simulate};

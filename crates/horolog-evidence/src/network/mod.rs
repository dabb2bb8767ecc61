//! Evidence about timed automata and nets: runs, lassos, invariants and numbered invariants.
//!
//! [`verify`] is the checker. Whoever writes evidence needs the [`Writer`], and may use the rest to
//! find a proof; nothing that is found so is believed.

mod bound;
mod cycle;
mod duty;
mod fault;
mod formula;
mod frame;
mod graph;
mod invariant;
mod keys;
mod machine;
mod model;
mod moves;
mod proof;
mod question;
mod record;
mod replay;
mod simulation;
mod steps;
mod store;
mod stream;
mod symmetry;
#[cfg(test)]
mod tests;
mod union;
mod values;
mod witness;
mod zone;

pub use self::bound::{Bound, ClockBounds};
pub use self::duty::{Duty, Files, Task};
pub use self::fault::{Fault, Result, Stop};
pub use self::frame::Frame;
pub use self::graph::{Graph, Setting, Targets};
pub use self::keys::{Keys, Layout};
pub use self::model::{EdgeRef, Model, Slot};
pub use self::proof::{Subject, verify};
pub use self::question::{Case, Colours, Question, STEP, TICK, Watch};
pub use self::record::{
    Answer, Cycle, Field, FrameRecord, Nodes, Opening, Record, Run, RunStep, Statement, Zeno,
};
pub use self::simulation::Class;
pub use self::stream::{Reader, Writer};
pub use self::symmetry::Symmetries;
pub use self::values::{INFINITE, Positions, Valued};
pub use self::witness::attained;
pub use self::zone::Zone;

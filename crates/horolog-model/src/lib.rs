//! The typed network of timed automata that every reader produces and every algorithm consumes.
//!
//! A [`Network`] is flat. Templates are instantiated, `select` is expanded, and every integer,
//! clock and channel is one [`Cell`] of a single address space. Nothing here knows a file format:
//! where formats differ in meaning, the difference is data in [`Rules`].

mod addresses;
mod cell;
mod constraint;
mod expr;
mod ids;
mod interval;
mod network;
mod operator;
pub mod pita;
mod query;
mod rewrite;
mod source;
mod spread;
pub mod symmetry;
mod template;
mod trim;
mod visit;

pub use cell::{Cell, CellKind, Channel, Storage};
pub use constraint::{ClockConstraint, Conjunct};
pub use expr::{Base, Expr, Function, Index, Place, Quantifier, Stmt};
pub use ids::{CellId, ClockId, EdgeId, EventId, FileId, FunctionId, LocationId, ProcessId};
pub use interval::Interval;
pub use network::{
    Action, BrokenStart, Drawing, Edge, Label, Location, Network, OutOfRange, Participant, Point,
    Process, Rules, SyncVector,
};
pub use operator::{ArithmeticError, BinaryOp, RealOp, UnaryOp};
pub use query::{Extremum, Logic, Predicate, Query, Term};
pub use source::{Diagnostic, Position, SourceFile, Sources, Span};
pub use spread::Spread;
pub use template::{Template, Transition};
pub use trim::trim;

//! Processes, their locations and edges, and how they synchronise.

use std::sync::Arc;

use crate::{
    Cell, CellId, Conjunct, Diagnostic, EventId, Function, LocationId, Place, ProcessId, Span,
    Stmt, Template,
};

/// A network of timed automata.
///
/// A step evaluates all its guards, then runs its edges' updates in order, and must end in a state
/// that meets every invariant. While a process is in a committed location, a step must move such a
/// process. A step is blocked by a possible step of higher priority: that of its channel first,
/// then the highest among its processes.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// The address space.
    pub cells: Vec<Cell>,
    /// The cell of each clock.
    pub clocks: Vec<CellId>,
    /// The functions, callees first.
    pub functions: Vec<Function>,
    /// The processes, in the order in which they receive a broadcast.
    pub processes: Vec<Process>,
    /// What the processes are instances of; empty in a format without templates.
    pub templates: Vec<Template>,
    /// The names of the events.
    pub events: Vec<String>,
    /// The ways in which edges with an [`Action::Event`] move together.
    pub vectors: Vec<SyncVector>,
    /// What differs between formats.
    pub rules: Rules,
    /// A feature that makes every query on this network `unsupported`.
    pub unsupported: Option<Diagnostic>,
}

/// The points on which the tools' semantics differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// What an assignment outside a variable's range does.
    pub out_of_range: OutOfRange,
    /// What becomes of an initial state that breaks an invariant.
    pub broken_start: BrokenStart,
    /// On a binary channel the receiver's update runs before the sender's.
    pub receiver_first: bool,
    /// Time does not exist, as in a Petri net: nothing idles, and a state without steps is final.
    pub untimed: bool,
}

/// See [`Rules::out_of_range`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutOfRange {
    /// It is a run-time error.
    #[default]
    Error,
    /// Ranges are tested after all updates of a step, and a step that fails does not exist.
    DisablesStep,
    /// The range is a limit of ours, not the user's: the answer is `unknown`.
    Limit,
}

/// See [`Rules::broken_start`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BrokenStart {
    /// It is a run-time error.
    #[default]
    Error,
    /// It is no initial state.
    Dropped,
    /// It is reachable, and may wait until the invariants hold, but takes no step before that.
    Kept,
}

/// One automaton.
#[derive(Clone, Debug, Default)]
pub struct Process {
    /// The name as a query would spell it, such as `Train(2)`.
    pub name: String,
    /// At least one location.
    pub locations: Vec<Location>,
    /// The locations it may start in; at least one.
    pub initial: Vec<LocationId>,
    /// The edges.
    pub edges: Vec<Edge>,
    /// Higher blocks lower.
    pub priority: i32,
    /// The declaration.
    pub span: Span,
}

/// A location of a process.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The name, or the file's own id for a location without one.
    pub name: String,
    /// What must hold while the process is here.
    pub invariant: Vec<Conjunct>,
    /// Time stands still here.
    pub urgent: bool,
    /// The next step must leave a committed location. This alone does not stop time: readers set
    /// `urgent` too where their format does.
    pub committed: bool,
    /// How the user drew it.
    pub drawing: Arc<Drawing>,
    /// The declaration.
    pub span: Span,
}

/// An edge of a process.
#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// Where it starts.
    pub source: LocationId,
    /// Where it ends.
    pub target: LocationId,
    /// When it is enabled.
    pub guard: Vec<Conjunct>,
    /// With whom it moves.
    pub action: Action,
    /// What it does.
    pub update: Vec<Stmt>,
    /// The values that `select` bound for this copy of the user's edge.
    pub selected: Vec<(Arc<str>, i32)>,
    /// How the user drew it.
    pub drawing: Arc<Drawing>,
    /// The declaration.
    pub span: Span,
}

/// With whom an edge moves. A channel's place is evaluated only if the guard's data parts hold.
#[derive(Clone, Debug, Default)]
pub enum Action {
    /// Alone.
    #[default]
    Internal,
    /// As the sender on a channel.
    Send(Place),
    /// As a receiver on a channel.
    Receive(Place),
    /// As the [`SyncVector`]s say; alone if none names this event for this process.
    Event(EventId),
}

/// Processes that move together. At least one must move.
#[derive(Clone, Debug)]
pub struct SyncVector {
    /// At most one for each process, in the order in which their updates run.
    pub participants: Vec<Participant>,
    /// The declaration.
    pub span: Span,
}

/// One process's part in a [`SyncVector`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Participant {
    /// Who.
    pub process: ProcessId,
    /// The event of the edge that it takes.
    pub event: EventId,
    /// It joins if it has such an edge whose guard holds, and otherwise stays behind.
    pub weak: bool,
}

/// The looks of a location or edge. No algorithm reads them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// The centre of a location or the bends of an edge; empty if the file has no layout.
    pub points: Vec<Point>,
    /// The texts beside it, comments included.
    pub labels: Vec<Label>,
}

/// A point of a drawing; `y` grows downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
}

/// A text beside a location or edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Its role: `name`, `invariant`, `select`, `guard`, `synchronisation`, `assignment`,
    /// `comments`, or whatever else the file calls it.
    pub kind: String,
    /// The text as the user sees it.
    pub text: String,
    /// Where it stands.
    pub position: Option<Point>,
}

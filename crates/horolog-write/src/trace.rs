//! Results in the form that the writers take, whichever search they came from.

use horolog_model::{EdgeId, LocationId, ProcessId};

/// What became of one query.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The query.
    pub query: String,
    /// The verdict, as a word.
    pub verdict: &'static str,
    /// What the verdict means for a test.
    pub standing: Standing,
    /// The computed values, or the reason for the verdict.
    pub detail: Option<String>,
    /// Why the verdict says less than it seems to.
    pub warning: Option<String>,
    /// The number of stored states.
    pub states: u64,
    /// The time of the searches.
    pub seconds: f64,
}

/// See [`Answer::standing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The query is satisfied, or has its value.
    Passed,
    /// It is violated.
    Failed,
    /// It is left open.
    Undecided,
    /// It, or the model, has an error.
    Broken,
}

/// A concrete run: the first state, and what each step changes.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Where each process starts.
    pub locations: Vec<LocationId>,
    /// The clocks in the order of their ids, and after them the variables.
    pub values: Vec<Value>,
    /// What happens.
    pub steps: Vec<Step>,
    /// What comes after that.
    pub sequel: Sequel,
}

/// A clock or a variable.
#[derive(Clone, Debug)]
pub struct Value {
    /// As a query would spell it.
    pub name: String,
    /// What it holds at the start.
    pub initial: String,
    /// How it changes.
    pub kind: ValueKind,
}

/// See [`Value::kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// It holds a fraction, and grows with each delay in which it is not stopped.
    Clock,
    /// A clock whose growth is among the changes of each delay, as it may be irrational.
    InterruptClock,
    /// Only changes change it.
    Variable,
}

/// One step of a [`Trace`].
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The time that passes; `None` in a step with moves.
    pub delay: Option<Delay>,
    /// The edges that are taken, in the order of their updates.
    pub moves: Vec<Move>,
    /// Indices into [`Trace::values`], with what they hold afterwards.
    pub changes: Vec<(usize, String)>,
    /// In a loop without fixed delays, what the step asks of the clocks.
    pub constraints: Vec<String>,
}

/// Time that passes. In a trace with a [`ValueKind::Clock`], times are fractions.
#[derive(Clone, Debug)]
pub struct Delay {
    /// How much.
    pub amount: String,
    /// The time since the start, afterwards.
    pub until: String,
    /// The clocks that stand still, as indices into [`Trace::values`].
    pub stopped: Vec<usize>,
}

/// One process's part in a [`Step`].
#[derive(Clone, Debug)]
pub struct Move {
    /// Who moves.
    pub process: ProcessId,
    /// Along which edge.
    pub edge: EdgeId,
    /// To where.
    pub target: LocationId,
    /// The event, or the channel with `!` or `?`.
    pub label: Option<String>,
    /// The names that `select` binds, with their values.
    pub selected: Vec<(String, String)>,
}

/// How a [`Trace`] goes on.
#[derive(Clone, Debug)]
pub enum Sequel {
    /// It has reached what the query is about.
    Reached,
    /// A run-time error occurs in these moves, or before any is chosen.
    Error(Vec<Move>),
    /// It waits for ever.
    Idle,
    /// Neither time nor an edge can go on.
    Timelock,
    /// No step is possible, in a model without time.
    Dead,
    /// The steps from this index on repeat for ever. The flag says whether their delays do too.
    Loop(usize, bool),
}

//! Concrete runs, in the user's own names.

use std::collections::BTreeMap;
use std::fmt;

use dashu::integer::UBig;
use dashu::rational::RBig;
use horolog_model::{ClockId, EdgeId, LocationId, ProcessId, Span};

/// An exact amount of time. It prints as an integer or as a fraction in lowest terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub(crate) RBig);

impl Time {
    /// The fraction itself.
    pub fn exact(&self) -> &RBig {
        &self.0
    }

    /// The nearest floating-point number.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Reads an integer, a decimal such as `0.25`, or a fraction such as `1/3`.
impl std::str::FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (text, wrong) = (text.trim(), "expected an amount of time, such as 2, 0.5 or 1/3");
        let number = |digits: &str| digits.parse::<UBig>().map_err(|_| wrong);
        let (numerator, denominator) = match (text.split_once('/'), text.split_once('.')) {
            (Some((above, below)), _) => (number(above)?, number(below)?),
            (_, Some((whole, part))) => {
                (number(&[whole, part].concat())?, UBig::from(10u8).pow(part.len()))
            }
            _ => (number(text)?, UBig::ONE),
        };
        if denominator.is_zero() {
            return Err(wrong);
        }
        Ok(Self(RBig::from_parts(numerator.into(), denominator)))
    }
}

/// A process with its location, or a variable or clock with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// The name as a query would spell it.
    pub name: String,
    /// A location's name, an integer, `true` or `false`, a real number, or a fraction.
    pub value: String,
}

/// A concrete state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Where each process is.
    pub locations: Vec<Assignment>,
    /// The same by id, in the order of the processes.
    pub location_ids: Vec<LocationId>,
    /// The variables of the state.
    pub variables: Vec<Assignment>,
    /// The clocks, in the order of their ids.
    pub clocks: Vec<Assignment>,
}

/// One process's part in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Who moves.
    pub process: String,
    /// From which location.
    pub source: String,
    /// To which location.
    pub target: String,
    /// The event, or the channel with `!` or `?`.
    pub label: Option<String>,
    /// The values that `select` chose.
    pub selected: Vec<Assignment>,
    /// Which of the process's edges it is, from 0, once `select` is expanded.
    pub edge: usize,
    /// The id of `process`.
    pub process_id: ProcessId,
    /// The id of `source`.
    pub source_id: LocationId,
    /// The id of `target`.
    pub target_id: LocationId,
    /// The edge in the model's text. Its copies for `select` and for other instances share it.
    pub span: Span,
}

impl Move {
    /// The id of `edge`.
    pub fn edge_id(&self) -> EdgeId {
        EdgeId::new(self.edge)
    }
}

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunStep {
    /// Time passes.
    Delay {
        /// How much; more than 0.
        amount: Time,
        /// The time since the start, afterwards.
        until: Time,
    },
    /// Edges are taken.
    Action {
        /// In the order of their updates.
        moves: Vec<Move>,
        /// The variables that change and the clocks that are set, with their new values.
        changes: Vec<Assignment>,
        /// In a loop without fixed delays, what the step and the stay after it ask of the clocks.
        constraints: Vec<String>,
    },
}

/// How a run goes on after its last step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It has reached the state that the query is about.
    Reached,
    /// A run-time error occurs: in these moves, or before any is chosen.
    Error(Vec<Move>),
    /// It waits for ever.
    Idle,
    /// No step is possible any more, and time cannot go on for ever.
    Timelock,
    /// No step is possible any more, in a model without time.
    Dead,
    /// The steps from `start` on repeat for ever.
    Loop {
        /// An index into [`Run::steps`].
        start: usize,
        /// Whether the delays repeat too. If not, they must differ from round to round.
        fixed_delays: bool,
    },
}

/// A witness or counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The first state.
    pub initial: Snapshot,
    /// What happens.
    pub steps: Vec<RunStep>,
    /// The delays during which stopwatches stand still: an index into `steps`, and those clocks.
    pub stopped: BTreeMap<usize, Vec<ClockId>>,
    /// The state after the last step.
    pub last: Snapshot,
    /// What comes after that.
    pub ending: Ending,
}

impl Run {
    /// The time of its steps together.
    pub fn duration(&self) -> Time {
        let until = |step: &RunStep| match step {
            RunStep::Delay { until, .. } => Some(until.clone()),
            RunStep::Action { .. } => None,
        };
        self.steps.iter().rev().find_map(until).unwrap_or_default()
    }
}

//! What a file holds: a claim, and the records of its proof.

use serde::{Deserialize, Serialize};

use super::bound::ClockBounds;
use super::model::EdgeRef;
use super::symmetry::Symmetries;

/// The answer that a file claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", content = "values", rename_all = "lowercase")]
pub enum Answer {
    /// The query holds.
    Satisfied,
    /// It does not.
    Violated,
    /// The value of each expression, as the user sees it.
    Computed(Vec<String>),
}

/// Whether runs with infinitely many steps in a finite time count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zeno {
    /// They do.
    Include,
    /// They do not.
    Exclude,
}

/// What a file claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The query, as text.
    pub query: String,
    /// Whether it is the model's own query with this text, which is in the syntax of its format.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stored: bool,
    /// Its answer.
    #[serde(flatten)]
    pub answer: Answer,
    /// Which runs count, where that is not left to the kind of the query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zeno: Option<Zeno>,
}

/// A delay and the step after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunStep {
    /// `None` stands for every delay that is possible.
    pub delay: Option<i64>,
    /// In the order of their updates.
    pub edges: Vec<EdgeRef>,
}

/// Steps of a run that can be repeated for ever.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    /// Their positions.
    pub steps: std::ops::Range<usize>,
    /// The least time that each round takes.
    pub pace: i64,
}

/// A run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Its times are whole multiples of 1 over this.
    pub scale: i64,
    /// Each process's first location.
    pub start: Vec<usize>,
    /// Its steps.
    pub steps: Vec<RunStep>,
    /// The delay after the last step.
    pub wait: Option<i64>,
    /// The part that repeats.
    pub cycle: Option<Cycle>,
}

/// Where a cell lies in a key: its value is `zero` plus so many bits of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Which word.
    pub word: usize,
    /// The position of the lowest bit.
    pub shift: u32,
    /// The number of bits.
    pub bits: u32,
    /// The least value.
    pub zero: i64,
}

/// The opening of an invariant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// Cells with their fields. Any other cell has its initial value in every state.
    pub fields: Vec<(usize, Field)>,
    /// The length of a key.
    pub key_words: usize,
    /// The time between two ticks of the extra clock.
    pub period: i64,
}

/// The clock bounds of some discrete states. Clocks have their numbers in the model, from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameRecord {
    /// The clocks that zones are over, rising.
    pub clocks: Vec<(usize, ClockBounds)>,
    /// Diagonal constraints: two rising clocks, and the code of a bound on their difference.
    pub cuts: Vec<(usize, usize, i64)>,
}

/// Symbolic states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nodes {
    /// Their keys, one after the other.
    pub keys: Vec<u64>,
    /// Their frames.
    pub frames: Vec<u32>,
    /// Their zones.
    pub zones: Vec<u32>,
    /// Their numbers, if the invariant is a numbered one.
    pub numbers: Vec<u64>,
}

impl Nodes {
    /// How many a writer collects before it starts another record.
    pub const BATCH: usize = 4096;
}

/// One part of a proof. Frames and zones are numbered from 0 within their invariant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Record {
    /// The end of the file.
    End,
    /// A run.
    Run(Run),
    /// An invariant, which the next frames, zones and nodes belong to.
    Invariant(Opening),
    /// A frame.
    Frame(FrameRecord),
    /// The codes of a square matrix, over the clocks of any frame; none for the empty zone.
    Zone(Vec<i64>),
    /// Nodes.
    Nodes(Nodes),
    /// The symmetries of the invariants that follow, up to the next question.
    Symmetries(Symmetries),
}

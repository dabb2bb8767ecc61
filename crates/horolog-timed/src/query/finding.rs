//! What a query comes to.

use std::time::Duration;

use horolog_model::Diagnostic;
use horolog_search::{Limit, Stats};

use super::Warning;
use crate::reduce::Reductions;
use crate::run::Run;

const APPROXIMATE: &str =
    "stopwatches are over-approximated, and no exact run confirms what that shows";

/// The answer to a query.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It holds.
    Satisfied,
    /// It does not hold.
    Violated,
    /// The value of each expression.
    Computed(Vec<String>),
    /// A limit was reached, or an approximation left it open.
    Unknown(String),
    /// It lies outside what can be checked.
    Unsupported(Diagnostic),
    /// The model or the query has a run-time error.
    Error(Diagnostic),
}

impl Verdict {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Self::Satisfied } else { Self::Violated }
    }
}

/// A verdict with the run that shows it, if one does, and with what it cost.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The answer.
    pub verdict: Verdict,
    /// The witness or counterexample, or the way to the error.
    pub run: Option<Box<Run>>,
    /// Why the answer says less than it seems to.
    pub warning: Option<Box<Warning>>,
    /// The states of the complete search that an `E<>` or `A[]` rests on, if evidence is wanted.
    pub cover: Option<std::sync::Arc<crate::Cover>>,
    /// What its searches made of each reduction.
    pub reductions: Box<Reductions>,
    /// The work of the searches that it took, shared ones in full.
    pub stats: Stats,
    /// Their time.
    pub elapsed: Duration,
}

impl Finding {
    /// A finding that has cost nothing.
    pub fn new(verdict: Verdict, run: Option<Run>) -> Self {
        let (run, stats) = (run.map(Box::new), Stats::default());
        Self {
            verdict,
            run,
            warning: None,
            cover: None,
            reductions: Box::default(),
            stats,
            elapsed: Duration::ZERO,
        }
    }

    /// What a search's run shows, unless stopwatches only made it look possible.
    pub(super) fn shown_by(verdict: Verdict, run: Result<Option<Run>, Limit>) -> Self {
        match run {
            Ok(Some(run)) => Self::new(verdict, Some(run)),
            Ok(None) => Self::approximate(),
            Err(limit) => limit.into(),
        }
    }

    pub(super) fn unknown(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Unknown(reason.into()), None)
    }

    pub(super) fn approximate() -> Self {
        Self::unknown(APPROXIMATE)
    }

    /// Whether a search has found a path, and no run follows it.
    pub fn lacks_exact_run(&self) -> bool {
        matches!(&self.verdict, Verdict::Unknown(reason) if reason == APPROXIMATE)
    }

    pub(super) fn costing(mut self, cost: Cost) -> Self {
        self.reductions.merge(&cost.reductions);
        Self { stats: cost.stats, elapsed: cost.elapsed, ..self }
    }
}

impl From<Limit> for Finding {
    fn from(limit: Limit) -> Self {
        Self::unknown(limit.to_string())
    }
}

/// What an analysis refuses is `unsupported`.
impl From<Diagnostic> for Finding {
    fn from(reason: Diagnostic) -> Self {
        Self::new(Verdict::Unsupported(reason), None)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub stats: Stats,
    pub elapsed: Duration,
    pub reductions: Reductions,
}

impl Cost {
    pub fn add(&mut self, stats: Stats, elapsed: Duration) {
        self.stats.visited += stats.visited;
        self.stats.stored = self.stats.stored.max(stats.stored);
        self.elapsed += elapsed;
    }
}

//! The results of a check.

use std::time::Duration;

use horolog_evidence::Evidence;
use horolog_model::Sources;
use horolog_search::Stats;
use horolog_timed::{Finding, Reductions, Run, Warning};

use crate::{Message, pita};

/// The answer to a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds.
    Satisfied,
    /// It does not hold.
    Violated,
    /// One value for each expression, such as `7`, `<=20`, `unbounded` or `[1, 2] u (4, inf)`.
    Computed(Vec<String>),
    /// It is left open, for this reason.
    Unknown(String),
    /// It needs a feature that cannot be checked.
    Unsupported(Message),
    /// The query is ill-formed, or a run-time error is reachable.
    Error(Message),
}

impl Verdict {
    /// Its kind in one lower-case word, such as `satisfied`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Satisfied => "satisfied",
            Self::Violated => "violated",
            Self::Computed(_) => "computed",
            Self::Unknown(_) => "unknown",
            Self::Unsupported(_) => "unsupported",
            Self::Error(_) => "error",
        }
    }

    /// Whether the query has its answer.
    pub fn is_decided(&self) -> bool {
        matches!(self, Self::Satisfied | Self::Violated | Self::Computed(_))
    }
}

/// What became of one query.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The query, on one line.
    pub query: String,
    /// The answer.
    pub verdict: Verdict,
    /// The witness, the counterexample, or the run that leads to the error.
    pub run: Option<Run>,
    /// Why the answer says less than it seems to.
    pub warning: Option<Warning>,
    /// On a `.pita` model, the run and the exact values.
    pub polynomial: Option<pita::Details>,
    pub(crate) evidence: Result<Box<Evidence>, &'static str>,
    pub(crate) certificate: Option<Result<crate::EvidenceFile, String>>,
    /// What the independent checker says of the verdict, if it was asked.
    pub confirmation: Option<crate::Confirmation>,
    /// The reductions that its searches used, and why they did without the others.
    pub reductions: Reductions,
    /// The work of its searches. Queries that share a search each report all of it.
    pub stats: Stats,
    /// The time of its searches.
    pub elapsed: Duration,
}

impl Outcome {
    /// The text of a file that [`Model::verify`](crate::Model::verify) accepts as proof of the
    /// verdict on a `.pita` model, or why there is none. [`evidence_file`](Self::evidence_file)
    /// serves all models.
    pub fn evidence(&self) -> Result<String, &'static str> {
        self.evidence.as_deref().map(Evidence::to_json).map_err(|&why| why)
    }

    pub(crate) fn new(query: String, verdict: Verdict) -> Self {
        let evidence = Err(match verdict.is_decided() {
            true => {
                "on timed automata and nets, only `evidence_file` gives it, and only with `Options::evidence`"
            }
            false => "the query has no answer",
        });
        Self {
            query,
            verdict,
            run: None,
            warning: None,
            polynomial: None,
            evidence,
            certificate: None,
            confirmation: None,
            reductions: Reductions::default(),
            stats: Stats::default(),
            elapsed: Duration::ZERO,
        }
    }

    pub(crate) fn from_finding(query: String, finding: Finding, sources: &Sources) -> Self {
        use horolog_timed::Verdict as Found;
        let verdict = match finding.verdict {
            Found::Satisfied => Verdict::Satisfied,
            Found::Violated => Verdict::Violated,
            Found::Computed(values) => Verdict::Computed(values),
            Found::Unknown(reason) => Verdict::Unknown(reason),
            Found::Unsupported(reason) => Verdict::Unsupported(Message::new(sources, &reason)),
            Found::Error(error) => Verdict::Error(Message::new(sources, &error)),
        };
        let (run, warning) = (finding.run.map(|run| *run), finding.warning.map(|warning| *warning));
        Self {
            run,
            warning,
            reductions: *finding.reductions,
            stats: finding.stats,
            elapsed: finding.elapsed,
            ..Self::new(query, verdict)
        }
    }
}

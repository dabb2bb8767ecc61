//! What a caller can choose about the searches.

use horolog_search::{EmptinessOptions, ReachOptions};

use super::{Decompose, Divergence, Zeno};

/// How to search. Nothing here but `zeno` changes a verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// For reachability.
    pub reach: ReachOptions,
    /// For cycles.
    pub emptiness: EmptinessOptions,
    /// Which runs liveness queries are about; by default, each kind of query has its own rule.
    pub zeno: Option<Zeno>,
    /// How Zeno runs are left out.
    pub divergence: Divergence,
    /// Whether automata are split by strength.
    pub decompose: Decompose,
    /// Whether searches may skip states that a query cannot need.
    pub reductions: bool,
    /// Whether verdicts are to come with evidence. A search that gives a verdict must then store
    /// a cover of every reachable state.
    pub evidence: bool,
    /// Whether local time is used wherever it can be, without a trial. That serves to test it.
    pub eager_local_time: bool,
}

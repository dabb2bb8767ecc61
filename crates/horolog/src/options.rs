//! Limits and choices of algorithm. Only `zeno` changes a verdict other than into `unknown`.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use horolog_search::{Emptiness, EmptinessOptions, ReachOptions, SearchOrder};
use horolog_timed::{Decompose, Divergence, Trace, Zeno};

/// How to check. Start from [`Options::default`], and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The threads of a large search; by default, one for each core.
    pub threads: Option<NonZero<usize>>,
    /// The time for all queries together.
    pub time_limit: Option<Duration>,
    /// The resident memory of the whole process, in bytes; by default, most of what the machine
    /// or the container has free.
    pub memory_limit: Option<u64>,
    /// The order of reachability searches.
    pub search: SearchOrder,
    /// Which run to show for `E<>` and `A[]`; by default, the first that is found. Where a run is
    /// not known to be such a one, its outcome has a warning.
    pub trace: Option<Trace>,
    /// Whether liveness queries count runs that take infinitely many steps in a finite time. By
    /// default `E[]`, `A<>` and `-->` do, and `buchi`, `ltl`, `psl` and `never` do not.
    pub zeno: Option<Zeno>,
    /// The algorithm that looks for cycles.
    pub emptiness: Emptiness,
    /// The construction that leaves Zeno runs out.
    pub divergence: Divergence,
    /// Whether the automaton of a formula is split by strength.
    pub decompose: Decompose,
    /// Cycle searches match equal zones only. That is slower, and serves to compare.
    pub no_subsumption: bool,
    /// Whether to skip what a query cannot need; by default, yes. Turning it off serves to compare.
    pub reductions: bool,
    /// Whether outcomes on timed automata and nets are to carry evidence; by default, no.
    pub evidence: bool,
    /// Whether the independent checker is to confirm each verdict; by default, no.
    pub certify: bool,
    /// Use all threads even on a small model. That is slower, and serves to test them.
    #[doc(hidden)]
    pub eager_threads: bool,
    /// Use local time wherever it can be, whether or not it pays. That serves to test it.
    #[doc(hidden)]
    pub eager_local_time: bool,
    /// Ends the check from another thread.
    pub cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: None,
            time_limit: None,
            memory_limit: None,
            search: SearchOrder::default(),
            trace: None,
            zeno: None,
            emptiness: Emptiness::default(),
            divergence: Divergence::default(),
            decompose: Decompose::default(),
            no_subsumption: false,
            reductions: true,
            evidence: false,
            certify: false,
            eager_threads: false,
            eager_local_time: false,
            cancel: Cancel::default(),
        }
    }
}

impl Options {
    pub(crate) fn for_searches(&self) -> horolog_timed::Options {
        let threads = self
            .threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZero::get);
        let mut reach = ReachOptions { threads, order: self.search, ..ReachOptions::default() };
        let mut emptiness = EmptinessOptions {
            threads,
            algorithm: self.emptiness,
            subsumption: !self.no_subsumption,
            ..EmptinessOptions::default()
        };
        if self.eager_threads {
            (reach.solo_states, emptiness.solo_states) = (0, 0);
        }
        let Self { zeno, divergence, decompose, reductions, .. } = *self;
        let evidence = self.evidence || self.certify;
        horolog_timed::Options {
            reach,
            emptiness,
            zeno,
            divergence,
            decompose,
            evidence,
            reductions,
            eager_local_time: self.eager_local_time,
        }
    }
}

/// A handle that ends a check. Its clones all end the same checks.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes the open queries `unknown`, now and in later checks with this handle.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

//! The link between a running search and whoever watches it: a stop signal and counters.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

/// A thread reports its visits so many at a time.
pub(crate) const REPORT_EVERY: u64 = 256;

/// Why a search had to give up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// The time is up.
    #[error("the time limit was reached")]
    Time,
    /// The memory is used up.
    #[error("the memory limit was reached")]
    Memory,
    /// The user asked to stop.
    #[error("interrupted")]
    Cancelled,
    /// There are more states than ids for them.
    #[error("the state space is too large to number")]
    Capacity,
    /// Whoever started the search has ended it, and goes on in another way.
    #[error("the search was abandoned")]
    Abandoned,
}

/// How much work a search did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// States whose successors were computed.
    pub visited: u64,
    /// States held at the end.
    pub stored: u64,
}

impl std::ops::AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.visited += other.visited;
        self.stored += other.stored;
    }
}

/// Shared by a search and its watcher. The watcher measures time and memory and calls
/// [`stop`](Self::stop); long computations call [`check`](Self::check) every millisecond or so.
#[derive(Debug, Default)]
pub struct Budget {
    stopped: OnceLock<Limit>,
    /// Apart from the signal, which every thread reads all the time.
    visited: CachePadded<AtomicU64>,
}

impl Budget {
    /// Ends all work under this budget. The first reason stands.
    pub fn stop(&self, reason: Limit) {
        self.stopped.get_or_init(|| reason);
    }

    /// An error once the work has to end. It costs one load.
    #[inline]
    pub fn check(&self) -> Result<(), Limit> {
        self.stopped.get().map_or(Ok(()), |&reason| Err(reason))
    }

    /// Reports progress. Threads share the counter, so they report in batches.
    pub fn add_visited(&self, states: u64) {
        self.visited.fetch_add(states, Relaxed);
    }

    /// The states visited so far, by all searches under this budget.
    pub fn visited(&self) -> u64 {
        self.visited.load(Relaxed)
    }
}

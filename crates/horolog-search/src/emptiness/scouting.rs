//! Ever longer cycle searches beside a reachability search, which finds no cycle until its end.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::couvreur::Couvreur;
use super::seeding::{Attempt, Plan, attempt};
use super::{Language, Problem};
use crate::{
    Dictionary, Explorer, Halt, Name, Order, ReachOptions, State, StateSpace, Stats, Successors,
};

/// Each scout may visit so many times the states of the last, ...
const GROWTH: u64 = 4;
/// ... and sets out once reachability has visited so many times more.
const SHARE: u64 = 40;
/// A thread counts so many visits at a time.
const BATCH: u64 = 64;

/// The space, with an explorer that now and then sends a scout, and says stop on its answer.
pub(super) struct Scouted<'a> {
    problem: Problem<'a>,
    visited: AtomicU64,
    /// The next scout's.
    allowance: AtomicU64,
    pub answer: OnceLock<Language>,
    /// The states that scouts have visited.
    pub effort: AtomicU64,
}

impl<'a> Scouted<'a> {
    /// A search with this `allowance` has found nothing.
    pub fn new(problem: Problem<'a>, allowance: u64) -> Self {
        let allowance = allowance.saturating_mul(GROWTH).into();
        Self { problem, visited: 0.into(), allowance, answer: OnceLock::new(), effort: 0.into() }
    }

    /// Counts a batch of visits, and sends a scout if one is due.
    fn count_batch(&self) -> Result<(), Halt> {
        let visited = self.visited.fetch_add(BATCH, Relaxed) + BATCH;
        let due =
            |allowance| (1..=visited / SHARE).contains(&allowance).then(|| allowance * GROWTH);
        let Ok(allowance) = self.allowance.fetch_update(Relaxed, Relaxed, due) else {
            return Ok(());
        };
        let (plan, mut stats) =
            (Plan { defers: true, allowance, reach: ReachOptions::default() }, Stats::default());
        let outcome = attempt(self.problem, &mut Couvreur::new(self.problem), plan, &mut stats);
        self.effort.fetch_add(stats.visited, Relaxed);
        let Attempt::Done(Some(language)) = outcome else { return Ok(()) };
        self.answer.get_or_init(|| language);
        Err(Halt::Stop)
    }
}

impl StateSpace for Scouted<'_> {
    fn key_words(&self) -> usize {
        self.problem.space.key_words()
    }

    fn order(&self) -> &dyn Order {
        self.problem.space.order()
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(Counting { scouted: self, explorer: self.problem.space.explorer(), visited: 0 })
    }

    fn dictionary(&self) -> Option<&Dictionary> {
        self.problem.space.dictionary()
    }

    fn is_transient(&self, key: &[u64]) -> bool {
        self.problem.space.is_transient(key)
    }
}

struct Counting<'s, 'a> {
    scouted: &'s Scouted<'a>,
    explorer: Box<dyn Explorer + 'a>,
    visited: u64,
}

impl Explorer for Counting<'_, '_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.explorer.initial(out)
    }

    fn expand(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        self.visited += 1;
        if self.visited.is_multiple_of(BATCH) {
            self.scouted.count_batch()?;
        }
        self.explorer.expand(state, name, out)
    }
}

//! A reachability search over the transient states, which starts a cycle search at each other one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::lasso::{Witness, conclude};
use super::{Fence, Finding, Language, Problem};
use crate::{
    Dictionary, End, Explorer, Halt, Limit, Name, Order, ReachOptions, State, StateSpace, Stats,
    Successors, reach,
};

/// A search on one thread that remembers the dead states from one seed to the next.
pub(super) trait CycleSearch: Witness + Send {
    /// Looks for an accepting cycle that `seed` leads to without crossing the fence.
    fn search(
        &mut self,
        explorer: &mut dyn Explorer,
        seed: State<'_>,
        fence: Fence<'_>,
        scratch: &mut (Vec<u64>, Successors),
    ) -> Result<(), Finding>;

    /// The work done so far.
    fn stats(&self) -> Stats;
}

/// How to treat transient states, and when to give up.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Whether transient states are left to the reachability search. If not, the attempt ends at
    /// the first state to which subsumption would apply.
    pub defers: bool,
    /// The most states for a thread to visit.
    pub allowance: u64,
    /// How to search the transient states. One thread at a time runs the cycle search.
    pub reach: ReachOptions,
}

/// How an attempt ended.
pub(super) enum Attempt {
    /// As [`conclude`] says.
    Done(Option<Language>),
    MetExtent,
    Spent,
}

struct Seeding<'a> {
    problem: Problem<'a>,
    plan: Plan,
    search: Mutex<(&'a mut dyn CycleSearch, Option<Finding>)>,
    visited: AtomicU64,
    met_extent: AtomicBool,
    is_spent: AtomicBool,
    /// Whether a cycle search has met a transient state. From then on the reachability search has
    /// to go on behind the seeds.
    leaks: AtomicBool,
}

/// Searches from the initial states.
pub(super) fn attempt<'a>(
    problem: Problem<'a>,
    search: &'a mut dyn CycleSearch,
    plan: Plan,
    stats: &mut Stats,
) -> Attempt {
    let search = Mutex::new((search, None));
    let (met_extent, leaks) = (false.into(), false.into());
    let seeding = Seeding {
        problem,
        plan,
        search,
        visited: 0.into(),
        met_extent,
        leaks,
        is_spent: false.into(),
    };
    let reached = reach(&seeding, &plan.reach, problem.budget);
    let (search, finding) = seeding.search.into_inner().expect("a panic would have come through");
    let visited = seeding.visited.into_inner();
    stats.visited += visited;
    stats.stored = search.stats().stored + if plan.defers { reached.stats.stored } else { 0 };
    Attempt::Done(match (reached.end, finding) {
        _ if seeding.met_extent.into_inner() => return Attempt::MetExtent,
        _ if seeding.is_spent.into_inner() => return Attempt::Spent,
        (End::Stopped(path), Some(finding)) => conclude(problem, path, finding, search),
        (end, _) => Some(end.into()),
    })
}

impl StateSpace for Seeding<'_> {
    fn key_words(&self) -> usize {
        self.problem.space.key_words()
    }

    fn order(&self) -> &dyn Order {
        self.problem.space.order()
    }

    fn dictionary(&self) -> Option<&Dictionary> {
        self.problem.space.dictionary()
    }

    fn has_extents(&self) -> bool {
        self.problem.space.has_extents()
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(Seeder {
            metered: Metered {
                seeding: self,
                explorer: self.problem.space.explorer(),
                visited: 0,
                weight: 0,
            },
            scratch: (Vec::new(), Successors::new(self.key_words())),
        })
    }
}

/// Counts the visits, and ends the attempt as its plan says.
struct Metered<'s, 'a> {
    seeding: &'s Seeding<'a>,
    explorer: Box<dyn Explorer + 'a>,
    visited: u64,
    /// The visits again, where a state with a very long extent counts as several.
    weight: u64,
}

impl Drop for Metered<'_, '_> {
    fn drop(&mut self) {
        self.seeding.visited.fetch_add(self.visited, Relaxed);
    }
}

impl Explorer for Metered<'_, '_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.explorer.initial(out)
    }

    fn expand(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        let Seeding { problem, plan, met_extent, is_spent, .. } = self.seeding;
        if !state.extent.is_empty() && !plan.defers && problem.subsumption {
            met_extent.store(true, Relaxed);
            return Err(Limit::Abandoned.into());
        }
        self.visited += 1;
        self.weight += 1 + state.extent.len() as u64 / 256;
        if self.weight > plan.allowance {
            is_spent.store(true, Relaxed);
            return Err(Limit::Abandoned.into());
        }
        self.explorer.expand(state, name, out)
    }
}

struct Seeder<'s, 'a> {
    metered: Metered<'s, 'a>,
    scratch: (Vec<u64>, Successors),
}

impl Explorer for Seeder<'_, '_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.metered.initial(out)
    }

    fn expand(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        let Seeding { problem, plan, search, leaks, .. } = self.metered.seeding;
        if !(plan.defers && problem.space.is_transient(state.key)) {
            let transient = |state: State<'_>| {
                let transient = problem.space.is_transient(state.key);
                leaks.store(leaks.load(Relaxed) | transient, Relaxed);
                transient
            };
            let fence: Fence<'_> = if plan.defers { Some(&transient) } else { None };
            let (search, finding) = &mut *search.lock().expect("no thread has panicked");
            if finding.is_some() {
                // The thread that has found it ends the search.
                return Ok(());
            }
            *finding = search.search(&mut self.metered, state, fence, &mut self.scratch).err();
            if finding.is_some() {
                return Err(Halt::Stop);
            } else if !leaks.load(Relaxed) {
                return Ok(());
            }
        }
        self.metered.expand(state, name, out)
    }
}

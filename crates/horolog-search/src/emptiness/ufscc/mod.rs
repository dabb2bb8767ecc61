//! Bloemen's multi-core search, for conditions without `Fin` (Bloemen, Laarman and van de Pol,
//! "Multi-core on-the-fly SCC decomposition", 2016).
//!
//! Each worker runs a path-based search in its own order, and unites the sets on the cycles that it
//! finds. It leaves a set only when that is dead, and until then helps with its unfinished states.

mod union_find;
mod worker;

use std::collections::HashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

use self::union_find::{MAX_WORKERS, Sets};
use self::worker::Worker;
use super::lasso::{Region, Witness, conclude};
use super::{Finding, Language, Problem};
use crate::reach::Maximal;
use crate::store::{SharedId, SharedStates};
use crate::threads::in_parallel;
use crate::{Path, State, Stats, Successors};

/// Searches the whole space. `None` as in [`conclude`].
pub(super) fn from_initial(
    problem: Problem<'_>,
    threads: usize,
    stats: &mut Stats,
) -> Option<Language> {
    let mut initial = Successors::new(problem.space.key_words());
    match Finding::of(problem.space.explorer().initial(&mut initial)) {
        Ok(()) => {}
        Err(Finding::Limit(limit)) => return Some(Language::Limit(limit)),
        Err(_) => return Some(Language::Stopped(Path::new())),
    }
    stats.stored = 0;
    let state = &|seed| initial.get(seed as usize).state;
    let seeds = Seeds { count: initial.len(), state, fenced: false };
    run(problem, &seeds, |seed| vec![seed], threads, stats)
}

/// Searches the states that are not transient, once reachability has exhausted the space.
pub(super) fn from_maximal(
    problem: Problem<'_>,
    maximal: &Maximal<'_>,
    threads: usize,
    stats: &mut Stats,
) -> Option<Language> {
    let seeds = Seeds { count: maximal.len(), state: &|seed| maximal.state(seed), fenced: true };
    run(problem, &seeds, |seed| maximal.path(seed), threads, stats)
}

struct Seeds<'a> {
    count: usize,
    state: &'a (dyn Fn(u32) -> State<'a> + Sync),
    /// Whether transient states are left out.
    fenced: bool,
}

/// A finding, its seed, and a state of each set from there to the finding.
type Report = (Finding, u32, Vec<SharedId>);

fn run(
    problem: Problem<'_>,
    seeds: &Seeds<'_>,
    path: impl Fn(u32) -> Path,
    threads: usize,
    stats: &mut Stats,
) -> Option<Language> {
    let sets = &match SharedStates::new(problem.space.key_words(), problem.order()) {
        Ok(states) => Sets { states },
        Err(limit) => return Some(Language::Limit(limit)),
    };
    let (report, next) = (CachePadded::new(OnceLock::new()), AtomicUsize::new(0));
    let threads = threads.clamp(1, MAX_WORKERS);
    let shares = in_parallel(threads, |index| {
        let mut worker = Worker::new(problem, sets, &report, index, seeds.fenced);
        // Each seed goes to one worker. The last few go to all, who then share the work.
        let common = seeds.count.saturating_sub(threads);
        let own = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for seed in own.take_while(|&seed| seed < common).chain(common..seeds.count) {
            if let Err(finding) = worker.search((seeds.state)(seed as u32)) {
                report.get_or_init(|| (finding, seed as u32, worker.stack()));
                break;
            }
        }
        worker.stats()
    });
    shares.into_iter().for_each(|share| *stats += share);
    let Some((finding, seed, stack)) = report.into_inner().into_inner() else {
        return Some(Language::Empty);
    };
    let root = |&state: &SharedId| sets.root(state);
    let trace = Trace { sets, top: stack.last().map(root), all: stack.iter().map(root).collect() };
    conclude(problem, path(seed), finding, &trace)
}

/// The roots of the sets on the stack of the worker with the finding.
struct Trace<'s, 'a> {
    sets: &'s Sets<'a>,
    all: HashSet<SharedId>,
    top: Option<SharedId>,
}

impl Witness for Trace<'_, '_> {
    fn below(&self, state: State<'_>, region: Region) -> Option<Vec<u64>> {
        self.sets.states.below(state, |id| match region {
            Region::Approach => self.all.contains(&self.sets.root(id)),
            Region::Component => self.top == Some(self.sets.root(id)),
        })
    }
}

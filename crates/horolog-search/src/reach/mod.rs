//! Reachability with subsumption, on one thread or on many.

mod batch;
mod dives;
mod maximal;
mod parallel;
mod partition;
mod trail;
mod waiting;

use std::time::{Duration, Instant};

use self::batch::Batch;
pub(crate) use self::maximal::Maximal;
use self::partition::{Brood, Interruption, Partition};
use self::trail::Trail;
use crate::budget::REPORT_EVERY;
use crate::{Budget, Limit, Path, StateSpace, Stats};

/// The most threads that a search uses.
pub(crate) const MAX_THREADS: usize = 255;

/// Which waiting state is expanded next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchOrder {
    /// Breadth-first, until that wastes work. Then states that nothing can cover go first, and
    /// next those that cover an expanded one, so that their successors overtake those of the smaller
    /// state (after Herbreteau and Tran, "Improving search order for reachability testing in timed
    /// automata").
    #[default]
    Auto,
    /// The oldest.
    BreadthFirst,
    /// The newest.
    DepthFirst,
}

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct ReachOptions {
    /// The threads to use once the space has shown itself to be large.
    pub threads: usize,
    /// The search order.
    pub order: SearchOrder,
    /// How many states one thread visits before the others join it. With 0 they start at once.
    pub solo_states: u64,
    /// Whether the automatic order also dives for goals that lie deep.
    pub dives: bool,
}

impl Default for ReachOptions {
    fn default() -> Self {
        Self { threads: 1, order: SearchOrder::Auto, solo_states: 10_000, dives: true }
    }
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// Every reachable state is covered by an expanded one.
    Exhausted,
    /// The explorer said [`Halt::Stop`](crate::Halt::Stop) at the end of this path.
    Stopped(Path),
    /// A limit was reached.
    Limit(Limit),
}

/// The result of [`reach`].
#[derive(Clone, Debug)]
pub struct Reached {
    /// How the search ended.
    pub end: End,
    /// The paths to the states where the explorer said [`Halt::Noted`](crate::Halt::Noted); with
    /// several threads, also to any further states where it said stop.
    pub noted: Vec<Path>,
    /// The work done.
    pub stats: Stats,
}

/// Expands states until none is left uncovered, the explorer says stop, or the budget is spent.
pub fn reach(space: &dyn StateSpace, options: &ReachOptions, budget: &Budget) -> Reached {
    let (partitions, result) = explore(space, options, budget);
    report(&partitions, result)
}

/// As [`reach`]. If that exhausts the space, `visit` then gets every maximal state, with its
/// extent's name if that has one.
pub fn reach_listing(
    space: &dyn StateSpace,
    options: &ReachOptions,
    budget: &Budget,
    visit: &mut dyn FnMut(crate::State<'_>, Option<crate::Name>),
) -> Reached {
    let (partitions, result) = explore(space, options, budget);
    for Partition { states, .. } in partitions.iter().filter(|_| result.is_ok()) {
        states.iter().for_each(|stored| visit(states.state(&stored), stored.extent.name()));
    }
    report(&partitions, result)
}

fn report(partitions: &[Partition<'_>], result: Result<(), Interruption>) -> Reached {
    let trails: Vec<&Trail> = partitions.iter().map(|partition| &partition.trail).collect();
    let noted = partitions.iter().flat_map(|partition| &partition.noted);
    Reached {
        end: match result {
            Ok(()) => End::Exhausted,
            Err(Interruption::Stop(node)) => End::Stopped(Trail::path(&trails, node)),
            Err(Interruption::Limit(limit)) => End::Limit(limit),
        },
        noted: noted.map(|&node| Trail::path(&trails, node)).collect(),
        stats: Stats {
            visited: partitions.iter().map(|partition| partition.visited).sum(),
            stored: partitions.iter().map(|partition| partition.states.len()).sum(),
        },
    }
}

/// The partitions that a search leaves. The first is that of the single thread that starts it; if
/// there are more, they have taken over its states.
fn explore<'a>(
    space: &'a dyn StateSpace,
    options: &ReachOptions,
    budget: &Budget,
) -> (Vec<Partition<'a>>, Result<(), Interruption>) {
    let mut first = Partition::new(0, space, options.order, options.dives);
    let result = solo(&mut first, space, options, budget);
    budget.add_visited(first.visited % REPORT_EVERY);
    if result.is_err() || first.waiting.len() == 0 {
        return (vec![first], result);
    }
    parallel::take_over(first, space, options, budget)
}

/// Threads would only wait for each other on fewer waiting states than this.
const WIDE: usize = 128;
/// A model with slow steps is not small just because it has few states.
const SOLO_TIME: Duration = Duration::from_millis(250);

/// Searches on this thread, until the end or until more threads are worth their start.
fn solo(
    partition: &mut Partition<'_>,
    space: &dyn StateSpace,
    options: &ReachOptions,
    budget: &Budget,
) -> Result<(), Interruption> {
    let start = Instant::now();
    let mut explorer = space.explorer();
    let (mut brood, mut batches) = (Brood::new(space), [Batch::new(space.key_words())]);
    partition.start(&mut *explorer, &mut brood)?;
    brood.for_each(space.key_words(), |offer| batches[0].push(offer));
    partition.offer_all(&mut batches[0])?;
    if options.threads > 1 && options.solo_states == 0 {
        return Ok(());
    }
    let mut reported = 0;
    while partition.waiting.len() > 0 {
        budget.check()?;
        partition.expand_some(&mut *explorer, &mut brood, (&mut batches, 0))?;
        partition.offer_all(&mut batches[0])?;
        if partition.visited >= reported + REPORT_EVERY {
            budget.add_visited(REPORT_EVERY);
            reported += REPORT_EVERY;
            let large = partition.visited >= options.solo_states || start.elapsed() > SOLO_TIME;
            if options.threads > 1 && large && partition.waiting.len() >= WIDE {
                break;
            }
        }
    }
    Ok(())
}

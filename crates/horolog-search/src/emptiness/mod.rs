//! Whether a space has an accepting cycle, and which.

mod acceptance;
mod couvreur;
mod covering;
mod emerson_lei;
mod exact;
mod graph;
mod lasso;
mod nested;
mod numbering;
mod problem;
mod scouting;
mod seeding;
mod ufscc;
mod walk;

use std::sync::atomic::Ordering::Relaxed;

pub use self::acceptance::Acceptance;
use self::couvreur::Couvreur;
use self::exact::Exact;
use self::nested::Nested;
pub use self::numbering::rising_numbers;
use self::problem::{Fence, Finding, Problem, shuffled};
use self::scouting::Scouted;
use self::seeding::{Attempt, CycleSearch, Plan, attempt};
use crate::reach::Maximal;
use crate::{Budget, End, Limit, Path, ReachOptions, SearchOrder, StateSpace, Stats, Successors};

/// Which algorithm looks for cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emptiness {
    /// A short run of Couvreur's search, and then whatever suits the space.
    #[default]
    Auto,
    /// Couvreur's search for strongly connected components, on one thread.
    Couvreur,
    /// Nested depth-first search, on one thread. `Fin` conditions go to Couvreur's search.
    NestedDfs,
    /// Bloemen's search, in which threads share partial components. `Fin` conditions go to
    /// Couvreur's search. It takes over after `solo_states`, as other threads do elsewhere.
    Ufscc,
}

/// How to look for cycles.
#[derive(Clone, Copy, Debug)]
pub struct EmptinessOptions {
    /// The algorithm.
    pub algorithm: Emptiness,
    /// The most threads to use.
    pub threads: usize,
    /// Whether states are compared by the space's order, or by equality only.
    pub subsumption: bool,
    /// How many states one thread visits before other threads or algorithms take over.
    pub solo_states: u64,
    /// Says that most states that are not transient lead to an accepting cycle, so that to reach
    /// one is nearly all the work.
    pub terminal: bool,
}

impl Default for EmptinessOptions {
    fn default() -> Self {
        Self {
            algorithm: Emptiness::Auto,
            threads: 1,
            subsumption: true,
            solo_states: 5_000,
            terminal: false,
        }
    }
}

/// A condition that every infinite path of a space meets, though a path through covering states
/// need not. So it tells some cycles that subsumption has closed from real ones.
#[derive(Clone, Copy)]
pub struct Law<'a> {
    /// The same space with further colours.
    pub space: &'a dyn StateSpace,
    /// The condition, on those colours.
    pub condition: &'a Acceptance,
}

/// An accepting run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lasso {
    /// The way to the cycle.
    pub stem: Path,
    /// Successor indices, at least one, that lead from the end of the stem to exactly that state.
    pub cycle: Vec<u32>,
}

/// What [`emptiness`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Language {
    /// No reachable cycle accepts.
    Empty,
    /// This one does.
    Accepts(Lasso),
    /// The explorer said [`Halt::Stop`](crate::Halt::Stop) at the end of this path.
    Stopped(Path),
    /// A limit was reached.
    Limit(Limit),
}

impl From<End> for Language {
    fn from(end: End) -> Self {
        match end {
            End::Exhausted => Self::Empty,
            End::Stopped(path) => Self::Stopped(path),
            End::Limit(limit) => Self::Limit(limit),
        }
    }
}

/// Looks for a reachable cycle whose colours meet the acceptance condition. A `law` may spare
/// it some work, and does not change the answer.
///
/// # Panics
///
/// If the space's explorer gives different successors for the same state.
pub fn emptiness(
    space: &dyn StateSpace,
    acceptance: &Acceptance,
    law: Option<Law<'_>>,
    options: &EmptinessOptions,
    budget: &Budget,
) -> (Language, Stats) {
    let acceptance = &acceptance.restrict(!0, 0);
    let mut stats = Stats::default();
    let mut run = |space: &dyn StateSpace, subsumption| {
        decide(Problem { space, acceptance, subsumption, budget }, law, options, &mut stats)
    };
    let language = options.subsumption.then(|| run(space, true)).flatten();
    // Among equal states every finding can be retraced.
    let language = language.or_else(|| run(&Exact(space), false));
    (language.expect("a state has the same successors every time"), stats)
}

/// `None` if there is a finding that could not be retraced.
fn decide(
    problem: Problem<'_>,
    law: Option<Law<'_>>,
    options: &EmptinessOptions,
    stats: &mut Stats,
) -> Option<Language> {
    use Emptiness::{Auto, NestedDfs, Ufscc};
    let EmptinessOptions { algorithm, threads, solo_states, terminal, .. } = *options;
    let monotone = problem.acceptance.fins() == 0;
    let shares = monotone && (algorithm == Ufscc || (algorithm == Auto && threads > 1));
    // Without extents a depth-first search loses nothing by taking transient states as they come.
    let mut defers = false;
    loop {
        let hands_over = shares || (algorithm == Auto && (defers || terminal));
        let allowance = if hands_over { solo_states } else { u64::MAX };
        let plan = Plan { defers, allowance, reach: ReachOptions::default() };
        let search: &mut dyn CycleSearch = match algorithm {
            NestedDfs if monotone => &mut Nested::new(problem),
            _ => &mut Couvreur::new(problem),
        };
        match attempt(problem, search, plan, stats) {
            Attempt::Done(language) => return language,
            Attempt::MetExtent => defers = true,
            Attempt::Spent => break,
        }
    }
    let options = ReachOptions { threads, order: SearchOrder::Auto, solo_states, dives: false };
    if algorithm == Auto && terminal {
        let plan = Plan {
            defers: true,
            allowance: u64::MAX,
            reach: ReachOptions { dives: true, ..options },
        };
        let Attempt::Done(language) = attempt(problem, &mut Couvreur::new(problem), plan, stats)
        else {
            unreachable!("this plan has no early end")
        };
        return language;
    }
    if !defers || (algorithm == Ufscc && !starts_transient(problem.space)) {
        return ufscc::from_initial(problem, threads, stats);
    }
    let scouted = Scouted::new(problem, solo_states);
    let (reached, maximal) = Maximal::explore(&scouted, &options, problem.budget);
    let visited = stats.visited + reached.stats.visited + scouted.effort.load(Relaxed);
    *stats = Stats { visited, ..reached.stats };
    if let Some(answer) = scouted.answer.get() {
        return Some(answer.clone());
    }
    match (reached.end, algorithm) {
        (End::Exhausted, Ufscc) => ufscc::from_maximal(problem, &maximal, threads, stats),
        (End::Exhausted, _) => covering::check(problem, law, &maximal, &options, stats),
        (end, _) => Some(end.into()),
    }
}

fn starts_transient(space: &dyn StateSpace) -> bool {
    let mut initial = Successors::new(space.key_words());
    space.explorer().initial(&mut initial).is_ok()
        && initial.iter().any(|first| space.is_transient(first.state.key))
}

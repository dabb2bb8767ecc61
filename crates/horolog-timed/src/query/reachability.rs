//! Which goals share their reachability searches, and what becomes of each.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::goals::{Goal, Goals};
use super::reducing::Objections;
use super::value_set::ValueSet;
use super::{Checker, Cost, Finding};
use crate::analysis::clock_bounds::Demand;
use crate::analysis::needs::Needs;
use crate::certificate::Cover;
use crate::run::Run;

/// What became of a goal.
pub(super) enum Outcome {
    /// A run to a state of the goal.
    Reached(Box<Run>),
    /// The search is over: for a witness, there is none.
    Collected {
        values: ValueSet,
        /// See [`Progress::idles_from`](super::goals::Progress::idles_from).
        idles_from: i64,
        /// Stopwatches may have added values.
        approximate: bool,
        /// The stored states, if they are wanted as evidence.
        cover: Option<Arc<Cover>>,
    },
    Failed(Finding),
}

/// Goals share a search if they refine the zones in the same way. The cheapest sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Refinement {
    /// The clocks that are kept where, or beyond where, the model would not keep them.
    heavy: Vec<u16>,
    exact: bool,
    reads_clocks: bool,
}

impl Refinement {
    fn of(demand: &Demand, constants: &Needs) -> Self {
        let mut heavy = Vec::new();
        for (anchor, needs) in &demand.needs {
            let beyond = |clock, bounds: &horolog_zone::ClockBounds| {
                let known = constants.bounds.get(clock).map_or(-1, |known| known.largest());
                anchor.is_none() || bounds.largest() > known
            };
            heavy.extend(
                needs
                    .bounds
                    .iter()
                    .filter(|(clock, bounds)| beyond(*clock, bounds))
                    .map(|(&clock, _)| clock),
            );
            heavy.extend(needs.cuts.iter().flat_map(|cut| [cut.left, cut.right]));
        }
        heavy.sort_unstable();
        heavy.dedup();
        let exact = demand.exact && !(constants.bounds.is_empty() && constants.cuts.is_empty());
        Self { heavy, exact, reads_clocks: !exact && !demand.needs.is_empty() }
    }
}

impl Checker<'_> {
    /// Settles every goal, and reports each with its index as soon as its search is over.
    pub(super) fn pursue(&self, goals: &[Goal], report: &mut dyn FnMut(usize, Outcome, Cost)) {
        let constants = self.program.clock_facts.constants();
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (index, goal) in goals.iter().enumerate() {
            groups.entry(Refinement::of(&goal.demand, &constants)).or_default().push(index);
        }
        for mut open in groups.into_values() {
            let (mut cost, mut objections) = (Cost::default(), Objections::default());
            while !open.is_empty() {
                let mode = Goals::new(open.iter().map(|&index| &goals[index]));
                let mut outcomes = self.round(&mode, &mut objections, &mut cost).into_iter();
                open.retain(|&index| {
                    outcomes.next().flatten().map(|outcome| report(index, outcome, cost)).is_none()
                });
            }
        }
    }
}

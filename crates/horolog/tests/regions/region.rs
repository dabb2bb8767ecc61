//! The region graph, with one concrete state standing for each region.

use std::collections::HashMap;

use crate::model::*;
use crate::semantics::{Descent, Move, Semantics, State, UNCHANGED};

/// The ticks per time unit of a representative: an even number for each rank of a fraction, and an
/// odd one just after it.
pub const UNIT: i64 = 2 * (MAX_CLOCKS as i64 + 2);
/// The clock that wraps at 1, so that time diverges exactly if it wraps again and again.
const TICK: usize = MAX_CLOCKS;
/// Larger graphs are not built.
const MAX_NODES: usize = 30_000;

/// How finely valuations are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Precision {
    /// Values of a clock above its ceiling are alike. With diagonals, all ceilings are equal.
    pub ceilings: [i64; MAX_CLOCKS],
    /// Whether differences of clocks are kept too.
    pub diagonal: bool,
    /// Whether the tick clock runs.
    pub ticks: bool,
}

pub struct Node {
    pub state: State,
    /// No step is possible, now or later.
    pub deadlock: bool,
    /// Neither a step nor time leads out of the region.
    pub time_lock: bool,
    /// Time may pass for ever without changing anything.
    pub idles: bool,
    /// Some step ends in a run-time error.
    pub fails: bool,
}

pub struct Arc {
    pub from: usize,
    pub to: usize,
    pub is_step: bool,
    /// Time diverges on a run exactly if it takes such arcs again and again.
    pub ticks: bool,
    pub descent: Descent,
}

/// The region graph, or the part of it that one run passes.
pub struct Graph<'a> {
    pub semantics: Semantics<'a>,
    /// The initial nodes come first.
    pub initial: usize,
    pub nodes: Vec<Node>,
    pub arcs: Vec<Arc>,
}

#[derive(Clone, Copy)]
pub struct Regions<'a> {
    pub semantics: Semantics<'a>,
    pub precision: Precision,
}

impl Precision {
    /// Enough for a network and a query, without the tick clock.
    pub fn of(network: &Network, query: &Query) -> Self {
        let comparisons = network.comparisons(query);
        let diagonal = comparisons.iter().any(|comparison| comparison.right.is_some());
        let largest = comparisons.iter().map(|comparison| comparison.bound.magnitude()).max();
        // After `x = k`, the test `y - x < c` is one of `y` against `k + c`.
        let offsets = network.clock_writes().map(|(_, offset)| offset.magnitude());
        let ceiling = largest.unwrap_or(0) + offsets.filter(|_| diagonal).max().unwrap_or(0);
        Self { ceilings: [ceiling; MAX_CLOCKS], diagonal, ticks: false }
    }
}

impl<'a> Regions<'a> {
    /// The state in [`UNIT`]s that stands for this one. The two are bisimilar.
    pub fn representative(&self, mut state: State) -> State {
        let Semantics { network, unit } = self.semantics;
        let Precision { ceilings, diagonal, ticks } = self.precision;
        let mut order: Vec<usize> = (0..network.clocks).collect();
        order.sort_by_key(|&clock| state.clocks[clock]);
        let (mut clocks, mut below, mut new_below) = ([0; MAX_CLOCKS + 1], 0, 0);
        for clock in order {
            let (value, ceiling) = (state.clocks[clock], ceilings[clock] * unit);
            let gap = value - below;
            clocks[clock] = new_below + if gap > ceiling { ceiling + unit } else { gap };
            if diagonal {
                (below, new_below) = (value, clocks[clock]);
            }
        }
        clocks[TICK] = if ticks { state.clocks[TICK] % unit } else { 0 };
        let mut fractions: Vec<i64> = clocks.iter().map(|value| value % unit).chain([0]).collect();
        fractions.sort_unstable();
        fractions.dedup();
        state.clocks = clocks.map(|value| {
            value / unit * UNIT + 2 * fractions.partition_point(|&less| less < value % unit) as i64
        });
        state
    }

    /// The delay into the next region, if there is one. On a border, all clocks must be even.
    pub fn next_border(&self, state: &State) -> Option<i64> {
        let Semantics { network, unit } = self.semantics;
        (0..network.clocks)
            .filter(|&clock| state.clocks[clock] <= self.precision.ceilings[clock] * unit)
            .chain(self.precision.ticks.then_some(TICK))
            .map(|clock| state.clocks[clock] % unit)
            .map(|fraction| if fraction == 0 { 1 } else { unit - fraction })
            .min()
    }

    /// A state in the next region that time may reach; in the last region, a later one of it.
    pub fn later(&self, state: &State) -> Option<State> {
        if self.semantics.is_urgent(state) {
            return None;
        }
        let may_skip = !self.semantics.is_valid(state);
        let mut later = *state;
        loop {
            later = later.after(self.next_border(&later).unwrap_or(self.semantics.unit));
            if self.semantics.is_valid(&later) {
                return Some(later);
            }
            // Munta's initial state may break an invariant, and wait until that holds.
            if !may_skip || self.is_last(&later) {
                return None;
            }
        }
    }

    fn is_last(&self, state: &State) -> bool {
        self.without_ticks().next_border(state).is_none()
    }

    fn without_ticks(mut self) -> Self {
        self.precision.ticks = false;
        self
    }

    pub fn node(&self, state: State) -> Node {
        let plain = self.without_ticks();
        let steps = self.semantics.steps(&state);
        let later = plain.later(&state);
        let future = std::iter::successors(later, |state| {
            if plain.is_last(state) { None } else { plain.later(state) }
        });
        Node {
            state,
            deadlock: steps.is_empty()
                && future.into_iter().all(|at| self.semantics.steps(&at).is_empty()),
            time_lock: steps.is_empty() && later.is_none(),
            idles: later.is_some() && plain.is_last(&state),
            fails: steps.iter().any(|step| step.target.is_none()),
        }
    }
}

impl<'a> Graph<'a> {
    /// All that is reachable, unless that is too much.
    pub fn explore(network: &'a Network, precision: Precision) -> Option<Self> {
        let starts = Semantics { network, unit: UNIT }.initial_states();
        Self::explore_guided(network, precision, &starts, |_, _| Some(0))
    }

    /// The product with an automaton that starts in 0, reads the moves of each step, and may refuse.
    pub fn explore_guided(
        network: &'a Network,
        precision: Precision,
        starts: &[State],
        guide: impl Fn(usize, &[Move]) -> Option<usize>,
    ) -> Option<Self> {
        let semantics = Semantics { network, unit: UNIT };
        let regions = Regions { semantics, precision };
        let mut states: Vec<(State, usize)> = starts.iter().map(|&state| (state, 0)).collect();
        let mut numbers: HashMap<_, usize> = states.iter().copied().zip(0..).collect();
        let mut graph = Self { semantics, initial: states.len(), nodes: vec![], arcs: vec![] };
        while let Some(&(state, place)) = states.get(graph.nodes.len()) {
            let from = graph.nodes.len();
            let steps = (semantics.steps(&state).into_iter())
                .filter_map(|step| Some((step.target?, guide(place, &step.moves)?, true)));
            let delay = regions.later(&state).map(|later| ((later, UNCHANGED), place, false));
            for ((target, descent), place, is_step) in steps.chain(delay) {
                let ticks = precision.ticks && target.clocks[TICK] >= UNIT;
                let target = (regions.representative(target), place);
                let to = *numbers.entry(target).or_insert_with(|| {
                    states.push(target);
                    states.len() - 1
                });
                graph.arcs.push(Arc { from, to, is_step, ticks, descent });
            }
            graph.nodes.push(regions.node(state));
            if states.len() > MAX_NODES {
                return None;
            }
        }
        Some(graph)
    }

    pub fn holds(&self, node: &Node, predicate: &Predicate) -> bool {
        match predicate {
            Predicate::True => true,
            Predicate::At(process, location) => node.state.locations[*process] == *location,
            Predicate::Data(test) => node.state.passes(*test),
            Predicate::Time(comparison) => self.semantics.compares(&node.state, *comparison),
            Predicate::Deadlock => node.deadlock,
            Predicate::Not(inner) => !self.holds(node, inner),
            Predicate::And(parts) => parts.iter().all(|part| self.holds(node, part)),
            Predicate::Or(parts) => parts.iter().any(|part| self.holds(node, part)),
        }
    }

    /// For each node, whether the predicate has this value there.
    pub fn marked(&self, predicate: &Predicate, value: bool) -> Vec<bool> {
        self.nodes.iter().map(|node| self.holds(node, predicate) == value).collect()
    }
}

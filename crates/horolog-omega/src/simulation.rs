//! Merges states that simulate each other, and drops edges that a better one makes needless.

use crate::acceptance::Colours;
use crate::bdd::{Bdd, Bdds};
use crate::cycles::Components;
use crate::error::Result;
use crate::graph::{Arc, Graph};

/// A sweep compares all pairs of edges. Larger automata are left as they are.
const MAX_ARCS: usize = 8000;
const MAX_STATES: usize = 1500;

/// The search for a relation is given up after this many comparisons of edges.
const MAX_COMPARISONS: u64 = 100_000_000;

/// What one step on decision diagrams costs, in such comparisons.
const STEP_COST: u64 = 32;

/// The rules by which one state has to follow the edges of another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Game {
    /// With colours that are at least as good, at every step.
    Direct,
    /// Likewise, but colours do not count where either edge leaves its component, as happens only
    /// finitely often in a run. This shows no more than an inclusion of languages, so it justifies
    /// a change only in favour of a later component, whose language the change cannot affect.
    AcrossComponents,
}

struct Simulation {
    game: Game,
    components: Components,
    inf: Colours,
    fin: Colours,
    states: usize,
    /// Entry `p * states + q` says that `q` simulates `p`.
    relation: Vec<bool>,
}

impl Simulation {
    /// The greatest simulation, if it can be had at a fair price.
    fn of(graph: &Graph, game: Game, bdds: &mut Bdds) -> Result<Option<Self>> {
        let states = graph.arcs.len();
        let components = graph.components();
        let too_large = graph.arc_count() > MAX_ARCS || states > MAX_STATES;
        if too_large || (game != Game::Direct && components.count < 2) {
            return Ok(None);
        }
        let (inf, fin) = graph.acceptance.colours();
        // With successors first, one sweep settles all pairs outside cycles.
        let mut order: Vec<usize> = (0..states).rev().collect();
        order.sort_by_key(|&state| components.of_state[state]);
        let relation = vec![true; states * states];
        let mut simulation = Self { game, components, inf, fin, states, relation };
        let (start, mut comparisons, mut changed) = (bdds.watch.steps(), 0, true);
        while std::mem::take(&mut changed) {
            for &p in &order {
                for &q in &order {
                    if p == q || !simulation.below(p, q) {
                        continue;
                    }
                    bdds.watch.check()?;
                    let followed = graph.arcs[p].iter().all(|arc| {
                        comparisons += graph.arcs[q].len() as u64;
                        simulation.can_follow(p, arc, q, &graph.arcs[q], bdds)
                    });
                    if !followed {
                        simulation.relation[p * states + q] = false;
                        changed = true;
                    }
                }
                if comparisons + STEP_COST * (bdds.watch.steps() - start) > MAX_COMPARISONS {
                    return Ok(None);
                }
            }
        }
        Ok(Some(simulation))
    }

    fn below(&self, p: usize, q: usize) -> bool {
        self.relation[p * self.states + q]
    }

    /// Whether `answer` from `q` is as good as `arc` from `p`, labels aside.
    fn matches(&self, p: usize, arc: &Arc, q: usize, answer: &Arc) -> bool {
        let worse =
            (arc.colours & !answer.colours & self.inf) | (answer.colours & !arc.colours & self.fin);
        self.below(arc.target, answer.target)
            && (worse == 0
                || self.game == Game::AcrossComponents
                    && !(self.components.together(p, arc.target)
                        && self.components.together(q, answer.target)))
    }

    fn can_follow(&self, p: usize, arc: &Arc, q: usize, arcs: &[Arc], bdds: &mut Bdds) -> bool {
        let mut answers = arcs.iter().filter(|answer| self.matches(p, arc, q, answer));
        let sampled = answers.clone().fold(0, |all, answer| all | bdds.sample(answer.label));
        if bdds.sample(arc.label) & !sampled != 0 {
            return false;
        }
        let mut left = arc.label;
        bdds.samples_are_exact()
            || answers.any(|answer| {
                left = bdds.minus(left, answer.label);
                left == Bdd::FALSE
            })
    }

    /// The state that stands in for `state`.
    fn representative(&self, state: usize) -> usize {
        let component = &self.components.of_state;
        (0..self.states)
            .filter(|&other| self.below(state, other) && self.below(other, state))
            .filter(|&other| self.game == Game::Direct || component[other] < component[state])
            .min_by_key(|&other| component[other])
            .unwrap_or(state)
    }
}

impl Graph {
    /// Tells whether anything changed. States that were merged away are left unreachable.
    pub fn reduce(&mut self, game: Game, bdds: &mut Bdds) -> Result<bool> {
        let Some(simulation) = Simulation::of(self, game, bdds)? else { return Ok(false) };
        let stand_in: Vec<usize> =
            (0..self.arcs.len()).map(|state| simulation.representative(state)).collect();
        let mut changed = false;
        for (state, arcs) in self.arcs.iter_mut().enumerate() {
            changed |= stand_in[state] != state;
            // One edge at a time gives way to what is left of the others, so no letter is lost.
            for index in 0..arcs.len() {
                bdds.watch.check()?;
                let mut arc = arcs[index];
                for (_, rival) in arcs.iter().enumerate().filter(|&(other, _)| other != index) {
                    let leaves = !simulation.components.together(state, rival.target);
                    if (game == Game::Direct || leaves)
                        && simulation.matches(state, &arc, state, rival)
                    {
                        arc.label = bdds.minus(arc.label, rival.label);
                    }
                }
                changed |= std::mem::replace(&mut arcs[index], arc) != arc;
            }
            arcs.retain(|arc| arc.label != Bdd::FALSE);
            arcs.iter_mut().for_each(|arc| arc.target = stand_in[arc.target]);
        }
        for index in (0..self.initial.len()).rev() {
            let state = self.initial[index];
            if self.initial.iter().any(|&other| other != state && simulation.below(state, other)) {
                self.initial.remove(index);
                changed = true;
            }
        }
        self.initial.iter_mut().for_each(|state| *state = stand_in[*state]);
        Ok(changed)
    }
}

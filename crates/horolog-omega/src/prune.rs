//! Removes the states and colours that the strongly connected components show to be useless.

use crate::acceptance::{Acceptance, Colour, Colours, first_colours};
use crate::bdd::{Bdd, Bdds};
use crate::error::Result;
use crate::graph::{Arc, Graph};
use crate::resources::Watch;
use crate::strength::{Classification, Strength};

impl Graph {
    /// Keeps the states on accepting runs, numbered breadth first, with one sink for all terminal
    /// components. Only edges in strong components keep their own colours.
    pub fn prune(&mut self, bdds: &mut Bdds) -> Result<()> {
        let classes = Classification::of(self, bdds)?;
        let component = &classes.components.of_state;
        let mut useful: Vec<bool> = classes.classes.iter().map(|c| c.accepting.is_some()).collect();
        let mut order: Vec<usize> = (0..self.arcs.len()).collect();
        order.sort_unstable_by_key(|&state| component[state]);
        for &state in &order {
            useful[component[state]] |=
                self.arcs[state].iter().any(|a| useful[component[a.target]]);
        }

        let terminal = |state| classes.strength(state) == Some(Strength::Terminal);
        let sink = order.into_iter().find(|&state| terminal(state));
        let mut numbers = vec![None; self.arcs.len()];
        let mut number = |state: usize, kept: &mut Vec<usize>| {
            let state = sink.filter(|_| terminal(state)).unwrap_or(state);
            *numbers[state].get_or_insert_with(|| {
                kept.push(state);
                kept.len() - 1
            })
        };
        let mut kept = Vec::new();
        self.initial.retain(|&state| useful[component[state]]);
        self.initial.iter_mut().for_each(|state| *state = number(*state, &mut kept));
        self.initial.sort_unstable();
        self.initial.dedup();

        let mut pruned = Vec::new();
        while let Some(&state) = kept.get(pruned.len()) {
            bdds.watch.check()?;
            let mut arcs = std::mem::take(&mut self.arcs[state]);
            if terminal(state) {
                arcs = vec![Arc { label: Bdd::TRUE, target: state, colours: 0 }];
            }
            arcs.retain(|arc| useful[component[arc.target]]);
            let class = classes.class(state);
            for arc in &mut arcs {
                arc.colours = match (class.accepting, class.rejecting) {
                    _ if component[arc.target] != component[state] => 0,
                    (Some(_), Some(_)) => arc.colours,
                    (None, _) if !self.acceptance.accepts(0) => 0,
                    (accepting, rejecting) => accepting.or(rejecting).unwrap_or(0),
                };
                arc.target = number(arc.target, &mut kept);
            }
            merge_parallel(&mut arcs, bdds);
            pruned.push(arcs);
        }
        self.arcs = pruned;
        if kept.iter().all(|&state| classes.strength(state) != Some(Strength::Strong)) {
            let rejects = kept.iter().any(|&state| classes.class(state).rejecting.is_some());
            self.colour_weakly(rejects, |state| classes.strength(kept[state]).is_some());
        }
        Ok(())
    }

    /// Accepts the runs that stay in a component whose states are `accepting`. One colour does
    /// that, and none is needed unless some other cycle `rejects`.
    pub fn colour_weakly(&mut self, rejects: bool, accepting: impl Fn(usize) -> bool) {
        let components = self.components();
        self.acceptance = Acceptance::all_of(rejects.into());
        for (state, arcs) in self.arcs.iter_mut().enumerate() {
            for arc in arcs {
                let inner = components.together(state, arc.target);
                arc.colours = (rejects && inner && accepting(state)).into();
            }
        }
    }

    /// Under generalised Büchi acceptance, drops in each component the colours that are wherever
    /// another one is, and lets components share the rest. Tells whether any colour is gone.
    pub fn drop_implied_colours(&mut self, watch: &Watch) -> Result<bool> {
        let Some(all) = self.acceptance.generalised_buchi().filter(|&all| all > 1) else {
            return Ok(false);
        };
        let components = self.components();
        let mut needed: Vec<Vec<Colour>> = Vec::with_capacity(components.count);
        for steps in components.inner(self.steps()) {
            watch.check()?;
            let mut left = all;
            for colour in Colour::all_in(all) {
                let others = left & !colour.mask();
                let lacking = steps.iter().filter(|step| step.colours & colour.mask() == 0);
                if lacking.fold(others, |implying, step| implying & !step.colours) != 0 {
                    left = others;
                }
            }
            needed.push(Colour::all_in(left).collect());
        }
        let count = needed.iter().map(Vec::len).max().unwrap_or(0) as u32;
        if first_colours(count) == all {
            return Ok(false);
        }
        for (state, arcs) in self.arcs.iter_mut().enumerate() {
            // A component that needs fewer colours than others repeats its own.
            let sources = needed[components.of_state[state]].iter().cycle();
            for arc in arcs {
                let seen =
                    (0..count).zip(sources.clone()).filter(|s| arc.colours & s.1.mask() != 0);
                arc.colours = seen.map(|(index, _)| Colour(index).mask()).sum::<Colours>();
            }
        }
        self.acceptance = Acceptance::all_of(count);
        Ok(true)
    }
}

/// Joins edges that differ only in their labels.
pub(crate) fn merge_parallel(arcs: &mut Vec<Arc>, bdds: &mut Bdds) {
    arcs.sort_unstable_by_key(|arc| (arc.target, arc.colours));
    arcs.dedup_by(|arc, kept| {
        let parallel = (arc.target, arc.colours) == (kept.target, kept.colours);
        if parallel {
            kept.label = bdds.or(kept.label, arc.label);
        }
        parallel
    });
}

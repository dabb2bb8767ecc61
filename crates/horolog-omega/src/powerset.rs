//! Determinises automata for obligations by subsets, after Dax, Eisinger and Klaedtke.

use crate::bdd::Bdds;
use crate::cycles::{Step, find_cycle};
use crate::error::Result;
use crate::graph::{Arc, Graph, Numbering};

/// Larger automata are not worth the attempt.
const MAX_STATES: usize = 256;

impl Graph {
    /// A deterministic automaton for the same words if one is found that has no more states, else
    /// this one. The language has to be a Boolean combination of safety properties: then all cycles
    /// of a component of subsets agree on acceptance.
    pub fn determinised_obligation(self, bdds: &mut Bdds) -> Result<Self> {
        if self.arcs.len() > MAX_STATES || self.is_deterministic(bdds) {
            return Ok(self);
        }
        let smaller = self.subsets(bdds)?.map(|graph| graph.simplified(bdds)).transpose()?;
        Ok(smaller.filter(|graph| graph.arcs.len() <= self.arcs.len()).unwrap_or(self))
    }

    fn is_deterministic(&self, bdds: &mut Bdds) -> bool {
        let disjoint = |arcs: &Vec<Arc>| bdds.are_disjoint(arcs.iter().map(|arc| arc.label));
        self.initial.len() <= 1 && self.arcs.iter().all(disjoint)
    }

    /// The subset automaton, unless it grows too large to shrink back below this one.
    fn subsets(&self, bdds: &mut Bdds) -> Result<Option<Self>> {
        let limit = 3 * self.arcs.len() + 8;
        let mut subsets = Numbering::new();
        let initial = vec![subsets.number(self.initial.clone())];
        let mut graph = Self { initial, arcs: Vec::new(), acceptance: self.acceptance.clone() };
        // The runs of this automaton, on pairs of a subset and one of its states.
        let mut runs = Vec::new();
        let width = self.arcs.len();
        while let Some(subset) = subsets.values.get(graph.arcs.len()) {
            let leaving =
                |&state: &usize| self.arcs[state].iter().map(move |a| (a.label, (state, a)));
            let classes = bdds.partition(subset.iter().flat_map(leaving), limit);
            let Some(classes) = classes.filter(|_| subsets.values.len() <= limit) else {
                return Ok(None);
            };
            let mut arcs = Vec::new();
            for (label, taken) in classes {
                let mut successors: Vec<usize> = taken.iter().map(|(_, arc)| arc.target).collect();
                successors.sort_unstable();
                successors.dedup();
                let target = subsets.number(successors);
                runs.extend(taken.into_iter().map(|(state, arc)| Step {
                    source: graph.arcs.len() * width + state,
                    target: target * width + arc.target,
                    colours: arc.colours,
                }));
                arcs.push(Arc { label, target, colours: 0 });
            }
            graph.arcs.push(arcs);
        }
        let components = graph.components();
        let mut inner = vec![Vec::new(); components.count];
        for step in
            runs.into_iter().filter(|s| components.together(s.source / width, s.target / width))
        {
            inner[components.of_state[step.source / width]].push(step);
        }
        let accepts =
            |steps: Vec<Step>| find_cycle(steps.into_iter(), &self.acceptance, &bdds.watch);
        let accepting = inner.into_iter().map(accepts).collect::<Result<Vec<_>>>()?;
        graph.colour_weakly(true, |subset| accepting[components.of_state[subset]].is_some());
        Ok(Some(graph))
    }
}

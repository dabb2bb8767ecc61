//! Edges that a process cannot keep taking while time stands still. Only those may serve as keys,
//! or a cycle of keys would put off the other processes for ever.
//!
//! The choice does not depend on how edges and locations are numbered, so it also holds where
//! symmetry exchanges processes along the way.

use horolog_model::{Action, Interval, Process};
use horolog_zone::{Bound, Constraint};

use crate::analysis::clock_writes::PossibleWrite;
use crate::program::{EdgeCode, LocationCode};

/// Finding the edges that wait for a clock takes a pass for each; so many are looked at.
const MAX_CLOCKS: usize = 16;

/// Those of the `chosen` edges that lie on a cycle of them, or between two.
fn cyclic(process: &Process, chosen: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut left: Vec<_> = (0..process.edges.len()).map(chosen).collect();
    let ends = |edge: usize| [process.edges[edge].source, process.edges[edge].target];
    for side in [0, 1] {
        let mut leaving = vec![Vec::new(); process.locations.len()];
        let mut entering = vec![0; leaving.len()];
        for edge in (0..left.len()).filter(|&edge| left[edge]) {
            leaving[ends(edge)[side].index()].push(edge);
            entering[ends(edge)[1 - side].index()] += 1;
        }
        let mut open: Vec<_> = (0..leaving.len()).filter(|&at| entering[at] == 0).collect();
        while let Some(at) = open.pop() {
            for &edge in &leaving[at] {
                let next = ends(edge)[1 - side].index();
                left[edge] = false;
                entering[next] -= 1;
                open.extend((entering[next] == 0).then_some(next));
            }
        }
    }
    left
}

/// One process with its code.
pub(super) struct Automaton<'p> {
    pub process: &'p Process,
    pub locations: &'p [LocationCode],
    pub edges: &'p [EdgeCode],
    /// For each edge, the clocks that it sets.
    pub writes: &'p [Vec<PossibleWrite>],
}

impl Automaton<'_> {
    /// The clocks that must be positive for an edge, and that its source bounds from above. That
    /// bound keeps a zone in which the clock is 0 from being covered by one in which it is not.
    fn awaited(&self, edge: usize) -> impl Iterator<Item = u16> {
        let ceilings = &self.locations[self.process.edges[edge].source.index()].ceilings;
        let is_awaited = move |atom: &&Constraint| {
            let is_bounded = ceilings.iter().any(|ceiling| ceiling.left == atom.right);
            atom.left == 0 && atom.bound < Bound::ZERO && is_bounded
        };
        self.edges[edge].guard.fixed.iter().filter(is_awaited).map(|atom| atom.right)
    }

    /// The edges that need time to pass between any two of their turns.
    fn paced(&self, is_own: impl Fn(u16) -> bool) -> Vec<bool> {
        let mut paced = vec![false; self.edges.len()];
        let mut clocks: Vec<_> = (0..paced.len()).flat_map(|edge| self.awaited(edge)).collect();
        clocks.sort_unstable();
        clocks.dedup();
        for &clock in clocks.iter().filter(|&&clock| clocks.len() <= MAX_CLOCKS && is_own(clock)) {
            let sets = |write: &&PossibleWrite| write.targets.contains(&clock);
            let zeroes =
                |write: &PossibleWrite| !write.is_copy() && write.offset == Interval::point(0);
            if self.writes.iter().flatten().filter(sets).all(zeroes) {
                let spares =
                    |edge: usize| !self.writes[edge].iter().filter(sets).any(|w| w.certain);
                for (edge, cyclic) in cyclic(self.process, spares).into_iter().enumerate() {
                    paced[edge] |= !cyclic && self.awaited(edge).any(|awaited| awaited == clock);
                }
            }
        }
        paced
    }

    /// For each edge, whether it may be a key. Every cycle without a paced edge loses those of its
    /// edges that are least likely to be wanted. `is_own` tells the clocks that no other sets.
    pub fn progressing(&self, is_own: impl Fn(u16) -> bool) -> Vec<bool> {
        let rank = |edge: usize| {
            let edge_code = &self.edges[edge];
            let edge = &self.process.edges[edge];
            let source = &self.locations[edge.source.index()];
            let waits = matches!(edge.action, Action::Receive(_));
            match (source.urgent, source.ceilings.is_empty() && source.invariant.is_empty()) {
                _ if waits => 3,
                (true, _) => 0,
                (false, false) if !edge_code.guard.is_empty() => 1,
                (false, false) => 2,
                (false, true) => 3,
            }
        };
        let paced = self.paced(is_own);
        let mut progressing = paced.clone();
        for level in 0..=3 {
            let cyclic = cyclic(self.process, |edge| !paced[edge] && rank(edge) <= level);
            for edge in (0..paced.len()).filter(|&edge| rank(edge) == level) {
                progressing[edge] |= !cyclic[edge];
            }
        }
        progressing
    }
}

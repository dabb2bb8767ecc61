//! Edges that a process cannot keep taking while time stands still. Only those may serve as keys,
//! or a cycle of keys would put off the other processes for ever.
//!
//! The choice does not depend on how edges and locations are numbered, so it also holds where
//! symmetry exchanges processes along the way.

use horolog_model::{Action, Process};
use horolog_zone::{Bound, Constraint};

use crate::analysis::clock_writes::PossibleWrite;
use crate::analysis::pace::{cyclic, paced};
use crate::program::{EdgeCode, LocationCode};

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
        let awaited = |edge| self.awaited(edge).filter(|&clock| is_own(clock));
        let paced = paced(self.process, self.writes, awaited);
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

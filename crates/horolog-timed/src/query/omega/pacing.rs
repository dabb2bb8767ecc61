//! What even a query that counts Zeno runs can learn from the passing of time.
//!
//! An edge is *paced* if it waits for a clock to reach 1, and its process has reset that clock since
//! its last turn. A run with infinitely many of them diverges. So no run takes them for ever while
//! it keeps bounding a clock that it never resets, though a cycle through covering zones may.

use horolog_search::{Acceptance, Colours};
use horolog_zone::{Bound, Constraint};

use super::guessing::Guessing;
use super::watched::Watched;
use crate::analysis::clock_writes::ClockWrites;
use crate::analysis::pace::paced;
use crate::program::Program;
use crate::reduce::symmetry::ClockOrbit;
use crate::space::Mode;
use crate::step::ClockColours;
use crate::system::System;

/// The colours in which that can be said.
pub(super) struct Pacing {
    /// The index of the colour of paced edges.
    bit: u32,
    edges: Vec<Colours>,
    clocks: Vec<ClockColours>,
}

impl Pacing {
    /// Takes the colours from the bit `first` on, unless they do not fit or would say nothing.
    /// Every clock of the program runs, and is only ever reset to 0.
    pub fn new(program: &Program<'_>, orbits: &[ClockOrbit], first: u32) -> Option<Self> {
        let clocks = Watched::pairs(program, orbits).colours(orbits, first + 1);
        let clocks = clocks.filter(|clocks| !clocks.is_empty())?;
        let mut values = program.values.clone();
        let (known, mut edges) = (ClockWrites::new(program.network, &mut values), Vec::new());
        for process in &program.network.processes {
            let writes = process.edges.iter().map(|edge| known.of(&edge.update, &mut values));
            let codes = &program.edges[edges.len()..];
            let waits = |atom: &&Constraint| atom.left == 0 && atom.bound <= Bound::new(-1, false);
            let awaited =
                |edge: usize| codes[edge].guard.fixed.iter().filter(waits).map(|atom| atom.right);
            let paced = paced(process, &writes.collect::<Vec<_>>(), awaited);
            edges.extend(paced.into_iter().map(|paced| Colours::from(paced) << first));
        }
        edges.iter().any(|&colours| colours != 0).then_some(Self { bit: first, edges, clocks })
    }

    /// The mode with these colours, and the condition that all its infinite paths meet.
    pub fn law<'m>(
        &'m self,
        inner: &'m dyn Mode,
        system: &System<'_>,
    ) -> (Guessing<'m>, Acceptance) {
        let mut mode = Guessing::new(inner, &self.clocks, system);
        mode.edge_colours = &self.edges;
        let condition = Acceptance::Or(vec![Acceptance::Fin(self.bit), mode.acceptance()]);
        (mode, condition)
    }
}

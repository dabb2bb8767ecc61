//! Colours that say what a step does with some of the clocks.

use horolog_search::Colours;
use horolog_zone::{Bound, Constraint};

use super::Stepper;
use crate::program::EdgeNo;

/// The colours of the steps that use one clock.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClockColours {
    /// It is bounded from above.
    pub bounded: Colours,
    /// It has to be 0.
    pub zero: Colours,
    /// It is written.
    pub reset: Colours,
}

impl Stepper<'_> {
    /// The colours for the upper bounds among constraints on the loaded state's clocks.
    pub fn colours_of_bounds(&self, atoms: &[Constraint]) -> Colours {
        atoms.iter().filter(|atom| atom.right == 0).fold(0, |colours, atom| {
            let clock = self.source.frame.clocks[usize::from(atom.left)];
            let ClockColours { bounded, zero, .. } = self.clock_colours[usize::from(clock)];
            colours | bounded | if atom.bound <= Bound::ZERO { zero } else { 0 }
        })
    }

    /// The colours for the edges, the guard and the writes of the step whose updates have just run.
    #[inline]
    pub(super) fn colours_of_step(&self, edges: &[EdgeNo], guard: &[Constraint]) -> Colours {
        let mut colours = 0;
        if !self.edge_colours.is_empty() {
            edges.iter().for_each(|edge| colours |= self.edge_colours[edge.0 as usize]);
        }
        if !self.clock_colours.is_empty() {
            let reset = |clock| self.clock_colours[usize::from(clock)].reset;
            self.m.clock_writes.iter().for_each(|write| colours |= reset(write.clock));
            colours |= self.colours_of_bounds(guard);
        }
        colours
    }
}

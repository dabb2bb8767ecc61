//! The guessing zone graph (Herbreteau, Srivathsan and Walukiewicz, "Efficient emptiness check for
//! timed Büchi automata", 2012), for clocks that are only reset to 0 and compared with constants.
//!
//! Time can diverge along a path exactly if every clock that it bounds infinitely often is also
//! reset infinitely often, and infinitely many of its states are *clear*: they allow a delay, and
//! no clock has to be 0 afterwards until it is reset. For on a Zeno run the clocks that are reset
//! end up below 1/2, and the others are not bounded, so a delay of 1/2 in clear states, each after
//! all those clocks have been reset, breaks no constraint.
//!
//! A state holds the set of clocks that may be 0, and only these pass a check for 0. The guess that
//! a state is clear empties the set. It is one transition with the step that follows it, and has
//! the colour [`TIME`]. Checks are read off the constraints, so zones and clock bounds stay as they
//! are. The set is one more lane of the extent for each clock, so a larger set subsumes a smaller.

use horolog_search::{Acceptance, Colours, State, Successors};
use smallvec::{SmallVec, smallvec};

use super::{END, STEP, TIME};
use crate::code::Failed;
use crate::space::Mode;
use crate::step::{ClockColours, Stepper};
use crate::system::System;

/// Adds the sets and the colours of divergence to the steps of a mode.
pub(super) struct Guessing<'m> {
    inner: &'m dyn Mode,
    colours: &'m [ClockColours],
    /// See [`Stepper::edge_colours`].
    pub edge_colours: &'m [Colours],
    /// The clock of each lane. A set of them is held as their `reset` colours.
    lanes: Vec<(u16, ClockColours)>,
    lane_bits: usize,
    /// The colours that serve the sets only, and that the search shall not see.
    hidden: Colours,
}

impl<'m> Guessing<'m> {
    pub fn new(inner: &'m dyn Mode, colours: &'m [ClockColours], system: &System<'_>) -> Self {
        let lanes: Vec<_> =
            (0..).zip(colours.iter().copied()).filter(|(_, clock)| clock.zero != 0).collect();
        let hidden = lanes.iter().fold(0, |hidden, (_, clock)| {
            hidden | clock.zero | if clock.bounded == 0 { clock.reset } else { 0 }
        });
        let lane_bits = 8 * system.kernels.lane().bytes();
        Self { inner, colours, edge_colours: &[], lanes, lane_bits, hidden }
    }

    /// What a cycle must meet for time to diverge, as far as the watched clocks go.
    pub fn acceptance(&self) -> Acceptance {
        let pair = |clock: &ClockColours| {
            let unbounded = Acceptance::Fin(clock.bounded.trailing_zeros());
            Acceptance::Or(vec![unbounded, Acceptance::all_of(clock.reset)])
        };
        let pairs = self.colours.iter().filter(|clock| clock.bounded != 0).map(pair);
        Acceptance::And(pairs.chain([Acceptance::all_of(TIME)]).collect())
    }

    /// Extents are compared two words at a time.
    fn tail_words(&self) -> usize {
        (self.lanes.len() * self.lane_bits).div_ceil(128) * 2
    }

    /// The word and the bit that hold a lane's 1.
    fn place(&self, lane: usize) -> (usize, u64) {
        (lane * self.lane_bits / 64, 1 << (lane * self.lane_bits % 64))
    }

    /// Appends the successor at `index` with a set, which a state without clocks has no use for.
    fn push(
        &self,
        stepper: &mut Stepper<'_>,
        (index, colours): (usize, Colours),
        set: Colours,
        out: &mut Successors,
    ) {
        let mut tail: SmallVec<[u64; 8]> = smallvec![0; self.tail_words()];
        for (lane, _) in self.lanes.iter().enumerate().filter(|(_, lane)| lane.1.reset & set != 0) {
            let (word, bit) = self.place(lane);
            tail[word] |= bit;
        }
        let tail = if out.get(index).state.extent.is_empty() { &[] } else { &tail[..] };
        let copy = stepper.copy_successor(index, tail, out);
        *out.edit(copy).1 = colours & !self.hidden;
    }

    /// Drops the successors that have been copied with their sets.
    fn drop_originals(
        stepper: &mut Stepper<'_>,
        all: std::ops::Range<usize>,
        out: &mut Successors,
    ) {
        stepper.record.iter_mut().for_each(|record| _ = record.drain(all.clone()));
        out.remove(all);
    }
}

impl Mode for Guessing<'_> {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        self.inner.prepare(stepper);
        (stepper.clock_colours, stepper.edge_colours) = (self.colours, self.edge_colours);
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let first = out.len();
        self.inner.initial(stepper, out)?;
        let all = first..out.len();
        all.clone().for_each(|index| self.push(stepper, (index, 0), !0, out));
        Self::drop_originals(stepper, all, out);
        Ok(())
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        state: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let (extent, tail) =
            state.extent.split_at(state.extent.len().saturating_sub(self.tail_words()));
        stepper.settle()?;
        let ceilings =
            if self.colours.is_empty() { &[] } else { &stepper.source.frame.ceilings[..] };
        let invariants = stepper.colours_of_bounds(ceilings);
        let clear = if stepper.source.may_delay { TIME } else { 0 };
        let first = out.len();
        self.inner.expand(stepper, State { extent, ..state }, out)?;
        let all = first..out.len();
        for index in all.clone() {
            let colours = out.edit(index).1;
            if *colours & END != 0 {
                *colours |= TIME;
            } else if *colours & STEP != 0 {
                *colours |= invariants | clear;
            }
        }
        if self.lanes.is_empty() {
            return Ok(());
        }
        // The set as `reset` colours, and the checks that the clocks outside it fail.
        let (mut set, mut failed, mut checks, mut resets) = (0, 0, 0, 0);
        for (lane, &(clock, colours)) in self.lanes.iter().enumerate() {
            let (word, bit) = self.place(lane);
            (checks, resets) = (checks | colours.zero, resets | colours.reset);
            if stepper.source.frame.position(clock).is_some() && tail[word] & bit != 0 {
                set |= colours.reset;
            } else {
                failed |= colours.zero;
            }
        }
        // The full set is always a safe guess, and one is enough where no cycle accepts.
        let transient = self.is_transient(stepper.system, state.key);
        for index in all.clone() {
            let colours = out.get(index).colours;
            if transient || colours & (STEP | END) != STEP {
                self.push(stepper, (index, colours), !0, out);
                continue;
            }
            let clears = colours & TIME != 0 && colours & checks == 0;
            if clears {
                self.push(stepper, (index, colours), colours & resets, out);
            }
            if colours & failed == 0 && (!clears || set & !colours != 0) {
                self.push(stepper, (index, colours & !TIME), set | colours & resets, out);
            }
        }
        Self::drop_originals(stepper, all, out);
        Ok(())
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        self.inner.is_transient(system, key)
    }
}

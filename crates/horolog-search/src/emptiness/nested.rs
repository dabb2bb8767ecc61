//! Nested depth-first search with subsumption, for conditions without `Fin` (after Laarman, Olesen,
//! Dalsgaard, Larsen and van de Pol, "Multi-core emptiness checking of timed Büchi automata using
//! inclusion abstraction", 2013).
//!
//! Where several colours count, one more word of the key collects them, and the edge that
//! completes the condition is accepting. The inner search starts behind such an edge once the outer
//! search is back from it.

use std::ops::ControlFlow;

use super::lasso::{Region, Witness};
use super::seeding::CycleSearch;
use super::{Fence, Finding, Problem, shuffled};
use crate::store::{Handle, Hash, Marks, VACANT};
use crate::{Colours, Explorer, Limit, State, Stats, Successors};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shade {
    /// On the stack of the outer search.
    Cyan,
    /// Left by the outer search.
    Blue,
    /// Entered by an inner search, and dead once that has ended.
    Red,
}

#[derive(Clone, Copy)]
struct Pending {
    target: Handle,
    /// Whether the inner search follows it.
    inner: bool,
    colours: Colours,
}

struct Frame {
    edge: Pending,
    number: u32,
    /// Where its pending edges start.
    pending: usize,
}

/// What the table knows of a state.
enum Known {
    BelowRed,
    As(u32),
    Not,
}

const APPROACH: u32 = VACANT + 1;
const COMPONENT: u32 = VACANT + 2;

pub(super) struct Nested<'a> {
    problem: Problem<'a>,
    /// The colours that count.
    wanted: Colours,
    /// Whether all of them are needed, so that they may be collected in a fixed order.
    in_order: bool,
    marks: Marks<'a>,
    /// By number.
    shades: Vec<Shade>,
    visited: u64,
    frames: Vec<Frame>,
    pending: Vec<Pending>,
    key: Vec<u64>,
    /// The first frame of the cycle.
    knot: usize,
    /// After a finding, the states of the frames, without the collected colours.
    trace: Marks<'a>,
}

impl<'a> Nested<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        let (wanted, key_words) = (problem.acceptance.atoms().0, problem.space.key_words());
        Self {
            problem,
            wanted,
            in_order: problem.acceptance.needed(wanted) == wanted,
            marks: Marks::new(key_words + usize::from(wanted.count_ones() > 1), problem.order()),
            shades: vec![Shade::Blue; VACANT as usize + 1],
            visited: 0,
            frames: Vec::new(),
            pending: Vec::new(),
            key: Vec::new(),
            knot: usize::MAX,
            trace: Marks::new(key_words, problem.order()),
        }
    }

    /// A state of the space and the colours collected, from a state of the table.
    fn split<'s>(&self, state: State<'s>) -> (State<'s>, Colours) {
        let (key, seen) = state.key.split_at(self.problem.space.key_words());
        (State { key, ..state }, seen.first().copied().unwrap_or(0))
    }

    /// Writes the table's key for a state that is reached having `seen` these colours, and tells
    /// whether they complete the condition.
    fn join(&self, key: &[u64], seen: Colours, joined: &mut Vec<u64>) -> bool {
        let (mut seen, missing) = (seen & self.wanted, self.wanted & !seen);
        let accepting = self.problem.acceptance.holds(seen);
        if accepting {
            seen = 0;
        } else if self.in_order {
            seen &= missing.wrapping_sub(1) & !missing;
        }
        joined.clear();
        joined.extend_from_slice(key);
        joined.extend((self.wanted.count_ones() > 1).then_some(seen));
        accepting
    }

    /// Looks up the target of an edge. If the edge `closes`, an accepting edge lies on the way from
    /// every cyan state to it.
    fn look_up(
        &mut self,
        state: State<'_>,
        colours: Colours,
        closes: bool,
    ) -> Result<Known, Finding> {
        let (mut known, mut cyan) = (Known::Not, None);
        self.marks.scan(Hash::of(state.key), state, |comparison, number| {
            match self.shades[number as usize] {
                Shade::Red if comparison.below => known = Known::BelowRed,
                Shade::Cyan if comparison.above && closes => cyan = Some(number),
                _ if comparison.below && comparison.above => {
                    known = Known::As(number);
                    return if closes { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
                }
                _ => return ControlFlow::Continue(()),
            }
            ControlFlow::Break(())
        });
        let Some(cyan) = cyan else { return Ok(known) };
        self.knot =
            self.frames.iter().position(|f| f.number == cyan).expect("cyan is on the stack");
        let entries = self.frames[self.knot + 1..].iter().map(|frame| frame.edge.colours);
        Err(Finding::Cycle(entries.fold(colours, |all, entry| all | entry)))
    }

    /// Follows an edge, and tells whether its target is entered.
    fn enter(&mut self, edge: Pending, state: State<'_>) -> Result<bool, Finding> {
        let number = match self.look_up(state, edge.colours, edge.inner)? {
            Known::Not => {
                let number = u32::try_from(self.shades.len()).map_err(|_| Limit::Capacity)?;
                self.marks.mark(Hash::of(state.key), state.key, edge.target, number)?;
                self.shades.push(Shade::Cyan);
                number
            }
            Known::As(number) if edge.inner => number,
            Known::As(_) | Known::BelowRed => {
                self.marks.release(edge.target);
                return Ok(false);
            }
        };
        if edge.inner {
            self.shades[number as usize] = Shade::Red;
        }
        self.frames.push(Frame { edge, number, pending: self.pending.len() });
        self.visited += 1;
        self.problem.tick(self.visited)?;
        Ok(true)
    }

    fn put_off(&mut self, state: State<'_>, colours: Colours, inner: bool) -> Result<(), Limit> {
        let target = self.marks.hold(Hash::of(state.key), state)?;
        self.pending.push(Pending { target, inner, colours });
        Ok(())
    }

    fn run(
        &mut self,
        explorer: &mut dyn Explorer,
        seed: State<'_>,
        fence: Fence<'_>,
        (words, successors): &mut (Vec<u64>, Successors),
    ) -> Result<(), Finding> {
        let mut key = std::mem::take(&mut self.key);
        self.join(seed.key, 0, &mut key);
        self.put_off(State { key: &key, ..seed }, 0, false)?;
        loop {
            while let Some(frame) = self.frames.pop_if(|f| f.pending == self.pending.len()) {
                if !frame.edge.inner {
                    self.shades[frame.number as usize] = Shade::Blue;
                }
            }
            let Some(edge) = self.pending.pop() else { break };
            let state = self.marks.load(edge.target, words);
            if !self.enter(edge, state)? {
                continue;
            }
            let (state, seen) = self.split(state);
            successors.clear();
            Finding::of(explorer.expand(state, None, successors))?;
            for next in successors.iter() {
                self.join(next.state.key, seen | next.colours, &mut key);
                self.marks.prefetch(Hash::of(&key));
            }
            for next in shuffled(successors.len(), self.visited).map(|at| successors.get(at)) {
                if fence.is_some_and(|fence| fence(next.state)) {
                    continue;
                }
                let closes = self.join(next.state.key, seen | next.colours, &mut key) || edge.inner;
                let state = State { key: &key, ..next.state };
                let known = self.look_up(state, next.colours, closes)?;
                if closes && !matches!(known, Known::BelowRed) {
                    self.put_off(state, next.colours, true)?;
                }
                if !edge.inner && matches!(known, Known::Not) {
                    self.put_off(state, next.colours, false)?;
                }
            }
        }
        self.key = key;
        Ok(())
    }

    fn record_trace(&mut self, words: &mut Vec<u64>) -> Result<(), Limit> {
        // From the top, so that a state that is on the stack twice counts for the component.
        for (position, frame) in self.frames.iter().enumerate().rev() {
            let state = self.split(self.marks.load(frame.edge.target, words)).0;
            let (hash, mut known) = (Hash::of(state.key), false);
            self.trace.scan(hash, state, |comparison, _| {
                known = comparison.below && comparison.above;
                if known { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if !known {
                let held = self.trace.hold(hash, state)?;
                let mark = if position >= self.knot { COMPONENT } else { APPROACH };
                self.trace.mark(hash, state.key, held, mark)?;
            }
        }
        Ok(())
    }
}

impl CycleSearch for Nested<'_> {
    fn search(
        &mut self,
        explorer: &mut dyn Explorer,
        seed: State<'_>,
        fence: Fence<'_>,
        scratch: &mut (Vec<u64>, Successors),
    ) -> Result<(), Finding> {
        let result = self.run(explorer, seed, fence, scratch);
        if let Err(Finding::Cycle(_) | Finding::Error) = result {
            self.record_trace(&mut scratch.0)?;
        }
        result
    }

    fn stats(&self) -> Stats {
        Stats { visited: self.visited, stored: (self.shades.len() - VACANT as usize - 1) as u64 }
    }
}

impl Witness for Nested<'_> {
    fn below(&self, state: State<'_>, region: Region) -> Option<Vec<u64>> {
        self.trace.below(state, |mark| region == Region::Approach || mark == COMPONENT)
    }
}

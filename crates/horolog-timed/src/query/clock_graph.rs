//! The whole zone graph with a ticking clock and without subsumption.
//!
//! Every path of it is a run, and a path with `n` ticks takes about `n` periods. That turns
//! questions about how large a clock can get into questions about counting ticks on paths.

use std::ops::ControlFlow;
use std::time::Instant;

use foldhash::HashMap;
use horolog_search::{Colours, State, StateSpace, Stats, Successors};

use super::goals::Goal;
use super::value_set::{Positions, ValueSet};
use super::{Checker, Cost, Finding, Setback};
use crate::code::{Code, Failed, Fault};
use crate::schedule::ClockWrite;
use crate::space::{Mode, Space};
use crate::step::{Stepper, Ticker};

pub(super) const TICK: Colours = 1;
/// The step sets the shadowed clock.
pub(super) const RESET: Colours = 2;
/// The step leaves a state that meets the goal.
pub(super) const GOAL: Colours = 4;

/// The model's steps and the ticker's.
pub(super) struct Clocked<'g> {
    pub goal: &'g Goal,
    pub ticker: Ticker,
}

impl Clocked<'_> {
    /// The ticker's values where the goal holds, in a state whose successors are computed.
    fn phases(&self, stepper: &mut Stepper<'_>) -> Result<ValueSet, Failed> {
        let formula = self.goal.test.resolve(&mut stepper.m, &stepper.source.frame)?;
        let clock =
            stepper.source.frame.position(self.ticker.clock).expect("the ticker is always active");
        let mut phases = ValueSet::default();
        stepper.for_each_piece(&formula, &mut |piece| {
            phases.insert(Positions::of_clock(piece.zone, clock));
            ControlFlow::Continue(())
        })?;
        Ok(phases)
    }
}

impl Mode for Clocked<'_> {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        stepper.ticker = Some(self.ticker);
        stepper.wants_enablings = self.goal.asks_deadlock();
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.start(true, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        _: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.successors_and_deadlocks(out)?;
        let in_goal = self.phases(stepper)?.hull().is_some();
        stepper.tick(if in_goal { TICK | GOAL } else { TICK }, out)?;
        Ok(())
    }
}

pub(super) struct Arc {
    pub target: usize,
    pub colours: Colours,
    pub writes: Vec<ClockWrite>,
}

#[derive(Default)]
pub(super) struct Node {
    pub arcs: Vec<Arc>,
    /// The ticker's values where the goal holds, and the clock that is asked about there.
    pub goal: Option<(ValueSet, u16)>,
}

impl Checker<'_> {
    /// The nodes. Node 0 stands before the start, and its arcs lead to the initial states.
    pub(super) fn clock_graph(
        &self,
        space: Space<'_>,
        mode: &Clocked<'_>,
        clock: &Code,
        cost: &mut Cost,
    ) -> Result<Vec<Node>, Setback> {
        let start = Instant::now();
        let mut walker = space.walker();
        let mut out = Successors::new(space.key_words());
        let mut numbers = HashMap::<std::rc::Rc<[u64]>, usize>::default();
        // Each state, with its parent and which of its successors it is.
        let mut states = vec![(std::rc::Rc::<[u64]>::from([]), 0, 0)];
        let mut nodes = Vec::<Node>::new();
        while let Some((words, ..)) = states.get(nodes.len()).cloned() {
            self.budget.check()?;
            self.budget.add_visited(1);
            let here = nodes.len();
            let state = words
                .split_at_checked(space.key_words())
                .map(|(key, extent)| State { key, extent });
            let mut node = Node::default();
            out.clear();
            walker.stepper.record = Some(Vec::new());
            if let Err(fault) = walker.step(state, &mut out) {
                let ancestors = std::iter::successors(Some(here), |&node| Some(states[node].1));
                let mut path: Vec<_> =
                    ancestors.take_while(|&node| node != 0).map(|node| states[node].2).collect();
                path.reverse();
                return Err(if let Fault::Limit(limit) = fault {
                    limit.into()
                } else {
                    self.stopped(space, &path)
                });
            }
            let stepper = &mut walker.stepper;
            if state.is_some()
                && let Ok(phases) = mode.phases(stepper)
                && phases.hull().is_some()
            {
                // An error here is left to the searches that follow.
                node.goal = clock.run(&mut stepper.m).ok().map(|clock| (phases, clock as u16));
            }
            for ((successor, step), index) in
                out.iter().zip(stepper.record.take().unwrap_or_default()).zip(0..)
            {
                let words: std::rc::Rc<[u64]> =
                    [successor.state.key, successor.state.extent].concat().into();
                let target = *numbers.entry(words.clone()).or_insert_with(|| {
                    states.push((words, here, index));
                    states.len() - 1
                });
                node.arcs.push(Arc { target, colours: successor.colours, writes: step.leg.writes });
            }
            nodes.push(node);
        }
        self.budget.check()?;
        cost.add(
            Stats { visited: nodes.len() as u64, stored: nodes.len() as u64 },
            start.elapsed(),
        );
        if space.system.approximate.load(std::sync::atomic::Ordering::Relaxed) {
            return Err(Finding::approximate().into());
        }
        Ok(nodes)
    }
}

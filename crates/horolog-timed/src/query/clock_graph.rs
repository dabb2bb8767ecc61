//! The whole zone graph with a ticking clock and without subsumption.
//!
//! Every path of it is a run, and a path with `n` ticks takes about `n` periods. That turns
//! questions about how large a clock can get into questions about counting ticks on paths.

use std::ops::ControlFlow;
use std::time::Instant;

use horolog_search::{Colours, State, Stats, Successors};

use super::goals::Goal;
use super::value_set::{Positions, ValueSet};
use super::whole_graph::Transition;
use super::{Checker, Cost, Finding, Setback};
use crate::code::{Code, Failed};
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
        let (start, mut nodes) = (Instant::now(), Vec::new());
        self.visit_whole_graph(space, |state, transitions, stepper| {
            let arc = |Transition { step, colours, target }| Arc {
                target,
                colours,
                writes: step.leg.writes,
            };
            let node = nodes
                .push_mut(Node { arcs: transitions.into_iter().map(arc).collect(), goal: None });
            if state.is_some()
                && let Ok(phases) = mode.phases(stepper)
                && phases.hull().is_some()
            {
                // An error here is left to the searches that follow.
                node.goal = clock.run(&mut stepper.m).ok().map(|clock| (phases, clock as u16));
            }
            Ok(())
        })?;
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

//! Steps with their delays, told in the user's names.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use horolog_model::{ClockId, LocationId, Network};
use horolog_zone::Constraint;

use super::describe::{assignment, describe_move, describe_state, describe_variable};
use crate::code::Machine;
use crate::program::EdgeNo;
use crate::run::{Assignment, Ending, Move, Run, RunStep, Snapshot, Time};
use crate::schedule::{Leg, values};
use crate::step::{Step, StepKind};
use crate::system::System;

/// Follows the discrete state along a run.
pub(crate) struct Narrator<'a> {
    system: &'a System<'a>,
    network: &'a Network,
    m: Machine<'a>,
}

impl<'a> Narrator<'a> {
    pub fn new(system: &'a System<'a>) -> Self {
        let network = system.program.network;
        Self { system, network, m: Machine::new(network, &system.layout) }
    }

    pub fn apply(&mut self, step: &Step) {
        step.changes.iter().for_each(|&(cell, value)| self.m.cells[cell] = value);
        self.m.undo();
    }

    /// Goes to the discrete state with this key, and describes it.
    pub fn load(&mut self, key: &[u64]) -> Snapshot {
        self.m.load(key);
        self.snapshot(&[])
    }

    fn variable(&self, address: usize) -> Option<Assignment> {
        describe_variable(self.network.cells.get(address)?, self.m.cells[address])
    }

    /// `None` for clock 0 and for a search's own.
    pub fn clock_name(&self, clock: u16) -> Option<&'a str> {
        let cell = self.network.clocks.get(usize::from(clock).checked_sub(1)?)?;
        Some(&self.network.cells[cell.index()].name)
    }

    fn clock(&self, clock: u16, values: &[RBig]) -> Option<Assignment> {
        Some(assignment(self.clock_name(clock)?, &values[usize::from(clock)]))
    }

    pub fn snapshot(&self, clocks: &[RBig]) -> Snapshot {
        let locations = self.m.cells[self.system.program.location_cell(0)..].iter();
        let locations = locations.take(self.network.processes.len());
        let locations = locations.map(|&at| LocationId(at as u32)).collect();
        describe_state(self.network, locations, &self.m.cells, clocks)
    }

    /// Edges that start in the present state.
    pub fn moves(&mut self, edges: &[EdgeNo]) -> Vec<Move> {
        let describe = |&number: &EdgeNo| {
            let code = self.system.program.edge(number);
            let channel = code.channel.run(&mut self.m).ok().map(|address| address as usize);
            describe_move(self.network, (code.process as usize, code.index as usize), channel)
        };
        edges.iter().map(describe).collect()
    }

    fn constraint(&self, atom: Constraint) -> Option<String> {
        let (constant, equal) =
            (atom.bound.constant(), if atom.bound.is_strict() { "" } else { "=" });
        Some(match (atom.left, atom.right) {
            (0, clock) => format!("{} >{equal} {}", self.clock_name(clock)?, -constant),
            (clock, 0) => format!("{} <{equal} {constant}", self.clock_name(clock)?),
            (left, right) => format!(
                "{} - {} <{equal} {constant}",
                self.clock_name(left)?,
                self.clock_name(right)?
            ),
        })
    }

    fn constraints(&self, leg: &Leg) -> Vec<String> {
        let guard =
            leg.guard.iter().filter_map(|&atom| Some(format!("when {}", self.constraint(atom)?)));
        guard
            .chain(
                leg.stay
                    .iter()
                    .filter_map(|&atom| Some(format!("then {}", self.constraint(atom)?))),
            )
            .collect()
    }

    /// The run, with one delay after each step. A loop's `start` comes in as an index into `steps`.
    pub fn tell(mut self, steps: &[Step], delays: &[RBig], mut ending: Ending) -> Run {
        let legs: Vec<_> = steps.iter().map(|step| step.leg.clone()).collect();
        let mut clocks = vec![RBig::ZERO; self.system.clocks() + 1];
        steps.iter().take(1).for_each(|start| self.apply(start));
        let initial = self.snapshot(&clocks);
        let (loop_start, open) = match ending {
            Ending::Loop { start, fixed_delays } => (start, !fixed_delays),
            _ => (usize::MAX, false),
        };
        // Delays on both sides of a silent step become one, but not across the start of the loop.
        let (mut told, mut sealed, mut now) = (Vec::new(), 0, RBig::ZERO);
        let mut stopped = BTreeMap::new();
        let timeline = steps.iter().zip(delays).zip(values(self.system.clocks(), &legs, delays));
        for (index, ((step, delay), after_writes)) in timeline.enumerate() {
            clocks = after_writes;
            if index == loop_start {
                sealed = told.len();
            }
            let moves = if let StepKind::Edges(edges) = &step.kind {
                self.moves(edges)
            } else {
                Vec::new()
            };
            self.apply(step);
            if !moves.is_empty() {
                let variables = step.changes.iter().filter_map(|&(cell, _)| self.variable(cell));
                let set =
                    step.leg.writes.iter().filter_map(|write| self.clock(write.clock, &clocks));
                let constraints = if open && index >= loop_start {
                    self.constraints(&step.leg)
                } else {
                    Vec::new()
                };
                told.push(RunStep::Action {
                    moves,
                    changes: variables.chain(set).collect(),
                    constraints,
                });
            }
            if delay.is_zero() {
                continue;
            }
            now += delay;
            match told[sealed..].last_mut() {
                Some(RunStep::Delay { amount, until }) => {
                    (amount.0, until.0) = (&amount.0 + delay, now.clone())
                }
                _ => told
                    .push(RunStep::Delay { amount: Time(delay.clone()), until: Time(now.clone()) }),
            }
            let own = step.leg.stopped.iter().filter(|&&clock| self.clock_name(clock).is_some());
            let own: Vec<_> = own.map(|&clock| ClockId(u32::from(clock) - 1)).collect();
            if !own.is_empty() {
                stopped.insert(told.len() - 1, own);
            }
            if index + 1 == steps.len() {
                let running = clocks
                    .iter_mut()
                    .zip(0..)
                    .filter(|(_, clock)| !step.leg.stopped.contains(clock));
                running.for_each(|(value, _)| *value += delay);
            }
        }
        if let Ending::Loop { start, .. } = &mut ending {
            *start = sealed;
        }
        Run { initial, steps: told, stopped, last: self.snapshot(&clocks), ending }
    }
}

//! Turning a run of a sliced network into the run of the user's that it stands for.
//!
//! The steps are taken again, with all their assignments and with exact clock values. A process
//! that has lost its edges joins the broadcasts, and leaves a committed location at once.

use dashu::rational::RBig;
use foldhash::HashMap;
use horolog_model::{Action, CellKind, ClockId, Edge, LocationId, Network};
use horolog_zone::Constraint;

use crate::analysis::values::Values;
use crate::code::{Compiler, Layout, Machine};
use crate::replay::{assignment, describe_move, describe_state, describe_variable};
use crate::run::{Assignment, Ending, Move, Run, RunStep, Snapshot, Time};

/// A loop is unrolled until all variables repeat, but not beyond so many steps.
const MAX_UNROLLED: usize = 10_000;

/// A process and one of its edges.
type Part = (usize, usize);

struct Restorer<'a> {
    network: &'a Network,
    frozen: &'a [bool],
    compiler: Compiler<'a>,
    m: Machine<'a>,
    locations: Vec<LocationId>,
    /// By their global numbers.
    clocks: Vec<RBig>,
    now: RBig,
    /// The run so far.
    told: Run,
}

/// The run of `network` for one of a slice of it, in which the `frozen` processes have no edges.
/// `None` if it has a loop that cannot be closed.
pub(super) fn restore(network: &Network, frozen: &[bool], run: &Run) -> Option<Run> {
    let layout = Layout::new(network, &Values::new(network, &[]), 32);
    let mut restorer = Restorer {
        network,
        frozen,
        compiler: Compiler::new(network),
        m: Machine::new(network, &layout),
        locations: run.initial.location_ids.clone(),
        clocks: vec![RBig::ZERO; network.clocks.len() + 1],
        now: RBig::ZERO,
        told: Run { steps: Vec::new(), stopped: Default::default(), ..run.clone() },
    };
    restorer.told.initial = restorer.snapshot();
    let stem = if let Ending::Loop { start, .. } = run.ending { start } else { run.steps.len() };
    restorer.follow(run, 0..stem)?;
    restorer.told.ending = match &run.ending {
        &Ending::Loop { fixed_delays, .. } => {
            Ending::Loop { start: restorer.close(run, stem, fixed_delays)?, fixed_delays }
        }
        Ending::Error(moves) => {
            let parts = restorer.with_listeners(moves)?;
            Ending::Error(restorer.moves(&parts))
        }
        other => other.clone(),
    };
    Some(Run { last: restorer.snapshot(), ..restorer.told })
}

impl<'a> Restorer<'a> {
    fn edge(&self, (process, index): Part) -> &'a Edge {
        &self.network.processes[process].edges[index]
    }

    fn clock(&self, clock: usize) -> Assignment {
        let cell = self.network.clocks[clock - 1];
        assignment(&self.network.cells[cell.index()].name, &self.clocks[clock])
    }

    fn snapshot(&self) -> Snapshot {
        describe_state(self.network, self.locations.clone(), &self.m.cells, &self.clocks)
    }

    fn channel(&mut self, part: Part) -> Option<usize> {
        let (Action::Send(place) | Action::Receive(place)) = &self.edge(part).action else {
            return None;
        };
        self.compiler.address(place).run(&mut self.m).ok().map(|address| address as usize)
    }

    fn moves(&mut self, parts: &[Part]) -> Vec<Move> {
        parts.iter().map(|&part| describe_move(self.network, part, self.channel(part))).collect()
    }

    fn is_enabled(&mut self, part: Part) -> bool {
        let (edge, mut atoms) = (self.edge(part), Vec::new());
        let holds = |atom: &Constraint| {
            let difference = &self.clocks[atom.left as usize] - &self.clocks[atom.right as usize];
            let limit = RBig::from(atom.bound.constant());
            difference < limit || (difference == limit && !atom.bound.is_strict())
        };
        edge.source == self.locations[part.0]
            && (self.compiler.guard(&edge.guard).run(&mut self.m, &mut atoms, &mut Vec::new()))
                .is_ok_and(|allowed| allowed && atoms.iter().all(holds))
    }

    fn edges_of(&self, process: usize) -> impl Iterator<Item = Part> + use<> {
        (0..self.network.processes[process].edges.len()).map(move |index| (process, index))
    }

    /// The edges of a step, with those of the frozen processes that have to join.
    fn with_listeners(&mut self, moves: &[Move]) -> Option<Vec<Part>> {
        let mut parts: Vec<_> =
            moves.iter().map(|one| (one.process_id.index(), one.edge)).collect();
        let (cells, frozen) = (&self.network.cells, self.frozen);
        let is_broadcast =
            |&at: &usize| matches!(cells[at].kind, CellKind::Channel(c) if c.broadcast);
        if let Some(channel) = parts.first().and_then(|&one| self.channel(one)).filter(is_broadcast)
        {
            for process in (0..frozen.len()).filter(|&process| frozen[process]) {
                parts.extend(self.edges_of(process).find(|&part| {
                    matches!(self.edge(part).action, Action::Receive(_))
                        && self.is_enabled(part)
                        && self.channel(part) == Some(channel)
                }));
            }
            parts[1..].sort_unstable();
        }
        Some(parts)
    }

    fn take(&mut self, parts: &[Part], constraints: Vec<String>) -> Option<()> {
        let moves = self.moves(parts);
        for &part in parts {
            self.compiler.update(&self.edge(part).update).run(&mut self.m).ok()?;
            self.locations[part.0] = self.edge(part).target;
        }
        let variable = |(cell, value)| describe_variable(&self.network.cells[cell], value);
        let mut changes: Vec<_> = self.m.changes().filter_map(variable).collect();
        let before = self.clocks.clone();
        for write in &self.m.clock_writes {
            let clock = usize::from(write.clock);
            self.clocks[clock] = &before[usize::from(write.source)] + RBig::from(write.offset);
            changes.push(self.clock(clock));
        }
        let mut key = self.m.key().to_vec();
        self.m.pack(&mut key).ok()?;
        self.m.load(&key);
        self.told.steps.push(RunStep::Action { moves, changes, constraints });
        Some(())
    }

    fn wait(&mut self, amount: &Time, stopped: Option<&Vec<ClockId>>) {
        for (index, value) in self.clocks[1..].iter_mut().enumerate() {
            if !stopped.is_some_and(|stopped| stopped.contains(&ClockId::new(index))) {
                *value += &amount.0;
            }
        }
        self.now += &amount.0;
        self.told.stopped.extend(stopped.map(|stopped| (self.told.steps.len(), stopped.clone())));
        let until = Time(self.now.clone());
        self.told.steps.push(RunStep::Delay { amount: amount.clone(), until });
    }

    fn follow(&mut self, run: &Run, steps: std::ops::Range<usize>) -> Option<()> {
        for index in steps {
            match &run.steps[index] {
                RunStep::Delay { amount, .. } => self.wait(amount, run.stopped.get(&index)),
                RunStep::Action { moves, constraints, .. } => {
                    let parts = self.with_listeners(moves)?;
                    self.take(&parts, constraints.clone())?;
                    for (process, _) in parts {
                        let at = self.locations[process].index();
                        let is_committed = self.network.processes[process].locations[at].committed;
                        if self.frozen[process] && is_committed {
                            let exit = self.edges_of(process).find(|&one| self.is_enabled(one))?;
                            self.take(&[exit], Vec::new())?;
                        }
                    }
                }
            }
        }
        Some(())
    }

    /// Repeats the steps from `stem` on until the discrete state does, and gives the step at which
    /// it was met before. Without fixed delays, those of a second round are not known.
    fn close(&mut self, run: &Run, stem: usize, fixed_delays: bool) -> Option<usize> {
        let mut starts = HashMap::default();
        loop {
            let state = (self.m.key().to_vec(), self.locations.clone());
            if let Some(start) = starts.insert(state, self.told.steps.len()) {
                return Some(start);
            }
            let is_long = starts.len() > 2 && self.told.steps.len() > stem + MAX_UNROLLED;
            if is_long || (starts.len() > 1 && !fixed_delays) {
                return None;
            }
            self.follow(run, stem..run.steps.len())?;
        }
    }
}

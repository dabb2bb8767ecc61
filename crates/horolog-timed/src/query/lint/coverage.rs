//! Locations that no run reaches, and edges that none takes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use foldhash::HashMap;
use horolog_model::{Action, Span};
use horolog_search::{End, Halt, State, Successors, reach};

use super::{Flaw, in_every_copy, naming};
use crate::analysis::clock_bounds::Demand;
use crate::code::Failed;
use crate::program::Program;
use crate::query::{Checker, Finding, persist};
use crate::replay::Replay;
use crate::space::{Mode, Space};
use crate::step::{StepKind, Stepper};

/// The model's own steps, with a note of what they have used.
struct Coverage {
    /// For each process, whether each location is reached.
    reached: Vec<Vec<AtomicBool>>,
    /// For each edge, which of the text's edges it is a copy of.
    originals: Vec<usize>,
    /// For each of those, whether some copy is taken.
    taken: Vec<AtomicBool>,
    untaken: AtomicUsize,
    /// For each location of each process, the text's edges that leave it.
    leaving: Vec<Vec<Vec<usize>>>,
}

impl Coverage {
    fn new(program: &Program<'_>) -> Self {
        let flags = |count| (0..count).map(|_| AtomicBool::new(false)).collect::<Vec<_>>();
        let processes = &program.network.processes;
        let mut leaving: Vec<_> =
            processes.iter().map(|process| vec![Vec::new(); process.locations.len()]).collect();
        let (mut numbers, mut originals) = (HashMap::<[Span; 2], usize>::default(), Vec::new());
        for code in &program.edges {
            let edge = &processes[code.process as usize].edges[code.index as usize];
            let next = numbers.len();
            // The ways through a branch point are one edge in the text, with several targets.
            let target = processes[code.process as usize].locations[edge.target.index()].span;
            let original = *originals.push_mut(*numbers.entry([edge.span, target]).or_insert(next));
            let leaving = &mut leaving[code.process as usize][edge.source.index()];
            if leaving.last() != Some(&original) {
                leaving.push(original);
            }
        }
        Self {
            reached: processes.iter().map(|process| flags(process.locations.len())).collect(),
            originals,
            taken: flags(numbers.len()),
            untaken: numbers.len().into(),
            leaving,
        }
    }

    /// Tells whether it was not yet set. Threads share a flag cheaply while they only read it.
    fn raise(flag: &AtomicBool) -> bool {
        !flag.load(Relaxed) && !flag.swap(true, Relaxed)
    }

    fn flaws(&self, program: &Program<'_>) -> Vec<Flaw> {
        let network = program.network;
        let locations = network.processes.iter().enumerate().flat_map(|(index, process)| {
            let all = process.locations.iter().zip(&self.reached[index]);
            all.map(move |(at, reached)| (at.span, (!reached.load(Relaxed)).then_some((index, at))))
        });
        let mut flaws = Vec::new();
        for (span, (process, at)) in in_every_copy(locations) {
            let text = format!("the location `{}` is never reached", at.name);
            flaws.push(Flaw::new(span, naming::within(network, process, &text)));
        }
        // The edges that leave such a location go without saying.
        let edges = program.edges.iter().zip(&self.originals).filter_map(|(code, &original)| {
            let process = &network.processes[code.process as usize];
            let edge = &process.edges[code.index as usize];
            let is_tried = self.reached[code.process as usize][edge.source.index()].load(Relaxed);
            let untaken = !self.taken[original].load(Relaxed);
            is_tried.then_some((edge.span, untaken.then_some((code.process as usize, edge))))
        });
        flaws.extend(in_every_copy(edges).into_iter().map(|(span, (process, edge))| {
            let text = match &edge.action {
                Action::Event(event) if network.rules.untimed => {
                    format!("the transition `{}` never fires", network.events[event.index()])
                }
                _ => format!("{} is never taken", naming::edge(network, process, edge)),
            };
            Flaw::new(span, text)
        }));
        flaws
    }
}

impl Mode for Coverage {
    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let first = out.len();
        stepper.start(false, out)?;
        let (layout, program) = (&stepper.system.layout, stepper.system.program);
        for start in out.iter().skip(first) {
            for (reached, process) in self.reached.iter().zip(0..) {
                let at = layout.read(start.state.key, program.location_cell(process));
                Self::raise(&reached[at as usize]);
            }
        }
        Ok(())
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        _: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let program = stepper.system.program;
        let mut has_news = false;
        for (process, &at) in
            (0..self.reached.len()).zip(&stepper.m.cells[program.location_cell(0)..])
        {
            Self::raise(&self.reached[process][at as usize]);
            let mut leaving = self.leaving[process][at as usize].iter();
            has_news = has_news || leaving.any(|&edge| !self.taken[edge].load(Relaxed));
        }
        // Recording is slow, and a replay does its own.
        if !has_news || stepper.record.is_some() {
            return stepper.successors(0, out);
        }
        stepper.record = Some(Vec::new());
        let result = stepper.successors(0, out);
        let steps = stepper.record.take().filter(|_| !stepper.has_overflowed());
        for step in steps.into_iter().flatten() {
            let StepKind::Edges(edges) = step.kind else { continue };
            for edge in edges {
                let code = program.edge(edge);
                Self::raise(&self.reached[code.process as usize][code.target as usize]);
                if Self::raise(&self.taken[self.originals[edge.0 as usize]]) {
                    self.untaken.fetch_sub(1, Relaxed);
                }
            }
        }
        result
    }

    fn inspect(&self, _: &mut Stepper<'_>) -> Result<(), Halt> {
        if self.untaken.load(Relaxed) == 0 { Err(Halt::Stop) } else { Ok(()) }
    }
}

impl Checker<'_> {
    pub(super) fn unreachable(&self) -> Result<Vec<Flaw>, Finding> {
        persist(|| {
            let (system, mode) = (self.system(&Demand::default())?, Coverage::new(self.program));
            let space = Space { system: &system, mode: &mode, budget: self.budget };
            match reach(&space, &self.options.reach, self.budget).end {
                End::Exhausted => {}
                End::Limit(limit) => return Err(limit.into()),
                End::Stopped(path) => {
                    // Without a fault, every edge is taken and so no other location can be reached.
                    let replay = Replay::new(space, path);
                    if let Some(fault) = replay.fault.clone() {
                        return Err(self.setback(&replay, fault));
                    } else if mode.untaken.load(Relaxed) > 0 {
                        unreachable!("only a fault stops this search early");
                    }
                }
            }
            Ok(mode.flaws(self.program))
        })
    }
}

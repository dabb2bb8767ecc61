//! Runs with infinitely many steps in a finite time.
//!
//! Such a run has a suffix that takes at most one unit of time. So the model runs freely, at some
//! point resets an extra clock, and from then on has to find a cycle before that clock passes 1.

use foldhash::HashSet;
use horolog_model::{
    Cell, CellId, CellKind, ClockConstraint, ClockId, Expr, Network, Place, Predicate, Span,
    Storage,
};
use horolog_search::{Acceptance, Budget, Colours, State, Successors};

use super::{Flaw, naming};
use crate::code::{Failed, Layout};
use crate::predicate::{Test, TestCompiler};
use crate::query::omega::{FIRST_OWN, Runs, STEP};
use crate::query::{Checker, Cost, Finding, Options, Zeno, with_checker};
use crate::run::{Ending, Move, Run, RunStep};
use crate::schedule::ClockWrite;
use crate::space::Mode;
use crate::step::Stepper;
use crate::system::System;

/// The name of the extra clock, which no clock of a model can have.
const NAME: &str = "the time in the loop";

const KNOWN: Colours = 1 << FIRST_OWN;
/// The most loops that are reported, and the states that each search but the first may visit.
const MAX_LOOPS: usize = 10;
const RATION: u64 = 20_000;

struct Squeezed<'t> {
    /// That `clock` is at most 1.
    within: &'t Test,
    clock: u16,
    /// The cell that is 1 once the clock has been reset.
    cell: usize,
    /// For each edge, [`KNOWN`] if it is written on a loop that has been found.
    edges: &'t [Colours],
}

impl Mode for Squeezed<'_> {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        stepper.edge_colours = self.edges;
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.confinement = None;
        stepper.start(false, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        _: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.confinement = Some(self.within);
        if stepper.m.cells[self.cell] == 1 {
            return stepper.successors(STEP, out);
        }
        stepper.m.set(self.cell, 1);
        stepper.m.write_clock(ClockWrite { clock: self.clock, source: 0, offset: 0 });
        stepper.silent(&[], 0, out)?;
        stepper.confinement = None;
        stepper.successors(0, out)
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        system.layout.read(key, self.cell) == 0
    }
}

/// Adds a clock to the network, and gives the predicate that it is at most 1.
fn add_clock(network: &mut Network) -> Predicate {
    let (cell, span) = (CellId::new(network.cells.len()), Span::default());
    network.cells.push(Cell {
        name: NAME.into(),
        kind: CellKind::Clock(ClockId::new(network.clocks.len())),
        storage: Storage::Constant,
        initial: 0,
        span,
    });
    network.clocks.push(cell);
    let (left, bound) = (Some(Place::cell(cell, span)), Expr::Const(1));
    Predicate::Clock(Box::new(ClockConstraint { left, right: None, strict: false, bound, span }))
}

fn hide_clock(run: &mut Run) {
    run.initial.clocks.pop();
    run.last.clocks.pop();
    for step in &mut run.steps {
        if let RunStep::Action { constraints, .. } = step {
            constraints.retain(|text| !text.contains(NAME));
        }
    }
}

/// The moves on the loop of a run.
fn looping(run: &Run) -> impl Iterator<Item = &Move> {
    let Ending::Loop { start, .. } = run.ending else { unreachable!("only steps make a cycle") };
    run.steps[start..].iter().flat_map(|step| match step {
        RunStep::Action { moves, .. } => &moves[..],
        RunStep::Delay { .. } => &[],
    })
}

/// Such a run, whose loop has no edge that is written on one of the `known` runs' loops.
fn another(
    checker: &Checker<'_>,
    at_most_one: &Predicate,
    known: &[Run],
) -> Result<Option<Run>, Finding> {
    let network = checker.program.network;
    let spans: HashSet<_> = known.iter().flat_map(looping).map(|one| one.span).collect();
    let edges = network.processes.iter().flat_map(|process| &process.edges);
    let edges =
        &Vec::from_iter(edges.map(|edge| if spans.contains(&edge.span) { KNOWN } else { 0 }));
    let mut compiler = TestCompiler::new(checker.program);
    let (within, clock) = (&compiler.compile(at_most_one, true)?, network.clocks.len() as u16);
    let mode = |layout: &mut Layout| -> Box<dyn Mode> {
        Box::new(Squeezed { within, clock, cell: layout.add(2), edges })
    };
    let avoids = if known.is_empty() { Acceptance::True } else { Acceptance::Fin(FIRST_OWN) };
    let runs = Runs {
        mode: &mode,
        demand: compiler.demand,
        acceptance: Acceptance::And(vec![Acceptance::all_of(STEP), avoids]),
        gate: STEP,
        colours: 1,
        zeno: Zeno::Include,
        ration: (!known.is_empty()).then_some(RATION),
    };
    checker.find_run(&runs, &mut Cost::default())
}

/// Such runs whose loops share no edge: one if there is any, and those that short searches add.
pub(super) fn zeno_loops(
    network: &Network,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Flaw>, Finding> {
    let mut network = network.clone();
    let at_most_one = &add_clock(&mut network);
    let found = with_checker(&network, &[], options, budget, |checker| {
        let mut runs = Vec::from_iter(another(checker, at_most_one, &[])?);
        while (1..MAX_LOOPS).contains(&runs.len())
            && let Ok(Some(run)) = another(checker, at_most_one, &runs)
        {
            runs.push(run);
        }
        Ok(runs)
    })?;
    let runs = found.map_err(|mut finding: Finding| {
        finding.run.as_deref_mut().map(hide_clock);
        finding
    })?;
    let flaw = |mut run: Run| {
        hide_clock(&mut run);
        let first = looping(&run).next().expect("a cycle has a step");
        let (span, process) = (first.span, first.process_id.index());
        let edge = naming::edge(&network, process, &network.processes[process].edges[first.edge]);
        let text = format!("{edge} is on a loop that can repeat for ever in a finite time");
        Flaw { run: Some(run), ..Flaw::new(span, text) }
    };
    Ok(runs.into_iter().map(flaw).collect())
}

//! Runs with infinitely many steps in a finite time.
//!
//! Such a run has a suffix that takes at most one unit of time. So the model runs freely, at some
//! point resets an extra clock, and from then on has to find a cycle before that clock passes 1.

use horolog_model::{
    Cell, CellId, CellKind, ClockConstraint, ClockId, Expr, Network, Place, Predicate, Span,
    Storage,
};
use horolog_search::{Acceptance, Budget, State, Successors};

use super::{Flaw, naming};
use crate::code::{Failed, Layout};
use crate::predicate::{Test, TestCompiler};
use crate::query::omega::{Runs, STEP};
use crate::query::{Cost, Finding, Options, Zeno, with_checker};
use crate::run::{Ending, Run, RunStep};
use crate::schedule::ClockWrite;
use crate::space::Mode;
use crate::step::Stepper;
use crate::system::System;

/// The name of the extra clock, which no clock of a model can have.
const NAME: &str = "the time in the loop";

struct Squeezed<'t> {
    /// That `clock` is at most 1.
    within: &'t Test,
    clock: u16,
    /// The cell that is 1 once the clock has been reset.
    cell: usize,
}

impl Mode for Squeezed<'_> {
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

/// The first such run that a search meets.
pub(super) fn zeno_loop(
    network: &Network,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Flaw>, Finding> {
    let mut network = network.clone();
    let (at_most_one, clock) = (add_clock(&mut network), network.clocks.len() as u16);
    let found = with_checker(&network, &[], options, budget, |checker| {
        let mut compiler = TestCompiler::new(checker.program);
        let limit = &compiler.compile(&at_most_one, true)?;
        let mode = |layout: &mut Layout| -> Box<dyn Mode> {
            Box::new(Squeezed { within: limit, clock, cell: layout.add(2) })
        };
        let runs = Runs {
            mode: &mode,
            demand: compiler.demand,
            acceptance: Acceptance::all_of(STEP),
            gate: STEP,
            colours: 0,
            zeno: Zeno::Include,
            ration: None,
            wants_run: true,
        };
        checker.find_run(&runs, &mut Cost::default())
    })?;
    let found = found.map_err(|mut finding| {
        finding.run.as_deref_mut().map(hide_clock);
        finding
    });
    let Some(mut run) = found? else { return Ok(Vec::new()) };
    hide_clock(&mut run);
    let Ending::Loop { start, .. } = run.ending else { unreachable!("only steps make a cycle") };
    let first = run.steps[start..].iter().find_map(|step| match step {
        RunStep::Action { moves, .. } => moves.first(),
        RunStep::Delay { .. } => None,
    });
    let first = first.expect("a cycle has a step");
    let (span, process) = (first.span, first.process_id.index());
    let edge = naming::edge(&network, process, &network.processes[process].edges[first.edge]);
    let text = format!("{edge} is on a loop that can repeat for ever in a finite time");
    Ok(vec![Flaw { run: Some(run), ..Flaw::new(span, text) }])
}

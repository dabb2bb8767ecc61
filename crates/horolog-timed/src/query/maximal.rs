//! `E[]`, `A<>` and `-->`: is there a maximal run that stays within a predicate?
//!
//! A run that ends, by waiting for ever or in a time-lock, gets a loop on its last state, so all
//! three kinds of maximal run are cycles to the search. For `p --> q`, the model first runs freely,
//! and may enter the confinement to `!q` wherever `p` holds.

use std::ops::ControlFlow;

use horolog_model::{Diagnostic, Predicate};
use horolog_search::{Acceptance, State, Successors};

use super::omega::{END, Runs, STEP};
use super::{Checker, Cost, Finding, Verdict, Zeno};
use crate::analysis::clock_bounds::Demand;
use crate::code::{Failed, Layout};
use crate::predicate::{Test, TestCompiler};
use crate::run::Run;
use crate::space::Mode;
use crate::step::{Hope, StepKind, Stepper};
use crate::system::System;

struct Confined<'t> {
    within: &'t Test,
    /// Where the confinement may begin, and the cell that is 1 once it has; `None` for at the start.
    trigger: Option<(&'t Test, usize)>,
    reads_clocks: bool,
    /// Whether runs into a time-lock count.
    timelocks: bool,
}

impl Mode for Confined<'_> {
    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.confinement = self.trigger.is_none().then_some(self.within);
        stepper.start(self.reads_clocks, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        state: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        if let Some((trigger, cell)) = self.trigger.filter(|&(_, cell)| stepper.m.cells[cell] == 0)
        {
            let formula = trigger.resolve(&mut stepper.m, &stepper.source.frame)?;
            let mut entries = Vec::new();
            stepper.for_each_piece(&formula, &mut |piece| {
                entries.push(piece.atoms.to_vec());
                ControlFlow::Continue(())
            })?;
            stepper.confinement = Some(self.within);
            for guard in entries {
                stepper.m.set(cell, 1);
                stepper.silent(&guard, 0, out)?;
            }
            (stepper.confinement, stepper.wants_enablings) = (None, false);
            return stepper.successors(0, out);
        }
        (stepper.confinement, stepper.wants_enablings) = (Some(self.within), self.timelocks);
        stepper.settle()?;
        stepper.cross(out)?;
        if stepper.source.can_idle() {
            stepper.end(state, StepKind::Idle, STEP | END, out);
            return Ok(());
        }
        stepper.successors(STEP, out)?;
        if !self.timelocks {
            return Ok(());
        }
        stepper.deadlocks.find(&stepper.zone, &stepper.source, &stepper.enablings);
        stepper.deadlocks.spare_crossings(&stepper.zone, &stepper.crossings);
        if !stepper.deadlocks.zones().is_empty() {
            stepper.end(state, StepKind::Timelock, STEP | END, out);
        }
        Ok(())
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        self.trigger.is_some_and(|(_, cell)| system.layout.read(key, cell) == 0)
    }
}

impl Checker<'_> {
    /// Looks for a maximal run on which `predicate` has the value `wanted` throughout, or from a
    /// state with `trigger` on. Such a run satisfies the query if `wanted`, and violates it if not.
    pub(super) fn maximal_run(
        &self,
        compiler: &mut TestCompiler<'_, '_>,
        trigger: Option<&Predicate>,
        predicate: &Predicate,
        wanted: bool,
        cost: &mut Cost,
    ) -> Result<Finding, Finding> {
        for part in
            trigger.into_iter().chain([predicate]).filter(|_| !self.program.network.rules.untimed)
        {
            let mut deadlock = None;
            part.for_each_atom(&mut |atom| {
                if let Predicate::Deadlock(span) = atom {
                    deadlock = Some(*span)
                }
            });
            if let Some(span) = deadlock {
                return Err(Diagnostic::new(
                    span,
                    "`deadlock` cannot be used in `E[]`, `A<>` and `-->`",
                )
                .into());
            }
        }
        let (trigger, within) =
            (trigger.map(|p| compiler.compile(p, true)), compiler.compile(predicate, wanted));
        let demand = std::mem::take(&mut compiler.demand);
        let (trigger, within) = (trigger.transpose()?, within?);
        let zeno = self.zeno(Zeno::Include);
        let stay = Stay {
            trigger: trigger.as_ref(),
            within: &within,
            zeno,
            timelocks: zeno == Zeno::Include,
            ration: None,
        };
        Ok(match self.confined_run(stay, demand, cost)? {
            Some(run) => Finding::new(Verdict::of(wanted), Some(run)),
            None if stay.timelocks => Finding::new(Verdict::of(!wanted), None),
            None => self.for_lack_of_runs(Verdict::of(!wanted), zeno, cost),
        })
    }

    /// Such a run, if there is one. `demand` is that of the two tests.
    pub(super) fn confined_run(
        &self,
        stay: Stay<'_>,
        mut demand: Demand,
        cost: &mut Cost,
    ) -> Result<Option<Run>, Finding> {
        let Stay { trigger, within, zeno, timelocks, ration } = stay;
        let reads_clocks = !demand.needs.is_empty();
        demand.exact = timelocks || reads_clocks;
        let mode = |layout: &mut Layout| -> Box<dyn Mode> {
            let trigger = trigger.map(|test| (test, layout.add(2)));
            Box::new(Confined { within, trigger, reads_clocks, timelocks })
        };
        let acceptance = Acceptance::all_of(STEP);
        demand.hope = Hope::of(self.program).filter(|_| timelocks && !reads_clocks);
        let mut runs =
            Runs { mode: &mode, demand, acceptance, gate: STEP, colours: 0, zeno, ration };
        let found = self.find_run(&runs, cost);
        if runs.demand.hope.take().is_some_and(|hope| hope.is_dashed()) {
            self.find_run(&runs, cost)
        } else {
            found
        }
    }
}

/// The runs that stay `within` a test, from the start or from a state with `trigger` on.
#[derive(Clone, Copy)]
pub(super) struct Stay<'t> {
    pub trigger: Option<&'t Test>,
    pub within: &'t Test,
    pub zeno: Zeno,
    pub timelocks: bool,
    /// As in [`Runs`].
    pub ration: Option<u64>,
}

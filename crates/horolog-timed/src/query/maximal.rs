//! `E[]`, `A<>` and `-->`: is there a maximal run that stays within a predicate?
//!
//! A run that ends, by waiting for ever or in a time-lock, gets a loop on its last state, so all
//! three kinds of maximal run are cycles to the search. For `p --> q`, the model first runs freely,
//! and may enter the confinement to `!q` wherever `p` holds.

use std::ops::ControlFlow;

use horolog_model::{Diagnostic, Predicate};
use horolog_search::{Acceptance, Colours, State, Successors};

use super::{Checker, Cost, Finding, Verdict, persist};
use crate::code::Failed;
use crate::predicate::{Test, TestCompiler};
use crate::replay::lasso_run;
use crate::space::{Mode, Space};
use crate::step::{StepKind, Stepper};
use crate::system::System;

/// A step of the model within the confinement, or the end of a run there.
const STAYS: Colours = 1;

struct Confined<'t> {
    within: &'t Test,
    /// Where the confinement may begin, and the cell that is 1 once it has; `None` for at the start.
    trigger: Option<(&'t Test, usize)>,
    reads_clocks: bool,
}

impl Mode for Confined<'_> {
    fn prepare<'a>(&'a self, _: &mut Stepper<'a>) {}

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
            stepper.overflowed |= formula.for_each_piece(&stepper.zone, &[], &mut |piece| {
                entries.push(piece.atoms.to_vec());
                ControlFlow::Continue(())
            });
            stepper.confinement = Some(self.within);
            for guard in entries {
                stepper.m.set(cell, 1);
                stepper.silent(&guard, 0, out)?;
            }
            (stepper.confinement, stepper.wants_enablings) = (None, false);
            return stepper.successors(0, out);
        }
        (stepper.confinement, stepper.wants_enablings) = (Some(self.within), true);
        stepper.settle()?;
        stepper.cross(out)?;
        if stepper.source.can_idle() {
            stepper.end(state, StepKind::Idle, STAYS, out);
            return Ok(());
        }
        stepper.successors(STAYS, out)?;
        stepper.deadlocks.find(&stepper.zone, &stepper.source, &stepper.enablings);
        stepper.deadlocks.spare_crossings(&stepper.zone, &stepper.crossings);
        if !stepper.deadlocks.zones().is_empty() {
            stepper.end(state, StepKind::Timelock, STAYS, out);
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
        let mut demand = std::mem::take(&mut compiler.demand);
        let (trigger, within) = (trigger.transpose()?, within?);
        demand.exact = true;
        let verdict = |holds| if holds { Verdict::Satisfied } else { Verdict::Violated };
        persist(|| {
            let mut system = self.system(&demand)?;
            let trigger = trigger.as_ref().map(|test| (test, system.layout.add(2)));
            let mode =
                Confined { within: &within, trigger, reads_clocks: !demand.needs.is_empty() };
            let space = Space { system: &system, mode: &mode, budget: self.budget };
            Ok(match self.find_lasso(space, &Acceptance::all_of(STAYS), cost)? {
                Some(lasso) => Finding::shown_by(verdict(wanted), lasso_run(space, &lasso, false)),
                None => Finding::new(verdict(!wanted), None),
            })
        })
    }
}

//! The first half of a step: its updates, and whether a fault in them or in its guard counts.

use horolog_model::OutOfRange;
use horolog_search::{Colours, Successors};
use horolog_zone::Constraint;

use super::Stepper;
use super::arrive::Arrival;
use super::moves::Moves;
use super::pieces::{meets, outside};
use crate::code::Failed;
use crate::program::EdgeNo;

impl Stepper<'_> {
    /// Lets `take` take a move, and unless it `is_noted`, adds where it is possible to the
    /// enablings, and says if that is the whole zone.
    #[inline(always)]
    pub(super) fn noting_enabling(
        &mut self,
        guard: &[Constraint],
        (is_noted, all_enabled): (bool, &mut bool),
        take: impl FnOnce(&mut Self) -> Result<bool, Failed>,
    ) -> Result<(), Failed> {
        if !is_noted {
            self.spare.clear();
            self.precondition = Some(std::mem::take(&mut self.spare));
        }
        let possible = take(self);
        let Some(precondition) = self.precondition.take() else { return possible.map(drop) };
        if possible? {
            let atoms = guard.iter().chain(&precondition).copied();
            *all_enabled = self.enablings.push_open(atoms, &self.zone);
        }
        self.spare = precondition;
        Ok(())
    }

    /// Takes edges from the part of the zone that meets `guard`. Returns `false` if the data rule
    /// the step out, whatever the clocks.
    #[inline]
    pub(super) fn take(
        &mut self,
        edges: &[EdgeNo],
        guard: &[Constraint],
        colours: Colours,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        let result = self.update(edges, guard).and_then(|urgent| match urgent {
            Some(urgent) => {
                let colours = colours | self.colours_of_step(edges, guard);
                self.arrive(Arrival { edges, guard, urgent, colours, tag: None }, out)
            }
            None => Ok(false),
        });
        if self.journal.is_some() {
            self.note_fresh(edges, guard, out.len());
        }
        self.conclude(edges, guard, result)
    }

    /// Goes back to the loaded state after a step.
    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        edges: &[EdgeNo],
        guard: &[Constraint],
        result: Result<bool, Failed>,
    ) -> Result<bool, Failed> {
        let result = result.or_else(|failed| self.blame(edges, guard, failed));
        self.m.undo();
        result
    }

    /// Fails with the fault of a move with at least this priority, if that move is possible where
    /// none of the enablings is.
    #[inline]
    pub(super) fn blame_guards(&mut self, moves: &Moves, least: (i32, i32)) -> Result<(), Failed> {
        for (one, fault) in moves.faulty.iter().filter(|(one, _)| one.priority >= least) {
            let (edges, guard) = moves.parts(one);
            let pieces =
                outside(&self.zone, guard, self.enablings.iter(), &mut self.guarded, self.budget);
            for piece in self.m.heed(pieces)? {
                let failed = self.m.fail(fault.clone());
                self.blame(edges, &piece, failed)?;
            }
        }
        Ok(())
    }

    /// Updates run before the clock guard is applied. A fault counts only if the guard can hold.
    #[cold]
    fn blame(
        &mut self,
        edges: &[EdgeNo],
        guard: &[Constraint],
        failed: Failed,
    ) -> Result<bool, Failed> {
        self.open_zone();
        if !meets(&self.zone, guard, &mut self.guarded) {
            return self.m.heed(self.budget.check()).map(|()| true);
        }
        let guard = guard.iter().map(|&atom| self.source.frame.globalise(atom));
        let negative = self.m.sign_checks.iter().map(|(check, _)| check.complement());
        let negative =
            negative.filter(|&atom| self.guarded.admits(self.shape.localise(atom))).take(1);
        self.attempt = Some((edges.to_vec(), guard.chain(negative).collect()));
        Err(failed)
    }

    /// Runs the updates, and gives the number of urgent locations unless the step does not exist.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        edges: &[EdgeNo],
        guard: &[Constraint],
    ) -> Result<Option<i32>, Failed> {
        let program = self.system.program;
        self.m.heed(self.budget.check())?;
        let mut urgent = self.crowd.urgent;
        for &edge in edges {
            let code = program.edge(edge);
            code.update.run(&mut self.m)?;
            self.m.set(program.location_cell(code.process), code.target.into());
            urgent += code.urgency;
        }
        if !self.m.sign_checks.is_empty() && meets(&self.zone, guard, &mut self.guarded) {
            let fails =
                |&&(check, _): &&(Constraint, _)| !self.guarded.implies(self.shape.localise(check));
            if let Some(&(_, span)) = self.m.sign_checks.iter().find(fails) {
                return Err(self.m.negative_clock(span));
            }
        }
        let tested_now = program.network.rules.out_of_range == OutOfRange::DisablesStep;
        Ok((!tested_now || self.m.is_in_range()).then_some(urgent))
    }
}

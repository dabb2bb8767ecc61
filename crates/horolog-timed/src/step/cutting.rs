//! Cutting a successor along the diagonal constraints and the confinement of its state.

use horolog_search::Successors;

use super::Stepper;
use super::arrive::Arrival;
use super::confine::time_axes;
use super::pieces::{Axis, slice};
use crate::code::{Failed, Fault};
use crate::cuts::CutId;
use crate::predicate::Formula;

impl Stepper<'_> {
    /// Emits `next` in pieces, none of which straddles a diagonal cut or leaves the confinement.
    pub(super) fn emit_slices(
        &mut self,
        arrival: Arrival<'_>,
        within: &Formula,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let system = self.system;
        let cuts = system.cuts_in(&self.m.cells);
        let groups: Vec<_> = cuts.chunk_by(|a, b| a.0 == b.0).collect();
        let cut = |&id: &CutId| self.target.frame.localise(system.cut(id));
        let mut axes: Vec<_> =
            groups.iter().map(|group| Axis(group.iter().map(cut).collect())).collect();
        axes.extend(time_axes(within));
        for pair in &system.pairs {
            self.m.set(pair.holds_cell, 0);
            self.m.set(pair.fails_cell, 0);
        }
        if axes.is_empty() {
            return if self.target.delay(system, &mut self.next) {
                self.emit(arrival, &[], out)
            } else {
                Ok(())
            };
        }
        if !self.next.delay_below(false, &self.target.frame.ceilings) {
            return Ok(());
        }
        self.refuse_drift(&axes, groups.len())?;
        let invariants = self.target.frame.ceilings.len();
        for (zone, slices) in slice(&self.next, &axes) {
            self.next.copy_from(&zone);
            if !within.holds_in(&zone) {
                continue;
            }
            for (group, &slice) in groups.iter().zip(&slices) {
                let pair = &system.pairs[group[0].0 as usize];
                let code = |slice: Option<usize>| {
                    slice.and_then(|at| group.get(at)).map_or(0, |cut| i64::from(cut.1) + 1)
                };
                self.m.set(pair.holds_cell, code(Some(slice)));
                self.m.set(pair.fails_cell, code(slice.checked_sub(1)));
            }
            let sliced = axes.iter().zip(&slices);
            let tops =
                sliced.clone().skip(groups.len()).filter_map(|(axis, &slice)| axis.top(slice));
            self.target.frame.ceilings.extend(tops);
            if self.target.delay(system, &mut self.next) {
                let walls = sliced.flat_map(|(axis, &slice)| axis.walls(slice));
                let walls: Vec<_> =
                    if self.record.is_some() { walls.collect() } else { Vec::new() };
                self.emit(arrival, &walls, out)?;
            }
            self.target.frame.ceilings.truncate(invariants);
        }
        Ok(())
    }

    /// Slices rely on differences that stay as they are, and on clocks that all move on.
    fn refuse_drift(&mut self, axes: &[Axis], diagonals: usize) -> Result<(), Failed> {
        let stopped = |clock| self.target.may_delay && self.target.stopped.contains(&clock);
        let (diagonal, timed) = axes.split_at(diagonals);
        let drifts =
            diagonal.iter().any(|axis| stopped(axis.0[0].left) != stopped(axis.0[0].right));
        if drifts || (!timed.is_empty() && self.target.may_delay && !self.target.stopped.is_empty())
        {
            let reason =
                "a stopwatch stands beside a diagonal constraint, or beside a clock of the query";
            return Err(self.m.fail(Fault::Undecided(reason.into())));
        }
        Ok(())
    }
}

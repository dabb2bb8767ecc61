//! Letting time pass only while a predicate holds.
//!
//! The constants of the predicate cut each clock's values into points and open intervals, and so
//! the valuations into boxes, in each of which it is true or false throughout. A confined zone
//! lies in one box. Time takes it to a neighbouring box by a silent step, if the predicate holds
//! there too.

use std::collections::BTreeMap;

use horolog_search::Successors;
use horolog_zone::{Bound, Constraint};

use super::pieces::{Axis, slice};
use super::{Step, StepKind, Stepper};
use crate::code::Failed;
use crate::predicate::Formula;

/// An axis for each clock that the formula compares with a constant. Its odd slices are points.
pub(super) fn time_axes(formula: &Formula) -> Vec<Axis> {
    let mut cuts = BTreeMap::<u16, Vec<Constraint>>::new();
    formula.for_each_atom(&mut |atom| {
        let atom = if atom.left == 0 { atom.complement() } else { atom };
        if atom.right == 0 {
            let both = [true, false].map(|strict| Bound::new(atom.bound.constant(), strict));
            cuts.entry(atom.left)
                .or_default()
                .extend(both.map(|bound| Constraint::upper(atom.left, bound)));
        }
    });
    let sorted = |mut cuts: Vec<Constraint>| {
        cuts.sort_unstable();
        cuts.dedup();
        Axis(cuts)
    };
    cuts.into_values().map(sorted).collect()
}

impl Stepper<'_> {
    /// Closes the settled, confined state's zone under delay within its box, and appends the
    /// successors in the next boxes. All next boxes, forbidden ones included, go to `crossings`.
    /// The box's upper walls stay among the ceilings of `source`.
    pub fn cross(&mut self, out: &mut Successors) -> Result<(), Failed> {
        self.crossings.clear();
        let test = self.confinement.expect("the state is confined");
        let within = test.resolve(&mut self.m, &self.source.frame)?;
        let axes = time_axes(&within);
        let here: Vec<_> = axes.iter().map(|axis| axis.slices(&self.zone).0).collect();
        let invariants = self.source.frame.ceilings.clone();
        self.source
            .frame
            .ceilings
            .extend(axes.iter().zip(&here).filter_map(|(axis, &slice)| axis.top(slice)));
        self.close_under_delay();
        if self.source.frame.ceilings.len() == invariants.len() || !self.source.may_delay {
            return Ok(());
        }
        // Clocks on a point all leave it at once. Only if there is none do others reach one.
        let on_point = here.iter().any(|slice| slice % 2 == 1);
        let furthest = |slice: usize| if on_point { slice.next_multiple_of(2) } else { slice + 1 };
        let mut ceilings = invariants.clone();
        ceilings
            .extend(axes.iter().zip(&here).filter_map(|(axis, &slice)| axis.top(furthest(slice))));
        self.next.copy_from(&self.zone);
        let non_empty = self.next.delay_below(true, &ceilings);
        debug_assert!(non_empty || self.next.overflowed());

        for (zone, slices) in slice(&self.next, &axes) {
            self.overflowed |= zone.overflowed();
            if slices == here {
                continue;
            }
            let walls = axes.iter().zip(&slices).flat_map(|(axis, &slice)| axis.walls(slice));
            let walls = walls.chain(invariants.iter().copied());
            self.crossings.push(walls.clone());
            if within.holds_in(&zone) {
                self.m.pack(&mut self.key)?;
                out.push_with(&self.key, 0, zone.profile_room(), |room| {
                    zone.write_profile(&self.source.frame.bounds, room)
                });
                if let Some(record) = &mut self.record {
                    let stay = walls.map(|atom| self.source.frame.globalise(atom));
                    let leg = crate::schedule::Leg {
                        may_delay: true,
                        stay: stay.collect(),
                        ..Default::default()
                    };
                    record.push(Step { kind: StepKind::Silent, leg, changes: Vec::new() });
                }
            }
        }
        Ok(())
    }
}

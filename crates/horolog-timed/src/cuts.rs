//! Diagonal constraints, which cut zones, and the cells of a key that say on which side a zone is.

use std::collections::BTreeSet;

use horolog_zone::Constraint;

use crate::analysis::clock_bounds::LocationNeeds;
use crate::analysis::needs::Needs;
use crate::code::Layout;
use crate::system::System;

/// The cuts on one difference of clocks, and the two cells of the key that say between which of
/// them a zone lies: each holds a position in `cuts` from 1, or 0 for none.
pub(crate) struct Pair {
    pub cuts: Vec<Constraint>,
    pub holds_cell: usize,
    pub fails_cell: usize,
}

/// A cut, as its pair and its position there.
pub(crate) type CutId = (u32, u32);

impl Pair {
    /// The pairs of all cuts that are needed somewhere, sorted. Their cells are added to the layout.
    pub fn all(needs: &LocationNeeds, layout: &mut Layout) -> Vec<Self> {
        let cuts: BTreeSet<_> = needs.iter().flat_map(|needs| &needs.cuts).copied().collect();
        let pair = |cuts: &[Constraint]| Self {
            cuts: cuts.to_vec(),
            holds_cell: layout.add(cuts.len() + 1),
            fails_cell: layout.add(cuts.len() + 1),
        };
        let cuts = Vec::from_iter(cuts);
        cuts.chunk_by(|a, b| (a.left, a.right) == (b.left, b.right)).map(pair).collect()
    }

    /// The constraints between which the zone of the state in `cells` lies, in global clocks.
    #[inline]
    pub fn walls(&self, cells: &[i64]) -> impl Iterator<Item = Constraint> + use<> {
        let cut = |cell: usize| (cells[cell] as usize).checked_sub(1).map(|at| self.cuts[at]);
        cut(self.holds_cell).into_iter().chain(cut(self.fails_cell).map(Constraint::complement))
    }
}

/// Where a cut is among the pairs, which have it.
pub(crate) fn cut_id(pairs: &[Pair], cut: Constraint) -> CutId {
    let pair = pairs.partition_point(|pair| pair.cuts[0] <= cut) - 1;
    (pair as u32, pairs[pair].cuts.partition_point(|&known| known < cut) as u32)
}

/// The same for all the cuts of some needs.
pub(crate) fn cut_ids(pairs: &[Pair], needs: &Needs) -> Vec<CutId> {
    needs.cuts.iter().map(|&cut| cut_id(pairs, cut)).collect()
}

impl System<'_> {
    /// The constraint itself, in global clocks.
    #[inline]
    pub fn cut(&self, (pair, at): CutId) -> Constraint {
        self.pairs[pair as usize].cuts[at as usize]
    }

    /// The cuts that matter in the state in `cells`, sorted.
    pub fn cuts_in(&self, cells: &[i64]) -> Vec<CutId> {
        let mut cuts = self.cuts_everywhere.clone();
        if !self.pairs.is_empty() {
            let locations = &cells[self.program.location_cell(0)..];
            cuts.extend(
                self.cuts_at.iter().zip(locations).flat_map(|(all, &at)| &all[at as usize]),
            );
            cuts.sort_unstable();
            cuts.dedup();
        }
        cuts
    }
}

//! Zones, as plain difference bound matrices.

use super::bound::{Bound, Constraint, Write};
use super::fault::Result;

/// A convex set of valuations. It is never empty, no clock is negative in it, and each entry is the
/// tightest bound on its difference. An operation that returns `false` leaves no zone to be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    /// The number of clocks, clock 0 included.
    dim: usize,
    entries: Vec<Bound>,
}

impl Zone {
    /// All clocks are 0.
    pub(crate) fn origin(dim: usize) -> Self {
        Self { dim, entries: vec![Bound::ZERO; dim * dim] }
    }

    /// All valuations.
    pub(crate) fn universe(dim: usize) -> Self {
        let mut entries = vec![Bound::NONE; dim * dim];
        (0..dim).for_each(|x| (entries[x], entries[x * dim + x]) = (Bound::ZERO, Bound::ZERO));
        Self { dim, entries }
    }

    /// The valuations that meet any `dim * dim` bounds, row by row, if there are any. This is the
    /// algorithm of Floyd and Warshall.
    pub(crate) fn closed(dim: usize, mut entries: Vec<Bound>) -> Result<Option<Self>> {
        for at in (0..dim).flat_map(|x| [x, x * dim + x]) {
            entries[at] = entries[at].min(Bound::ZERO);
        }
        let mut zone = Self { dim, entries };
        for via in 0..dim {
            for left in (0..dim).filter(|&left| left != via) {
                zone.shorten(left, zone.get(left, via), via)?;
            }
            if (0..dim).any(|x| zone.get(x, x) < Bound::ZERO) {
                return Ok(None);
            }
        }
        Ok(Some(zone))
    }

    /// Takes in what follows from `left - via` being within `bound`, for the row of `left`.
    #[inline]
    fn shorten(&mut self, left: usize, bound: Bound, via: usize) -> Result<()> {
        if bound != Bound::NONE {
            let rows = [left, via].map(|x| x * self.dim..(x + 1) * self.dim);
            let [row, onward] = self.entries.get_disjoint_mut(rows).expect("the clocks differ");
            for (entry, &rest) in row.iter_mut().zip(&*onward) {
                *entry = bound.plus(rest)?.min(*entry);
            }
        }
        Ok(())
    }

    /// The tightest bound on `left - right`.
    #[inline]
    pub(crate) fn get(&self, left: usize, right: usize) -> Bound {
        self.entries[left * self.dim + right]
    }

    /// The matrix, row by row.
    pub fn entries(&self) -> &[Bound] {
        &self.entries
    }

    /// Constraints that describe it.
    pub(crate) fn constraints(&self) -> impl Iterator<Item = Constraint> {
        let pairs = (0..self.dim).flat_map(|left| (0..self.dim).map(move |right| (left, right)));
        let all =
            pairs.map(|(left, right)| Constraint { left, right, bound: self.get(left, right) });
        all.filter(|one| one.bound != Bound::NONE && one.trivially().is_none())
    }

    /// Whether every valuation meets the constraint.
    #[inline]
    pub(crate) fn implies(&self, constraint: Constraint) -> bool {
        self.get(constraint.left, constraint.right) <= constraint.bound
    }

    /// Whether some valuation meets the constraint.
    #[inline]
    pub(crate) fn admits(&self, constraint: Constraint) -> bool {
        !self.implies(constraint.negated())
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.entries.iter().zip(&other.entries).all(|(ours, theirs)| ours >= theirs)
    }

    /// Keeps the valuations that meet the constraint, and tells whether there are any.
    #[inline]
    pub(crate) fn constrain(&mut self, constraint: Constraint) -> Result<bool> {
        if self.implies(constraint) || !self.admits(constraint) {
            return Ok(self.admits(constraint));
        }
        // A shortest path takes the new edge at most once.
        for x in 0..self.dim {
            let through = self.get(x, constraint.left).plus(constraint.bound)?;
            if through < self.get(x, constraint.right) {
                self.shorten(x, through, constraint.right)?;
            }
        }
        Ok(true)
    }

    /// The part that meets all the constraints.
    #[inline]
    pub(crate) fn meet(
        mut self,
        all: impl IntoIterator<Item = Constraint>,
    ) -> Result<Option<Self>> {
        for constraint in all {
            if !self.constrain(constraint)? {
                return Ok(None);
            }
        }
        Ok(Some(self))
    }

    /// Adds all that a delay leads to. If clocks besides clock 0 are `still`, this is the least
    /// zone that holds those valuations, and is exact for a single valuation.
    pub(crate) fn elapse(&mut self, still: &[usize]) {
        for x in (1..self.dim).filter(|x| !still.contains(x)) {
            still.iter().chain(&[0]).for_each(|y| self.entries[x * self.dim + y] = Bound::NONE);
        }
    }

    /// Adds all from which a delay leads here. If clocks besides clock 0 are `still`, this is exact
    /// only for a zone that needs no diagonal constraint.
    pub(crate) fn rewind(&mut self, still: &[usize]) -> Result<()> {
        let dim = self.dim;
        let running = || (1..dim).filter(|x| !still.contains(x));
        for x in running() {
            // Time goes back until some running clock is 0.
            let floor = running().map(|y| self.get(y, x)).fold(Bound::ZERO, Bound::min);
            for &y in still.iter().chain(&[0]) {
                self.entries[y * dim + x] = self.get(y, 0).plus(floor)?;
            }
        }
        Ok(())
    }

    /// The zone whose clock `i` is our clock `origins[i].0` plus `origins[i].1`, which is not
    /// negative.
    pub(crate) fn image(&self, origins: &[(usize, i64)]) -> Result<Self> {
        let mut entries = Vec::with_capacity(origins.len().pow(2));
        for &(left, _) in origins {
            entries.extend(origins.iter().map(|&(right, _)| self.get(left, right)));
        }
        let dim = origins.len();
        for (x, &(_, offset)) in origins.iter().enumerate().filter(|(_, origin)| origin.1 != 0) {
            let (more, less) = (Bound::new(offset, false)?, Bound::new(-offset, false)?);
            for y in (0..dim).filter(|&y| y != x) {
                entries[x * dim + y] = entries[x * dim + y].plus(more)?;
                entries[y * dim + x] = entries[y * dim + x].plus(less)?;
            }
        }
        Ok(Self { dim, entries })
    }

    /// The valuations that the writes take into this zone.
    pub(crate) fn preimage(&self, writes: &[Write]) -> Result<Option<Self>> {
        let mut entries = vec![Bound::NONE; self.dim * self.dim];
        for (at, &bound) in self.entries.iter().enumerate().filter(|(_, b)| **b != Bound::NONE) {
            let after = Constraint { left: at / self.dim, right: at % self.dim, bound };
            let Constraint { left, right, bound } = after.before(writes)?;
            entries[left * self.dim + right] = entries[left * self.dim + right].min(bound);
        }
        Self::closed(self.dim, entries)
    }
}

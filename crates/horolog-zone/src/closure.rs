//! The vector kernels that tighten a matrix and keep it closed.
//!
//! A matrix is stored by columns: lane `i` of column `j` bounds `x_i - x_j`. Delays, upper bounds
//! and profiles all work on whole columns. Lanes past the dimension hold no bound.

use fearless_simd::prelude::*;

use crate::lane::Element;
use crate::{Bound, Constraint};

/// A matrix in a kernel, with the extremes of all the sums computed on it.
pub(crate) struct Columns<'a, S: Simd, E: Element> {
    pub simd: S,
    pub lanes: &'a mut [E],
    pub dim: usize,
    /// The vectors in one column.
    pub vectors: usize,
    highest: E::Vector<S>,
    lowest: E::Vector<S>,
}

/// The vector that starts at lane `at`.
#[inline(always)]
pub(crate) fn load<S: Simd, E: Element>(simd: S, lanes: &[E], at: usize) -> E::Vector<S> {
    E::Vector::<S>::from_slice(simd, &lanes[at..at + E::LEN])
}

/// The vector with `value` in every lane.
#[inline(always)]
pub(crate) fn splat<S: Simd, E: Element>(simd: S, value: E) -> E::Vector<S> {
    E::Vector::<S>::splat(simd, value)
}

/// The vector with `first` in the lanes below `count`, and `rest` in the others.
#[inline(always)]
pub(crate) fn prefix<S: Simd, E: Element>(
    simd: S,
    count: usize,
    first: E::Vector<S>,
    rest: E::Vector<S>,
) -> E::Vector<S> {
    iota::<S, E>(simd).simd_lt(splat(simd, E::wrap(count.min(E::LEN) as i64))).select(first, rest)
}

#[inline(always)]
fn iota<S: Simd, E: Element>(simd: S) -> E::Vector<S> {
    E::Vector::<S>::from_fn(
        simd,
        #[inline(always)]
        |lane| E::wrap(lane as i64),
    )
}

impl<'a, S: Simd, E: Element> Columns<'a, S, E> {
    #[inline(always)]
    pub fn new(simd: S, lanes: &'a mut [E], dim: usize, vectors: usize) -> Self {
        let zero = splat(simd, E::wrap(0));
        Self { simd, lanes, dim, vectors, highest: zero, lowest: zero }
    }

    #[inline(always)]
    pub fn at(&self, column: usize, vector: usize) -> usize {
        (column * self.vectors + vector) * E::LEN
    }

    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> E {
        self.lanes[self.at(column, 0) + row]
    }

    #[inline(always)]
    pub fn load(&self, column: usize, vector: usize) -> E::Vector<S> {
        load(self.simd, self.lanes, self.at(column, vector))
    }

    #[inline(always)]
    pub fn store(&mut self, column: usize, vector: usize, value: E::Vector<S>) {
        let at = self.at(column, vector);
        value.store_slice(&mut self.lanes[at..at + E::LEN]);
    }

    /// `value`, a vector of some column, with `<= 0` in the lane of `row` if it has that lane.
    #[inline(always)]
    pub fn zero_at(&self, row: usize, vector: usize, value: E::Vector<S>) -> E::Vector<S> {
        let lane = row.wrapping_sub(vector * E::LEN).min(E::LEN);
        let here = iota::<S, E>(self.simd).simd_eq(splat(self.simd, E::wrap(lane as i64)));
        here.select(splat(self.simd, E::wrap(Bound::ZERO.0)), value)
    }

    /// Adds a finite bound to every lane. A sum is weak only if both its terms are.
    ///
    /// Lanes without a bound add `bound` to 0, and every column has `<= 0` on the diagonal, so a
    /// saturated `bound` is noticed too.
    #[inline(always)]
    pub fn add(&mut self, lanes: E::Vector<S>, bound: E) -> E::Vector<S> {
        let simd = self.simd;
        let (none, bound) = (splat(simd, E::MAX), splat(simd, bound));
        let constant = splat(simd, E::wrap(!1));
        let unbounded = lanes.simd_eq(none);
        let finite = unbounded.select(splat(simd, E::wrap(1)), lanes);
        let sum = (finite & (bound | constant)).saturating_add(bound & constant);
        self.highest = self.highest.max(sum);
        self.lowest = self.lowest.min(sum);
        unbounded.select(none, sum)
    }

    /// Whether some sum did not fit its lane.
    #[inline(always)]
    pub fn overflowed(&self) -> bool {
        let high = self.highest.simd_eq(splat(self.simd, E::MAX));
        (high | self.lowest.simd_le(splat(self.simd, E::wrap(E::MIN.widen() + 1)))).any_true()
    }

    /// `column = min(column, via + bound)`
    #[inline(always)]
    pub fn relax(&mut self, column: usize, via: usize, bound: E) {
        for vector in 0..self.vectors {
            let path = self.add(self.load(via, vector), bound);
            self.store(column, vector, self.load(column, vector).min(path));
        }
    }

    /// One round of Floyd and Warshall, `c[i][j] = min(c[i][j], c[i][via] + c[via][j])`, for the
    /// columns `j` that have bit `j % 64` in `among`.
    #[inline(always)]
    pub fn pivot(&mut self, via: usize, among: u64) {
        let (stride, lanes) = (self.vectors * E::LEN, std::mem::take(&mut self.lanes));
        // Row `via` does not change, so the vectors of a column can be taken in separate passes.
        for at in (0..self.vectors).map(|vector| vector * E::LEN) {
            let (from, mut among) = (load(self.simd, lanes, via * stride + at), among);
            for column in lanes[..self.dim * stride].chunks_exact_mut(stride) {
                if (among & 1 == 1) & (column[via] != E::MAX) {
                    let path = self.add(from, column[via]);
                    load(self.simd, column, at).min(path).store_slice(&mut column[at..at + E::LEN]);
                }
                among = among.rotate_right(1);
            }
        }
        self.lanes = lanes;
    }

    /// Adds `a - b <= g` in one pass: `c[i][j] = min(c[i][j], c[i][a] + g + c[b][j])`.
    /// Returns whether the zone is still non-empty.
    #[inline(always)]
    pub fn constrain(&mut self, constraint: Constraint) -> bool {
        let (a, b, g) = (constraint.left.into(), constraint.right.into(), constraint.bound);
        if g >= self.get(a, b).bound() {
            return true;
        }
        if g + self.get(b, a).bound() < Bound::ZERO {
            return false;
        }
        for column in 0..self.dim {
            let through = g + self.get(b, column).bound();
            // By the triangle inequality, no other row gains unless row `a` does.
            if through < self.get(a, column).bound() {
                self.relax(column, a, E::saturate(through.0));
            }
        }
        true
    }

    /// Lets time pass if `delay`, then adds all the upper bounds in one pass: they change only
    /// column 0 directly, and every new path leads through it.
    #[inline(always)]
    pub fn cap(&mut self, delay: bool, ceilings: &[Constraint]) -> bool {
        let mut tightened = false;
        for vector in 0..self.vectors {
            let old = self.load(0, vector);
            let mut new =
                if delay { self.zero_at(0, vector, splat(self.simd, E::MAX)) } else { old };
            for ceiling in ceilings {
                let via = self.load(ceiling.left.into(), vector);
                new = new.min(self.add(via, E::saturate(ceiling.bound.0)));
            }
            tightened |= new.simd_lt(old).any_true();
            self.store(0, vector, new);
        }
        if tightened {
            if self.get(0, 0).bound() < Bound::ZERO {
                return false;
            }
            self.pivot(0, !0);
        }
        true
    }
}

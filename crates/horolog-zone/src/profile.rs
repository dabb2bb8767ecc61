//! Profiles: a canonical form in which aLU subsumption is a lane-wise comparison.
//!
//! Herbreteau, Srivathsan and Walukiewicz ("Better abstractions for timed automata", 2012) show
//! that a zone `Z` is *not* simulated by `Z'` exactly if, for some clocks `x` and `y`,
//!
//! ```text
//! Z[0][x] >= (<=, -U(x))   and   Z'[y][x] < Z[y][x]   and   Z'[y][x] + (<, -L(y)) < Z[0][x].
//! ```
//!
//! Let `cap(y, x)` be the least bound that fails the third test. The profile of `Z` is
//!
//! ```text
//! P[y][x] = min(Z[y][x], cap(y, x))   if the first test holds for x, otherwise minus infinity,
//! ```
//!
//! so `Z'` simulates `Z` exactly if `P <= Z'`. That implies `Z[0][x] <= Z'[0][x]` in every column
//! that counts, hence `cap <= cap'`, and so it is the same as `P <= P'`. Zones that simulate each
//! other therefore have the same profile, and profiles are finitely many.
//!
//! A profile also gives back a zone of its class: keep the bounds below their caps, drop the
//! others, and say `x > U(x)` for the columns that do not count. That zone includes `Z`, and its
//! own profile is at most `Z`.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use crate::closure::{Columns, load, prefix, splat};
use crate::lane::{Element, with_element, with_kernels};
use crate::zone::with_columns;
use crate::{Bound, Kernels, Zone};

/// The largest constants that a clock may yet be compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClockBounds {
    /// In `x > c` and `x >= c`; at least 0, or [`Self::NEVER`].
    pub lower: i64,
    /// In `x < c` and `x <= c`; at least 0, or [`Self::NEVER`].
    pub upper: i64,
}

impl ClockBounds {
    /// There is no such comparison.
    pub const NEVER: i64 = i64::MIN / 8;
    /// The bounds of a clock that is never read.
    pub const INACTIVE: Self = Self::both(Self::NEVER);
    /// The bounds of clock 0.
    pub const ZERO: Self = Self::both(0);

    /// The same constant on both sides.
    pub const fn both(constant: i64) -> Self {
        Self { lower: constant, upper: constant }
    }

    /// The larger on each side.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.max(other.upper) }
    }

    /// The larger of its two constants.
    #[inline]
    pub fn largest(self) -> i64 {
        self.lower.max(self.upper)
    }

    /// Whether the clock's value matters.
    #[inline]
    pub fn is_active(self) -> bool {
        self.largest() >= 0
    }
}

/// Profiles are padded with zeros to a multiple of this many words.
const GRAIN: usize = 2;

impl Zone {
    fn profile_words(&self) -> usize {
        (self.dim * self.dim * self.kernels.lane.bytes()).div_ceil(8 * GRAIN) * GRAIN
    }

    /// The words that [`write_profile`](Self::write_profile) may touch.
    #[inline]
    pub fn profile_room(&self) -> usize {
        self.profile_words() + 4
    }

    /// Writes the profile and returns its length, which is 0 without clocks. `bounds` starts with
    /// [`ClockBounds::ZERO`], and none exceeds the lane's largest constant.
    pub fn write_profile(&self, bounds: &[ClockBounds], out: &mut [u64]) -> usize {
        debug_assert_eq!(bounds.len(), self.dim);
        if self.dim == 1 {
            return 0;
        }
        with_kernels!(self.kernels, simd, E => {
            let (zone, out) = (cast_slice::<_, E>(&self.blocks), cast_slice_mut::<_, E>(out));
            if self.vectors == 1 {
                encode(simd, zone, 1, bounds, out);
            } else {
                encode(simd, zone, self.vectors, bounds, out);
            }
        });
        self.profile_words()
    }

    /// Whether it has clocks, and simulates every zone under these bounds.
    #[inline]
    pub fn is_greatest(&self, bounds: &[ClockBounds]) -> bool {
        self.dim > 1
            && with_element!(self.kernels.lane, E => {
                let columns = cast_slice::<_, E>(&self.blocks).chunks(self.vectors * E::LEN);
                let columns = columns.zip(bounds).enumerate().rev();
                columns.filter(|(_, (_, bounds))| bounds.upper >= 0).all(|(x, (column, _))| {
                    let at_cap = |(y, (lane, bounds)): (usize, (&E, &ClockBounds))| {
                        y == x || y == 0 || lane.widen() >= 2 * bounds.lower + 2
                    };
                    column[0].bound() == Bound::ZERO
                        && column.iter().zip(bounds).enumerate().all(at_cap)
                })
            })
    }

    /// Becomes a zone that has this profile, and that includes every zone that has it.
    pub fn read_profile(&mut self, bounds: &[ClockBounds], profile: &[u64]) {
        self.reshape(bounds.len());
        let origin = [Bound::ZERO.0 as u64];
        let profile = if self.dim == 1 { &origin } else { profile };
        with_columns!(self, columns => decode(&mut columns, bounds, cast_slice(profile)));
    }
}

/// `2 L(y)` for the rows `y` of one vector.
#[inline(always)]
fn twice_lower<S: Simd, E: Element>(
    simd: S,
    bounds: &[ClockBounds],
    vector: usize,
) -> E::Vector<S> {
    let mut lanes = splat(simd, E::MIN);
    for (lane, bounds) in bounds[vector * E::LEN..].iter().take(E::LEN).enumerate() {
        lanes[lane] = E::wrap((2 * bounds.lower).max(E::MIN.widen()));
    }
    lanes
}

/// `cap(y, x) = (<, L(y) + c)`, where `c` is the least integer with `(<, c) >= Z[0][x]`.
#[inline(always)]
fn caps<S: Simd, E: Element>(simd: S, twice_lower: E::Vector<S>, floor: E) -> E::Vector<S> {
    twice_lower.saturating_add(splat(simd, E::wrap(floor.widen().wrapping_add(1) & !1)))
}

#[inline(always)]
fn encode<S: Simd, E: Element>(
    simd: S,
    zone: &[E],
    vectors: usize,
    bounds: &[ClockBounds],
    out: &mut [E],
) {
    let dim = bounds.len();
    // Columns are written without padding. What a store spills lands where a later one writes.
    for vector in (0..vectors).rev() {
        let lower = twice_lower::<S, E>(simd, bounds, vector);
        let mut at = vector * E::LEN;
        for (column, bounds) in zone.chunks_exact(vectors * E::LEN).zip(bounds) {
            let floor = column[0];
            let counts = floor.widen() > -2 * bounds.upper;
            let limit = splat(simd, std::hint::select_unpredictable(counts, E::MAX, E::MIN));
            let lanes = load(simd, column, vector * E::LEN).min(caps(simd, lower, floor));
            lanes.min(limit).store_slice(&mut out[at..][..E::LEN]);
            at += dim;
        }
    }
    splat(simd, E::wrap(0)).store_slice(&mut out[dim * dim..dim * dim + E::LEN]);
}

#[inline(always)]
fn decode<S: Simd, E: Element>(
    zone: &mut Columns<'_, S, E>,
    bounds: &[ClockBounds],
    profile: &[E],
) {
    let (simd, dim) = (zone.simd, zone.dim);
    let none = splat(simd, E::MAX);
    // The columns that have lost a bound. The others are as tight as they were.
    let mut loose = 0u64;
    for vector in 0..zone.vectors {
        let lower = twice_lower::<S, E>(simd, bounds, vector);
        let padding = prefix::<S, E>(simd, dim - vector * E::LEN, splat(simd, E::MIN), none);
        // A row without a lower constant loses all its bounds, and gets none back.
        let rows = lower.simd_gt(splat(simd, E::MIN));
        for column in 0..dim {
            let floor = profile[column * dim];
            let mut lanes = none;
            if floor != E::MIN {
                let at = column * dim + vector * E::LEN;
                if at + E::LEN <= profile.len() {
                    lanes = load(simd, profile, at);
                } else {
                    lanes.as_mut_slice()[..profile.len() - at].copy_from_slice(&profile[at..]);
                }
                let kept = lanes.simd_lt(caps(simd, lower, floor)).select(lanes, none);
                lanes = prefix::<S, E>(simd, usize::from(vector == 0), lanes, kept).max(padding);
            }
            lanes = zone.zero_at(column, vector, lanes);
            loose |= u64::from((floor != E::MIN) & (lanes.simd_eq(none) & rows).any_true())
                << (column % 64);
            zone.store(column, vector, lanes);
        }
    }
    // A column that does not count is entered from clock 0 alone, so it shortens no path between
    // the others, and is itself column 0 plus one bound.
    for via in (0..dim).filter(|_| loose != 0) {
        if profile[via * dim] != E::MIN && bounds[via].lower >= 0 {
            zone.pivot(via, loose);
        }
    }
    for column in 1..dim {
        if profile[column * dim] == E::MIN {
            let upper = bounds[column].upper;
            let floor = if upper < 0 { Bound::ZERO } else { Bound::strict(-upper) };
            zone.relax(column, 0, E::wrap(floor.0));
        }
    }
}

impl Kernels {
    /// Whether profile `a` is simulated by `b`, and whether `b` is by `a`. Both are under the same
    /// bounds.
    #[inline]
    pub fn compare(self, a: &[u64], b: &[u64]) -> (bool, bool) {
        debug_assert_eq!(a.len(), b.len());
        with_kernels!(self, simd, E => compare::<_, E>(simd, cast_slice(a), cast_slice(b)))
    }

    /// A summary of a profile that only gains bits as the zone grows: for each pair of clocks,
    /// whether the first may exceed the second.
    pub fn signature(self, profile: &[u64]) -> u128 {
        with_kernels!(self, simd, E => {
            let mut bits = 0u128;
            for (index, lanes) in cast_slice::<_, E>(profile).chunks(E::LEN).enumerate() {
                let positive = padded(simd, lanes).simd_gt(splat(simd, E::wrap(Bound::ZERO.0)));
                bits |= u128::from(positive.to_bitmask()) << (index * E::LEN % 128);
            }
            bits
        })
    }

    /// A summary like [`signature`](Self::signature), of where a profile lies above and below another.
    /// Profiles of one state differ in few lanes, and this spends its bits on those.
    pub fn signature_beside(self, profile: &[u64], pivot: &[u64]) -> u128 {
        with_kernels!(self, simd, E => {
            let (mut above, mut below) = (0u64, 0u64);
            let (ours, theirs) = (cast_slice::<_, E>(profile), cast_slice::<_, E>(pivot));
            for (index, (a, b)) in ours.chunks(E::LEN).zip(theirs.chunks(E::LEN)).enumerate() {
                let (a, b, shift) = (padded(simd, a), padded(simd, b), index * E::LEN % 64);
                above |= a.simd_gt(b).to_bitmask() << shift;
                below |= a.simd_lt(b).to_bitmask() << shift;
            }
            u128::from(above) << 64 | u128::from(!below)
        })
    }
}

/// A vector, or half of one, filled up with zeros.
#[inline(always)]
fn padded<S: Simd, E: Element>(simd: S, lanes: &[E]) -> E::Vector<S> {
    if lanes.len() >= E::LEN {
        return load(simd, lanes, 0);
    }
    let mut vector = splat(simd, E::wrap(0));
    vector.as_mut_slice()[..E::LEN / 2].copy_from_slice(lanes);
    vector
}

#[inline(always)]
fn compare<S: Simd, E: Element>(simd: S, a: &[E], b: &[E]) -> (bool, bool) {
    let mut exceeds = <E::Vector<S> as SimdBase<S>>::Mask::splat(simd, false);
    let mut falls_short = exceeds;
    let (whole_a, whole_b) = (a.chunks_exact(E::LEN), b.chunks_exact(E::LEN));
    if !whole_a.remainder().is_empty() {
        let (x, y) = (padded(simd, whole_a.remainder()), padded(simd, whole_b.remainder()));
        (exceeds, falls_short) = (x.simd_gt(y), x.simd_lt(y));
    }
    for (a, b) in whole_a.zip(whole_b) {
        let (x, y) = (load(simd, a, 0), load(simd, b, 0));
        exceeds |= x.simd_gt(y);
        falls_short |= x.simd_lt(y);
    }
    (exceeds.all_false(), falls_short.all_false())
}

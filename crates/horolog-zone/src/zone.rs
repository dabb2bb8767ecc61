//! The difference bound matrix that is computed with.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use crate::closure::load;
use crate::lane::{Element, with_element, with_kernels};
use crate::{Bound, Constraint, Kernels};

/// Storage that is aligned for the widest vector in use.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Block([u8; 32]);

/// A non-empty zone, as a closed matrix: every bound is as tight as the others imply.
///
/// An operation that may empty the zone returns `false` if it did; the matrix then means nothing
/// until it is overwritten. So it does once [`overflowed`](Self::overflowed) is set, which passes
/// on to every zone made from this one and is never cleared.
#[derive(Clone)]
pub struct Zone {
    pub(crate) kernels: Kernels,
    pub(crate) dim: usize,
    pub(crate) vectors: usize,
    pub(crate) overflowed: bool,
    /// Never shrinks, so that a reused zone does not allocate.
    pub(crate) blocks: Vec<Block>,
}

/// Runs `$body` on the zone's [`Columns`](crate::closure::Columns). Columns of one vector get code
/// of their own, without inner loops.
macro_rules! with_columns {
    ($zone:expr, $columns:ident => $body:expr) => {{
        let zone: &mut $crate::Zone = $zone;
        $crate::lane::with_kernels!(zone.kernels, simd, E => {
            let lanes = bytemuck::cast_slice_mut::<_, E>(&mut zone.blocks);
            let (result, overflowed) = if zone.vectors == 1 {
                let mut $columns = $crate::closure::Columns::new(simd, lanes, zone.dim, 1);
                ($body, $columns.overflowed())
            } else {
                let mut $columns = $crate::closure::Columns::new(simd, lanes, zone.dim, zone.vectors);
                ($body, $columns.overflowed())
            };
            zone.overflowed |= overflowed;
            result
        })
    }};
}
pub(crate) use with_columns;

impl Zone {
    /// The zone in which all of so many clocks are 0.
    pub fn origin(kernels: Kernels, clocks: usize) -> Self {
        let mut zone = Self { kernels, dim: 0, vectors: 0, overflowed: false, blocks: Vec::new() };
        zone.reshape(clocks + 1);
        let (dim, stride) = (zone.dim, zone.stride());
        with_element!(kernels.lane, E => {
            for column in cast_slice_mut::<_, E>(&mut zone.blocks).chunks_mut(stride).take(dim) {
                column[..dim].fill(E::wrap(Bound::ZERO.0));
                column[dim..].fill(E::MAX);
            }
        });
        zone
    }

    /// Makes room for another dimension. The content is arbitrary afterwards.
    #[inline]
    pub(crate) fn reshape(&mut self, dim: usize) {
        self.dim = dim;
        self.vectors = ((dim - 1) >> self.kernels.lane.log_vector_len()) + 1;
        if self.blocks.len() < self.blocks_in_use() {
            self.blocks.resize(self.blocks_in_use(), Block::zeroed());
        }
    }

    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.vectors << self.kernels.lane.log_vector_len()
    }

    #[inline]
    fn blocks_in_use(&self) -> usize {
        (self.dim * self.stride() * self.kernels.lane.bytes()).div_ceil(size_of::<Block>())
    }

    /// The number of clocks, without clock 0.
    #[inline]
    pub fn clocks(&self) -> usize {
        self.dim - 1
    }

    /// Whether a bound was too large for the lane. The caller starts again with a wider one.
    #[inline]
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Becomes equal to a zone with the same lane, without allocating.
    #[inline]
    pub fn copy_from(&mut self, other: &Zone) {
        debug_assert_eq!(self.kernels.lane, other.kernels.lane);
        self.reshape(other.dim);
        self.overflowed |= other.overflowed;
        let used = self.blocks_in_use();
        self.blocks[..used].copy_from_slice(&other.blocks[..used]);
    }

    /// The tightest bound on `left - right`.
    #[inline]
    pub fn bound(&self, left: u16, right: u16) -> Bound {
        debug_assert!(usize::from(left.max(right)) < self.dim);
        let at = usize::from(right) * self.stride() + usize::from(left);
        with_element!(self.kernels.lane, E => cast_slice::<_, E>(&self.blocks)[at].bound())
    }

    /// Appends what `convert` makes of each bound, those with the same left clock together.
    #[inline]
    pub fn list_bounds<T>(&self, out: &mut Vec<T>, convert: impl Fn(Bound) -> T) {
        with_element!(self.kernels.lane, E => {
            let lanes = &cast_slice::<_, E>(&self.blocks)[..self.dim * self.stride()];
            for left in 0..self.dim {
                out.extend(lanes.chunks_exact(self.stride()).map(|column| convert(column[left].bound())));
            }
        });
    }

    fn set(&mut self, left: u16, right: u16, bound: Bound) {
        let at = usize::from(right) * self.stride() + usize::from(left);
        with_element!(self.kernels.lane, E => {
            let lane = E::saturate(bound.0);
            self.overflowed |= lane.bound() != bound || lane == E::MIN;
            cast_slice_mut(&mut self.blocks)[at] = lane;
        });
    }

    fn indices(&self) -> std::ops::Range<u16> {
        0..self.dim as u16
    }

    /// All its finite bounds on two different clocks, those with clock 0 first.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        let simple = (1..self.dim as u16).flat_map(|clock| [(clock, 0), (0, clock)]);
        let dim = self.dim as u16;
        let diagonal = (1..dim).flat_map(move |left| (1..dim).map(move |right| (left, right)));
        simple
            .chain(diagonal)
            .map(|(left, right)| Constraint { left, right, bound: self.bound(left, right) })
            .filter(|c| c.left != c.right && c.bound.is_finite())
    }

    /// Whether every valuation meets the constraint.
    #[inline]
    pub fn implies(&self, constraint: Constraint) -> bool {
        self.bound(constraint.left, constraint.right) <= constraint.bound
    }

    /// Whether some valuation meets the constraint.
    #[inline]
    pub fn admits(&self, constraint: Constraint) -> bool {
        !self.implies(constraint.complement())
    }

    /// Intersects with the constraints.
    #[must_use]
    pub fn constrain(&mut self, constraints: &[Constraint]) -> bool {
        constraints.is_empty()
            || with_columns!(self, columns => 'all: {
                for &constraint in constraints {
                    if !columns.constrain(constraint) {
                        break 'all false;
                    }
                }
                true
            })
    }

    /// Lets any amount of time pass if `delay`, then intersects with upper bounds on clocks.
    #[must_use]
    pub fn delay_below(&mut self, delay: bool, ceilings: &[Constraint]) -> bool {
        debug_assert!(ceilings.iter().all(|ceiling| ceiling.right == 0));
        with_columns!(self, columns => columns.cap(delay, ceilings))
    }

    /// The least zone that holds all delays during which the `stopped` clocks stand still.
    pub fn delay_except(&mut self, stopped: &[u16]) {
        for running in (1..self.dim as u16).filter(|clock| !stopped.contains(clock)) {
            for &still in stopped.iter().chain(&[0]) {
                self.set(running, still, Bound::INFINITE);
            }
        }
    }

    /// Adds all valuations from which a delay leads into the zone.
    pub fn rewind(&mut self) {
        let (dim, stride) = (self.dim, self.stride());
        with_element!(self.kernels.lane, E => {
            // With `x_i >= 0`, only `x_i - x_j <= c` is left to bound `x_j` from below.
            for column in cast_slice_mut::<_, E>(&mut self.blocks).chunks_mut(stride).take(dim).skip(1) {
                column[0] = column[1..].iter().copied().fold(E::MAX, Ord::min);
            }
        });
    }

    /// Becomes the zone of all valuations of its clocks.
    pub fn release(&mut self) {
        for left in self.indices() {
            for right in self.indices() {
                self.set(
                    left,
                    right,
                    if left == right || left == 0 { Bound::ZERO } else { Bound::INFINITE },
                );
            }
        }
    }

    /// Adds `amount` to a clock, which must not become negative.
    pub fn shift(&mut self, clock: u16, amount: i64) {
        for other in self.indices().filter(|&other| other != clock) {
            self.set(clock, other, self.bound(clock, other).shifted(amount));
            self.set(other, clock, self.bound(other, clock).shifted(-amount));
        }
    }

    /// Whether a zone over the same clocks lies within this one.
    pub fn includes(&self, other: &Zone) -> bool {
        debug_assert_eq!(self.dim, other.dim);
        with_kernels!(self.kernels, simd, E => 'all: {
            let (ours, theirs) = (cast_slice::<_, E>(&self.blocks), cast_slice::<_, E>(&other.blocks));
            for at in (0..self.dim * self.stride()).step_by(E::LEN) {
                if load(simd, ours, at).simd_lt(load(simd, theirs, at)).any_true() {
                    break 'all false;
                }
            }
            true
        })
    }
}

impl std::fmt::Debug for Zone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.constraints()).finish()
    }
}

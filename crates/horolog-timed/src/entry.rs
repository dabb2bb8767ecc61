//! What locations say about a clock, in one word.

use horolog_zone::{Bound, ClockBounds};

const BITS: u32 = 21;
const FIELD: u64 = (1 << BITS) - 1;

/// A clock's lower and upper bound, and the tightest constant ceiling of the invariants. Each is a
/// rank on a [`Scale`], where 0 is none and higher is more demanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry(pub u64);

impl Entry {
    pub const BLANK: Self = Self(0);
    /// Clock 0 is always there, and is compared with 0.
    pub const ZERO: Self = Self(1 | 1 << BITS);

    /// What both say together.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        let larger = |shift: u32| (self.0 & FIELD << shift).max(other.0 & FIELD << shift);
        Self(larger(0) | larger(BITS) | larger(2 * BITS))
    }

    /// A clock with a ceiling has an upper bound too.
    #[inline]
    pub fn is_active(self) -> bool {
        self != Self::BLANK
    }

    #[inline]
    pub fn has_ceiling(self) -> bool {
        self.0 >> (2 * BITS) != 0
    }
}

/// The constants and ceilings that occur, by rank.
pub(crate) struct Scale {
    constants: Vec<i64>,
    ceilings: Vec<Bound>,
}

impl Scale {
    /// `None` if there are too many to rank.
    pub fn new(mut constants: Vec<i64>, mut ceilings: Vec<Bound>) -> Option<Self> {
        constants.extend([ClockBounds::NEVER, 0]);
        constants.sort_unstable();
        constants.dedup();
        ceilings.push(Bound::INFINITE);
        ceilings.sort_unstable_by(|a, b| b.cmp(a));
        ceilings.dedup();
        (constants.len().max(ceilings.len()) as u64 <= FIELD)
            .then_some(Self { constants, ceilings })
    }

    pub fn of_bounds(&self, bounds: ClockBounds) -> Entry {
        let rank = |constant| self.constants.partition_point(|&known| known < constant) as u64;
        Entry(rank(bounds.lower) | rank(bounds.upper) << BITS)
    }

    pub fn of_ceiling(&self, ceiling: Bound) -> Entry {
        Entry((self.ceilings.partition_point(|&known| known > ceiling) as u64) << (2 * BITS))
    }

    #[inline(always)]
    pub fn view(&self) -> ScaleView<'_> {
        ScaleView { constants: &self.constants, ceilings: &self.ceilings }
    }
}

/// A scale, for reading many entries.
#[derive(Clone, Copy)]
pub(crate) struct ScaleView<'s> {
    constants: &'s [i64],
    ceilings: &'s [Bound],
}

impl ScaleView<'_> {
    #[inline(always)]
    pub fn bounds(self, entry: Entry) -> ClockBounds {
        let constant = |shift: u32| self.constants[(entry.0 >> shift & FIELD) as usize];
        ClockBounds { lower: constant(0), upper: constant(BITS) }
    }

    /// It is infinite if there is none.
    #[inline(always)]
    pub fn ceiling(self, entry: Entry) -> Bound {
        self.ceilings[(entry.0 >> (2 * BITS)) as usize]
    }
}

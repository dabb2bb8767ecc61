//! Bounds on the difference of two clocks, with checked arithmetic.

use serde::{Deserialize, Serialize};

use super::fault::{Result, require};

/// `< c` as `2c` and `<= c` as `2c + 1`, so that tighter is smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound(i64);

/// No finite bound reaches this, so the sum of two never wraps around.
const LIMIT: u64 = 1 << 61;
const TOO_LARGE: &str = "a number is too large for the checker's arithmetic";

impl Bound {
    /// No bound.
    pub const NONE: Self = Self(i64::MAX);
    /// `<= 0`
    pub const ZERO: Self = Self(1);

    #[inline]
    fn checked(raw: i64) -> Result<Self> {
        require(raw.unsigned_abs() < LIMIT, TOO_LARGE).map(|()| Self(raw))
    }

    /// `< constant` or `<= constant`.
    #[inline]
    pub fn new(constant: i64, strict: bool) -> Result<Self> {
        Self::checked(constant.saturating_mul(2) | i64::from(!strict))
    }

    /// The constant of a finite bound.
    #[inline]
    pub fn constant(self) -> i64 {
        self.0 >> 1
    }

    /// Whether a finite bound excludes its constant.
    #[inline]
    pub fn is_strict(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline]
    pub(crate) fn plus(self, other: Self) -> Result<Self> {
        if self == Self::NONE || other == Self::NONE {
            return Ok(Self::NONE);
        }
        Self::checked(self.0 + other.0 - ((self.0 | other.0) & 1))
    }

    /// The number that stands for a bound in a file: 0 for none, so that it takes one byte.
    #[inline]
    pub fn code(finite: Option<(i64, bool)>) -> i64 {
        let raw = finite.map(|(constant, strict)| 2 * constant + i64::from(!strict));
        raw.map_or(0, |raw| raw + i64::from(raw >= 0))
    }

    /// Its number in a file.
    pub fn encode(self) -> i64 {
        Self::code((self != Self::NONE).then(|| (self.constant(), self.is_strict())))
    }

    #[inline]
    pub(crate) fn decode(code: i64) -> Result<Self> {
        if code == 0 { Ok(Self::NONE) } else { Self::checked(code - i64::from(code > 0)) }
    }
}

/// A finite bound on `left - right`. Clock 0 is always 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    /// The clock that is bounded from above.
    pub left: usize,
    /// The clock that is bounded from below.
    pub right: usize,
    /// The bound.
    pub bound: Bound,
}

impl Constraint {
    /// `clock <= constant`
    #[inline]
    pub(crate) fn at_most(clock: usize, constant: i64) -> Result<Self> {
        Ok(Self { left: clock, right: 0, bound: Bound::new(constant, false)? })
    }

    /// `clock >= constant`
    pub(crate) fn at_least(clock: usize, constant: i64) -> Result<Self> {
        Ok(Self { left: 0, right: clock, bound: Bound::new(constant.saturating_neg(), false)? })
    }

    /// The constraint that holds exactly where this one does not.
    #[inline]
    pub(crate) fn negated(self) -> Self {
        Self { left: self.right, right: self.left, bound: Bound(1 - self.bound.0) }
    }

    /// Its truth value, if that is the same for all valuations.
    #[inline]
    pub(crate) fn trivially(self) -> Option<bool> {
        let holds_at_zero = self.bound >= Bound::ZERO;
        let harmful = if holds_at_zero { self.left } else { self.right };
        (self.left == self.right || harmful == 0).then_some(holds_at_zero)
    }

    /// What has to hold before the writes for this to hold after them.
    #[inline]
    pub(crate) fn before(self, writes: &[Write]) -> Result<Self> {
        let (left, right) = (Write::of(self.left, writes), Write::of(self.right, writes));
        let bound = self.bound.plus(Bound::new(right.offset - left.offset, false)?)?;
        Ok(Self { left: left.source, right: right.source, bound })
    }
}

/// `clock = source + offset`, where `source` is read before the step. The offset is one that
/// [`Bound::new`] accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Write {
    pub clock: usize,
    pub source: usize,
    pub offset: i64,
}

impl Write {
    pub fn reset(clock: usize) -> Self {
        Self { clock, source: 0, offset: 0 }
    }

    /// What becomes of a clock. The last write to it counts.
    #[inline]
    pub fn of(clock: usize, writes: &[Write]) -> Self {
        let last = writes.iter().rfind(|write| write.clock == clock);
        last.copied().unwrap_or(Self { clock, source: clock, offset: 0 })
    }
}

/// The greatest constants that a clock may yet be compared with; negative for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ClockBounds {
    /// In `x > c` and `x >= c`.
    pub lower: i64,
    /// In `x < c` and `x <= c`.
    pub upper: i64,
}

//! Bounds on the difference of two clocks.

/// `< c`, `<= c` or no bound, as the integer `2c` or `2c + 1`, so that tighter is smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound(pub(crate) i64);

impl Bound {
    /// No bound.
    pub const INFINITE: Self = Self(i64::MAX);
    /// `<= 0`
    pub const ZERO: Self = Self(1);

    /// `< constant` or `<= constant`.
    #[inline]
    pub const fn new(constant: i64, strict: bool) -> Self {
        Self(2 * constant + !strict as i64)
    }

    /// `<= constant`
    #[inline]
    pub const fn weak(constant: i64) -> Self {
        Self::new(constant, false)
    }

    /// `< constant`
    #[inline]
    pub const fn strict(constant: i64) -> Self {
        Self::new(constant, true)
    }

    /// The constant of a finite bound.
    #[inline]
    pub const fn constant(self) -> i64 {
        self.0 >> 1
    }

    /// Whether a finite bound excludes its constant.
    #[inline]
    pub const fn is_strict(self) -> bool {
        self.0 & 1 == 0
    }

    /// Whether there is a bound.
    #[inline]
    pub const fn is_finite(self) -> bool {
        self.0 != i64::MAX
    }

    /// For a finite bound on `x - y`, the bound on `y - x` that holds exactly where it does not.
    #[inline]
    pub const fn complement(self) -> Self {
        Self(1 - self.0)
    }

    /// The bound with `amount` added to its constant.
    #[inline]
    pub fn shifted(self, amount: i64) -> Self {
        self + Self::weak(amount)
    }
}

impl std::ops::Add for Bound {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self.is_finite() && other.is_finite() {
            Self(self.0 + other.0 - ((self.0 | other.0) & 1))
        } else {
            Self::INFINITE
        }
    }
}

/// A finite bound on `left - right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    /// The clock that is bounded from above.
    pub left: u16,
    /// The clock that is bounded from below.
    pub right: u16,
    /// The bound.
    pub bound: Bound,
}

impl Constraint {
    /// An upper bound on a clock.
    #[inline]
    pub const fn upper(clock: u16, bound: Bound) -> Self {
        Self { left: clock, right: 0, bound }
    }

    /// `clock > constant` or `clock >= constant`.
    #[inline]
    pub const fn lower(clock: u16, constant: i64, strict: bool) -> Self {
        Self { left: 0, right: clock, bound: Bound::new(-constant, strict) }
    }

    /// The constraint that holds exactly where this one does not.
    #[inline]
    pub const fn complement(self) -> Self {
        Self { left: self.right, right: self.left, bound: self.bound.complement() }
    }

    /// The same bound on the clocks that `name` gives for its own.
    #[inline]
    pub fn renamed(self, name: impl Fn(u16) -> u16) -> Self {
        Self { left: name(self.left), right: name(self.right), bound: self.bound }
    }

    /// Its truth value, if that is the same for all valuations.
    #[inline]
    pub fn trivially(self) -> Option<bool> {
        let allows_zero = self.bound >= Bound::ZERO;
        let fixed =
            self.left == self.right || if allows_zero { self.left } else { self.right } == 0;
        fixed.then_some(allows_zero)
    }
}

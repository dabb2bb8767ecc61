//! Lane widths and instruction sets, and the choice among them at run time.

use bytemuck::Pod;
use fearless_simd::{Level, Simd, SimdInt, SimdIntElement, i8x16, i16x16, i32x8, i64x4};

use crate::Bound;

/// The width of a stored bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    /// 8 bits.
    I8,
    /// 16 bits.
    I16,
    /// 32 bits.
    I32,
    /// 64 bits.
    I64,
}

impl Lane {
    /// All widths, rising.
    pub const ALL: [Self; 4] = [Self::I8, Self::I16, Self::I32, Self::I64];

    /// The largest constant for which the sum of two bounds fits. The widest lane keeps room for
    /// the sums along any path that fits in memory.
    pub const fn max_constant(self) -> i64 {
        match self {
            Self::I8 => i8::MAX as i64 / 4,
            Self::I16 => i16::MAX as i64 / 4,
            Self::I32 => i32::MAX as i64 / 4,
            Self::I64 => 1 << 40,
        }
    }

    /// The narrowest lane for constants up to this magnitude.
    pub fn for_constant(magnitude: i64) -> Option<Self> {
        Self::ALL.into_iter().find(|lane| magnitude <= lane.max_constant())
    }

    /// The next wider lane.
    pub fn wider(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }

    /// The size of one bound.
    #[inline]
    pub const fn bytes(self) -> usize {
        1 << self as usize
    }

    /// The base 2 logarithm of the lanes in one vector.
    #[inline]
    pub(crate) const fn log_vector_len(self) -> usize {
        [4, 4, 3, 2][self as usize]
    }
}

/// A lane width and an instruction set: what selects the code for a zone.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    pub(crate) lane: Lane,
    pub(crate) level: Level,
}

impl Kernels {
    /// The best instructions that this processor has.
    pub fn new(lane: Lane) -> Self {
        Self::with_level(lane, Level::new())
    }

    /// A given instruction set, for comparing them.
    pub fn with_level(lane: Lane, level: Level) -> Self {
        Self { lane, level }
    }

    /// The lane width.
    pub fn lane(self) -> Lane {
        self.lane
    }
}

/// A bound in a lane. `MAX` stands for no bound, and `MIN` is never a finite one.
pub(crate) trait Element: Pod + SimdIntElement {
    const MIN: Self;
    const MAX: Self;
    /// The lanes of [`Self::Vector`]. They do not depend on the instruction set, so that a small
    /// matrix is not padded to the widest register.
    const LEN: usize;
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    /// The low bits of `value`.
    fn wrap(value: i64) -> Self;
    fn widen(self) -> i64;

    #[inline(always)]
    fn saturate(value: i64) -> Self {
        Self::wrap(value.clamp(Self::MIN.widen(), Self::MAX.widen()))
    }

    #[inline(always)]
    fn bound(self) -> Bound {
        if self == Self::MAX { Bound::INFINITE } else { Bound(self.widen()) }
    }
}

macro_rules! elements {
    ($($element:ty, $vector:ident, $lane:ident;)*) => {$(
        impl Element for $element {
            const MIN: Self = <$element>::MIN;
            const MAX: Self = <$element>::MAX;
            const LEN: usize = 1 << Lane::$lane.log_vector_len();
            type Vector<S: Simd> = $vector<S>;

            #[inline(always)]
            fn wrap(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn widen(self) -> i64 {
                self.into()
            }
        }
    )*};
}

elements! {
    i8, i8x16, I8;
    i16, i16x16, I16;
    i32, i32x8, I32;
    i64, i64x4, I64;
}

/// Evaluates `$body` with `$element` naming the type of the lane.
macro_rules! with_element {
    ($lane:expr, $element:ident => $body:expr) => {
        match $lane {
            $crate::Lane::I8 => {
                type $element = i8;
                $body
            }
            $crate::Lane::I16 => {
                type $element = i16;
                $body
            }
            $crate::Lane::I32 => {
                type $element = i32;
                $body
            }
            $crate::Lane::I64 => {
                type $element = i64;
                $body
            }
        }
    };
}

/// Evaluates `$body` in a function that is compiled for the lane and the instruction set.
macro_rules! with_kernels {
    ($kernels:expr, $simd:ident, $element:ident => $body:expr) => {{
        let $crate::Kernels { lane, level } = $kernels;
        $crate::lane::with_element!(lane, $element => fearless_simd::dispatch!(level, $simd => $body))
    }};
}

pub(crate) use {with_element, with_kernels};

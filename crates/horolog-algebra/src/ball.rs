//! Enclosures of real numbers in fixed-point integers.

use std::cmp::Ordering;

use dashu_base::{AbsOrd, UnsignedAbs};

use crate::{Integer, Natural, Rational};

/// The numbers within `radius` of `middle`, in units of `2^-precision`. The precision is the
/// caller's to know.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ball {
    pub middle: Integer,
    pub radius: Natural,
}

impl Ball {
    pub fn exact(middle: Integer) -> Ball {
        Ball { middle, radius: Natural::ZERO }
    }

    pub fn around(value: &Rational, precision: usize) -> Ball {
        let middle = (value.numerator() << precision) / value.denominator();
        Ball { middle, radius: Natural::ONE }
    }

    pub fn low(&self) -> Integer {
        &self.middle - &self.radius
    }

    pub fn high(&self) -> Integer {
        &self.middle + &self.radius
    }

    /// The sign of all its numbers, unless it holds zero.
    pub fn sign(&self) -> Option<Ordering> {
        sign_beyond(&self.middle, &self.radius)
    }

    /// How all its numbers compare with all of `other`'s, unless the two meet.
    pub fn compare(&self, other: &Ball) -> Option<Ordering> {
        sign_beyond(&(&self.middle - &other.middle), &(&self.radius + &other.radius))
    }

    /// Encloses `self * factor + term`.
    pub fn mul_add(&self, factor: &Ball, term: &Ball, precision: usize) -> Ball {
        let mut error = &self.radius * ((&factor.middle).unsigned_abs() + &factor.radius);
        if !factor.radius.is_zero() {
            error += &factor.radius * (&self.middle).unsigned_abs();
        }
        Ball {
            middle: ((&self.middle * &factor.middle) >> precision) + &term.middle,
            // Each of the two shifts loses less than one unit.
            radius: (error >> precision) + &term.radius + 2u8,
        }
    }

    /// Encloses a polynomial at `x`, given its coefficients by rising power.
    pub fn horner(coefficients: &[Ball], x: &Ball, precision: usize) -> Ball {
        let (leading, lower) = coefficients.split_last().expect("a polynomial has a coefficient");
        lower.iter().rev().fold(leading.clone(), |sum, c| sum.mul_add(x, c, precision))
    }
}

/// The sign of `value`, if no error up to `radius` can change it.
pub(crate) fn sign_beyond(value: &Integer, radius: &Natural) -> Option<Ordering> {
    value.abs_cmp(radius).is_gt().then(|| value.cmp(&Integer::ZERO))
}

/// `numerator / 2^scale`.
pub(crate) fn dyadic(numerator: Integer, scale: usize) -> Rational {
    Rational::from_parts(numerator, Natural::ONE << scale)
}

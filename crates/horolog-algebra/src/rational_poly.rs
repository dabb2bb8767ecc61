//! Polynomials with rational coefficients, and substitution.

use std::ops::{Add, Neg, Sub};

use dashu_base::Gcd;

use crate::stop::Result;
use crate::{Integer, Natural, Poly, Rational, Stop, Var};

/// An integer polynomial over a positive denominator, in lowest terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RationalPoly {
    numerator: Poly,
    denominator: Natural,
}

impl RationalPoly {
    /// The polynomial 0.
    pub const ZERO: Self = Self { numerator: Poly::ZERO, denominator: Natural::ONE };

    /// The quotient of the two; the denominator is not zero.
    pub fn reduced(mut numerator: Poly, denominator: Natural) -> Self {
        let common = numerator.integer_content(denominator.clone());
        if !common.is_one() {
            numerator.update(&mut |value| *value /= &common);
        }
        Self { numerator, denominator: denominator / common }
    }

    /// The polynomial `var`.
    pub fn variable(var: Var) -> Self {
        Poly::variable(var).into()
    }

    /// The integer polynomial, which has the same signs.
    pub fn numerator(&self) -> &Poly {
        &self.numerator
    }

    /// The denominator.
    pub fn denominator(&self) -> &Natural {
        &self.denominator
    }

    /// The value of a polynomial without variables.
    pub fn constant(&self) -> Option<Rational> {
        let numerator = self.numerator.constant()?;
        Some(Rational::from_parts(numerator.clone(), self.denominator.clone()))
    }

    /// The variable, if the polynomial is nothing more.
    pub fn as_variable(&self) -> Option<Var> {
        self.numerator.var().filter(|&var| *self == Self::variable(var))
    }

    /// The product.
    pub fn times(&self, other: &Self, stop: Stop) -> Result<Self> {
        let numerator = self.numerator.times(&other.numerator, stop)?;
        Ok(Self::reduced(numerator, &self.denominator * &other.denominator))
    }

    /// Replaces all variables at once.
    pub fn substitute(&self, value: &impl Fn(Var) -> Self, stop: Stop) -> Result<Self> {
        let Self { numerator, denominator } = self.numerator.substitute(value, stop)?;
        Ok(Self::reduced(numerator, denominator * &self.denominator))
    }

    /// The sum of two fractions, over the least common denominator.
    pub(crate) fn sum(a: (Poly, Natural), b: (Poly, Natural)) -> (Poly, Natural) {
        let ((mut p, mut m), (mut q, n)) = (a, b);
        if p.is_zero() {
            return (q, n);
        }
        if m != n && !q.is_zero() {
            let common = (&m).gcd(&n);
            let factor = n / &common;
            q = q.scaled(&Integer::from(&m / common));
            p = p.scaled(factor.as_ibig());
            m *= factor;
        }
        p += &q;
        (p, m)
    }
}

impl Poly {
    /// Replaces all variables at once.
    pub fn substitute(
        &self,
        value: &impl Fn(Var) -> RationalPoly,
        stop: Stop,
    ) -> Result<RationalPoly> {
        let Poly::Dense(var, coefficients) = self else { return Ok(self.clone().into()) };
        let x = value(*var);
        coefficients.iter().rev().try_fold(RationalPoly::ZERO, |sum, c| {
            Ok(sum.times(&x, stop)? + c.substitute(value, stop)?)
        })
    }
}

impl From<Poly> for RationalPoly {
    fn from(numerator: Poly) -> Self {
        Self { numerator, denominator: Natural::ONE }
    }
}

impl From<Rational> for RationalPoly {
    fn from(value: Rational) -> Self {
        let (numerator, denominator) = value.into_parts();
        Self { numerator: Poly::Constant(numerator), denominator }
    }
}

impl Add for RationalPoly {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (numerator, denominator) =
            Self::sum((self.numerator, self.denominator), (other.numerator, other.denominator));
        Self::reduced(numerator, denominator)
    }
}

impl Neg for RationalPoly {
    type Output = Self;

    fn neg(self) -> Self {
        Self { numerator: -self.numerator, denominator: self.denominator }
    }
}

impl Sub for RationalPoly {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

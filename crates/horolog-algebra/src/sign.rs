//! Exact signs of polynomials at algebraic points.
//!
//! An enclosure can prove a sign to be nonzero. Zero is proved by a common factor with the
//! polynomial that defines the last coordinate, read off their subresultants.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::ball::dyadic;
use crate::points::{Coordinate, FIRST_PRECISION};
use crate::stop::Result;
use crate::{PointId, Points, Poly, Rational};

impl Points<'_> {
    /// The sign of `poly` at `point`, which has a coordinate for each of its variables.
    pub fn sign(&mut self, poly: &Poly, point: PointId) -> Result<Ordering> {
        let poly = self.specialise(poly, point);
        let Some(var) = poly.var() else { return Ok(poly.leading_sign()) };
        let point = self.prefix(point, var);
        if let Some(sign) = self.enclose(&poly, point, FIRST_PRECISION)?.sign() {
            return Ok(sign);
        }
        if self.has_vanishing_factor(&poly, point)? {
            return Ok(Ordering::Equal);
        }
        // The larger the polynomial, the more cancels, and the more the exact test costs.
        let patience = 4 * FIRST_PRECISION + poly.bits() + 4 * poly.weighted_degree(&|_| 1);
        let mut tested = false;
        let mut bits = 4 * FIRST_PRECISION;
        loop {
            if let Some(sign) = self.enclose(&poly, point, bits)?.sign() {
                return Ok(sign);
            }
            bits *= 2;
            if bits > patience
                && !std::mem::replace(&mut tested, true)
                && self.is_zero(&poly, point)?
            {
                return Ok(Ordering::Equal);
            }
        }
    }

    /// Whether a polynomial that is known to vanish at `point` divides `poly`.
    fn has_vanishing_factor(&self, poly: &Poly, mut point: PointId) -> Result<bool> {
        for var in poly.variables().into_iter().rev() {
            point = self.prefix(point, var);
            let defining = self.isolated(point).map(|root| &root.poly);
            for factor in defining.into_iter().chain(&self.get(point).vanishing) {
                if poly.divided(factor, self.stop)?.is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether `poly`, which is specialised and in the last variable of `point`, vanishes there.
    fn is_zero(&mut self, poly: &Poly, point: PointId) -> Result<bool> {
        let base = self.get(point).base;
        let var = self.next_var(base);
        let (poly, leading) = self.truncate(poly.clone(), base)?;
        if poly.var() != Some(var) {
            return Ok(leading.is_eq());
        }
        let root = self.isolated(point).expect("rational coordinates are put in").clone();
        let common = self.gcd_above(&poly.normalised(), &root.poly, base)?;
        // A factor of the defining polynomial has no other root in the interval.
        let low = self.sign_above(&common, base, dyadic(root.low, root.scale))?;
        let zero = low != self.sign_above(&common, base, dyadic(root.high, root.scale))?;
        if common.is_univariate() && common.var().is_some() && root.poly.is_univariate() {
            let factor = if zero { common } else { root.poly.without(&common, self.stop)? };
            self.redefine(point, factor)?;
        }
        Ok(zero)
    }

    /// Defines the last coordinate of `point` by a factor of its polynomial.
    pub(crate) fn redefine(&mut self, point: PointId, factor: Poly) -> Result<()> {
        let mut root = self.isolated(point).expect("only roots have a polynomial").clone();
        let high = dyadic(root.high.clone(), root.scale);
        root.above = self.sign_above(&factor, self.get(point).base, high)?;
        root.poly = Arc::new(factor);
        self.get_mut(point).last = Coordinate::Root(root);
        Ok(())
    }

    /// The sign of `poly` at `base` extended by `value`.
    pub(crate) fn sign_above(
        &mut self,
        poly: &Poly,
        base: PointId,
        value: Rational,
    ) -> Result<Ordering> {
        self.scoped(|points| {
            let point = points.extend(base, value);
            points.sign(poly, point)
        })
    }

    /// `poly` without the leading terms in the next variable that vanish at `base`, and the sign
    /// there of the leading coefficient that is left.
    pub(crate) fn truncate(&mut self, poly: Poly, base: PointId) -> Result<(Poly, Ordering)> {
        let var = self.next_var(base);
        let mut coefficients = poly.into_coefficients(var);
        while let Some(leading) = coefficients.last() {
            match self.sign(leading, base)? {
                Ordering::Equal => coefficients.pop(),
                sign => return Ok((Poly::new(var, coefficients), sign)),
            };
        }
        Ok((Poly::ZERO, Ordering::Equal))
    }

    /// The gcd of two truncated polynomials in the next variable, once `base` is put in. Its
    /// leading coefficient is not zero there.
    pub(crate) fn gcd_above(&mut self, a: &Poly, b: &Poly, base: PointId) -> Result<Poly> {
        let var = self.next_var(base);
        if a.var() != Some(var) || b.var() != Some(var) {
            return Ok(Poly::ONE);
        }
        if a.is_univariate() && b.is_univariate() {
            return Ok(a.gcd(b, self.stop)?.normalised());
        }
        for subresultant in self.chains.get(a, b, var, self.stop)?.iter().rev() {
            let principal = subresultant.coefficients_in(var).last().expect("never empty");
            if self.sign(principal, base)?.is_ne() {
                let constant = subresultant.var() != Some(var);
                return Ok(if constant { Poly::ONE } else { subresultant.clone().normalised() });
            }
        }
        Ok(if a.degree() < b.degree() { a } else { b }.clone())
    }
}

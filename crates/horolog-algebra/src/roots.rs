//! The real roots of a polynomial above a point.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_base::{SquareRoot, UnsignedAbs};

use crate::ball::{Ball, dyadic};
use crate::modular::may_have_rational_root;
use crate::points::{Coordinate, FIRST_PRECISION, Isolated, vanishing_at};
use crate::stop::Result;
use crate::{Integer, PointId, Points, Poly, Rational};

/// A real root.
#[derive(Clone, Copy, Debug)]
pub struct Root {
    /// The base, with the root as one more coordinate.
    pub point: PointId,
    /// At least 1.
    pub multiplicity: usize,
}

impl Root {
    pub(crate) fn simple(point: PointId) -> Root {
        Root { point, multiplicity: 1 }
    }
}

/// All that decides the signs of a polynomial on the line above a point.
#[derive(Clone, Debug)]
pub struct Roots {
    /// The sign beyond the last root; zero if the polynomial vanishes on the whole line.
    pub last_sign: Ordering,
    /// The roots in rising order; none if it vanishes on the whole line.
    pub roots: Vec<Root>,
}

/// A root of some of several polynomials.
#[derive(Clone, Debug)]
pub struct SharedRoot {
    /// The base, with the root as one more coordinate.
    pub point: PointId,
    /// The number of each polynomial that has the root, and its multiplicity there.
    pub owners: Vec<(usize, usize)>,
}

impl Points<'_> {
    /// The roots of `poly` in the variable after those of `base`.
    pub fn roots(&mut self, poly: &Poly, base: PointId) -> Result<Roots> {
        let var = self.next_var(base);
        let (poly, last_sign) = self.truncate(self.specialise(poly, base), base)?;
        if poly.var() != Some(var) {
            return Ok(Roots { last_sign, roots: Vec::new() });
        }
        let poly = Arc::new(poly.normalised());
        if let Some(roots) = self.by_formula(&poly, base)? {
            return Ok(Roots { last_sign, roots });
        }
        let repeated = self.gcd_above(&poly, &poly.derivative(var).normalised(), base)?;
        let mut multiple = self.roots(&repeated, base)?.roots;
        multiple.iter_mut().for_each(|root| root.multiplicity += 1);
        let roots = self.isolate(&poly, base, &multiple)?;
        if poly.is_univariate() && may_have_rational_root(&poly) {
            self.split_rational_roots(poly.without(&repeated, self.stop)?, &roots)?;
        }
        Ok(Roots { last_sign, roots })
    }

    /// Solves a linear or quadratic polynomial, if its roots are rational or plainly apart.
    fn by_formula(&mut self, poly: &Arc<Poly>, base: PointId) -> Result<Option<Vec<Root>>> {
        if poly.degree() > 2 {
            return Ok(None);
        }
        let exact = poly.is_univariate();
        let scale = FIRST_PRECISION + 4;
        let bits = if exact { 0 } else { scale + 16 };
        let mut coefficients = self.enclose_coefficients(poly, base, bits)?;
        // The roots are near `(centre ± sqrt(square)) / divisor`.
        let (centre, square, divisor) = match &coefficients[..] {
            [b, a] => (-&b.middle, None, a.middle.clone()),
            [c, b, a] => {
                let minus_4a = Ball { middle: &a.middle * -4, radius: &a.radius * 4u8 };
                let square = b.mul_add(b, &minus_4a.mul_add(c, &Ball::default(), 0), 0);
                if square.middle < Integer::ZERO {
                    return Ok((exact || square.sign().is_some()).then(Vec::new));
                }
                (-&b.middle, Some(square.middle.unsigned_abs()), &a.middle << 1)
            }
            _ => unreachable!("the degree is 1 or 2"),
        };
        if divisor.is_zero() {
            return Ok(None);
        }
        // The numerators of the roots times `2^shift`, in rising order of the roots.
        let numerators = |shift: usize| {
            let centre = &centre << shift;
            let Some(square) = &square else { return vec![centre] };
            let offset = (square << (2 * shift)).sqrt() * divisor.signum();
            vec![&centre - &offset, centre + offset]
        };
        if exact && square.as_ref().is_none_or(|square| square.sqrt().sqr() == *square) {
            let mut numerators = numerators(0);
            numerators.dedup();
            let multiplicity = poly.degree() / numerators.len();
            let roots = numerators.into_iter().map(|numerator| {
                let value = Rational::from_parts_signed(numerator, divisor.clone());
                Root { point: self.extend(base, value), multiplicity }
            });
            return Ok(Some(roots.collect()));
        }
        // As many disjoint intervals with a change of sign as the degree allows hold all roots.
        let guesses = numerators(scale);
        let precision = scale + 16;
        coefficients.iter_mut().for_each(|c| c.middle <<= precision - bits);
        let sign = |x: &Integer| {
            Ball::horner(&coefficients, &Ball::exact(x << (precision - scale)), precision).sign()
        };
        let mut found: Vec<Isolated> = Vec::new();
        for guess in guesses {
            let guess = guess / &divisor;
            let (low, high) = (&guess - 7u8, guess + 7u8);
            match (sign(&low), sign(&high)) {
                (Some(below), Some(above))
                    if below != above && found.last().is_none_or(|last| last.high < low) =>
                {
                    found.push(Isolated { poly: poly.clone(), low, high, scale, above });
                }
                _ => return Ok(None),
            }
        }
        let roots = found.into_iter().map(|root| self.push(base, Coordinate::Root(root)));
        Ok(Some(roots.map(Root::simple).collect()))
    }

    /// Recognises the rational ones among the new `roots` of the square-free univariate `poly`,
    /// and defines the other simple ones by what is left of it.
    fn split_rational_roots(&mut self, mut poly: Poly, roots: &[Root]) -> Result<()> {
        let var = poly.var().expect("the polynomial is not constant");
        for &Root { point, .. } in roots {
            if self.rational(point).is_none() {
                // The denominator of a rational root divides the leading coefficient.
                let leading = poly.leading().constant().expect("univariate");
                let bits = poly.leading().bits() + 3;
                let numerator = dyadic(self.ball(point, bits)?.middle * leading, bits).round();
                let value = Rational::from_parts_signed(numerator, leading.clone());
                if self.compare_with(point, &value)?.is_eq() {
                    self.get_mut(point).last = Coordinate::Rational(value);
                }
            }
            if let Some(value) = self.rational(point) {
                poly = poly.without(&vanishing_at(var, value), self.stop)?;
            }
        }
        for root in roots.iter().filter(|root| root.multiplicity == 1) {
            if self.isolated(root.point).is_some_and(|root| root.poly.degree() > poly.degree()) {
                self.redefine(root.point, poly.clone())?;
            }
        }
        Ok(())
    }

    /// Merges lists of roots above one base. Each distinct root comes once, in rising order.
    pub fn merge<'a>(
        &mut self,
        lists: impl IntoIterator<Item = &'a Roots>,
    ) -> Result<Vec<SharedRoot>> {
        let mut merged: Vec<SharedRoot> = Vec::new();
        for (list, roots) in lists.into_iter().enumerate() {
            let mut start = 0;
            for &Root { point, multiplicity } in &roots.roots {
                let mut end = merged.len();
                let mut equal = false;
                while start < end && !equal {
                    let middle = start.midpoint(end);
                    match self.compare(point, merged[middle].point)? {
                        Ordering::Less => end = middle,
                        Ordering::Greater => start = middle + 1,
                        Ordering::Equal => (start, equal) = (middle, true),
                    }
                }
                if equal {
                    merged[start].point = self.unite(merged[start].point, point);
                    merged[start].owners.push((list, multiplicity));
                } else {
                    merged.insert(start, SharedRoot { point, owners: vec![(list, multiplicity)] });
                }
                start += 1;
            }
        }
        Ok(merged)
    }

    /// The simpler of two equal points, told what vanishes at the other.
    fn unite(&mut self, a: PointId, b: PointId) -> PointId {
        let cost = |point| {
            let poly = &self.isolated(point)?.poly;
            Some((!poly.is_univariate(), poly.weighted_degree(&|_| 1), poly.terms()))
        };
        let (kept, other) = if cost(a) <= cost(b) { (a, b) } else { (b, a) };
        let mut vanishing = std::mem::take(&mut self.get_mut(other).vanishing);
        vanishing.extend(self.isolated(other).map(|root| root.poly.clone()));
        self.get_mut(kept).vanishing.extend(vanishing);
        kept
    }
}

//! Contents, greatest common divisors and square-free factors.

use dashu_base::{Gcd, UnsignedAbs};

use crate::kronecker::{at_power_of_two, from_digits};
use crate::modular::Image;
use crate::stop::Result;
use crate::subresultant::chain;
use crate::{Natural, Poly, Stop, Var};

/// The longest integers that the heuristic gcd may build. Their gcd cannot be interrupted.
const HEURISTIC_BITS: usize = 1 << 21;

impl Poly {
    /// The gcd of `start` and all the integers.
    pub(crate) fn integer_content(&self, start: Natural) -> Natural {
        match self {
            _ if start.is_one() || self.is_zero() => start,
            Poly::Constant(value) => start.gcd(value.unsigned_abs()),
            Poly::Dense(_, coefficients) => {
                coefficients.iter().rev().fold(start, |gcd, c| c.integer_content(gcd))
            }
        }
    }

    /// The multiple with coprime integers and a positive leading term.
    pub fn normalised(mut self) -> Poly {
        let content = self.integer_content(Natural::ZERO);
        if content > Natural::ONE {
            self.update(&mut |value| *value /= &content);
        }
        self.positive()
    }

    fn positive(self) -> Poly {
        if self.leading_sign().is_lt() { -self } else { self }
    }

    /// The content in the main variable and the primitive part, whose leading term is positive.
    /// The polynomial is not zero.
    pub(crate) fn split_content(&self, stop: Stop) -> Result<(Poly, Poly)> {
        let content = gcd_of_all(self.coefficients().iter(), stop)?;
        let content = if self.leading_sign().is_lt() { -content } else { content };
        let primitive = self.without(&content, stop)?;
        Ok((content, primitive))
    }

    /// The greatest common divisor, with a positive leading term.
    pub fn gcd(&self, other: &Poly, stop: Stop) -> Result<Poly> {
        match (self, other) {
            (zero, poly) | (poly, zero) if zero.is_zero() => Ok(poly.clone().positive()),
            (Poly::Constant(value), poly) | (poly, Poly::Constant(value)) => {
                Ok(Poly::Constant(poly.integer_content(value.unsigned_abs()).into()))
            }
            (Poly::Dense(a, _), Poly::Dense(b, _)) if a == b => {
                let degree = Image::of(self).gcd_degree(&Image::of(other));
                if degree == 0 {
                    return gcd_of_all(
                        self.coefficients().iter().chain(other.coefficients()),
                        stop,
                    );
                }
                let ((c, p), (d, q)) = (self.split_content(stop)?, other.split_content(stop)?);
                c.gcd(&d, stop)?.times(&primitive_gcd(&p, &q, *a, degree, stop)?, stop)
            }
            _ if self.var() < other.var() => other.gcd(self, stop),
            _ => gcd_of_all(self.coefficients().iter().chain([other]), stop),
        }
    }

    /// Square-free, pairwise coprime polynomials of whose powers this primitive one is a product.
    pub(crate) fn square_free_factors(&self, var: Var, stop: Stop) -> Result<Vec<Poly>> {
        // Yun's algorithm.
        let mut factors = Vec::new();
        let mut slope = self.derivative(var);
        let repeated = self.gcd(&slope, stop)?;
        if repeated.var().is_none() {
            return Ok(vec![self.clone()]);
        }
        let mut rest = self.without(&repeated, stop)?;
        slope = slope.without(&repeated, stop)?;
        while rest.var() == Some(var) {
            slope += &-rest.derivative(var);
            let factor = rest.gcd(&slope, stop)?;
            rest = rest.without(&factor, stop)?;
            slope = slope.without(&factor, stop)?;
            factors.extend(factor.var().is_some().then_some(factor));
        }
        Ok(factors)
    }
}

fn gcd_of_all<'a>(polys: impl Iterator<Item = &'a Poly>, stop: Stop) -> Result<Poly> {
    let mut polys: Vec<_> = polys.collect();
    polys.sort_by_key(|poly| (poly.var(), poly.degree()));
    polys.into_iter().try_fold(Poly::ZERO, |gcd, poly| {
        stop.check()?;
        gcd.gcd(poly, stop)
    })
}

/// The gcd of two primitive polynomials in `var`, which has at most this `degree`.
fn primitive_gcd(p: &Poly, q: &Poly, var: Var, degree: usize, stop: Stop) -> Result<Poly> {
    let (p, q) = if p.degree() >= q.degree() { (p, q) } else { (q, p) };
    if degree == q.degree() && p.divided(q, stop)?.is_some() {
        return Ok(q.clone());
    }
    // Char, Geddes and Gonnet's heuristic: read the gcd off the digits of the gcd of two values.
    // A common factor that reaches the bound on the degree is the greatest.
    let mut bits = p.bits().min(q.bits()) + 8;
    let places = p.variables().into_iter().fold(1usize, |places, var| {
        places.saturating_mul(1 + p.weighted_degree(&|other| usize::from(other == var)))
    });
    for _ in 0..3 {
        if places.saturating_mul(bits) > HEURISTIC_BITS {
            break;
        }
        let value = at_power_of_two(p, bits).gcd(&at_power_of_two(q, bits), stop)?;
        let guess = from_digits(value, var, bits).normalised();
        if guess.coefficients_in(var).len() == degree + 1
            && q.divided(&guess, stop)?.is_some()
            && p.divided(&guess, stop)?.is_some()
        {
            return Ok(guess);
        }
        bits = 2 * bits + 1;
    }
    match chain(p, q, var, stop)?.last().unwrap_or(q) {
        last if last.var() == Some(var) => Ok(last.split_content(stop)?.1),
        _ => Ok(Poly::ONE),
    }
}

//! Points with real algebraic coordinates, each defined above the ones before it.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_base::Gcd;

use crate::ball::{Ball, dyadic};
use crate::stop::Result;
use crate::subresultant::Chains;
use crate::{Integer, Natural, Poly, Rational, RationalPoly, Stop, Var};

/// The precision at which enclosures are first tried: products still fit two machine words.
pub(crate) const FIRST_PRECISION: usize = 28;

/// A point in [`Points`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointId(usize);

impl PointId {
    /// The point without coordinates.
    pub const ORIGIN: PointId = PointId(0);
}

/// The only root of `poly` in `[low, high] / 2^scale`, once the earlier coordinates are put in.
/// It is simple and lies strictly inside, and the leading coefficient is not zero there. `poly`
/// may be reducible; it holds no variable whose coordinate is rational.
#[derive(Clone, Debug)]
pub(crate) struct Isolated {
    pub poly: Arc<Poly>,
    pub low: Integer,
    pub high: Integer,
    pub scale: usize,
    /// The sign of `poly` at `high`.
    pub above: Ordering,
}

#[derive(Clone, Debug)]
pub(crate) enum Coordinate {
    Rational(Rational),
    Root(Isolated),
}

pub(crate) struct Point {
    pub base: PointId,
    pub dimension: usize,
    pub last: Coordinate,
    /// Other polynomials in the last variable that are known to vanish here.
    pub vanishing: Vec<Arc<Poly>>,
}

/// A tree of points, in which a point is its parent with one more coordinate. Coordinate `i` is
/// the value of `Var(i)`. Questions about a point sharpen what is stored of it.
pub struct Points<'s> {
    pub(crate) points: Vec<Point>,
    pub(crate) chains: Chains,
    pub(crate) stop: Stop<'s>,
}

impl<'s> Points<'s> {
    /// Holds the origin alone.
    pub fn new(stop: Stop<'s>) -> Self {
        let last = Coordinate::Rational(Rational::ZERO);
        let origin = Point { base: PointId::ORIGIN, dimension: 0, last, vanishing: Vec::new() };
        Self { points: vec![origin], chains: Chains::default(), stop }
    }

    pub(crate) fn get(&self, point: PointId) -> &Point {
        &self.points[point.0]
    }

    pub(crate) fn get_mut(&mut self, point: PointId) -> &mut Point {
        &mut self.points[point.0]
    }

    pub(crate) fn push(&mut self, base: PointId, last: Coordinate) -> PointId {
        let dimension = self.get(base).dimension + 1;
        self.points.push(Point { base, dimension, last, vanishing: Vec::new() });
        PointId(self.points.len() - 1)
    }

    /// Runs `work`, then forgets the points that it made.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let len = self.points.len();
        let result = work(self);
        self.points.truncate(len);
        result
    }

    /// `base` with one more coordinate.
    pub fn extend(&mut self, base: PointId, value: Rational) -> PointId {
        self.push(base, Coordinate::Rational(value))
    }

    /// The variable of the coordinate that would follow those of `base`.
    pub fn next_var(&self, base: PointId) -> Var {
        Var(self.get(base).dimension)
    }

    /// The coordinates of `point` up to that of `var`.
    pub fn prefix(&self, mut point: PointId, var: Var) -> PointId {
        assert!(var < self.next_var(point), "the point has no such coordinate");
        while self.get(point).dimension > var.0 + 1 {
            point = self.get(point).base;
        }
        point
    }

    /// The last coordinate, if it is known to be rational.
    pub fn rational(&self, point: PointId) -> Option<&Rational> {
        match &self.get(point).last {
            Coordinate::Rational(value) => Some(value),
            Coordinate::Root(_) => None,
        }
    }

    pub(crate) fn isolated(&self, point: PointId) -> Option<&Isolated> {
        match &self.get(point).last {
            Coordinate::Rational(_) => None,
            Coordinate::Root(root) => Some(root),
        }
    }

    /// A positive multiple of `poly` with the rational coordinates of `point` put in.
    pub(crate) fn specialise(&self, poly: &Poly, point: PointId) -> Poly {
        self.specialise_fraction(poly, point).0
    }

    fn specialise_fraction(&self, poly: &Poly, mut point: PointId) -> (Poly, Natural) {
        let Poly::Dense(var, coefficients) = poly else { return (poly.clone(), Natural::ONE) };
        let mut value = None;
        if *var < self.next_var(point) {
            point = self.prefix(point, *var);
            value = self.rational(point);
        }
        if value.is_some_and(Rational::is_zero) {
            return self.specialise_fraction(&coefficients[0], point);
        }
        let terms = coefficients.iter().map(|c| self.specialise_fraction(c, point));
        if let Some(x) = value {
            let horner = |(sum, denominator): (Poly, Natural), term| {
                RationalPoly::sum((sum.scaled(x.numerator()), denominator * x.denominator()), term)
            };
            return terms.rev().reduce(horner).expect("a polynomial has a coefficient");
        }
        let terms: Vec<_> = terms.collect();
        let common = terms.iter().fold(Natural::ONE, |common, (_, denominator)| {
            denominator / (&common).gcd(denominator) * common
        });
        let terms = terms.into_iter().map(|(c, own)| c.scaled((&common / own).as_ibig()));
        (Poly::new(*var, terms.collect()), common)
    }

    /// Encloses the value of `poly` at `point`.
    pub(crate) fn enclose(&mut self, poly: &Poly, point: PointId, bits: usize) -> Result<Ball> {
        match poly {
            Poly::Constant(value) => Ok(Ball::exact(value << bits)),
            Poly::Dense(var, _) => {
                let point = self.prefix(point, *var);
                let x = self.ball(point, bits)?;
                Ok(Ball::horner(&self.enclose_coefficients(poly, point, bits)?, &x, bits))
            }
        }
    }

    pub(crate) fn enclose_coefficients(
        &mut self,
        poly: &Poly,
        point: PointId,
        bits: usize,
    ) -> Result<Vec<Ball>> {
        self.stop.check()?;
        poly.coefficients().iter().map(|c| self.enclose(c, point, bits)).collect()
    }

    /// Compares the last coordinates of two points above the same base.
    pub fn compare(&mut self, a: PointId, b: PointId) -> Result<Ordering> {
        if let Some(order) = self.ball(a, FIRST_PRECISION)?.compare(&self.ball(b, FIRST_PRECISION)?)
        {
            return Ok(order);
        }
        match (self.get(a).last.clone(), self.get(b).last.clone()) {
            (_, Coordinate::Rational(value)) => self.compare_with(a, &value),
            (Coordinate::Rational(value), _) => Ok(self.compare_with(b, &value)?.reverse()),
            (_, Coordinate::Root(root)) => {
                if self.sign(&root.poly, a)?.is_eq()
                    && self.compare_with(a, &dyadic(root.low, root.scale))?.is_gt()
                    && self.compare_with(a, &dyadic(root.high, root.scale))?.is_lt()
                {
                    return Ok(Ordering::Equal);
                }
                let (a, b, _) = self.separate(a, b)?;
                Ok(a.middle.cmp(&b.middle))
            }
        }
    }

    /// Compares the last coordinate of `point` with `value`.
    pub fn compare_with(&mut self, point: PointId, value: &Rational) -> Result<Ordering> {
        self.sign(&vanishing_at(self.next_var(self.get(point).base), value), point)
    }

    /// Disjoint enclosures of two different last coordinates, and their precision.
    fn separate(&mut self, a: PointId, b: PointId) -> Result<(Ball, Ball, usize)> {
        let mut bits = FIRST_PRECISION;
        loop {
            let (a, b) = (self.ball(a, bits)?, self.ball(b, bits)?);
            if a.compare(&b).is_some() {
                return Ok((a, b, bits));
            }
            self.stop.check()?;
            bits *= 2;
        }
    }

    /// A point above `base` whose last coordinate is a short fraction strictly between those of
    /// `low` and `high`, which rise. A missing end is infinite.
    pub fn between(
        &mut self,
        base: PointId,
        low: Option<PointId>,
        high: Option<PointId>,
    ) -> Result<PointId> {
        let bits = FIRST_PRECISION;
        let value = match (low, high) {
            (None, None) => Rational::ZERO,
            (Some(low), None) => ((self.ball(low, bits)?.high() >> bits) + 1u8).into(),
            (None, Some(high)) => (-(-self.ball(high, bits)?.low() >> bits) - 1u8).into(),
            (Some(low), Some(high)) => {
                let (low, high, bits) = self.separate(low, high)?;
                simplest_between(dyadic(low.high(), bits), dyadic(high.low(), bits))
            }
        };
        Ok(self.extend(base, value))
    }

    /// The last coordinate, nearly. It serves pictures; no decision rests on it.
    pub fn approximate(&mut self, point: PointId) -> Result<f64> {
        Ok(dyadic(self.ball(point, FIRST_PRECISION)?.middle, FIRST_PRECISION).to_f64().value())
    }
}

/// The fraction with the least denominator in an open interval.
fn simplest_between(low: Rational, high: Rational) -> Rational {
    match (low.cmp(&Rational::ZERO), high.cmp(&Rational::ZERO)) {
        (Ordering::Less, Ordering::Greater) => Rational::ZERO,
        (Ordering::Less, _) => -Rational::simplest_in(-high, -low),
        _ => Rational::simplest_in(low, high),
    }
}

/// The primitive linear polynomial in `var` with the root `value`.
pub(crate) fn vanishing_at(var: Var, value: &Rational) -> Poly {
    Poly::univariate(var, [-value.numerator(), value.denominator().clone().into()])
}

//! Real algebraic numbers on their own, as they are shown and stored.

use std::fmt;

use dashu_base::UnsignedAbs;

use crate::ball::dyadic;
use crate::points::FIRST_PRECISION;
use crate::stop::Result;
use crate::{Integer, Natural, PointId, Points, Poly, Rational, RationalPoly, Var};

/// Shown numbers have six decimals.
const MILLION: u32 = 1_000_000;

/// A real algebraic number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    /// A fraction.
    Rational(Rational),
    /// The only root of an integer polynomial strictly between two fractions.
    Root {
        /// The coefficients by rising power.
        coefficients: Vec<Integer>,
        /// The lower end.
        low: Rational,
        /// The upper end.
        high: Rational,
    },
}

impl Number {
    fn middle(&self) -> Rational {
        match self {
            Number::Rational(value) => value.clone(),
            Number::Root { low, high, .. } => (low + high) / Rational::from(2u8),
        }
    }

    /// How much greater this is than `other`: a fraction if both are, or else `~` and six
    /// decimals, of which the last may be off by one.
    pub fn excess_to_text(&self, other: &Number) -> String {
        match (self, other) {
            (Number::Rational(a), Number::Rational(b)) => (a - b).to_string(),
            _ => decimals(self.middle() - other.middle()),
        }
    }
}

fn decimals(value: Rational) -> String {
    let sign = if value < Rational::ZERO { "-" } else { "" };
    let size = (value * Rational::from(MILLION)).round().unsigned_abs();
    format!("~{sign}{}.{:06}", &size / MILLION, &size % MILLION)
}

/// A fraction in lowest terms, or `~` and six decimals. These are rounded correctly for the
/// numbers that [`Points::number`] returns.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Rational(value) => write!(f, "{value}"),
            Number::Root { .. } => f.write_str(&decimals(self.middle())),
        }
    }
}

impl Points<'_> {
    /// `base` with `number` as one more coordinate, unless the number is ill defined: its interval
    /// holds no root or several.
    pub fn adjoin(&mut self, base: PointId, number: &Number) -> Result<Option<PointId>> {
        let (coefficients, low, high) = match number {
            Number::Rational(value) => return Ok(Some(self.extend(base, value.clone()))),
            Number::Root { coefficients, low, high } => (coefficients, low, high),
        };
        let poly = Poly::univariate(self.next_var(base), coefficients.iter().cloned());
        let mut inside = Vec::new();
        for root in self.roots(&poly, base)?.roots {
            if self.compare_with(root.point, low)?.is_gt()
                && self.compare_with(root.point, high)?.is_lt()
            {
                inside.push(root.point);
            }
        }
        Ok(inside.pop().filter(|_| inside.is_empty()))
    }

    /// The last coordinate of `point`. It is a [`Number::Root`] only if it is irrational.
    pub fn number(&mut self, point: PointId) -> Result<Number> {
        if let Some(value) = self.rational(point) {
            return Ok(Number::Rational(value.clone()));
        }
        // The polynomial also has the roots of conjugates; enclosures tell which one is ours.
        let poly = self.eliminate(point)?;
        let roots = self.roots(&poly, PointId::ORIGIN)?.roots;
        let mut near = roots.clone();
        let mut bits = FIRST_PRECISION;
        while near.len() > 1 {
            let ours = self.ball(point, bits)?;
            for root in std::mem::take(&mut near) {
                near.extend(self.ball(root.point, bits)?.compare(&ours).is_none().then_some(root));
            }
            bits *= 2;
        }
        let root = near[0].point;
        if let Some(value) = self.rational(root) {
            return Ok(Number::Rational(value.clone()));
        }
        // The shortest decimals that isolate the root, and fix its rounding.
        let mut unit = Natural::from(10 * MILLION);
        loop {
            let ball = self.ball(root, bits)?;
            let [low, high] = [ball.low(), ball.high()].map(|x| dyadic(x * &unit, bits).floor());
            bits += FIRST_PRECISION;
            if low != high {
                continue;
            }
            let [low, high] = [low, high + 1u8].map(|x| Rational::from_parts(x, unit.clone()));
            let mut inside = 0;
            for other in &roots {
                let above = self.compare_with(other.point, &low)?.is_ge();
                inside += usize::from(above && self.compare_with(other.point, &high)?.is_le());
            }
            if inside == 1 {
                let poly = &self.isolated(root).expect("it is irrational").poly;
                let integers = poly.coefficients().iter().filter_map(Poly::constant);
                return Ok(Number::Root { coefficients: integers.cloned().collect(), low, high });
            }
            unit *= MILLION;
        }
    }

    /// A nonzero polynomial in `Var(0)` that vanishes at the last coordinate of `point`.
    fn eliminate(&mut self, point: PointId) -> Result<Poly> {
        let stop = self.stop;
        let base = self.get(point).base;
        let last = self.next_var(base);
        let rename = |poly: &Poly, new: &dyn Fn(usize) -> usize| -> Result<Poly> {
            let renamed = poly.substitute(&|var| RationalPoly::variable(Var(new(var.0))), stop)?;
            Ok(renamed.numerator().clone())
        };
        // Resultants eliminate the main variable, so the last one has to go first.
        let rotate = |poly: &Poly| rename(poly, &|var| (var + 1) % (last.0 + 1));
        let mut poly = Poly::clone(&self.isolated(point).expect("it is a root").poly);
        while let [.., var, _] = poly.variables()[..] {
            let coordinate = self.prefix(base, var);
            let below = self.get(coordinate).base;
            let root = self.isolated(coordinate).expect("rational coordinates are put in");
            let mut defining = Poly::clone(&root.poly);
            // Drop the conjugates at which the leading coefficient vanishes: all of `poly` might.
            let leading = self.truncate(poly.leading().clone(), below)?.0;
            loop {
                let common = self.gcd_above(&leading, &defining, below)?;
                if common.var().is_none() {
                    break;
                }
                defining = defining.pseudo_quotient(&common, var, stop)?.normalised();
            }
            let resultant = rotate(&poly)?.resultant(&rotate(&defining)?, stop)?;
            let resultant = rename(&resultant, &|var| (var + last.0) % (last.0 + 1))?;
            poly = self.truncate(resultant, base)?.0.split_content(stop)?.1;
        }
        rotate(&poly)
    }
}

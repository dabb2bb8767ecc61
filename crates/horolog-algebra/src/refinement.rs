//! Quadratic refinement of isolating intervals, after Abbott.

use dashu_base::BitTest;

use crate::ball::Ball;
use crate::points::{Coordinate, Isolated};
use crate::stop::Result;
use crate::{Integer, Natural, PointId, Points, Stop};

impl Points<'_> {
    /// Encloses the last coordinate of `point` with a radius of one unit.
    pub(crate) fn ball(&mut self, point: PointId, bits: usize) -> Result<Ball> {
        let root = match &self.get(point).last {
            Coordinate::Rational(value) => return Ok(Ball::around(value, bits)),
            Coordinate::Root(root) => root,
        };
        if root.is_within(bits) {
            let middle = (&root.low >> (root.scale - bits)) + 1u8;
            return Ok(Ball { middle, radius: Natural::ONE });
        }
        let mut root = root.clone();
        let scale = root.scale.max(bits + 4);
        root.low <<= scale - root.scale;
        root.high <<= scale - root.scale;
        root.scale = scale;
        let mut guard = 12;
        while !root.is_within(bits) {
            let base = self.get(point).base;
            let coefficients = self.enclose_coefficients(&root.poly, base, scale + guard)?;
            Narrowing { root: &mut root, coefficients, guard }.run(bits, self.stop)?;
            guard *= 2;
        }
        self.get_mut(point).last = Coordinate::Root(root);
        self.ball(point, bits)
    }
}

impl Isolated {
    /// Whether the interval is shorter than `2^-bits`.
    fn is_within(&self, bits: usize) -> bool {
        (&self.high - &self.low).bit_len() + bits <= self.scale
    }
}

/// An interval with the coefficients of its polynomial, which are `guard` bits more precise.
struct Narrowing<'a> {
    root: &'a mut Isolated,
    coefficients: Vec<Ball>,
    guard: usize,
}

impl Narrowing<'_> {
    fn value(&self, x: &Integer) -> Ball {
        Ball::horner(
            &self.coefficients,
            &Ball::exact(x << self.guard),
            self.root.scale + self.guard,
        )
    }

    /// Moves an end to `x`, if that is inside and its sign is certain. `values` are those at the
    /// ends.
    fn cut(&mut self, x: Integer, values: &mut [Integer; 2]) -> bool {
        if x <= self.root.low || x >= self.root.high {
            return false;
        }
        let value = self.value(&x);
        match value.sign() {
            None => return false,
            Some(sign) if sign == self.root.above => {
                (self.root.high, values[1]) = (x, value.middle)
            }
            Some(_) => (self.root.low, values[0]) = (x, value.middle),
        }
        true
    }

    /// Narrows the interval below `2^-bits`, or as far as the coefficients allow.
    fn run(&mut self, bits: usize, stop: Stop) -> Result<()> {
        let mut values = [&self.root.low, &self.root.high].map(|x| self.value(x).middle);
        let mut gain = 2;
        while !self.root.is_within(bits) {
            stop.check()?;
            // Bet that the secant is off by less than `2^-gain` of the width.
            let width = &self.root.high - &self.root.low;
            let margin = (&width >> gain).max(Integer::ONE << (self.root.scale - bits - 3));
            let drop = &values[0] - &values[1];
            if !drop.is_zero() {
                let guess = &self.root.low + &width * &values[0] / drop;
                self.cut(&guess - &margin, &mut values);
                self.cut(guess + &margin, &mut values);
            }
            let width = &self.root.high - &self.root.low;
            if width <= margin << 1 {
                gain *= 2;
                continue;
            }
            gain = (gain / 2).max(2);
            // The root itself may be the middle, but not also the quarter.
            if !self.cut(&self.root.low + (&width >> 1), &mut values)
                && !self.cut(&self.root.low + (width >> 2), &mut values)
            {
                break;
            }
        }
        Ok(())
    }
}

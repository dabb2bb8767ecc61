//! Interval arithmetic that encloses the operators of the model.

use horolog_model::{BinaryOp, UnaryOp};

/// The integers from `low` to `high`; none if `low > high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const EMPTY: Self = Self::new(i64::MAX, i64::MIN);
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    pub const BOOLEAN: Self = Self::new(0, 1);
    pub const INTEGER: Self = Self::new(i32::MIN as i64, i32::MAX as i64);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn point(value: i64) -> Self {
        Self::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    fn magnitude(self) -> i64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        let a = self.meet(Self::INTEGER);
        match op {
            _ if a.is_empty() => a,
            UnaryOp::Negate => Self::new(-a.high, -a.low),
            UnaryOp::Not => Self::BOOLEAN,
            UnaryOp::Abs => Self::new(0, a.magnitude()),
        }
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp as Op;
        let (a, b) = (self.meet(Self::INTEGER), other.meet(Self::INTEGER));
        if a.is_empty() || b.is_empty() {
            return Self::EMPTY;
        }
        // For operators that are monotone in each operand while the other stays fixed.
        let corners = |f: fn(i64, i64) -> i64| {
            let values = [f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)];
            values.map(Self::point).into_iter().fold(Self::EMPTY, Self::join)
        };
        let natural = a.low >= 0 && b.low >= 0;
        let result = match op {
            Op::Add => corners(|a, b| a + b),
            Op::Subtract => corners(|a, b| a - b),
            Op::Multiply => corners(|a, b| a * b),
            Op::Min => corners(i64::min),
            Op::Max => corners(i64::max),
            Op::Divide if b.low > 0 || b.high < 0 => corners(|a, b| a / b),
            Op::Divide | Op::DivideDown if natural => Self::new(0, a.high),
            Op::Divide | Op::DivideDown => Self::new(-a.magnitude(), a.magnitude()),
            Op::Remainder => {
                let largest = b.magnitude() - 1;
                Self::new(a.low.min(0).max(-largest), a.high.max(0).min(largest))
            }
            Op::ShiftLeft if natural && b.high < 32 && a.high << b.high <= Self::INTEGER.high => {
                corners(|a, b| a << b)
            }
            Op::ShiftRight => a.join(Self::point(0)),
            Op::BitAnd if natural => Self::new(0, a.high.min(b.high)),
            Op::BitOr | Op::BitXor if natural => {
                Self::new(0, ((a.high | b.high) as u64 + 1).next_power_of_two() as i64 - 1)
            }
            _ if op.is_comparison() => Self::BOOLEAN,
            _ => Self::INTEGER,
        };
        result.meet(Self::INTEGER)
    }
}

#[cfg(test)]
mod tests {
    use horolog_model::BinaryOp::*;

    use super::Interval;

    #[test]
    fn every_result_lies_in_the_interval() {
        let ops = [
            Add, Subtract, Multiply, Divide, DivideDown, Remainder, Power, ShiftLeft, ShiftRight,
            BitAnd, BitOr, BitXor, Min, Max, Less,
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| {
                let low = rng.i64(-6..6) + [0, 0, 26, 1 << 30, -(1 << 30)][rng.usize(..5)];
                Interval::new(low, low + rng.i64(0..8))
            });
            for op in ops {
                let enclosure = a.binary(op, b);
                let pairs = (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y)));
                for value in pairs.filter_map(|(x, y)| op.apply(x, y).ok()) {
                    assert!(
                        (enclosure.low..=enclosure.high).contains(&value),
                        "{a:?} {op:?} {b:?}"
                    );
                }
            }
        }
    }
}

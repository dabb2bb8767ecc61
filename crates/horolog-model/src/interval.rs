//! Interval arithmetic that encloses the operators of the model.

use crate::{BinaryOp, UnaryOp};

/// The integers from `low` to `high`; none if `low > high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    /// The least.
    pub low: i64,
    /// The greatest.
    pub high: i64,
}

impl Interval {
    /// No value.
    pub const EMPTY: Self = Self::new(i64::MAX, i64::MIN);
    /// Whatever a cell can hold.
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    /// 0 and 1.
    pub const BOOLEAN: Self = Self::new(0, 1);
    /// The 32-bit integers.
    pub const INTEGER: Self = Self::new(i32::MIN as i64, i32::MAX as i64);

    /// Both ends belong to it.
    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    /// One value.
    pub const fn point(value: i64) -> Self {
        Self::new(value, value)
    }

    /// Whether it has no value.
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Whether it has every value of `other`.
    pub fn encloses(self, other: Self) -> bool {
        other.is_empty() || (self.low <= other.low && other.high <= self.high)
    }

    /// The least interval that encloses both.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The values that both have.
    pub fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    fn magnitude(self) -> i64 {
        self.low.abs().max(self.high.abs())
    }

    /// Encloses the results of an operator. One that overflows is among them.
    pub fn unary(self, op: UnaryOp) -> Self {
        let a = self.meet(Self::INTEGER);
        match op {
            _ if a.is_empty() => a,
            UnaryOp::Negate => Self::new(-a.high, -a.low),
            UnaryOp::Not => Self::BOOLEAN,
            UnaryOp::Abs => Self::new(0, a.magnitude()),
        }
    }

    /// Encloses the results of an operator, where it has one.
    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        self.unchecked(op, other).meet(Self::INTEGER)
    }

    /// Whether an operator may have no result.
    pub fn may_fail(self, op: BinaryOp, other: Self) -> bool {
        let is_undefined = match op {
            BinaryOp::Divide | BinaryOp::Remainder => other.encloses(Self::point(0)),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => !Self::new(0, 31).encloses(other),
            _ => op == BinaryOp::Power,
        };
        is_undefined || !Self::INTEGER.encloses(self.unchecked(op, other))
    }

    /// Encloses the results that overflow too, but for those of a power.
    fn unchecked(self, op: BinaryOp, other: Self) -> Self {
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
        match op {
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
        }
    }
}

impl From<(i64, i64)> for Interval {
    fn from((low, high): (i64, i64)) -> Self {
        Self::new(low, high)
    }
}

#[cfg(test)]
mod tests {
    use super::Interval;
    use crate::BinaryOp::*;

    #[test]
    fn every_result_is_enclosed_and_every_failure_foreseen() {
        let ops = [
            Add, Subtract, Multiply, Divide, DivideDown, Remainder, Power, ShiftLeft, ShiftRight,
            BitAnd, BitOr, BitXor, Min, Max, Less,
        ];
        let far = [26, 30, 1 << 30, -(1 << 30), Interval::INTEGER.low, Interval::INTEGER.high - 6];
        let from = |low| [0, 1, 3, 6].map(|width| Interval::new(low, low + width));
        let all: Vec<_> = (-6..6).chain(far).flat_map(from).collect();
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            for op in ops {
                let (enclosure, may_fail) = (a.binary(op, b), a.may_fail(op, b));
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    let is_enclosed = |value| enclosure.encloses(Interval::point(value));
                    assert!(op.apply(x, y).map_or(may_fail, is_enclosed), "{a:?} {op:?} {b:?}");
                }
            }
        }
    }
}

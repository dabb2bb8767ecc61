//! The addresses that a place can have.

use crate::{Base, Expr, Interval, Place};

/// Evenly spaced addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spread {
    /// From the first to the last.
    pub span: Interval,
    step: usize,
}

impl Spread {
    /// No address.
    pub const NONE: Self = Self { span: Interval::EMPTY, step: 1 };

    /// This one alone.
    pub fn single(address: usize) -> Self {
        Self { span: Interval::point(address as i64), step: 1 }
    }

    /// Whether it is one of them.
    #[inline]
    pub fn contains(self, address: usize) -> bool {
        (self.span.low..=self.span.high).contains(&(address as i64))
            && (self.step == 1 || (address - self.span.low as usize).is_multiple_of(self.step))
    }

    /// All of them, rising.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let range = if self.span.is_empty() { 0..0 } else { self.span.low..self.span.high + 1 };
        range.step_by(self.step).map(|address| address as usize)
    }

    /// The addresses so much further on, in a network of so many cells.
    pub fn shifted(self, by: u32, cells: usize) -> Self {
        if self.span.is_empty() {
            return self;
        }
        let span = Interval::new(self.span.low + i64::from(by), self.span.high + i64::from(by));
        Self { span: span.meet(Interval::new(0, cells as i64 - 1)), ..self }
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Place {
    /// All that it can name in a network of so many cells, whatever its indices are. An edge with a
    /// fault in its guard or its index may be on any of these channels.
    pub fn spread(&self, cells: usize) -> Spread {
        self.spread_given(cells, |_| Interval::new(i64::MIN, i64::MAX))
    }

    /// The same, given intervals that hold the values of its base and its indices.
    pub fn spread_given(&self, cells: usize, mut values: impl FnMut(&Expr) -> Interval) -> Spread {
        let mut span = match &self.base {
            Base::Cell(cell) => Interval::point(cell.0.into()),
            Base::Computed(base) => values(base).meet(Interval::new(0, cells as i64 - 1)),
        };
        let mut step = usize::from(span.low != span.high);
        for index in &self.indices {
            let (min, stride) = (i64::from(index.min), i64::from(index.stride));
            let value =
                values(&index.value).meet(Interval::new(min, min + i64::from(index.len) - 1));
            if value.is_empty() || span.is_empty() {
                span = Interval::EMPTY;
                continue;
            }
            span.low += (value.low - min) * stride;
            span.high += (value.high - min) * stride;
            step = gcd(step, index.stride as usize);
        }
        Spread { span, step: step.max(1) }.shifted(self.offset, cells)
    }
}

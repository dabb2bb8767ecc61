//! Sets of values of an integer expression or a clock, as intervals.

use std::collections::BTreeMap;

use horolog_zone::Zone;

/// A range of *positions*, both ends included. An integer is its own position. For a clock, `2v`
/// is the value `v`, and `2v + 1` stands for all values between `v` and `v + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Positions {
    pub first: i64,
    pub last: i64,
}

impl Positions {
    /// The position past all values.
    pub const INFINITE: i64 = i64::MAX - 1;

    pub fn of_clock(zone: &Zone, clock: u16) -> Self {
        let (lower, upper) = (zone.bound(0, clock), zone.bound(clock, 0));
        Self {
            first: -2 * lower.constant() + i64::from(lower.is_strict()),
            last: if upper.is_finite() {
                2 * upper.constant() - i64::from(upper.is_strict())
            } else {
                Self::INFINITE
            },
        }
    }

    /// The lower end of a clock's values: the constant, and whether it is left out.
    pub fn lower(self) -> (i64, bool) {
        (self.first / 2, self.first % 2 == 1)
    }

    /// The upper end likewise, if there is one.
    pub fn upper(self) -> Option<(i64, bool)> {
        (self.last != Self::INFINITE).then_some(((self.last + 1) / 2, self.last % 2 == 1))
    }
}

/// Maximal ranges, by their first position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ValueSet(BTreeMap<i64, i64>);

impl ValueSet {
    pub fn contains(&self, range: Positions) -> bool {
        self.0.range(..=range.first).next_back().is_some_and(|(_, &last)| last >= range.last)
    }

    pub fn insert(&mut self, Positions { mut first, mut last }: Positions) {
        while let Some((&start, &end)) = self.0.range(..=last + 1).next_back()
            && end + 1 >= first
        {
            self.0.remove(&start);
            (first, last) = (first.min(start), last.max(end));
        }
        self.0.insert(first, last);
    }

    pub fn iter(&self) -> impl Iterator<Item = Positions> {
        self.0.iter().map(|(&first, &last)| Positions { first, last })
    }

    pub fn hull(&self) -> Option<Positions> {
        Some(Positions { first: *self.0.first_key_value()?.0, last: *self.0.last_key_value()?.1 })
    }
}

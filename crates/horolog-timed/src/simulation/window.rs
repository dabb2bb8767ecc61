//! Intervals of delays.

use std::fmt;

use dashu::integer::IBig;
use dashu::rational::RBig;
use horolog_zone::Constraint;

use crate::run::Time;

/// One end of a [`Window`].
#[derive(Clone, Debug, PartialEq, Eq)]
struct End {
    at: RBig,
    open: bool,
}

/// A non-empty interval of delays. It prints as `[0, 3/2)` or `(2, inf)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    low: End,
    high: Option<End>,
}

/// A clock's value now, and whether that grows with a delay.
pub(super) type Motion = (RBig, bool);

impl Window {
    /// All delays, or only 0.
    pub(super) fn new(may_delay: bool) -> Self {
        let zero = End { at: RBig::ZERO, open: false };
        Self { high: (!may_delay).then(|| zero.clone()), low: zero }
    }

    /// The delays after which all the constraints hold, if there are any.
    pub(super) fn meeting(
        mut self,
        atoms: &[Constraint],
        clock: impl Fn(u16) -> Motion,
    ) -> Option<Self> {
        for atom in atoms {
            let ((left, left_runs), (right, right_runs)) = (clock(atom.left), clock(atom.right));
            let (slack, open) =
                (RBig::from(atom.bound.constant()) - (left - right), atom.bound.is_strict());
            if left_runs == right_runs {
                if slack < RBig::ZERO || slack.is_zero() && open {
                    return None;
                }
            } else if left_runs {
                if self.high.as_ref().is_none_or(|high| (&slack, !open) < (&high.at, !high.open)) {
                    self.high = Some(End { at: slack, open });
                }
            } else if (&-&slack, open) > (&self.low.at, self.low.open) {
                self.low = End { at: -slack, open };
            }
        }
        let is_empty = self.high.as_ref().is_some_and(|high| {
            high.at < self.low.at || high.at == self.low.at && (high.open || self.low.open)
        });
        (!is_empty).then_some(self)
    }

    /// Whether it holds this delay.
    pub fn contains(&self, delay: &Time) -> bool {
        let Self { low, high } = self;
        (&low.at, low.open) <= (&delay.0, false)
            && high.as_ref().is_none_or(|high| (&delay.0, high.open) <= (&high.at, false))
    }

    /// Whether it holds all delays from some point on.
    pub fn is_endless(&self) -> bool {
        self.high.is_none()
    }

    /// Orders windows by their beginnings.
    pub(super) fn beginning(&self) -> (RBig, bool) {
        (self.low.at.clone(), self.low.open)
    }

    /// Takes in a window that begins no earlier, unless a gap lies between the two.
    pub(super) fn extend(&mut self, later: &Self) -> bool {
        let Some(high) = &self.high else { return true };
        let touches = (&later.low.at, later.low.open && high.open) <= (&high.at, false);
        let ends_later = |end: &End| (&end.at, !end.open) > (&high.at, !high.open);
        if touches && later.high.as_ref().is_none_or(ends_later) {
            self.high = later.high.clone();
        }
        touches
    }

    /// A delay that ends at a plain time, if it begins at `now`: on the coarsest of the grids 1,
    /// 1/2, 1/4, ... that has one. `pick` gets the number of those after the first, or `limit` if
    /// that is less, and says how many to skip.
    pub(super) fn plain(&self, now: &Time, limit: u64, pick: impl FnOnce(u64) -> u64) -> Time {
        if self.high.as_ref().is_some_and(|high| high.at == self.low.at) {
            return Time(self.low.at.clone());
        }
        let mut scale = RBig::ONE;
        loop {
            let scaled = |end: &End| (&end.at + &now.0) * &scale;
            let low = scaled(&self.low);
            let first = if self.low.open { low.floor() + 1 } else { low.ceil() };
            let more = self.high.as_ref().map_or(IBig::from(limit), |high| {
                (if high.open { scaled(high).ceil() - 1 } else { scaled(high).floor() }) - &first
            });
            if let Ok(more) = u64::try_from(more.min(limit.into())) {
                return Time(RBig::from(first + pick(more)) / scale - &now.0);
            }
            scale *= RBig::from(2);
        }
    }

    /// Its least delay, or a plain one near that if it has none.
    pub fn earliest(&self, now: &Time) -> Time {
        if self.low.open { self.plain(now, 0, |_| 0) } else { Time(self.low.at.clone()) }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}, ", if self.low.open { '(' } else { '[' }, self.low.at)?;
        match &self.high {
            Some(high) => write!(f, "{}{}", high.at, if high.open { ')' } else { ']' }),
            None => write!(f, "inf)"),
        }
    }
}

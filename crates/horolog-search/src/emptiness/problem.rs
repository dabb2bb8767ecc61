//! What all cycle searches are given, and how they can end.

use super::Acceptance;
use crate::budget::REPORT_EVERY;
use crate::store::Hash;
use crate::{Budget, Colours, Halt, Limit, Order, State, StateSpace};

/// What every search is given.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub space: &'a dyn StateSpace,
    pub acceptance: &'a Acceptance,
    pub subsumption: bool,
    pub budget: &'a Budget,
}

impl<'a> Problem<'a> {
    pub fn order(&self) -> Option<&'a dyn Order> {
        self.subsumption.then(|| self.space.order())
    }

    /// Whether a successor below a member of its source's component may be skipped, if its edge
    /// brings no new colour. More colours must never hurt, and a cycle alone must not accept.
    pub fn skips_covered(&self) -> bool {
        self.acceptance.fins() == 0 && !self.acceptance.holds(0)
    }

    /// To be called with a running count of the states that a thread has visited.
    #[inline]
    pub fn tick(&self, visited: u64) -> Result<(), Limit> {
        if visited.is_multiple_of(REPORT_EVERY) {
            self.budget.add_visited(REPORT_EVERY);
        }
        self.budget.check()
    }
}

/// Tells the states that a cycle search need not enter.
pub(super) type Fence<'a> = Option<&'a dyn Fn(State<'_>) -> bool>;

/// Why a cycle search ends early.
#[derive(Clone, Copy, Debug)]
pub(super) enum Finding {
    /// A component has these accepting colours.
    Cycle(Colours),
    /// The explorer said [`Halt::Stop`].
    Error,
    Limit(Limit),
}

impl Finding {
    #[inline]
    pub fn of(expansion: Result<(), Halt>) -> Result<(), Self> {
        match expansion {
            Ok(()) | Err(Halt::Noted) => Ok(()),
            Err(Halt::Stop) => Err(Self::Error),
            Err(Halt::Limit(limit)) => Err(Self::Limit(limit)),
        }
    }
}

impl From<Limit> for Finding {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// The order in which to take so many successors: it starts anywhere, but for one `salt` always at
/// the same. A fixed order would let the first processes starve the rest, and meet their colours late.
#[inline]
pub(super) fn shuffled(count: usize, salt: u64) -> impl Iterator<Item = usize> {
    let first = Hash::of(&[salt]).partition(count);
    (0..count).map(move |step| (first + step).checked_sub(count).unwrap_or(first + step))
}

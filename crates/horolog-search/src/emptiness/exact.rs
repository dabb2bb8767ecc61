//! The space to fall back on when a cycle that subsumption has closed cannot be retraced.

use crate::store::Hash;
use crate::{Comparison, Equality, Explorer, Order, StateSpace};

/// A space without its order.
pub(super) struct Exact<'a>(pub &'a dyn StateSpace);

impl StateSpace for Exact<'_> {
    fn key_words(&self) -> usize {
        self.0.key_words()
    }

    fn order(&self) -> &dyn Order {
        self
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        self.0.explorer()
    }
}

impl Order for Exact<'_> {
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        Equality.compare(a, b)
    }

    /// A hash beside its complement, so that different ones are incomparable.
    fn signature(&self, extent: &[u64]) -> u128 {
        let Hash(hash) = Hash::of(extent);
        u128::from(hash) << 64 | u128::from(!hash)
    }
}

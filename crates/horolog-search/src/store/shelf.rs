//! The extents of one store: those that the space has named, and its own copies of the others.

use super::{Dictionary, ExtentId, Extents, Name};
use crate::{Comparison, Limit, Order, StateSpace};

/// An extent on its way into a store.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'s> {
    Named(Name),
    Words(&'s [u64]),
}

/// A name's number, or from [`OWN`] on, one of the shelf's own extents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shelved(pub u32);

const OWN: u32 = 1 << Name::BITS;
/// The numbers from this one on are no extents, and free for other uses.
pub(super) const UNUSED: u32 = u32::MAX - 255;
/// The most comparisons that are remembered, as a power of two.
const MAX_MEMORY_BITS: u32 = 16;

impl Shelved {
    /// The extent of no words.
    pub const EMPTY: Self = Self(OWN);

    #[inline]
    pub fn name(self) -> Option<Name> {
        Name::from_number(self.0).filter(|_| self.0 < OWN)
    }

    #[inline]
    fn own(self) -> Option<ExtentId> {
        self.0.checked_sub(OWN).map(ExtentId)
    }
}

pub(super) struct Shelf<'a> {
    pub order: &'a dyn Order,
    dictionary: Option<&'a Dictionary>,
    own: Extents,
    /// Pairs of names above their comparison, each in the slot that it hashes to.
    comparisons: Vec<u64>,
    /// How many of them were not found since the table last grew.
    misses: usize,
}

impl<'a> Shelf<'a> {
    pub fn new(space: &'a dyn StateSpace) -> Self {
        Self {
            order: space.order(),
            dictionary: space.dictionary(),
            own: Extents::default(),
            comparisons: vec![0; 64],
            misses: 0,
        }
    }

    /// About the memory of its own extents.
    pub fn bytes(&self) -> usize {
        self.own.bytes()
    }

    #[inline]
    fn named(&self, name: Name) -> &'a [u64] {
        self.dictionary.expect("a space that names extents has a dictionary").get(name)
    }

    #[inline]
    pub fn get(&self, id: Shelved) -> &[u64] {
        match id.name() {
            Some(name) => self.named(name),
            None => self.own.get(ExtentId(id.0 - OWN)),
        }
    }

    #[inline]
    pub fn words<'s>(&self, extent: Extent<'s>) -> &'s [u64]
    where
        'a: 's,
    {
        match extent {
            Extent::Named(name) => self.named(name),
            Extent::Words(words) => words,
        }
    }

    /// Compares a newcomer with an extent of the same length.
    #[inline]
    pub fn compare(&mut self, new: Extent<'_>, old: Shelved) -> Comparison {
        let (Extent::Named(name), Some(_)) = (new, old.name()) else {
            return self.compare_words(new, old);
        };
        let pair = u64::from(name.number()) << Name::BITS | u64::from(old.0);
        let slot = (pair.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - MAX_MEMORY_BITS)) as usize;
        let known = self.comparisons[slot & (self.comparisons.len() - 1)];
        if known >> 2 == pair {
            return Comparison { below: known & 1 != 0, above: known & 2 != 0 };
        }
        let comparison = self.compare_words(new, old);
        self.misses += 1;
        if self.misses > self.comparisons.len() && self.comparisons.len() < 1 << MAX_MEMORY_BITS {
            self.misses = 0;
            self.comparisons.extend_from_within(..);
        }
        let slot = slot & (self.comparisons.len() - 1);
        self.comparisons[slot] =
            pair << 2 | u64::from(comparison.above) << 1 | u64::from(comparison.below);
        comparison
    }

    #[inline(never)]
    pub fn compare_words(&self, new: Extent<'_>, old: Shelved) -> Comparison {
        match self.words(new) {
            [] => Comparison { below: true, above: true },
            words => self.order.compare(words, self.get(old)),
        }
    }

    /// Counts one more use of the extent.
    #[inline]
    pub fn keep(&mut self, extent: Extent<'_>) -> Result<Shelved, Limit> {
        match extent {
            Extent::Named(name) => Ok(Shelved(name.number())),
            Extent::Words(words) => {
                let id = self.own.intern(words)?.0.saturating_add(OWN);
                if id < UNUSED { Ok(Shelved(id)) } else { Err(Limit::Capacity) }
            }
        }
    }

    /// Counts one more use of an extent that is in use.
    pub fn retain(&mut self, id: Shelved) {
        id.own().into_iter().for_each(|id| self.own.retain(id));
    }

    /// Counts one use less.
    #[inline]
    pub fn release(&mut self, id: Shelved) {
        id.own().into_iter().for_each(|id| self.own.release(id));
    }

    #[inline]
    pub fn prefetch(&self, id: Shelved) {
        id.own().into_iter().for_each(|id| self.own.prefetch(id));
    }
}

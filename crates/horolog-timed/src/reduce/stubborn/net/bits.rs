//! Sets of transitions.

use horolog_search::ones;
use smallvec::SmallVec;

pub(super) type Bits = SmallVec<[u64; 8]>;

/// The words of such a set that are not 0, each with its index.
pub(super) type Sparse = Vec<(usize, u64)>;

pub(super) fn sparse(set: Bits) -> Sparse {
    set.into_iter().enumerate().filter(|&(_, bits)| bits != 0).collect()
}

pub(super) fn contains(set: &[u64], index: usize) -> bool {
    set[index / 64] >> (index % 64) & 1 == 1
}

pub(super) fn insert(set: &mut [u64], index: usize) {
    set[index / 64] |= 1 << (index % 64);
}

#[inline]
pub(super) fn unite(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

#[inline]
pub(super) fn members(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, word)| ones(word).map(move |bit| 64 * index + bit))
}

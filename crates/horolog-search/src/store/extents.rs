//! Interned extents: many states share one zone, and a zone that no state has any more is freed.

use hashbrown::{HashMap, HashTable};

use super::Hash;
use crate::Limit;

/// Names an extent. Equal extents of one table have equal names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExtentId(pub u32);

impl ExtentId {
    /// The extent of no words, which every table has.
    pub const EMPTY: Self = Self(0);
}

/// Runs of words with reference counts.
pub(crate) struct Extents {
    /// Each extent is a header (its count above its length) and its words. Its name is where the
    /// header is, so reading it costs one cache miss.
    words: Vec<u64>,
    /// Names with half their hashes.
    index: HashTable<(ExtentId, u32)>,
    /// Freed room, by length.
    free: HashMap<usize, Vec<ExtentId>>,
}

const ONE_USE: u64 = 1 << 32;

/// Spreads half a hash over the bits that `HashTable` looks at.
pub(super) fn spread(high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(high)
}

fn extent(words: &[u64], id: ExtentId) -> &[u64] {
    let header = id.0 as usize;
    &words[header + 1..][..words[header] as u32 as usize]
}

/// Equality without a call, for runs that are nearly always equal.
#[inline]
pub(super) fn same_words(a: &[u64], b: &[u64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}

impl Default for Extents {
    fn default() -> Self {
        Self::new()
    }
}

impl Extents {
    /// A table that holds only the empty extent.
    pub fn new() -> Self {
        Self { words: vec![0], index: HashTable::new(), free: HashMap::new() }
    }

    /// About the memory in use.
    pub fn bytes(&self) -> usize {
        8 * self.words.len() + 9 * self.index.capacity()
    }

    /// The words of an extent that is in use.
    #[inline]
    pub fn get(&self, id: ExtentId) -> &[u64] {
        extent(&self.words, id)
    }

    /// The name of an extent that is in use and not empty.
    #[inline]
    pub fn find(&self, words: &[u64]) -> Option<ExtentId> {
        let high = Hash::of(words).high();
        let same =
            |&(id, known): &(ExtentId, u32)| known == high && same_words(self.get(id), words);
        self.index.find(spread(high), same).map(|&(id, _)| id)
    }

    /// Counts one more use of the extent.
    #[inline]
    pub fn intern(&mut self, new: &[u64]) -> Result<ExtentId, Limit> {
        if new.is_empty() {
            return Ok(ExtentId::EMPTY);
        }
        let high = Hash::of(new).high();
        let same = |&(id, known): &(ExtentId, u32)| {
            known == high && same_words(extent(&self.words, id), new)
        };
        if let Some(&(id, _)) = self.index.find(spread(high), same) {
            self.words[id.0 as usize] += ONE_USE;
            return Ok(id);
        }
        let id = if let Some(id) = self.free.get_mut(&new.len()).and_then(Vec::pop) {
            self.words[id.0 as usize] += ONE_USE;
            self.words[id.0 as usize + 1..][..new.len()].copy_from_slice(new);
            id
        } else {
            let header = u32::try_from(self.words.len()).ok().filter(|&at| at < u32::MAX);
            let id = ExtentId(header.ok_or(Limit::Capacity)?);
            self.words.try_reserve(1 + new.len()).map_err(|_| Limit::Memory)?;
            self.words.push(ONE_USE | new.len() as u64);
            self.words.extend_from_slice(new);
            id
        };
        self.index.insert_unique(spread(high), (id, high), |&(_, high)| spread(high));
        Ok(id)
    }

    #[inline]
    pub(crate) fn prefetch(&self, id: ExtentId) {
        prefetch_index::prefetch_index(&self.words, id.0 as usize);
        prefetch_index::prefetch_index(&self.words, id.0 as usize + 8);
    }

    /// Counts one more use of an extent that is in use.
    pub(crate) fn retain(&mut self, id: ExtentId) {
        self.words[id.0 as usize] += ONE_USE;
    }

    /// Counts one use less.
    pub fn release(&mut self, id: ExtentId) {
        if id == ExtentId::EMPTY {
            return;
        }
        self.words[id.0 as usize] -= ONE_USE;
        if self.words[id.0 as usize] < ONE_USE {
            let hash = spread(Hash::of(self.get(id)).high());
            self.index.find_entry(hash, |entry| entry.0 == id).expect("it was interned").remove();
            self.free.entry(self.get(id).len()).or_default().push(id);
        }
    }
}

//! Interned extents: many states share one zone, and a zone that no state has any more is freed.

use hashbrown::{HashMap, HashTable};

use super::Hash;
use super::arena::Arena;
use super::hash::{same_words, spread};
use crate::Limit;

/// Names an extent. Equal extents of one table have equal names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExtentId(pub u32);

impl ExtentId {
    /// The extent of no words, which every table has.
    pub const EMPTY: Self = Self(0);
}

/// Runs of words with reference counts. At first it holds only the empty one.
#[derive(Default)]
pub(crate) struct Extents {
    /// Each extent is a header (its count above its length) and its words. Its name is 1 more
    /// than the address of the header, so reading it costs one cache miss.
    words: Arena,
    /// Names with half their hashes.
    index: HashTable<(ExtentId, u32)>,
    /// Freed room, by length.
    free: HashMap<usize, Vec<ExtentId>>,
    /// The length of the newest, which stands in for one whose header is not loaded yet.
    usual_len: usize,
}

/// The most words that are loaded ahead. The processor follows a longer run by itself.
const PREFETCHED: usize = 64;
const ONE_USE: u64 = 1 << 32;

#[inline]
fn extent(words: &Arena, id: ExtentId) -> &[u64] {
    let Some(address) = (id.0 as usize).checked_sub(1) else { return &[] };
    let words = words.at(address);
    &words[1..][..words[0] as u32 as usize]
}

impl Extents {
    /// About the memory in use.
    pub fn bytes(&self) -> usize {
        self.words.bytes() + 9 * self.index.capacity()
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
            self.retain(id);
            return Ok(id);
        }
        let id = match self.free.get_mut(&new.len()).and_then(Vec::pop) {
            Some(id) => id,
            None => {
                let name = u32::try_from(self.words.allocate(1 + new.len())? + 1);
                ExtentId(name.ok().filter(|&name| name < u32::MAX).ok_or(Limit::Capacity)?)
            }
        };
        self.usual_len = new.len();
        let room = self.words.at_mut(id.0 as usize - 1);
        room[0] = ONE_USE | new.len() as u64;
        room[1..][..new.len()].copy_from_slice(new);
        self.index.insert_unique(spread(high), (id, high), |&(_, high)| spread(high));
        Ok(id)
    }

    #[inline]
    pub(crate) fn prefetch(&self, id: ExtentId) {
        if let Some(address) = (id.0 as usize).checked_sub(1) {
            let words = self.words.at(address);
            for at in (0..self.usual_len.min(PREFETCHED) + 8).step_by(8) {
                prefetch_index::prefetch_index(words, at);
            }
        }
    }

    /// Counts one more use of an extent that is in use.
    pub(crate) fn retain(&mut self, id: ExtentId) {
        if id != ExtentId::EMPTY {
            self.words.at_mut(id.0 as usize - 1)[0] += ONE_USE;
        }
    }

    /// Counts one use less.
    pub fn release(&mut self, id: ExtentId) {
        if id == ExtentId::EMPTY {
            return;
        }
        let header = &mut self.words.at_mut(id.0 as usize - 1)[0];
        *header -= ONE_USE;
        if *header < ONE_USE {
            let hash = spread(Hash::of(self.get(id)).high());
            self.index.find_entry(hash, |entry| entry.0 == id).expect("it was interned").remove();
            self.free.entry(self.get(id).len()).or_default().push(id);
        }
    }
}

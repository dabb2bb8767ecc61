//! Short names for runs of words, which all threads agree on.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use hashbrown::HashTable;
use parking_lot::Mutex;

use super::Hash;
use super::hash::{same_words, spread};

/// Stands for a run of words in a [`Dictionary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(NonZero<u32>);

impl Name {
    /// Every name's number fits in so many bits.
    pub const BITS: u32 = 22;

    /// Its number, from 1.
    #[inline]
    pub fn number(self) -> u32 {
        self.0.get()
    }

    /// The name with this number, or `None` for 0.
    #[inline]
    pub fn from_number(number: u32) -> Option<Self> {
        NonZero::new(number).map(Self)
    }
}

/// Threads that name different words seldom meet on one of so many locks.
const SHARDS: usize = 32;
/// What an entry costs beside its words.
const OVERHEAD: usize = 64;

/// Names with half their hashes.
type Index = HashTable<(Name, u32)>;

/// Runs of words, each under a heading. Nothing is ever removed, and reading takes no lock.
#[derive(Default)]
pub struct Dictionary {
    entries: boxcar::Vec<(u32, Box<[u64]>)>,
    shards: [CachePadded<Mutex<Index>>; SHARDS],
    bytes: AtomicUsize,
}

impl Dictionary {
    /// The words that a name of this dictionary stands for.
    #[inline]
    pub fn get(&self, name: Name) -> &[u64] {
        &self.entries[name.number() as usize - 1].1
    }

    /// The heading that a name is under.
    #[inline]
    pub fn heading(&self, name: Name) -> u32 {
        self.entries[name.number() as usize - 1].0
    }

    /// The name of the words under this heading. They get none if they are new, and the dictionary
    /// already takes `room` bytes or has run out of names.
    pub fn name(&self, heading: u32, words: &[u64], room: usize) -> Option<Name> {
        let hash = Hash::of(&[heading.into(), Hash::of(words).0]);
        let high = hash.high();
        let same = |&(name, known): &(Name, u32)| {
            known == high && {
                let entry = &self.entries[name.number() as usize - 1];
                entry.0 == heading && same_words(&entry.1, words)
            }
        };
        let mut index = self.shards[hash.segment(SHARDS)].lock();
        if let Some(&(name, _)) = index.find(spread(high), same) {
            return Some(name);
        }
        // Each of the other shards may be about to take a name too.
        if self.bytes.load(Relaxed) >= room || self.entries.count() + SHARDS >= 1 << Name::BITS {
            return None;
        }
        self.bytes.fetch_add(size_of_val(words) + OVERHEAD, Relaxed);
        let name = Name::from_number(self.entries.push((heading, words.into())) as u32 + 1)?;
        index.insert_unique(spread(high), (name, high), |&(_, high)| spread(high));
        Some(name)
    }
}

impl std::fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Dictionary of {}", self.entries.count())
    }
}

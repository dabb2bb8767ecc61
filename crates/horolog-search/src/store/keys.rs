//! A hash table from keys to one word each, that finds a short key with one cache miss.

use bytemuck::{Pod, Zeroable};

use super::Hash;
use super::pages::Pages;
use crate::Limit;

/// The table grows one segment at a time, so growing needs little more memory than it ends with.
const SEGMENTS: usize = 8;

/// Names a key of a table for good: a key of one word is its own name, a longer one is named by
/// its number and half its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct KeyId(pub(super) u64);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: KeyId,
    /// 0 in a free slot.
    value: u64,
}

struct Segment {
    slots: Pages<Slot>,
    free_before_growth: usize,
}

#[inline]
pub(super) fn home(high: u32, slots: usize) -> usize {
    ((u64::from(high) * slots as u64) >> 32) as usize
}

/// The first slot from the key's home on that is free or `matches`.
#[inline]
fn probe(slots: &[Slot], high: u32, matches: impl Fn(KeyId) -> bool) -> usize {
    let mut at = home(high, slots.len());
    while slots[at].value != 0 && !matches(slots[at].key) {
        at = if at + 1 == slots.len() { 0 } else { at + 1 };
    }
    at
}

/// A map from keys of one length to nonzero words, with linear probing.
pub(crate) struct Keys {
    key_words: usize,
    segments: [Segment; SEGMENTS],
    /// The keys of more than one word.
    long: Vec<u64>,
}

impl Keys {
    pub fn new(key_words: usize) -> Self {
        // Different sizes, so that the segments are not all at their emptiest at once.
        let segments = std::array::from_fn(|index| Segment {
            slots: Pages::Small(vec![Slot::zeroed(); 16 + index].into()),
            free_before_growth: 12,
        });
        Self { key_words, segments, long: Vec::new() }
    }

    /// The words of a key.
    #[inline]
    pub fn key<'a>(&'a self, id: &'a KeyId) -> &'a [u64] {
        if self.key_words == 1 {
            return std::slice::from_ref(&id.0);
        }
        &self.long[id.0 as u32 as usize * self.key_words..][..self.key_words]
    }

    /// Starts to load the memory that a look-up will need.
    #[inline]
    pub fn prefetch(&self, hash: Hash) {
        let slots: &[Slot] = &self.segments[hash.segment(SEGMENTS)].slots;
        prefetch_index::prefetch_index(slots, home(hash.high(), slots.len()));
    }

    /// Once that is there, starts to load the long key that the look-up will compare with.
    #[inline]
    pub fn prefetch_long(&self, hash: Hash) {
        let slots = &self.segments[hash.segment(SEGMENTS)].slots;
        let id = slots[probe(slots, hash.high(), |id| Hash(id.0).high() == hash.high())].key;
        prefetch_index::prefetch_index(&self.long, id.0 as u32 as usize * self.key_words);
    }

    #[inline]
    fn find(&self, hash: Hash, key: &[u64]) -> usize {
        let slots = &self.segments[hash.segment(SEGMENTS)].slots;
        match *key {
            [word] => probe(slots, hash.high(), |id| id.0 == word),
            _ => probe(slots, hash.high(), |id| {
                Hash(id.0).high() == hash.high()
                    && self.key(&id).iter().zip(key).all(|(a, b)| a == b)
            }),
        }
    }

    /// The key's name and value, if it is there.
    #[inline]
    pub fn get(&self, hash: Hash, key: &[u64]) -> Option<(KeyId, u64)> {
        let slot = self.segments[hash.segment(SEGMENTS)].slots[self.find(hash, key)];
        (slot.value != 0).then_some((slot.key, slot.value))
    }

    /// The key's name and value. The value of a new key is 0, and the caller must change that.
    #[inline]
    pub fn entry(&mut self, hash: Hash, key: &[u64]) -> Result<(KeyId, &mut u64), Limit> {
        let index = hash.segment(SEGMENTS);
        if self.segments[index].free_before_growth == 0 {
            self.grow(index)?;
        }
        let at = self.find(hash, key);
        let segment = &mut self.segments[index];
        let slot = &mut segment.slots[at];
        if slot.value == 0 {
            segment.free_before_growth -= 1;
            slot.key = KeyId(key[0]);
            if self.key_words > 1 {
                let number = u32::try_from(self.long.len() / self.key_words);
                let number = number.map_err(|_| Limit::Capacity)?;
                slot.key = KeyId(u64::from(hash.high()) << 32 | u64::from(number));
                self.long.try_reserve(key.len()).map_err(|_| Limit::Memory)?;
                self.long.extend_from_slice(key);
            }
        }
        Ok((slot.key, &mut slot.value))
    }

    #[cold]
    fn grow(&mut self, index: usize) -> Result<(), Limit> {
        let old = &self.segments[index].slots;
        let is_large = old.len() > 1 << 17;
        // Small tables double, for speed; large ones grow by half, for memory.
        let mut new = Pages::<Slot>::zeroed(old.len() + old.len() / (1 + usize::from(is_large)))?;
        let (slots, mut used) = (&mut *new, 0);
        for slot in old.iter().filter(|slot| slot.value != 0) {
            let hash = if self.key_words == 1 { Hash::of(&[slot.key.0]) } else { Hash(slot.key.0) };
            slots[probe(slots, hash.high(), |_| false)] = *slot;
            used += 1;
        }
        self.segments[index] = Segment {
            free_before_growth: new.len() / 10 * if is_large { 8 } else { 7 } - used,
            slots: new,
        };
        Ok(())
    }

    /// All keys with their values, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (KeyId, u64)> {
        let slots = self.segments.iter().flat_map(|segment| segment.slots.iter());
        slots.filter(|slot| slot.value != 0).map(|slot| (slot.key, slot.value))
    }
}

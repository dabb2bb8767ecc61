//! A set of keys that are numbered as they come, in about six bytes more than the keys themselves.

use super::Hash;
use super::hash::{home, same_words};
use super::pages::Pages;
use crate::Limit;

/// The keys lie in the order of their numbers, and a table with linear probing holds the numbers.
pub(super) struct BareKeys {
    pub key_words: usize,
    /// Number 0 has a key of zeros, which is not in the set.
    keys: Vec<u64>,
    /// 0 if free, or else a number, with bits of its key's hash above it.
    pages: Pages,
    /// The bits of a slot that hold the number.
    number_mask: u32,
    /// The first number at which the table is too full.
    limit: u32,
}

impl BareKeys {
    pub fn new(key_words: usize) -> Self {
        let pages = Pages::small(1);
        Self { key_words, keys: vec![0; key_words], pages, number_mask: !0, limit: 0 }
    }

    #[inline]
    pub fn key(&self, number: u32) -> &[u64] {
        &self.keys[number as usize * self.key_words..][..self.key_words]
    }

    #[inline(always)]
    fn slots(&self) -> &[u32] {
        bytemuck::cast_slice(self.pages.words())
    }

    #[inline(always)]
    fn put(&mut self, at: usize, slot: u32) {
        bytemuck::cast_slice_mut(self.pages.words_mut())[at] = slot;
    }

    /// Bits of the hash that have no say in the home.
    #[inline]
    fn tag(&self, hash: Hash) -> u32 {
        hash.0 as u32 & !self.number_mask
    }

    /// The first slot from `at` on that is free or `matches`.
    #[inline]
    fn candidate(slots: &[u32], mut at: usize, matches: impl Fn(u32) -> bool) -> usize {
        while slots[at] != 0 && !matches(slots[at]) {
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        at
    }

    /// Starts to load the slot that a look-up begins with.
    #[inline(always)]
    pub fn prefetch(&self, hash: Hash) {
        prefetch_index::prefetch_index(self.slots(), home(hash.high(), self.slots().len()));
    }

    /// Starts to load the key that a look-up will compare with.
    #[inline(always)]
    pub fn prefetch_key(&self, hash: Hash) {
        let (slots, tag, mask) = (self.slots(), self.tag(hash), self.number_mask);
        let at = Self::candidate(slots, home(hash.high(), slots.len()), |slot| slot & !mask == tag);
        prefetch_index::prefetch_index(&self.keys, (slots[at] & mask) as usize * self.key_words);
    }

    /// Adds the key under the next `number` unless it is there, and tells whether it was new.
    #[inline(always)]
    pub fn insert(&mut self, hash: Hash, key: &[u64], number: u32) -> Result<bool, Limit> {
        debug_assert_eq!(number as usize * self.key_words, self.keys.len());
        if number >= self.limit {
            self.grow(number)?;
        }
        let (slots, tag, mask) = (self.slots(), self.tag(hash), self.number_mask);
        let equal = |slot: u32| {
            same_words(&self.keys[(slot & mask) as usize * key.len()..][..key.len()], key)
        };
        let at = Self::candidate(slots, home(hash.high(), slots.len()), |slot| {
            slot & !mask == tag && equal(slot)
        });
        if slots[at] != 0 {
            return Ok(false);
        }
        self.keys.try_reserve(key.len()).map_err(|_| Limit::Memory)?;
        self.keys.extend_from_slice(key);
        self.put(at, tag | number);
        Ok(true)
    }

    /// The table is built anew from the keys, so the old one can go first.
    #[cold]
    fn grow(&mut self, count: u32) -> Result<(), Limit> {
        const LOOK_AHEAD: usize = 16;
        // Small tables grow fast, for speed; large ones by half, for memory.
        let is_small = count < 1 << 18;
        let len = count as usize
            * if count < 1 << 16 {
                10
            } else if is_small {
                5
            } else {
                2
            }
            + 64;
        let len = u32::try_from(len).map_err(|_| Limit::Capacity)?;
        (self.pages, self.limit) = (Pages::small(1), 0);
        self.pages = Pages::zeroed(len as usize / 2)?;
        self.limit = (self.slots().len() / 8 * if is_small { 4 } else { 6 }) as u32;
        self.number_mask = !0 >> self.limit.leading_zeros();
        for first in (1..count).step_by(LOOK_AHEAD) {
            let numbers = first..count.min(first + LOOK_AHEAD as u32);
            numbers.clone().for_each(|number| self.prefetch(Hash::of(self.key(number))));
            for number in numbers {
                let hash = Hash::of(self.key(number));
                let at =
                    Self::candidate(self.slots(), home(hash.high(), self.slots().len()), |_| false);
                self.put(at, self.tag(hash) | number);
            }
        }
        Ok(())
    }
}

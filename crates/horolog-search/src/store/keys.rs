//! A hash table from keys to one word each, that finds a short key with one cache miss.

use bytemuck::{Pod, Zeroable};

use super::Hash;
use super::hash::{home, same_words};
use super::pages::Pages;
use crate::Limit;

/// A large table grows one segment at a time, so growing needs little more memory than it ends with.
const SEGMENTS: usize = 8;
/// The slots of a huge page, and the most of a table that is still in one piece.
const HUGE: usize = 1 << 17;
const WHOLE: usize = 4 * HUGE;

/// Names a key of a table for good: a key of one word is its own name, a longer one is named by
/// its number and half its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct KeyId(pub u64);

/// A key's name and its value, which is 0 in a free slot.
type Slot = [u64; 2];

struct Segment {
    pages: Pages,
    free_before_growth: usize,
}

impl Segment {
    /// Segments fill up to different degrees, so that they are not all at their emptiest at once.
    fn new(slots: usize, index: usize) -> Result<Self, Limit> {
        let pages = Pages::zeroed(2 * slots)?;
        let slots = pages.words().len() / 2;
        Ok(Self { pages, free_before_growth: slots / 32 * (20 + index) })
    }

    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        self.pages.words().as_chunks().0
    }
}

/// The first slot from the key's home on that is free or whose name `matches`.
#[inline(always)]
fn probe(slots: &[Slot], high: u32, matches: impl Fn(u64) -> bool) -> usize {
    let mut at = home(high, slots.len());
    loop {
        match slots.get(at) {
            Some(&[name, value]) if matches(name) | (value == 0) => return at,
            Some(_) => at += 1,
            None => at = 0,
        }
    }
}

/// The slot that a key is in or belongs in.
#[inline(always)]
fn find(slots: &[Slot], long: &[u64], hash: Hash, key: &[u64]) -> usize {
    match *key {
        [word] => probe(slots, hash.high(), |name| name == word),
        _ => probe(slots, hash.high(), |name| {
            let start = name as u32 as usize * key.len();
            Hash(name).high() == hash.high()
                && long.get(start..start + key.len()).is_some_and(|known| same_words(known, key))
        }),
    }
}

/// A map from keys of one length to nonzero words, with linear probing.
pub(crate) struct Keys {
    key_words: usize,
    /// One, or [`SEGMENTS`].
    segments: Vec<Segment>,
    /// The keys of more than one word.
    long: Vec<u64>,
}

impl Keys {
    pub fn new(key_words: usize) -> Self {
        let segments = vec![Segment { pages: Pages::small(2 * 64), free_before_growth: 32 }];
        Self { key_words, segments, long: Vec::new() }
    }

    #[inline(always)]
    fn segment(&self, hash: Hash) -> usize {
        // A long key's name holds only the high half of its hash.
        hash.high() as usize & (self.segments.len() - 1)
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
    #[inline(always)]
    pub fn prefetch(&self, hash: Hash) {
        let slots = self.segments[self.segment(hash)].slots();
        let home = home(hash.high(), slots.len());
        prefetch_index::prefetch_index(slots, home);
        // In a table that is nearly full, many look-ups run on into the next line.
        prefetch_index::prefetch_index(slots, home + 2);
    }

    /// Once that is there, starts to load the long key that the look-up will compare with.
    #[inline]
    pub fn prefetch_long(&self, hash: Hash) {
        let slots = self.segments[self.segment(hash)].slots();
        let [name, _] = slots[probe(slots, hash.high(), |name| Hash(name).high() == hash.high())];
        prefetch_index::prefetch_index(&self.long, name as u32 as usize * self.key_words);
    }

    /// The memory of the keys of more than one word.
    pub fn long_bytes(&self) -> usize {
        size_of_val(&self.long[..])
    }

    /// The key's name and value, if it is there.
    #[inline(always)]
    pub fn get(&self, hash: Hash, key: &[u64]) -> Option<(KeyId, u64)> {
        let slots = self.segments[self.segment(hash)].slots();
        let [name, value] = slots[find(slots, &self.long, hash, key)];
        (value != 0).then_some((KeyId(name), value))
    }

    /// The key's name and value. The value of a new key is 0, and the caller must change that.
    #[inline(always)]
    pub fn entry(&mut self, hash: Hash, key: &[u64]) -> Result<(KeyId, &mut u64), Limit> {
        let mut index = self.segment(hash);
        if self.segments[index].free_before_growth == 0 {
            self.grow(index)?;
            index = self.segment(hash);
        }
        let segment = &mut self.segments[index];
        let slots = segment.pages.words_mut().as_chunks_mut().0;
        let [name, value] = &mut slots[find(slots, &self.long, hash, key)];
        if *value == 0 {
            segment.free_before_growth -= 1;
            *name = key[0];
            if key.len() > 1 {
                let number = u32::try_from(self.long.len() / key.len());
                *name =
                    u64::from(hash.high()) << 32 | u64::from(number.map_err(|_| Limit::Capacity)?);
                self.long.try_reserve(key.len()).map_err(|_| Limit::Memory)?;
                self.long.extend_from_slice(key);
            }
        }
        Ok((KeyId(*name), value))
    }

    #[cold]
    fn grow(&mut self, index: usize) -> Result<(), Limit> {
        let len = self.segments[index].slots().len();
        let old = if self.segments.len() == 1 && len >= WHOLE {
            let new = (0..SEGMENTS).map(|index| Segment::new(2 * WHOLE / SEGMENTS, index));
            std::mem::replace(&mut self.segments, new.collect::<Result<_, _>>()?).remove(0)
        } else {
            // Small tables grow fast, for speed; large ones by half, for memory.
            let len = match len {
                ..8192 => 4 * len,
                8192..HUGE => HUGE,
                _ if self.segments.len() == 1 => 2 * len,
                _ => len + len / 2,
            };
            std::mem::replace(&mut self.segments[index], Segment::new(len, index)?)
        };
        for &[name, value] in old.slots().iter().filter(|[_, value]| *value != 0) {
            let hash = if self.key_words == 1 { Hash::of(&[name]) } else { Hash(name) };
            let index = self.segment(hash);
            let Segment { pages, free_before_growth } = &mut self.segments[index];
            let slots = pages.words_mut().as_chunks_mut().0;
            slots[probe(slots, hash.high(), |_| false)] = [name, value];
            *free_before_growth = free_before_growth.saturating_sub(1);
        }
        Ok(())
    }

    /// All keys with their values, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (KeyId, u64)> {
        let slots = self.segments.iter().flat_map(Segment::slots);
        slots.filter(|[_, value]| *value != 0).map(|&[name, value]| (KeyId(name), value))
    }
}

//! A numbering of states that all threads share.
//!
//! States without an extent are found in one table without locks; threads only wait for each other
//! while it grows. The others are in shards with a lock each.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crossbeam_utils::CachePadded;
use crossbeam_utils::sync::ShardedLock;
use parking_lot::Mutex;
use prefetch_index::prefetch_index;

use super::keys::home;
use super::{ExtentId, Hash, Marks, VACANT};
use crate::{Comparison, Limit, Order, State, Successors};

/// Names a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SharedId(pub u32);

impl SharedId {
    /// All names are below this, and above [`VACANT`].
    pub const END: u32 = 1 << 30;
}

/// A thread takes so many names at a time.
const CHUNK: usize = 4096;
const SHARDS: usize = 256;
/// A row is the user's word, the extent, and then the key in halves.
const HEADER: usize = 2;
const INTACT: &str = "no thread has panicked";

struct Chunk<T> {
    rows: Box<[AtomicU32]>,
    extras: Box<[T]>,
}

/// States, each with a word beside its key, for what every look-up reads, and a `T` elsewhere.
pub(crate) struct SharedStates<'a, T> {
    row_len: usize,
    chunks: boxcar::Vec<Chunk<T>>,
    /// Half a hash above a name, or 0.
    slots: ShardedLock<Box<[AtomicU64]>>,
    shards: Box<[CachePadded<Mutex<Marks<'a>>>]>,
}

/// What one thread needs to add states.
#[derive(Default)]
pub(crate) struct Intake {
    spare: Vec<SharedId>,
    hashes: Vec<Hash>,
    /// The names of the last successors; `None` where one has an extent.
    pub named: Vec<Option<SharedId>>,
    /// How many states it has added.
    pub added: u64,
}

fn filled<T: Default>(len: usize) -> Result<Box<[T]>, Limit> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| Limit::Memory)?;
    items.resize_with(len, T::default);
    Ok(items.into())
}

/// The slots that an entry with this half of a hash may be in, in order.
#[inline]
fn probes(slots: &[AtomicU64], high: u32) -> impl Iterator<Item = &AtomicU64> {
    let (before, after) = slots.split_at(home(high, slots.len()));
    after.iter().chain(before)
}

impl<'a, T: Default> SharedStates<'a, T> {
    pub fn new(key_words: usize, order: Option<&'a dyn Order>) -> Self {
        let shard = |_| CachePadded::new(Mutex::new(Marks::new(key_words, order)));
        Self {
            row_len: HEADER + 2 * key_words,
            chunks: boxcar::Vec::new(),
            slots: ShardedLock::default(),
            shards: (0..SHARDS).map(shard).collect(),
        }
    }

    #[inline]
    fn row(&self, SharedId(id): SharedId) -> &[AtomicU32] {
        let rows = &self.chunks[id as usize / CHUNK].rows;
        &rows[id as usize % CHUNK * self.row_len..][..self.row_len]
    }

    /// The word that is kept beside the key, at first 0.
    #[inline]
    pub fn word(&self, id: SharedId) -> &AtomicU32 {
        &self.row(id)[0]
    }

    #[inline]
    pub fn extra(&self, SharedId(id): SharedId) -> &T {
        &self.chunks[id as usize / CHUNK].extras[id as usize % CHUNK]
    }

    #[inline]
    pub fn prefetch(&self, id: SharedId) {
        prefetch_index(self.row(id), 0);
    }

    #[inline]
    fn key(&self, id: SharedId) -> impl Iterator<Item = u64> {
        let halves = self.row(id)[HEADER..].as_chunks::<2>().0.iter();
        halves.map(|[low, high]| u64::from(high.load(Relaxed)) << 32 | u64::from(low.load(Relaxed)))
    }

    #[inline]
    fn write(&self, id: SharedId, key: &[u64], extent: ExtentId) {
        let (header, halves) = self.row(id).split_at(HEADER);
        header[1].store(extent.0, Relaxed);
        for (&word, [low, high]) in key.iter().zip(halves.as_chunks::<2>().0) {
            low.store(word as u32, Relaxed);
            high.store((word >> 32) as u32, Relaxed);
        }
    }

    fn shard(&self, hash: Hash) -> &Mutex<Marks<'a>> {
        &self.shards[hash.partition(SHARDS)]
    }

    /// Copies a state's words to `words`.
    #[inline]
    pub fn load<'w>(&self, id: SharedId, words: &'w mut Vec<u64>) -> State<'w> {
        words.clear();
        words.extend(self.key(id));
        let (key_words, extent) = (words.len(), ExtentId(self.row(id)[1].load(Relaxed)));
        if extent != ExtentId::EMPTY {
            words.extend_from_slice(self.shard(Hash::of(words)).lock().extent(extent));
        }
        let (key, extent) = words.split_at(key_words);
        State { key, extent }
    }

    /// Takes more names, and sees to it that the table has room for all that are given out.
    #[cold]
    fn refill(&self, spare: &mut Vec<SharedId>) -> Result<(), Limit> {
        let chunk = Chunk { rows: filled(CHUNK * self.row_len)?, extras: filled(CHUNK)? };
        let end = (self.chunks.push(chunk) + 1) * CHUNK;
        if end > SharedId::END as usize {
            return Err(Limit::Capacity);
        }
        let fits = |slots: &[AtomicU64]| end <= slots.len() / 4 * 3;
        if !fits(&self.slots.read().expect(INTACT)) {
            let mut slots = self.slots.write().expect(INTACT);
            if !fits(&slots) {
                let larger = filled(end * 3)?;
                for entry in slots.iter().map(|slot| slot.load(Relaxed)).filter(|&e| e != 0) {
                    let free = probes(&larger, (entry >> 32) as u32).find(|s| s.load(Relaxed) == 0);
                    free.expect("the table is larger").store(entry, Relaxed);
                }
                *slots = larger;
            }
        }
        spare.extend((((end - CHUNK) as u32).max(VACANT + 1)..end as u32).rev().map(SharedId));
        Ok(())
    }

    /// Names the successors that have no extent, and makes room for the others.
    #[inline]
    pub fn name_all(&self, successors: &Successors, intake: &mut Intake) -> Result<(), Limit> {
        let Intake { spare, hashes, named, added } = intake;
        while spare.len() < successors.len() {
            self.refill(spare)?;
        }
        let slots = &**self.slots.read().expect(INTACT);
        hashes.clear();
        hashes.extend(successors.iter().map(|next| Hash::of(next.state.key)));
        hashes.iter().for_each(|hash| prefetch_index(slots, home(hash.high(), slots.len())));
        for hash in &*hashes {
            let entries = probes(slots, hash.high()).map(|slot| slot.load(Acquire));
            let mut entries = entries.take_while(|&entry| entry != 0);
            if let Some(entry) = entries.find(|&entry| (entry >> 32) as u32 == hash.high()) {
                self.prefetch(SharedId(entry as u32));
            }
        }
        named.clear();
        named.extend(successors.iter().zip(&*hashes).map(|(next, &hash)| {
            let State { key, extent: [] } = next.state else { return None };
            self.probe(slots, hash, key, |slot| {
                let id = spare[spare.len() - 1];
                self.write(id, key, ExtentId::EMPTY);
                let entry = u64::from(hash.high()) << 32 | u64::from(id.0);
                slot.compare_exchange(0, entry, Release, Acquire)?;
                *added += 1;
                Ok(spare.pop())
            })
        }));
        Ok(())
    }

    /// Finds a key, or leaves it to `at_free`, which fails with the entry that got there first.
    #[inline]
    fn probe(
        &self,
        slots: &[AtomicU64],
        hash: Hash,
        key: &[u64],
        mut at_free: impl FnMut(&AtomicU64) -> Result<Option<SharedId>, u64>,
    ) -> Option<SharedId> {
        for slot in probes(slots, hash.high()) {
            let entry = match slot.load(Acquire) {
                0 => match at_free(slot) {
                    Ok(id) => return id,
                    Err(entry) => entry,
                },
                entry => entry,
            };
            let id = SharedId(entry as u32);
            if (entry >> 32) as u32 == hash.high() && self.key(id).eq(key.iter().copied()) {
                return Some(id);
            }
        }
        None
    }

    /// Names one of the last successors that has an extent, unless `visit`, which sees the states
    /// strictly above and below it, breaks off. With a known name it only does the latter.
    pub fn name_unless(
        &self,
        state: State<'_>,
        known: Option<SharedId>,
        intake: &mut Intake,
        mut visit: impl FnMut(Comparison, SharedId) -> ControlFlow<()>,
    ) -> Result<Option<SharedId>, Limit> {
        let hash = Hash::of(state.key);
        let mut shard = self.shard(hash).lock();
        let (mut name, mut flow) = (known, ControlFlow::Continue(()));
        shard.scan(hash, state, |comparison, mark| {
            if !(comparison.below && comparison.above) {
                flow = visit(comparison, SharedId(mark));
            } else if name.replace(SharedId(mark)).is_none() {
                return ControlFlow::Break(());
            }
            flow
        });
        if flow.is_continue() && name.is_none() {
            let id = intake.spare.pop().expect("room was made for every successor");
            let held = shard.hold(hash, state)?;
            self.write(id, state.key, held.extent);
            shard.mark(hash, state.key, held, id.0)?;
            intake.added += 1;
            name = Some(id);
        }
        Ok(name.filter(|_| flow.is_continue()))
    }

    /// The extent of a `wanted` state at or below this one.
    pub fn below(&self, state: State<'_>, wanted: impl Fn(SharedId) -> bool) -> Option<Vec<u64>> {
        let hash = Hash::of(state.key);
        if !state.extent.is_empty() {
            return self.shard(hash).lock().below(state, |mark| wanted(SharedId(mark)));
        }
        let id = self.probe(&self.slots.read().expect(INTACT), hash, state.key, |_| Ok(None))?;
        wanted(id).then(Vec::new)
    }
}

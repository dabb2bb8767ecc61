//! A numbering of states that all threads share.
//!
//! States without an extent are found in one table without locks; threads only wait for each other
//! while it grows. The others are in shards with a lock each.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crossbeam_utils::CachePadded;
use crossbeam_utils::sync::ShardedLock;
use parking_lot::Mutex;
use prefetch_index::prefetch_index;

use super::atomics::Atomics;
use super::hash::home;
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
const LOT: usize = 4096;
/// The states in a chunk, so many that each column is whole huge pages.
const CHUNK: usize = 1 << 18;
const CHUNKS: usize = SharedId::END as usize / CHUNK;
const SHARDS: usize = 256;
const INTACT: &str = "no thread has panicked";

/// The user's words for a state, at first 0.
pub(crate) type Extras = [AtomicU64; 4];

struct Chunk {
    /// For each state, a word of the user's and then the key.
    rows: Atomics,
    extras: Atomics,
    /// Never touched, and so never backed by memory, in a space without extents.
    extents: Atomics,
}

/// States, each with a word beside its key, for what every look-up reads, and [`Extras`] elsewhere.
pub(crate) struct SharedStates<'a> {
    row_len: usize,
    chunks: Box<[OnceLock<Chunk>; CHUNKS]>,
    /// How many names are given out.
    lots: CachePadded<AtomicUsize>,
    /// Whether any state has an extent.
    has_extents: OnceLock<()>,
    /// Half a hash above a name, or 0.
    slots: ShardedLock<Atomics>,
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

/// The first name with this half of a hash that `matches`, or what `at_free` makes of the free slot
/// before it. That may fail with an entry that has filled the slot meanwhile.
#[inline]
fn probe<T: From<SharedId>>(
    slots: &[AtomicU64],
    hash: Hash,
    matches: impl Fn(SharedId) -> bool,
    mut at_free: impl FnMut(&AtomicU64) -> Result<T, u64>,
) -> T {
    let mut at = home(hash.high(), slots.len());
    loop {
        let entry = match slots[at].load(Acquire) {
            0 => match at_free(&slots[at]) {
                Ok(result) => return result,
                Err(entry) => entry,
            },
            entry => entry,
        };
        if Hash(entry).high() == hash.high() && matches(SharedId(entry as u32)) {
            return SharedId(entry as u32).into();
        }
        at = if at + 1 == slots.len() { 0 } else { at + 1 };
    }
}

impl<'a> SharedStates<'a> {
    pub fn new(key_words: usize, order: Option<&'a dyn Order>) -> Result<Self, Limit> {
        let shard = |_| CachePadded::new(Mutex::new(Marks::new(key_words, order)));
        let chunks: Box<[_]> = (0..CHUNKS).map(|_| OnceLock::new()).collect();
        Ok(Self {
            row_len: 1 + key_words,
            chunks: chunks.try_into().ok().expect("there are that many"),
            lots: CachePadded::default(),
            has_extents: OnceLock::new(),
            slots: ShardedLock::new(Atomics::zeroed(1)?),
            shards: (0..SHARDS).map(shard).collect(),
        })
    }

    /// A state's chunk, and its place there.
    #[inline]
    fn locate(&self, SharedId(id): SharedId) -> (&Chunk, usize) {
        let chunk = self.chunks[id as usize / CHUNK % CHUNKS].get();
        (chunk.expect("names come with their chunk"), id as usize % CHUNK)
    }

    #[inline]
    fn row(&self, id: SharedId) -> &[AtomicU64] {
        let (chunk, place) = self.locate(id);
        &chunk.rows[place * self.row_len..][..self.row_len]
    }

    #[inline]
    fn extent(&self, id: SharedId) -> &AtomicU64 {
        let (chunk, place) = self.locate(id);
        &chunk.extents[place]
    }

    /// The word that is kept beside the key, at first 0.
    #[inline]
    pub fn word(&self, id: SharedId) -> &AtomicU64 {
        let (chunk, place) = self.locate(id);
        &chunk.rows[place * self.row_len]
    }

    #[inline]
    pub fn extras(&self, id: SharedId) -> &Extras {
        let (chunk, place) = self.locate(id);
        &chunk.extras.as_chunks().0[place]
    }

    #[inline]
    pub fn prefetch(&self, id: SharedId) {
        let (chunk, place) = self.locate(id);
        prefetch_index(&*chunk.rows, place * self.row_len);
    }

    #[inline]
    pub fn prefetch_extras(&self, id: SharedId) {
        prefetch_index(self.extras(id), 0);
    }

    #[inline]
    fn has_key(&self, id: SharedId, key: &[u64]) -> bool {
        self.row(id)[1..].iter().zip(key).all(|(ours, &word)| ours.load(Relaxed) == word)
    }

    #[inline]
    fn write(&self, id: SharedId, key: &[u64]) {
        self.row(id)[1..].iter().zip(key).for_each(|(ours, &word)| ours.store(word, Relaxed));
    }

    fn shard(&self, hash: Hash) -> &Mutex<Marks<'a>> {
        &self.shards[hash.partition(SHARDS)]
    }

    /// Copies a state's words to `words`.
    #[inline]
    pub fn load<'w>(&self, id: SharedId, words: &'w mut Vec<u64>) -> State<'w> {
        words.clear();
        words.extend(self.row(id)[1..].iter().map(|word| word.load(Relaxed)));
        let (key_words, extent) = (
            words.len(),
            self.has_extents
                .get()
                .map_or(ExtentId::EMPTY, |()| ExtentId(self.extent(id).load(Relaxed) as u32)),
        );
        if extent != ExtentId::EMPTY {
            words.extend_from_slice(self.shard(Hash::of(words)).lock().extent(extent));
        }
        let (key, extent) = words.split_at(key_words);
        State { key, extent }
    }

    /// Takes more names, and sees to it that the table has room for all that are given out.
    #[cold]
    fn refill(&self, spare: &mut Vec<SharedId>) -> Result<(), Limit> {
        let start = self.lots.fetch_add(LOT, Relaxed);
        let (chunk, end) = (self.chunks.get(start / CHUNK).ok_or(Limit::Capacity)?, start + LOT);
        if chunk.get().is_none() {
            let column = |words| Atomics::zeroed(CHUNK * words);
            let extras = column(size_of::<Extras>() / size_of::<AtomicU64>())?;
            let new = Chunk { rows: column(self.row_len)?, extras, extents: column(1)? };
            chunk.get_or_init(|| new);
        }
        let fits = |slots: &[AtomicU64]| end <= slots.len() / 3 * 2;
        if !fits(&self.slots.read().expect(INTACT)) {
            let mut slots = self.slots.write().expect(INTACT);
            if !fits(&slots) {
                let larger = Atomics::zeroed(end * 3)?;
                for entry in slots.iter().map(|slot| slot.load(Relaxed)).filter(|&e| e != 0) {
                    probe(
                        &larger,
                        Hash(entry),
                        |_| false,
                        |slot| {
                            slot.store(entry, Relaxed);
                            Ok(None)
                        },
                    );
                }
                *slots = larger;
            }
        }
        spare.extend(((start as u32).max(VACANT + 1)..end as u32).rev().map(SharedId));
        Ok(())
    }

    /// Names the successors that have no extent, and makes room for the others.
    #[inline]
    pub fn name_all(&self, successors: &Successors, intake: &mut Intake) -> Result<(), Limit> {
        let Intake { spare, hashes, named, added } = intake;
        while spare.len() < successors.len() {
            self.refill(spare)?;
        }
        let guard = self.slots.read().expect(INTACT);
        let (slots, room) = (&**guard, spare.len());
        // Three passes, so that the cache misses of each overlap.
        named.clear();
        hashes.clear();
        for next in successors.iter() {
            let hash = *hashes.push_mut(Hash::of(next.state.key));
            prefetch_index(slots, home(hash.high(), slots.len()));
        }
        for (next, &hash) in successors.iter().zip(&*hashes) {
            named.push(next.state.extent.is_empty().then(|| {
                let id = probe(
                    slots,
                    hash,
                    |_| true,
                    |slot| self.insert(slot, hash, next.state.key, spare),
                );
                self.prefetch(id);
                id
            }));
        }
        for (index, name) in named.iter_mut().enumerate() {
            let (key, hash) = (successors.get(index).state.key, hashes[index]);
            if let Some(id) = name.as_mut().filter(|id| !self.has_key(**id, key)) {
                *id = probe(
                    slots,
                    hash,
                    |id| self.has_key(id, key),
                    |slot| self.insert(slot, hash, key, spare),
                );
            }
        }
        *added += (room - spare.len()) as u64;
        Ok(())
    }

    /// Puts a key in a slot that was free, or fails with the entry that got there first.
    #[inline]
    fn insert(
        &self,
        slot: &AtomicU64,
        hash: Hash,
        key: &[u64],
        spare: &mut Vec<SharedId>,
    ) -> Result<SharedId, u64> {
        let id = spare[spare.len() - 1];
        self.write(id, key);
        slot.compare_exchange(0, u64::from(hash.high()) << 32 | u64::from(id.0), Release, Acquire)?;
        spare.pop();
        Ok(id)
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
            self.write(id, state.key);
            self.has_extents.get_or_init(|| ());
            self.extent(id).store(held.extent.0.into(), Relaxed);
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
        let slots = self.slots.read().expect(INTACT);
        let id = probe(&slots, hash, |id| self.has_key(id, state.key), |_| Ok(None))?;
        wanted(id).then(Vec::new)
    }
}

//! States with a mark each. Unlike an antichain it keeps covered states, which cycles may need.

use std::ops::ControlFlow;

use hashbrown::HashMap;

use super::{ExtentId, Extents, Hash, KeyId, Keys};
use crate::{Comparison, Limit, Order, State, Successors};

/// The mark of a state that has none. Real marks are larger.
pub(crate) const VACANT: u32 = 1;

/// In place of an extent in the key table: the other half of the word is a bucket's number.
const MANY: ExtentId = ExtentId(u32::MAX);
/// In buckets beyond this size an equal state is found by hashing.
const SMALL: usize = 12;
const EQUAL: Comparison = Comparison { below: true, above: true };

/// Names a state whose words the table keeps, whether or not it has a mark.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(crate) struct Handle {
    pub key: KeyId,
    pub extent: ExtentId,
}

#[derive(Clone, Copy)]
struct Member {
    signature: [u64; 2],
    extent: ExtentId,
    mark: u32,
}

#[derive(Default)]
struct Bucket {
    /// Scanned from the back, where the newest members and the latest hits are.
    members: Vec<Member>,
    /// Set for good once it has outgrown [`SMALL`].
    indexed: bool,
}

/// A map from states to marks that also finds the states above and below a given one.
pub(crate) struct Marks<'a> {
    /// `None` compares by equality.
    order: Option<&'a dyn Order>,
    /// For each key, an extent and its mark.
    keys: Keys,
    extents: Extents,
    buckets: Vec<Bucket>,
    /// The marks in indexed buckets, by bucket and extent.
    index: HashMap<(u32, u32), u32>,
}

#[inline]
fn unpack(word: u64) -> (ExtentId, u32) {
    (ExtentId((word >> 32) as u32), word as u32)
}

#[inline]
fn pack(extent: ExtentId, mark: u32) -> u64 {
    u64::from(extent.0) << 32 | u64::from(mark)
}

#[inline]
fn compare(order: Option<&dyn Order>, a: &[u64], b: &[u64]) -> Comparison {
    order.unwrap_or(&crate::Equality).compare(a, b)
}

fn signature(order: Option<&dyn Order>, extent: &[u64]) -> [u64; 2] {
    bytemuck::cast(order.map_or(0, |order| order.signature(extent)))
}

/// The bits that only `a` has, folded into one word.
#[inline]
fn excess(a: [u64; 2], b: [u64; 2]) -> u64 {
    (a[0] & !b[0]) | (a[1] & !b[1])
}

impl<'a> Marks<'a> {
    pub fn new(key_words: usize, order: Option<&'a dyn Order>) -> Self {
        let (keys, extents) = (Keys::new(key_words), Extents::default());
        Self { order, keys, extents, buckets: Vec::new(), index: HashMap::new() }
    }

    #[inline]
    pub fn prefetch(&self, hash: Hash) {
        self.keys.prefetch(hash);
    }

    /// Starts to load all that the look-ups of these states will need first.
    #[inline]
    pub fn prefetch_all(&self, states: &Successors, hashes: &mut Vec<Hash>) {
        hashes.clear();
        hashes.extend(states.iter().map(|next| Hash::of(next.state.key)));
        hashes.iter().for_each(|&hash| self.keys.prefetch(hash));
        if states.iter().next().is_some_and(|next| next.state.key.len() > 1) {
            hashes.iter().for_each(|&hash| self.keys.prefetch_long(hash));
        }
    }

    /// The hash of a key.
    #[inline]
    pub fn hash(&self, key: KeyId) -> Hash {
        Hash::of(self.keys.key(&key))
    }

    pub fn extent(&self, id: ExtentId) -> &[u64] {
        self.extents.get(id)
    }

    /// Copies a state's words to `words`.
    #[inline]
    pub fn load<'w>(&self, handle: Handle, words: &'w mut Vec<u64>) -> State<'w> {
        let Handle { key, extent } = handle;
        words.clear();
        match self.keys.key(&key) {
            &[word] => words.push(word),
            long => words.extend_from_slice(long),
        }
        let key_words = words.len();
        if extent != ExtentId::EMPTY {
            words.extend_from_slice(self.extents.get(extent));
        }
        let (key, extent) = words.split_at(key_words);
        State { key, extent }
    }

    /// The name of a key, and what the table holds for it: for a state without an extent, that is
    /// its mark, and may be changed.
    #[inline]
    pub fn entry(&mut self, hash: Hash, key: &[u64]) -> Result<(KeyId, &mut u64), Limit> {
        let (key, value) = self.keys.entry(hash, key)?;
        if *value == 0 {
            *value = VACANT.into();
        }
        Ok((key, value))
    }

    /// Keeps a state's words, until the handle is released or marked.
    #[inline]
    pub fn hold(&mut self, hash: Hash, state: State<'_>) -> Result<Handle, Limit> {
        let key = self.entry(hash, state.key)?.0;
        Ok(Handle { key, extent: self.extents.intern(state.extent)? })
    }

    pub fn release(&mut self, handle: Handle) {
        self.extents.release(handle.extent);
    }

    /// Marks a held state, which has no mark yet.
    pub fn mark(&mut self, hash: Hash, key: &[u64], held: Handle, mark: u32) -> Result<(), Limit> {
        let value = self.keys.entry(hash, key)?.1;
        let member = |extent, mark| Member {
            signature: signature(self.order, self.extents.get(extent)),
            extent,
            mark,
        };
        let number = match unpack(*value) {
            (MANY, number) => number,
            (_, VACANT) => {
                *value = pack(held.extent, mark);
                return Ok(());
            }
            (extent, mark) => {
                let number = u32::try_from(self.buckets.len()).map_err(|_| Limit::Capacity)?;
                *value = pack(MANY, number);
                let members = &mut self.buckets.push_mut(Bucket::default()).members;
                members.reserve_exact(2);
                members.push(member(extent, mark));
                number
            }
        };
        let Bucket { members, indexed } = &mut self.buckets[number as usize];
        members.push(member(held.extent, mark));
        if *indexed || members.len() > SMALL {
            let new = &members[if *indexed { members.len() - 1 } else { 0 }..];
            self.index.extend(new.iter().map(|member| ((number, member.extent.0), member.mark)));
            *indexed = true;
        }
        Ok(())
    }

    fn indexed(&self, bucket: u32, extent: &[u64]) -> Option<u32> {
        self.index.get(&(bucket, self.extents.find(extent)?.0)).copied()
    }

    /// Shows `visit` how the state compares with each marked one that it is comparable with, some
    /// perhaps twice. The one that ends the scan moves towards the front.
    #[inline]
    pub fn scan(
        &mut self,
        hash: Hash,
        state: State<'_>,
        mut visit: impl FnMut(Comparison, u32) -> ControlFlow<()>,
    ) {
        let Some((_, value)) = self.keys.get(hash, state.key) else { return };
        let mut show = |comparison: Comparison, mark| {
            (comparison.below || comparison.above) && visit(comparison, mark).is_break()
        };
        let compared = |extent| compare(self.order, state.extent, self.extents.get(extent));
        match unpack(value) {
            (MANY, number) => {
                if self.buckets[number as usize].indexed {
                    let equal = self.indexed(number, state.extent);
                    if equal.is_some_and(|mark| show(EQUAL, mark)) || self.order.is_none() {
                        return;
                    }
                }
                let members = &mut self.buckets[number as usize].members;
                let ours = signature(self.order, state.extent);
                let hit = members.iter().rposition(|&Member { signature, extent, mark }| {
                    excess(ours, signature).min(excess(signature, ours)) == 0
                        && show(compared(extent), mark)
                });
                if let Some(at) = hit {
                    let last = members.len() - 1;
                    members.swap(at, (at + last).div_ceil(2));
                }
            }
            (_, VACANT) => {}
            (ExtentId::EMPTY, mark) => _ = show(EQUAL, mark),
            (extent, mark) => _ = show(compared(extent), mark),
        }
    }

    /// The extent of a state at or below this one whose mark is `wanted`.
    pub fn below(&self, state: State<'_>, wanted: impl Fn(u32) -> bool) -> Option<Vec<u64>> {
        let fits = |extent, mark| {
            let extent = self.extents.get(extent);
            let fits = wanted(mark)
                && (extent.is_empty() || compare(self.order, extent, state.extent).below);
            fits.then(|| extent.to_vec())
        };
        match unpack(self.keys.get(Hash::of(state.key), state.key)?.1) {
            (MANY, number) => {
                if self.indexed(number, state.extent).is_some_and(&wanted) {
                    return Some(state.extent.to_vec());
                }
                let ours = signature(self.order, state.extent);
                let members = self.buckets[number as usize].members.iter();
                let mut members = members.filter(|member| excess(member.signature, ours) == 0);
                members.find_map(|member| fits(member.extent, member.mark))
            }
            (_, VACANT) => None,
            (extent, mark) => fits(extent, mark),
        }
    }

    /// Forgets the `spare` states below the one with this key and mark, and tells how many.
    pub fn prune(&mut self, key: KeyId, mark: u32, spare: impl Fn(u32) -> bool) -> u64 {
        let value = self.keys.get(self.hash(key), self.keys.key(&key));
        let Some((MANY, number)) = value.map(|(_, value)| unpack(value)) else { return 0 };
        let members = &mut self.buckets[number as usize].members;
        let Some(&large) = members.iter().rfind(|member| member.mark == mark) else { return 0 };
        let before = members.len();
        members.retain(|small| {
            let (a, b) = (small.extent, large.extent);
            let goes = excess(small.signature, large.signature) == 0
                && a != b
                && spare(small.mark)
                && compare(self.order, self.extents.get(a), self.extents.get(b)).below;
            if goes {
                self.index.remove(&(number, a.0));
                self.extents.release(a);
            }
            !goes
        });
        (before - members.len()) as u64
    }
}

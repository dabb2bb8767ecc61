//! The maximal states seen so far: for each key, extents of which none covers another.

use prefetch_index::prefetch_index;

use super::bare::BareKeys;
use super::{ExtentId, Extents, Hash, KeyId, Keys};
use crate::{Limit, Order, State, StateSpace};

/// A state in the table, with the number that its search gave it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    pub key: KeyId,
    pub extent: ExtentId,
    pub node: u32,
}

impl Stored {
    fn bare(number: u32, node: u32) -> Self {
        Self { key: KeyId(number.into()), extent: ExtentId::EMPTY, node }
    }
}

#[derive(Clone, Copy)]
struct Member {
    signature: [u64; 2],
    extent: ExtentId,
    node: u32,
}

/// The extents of a key that has had several.
struct Bucket {
    /// Scanned from the back, where the newest members and the latest hits are.
    members: Vec<Member>,
    /// What signatures are measured against. The bucket holds a use of it.
    pivot: ExtentId,
}

/// About the size of a small bucket, and of what stays in the cache without being prefetched.
const BUCKET_BYTES: usize = 128;
const CACHED_BYTES: usize = 8 << 20;

/// What the key table holds: a key with one extent, which is most keys, needs nothing else.
enum Value {
    One(ExtentId, u32),
    Many(usize),
}

impl Value {
    #[inline]
    fn unpack(word: u64) -> Self {
        match (word as u32, (word >> 32) as u32) {
            (u32::MAX, bucket) => Self::Many(bucket as usize),
            (extent, node) => Self::One(ExtentId(extent), node),
        }
    }

    #[inline]
    fn pack(self) -> u64 {
        match self {
            Self::One(extent, node) => u64::from(node) << 32 | u64::from(extent.0),
            Self::Many(bucket) => (bucket as u64) << 32 | u64::from(u32::MAX),
        }
    }
}

/// A set of states that keeps only the maximal ones.
pub(crate) struct Antichains<'a> {
    order: &'a dyn Order,
    /// For a space without extents, this takes the place of all that follows.
    bare: Option<BareKeys>,
    keys: Keys,
    extents: Extents,

    buckets: Vec<Bucket>,
    /// The buckets whose keys are down to one extent again.
    free: Vec<usize>,
    /// The buckets that are being prefetched.
    wanted: Vec<usize>,
    len: u64,
}

fn signature(order: &dyn Order, extent: &[u64], pivot: &[u64]) -> [u64; 2] {
    bytemuck::cast(order.signature_beside(extent, pivot))
}

impl<'a> Antichains<'a> {
    pub fn new(space: &'a dyn StateSpace) -> Self {
        Self {
            order: space.order(),
            bare: (!space.has_extents()).then(|| BareKeys::new(space.key_words())),
            keys: Keys::new(space.key_words()),
            extents: Extents::new(),
            buckets: Vec::new(),
            free: Vec::new(),
            wanted: Vec::new(),
            len: 0,
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The words of a state that has not been displaced.
    #[inline]
    pub fn state<'s>(&'s self, stored: &'s Stored) -> State<'s> {
        if let Some(bare) = &self.bare {
            return State { key: bare.key(stored.key.0 as u32), extent: &[] };
        }
        State { key: self.keys.key(&stored.key), extent: self.extents.get(stored.extent) }
    }

    #[inline]
    pub fn prefetch(&self, hash: Hash) {
        match &self.bare {
            Some(bare) => bare.prefetch(hash),
            None => self.keys.prefetch(hash),
        }
    }

    /// Starts to load what those prefetches have pointed to, and what that points to in turn.
    #[inline]
    pub fn prefetch_further<'k>(&mut self, keys: impl Iterator<Item = (Hash, &'k [u64])>) {
        if let Some(bare) = &self.bare {
            return keys.for_each(|(hash, _)| bare.prefetch_key(hash));
        }
        if self.extents.bytes() + BUCKET_BYTES * (self.buckets.len() - self.free.len())
            < CACHED_BYTES
        {
            return;
        }
        for (_, value) in keys.filter_map(|(hash, key)| self.keys.get(hash, key)) {
            match Value::unpack(value) {
                Value::One(extent, _) => self.extents.prefetch(extent),
                Value::Many(index) => {
                    prefetch_index(&self.buckets, index);
                    self.wanted.push(index);
                }
            }
        }
        for index in self.wanted.drain(..) {
            let members = &self.buckets[index].members;
            prefetch_index(members, members.len().saturating_sub(1));
            prefetch_index(members, members.len().saturating_sub(3));
        }
    }

    /// Adds the state as `node`, which is not 0, unless a stored one covers it. The nodes of the
    /// states that it covers in turn go to `displaced`.
    #[inline]
    pub fn insert(
        &mut self,
        hash: Hash,
        state: State<'_>,
        node: u32,
        mut displaced: impl FnMut(u32),
    ) -> Result<Option<Stored>, Limit> {
        debug_assert_ne!(node, 0);
        if let Some(bare) = &mut self.bare {
            let number = self.len as u32 + 1;
            let new = bare.insert(hash, state.key, number)?;
            self.len += u64::from(new);
            return Ok(new.then_some(Stored::bare(number, node)));
        }
        let (key, value) = self.keys.entry(hash, state.key)?;
        let mut bucket = None;
        match Value::unpack(*value) {
            Value::One(_, 0) => {}
            Value::One(ExtentId::EMPTY, _) => return Ok(None),
            Value::One(extent, node) => {
                let comparison = self.order.compare(state.extent, self.extents.get(extent));
                if comparison.below {
                    return Ok(None);
                } else if comparison.above {
                    displaced(node);
                    self.extents.release(extent);
                    self.len -= 1;
                } else {
                    self.extents.retain(extent);
                    let pivot = self.extents.get(extent);
                    let first =
                        Member { signature: signature(self.order, pivot, pivot), extent, node };
                    let index = self.free.pop().unwrap_or_else(|| {
                        self.buckets.push(Bucket { members: Vec::with_capacity(2), pivot: extent });
                        self.buckets.len() - 1
                    });
                    *value = Value::Many(index).pack();
                    let new = &mut self.buckets[index];
                    new.members.push(first);
                    new.pivot = extent;
                    bucket = Some((&mut new.members, signature(self.order, state.extent, pivot)));
                }
            }
            Value::Many(index) => {
                let Bucket { members, pivot } = &mut self.buckets[index];
                let ours = signature(self.order, state.extent, self.extents.get(*pivot));
                let mut end = members.len();
                while let Some(at) =
                    members[..end].iter().rposition(|m| comparable(ours, m.signature))
                {
                    end = at;
                    let Member { extent, node, .. } = members[at];
                    let comparison = self.order.compare(state.extent, self.extents.get(extent));
                    if comparison.below {
                        let last = members.len() - 1;
                        members.swap(at, (at + last).div_ceil(2));
                        return Ok(None);
                    } else if comparison.above {
                        // No member covers the state now, or it would cover this one too.
                        members.swap_remove(at);
                        displaced(node);
                        self.extents.release(extent);
                        self.len -= 1;
                    }
                }
                if members.is_empty() {
                    self.extents.release(*pivot);
                    self.free.push(index);
                } else {
                    bucket = Some((members, ours));
                }
            }
        }
        let extent = self.extents.intern(state.extent)?;
        match bucket {
            Some((members, signature)) => members.push(Member { signature, extent, node }),
            None => *value = Value::One(extent, node).pack(),
        }
        self.len += 1;
        Ok(Some(Stored { key, extent, node }))
    }

    /// A `wanted` node that covers the state, and whether it is that very state.
    #[inline]
    pub fn cover(
        &self,
        hash: Hash,
        state: State<'_>,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(u32, bool)> {
        debug_assert!(self.bare.is_none(), "only states with extents are covered");
        let covers = |extent, node| match (wanted(node), extent) {
            (false, _) => None,
            (true, ExtentId::EMPTY) => Some((node, true)),
            (true, _) => {
                let comparison = self.order.compare(state.extent, self.extents.get(extent));
                comparison.below.then_some((node, comparison.above))
            }
        };
        match Value::unpack(self.keys.get(hash, state.key)?.1) {
            Value::One(extent, node) => covers(extent, node),
            Value::Many(index) => {
                let Bucket { members, pivot } = &self.buckets[index];
                let [low, high] = signature(self.order, state.extent, self.extents.get(*pivot));
                members
                    .iter()
                    .rev()
                    .filter(|m| (low & !m.signature[0]) | (high & !m.signature[1]) == 0)
                    .find_map(|m| covers(m.extent, m.node))
            }
        }
    }

    /// All states, in no particular order. Bare keys have forgotten their nodes, and come with 0.
    pub fn iter(&self) -> impl Iterator<Item = Stored> {
        let bare = (1..=self.len as u32)
            .take_while(|_| self.bare.is_some())
            .map(|number| Stored::bare(number, 0));
        bare.chain(self.keys.iter().flat_map(|(key, value)| {
            let (one, many) = match Value::unpack(value) {
                Value::One(extent, node) => (Some(Stored { key, extent, node }), &[][..]),
                Value::Many(index) => (None, &self.buckets[index].members[..]),
            };
            one.into_iter().chain(many.iter().map(move |m| Stored {
                key,
                extent: m.extent,
                node: m.node,
            }))
        }))
    }
}

/// Whether one signature's bits are among the other's.
#[inline]
fn comparable(a: [u64; 2], b: [u64; 2]) -> bool {
    let (only_a, only_b) = ((a[0] & !b[0]) | (a[1] & !b[1]), (b[0] & !a[0]) | (b[1] & !a[1]));
    only_a.min(only_b) == 0
}

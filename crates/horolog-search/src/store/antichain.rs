//! The maximal states seen so far: for each key, extents of which none covers another.

use prefetch_index::prefetch_index;

use super::bare::BareKeys;
use super::bucket::{Bucket, Member};
use super::rows::{MAX_ROW, Row, Rows};
use super::shelf::{Extent, Shelf, Shelved, UNUSED};
use super::{Hash, KeyId, Keys};
use crate::{Limit, State, StateSpace};

/// A state in the table, with the number that its search gave it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    pub key: KeyId,
    pub extent: Shelved,
    pub node: u32,
}

impl Stored {
    /// A bare key of one word is its own name, and a longer one goes by its number.
    #[inline(always)]
    fn bare(key: &[u64], number: u32, node: u32) -> Self {
        let key = if let [word] = *key { word } else { number.into() };
        Self { key: KeyId(key), extent: Shelved::EMPTY, node }
    }
}

/// About the size of a small bucket, and of what stays in the cache without being prefetched.
const BUCKET_BYTES: usize = 512;
const CACHED_BYTES: usize = 4 << 20;
/// The longest row of extents without names, whose comparisons are not remembered.
const MAX_UNNAMED_ROW: usize = 3;

/// What the key table holds: a key with one extent, which is most keys, needs nothing else.
#[derive(Clone, Copy)]
enum Value {
    One(Member),
    Few(Row),
    Many(usize),
}

impl Value {
    #[inline]
    fn unpack(word: u64) -> Self {
        match (word as u32, (word >> 32) as u32) {
            (extent @ ..UNUSED, node) => Self::One(Member { extent: Shelved(extent), node }),
            (UNUSED, bucket) => Self::Many(bucket as usize),
            (tag, start) => Self::Few(Row { start, len: tag - UNUSED }),
        }
    }

    #[inline]
    fn pack(self) -> u64 {
        let (low, high) = match self {
            Self::One(member) => (member.extent.0, member.node),
            Self::Few(row) => (UNUSED + row.len, row.start),
            Self::Many(bucket) => (UNUSED, bucket as u32),
        };
        u64::from(high) << 32 | u64::from(low)
    }
}

/// A set of states that keeps only the maximal ones.
pub(crate) struct Antichains<'a> {
    /// For a space without extents, this takes the place of all that follows.
    bare: Option<BareKeys>,
    keys: Keys,
    members: Members<'a>,
    len: u64,
}

/// What the values of the key table point to.
struct Members<'a> {
    shelf: Shelf<'a>,
    rows: Rows,
    buckets: Vec<Bucket>,
    /// The buckets whose keys are down to one extent again.
    free: Vec<usize>,
    /// Room for the positions of some buckets, or of some members of one.
    positions: Vec<usize>,
}

impl Members<'_> {
    /// Adds a newcomer to the members of a key unless one covers it, and takes out those that it
    /// covers.
    #[inline(never)]
    fn admit(
        &mut self,
        value: Value,
        (new, node): (Extent<'_>, u32),
        mut displaced: impl FnMut(u32),
    ) -> Result<Option<(Value, Shelved)>, Limit> {
        let Self { shelf, rows, buckets, free, positions } = self;
        let mut displace = |member: Member, shelf: &mut Shelf<'_>| {
            displaced(member.node);
            shelf.release(member.extent);
        };
        let old = match &value {
            Value::One(member) => std::slice::from_ref(member),
            &Value::Few(row) => rows.get(row),
            &Value::Many(index) => {
                let bucket = &mut buckets[index];
                let Some(signature) = bucket.make_room(new, shelf, positions, displace) else {
                    return Ok(None);
                };
                let member = Member { extent: shelf.keep(new)?, node };
                if bucket.is_empty() {
                    bucket.dissolve(shelf);
                    free.push(index);
                    return Ok(Some((Value::One(member), member.extent)));
                }
                bucket.push(member, signature, shelf);
                return Ok(Some((value, member.extent)));
            }
        };
        let (mut kept, mut len) = ([old[0]; MAX_ROW + 1], 0);
        for &member in old {
            let comparison = shelf.compare(new, member.extent);
            if comparison.below {
                // It has displaced nobody, or this member would cover that one too.
                return Ok(None);
            } else if comparison.above {
                displace(member, shelf);
            } else {
                kept[len] = member;
                len += 1;
            }
        }
        let member = Member { extent: shelf.keep(new)?, node };
        kept[len] = member;
        if let Value::Few(row) = value {
            rows.remove(row);
        }
        let longest = if member.extent.name().is_some() { MAX_ROW } else { MAX_UNNAMED_ROW };
        let value = if len == 0 {
            Value::One(member)
        } else if len < longest {
            Value::Few(rows.add(&kept[..=len])?)
        } else {
            let bucket = Bucket::new(&kept[..=len], shelf);
            let index = free.pop().unwrap_or(buckets.len());
            match buckets.get_mut(index) {
                Some(slot) => *slot = bucket,
                None => buckets.push(bucket),
            }
            Value::Many(index)
        };
        Ok(Some((value, member.extent)))
    }

    /// Whether it is plain at a glance that the key has had this very extent, as most newcomers
    /// have just come by another way.
    #[inline(always)]
    fn has(&self, value: Value, extent: Extent<'_>) -> bool {
        let Extent::Named(name) = extent else { return false };
        let is_it = |member: &Member| member.extent.0 == name.number();
        match value {
            Value::One(member) => is_it(&member),
            Value::Few(row) => self.rows.get(row).iter().fold(false, |found, m| found | is_it(m)),
            Value::Many(index) => self.buckets[index].has_lately_seen(Shelved(name.number())),
        }
    }
}

impl<'a> Antichains<'a> {
    pub fn new(space: &'a dyn StateSpace) -> Self {
        Self {
            bare: (!space.has_extents()).then(|| BareKeys::new(space.key_words())),
            keys: Keys::new(space.key_words()),
            members: Members {
                shelf: Shelf::new(space),
                rows: Rows::default(),
                buckets: Vec::new(),
                free: Vec::new(),
                positions: Vec::new(),
            },
            len: 0,
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The words of a state that has not been displaced.
    #[inline(always)]
    pub fn state<'s>(&'s self, stored: &'s Stored) -> State<'s> {
        if let Some(bare) = self.bare.as_ref().filter(|bare| bare.key_words > 1) {
            return State { key: bare.key(stored.key.0 as u32), extent: &[] };
        }
        State { key: self.keys.key(&stored.key), extent: self.members.shelf.get(stored.extent) }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: Hash) {
        match &self.bare {
            Some(bare) => bare.prefetch(hash),
            None => self.keys.prefetch(hash),
        }
    }

    /// Starts to load what those prefetches have pointed to, and what that points to in turn.
    #[inline(always)]
    pub fn prefetch_further<'k>(&mut self, keys: impl Iterator<Item = (Hash, &'k [u64])> + Clone) {
        if let Some(bare) = &self.bare {
            if 8 * bare.key_words * self.len as usize > CACHED_BYTES {
                keys.for_each(|(hash, _)| bare.prefetch_key(hash));
            }
            return;
        }
        if self.keys.long_bytes() > CACHED_BYTES {
            keys.clone().for_each(|(hash, _)| self.keys.prefetch_long(hash));
        }
        let Members { shelf, rows, buckets, free, positions } = &mut self.members;
        if shelf.bytes() + rows.bytes() + BUCKET_BYTES * (buckets.len() - free.len()) < CACHED_BYTES
        {
            return;
        }
        for (hash, key) in keys {
            let Some((_, value)) = self.keys.get(hash, key) else { continue };
            match Value::unpack(value) {
                Value::One(member) => shelf.prefetch(member.extent),
                Value::Few(row) => rows.prefetch(row),
                Value::Many(index) => {
                    prefetch_index(&*buckets, index);
                    positions.push(index);
                }
            }
        }
        positions.drain(..).for_each(|index| buckets[index].prefetch());
    }

    /// Adds the state as `node`, which is not 0, unless a stored one covers it. The nodes of the
    /// states that it covers in turn go to `displaced`.
    #[inline(always)]
    pub fn insert(
        &mut self,
        (hash, key): (Hash, &[u64]),
        extent: Extent<'_>,
        node: u32,
        mut displaced: impl FnMut(u32),
    ) -> Result<Option<Stored>, Limit> {
        debug_assert_ne!(node, 0);
        if let Some(bare) = &mut self.bare {
            let number = self.len as u32 + 1;
            let new = bare.insert(hash, key, number)?;
            self.len += u64::from(new);
            return Ok(new.then_some(Stored::bare(key, number, node)));
        }
        let (key, slot) = self.keys.entry(hash, key)?;
        let admitted = if *slot == 0 {
            let extent = self.members.shelf.keep(extent)?;
            Some((Value::One(Member { extent, node }), extent))
        } else if self.members.has(Value::unpack(*slot), extent) {
            None
        } else {
            self.members.admit(Value::unpack(*slot), (extent, node), |node| {
                self.len -= 1;
                displaced(node);
            })?
        };
        let Some((value, extent)) = admitted else { return Ok(None) };
        *slot = value.pack();
        self.len += 1;
        Ok(Some(Stored { key, extent, node }))
    }

    /// A `wanted` node that covers the state, and whether it is that very state.
    #[inline]
    pub fn cover(
        &self,
        (hash, key): (Hash, &[u64]),
        extent: Extent<'_>,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(u32, bool)> {
        debug_assert!(self.bare.is_none(), "only states with extents are covered");
        let Members { shelf, rows, buckets, .. } = &self.members;
        let covers = |member: &Member| match extent {
            _ if !wanted(member.node) => None,
            Extent::Named(name) if member.extent.name() == Some(name) => Some((member.node, true)),
            _ => {
                let comparison = shelf.compare_words(extent, member.extent);
                comparison.below.then_some((member.node, comparison.above))
            }
        };
        match Value::unpack(self.keys.get(hash, key)?.1) {
            Value::One(member) => covers(&member),
            Value::Few(row) => rows.get(row).iter().find_map(covers),
            Value::Many(index) => buckets[index].cover(extent, shelf, &wanted),
        }
    }

    /// All states, in no particular order. Bare keys have forgotten their nodes, and come with 0.
    pub fn iter(&self) -> impl Iterator<Item = Stored> {
        let bare = (1..=self.len as u32)
            .map_while(|number| Some(Stored::bare(self.bare.as_ref()?.key(number), number, 0)));
        bare.chain(self.keys.iter().flat_map(|(key, value)| {
            let (one, few, many) = match Value::unpack(value) {
                Value::One(member) => (Some(member), &[][..], None),
                Value::Few(row) => (None, self.members.rows.get(row), None),
                Value::Many(index) => (None, &[][..], Some(self.members.buckets[index].iter())),
            };
            let members =
                one.into_iter().chain(few.iter().copied()).chain(many.into_iter().flatten());
            members.map(move |Member { extent, node }| Stored { key, extent, node })
        }))
    }
}

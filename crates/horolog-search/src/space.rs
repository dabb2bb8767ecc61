//! What a search sees of a model.

use crate::Limit;

/// A symbolic state. Only states with equal keys are compared, by the [`Order`] on their extents.
///
/// Both parts are canonical: two states are equivalent exactly if their words are equal, so a
/// search may find equal states by hashing. States with equal keys have extents of equal length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State<'a> {
    /// The discrete part, of [`StateSpace::key_words`] words.
    pub key: &'a [u64],
    /// The part that is subject to subsumption, such as a zone; possibly empty.
    pub extent: &'a [u64],
}

/// How two extents relate. Both flags are set exactly if they are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The second simulates the first.
    pub below: bool,
    /// The first simulates the second.
    pub above: bool,
}

/// A partial order on extents of equal length that is a simulation: if `s` is below `t`, then for
/// each successor of `s`, `t` has one that is at least as large, with the same colours.
pub trait Order: Sync {
    /// Compares `a` with `b`.
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison;

    /// A summary such that, if `a` is below `b`, every bit of `a`'s is set in `b`'s.
    fn signature(&self, extent: &[u64]) -> u128;

    /// The same for the extents of one key, given one of them to measure the others against.
    fn signature_beside(&self, extent: &[u64], _pivot: &[u64]) -> u128 {
        self.signature(extent)
    }
}

/// The order of a space without subsumption.
#[derive(Clone, Copy, Debug)]
pub struct Equality;

impl Order for Equality {
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        let equal = a == b;
        Comparison { below: equal, above: equal }
    }

    fn signature(&self, _: &[u64]) -> u128 {
        0
    }
}

/// The acceptance marks of a transition, one bit each.
pub type Colours = u64;

/// A graph that is explored on the fly.
pub trait StateSpace: Sync {
    /// The length of every key; at least 1.
    fn key_words(&self) -> usize;

    /// The subsumption order.
    fn order(&self) -> &dyn Order;

    /// A successor generator for one thread.
    fn explorer(&self) -> Box<dyn Explorer + '_>;

    /// False only if every extent is empty. A search then needs less memory.
    fn has_extents(&self) -> bool {
        true
    }

    /// Whether states with this key are known to lie on no accepting cycle. Cycle searches may
    /// then treat them as a reachability search would, with full subsumption. Keys on one cycle
    /// agree on this.
    fn is_transient(&self, _key: &[u64]) -> bool {
        false
    }
}

/// Computes successors. The same state always gives the same list, so a [`Path`] can be replayed.
pub trait Explorer {
    /// Appends the initial states to `out`.
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt>;

    /// Appends the successors of `state` to `out`.
    fn expand(&mut self, state: State<'_>, out: &mut Successors) -> Result<(), Halt>;
}

/// Why an explorer did not simply deliver its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The state is of interest, as a goal is, and the search shall report the path to it and go
    /// on: its successors are complete. Only reachability searches meet this.
    Noted,
    /// The search shall end and report the path to this state: it is the last goal, or the model
    /// has a run-time error here. The space's owner replays the path to learn which.
    Stop,
    /// A limit was reached inside the computation.
    Limit(Limit),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// A way through a space: the index of an initial state, then the index of a successor for each
/// step. The empty path stands for a halt in [`Explorer::initial`].
pub type Path = Vec<u32>;

/// One entry of [`Successors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor<'a> {
    /// The target.
    pub state: State<'a>,
    /// The marks of the transition.
    pub colours: Colours,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: usize,
    end: usize,
    colours: Colours,
    greatest: bool,
}

/// A reusable list of states, in one flat buffer.
#[derive(Clone, Debug)]
pub struct Successors {
    key_words: usize,
    /// Never shrinks, so that making room for an extent writes nothing.
    words: Vec<u64>,
    entries: Vec<Entry>,
}

impl Successors {
    /// An empty list for keys of this length.
    pub fn new(key_words: usize) -> Self {
        Self { key_words, words: Vec::new(), entries: Vec::new() }
    }

    /// The number of states.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is no state.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Keeps the first `len` states.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
    }

    /// Removes all states.
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Appends a state.
    #[inline]
    pub fn push(&mut self, state: State<'_>, colours: Colours) {
        self.push_with(state.key, colours, state.extent.len(), |room| {
            room.copy_from_slice(state.extent);
            room.len()
        });
    }

    /// Appends a state whose extent is written in place: `write` gets `room` words of arbitrary
    /// content, and returns how many of them are the extent.
    #[inline]
    pub fn push_with(
        &mut self,
        key: &[u64],
        colours: Colours,
        room: usize,
        write: impl FnOnce(&mut [u64]) -> usize,
    ) {
        debug_assert_eq!(key.len(), self.key_words);
        let start = self.entries.last().map_or(0, |entry| entry.end);
        let extent = start + key.len();
        if self.words.len() < extent + room {
            self.words.resize(extent + room, 0);
        }
        match key {
            [word] => self.words[start] = *word,
            [low, high] => self.words[start..start + 2].copy_from_slice(&[*low, *high]),
            _ => self.words[start..extent].copy_from_slice(key),
        }
        let end = extent + write(&mut self.words[extent..extent + room]);
        self.entries.push(Entry { start, end, colours, greatest: false });
    }

    /// Says that no extent is above that of the last state, so that it is never expanded in vain.
    /// This is only a hint for the search order.
    #[inline]
    pub fn mark_greatest(&mut self, greatest: bool) {
        if let Some(last) = self.entries.last_mut() {
            last.greatest = greatest;
        }
    }

    /// What [`mark_greatest`](Self::mark_greatest) said of the state at `index`.
    #[inline]
    pub fn is_greatest(&self, index: usize) -> bool {
        self.entries[index].greatest
    }

    /// Appends a state without an extent, and gives its key for changing it.
    #[inline]
    pub fn push_key(&mut self, key: &[u64], colours: Colours) -> &mut [u64] {
        self.push_with(key, colours, 0, |_| 0);
        self.edit(self.len() - 1).0
    }

    /// Appends a copy of the state at `index`, with `tail` after its extent.
    #[inline]
    pub fn push_copy(&mut self, index: usize, tail: &[u64]) {
        let (original, start) = (self.entries[index], self.entries[self.len() - 1].end);
        let middle = start + original.end - original.start;
        let end = middle + tail.len();
        if self.words.len() < end {
            self.words.resize(end, 0);
        }
        self.words.copy_within(original.start..original.end, start);
        self.words[middle..end].copy_from_slice(tail);
        self.entries.push(Entry { start, end, ..original });
    }

    /// Removes some states, and keeps the order of the rest.
    pub fn remove(&mut self, indices: std::ops::Range<usize>) {
        self.entries.drain(indices);
    }

    /// The key and the colours of the state at `index`, for changing them.
    #[inline]
    pub fn edit(&mut self, index: usize) -> (&mut [u64], &mut Colours) {
        let Entry { start, colours, .. } = &mut self.entries[index];
        (&mut self.words[*start..*start + self.key_words], colours)
    }

    /// The state at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Successor<'_> {
        let Entry { start, end, colours, .. } = self.entries[index];
        let (key, extent) = self.words[start..end].split_at(self.key_words);
        Successor { state: State { key, extent }, colours }
    }

    /// All states, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Successor<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

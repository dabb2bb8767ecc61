//! The list in which a space hands states to a search.

use std::sync::Arc;

use crate::store::Extent;
use crate::{Colours, Dictionary, Name, State};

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
    colours: Colours,
    /// Where the words of its extent end; they start where those of the entry before end.
    end: usize,
    /// If there is one, it stands for the extent, which then has no words here.
    name: Option<Name>,
    greatest: bool,
}

/// A reusable list of states, in flat buffers.
#[derive(Clone, Debug)]
pub struct Successors {
    key_words: usize,
    keys: Vec<u64>,
    entries: Vec<Entry>,
    /// Never shrinks, so that making room for an extent writes nothing.
    extents: Vec<u64>,
    /// How much of that is in use.
    used: usize,
    dictionary: Option<Arc<Dictionary>>,
}

impl Successors {
    /// An empty list for keys of this length.
    pub fn new(key_words: usize) -> Self {
        let (keys, entries, extents) = Default::default();
        Self { key_words, keys, entries, extents, used: 0, dictionary: None }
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
        self.keys.truncate(len * self.key_words);
        self.used = self.start(self.entries.len());
    }

    /// Removes all states.
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
        self.keys.clear();
        self.used = 0;
    }

    /// Where the words of a state's extent start.
    #[inline(always)]
    fn start(&self, index: usize) -> usize {
        self.entries.get(index.wrapping_sub(1)).map_or(0, |entry| entry.end)
    }

    /// Appends a state whose extent has just been written, and gives its key.
    #[inline(always)]
    fn add(
        &mut self,
        key: &[u64],
        name: Option<Name>,
        colours: Colours,
        greatest: bool,
    ) -> &mut [u64] {
        debug_assert_eq!(key.len(), self.key_words);
        self.entries.push(Entry { colours, end: self.used, name, greatest });
        if let [word] = *key {
            return std::slice::from_mut(self.keys.push_mut(word));
        }
        let start = self.keys.len();
        match *key {
            [low, high] => self.keys.extend_from_slice(&[low, high]),
            _ => self.keys.extend_from_slice(key),
        }
        &mut self.keys[start..]
    }

    /// So many words after the last extent.
    #[inline]
    fn room(&mut self, words: usize) -> &mut [u64] {
        if self.extents.len() < self.used + words {
            self.extents.resize(self.used + words, 0);
        }
        &mut self.extents[self.used..self.used + words]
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
        self.used += write(self.room(room));
        self.add(key, None, colours, false);
    }

    /// Appends a state without an extent, and gives its key for changing it.
    #[inline(always)]
    pub fn push_key(&mut self, key: &[u64], colours: Colours) -> &mut [u64] {
        self.add(key, None, colours, false)
    }

    /// Says where the names are from that will be pushed. A list only ever serves one space.
    #[inline]
    pub fn use_dictionary(&mut self, dictionary: &Arc<Dictionary>) {
        let used = self.dictionary.get_or_insert_with(|| dictionary.clone());
        debug_assert!(Arc::ptr_eq(used, dictionary));
    }

    /// Appends a state whose extent has a name, and gives its key for changing it.
    #[inline(always)]
    pub fn push_named(
        &mut self,
        key: &[u64],
        name: Name,
        colours: Colours,
        greatest: bool,
    ) -> &mut [u64] {
        self.add(key, Some(name), colours, greatest)
    }

    /// Gives the last state's extent a name.
    #[inline]
    pub fn name_last(&mut self, name: Name) {
        let last = self.len() - 1;
        self.used = self.start(last);
        (self.entries[last].name, self.entries[last].end) = (Some(name), self.used);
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

    /// Appends a copy of the state at `index`, with `tail` after its extent.
    #[inline]
    pub fn push_copy(&mut self, index: usize, tail: &[u64]) {
        let (original, start) = (self.entries[index], self.start(index));
        let name = original.name.filter(|_| tail.is_empty());
        if name.is_none() {
            let len = self.get(index).state.extent.len();
            self.room(len + tail.len())[len..].copy_from_slice(tail);
            match (original.name, &self.dictionary) {
                (Some(name), Some(dictionary)) => {
                    self.extents[self.used..][..len].copy_from_slice(dictionary.get(name));
                }
                _ => self.extents.copy_within(start..original.end, self.used),
            }
            self.used += len + tail.len();
        }
        self.keys.extend_from_within(index * self.key_words..(index + 1) * self.key_words);
        self.entries.push(Entry { end: self.used, name, ..original });
    }

    /// Appends a state of another list for the same space, with its name if it has one.
    #[inline]
    pub fn push_from(&mut self, other: &Self, index: usize) {
        let Entry { colours, name, greatest, .. } = other.entries[index];
        if let (Some(name), Some(dictionary)) = (name, &other.dictionary) {
            self.use_dictionary(dictionary);
            self.push_named(
                &other.keys[index * self.key_words..][..self.key_words],
                name,
                colours,
                greatest,
            );
        } else {
            self.push(other.get(index).state, colours);
            self.mark_greatest(greatest);
        }
    }

    /// Removes some states, and keeps the order of the rest.
    pub fn remove(&mut self, indices: std::ops::Range<usize>) {
        let (from, to) = (self.start(indices.end), self.start(indices.start));
        self.extents.copy_within(from..self.used, to);
        self.used -= from - to;
        self.entries[indices.end..].iter_mut().for_each(|entry| entry.end -= from - to);
        self.keys.drain(indices.start * self.key_words..indices.end * self.key_words);
        self.entries.drain(indices);
    }

    /// The key and the colours of the state at `index`, for changing them. The extent keeps its
    /// name, so whatever else the space reads from that name must stay true.
    #[inline]
    pub fn edit(&mut self, index: usize) -> (&mut [u64], &mut Colours) {
        let key = &mut self.keys[index * self.key_words..][..self.key_words];
        (key, &mut self.entries[index].colours)
    }

    /// The state at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Successor<'_> {
        let Entry { colours, end, name, .. } = self.entries[index];
        let extent = match name {
            Some(name) => {
                self.dictionary.as_ref().expect("a dictionary comes before its names").get(name)
            }
            None => &self.extents[self.start(index)..end],
        };
        let key = &self.keys[index * self.key_words..][..self.key_words];
        Successor { state: State { key, extent }, colours }
    }

    /// All states, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Successor<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Each state's key, its extent, and whether that is the greatest. The extent comes by its name
    /// if `names` may be used. `key_words` is the list's own, for the sake of callers that know it.
    #[inline(always)]
    pub(crate) fn parts(&self, key_words: usize, names: bool) -> Parts<'_> {
        debug_assert_eq!(key_words, self.key_words);
        Parts { list: self, keys: &self.keys, entries: &self.entries, key_words, names, start: 0 }
    }
}

/// See [`Successors::parts`]. Unlike a chain of adapters, it is sure to be inlined.
pub(crate) struct Parts<'s> {
    list: &'s Successors,
    keys: &'s [u64],
    entries: &'s [Entry],
    key_words: usize,
    names: bool,
    start: usize,
}

impl<'s> Iterator for Parts<'s> {
    type Item = (&'s [u64], Extent<'s>, bool);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (entry, key) =
            (self.entries.split_off_first()?, self.keys.split_off(..self.key_words)?);
        let extent = match entry.name {
            Some(name) if self.names => Extent::Named(name),
            Some(name) => Extent::Words(self.list.dictionary.as_ref()?.get(name)),
            None if self.start == entry.end => Extent::Words(&[]),
            None => Extent::Words(
                &self.list.extents[std::mem::replace(&mut self.start, entry.end)..entry.end],
            ),
        };
        Some((key, extent, entry.greatest))
    }
}

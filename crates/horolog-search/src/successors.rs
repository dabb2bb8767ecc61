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
    start: usize,
    end: usize,
    colours: Colours,
    /// If there is one, it stands for the extent, and only the key is in the buffer.
    name: Option<Name>,
    greatest: bool,
}

/// A reusable list of states, in one flat buffer.
#[derive(Clone, Debug)]
pub struct Successors {
    key_words: usize,
    /// Never shrinks, so that making room for an extent writes nothing.
    words: Vec<u64>,
    entries: Vec<Entry>,
    dictionary: Option<Arc<Dictionary>>,
}

impl Successors {
    /// An empty list for keys of this length.
    pub fn new(key_words: usize) -> Self {
        Self { key_words, words: Vec::new(), entries: Vec::new(), dictionary: None }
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
        let start = self.put_key(key, room);
        let extent = start + key.len();
        let end = extent + write(&mut self.words[extent..extent + room]);
        self.entries.push(Entry { start, end, colours, name: None, greatest: false });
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
        let start = self.put_key(key, 0);
        let end = start + key.len();
        self.entries.push(Entry { start, end, colours, name: Some(name), greatest });
        &mut self.words[start..end]
    }

    /// Gives the last state's extent a name.
    #[inline]
    pub fn name_last(&mut self, name: Name) {
        if let Some(last) = self.entries.last_mut() {
            (last.name, last.end) = (Some(name), last.start + self.key_words);
        }
    }

    /// Writes a key after the last state, with `room` behind it, and gives its position.
    #[inline(always)]
    fn put_key(&mut self, key: &[u64], room: usize) -> usize {
        debug_assert_eq!(key.len(), self.key_words);
        let start = self.entries.last().map_or(0, |entry| entry.end);
        let end = start + key.len();
        if self.words.len() < end + room {
            self.words.resize(end + room, 0);
        }
        match key {
            [word] => self.words[start] = *word,
            [low, high] => self.words[start..start + 2].copy_from_slice(&[*low, *high]),
            _ => self.words[start..end].copy_from_slice(key),
        }
        start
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
    #[inline(always)]
    pub fn push_key(&mut self, key: &[u64], colours: Colours) -> &mut [u64] {
        let start = self.put_key(key, 0);
        let end = start + key.len();
        self.entries.push(Entry { start, end, colours, name: None, greatest: false });
        &mut self.words[start..end]
    }

    /// Appends a copy of the state at `index`, with `tail` after its extent.
    #[inline]
    pub fn push_copy(&mut self, index: usize, tail: &[u64]) {
        let (original, start) = (self.entries[index], self.entries[self.len() - 1].end);
        let name = original.name.filter(|_| tail.is_empty());
        let spelt = match (original.name, &self.dictionary) {
            (Some(name), Some(dictionary)) if !tail.is_empty() => dictionary.get(name),
            _ => &[],
        };
        let copied = start + original.end - original.start;
        let middle = copied + spelt.len();
        let end = middle + tail.len();
        if self.words.len() < end {
            self.words.resize(end, 0);
        }
        self.words.copy_within(original.start..original.end, start);
        self.words[copied..middle].copy_from_slice(spelt);
        self.words[middle..end].copy_from_slice(tail);
        self.entries.push(Entry { start, end, name, ..original });
    }

    /// Removes some states, and keeps the order of the rest.
    pub fn remove(&mut self, indices: std::ops::Range<usize>) {
        self.entries.drain(indices);
    }

    /// The key and the colours of the state at `index`, for changing them. The extent keeps its
    /// name, so whatever else the space reads from that name must stay true.
    #[inline]
    pub fn edit(&mut self, index: usize) -> (&mut [u64], &mut Colours) {
        let Entry { start, colours, .. } = &mut self.entries[index];
        (&mut self.words[*start..*start + self.key_words], colours)
    }

    /// The state at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Successor<'_> {
        let Entry { start, end, colours, name, .. } = self.entries[index];
        let (key, words) = self.words[start..end].split_at(self.key_words);
        let extent = name.map_or(words, |name| {
            self.dictionary.as_ref().expect("a dictionary comes before its names").get(name)
        });
        Successor { state: State { key, extent }, colours }
    }

    /// The key and the extent of the state at `index`; the extent by its name if `names` may be used.
    #[inline(always)]
    pub(crate) fn parts(&self, index: usize, names: bool) -> (&[u64], Extent<'_>) {
        match self.entries[index] {
            Entry { start, end, name: Some(name), .. } if names => {
                (&self.words[start..end], Extent::Named(name))
            }
            _ => {
                let State { key, extent } = self.get(index).state;
                (key, Extent::Words(extent))
            }
        }
    }

    /// All states, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Successor<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

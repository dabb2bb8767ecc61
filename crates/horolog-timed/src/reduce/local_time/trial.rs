//! Whether local time pays: a short race against the start of the ordinary search.
//!
//! Local time saves zones and never a discrete state, so a search is measured by how many states
//! it visits to see a number of keys.

use std::hash::BuildHasher;
use std::sync::Mutex;

use horolog_search::{Dictionary, Explorer, Halt, Name, Order, State, StateSpace, Successors};

/// The ordinary visits after which a trial may be made, each with the visits that the trial gets.
/// They come before a search has dives or more threads.
const TRIALS: [(usize, usize); 2] = [(2000, 128), (8000, 512)];
/// A visit in local time costs about so many ordinary ones.
const COST: usize = 2;

/// How many keys a search had seen at each of its first visits.
#[derive(Default)]
pub(super) struct Census {
    keys: foldhash::HashSet<u64>,
    counts: Vec<usize>,
}

/// What a visit of the ordinary search calls for.
pub(super) enum Call {
    Nothing,
    /// A trial is due, but there are too few zones to save.
    Hopeless,
    /// A trial of so many visits.
    Trial(usize),
}

impl Census {
    /// Counts a visit unless there have been `limit`, and gives its number.
    #[inline]
    fn count(&mut self, key: &[u64], limit: usize) -> Option<usize> {
        (self.counts.len() < limit).then(|| {
            self.keys.insert(foldhash::quality::FixedState::default().hash_one(key));
            self.counts.push(self.keys.len());
            self.counts.len()
        })
    }

    /// Counts a visit of the ordinary search.
    #[inline]
    pub fn visit(&mut self, key: &[u64]) -> Call {
        let visits = self.count(key, TRIALS[TRIALS.len() - 1].0);
        match TRIALS.iter().find(|&&(due, _)| Some(due) == visits) {
            Some(&(due, length)) if due > COST * self.keys.len() => Call::Trial(length),
            Some(_) => Call::Hopeless,
            None => Call::Nothing,
        }
    }

    /// Counts a visit of a trial, and tells whether that has lost: at its end it has to make up
    /// for its cost, and half-way it has to be ahead at all.
    #[inline]
    pub fn has_lost(&mut self, key: &[u64], length: usize, ordinary: &Self) -> bool {
        let to_beat = match self.count(key, length) {
            Some(visits) if visits == length => COST * visits,
            Some(visits) if visits == length / 2 => visits,
            _ => return false,
        };
        ordinary.counts[to_beat] >= self.keys.len()
    }
}

type Watcher<'w> = &'w mut (dyn FnMut(&[u64]) -> Result<(), Halt> + Send);

/// A space whose first explorer, which works alone, shows each key to a watcher before it expands.
pub(super) struct Watched<'a> {
    space: &'a dyn StateSpace,
    watcher: Mutex<Option<Watcher<'a>>>,
}

impl<'a> Watched<'a> {
    pub fn new(space: &'a dyn StateSpace, watcher: Watcher<'a>) -> Self {
        Self { space, watcher: Mutex::new(Some(watcher)) }
    }
}

impl StateSpace for Watched<'_> {
    fn key_words(&self) -> usize {
        self.space.key_words()
    }

    fn order(&self) -> &dyn Order {
        self.space.order()
    }

    fn dictionary(&self) -> Option<&Dictionary> {
        self.space.dictionary()
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        let explorer = self.space.explorer();
        match self.watcher.lock().expect("no panic while locked").take() {
            Some(watcher) => Box::new(WatchedExplorer { explorer, watcher }),
            None => explorer,
        }
    }
}

struct WatchedExplorer<'a> {
    explorer: Box<dyn Explorer + 'a>,
    watcher: Watcher<'a>,
}

impl Explorer for WatchedExplorer<'_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.explorer.initial(out)
    }

    fn expand(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        self.expand_beside(state, name, out, &|_| false)
    }

    fn expand_beside(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
        is_covered: &dyn Fn(State<'_>) -> bool,
    ) -> Result<(), Halt> {
        (self.watcher)(state.key)?;
        self.explorer.expand_beside(state, name, out, is_covered)
    }
}

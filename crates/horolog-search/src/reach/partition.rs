//! One thread's share of a search: the states whose keys hash to it.

use super::SearchOrder;
use super::scout::Scout;
use super::trail::{Link, Node, Trail};
use super::waiting::{Urgency, Waiting};
use crate::store::{Antichains, Hash, Stored};
use crate::{Explorer, Halt, Limit, State, StateSpace, Successors};

/// What travels with a successor on its way into a partition.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub hash: Hash,
    pub link: Link,
    pub depth: u32,
    pub greatest: bool,
}

/// Successors that are not yet stored.
pub(crate) struct Batch {
    pub states: Successors,
    pub origins: Vec<Origin>,
}

impl Batch {
    pub fn new(key_words: usize) -> Self {
        Self { states: Successors::new(key_words), origins: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.origins.clear();
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (State<'_>, Origin)> + Clone {
        self.origins
            .iter()
            .enumerate()
            .map(|(index, &origin)| (self.states.get(index).state, origin))
    }

    /// Gives origins to the states that have none yet: the successors of `parent`.
    #[inline]
    pub fn adopt(&mut self, parent: Node, depth: u32) -> Result<&[Origin], Limit> {
        let first = self.origins.len();
        if self.states.len() - first >= Link::MAX_SUCCESSORS {
            return Err(Limit::Capacity);
        }
        self.origins.extend((first..self.states.len()).map(|index| Origin {
            hash: Hash::of(self.states.get(index).state.key),
            link: Link::new(parent, index - first),
            depth,
            greatest: self.states.is_greatest(index),
        }));
        Ok(&self.origins[first..])
    }
}

/// Why a search ends early.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Interruption {
    Stop(Node),
    Limit(Limit),
}

impl From<Limit> for Interruption {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(crate) struct Partition<'a> {
    /// Its number among the trails.
    pub id: usize,
    pub scout: Scout<'a>,
    pub states: Antichains<'a>,
    pub trail: Trail,
    pub waiting: Waiting,
    pub noted: Vec<Node>,
    pub visited: u64,
    /// The expanded states that were covered later.
    wasted: u64,
    /// Whether those have ever been too many.
    pub has_been_wasteful: bool,
}

/// Below this many states the tables fit in the cache, and storing successors at once keeps the
/// search order exact.
const CACHED_STATES: u64 = 20_000;
/// So many look-ups in flight hide the latency of memory.
const BATCH: usize = 32;
/// Going first upsets a breadth-first order that is doing well. A state overtakes only while one
/// in so many has been expanded in vain, and the greatest go first once one in so many has.
const TOLERANCE: u64 = 32;
const EARLY_TOLERANCE: u64 = 1024;

impl<'a> Partition<'a> {
    pub fn new(id: usize, space: &'a dyn StateSpace, order: SearchOrder, dives: bool) -> Self {
        Self {
            id,
            scout: Scout::new(space, id, dives && order == SearchOrder::Auto),
            states: Antichains::new(space),
            trail: Trail::new(),
            waiting: Waiting::new(order),
            noted: Vec::new(),
            visited: 0,
            wasted: 0,
            has_been_wasteful: false,
        }
    }

    pub fn node(&self, stored: Stored) -> Node {
        Node { trail: self.id, index: stored.node }
    }

    /// Stores a state unless it is covered, and tells whether it covers an expanded one.
    #[inline]
    pub fn store(
        &mut self,
        state: State<'_>,
        origin: Origin,
    ) -> Result<Option<(Stored, bool)>, Limit> {
        let mut overtakes = false;
        let node = self.trail.next()?;
        let displace = |displaced| overtakes |= self.trail.displace(displaced);
        let Some(stored) = self.states.insert(origin.hash, state, node, displace)? else {
            return Ok(None);
        };
        self.trail.push(origin.link);
        Ok(Some((stored, overtakes)))
    }

    /// Stores and queues a state unless it is covered.
    #[inline]
    pub fn offer(&mut self, state: State<'_>, origin: Origin) -> Result<(), Limit> {
        if let Some((stored, overtakes)) = self.store(state, origin)? {
            self.wasted += u64::from(overtakes);
            let wasteful = overtakes && self.wasted * TOLERANCE > self.visited;
            self.has_been_wasteful |= overtakes && self.wasted * EARLY_TOLERANCE > self.visited;
            let urgency = if origin.greatest && self.has_been_wasteful {
                Urgency::Greatest
            } else if wasteful {
                Urgency::Overtakes
            } else {
                Urgency::None
            };
            self.waiting.push(stored, origin.depth, urgency);
        }
        Ok(())
    }

    /// Offers states whose keys have been prefetched.
    #[inline]
    pub fn offer_each<'s>(
        &mut self,
        states: impl Iterator<Item = (State<'s>, Origin)> + Clone,
    ) -> Result<(), Limit> {
        self.states
            .prefetch_further(states.clone().map(|(state, origin)| (origin.hash, state.key)));
        for (state, origin) in states {
            self.offer(state, origin)?;
        }
        Ok(())
    }

    /// Offers all of a batch, and empties it.
    pub fn offer_all(&mut self, batch: &mut Batch) -> Result<(), Limit> {
        self.offer_each(batch.iter())?;
        batch.clear();
        Ok(())
    }

    /// Expands a few waiting states into `batch`, and prefetches for the successors that `is_ours`.
    #[inline]
    pub fn expand_some(
        &mut self,
        explorer: &mut dyn Explorer,
        batch: &mut Batch,
        is_ours: impl Fn(Hash) -> bool,
    ) -> Result<(), Interruption> {
        if self.visited >= self.scout.due {
            self.dive(explorer)?;
        }
        let level = self.waiting.level();
        let is_large = self.waiting.len() > 4 * BATCH && self.states.len() > CACHED_STATES;
        for _ in 0..if is_large { BATCH } else { 1 } {
            for origin in self.expand_next(explorer, batch)? {
                if is_ours(origin.hash) {
                    self.states.prefetch(origin.hash);
                }
            }
            if batch.origins.len() >= BATCH || self.waiting.level() != level {
                break;
            }
        }
        Ok(())
    }

    /// Appends the initial states to `batch`.
    pub fn start(
        &mut self,
        explorer: &mut dyn Explorer,
        batch: &mut Batch,
    ) -> Result<(), Interruption> {
        self.heed(explorer.initial(&mut batch.states), Node::ROOT)?;
        batch.adopt(Node::ROOT, 0)?;
        Ok(())
    }

    /// Appends the successors of the next waiting state to `batch`, unless that is displaced.
    #[inline]
    pub fn expand_next<'b>(
        &mut self,
        explorer: &mut dyn Explorer,
        batch: &'b mut Batch,
    ) -> Result<&'b [Origin], Interruption> {
        let next = self.waiting.pop().filter(|(stored, _)| self.trail.claim(stored.node));
        let Some((stored, depth)) = next else { return Ok(&[]) };
        self.visited += 1;
        let node = self.node(stored);
        self.heed(explorer.expand(self.states.state(&stored), &mut batch.states), node)?;
        Ok(batch.adopt(node, depth.saturating_add(1))?)
    }

    #[inline]
    fn heed(&mut self, said: Result<(), Halt>, node: Node) -> Result<(), Interruption> {
        match said {
            Ok(()) => {}
            Err(Halt::Noted) => self.noted.push(node),
            Err(Halt::Stop) => return Err(Interruption::Stop(node)),
            Err(Halt::Limit(limit)) => return Err(limit.into()),
        }
        Ok(())
    }
}

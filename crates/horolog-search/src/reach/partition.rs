//! One thread's share of a search: the states whose keys hash to it.

use super::SearchOrder;
use super::batch::{Batch, Offer};
use super::dives::Diver;
use super::trail::{Link, Node, Trail};
use super::waiting::{Urgency, Waiting};
use crate::store::{Antichains, Extent, Hash, Stored};
use crate::{Explorer, Halt, Limit, State, StateSpace, Successors};

/// The successors of the state that was expanded last.
pub(crate) struct Brood {
    states: Successors,
    parent: Node,
    depth: u32,
    /// Whether the space has a dictionary.
    names: bool,
}

impl Brood {
    pub fn new(space: &dyn StateSpace) -> Self {
        let states = Successors::new(space.key_words());
        Self { states, parent: Node::ROOT, depth: 0, names: space.dictionary().is_some() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline(always)]
    pub fn for_each<'s>(&'s self, key_words: usize, mut take: impl FnMut(Offer<'s>)) {
        let (parent, depth) = (self.parent, self.depth);
        let mut link = Link::new(parent, 0);
        for (key, extent, greatest) in self.states.parts(key_words, self.names) {
            take(Offer { hash: Hash::of(key), key, extent, link, depth, greatest });
            link = link.next();
        }
    }
}

/// Evaluates `$body` in code of its own for keys of one word, which most are.
macro_rules! with_key_words {
    ($words:ident = $value:expr => $body:expr) => {
        match $value {
            1 => {
                let $words = 1;
                $body
            }
            $words => $body,
        }
    };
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
    pub diver: Diver<'a>,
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
const BATCH: usize = 64;
/// Going first upsets a breadth-first order that is doing well. A state overtakes only while one
/// in so many has been expanded in vain, and the greatest go first once one in so many has.
const TOLERANCE: u64 = 32;
const EARLY_TOLERANCE: u64 = 1024;

impl<'a> Partition<'a> {
    pub fn new(id: usize, space: &'a dyn StateSpace, order: SearchOrder, dives: bool) -> Self {
        Self {
            id,
            diver: Diver::new(space, id, dives && order == SearchOrder::Auto),
            states: Antichains::new(space),
            trail: Trail::new(),
            waiting: Waiting::new(order, space.key_words()),
            noted: Vec::new(),
            visited: 0,
            wasted: 0,
            has_been_wasteful: false,
        }
    }

    pub fn node(&self, stored: Stored) -> Node {
        Node { trail: self.id, index: stored.node }
    }

    /// A stored state, as an offer to another partition.
    pub fn hand_over<'s>(&'s self, stored: &'s Stored, depth: u32) -> Offer<'s> {
        let (state, link) = (self.states.state(stored), Link::alias(self.node(*stored)));
        let extent = stored.extent.name().map_or(Extent::Words(state.extent), Extent::Named);
        Offer { hash: Hash::of(state.key), key: state.key, extent, link, depth, greatest: false }
    }

    /// Stores a state unless it is covered, and tells whether it covers an expanded one.
    #[inline(always)]
    pub fn store(&mut self, offer: Offer<'_>) -> Result<Option<(Stored, bool)>, Limit> {
        let mut overtakes = false;
        let node = self.trail.next()?;
        let displace = |displaced| overtakes |= self.trail.displace(displaced);
        let stored = self.states.insert((offer.hash, offer.key), offer.extent, node, displace)?;
        let Some(stored) = stored else { return Ok(None) };
        self.trail.push(offer.link);
        Ok(Some((stored, overtakes)))
    }

    /// Stores and queues a state unless it is covered.
    #[inline(always)]
    pub fn offer(&mut self, offer: Offer<'_>) -> Result<(), Limit> {
        if let Some((stored, overtakes)) = self.store(offer)? {
            self.wasted += u64::from(overtakes);
            let wasteful = overtakes && self.wasted * TOLERANCE > self.visited;
            self.has_been_wasteful |= overtakes && self.wasted * EARLY_TOLERANCE > self.visited;
            let urgency = if offer.greatest && self.has_been_wasteful {
                Urgency::Greatest
            } else if wasteful {
                Urgency::Overtakes
            } else {
                Urgency::None
            };
            self.waiting.push(stored, offer.depth, urgency);
        }
        Ok(())
    }

    /// Offers all of a batch, whose keys have been prefetched, and empties it.
    #[inline(never)]
    pub fn offer_all(&mut self, batch: &mut Batch) -> Result<(), Limit> {
        with_key_words!(words = batch.key_words => {
            self.states.prefetch_further(batch.iter(words).map(|offer| (offer.hash, offer.key)));
            for offer in batch.iter(words) {
                self.offer(offer)?;
            }
        });
        batch.clear();
        Ok(())
    }

    /// Expands a few waiting states. Each successor goes to its owner's batch, and is prefetched if
    /// that is batch number `ours`.
    #[inline(never)]
    pub fn expand_some(
        &mut self,
        explorer: &mut dyn Explorer,
        brood: &mut Brood,
        (batches, ours): (&mut [Batch], usize),
    ) -> Result<(), Interruption> {
        if self.visited >= self.diver.due {
            self.dive(explorer)?;
        }
        let level = self.waiting.level();
        let is_large = self.waiting.len() > 2 * BATCH && self.states.len() > CACHED_STATES;
        let mut count = 0;
        for _ in 0..if is_large { BATCH } else { 1 } {
            self.expand_next(explorer, brood)?;
            with_key_words!(words = batches[ours].key_words => {
                brood.for_each(words, #[inline(always)] |offer| {
                    let owner = offer.hash.partition(batches.len());
                    batches[owner].push(offer);
                    if owner == ours {
                        self.states.prefetch(offer.hash);
                    }
                });
            });
            count += brood.len();
            if count >= BATCH || self.waiting.level() != level {
                break;
            }
        }
        Ok(())
    }

    /// Makes `brood`, which is new, the initial states.
    pub fn start(
        &mut self,
        explorer: &mut dyn Explorer,
        brood: &mut Brood,
    ) -> Result<(), Interruption> {
        self.heed(explorer.initial(&mut brood.states), brood)
    }

    /// Makes `brood` the successors of the next waiting state, or none if that is displaced.
    #[inline(always)]
    pub fn expand_next(
        &mut self,
        explorer: &mut dyn Explorer,
        brood: &mut Brood,
    ) -> Result<(), Interruption> {
        brood.states.clear();
        let next = self.waiting.pop().filter(|(stored, _)| self.trail.claim(stored.node));
        let Some((stored, depth)) = next else { return Ok(()) };
        self.visited += 1;
        (brood.parent, brood.depth) = (self.node(stored), depth.saturating_add(1));
        let (state, name) = (self.states.state(&stored), stored.extent.name());
        let is_covered = |State { key, extent }: State<'_>| {
            self.states.cover((Hash::of(key), key), Extent::Words(extent), |_| true).is_some()
        };
        self.heed(explorer.expand_beside(state, name, &mut brood.states, &is_covered), brood)
    }

    #[inline(always)]
    fn heed(&mut self, said: Result<(), Halt>, brood: &Brood) -> Result<(), Interruption> {
        match said {
            Ok(()) => {}
            Err(Halt::Noted) => self.noted.push(brood.parent),
            Err(Halt::Stop) => return Err(Interruption::Stop(brood.parent)),
            Err(Halt::Limit(limit)) => return Err(limit.into()),
        }
        if brood.len() < Link::MAX_SUCCESSORS { Ok(()) } else { Err(Limit::Capacity.into()) }
    }
}

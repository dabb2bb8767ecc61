//! Short depth-first dives beside a breadth-first search.
//!
//! A goal that lies deep in a wide space is often all around down there: a dive finds it at once,
//! where breadth-first order would fill the memory first. Dives keep nothing, and take a fixed
//! small share of the work, so a search that has to be complete hardly feels them.

use super::SearchOrder;
use super::batch::Batch;
use super::partition::{Brood, Interruption, Partition};
use super::trail::{Link, Node, Trail};
use crate::{Explorer, Limit, StateSpace};

/// A search that is smaller than this makes no dive, so its runs are as short as can be.
const FIRST_DIVE: u64 = 8192;
/// The states visited for each one in a dive. A step of a dive costs several times more, as it is
/// seldom like a recent one.
const SHARE: u64 = 64;
/// A dive stores no more states than it may visit, or than this if that is more.
const ROOM: u64 = 100_000;

/// Decides when a partition dives.
pub(crate) struct Diver<'a> {
    space: &'a dyn StateSpace,
    rng: fastrand::Rng,
    /// How many states the partition had visited at the last dive, and will have at the next.
    last: u64,
    pub due: u64,
}

impl<'a> Diver<'a> {
    pub fn new(space: &'a dyn StateSpace, seed: usize, wanted: bool) -> Self {
        let due = if wanted { FIRST_DIVE } else { u64::MAX };
        Self { space, rng: fastrand::Rng::with_seed(seed as u64), last: 0, due }
    }
}

impl Partition<'_> {
    /// Dives from the initial states, taking successors in a random order. What the explorer notes
    /// or stops at becomes a node of this partition.
    #[cold]
    pub(super) fn dive(&mut self, explorer: &mut dyn Explorer) -> Result<(), Interruption> {
        let Diver { space, rng, last, due } = &mut self.diver;
        let effort = (self.visited - *last) / SHARE;
        (*last, *due) = (self.visited, self.visited + self.visited / 2);
        let mut dive = Partition::new(0, *space, SearchOrder::DepthFirst, false);
        let mut brood = Brood::new(*space);
        let mut batch = Batch::new(space.key_words());
        let mut result = dive.start(explorer, &mut brood);
        while result.is_ok() && dive.visited < effort && dive.states.len() < effort.max(ROOM) {
            let mut offers = Vec::with_capacity(brood.len());
            brood.for_each(batch.key_words, |offer| offers.push(offer));
            rng.shuffle(&mut offers);
            offers.into_iter().for_each(|offer| batch.push(offer));
            dive.offer_all(&mut batch)?;

            if dive.waiting.len() == 0 {
                break;
            }
            result = dive.expand_next(explorer, &mut brood);
        }
        for &node in &dive.noted {
            let node = self.graft(&dive.trail, node)?;
            self.noted.push(node);
        }
        match result {
            Err(Interruption::Stop(node)) => {
                Err(Interruption::Stop(self.graft(&dive.trail, node)?))
            }
            other => other,
        }
    }

    /// Copies the way to a node of another trail into ours.
    fn graft(&mut self, other: &Trail, node: Node) -> Result<Node, Limit> {
        Trail::path(&[other], node).into_iter().try_fold(Node::ROOT, |parent, successor| {
            let index = self.trail.next()?;
            self.trail.push(Link::new(parent, successor as usize));
            Ok(Node { trail: self.id, index })
        })
    }
}

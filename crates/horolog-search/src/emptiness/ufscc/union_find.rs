//! Partial strongly connected components that threads share: a concurrent union-find forest.
//!
//! Finding a root takes no lock. Everything else about a set is changed under the lock of its
//! root, and is kept apart from the parents, which every look-up reads.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::Backoff;

use crate::Colours;
use crate::store::{Extras, SharedId, SharedStates};

/// The most threads that can share the sets.
pub(super) const MAX_WORKERS: usize = 31;

/// In place of a parent: a root that no worker has come to, a dead one, and any other.
const UNCLAIMED: u64 = 0;
const DEAD_ROOT: u64 = 1;
const LIVE_ROOT: u64 = SharedId::END as u64;
const LOCKED: u64 = 1 << MAX_WORKERS;
/// How many finished states a helper unlinks before it lets go of the lock.
const BITE: usize = 16;

/// What is kept about a state.
#[derive(Clone, Copy)]
struct Member<'s> {
    id: SharedId,
    /// In a root, [`Locked::open`] above [`LOCKED`] above [`Locked::workers`].
    guard: &'s AtomicU64,
    /// In a root, those of the edges inside its set.
    colours: &'s AtomicU64,
    /// Its rank, above the next state on its set's ring XOR this one. The ring has the root and
    /// every state that is not finished.
    link: &'s AtomicU64,
    /// Whether some worker has dealt with all its edges.
    finished: &'s AtomicU64,
}

impl Member<'_> {
    fn next(self) -> SharedId {
        SharedId(self.link.load(Relaxed) as u32 ^ self.id.0)
    }

    fn rank(self) -> u64 {
        self.link.load(Relaxed) >> 32
    }

    fn relink(self, next: SharedId, rank: u64) {
        self.link.store(rank << 32 | u64::from(next.0 ^ self.id.0), Relaxed);
    }
}

/// A set under its lock. Dropping it writes the changes.
struct Locked<'s> {
    root: Member<'s>,
    /// The workers that have it on their stacks, one bit each.
    workers: u32,
    /// How many entries of those stacks still have edges to deal with.
    open: u32,
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        self.root.guard.store(u64::from(self.open) << 32 | u64::from(self.workers), Release);
    }
}

/// Where a state is, or lately was.
pub(super) enum Glance {
    Dead,
    Unclaimed,
    /// In the set of this state.
    In(SharedId),
}

/// What a worker finds when it comes to a state.
pub(super) enum Claim {
    Dead,
    /// The set is on its stack, so there is a cycle.
    Again,
    /// The set is new to it, and has one more open entry.
    First,
}

/// What is left to do in a set for a worker that has no edges of its own there.
pub(super) enum Help {
    Dead,
    /// To expand this state, as one more open entry.
    With(SharedId),
    AskAgain,
}

pub(super) struct Sets<'a> {
    pub states: SharedStates<'a>,
}

impl Sets<'_> {
    #[inline]
    fn member(&self, id: SharedId) -> Member<'_> {
        let [guard, colours, link, finished]: &Extras = self.states.extras(id);
        Member { id, guard, colours, link, finished }
    }

    /// The root of a state's set, or `Err` with it if the set is dead.
    #[inline]
    pub fn find(&self, id: SharedId) -> Result<SharedId, SharedId> {
        let (mut at, mut word, mut child) = (id, self.states.word(id), None::<&AtomicU64>);
        loop {
            match word.load(Acquire) {
                UNCLAIMED | LIVE_ROOT => return Ok(at),
                DEAD_ROOT => return Err(at),
                parent => {
                    // Any ancestor will do as a parent, so it does not matter who writes last.
                    if let Some(child) = child.replace(word) {
                        child.store(parent, Release);
                    }
                    at = SharedId(parent as u32);
                    word = self.states.word(at);
                }
            }
        }
    }

    /// Like [`find`](Self::find), but content with the `likely` state as a parent.
    #[inline]
    pub fn glance(&self, id: SharedId, likely: Option<SharedId>) -> Glance {
        match (self.states.word(id).load(Acquire), likely) {
            (parent, Some(likely)) if parent == likely.0.into() => Glance::In(likely),
            (UNCLAIMED, _) => Glance::Unclaimed,
            _ => self.find(id).map_or(Glance::Dead, Glance::In),
        }
    }

    /// The root of a state's set, dead or alive.
    #[inline]
    pub fn root(&self, id: SharedId) -> SharedId {
        self.find(id).unwrap_or_else(|dead| dead)
    }

    /// Whether two states are in one set, as of some moment during the call.
    #[inline]
    pub fn same(&self, a: SharedId, b: SharedId) -> bool {
        loop {
            let root = self.root(a);
            if root == self.root(b) {
                return true;
            } else if root == self.root(root) {
                return false;
            }
        }
    }

    /// Locks a state that was a live root, unless it is no more.
    #[inline]
    fn hold(&self, id: SharedId) -> Option<Locked<'_>> {
        let (root, backoff) = (self.member(id), Backoff::new());
        while root.guard.fetch_or(LOCKED, Acquire) & LOCKED != 0 {
            backoff.snooze();
        }
        let guard = root.guard.load(Relaxed) & !LOCKED;
        let locked = Locked { root, workers: guard as u32, open: (guard >> 32) as u32 };
        matches!(self.states.word(id).load(Acquire), UNCLAIMED | LIVE_ROOT).then_some(locked)
    }

    /// Locks a state's set, unless that is dead.
    #[inline]
    fn lock(&self, id: SharedId) -> Option<Locked<'_>> {
        loop {
            if let Some(locked) = self.hold(self.find(id).ok()?) {
                return Some(locked);
            }
        }
    }

    /// Whether the worker with this bit has surely had this recent root's set on its stack. It
    /// still has, unless the set is dead.
    #[inline]
    pub fn is_with(&self, root: SharedId, worker: u32) -> bool {
        self.member(root).guard.load(Acquire) as u32 & worker != 0
    }

    #[inline]
    pub fn is_finished(&self, id: SharedId) -> bool {
        self.member(id).finished.load(Acquire) != 0
    }

    #[inline]
    pub fn finish(&self, id: SharedId) {
        self.member(id).finished.store(1, Release);
    }

    #[inline]
    pub fn claim(&self, id: SharedId, worker: u32) -> Claim {
        let Some(mut set) = self.lock(id) else { return Claim::Dead };
        if set.workers & worker != 0 {
            return Claim::Again;
        }
        set.workers |= worker;
        set.open += 1;
        self.states.word(set.root.id).store(LIVE_ROOT, Release);
        Claim::First
    }

    /// Unites two sets that lie on one cycle, adds colours, and closes so many entries. Gives the
    /// root and all the colours, unless one of the sets is dead.
    #[inline]
    pub fn unite(
        &self,
        [a, b]: [SharedId; 2],
        mut colours: Colours,
        closed: u32,
    ) -> Option<(SharedId, Colours)> {
        loop {
            let (a, b) = (self.find(a).ok()?, self.find(b).ok()?);
            // In the order of their names, against deadlock. Large sets tend to have early names,
            // and are held for the shortest time.
            let Some(mut set) = self.hold(a.max(b)) else { continue };
            if a != b {
                let Some(mut other) = self.hold(a.min(b)) else { continue };
                if set.root.rank() <= other.root.rank() {
                    std::mem::swap(&mut set, &mut other);
                }
                let (root, child) = (set.root, other.root);
                let after_root = root.next();
                root.relink(child.next(), root.rank().max(child.rank() + 1));
                child.relink(after_root, 0);
                set.workers |= other.workers;
                set.open += other.open;
                colours |= child.colours.load(Relaxed);
                self.states.word(child.id).store(root.id.0.into(), Release);
            }
            set.open -= closed;
            colours |= set.root.colours.load(Relaxed);
            set.root.colours.store(colours, Relaxed);
            return Some((set.root.id, colours));
        }
    }

    /// Closes so many entries of a set. It is dead once no entry is open or all its states are
    /// finished: the first is cheap to see, and the second does not wait for other workers.
    pub fn help(&self, id: SharedId, closed: u32) -> Help {
        let Some(mut set) = self.lock(id) else { return Help::Dead };
        let root = set.root;
        set.open -= closed;
        if set.open > 0 {
            let ring = std::iter::successors(Some(root.next()), |&at| Some(self.member(at).next()));
            let stop = |&(steps, at): &_| at == root.id || steps == BITE || !self.is_finished(at);
            let (_, first) = ring.enumerate().find(stop).expect("a ring has no end");
            root.relink(first, root.rank());
            if !self.is_finished(first) {
                set.open += 1;
                return Help::With(first);
            } else if first != root.id {
                return Help::AskAgain;
            }
        }
        self.states.word(root.id).store(DEAD_ROOT, Release);
        Help::Dead
    }
}

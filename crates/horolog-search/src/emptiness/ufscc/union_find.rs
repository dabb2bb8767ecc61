//! Partial strongly connected components that threads share: a concurrent union-find forest.
//!
//! Finding a root takes no lock. Everything else about a set is changed under the lock of its
//! root, and is kept apart from the parents, which every look-up reads.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};

use parking_lot::{Mutex, MutexGuard};

use crate::Colours;
use crate::store::{SharedId, SharedStates};

/// The most threads that can share the sets.
pub(super) const MAX_WORKERS: usize = u32::BITS as usize;

/// In place of a parent: a root that no worker has come to, one that some have, and a dead one.
const UNCLAIMED: u32 = 0;
const LIVE_ROOT: u32 = SharedId::END;
const DEAD_ROOT: u32 = 1;
/// How many finished states a helper unlinks before it lets go of the lock.
const BITE: usize = 64;

#[derive(Default)]
pub(super) struct Member {
    lock: Mutex<()>,
    /// Whether some worker has dealt with all its edges.
    finished: AtomicBool,
    /// The next state on the set's ring, XOR this one. The ring has the root and every state that
    /// is not finished.
    next: AtomicU32,
    // The rest is about the set, and counts only in its root.
    rank: AtomicU8,
    /// The workers that have it on their stacks.
    workers: AtomicU32,
    /// How many entries of those stacks still have edges to deal with.
    open: AtomicU32,
    colours: AtomicU64,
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
    pub states: SharedStates<'a, Member>,
}

struct Locked<'s> {
    id: SharedId,
    set: &'s Member,
    _guard: MutexGuard<'s, ()>,
}

impl Sets<'_> {
    /// The root of a state's set, or `Err` with it if the set is dead.
    #[inline]
    pub fn find(&self, id: SharedId) -> Result<SharedId, SharedId> {
        let (mut at, mut word, mut child) = (id, self.states.word(id), None::<&AtomicU32>);
        loop {
            match word.load(Acquire) {
                UNCLAIMED | LIVE_ROOT => return Ok(at),
                DEAD_ROOT => return Err(at),
                parent => {
                    // Any ancestor will do as a parent, so it does not matter who writes last.
                    if let Some(child) = child.replace(word) {
                        child.store(parent, Release);
                    }
                    (at, word) = (SharedId(parent), self.states.word(SharedId(parent)));
                }
            }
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
        let set = self.states.extra(id);
        let locked = Locked { id, set, _guard: set.lock.lock() };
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

    fn next(&self, id: SharedId) -> SharedId {
        SharedId(self.states.extra(id).next.load(Relaxed) ^ id.0)
    }

    /// Whether the worker with this bit surely has the set of this recent root on its stack.
    #[inline]
    pub fn is_with(&self, root: SharedId, worker: u32) -> bool {
        self.states.word(root).load(Acquire) == LIVE_ROOT
            && self.states.extra(root).workers.load(Acquire) & worker != 0
    }

    #[inline]
    pub fn is_finished(&self, id: SharedId) -> bool {
        self.states.extra(id).finished.load(Acquire)
    }

    #[inline]
    pub fn finish(&self, id: SharedId) {
        self.states.extra(id).finished.store(true, Release);
    }

    #[inline]
    pub fn claim(&self, id: SharedId, worker: u32) -> Claim {
        let Some(Locked { id, set, _guard }) = self.lock(id) else { return Claim::Dead };
        let workers = set.workers.load(Relaxed);
        if workers & worker != 0 {
            return Claim::Again;
        }
        set.workers.store(workers | worker, Release);
        self.states.word(id).store(LIVE_ROOT, Release);
        set.add(1, 0);
        Claim::First
    }

    /// Unites two sets that lie on one cycle, adds colours, and closes so many entries. Gives the
    /// root and all the colours, unless one of the sets is dead.
    #[inline]
    pub fn unite(
        &self,
        [a, b]: [SharedId; 2],
        colours: Colours,
        closed: i32,
    ) -> Option<(SharedId, Colours)> {
        loop {
            let (a, b) = (self.find(a).ok()?, self.find(b).ok()?);
            // In the order of their names, against deadlock.
            let Some(mut root) = self.hold(a.min(b)) else { continue };
            if a != b {
                let Some(mut child) = self.hold(a.max(b)) else { continue };
                let ranks = [&root, &child].map(|locked| locked.set.rank.load(Relaxed));
                if ranks[0] < ranks[1] {
                    std::mem::swap(&mut root, &mut child);
                } else if ranks[0] == ranks[1] {
                    root.set.rank.store(ranks[0] + 1, Relaxed);
                }
                let (ours, theirs) = (root.set, child.set);
                let rings = [&root, &child].map(|at| at.set.next.load(Relaxed) ^ at.id.0);
                ours.next.store(rings[1] ^ root.id.0, Relaxed);
                theirs.next.store(rings[0] ^ child.id.0, Relaxed);
                ours.add(theirs.open.load(Relaxed) as i32, theirs.colours.load(Relaxed));
                self.states.word(child.id).store(root.id.0, Release);
                // After the parent, so that a worker who sees its bit also sees why.
                let workers = ours.workers.load(Relaxed) | theirs.workers.load(Relaxed);
                ours.workers.store(workers, Release);
            }
            return Some((root.id, root.set.add(-closed, colours)));
        }
    }

    /// Closes so many entries of a set. It is dead once no entry is open or all its states are
    /// finished: the first is cheap to see, and the second does not wait for other workers.
    pub fn help(&self, id: SharedId, closed: i32) -> Help {
        let Some(Locked { id: root, set, _guard }) = self.lock(id) else { return Help::Dead };
        set.add(-closed, 0);
        if set.open.load(Relaxed) > 0 {
            let ring = std::iter::successors(Some(self.next(root)), |&at| Some(self.next(at)));
            let mut ring = ring.enumerate();
            let stop = |&(steps, at): &_| at == root || steps == BITE || !self.is_finished(at);
            let (_, first) = ring.find(stop).expect("a ring has no end");
            set.next.store(first.0 ^ root.0, Relaxed);
            if !self.is_finished(first) {
                set.add(1, 0);
                return Help::With(first);
            } else if first != root {
                return Help::AskAgain;
            }
        }
        self.states.word(root).store(DEAD_ROOT, Release);
        Help::Dead
    }
}

impl Member {
    /// Adds open entries and colours to a locked set, and gives all its colours.
    #[inline]
    fn add(&self, open: i32, colours: Colours) -> Colours {
        self.open.store(self.open.load(Relaxed).wrapping_add_signed(open), Relaxed);
        let colours = colours | self.colours.load(Relaxed);
        self.colours.store(colours, Relaxed);
        colours
    }
}

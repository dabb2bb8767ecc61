//! Reachability on several threads, each of which owns the states whose keys hash to it.
//!
//! No table is shared and none is locked: a successor that belongs elsewhere travels there in a
//! batch. Threads do not meet after each level. One that gets well ahead of the slowest waits,
//! since what it expands early is likely to be covered later.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use super::batch::Batch;
use super::partition::{Brood, Interruption, Partition};
use super::{MAX_THREADS, ReachOptions};
use crate::budget::REPORT_EVERY;
use crate::store::Antichains;
use crate::threads::join;
use crate::{Budget, Limit, StateSpace};

/// The successors in a full batch for another thread.
const PARCEL: usize = 256;
/// The levels that a thread may be ahead of the slowest.
const LEAD: u32 = 1;
/// How often a thread without work looks for some before it sleeps.
const PATIENCE: u32 = 200;
/// The longest that a thread sleeps before it looks whether the search has ended.
const NAP: Duration = Duration::from_micros(200);
/// The level of a thread that holds nobody back.
const IDLE: u32 = u32::MAX;

/// What the others know of a thread, on a cache line of its own.
#[repr(align(128))]
struct Door {
    inbox: Sender<Batch>,
    level: AtomicU32,
}

struct Shared<'a> {
    space: &'a dyn StateSpace,
    budget: &'a Budget,
    doors: Vec<Door>,
    /// Threads at work plus batches on their way. The search is complete when it reaches 0.
    unfinished: AtomicUsize,
    end: OnceLock<Result<(), Interruption>>,
}

/// Spreads the states of `first` over one partition for each thread, and finishes the search.
pub(super) fn take_over<'a>(
    mut first: Partition<'a>,
    space: &'a dyn StateSpace,
    options: &ReachOptions,
    budget: &Budget,
) -> (Vec<Partition<'a>>, Result<(), Interruption>) {
    let threads = options.threads.min(MAX_THREADS);
    let mut partitions: Vec<_> =
        (1..=threads).map(|id| Partition::new(id, space, options.order, options.dives)).collect();
    if let Err(limit) = spread(&mut first, &mut partitions) {
        return (vec![first], Err(limit.into()));
    }
    first.states = Antichains::new(space);

    let (doors, inboxes): (_, Vec<_>) = (0..threads)
        .map(|_| channel())
        .map(|(inbox, receiver)| (Door { inbox, level: AtomicU32::new(0) }, receiver))
        .unzip();
    let shared = Shared { space, budget, doors, unfinished: threads.into(), end: OnceLock::new() };
    let mut done = vec![first];
    thread::scope(|scope| {
        let shared = &shared;
        let workers: Vec<_> = (partitions.into_iter().zip(inboxes).enumerate())
            .map(|(index, (partition, inbox))| {
                crate::spawn(scope, move || Worker::new(shared, index, partition, inbox).run())
            })
            .collect();
        done.extend(workers.into_iter().map(join));
    });
    (done, shared.end.into_inner().expect("workers leave only once the end is set"))
}

fn spread(first: &mut Partition<'_>, partitions: &mut [Partition<'_>]) -> Result<(), Limit> {
    let threads = partitions.len();
    partitions
        .iter_mut()
        .for_each(|partition| partition.has_been_wasteful = first.has_been_wasteful);
    while let Some((stored, depth)) = first.waiting.pop() {
        if first.trail.claim(stored.node) {
            let offer = first.hand_over(&stored, depth);
            partitions[offer.hash.partition(threads)].offer(offer)?;
        }
    }
    // What is not there yet is expanded.
    for stored in first.states.iter() {
        let offer = first.hand_over(&stored, 0);
        let partition = &mut partitions[offer.hash.partition(threads)];
        if let Some((copy, _)) = partition.store(offer)? {
            partition.trail.claim(copy.node);
        }
    }
    Ok(())
}

/// Ends the search if its thread panics, so that the others do not wait for it for ever.
struct Alarm<'a>(&'a OnceLock<Result<(), Interruption>>);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.get_or_init(|| Err(Limit::Abandoned.into()));
    }
}

struct Worker<'s, 'a> {
    shared: &'s Shared<'s>,
    index: usize,
    partition: Partition<'a>,
    inbox: Receiver<Batch>,
    /// One for each thread, this one included.
    outboxes: Vec<Batch>,
    spare: Vec<Batch>,
    /// The highest level that it may expand without looking at the others again.
    cleared: u32,
}

impl<'s, 'a> Worker<'s, 'a> {
    fn new(
        shared: &'s Shared<'s>,
        index: usize,
        partition: Partition<'a>,
        inbox: Receiver<Batch>,
    ) -> Self {
        let outboxes = shared.doors.iter().map(|_| Batch::new(shared.space.key_words())).collect();
        Self { shared, index, partition, inbox, outboxes, spare: Vec::new(), cleared: 0 }
    }

    fn run(mut self) -> Partition<'a> {
        let _alarm = Alarm(&self.shared.end);
        if let Err(interruption) = self.work()
            && self.shared.end.set(Err(interruption)).is_err()
            && let Interruption::Stop(node) = interruption
        {
            self.partition.noted.push(node);
        }
        self.shared.budget.add_visited(self.partition.visited % REPORT_EVERY);
        self.partition
    }

    fn work(&mut self) -> Result<(), Interruption> {
        let mut explorer = self.shared.space.explorer();
        let mut brood = Brood::new(self.shared.space);
        let (mut reported, mut level, mut patience) = (0, None, PATIENCE);
        while self.shared.end.get().is_none() {
            self.shared.budget.check()?;
            while let Ok(parcel) = self.inbox.try_recv() {
                self.shared.unfinished.fetch_sub(1, AcqRel);
                self.accept(parcel)?;
            }
            if self.partition.waiting.len() == 0 {
                self.rest()?;
                continue;
            }
            if let Some(next) = self.partition.waiting.level() {
                if level.replace(next) != Some(next) {
                    self.send_where(|_, _| true);
                    self.publish();
                }
                if !self.may_expand(next) {
                    self.send_where(|_, _| true);
                    if let Some(parcel) = self.await_mail(&mut patience) {
                        self.shared.unfinished.fetch_sub(1, AcqRel);
                        self.accept(parcel)?;
                    }
                    continue;
                }
            }
            patience = PATIENCE;
            self.partition.expand_some(
                &mut *explorer,
                &mut brood,
                (&mut self.outboxes, self.index),
            )?;
            self.partition.offer_all(&mut self.outboxes[self.index])?;
            self.send_where(|outbox, _| outbox.len() >= PARCEL);
            if self.partition.visited >= reported + REPORT_EVERY {
                self.shared.budget.add_visited(REPORT_EVERY);
                reported += REPORT_EVERY;
                self.send_where(|_, door| door.level.load(Relaxed) == IDLE);
            }
        }
        Ok(())
    }

    fn publish(&self) {
        let level = self.partition.waiting.level().unwrap_or(IDLE);
        let door = &self.shared.doors[self.index];
        if door.level.load(Relaxed) != level {
            door.level.store(level, Relaxed);
        }
    }

    fn may_expand(&mut self, level: u32) -> bool {
        if level > self.cleared {
            self.publish();
            let levels = self.shared.doors.iter().map(|door| door.level.load(Relaxed));
            self.cleared = levels.fold(level, u32::min).saturating_add(LEAD);
        }
        level <= self.cleared
    }

    fn send(&mut self, owner: usize) {
        let empty = self.spare.pop().unwrap_or_else(|| Batch::new(self.shared.space.key_words()));
        let parcel = std::mem::replace(&mut self.outboxes[owner], empty);
        let door = &self.shared.doors[owner];
        // A sleeping thread holds the others back from the moment it has mail.
        if door.level.load(Relaxed) == IDLE {
            door.level.fetch_min(
                parcel.iter(parcel.key_words).next().map_or(IDLE, |offer| offer.depth),
                Relaxed,
            );
        }
        self.shared.unfinished.fetch_add(1, AcqRel);
        // This fails only if the owner has left, and then the search has ended.
        let _ = door.inbox.send(parcel);
    }

    fn send_where(&mut self, wanted: impl Fn(&Batch, &Door) -> bool) {
        for owner in 0..self.outboxes.len() {
            let outbox = &self.outboxes[owner];
            if outbox.len() > 0 && wanted(outbox, &self.shared.doors[owner]) {
                self.send(owner);
            }
        }
    }

    fn accept(&mut self, mut parcel: Batch) -> Result<(), Limit> {
        parcel.iter(parcel.key_words).for_each(|offer| self.partition.states.prefetch(offer.hash));
        self.partition.offer_all(&mut parcel)?;
        if self.spare.len() < 16 {
            self.spare.push(parcel);
        }
        self.publish();
        Ok(())
    }

    /// Gives the core away for a moment, and once `patience` is used up, for a nap.
    fn await_mail(&self, patience: &mut u32) -> Option<Batch> {
        if *patience == 0 {
            return self.inbox.recv_timeout(NAP).ok();
        }
        *patience -= 1;
        thread::yield_now();
        self.inbox.try_recv().ok()
    }

    /// Waits without work, until mail comes or the search ends.
    fn rest(&mut self) -> Result<(), Limit> {
        self.send_where(|_, _| true);
        self.publish();
        if self.shared.unfinished.fetch_sub(1, AcqRel) == 1 {
            self.shared.end.get_or_init(|| Ok(()));
        }
        let mut patience = PATIENCE;
        while self.shared.end.get().is_none() {
            // The parcel's share of `unfinished` becomes this thread's.
            if let Some(parcel) = self.await_mail(&mut patience) {
                return self.accept(parcel);
            }
        }
        Ok(())
    }
}

//! What all threads of a search know of steps and zones: a name for each, and a table of results.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use horolog_search::{Atomics, Dictionary, Name};

/// Names all that a step does to a zone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Effect(pub u32);

impl Effect {
    pub const BITS: u32 = u64::BITS - Name::BITS - ANSWER_BITS;
}

/// What comes of an effect: a context, and whether its profile is the greatest, or nothing.
pub(super) type Answer = Option<(Name, bool)>;

const ANSWER_BITS: u32 = Name::BITS + 1;

/// The part of the memo that threads share.
#[derive(Default)]
pub(crate) struct Knowledge {
    /// Profiles, each under the name of its clocks' entries.
    pub contexts: Arc<Dictionary>,
    /// The entries of the active clocks, in order.
    pub(super) frames: Dictionary,
    pub(super) effects: Dictionary,
    /// The largest table so far.
    answers: Mutex<Table>,
}

/// One thread's view of the answers, which is out of date once the table has grown.
///
/// Each slot holds a context, an effect and their answer, or 0. An answer may get lost while the
/// table grows; it is then computed again.
#[derive(Clone)]
pub(super) struct Table {
    slots: Arc<Atomics>,
    used: Arc<AtomicUsize>,
}

impl Default for Table {
    fn default() -> Self {
        Self::with_slots(256).expect("so little memory is there")
    }
}

#[inline(always)]
fn question(context: Name, effect: Effect) -> u64 {
    u64::from(context.number()) << Effect::BITS | u64::from(effect.0)
}

#[inline(always)]
fn home(question: u64) -> usize {
    (question.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 36) as usize
}

/// The slots of a table.
pub(super) struct View<'t>(&'t [AtomicU64]);

impl<'t> View<'t> {
    /// The slot that holds the question, or else the free one where it belongs, and its content.
    #[inline(always)]
    fn probe(&self, question: u64) -> (&'t AtomicU64, u64) {
        let mut at = home(question);
        loop {
            let slot = &self.0[at & (self.0.len() - 1)];
            let content = slot.load(Acquire);
            if content >> ANSWER_BITS == question || content == 0 {
                return (slot, content);
            }
            at += 1;
        }
    }

    /// Starts to load what [`get`](Self::get) will need.
    #[inline(always)]
    pub fn prefetch(&self, context: Name, effect: Effect) {
        prefetch_index::prefetch_index(
            self.0,
            home(question(context, effect)) & (self.0.len() - 1),
        );
    }

    #[inline(always)]
    pub fn get(&self, context: Name, effect: Effect) -> Option<Answer> {
        let (_, content) = self.probe(question(context, effect));
        let name = Name::from_number(content as u32 % (1 << Name::BITS));
        (content != 0).then_some(name.map(|name| (name, content >> Name::BITS & 1 == 1)))
    }
}

impl Table {
    fn with_slots(slots: usize) -> Option<Self> {
        Some(Self { slots: Atomics::zeroed(slots).ok()?.into(), used: Arc::default() })
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View(&self.slots)
    }

    /// Writes a slot's content, unless the table is too full.
    fn put(&self, content: u64) -> bool {
        if 2 * self.used.fetch_add(1, Relaxed) >= self.slots.len() {
            return false;
        }
        let (slot, _) = self.view().probe(content >> ANSWER_BITS);
        // If the slot is taken, another thread has found the same or was quicker with another.
        let _ = slot.compare_exchange(0, content, AcqRel, Relaxed);
        true
    }
}

impl Knowledge {
    pub(super) fn table(&self) -> Table {
        self.answers.lock().expect("no panic while locked").clone()
    }

    /// Adds an answer, unless the table would need more than `room` bytes.
    pub(super) fn learn(
        &self,
        table: &mut Table,
        (context, effect): (Name, Effect),
        answer: Answer,
        room: usize,
    ) {
        let answer = answer.map_or(0, |(name, greatest)| {
            u64::from(greatest) << Name::BITS | u64::from(name.number())
        });
        let content = question(context, effect) << ANSWER_BITS | answer;
        if table.put(content) {
            return;
        }
        let mut largest = self.answers.lock().expect("no panic while locked");
        let slots = table.slots.len();
        if largest.slots.len() == slots
            && 2 * size_of_val(&**table.slots) <= room
            && let Some(larger) = Table::with_slots(slots * if slots < 1 << 18 { 4 } else { 2 })
        {
            *largest = larger;
            let contents = table.slots.iter().map(|slot| slot.load(Acquire));
            contents.filter(|&content| content != 0).for_each(|content| _ = largest.put(content));
        }
        table.clone_from(&largest);
        table.put(content);
    }
}

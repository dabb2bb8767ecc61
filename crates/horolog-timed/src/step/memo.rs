//! Remembering what steps do to zones.
//!
//! In local clock numbers, very many states have the same zone under the same bounds, and very
//! many steps do the same to it. Fischer's protocol has a million states for every few thousand
//! such *contexts*. Where a model shares little, the memo notices and stays closed.

use foldhash::HashMap;
use horolog_search::{Budget, Dictionary, Name, Successors};
use horolog_zone::Constraint;

use super::Timing;
use super::answers::{Answer, Effect, Knowledge, Table, View};
use super::shape::{ABSENT, Shape};
use crate::schedule::ClockWrite;

/// The contexts may take this many bytes, and so many more for each state that was visited. The
/// answers may take as much again.
const ROOM: usize = 32 << 20;
const ROOM_PER_STATE: usize = 8;
/// The bytes of all frames, and of all effects. That keeps an effect's number within its bits.
const SPELLING_ROOM: usize = 16 << 20;
/// The look-ups between two judgements of the memo.
const WINDOW: u32 = 2048;
/// A miss costs about a third of what a hit saves.
const ENOUGH_HITS: u32 = WINDOW / 4;
/// The most states for which the memo stays closed before it is tried again.
const LONGEST_PAUSE: u32 = 1 << 16;
const MAX_SHORTCUTS: usize = 1 << 17;

/// What decides the effect of a step: a number, never 0, for all that it does in global clocks, and
/// the places of those clocks among the active ones.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tag {
    pub step: u32,
    pub places: u64,
}

impl Tag {
    /// Its place among so many slots, a power of two.
    #[inline(always)]
    fn slot(self, slots: usize) -> usize {
        let mixed =
            self.places.wrapping_add(u64::from(self.step).wrapping_mul(0xA409_3822_299F_31D1));
        ((mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 44) as usize
            & slots.wrapping_sub(1)
    }
}

/// One thread's copy of the part of a dictionary that it uses, which it can read without a lock.
#[derive(Default)]
struct Glossary(HashMap<Box<[u64]>, Name>);

impl Glossary {
    #[inline]
    fn name(&mut self, dictionary: &Dictionary, words: &[u64]) -> Option<Name> {
        if let Some(&name) = self.0.get(words) {
            return Some(name);
        }
        let name = dictionary.name(0, words, SPELLING_ROOM)?;
        self.0.insert(words.into(), name);
        Some(name)
    }
}

pub(super) struct Memo<'a> {
    knowledge: &'a Knowledge,
    budget: &'a Budget,
    table: Table,
    frames: Glossary,
    effects: Glossary,
    /// The loaded state's context, if the memo is open.
    context: Option<Name>,
    /// The effects of tags, each in the slot that it hashes to.
    shortcuts: Vec<(Tag, Effect)>,
    /// How many have been written since their table last grew.
    written: usize,
    words: Vec<u64>,
    look_ups: u32,
    hits: u32,
    /// The states still to skip, and the length of the latest pause.
    skip: u32,
    pause: u32,
}

/// The memo in one context.
pub(super) struct Reader<'m> {
    context: Name,
    shortcuts: &'m [(Tag, Effect)],
    answers: View<'m>,
}

impl Reader<'_> {
    /// The effect of a tag that was asked about lately. Its answer starts to load.
    #[inline(always)]
    pub fn shortcut(&self, tag: Tag) -> Option<Effect> {
        let &(known, effect) = self.shortcuts.get(tag.slot(self.shortcuts.len()))?;
        self.answers.prefetch(self.context, effect);
        (known == tag).then_some(effect)
    }

    /// What is known to come of an effect.
    #[inline(always)]
    pub fn recall(&self, effect: Effect) -> Option<Answer> {
        self.answers.get(self.context, effect)
    }
}

/// A constraint in one word. Clock numbers have 11 bits, and constants 41 with their sign.
#[inline]
pub(super) fn spell(left: u16, right: u16, atom: Constraint) -> u64 {
    let bound = atom.bound.constant() << 1 | i64::from(atom.bound.is_strict());
    (bound as u64) << 22 | u64::from(left) << 11 | u64::from(right)
}

impl<'a> Memo<'a> {
    pub fn new(knowledge: &'a Knowledge, budget: &'a Budget) -> Self {
        Self {
            knowledge,
            budget,
            table: knowledge.table(),
            frames: Glossary::default(),
            effects: Glossary::default(),
            context: None,
            shortcuts: vec![(Tag::default(), Effect(0)); 64],
            written: 0,
            words: Vec::new(),
            look_ups: 0,
            hits: 0,
            skip: 0,
            pause: 0,
        }
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.context.is_some()
    }

    /// The loaded state's profile, if the memo is open.
    #[inline]
    pub fn profile(&self) -> Option<&'a [u64]> {
        self.context.map(|name| self.knowledge.contexts.get(name))
    }

    /// Remembers nothing until the next state is loaded.
    pub fn close(&mut self) {
        self.context = None;
    }

    /// Turns to the context of a state, whose name may be known.
    #[inline(always)]
    pub fn load(&mut self, shape: &Shape, profile: &[u64], name: Option<Name>) {
        if self.look_ups >= WINDOW {
            self.judge();
        }
        if self.skip > 0 {
            self.skip -= 1;
            return self.close();
        }
        let mut look_up = || self.frame_of(shape).and_then(|frame| self.name(frame, profile));
        debug_assert!(name.is_none() || name == look_up(), "the name is stale");
        self.context = name.or_else(look_up);
    }

    fn room(&self) -> usize {
        ROOM + ROOM_PER_STATE * self.budget.visited() as usize
    }

    /// The number of the loaded state's frame, if the memo is open.
    #[inline]
    pub fn frame(&self) -> Option<u32> {
        self.context.map(|name| self.knowledge.contexts.heading(name))
    }

    /// The number of the present shape's frame.
    #[inline(never)]
    pub fn frame_of(&mut self, shape: &Shape) -> Option<u32> {
        self.words.clear();
        shape.spell(&mut self.words);
        let name = self.frames.name(&self.knowledge.frames, &self.words);
        self.look_ups += u32::from(name.is_none());
        name.map(Name::number)
    }

    /// The context of a profile in a frame.
    #[inline(never)]
    fn name(&mut self, frame: u32, profile: &[u64]) -> Option<Name> {
        let name = self.knowledge.contexts.name(frame, profile, self.room());
        // Large contexts, and those that find no room, bring the next judgement nearer.
        self.look_ups += (profile.len() / 256) as u32 + u32::from(name.is_none());
        name
    }

    #[cold]
    fn judge(&mut self) {
        if self.hits < ENOUGH_HITS {
            self.pause = (2 * self.pause).clamp(64, LONGEST_PAUSE);
            self.skip = self.pause;
        } else {
            self.pause /= 2;
        }
        (self.look_ups, self.hits) = (0, 0);
    }

    /// Spells out all that a step's zone depends on beside the context: its guard, what it does to
    /// the shape and to the clocks, and the target's timing. `shape` has entered the target.
    #[inline]
    pub fn ask(
        &mut self,
        shape: &Shape,
        guard: &[Constraint],
        writes: &[ClockWrite],
        target: &Timing,
        tag: Option<Tag>,
    ) -> Option<Effect> {
        let words = &mut self.words;
        let old = |clock: u16| u64::from(shape.local(clock));
        words.clear();
        words.push(0);
        guard.iter().for_each(|&atom| words.push(spell(atom.left, atom.right, atom)));
        let after_guard = words.len() as u64;
        for (clock, entry) in shape.changes() {
            words
                .extend_from_slice(&[old(clock) << 16 | u64::from(shape.position(clock)), entry.0]);
        }
        let after_shape = words.len() as u64;
        for write in writes {
            match shape.position(write.clock) {
                ABSENT => {}
                new => words.extend_from_slice(&[
                    old(write.source) << 16 | u64::from(new),
                    write.offset as u64,
                ]),
            }
        }
        let after_writes = words.len() as u64;
        for &atom in &target.atoms {
            words.push(spell(shape.position(atom.left), shape.position(atom.right), atom));
        }
        words[0] =
            after_guard << 43 | after_shape << 22 | after_writes << 1 | u64::from(target.may_delay);
        let name = self.effects.name(&self.knowledge.effects, &self.words);
        let Some(effect) = name.map(|name| Effect(name.number())) else {
            self.look_ups += 1;
            return None;
        };
        assert!(effect.0 < 1 << Effect::BITS, "effects have little room");
        if let Some(tag) = tag {
            self.written += 1;
            if 16 * self.written > self.shortcuts.len() && self.shortcuts.len() < MAX_SHORTCUTS {
                self.written = 0;
                self.shortcuts.extend_from_within(..);
            }
            let slot = tag.slot(self.shortcuts.len());
            self.shortcuts[slot] = (tag, effect);
        }
        Some(effect)
    }

    /// What is known in the loaded context, if the memo is open.
    #[inline(always)]
    pub fn reader(&self) -> Option<Reader<'_>> {
        let (shortcuts, answers) = (&self.shortcuts[..], self.table.view());
        self.context.map(|context| Reader { context, shortcuts, answers })
    }

    /// Says that so many successors were recalled.
    #[inline(always)]
    pub fn count_hits(&mut self, hits: usize) {
        (self.look_ups, self.hits) = (self.look_ups + hits as u32, self.hits + hits as u32);
    }

    /// Notes what came of an effect: nothing, or the last state of `out`, in this frame. That state's
    /// extent gets its name.
    pub fn learn(
        &mut self,
        effect: Effect,
        frame: Option<u32>,
        out: &mut Successors,
    ) -> Option<Name> {
        let mut answer = None;
        if let Some(frame) = frame {
            self.look_ups += 1;
            let name = self.name(frame, out.get(out.len() - 1).state.extent)?;
            out.name_last(name);
            answer = Some((name, out.is_greatest(out.len() - 1)));
        }
        let room = self.room();
        self.knowledge.learn(&mut self.table, (self.context?, effect), answer, room);
        answer.map(|(name, _)| name)
    }
}

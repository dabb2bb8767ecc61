//! Remembering what steps do to zones.
//!
//! In local clock numbers, very many states have the same zone under the same bounds, and very
//! many steps do the same to it. Fischer's protocol has a million states for every few thousand
//! such *contexts*. Where a model shares little, the memo notices and stays closed.

use foldhash::HashMap;
use horolog_search::{ExtentId, Extents};
use horolog_zone::Constraint;

use super::Timing;
use super::shape::{ABSENT, Shape};
use crate::schedule::ClockWrite;

/// One thread's memo forgets everything when it has grown to this.
const MAX_BYTES: usize = 24 << 20;
/// The look-ups between two judgements of the memo.
const WINDOW: u32 = 2048;
/// A miss costs about a third of what a hit saves.
const ENOUGH_HITS: u32 = WINDOW / 3;
/// The most states for which the memo stays closed before it is tried again.
const LONGEST_PAUSE: u32 = 1 << 16;

const SHORTCUT_BITS: u32 = 11;

/// Names all that a step does to a zone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Effect(u32);

/// What decides the effect of a steady step: its edges, whether time may pass after it, and which
/// clocks were active. It is never all zeros.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tag(pub u64, pub u64);

impl Tag {
    #[inline]
    fn slot(self) -> usize {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        ((self.0.wrapping_mul(ODD) ^ self.1).wrapping_mul(ODD) >> (64 - SHORTCUT_BITS)) as usize
    }
}

/// An effect that the loaded context has not met, and where it belongs in its list.
pub(super) struct Question {
    effect: Effect,
    position: usize,
}

pub(super) enum Recalled<'m> {
    /// The step has no successor.
    Empty,
    /// The successor's profile, and whether it is the greatest.
    Profile(&'m [u64], bool),
    New(Question),
}

#[derive(Clone, Copy)]
struct Answer {
    effect: Effect,
    profile: Option<ExtentId>,
    greatest: bool,
}

#[derive(Default)]
pub(super) struct Memo {
    contexts: Extents,
    effects: Extents,
    profiles: Extents,
    /// Each context's index in `answers`, where its list is sorted by effect.
    lists: HashMap<u32, u32>,
    answers: Vec<Vec<Answer>>,
    answer_count: usize,
    /// The list of the loaded context, if the memo is open.
    open: Option<usize>,
    /// The effects of steady steps, each in the slot that its tag hashes to.
    shortcuts: Vec<(Tag, Effect)>,
    words: Vec<u64>,
    look_ups: u32,
    hits: u32,
    /// The states still to skip, and the length of the latest pause.
    skip: u32,
    pause: u32,
}

/// The name of a run of words. Nothing is ever released, and the tables are far too small to fail.
#[inline]
fn name(table: &mut Extents, words: &[u64]) -> ExtentId {
    table.find(words).unwrap_or_else(|| table.intern(words).expect("the memo is small"))
}

/// Clock numbers have 11 bits, and constants 41 with their sign.
#[inline]
fn spell(left: u16, right: u16, atom: Constraint) -> u64 {
    let bound = atom.bound.constant() << 1 | i64::from(atom.bound.is_strict());
    (bound as u64) << 22 | u64::from(left) << 11 | u64::from(right)
}

impl Memo {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Remembers nothing until the next state is loaded.
    pub fn close(&mut self) {
        self.open = None;
    }

    /// Turns to the context of a state.
    #[inline]
    pub fn load(&mut self, shape: &Shape, extent: &[u64]) {
        if self.look_ups >= WINDOW {
            self.judge();
        }
        if self.skip > 0 {
            self.skip -= 1;
            return self.close();
        }
        self.words.clear();
        shape.spell(&mut self.words);
        // More clocks never make a profile shorter, so the length tells where the entries end.
        self.words.extend_from_slice(extent);
        let list =
            *self.lists.entry(name(&mut self.contexts, &self.words).0).or_insert_with(|| {
                self.answers.push(Vec::new());
                self.answers.len() as u32 - 1
            });
        self.open = Some(list as usize);
        // Large contexts must not outgrow the limit between two judgements.
        self.look_ups += (extent.len() / 256) as u32;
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
        let tables = self.contexts.bytes() + self.effects.bytes() + self.profiles.bytes();
        let lists = 64 * self.answers.len() + 2 * size_of::<Answer>() * self.answer_count;
        if tables + lists > MAX_BYTES {
            *self = Self { skip: self.skip, pause: self.pause, ..Self::default() };
        }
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
    ) -> Effect {
        let words = &mut self.words;
        let old = |clock: u16| u64::from(shape.local[usize::from(clock)]);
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
        let effect = Effect(name(&mut self.effects, &self.words).0);
        if let Some(tag) = tag {
            self.shortcuts.resize(1 << SHORTCUT_BITS, (Tag(0, 0), effect));
            self.shortcuts[tag.slot()] = (tag, effect);
        }
        effect
    }

    /// The effect of a steady step that was asked about lately.
    #[inline]
    pub fn shortcut(&self, tag: Tag) -> Option<Effect> {
        self.shortcuts.get(tag.slot()).filter(|known| known.0 == tag).map(|known| known.1)
    }

    /// What is known of an effect in the loaded context.
    #[inline(always)]
    pub fn recall(&mut self, effect: Effect) -> Recalled<'_> {
        let answers = &self.answers[self.open.expect("the memo is open")];
        self.look_ups += 1;
        match answers.binary_search_by_key(&effect, |answer| answer.effect) {
            Ok(position) => {
                self.hits += 1;
                let Answer { profile, greatest, .. } = answers[position];
                profile.map_or(Recalled::Empty, |id| {
                    Recalled::Profile(self.profiles.get(id), greatest)
                })
            }
            Err(position) => Recalled::New(Question { effect, position }),
        }
    }

    pub fn learn(&mut self, question: Question, successor: Option<(&[u64], bool)>) {
        let profile = successor.map(|(profile, _)| name(&mut self.profiles, profile));
        let answer = Answer {
            effect: question.effect,
            profile,
            greatest: matches!(successor, Some((_, true))),
        };
        self.answers[self.open.expect("the memo is open")].insert(question.position, answer);
        self.answer_count += 1;
        self.look_ups += successor.map_or(0, |(profile, _)| (profile.len() / 256) as u32);
    }
}

//! The ordinary state space, with successors widened by local time.

use horolog_search::{Comparison, Explorer, Halt, Name, Order, State, StateSpace, Successors};
use horolog_zone::Zone;

use super::ties::Ties;
use super::widen::{Kept, Widener};
use crate::code::Fault;
use crate::space::{Space, Walker};
use crate::step::Journal;

/// An extent is a profile, then a local zone or none, then a word with the sizes of both.
///
/// Only profiles are compared. Two states with equal profiles differ in how far their successors
/// are widened, not in what they must lead to, so either can stand for the other.
#[inline]
pub(super) fn split(extent: &[u64]) -> (&[u64], Option<Kept<'_>>) {
    let (&sizes, parts) = extent.split_last().expect("it ends in the sizes");
    let (profile, words) = parts.split_at(sizes as u32 as usize);
    (profile, (!words.is_empty()).then_some(Kept { variables: (sizes >> 32) as usize, words }))
}

#[derive(Clone, Copy)]
pub(super) struct LocalSpace<'a> {
    pub ordinary: Space<'a>,
    pub ties: &'a Ties,
}

impl<'a> LocalSpace<'a> {
    pub fn walker(&self) -> LocalWalker<'a> {
        let mut ordinary = self.ordinary.walker();
        ordinary.stepper.journal = Some(Journal::default());
        LocalWalker {
            ordinary,
            ties: self.ties,
            widener: Widener::new(self.ordinary.system, self.ties),
            narrow: Successors::new(self.key_words()),
        }
    }
}

impl Order for LocalSpace<'_> {
    #[inline]
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        self.ordinary.system.compare(split(a).0, split(b).0)
    }

    fn signature(&self, extent: &[u64]) -> u128 {
        self.ordinary.system.signature(split(extent).0)
    }

    fn signature_beside(&self, extent: &[u64], pivot: &[u64]) -> u128 {
        self.ordinary.system.signature_beside(split(extent).0, split(pivot).0)
    }
}

impl StateSpace for LocalSpace<'_> {
    fn key_words(&self) -> usize {
        self.ordinary.key_words()
    }

    fn order(&self) -> &dyn Order {
        self
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(self.walker())
    }
}

pub(super) struct LocalWalker<'a> {
    pub ordinary: Walker<'a>,
    ties: &'a Ties,
    widener: Widener<'a>,
    /// The ordinary successors.
    narrow: Successors,
}

impl LocalWalker<'_> {
    /// Appends the successors of a state, or the initial states, as a replay needs them.
    pub fn step(&mut self, from: Option<State<'_>>, out: &mut Successors) -> Result<(), Fault> {
        let plain = from.map(|state| self.begin(state));
        self.ordinary.step(plain, &mut self.narrow)?;
        self.widen(from, out, &|_| false);
        Ok(())
    }

    /// Forgets the last state, and gives the ordinary form of the next.
    #[inline]
    fn begin<'s>(&mut self, State { key, extent }: State<'s>) -> State<'s> {
        self.narrow.clear();
        self.ordinary.stepper.journal.iter_mut().for_each(Journal::clear);
        State { key, extent: split(extent).0 }
    }

    /// Appends the ordinary successors. Most are covered already; only the others are widened.
    #[inline]
    fn widen(
        &mut self,
        from: Option<State<'_>>,
        out: &mut Successors,
        is_covered: &dyn Fn(State<'_>) -> bool,
    ) {
        let (stepper, widener) = (&mut self.ordinary.stepper, &mut self.widener);
        let mut loaded = None;
        for (index, successor) in self.narrow.iter().enumerate() {
            let State { key, extent: profile } = successor.state;
            let at = out.len();
            out.push_with(key, 0, profile.len() + 1, |room| {
                room[..profile.len()].copy_from_slice(profile);
                finish(room, profile.len(), None)
            });
            out.mark_greatest(self.narrow.is_greatest(index));
            let Some(from) = from.filter(|_| !is_covered(out.get(at).state)) else { continue };
            let tied = self.ties.of(stepper.taken(index).edges);
            if tied != self.ties.everyone
                && *loaded.get_or_insert_with(|| widener.load(stepper, split(from.extent).1))
                && widener.take(stepper, stepper.taken(index), tied, key)
            {
                let (zone, local) = (&widener.synchronised, &widener.local);
                out.truncate(at);
                out.push_with(key, 0, zone.profile_room() + local.words().len() + 1, |room| {
                    let len = zone.write_profile(widener.bounds(), room);
                    debug_assert!(stepper.system.compare(profile, &room[..len]).below);
                    finish(room, len, Some(local))
                });
                out.mark_greatest(zone.is_greatest(widener.bounds()));
            }
        }
    }
}

/// Completes an extent whose profile is written, and gives its length.
#[inline]
fn finish(room: &mut [u64], profile: usize, local: Option<&Zone>) -> usize {
    let (mut end, mut variables) = (profile, 0);
    if let Some(local) = local {
        (end, variables) = (end + local.words().len(), local.clocks() as u64 + 1);
        room[profile..end].copy_from_slice(local.words());
    }
    room[end] = variables << 32 | profile as u64;
    end + 1
}

impl Explorer for LocalWalker<'_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.narrow.clear();
        self.ordinary.initial(&mut self.narrow)?;
        self.widen(None, out, &|_| false);
        Ok(())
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
        _: Option<Name>,
        out: &mut Successors,
        is_covered: &dyn Fn(State<'_>) -> bool,
    ) -> Result<(), Halt> {
        let plain = self.begin(state);
        let said = self.ordinary.expand(plain, None, &mut self.narrow);
        if let Ok(()) | Err(Halt::Noted) = said {
            self.widen(Some(state), out, is_covered);
        }
        // Widening may have been the first to work out the ordinary zone.
        if self.ordinary.stepper.has_overflowed() { Err(Halt::Stop) } else { said }
    }
}

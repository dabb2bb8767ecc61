//! Which move led to each successor, noted without giving up plans and memo as a record would.

use horolog_zone::Constraint;

use super::Stepper;
use super::plans::{Details, FRESH};
use crate::program::EdgeNo;
use crate::schedule::ClockWrite;

/// The move behind a successor. Its clocks are global.
#[derive(Clone, Copy)]
pub(crate) struct Taken<'j> {
    pub edges: &'j [EdgeNo],
    pub guard: &'j [Constraint],
    pub writes: &'j [ClockWrite],
}

/// The moves that have added to a list of successors since both were empty. It serves no network
/// with priorities.
#[derive(Default)]
pub(crate) struct Journal {
    /// For each successor, the number of its plan, or [`FRESH`] plus its place in `fresh`.
    picks: Vec<u32>,
    /// Where the parts of each move without a plan end.
    fresh: Vec<[usize; 3]>,
    edges: Vec<EdgeNo>,
    atoms: Vec<Constraint>,
    writes: Vec<ClockWrite>,
}

impl Journal {
    #[inline]
    pub fn clear(&mut self) {
        self.picks.clear();
        self.fresh.clear();
        self.edges.clear();
        self.atoms.clear();
        self.writes.clear();
    }

    /// Notes a pick after which there are so many successors, unless they are noted already.
    #[inline]
    pub(super) fn note(&mut self, pick: u32, successors: usize) {
        while self.picks.len() < successors {
            self.picks.push(pick);
        }
    }
}

impl Stepper<'_> {
    /// Notes a move without a plan, whose writes are still in the machine.
    #[inline(never)]
    pub(super) fn note_fresh(&mut self, edges: &[EdgeNo], guard: &[Constraint], successors: usize) {
        let Some(journal) = &mut self.journal else { return };
        journal.note(FRESH + journal.fresh.len() as u32, successors);
        journal.edges.extend(edges);
        journal.atoms.extend(guard.iter().map(|&atom| self.source.frame.globalise(atom)));
        journal.writes.extend(&self.m.clock_writes);
        journal.fresh.push([journal.edges.len(), journal.atoms.len(), journal.writes.len()]);
    }

    /// The move that led to the loaded state's successor at `index`, by the journal.
    #[inline]
    pub fn taken(&self, index: usize) -> Taken<'_> {
        let journal = self.journal.as_ref().expect("the caller keeps a journal");
        let pick = journal.picks[index];
        let Some(at) = pick.checked_sub(FRESH).map(|at| at as usize) else {
            let Details { edges, guard, clock_writes, .. } = &self.plans.details[pick as usize];
            return Taken { edges, guard, writes: clock_writes };
        };
        let from = at.checked_sub(1).map_or([0; 3], |before| journal.fresh[before]);
        let [edges, guard, writes] = [0, 1, 2].map(|part| from[part]..journal.fresh[at][part]);
        let Journal { edges: all, atoms, writes: all_writes, .. } = journal;
        Taken { edges: &all[edges], guard: &atoms[guard], writes: &all_writes[writes] }
    }

    /// The local number of a clock that is active in the loaded state.
    #[inline]
    pub fn local(&self, clock: u16) -> u16 {
        self.shape.local(clock)
    }
}

//! Taking only the steps of a stubborn set.

use horolog_search::{Colours, Successors};
use horolog_zone::{Constraint, Zone};
use smallvec::SmallVec;

use super::Stepper;
use super::moves::Moves;
use super::shape::Shape;
use crate::code::Failed;
use crate::firing::Firing;
use crate::program::EdgeNo;
use crate::reduce::stubborn::{Scene, Sets, Stubborn};

/// What a state counts for in the trial if its steps are not listed.
const USUAL_STEPS: usize = 2;

struct Loaded<'s> {
    locations: &'s [i64],
    moves: &'s Moves,
    shape: &'s Shape,
    zone: &'s Zone,
}

impl Scene for Loaded<'_> {
    fn locations(&self) -> &[i64] {
        self.locations
    }

    fn moves(&self) -> impl Iterator<Item = (&[EdgeNo], &[Constraint])> {
        self.moves.list.iter().map(|one| self.moves.parts(one))
    }

    fn localise(&self, atom: Constraint) -> Constraint {
        self.shape.localise(atom)
    }

    fn implies(&self, atom: Constraint) -> bool {
        self.zone.implies(atom)
    }
}

impl Stepper<'_> {
    /// Whether a clock is at an upper bound, in local clocks, throughout the zone.
    #[inline]
    fn sits_on(&self, ceiling: Constraint) -> bool {
        let floor = Constraint::lower(ceiling.left, ceiling.bound.constant(), false);
        ceiling.right == 0 && self.zone.implies(floor)
    }

    /// The processes whose invariants let no time pass.
    fn on_bounds(&mut self) -> Result<SmallVec<[u32; 16]>, Failed> {
        let (mut found, mut atoms) = (SmallVec::new(), std::mem::take(&mut self.spare));
        for (location, process) in self.crowd.current.iter().zip(0..) {
            atoms.clear();
            location.list_invariant(&mut self.m, &mut atoms)?;
            if atoms.iter().any(|&atom| self.sits_on(self.shape.localise(atom))) {
                found.push(process);
            }
        }
        self.spare = atoms;
        Ok(found)
    }

    /// Whether to look for a stubborn set in the loaded state. Plans do not serve there.
    #[inline]
    pub(super) fn may_prune(&mut self, stubborn: &Stubborn) -> bool {
        !self.is_thorough && stubborn.trial.admits(self.m.key()) && self.may_be_hurried(stubborn)
    }

    /// A quick test that time may be unable to pass.
    #[inline(never)]
    fn may_be_hurried(&mut self, stubborn: &Stubborn) -> bool {
        let Sets::OfProcesses(dependence) = &stubborn.sets else { return true };
        let program = self.system.program;
        let mut may = self.crowd.urgent > 0 || !program.with_urgent_sends.is_empty();
        if !may && !dependence.for_runs {
            self.open_zone();
            may = self.source.frame.ceilings.iter().any(|&ceiling| self.sits_on(ceiling))
                || !program.with_invariant_code.is_empty();
        }
        if !may {
            stubborn.trial.count(USUAL_STEPS, USUAL_STEPS);
        }
        may
    }

    /// Drops those of the moves that can wait.
    #[inline(never)]
    pub(super) fn prune(&mut self, stubborn: &Stubborn) -> Result<(), Failed> {
        let (program, all) = (self.system.program, self.moves.list.len());
        let dependence = match &stubborn.sets {
            Sets::OfProcesses(dependence) => dependence,
            Sets::OfTransitions(_) => return self.prune_transitions(stubborn),
        };
        let heeds_bounds = !dependence.for_runs && self.crowd.committed == 0 && all > 1;
        let on_bounds = if heeds_bounds { self.on_bounds()? } else { SmallVec::new() };
        let locations = &self.m.cells[program.location_cell(0)..];
        let scene = Loaded { locations, moves: &self.moves, shape: &self.shape, zone: &self.zone };
        if let Some(choice) = dependence.choose(program, &scene, &on_bounds) {
            self.moves.retain(|edges| choice.keeps(program, edges));
        }
        stubborn.trial.count(all, self.moves.list.len());
        Ok(())
    }

    /// Clears the bits of those of a net's enabled transitions that can wait.
    #[inline]
    fn select(&mut self, stubborn: &Stubborn, enabled: &mut [u64]) -> Result<(), Failed> {
        let all = enabled.iter().map(|word| word.count_ones() as usize).sum();
        if let Sets::OfTransitions(sets) = &stubborn.sets
            && all > 1
            && stubborn.trial.admits(self.m.key())
        {
            stubborn.trial.count(all, sets.choose(&mut self.m, enabled, all)?);
        }
        Ok(())
    }

    /// Keeps the moves that [`fire`](Self::fire) would take.
    fn prune_transitions(&mut self, stubborn: &Stubborn) -> Result<(), Failed> {
        let firing = self.system.firing.as_ref().expect("only such nets have stubborn sets");
        let mut enabled = firing.enabled(self.m.key());
        self.select(stubborn, &mut enabled)?;
        self.moves.retain(|edges| enabled[edges[0].0 as usize / 64] >> (edges[0].0 % 64) & 1 == 1);
        Ok(())
    }

    /// Appends the successors of a marking and says so, unless one of them does not fit its fields.
    #[inline]
    pub(super) fn fire(
        &mut self,
        firing: &Firing,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        let mut enabled = firing.enabled(self.m.key());
        if let Some(stubborn) = &self.system.stubborn {
            self.select(stubborn, &mut enabled)?;
        }
        Ok(firing.fire(self.m.key(), &enabled, colours, out))
    }
}

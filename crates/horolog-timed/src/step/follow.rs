//! Taking the moves that were picked, by their plans where they have some.

use horolog_search::{Colours, Successors};

use super::Stepper;
use super::arrive::Arrival;
use super::memo::Tag;
use super::plans::{FRESH, Plan};
use super::shape::Shape;
use crate::code::Failed;

impl Plan {
    /// Its tag in the loaded state, if time may not pass in the target.
    #[inline(always)]
    fn tag(&self, shape: &Shape) -> Option<Tag> {
        let places = match self.clocks {
            Some(clocks) => shape.places(clocks),
            None => shape.active_word()?,
        };
        (self.step != 0).then_some(Tag { step: 2 * self.step, places })
    }
}

impl Stepper<'_> {
    /// Appends the successors by the picked moves, none of which has priority over another.
    #[inline(always)]
    pub(super) fn follow_picks(
        &mut self,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let picks = std::mem::take(&mut self.plans.picks);
        let mut all_enabled = !self.wants_enablings;
        if self.wants_enablings {
            let planned = picks.iter().filter(|picks| picks.start < FRESH).cloned().flatten();
            all_enabled =
                planned.into_iter().any(|at| self.plans.all[at as usize].is_unconditional);
            if all_enabled {
                self.enablings.push([].into_iter());
            }
        }
        let plain = self.system.has_plain_timing
            && self.confinement.is_none()
            && self.ticker.is_none_or(|ticker| ticker.shadows.is_none());
        for pick in picks.iter().cloned().flatten() {
            if pick >= FRESH {
                self.follow_fresh((pick - FRESH) as usize, &mut all_enabled, colours, out)?;
            } else if !(plain && all_enabled && self.follow_quickly(pick as usize, colours, out)) {
                self.follow_plan(pick as usize, (plain, &mut all_enabled), colours, out)?;
            }
        }
        self.plans.picks = picks;
        Ok(())
    }

    /// Takes a step without the machine and without the zone, if the memo knows what comes of it.
    #[inline(always)]
    fn follow_quickly(&mut self, index: usize, colours: Colours, out: &mut Successors) -> bool {
        let plan = &self.plans.all[index];
        let colours = colours | plan.colours;
        let key = if self.system.clocks() == 0 {
            out.push_key(self.m.key(), colours)
        } else {
            let Some(mut tag) = plan.tag(&self.shape) else { return false };
            tag.step += u32::from(self.crowd.urgent + plan.urgency == 0);
            match self.memo.shortcut(tag).and_then(|effect| self.memo.recall(effect)) {
                Some(Some((name, greatest))) => {
                    out.push_named(self.m.key(), name, colours, greatest)
                }
                Some(None) => return true,
                None => return false,
            }
        };
        plan.writes.put_in(key, &self.plans.forest.bits);
        true
    }

    #[inline(never)]
    fn follow_plan(
        &mut self,
        index: usize,
        (plain, all_enabled): (bool, &mut bool),
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        if !*all_enabled {
            self.open_zone();
        }
        let details = &self.plans.details[index];
        let localise = |&atom| self.shape.localise(atom);
        if self.is_zone_open && !details.guard.iter().all(|atom| self.zone.admits(localise(atom))) {
            return Ok(());
        }
        let mut is_noted = *all_enabled;
        if let Some(precondition) = details.precondition.as_ref().filter(|_| !is_noted) {
            let atoms = details.guard.iter().chain(precondition).map(localise);
            *all_enabled = self.enablings.push_open(atoms, &self.zone);
            is_noted = true;
            if plain && self.follow_quickly(index, colours, out) {
                return Ok(());
            }
        }
        let (plan, details) = (&self.plans.all[index], &self.plans.details[index]);
        let (mut edges, mut guard) = std::mem::take(&mut self.step_parts);
        edges.clear();
        guard.clear();
        details.edges.iter().for_each(|&edge| edges.push(edge));
        details.guard.iter().for_each(|&atom| guard.push(self.shape.localise(atom)));
        details.cells.iter().for_each(|&(cell, value)| self.m.set(cell as usize, value));
        details.clock_writes.iter().for_each(|&write| self.m.clock_writes.push(write));
        let arrival = Arrival {
            edges: &edges,
            guard: &guard,
            urgent: self.crowd.urgent + plan.urgency,
            colours: colours | plan.colours,
            tag: plan.tag(&self.shape),
        };
        self.noting_enabling(&guard, (is_noted, all_enabled), |this| {
            let result = this.arrive(arrival, out);
            this.conclude(&edges, &guard, result)
        })?;
        self.step_parts = (edges, guard);
        Ok(())
    }

    #[inline(never)]
    fn follow_fresh(
        &mut self,
        index: usize,
        all_enabled: &mut bool,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let moves = std::mem::take(&mut self.moves);
        let (edges, guard) = moves.parts(&moves.list[index]);
        self.noting_enabling(guard, (*all_enabled, all_enabled), |this| {
            this.take(edges, guard, colours, out)
        })?;
        self.moves = moves;
        Ok(())
    }
}

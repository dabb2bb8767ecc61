//! Taking the moves that were picked, by their plans where they have some.

use horolog_search::{Colours, Successors};

use super::Stepper;
use super::answers::Effect;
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
            let mut plans = picks.iter().filter_map(|&pick| self.plans.all.get(pick as usize));
            all_enabled = plans.any(|plan| plan.is_unconditional);
            if all_enabled {
                self.enablings.push([]);
            }
        }
        let plain = self.system.has_plain_timing
            && self.confinement.is_none()
            && self.ticker.is_none_or(|ticker| ticker.shadows.is_none());
        let is_quick = self.memo.is_open() || self.system.clocks() == 0;
        // A journal has to see where the successors of each pick end.
        for mut rest in picks.chunks(if self.journal.is_some() { 1 } else { usize::MAX }) {
            let first = rest[0];
            loop {
                if plain && all_enabled && is_quick {
                    rest = self.follow_quickly(rest, colours, out);
                }
                match rest.split_off_first() {
                    Some(&pick @ ..FRESH) if self.is_zone_open && self.rules_out(pick) => {}
                    Some(&pick @ ..FRESH) => {
                        self.follow_plan(pick, (plain, &mut all_enabled), colours, out)?;
                    }
                    Some(pick) => {
                        self.follow_fresh((pick - FRESH) as usize, &mut all_enabled, colours, out)?;
                    }
                    None => break,
                }
            }
            self.journal.iter_mut().for_each(|journal| journal.note(first, out.len()));
        }
        self.plans.picks = picks;
        Ok(())
    }

    /// Takes steps without the machine, as long as they have plans and the memo knows what comes of
    /// them, or how to find out. Gives the picks that are left.
    #[inline(never)]
    fn follow_quickly<'p>(
        &mut self,
        mut picks: &'p [u32],
        colours: Colours,
        out: &mut Successors,
    ) -> &'p [u32] {
        if self.system.clocks() == 0 {
            let (plans, bits, key) = (&self.plans.all, &self.plans.forest.bits, self.m.key());
            while let Some(plan) = picks.first().and_then(|&pick| plans.get(pick as usize)) {
                plan.writes.put_in(out.push_key(key, colours | plan.colours), bits);
                picks = &picks[1..];
            }
            return picks;
        }
        loop {
            // The effects of several steps come first, so that their answers load side by side.
            let mut effects = [Effect(0); 16];
            let count = self.look_up_effects(picks, &mut effects);
            let mut rest = &effects[..count];
            while let Some(&effect) = self.recall_all(&mut picks, &mut rest, colours, out) {
                if !self.follow_route((picks[0], effect), colours, out) {
                    return picks;
                }
                (picks, rest) = (&picks[1..], &rest[1..]);
            }
            if count < effects.len() {
                return picks;
            }
        }
    }

    /// Writes the effects of the first picks, as long as they are known, and says how many.
    #[inline(always)]
    fn look_up_effects(&self, picks: &[u32], effects: &mut [Effect]) -> usize {
        let Some(memo) = self.memo.reader() else { return 0 };
        let (plans, shape, urgent) = (&self.plans.all[..], &self.shape, self.crowd.urgent);
        let mut count = 0;
        for (slot, &pick) in effects.iter_mut().zip(picks) {
            let Some(plan) = plans.get(pick as usize) else { break };
            let Some(mut tag) = plan.tag(shape) else { break };
            tag.step += u32::from(urgent + plan.urgency == 0);
            let Some(effect) = memo.shortcut(tag) else { break };
            (*slot, count) = (effect, count + 1);
        }
        count
    }

    /// Takes picks and their effects off the front, up to an effect whose answer is not known.
    #[inline(always)]
    fn recall_all<'e>(
        &mut self,
        picks: &mut &[u32],
        effects: &mut &'e [Effect],
        colours: Colours,
        out: &mut Successors,
    ) -> Option<&'e Effect> {
        let (plans, bits, key) = (&self.plans.all[..], &self.plans.forest.bits[..], self.m.key());
        let (memo, before, mut count) = (self.memo.reader()?, out.len(), 0);
        for (&pick, &effect) in picks.iter().zip(*effects) {
            let Some(answer) = memo.recall(effect) else { break };
            if let Some((name, greatest)) = answer {
                let plan = &plans[pick as usize];
                let key = out.push_named(key, name, colours | plan.colours, greatest);
                plan.writes.put_in(key, bits);
            }
            count += 1;
        }
        self.memo.count_hits(out.len() - before);
        (*picks, *effects) = (&picks[count..], &effects[count..]);
        effects.first()
    }

    /// Whether a glance at the open zone shows that a plan's guard cannot hold.
    #[inline(always)]
    pub(super) fn rules_out(&self, pick: u32) -> bool {
        let guard = &self.plans.details[pick as usize].guard;
        !guard.iter().all(|&atom| self.zone.admits(self.shape.localise(atom)))
    }

    #[inline(never)]
    fn follow_plan(
        &mut self,
        pick: u32,
        (plain, all_enabled): (bool, &mut bool),
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let index = pick as usize;
        if !*all_enabled && !self.is_zone_open {
            self.open_zone();
            if self.rules_out(pick) {
                return Ok(());
            }
        }
        let details = &self.plans.details[index];
        let localise = |&atom| self.shape.localise(atom);

        let mut is_noted = *all_enabled;
        if let Some(precondition) = details.precondition.as_ref().filter(|_| !is_noted) {
            let atoms = details.guard.iter().chain(precondition).map(localise);
            *all_enabled = self.enablings.push_open(atoms, &self.zone);
            is_noted = true;
            if plain && self.follow_quickly(&[pick], colours, out).is_empty() {
                return Ok(());
            }
        }
        let all_details = std::mem::take(&mut self.plans.details);
        let (plan, details) = (&self.plans.all[index], &all_details[index]);
        let mut guard = std::mem::take(&mut self.local_guard);
        guard.clear();
        details.guard.iter().for_each(|&atom| guard.push(self.shape.localise(atom)));
        details.cells.iter().for_each(|&(cell, value)| self.m.set(cell as usize, value));
        details.clock_writes.iter().for_each(|&write| self.m.clock_writes.push(write));
        let arrival = Arrival {
            edges: &details.edges,
            guard: &guard,
            urgent: self.crowd.urgent + plan.urgency,
            colours: colours | plan.colours,
            tag: plan.tag(&self.shape),
        };
        let result = self.noting_enabling(&guard, (is_noted, all_enabled), |this| {
            let result = this.arrive(arrival, out);
            this.conclude(&details.edges, &guard, result)
        });
        (self.plans.details, self.local_guard) = (all_details, guard);
        result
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

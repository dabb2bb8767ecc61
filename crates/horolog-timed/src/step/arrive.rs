//! The second half of a step: the target's invariants, its zone, and the delay there.

use horolog_search::{Colours, Successors};
use horolog_zone::{ClockBounds, Constraint, Zone};

use super::answers::Effect;
use super::memo::Tag;
use super::pieces::meets;
use super::{Step, StepKind, Stepper, Ticker};
use crate::code::Failed;
use crate::predicate::Formula;
use crate::program::EdgeNo;
use crate::schedule::{ClockWrite, Leg};

/// A step whose updates have run.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'m> {
    pub edges: &'m [EdgeNo],
    pub guard: &'m [Constraint],
    /// The processes in urgent locations.
    pub urgent: i32,
    pub colours: Colours,
    /// Its tag, if it has one, but for what depends on the target.
    pub tag: Option<Tag>,
}

/// Appends a state with the profile of a zone.
#[inline(always)]
pub(super) fn push_zone(
    key: &[u64],
    zone: &Zone,
    bounds: &[ClockBounds],
    colours: Colours,
    out: &mut Successors,
) {
    out.push_with(key, colours, zone.profile_room(), |room| zone.write_profile(bounds, room));
    out.mark_greatest(zone.is_greatest(bounds));
}

impl Stepper<'_> {
    /// Appends the successors in the machine's state. Returns `false` if the data rule them out.
    #[inline(always)]
    pub(super) fn arrive(
        &mut self,
        mut arrival: Arrival<'_>,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        let system = self.system;
        if let Some(Ticker { clock, shadows: Some((shadowed, colours)), .. }) = self.ticker
            && let write @ ClockWrite { source: 0, .. } = self.m.written(shadowed)
        {
            self.m.write_clock(ClockWrite { clock, ..write });
            arrival.colours |= colours;
            arrival.tag = None;
        }
        if !self.target.evaluate(system, &mut self.m, arrival.urgent)? {
            return Ok(false);
        }
        let is_steady = self.target.atoms.is_empty() && self.target.halted.is_empty();
        arrival.tag = arrival
            .tag
            .filter(|_| is_steady && self.memo.is_open())
            .map(|tag| Tag { step: tag.step + u32::from(self.target.may_delay), ..tag });
        let mut question = None;
        // Most steps are plain and met before, and need no look at the target's shape.
        if self.precondition.is_none() && self.record.is_none() && system.pairs.is_empty() {
            match self.confinement {
                Some(test) if test.has_clocks() => return self.arrive_in_full(arrival, None, out),
                Some(test)
                    if !matches!(
                        test.resolve(&mut self.m, &self.target.frame)?,
                        Formula::Const(true)
                    ) =>
                {
                    return Ok(true);
                }
                _ if system.clocks() == 0 => {
                    self.m.pack(&mut self.key)?;
                    out.push_key(&self.key, arrival.colours);
                    return Ok(true);
                }
                _ => {}
            }
            question = arrival.tag.and_then(|tag| self.memo.reader()?.shortcut(tag));
            if let Some(effect) = question
                && self.emit_recalled(effect, arrival.colours, out)?
            {
                return Ok(true);
            }
        }
        self.arrive_in_full(arrival, question, out)
    }

    /// Appends what comes of an effect, and tells whether the memo knew it.
    #[inline(always)]
    fn emit_recalled(
        &mut self,
        effect: Effect,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        let Some(answer) = self.memo.reader().and_then(|memo| memo.recall(effect)) else {
            return Ok(false);
        };
        if let Some((name, greatest)) = answer {
            self.m.pack(&mut self.key)?;
            out.push_named(&self.key, name, colours, greatest);
            self.memo.count_hits(1);
        }
        Ok(true)
    }

    #[inline(never)]
    fn arrive_in_full(
        &mut self,
        arrival: Arrival<'_>,
        question: Option<Effect>,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        self.open_zone();
        self.shape.enter(self.system, arrival.edges, &self.m.cells);
        let result = self.arrive_in_shape(arrival, question, out);
        self.shape.leave();
        result
    }

    #[inline(always)]
    fn arrive_in_shape(
        &mut self,
        arrival: Arrival<'_>,
        mut question: Option<Effect>,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        let mut described = false;
        if self.precondition.is_some() {
            self.describe_target(&mut described);
            if !self.pull_back_invariants() {
                return Ok(false);
            }
        }
        let mut within = Formula::Const(true);
        if let Some(test) = self.confinement {
            if test.has_clocks() {
                self.describe_target(&mut described);
            }
            within = test.resolve(&mut self.m, &self.target.frame)?;
        }
        let whole = match within {
            Formula::Const(false) => return Ok(true),
            Formula::Const(true) => self.system.pairs.is_empty(),
            _ => false,
        };
        let plain = whole && self.record.is_none() && self.target.halted.is_empty();
        if plain && question.is_none() && self.memo.is_open() {
            question = self.memo.ask(
                &self.shape,
                arrival.guard,
                &self.m.clock_writes,
                &self.target,
                arrival.tag,
            );
            if let Some(effect) = question
                && self.emit_recalled(effect, arrival.colours, out)?
            {
                return Ok(true);
            }
        }
        self.describe_target(&mut described);
        let before = out.len();
        self.compute(arrival, (!whole).then_some(&within), out)?;
        // Other threads would believe a result that has overflowed.
        if let Some(effect) = question.filter(|_| !self.has_overflowed()) {
            if out.len() == before {
                self.memo.learn(effect, None, out);
            } else if let frame @ Some(_) = self.memo.frame_of(&self.shape)
                && let Some(target) = self.memo.learn(effect, frame, out)
                && self.system.has_plain_timing
            {
                self.note_route(effect, arrival.guard, target);
            }
        }
        Ok(true)
    }

    #[inline]
    fn describe_target(&mut self, described: &mut bool) {
        if !std::mem::replace(described, true) {
            self.shape.describe_beside(self.system, &self.source.frame, &mut self.target.frame);
            self.target.localise();
        }
    }

    /// The work on the zone. It is emitted in slices if there is a formula to stay within.
    fn compute(
        &mut self,
        arrival: Arrival<'_>,
        within: Option<&Formula>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let narrowed = arrival.guard.iter().any(|&atom| !self.zone.implies(atom));
        if narrowed && !meets(&self.zone, arrival.guard, &mut self.guarded) {
            return Ok(());
        }
        self.rename(narrowed);
        if !self.next.constrain(&self.target.floors) {
            return Ok(());
        }
        match within {
            Some(within) => self.emit_slices(arrival, within, out),
            None if self.target.delay(self.system, &mut self.next) => self.emit(arrival, &[], out),
            None => Ok(()),
        }
    }

    /// Says the target's invariants in terms of the source's clocks. Returns `false` if they fail
    /// whatever those are.
    fn pull_back_invariants(&mut self) -> bool {
        let Some(precondition) = &mut self.precondition else { return true };
        precondition.clear();
        for &atom in self.target.floors.iter().chain(&self.target.frame.ceilings) {
            let atom = self.target.frame.globalise(atom);
            let (left, right) = (self.m.written(atom.left), self.m.written(atom.right));
            let bound = atom.bound.shifted(right.offset - left.offset);
            let before = Constraint { left: left.source, right: right.source, bound };
            match before.trivially() {
                Some(true) => {}
                Some(false) => return false,
                None => precondition.push(self.shape.localise(before)),
            }
        }
        true
    }

    /// Makes `next` the image of the source zone under the step's writes.
    #[inline]
    fn rename(&mut self, narrowed: bool) {
        let (frame, shape) = (&self.target.frame, &self.shape);
        self.origins.clear();
        self.origins.extend(frame.clocks.iter().map(|&clock| shape.local(clock)));
        let mut shifts = false;
        for write in &self.m.clock_writes {
            if let Some(position) = frame.position(write.clock) {
                self.origins[usize::from(position)] = shape.local(write.source);
                shifts |= write.offset != 0;
            }
        }
        self.next.rename_from(if narrowed { &self.guarded } else { &self.zone }, &self.origins);
        for write in self.m.clock_writes.iter().filter(|write| shifts && write.offset != 0) {
            if let Some(position) = frame.position(write.clock) {
                self.next.shift(position, write.offset);
            }
        }
    }

    /// Appends the machine's state with the zone `next`, which lies within `walls`.
    #[inline]
    pub(super) fn emit(
        &mut self,
        arrival: Arrival<'_>,
        walls: &[Constraint],
        out: &mut Successors,
    ) -> Result<(), Failed> {
        self.m.pack(&mut self.key)?;
        push_zone(&self.key, &self.next, &self.target.frame.bounds, arrival.colours, out);
        if self.record.is_some() {
            self.record_step(arrival, walls);
        }
        Ok(())
    }

    #[cold]
    fn record_step(&mut self, arrival: Arrival<'_>, walls: &[Constraint]) {
        let leg = Leg {
            guard: arrival.guard.iter().map(|&atom| self.source.frame.globalise(atom)).collect(),
            writes: self.m.clock_writes.clone(),
            ..self.target.leg(walls)
        };
        let kind = if arrival.edges.is_empty() {
            StepKind::Silent
        } else {
            StepKind::Edges(arrival.edges.to_vec())
        };
        let step = Step { kind, leg, changes: self.m.changes().collect() };
        self.record.get_or_insert_default().push(step);
    }
}

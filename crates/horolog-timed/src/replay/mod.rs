//! From a path that a search has found to a concrete run.

mod describe;
mod narrate;

use horolog_search::{Budget, Lasso, Limit, State, StateSpace, Successors};
use horolog_zone::{Constraint, Kernels, Lane, Zone};

pub(crate) use self::describe::{assignment, describe_move, describe_state, describe_variable};
pub(crate) use self::narrate::Narrator;
use crate::code::Fault;
use crate::reduce::symmetry::Unfolding;
use crate::run::{Ending, Run};
use crate::schedule::{Leg, delays, periodic_delays};
use crate::space::{Space, Walker};
use crate::step::{Deadlocks, Step, StepKind};

/// Replays are short beside their searches, and a verdict that is found must not be lost to a
/// limit, so they run under a budget that nobody stops.
static UNLIMITED: std::sync::LazyLock<Budget> = std::sync::LazyLock::new(Budget::default);

/// A path, walked again with every step recorded.
pub(crate) struct Replay<'a> {
    space: Space<'a>,
    /// It has loaded and expanded the last state.
    pub walker: Walker<'a>,
    /// The first one leads to an initial state.
    pub steps: Vec<Step>,
    /// What went wrong in the last state.
    pub fault: Option<Fault>,
}

impl<'a> Replay<'a> {
    /// Follows the path, up to a step that ends the run if there is one.
    pub fn new(space: Space<'a>, path: impl IntoIterator<Item = u32>) -> Self {
        let mut walker = Space { budget: &UNLIMITED, ..space }.walker();
        let mut out = Successors::new(space.key_words());
        let (mut steps, mut key, mut extent) = (Vec::new(), Vec::new(), Vec::new());
        walker.stepper.record = Some(Vec::new());
        let mut unfolding = Unfolding::new(space.system);
        let mut result = walker.plain_step(None, &mut out);
        for index in path.into_iter().map(|index| index as usize) {
            // The search may have spared itself a computation whose bounds do not fit.
            if result == Err(Fault::NarrowLane) && walker.stepper.defers_zone {
                break;
            }
            let step =
                walker.stepper.record.replace(Vec::new()).expect("it is set").swap_remove(index);
            let step: &mut Step = steps.push_mut(step);
            unfolding.iter().for_each(|unfolding| unfolding.translate(step));
            if matches!(step.kind, StepKind::Idle | StepKind::Timelock) {
                break;
            }
            let next = out.get(index).state;
            next.key.clone_into(&mut key);
            next.extent.clone_into(&mut extent);
            out.clear();
            unfolding.iter_mut().for_each(|unfolding| unfolding.enter(&mut key, &mut extent));
            result = walker.plain_step(Some(State { key: &key, extent: &extent }), &mut out);
        }
        if let Some(unfolding) = unfolding.as_mut().filter(|_| !steps.is_empty()) {
            unfolding.restore(&mut key, &mut extent);
            // This state's stubborn set need not hold the image of a move that has failed.
            walker.stepper.is_thorough = true;
            out.clear();
            (walker.stepper.record, walker.stepper.attempt) = (Some(Vec::new()), None);
            result =
                walker.plain_step(Some(State { key: &key, extent: &extent }), &mut out).and(result);
        }
        Self { space, walker, steps, fault: result.err() }
    }

    fn legs(&self) -> Vec<Leg> {
        self.steps.iter().map(|step| step.leg.clone()).collect()
    }

    /// The valuations that the path really leads to, over the last state's active clocks. The
    /// state's own zone may hold more, which behave alike but cannot be reached.
    /// There are none only if stopwatches made the path look possible.
    pub fn exact_zone(&self) -> Option<Zone> {
        let clocks = self.space.system.clocks();
        let mut zone = Zone::origin(Kernels::new(Lane::I64), clocks);
        let mut other = zone.clone();
        for Step { leg, .. } in &self.steps {
            let mut non_empty = zone.constrain(&leg.guard);
            if !leg.writes.is_empty() {
                let mut origins: Vec<_> = (0..=clocks as u16).collect();
                leg.writes
                    .iter()
                    .for_each(|write| origins[usize::from(write.clock)] = write.source);
                other.rename_from(&zone, &origins);
                std::mem::swap(&mut zone, &mut other);
                leg.writes
                    .iter()
                    .filter(|w| w.offset != 0)
                    .for_each(|w| zone.shift(w.clock, w.offset));
            }
            non_empty &= zone.constrain(&leg.entry);
            if leg.may_delay {
                zone.delay_except(&leg.stopped);
            }
            if !(non_empty && zone.constrain(&leg.stay)) {
                return None;
            }
        }
        other.rename_from(&zone, &self.walker.stepper.source.frame.clocks);
        Some(other)
    }

    /// The deadlocks of the exact zone.
    pub fn deadlocks(&self, exact: &Zone) -> Deadlocks {
        let mut deadlocks = Deadlocks::new(Kernels::new(Lane::I64));
        deadlocks.find(exact, &self.walker.stepper.source, &self.walker.stepper.enablings);
        deadlocks
    }

    /// With stopwatches the delays are a linear program, which may be long and may be infeasible.
    fn budget(&self) -> &Budget {
        let stopwatches = self.steps.iter().any(|step| !step.leg.stopped.is_empty());
        if stopwatches { self.space.budget } else { &UNLIMITED }
    }

    /// A run along the path whose last state meets `goal`, in local clocks. There is none only if
    /// stopwatches made the path look possible.
    pub fn run_to(
        &self,
        goal: impl Iterator<Item = Constraint>,
        ending: Ending,
    ) -> Result<Option<Run>, Limit> {
        let frame = &self.walker.stepper.source.frame;
        self.finite_run(goal.map(|atom| frame.globalise(atom)), ending)
    }

    /// A run to where the fault occurs.
    pub fn run_to_fault(&self) -> Result<Option<Run>, Limit> {
        let stepper = &self.walker.stepper;
        let (edges, guard) = stepper.attempt.clone().unwrap_or_default();
        let mut narrator = Narrator::new(self.space.system);
        self.steps.iter().for_each(|step| narrator.apply(step));
        self.finite_run(guard.into_iter(), Ending::Error(narrator.moves(&edges)))
    }

    fn finite_run(
        &self,
        goal: impl Iterator<Item = Constraint>,
        ending: Ending,
    ) -> Result<Option<Run>, Limit> {
        let mut legs = self.legs();
        legs.last_mut().into_iter().zip([goal]).for_each(|(last, goal)| last.stay.extend(goal));
        let delays = delays(self.space.system.clocks(), &legs, self.budget())?;
        Ok(delays.map(|delays| Narrator::new(self.space.system).tell(&self.steps, &delays, ending)))
    }
}

/// The maximal run that a lasso stands for.
pub(crate) fn lasso_run(
    space: Space<'_>,
    lasso: &Lasso,
    must_take_time: bool,
) -> Result<Option<Run>, Limit> {
    let mut replay = Replay::new(space, lasso.stem.iter().chain(&lasso.cycle).copied());
    let untimed = space.system.program.network.rules.untimed;
    match replay.steps.last().map(|step| &step.kind) {
        Some(StepKind::Idle) => replay.run_to([].into_iter(), Ending::Idle),
        Some(StepKind::Timelock) if untimed => replay.run_to([].into_iter(), Ending::Dead),
        Some(StepKind::Timelock) => {
            let Some(exact) = replay.exact_zone() else { return Ok(None) };
            let mut deadlocks = replay.deadlocks(&exact);
            deadlocks.spare_crossings(&exact, &replay.walker.stepper.crossings);
            deadlocks
                .zones()
                .first()
                .map_or(Ok(None), |dead| replay.run_to(dead.constraints(), Ending::Timelock))
        }
        _ => {
            let (legs, clocks) = (replay.legs(), space.system.clocks());
            let (stem, cycle) = legs.split_at(lasso.stem.len());
            if let Some(periodic) =
                periodic_delays(clocks, stem, cycle, must_take_time, replay.budget())?
            {
                let round = replay.steps[stem.len()..].to_vec();
                (0..periodic.extra_rounds).for_each(|_| replay.steps.extend_from_slice(&round));
                let ending = Ending::Loop { start: periodic.stem.len(), fixed_delays: true };
                let delays = [periodic.stem, periodic.cycle].concat();
                return Ok(Some(Narrator::new(space.system).tell(&replay.steps, &delays, ending)));
            }
            // Only an exact zone graph promises that every cycle can be repeated.
            if space.system.approximate.load(std::sync::atomic::Ordering::Relaxed) {
                return Ok(None);
            }
            replay.run_to([].into_iter(), Ending::Loop { start: stem.len(), fixed_delays: false })
        }
    }
}

//! Reachability searches that several goals share.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use horolog_search::{End, Limit};

use super::goals::{Goal, Goals, Progress};
use super::reducing::Objections;
use super::value_set::ValueSet;
use super::{Checker, Cost, Finding, Setback, Verdict};
use crate::analysis::clock_bounds::Demand;
use crate::analysis::needs::Needs;
use crate::certificate::{Cover, reach_covering};
use crate::code::Fault;
use crate::predicate::Formula;
use crate::reduce::stubborn::IN_VAIN;
use crate::reduce::{Reduction, Usage, local_time};
use crate::replay::Replay;
use crate::run::{Ending, Run};
use crate::space::Space;
use crate::step::Hope;

/// What became of a goal.
pub(super) enum Outcome {
    /// A run to a state of the goal.
    Reached(Box<Run>),
    /// The search is over: for a witness, there is none.
    Collected {
        values: ValueSet,
        /// See [`Progress::idles_from`].
        idles_from: i64,
        /// Stopwatches may have added values.
        approximate: bool,
        /// The stored states, if they are wanted as evidence.
        cover: Option<Arc<Cover>>,
    },
    Failed(Finding),
}

/// Goals share a search if they refine the zones in the same way. The cheapest sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Refinement {
    /// The clocks that are kept where, or beyond where, the model would not keep them.
    heavy: Vec<u16>,
    exact: bool,
    reads_clocks: bool,
}

impl Refinement {
    fn of(demand: &Demand, constants: &Needs) -> Self {
        let mut heavy = Vec::new();
        for (anchor, needs) in &demand.needs {
            let beyond = |clock, bounds: &horolog_zone::ClockBounds| {
                let known =
                    constants.bounds.get(clock).map_or(-1, |known| known.lower.max(known.upper));
                anchor.is_none() || bounds.lower.max(bounds.upper) > known
            };
            heavy.extend(
                needs
                    .bounds
                    .iter()
                    .filter(|(clock, bounds)| beyond(*clock, bounds))
                    .map(|(&clock, _)| clock),
            );
            heavy.extend(needs.cuts.iter().flat_map(|cut| [cut.left, cut.right]));
        }
        heavy.sort_unstable();
        heavy.dedup();
        let exact = demand.exact && !(constants.bounds.is_empty() && constants.cuts.is_empty());
        Self { heavy, exact, reads_clocks: !exact && !demand.needs.is_empty() }
    }
}

impl Checker<'_> {
    /// Settles every goal, and reports each with its index as soon as its search is over.
    pub(super) fn pursue(&self, goals: &[Goal], report: &mut dyn FnMut(usize, Outcome, Cost)) {
        let constants = self.program.clock_facts.constants();
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (index, goal) in goals.iter().enumerate() {
            groups.entry(Refinement::of(&goal.demand, &constants)).or_default().push(index);
        }
        for mut open in groups.into_values() {
            let (mut cost, mut objections) = (Cost::default(), Objections::default());
            while !open.is_empty() {
                let mode = Goals::new(open.iter().map(|&index| &goals[index]));
                let mut outcomes = self.search(&mode, &mut objections, &mut cost).into_iter();
                open.retain(|&index| {
                    outcomes.next().flatten().map(|outcome| report(index, outcome, cost)).is_none()
                });
            }
        }
    }

    /// One search. It settles a goal or widens something, or it adds to the `objections`, so that
    /// a next one gets further.
    fn search(
        &self,
        mode: &Goals<'_>,
        objections: &mut Objections,
        cost: &mut Cost,
    ) -> Vec<Option<Outcome>> {
        let start = Instant::now();
        let mut demand = Demand {
            hope: None,
            needs: mode.all.iter().flat_map(|one| one.goal.demand.needs.clone()).collect(),
            exact: mode.all.iter().any(|one| one.goal.demand.exact),
            ceilings: Vec::new(),
        };
        let mut system = match self.system(&demand) {
            Ok(system) => system,
            Err(reason) => {
                return mode
                    .all
                    .iter()
                    .map(|_| Some(Outcome::Failed(reason.clone().into())))
                    .collect();
            }
        };
        self.note_symmetry(&system, cost);
        let aims: Vec<_> = mode.all.iter().map(|one| &one.goal.aim).collect();
        let objection = self.choose_for_states(&mut system, &aims, objections, cost);
        // Stubborn sets keep the deadlocks, but not the discrete states that hope is about.
        let only_deadlocks = mode.all.iter().all(|one| one.goal.is_any_deadlock());
        if only_deadlocks
            && !objections.to_hope
            && system.stubborn.is_none()
            && !self.options.evidence
            && let hope @ Some(_) = Hope::of(self.program)
        {
            demand.hope = hope;
            system = self.system(&demand).expect("it was set up with larger bounds");
        }
        let space = Space { system: &system, mode, budget: self.budget };
        let tests: Vec<_> = mode.all.iter().map(|one| &one.goal.test).collect();
        // Steps that were put in order are walked where no other reduction leaves any out.
        let unpruned = LazyCell::new(|| self.system(&demand).expect("it was set up before"));
        let whole = || Space { system: &unpruned, ..space };
        let mut cover = None;
        let local_time::Search { mut reached, usage, reordered } = if self.options.evidence {
            let is_kept = mode.all.iter().any(|one| one.goal.collect.is_none());
            let reached = reach_covering(space, &self.options.reach, is_kept.then_some(&mut cover));
            let usage = Usage::Unused("its zones are no evidence");
            local_time::Search { reached, usage, reordered: Default::default() }
        } else {
            local_time::reach(space, &whole, &tests, self.options, objection)
        };
        if demand.hope.as_ref().is_some_and(Hope::is_dashed) {
            objections.to_hope = true;
            cost.add(reached.stats, start.elapsed());
            return mode.all.iter().map(|_| None).collect();
        }
        let exhausted = reached.end == End::Exhausted;
        let mut setback = None;
        match reached.end {
            End::Exhausted => {}
            End::Stopped(path) => reached.noted.push(path),
            End::Limit(_) if system.is_pruned_in_vain() && self.budget.check().is_ok() => {
                // What the next search keeps is what counts.
                reached.stats.stored = 0;
                (objections.stubborn_sets, setback) = (Some(IN_VAIN), Some(Setback::Retry))
            }
            End::Limit(limit) => setback = Some(Setback::from(limit)),
        }

        let mut outcomes: Vec<_> = mode.all.iter().map(|_| None).collect();
        let mut polluted = reordered.doubtful;
        if reordered.overflowed {
            setback = Some(self.setback(&Replay::new(space, []), Fault::NarrowLane));
        }
        let reordered = reordered.paths.into_iter().map(|path| (whole(), path));
        for (space, path) in reached.noted.into_iter().map(|path| (space, path)).chain(reordered) {
            let mut replay = Replay::new(space, path);
            let mut fault = replay.fault.take();
            if fault != Some(Fault::NarrowLane) && !replay.steps.is_empty() {
                for (one, outcome) in mode.all.iter().zip(&mut outcomes) {
                    // Deadlocks are known only once all successors are.
                    if outcome.is_none() && (fault.is_none() || !one.goal.asks_deadlock()) {
                        *outcome = self.examine(one, &mut replay);
                    }
                }
            }
            if replay.walker.stepper.overflowed {
                fault = Some(Fault::NarrowLane);
            }
            polluted |= fault == Some(Fault::NarrowLane);
            if let Some(fault) = fault.filter(|_| !matches!(setback, Some(Setback::Retry))) {
                setback = Some(self.setback(&replay, fault));
            }
        }

        let approximate = system.approximate.load(Relaxed);
        for (one, outcome) in
            mode.all.iter().zip(&mut outcomes).filter(|(_, outcome)| outcome.is_none())
        {
            // A goal that collects may have had enough early; a witness was settled above.
            let is_over = if one.done.load(Relaxed) {
                one.goal.collect.is_some() && !polluted
            } else {
                exhausted
            };
            *outcome = if is_over {
                let values =
                    std::mem::take(&mut *one.values.write().expect("no panic while locked"));
                Some(Outcome::Collected {
                    values,
                    idles_from: one.idles_from.load(Relaxed),
                    approximate,
                    cover: cover.clone(),
                })
            } else if let Some(Setback::Final(finding)) = &setback {
                Some(Outcome::Failed(finding.clone()))
            } else {
                None
            };
        }
        // A representative's bounds may have overflowed where those of the state reached do not.
        if system.exchanges.is_some() && setback.is_none() && outcomes.iter().all(Option::is_none) {
            setback = Some(self.setback(&Replay::new(space, []), Fault::NarrowLane));
        }
        if setback.is_none() && outcomes.iter().all(Option::is_none) {
            let earlier = objections.local_time.replace("what it found could not be put in order");
            assert!(earlier.is_none(), "a search makes progress");
        } else if usage == Usage::Used || outcomes.iter().any(Option::is_some) {
            cost.reductions.note(Reduction::LocalTime, usage);
            cost.note_use(&system);
        }
        cost.add(reached.stats, start.elapsed());
        outcomes
    }

    /// The witness or the error that a goal has in the last state of a replay.
    fn examine(&self, one: &Progress<'_>, replay: &mut Replay<'_>) -> Option<Outcome> {
        let stepper = &mut replay.walker.stepper;
        let finished = one.examine(stepper).and_then(|finished| {
            finished
                .then(|| one.goal.test.resolve(&mut stepper.m, &stepper.source.frame))
                .transpose()
        });
        match finished {
            _ if stepper.overflowed => None,
            Ok(Some(formula)) if one.goal.collect.is_none() => {
                Some(match witness(replay, &formula, one.goal.asks_deadlock()) {
                    Ok(Some(run)) => Outcome::Reached(Box::new(run)),
                    other => Outcome::Failed(Finding::shown_by(Verdict::Satisfied, other)),
                })
            }
            Ok(_) => None,
            Err(failed) => {
                let fault = stepper.m.take_fault(failed);
                let attempt = stepper.attempt.take();
                let setback = self.setback(replay, fault);
                replay.walker.stepper.attempt = attempt;
                if let Setback::Final(finding) = setback {
                    Some(Outcome::Failed(finding))
                } else {
                    None
                }
            }
        }
    }
}

/// A run along the replay into the part of its last state where the formula holds.
pub(super) fn witness(
    replay: &Replay<'_>,
    formula: &Formula,
    asks_deadlock: bool,
) -> Result<Option<Run>, Limit> {
    let stepper = &replay.walker.stepper;

    // The model's own constraints can be met if the state's zone meets them. A deadlock's are
    // derived, and have to come from the valuations that are really reached.
    let exact = match asks_deadlock.then(|| replay.exact_zone()) {
        Some(None) => return Ok(None),
        other => other.flatten(),
    };
    let deadlocks = exact.as_ref().map(|exact| replay.deadlocks(exact));
    let dead = deadlocks.as_ref().map_or(&[][..], |deadlocks| deadlocks.zones());
    let mut result = Ok(None);
    formula.for_each_piece(
        exact.as_ref().unwrap_or(&stepper.zone),
        dead,
        stepper.budget,
        &mut |piece| {
            result = match asks_deadlock {
                true => replay.run_to(piece.zone.constraints(), Ending::Reached),
                false => replay.run_to(piece.atoms.iter().copied(), Ending::Reached),
            };
            if matches!(result, Ok(None)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        },
    )?;
    result
}

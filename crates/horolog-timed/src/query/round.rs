//! One reachability search for some goals, and what its end means for each.

use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use horolog_model::Diagnostic;
use horolog_search::{End, Path};

use super::goals::{Goals, Progress};
use super::reachability::Outcome;
use super::reducing::Objections;
use super::witness::witness;
use super::{Checker, Cost, Finding, Setback, Verdict};
use crate::analysis::clock_bounds::Demand;
use crate::certificate::{Cover, reach_covering};
use crate::code::Fault;
use crate::reduce::local_time::{self, Search};
use crate::reduce::stubborn::IN_VAIN;
use crate::reduce::{Reduction, Usage};
use crate::replay::Replay;
use crate::space::Space;
use crate::step::Hope;
use crate::system::System;

/// A search that is ready to start.
struct Setup<'a> {
    demand: Demand,
    system: System<'a>,
    /// What speaks against local time.
    objection: Option<&'static str>,
}

/// What a search has shown so far.
struct Tally {
    /// For each goal.
    outcomes: Vec<Option<Outcome>>,
    setback: Option<Setback>,
    /// The values that were collected may be wrong, or too few.
    is_polluted: bool,
}

impl Tally {
    /// Whether another search like this one would get no further.
    fn is_fruitless(&self) -> bool {
        self.setback.is_none() && self.outcomes.iter().all(Option::is_none)
    }

    /// Settles the goals that no path has, as far as the end of the search does.
    fn close(
        &mut self,
        mode: &Goals<'_>,
        exhausted: bool,
        approximate: bool,
        cover: Option<Arc<Cover>>,
    ) {
        for (one, outcome) in
            mode.all.iter().zip(&mut self.outcomes).filter(|(_, outcome)| outcome.is_none())
        {
            // A goal that collects may have had enough early; a witness is settled by its path.
            let is_over = if one.done.load(Relaxed) {
                one.goal.collect.is_some() && !self.is_polluted
            } else {
                exhausted
            };
            if is_over {
                let values =
                    std::mem::take(&mut *one.values.write().expect("no panic while locked"));
                let (idles_from, cover) = (one.idles_from.load(Relaxed), cover.clone());
                *outcome = Some(Outcome::Collected { values, idles_from, approximate, cover });
            } else if let Some(Setback::Final(finding)) = &self.setback {
                *outcome = Some(Outcome::Failed(finding.clone()));
            }
        }
    }
}

impl<'a> Checker<'a> {
    /// Searches once. That settles a goal or widens something, or it adds to the `objections`, so
    /// that the next round gets further.
    pub(super) fn round(
        &self,
        mode: &Goals<'_>,
        objections: &mut Objections,
        cost: &mut Cost,
    ) -> Vec<Option<Outcome>> {
        let start = Instant::now();
        // What an earlier round has stored is gone.
        cost.stats.stored = 0;
        let Setup { demand, system, objection } = match self.set_up(mode, objections, cost) {
            Ok(setup) => setup,
            Err(reason) => {
                let refusal = |_| Some(Outcome::Failed(reason.clone().into()));
                return mode.all.iter().map(refusal).collect();
            }
        };
        let space = Space { system: &system, mode, budget: self.budget };
        // Steps that were put in order are walked where no other reduction leaves any out.
        let unpruned = LazyCell::new(|| self.system(&demand).expect("it was set up before"));
        let whole = || Space { system: &unpruned, ..space };
        let (Search { mut reached, usage, reordered }, cover) =
            self.explore(mode, space, &whole, objection);

        let outcomes = mode.all.iter().map(|_| None).collect();
        let mut tally = Tally { outcomes, setback: None, is_polluted: reordered.doubtful };
        if demand.hope.as_ref().is_some_and(Hope::is_dashed) {
            objections.to_hope = true;
            cost.add(reached.stats, start.elapsed());
            return tally.outcomes;
        }
        let exhausted = reached.end == End::Exhausted;
        match reached.end {
            End::Exhausted => {}
            End::Stopped(path) => reached.noted.push(path),
            End::Limit(_) if system.is_pruned_in_vain() && self.budget.check().is_ok() => {
                (objections.stubborn_sets, tally.setback) = (Some(IN_VAIN), Some(Setback::Retry))
            }
            // The budget's reason goes first: a search may have been abandoned just before it ran out.
            End::Limit(limit) => {
                tally.setback = Some(self.budget.check().err().unwrap_or(limit).into())
            }
        }
        let widen = || Some(self.setback(&Replay::new(space, []), Fault::NarrowLane));
        if reordered.overflowed {
            tally.setback = widen();
        }
        reached.noted.into_iter().for_each(|path| self.follow(mode, space, path, &mut tally));
        reordered.paths.into_iter().for_each(|path| self.follow(mode, whole(), path, &mut tally));
        tally.close(mode, exhausted, system.approximate.load(Relaxed), cover);

        // A representative's bounds may have overflowed where those of the state reached do not.
        if tally.is_fruitless() && system.exchanges.is_some() {
            tally.setback = widen();
        }
        if tally.is_fruitless() {
            let earlier = objections.local_time.replace("what it found could not be put in order");
            assert!(earlier.is_none(), "a search makes progress");
        } else if usage == Usage::Used || tally.outcomes.iter().any(Option::is_some) {
            cost.reductions.note(Reduction::LocalTime, usage);
            cost.note_use(&system);
        }
        cost.add(reached.stats, start.elapsed());
        tally.outcomes
    }

    /// The system with the clock bounds that the goals need, and the reductions that they allow.
    fn set_up(
        &self,
        mode: &Goals<'_>,
        objections: &Objections,
        cost: &mut Cost,
    ) -> Result<Setup<'a>, Diagnostic> {
        let goals = || mode.all.iter().map(|one| one.goal);
        let mut demand = Demand {
            needs: goals().flat_map(|goal| goal.demand.needs.clone()).collect(),
            exact: goals().any(|goal| goal.demand.exact),
            ..Demand::default()
        };
        let mut system = self.system(&demand)?;
        self.note_symmetry(&system, cost);
        let aims: Vec<_> = goals().map(|goal| &goal.aim).collect();
        let objection = self.choose_for_states(&mut system, &aims, objections, cost);
        // Stubborn sets keep the deadlocks, but not the discrete states that hope is about.
        if goals().all(|goal| goal.is_any_deadlock())
            && !objections.to_hope
            && system.stubborn.is_none()
            && !self.options.evidence
            && let hope @ Some(_) = Hope::of(self.program)
        {
            demand.hope = hope;
            system = self.system(&demand)?;
        }
        Ok(Setup { demand, system, objection })
    }

    /// The search itself, and its states if they are wanted as evidence.
    fn explore<'s>(
        &self,
        mode: &Goals<'_>,
        space: Space<'s>,
        whole: &dyn Fn() -> Space<'s>,
        objection: Option<&'static str>,
    ) -> (Search, Option<Arc<Cover>>) {
        if !self.options.evidence {
            let tests: Vec<_> = mode.all.iter().map(|one| &one.goal.test).collect();
            return (local_time::reach(space, whole, &tests, self.options, objection), None);
        }
        let (mut cover, is_kept) = (None, mode.all.iter().any(|one| one.goal.collect.is_none()));
        let reached = reach_covering(space, &self.options.reach, is_kept.then_some(&mut cover));
        let usage = Usage::Unused("its zones are no evidence");
        (Search { reached, usage, reordered: Default::default() }, cover)
    }

    /// Replays a path that the search has reported, to learn which goals or which fault it shows.
    fn follow(&self, mode: &Goals<'_>, space: Space<'_>, path: Path, tally: &mut Tally) {
        let mut replay = Replay::new(space, path);
        let mut fault = replay.fault.take();
        if fault != Some(Fault::NarrowLane) && !replay.steps.is_empty() {
            for (one, outcome) in mode.all.iter().zip(&mut tally.outcomes) {
                // Deadlocks are known only once all successors are.
                if outcome.is_none() && (fault.is_none() || !one.goal.asks_deadlock()) {
                    *outcome = self.examine(one, &mut replay);
                }
            }
        }
        if replay.walker.stepper.overflowed {
            fault = Some(Fault::NarrowLane);
        }
        tally.is_polluted |= fault.is_some();
        if let Some(fault) = fault.filter(|_| !matches!(tally.setback, Some(Setback::Retry))) {
            tally.setback = Some(self.setback(&replay, fault));
        }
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

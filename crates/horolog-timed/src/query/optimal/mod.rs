//! The run to a goal with the fewest steps, or in the least time.
//!
//! It takes a search of its own, once the verdict is known, so that the first search is free to use
//! any order and any reduction. For the least time, a clock that is never reset measures it, and
//! states are expanded by the least value that they allow it (Behrmann, Fehnker, Hune, Larsen,
//! Pettersson and Romijn, "Efficient guiding towards cost-optimality in UPPAAL", 2001).

mod frontier;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use horolog_model::{Network, Predicate, Query};
use horolog_search::{Budget, Limit, Path, StateSpace, Successors};
use horolog_zone::{Bound, ClockBounds, Constraint, Zone};

use self::frontier::{Frontier, NodeId};
use super::goals::Goal;
use super::plain::Plain;
use super::value_set::Positions;
use super::witness::witness;
use super::{Checker, Finding, Options, Setback, Verdict, Warning, persist, with_checker};
use crate::code::{Failed, Fault};
use crate::predicate::{Formula, TestCompiler, expressions};
use crate::replay::Replay;
use crate::run::{Ending, Run, Time};
use crate::space::Space;
use crate::step::{Frame, Stepper};

/// Which of the runs that show a verdict is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    /// One with the fewest discrete steps.
    Shortest,
    /// One that takes the least time.
    Fastest,
}

impl Trace {
    /// The warning for a run that is left as it was found.
    pub fn in_doubt(self, reason: &str) -> Warning {
        let kind = match self {
            Self::Shortest => "shortest",
            Self::Fastest => "fastest",
        };
        Warning { text: format!("this run may not be the {kind}: {reason}"), run: None }
    }
}

/// Replaces the run of a finding for `query` by an optimal one, or else adds a warning.
pub fn optimise(
    network: &Network,
    query: &Query,
    trace: Trace,
    budget: &Budget,
    finding: &mut Finding,
) {
    let Some(found) = finding.run.as_deref_mut() else { return };
    let (start, visited) = (Instant::now(), budget.visited());
    let result = match (query, &found.ending) {
        (Query::Possibly(predicate) | Query::Invariantly(predicate), Ending::Reached) => {
            let wanted = matches!(query, Query::Possibly(_));
            best_run(network, (predicate, wanted), trace, found, budget)
        }
        (_, Ending::Error(_)) => Err("runs into an error are shown as found".into()),
        _ => Err("runs that go on for ever, or cannot go on, are shown as found".into()),
    };
    finding.stats.visited += budget.visited() - visited;
    finding.elapsed += start.elapsed();
    finding.warning = result.unwrap_or_else(|why| Some(trace.in_doubt(&why))).map(Box::new);
}

/// Improves `found`, or gives the reason why it cannot.
fn best_run(
    network: &Network,
    (predicate, wanted): (&Predicate, bool),
    trace: Trace,
    found: &mut Run,
    budget: &Budget,
) -> Result<Option<Warning>, String> {
    let time = found.duration();
    if trace == Trace::Fastest && time == Time::default() {
        return Ok(None);
    }
    let observed = expressions([predicate]);
    let options = Options { reductions: false, ..Options::default() };
    let result = with_checker(network, &observed, &options, budget, |checker| {
        let goal = Goal::witness(&mut TestCompiler::new(checker.program), predicate, wanted)?;
        let horizon = i64::try_from(time.0.floor() + 1).map_err(|_| Limit::Capacity)?;
        persist(|| checker.optimal(&goal, (trace == Trace::Fastest).then_some(horizon)))
    });
    let (run, warning) = result.unwrap_or_else(|reason| Err(reason.into())).map_err(|finding| {
        match finding.verdict {
            Verdict::Error(error) => format!("a run-time error comes first ({error})"),
            Verdict::Unsupported(reason) => reason.message,
            Verdict::Unknown(reason) => reason,
            _ => unreachable!("a setback decides nothing"),
        }
    })?;
    *found = run;
    Ok(warning)
}

/// The least position of a global clock in a zone.
fn earliest(zone: &Zone, frame: &Frame, clock: u16) -> i64 {
    Positions::of_clock(zone, frame.position(clock).expect("it is needed everywhere")).first
}

/// What the goal costs in the loaded state, which itself costs `cost`, if it holds there.
fn cost_of_goal(
    stepper: &mut Stepper<'_>,
    goal: &Goal,
    clock: Option<u16>,
    cost: i64,
) -> Result<Option<i64>, Failed> {
    let formula = goal.test.resolve(&mut stepper.m, &stepper.source.frame)?;
    let (clock, mut least) = (clock.and_then(|clock| stepper.source.frame.position(clock)), None);
    stepper.for_each_piece(&formula, &mut |piece| {
        let here = clock.map_or(cost, |clock| Positions::of_clock(piece.zone, clock).first);
        least = Some(here.min(least.unwrap_or(here)));
        if here > cost { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(least)
}

impl Checker<'_> {
    /// The shortest run to a goal that is reachable, or the fastest if some run is known to take
    /// less than `horizon`.
    fn optimal(
        &self,
        goal: &Goal,
        horizon: Option<i64>,
    ) -> Result<(Run, Option<Warning>), Setback> {
        let clock = horizon.map(|_| self.program.extra_clock());
        let demand = match clock.zip(horizon) {
            // With an upper bound alone, a state covers those that are like it but later.
            Some((clock, upper)) => {
                goal.demand.with_clock(clock, ClockBounds { lower: ClockBounds::NEVER, upper })
            }
            None => goal.demand.clone(),
        };
        let system = self.system(&demand)?;
        let deadlocks = goal.asks_deadlock();
        let mode = Plain { deadlocks, reads_clocks: !goal.demand.needs.is_empty() };
        let space = Space { system: &system, mode: &mode, budget: self.budget };
        let (cost, path) = cheapest(space, goal, clock)
            .map_err(|(fault, path)| self.setback(&Replay::new(space, path), fault))?;

        let mut replay = Replay::new(space, path);
        let stepper = &mut replay.walker.stepper;
        let mut formula =
            goal.test.resolve(&mut stepper.m, &stepper.source.frame).expect("it has held here");
        let (time, is_infimum) = Positions { first: cost, last: cost }.lower();
        if let Some(clock) = clock {
            let bound = if is_infimum { Bound::strict(time + 1) } else { Bound::weak(time) };
            let deadline = stepper.source.frame.localise(Constraint::upper(clock, bound));
            formula = Formula::Junction(true, vec![formula, Formula::Clock(deadline)]);
        }
        let run = witness(&replay, &formula, deadlocks)?.ok_or_else(Finding::approximate)?;
        let warning = (clock.is_some() && is_infimum).then(|| {
            let known = format!("every run takes longer than {time}");
            if system.approximate.load(Relaxed) {
                return Trace::Fastest.in_doubt(&format!("with stopwatches, only that {known}"));
            }
            let text = format!("no run is the fastest: {known}, by as little as one likes");
            Warning { text, run: None }
        });
        Ok((run, warning))
    }
}

/// The least cost of the goal, in steps or as a position of `clock`, and the path that has it.
fn cheapest(
    space: Space<'_>,
    goal: &Goal,
    clock: Option<u16>,
) -> Result<(i64, Path), (Fault, Path)> {
    let (mut walker, mut probe) = (space.walker(), space.walker().stepper);
    let mut frontier = Frontier::new(space.order(), space.key_words());
    let mut out = Successors::new(space.key_words());
    let (mut cost, mut node, mut best) = (0, None, None::<(i64, NodeId)>);
    let mut stepped = walker.step(None, &mut out);
    while best.is_none_or(|(least, _)| least > cost) {
        stepped.map_err(|fault| (fault, frontier.path(node)))?;
        for (successor, index) in out.iter().zip(0..) {
            frontier.offer(successor.state, (node, index), || {
                clock.map_or(cost + 1, |clock| {
                    probe.load(successor.state, None);
                    earliest(&probe.zone, &probe.source.frame, clock)
                })
            });
        }
        let is_cheaper = |&(next, _): &(i64, _)| best.is_none_or(|(least, _)| next < least);
        let Some((next, id)) = frontier.pop().filter(is_cheaper) else { break };
        (cost, node) = (next, Some(id));
        space.budget.add_visited(1);
        space.budget.check().map_err(|limit| (Fault::Limit(limit), Path::new()))?;
        out.clear();
        stepped = walker.step(Some(frontier.state(id)), &mut out);

        // A goal counts in a state whose steps fail, unless it takes them to know.
        let stepper = &mut walker.stepper;
        let mut here = Ok(None);
        if stepped.is_ok() || !goal.asks_deadlock() {
            here = cost_of_goal(stepper, goal, clock, cost).map_err(|f| stepper.m.take_fault(f));
        }
        if stepper.has_overflowed() || probe.has_overflowed() {
            here = Err(Fault::NarrowLane);
        }
        let here = here.map_err(|fault| (fault, frontier.path(node)))?;
        best = best.into_iter().chain(here.map(|here| (here, id))).min();
    }
    let (cost, id) = best.expect("the goal is known to be reachable");
    Ok((cost, frontier.path(Some(id))))
}

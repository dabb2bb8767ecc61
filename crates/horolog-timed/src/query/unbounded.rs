//! The values of a clock that cycles may carry beyond every horizon.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use horolog_model::{Diagnostic, Extremum, Place, Term};
use horolog_search::{Acceptance, Budget, Limit};
use horolog_zone::{Bound, ClockBounds, Constraint};

use super::clock_graph::{Clocked, GOAL, Node, RESET, TICK};
use super::goals::Goal;
use super::value_set::{Positions, ValueSet};
use super::values::Task;
use super::{Checker, Cost, Finding, persist};
use crate::closure::closure;
use crate::predicate::TestCompiler;
use crate::space::Space;
use crate::step::Ticker;

impl Checker<'_> {
    /// The clock's values if it is unbounded (for `sup`, only that they are). `None` leaves the
    /// answer to a higher horizon.
    pub(super) fn beyond_horizon(
        &self,
        compiler: &mut TestCompiler<'_, '_>,
        task: &Task<'_>,
        cost: &mut Cost,
    ) -> Result<Option<ValueSet>, Finding> {
        let Term::Clock(place) = task.term else { return Ok(None) };
        let goal = Goal::witness(compiler, task.predicate, true)?;
        let clocks = compiler.values.clocks(place);
        let writes = || {
            self.program
                .clock_facts
                .writes()
                .filter(|write| write.targets.iter().any(|t| clocks.contains(t)))
        };
        // The ticker can follow a clock that is only ever set to constants within a period.
        let shadows = (clocks.len() == 1 && !writes().any(|write| write.is_copy()))
            .then(|| (clocks[0], RESET));
        let period =
            writes().map(|write| write.offset.high).fold(self.largest_constant(), i64::max);
        let ticker = Ticker { clock: self.program.extra_clock(), period, shadows };
        let mode = Clocked { goal: &goal, ticker };
        if shadows.is_none() && self.symmetry.is_ok() {
            let reason = "a value has to be followed from clock to clock";
            return self.under(Err(&reason)).beyond_horizon(compiler, task, cost);
        }

        if task.extremum == Extremum::Bounds && shadows.is_some() && !goal.asks_deadlock() {
            let nodes = self
                .with_ticker(&mode, place, true, cost)?
                .expect("only a `sup` takes the short cut");
            let values = periodic_values(&nodes, period, self.budget)?;
            return values.map(Some).ok_or_else(|| {
                Diagnostic::new(place.span, "the values form infinitely many intervals").into()
            });
        }
        let unbounded = match self.with_ticker(&mode, place, false, cost)? {
            Some(nodes) => grows_on_a_cycle(&nodes, self.budget)?,
            None => true,
        };
        if unbounded && task.extremum == Extremum::Bounds {
            let reason = "the bounds of an unbounded clock cannot be computed if it is a copy, varies, or goes with `deadlock`";
            return Err(Diagnostic::new(place.span, reason).into());
        }
        let mut values = ValueSet::default();
        values.insert(Positions { first: 0, last: Positions::INFINITE });
        Ok(unbounded.then_some(values))
    }

    /// The graph with ticks that are `forced` at the end of each period, or else only possible from
    /// then on. In the second case, `None` says that a quicker search has found the clock unbounded.
    fn with_ticker(
        &self,
        mode: &Clocked<'_>,
        place: &Place,
        forced: bool,
        cost: &mut Cost,
    ) -> Result<Option<Vec<Node>>, Finding> {
        let Ticker { clock, period, shadows } = mode.ticker;
        let upper = if forced { period } else { ClockBounds::NEVER };
        let mut demand = mode.goal.demand.with_clock(clock, ClockBounds { lower: period, upper });
        demand.ceilings.extend(forced.then_some(Constraint::upper(clock, Bound::weak(period))));
        persist(|| {
            let system = self.system(&demand)?;
            let space = Space { system: &system, mode, budget: self.budget };
            // A cycle that ticks in the goal and spares the clock is enough, though not needed.
            let pumps = Acceptance::And(vec![
                Acceptance::all_of(TICK | GOAL),
                Acceptance::Fin(RESET.trailing_zeros()),
            ]);
            if !forced && shadows.is_some() && self.find_lasso(space, &pumps, None, cost)?.is_some()
            {
                return if system.approximate.load(Relaxed) {
                    Err(Finding::approximate().into())
                } else {
                    Ok(None)
                };
            }
            self.clock_graph(space, mode, &self.program.compiler.clock(Some(place)), cost).map(Some)
        })
    }
}

/// Whether a value can go round a cycle on which it grows, through any copies, and then be the
/// clock's in the goal. Copies that lose something are left out, so a `false` proves nothing.
fn grows_on_a_cycle(nodes: &[Node], budget: &Budget) -> Result<bool, Limit> {
    let mut incoming = vec![Vec::new(); nodes.len()];
    for (source, node) in nodes.iter().enumerate() {
        node.arcs.iter().for_each(|arc| incoming[arc.target].push((source, arc)));
    }
    // Where the value that a clock has in a node can come from, and whether it grows on the way.
    let sources = |(node, clock): (usize, u16)| {
        incoming[node].iter().filter_map(move |&(source, arc)| {
            let write = arc.writes.iter().find(|write| write.clock == clock);
            let (from, offset) = write.map_or((clock, 0), |write| (write.source, write.offset));
            (from != 0 && offset >= 0)
                .then_some(((source, from), offset > 0 || arc.colours & TICK != 0))
        })
    };
    let origins = |value| sources(value).map(|(source, _)| source);
    // After `n` rounds, these are the values that reach the goal by a path that grows `n` times.
    let in_goal =
        nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.goal.as_ref()?.1)));
    let mut live = closure(in_goal, origins);
    loop {
        budget.check()?;
        let growing = live.iter().flat_map(|&value| sources(value)).filter(|&(_, grows)| grows);
        let fewer = closure(growing.map(|(source, _)| source), origins);
        if fewer.len() == live.len() {
            return Ok(!live.is_empty());
        }
        live = fewer;
    }
}

/// The values of a shadowed clock under forced ticks: `n` periods plus the ticker's value, where
/// `n` counts the ticks since it was set. The sets of nodes for `n = 0, 1, ...` must come round
/// again, so the values do too. `None` if they are infinitely many intervals.
fn periodic_values(
    nodes: &[Node],
    period: i64,
    budget: &Budget,
) -> Result<Option<ValueSet>, Limit> {
    let follow = |node: usize, colours| {
        nodes[node].arcs.iter().filter(move |arc| arc.colours & (TICK | RESET) == colours)
    };
    let until_tick = |starts: Vec<usize>| {
        let mut all = Vec::from_iter(closure(starts, |at| follow(at, 0).map(|arc| arc.target)));
        all.sort_unstable();
        all
    };
    let set = (0..nodes.len()).flat_map(|node| follow(node, RESET)).map(|arc| arc.target);
    let mut present = until_tick(set.chain([0]).collect());
    let (mut first_seen, mut phases) = (HashMap::default(), Vec::new());
    let start = loop {
        budget.check()?;
        if let Some(start) = first_seen.insert(present.clone(), phases.len()) {
            break start;
        }
        let here = phases.push_mut(ValueSet::default());
        let goals = present.iter().filter_map(|&node| nodes[node].goal.as_ref());
        goals.flat_map(|(ranges, _)| ranges.iter()).for_each(|range| here.insert(range));
        present = until_tick(
            present.iter().flat_map(|&node| follow(node, TICK)).map(|arc| arc.target).collect(),
        );
    };
    // A period's last instant is the next one's first, so the repeating part is laid out twice.
    let mut values = ValueSet::default();
    for (ranges, count) in phases.iter().chain(&phases[start..]).zip(0..) {
        let shift = 2 * period * count;
        ranges.iter().for_each(|range| {
            values.insert(Positions { first: range.first + shift, last: range.last + shift })
        });
    }
    if phases[start..].iter().all(|ranges| ranges.hull().is_none()) {
        return Ok(Some(values));
    }
    let round =
        Positions { first: 2 * period * start as i64 + 1, last: 2 * period * phases.len() as i64 };
    if !values.contains(round) {
        return Ok(None);
    }
    values.insert(Positions { last: Positions::INFINITE, ..round });
    Ok(Some(values))
}

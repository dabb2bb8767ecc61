//! What a reachability search looks for in each state.

use std::ops::ControlFlow;
use std::sync::RwLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};

use horolog_model::{Diagnostic, Extremum, Predicate};
use horolog_search::{Halt, Limit, State, Successors};

use super::value_set::{Positions, ValueSet};
use crate::analysis::clock_bounds::Demand;
use crate::code::{Code, Failed, Fault};
use crate::predicate::{Formula, Piece, Test, TestCompiler};
use crate::reduce::stubborn::Aim;
use crate::space::Mode;
use crate::step::Stepper;

/// An expression whose values are collected.
pub(super) struct Collect {
    pub extremum: Extremum,
    /// Gives an integer, or the number of a clock.
    pub term: Code,
    /// For a clock, the value up to which the search knows it exactly.
    pub horizon: Option<i64>,
}

/// States to find one of, or to collect values in.
pub(super) struct Goal {
    pub test: Test,
    pub demand: Demand,
    pub collect: Option<Collect>,
    /// The same in the terms of the model.
    pub aim: Aim,
}

impl Goal {
    /// A state in which the predicate has the truth value `wanted`.
    pub fn witness(
        compiler: &mut TestCompiler<'_, '_>,
        predicate: &Predicate,
        wanted: bool,
    ) -> Result<Self, Diagnostic> {
        let test = compiler.compile(predicate, wanted);
        let demand = std::mem::take(&mut compiler.demand);
        let aim = Aim { predicate: predicate.clone(), wanted, term: None };
        Ok(Self { test: test?, demand, collect: None, aim })
    }

    /// Whether any deadlock will do, and nothing else.
    pub fn is_any_deadlock(&self) -> bool {
        matches!(self.test, Test::Deadlock(true)) && self.collect.is_none()
    }

    pub fn asks_deadlock(&self) -> bool {
        self.demand.exact
    }
}

/// What one search has found for a goal.
pub(super) struct Progress<'g> {
    pub goal: &'g Goal,
    /// The search has nothing more to find for it.
    pub done: AtomicBool,
    pub values: RwLock<ValueSet>,
    /// The hull of `values`, which most states leave as it is.
    least: AtomicI64,
    greatest: AtomicI64,
    /// The least position from which the clock is seen to grow for ever by waiting.
    pub idles_from: AtomicI64,
}

impl Progress<'_> {
    /// Takes in the loaded state, and tells whether the search has no more to find.
    pub fn examine(&self, stepper: &mut Stepper<'_>) -> Result<bool, Failed> {
        let formula = self.goal.test.resolve(&mut stepper.m, &stepper.source.frame)?;
        if matches!(formula, Formula::Const(false)) {
            return Ok(false);
        }
        let mut found = matches!(formula, Formula::Const(true));
        if !found {
            stepper.for_each_piece(&formula, &mut |_| {
                found = true;
                ControlFlow::Break(())
            })?;
        }
        let Some(collect) = self.goal.collect.as_ref().filter(|_| found) else { return Ok(found) };
        let value = collect.term.run(&mut stepper.m)?;
        let Some(horizon) = collect.horizon else {
            self.add(collect.extremum, Positions { first: value, last: value });
            return Ok(false);
        };
        let clock =
            stepper.source.frame.position(value as u16).expect("the goal keeps its clock active");
        let idles = stepper.source.can_idle() && stepper.source.stopped.is_empty();
        let mut add = |piece: Piece<'_>| {
            let range = Positions::of_clock(piece.zone, clock);
            self.add(collect.extremum, range);
            if idles
                && range.last == Positions::INFINITE
                && formula.survives_waiting(piece.zone, piece.dead)
            {
                self.idles_from.fetch_min(range.first, Relaxed);
            }
            ControlFlow::Continue(())
        };
        stepper.for_each_piece(&formula, &mut add)?;
        Ok(collect.extremum == Extremum::Sup && self.greatest.load(Relaxed) > 2 * horizon)
    }

    fn add(&self, extremum: Extremum, range: Positions) {
        let known = match extremum {
            Extremum::Sup => range.last <= self.greatest.load(Relaxed),
            Extremum::Inf => range.first >= self.least.load(Relaxed),
            Extremum::Bounds => self.values.read().expect("no panic while locked").contains(range),
        };
        if !known {
            self.values.write().expect("no panic while locked").insert(range);
            self.least.fetch_min(range.first, Relaxed);
            self.greatest.fetch_max(range.last, Relaxed);
        }
    }
}

/// The model's own steps, with a look at every state for some goals.
pub(super) struct Goals<'g> {
    pub all: Vec<Progress<'g>>,
    open: AtomicUsize,
    asks_deadlock: bool,
    asks_timing: bool,
}

impl<'g> Goals<'g> {
    pub fn new(goals: impl Iterator<Item = &'g Goal>) -> Self {
        let progress = |goal| Progress {
            goal,
            done: false.into(),
            values: RwLock::default(),
            least: i64::MAX.into(),
            greatest: i64::MIN.into(),
            idles_from: i64::MAX.into(),
        };
        let all: Vec<_> = goals.map(progress).collect();
        let asks_deadlock = all.iter().any(|one| one.goal.asks_deadlock());
        let of_clock =
            |one: &Progress<'_>| one.goal.collect.as_ref().is_some_and(|c| c.horizon.is_some());
        Self { open: all.len().into(), asks_deadlock, asks_timing: all.iter().any(of_clock), all }
    }
}

impl Mode for Goals<'_> {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        stepper.wants_enablings = self.asks_deadlock;
        stepper.defers_zone =
            !self.asks_timing && !self.all.iter().any(|one| one.goal.test.has_clocks());
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.start(self.all.iter().any(|one| !one.goal.demand.needs.is_empty()), out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        _: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        if self.asks_timing && !self.asks_deadlock {
            stepper.settle()?;
        }
        stepper.successors_and_deadlocks(out)
    }

    fn inspect(&self, stepper: &mut Stepper<'_>) -> Result<(), Halt> {
        // The search starts again without stubborn sets, which leaves room for other reductions.
        if stepper.system.is_pruned_in_vain() {
            return Err(Halt::Limit(Limit::Abandoned));
        }
        let mut result = Ok(());
        for one in self.all.iter().filter(|one| !one.done.load(Relaxed)) {
            // Nearly every state fails a test of its data, and needs no closer look.
            if let Test::Data(code, wanted) = &one.goal.test {
                let holds = code.holds(&mut stepper.m);
                if holds.map_err(|failed| stepper.m.take_fault(failed)) == Ok(!wanted) {
                    continue;
                }
            }
            // An error in a goal ends that goal alone.
            let finished = match one.examine(stepper).map_err(|failed| stepper.m.take_fault(failed))
            {
                Err(Fault::Limit(limit)) => return Err(limit.into()),
                other => other.unwrap_or(true),
            };
            if stepper.overflowed {
                return Err(Halt::Stop);
            }
            if finished && !one.done.swap(true, Relaxed) {
                result = Err(if self.open.fetch_sub(1, Relaxed) == 1 {
                    Halt::Stop
                } else {
                    Halt::Noted
                });
            }
        }
        result
    }
}

//! The search for a run, with as little of a construction for time divergence as will do.
//!
//! A graph that lets some Zeno cycles through still settles the question if it has no accepting
//! cycle, or if time can diverge on the one that is found. Any other cycle says what to add.

use horolog_model::Interval;
use horolog_search::{Acceptance, Emptiness, Lasso, Law};
use horolog_zone::ClockBounds;

use super::guessing::Guessing;
use super::pacing::Pacing;
use super::rationed::Rationed;
use super::ticking::Ticking;
use super::watched::Watched;
use super::{Divergence, FIRST_OWN, Runs, STEP, TIME, Zeno};
use crate::query::{Checker, Cost, Finding, Setback, Verdict, persist};
use crate::reduce::symmetry::{ClockOrbit, clock_orbits};
use crate::replay::{Replay, lasso_run};
use crate::run::{Ending, Run};
use crate::space::{Mode, Space};
use crate::step::{StepKind, Ticker};
use crate::system::System;

/// The states that a search may visit while the extra clock has the period 1.
const SHORT_PERIOD_RATION: u64 = 1_000;

/// With fewer than 2 to the power of this many symmetries, the extra clock tends to cost more than
/// they save.
const BITS_FOR_TICKS: f64 = 9.0;

/// What a search of a guessing graph comes to.
enum Round {
    Settled(Option<Box<Run>>),
    /// It found a Zeno cycle, which these clocks spoil.
    Spoilt(Watched),
}

/// The run of a lasso that is known to count.
fn shown(space: Space<'_>, lasso: &Lasso, zeno: Zeno) -> Result<Run, Setback> {
    lasso_run(space, lasso, zeno == Zeno::Exclude)?.ok_or_else(|| Finding::approximate().into())
}

impl Checker<'_> {
    /// One of the runs, if there is any.
    pub(in crate::query) fn find_run(
        &self,
        runs: &Runs<'_>,
        cost: &mut Cost,
    ) -> Result<Option<Run>, Finding> {
        let plain = runs.demand.needs.is_empty() && self.has_plain_clocks();
        let orbits = &clock_orbits(self.symmetry.ok(), self.program.network);
        if runs.zeno == Zeno::Include {
            let first = FIRST_OWN + runs.colours;
            let pacing = plain.then(|| Pacing::new(self.program, orbits, first)).flatten();
            return persist(|| {
                let mut system = self.system_for_runs(&runs.demand, cost)?;
                let mode = (runs.mode)(&mut system.layout);
                let graph = (&system, &*mode, pacing.as_ref());
                self.on_lasso(runs, graph, Acceptance::True, cost, |space, lasso| {
                    shown(space, lasso, runs.zeno)
                })
            });
        }
        let mut watched = match self.options.divergence {
            Divergence::Auto if plain => Some(self.watched_for_free(runs, orbits)),
            Divergence::Auto => Some(Watched::default()),
            Divergence::Guess if plain => Some(Watched::default()),
            Divergence::Acceptance if plain => Some(Watched::all(self.program).modulo(orbits)),
            _ => None,
        };
        while let Some(mut known) = watched.take() {
            match self.guess(runs, (&known, orbits), plain, cost)? {
                Round::Settled(run) => return Ok(run.map(|run| *run)),
                Round::Spoilt(more) => {
                    let (before, more) = (known.clone(), more.modulo(orbits));
                    known.paired.extend(more.paired);
                    known.guessed.extend(more.guessed);
                    watched = (known != before).then_some(known);
                }
            }
        }
        if plain
            && self.options.divergence != Divergence::Clock
            && orbits.iter().any(|orbit| orbit.is_exchanged)
            && self.symmetry.is_ok_and(|group| group.bits() < BITS_FOR_TICKS)
        {
            return self.under(Err(&"Zeno runs hide behind it")).find_run(runs, cost);
        }
        self.tick(runs, cost)
    }

    /// Pairs add no state, and spare reachability first the closer look at cycles that a bound
    /// ends. But they take colours, and the searches that know no `Fin` would never get their turn.
    fn watched_for_free(&self, runs: &Runs<'_>, orbits: &[ClockOrbit]) -> Watched {
        let paired = Watched::pairs(self.program, orbits);
        let fits = paired.colours(orbits, FIRST_OWN + runs.colours).is_some();
        if fits && self.options.emptiness.algorithm == Emptiness::Auto {
            paired
        } else {
            Watched::default()
        }
    }

    /// Whether every clock runs, is only ever reset to 0, and is compared with no other.
    fn has_plain_clocks(&self) -> bool {
        let facts = &self.program.clock_facts;
        !self.program.network.has_stopwatches()
            && facts.constants().cuts.is_empty()
            && facts.writes().all(|write| !write.is_copy() && write.offset == Interval::point(0))
    }

    /// What `conclude` makes of a lasso of the runs that also meets `more`.
    fn on_lasso<T>(
        &self,
        runs: &Runs<'_>,
        (system, mode, pacing): (&System<'_>, &dyn Mode, Option<&Pacing>),
        more: Acceptance,
        cost: &mut Cost,
        conclude: impl FnOnce(Space<'_>, &Lasso) -> Result<T, Setback>,
    ) -> Result<Option<T>, Setback> {
        let rationed = runs
            .ration
            .map(|ration| Rationed::new(mode, ration.saturating_sub(cost.stats.visited)));
        let mode = rationed.as_ref().map_or(mode, |rationed| rationed);
        let space = Space { system, mode, budget: self.budget };
        let acceptance = Acceptance::And(vec![runs.acceptance.clone(), more]);
        let lawful = pacing.map(|pacing| pacing.law(mode, system));
        let lawful = lawful.as_ref().map(|(mode, condition)| (Space { mode, ..space }, condition));
        let law = lawful.as_ref().map(|(space, condition)| Law { space, condition });
        self.find_lasso(space, &acceptance, law, cost)?
            .map(|lasso| conclude(space, &lasso))
            .transpose()
    }

    /// Searches the guessing graph. Unless the clocks are `plain`, none may be watched, and only
    /// fixed delays show that time diverges. No clock is blamed where that graph cannot help.
    fn guess(
        &self,
        runs: &Runs<'_>,
        (watched, orbits): (&Watched, &[ClockOrbit]),
        plain: bool,
        cost: &mut Cost,
    ) -> Result<Round, Finding> {
        let Some(colours) = watched.colours(orbits, FIRST_OWN + runs.colours) else {
            return Ok(Round::Spoilt(Watched::default()));
        };
        let conclude = |space: Space<'_>, lasso: &Lasso| {
            if !plain {
                let certain =
                    |run: &Run| !matches!(run.ending, Ending::Loop { fixed_delays: false, .. });
                return Ok(match lasso_run(space, lasso, true)?.filter(certain) {
                    None => Round::Spoilt(Watched::default()),
                    run => Round::Settled(run.map(Box::new)),
                });
            }
            let steps = Replay::new(space, lasso.stem.iter().chain(&lasso.cycle).copied()).steps;
            let idles = steps.last().is_some_and(|step| step.kind == StepKind::Idle);
            let cycle: Vec<_> =
                steps.into_iter().skip(lasso.stem.len()).map(|step| step.leg).collect();
            Ok(match Watched::spoiling(&cycle).filter(|_| !idles) {
                Some(clocks) => Round::Spoilt(clocks),
                None => Round::Settled(Some(shown(space, lasso, runs.zeno)?.into())),
            })
        };
        let round = persist(|| {
            let mut system = self.system_for_runs(&runs.demand, cost)?;
            let inner = (runs.mode)(&mut system.layout);
            let mode = Guessing::new(&*inner, &colours, &system);
            self.on_lasso(runs, (&system, &mode, None), mode.acceptance(), cost, conclude)
        })?;
        Ok(round.unwrap_or(Round::Settled(None)))
    }

    /// Searches the graph with an extra clock. Any period shows divergence, but with a short one a
    /// wait for a large constant takes a zone for each tick, and with a long one a quick loop takes
    /// a zone for each round.
    fn tick(&self, runs: &Runs<'_>, cost: &mut Cost) -> Result<Option<Run>, Finding> {
        let mut all = self.program.clock_facts.constants();
        runs.demand.needs.iter().for_each(|(_, needs)| _ = all.absorb(needs));
        let largest = all.magnitude();
        if largest > 1 {
            let ration =
                runs.ration.unwrap_or(u64::MAX).min(cost.stats.visited + SHORT_PERIOD_RATION);
            let (demand, acceptance) = (runs.demand.clone(), runs.acceptance.clone());
            let brief = Runs { demand, acceptance, ration: Some(ration), ..*runs };
            match self.tick_every(1, &brief, cost) {
                Err(Finding { verdict: Verdict::Unknown(_), .. }) => self.budget.check()?,
                settled => return settled,
            }
        }
        self.tick_every(largest, runs, cost)
    }

    fn tick_every(
        &self,
        period: i64,
        runs: &Runs<'_>,
        cost: &mut Cost,
    ) -> Result<Option<Run>, Finding> {
        let ticker = Ticker { clock: self.program.extra_clock(), period, shadows: None };
        let bounds = ClockBounds { lower: period, upper: ClockBounds::NEVER };
        let demand = runs.demand.with_clock(ticker.clock, bounds);
        persist(|| {
            let mut system = self.system_for_runs(&demand, cost)?;
            let inner = (runs.mode)(&mut system.layout);
            let mode = Ticking { inner: &*inner, ticker, gate: runs.gate };
            self.on_lasso(
                runs,
                (&system, &mode, None),
                Acceptance::all_of(STEP | TIME),
                cost,
                |space, lasso| shown(space, lasso, runs.zeno),
            )
        })
    }
}

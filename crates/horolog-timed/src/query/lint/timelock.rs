//! States in which no step is possible any more, and time cannot go on for ever.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashSet;
use horolog_model::Span;
use horolog_search::{End, Halt, Limit, Path, State, Successors, reach};
use horolog_zone::Zone;

use super::Flaw;
use crate::analysis::clock_bounds::Demand;
use crate::code::Failed;
use crate::query::plain::Plain;
use crate::query::{Checker, Finding, Setback, persist};
use crate::replay::Replay;
use crate::run::Ending;
use crate::space::{Mode, Space};
use crate::step::Stepper;

/// The states that are still visited once a time-lock has been found.
const RATION: u64 = 100_000;

/// The model's own steps, with a note of the first time-lock that each location is blamed for.
#[derive(Default)]
struct Locks {
    blamed: Mutex<HashSet<Span>>,
    /// The states visited since the first was found, that one included.
    visited: AtomicU64,
}

const STEPS: Plain = Plain { deadlocks: true, reads_clocks: false };

impl Mode for Locks {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        STEPS.prepare(stepper);
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        STEPS.initial(stepper, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        state: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        STEPS.expand(stepper, state, out)
    }

    fn inspect(&self, stepper: &mut Stepper<'_>) -> Result<(), Halt> {
        let is_locked = !stepper.source.can_idle() && !stepper.deadlocks.zones().is_empty();
        if (is_locked || self.visited.load(Relaxed) > 0)
            && self.visited.fetch_add(1, Relaxed) > RATION
        {
            return Err(Limit::Abandoned.into());
        } else if !is_locked {
            return Ok(());
        }
        let parts = stepper.deadlocks.zones().to_vec();
        let span = blame(stepper, &parts).map(|(_, flaw)| flaw.diagnostic.span);
        let is_new = span
            .is_some_and(|span| self.blamed.lock().expect("no panic while locked").insert(span));
        if is_new { Err(Halt::Noted) } else { Ok(()) }
    }
}

/// The location that stops time in a dead part of the loaded state, with the reason.
fn culprit(stepper: &mut Stepper<'_>, dead: &Zone) -> Option<(Span, String)> {
    let program = stepper.system.program;
    let mut suspects = Vec::new();
    for (process, index) in program.network.processes.iter().zip(0..) {
        let at = &process.locations[stepper.m.cells[program.location_cell(index)] as usize];
        let code = program.location(index, &stepper.m.cells);
        let mut atoms = Vec::new();
        code.list_invariant(&mut stepper.m, &mut atoms).ok()?;
        let mut ceilings = atoms.iter().filter(|atom| atom.right == 0);
        let expires = ceilings.any(|&ceiling| {
            let local = stepper.source.frame.localise(ceiling);
            dead.bound(local.left, 0) == local.bound
        });
        let name = format!("`{}.{}`", process.name, at.name);
        suspects.extend(match () {
            () if at.urgent && at.committed => Some((0, at.span, format!("{name} is committed"))),
            () if at.urgent => Some((1, at.span, format!("{name} is urgent"))),
            () if !stepper.source.may_delay && !code.urgent_sends.is_empty() => {
                Some((2, at.span, format!("{name} offers an urgent synchronisation")))
            }
            () => expires.then(|| (3, at.span, format!("the invariant of {name} stops time"))),
        });
    }
    suspects.into_iter().min_by_key(|suspect| suspect.0).map(|(_, span, why)| (span, why))
}

/// One of the dead parts of the loaded state, and what is wrong there.
fn blame<'z>(stepper: &mut Stepper<'_>, parts: &'z [Zone]) -> Option<(&'z Zone, Flaw)> {
    let blamed = parts.iter().find_map(|dead| Some((dead, culprit(stepper, dead)?)));
    let anywhere = (stepper.system.program.network.processes[0].span, "time stops".into());
    let (dead, (span, why)) = blamed.or(parts.first().map(|dead| (dead, anywhere)))?;
    Some((dead, Flaw::new(span, format!("{why}, and no step is possible"))))
}

impl Checker<'_> {
    /// A time-lock for each place that one is blamed on, as far as a search goes.
    pub(super) fn timelocks(&self) -> Result<Vec<Flaw>, Finding> {
        persist(|| {
            let system = self.system(&Demand { exact: true, ..Demand::default() })?;
            let space = Space { system: &system, mode: &Locks::default(), budget: self.budget };
            let reached = reach(&space, &self.options.reach, self.budget);
            let end = match reached.end {
                End::Exhausted => None,
                End::Limit(limit) => Some(limit.into()),
                End::Stopped(path) => Some(self.stopped(space, &path)),
            };
            let (mut flaws, mut doubt) = (Vec::<Flaw>::new(), None);
            let shown = reached.noted.into_iter().map(|path| self.timelock_after(space, path));
            for result in shown.chain(end.map(Err)) {
                match result {
                    Ok(flaw)
                        if flaws.iter().any(|it| it.diagnostic.span == flaw.diagnostic.span) => {}
                    Ok(flaw) => flaws.push(flaw),
                    Err(Setback::Retry) => return Err(Setback::Retry),
                    Err(setback) => _ = doubt.get_or_insert(setback),
                }
            }
            doubt.filter(|_| flaws.is_empty()).map_or(Ok(flaws), Err)
        })
    }

    /// The time-lock at the end of a path, with a run into it.
    fn timelock_after(&self, space: Space<'_>, path: Path) -> Result<Flaw, Setback> {
        let mut replay = Replay::new(space, path);
        if let Some(fault) = replay.fault.clone() {
            return Err(self.setback(&replay, fault));
        }
        let deadlocks = replay.deadlocks(&replay.exact_zone().ok_or_else(Finding::approximate)?);
        let (dead, flaw) = blame(&mut replay.walker.stepper, deadlocks.zones())
            .ok_or_else(Finding::approximate)?;
        let run = replay.run_to(dead.constraints(), Ending::Timelock)?;
        Ok(Flaw { run: Some(run.ok_or_else(Finding::approximate)?), ..flaw })
    }
}

//! States in which no step is possible any more, and time cannot go on for ever.

use horolog_model::Span;
use horolog_search::{End, Halt, State, Successors, reach};
use horolog_zone::Zone;

use super::Flaw;
use crate::analysis::clock_bounds::Demand;
use crate::code::Failed;
use crate::query::plain::Plain;
use crate::query::{Checker, Finding, persist};
use crate::replay::Replay;
use crate::run::Ending;
use crate::space::{Mode, Space};
use crate::step::Stepper;

/// The model's own steps, up to the first time-lock.
struct UntilLocked;

const STEPS: Plain = Plain { deadlocks: true, reads_clocks: false };

impl Mode for UntilLocked {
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
        if is_locked { Err(Halt::Stop) } else { Ok(()) }
    }
}

/// The location that stops time in a dead part of the loaded state, with the reason.
fn culprit(stepper: &mut Stepper<'_>, dead: &Zone) -> Option<(Span, String)> {
    let program = stepper.system.program;
    let mut suspects = Vec::new();
    for (process, index) in program.network.processes.iter().zip(0..) {
        let at = &process.locations[stepper.m.cells[program.location_cell(index)] as usize];
        let code = program.location(index, &stepper.m.cells);
        let mut atoms = code.ceilings.clone();
        code.invariant.run(&mut stepper.m, &mut atoms, &mut Vec::new()).ok()?;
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

impl Checker<'_> {
    /// The first time-lock that a search meets.
    pub(super) fn timelock(&self) -> Result<Vec<Flaw>, Finding> {
        persist(|| {
            let system = self.system(&Demand { exact: true, ..Demand::default() })?;
            let space = Space { system: &system, mode: &UntilLocked, budget: self.budget };
            let mut replay = match reach(&space, &self.options.reach, self.budget).end {
                End::Exhausted => return Ok(Vec::new()),
                End::Limit(limit) => return Err(limit.into()),
                End::Stopped(path) => Replay::new(space, path),
            };
            if let Some(fault) = replay.fault.clone() {
                return Err(self.setback(&replay, fault));
            }
            let deadlocks =
                replay.deadlocks(&replay.exact_zone().ok_or_else(Finding::approximate)?);
            let parts = deadlocks.zones();
            let stepper = &mut replay.walker.stepper;
            let blamed = parts.iter().find_map(|dead| Some((dead, culprit(stepper, dead)?)));
            let anywhere = (self.program.network.processes[0].span, "time stops".into());
            let (dead, (span, why)) = blamed
                .or(parts.first().map(|dead| (dead, anywhere)))
                .ok_or_else(Finding::approximate)?;
            let run = replay.run_to(dead.constraints(), Ending::Timelock)?;
            let run = Some(run.ok_or_else(Finding::approximate)?);
            Ok(vec![Flaw { run, ..Flaw::new(span, format!("{why}, and no step is possible")) }])
        })
    }
}

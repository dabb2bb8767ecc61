//! The steps from a zone: updates, the target's invariants, priorities, and deadlocks.

use horolog_model::BrokenStart;

use super::bound::Constraint;
use super::fault::{Fault, Result, Stop, error, heed, rejected, require, unsupported};
use super::frame::Frame;
use super::machine::{Atoms, Machine};
use super::model::EdgeRef;
use super::moves::Move;
use super::union::{difference, subtract};
use super::zone::Zone;

/// How time passes in a discrete state. Its clocks are global.
#[derive(Clone, Default)]
pub(crate) struct Timing {
    pub invariant: Atoms,
    pub may_delay: bool,
    /// The clocks that stand still while time passes.
    pub stopped: Vec<usize>,
}

impl Timing {
    /// Whether any amount of time can pass.
    pub fn can_idle(&self) -> bool {
        let runs = |clock| clock != 0 && !self.stopped.contains(&clock);
        self.may_delay && self.invariant.iter().all(|atom| !runs(atom.left) || runs(atom.right))
    }

    /// The stopped clocks of a frame, in local numbers.
    pub fn still(&self, frame: &Frame) -> Result<Vec<usize>> {
        let still: Vec<_> = self.stopped.iter().filter_map(|&clock| frame.local(clock)).collect();
        let drifts = |cut: &Constraint| still.contains(&cut.left) != still.contains(&cut.right);
        if !still.is_empty() && frame.cuts.iter().any(drifts) {
            return Err(unsupported("a stopwatch stands beside a diagonal constraint"));
        }
        Ok(still)
    }

    /// The part of a zone that meets the invariants.
    #[inline]
    pub fn restrict(&self, frame: &Frame, mut zone: Zone) -> Result<Option<Zone>> {
        for &atom in &self.invariant {
            if !zone.constrain(frame.admit(atom, false)?)? {
                return Ok(None);
            }
        }
        Ok(Some(zone))
    }
}

/// A step whose updates have run: the machine is in its target.
pub(crate) struct Step {
    /// The valuations from which it is taken.
    pub zones: Vec<Zone>,
    pub timing: Timing,
}

/// Where a move is possible, priorities aside.
#[derive(Default)]
struct Enabling {
    zones: Vec<Zone>,
    /// The constraints that make them, if the move has no holes.
    atoms: Atoms,
    /// `None` if the move ends in a run-time error.
    timing: Option<Timing>,
    /// A run-time error, and where it occurs.
    error: Option<(Box<Fault>, Vec<Zone>)>,
}

/// What is done with each step.
pub(crate) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Machine<'a>, Step) -> Result<()>;

impl<'a> Machine<'a> {
    /// How time passes here, unless the data break an invariant.
    pub(crate) fn timing(&mut self) -> Result<Option<Timing>> {
        let mut timing = Timing::default();
        if self.cells[self.model.stuck_cell()] != 0 {
            return Ok(Some(timing));
        }
        let mut urgent = self.model.network.rules.untimed;
        for process in 0..self.model.exits.len() {
            let place = self.place(process);
            urgent |= place.urgent;
            if !self.conjuncts(&place.invariant, &mut timing.invariant, &mut timing.stopped)? {
                return Ok(None);
            }
        }
        timing.may_delay = !urgent && !self.is_hurried()?;
        timing.stopped.retain(|_| timing.may_delay);
        Ok(Some(timing))
    }

    pub(crate) fn settled_timing(&mut self) -> Result<Timing> {
        self.timing()?.ok_or_else(|| rejected("the data break an invariant"))
    }

    /// Puts the processes in these locations, and gives the timing if that is an initial state.
    pub(crate) fn start(&mut self, at: &[usize], reads_clocks: bool) -> Result<Option<Timing>> {
        let model = self.model;
        at.iter().enumerate().for_each(|(p, &at)| self.set(model.location_cell(p), at as i64));
        let timing = self.timing()?;
        let (all, mut origin) = (Frame::exact(model.ticker()), Zone::origin(model.ticker() + 1));
        if timing.as_ref().is_some_and(|it| it.invariant.iter().all(|&atom| origin.implies(atom))) {
            return Ok(timing);
        }
        match model.network.rules.broken_start {
            BrokenStart::Dropped => return Ok(None),
            BrokenStart::Error => return Err(rejected("the initial state breaks an invariant")),
            BrokenStart::Kept if reads_clocks => {
                return Err(unsupported("the initial state breaks an invariant"));
            }
            BrokenStart::Kept => {}
        }
        if let Some(timing) = timing.filter(|timing| timing.may_delay) {
            origin.elapse(&timing.stopped);
            if timing.restrict(&all, origin)?.is_some() {
                return Ok(Some(timing));
            }
        }
        self.set(model.stuck_cell(), 1);
        Ok(Some(Timing::default()))
    }

    /// Runs a move's updates, and gives the target's timing unless the step does not exist.
    fn fire(&mut self, one: &Move) -> Result<Option<Timing>> {
        let model = self.model;
        one.error.clone().map_or(Ok(()), Err)?;
        for &(process, edge) in &one.edges {
            let edge = model.edge((process, edge));
            self.update(&edge.update)?;
            self.set(model.location_cell(process), edge.target.0.into());
        }
        // Only a model in which that disables the step has come this far with a value out of range.
        if self.log.iter().any(|&(cell, _)| !model.slots[cell].range.contains(&self.cells[cell])) {
            return Ok(None);
        }
        self.timing()
    }

    /// Tries a move from a zone, and leaves the machine in its target.
    fn enable(&mut self, one: &Move, frame: &Frame, from: &Zone) -> Result<Enabling> {
        let Some(mut zone) = from.clone().meet(one.guard.iter().copied())? else {
            return Ok(Enabling::default());
        };
        let without_holes =
            |zones| one.holes.iter().try_fold(zones, |zones, hole| subtract(zones, hole));
        let mut found = Enabling { atoms: one.guard.clone(), ..Enabling::default() };
        match self.fire(one) {
            Ok(timing) => found.timing = timing,
            Err(error) => {
                found.zones = without_holes(vec![zone])?;
                found.error = Some((error.of_model()?, found.zones.clone()));
                return Ok(found);
            }
        }
        if !self.signs.is_empty() {
            let signs = self.signs.iter().map(|&sign| frame.admit_in(&zone, sign, true));
            let negative = subtract(vec![zone.clone()], &signs.collect::<Result<Atoms>>()?)?;
            found.error = Some((error("a clock would become negative"), without_holes(negative)?));
        }
        for &atom in found.timing.iter().flat_map(|timing| &timing.invariant) {
            let before = atom.before(&self.writes)?;
            let possible = match before.trivially() {
                Some(value) => value,
                None => {
                    let local = frame.admit_in(&zone, before, self.model.has_priorities)?;
                    found.atoms.extend((!zone.implies(local)).then_some(local));
                    zone.constrain(local)?
                }
            };
            if !possible {
                return Ok(found);
            }
        }
        if found.timing.is_some() {
            found.zones = without_holes(vec![zone])?;
        }
        Ok(found)
    }

    /// Visits the steps from the valuations of `from`, among the moves that `probe` lets through.
    /// A run-time error ends the check, unless `only` one step is asked for: then it just rules
    /// out its own step and those of lower priority.
    pub(crate) fn steps(
        &mut self,
        frame: &Frame,
        (from, probe): (&Zone, &Zone),
        only: Option<&[EdgeRef]>,
        stop: Stop<'_>,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        let model = self.model;
        let wanted = |one: &Move| only.is_none_or(|edges| *edges == *one.edges);
        let mut blockers: Vec<Atoms> = Vec::new();
        for level in self.moves(frame, probe, stop)?.chunk_by(|a, b| a.priority == b.priority) {
            let higher = blockers.len();
            for one in level.iter().filter(|one| model.has_priorities || wanted(one)) {
                let mut take = || {
                    let Enabling { zones, atoms, timing, error } = self.enable(one, frame, from)?;
                    match (model.has_priorities, one.holes.is_empty()) {
                        (false, _) => {}
                        (true, true) => blockers.extend((!zones.is_empty()).then_some(atoms)),
                        (true, false) => {
                            blockers.extend(zones.iter().map(|zone| zone.constraints().collect()))
                        }
                    }
                    let unblocked = |zones| {
                        blockers[..higher].iter().try_fold(zones, |z, hole| subtract(z, hole))
                    };
                    let mut zones = unblocked(zones)?;
                    if let Some((error, faulty)) = error {
                        zones = difference(zones, &faulty)?;
                        if only.is_none() && !unblocked(faulty)?.is_empty() {
                            return Err(error);
                        }
                    }
                    match timing.filter(|_| wanted(one) && !zones.is_empty()) {
                        Some(timing) => visit(self, Step { zones, timing }),
                        None => Ok(()),
                    }
                };
                let result = take();
                self.undo();
                result.map_err(|fault| {
                    fault.at(&format!("by the step {}", model.describe_step(&one.edges)))
                })?;
            }
        }
        Ok(())
    }

    /// The valuations of a zone from which no step is possible, now or after any delay. Priorities
    /// do not matter here, since a step is blocked only by one that is possible. Where all steps end
    /// in a run-time error there is no telling, and those valuations come only `with_doubtful`.
    pub(crate) fn deadlocks(
        &mut self,
        frame: &Frame,
        zone: &Zone,
        with_doubtful: bool,
        stop: Stop<'_>,
    ) -> Result<Vec<Zone>> {
        require(frame.is_symmetric(), "deadlocks need equal lower and upper clock bounds")?;
        let timing = self.settled_timing()?;
        let still = timing.still(frame)?;
        let (mut dead, mut future) = (vec![zone.clone()], zone.clone());
        let Some(valid) = timing.restrict(frame, Zone::universe(frame.dim()))? else {
            return Ok(dead);
        };
        if timing.may_delay {
            future.elapse(&still);
        }
        for one in self.moves(frame, &future, stop)? {
            heed(stop)?;
            let enabling = self.enable(&one, frame, &valid);
            self.undo();
            let Enabling { zones: mut live, atoms, error, .. } = enabling?;
            match error {
                Some((_, faulty)) if with_doubtful => live = difference(live, &faulty)?,
                Some((_, faulty)) => live.extend(faulty),
                None => {}
            }
            let mut all = atoms.iter().chain(one.holes.iter().flatten()).chain(&timing.invariant);
            if !still.is_empty() && all.any(|atom| atom.left.min(atom.right) != 0) {
                return Err(unsupported("a stopwatch stands beside a diagonal constraint"));
            }
            if timing.may_delay {
                live.iter_mut().try_for_each(|zone| zone.rewind(&still))?;
            }
            dead = difference(dead, &live)?;
            if dead.is_empty() {
                break;
            }
        }
        Ok(dead)
    }
}

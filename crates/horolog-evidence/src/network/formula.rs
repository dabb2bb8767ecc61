//! State predicates on zones, and delays that stay within one.

use horolog_model::Predicate;

use super::bound::Constraint;
use super::fault::{Result, Stop, heed, unsupported};
use super::frame::Frame;
use super::machine::Machine;
use super::steps::Timing;
use super::union::{avoiding, difference, reduced};
use super::zone::Zone;

/// What is left of a predicate in one discrete state, with its negations at the leaves.
pub(crate) enum Formula {
    Const(bool),
    /// In global numbers, and not trivial.
    Clock(Constraint),
    Deadlock(bool),
    /// All parts hold (`true`), or some does (`false`).
    Junction(bool, Vec<Formula>),
}

impl Machine<'_> {
    /// The formula for the predicate having the truth value `wanted` here.
    pub(crate) fn resolve(&mut self, predicate: &Predicate, wanted: bool) -> Result<Formula> {
        Ok(match predicate {
            Predicate::Holds(expr) => Formula::Const(self.test(expr)? == wanted),
            Predicate::Not(inner) => self.resolve(inner, !wanted)?,
            Predicate::Deadlock(_) if self.model.network.rules.untimed => {
                Formula::Const(self.can_fire()? != wanted)
            }
            Predicate::Deadlock(_) => Formula::Deadlock(wanted),
            Predicate::Clock(constraint) => {
                let atom = self.constraint(constraint)?;
                let atom = if wanted { atom } else { atom.negated() };
                atom.trivially().map_or(Formula::Clock(atom), Formula::Const)
            }
            Predicate::And(parts) | Predicate::Or(parts) => {
                let all = matches!(predicate, Predicate::And(_)) == wanted;
                let mut open = Vec::new();
                // A part that decides the whole makes an error in another one harmless.
                for part in parts {
                    match self.resolve(part, wanted) {
                        Ok(Formula::Const(value)) if value == all => {}
                        Ok(decisive @ Formula::Const(_)) => return Ok(decisive),
                        other => open.push(other),
                    }
                }
                match open.is_empty() {
                    true => Formula::Const(all),
                    false => Formula::Junction(all, open.into_iter().collect::<Result<_>>()?),
                }
            }
        })
    }

    /// Whether a predicate without clocks holds here.
    pub(crate) fn meets(&mut self, predicate: &Predicate) -> Result<bool> {
        match self.resolve(predicate, true)? {
            Formula::Const(value) => Ok(value),
            _ => Err(unsupported("a proposition depends on the clocks")),
        }
    }

    /// Zones whose union is the part of `zone` in which the formula holds. With `both`, the frame
    /// must also tell where it does not.
    pub(crate) fn pieces(
        &mut self,
        formula: &Formula,
        (frame, zone): (&Frame, &Zone),
        both: bool,
        stop: Stop<'_>,
    ) -> Result<Vec<Zone>> {
        let whole = || vec![zone.clone()];
        Ok(match formula {
            Formula::Const(true) => whole(),
            Formula::Const(false) => Vec::new(),
            Formula::Clock(atom) => Vec::from_iter(zone.clone().meet([frame.admit(*atom, both)?])?),
            Formula::Deadlock(true) => self.deadlocks(frame, zone, false, stop)?,
            Formula::Deadlock(false) => {
                difference(whole(), &self.deadlocks(frame, zone, true, stop)?)?
            }
            Formula::Junction(all, parts) => {
                let mut found = if *all { whole() } else { Vec::new() };
                for part in parts {
                    for piece in if *all { std::mem::take(&mut found) } else { whole() } {
                        heed(stop)?;
                        found.extend(self.pieces(part, (frame, &piece), both, stop)?);
                    }
                    found = reduced(found);
                }
                found
            }
        })
    }

    /// The valuations that meet the invariants and the `forbidden` predicate, which has no
    /// `deadlock` in a timed model.
    pub(crate) fn obstacles(
        &mut self,
        forbidden: Option<&Predicate>,
        (frame, timing): (&Frame, &Timing),
        stop: Stop<'_>,
    ) -> Result<Vec<Zone>> {
        let formula = match forbidden.map(|it| self.resolve(it, true)).transpose()? {
            None | Some(Formula::Const(false)) => return Ok(Vec::new()),
            Some(formula) => formula,
        };
        if !matches!(formula, Formula::Const(_)) && !timing.stopped.is_empty() {
            return Err(unsupported("a stopwatch stands beside a clock of the query"));
        }
        match timing.restrict(frame, Zone::universe(frame.dim()))? {
            Some(valid) => self.pieces(&formula, (frame, &valid), true, stop),
            None => Ok(Vec::new()),
        }
    }

    /// Whether a run that is somewhere in the zone can end there without meeting `forbidden`: by
    /// waiting for ever, or if `timelocks` count, as long as it may and with no step left.
    pub(crate) fn can_end(
        &mut self,
        (frame, zone): (&Frame, &Zone),
        forbidden: Option<&Predicate>,
        timelocks: bool,
        stop: Stop<'_>,
    ) -> Result<bool> {
        let timing = self.settled_timing()?;
        let last = match timing.can_idle() {
            true => vec![zone.clone()],
            false if timelocks => self.deadlocks(frame, zone, false, stop)?,
            false => return Ok(false),
        };
        let mut doomed = self.obstacles(forbidden, (frame, &timing), stop)?;
        if timing.may_delay {
            doomed.iter_mut().try_for_each(|obstacle| obstacle.rewind(&[]))?;
        }
        Ok(!difference(last, &doomed)?.is_empty())
    }
}

impl Timing {
    /// Appends all that the delays from `entry` lead to without touching an obstacle.
    #[inline]
    pub(crate) fn stay(
        &self,
        frame: &Frame,
        entry: Zone,
        obstacles: &[Zone],
        out: &mut Vec<Zone>,
    ) -> Result<()> {
        let still = self.still(frame)?;
        let flow = |mut zone: Zone| {
            if self.may_delay {
                zone.elapse(&still);
            }
            Ok(zone)
        };
        if obstacles.is_empty() {
            out.extend(self.restrict(frame, flow(entry)?)?);
            return Ok(());
        }
        for zone in avoiding(&entry, obstacles, &flow)? {
            out.extend(self.restrict(frame, zone)?);
        }
        Ok(())
    }
}

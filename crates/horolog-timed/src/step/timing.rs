//! How time passes in a discrete state: its invariants, its urgency and its stopped clocks.

use std::sync::atomic::Ordering::Relaxed;

use horolog_zone::{Constraint, Zone};

use super::Frame;
use super::urgency::is_hurried;
use crate::code::{Failed, Machine};
use crate::schedule::Leg;
use crate::system::System;

/// How time passes in one discrete state.
#[derive(Default)]
pub(crate) struct Timing {
    pub frame: Frame,
    /// The invariants that are no upper bounds, in local clocks.
    pub(super) floors: Vec<Constraint>,
    /// The stopped clocks of the zone, and all stopped clocks by their global numbers.
    pub stopped: Vec<u16>,
    pub(super) halted: Vec<u16>,
    pub may_delay: bool,
    /// What the invariants' code has given, on global clocks.
    pub(super) atoms: Vec<Constraint>,
    is_stuck: bool,
}

impl Timing {
    /// Whether any amount of time can pass.
    pub fn can_idle(&self) -> bool {
        self.may_delay
            && self.frame.ceilings.iter().all(|ceiling| self.stopped.contains(&ceiling.left))
    }

    /// Runs the invariants and finds out whether time may pass in the machine's state. Tells
    /// whether the data meet the invariants.
    #[inline(always)]
    pub(super) fn evaluate(
        &mut self,
        system: &System<'_>,
        m: &mut Machine<'_>,
        urgent: i32,
    ) -> Result<bool, Failed> {
        let program = system.program;
        self.atoms.clear();
        self.halted.clear();
        self.is_stuck = m.cells[system.stuck_cell] != 0;
        if self.is_stuck {
            self.may_delay = false;
            return Ok(true);
        }
        for &process in &program.with_invariant_code {
            if !program.location(process, &m.cells).invariant.run(
                m,
                &mut self.atoms,
                &mut self.halted,
            )? {
                return Ok(false);
            }
        }
        self.may_delay = urgent == 0
            && !program.network.rules.untimed
            && (program.with_urgent_sends.is_empty() || !is_hurried(program, m)?);
        Ok(true)
    }

    /// Completes the timing, once it is evaluated and its frame is written.
    #[inline]
    pub(super) fn localise(&mut self) {
        let frame = &mut self.frame;
        if self.is_stuck {
            frame.ceilings.clear();
        }
        self.floors.clear();
        for &atom in &self.atoms {
            let atom = frame.localise(atom);
            if atom.right == 0 { &mut frame.ceilings } else { &mut self.floors }.push(atom);
        }
        self.stopped.clear();
        self.stopped.extend(self.halted.iter().filter_map(|&clock| frame.position(clock)));
    }

    /// Lets time pass in a zone that meets the floors, and tells whether it meets the ceilings.
    #[inline]
    pub(super) fn delay(&self, system: &System<'_>, zone: &mut Zone) -> bool {
        if self.stopped.is_empty() || !self.may_delay {
            return zone.delay_below(self.may_delay, &self.frame.ceilings);
        }
        if !zone.delay_below(false, &self.frame.ceilings) {
            return false;
        }
        system.approximate.store(true, Relaxed);
        zone.delay_except(&self.stopped);
        zone.constrain(&self.floors) && zone.delay_below(false, &self.frame.ceilings)
    }

    /// The delay as a leg without a step, in global clocks.
    pub(super) fn leg(&self, walls: &[Constraint]) -> Leg {
        let atoms = self.floors.iter().chain(&self.frame.ceilings).chain(walls);
        let entry: Vec<_> = atoms.map(|&atom| self.frame.globalise(atom)).collect();
        Leg {
            stay: entry.clone(),
            entry,
            may_delay: self.may_delay,
            stopped: self.halted.clone(),
            ..Leg::default()
        }
    }
}

//! The valuations of a state from which no step is possible, now or later.

use horolog_search::Successors;
use horolog_zone::{Constraint, Kernels, Union, Zone};

use super::pieces::meets;
use super::{Conjunctions, Stepper, Timing};
use crate::code::Failed;

/// Room for computing deadlocks.
pub(crate) struct Deadlocks {
    dead: Union,
    live: Zone,
}

impl Deadlocks {
    pub fn new(kernels: Kernels) -> Self {
        Self { dead: Union::default(), live: Zone::origin(kernels, 0) }
    }

    pub fn overflowed(&self) -> bool {
        self.live.overflowed() || self.dead.overflowed()
    }

    /// The result of the latest [`find`](Self::find).
    pub fn zones(&self) -> &[Zone] {
        self.dead.zones()
    }

    /// Finds the part of a zone, closed under delay, from which no delay leads to an enabling.
    pub fn find(&mut self, zone: &Zone, timing: &Timing, enablings: &Conjunctions) {
        self.dead.clear();
        if enablings.iter().any(<[_]>::is_empty) {
            return;
        }
        self.dead.reset(zone);
        for enabling in enablings.iter() {
            if self.leads_to(zone, timing, enabling) {
                self.dead.subtract(&self.live);
                if self.dead.is_empty() {
                    return;
                }
            }
        }
    }

    /// Makes `live` a zone that agrees with `zone` on where a delay leads to the enabling, unless
    /// that is nowhere.
    fn leads_to(&mut self, zone: &Zone, timing: &Timing, enabling: &[Constraint]) -> bool {
        if !meets(zone, enabling, &mut self.live) {
            return false;
        } else if !timing.may_delay {
            return true;
        }
        if timing.stopped.is_empty() {
            self.live.rewind();
            return true;
        }
        // No constraint ties a stopped clock to a running one, so the two kinds can be taken apart.
        let atoms = enabling.iter().chain(&timing.floors).chain(&timing.frame.ceilings);
        let is_stopped = |atom: &Constraint| timing.stopped.contains(&atom.left.max(atom.right));
        let (still, moving): (Vec<_>, Vec<_>) = atoms.copied().partition(is_stopped);
        self.live.release();
        self.live.constrain(&moving) && {
            self.live.rewind();
            self.live.constrain(&still)
        }
    }

    /// Takes away the part of a confined zone from which time leads into another box.
    pub fn spare_crossings(&mut self, zone: &Zone, crossings: &Conjunctions) {
        for walls in crossings.iter() {
            self.live.copy_from(zone);
            if self.live.delay_below(true, &[]) && self.live.constrain(walls) {
                self.live.rewind();
                self.dead.subtract(&self.live);
            }
        }
    }
}

impl Stepper<'_> {
    /// Completes `source`, the timing of the loaded state.
    pub fn settle(&mut self) -> Result<(), Failed> {
        self.open_zone();
        self.source.evaluate(self.system, &mut self.m, self.crowd.urgent)?;
        self.source.localise();
        Ok(())
    }

    /// Appends the successors, and if enablings are wanted, finds the loaded state's deadlocks too.
    #[inline]
    pub fn successors_and_deadlocks(&mut self, out: &mut Successors) -> Result<(), Failed> {
        let settle = |this: &mut Self| this.settle().map(|()| this.close_under_delay());
        // The zone before and after are of one class, which no guard or invariant tells apart.
        let early = self.is_zone_open || !self.system.has_plain_timing;
        if self.wants_enablings && early {
            settle(self)?;
        }
        self.successors(0, out)?;
        if self.wants_enablings {
            if !early && !self.enablings.iter().any(<[_]>::is_empty) {
                settle(self)?;
            }
            self.deadlocks.find(&self.zone, &self.source, &self.enablings);
        }
        Ok(())
    }

    /// Closes the settled state's zone under delay again: reading a profile may have added
    /// valuations without their futures.
    pub fn close_under_delay(&mut self) {
        if self.source.stopped.is_empty() {
            let non_empty = self.source.delay(self.system, &mut self.zone);
            debug_assert!(non_empty || self.zone.overflowed());
        }
    }
}

//! The initial states.

use horolog_model::{BrokenStart, Diagnostic};
use horolog_search::Successors;
use horolog_zone::Zone;

use super::Stepper;
use super::arrive::Arrival;
use crate::code::{Failed, Fault};
use crate::schedule::Leg;

/// The most combinations of initial locations.
const MAX_STARTS: usize = 1_000_000;

impl Stepper<'_> {
    /// Appends the initial states. The stepper has loaded no state yet. `reads_clocks` says that
    /// the search could tell an initial state that breaks an invariant from its delay successors.
    pub fn start(&mut self, reads_clocks: bool, out: &mut Successors) -> Result<(), Failed> {
        let program = self.system.program;
        let processes = &program.network.processes;
        let count = processes
            .iter()
            .fold(1, |count: usize, process| count.saturating_mul(process.initial.len()));
        if count > MAX_STARTS {
            return Err(self.m.fail(Fault::Undecided(format!(
                "there are more than {MAX_STARTS} initial states"
            ))));
        }
        self.m.reset();
        self.memo.close();
        self.is_zone_open = true;
        for mut choice in 0..count {
            for (process, index) in processes.iter().zip(0..) {
                let location = process.initial[choice % process.initial.len()];
                choice /= process.initial.len();
                self.m.set(program.location_cell(index), location.0.into());
            }
            self.start_here(reads_clocks, out)?;
            self.m.undo();
        }
        self.place_all();
        Ok(())
    }

    fn meets_invariants(&mut self) -> Result<bool, Failed> {
        self.place_all();
        let holds = self.source.evaluate(self.system, &mut self.m, self.crowd.urgent)?;
        self.source.localise();
        Ok(holds
            && self.zone.constrain(&self.source.floors)
            && self.zone.delay_below(false, &self.source.frame.ceilings))
    }

    fn start_here(&mut self, reads_clocks: bool, out: &mut Successors) -> Result<(), Failed> {
        let network = self.system.program.network;
        self.place_all();
        let origin = Zone::origin(self.system.kernels, self.source.frame.clocks.len() - 1);
        self.zone.copy_from(&origin);
        let mut waits = false;
        if !self.meets_invariants()? {
            let span = self.broken_invariant()?;
            match network.rules.broken_start {
                BrokenStart::Dropped => return Ok(()),
                BrokenStart::Error => {
                    return Err(self
                        .m
                        .error(span, "the initial state breaks this invariant".into()));
                }
                BrokenStart::Kept if reads_clocks => {
                    let message =
                        "the initial state breaks this invariant, so queries cannot read clocks";
                    return Err(self.m.fail(Fault::Unsupported(Diagnostic::new(span, message))));
                }
                BrokenStart::Kept => {}
            }
            self.zone.copy_from(&origin);
            waits =
                self.zone.delay_below(self.crowd.urgent == 0, &[]) && self.meets_invariants()?;
            if !waits {
                self.zone.copy_from(&origin);
                self.m.set(self.system.stuck_cell, 1);
            }
        }
        let recorded = self.record.as_ref().map_or(0, Vec::len);
        self.arrive(
            Arrival { edges: &[], guard: &[], urgent: self.crowd.urgent, colours: 0, tag: None },
            out,
        )?;
        for step in self.record.iter_mut().flatten().skip(recorded).filter(|_| waits) {
            step.leg = Leg { entry: Vec::new(), ..step.leg.clone() };
        }
        Ok(())
    }

    /// A location whose invariant fails while all clocks are 0.
    fn broken_invariant(&mut self) -> Result<horolog_model::Span, Failed> {
        let program = self.system.program;
        for (process, index) in program.network.processes.iter().zip(0..) {
            let (code, mut atoms) = (program.location(index, &self.m.cells), Vec::new());
            let holds = code.list_invariant(&mut self.m, &mut atoms)?;
            if !holds || atoms.iter().any(|atom| atom.bound < horolog_zone::Bound::ZERO) {
                return Ok(
                    process.locations[self.m.cells[program.location_cell(index)] as usize].span
                );
            }
        }
        unreachable!("the invariants fail together only if one does")
    }
}

//! A move on a local zone, and the ordinary zone in which that is synchronised.

use horolog_zone::{Bound, ClockBounds, Constraint, Zone};

use super::ties::{Group, Ties};
use crate::code::Machine;
use crate::step::{Stepper, Taken};
use crate::system::System;

/// Appends the invariant of a process in the machine's state, which has been found to hold, in
/// global clocks. Tells whether its location is urgent.
pub(super) fn invariant(
    system: &System<'_>,
    m: &mut Machine<'_>,
    process: u16,
    atoms: &mut Vec<Constraint>,
) -> bool {
    let location = system.program.location(process.into(), &m.cells);
    let holds = location.list_invariant(m, atoms);
    debug_assert!(matches!(holds, Ok(true)));
    location.urgent
}

/// One discrete state, and where its active clocks are in a local zone.
struct Place<'a> {
    m: Machine<'a>,
    /// By global clock; only those of the active ones are valid.
    variables: Vec<u16>,
    /// The active clocks and their bounds, as in a frame.
    clocks: Vec<u16>,
    bounds: Vec<ClockBounds>,
    atoms: Vec<Constraint>,
}

impl<'a> Place<'a> {
    fn new(system: &'a System<'a>) -> Self {
        Self {
            m: Machine::new(system.program.network, &system.layout),
            variables: vec![0; system.clocks() + 1],
            clocks: Vec::new(),
            bounds: Vec::new(),
            atoms: Vec::new(),
        }
    }

    fn load(&mut self, system: &System<'_>, references: u16, key: &[u64]) {
        self.m.load(key);
        self.clocks.clear();
        self.bounds.clear();
        for (variable, clock) in self.variables.iter_mut().zip(0..) {
            let entry = system.entry(clock, &self.m.cells);
            if entry.is_active() {
                *variable = references - 1 + self.clocks.len() as u16;
                self.clocks.push(clock);
                self.bounds.push(system.scale.view().bounds(entry));
            }
        }
    }

    /// Lets the time of each of the processes pass within its invariant.
    fn delay(&mut self, system: &System<'_>, processes: Group, zone: &mut Zone) -> bool {
        processes.iter().map(|process| process as u16).all(|process| {
            self.atoms.clear();
            let urgent = invariant(system, &mut self.m, process, &mut self.atoms);
            self.variables[0] = process;
            for atom in &mut self.atoms {
                *atom = atom.renamed(|clock| self.variables[usize::from(clock)]);
            }
            // An upper bound that holds after a delay has held before it.
            let has_floors = self.atoms.iter().any(|atom| atom.left == process);
            if has_floors && !zone.constrain(&self.atoms) {
                return false;
            }
            if !urgent {
                zone.advance(process);
            }
            zone.constrain(&self.atoms)
        })
    }
}

/// A local zone as a state keeps it.
pub(super) struct Kept<'e> {
    pub variables: usize,
    pub words: &'e [u64],
}

/// Works out local zones from that of one state.
pub(super) struct Widener<'a> {
    system: &'a System<'a>,
    ties: &'a Ties,
    /// One for each process.
    references: u16,
    place: Place<'a>,
    atoms: Vec<Constraint>,
    origins: Vec<u16>,
    source: Zone,
    guarded: Zone,
    /// The local zone after the latest move, and its synchronised part.
    pub local: Zone,
    pub synchronised: Zone,
}

impl<'a> Widener<'a> {
    pub fn new(system: &'a System<'a>, ties: &'a Ties) -> Self {
        let zone = Zone::origin(system.kernels, 0);
        Self {
            system,
            ties,
            references: system.program.locations.len() as u16,
            place: Place::new(system),
            atoms: Vec::new(),
            origins: Vec::new(),
            source: zone.clone(),
            guarded: zone.clone(),
            local: zone.clone(),
            synchronised: zone,
        }
    }

    /// The clock bounds after the latest move.
    pub fn bounds(&self) -> &[ClockBounds] {
        &self.place.bounds
    }

    /// Takes on the local zone of the stepper's state. If it has none, local time starts from its
    /// ordinary zone. Returns `false` if the lane is too narrow for that.
    pub fn load(&mut self, stepper: &mut Stepper<'_>, kept: Option<Kept<'_>>) -> bool {
        if let Some(Kept { variables, words }) = kept {
            self.source.read_words(variables, words);
            return true;
        }
        stepper.open_zone();
        let (references, clocks) = (self.references, stepper.zone.clocks());
        self.origins.clear();
        self.origins.extend((0..references).map(|_| 0).chain(1..=clocks as u16));
        self.source.rename_from(&stepper.zone, &self.origins);
        self.place.load(self.system, references, stepper.m.key());
        let non_empty = self.place.delay(self.system, self.ties.everyone, &mut self.source);
        !forget_overflow(self.system, &mut self.source) && non_empty
    }

    /// Takes a move of the stepper's to the state with this key, at the time of the processes
    /// that it ties. Returns `false` if the lane is too narrow for that.
    pub fn take(
        &mut self,
        stepper: &Stepper<'_>,
        taken: Taken<'_>,
        tied: Group,
        key: &[u64],
    ) -> bool {
        let non_empty = self.try_take(stepper, taken, tied, key);
        let zones = [&mut self.guarded, &mut self.local, &mut self.synchronised];
        let overflows = zones.into_iter().map(|zone| forget_overflow(self.system, zone));
        let fits = overflows.filter(|&overflowed| overflowed).count() == 0;
        debug_assert!(non_empty || !fits, "a local zone includes the ordinary one");
        fits && non_empty
    }

    fn try_take(
        &mut self,
        stepper: &Stepper<'_>,
        taken: Taken<'_>,
        tied: Group,
        key: &[u64],
    ) -> bool {
        let (references, mut others) = (self.references, tied.iter().map(|process| process as u16));
        let now = others.next().expect("a move has a process");
        let variable = |clock| if clock == 0 { now } else { references - 1 + stepper.local(clock) };
        self.atoms.clear();
        self.atoms.extend(taken.guard.iter().map(|&atom| atom.renamed(variable)));
        for (left, right) in others.flat_map(|other| [(now, other), (other, now)]) {
            self.atoms.push(Constraint { left, right, bound: Bound::ZERO });
        }
        self.guarded.copy_from(&self.source);
        if !self.guarded.constrain(&self.atoms) {
            return false;
        }

        self.place.load(self.system, references, key);
        let write = |clock| taken.writes.iter().find(|write| write.clock == clock);
        self.origins.clear();
        self.origins.extend(0..references);
        self.origins.extend(
            self.place.clocks[1..]
                .iter()
                .map(|&clock| variable(write(clock).map_or(clock, |write| write.source))),
        );
        self.local.rename_from(&self.guarded, &self.origins);
        for write in taken.writes.iter().filter(|write| write.offset != 0) {
            if self.place.clocks.contains(&write.clock) {
                self.local.shift(self.place.variables[usize::from(write.clock)], write.offset);
            }
        }
        self.place.delay(self.system, tied, &mut self.local)
            && self.synchronised.synchronise_from(&self.local, references.into())
    }
}

/// Tells whether a zone has overflowed, and makes it fit for use again.
fn forget_overflow(system: &System<'_>, zone: &mut Zone) -> bool {
    let overflowed = zone.overflowed();
    if overflowed {
        *zone = Zone::origin(system.kernels, 0);
    }
    overflowed
}

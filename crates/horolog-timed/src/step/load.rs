//! Making a stored state the one that steps start from.

use horolog_search::{Name, State};

use super::Stepper;

impl Stepper<'_> {
    /// Makes `state` the one that steps start from. Its extent may have come with a name.
    #[inline(always)]
    pub fn load(&mut self, state: State<'_>, name: Option<Name>) {
        self.load_key(state.key);
        if self.system.clocks() == 0 {
            return;
        } else if self.system.pairs.is_empty() && self.record.is_none() {
            self.memo.load(&self.shape, state.extent, name);
        }
        if self.defers_zone && self.memo.is_open() {
            self.is_zone_open = false;
            // Whoever looks too early must not see another state's clocks.
            self.source.frame.clocks.clear();
        } else {
            self.read_zone(state.extent);
        }
    }

    /// Works out the loaded state's zone and frame, if that was deferred.
    #[inline(always)]
    pub fn open_zone(&mut self) {
        if !self.is_zone_open {
            self.read_zone(self.memo.profile().expect("only the memo's zones are deferred"));
        }
    }

    #[inline(never)]
    fn read_zone(&mut self, profile: &[u64]) {
        self.is_zone_open = true;
        self.shape.describe(self.system, &mut self.source.frame);
        self.zone.read_profile(&self.source.frame.bounds, profile);
        // A profile forgets which side of a diagonal its zone is on; the key remembers.
        for pair in &self.system.pairs {
            for wall in pair.walls(&self.m.cells) {
                let non_empty = self.zone.constrain(&[self.shape.localise(wall)]);
                debug_assert!(non_empty || self.zone.overflowed());
            }
        }
    }

    /// Loads the machine, and moves the processes whose locations differ from the last state's.
    #[inline(always)]
    fn load_key(&mut self, key: &[u64]) {
        let (system, first) = (self.system, self.system.program.location_cell(0));
        let (crowd, shape) = (&mut self.crowd, &mut self.shape);
        let active = shape.active_word();
        self.m.load_noting(
            key,
            #[inline(always)]
            |cell, cells| {
                let process = cell.wrapping_sub(first);
                if let Some(locations) = system.program.locations.get(process) {
                    crowd.go(&locations[cells[cell] as usize]);
                    shape.load(system, system.clocks_of[process].iter().copied(), cells);
                }
            },
        );
        if active.is_none() || active != shape.active_word() {
            shape.number();
        }
    }

    /// Makes the machine's state, which need not be a loaded one, the source of steps.
    pub(super) fn place_all(&mut self) {
        let (system, cells) = (self.system, &self.m.cells);
        for process in 0..system.program.locations.len() as u32 {
            self.crowd.go(system.program.location(process, cells));
        }
        self.shape.load(system, 0..=system.clocks() as u16, cells);
        self.shape.number();
        self.shape.describe(system, &mut self.source.frame);
    }
}

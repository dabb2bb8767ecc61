//! The clock bounds of discrete states, for searches outside this crate.

use horolog_model::{Diagnostic, Network, Predicate};
use horolog_zone::{ClockBounds, Constraint};

use crate::analysis::clock_bounds::LocationNeeds;
use crate::analysis::needs::Needs;
use crate::predicate::{demand_of, expressions};
use crate::program::Program;

/// What the future can tell about the clocks in a discrete state. Clocks count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClockFrame {
    /// The active clocks, rising.
    pub clocks: Vec<(u16, ClockBounds)>,
    /// The diagonal constraints that no zone straddles.
    pub cuts: Vec<Constraint>,
}

/// The frames of all discrete states of a network.
pub struct Frames {
    needs: LocationNeeds,
    exact: bool,
}

impl Frames {
    /// For a search that tests these predicates. With `exact`, lower and upper bounds are equal.
    ///
    /// # Errors
    /// If the constants that matter never settle, or are too many.
    pub fn new(
        network: &Network,
        predicates: &[&Predicate],
        exact: bool,
    ) -> Result<Self, Diagnostic> {
        let program = Program::new(network, &expressions(predicates.iter().copied()))?;
        let demand = demand_of(&program, predicates)?;
        Ok(Self { needs: program.clock_facts.solve(&demand)?, exact: exact || demand.exact })
    }

    /// The frame where the processes are in these locations.
    pub fn at(&self, locations: impl Iterator<Item = usize>) -> ClockFrame {
        let mut needs = self.needs.everywhere.clone();
        self.needs.at.iter().zip(locations).for_each(|(all, at)| _ = needs.absorb(&all[at]));
        needs.complete(self.exact);
        ClockFrame { clocks: Vec::from_iter(needs.bounds), cuts: Vec::from_iter(needs.cuts) }
    }

    /// The largest constant that a clock is compared with, or 1.
    pub fn largest_constant(&self) -> i64 {
        self.needs.iter().map(Needs::largest_constant).fold(1, i64::max)
    }
}

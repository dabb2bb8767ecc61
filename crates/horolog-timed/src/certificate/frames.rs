//! The clock bounds of discrete states, for searches outside this crate.

use horolog_model::{Diagnostic, Network, Predicate};
use horolog_zone::{ClockBounds, Constraint};

use crate::analysis::clock_bounds::LocationNeeds;
use crate::analysis::needs::PRESENT;
use crate::predicate::TestCompiler;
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
        let mut observed = Vec::new();
        predicates.iter().for_each(|it| it.for_each_expr(&mut |expr| observed.push(expr)));
        let program = Program::new(network, &observed)?;
        let mut compiler = TestCompiler::new(&program);
        predicates.iter().try_for_each(|predicate| compiler.compile(predicate, true).map(drop))?;
        let exact = exact || compiler.demand.exact;
        Ok(Self { needs: program.clock_facts.solve(&compiler.demand)?, exact })
    }

    /// The frame where the processes are in these locations.
    pub fn at(&self, locations: impl Iterator<Item = usize>) -> ClockFrame {
        let mut needs = self.needs.everywhere.clone();
        self.needs.at.iter().zip(locations).for_each(|(all, at)| _ = needs.absorb(&all[at]));
        let cuts = Vec::from_iter(needs.cuts.clone());
        cuts.iter().flat_map(|cut| [cut.left, cut.right]).for_each(|x| _ = needs.bound(x, PRESENT));
        let equal = |bounds: ClockBounds| ClockBounds::both(bounds.lower.max(bounds.upper));
        let clocks = needs.bounds.into_iter();
        let clocks = clocks.map(|(x, bounds)| (x, if self.exact { equal(bounds) } else { bounds }));
        ClockFrame { clocks: clocks.collect(), cuts }
    }

    /// The largest constant that a clock is compared with, or 1.
    pub fn largest_constant(&self) -> i64 {
        let all = self.needs.at.iter().flatten().chain([&self.needs.everywhere]);
        all.flat_map(|needs| needs.bounds.values())
            .map(|it| it.lower.max(it.upper))
            .fold(1, i64::max)
    }
}

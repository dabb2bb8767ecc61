//! Turns the constraints on clocks along a lasso into finitely many on its instants.
//!
//! Instant `i` is the start of leg `i` of the endless run.

use std::ops::Range;

use horolog_search::{Budget, Limit};
use horolog_zone::{Bound, Constraint};

use super::Leg;

/// The most rounds that copies may take to come back to the same clocks.
const MAX_ROTATION: usize = 1024;

/// A stem, some free rounds of a cycle, and endless rounds that all have the same delays.
pub(super) struct Lasso<'a> {
    pub clocks: usize,
    pub stem: &'a [Leg],
    /// Empty for a finite path.
    pub cycle: &'a [Leg],
    pub extra_rounds: usize,
    /// Whether the period must be positive. If not, it may be taken as 0.
    pub takes_time: bool,
}

/// A clock reads the time since `instant`, less the `pauses`, plus `offset`.
#[derive(Clone, Default)]
pub(super) struct Origin {
    pub instant: usize,
    pub offset: i128,
    pub pauses: Vec<Range<usize>>,
}

impl Origin {
    fn at(instant: usize) -> Self {
        Self { instant, ..Self::default() }
    }
}

/// A linear inequality on the unknowns of a lasso.
pub(super) trait Inequality {
    /// The bound on the difference of two clocks.
    fn between(lasso: &Lasso, left: &Origin, right: &Origin, bound: Bound) -> Self;

    /// Says that this inequality has at least the slack of its counterpart in an earlier round.
    fn no_tighter_than(&self, earlier: &Self) -> Self;
}

impl<'a> Lasso<'a> {
    pub fn path(clocks: usize, legs: &'a [Leg]) -> Self {
        Self { clocks, stem: legs, cycle: &[], extra_rounds: 0, takes_time: false }
    }

    /// The first leg whose delay repeats.
    pub fn cycle_start(&self) -> usize {
        self.stem.len() + self.extra_rounds * self.cycle.len()
    }

    /// The number of unknown delays.
    pub fn unknowns(&self) -> usize {
        self.cycle_start() + self.cycle.len()
    }

    pub fn leg(&self, index: usize) -> &'a Leg {
        let in_cycle = || &self.cycle[(index - self.stem.len()) % self.cycle.len()];
        self.stem.get(index).unwrap_or_else(in_cycle)
    }

    /// The first instant at the same place of the lasso, and the periods since then.
    pub fn fold(&self, instant: usize) -> (usize, usize) {
        let periods = instant.saturating_sub(self.cycle_start()).checked_div(self.cycle.len());
        let periods = periods.unwrap_or(0);
        (instant - periods * self.cycle.len(), periods)
    }

    /// Inequalities that hold exactly if the delays make an endless run, but for the sign of the
    /// period. `None` if copies rotate the clocks for too long.
    pub fn inequalities<I: Inequality>(&self, budget: &Budget) -> Result<Option<Vec<I>>, Limit> {
        let Some((settling, rotation)) = self.copy_pattern() else { return Ok(None) };
        let mut origins = vec![Origin::default(); self.clocks + 1];
        let mut rows = Vec::new();
        let mut next = 0;
        let mut walk = |legs: usize, rows: &mut Vec<I>| {
            for index in next..next + legs {
                budget.check()?;
                self.take(index, &mut origins, rows);
            }
            next += legs;
            Ok(rows.len())
        };
        // Once settled, the slack of an inequality changes by the same amount in each rotation.
        let settled = walk(self.cycle_start() + settling * self.cycle.len(), &mut rows)?;
        let rotated = walk(rotation * self.cycle.len(), &mut rows)?;
        walk(rotation * self.cycle.len(), &mut rows)?;
        let (first, second) = rows[settled..].split_at_mut(rotated - settled);
        for (earlier, later) in first.iter().zip(second) {
            *later = later.no_tighter_than(earlier);
        }
        Ok(Some(rows))
    }

    /// Follows one leg. The number of rows that it adds depends on the leg alone.
    fn take<I: Inequality>(&self, index: usize, origins: &mut [Origin], rows: &mut Vec<I>) {
        let leg = self.leg(index);
        let require = |constraints: &[Constraint], origins: &[Origin], rows: &mut Vec<I>| {
            rows.extend(constraints.iter().map(|&Constraint { left, right, bound }| {
                I::between(self, &origins[usize::from(left)], &origins[usize::from(right)], bound)
            }));
        };
        require(&leg.guard, origins, rows);
        let sources: Vec<Origin> =
            leg.writes.iter().map(|write| origins[usize::from(write.source)].clone()).collect();
        for (write, mut origin) in leg.writes.iter().zip(sources) {
            origin.offset += i128::from(write.offset);
            origins[usize::from(write.clock)] = origin;
        }
        require(&leg.entry, origins, rows);

        let (start, end) = (Origin::at(index), Origin::at(index + 1));
        rows.push(I::between(self, &end, &start, Bound::ZERO));
        if leg.may_delay {
            for &clock in &leg.stopped {
                match origins[usize::from(clock)].pauses.last_mut() {
                    Some(pause) if pause.end >= index => pause.end = index + 1,
                    _ => origins[usize::from(clock)].pauses.push(index..index + 1),
                }
            }
        } else {
            rows.push(I::between(self, &start, &end, Bound::ZERO));
        }
        origins[0] = end;
        require(&leg.stay, origins, rows);
    }

    /// Which clock at the start each clock descends from is eventually periodic in the number of
    /// rounds. Gives the rounds before that, and the rounds in one such period.
    fn copy_pattern(&self) -> Option<(usize, usize)> {
        let identity: Vec<u16> = (0..=self.clocks as u16).collect();
        let mut round = identity.clone();
        for leg in self.cycle {
            let sources: Vec<u16> =
                leg.writes.iter().map(|write| round[usize::from(write.source)]).collect();
            for (write, source) in leg.writes.iter().zip(sources) {
                round[usize::from(write.clock)] = source;
            }
        }
        let mut seen = vec![identity];
        while seen.len() <= self.clocks + MAX_ROTATION {
            let last = &seen[seen.len() - 1];
            let next: Vec<u16> = round.iter().map(|&source| last[usize::from(source)]).collect();
            if let Some(settling) = seen.iter().position(|earlier| *earlier == next) {
                return Some((settling, seen.len() - settling));
            }
            seen.push(next);
        }
        None
    }
}

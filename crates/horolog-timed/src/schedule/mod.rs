//! Exact delays for a symbolic path or lasso.
//!
//! Clocks are numbered from 1, clock 0 is the constant 0, and all start at 0.

mod difference;
mod elimination;
mod linear;
#[cfg(test)]
mod tests;
mod timelines;
mod unroll;

use dashu::rational::RBig;
use horolog_search::{Budget, Limit};
use horolog_zone::Constraint;

pub(crate) use timelines::{Event, Instants, Stay, instants};
use unroll::Lasso;

/// The most rounds of a cycle that may pass before its delays repeat.
const MAX_EXTRA_ROUNDS: usize = 32;
/// Beyond two extra rounds, the most legs that they may have together.
const MAX_EXTRA_LEGS: usize = 1 << 14;

/// `clock = source + offset`. Only a constraint keeps the result from being negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockWrite {
    /// The clock that is written.
    pub clock: u16,
    /// The clock that is read, or 0 for none.
    pub source: u16,
    /// What is added.
    pub offset: i64,
}

/// A discrete step and the delay after it. The fields take effect in their order.
#[derive(Clone, Debug, Default)]
pub struct Leg {
    /// What holds before the writes.
    pub guard: Vec<Constraint>,
    /// Simultaneous: they all read the old values.
    pub writes: Vec<ClockWrite>,
    /// What holds after the writes.
    pub entry: Vec<Constraint>,
    /// Whether the delay may be positive.
    pub may_delay: bool,
    /// The clocks that stand still during the delay.
    pub stopped: Vec<u16>,
    /// What holds after the delay.
    pub stay: Vec<Constraint>,
}

/// Delays with which a cycle can be repeated for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Periodic {
    /// One for each leg of the stem followed by `extra_rounds` copies of the cycle.
    pub stem: Vec<RBig>,
    /// The rounds of the cycle that pass before the delays repeat.
    pub extra_rounds: usize,
    /// One for each leg of the cycle.
    pub cycle: Vec<RBig>,
}

/// One delay for each leg, or `None` if no run follows the legs.
///
/// Without stopped clocks, this is the earliest run on the coarsest of the grids 1, 1/2, 1/4, ...
/// that has one.
pub fn delays(clocks: usize, legs: &[Leg], budget: &Budget) -> Result<Option<Vec<RBig>>, Limit> {
    solve(&Lasso::path(clocks, legs), budget)
}

/// Delays that repeat for ever, or `None` if none are found. A round takes time wherever it can.
pub fn periodic_delays(
    clocks: usize,
    stem: &[Leg],
    cycle: &[Leg],
    must_take_time: bool,
    budget: &Budget,
) -> Result<Option<Periodic>, Limit> {
    let doubling = std::iter::successors(Some(0), |&rounds| Some(usize::max(1, 2 * rounds)));
    let attempts = doubling.take_while(|&rounds| {
        rounds <= 2 || rounds <= MAX_EXTRA_ROUNDS && rounds * cycle.len() <= MAX_EXTRA_LEGS
    });
    for takes_time in [true, false] {
        if takes_time && !cycle.iter().any(|leg| leg.may_delay) || !takes_time && must_take_time {
            continue;
        }
        for extra_rounds in attempts.clone() {
            let lasso = Lasso { clocks, stem, cycle, extra_rounds, takes_time };
            if let Some(mut stem) = solve(&lasso, budget)? {
                let cycle = stem.split_off(lasso.cycle_start());
                return Ok(Some(Periodic { stem, extra_rounds, cycle }));
            }
        }
    }
    Ok(None)
}

/// The clocks right after the writes of each leg; index 0 holds 0.
pub fn values(clocks: usize, legs: &[Leg], delays: &[RBig]) -> impl Iterator<Item = Vec<RBig>> {
    let mut current = vec![RBig::ZERO; clocks + 1];
    legs.iter().zip(delays).map(move |(leg, delay)| {
        let mut written = current.clone();
        for write in &leg.writes {
            written[usize::from(write.clock)] =
                &current[usize::from(write.source)] + RBig::from(write.offset);
        }
        for (clock, (next, value)) in current.iter_mut().zip(&written).enumerate().skip(1) {
            let is_stopped = leg.stopped.contains(&(clock as u16));
            *next = if is_stopped { value.clone() } else { value + delay };
        }
        written
    })
}

fn solve(lasso: &Lasso, budget: &Budget) -> Result<Option<Vec<RBig>>, Limit> {
    let mut legs = lasso.stem.iter().chain(lasso.cycle);
    if legs.any(|leg| leg.may_delay && !leg.stopped.is_empty()) {
        linear::solve(lasso, budget)
    } else {
        difference::solve(lasso, budget)
    }
}

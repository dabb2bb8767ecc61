//! Delays where no clock is stopped: the choice of a period and of a grid.

use dashu::rational::RBig;
use horolog_search::{Budget, Limit};
use horolog_zone::Bound;

use super::elimination::{Edge, System, Weight};
use super::unroll::{Inequality, Lasso, Origin};

impl Inequality for Edge {
    fn between(lasso: &Lasso, left: &Origin, right: &Origin, bound: Bound) -> Self {
        let (minus, left_periods) = lasso.fold(left.instant);
        let (plus, right_periods) = lasso.fold(right.instant);
        Self {
            plus: plus as u32,
            minus: minus as u32,
            constant: i128::from(bound.constant()) - left.offset + right.offset,
            periods: left_periods as i32 - right_periods as i32,
            strict: bound.is_strict(),
        }
    }

    fn no_tighter_than(&self, earlier: &Self) -> Self {
        debug_assert_eq!((self.plus, self.minus), (earlier.plus, earlier.minus));
        let (constant, periods) =
            (self.constant - earlier.constant, self.periods - earlier.periods);
        Self { plus: 0, minus: 0, constant, periods, strict: false }
    }
}

/// Stamps and a period, in steps of `1 / scale`.
struct Schedule {
    times: Vec<i128>,
    period: i128,
    scale: i128,
}

pub(super) fn solve(lasso: &Lasso, budget: &Budget) -> Result<Option<Vec<RBig>>, Limit> {
    let Some(edges) = lasso.inequalities(budget)? else { return Ok(None) };
    let system = System::new(lasso.unknowns() + usize::from(lasso.cycle.is_empty()), edges);
    let schedule = if lasso.takes_time {
        match on_integers(&system, budget)? {
            None => with_any_period(&system, budget)?,
            found => found,
        }
    } else {
        on_coarsest_grid(&system, 0, 1, budget)?.ok()
    };
    Ok(schedule.map(|Schedule { times, period, scale }| {
        let time = |instant| {
            let (stamp, periods) = lasso.fold(instant);
            times[stamp] + periods as i128 * period
        };
        (0..lasso.unknowns())
            .map(|leg| RBig::from_parts_signed((time(leg + 1) - time(leg)).into(), scale.into()))
            .collect()
    }))
}

/// The schedule of integers with the least positive period.
fn on_integers(system: &System, budget: &Budget) -> Result<Option<Schedule>, Limit> {
    let mut period = 1;
    loop {
        match system.solve(1, period, budget)? {
            Ok(times) => return Ok(Some(Schedule { times, period, scale: 1 })),
            Err(cycle) if cycle.periods <= 0 => return Ok(None),
            Err(cycle) => period -= cycle.steps.div_euclid(cycle.periods.into()),
        }
    }
}

/// With a period of `period / scale`, halves the steps of that grid as seldom as possible. The error
/// is a cycle that is negative over the reals too, with the scale of its weight.
fn on_coarsest_grid(
    system: &System,
    period: i128,
    scale: i128,
    budget: &Budget,
) -> Result<Result<Schedule, (Weight, i128)>, Limit> {
    // A simple cycle has at most one strict edge per stamp, so this grid is as good as the reals.
    let finest = (system.stamps() + 1).next_power_of_two().ilog2();
    let (mut low, mut high, mut best) = (0, finest + 1, None);
    while low < high {
        let halvings = match best {
            None if low < 2 => low,
            None => finest,
            Some(_) => low.midpoint(high),
        };
        let (period, scale) = (period << halvings, scale << halvings);
        match system.solve(scale, period, budget)? {
            Ok(times) => (high, best) = (halvings, Some(Schedule { times, period, scale })),
            Err(cycle) if halvings == finest => return Ok(Err((cycle, scale))),
            Err(_) => low = halvings + 1,
        }
    }
    Ok(Ok(best.expect("the finest grid is tried before giving up")))
}

/// The periods that fit are an interval. Each one that fails shows a cycle, which cuts it off.
fn with_any_period(system: &System, budget: &Budget) -> Result<Option<Schedule>, Limit> {
    let mut low = End { numerator: 0, denominator: 1, open: true };
    let mut high = None;
    while let Some((period, scale)) = plainest_between(low, high) {
        let (cycle, fine) = match on_coarsest_grid(system, period, scale, budget)? {
            Ok(schedule) => return Ok(Some(schedule)),
            Err(failure) => failure,
        };
        // The cycle demands `constant + periods * period >= 0`.
        let periods = i128::from(cycle.periods);
        let real_steps = cycle.steps + i128::from(cycle.strict_edges);
        let constant = (real_steps - periods * period * (fine / scale)) / fine;
        let end = End {
            numerator: -constant * periods.signum(),
            denominator: periods.abs(),
            open: cycle.strict_edges > 0,
        };
        match periods {
            0 => break,
            1.. => low = end,
            _ => high = Some(end),
        }
    }
    Ok(None)
}

/// One end of an interval of periods.
#[derive(Clone, Copy)]
struct End {
    numerator: i128,
    denominator: i128,
    open: bool,
}

/// The least fraction of the interval on the coarsest binary grid, or else its only point.
fn plainest_between(low: End, high: Option<End>) -> Option<(i128, i128)> {
    let is_below_high = |numerator: i128, denominator: i128, strictly: bool| {
        high.is_none_or(|high| {
            let room = high.numerator * denominator - numerator * high.denominator;
            room >= i128::from(strictly || high.open)
        })
    };
    if !is_below_high(low.numerator, low.denominator, true) {
        let point = RBig::from_parts_signed(low.numerator.into(), low.denominator.into());
        let scale = i128::try_from(point.denominator()).ok()?;
        return is_below_high(low.numerator, low.denominator, low.open)
            .then_some((low.numerator * scale / low.denominator, scale));
    }
    std::iter::successors(Some(1), |scale| Some(2 * scale))
        .map(|scale| {
            let below = low.numerator * scale - i128::from(!low.open);
            (below.div_euclid(low.denominator) + 1, scale)
        })
        .find(|&(period, scale)| is_below_high(period, scale, false))
}

//! Schedules against plain replay, exact zones and exhaustive search on a grid.

use fastrand::Rng;
use horolog_zone::{Bound, Kernels, Lane, Zone};

use super::*;

const CLOCKS: usize = 3;

fn ratio(numerator: i64, denominator: i64) -> RBig {
    RBig::from(numerator) / RBig::from(denominator)
}

fn write(clock: u16, source: u16, offset: i64) -> ClockWrite {
    ClockWrite { clock, source, offset }
}

fn exactly(clock: u16, value: i64) -> Vec<Constraint> {
    vec![Constraint::upper(clock, Bound::weak(value)), Constraint::lower(clock, value, false)]
}

fn waiting(writes: &[ClockWrite], stay: Vec<Constraint>) -> Leg {
    Leg { writes: writes.to_vec(), may_delay: true, stay, ..Leg::default() }
}

fn random_constraints(rng: &mut Rng) -> Vec<Constraint> {
    let constraint = |rng: &mut Rng| {
        let (clock, other, strict) = (rng.u16(1..=3), rng.u16(1..=3), rng.bool());
        match rng.u8(..5) {
            0 => {
                Constraint { left: clock, right: other, bound: Bound::new(rng.i64(-1..3), strict) }
            }
            1 | 2 => Constraint::upper(clock, Bound::new(rng.i64(1..4), strict)),
            _ => Constraint::lower(clock, rng.i64(0..2), strict),
        }
    };
    (0..rng.u8(..5).saturating_sub(2)).map(|_| constraint(rng)).collect()
}

fn random_legs(rng: &mut Rng, most: usize, stopwatches: bool) -> Vec<Leg> {
    let leg = |rng: &mut Rng| Leg {
        guard: random_constraints(rng),
        writes: (1..=3)
            .filter_map(|clock| match rng.u8(..8) {
                0..3 => Some(write(clock, 0, rng.i64(0..4) / 3)),
                3 => Some(write(clock, rng.u16(1..=3), rng.i64(0..3) / 2)),
                _ => None,
            })
            .collect(),
        entry: if rng.u8(..4) == 0 { random_constraints(rng) } else { Vec::new() },
        may_delay: rng.u8(..5) > 0,
        stopped: (1..=3).filter(|_| stopwatches && rng.u8(..4) == 0).collect(),
        stay: random_constraints(rng),
    };
    (0..rng.usize(1..=most)).map(|_| leg(rng)).collect()
}

/// The clocks after each leg's writes, if the delays make a run.
fn replay(legs: &[Leg], delays: &[RBig]) -> Option<Vec<Vec<RBig>>> {
    assert_eq!(legs.len(), delays.len());
    let hold = |constraints: &[Constraint], clocks: &[RBig]| {
        let holds = |c: &Constraint| {
            let difference = &clocks[c.left as usize] - &clocks[c.right as usize];
            let limit = RBig::from(c.bound.constant());
            difference < limit || difference == limit && !c.bound.is_strict()
        };
        constraints.iter().all(holds).then_some(())
    };
    let mut clocks = vec![RBig::ZERO; CLOCKS + 1];
    let mut seen = Vec::new();
    for (leg, delay) in legs.iter().zip(delays) {
        (delay.is_zero() || leg.may_delay && *delay > RBig::ZERO).then_some(())?;
        hold(&leg.guard, &clocks)?;
        let old = clocks.clone();
        for w in &leg.writes {
            clocks[w.clock as usize] = &old[w.source as usize] + RBig::from(w.offset);
        }
        hold(&leg.entry, &clocks)?;
        seen.push(clocks.clone());
        for clock in (1..=3).filter(|clock| !leg.stopped.contains(clock)) {
            clocks[clock as usize] += delay;
        }
        hold(&leg.stay, &clocks)?;
    }
    Some(seen)
}

fn repeats(stem: &[Leg], cycle: &[Leg], found: &Periodic) -> bool {
    const ROUNDS: usize = 40;
    let legs = [stem.to_vec(), vec![cycle; found.extra_rounds + ROUNDS].concat()].concat();
    let delays = [found.stem.clone(), vec![&found.cycle[..]; ROUNDS].concat()].concat();
    replay(&legs, &delays).is_some()
}

/// Whether the zone at the end is non-empty, which is exact without stopped clocks.
fn zones_admit(legs: &[Leg]) -> bool {
    let mut zone = Zone::origin(Kernels::new(Lane::I32), 1 + legs.len());
    // Zone clock `i + 1` is the time since leg `i` began; a model's clock is one plus an offset.
    let mut alias = [(0, 0), (1, 0), (1, 0), (1, 0)];
    let meet = |zone: &mut Zone, alias: &[(u16, i64); 4], constraints: &[Constraint]| {
        constraints.iter().all(|c| {
            let ((left, plus), (right, minus)) = (alias[c.left as usize], alias[c.right as usize]);
            let shifted = Constraint { left, right, bound: c.bound.shifted(minus - plus) };
            shifted.trivially().unwrap_or_else(|| zone.constrain(&[shifted]))
        })
    };
    (1..).zip(legs).all(|(fresh, leg)| {
        let old = alias;
        for w in &leg.writes {
            let (source, offset) = if w.source == 0 { (fresh, 0) } else { old[w.source as usize] };
            alias[w.clock as usize] = (source, offset + w.offset);
        }
        let entered = meet(&mut zone, &old, &leg.guard) && meet(&mut zone, &alias, &leg.entry);
        if entered && leg.may_delay {
            zone.delay_except(&(fresh + 1..=1 + legs.len() as u16).collect::<Vec<_>>());
        }
        entered && meet(&mut zone, &alias, &leg.stay)
    })
}

/// All lists of so many delays up to 3, on a grid.
fn grid(length: usize, scale: i64) -> impl Iterator<Item = Vec<RBig>> {
    let base = 3 * scale + 1;
    (0..base.pow(length as u32)).map(move |code| {
        (0..length as u32).map(|digit| ratio(code / base.pow(digit) % base, scale)).collect()
    })
}

fn instants(delays: &[RBig]) -> impl Iterator<Item = RBig> {
    delays.iter().scan(RBig::ZERO, |now, delay| {
        *now += delay;
        Some(now.clone())
    })
}

#[test]
fn both_solvers_agree_with_zones() {
    let mut feasible = 0;
    for seed in 0..4000 {
        let legs = random_legs(&mut Rng::with_seed(seed), 8, false);
        let expected = zones_admit(&legs);
        feasible += usize::from(expected);
        for solver in [difference::solve, linear::solve] {
            let found = solver(&Lasso::path(CLOCKS, &legs), &Budget::default()).unwrap();
            assert_eq!(found.is_some(), expected, "seed {seed}");
            assert!(found.is_none_or(|found| replay(&legs, &found).is_some()), "seed {seed}");
        }
    }
    assert!((800..3200).contains(&feasible), "{feasible}");
}

#[test]
fn no_run_on_a_grid_is_missed_coarser_or_earlier() {
    for seed in 0..1000 {
        let stopwatches = seed % 2 == 0;
        let legs = random_legs(&mut Rng::with_seed(seed), 3, stopwatches);
        let found = delays(CLOCKS, &legs, &Budget::default()).unwrap();
        if let Some(found) = &found {
            let clocks = values(CLOCKS, &legs, found).collect();
            assert_eq!(replay(&legs, found), Some(clocks), "seed {seed}");
        }
        for scale in [1, 2] {
            let runs: Vec<_> =
                grid(legs.len(), scale).filter(|run| replay(&legs, run).is_some()).collect();
            if runs.is_empty() {
                continue;
            }
            let found = found.as_ref().unwrap_or_else(|| panic!("seed {seed}"));
            let is_first = |run: &Vec<_>| instants(found).zip(instants(run)).all(|(a, b)| a <= b);
            let is_on_grid = found.iter().all(|delay| (delay * RBig::from(scale)).is_int());
            assert!(stopwatches || is_on_grid && runs.iter().all(is_first), "seed {seed}");
            break;
        }
    }
}

#[test]
fn periodic_delays_repeat_and_none_are_missed() {
    let (mut timed, mut zeno, mut late) = (0, 0, 0);
    for seed in 0..2000 {
        let (rng, budget) = (&mut Rng::with_seed(seed), &Budget::default());
        let stopwatches = seed % 4 == 0;
        let (stem, cycle) = (random_legs(rng, 1, stopwatches), random_legs(rng, 2, stopwatches));
        let found = periodic_delays(CLOCKS, &stem, &cycle, false, budget).unwrap();
        let takes_time = found.as_ref().is_some_and(|found| !found.cycle.iter().all(RBig::is_zero));
        let forced = periodic_delays(CLOCKS, &stem, &cycle, true, budget).unwrap();
        assert_eq!(forced.is_some(), takes_time, "seed {seed}");
        if let Some(found) = &found {
            assert!(repeats(&stem, &cycle, found), "seed {seed}");
            *if takes_time { &mut timed } else { &mut zeno } += 1;
            late += usize::from(found.extra_rounds > 0);
        }
        let lasso =
            Lasso { clocks: CLOCKS, stem: &stem, cycle: &cycle, extra_rounds: 1, takes_time: true };
        assert_eq!(
            solve(&lasso, budget).unwrap().is_some(),
            linear::solve(&lasso, budget).unwrap().is_some(),
            "seed {seed}"
        );
        for mut run in grid(1 + cycle.len(), 1).filter(|_| !takes_time && seed < 400) {
            let guess = Periodic { cycle: run.split_off(1), stem: run, extra_rounds: 0 };
            let is_news = found.is_none() || !guess.cycle.iter().all(RBig::is_zero);
            assert!(!(is_news && repeats(&stem, &cycle, &guess)), "seed {seed}");
        }
    }
    assert!(timed > 200 && zeno > 50 && late > 5, "{timed} {zeno} {late}");
}

#[test]
fn copies_can_force_a_period_of_a_third() {
    let shift = [write(1, 0, 0), write(2, 1, 0), write(3, 2, 0)];
    let stem = vec![waiting(&shift, Vec::new()); 3];
    let cycle = [waiting(&shift, exactly(3, 1))];
    let found = periodic_delays(CLOCKS, &stem, &cycle, true, &Budget::default()).unwrap().unwrap();
    assert_eq!(found.cycle, [ratio(1, 3)]);
}

#[test]
fn ever_shorter_delays_do_not_repeat() {
    let stay = vec![Constraint::lower(1, 0, true), Constraint::upper(2, Bound::strict(1))];
    let cycle = [waiting(&[write(1, 0, 0)], stay)];
    assert_eq!(periodic_delays(CLOCKS, &[], &cycle, false, &Budget::default()), Ok(None));
    let path = vec![cycle[0].clone(); 1000];
    assert_eq!(delays(CLOCKS, &path, &Budget::default()), Ok(Some(vec![ratio(1, 1024); 1000])));
}

#[test]
fn a_late_bound_moves_a_million_legs_on_a_coarse_grid() {
    const LEGS: i64 = 1_000_000;
    let stay = vec![Constraint::lower(1, 0, true), Constraint::upper(1, Bound::strict(1))];
    let mut legs = vec![waiting(&[write(1, 0, 0)], stay); LEGS as usize];
    legs.push(Leg { guard: exactly(2, LEGS / 2), ..Leg::default() });
    let found = delays(CLOCKS, &legs, &Budget::default()).unwrap().unwrap();
    let half = ratio(1, 2);
    assert!(found[..LEGS as usize].iter().all(|delay| *delay == half));
}

#[test]
fn a_spent_budget_ends_the_work() {
    let budget = Budget::default();
    budget.stop(Limit::Time);
    assert_eq!(delays(CLOCKS, &[Leg::default()], &budget), Err(Limit::Time));
}

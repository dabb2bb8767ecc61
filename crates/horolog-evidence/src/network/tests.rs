//! The operations on matrices against their definitions, for all zones of two clocks with small
//! constants. A set of regions is known by its points at thirds of a unit; a point that a definition
//! asks for can be found at ninths.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::bound::{Bound, ClockBounds, Constraint, Write};
use super::frame::Frame;
use super::record::FrameRecord;
use super::simulation::Class;
use super::union::{avoiding, difference, intersection};
use super::zone::Zone;

const UNIT: i64 = 9;
/// Clock 0 and the two clocks, in ninths.
type Point = [i64; 3];

fn grid(step: usize, units: i64) -> Vec<Point> {
    let values = || (0..=units * UNIT).step_by(step);
    values().flat_map(|x| values().map(move |y| [0, x, y])).collect()
}

/// A point of each region that the zones can tell apart.
static REGIONS: LazyLock<Vec<Point>> = LazyLock::new(|| grid(3, 4));

#[inline(always)]
fn meets(point: Point, Constraint { left, right, bound }: Constraint) -> bool {
    bound == Bound::NONE
        || point[left] - point[right] + i64::from(bound.is_strict()) <= bound.constant() * UNIT
}

#[inline(always)]
fn satisfies(entries: &[Bound], point: Point) -> bool {
    let entry =
        |left, right| meets(point, Constraint { left, right, bound: entries[3 * left + right] });
    let is_valuation = point[1] >= 0 && point[2] >= 0;
    is_valuation
        && entry(0, 1)
        && entry(0, 2)
        && entry(1, 0)
        && entry(1, 2)
        && entry(2, 0)
        && entry(2, 1)
}

#[inline(always)]
fn holds(zone: &Zone, point: Point) -> bool {
    satisfies(zone.entries(), point)
}

fn bounds(constants: std::ops::RangeInclusive<i64>) -> impl Iterator<Item = Bound> {
    constants.flat_map(|it| [true, false].map(|strict| Bound::new(it, strict).unwrap()))
}

/// All matrices with constants from -1 to 1.
fn matrices() -> Vec<Vec<Bound>> {
    (0..9).fold(vec![Vec::new()], |rows, at| {
        let choices: Vec<_> = match (at / 3, at % 3) {
            (left, right) if left == right => vec![Bound::ZERO],
            (0, _) => bounds(-1..=0).collect(),
            (_, 0) => bounds(0..=1).chain([Bound::NONE]).collect(),
            _ => bounds(-1..=1).chain([Bound::NONE]).collect(),
        };
        let longer =
            |row: &Vec<Bound>| Vec::from_iter(choices.iter().map(|&it| [&row[..], &[it]].concat()));
        rows.iter().flat_map(longer).collect()
    })
}

fn zones() -> Vec<Zone> {
    let closed = matrices().into_iter().filter_map(|entries| Zone::closed(3, entries).unwrap());
    let distinct: BTreeSet<_> = closed.map(|zone| zone.entries().to_vec()).collect();
    assert!(distinct.len() > 200);
    distinct.into_iter().map(|entries| Zone::closed(3, entries).unwrap().unwrap()).collect()
}

/// The zones hold just the points that `wanted` picks, and all their bounds are the tightest.
fn assert_union<'z>(zones: impl IntoIterator<Item = &'z Zone>, wanted: impl Fn(Point) -> bool) {
    let zones = Vec::from_iter(zones);
    for &zone in &zones {
        assert_eq!(Zone::closed(3, zone.entries().into()).unwrap().as_ref(), Some(zone));
    }
    for &point in &*REGIONS {
        let is_in = zones.iter().any(|zone| holds(zone, point));
        assert_eq!(is_in, wanted(point), "{point:?} in {zones:?}");
    }
}

/// The point after a delay, which may be negative.
fn delayed(point: Point, delay: i64, still: &[usize]) -> Point {
    [0, 1, 2].map(|x| point[x] + if x == 0 || still.contains(&x) { 0 } else { delay })
}

#[test]
fn closing_keeps_the_points_and_makes_every_bound_tight() {
    for entries in matrices() {
        let zone = Zone::closed(3, entries.clone()).unwrap();
        assert_union(&zone, |point| satisfies(&entries, point));
    }
    for zone in zones() {
        let inside = Vec::from_iter(grid(3, 7).into_iter().filter(|&point| holds(&zone, point)));
        for (left, right) in (0..9).map(|at| (at / 3, at % 3)) {
            for atom in bounds(-3..=3).map(|bound| Constraint { left, right, bound }) {
                assert_eq!(zone.implies(atom), inside.iter().all(|&point| meets(point, atom)));
                assert_eq!(zone.admits(atom), inside.iter().any(|&point| meets(point, atom)));
                let part = zone.clone().meet([atom]).unwrap();
                assert_union(&part, |point| holds(&zone, point) && meets(point, atom));
            }
        }
    }
}

#[test]
fn time_runs_forwards_and_backwards() {
    let box_of = |zone: &Zone| {
        Zone::universe(3).meet(zone.constraints().filter(|it| it.left.min(it.right) == 0)).unwrap()
    };
    for zone in zones() {
        for still in [&[][..], &[1], &[2], &[1, 2]] {
            let along = |point, sign: i64| {
                (0..8 * UNIT).any(|d| holds(&zone, delayed(point, sign * d, still)))
            };
            let (mut future, mut past) = (zone.clone(), zone.clone());
            future.elapse(still);
            past.rewind(still).unwrap();
            let is_point =
                [1, 2].iter().all(|&x| zone.get(x, 0).plus(zone.get(0, x)) == Ok(Bound::ZERO));
            assert_union([&future], |point| {
                along(point, -1) || !still.is_empty() && !is_point && holds(&future, point)
            });
            if still.is_empty() || box_of(&zone).as_ref() == Some(&zone) {
                assert_union([&past], |point| along(point, 1));
            }
        }
    }
}

#[test]
fn writes_have_images_and_preimages() {
    let choices =
        Vec::from_iter((0..3).flat_map(|source| (-1..=1).map(move |offset| (source, offset))));
    let (all, fine) = (zones(), grid(1, 8));
    let inside = |zone| Vec::from_iter(fine.iter().copied().filter(|&point| holds(zone, point)));
    let sources = Vec::from_iter(all.iter().map(inside));
    for (&first, &second) in choices.iter().flat_map(|a| choices.iter().map(move |b| (a, b))) {
        let origins = [(0, 0), first, second];
        let writes =
            [1, 2].map(|clock| Write { clock, source: origins[clock].0, offset: origins[clock].1 });
        let apply = |point: Point| origins.map(|(source, offset)| point[source] + offset * UNIT);
        for (zone, sources) in all.iter().zip(&sources) {
            assert_union(&zone.preimage(&writes).unwrap(), |point| holds(zone, apply(point)));
            let mut reached = [[false; 96]; 96];
            let mut mark = |[_, x, y]: Point| {
                x >= 0 && y >= 0 && {
                    reached[x as usize][y as usize] = true;
                    true
                }
            };
            if sources.iter().all(|&point| mark(apply(point))) {
                assert_union([&zone.image(&origins).unwrap()], |[_, x, y]| {
                    reached[x as usize][y as usize]
                });
            }
        }
    }
}

#[test]
fn unions_follow_the_laws_of_sets() {
    let (all, points) = (zones(), REGIONS.clone());
    let elapse = |mut zone: Zone| {
        zone.elapse(&[]);
        Ok(zone)
    };
    let rewind = |mut zone: Zone| zone.rewind(&[]).map(|()| zone);
    for (at, one) in all.iter().enumerate() {
        for (position, other) in all.iter().enumerate() {
            let (ours, theirs) = ([one.clone()], [other.clone()]);
            assert_eq!(
                one.includes(other),
                points.iter().all(|&p| holds(one, p) || !holds(other, p))
            );
            assert_union(&difference(ours.to_vec(), &theirs).unwrap(), |p| {
                holds(one, p) && !holds(other, p)
            });
            assert_union(&intersection(&ours, &theirs).unwrap(), |p| {
                holds(one, p) && holds(other, p)
            });
            // Walking along a line is slow, so these pairs take turns.
            if (at + position) % 32 == 0 {
                let obstacles = [other.clone(), all[at * position % all.len()].clone()];
                let along = |point, sign: i64| {
                    let way = (0..7 * UNIT).map(|delay| delayed(point, sign * delay, &[]));
                    way.take_while(|&p| !obstacles.iter().any(|it| holds(it, p)))
                        .any(|p| holds(one, p))
                };
                assert_union(&avoiding(one, &obstacles, &elapse).unwrap(), |point| {
                    along(point, -1)
                });
                assert_union(&avoiding(one, &obstacles, &rewind).unwrap(), |point| along(point, 1));
            }
        }
    }
}

fn bits(points: &[Point], test: impl Fn(Point) -> bool) -> Vec<u64> {
    let word =
        |some: &[Point]| some.iter().fold(0, |word, &point| word << 1 | u64::from(test(point)));
    points.chunks(64).map(word).collect()
}

#[test]
fn a_class_covers_just_what_its_zone_simulates() {
    let (all, points, fine) = (zones(), REGIONS.clone(), grid(1, 4));
    let coarse = Vec::from_iter(all.iter().map(|zone| bits(&points, |point| holds(zone, point))));
    let exact = Vec::from_iter(all.iter().map(|zone| bits(&fine, |point| holds(zone, point))));
    // Each bound is none, 0, 1 or 2; the last frames have a cut too.
    for choice in 0..256 + 64 {
        let digit = |at: u32| (if choice < 256 { choice } else { choice * 5 } >> (2 * at) & 3) - 1;
        let limits = [0, 2].map(|at| ClockBounds { lower: digit(at), upper: digit(at + 1) });
        let cut = bounds(-1..=1).nth(choice as usize % 6).filter(|_| choice >= 256);
        let cuts = Vec::from_iter(cut.map(|bound| (1, 2, bound.encode())));
        let frame =
            Frame::new(&FrameRecord { clocks: vec![(1, limits[0]), (2, limits[1])], cuts }, 2)
                .unwrap();
        let simulates = |w: Point, v: Point| {
            frame.cuts.iter().all(|&cut| meets(v, cut) == meets(w, cut))
                && limits.iter().zip(1..).all(|(it, x)| {
                    (w[x] >= v[x] || w[x] > it.lower * UNIT)
                        && (w[x] <= v[x] || v[x] > it.upper * UNIT)
                })
        };
        let above: std::collections::HashMap<_, _> =
            points.iter().map(|&v| (v, bits(&fine, |w| simulates(w, v)))).collect();
        for (at, (zone, exact)) in all.iter().zip(&exact).enumerate() {
            let Ok(class) = Class::new(&frame, zone.clone()) else {
                assert!(zone.admits(frame.cuts[0]) && !zone.implies(frame.cuts[0]));
                continue;
            };
            let is_simulated = |v: Point| above[&v].iter().zip(exact).any(|(a, b)| a & b != 0);
            let simulated = bits(&points, is_simulated);
            for (other, inside) in all.iter().zip(&coarse) {
                let is_covered = inside.iter().zip(&simulated).all(|(a, b)| a & !b == 0);
                assert_eq!(class.covers(&frame, other).unwrap(), is_covered, "{zone:?} {other:?}");
                assert!(!is_covered || frame.signature(other).unwrap() & !class.signature() == 0);
            }
            let other = &all[(at + 7 * choice as usize) % all.len()];
            for start in [other, &Zone::universe(3)] {
                let escapes = class.escapes(&frame, start).unwrap();
                let found = bits(&points, |point| escapes.iter().any(|it| holds(it, point)));
                let wanted = bits(&points, |point| holds(start, point));
                assert!(wanted.iter().zip(&simulated).map(|(a, b)| a & !b).eq(found));
            }
        }
    }
}

#[test]
fn sums_beyond_the_limit_are_refused() {
    let large = Bound::new(1 << 59, false).unwrap();
    assert!(large.plus(large).is_err());
    assert!([i64::MAX, i64::MIN, 1 << 60].iter().all(|&it| Bound::new(it, true).is_err()));
    assert!(Bound::decode(i64::MIN).is_err() && Bound::decode(i64::MAX).is_err());
}

//! Every kernel against a plain matrix, at every lane width and instruction set.

use fastrand::Rng;
use fearless_simd::Level;
use horolog_zone::{Bound, ClockBounds, Constraint, Kernels, Lane, Union, Zone};

#[derive(Clone, Debug, PartialEq)]
struct Plain(Vec<Vec<Bound>>);

impl Plain {
    fn of(zone: &Zone) -> Self {
        let dim = zone.clocks() as u16 + 1;
        Self((0..dim).map(|i| (0..dim).map(|j| zone.bound(i, j)).collect()).collect())
    }

    fn close(&mut self) -> bool {
        let dim = self.0.len();
        for k in 0..dim {
            for i in 0..dim {
                for j in 0..dim {
                    self.0[i][j] = self.0[i][j].min(self.0[i][k] + self.0[k][j]);
                }
            }
            if (0..dim).any(|i| self.0[i][i] < Bound::ZERO) {
                return false;
            }
        }
        true
    }

    fn constrain(&mut self, constraints: &[Constraint]) -> bool {
        for c in constraints {
            let entry = &mut self.0[c.left as usize][c.right as usize];
            *entry = c.bound.min(*entry);
        }
        self.close()
    }

    fn edit(&mut self, new: impl Fn(usize, usize, Bound) -> Bound) {
        for (i, row) in self.0.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate().filter(|&(j, _)| j != i) {
                *entry = new(i, j, *entry);
            }
        }
        assert!(self.close());
    }

    /// The test of Herbreteau, Srivathsan and Walukiewicz, as they state it.
    fn is_simulated_by(&self, other: &Self, bounds: &[ClockBounds]) -> bool {
        let dim = self.0.len();
        !(0..dim).flat_map(|x| (0..dim).map(move |y| (x, y))).any(|(x, y)| {
            self.0[0][x] >= Bound::weak(-bounds[x].upper)
                && other.0[y][x] < self.0[y][x]
                && other.0[y][x] + Bound::strict(-bounds[y].lower) < self.0[0][x]
        })
    }
}

fn all_kernels() -> Vec<Kernels> {
    let levels = [
        Some(Level::new()),
        Some(Level::baseline()),
        Some(Level::fallback()),
        #[cfg(target_arch = "x86_64")]
        Level::new().as_sse4_2().map(Level::Sse4_2),
        #[cfg(target_arch = "x86_64")]
        Level::new().as_avx2().map(Level::Avx2),
    ];
    levels
        .iter()
        .flatten()
        .flat_map(|&level| Lane::ALL.map(|lane| Kernels::with_level(lane, level)))
        .collect()
}

/// Dimensions on both sides of every vector length.
fn clocks(rng: &mut Rng) -> usize {
    [0, 1, 2, 2, 3, 3, 4, 5, 7, 8, 14, 15, 16, 17, 31, 32][rng.usize(..16)]
}

/// Small constants, or those just below the lane's limit.
fn constant(rng: &mut Rng, top: i64) -> i64 {
    if rng.bool() { rng.i64(0..4) } else { top - rng.i64(0..4) }
}

fn constraint(rng: &mut Rng, clocks: usize, top: i64) -> Constraint {
    let mut clock = || if rng.bool() { 0 } else { rng.u16(..=clocks as u16) };
    let (left, right) = (clock(), clock());
    let sign = if left == 0 || (right != 0 && rng.bool()) { -1 } else { 1 };
    Constraint { left, right, bound: Bound::new(sign * constant(rng, top), rng.bool()) }
}

/// Applies one random operation to both, and returns whether each is still non-empty.
fn step(rng: &mut Rng, zone: &mut Zone, plain: &mut Plain, top: i64, resize: bool) -> (bool, bool) {
    let n = zone.clocks();
    let clock = |rng: &mut Rng| rng.u16(1..=n.max(1) as u16);
    match rng.u8(..if n == 0 { 5 } else { 11 }) {
        0 | 1 => {
            let guard: Vec<_> = (0..rng.u8(1..3)).map(|_| constraint(rng, n, top)).collect();
            return (zone.constrain(&guard), plain.constrain(&guard));
        }
        2 | 3 => {
            let dim = if resize && rng.u8(..4) == 0 { clocks(rng) } else { n } as u16;
            let mut origins: Vec<u16> = (0..=dim)
                .map(|i| match rng.u8(..6) {
                    0 => 0,
                    1 => rng.u16(..=n as u16),
                    _ => i % (n as u16 + 1),
                })
                .collect();
            origins[0] = 0;
            zone.rename_from(&zone.clone(), &origins);
            let row = |&i: &u16| origins.iter().map(|&j| plain.0[i as usize][j as usize]).collect();
            *plain = Plain(origins.iter().map(row).collect());
        }
        4 => {
            zone.rewind();
            plain.edit(|i, _, old| if i == 0 { Bound::ZERO } else { old });
        }
        5 => {
            let (x, amount) = (clock(rng), constant(rng, top));
            zone.shift(x, amount);
            let sign = |i: usize| i64::from(i == x as usize);
            plain.edit(|i, j, old| old.shifted(amount * (sign(i) - sign(j))));
        }
        6 => {
            let stopped = clock(rng);
            zone.delay_except(&[stopped]);
            let still = |i: usize| i == 0 || i == stopped as usize;
            plain.edit(|i, j, old| if !still(i) && still(j) { Bound::INFINITE } else { old });
        }
        _ => {
            let delay = rng.u8(..4) != 0;
            let ceilings: Vec<_> = (0..rng.u8(..3))
                .map(|_| Constraint::upper(clock(rng), Bound::new(constant(rng, top), rng.bool())))
                .collect();
            plain.edit(|_, j, old| if delay && j == 0 { Bound::INFINITE } else { old });
            return (zone.delay_below(delay, &ceilings), plain.constrain(&ceilings));
        }
    }
    (true, true)
}

/// A random walk that checks every step, and skips those that empty or overflow the zone.
fn walk(rng: &mut Rng, mut zone: Zone, steps: usize, top: i64, resize: bool) -> (Zone, usize) {
    let mut overflows = 0;
    for _ in 0..steps {
        let (mut next, mut plain) = (zone.clone(), Plain::of(&zone));
        let (ours, theirs) = step(rng, &mut next, &mut plain, top, resize);
        if next.overflowed() {
            overflows += 1;
            continue;
        }
        assert_eq!(ours, theirs, "emptiness after {zone:?}");
        if ours {
            assert_eq!(Plain::of(&next), plain, "after {zone:?}");
            let within =
                Plain::of(&zone).0.concat().iter().zip(plain.0.concat()).all(|(a, b)| *a >= b);
            assert!(next.clocks() != zone.clocks() || zone.includes(&next) == within);
            zone = next;
        }
    }
    (zone, overflows)
}

#[test]
fn operations_are_exact_or_report_overflow() {
    for kernels in all_kernels() {
        let mut overflows = 0;
        for seed in 0..100 {
            let rng = &mut Rng::with_seed(seed);
            let top = if seed % 2 == 0 { 3 } else { kernels.lane().max_constant() };
            let origin = Zone::origin(kernels, clocks(rng));
            overflows += walk(rng, origin, 30, top, true).1;
        }
        assert!(overflows < 300, "{overflows} overflows with {kernels:?}");
        assert_eq!(
            overflows > 0,
            kernels.lane() != Lane::I64,
            "the boundary is met by {kernels:?}"
        );
    }
}

fn profile(zone: &Zone, bounds: &[ClockBounds]) -> Vec<u64> {
    let mut words = vec![0xDEAD_BEEF_DEAD_BEEF; zone.profile_room()];
    let len = zone.write_profile(bounds, &mut words);
    words.truncate(len);
    words
}

#[test]
fn profiles_decide_simulation_and_give_back_an_equivalent_zone() {
    for kernels in all_kernels() {
        let mut seen = [0; 4];
        for seed in 0..200 {
            let rng = &mut Rng::with_seed(seed);
            let top = if seed % 2 == 0 { 3 } else { kernels.lane().max_constant() };
            let origin = Zone::origin(kernels, clocks(rng));
            let a = walk(rng, origin, 10, top, false).0;
            let b = walk(rng, a.clone(), 3, top, false).0;
            let mut side =
                || if rng.u8(..4) == 0 { ClockBounds::NEVER } else { constant(rng, top) };
            let mut bounds = vec![ClockBounds::ZERO];
            bounds.extend((0..a.clocks()).map(|_| ClockBounds { lower: side(), upper: side() }));

            let (p, q, plain_a, plain_b) =
                (profile(&a, &bounds), profile(&b, &bounds), Plain::of(&a), Plain::of(&b));
            let below = plain_a.is_simulated_by(&plain_b, &bounds);
            let above = plain_b.is_simulated_by(&plain_a, &bounds);
            assert_eq!(kernels.compare(&p, &q), (below, above), "seed {seed}");
            assert_eq!(p == q, below && above);
            assert!(!below || kernels.signature(&p) & !kernels.signature(&q) == 0);
            let pivot = profile(&walk(rng, a.clone(), 3, top, false).0, &bounds);
            let [ours, theirs] = [&p, &q].map(|profile| kernels.signature_beside(profile, &pivot));
            assert!(!below || ours & !theirs == 0);
            seen[2 * usize::from(below) + usize::from(above)] += 1;

            let mut back = b;
            back.read_profile(&bounds, &p);
            if !back.overflowed() {
                let mut closed = Plain::of(&back);
                assert!(closed.close() && closed == Plain::of(&back), "seed {seed}");
                assert!(back.includes(&a) && profile(&back, &bounds) == p, "seed {seed}");
            }
        }
        assert!(seen.iter().all(|&count| count > 5), "{seen:?}");
    }
}

#[test]
fn subtraction_leaves_exactly_the_points_outside() {
    const SCALE: i64 = 3;
    let holds = |zone: &Zone, point: [i64; 3]| {
        zone.constraints().all(|c| {
            let difference = point[c.left as usize] - point[c.right as usize];
            Bound::weak(difference) <= Bound::new(SCALE * c.bound.constant(), c.bound.is_strict())
        })
    };
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let origin = Zone::origin(Kernels::new(Lane::I16), 2);
        let [whole, first, second] = [(); 3].map(|()| walk(rng, origin.clone(), 8, 3, false).0);
        let mut rest = Union::default();
        rest.reset(&whole);
        rest.subtract(&first);
        rest.subtract(&second);
        for point in (0..20).flat_map(|x| (0..20).map(move |y| [0, x, y])) {
            let due = holds(&whole, point) && !holds(&first, point) && !holds(&second, point);
            let parts = rest.zones().iter().filter(|zone| holds(zone, point)).count();
            assert_eq!(parts, usize::from(due), "seed {seed} at {point:?}");
        }
    }
}

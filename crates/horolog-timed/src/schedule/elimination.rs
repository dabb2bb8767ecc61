//! The least solution of difference constraints on time stamps, by eliminating one at a time.
//!
//! Only a few stamps, about one per clock, have constraints on both sides of a given point of the
//! run. Sweeping along it with a matrix over just these takes time linear in its length, also
//! where Bellman-Ford would go back and forth.

use horolog_search::{Budget, Limit};

/// `stamp[plus] - stamp[minus] <= constant + periods * period`, or `<` if `strict`.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub plus: u32,
    pub minus: u32,
    pub constant: i128,
    pub periods: i32,
    pub strict: bool,
}

/// The sum along a chain of edges.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    /// The bound in steps of the grid, one step less for each strict edge.
    pub steps: i128,
    pub periods: i64,
    pub strict_edges: i64,
}

impl std::ops::Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            steps: self.steps + other.steps,
            periods: self.periods + other.periods,
            strict_edges: self.strict_edges + other.strict_edges,
        }
    }
}

/// The least stamps in steps of the grid, or the weight of a negative simple cycle.
pub(super) type Solution = Result<Vec<i128>, Weight>;

/// Difference constraints that put no stamp before stamp 0, which is 0.
pub(super) struct System {
    /// Ordered by their later stamp.
    edges: Vec<Edge>,
    /// For each stamp, the edge after which it is eliminated.
    last_edge: Vec<usize>,
    /// For each stamp, its row and column in the matrix until then.
    slot: Vec<usize>,
    slots: usize,
}

impl System {
    pub fn new(stamps: usize, mut edges: Vec<Edge>) -> Self {
        edges.sort_by_key(|edge| edge.plus.max(edge.minus));
        let mut last_edge = vec![0; stamps];
        for (index, edge) in edges.iter().enumerate() {
            edge.ends().for_each(|stamp| last_edge[stamp] = index);
        }
        // Stamp 0 keeps slot 0, which thus also marks the stamps that have none yet.
        let (mut slot, mut slots, mut free) = (vec![0; stamps], 1, Vec::new());
        for (index, edge) in edges.iter().enumerate() {
            for stamp in edge.ends() {
                if slot[stamp] == 0 {
                    slot[stamp] = free.pop().unwrap_or(slots);
                    slots = slots.max(slot[stamp] + 1);
                }
            }
            free.extend(edge.ends().filter(|&end| last_edge[end] == index).map(|end| slot[end]));
        }
        Self { edges, last_edge, slot, slots }
    }

    pub fn stamps(&self) -> usize {
        self.slot.len()
    }

    /// Solves on a grid of `scale` steps per time unit, for a period of so many steps.
    pub fn solve(&self, scale: i128, period: i128, budget: &Budget) -> Result<Solution, Limit> {
        let size = self.slots;
        let mut matrix: Vec<Option<Weight>> = vec![None; size * size];
        let mut holder = vec![0; size];
        // The stamps in the order of elimination, each with the start of its lower bounds.
        let mut eliminated = Vec::with_capacity(self.stamps());
        let (mut lower_stamps, mut lower_steps) = (Vec::<u32>::new(), Vec::<i128>::new());
        let mut uppers = Vec::new();

        for (index, edge) in self.edges.iter().enumerate() {
            let weight = edge.weight(scale, period);
            let (plus, minus) = (self.slot[edge.plus as usize], self.slot[edge.minus as usize]);
            (holder[plus], holder[minus]) = (edge.plus, edge.minus);
            if !tighten(&mut matrix, size, plus, minus, weight) {
                return Ok(Err(weight));
            }
            for stamp in edge.ends().filter(|&end| self.last_edge[end] == index) {
                budget.check()?;
                let via = self.slot[stamp];
                let row = matrix[via * size..][..size].iter_mut().enumerate();
                uppers.clear();
                uppers.extend(row.filter_map(|(minus, entry)| Some((minus, entry.take()?))));
                eliminated.push((stamp, lower_stamps.len()));
                for plus in 0..size {
                    let Some(lower) = matrix[plus * size + via].take() else { continue };
                    lower_stamps.push(holder[plus]);
                    lower_steps.push(lower.steps);
                    for &(minus, upper) in &uppers {
                        if !tighten(&mut matrix, size, plus, minus, lower + upper) {
                            return Ok(Err(lower + upper));
                        }
                    }
                }
            }
        }

        let mut times = vec![0; self.stamps()];
        for (stamp, start) in eliminated.into_iter().rev() {
            let lowers = lower_stamps.drain(start..).zip(lower_steps.drain(start..));
            let earliest = lowers.map(|(other, steps)| times[other as usize] - steps).max();
            times[stamp] = earliest.unwrap_or(0);
        }
        Ok(Ok(times))
    }
}

impl Edge {
    /// Its distinct stamps other than 0.
    fn ends(&self) -> impl Iterator<Item = usize> + use<> {
        let other = if self.minus == self.plus { 0 } else { self.minus };
        [self.plus as usize, other as usize].into_iter().filter(|&stamp| stamp != 0)
    }

    fn weight(&self, scale: i128, period: i128) -> Weight {
        let bound = self.constant * scale + i128::from(self.periods) * period;
        Weight {
            steps: bound - i128::from(self.strict),
            periods: self.periods.into(),
            strict_edges: self.strict.into(),
        }
    }
}

/// Records a bound; `false` if it is a negative cycle. Ties keep the old chain, so chains stay
/// simple.
fn tighten(
    matrix: &mut [Option<Weight>],
    size: usize,
    plus: usize,
    minus: usize,
    weight: Weight,
) -> bool {
    if plus == minus {
        return weight.steps >= 0;
    }
    let entry = &mut matrix[plus * size + minus];
    if entry.is_none_or(|old| weight.steps < old.steps) {
        *entry = Some(weight);
    }
    true
}

//! Reachability on random graphs with subsumption, against a plain search without it.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use fastrand::Rng;
use horolog_search::{
    Budget, Comparison, End, Explorer, Halt, Limit, Order, ReachOptions, SearchOrder, State,
    StateSpace, Successors, reach,
};

/// An edge needs one bit of the extent, keeps some, and sets others, so larger sets simulate.
struct Edge {
    target: u64,
    needs: u64,
    keeps: u64,
    sets: u64,
}

struct Graph {
    key_words: usize,
    edges: Vec<Vec<Edge>>,
    goal: Option<u64>,
    expanded: Mutex<HashSet<u64>>,
}

impl Graph {
    fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let nodes = rng.u64(1..if seed.is_multiple_of(10) { 5000 } else { 60 });
        let edge = |rng: &mut Rng| Edge {
            target: rng.u64(..nodes),
            needs: rng.u64(..32) & rng.u64(..32) & rng.u64(..32),
            keeps: rng.u64(..32),
            sets: rng.u64(..32) & rng.u64(..32),
        };
        let edges =
            (0..nodes).map(|_| (0..rng.u8(1..6)).map(|_| edge(&mut rng)).collect()).collect();
        Self { key_words: rng.usize(1..4), edges, goal: None, expanded: Mutex::default() }
    }

    fn successors(&self, (node, set): (u64, u64)) -> impl Iterator<Item = (u64, u64)> {
        let enabled = self.edges[node as usize].iter().filter(move |edge| edge.needs & !set == 0);
        enabled.map(move |edge| (edge.target, set & edge.keeps | edge.sets))
    }

    fn reachable(&self) -> HashMap<u64, HashSet<u64>> {
        let (mut seen, mut stack) = (HashMap::<_, HashSet<_>>::new(), vec![(0, 7)]);
        while let Some(state) = stack.pop() {
            if seen.entry(state.0).or_default().insert(state.1) {
                stack.extend(self.successors(state));
            }
        }
        seen
    }

    fn push(&self, (node, set): (u64, u64), out: &mut Successors) {
        out.push(State { key: &vec![node; self.key_words], extent: &[set] }, 0);
    }
}

impl Order for Graph {
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        Comparison { below: a[0] & !b[0] == 0, above: b[0] & !a[0] == 0 }
    }

    fn signature(&self, extent: &[u64]) -> u128 {
        u128::from(extent[0] & 7) << 63
    }
}

impl StateSpace for Graph {
    fn key_words(&self) -> usize {
        self.key_words
    }

    fn order(&self) -> &dyn Order {
        self
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(self)
    }
}

impl Explorer for &Graph {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.push((0, 7), out);
        Ok(())
    }

    fn expand(&mut self, state: State<'_>, out: &mut Successors) -> Result<(), Halt> {
        self.expanded.lock().unwrap().insert(state.key[0]);
        self.successors((state.key[0], state.extent[0])).for_each(|next| self.push(next, out));
        if self.goal == Some(state.key[0]) { Err(Halt::Stop) } else { Ok(()) }
    }
}

fn all_options() -> impl Iterator<Item = ReachOptions> {
    let orders = [SearchOrder::Auto, SearchOrder::BreadthFirst, SearchOrder::DepthFirst];
    orders.into_iter().flat_map(|order| {
        [(1, 0), (3, 0), (4, 1)].map(|(threads, solo_states)| ReachOptions {
            threads,
            order,
            solo_states,
        })
    })
}

#[test]
fn stores_exactly_the_maximal_reachable_states() {
    for seed in 0..60 {
        let graph = Graph::random(seed);
        let reachable = graph.reachable();
        let maximal = |sets: &HashSet<u64>| {
            sets.iter().filter(|&&a| sets.iter().all(|&b| a == b || a & !b != 0)).count() as u64
        };
        for options in all_options() {
            let reached = reach(&graph, &options, &Budget::default());
            assert_eq!(reached.end, End::Exhausted);
            assert_eq!(reached.stats.stored, reachable.values().map(maximal).sum(), "seed {seed}");
            let expanded = std::mem::take(&mut *graph.expanded.lock().unwrap());
            assert_eq!(expanded, reachable.keys().copied().collect());
        }
    }
}

#[test]
fn the_reported_path_leads_to_the_goal() {
    for seed in 0..60 {
        let mut graph = Graph::random(seed);
        graph.goal = graph.reachable().into_keys().max();
        for options in all_options() {
            let End::Stopped(path) = reach(&graph, &options, &Budget::default()).end else {
                panic!("seed {seed}: the goal was missed");
            };
            let step = |state, &index: &u32| graph.successors(state).nth(index as usize).unwrap();
            assert_eq!(Some(path[1..].iter().fold((0, 7), step).0), graph.goal, "seed {seed}");
        }
    }
}

#[test]
fn a_spent_budget_is_never_taken_for_the_end() {
    let budget = Budget::default();
    budget.stop(Limit::Time);
    for options in all_options() {
        assert_eq!(reach(&Graph::random(10), &options, &budget).end, End::Limit(Limit::Time));
    }
}

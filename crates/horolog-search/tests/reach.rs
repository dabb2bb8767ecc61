//! Reachability on random graphs with subsumption, against a plain search without it.

mod monotone;

use std::collections::HashSet;

use fastrand::Rng;
use horolog_search::{
    Budget, End, Equality, Explorer, Halt, Limit, Name, Order, ReachOptions, SearchOrder, State,
    StateSpace, Successors, reach,
};
use monotone::Graph;

fn random_graph(seed: u64) -> Graph {
    let mut rng = Rng::with_seed(seed);
    let nodes = rng.u64(1..if seed.is_multiple_of(10) { 5000 } else { 60 });
    Graph::new(&mut rng, nodes, 5, 5)
}

fn all_options() -> impl Iterator<Item = ReachOptions> {
    let orders = [SearchOrder::Auto, SearchOrder::BreadthFirst, SearchOrder::DepthFirst];
    orders.into_iter().flat_map(|order| {
        [(1, 0), (3, 0), (4, 1)].map(|(threads, solo_states)| ReachOptions {
            threads,
            order,
            solo_states,
            dives: true,
        })
    })
}

#[test]
fn stores_exactly_the_maximal_reachable_states() {
    for seed in 0..60 {
        let graph = random_graph(seed);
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
        let mut graph = random_graph(seed);
        graph.goal = graph.reachable().into_keys().max();
        for options in all_options() {
            let End::Stopped(path) = reach(&graph, &options, &Budget::default()).end else {
                panic!("seed {seed}: the goal was missed");
            };
            let ((node, _), _) = graph.follow(Graph::START, &path[1..]);
            assert_eq!(Some(node), graph.goal, "seed {seed}");
        }
    }
}

#[test]
fn a_spent_budget_is_never_taken_for_the_end() {
    let budget = Budget::default();
    budget.stop(Limit::Time);
    for options in all_options() {
        assert_eq!(reach(&random_graph(10), &options, &budget).end, End::Limit(Limit::Time));
    }
}

/// A binary tree of depth 60 whose leaves are all goals.
struct Tree;

impl StateSpace for Tree {
    fn key_words(&self) -> usize {
        1
    }

    fn order(&self) -> &dyn Order {
        &Equality
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(Tree)
    }
}

impl Explorer for Tree {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        out.push_key(&[1], 0);
        Ok(())
    }

    fn expand(
        &mut self,
        state: State<'_>,
        _: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        (0..2).for_each(|bit| _ = out.push_key(&[2 * state.key[0] + bit], 0));
        if state.key[0] >> 60 == 0 { Ok(()) } else { Err(Halt::Stop) }
    }
}

#[test]
fn the_automatic_order_dives_for_a_deep_goal() {
    for options in all_options().filter(|options| options.order == SearchOrder::Auto) {
        let reached = reach(&Tree, &options, &Budget::default());
        assert!(matches!(reached.end, End::Stopped(path) if path.len() == 61));
        assert!(reached.stats.visited < 100_000);
    }
}

//! The cycle searches on random graphs with subsumption, against a plain search without it.

mod monotone;

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use horolog_search::Acceptance::{self, And, False, Fin, Inf, Or, True};
use horolog_search::{
    Budget, Colours, Emptiness, EmptinessOptions, Language, Law, Limit, emptiness,
};
use monotone::{Edge, Graph, Point};

const COLOURS: u32 = 4;

fn accepts(acceptance: &Acceptance, colours: Colours) -> bool {
    match acceptance {
        True => true,
        False => false,
        Inf(index) => colours >> index & 1 == 1,
        Fin(index) => colours >> index & 1 == 0,
        And(parts) => parts.iter().all(|part| accepts(part, colours)),
        Or(parts) => parts.iter().any(|part| accepts(part, colours)),
    }
}

type Arc = (Point, Point, Colours);

/// The arcs that lie on a cycle, by component (Kosaraju's algorithm).
fn components(arcs: &[Arc]) -> Vec<Vec<Arc>> {
    let (mut forward, mut backward) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for &(source, target, _) in arcs {
        forward.entry(source).or_default().push(target);
        backward.entry(target).or_default().push(source);
    }
    let (mut seen, mut finished) = (HashSet::new(), Vec::new());
    let mut stack: Vec<_> = arcs.iter().map(|arc| (arc.0, false)).collect();
    while let Some((point, done)) = stack.pop() {
        if done {
            finished.push(point);
        } else if seen.insert(point) {
            stack.push((point, true));
            stack.extend(forward.get(&point).into_iter().flatten().map(|&next| (next, false)));
        }
    }
    let mut leaders = HashMap::new();
    let mut stack: Vec<_> = finished.into_iter().map(|point| (point, point)).collect();
    while let Some((point, leader)) = stack.pop() {
        if !leaders.contains_key(&point) {
            stack.extend(backward.get(&point).into_iter().flatten().map(|&next| (next, leader)));
        }
        leaders.entry(point).or_insert(leader);
    }
    let mut inside = HashMap::<_, Vec<_>>::new();
    for &arc in arcs.iter().filter(|arc| leaders[&arc.0] == leaders[&arc.1]) {
        inside.entry(leaders[&arc.0]).or_default().push(arc);
    }
    inside.into_values().collect()
}

/// The nodes on accepting cycles, found by trying every set of colours.
fn accepting_nodes(graph: &Graph, acceptance: &Acceptance) -> HashSet<u64> {
    let mut arcs = Vec::new();
    for (node, sets) in graph.reachable() {
        for point in sets.into_iter().map(|set| (node, set)) {
            arcs.extend(graph.successors(point).map(|(next, colours)| (point, next, colours)));
        }
    }
    let allowed = (0..1 << COLOURS).filter(|&allowed| accepts(acceptance, allowed));
    let parts = allowed.flat_map(|allowed: Colours| {
        components(&arcs.iter().copied().filter(|arc| arc.2 & !allowed == 0).collect::<Vec<_>>())
    });
    let parts = parts.filter(|part| accepts(acceptance, part.iter().fold(0, |all, a| all | a.2)));
    parts.flatten().map(|arc| arc.0.0).collect()
}

fn formula(rng: &mut Rng, depth: u32, fins: bool) -> Acceptance {
    if depth == 0 {
        return if fins && rng.bool() { Fin(rng.u32(..COLOURS)) } else { Inf(rng.u32(..COLOURS)) };
    }
    let parts = (0..rng.u8(2..4)).map(|_| formula(rng, depth - 1, fins)).collect();
    if rng.u8(..3) > 0 { And(parts) } else { Or(parts) }
}

fn random_acceptance(rng: &mut Rng) -> Acceptance {
    match rng.u8(..12) {
        0 => True,
        1 => And(vec![Or(vec![Fin(0), Inf(1)]), Or(vec![Fin(2), Inf(3)]), Inf(0)]),
        2 => Or(vec![And(vec![Fin(0), Inf(1)]), And(vec![Fin(2), Inf(3)])]),
        3 => And(vec![Or(vec![Fin(0), Fin(1)]), Or(vec![Fin(2), Fin(1)]), Inf(3), Inf(1)]),
        4 | 5 => formula(rng, 2, true),
        6 => formula(rng, 2, false),
        _ => Acceptance::all_of(rng.u64(1..1 << COLOURS)),
    }
}

/// Many of its coloured edges use up a bit of the set, so that they lie on cycles of covering
/// edges but on no true cycle.
fn random_case(seed: u64) -> (Graph, Acceptance, bool) {
    let rng = &mut Rng::with_seed(seed);
    let nodes = rng.u64(1..if seed.is_multiple_of(50) { 1500 } else { 25 });
    let (bits, degree) = (rng.u32(3..8), rng.u8(2..7));
    let mut graph = Graph::new(rng, nodes, bits, degree);
    let (rarity, forward, fuel) = (rng.u64(2..6 + nodes / 3), rng.u8(..4), rng.u8(..3));
    for (node, edges) in (0..nodes).zip(&mut graph.edges) {
        for edge in edges {
            edge.colours =
                (0..COLOURS).map(|index| u64::from(rng.u64(..rarity) == 0) << index).sum();
            edge.keeps |= rng.u64(..) | 3;
            edge.needs &= rng.u64(..);
            if forward == 0 {
                edge.target = rng.u64(node.saturating_sub(1)..nodes.min(node + 5));
            }
            if fuel > 0 && rng.u64(..4 * nodes) > 0 {
                edge.sets &= !3;
                if edge.colours & 9 != 0 {
                    let bit = rng.u64(1..3);
                    (edge.needs, edge.keeps) = (edge.needs | bit, edge.keeps & !bit);
                }
            }
        }
    }
    let share = [0, 0, 0, 1, 4][rng.usize(..5)];
    graph.plain = (0..nodes).filter(|_| rng.u8(..4) < share).collect();
    let acceptance = random_acceptance(rng);
    let accepting = accepting_nodes(&graph, &acceptance);
    let share = rng.u8(..4);
    graph.transient =
        (0..nodes).filter(|node| rng.u8(..4) < share && !accepting.contains(node)).collect();
    (graph, acceptance, accepting.is_empty())
}

fn all_options() -> impl Iterator<Item = EmptinessOptions> {
    use Emptiness::{Auto, Couvreur, NestedDfs, Ufscc};
    let settings = [
        (Auto, 1, 0),
        (Auto, 4, 0),
        (Auto, 4, 1),
        (Auto, 4, 20),
        (Couvreur, 1, 0),
        (NestedDfs, 4, 0),
    ];
    let settings = settings.into_iter().chain([(Ufscc, 1, 0), (Ufscc, 4, 0)]);
    let terminal = [(Auto, 1, 0), (Auto, 4, 0)].map(|setting| (setting, true));
    let settings = settings.map(|setting| (setting, false)).chain(terminal);
    settings.flat_map(|((algorithm, threads, solo_states), terminal)| {
        [true, false].map(|subsumption| EmptinessOptions {
            algorithm,
            threads,
            subsumption,
            solo_states,
            terminal,
        })
    })
}

/// Whether the language is empty, or `None` for a run-time error. Checks whatever path there is.
fn is_empty(
    graph: &Graph,
    acceptance: &Acceptance,
    law: Option<Law<'_>>,
    options: &EmptinessOptions,
) -> Option<bool> {
    match emptiness(graph, acceptance, law, options, &Budget::default()).0 {
        Language::Empty => Some(true),
        Language::Accepts(lasso) => {
            let (knot, _) = graph.follow(Graph::START, &lasso.stem[1..]);
            let (end, colours) = graph.follow(knot, &lasso.cycle);
            assert!(!lasso.cycle.is_empty() && end == knot && accepts(acceptance, colours));
            Some(false)
        }
        Language::Stopped(path) => {
            assert_eq!(Some(graph.follow(Graph::START, &path[1..]).0.0), graph.goal);
            None
        }
        Language::Limit(limit) => panic!("{limit}"),
    }
}

#[test]
fn all_searches_agree_with_the_plain_one() {
    const CASES: u64 = 800;
    let mut empty_cases = 0;
    for seed in 0..CASES {
        let (graph, acceptance, empty) = random_case(seed);
        empty_cases += u64::from(empty);
        for options in all_options() {
            assert_eq!(
                is_empty(&graph, &acceptance, None, &options),
                Some(empty),
                "{seed} {options:?}"
            );
        }
    }
    assert!((CASES / 4..CASES * 3 / 4).contains(&empty_cases), "{empty_cases} are empty");
}

#[test]
fn a_law_that_all_true_cycles_meet_loses_none_of_them() {
    let options = EmptinessOptions { solo_states: 0, ..EmptinessOptions::default() };
    let laws = [(Fin(0), Inf(0)), (Or(vec![Fin(3), Inf(1)]), And(vec![Inf(3), Fin(1)]))];
    let mut cases = [0, 0];
    for seed in 1..400 {
        let (graph, acceptance, empty) = random_case(seed);
        for (condition, _) in laws.iter().filter(|law| accepting_nodes(&graph, &law.1).is_empty()) {
            let law = Some(Law { space: &graph, condition });
            assert_eq!(is_empty(&graph, &acceptance, law, &options), Some(empty), "{seed}");
            cases[usize::from(empty)] += 1;
        }
    }
    assert!(cases.iter().all(|&count| count > 20), "{cases:?}");
}

#[test]
fn a_run_time_error_is_never_taken_for_emptiness() {
    for seed in 1..300 {
        let (mut graph, acceptance, empty) = random_case(seed);
        graph.goal = graph.reachable().into_keys().max();
        for options in all_options() {
            let answer = is_empty(&graph, &acceptance, None, &options);
            assert!(answer.is_none() || (!empty && answer == Some(false)), "{seed} {options:?}");
        }
    }
}

#[test]
fn a_spent_budget_is_never_taken_for_emptiness() {
    let budget = Budget::default();
    budget.stop(Limit::Time);
    for options in all_options() {
        let (language, _) = emptiness(&random_case(1).0, &False, None, &options, &budget);
        assert_eq!(language, Language::Limit(Limit::Time));
    }
}

/// A graph that leaves the set alone.
fn explicit(arcs: impl Iterator<Item = (u64, u64, Colours)>, nodes: u64) -> Graph {
    let mut graph = Graph::new(&mut Rng::with_seed(0), nodes, 3, 1);
    graph.edges.iter_mut().for_each(Vec::clear);
    for (source, target, colours) in arcs {
        graph.edges[source as usize].push(Edge { target, needs: 0, keeps: !0, sets: 0, colours });
    }
    graph
}

#[test]
fn thirty_streett_pairs_are_peeled_one_by_one() {
    // Loop `i` bounds clock `i` and resets the next; the first clock is never reset.
    let pairs = || (0..30).map(|i| Or(vec![Fin(2 * i), Inf(2 * i + 1)]));
    let acceptance = And(pairs().collect());
    let loops = || (0..30).map(|i| (0, 0, 1 << (2 * i) | 1 << (2 * i + 3)));
    let blocked = explicit(loops(), 1);
    let free = explicit(loops().chain([(0, 0, 3 << 58)]), 1);
    for options in all_options() {
        assert_eq!(is_empty(&blocked, &acceptance, None, &options), Some(true));
        assert_eq!(is_empty(&free, &acceptance, None, &options), Some(false));
    }
}

#[test]
fn lassos_take_shortcuts_that_the_search_did_not() {
    // A long ring, on which the last edge of each node jumps to the accepting one.
    let ring = (0..300)
        .flat_map(|node| [(node, (node + 1) % 300, u64::from(node == 299)), (node, 299, 0)]);
    let graph = explicit(ring, 300);
    for options in all_options() {
        let (language, _) = emptiness(&graph, &Inf(0), None, &options, &Budget::default());
        let Language::Accepts(lasso) = language else { panic!("{language:?}") };
        assert_eq!((lasso.stem.len(), lasso.cycle.len()), (1, 2), "{options:?}");
    }
}

#[test]
fn workers_that_race_through_one_large_space_agree() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..40 {
        // Components of up to `width` nodes in a row. One edge inside each has the first colour and
        // those between them have the second, so that a wrong union accepts.
        let (nodes, width) = (6000, [3, 40, 500, 3000][round % 4]);
        let mut arcs = Vec::new();
        for node in 0..nodes {
            let (first, next) = (node / width * width, node + 1);
            arcs.push((
                node,
                if next % width == 0 { first } else { next },
                u64::from(node == first),
            ));
            arcs.extend((0..2).map(|_| (node, first + rng.u64(..width), 0)));
            let later = first + width + rng.u64(..width);
            arcs.extend(
                (later < nodes && (node == first || rng.u8(..8) == 0)).then_some((node, later, 2)),
            );
        }
        let empty = round % 8 < 4;
        let node = rng.u64(..nodes);
        arcs.extend((!empty).then_some((node, node / width * width, 2)));
        let mut graph = explicit(arcs.into_iter(), nodes);
        graph.plain = (0..nodes).filter(|_| round % 3 > 0).collect();
        let options = EmptinessOptions {
            algorithm: Emptiness::Ufscc,
            threads: 4,
            subsumption: round % 5 > 0,
            solo_states: 0,
            terminal: false,
        };
        assert_eq!(
            is_empty(&graph, &Acceptance::all_of(3), None, &options),
            Some(empty),
            "{round}"
        );
    }
}

#[test]
fn a_component_with_a_wide_frontier_is_searched_to_its_end() {
    let (rng, nodes) = (&mut Rng::with_seed(2), 20_000);
    let mut arcs: Vec<_> = (0..nodes).map(|node| (node, (node + 1) % nodes, 1)).collect();
    arcs.extend((0..8 * nodes).map(|index| (index % nodes, rng.u64(..nodes), 0)));
    let empty = explicit(arcs.iter().copied(), nodes);
    let accepting = explicit(arcs.into_iter().chain([(nodes / 2, 7, 2)]), nodes);
    for options in all_options().filter(|options| options.subsumption) {
        assert_eq!(is_empty(&empty, &Acceptance::all_of(3), None, &options), Some(true));
        assert_eq!(is_empty(&accepting, &Acceptance::all_of(3), None, &options), Some(false));
    }
}

#[test]
fn a_deep_cycle_is_found_long_before_reachability_would_end() {
    // A binary tree, whose leaves lead into a chain that ends in an accepting loop.
    let (leaves, chain) = (1 << 15, 15);
    let end = 2 * leaves + chain;
    let tree = (1..2 * leaves).map(|node| (node / 2, node, 0));
    let exits = (leaves..2 * leaves).map(|leaf| (leaf, 2 * leaves, 0));
    let tail = (2 * leaves..=end).map(|node| (node, end.min(node + 1), 1));
    let graph = explicit(tree.chain(exits).chain(tail), end + 1);
    let options = EmptinessOptions { solo_states: 10, ..EmptinessOptions::default() };
    let (language, stats) = emptiness(&graph, &Inf(0), None, &options, &Budget::default());
    assert!(matches!(language, Language::Accepts(_)) && stats.visited < leaves / 8, "{stats:?}");
}

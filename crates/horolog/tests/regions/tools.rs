//! Optimal runs, lints and simulations on random networks, against the region graph.

use std::collections::{BTreeSet, VecDeque};

use horolog::{Lint, Model, Options, Queries, Run, RunStep, Trace, Verdict};

use crate::campaign::seeds;
use crate::compare::{Tally, parsed};
use crate::digraph::Digraph;
use crate::generate::{Family, Generator};
use crate::model::*;
use crate::probe::{lively, probes};
use crate::region::{Arc, Graph, Precision, UNIT};
use crate::replay::replay;
use crate::semantics::{Semantics, State};
use crate::witness::has_witness;

/// Runs a test on many networks, and demands so many cases of each named kind.
fn campaign(
    count: u64,
    least: &[(&str, usize)],
    test: impl Fn(&mut Generator, &Model, &mut Tally),
) {
    let mut tally = Tally::new();
    for seed in seeds(count) {
        let format = [Format::Tck, Format::Xta, Format::Xta, Format::Muntax][seed as usize % 4];
        let mut generator = lively(seed, format, [5, 10, 16][seed as usize % 3]);
        let text = generator.network().text();
        let test = || test(&mut generator, &parsed(&text, format).unwrap(), &mut tally);
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(test));
        assert!(result.is_ok(), "seed {seed} fails:\n{text}");
    }
    println!("{tally:?}");
    least.iter().for_each(|(kind, least)| assert!(tally[kind] >= *least, "{kind}: {tally:?}"));
}

fn precision(network: &Network) -> Precision {
    Precision::of(network, &Query::Possibly(Predicate::True))
}

/// The graph, unless it is too large, has an error, or starts outside an invariant.
fn sound_graph(network: &Network, precision: Precision) -> Option<Graph<'_>> {
    let graph = Graph::explore(network, precision)?;
    let mut nodes = graph.nodes.iter();
    nodes.all(|node| !node.fails && graph.semantics.is_valid(&node.state)).then_some(graph)
}

/// For each node, the fewest arcs of one kind on a path to it.
fn distances(graph: &Graph, counts: impl Fn(&Arc) -> bool) -> Vec<usize> {
    let mut distance = vec![usize::MAX; graph.nodes.len()];
    let mut open: VecDeque<_> = (0..graph.initial).map(|node| (node, 0)).collect();
    while let Some((node, here)) = open.pop_front() {
        if here < distance[node] {
            distance[node] = here;
            let first = graph.arcs.partition_point(|arc| arc.from < node);
            for arc in graph.arcs[first..].iter().take_while(|arc| arc.from == node) {
                match counts(arc) {
                    true => open.push_back((arc.to, here + 1)),
                    false => open.push_front((arc.to, here)),
                }
            }
        }
    }
    distance
}

fn actions(run: &Run) -> usize {
    run.steps.iter().filter(|step| matches!(step, RunStep::Action { .. })).count()
}

#[test]
fn shortest_and_fastest_runs() {
    let least = [("fewer steps", 3), ("less time", 3), ("infimum", 3), ("minimum", 20)];
    campaign(40, &least, |generator, model, tally| {
        let mut queries = probes(generator.network());
        queries.extend((0..3).map(|_| generator.query(Family::Reachability)));
        let network = generator.network();
        for query in &queries {
            let precision = Precision::of(network, query);
            let Some(graph) = sound_graph(network, Precision { ticks: true, ..precision }) else {
                continue;
            };
            let (Query::Possibly(p) | Query::Invariantly(p)) = query else { unreachable!() };
            let marks = graph.marked(p, query.is_existential());
            let goals = || (0..marks.len()).filter(|&node| marks[node]);
            let text = network.query_text(query);
            let check = |trace| {
                let mut options = Options::default();
                options.trace = trace;
                model.check([&text], &options).remove(0)
            };
            let Some(first) = check(None).run else { continue };
            let optimal = |trace| {
                let outcome = check(Some(trace));
                let run = outcome.run.unwrap();
                let passed = replay(network, precision, &run).unwrap().unwrap();
                assert!(has_witness(&passed, query, false), "{text}: the run misses the goal");
                (run, outcome.warning.map(|warning| warning.text))
            };
            let mut count = |kind, holds| *tally.entry(kind).or_default() += usize::from(holds);

            let (steps, (run, warning)) =
                (distances(&graph, |arc| arc.is_step), optimal(Trace::Shortest));
            let fewest = goals().map(|node| steps[node]).min();
            assert_eq!((Some(actions(&run)), warning), (fewest, None), "{text}");
            count("fewer steps", actions(&run) < actions(&first));

            // The tick clock is the fraction of the time, and the ticks are its whole part.
            let ticks = distances(&graph, |arc| arc.ticks);
            let time = |node: usize| (ticks[node], graph.nodes[node].state.clocks[MAX_CLOCKS] > 0);
            let (whole, is_infimum) = goals().map(time).min().unwrap();
            let (least, (run, warning)) = (whole as i64 * network.scale, optimal(Trace::Fastest));
            let [least_time, next] = [least, least + 1].map(|at| at.to_string().parse().unwrap());
            if is_infimum {
                assert!(least_time < run.duration() && run.duration() < next, "{text}: {run:?}");
                assert!(warning.unwrap().contains(&format!("longer than {least},")), "{text}");
            } else {
                assert_eq!((run.duration(), warning), (least_time, None), "{text}");
            }
            count(if is_infimum { "infimum" } else { "minimum" }, least > 0);
            count("less time", run.duration() < first.duration());
        }
    });
}

#[test]
fn lints() {
    let least = [("timelock", 10), ("no timelock", 10), ("zeno", 10), ("no zeno", 3), ("dead", 20)];
    campaign(100, &least, |generator, model, tally| {
        let network = generator.network();
        let precision = precision(network);
        let Some(graph) = sound_graph(network, Precision { ticks: true, ..precision }) else {
            return;
        };
        let lint = |kind| {
            let lints = Queries::new(model).lint(&[kind], &Options::default(), &mut ());
            let is_refused =
                |one: &horolog::Outcome| matches!(one.verdict, Verdict::Unsupported(_));
            assert!(lints.unfinished.iter().all(is_refused), "{:?}", lints.unfinished);
            lints.unfinished.is_empty().then_some(lints.flaws)
        };
        let Some(dead) = lint(Lint::Unreachable) else { return };
        let processes = || 0..network.processes.len();
        let nodes = || graph.nodes.iter();
        let reached: BTreeSet<_> =
            nodes().flat_map(|node| processes().map(|by| (by, node.state.locations[by]))).collect();
        let steps = nodes().flat_map(|node| graph.semantics.steps(&node.state));
        let taken: BTreeSet<_> = steps.flat_map(|step| step.moves).collect();
        let mut expected = Vec::new();
        for (by, process) in network.processes.iter().enumerate() {
            let locations = (0..process.locations.len()).filter(|&at| !reached.contains(&(by, at)));
            expected.extend(
                locations.map(|at| format!("in `P{by}`, the location `l{at}` is never reached")),
            );
            for (index, Edge { source, target, .. }) in process.edges.iter().enumerate() {
                if reached.contains(&(by, *source)) && !taken.contains(&(by, index)) {
                    expected.push(format!(
                        "in `P{by}`, the edge from `l{source}` to `l{target}` is never taken"
                    ));
                }
            }
        }
        let mut found: Vec<_> = dead.into_iter().map(|flaw| flaw.message.text).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
        *tally.entry("dead").or_default() += usize::from(!found.is_empty());

        let timeless = graph.arcs.iter().filter(|arc| !arc.ticks);
        let timeless = timeless.map(|arc| (arc.from, arc.to, arc.is_step.into()));
        let is_zeno = Digraph::new(graph.nodes.len(), timeless).on_cycles(1).contains(&true);
        let is_locked = nodes().any(|node| node.time_lock);
        for (kind, exists, names) in [
            (Lint::Timelock, is_locked, ["no timelock", "timelock"]),
            (Lint::Zeno, is_zeno, ["no zeno", "zeno"]),
        ] {
            let flaws = lint(kind).unwrap();
            assert_eq!(!flaws.is_empty(), exists, "{kind:?}");
            for flaw in flaws {
                replay(network, precision, &flaw.run.unwrap()).unwrap();
                assert!(!flaw.message.text.starts_with("time stops"), "no culprit");
            }
            *tally.entry(names[usize::from(exists)]).or_default() += 1;
        }
    });
}

/// The state in ticks of `unit`, unless some clock lies between two ticks.
fn in_ticks(state: &horolog::Snapshot, unit: i64, scale: i64) -> Option<State> {
    let mut ticks = State::default();
    let number = |text: &str| text.parse::<i64>().unwrap();
    state.location_ids.iter().zip(&mut ticks.locations).for_each(|(at, to)| *to = at.index());
    state.variables.iter().zip(&mut ticks.variables).for_each(|(one, to)| *to = number(&one.value));
    for (clock, to) in state.clocks.iter().zip(&mut ticks.clocks) {
        let (above, below) = clock.value.split_once('/').unwrap_or((&clock.value, "1"));
        let (above, below) = (number(above) * (unit / scale), number(below));
        *to = (above % below == 0).then_some(above / below)?;
    }
    Some(ticks)
}

#[test]
fn simulations_offer_exactly_the_possible_steps() {
    campaign(150, &[("offered", 5000), ("error", 1)], |generator, model, tally| {
        let network = generator.network();
        let semantics = Semantics { network, unit: UNIT * 8 * network.scale };
        let _ = model.simulate(|simulation| {
            for seed in 0..12 {
                let Some(state) = in_ticks(&simulation.state(), semantics.unit, network.scale)
                else {
                    break;
                };
                if simulation.obstacle().is_some() {
                    let mut later = (0..40 * semantics.unit).map(|delay| state.after(delay));
                    let fails = |at: State| semantics.steps(&at).iter().any(|s| s.target.is_none());
                    assert!(network.scale > 1 || later.any(fails), "no error is ahead");
                    *tally.entry("error").or_default() += 1;
                    return;
                }
                let choices = simulation.choices();
                for eighths in 0..48 {
                    let delay = format!("{}/8", eighths * network.scale).parse().unwrap();
                    let later = state.after(eighths * semantics.unit / 8);
                    let may_wait = eighths == 0 || !semantics.is_urgent(&state);
                    let steps = semantics.steps(&later).into_iter().filter(|_| may_wait);
                    let expected: BTreeSet<_> = steps.map(|step| step.moves).collect();
                    let offered = choices.iter().filter(|choice| choice.window.contains(&delay));
                    let ids = |one: &horolog::Move| (one.process_id.index(), one.edge);
                    let offered = offered.map(|choice| choice.moves.iter().map(ids).collect());
                    assert_eq!(offered.collect::<BTreeSet<Vec<_>>>(), expected, "{later:?}");
                    *tally.entry("offered").or_default() += expected.len();
                }
                simulation.walk(1, seed);
            }
            if simulation.obstacle().is_none() {
                replay(network, precision(network), &simulation.run()).unwrap();
            }
        });
    });
}

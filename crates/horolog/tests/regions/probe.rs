//! Networks with much to reach, and queries that pin down exactly what that is.
//!
//! Random predicates seldom hit the one state that a wrong abstraction adds or loses, and their
//! clock constants make the abstraction finer. These queries have none, and miss no added state.

use std::collections::HashSet;

use crate::generate::Generator;
use crate::model::*;
use crate::region::{Graph, Node, Precision};
use crate::semantics::State;

/// The first of some networks that reaches so many discrete states, or else any.
pub fn lively(seed: u64, format: Format, states: usize) -> Generator {
    let mut candidates = (0..30).map(|attempt| Generator::new(seed << 8 | attempt, format));
    let is_lively = |generator: &Generator| {
        explore(generator.network()).is_some_and(|graph| discrete(&graph, |_| true).len() >= states)
    };
    candidates.find(is_lively).unwrap_or_else(|| Generator::new(seed, format))
}

pub fn probes(network: &Network) -> Vec<Query> {
    let Some(graph) = explore(network).filter(|graph| graph.initial > 0) else { return Vec::new() };
    let (all, dead) = (discrete(&graph, |_| true), discrete(&graph, |node| node.deadlock));
    let and = |p, q| Predicate::And(Box::new([p, q]));
    let mut queries = vec![Query::Invariantly(any_of(&all))];
    queries.extend(all.iter().rev().take(3).cloned().map(Query::Possibly));
    if graph.semantics.is_valid(&graph.nodes[0].state) {
        let elsewhere = Predicate::Not(Box::new(any_of(&dead)));
        let goals = dead.last().cloned().into_iter().chain([elsewhere]);
        queries.extend(goals.map(|place| Query::Possibly(and(place, Predicate::Deadlock))));
    }
    queries
}

fn explore(network: &Network) -> Option<Graph<'_>> {
    Graph::explore(network, Precision::of(network, &Query::Possibly(Predicate::True)))
}

/// The locations and variables of some nodes, nearest first.
fn discrete(graph: &Graph, is_chosen: fn(&Node) -> bool) -> Vec<Predicate> {
    let processes = graph.semantics.network.processes.len();
    let mut seen = HashSet::new();
    let states = graph.nodes.iter().filter(|node| is_chosen(node)).map(|node| node.state);
    let describe = |state: State| {
        let places = (0..processes).map(|process| Predicate::At(process, state.locations[process]));
        let values = state.variables.into_iter().zip(0..).map(|(constant, variable)| {
            Predicate::Data(Test { variable, relation: Relation::Equal, constant })
        });
        places.chain(values).reduce(|p, q| Predicate::And(Box::new([p, q])))
    };
    states
        .filter(|state| seen.insert((state.locations, state.variables)))
        .filter_map(describe)
        .collect()
}

fn any_of(all: &[Predicate]) -> Predicate {
    match all {
        [] => Predicate::Not(Box::new(Predicate::True)),
        [one] => one.clone(),
        _ => {
            let (first, second) = all.split_at(all.len() / 2);
            Predicate::Or(Box::new([any_of(first), any_of(second)]))
        }
    }
}

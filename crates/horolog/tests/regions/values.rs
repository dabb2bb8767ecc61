//! The answers to `sup`, `inf` and `bounds`.

use std::collections::BTreeSet;

use crate::digraph::Digraph;
use crate::model::*;
use crate::region::{Graph, Precision, UNIT};

/// The right answer for one expression.
#[derive(Debug)]
pub enum Expected {
    Text(String),
    /// The values of a clock go on for ever. Up to a ceiling they are these points and open unit
    /// intervals, where `2k` is the point `k`.
    Endless {
        pieces: BTreeSet<i64>,
        ceiling: i64,
        by_idling: bool,
    },
}

impl Expected {
    pub fn admits(&self, answer: &str, scale: i64) -> bool {
        match self {
            Self::Text(text) => text == answer,
            Self::Endless { pieces, ceiling, .. } => {
                let within = |piece: i64| piece <= 2 * ceiling;
                let claimed = answer.split(" u ").map(|interval| {
                    let (low, high) = interval.get(1..interval.len() - 1)?.split_once(", ")?;
                    let piece = |end: &str| {
                        end.parse::<i64>()
                            .ok()
                            .filter(|end| end % scale == 0)
                            .map(|end| end / scale * 2)
                    };
                    let low = piece(low)? + i64::from(interval.starts_with('('));
                    let high = if high == "inf" { i64::MAX } else { piece(high)? };
                    Some(
                        (low..=high - i64::from(interval.ends_with(')')))
                            .take_while(|&at| within(at)),
                    )
                });
                let claimed: Option<Vec<_>> = claimed.collect();
                answer.ends_with("inf)")
                    && claimed
                        .is_some_and(|all| all.into_iter().flatten().eq(pieces.iter().copied()))
            }
        }
    }
}

/// `None` if that takes too large a graph.
pub fn expected(
    graph: &Graph,
    precision: Precision,
    extremum: Extremum,
    predicate: &Predicate,
    observed: Observed,
) -> Option<Expected> {
    let network = graph.semantics.network;
    let chosen = |graph: &Graph| -> Vec<_> {
        let nodes = graph.nodes.iter().filter(|node| graph.holds(node, predicate));
        nodes.map(|node| (node.state, node.idles)).collect()
    };
    let states = chosen(graph);
    if states.is_empty() {
        return Some(Expected::Text("none".into()));
    }
    let clock = match observed {
        Observed::Clock(clock) => clock,
        Observed::Variable(variable) => {
            let values: BTreeSet<i64> = states.iter().map(|at| at.0.variables[variable]).collect();
            return Some(Expected::Text(match extremum {
                Extremum::Sup => values.last()?.to_string(),
                Extremum::Inf => values.first()?.to_string(),
                Extremum::Bounds => intervals(&values, |low, high| format!("[{low}, {high}]")),
            }));
        }
    };

    let by_idling = states.iter().any(|at| at.1);
    let may_grow = states.iter().any(|at| at.0.clocks[clock] > precision.ceilings[clock] * UNIT);
    let unbounded = extremum != Extremum::Inf
        && (by_idling || may_grow && grows_on_a_cycle(network, precision, predicate, clock)?);
    if unbounded && extremum == Extremum::Sup {
        return Some(Expected::Text("unbounded".into()));
    }
    let alone = !precision.diagonal && network.clock_writes().all(|(source, _)| source.is_none());
    let mut finer = precision;
    loop {
        let ceiling = finer.ceilings[clock] * 3 / 2 + 2;
        finer.ceilings[if alone { clock..=clock } else { 0..=MAX_CLOCKS - 1 }].fill(ceiling);
        let values =
            chosen(&Graph::explore(network, finer)?).into_iter().map(|at| at.0.clocks[clock]);
        let mut pieces: BTreeSet<i64> =
            values.map(|at| at / UNIT * 2 + (at % UNIT).signum()).collect();
        let is_complete = pieces.split_off(&(2 * ceiling + 1)).is_empty();
        if unbounded {
            return Some(Expected::Endless { pieces, ceiling, by_idling });
        }
        if is_complete || extremum == Extremum::Inf && !pieces.is_empty() {
            return describe(&pieces, extremum, network.scale).map(Expected::Text);
        }
    }
}

fn describe(pieces: &BTreeSet<i64>, extremum: Extremum, scale: i64) -> Option<String> {
    let low = |piece: i64, [closed, open]: [&str; 2]| {
        format!("{}{}", if piece % 2 == 0 { closed } else { open }, piece / 2 * scale)
    };
    let high = |piece: i64| ((piece + 1) / 2 * scale, piece % 2 == 0);
    Some(match extremum {
        Extremum::Inf => low(*pieces.first()?, [">=", ">"]),
        Extremum::Sup => {
            let (end, closed) = high(*pieces.last()?);
            format!("{}{end}", if closed { "<=" } else { "<" })
        }
        Extremum::Bounds => intervals(pieces, |first, last| {
            let (end, closed) = high(last);
            format!("{}, {end}{}", low(first, ["[", "("]), if closed { "]" } else { ")" })
        }),
    })
}

fn intervals(set: &BTreeSet<i64>, text: impl Fn(i64, i64) -> String) -> String {
    let all: Vec<i64> = set.iter().copied().collect();
    let runs = all.chunk_by(|a, b| a + 1 == *b).map(|run| text(run[0], run[run.len() - 1]));
    runs.collect::<Vec<_>>().join(" u ")
}

/// Follows values from clock to clock: one is unbounded if it can go round a cycle on which it
/// grows, and then end up in the observed clock where the predicate holds.
fn grows_on_a_cycle(
    network: &Network,
    precision: Precision,
    predicate: &Predicate,
    observed: usize,
) -> Option<bool> {
    let graph = Graph::explore(network, Precision { ticks: true, ..precision })?;
    let clocks = network.clocks;
    let arcs = graph.arcs.iter().flat_map(|arc| {
        (0..clocks).filter_map(move |clock| {
            let (source, grown) = arc.descent[clock]?;
            Some((arc.from * clocks + source, arc.to * clocks + clock, (grown || arc.ticks).into()))
        })
    });
    let flow = Digraph::new(graph.nodes.len() * clocks, arcs);
    let goals = graph.marked(predicate, true).into_iter();
    let goals = goals.flat_map(|holds| (0..clocks).map(move |clock| holds && clock == observed));
    let useful = flow.leading_to(goals.collect());
    Some(flow.on_cycles(1).into_iter().zip(useful).any(|(grows, counts)| grows && counts))
}

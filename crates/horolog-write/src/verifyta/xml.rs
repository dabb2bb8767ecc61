//! The symbolic traces that `verifyta -X` writes.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use horolog_model::{LocationId, Network};

use super::stay::{clocks_and_variables, stays};
use super::{full_name, label, location_name};
use crate::escape::markup;
use crate::trace::{Move, Trace};

/// An element whose `content` is markup already.
fn element(name: &str, attributes: &[(&str, &str)], content: &str) -> String {
    let mut text = format!("<{name}");
    for (key, value) in attributes {
        let _ = write!(text, " {key}=\"{}\"", markup(value));
    }
    if content.is_empty() { text + "/>" } else { format!("{text}>{content}</{name}>") }
}

fn edge_id(network: &Network, one: &Move) -> String {
    format!("{}.Edge{}", network.processes[one.process.index()].name, one.edge.index() + 1)
}

/// The `system` element, with the edges that the trace takes, and the ids of the clocks and of the
/// variables that it declares.
fn system(network: &Network, trace: &Trace) -> (String, [Vec<String>; 2]) {
    let numbers: HashMap<_, _> = network.processes.iter().map(|it| &*it.name).zip(0..).collect();
    let (mut global, mut own) = (String::new(), vec![String::new(); network.processes.len()]);
    let mut declare = |kind, name: &str| {
        let owner = name.split_once('.').and_then(|(it, rest)| Some((*numbers.get(it)?, rest)));
        let (scope, name, id) = match owner {
            Some((process, rest)) => (&mut own[process], rest, name.to_string()),
            None => (&mut global, name, format!("sys.{name}")),
        };
        *scope += &element(kind, &[("name", name), ("id", &id)], "");
        id
    };
    let (clocks, variables) = clocks_and_variables(trace);
    let clocks = ["#t(0)", "#time"].into_iter().chain(clocks.iter().map(|clock| &*clock.name));
    let clocks = clocks.map(|name| declare("clock", name)).collect();
    let variables = variables.iter().map(|one| declare("variable", &one.name)).collect();

    for (process, own) in network.processes.iter().zip(&mut own) {
        for (index, at) in process.locations.iter().enumerate() {
            let (id, name) = (full_name(process, LocationId::new(index)), location_name(at));
            let invariant = markup(&label(&at.drawing, "invariant", ""));
            *own += &element("location", &[("id", &id), ("name", &name)], &invariant);
        }
    }
    let moves = trace.steps.iter().flat_map(|step| &step.moves);
    let taken: BTreeMap<_, _> = moves.map(|one| ((one.process.0, one.edge.0), one)).collect();
    for one in taken.into_values() {
        let process = &network.processes[one.process.index()];
        let edge = &process.edges[one.edge.index()];
        let [from, to] = [edge.source, edge.target].map(|at| full_name(process, at));
        let labels = [
            ("guard", "guard", "1"),
            ("sync", "synchronisation", one.label.as_deref().unwrap_or("tau")),
            ("update", "assignment", "1"),
        ]
        .map(|(name, kind, blank)| element(name, &[], &markup(&label(&edge.drawing, kind, blank))));
        let attributes = [("id", &*edge_id(network, one)), ("from", &from), ("to", &to)];
        own[one.process.index()] += &element("edge", &attributes, &labels.concat());
    }
    for (process, own) in network.processes.iter().zip(&own) {
        global += &element("process", &[("id", &process.name), ("name", &process.name)], own);
    }
    (element("system", &[], &global), [clocks, variables])
}

/// The zones are those of [`trace_verifyta_symbolic`](super::trace_verifyta_symbolic).
pub fn trace_verifyta_xml(network: &Network, trace: &Trace) -> String {
    let (system, [clocks, variables]) = system(network, trace);
    let [mut places, mut values, mut nodes, mut zones, mut steps] = [const { String::new() }; 5];
    for (stay, number) in stays(trace).zip(1..) {
        let [node, place, value, zone] =
            ["State", "LocVec", "varvec.", "DBM"].map(|kind| format!("{kind}{number}"));
        let locations = stay.places(network);
        places += &element("location_vector", &[("id", &place), ("locations", &locations)], "");
        let states = variables.iter().zip(&stay.variables).map(|(id, (_, value))| {
            element("variable_state", &[("variable", id), ("value", value)], "")
        });
        values += &element("variable_vector", &[("id", &value)], &states.collect::<String>());
        let parts = [
            ("id", &*node),
            ("location_vector", &place),
            ("dbm_instance", &format!("{zone} ")),
            ("variable_vector", &value),
        ];
        nodes += &element("node", &parts, "");
        let mut bounds = String::new();
        for (left, first) in clocks.iter().enumerate() {
            for (right, second) in clocks.iter().enumerate() {
                let (most, is_strict) = stay.bound(left, right);
                let (most, comp) = (most.to_string(), if is_strict { "<" } else { "<=" });
                let bound =
                    [("clock1", &**first), ("clock2", second), ("bound", &most), ("comp", comp)];
                bounds += &element("clockbound", &bound, "");
            }
        }
        zones += &element("dbm_instance", &[("id", &zone)], &bounds);
        if let Some(moves) = stay.moves {
            let edges: String = moves.iter().map(|one| edge_id(network, one) + " ").collect();
            let next = format!("State{}", number + 1);
            steps +=
                &element("transition", &[("from", &node), ("to", &next), ("edges", &edges)], "");
        }
    }
    let content = [system, places, values, nodes, zones, steps].concat();
    let root = [("initial_node", "State1"), ("trace_options", "symbolic")];
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", element("trace", &root, &content))
}

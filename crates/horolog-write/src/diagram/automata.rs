//! The diagrams of a network's processes: one for each template.

use horolog_model::{
    Action, Drawing, Edge, EdgeId, LocationId, Network, Process, ProcessId, Template,
};

use super::{Arrow, Diagram, Node, NodeKind, label};

/// The processes of a model, and the diagrams that show them.
#[derive(Debug)]
pub struct Automata<'a> {
    pub(crate) diagrams: Vec<Diagram>,
    /// The name of each process, and the index of its diagram.
    pub(crate) processes: Vec<(&'a str, usize)>,
    pub(super) network: Option<&'a Network>,
}

impl<'a> Automata<'a> {
    /// Those of a network.
    pub fn of_network(network: &'a Network) -> Self {
        let mut processes: Vec<_> =
            network.processes.iter().zip(0..).map(|(one, index)| (&*one.name, index)).collect();
        for (template, index) in network.templates.iter().zip(0..) {
            template.processes.iter().for_each(|id| processes[id.index()].1 = index);
        }
        let diagrams = match &network.templates[..] {
            [] => network.processes.iter().map(|process| of_process(network, process)).collect(),
            templates => templates.iter().map(|template| of_template(network, template)).collect(),
        };
        Self { diagrams, processes, network: Some(network) }
    }

    /// One for each template that has a process, or for each process in a format without templates.
    pub fn diagrams(&self) -> &[Diagram] {
        &self.diagrams
    }

    /// A Petri net's one process is not the user's.
    pub(crate) fn is_net(&self) -> bool {
        self.network.is_some_and(|network| network.rules.untimed)
    }

    /// The arrows that an edge runs along: several if it passes branch points.
    pub(crate) fn arrows(&self, process: ProcessId, edge: EdgeId) -> Vec<usize> {
        let diagram = self.processes[process.index()].1;
        match self.network.filter(|network| !network.templates.is_empty()) {
            Some(network) => {
                let process = &network.processes[process.index()];
                route(&network.templates[diagram], process, &process.edges[edge.index()])
            }
            None => vec![edge.index()],
        }
    }
}

/// The transitions that make up `edge`, whose drawing is theirs, one after the other.
fn route(template: &Template, process: &Process, edge: &Edge) -> Vec<usize> {
    let transitions = &template.transitions;
    let mut last = transitions.partition_point(|one| one.span.start < edge.span.start);
    let (mut route, mut rest) = (Vec::new(), (&edge.drawing.points[..], &edge.drawing.labels[..]));
    loop {
        route.push(last);
        let (drawing, at) = (&transitions[last].drawing, transitions[last].target);
        rest = (&rest.0[drawing.points.len()..], &rest.1[drawing.labels.len()..]);
        if at < process.locations.len() || route.len() > template.branch_points.len() {
            return route;
        }
        let next = transitions.iter().position(|one| {
            one.source == at
                && (one.target == edge.target.index() || one.target >= process.locations.len())
                && rest.0.starts_with(&one.drawing.points)
                && rest.1.starts_with(&one.drawing.labels)
        });
        let Some(next) = next else { return route };
        last = next;
    }
}

fn arrow(source: usize, target: usize, drawing: &Drawing) -> Arrow {
    Arrow { source, target, bends: drawing.points.clone(), labels: drawing.labels.clone() }
}

fn locations(process: &Process) -> Vec<Node> {
    let nodes = process.locations.iter().zip(0..).map(|(location, index)| {
        let (centre, mut labels) =
            (location.drawing.points.first().copied(), location.drawing.labels.clone());
        // Where the user has placed a location and not named it, its id is only noise.
        if centre.is_none() && labels.iter().all(|label| label.kind != "name") {
            labels.insert(0, label("name", &location.name));
        }
        let kind = match (location.committed, location.urgent) {
            (true, _) => NodeKind::Committed,
            (_, true) => NodeKind::Urgent,
            _ => NodeKind::Plain,
        };
        let initial = process.initial.contains(&LocationId(index));
        Node { name: location.name.clone(), kind, initial, centre, labels }
    });
    nodes.collect()
}

fn of_template(network: &Network, template: &Template) -> Diagram {
    let mut nodes = locations(&network.processes[template.processes[0].index()]);
    nodes.extend(template.branch_points.iter().map(|drawing| Node {
        kind: NodeKind::BranchPoint,
        centre: drawing.points.first().copied(),
        ..Node::default()
    }));
    let arrows = template.transitions.iter().map(|one| arrow(one.source, one.target, &one.drawing));
    Diagram { title: template.name.clone(), nodes, arrows: arrows.collect() }
}

fn of_process(network: &Network, process: &Process) -> Diagram {
    let arrows = process.edges.iter().map(|edge| {
        let mut arrow = arrow(edge.source.index(), edge.target.index(), &edge.drawing);
        if let Action::Event(event) = edge.action {
            arrow.labels.insert(0, label("synchronisation", &network.events[event.index()]));
        }
        arrow
    });
    Diagram { title: process.name.clone(), nodes: locations(process), arrows: arrows.collect() }
}

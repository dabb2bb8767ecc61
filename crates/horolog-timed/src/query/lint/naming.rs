//! How a flaw names its place. The line of an XML file shows neither template nor labels.

use horolog_model::{Drawing, Edge, Network, ProcessId, Span};

/// Longer labels are cut off.
const MAX_LABELS: usize = 60;

/// The text, after the template or process that it is about.
pub(super) fn within(network: &Network, process: usize, text: &str) -> String {
    let id = ProcessId::new(process);
    let template = network.templates.iter().find(|template| template.processes.contains(&id));
    format!("in `{}`, {text}", template.map_or(&network.processes[process].name, |it| &it.name))
}

/// An edge by its ends. Labels that are drawn beside it tell it from others with the same ends.
fn arrow(source: &str, target: &str, drawing: &Drawing) -> String {
    let drawn = drawing.labels.iter().filter(|it| it.position.is_some() && it.kind != "comments");
    let drawn: Vec<_> =
        drawn.map(|it| Vec::from_iter(it.text.split_whitespace()).join(" ")).collect();
    let mut labels = drawn.join("; ");
    if let Some((end, _)) = labels.char_indices().nth(MAX_LABELS) {
        labels.replace_range(end.., "...");
    }
    let labels = if labels.is_empty() { labels } else { format!(" ({labels})") };
    format!("the edge from {source} to {target}{labels}")
}

/// An edge of a process, after its template.
pub(super) fn edge(network: &Network, process: usize, edge: &Edge) -> String {
    let [source, target] = [edge.source, edge.target]
        .map(|at| format!("`{}`", network.processes[process].locations[at.index()].name));
    within(network, process, &arrow(&source, &target, &edge.drawing))
}

/// The same for the transition of a template that is declared at `span`.
pub(super) fn transition(network: &Network, span: Span) -> Option<String> {
    network.templates.iter().find_map(|template| {
        let transition = template.transitions.iter().find(|it| it.span == span)?;
        let process = template.processes[0].index();
        let [source, target] = [transition.source, transition.target].map(|end| {
            let location = network.processes[process].locations.get(end);
            location.map_or("a branch point".into(), |at| format!("`{}`", at.name))
        });
        Some(within(network, process, &arrow(&source, &target, &transition.drawing)))
    })
}

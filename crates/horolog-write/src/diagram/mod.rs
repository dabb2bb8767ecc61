//! Labelled graphs, and their pictures as SVG and DOT.
//!
//! A [`Diagram`] becomes a `Scene` by the user's coordinates (`by_hand`) or by a layout library
//! (`automatic`). DOT leaves the layout to Graphviz.

mod automata;
mod automatic;
mod bundle;
mod by_hand;
mod dot;
mod layers;
mod polynomial;
mod scene;
mod svg;
mod text;

use horolog_model::{Label, Point};

pub use self::automata::Automata;
pub use self::dot::diagrams_dot;
pub use self::layers::TooLarge;
pub use self::svg::diagrams_svg;
pub(crate) use self::svg::{STYLE, inline_svg};

/// An automaton or a graph of states.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    pub(crate) title: String,
    pub(crate) nodes: Vec<Node>,
    pub(crate) arrows: Vec<Arrow>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// What runs call it. Only the labels are drawn.
    pub name: String,
    kind: NodeKind,
    initial: bool,
    centre: Option<Point>,
    labels: Vec<Label>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum NodeKind {
    #[default]
    Plain,
    Urgent,
    Committed,
    BranchPoint,
}

#[derive(Clone, Debug)]
pub(crate) struct Arrow {
    source: usize,
    target: usize,
    bends: Vec<Point>,
    labels: Vec<Label>,
}

/// A label that has no place yet.
fn label(kind: &str, text: impl Into<String>) -> Label {
    Label { kind: kind.into(), text: text.into(), position: None }
}

impl Node {
    /// The labels, with the kind as a word, for a node that has its text inside.
    fn inscription(&self) -> Vec<Label> {
        let word = match self.kind {
            NodeKind::Urgent => Some("urgent"),
            NodeKind::Committed => Some("committed"),
            NodeKind::Plain | NodeKind::BranchPoint => None,
        };
        self.labels.iter().cloned().chain(word.map(|word| label("note", word))).collect()
    }
}

impl Diagram {
    /// A graph without states.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a symbolic state. States are numbered from 0 in the order in which they are added.
    pub fn add_state(&mut self, initial: bool, locations: &str, variables: &str, zone: &str) {
        let labels = [("name", locations), ("assignment", variables), ("invariant", zone)];
        let labels = labels.into_iter().map(|(kind, text)| label(kind, text)).collect();
        self.nodes.push(Node { initial, labels, ..Node::default() });
    }

    /// Adds a step between two states that have been added.
    pub fn add_step(&mut self, source: usize, target: usize, text: &str) {
        assert!(source.max(target) < self.nodes.len(), "the states come first");
        let labels = vec![label("synchronisation", text)];
        self.arrows.push(Arrow { source, target, bends: Vec::new(), labels });
    }
}

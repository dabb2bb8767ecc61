//! Diagrams in Graphviz's DOT.

use horolog_model::Label;

use super::text::Block;
use super::{Diagram, NodeKind};
use crate::escape::dot_string;

/// One graph, with a cluster for each diagram.
pub fn diagrams_dot(diagrams: &[Diagram]) -> String {
    let mut dot = String::from(
        "digraph model {\n  graph [fontname=Helvetica];\n  \
         node [fontname=Helvetica, fontsize=11, shape=box, style=rounded];\n  \
         edge [fontname=Helvetica, fontsize=10];\n",
    );
    for (number, diagram) in diagrams.iter().enumerate() {
        dot += &format!("  subgraph cluster_{number} {{\n");
        dot += &format!("    label={};\n", dot_string(&diagram.title));
        for (index, node) in diagram.nodes.iter().enumerate() {
            let looks = match (node.kind, node.initial) {
                (NodeKind::BranchPoint, _) => ", shape=point",
                (_, true) => ", peripheries=2",
                _ => "",
            };
            dot +=
                &format!("    n{number}_{index} [label={}{looks}];\n", text(&node.inscription()));
        }
        for arrow in &diagram.arrows {
            let (source, target, text) = (arrow.source, arrow.target, text(&arrow.labels));
            dot += &format!("    n{number}_{source} -> n{number}_{target} [label={text}];\n");
        }
        dot += "  }\n";
    }
    dot + "}\n"
}

fn text(labels: &[Label]) -> String {
    let lines: Vec<_> = Block::wrapped(labels).0.into_iter().map(|(_, line)| line).collect();
    dot_string(&lines.join("\n"))
}

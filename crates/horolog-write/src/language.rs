//! Untimed languages in Graphviz's DOT.

use std::collections::BTreeMap;

use horolog_model::pita::Language;

use crate::escape::dot_string;

/// The automaton of `language`. Parallel edges are drawn as one.
pub fn language_dot(language: &Language) -> String {
    let mut dot = String::from("digraph language {\n  rankdir=LR;\n  node [shape=circle];\n");
    dot += match language.states.is_empty() {
        true => "  none [shape=plaintext, label=\"no word is accepted\"];\n",
        false => "  start [shape=point];\n  start -> 0;\n",
    };
    for (number, state) in language.states.iter().enumerate() {
        if state.accepting {
            dot += &format!("  {number} [shape=doublecircle];\n");
        }
        let mut labels: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for (label, target) in &state.edges {
            labels.entry(*target).or_default().push(label);
        }
        for (target, labels) in labels {
            let label = dot_string(&labels.join(", "));
            dot += &format!("  {number} -> {target} [label={label}];\n");
        }
    }
    dot + "}\n"
}

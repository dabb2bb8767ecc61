//! Writes an automaton for Graphviz.

use crate::acceptance::Colour;
use crate::automaton::Automaton;
use crate::label::Notation;
use crate::proposition::quote;

/// A DOT string that shows as `text`. Graphviz expands character entities even between quotes.
fn shown(text: &str) -> String {
    quote(text).replace('&', "&amp;").replace('\r', "").replace('\n', "\\n")
}

impl Automaton {
    /// The automaton in the DOT language. An edge shows its colours in braces.
    pub fn to_dot(&self) -> String {
        let proposition = |index: u32| {
            let text = &self.propositions()[index as usize].text;
            let plain = text.starts_with(char::is_alphabetic)
                && text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
            if plain { text.clone() } else { format!("\"{text}\"") }
        };
        let mut notation = Notation {
            constants: ["0", "1"],
            and: " & ",
            proposition: &proposition,
            aliases: Vec::new(),
        };
        let mut body = String::new();
        for state in self.initial() {
            body += &format!("  start{0} [shape=none, label=\"\", width=0]\n", state.0);
            body += &format!("  start{0} -> {0}\n", state.0);
        }
        for state in self.states() {
            body += &format!("  {}\n", state.0);
            for edge in self.edges(state) {
                let text = edge.label.write(&mut notation) + &Colour::list(edge.colours);
                body += &format!("  {} -> {} [label={}]\n", state.0, edge.target.0, shown(&text));
            }
        }
        let mut caption = self.acceptance().to_string();
        for (index, definition) in notation.aliases.iter().enumerate() {
            caption += &format!("\n@{index} = {definition}");
        }
        let caption = shown(&caption);
        format!("digraph {{\n  rankdir=LR\n  label={caption}\n  node [shape=circle]\n{body}}}\n")
    }
}

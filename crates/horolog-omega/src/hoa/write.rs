//! Writes an automaton as HOA.

use crate::acceptance::{Acceptance, Colour};
use crate::automaton::Automaton;
use crate::label::Notation;
use crate::proposition::quote;

impl Automaton {
    /// The automaton in the Hanoi Omega-Automata format, with `name` as its title.
    pub fn to_hoa(&self, name: Option<&str>) -> String {
        let mut notation = Notation {
            constants: ["f", "t"],
            and: "&",
            proposition: &|index| index.to_string(),
            aliases: Vec::new(),
        };
        let mut body = Vec::new();
        for state in self.states() {
            body.push(format!("State: {}", state.0));
            for edge in self.edges(state) {
                let label = edge.label.write(&mut notation);
                body.push(format!("[{label}] {}{}", edge.target.0, Colour::list(edge.colours)));
            }
        }

        let mut lines = vec!["HOA: v1".to_owned()];
        lines.extend(name.map(|name| format!("name: {}", quote(name))));
        lines.push(format!("States: {}", self.states().len()));
        lines.extend(self.initial().iter().map(|state| format!("Start: {}", state.0)));
        let names = self.propositions().iter().map(|p| format!(" {}", quote(&p.text)));
        lines.push(format!("AP: {}{}", names.len(), names.collect::<String>()));
        let aliases = notation.aliases.iter().enumerate();
        lines.extend(aliases.map(|(index, definition)| format!("Alias: @{index} {definition}")));
        let count = self.colour_count();
        if *self.acceptance() == Acceptance::all_of(count) {
            lines.push(match count {
                0 => "acc-name: all".to_owned(),
                1 => "acc-name: Buchi".to_owned(),
                _ => format!("acc-name: generalized-Buchi {count}"),
            });
        }
        lines.push(format!("Acceptance: {count} {}", self.acceptance()));
        lines.push("properties: trans-labels explicit-labels trans-acc\n--BODY--".to_owned());
        lines.append(&mut body);
        lines.join("\n") + "\n--END--\n"
    }
}

//! Untimed languages, as minimal deterministic automata.

use std::fmt;

/// A state of a [`Language`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LanguageState {
    /// Whether words may end here.
    pub accepting: bool,
    /// Labels in byte order, each with the number of its target.
    pub edges: Vec<(String, usize)>,
}

/// A minimal deterministic automaton without its dead state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Language {
    /// In breadth-first order from the initial state; none if the language is empty.
    pub states: Vec<LanguageState>,
}

/// `none`, or a list such as `0: a->1; 1*: a->1 b->2; 2*:`.
impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.states.is_empty() {
            return f.write_str("none");
        }
        for (number, state) in self.states.iter().enumerate() {
            let separator = if number == 0 { "" } else { "; " };
            write!(f, "{separator}{number}{}:", if state.accepting { "*" } else { "" })?;
            for (label, target) in &state.edges {
                write!(f, " {label}->{target}")?;
            }
        }
        Ok(())
    }
}

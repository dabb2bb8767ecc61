//! Strength decomposition, after Renault, Duret-Lutz, Kordon and Poitrenaud.

use crate::automaton::Automaton;
use crate::error::Result;
use crate::resources::Stop;
use crate::strength::{Classification, Strength};

/// An automaton for the runs that end in components of one strength.
#[derive(Clone, Debug)]
pub struct Part {
    /// No component of the automaton is stronger than this. A terminal part accepts just the runs
    /// that reach its sink, a state with one loop on every letter, and a weak part just those that
    /// stay among states that [can accept](Automaton::can_accept).
    pub strength: Strength,
    /// The automaton, simplified. It accepts some word.
    pub automaton: Automaton,
}

impl Automaton {
    /// At most three parts, the weakest first, that together accept what this automaton does.
    pub fn decompose(&self, stop: Stop) -> Result<Vec<Part>> {
        self.edit(stop, |graph, bdds| {
            let classes = Classification::of(&graph, bdds)?;
            let mut parts = Vec::new();
            for strength in [Strength::Terminal, Strength::Weak, Strength::Strong] {
                let wanted = |state| classes.strength(state) == Some(strength);
                let Some(member) = (0..graph.arcs.len()).find(|&s| wanted(s)) else { continue };
                let mut part = graph.clone();
                match classes.class(member).rejecting {
                    None => part.colour_weakly(true, wanted),
                    Some(rejecting) => {
                        for (_, arcs) in part.arcs.iter_mut().enumerate().filter(|s| !wanted(s.0)) {
                            arcs.iter_mut().for_each(|arc| arc.colours = rejecting);
                        }
                    }
                }
                let propositions = self.propositions().to_vec();
                let automaton = Self::new(part.simplified(bdds)?, propositions, bdds)?;
                // Simplification may have changed the components, so they are looked at again.
                if let Some(strength) =
                    automaton.states().filter_map(|s| automaton.strength(s)).max()
                {
                    parts.push(Part { strength, automaton });
                }
            }
            parts.sort_by_key(|part| part.strength);
            Ok(parts)
        })
    }
}

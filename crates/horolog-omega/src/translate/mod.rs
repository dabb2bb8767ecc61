//! Translates a formula: rewriting, then a tableau in the manner of Couvreur, then reductions.

mod derivative;
mod domination;
mod expansion;
mod implication;
mod normal_form;
mod regroup;
mod rewrite;
mod tableau;
mod term;

use crate::automaton::Automaton;
use crate::error::Result;
use crate::formula::Formula;
use crate::resources::{Stop, with_stack};

impl Formula {
    /// A small automaton for the words on which the formula holds, with generalised Büchi
    /// acceptance and at most one initial state.
    pub fn translate(&self, stop: Stop) -> Result<Automaton> {
        with_stack(self.size(), || {
            let mut terms = term::Terms::new(stop);
            let root = terms.normal_form(self);
            let obligation = terms.is_obligation(root);
            let root = terms.regroup(root);
            let mut graph = tableau::build(&mut terms, root)?.simplified(&mut terms.bdds)?;
            if obligation {
                graph = graph.determinised_obligation(&mut terms.bdds)?;
            }
            Automaton::new(graph, self.propositions.clone(), &mut terms.bdds)
        })
    }
}

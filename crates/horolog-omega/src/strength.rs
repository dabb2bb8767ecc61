//! Classifies strongly connected components by how hard it is to check their acceptance.

use crate::acceptance::Colours;
use crate::bdd::{Bdd, Bdds};
use crate::cycles::{Components, Step, find_cycle_in_component};
use crate::error::Result;
use crate::graph::Graph;

/// The kind of a strongly connected component that has an accepting cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// Every cycle accepts, and a run can stay on every letter: to get here is enough.
    Terminal,
    /// Every cycle accepts.
    Weak,
    /// Some cycles accept, and some do not.
    Strong,
}

/// The colours of an accepting and of a rejecting cycle of a component, where it has such.
#[derive(Clone, Copy)]
pub(crate) struct Class {
    pub accepting: Option<Colours>,
    pub rejecting: Option<Colours>,
    complete: bool,
}

pub(crate) struct Classification {
    pub components: Components,
    pub classes: Vec<Class>,
}

impl Graph {
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.arcs.iter().enumerate().flat_map(|(source, arcs)| {
            arcs.iter().map(move |arc| Step { source, target: arc.target, colours: arc.colours })
        })
    }
}

impl Classification {
    pub fn of(graph: &Graph, bdds: &mut Bdds) -> Result<Self> {
        let components = graph.components();
        let rejection = graph.acceptance.negated();
        let mut classes = Vec::with_capacity(components.count);
        for steps in components.inner(graph.steps()) {
            let accepting = find_cycle_in_component(&steps, &graph.acceptance, &bdds.watch)?;
            let rejecting = find_cycle_in_component(&steps, &rejection, &bdds.watch)?;
            let complete = accepting.is_some() && rejecting.is_none();
            classes.push(Class { accepting, rejecting, complete });
        }
        for (state, arcs) in graph.arcs.iter().enumerate() {
            let class = &mut classes[components.of_state[state]];
            if class.complete {
                let inner = arcs.iter().filter(|arc| components.together(state, arc.target));
                class.complete =
                    inner.fold(Bdd::FALSE, |all, arc| bdds.or(all, arc.label)) == Bdd::TRUE;
            }
        }
        Ok(Self { components, classes })
    }

    pub fn class(&self, state: usize) -> Class {
        self.classes[self.components.of_state[state]]
    }

    pub fn strength(&self, state: usize) -> Option<Strength> {
        let class = self.class(state);
        class.accepting.map(|_| match class.rejecting {
            Some(_) => Strength::Strong,
            None if class.complete => Strength::Terminal,
            None => Strength::Weak,
        })
    }
}

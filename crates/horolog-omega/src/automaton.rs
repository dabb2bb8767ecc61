//! The automaton that callers see.

use crate::acceptance::{Acceptance, Colours};
use crate::bdd::Bdds;
use crate::error::Result;
use crate::graph::{Arc, Graph};
use crate::label::Label;
use crate::proposition::Proposition;
use crate::resources::{Stop, with_stack};
use crate::strength::{Classification, Strength};

/// A state of an [`Automaton`]. States are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub u32);

impl StateId {
    /// The number, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A transition, which reads one letter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The letters it can read; at least one.
    pub label: Label,
    /// Where it leads.
    pub target: StateId,
    /// Its acceptance marks.
    pub colours: Colours,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct State {
    edges: Vec<Edge>,
    strength: Option<Strength>,
}

/// A nondeterministic automaton on infinite words, with its acceptance marks on the edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    propositions: Vec<Proposition>,
    initial: Vec<StateId>,
    states: Vec<State>,
    acceptance: Acceptance,
}

impl Automaton {
    /// The propositions, in the order of their bits in a letter. A formula, its automaton and all
    /// that is derived from them have the same list, whether or not each one is still used.
    pub fn propositions(&self) -> &[Proposition] {
        &self.propositions
    }

    /// The states in which a run may start, before it reads the first letter. A translated or
    /// simplified automaton has none exactly if it accepts no word.
    pub fn initial(&self) -> &[StateId] {
        &self.initial
    }

    /// All states, in rising order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + use<> {
        (0..self.states.len() as u32).map(StateId)
    }

    /// The edges that leave `state`.
    #[inline]
    pub fn edges(&self, state: StateId) -> &[Edge] {
        &self.states[state.index()].edges
    }

    /// Which runs are accepted.
    pub fn acceptance(&self) -> &Acceptance {
        &self.acceptance
    }

    /// The edges and the condition use only colours below this number, which is at most
    /// [`MAX_COLOURS`](crate::MAX_COLOURS).
    pub fn colour_count(&self) -> u32 {
        let (inf, fin) = self.acceptance.colours();
        Colours::BITS - (inf | fin).leading_zeros()
    }

    /// The strength of the strongly connected component of `state`, if that has an accepting cycle.
    #[inline]
    pub fn strength(&self, state: StateId) -> Option<Strength> {
        self.states[state.index()].strength
    }

    /// Whether `state` lies in a strongly connected component that has an accepting cycle.
    #[inline]
    pub fn can_accept(&self, state: StateId) -> bool {
        self.strength(state).is_some()
    }

    /// An automaton for the same words that is no larger. A translated one is simplified already.
    pub fn simplified(&self, stop: Stop) -> Result<Self> {
        self.edit(stop, |graph, bdds| {
            Self::new(graph.simplified(bdds)?, self.propositions.clone(), bdds)
        })
    }

    /// Runs `work` on a copy that can be changed.
    pub(crate) fn edit<T: Send>(
        &self,
        stop: Stop,
        work: impl FnOnce(Graph, &mut Bdds) -> Result<T> + Send,
    ) -> Result<T> {
        with_stack(self.propositions.len(), || {
            let mut bdds = Bdds::new(stop);
            let mut arcs = Vec::with_capacity(self.states.len());
            for state in &self.states {
                bdds.watch.check()?;
                let copy = |edge: &Edge| Arc {
                    label: edge.label.to_bdd(&mut bdds),
                    target: edge.target.index(),
                    colours: edge.colours,
                };
                arcs.push(state.edges.iter().map(copy).collect());
            }
            let initial = self.initial.iter().map(|state| state.index()).collect();
            work(Graph { initial, arcs, acceptance: self.acceptance.clone() }, &mut bdds)
        })
    }

    pub(crate) fn new(
        graph: Graph,
        propositions: Vec<Proposition>,
        bdds: &mut Bdds,
    ) -> Result<Self> {
        let classes = Classification::of(&graph, bdds)?;
        let mut states = Vec::with_capacity(graph.arcs.len());
        for (state, arcs) in graph.arcs.iter().enumerate() {
            let copy = |arc: &Arc| {
                bdds.watch.check()?;
                let label = Label::from_bdd(arc.label, bdds);
                Ok(Edge { label, target: StateId(arc.target as u32), colours: arc.colours })
            };
            let edges = arcs.iter().map(copy).collect::<Result<_>>()?;
            states.push(State { edges, strength: classes.strength(state) });
        }
        bdds.watch.check()?;
        let initial = graph.initial.iter().map(|&state| StateId(state as u32)).collect();
        Ok(Self { propositions, initial, states, acceptance: graph.acceptance })
    }
}

//! What a search sees of a model.

use crate::{Dictionary, Limit, Name, Successors};

/// A symbolic state. Only states with equal keys are compared, by the [`Order`] on their extents.
///
/// Both parts are canonical: two states are equivalent exactly if their words are equal, so a
/// search may find equal states by hashing. States with equal keys have extents of equal length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State<'a> {
    /// The discrete part, of [`StateSpace::key_words`] words.
    pub key: &'a [u64],
    /// The part that is subject to subsumption, such as a zone; possibly empty.
    pub extent: &'a [u64],
}

/// How two extents relate. Both flags are set exactly if they are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The second simulates the first.
    pub below: bool,
    /// The first simulates the second.
    pub above: bool,
}

/// A partial order on extents of equal length that is a simulation: if `s` is below `t`, then for
/// each successor of `s`, `t` has one that is at least as large, with the same colours.
pub trait Order: Sync {
    /// Compares `a` with `b`.
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison;

    /// A summary such that, if `a` is below `b`, every bit of `a`'s is set in `b`'s.
    fn signature(&self, extent: &[u64]) -> u128;

    /// The same for the extents of one key, given one of them to measure the others against.
    fn signature_beside(&self, extent: &[u64], _pivot: &[u64]) -> u128 {
        self.signature(extent)
    }
}

/// The order of a space without subsumption.
#[derive(Clone, Copy, Debug)]
pub struct Equality;

impl Order for Equality {
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        let equal = a == b;
        Comparison { below: equal, above: equal }
    }

    fn signature(&self, _: &[u64]) -> u128 {
        0
    }
}

/// The acceptance marks of a transition, one bit each.
pub type Colours = u64;

/// A graph that is explored on the fly.
pub trait StateSpace: Sync {
    /// The length of every key; at least 1.
    fn key_words(&self) -> usize;

    /// The subsumption order.
    fn order(&self) -> &dyn Order;

    /// A successor generator for one thread.
    fn explorer(&self) -> Box<dyn Explorer + '_>;

    /// False only if every extent is empty. A search then needs less memory.
    fn has_extents(&self) -> bool {
        true
    }

    /// Where the names are from that its explorers give to extents. A reachability search then
    /// handles the names in place of the words.
    fn dictionary(&self) -> Option<&Dictionary> {
        None
    }

    /// Whether states with this key are known to lie on no accepting cycle. Cycle searches may
    /// then treat them as a reachability search would, with full subsumption. Keys on one cycle
    /// agree on this.
    fn is_transient(&self, _key: &[u64]) -> bool {
        false
    }
}

/// Computes successors. The same state always gives the same list, so a [`Path`] can be replayed.
pub trait Explorer {
    /// Appends the initial states to `out`.
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt>;

    /// Appends the successors of `state` to `out`. Its extent may have come with a name.
    fn expand(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt>;

    /// The same, beside a store that will drop every state that `is_covered`. Such a successor
    /// keeps its place in the list, but may be given in a cheaper form.
    fn expand_beside(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
        _is_covered: &dyn Fn(State<'_>) -> bool,
    ) -> Result<(), Halt> {
        self.expand(state, name, out)
    }
}

/// Why an explorer did not simply deliver its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The state is of interest, as a goal is, and the search shall report the path to it and go
    /// on: its successors are complete. Only reachability searches meet this.
    Noted,
    /// The search shall end and report the path to this state: it is the last goal, or the model
    /// has a run-time error here. The space's owner replays the path to learn which.
    Stop,
    /// A limit was reached inside the computation.
    Limit(Limit),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// A way through a space: the index of an initial state, then the index of a successor for each
/// step. The empty path stands for a halt in [`Explorer::initial`].
pub type Path = Vec<u32>;

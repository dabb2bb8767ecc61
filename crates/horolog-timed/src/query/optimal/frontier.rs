//! The states of a search that takes the cheapest first.
//!
//! Plain subsumption loses optimal paths: it drops a waiting state for a larger one that was dearer
//! to reach. Here such a state only stops covering others, and is still expanded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use horolog_search::{Order, Path, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(usize);

struct Node {
    /// The key, then the extent.
    words: Box<[u64]>,
    parent: Option<NodeId>,
    /// Which of the parent's successors it is.
    index: u32,
    cost: i64,
    /// A larger state costs no more.
    superseded: bool,
}

pub(super) struct Frontier<'o> {
    order: &'o dyn Order,
    key_words: usize,
    nodes: Vec<Node>,
    /// The maximal states of each key, with their signatures.
    maximal: HashMap<Box<[u64]>, Vec<(u128, NodeId)>>,
    waiting: BinaryHeap<Reverse<(i64, NodeId)>>,
}

impl<'o> Frontier<'o> {
    pub fn new(order: &'o dyn Order, key_words: usize) -> Self {
        let (nodes, maximal, waiting) = Default::default();
        Self { order, key_words, nodes, maximal, waiting }
    }

    /// Adds a successor unless a known state covers it. The caller sees to it that such a state
    /// never costs more.
    pub fn offer(
        &mut self,
        state: State<'_>,
        (parent, index): (Option<NodeId>, u32),
        cost: impl FnOnce() -> i64,
    ) {
        let Self { order, key_words, nodes, .. } = self;
        if !self.maximal.contains_key(state.key) {
            self.maximal.insert(state.key.into(), Vec::new());
        }
        let maximal = self.maximal.get_mut(state.key).expect("it is inserted");
        let signature = if state.extent.is_empty() { 0 } else { order.signature(state.extent) };
        let compare = |node: &Node| order.compare(state.extent, &node.words[*key_words..]);
        let covers = |&(known, id): &(u128, NodeId)| {
            state.extent.is_empty() || signature & !known == 0 && compare(&nodes[id.0]).below
        };
        if maximal.iter().rev().any(covers) {
            return;
        }
        let (cost, id) = (cost(), NodeId(nodes.len()));
        maximal.retain(|&(known, old)| {
            let old = &mut nodes[old.0];
            let is_covered = known & !signature == 0 && compare(old).above;
            old.superseded = is_covered && cost <= old.cost;
            !is_covered
        });
        maximal.push((signature, id));
        let words = [state.key, state.extent].concat().into();
        nodes.push(Node { words, parent, index, cost, superseded: false });
        self.waiting.push(Reverse((cost, id)));
    }

    /// The cheapest waiting state with its cost; of several, the oldest.
    pub fn pop(&mut self) -> Option<(i64, NodeId)> {
        let mut waiting = std::iter::from_fn(|| Some(self.waiting.pop()?.0));
        waiting.find(|(_, id)| !self.nodes[id.0].superseded)
    }

    pub fn state(&self, id: NodeId) -> State<'_> {
        let (key, extent) = self.nodes[id.0].words.split_at(self.key_words);
        State { key, extent }
    }

    /// The way to a state; `None` stands before the initial ones.
    pub fn path(&self, id: Option<NodeId>) -> Path {
        let back = std::iter::successors(id, |id| self.nodes[id.0].parent);
        let mut path: Path = back.map(|id| self.nodes[id.0].index).collect();
        path.reverse();
        path
    }
}

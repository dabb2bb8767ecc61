//! Seeded random graphs whose states carry a set, where larger sets simulate smaller ones.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use fastrand::Rng;
use horolog_search::{
    Colours, Comparison, Explorer, Halt, Name, Order, State, StateSpace, Successors,
};

/// A node and a set.
pub type Point = (u64, u64);

/// An edge needs some bits of the set, keeps some, and sets others.
pub struct Edge {
    pub target: u64,
    pub needs: u64,
    pub keeps: u64,
    pub sets: u64,
    pub colours: Colours,
}

pub struct Graph {
    pub key_words: usize,
    pub edges: Vec<Vec<Edge>>,
    /// Where the explorer says stop.
    pub goal: Option<u64>,
    /// The nodes that forget the set, and have no extent.
    pub plain: HashSet<u64>,
    pub transient: HashSet<u64>,
    pub expanded: Mutex<HashSet<u64>>,
}

impl Graph {
    pub const START: Point = (0, 7);

    /// Sets are subsets of `0..bits`.
    pub fn new(rng: &mut Rng, nodes: u64, bits: u32, max_degree: u8) -> Self {
        let sets = ..1 << bits;
        let edge = |rng: &mut Rng| Edge {
            target: rng.u64(..nodes),
            needs: rng.u64(sets) & rng.u64(sets) & rng.u64(sets),
            keeps: rng.u64(sets),
            sets: rng.u64(sets) & rng.u64(sets),
            colours: 0,
        };
        let edges =
            (0..nodes).map(|_| (0..rng.u8(1..=max_degree)).map(|_| edge(rng)).collect()).collect();
        let (plain, transient, expanded) = Default::default();
        Self { key_words: rng.usize(1..4), edges, goal: None, plain, transient, expanded }
    }

    pub fn successors(&self, (node, set): Point) -> impl Iterator<Item = (Point, Colours)> {
        let enabled = self.edges[node as usize].iter().filter(move |edge| edge.needs & !set == 0);
        enabled.map(move |edge| {
            let plain = self.plain.contains(&edge.target);
            let set = if plain { Self::START.1 } else { set & edge.keeps | edge.sets };
            ((edge.target, set), edge.colours)
        })
    }

    /// The sets that each node is reached with.
    pub fn reachable(&self) -> HashMap<u64, HashSet<u64>> {
        let (mut seen, mut stack) = (HashMap::<_, HashSet<_>>::new(), vec![Self::START]);
        while let Some(point) = stack.pop() {
            if seen.entry(point.0).or_default().insert(point.1) {
                stack.extend(self.successors(point).map(|(next, _)| next));
            }
        }
        seen
    }

    /// Where these successor indices lead, and the colours on the way.
    pub fn follow(&self, from: Point, indices: &[u32]) -> (Point, Colours) {
        indices.iter().fold((from, 0), |(point, seen), &index| {
            let (next, colours) = self.successors(point).nth(index as usize).unwrap();
            (next, seen | colours)
        })
    }

    fn push(&self, ((node, set), colours): (Point, Colours), out: &mut Successors) {
        let extent = &[set][..usize::from(!self.plain.contains(&node))];
        out.push(State { key: &vec![node; self.key_words], extent }, colours);
    }
}

impl Order for Graph {
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        Comparison { below: a[0] & !b[0] == 0, above: b[0] & !a[0] == 0 }
    }

    fn signature(&self, extent: &[u64]) -> u128 {
        u128::from(extent[0] & 7) << 63
    }
}

impl StateSpace for Graph {
    fn key_words(&self) -> usize {
        self.key_words
    }

    fn order(&self) -> &dyn Order {
        self
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(self)
    }

    fn is_transient(&self, key: &[u64]) -> bool {
        self.transient.contains(&key[0])
    }
}

impl Explorer for &Graph {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.push((Graph::START, 0), out);
        Ok(())
    }

    fn expand(
        &mut self,
        state: State<'_>,
        _: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        self.expanded.lock().unwrap().insert(state.key[0]);
        let point = (state.key[0], state.extent.first().copied().unwrap_or(Graph::START.1));
        self.successors(point).for_each(|next| self.push(next, out));
        if self.goal == Some(state.key[0]) { Err(Halt::Stop) } else { Ok(()) }
    }
}

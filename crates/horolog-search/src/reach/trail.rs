//! How each state was reached, in one word a state.

use crate::{Limit, Path};

/// A node of some partition's trail. Node 0 of each is the root, before the initial states.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub trail: usize,
    pub index: u32,
}

impl Node {
    pub const ROOT: Self = Self { trail: 0, index: 0 };
}

/// From the low end: the parent's index (32 bits) and trail (8), which of its successors the node
/// is (22), and two flags.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link(u64);

const EXPANDED: u64 = 1 << 62;
const DISPLACED: u64 = 1 << 63;
/// In place of a successor's number: the parent is the same state, in another partition.
const ALIAS: usize = (1 << 22) - 1;

impl Link {
    /// One more than the largest number of successors of one state.
    pub const MAX_SUCCESSORS: usize = ALIAS;

    #[inline]
    pub fn new(parent: Node, successor: usize) -> Self {
        Self((successor as u64) << 40 | (parent.trail as u64) << 32 | u64::from(parent.index))
    }

    pub fn alias(original: Node) -> Self {
        Self::new(original, ALIAS)
    }
}

/// The links of one partition's nodes, displaced ones included.
pub(crate) struct Trail(Vec<Link>);

impl Trail {
    pub fn new() -> Self {
        Self(vec![Link(0)])
    }

    /// The index that the next node will get.
    #[inline]
    pub fn next(&self) -> Result<u32, Limit> {
        u32::try_from(self.0.len()).map_err(|_| Limit::Capacity)
    }

    #[inline]
    pub fn push(&mut self, link: Link) {
        self.0.push(link);
    }

    /// Marks a node as covered by a later one, and tells whether it was expanded.
    #[inline]
    pub fn displace(&mut self, index: u32) -> bool {
        let link = &mut self.0[index as usize].0;
        *link |= DISPLACED;
        *link & EXPANDED != 0
    }

    /// Marks a node as expanded, unless it is displaced.
    #[inline]
    pub fn claim(&mut self, index: u32) -> bool {
        let link = &mut self.0[index as usize].0;
        *link |= EXPANDED;
        *link & DISPLACED == 0
    }

    /// The way to a node.
    pub fn path(trails: &[&Trail], mut node: Node) -> Path {
        let mut path = Path::new();
        while node.index != 0 {
            let Link(link) = trails[node.trail].0[node.index as usize];
            let successor = (link >> 40) as usize & ALIAS;
            if successor != ALIAS {
                path.push(successor as u32);
            }
            node = Node { trail: usize::from((link >> 32) as u8), index: link as u32 };
        }
        path.reverse();
        path
    }
}

//! How each state was reached, in about three bytes a state.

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

/// From the low end: the parent's index (32 bits) and trail (8), and which of its successors the
/// node is (22).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link(pub u64);

const EXPANDED: u8 = 1;
const DISPLACED: u8 = 2;
const PARENT_BITS: u32 = 40;
/// A successor's number up to this one shares a number with the parent.
const SHORT: u64 = 15;
/// Links can be read from every so many nodes on.
const STRETCH: usize = 128;
/// In place of a successor's number: the parent is the same state, in another partition.
const ALIAS: usize = (1 << 22) - 1;

impl Link {
    /// One more than the largest number of successors of one state.
    pub const MAX_SUCCESSORS: usize = ALIAS;

    #[inline]
    pub fn new(parent: Node, successor: usize) -> Self {
        Self(
            (successor as u64) << PARENT_BITS
                | (parent.trail as u64) << 32
                | u64::from(parent.index),
        )
    }

    /// The link of the next successor of the same parent.
    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + (1 << PARENT_BITS))
    }

    pub fn alias(original: Node) -> Self {
        Self::new(original, ALIAS)
    }
}

/// The links of one partition's nodes, displaced ones included. Nodes mostly come in the order of
/// their parents, so a parent is written as its distance from the one before, seven bits a byte.
pub(crate) struct Trail {
    flags: Vec<u8>,
    bytes: Vec<u8>,
    /// Where each stretch starts in `bytes`. Its first distance is from 0.
    starts: Vec<usize>,
    last_parent: i64,
}

impl Trail {
    pub fn new() -> Self {
        let mut trail =
            Self { flags: Vec::new(), bytes: Vec::new(), starts: Vec::new(), last_parent: 0 };
        trail.push(Link(0));
        trail
    }

    /// The index that the next node will get.
    #[inline]
    pub fn next(&self) -> Result<u32, Limit> {
        u32::try_from(self.flags.len()).map_err(|_| Limit::Capacity)
    }

    #[inline]
    pub fn push(&mut self, link: Link) {
        if self.flags.len().is_multiple_of(STRETCH) {
            self.starts.push(self.bytes.len());
            self.last_parent = 0;
        }
        self.flags.push(0);
        let (parent, successor) = ((link.0 % (1 << PARENT_BITS)) as i64, link.0 >> PARENT_BITS);
        let distance = parent - std::mem::replace(&mut self.last_parent, parent);
        let folded = (distance << 1 ^ distance >> 63) as u64;
        self.write(folded * (SHORT + 1) + successor.min(SHORT));
        if successor >= SHORT {
            self.write(successor - SHORT);
        }
    }

    #[inline(always)]
    fn write(&mut self, mut number: u64) {
        while number >= 128 {
            self.bytes.push(number as u8 | 128);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// A node's parent, and which of its successors the node is.
    fn link(&self, index: usize) -> (Node, usize) {
        let mut bytes = self.bytes[self.starts[index / STRETCH]..].split_inclusive(|&b| b < 128);
        let mut read = || {
            let digits = bytes.next().expect("every node has a link").iter().rev();
            digits.fold(0, |number, &byte| number << 7 | u64::from(byte & 127))
        };
        let (mut parent, mut successor) = (0, 0);
        for _ in 0..=index % STRETCH {
            let number = read();
            let folded = (number / (SHORT + 1)) as i64;
            parent += folded >> 1 ^ -(folded & 1);
            successor = number & SHORT;
            if successor == SHORT {
                successor += read();
            }
        }
        (Node { trail: (parent >> 32) as usize, index: parent as u32 }, successor as usize)
    }

    /// Marks a node as covered by a later one, and tells whether it was expanded.
    #[inline]
    pub fn displace(&mut self, index: u32) -> bool {
        let flags = &mut self.flags[index as usize];
        *flags |= DISPLACED;
        *flags & EXPANDED != 0
    }

    /// Marks a node as expanded, unless it is displaced.
    #[inline]
    pub fn claim(&mut self, index: u32) -> bool {
        let flags = &mut self.flags[index as usize];
        *flags |= EXPANDED;
        *flags & DISPLACED == 0
    }

    /// The way to a node.
    pub fn path(trails: &[&Trail], mut node: Node) -> Path {
        let mut path = Path::new();
        while node.index != 0 {
            let successor;
            (node, successor) = trails[node.trail].link(node.index as usize);
            if successor != ALIAS {
                path.push(successor as u32);
            }
        }
        path.reverse();
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_read_as_they_were_written() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut number = |bits: u32| rng.u64(..1 << bits) >> rng.u32(..=bits);
        let links: Vec<_> = (0..1000).map(|_| (number(8), number(32), number(22))).collect();
        let mut trail = Trail::new();
        for &(owner, index, successor) in &links {
            let parent = Node { trail: owner as usize, index: index as u32 };
            trail.push(Link::new(parent, successor as usize));
        }
        for (at, &written) in links.iter().enumerate() {
            let (parent, successor) = trail.link(at + 1);
            assert_eq!((parent.trail as u64, parent.index.into(), successor as u64), written);
        }
    }
}

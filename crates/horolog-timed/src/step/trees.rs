//! Decision trees over packed keys, which remember the results of deterministic computations.
//!
//! A computation reads some cells of a state, one after the other, and gives the same result in
//! every state that agrees on those. Each leaf holds a result with all that was read for it, and is
//! only used for a key that agrees. The inner nodes merely lead to the right leaf: as in a
//! Patricia trie, there is one wherever two computations first read different values.

use std::ops::Range;

use crate::code::Field;

/// Some bits of one word of a key, and values for them.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    word: u32,
    mask: u64,
    value: u64,
}

impl Bits {
    #[inline(always)]
    fn are_in(&self, key: &[u64]) -> bool {
        key[self.word as usize] & self.mask == self.value
    }

    #[inline(always)]
    fn put_in(&self, key: &mut [u64]) {
        let word = &mut key[self.word as usize];
        *word = *word & !self.mask | self.value;
    }
}

/// Some fields of a key, and values for them. All but the first word's are kept in a list elsewhere.
#[derive(Clone)]
pub(super) struct Cube {
    first: Bits,
    rest: Range<u32>,
}

impl Cube {
    /// No key is in it.
    pub const NONE: Self = Self { first: Bits { word: 0, mask: 0, value: 1 }, rest: 0..0 };

    /// The fields with their values in `key`.
    pub fn new(fields: impl Iterator<Item = Field>, key: &[u64], list: &mut Vec<Bits>) -> Self {
        let start = list.len();
        list.extend(fields.filter(|field| field.mask != 0).map(|field| {
            let mask = field.mask << field.shift;
            Bits { word: field.word, mask, value: key[field.word as usize] & mask }
        }));
        let mut words = list.split_off(start);
        words.sort_unstable_by_key(|bits| bits.word);
        words.dedup_by(|next, kept| {
            if next.word == kept.word {
                (kept.mask, kept.value) = (kept.mask | next.mask, kept.value | next.value);
            }
            next.word == kept.word
        });
        let first = words.pop().unwrap_or(Bits { word: 0, mask: 0, value: 0 });
        list.extend(words);
        Self { first, rest: start as u32..list.len() as u32 }
    }

    #[inline(always)]
    fn rest<'l>(&self, list: &'l [Bits]) -> &'l [Bits] {
        &list[self.rest.start as usize..self.rest.end as usize]
    }

    #[inline(always)]
    pub fn contains(&self, key: &[u64], list: &[Bits]) -> bool {
        self.first.are_in(key)
            && (self.rest.is_empty() || self.rest(list).iter().all(|bits| bits.are_in(key)))
    }

    /// Gives the fields of a key these values.
    #[inline(always)]
    pub fn put_in(&self, key: &mut [u64], list: &[Bits]) {
        self.first.put_in(key);
        if !self.rest.is_empty() {
            self.rest(list).iter().for_each(|bits| bits.put_in(key));
        }
    }

    /// Its values in one word.
    fn word(&self, word: u32, list: &[Bits]) -> u64 {
        let rest = self.rest(list);
        match rest.binary_search_by_key(&word, |bits| bits.word) {
            Ok(at) => rest[at].value,
            Err(_) => self.first.value,
        }
    }
}

/// The most bits that a node branches on.
const DIGIT: u32 = 4;

/// Nothing, a leaf, or an inner node.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tree(u32);

impl Tree {
    pub const EMPTY: Self = Self(0);
}

const LEAF: u32 = 1 << 31;

/// A digit of a key.
#[derive(Clone, Copy)]
struct Digit {
    word: u32,
    shift: u8,
    mask: u8,
}

impl Digit {
    #[inline(always)]
    fn of(self, word: u64) -> usize {
        usize::from((word >> self.shift) as u8 & self.mask)
    }
}

#[derive(Clone, Copy)]
struct Node {
    digit: Digit,
    /// Where its children start.
    children: u32,
    /// How many digits the computations below it have read before this one.
    depth: u32,
    /// Some leaf below it.
    leaf: u32,
}

/// A result, and the keys that it is for.
#[derive(Clone)]
pub(super) struct Leaf<T> {
    pub cube: Cube,
    pub result: T,
}

/// The memory of any number of trees.
pub(super) struct Forest<T> {
    nodes: Vec<Node>,
    children: Vec<Tree>,
    leaves: Vec<Leaf<T>>,
    /// For the cubes of the leaves, and any others.
    pub bits: Vec<Bits>,
}

impl<T> Default for Forest<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), children: Vec::new(), leaves: Vec::new(), bits: Vec::new() }
    }
}

impl<T> Forest<T> {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.children[..])
            + size_of_val(&self.leaves[..])
            + size_of_val(&self.bits[..])
    }

    #[inline(always)]
    fn node(&self, tree: Tree) -> Option<&Node> {
        self.nodes.get((tree.0 as usize).wrapping_sub(1))
    }

    /// The number of the leaf that has read the most of the same values as `key` would give.
    #[inline(always)]
    fn nearest(&self, mut tree: Tree, key: &[u64]) -> Option<usize> {
        while let Some(node) = self.node(tree) {
            let digit = node.digit.of(key[node.digit.word as usize]);
            tree = self.children[node.children as usize + digit];
            if tree == Tree::EMPTY {
                return Some(node.leaf as usize);
            }
        }
        tree.0.checked_sub(LEAF).map(|leaf| leaf as usize)
    }

    #[inline(always)]
    pub fn find(&self, tree: Tree, key: &[u64]) -> Option<&Leaf<T>> {
        let leaf = &self.leaves[self.nearest(tree, key)?];
        leaf.cube.contains(key, &self.bits).then_some(leaf)
    }

    /// Adds the result of reading these fields of a key that the tree has no leaf for.
    pub fn insert(&mut self, tree: &mut Tree, key: &[u64], reads: &[Field], result: T) -> &Leaf<T> {
        let (number, nearest) = (self.leaves.len(), self.nearest(*tree, key));
        let cube = Cube::new(reads.iter().copied(), key, &mut self.bits);
        self.leaves.push(Leaf { cube, result });
        let leaf = Tree(LEAF | number as u32);
        let Some(nearest) = nearest else {
            *tree = leaf;
            return &self.leaves[number];
        };
        let digits = reads.iter().flat_map(|field| {
            (0..field.mask.count_ones()).step_by(DIGIT as usize).map(|low| Digit {
                word: field.word,
                shift: (field.shift + low) as u8,
                mask: (field.mask >> low) as u8 % (1 << DIGIT),
            })
        });
        let values = |digit: Digit| {
            let theirs = self.leaves[nearest].cube.word(digit.word, &self.bits);
            (digit, digit.of(key[digit.word as usize]), digit.of(theirs))
        };
        // Only a computation that was cut short reads less than another from the same values.
        let Some(((digit, ours, theirs), depth)) =
            digits.map(values).zip(0..).find(|((_, ours, theirs), _)| ours != theirs)
        else {
            return &self.leaves[number];
        };
        let (mut slot, mut below) = (None, *tree);
        while let Some(&node) = self.node(below).filter(|node| node.depth <= depth) {
            let at = node.children as usize + node.digit.of(key[node.digit.word as usize]);
            (slot, below) = (Some(at), self.children[at]);
        }
        let mut new = leaf;
        if below != Tree::EMPTY {
            let children = self.children.len();
            self.children.resize(children + usize::from(digit.mask) + 1, Tree::EMPTY);
            (self.children[children + ours], self.children[children + theirs]) = (leaf, below);
            self.nodes.push(Node { digit, children: children as u32, depth, leaf: number as u32 });
            new = Tree(self.nodes.len() as u32);
        }
        *slot.map_or(tree, |at| &mut self.children[at]) = new;
        &self.leaves[number]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Follows a chain of cells, each of which says which is next.
    fn compute(key: &[u64]) -> (Vec<Field>, i64) {
        let field = |cell: u32| Field {
            word: cell / 4,
            shift: cell % 4 * 8,
            mask: [1, 3, 63, 7][cell as usize % 4],
            zero: 0,
        };
        let (mut cells, mut sum) = (vec![], 0);
        while !cells.contains(&(sum as u32 % 12)) && cells.len() < 3 {
            let cell = *cells.push_mut(sum as u32 % 12);
            sum = 5 * sum + 1 + field(cell).read(key[cell as usize / 4]);
        }
        (cells.into_iter().map(field).collect(), sum)
    }

    #[test]
    fn every_result_is_right_and_is_computed_once() {
        let mut rng = fastrand::Rng::with_seed(3);
        let (mut forest, mut tree) = (Forest::default(), Tree::EMPTY);
        let mut computed = std::collections::HashSet::new();
        for _ in 0..20_000 {
            let key = [(); 3].map(|()| rng.u64(..));
            let (reads, result) = compute(&key);
            if let Some(leaf) = forest.find(tree, &key) {
                assert_eq!(leaf.result, result);
            } else {
                let values = reads.iter().map(|field| field.read(key[field.word as usize]));
                assert!(computed.insert(values.collect::<Vec<_>>()));
                forest.insert(&mut tree, &key, &reads, result);
            }
        }
        assert!(computed.len() > 50);
    }
}

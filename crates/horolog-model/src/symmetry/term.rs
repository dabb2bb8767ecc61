//! Terms over points, made of sequences and sets, and whether a permutation leaves one as it is.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

/// One item of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Token {
    /// A number that stands for itself.
    Word(i64),
    /// A point, by its number.
    Point(u32),
    /// An earlier node.
    Node(u32),
    /// Says what so many tokens before it make up.
    Form([u8; 4], u32),
}

/// A sequence or a multiset of tokens.
#[derive(Clone, Copy, Debug)]
pub struct Node<'t> {
    /// Its items.
    pub tokens: &'t [Token],
    /// Whether their order means nothing.
    pub is_set: bool,
}

/// Nodes that may be shared. The last one is the whole.
#[derive(Default)]
pub struct Term {
    pub(super) tokens: Vec<Token>,
    nodes: Vec<(Range<u32>, bool)>,
    /// The tokens of the nodes that are under way.
    pending: Vec<Token>,
    numbering: OnceCell<Numbering>,
}

/// For each node, the first one that is equal to it.
struct Numbering {
    of_node: Vec<u32>,
    of_spelling: HashMap<Box<[Token]>, u32>,
}

impl Term {
    /// The nodes, each after those in it.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        self.nodes.iter().map(|(range, is_set)| Node {
            tokens: &self.tokens[range.start as usize..range.end as usize],
            is_set: *is_set,
        })
    }

    /// The number of tokens.
    pub fn size(&self) -> usize {
        self.tokens.len()
    }

    /// Where the next token goes, for [`form`](Self::form) and its like.
    pub(super) fn mark(&self) -> usize {
        self.pending.len()
    }

    pub(super) fn push(&mut self, token: Token) {
        self.pending.push(token);
    }

    pub(super) fn word(&mut self, word: impl Into<i64>) {
        self.push(Token::Word(word.into()));
    }

    /// Names what has come since the mark.
    pub(super) fn form(&mut self, name: &[u8; 4], mark: usize) {
        self.push(Token::Form(*name, (self.pending.len() - mark) as u32));
    }

    /// Takes what has come since the mark away, as a node.
    pub(super) fn cut(&mut self, mark: usize, is_set: bool) -> Token {
        let start = self.tokens.len() as u32;
        self.tokens.extend(self.pending.drain(mark..));
        self.nodes.push((start..self.tokens.len() as u32, is_set));
        Token::Node(self.nodes.len() as u32 - 1)
    }

    /// Makes one token of what has come since the mark.
    pub(super) fn sequence(&mut self, mark: usize) {
        let node = self.cut(mark, false);
        self.push(node);
    }

    /// Makes one token of those since the mark, and forgets their order.
    pub(super) fn set(&mut self, mark: usize) {
        let node = self.cut(mark, true);
        self.push(node);
    }

    /// Makes a set of the parts that start at the marks, if there are several. Each ends where the
    /// next starts, and the last at `end`.
    pub(super) fn set_of_parts(&mut self, marks: &[usize], end: usize) {
        let [first, _, ..] = *marks else { return };
        let after = self.pending.split_off(end);
        let parts: Vec<_> = marks.iter().rev().map(|&mark| self.cut(mark, false)).collect();
        self.pending.extend(parts);
        self.set(first);
        self.pending.extend(after);
    }

    /// Whether the whole stays the same with each point replaced by its image.
    pub(super) fn is_invariant(&self, image: &[u32]) -> bool {
        let numbering = self.numbering.get_or_init(|| self.number());
        let (mut images, mut spelling) = (Vec::with_capacity(self.nodes.len()), Vec::new());
        for node in self.nodes() {
            spell(node, |point| image[point as usize], &images, &mut spelling);
            images.push(numbering.of_spelling.get(&spelling[..]).copied().unwrap_or(u32::MAX));
        }
        images.last() == numbering.of_node.last()
    }

    fn number(&self) -> Numbering {
        let (mut of_node, mut of_spelling) = (Vec::new(), HashMap::default());
        of_spelling.reserve(self.nodes.len());
        let mut spelling = Vec::new();
        for (node, index) in self.nodes().zip(0..) {
            spell(node, |point| point, &of_node, &mut spelling);
            of_node.push(*of_spelling.entry(spelling[..].into()).or_insert(index));
        }
        Numbering { of_node, of_spelling }
    }
}

/// Writes a node so that equal nodes are spelt alike.
fn spell(node: Node<'_>, point: impl Fn(u32) -> u32, numbers: &[u32], out: &mut Vec<Token>) {
    out.clear();
    out.extend(node.tokens.iter().map(|&token| match token {
        Token::Point(number) => Token::Point(point(number)),
        Token::Node(index) => Token::Node(numbers[index as usize]),
        other => other,
    }));
    if node.is_set {
        out.sort_unstable();
        out.push(Token::Form(*b"set ", 0));
    }
}

//! Formulas of LTL and PSL as they were written, with their abbreviations spelt out.

mod evaluate;
mod finite_automaton;
mod parse;
mod parse_sere;
mod scanner;

use crate::proposition::Proposition;

/// A formula of LTL or PSL.
#[derive(Clone, Debug)]
pub struct Formula {
    pub(crate) propositions: Vec<Proposition>,
    /// Operands come before their operators, here and in `seres`.
    nodes: Vec<Node>,
    seres: Vec<Sere>,
    pub(crate) root: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SereId(usize);

/// A range of counts. Without `max` it has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Counts {
    pub min: u32,
    pub max: Option<u32>,
}

impl Counts {
    pub const fn at_least(min: u32) -> Self {
        Self { min, max: None }
    }

    pub const fn exactly(count: u32) -> Self {
        Self { min: count, max: Some(count) }
    }

    /// What is left after one more.
    pub fn less_one(self) -> Self {
        Self { min: self.min.saturating_sub(1), max: self.max.map(|max| max.saturating_sub(1)) }
    }
}

/// An operator on infinite words. The others are negations of these.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    True,
    Proposition(u32),
    Not(NodeId),
    And(NodeId, NodeId),
    Xor(NodeId, NodeId),
    /// The operand holds after one of these numbers of steps: `X` and `F`.
    After(Counts, NodeId),
    Until(NodeId, NodeId),
    WeakUntil(NodeId, NodeId),
    /// `{r} <>-> f`
    Exists(SereId, NodeId),
    /// `{r}`
    Closure(SereId),
}

/// An operator of the semi-extended regular expressions, on finite words.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sere {
    EmptyWord,
    /// One letter in which a Boolean formula holds.
    Letter(NodeId),
    Union(SereId, SereId),
    Intersection(SereId, SereId),
    Concatenation(SereId, SereId),
    /// Concatenation with one letter of overlap.
    Fusion(SereId, SereId),
    Repeat(SereId, Counts),
    FusionRepeat(SereId, Counts),
    FirstMatch(SereId),
}

impl Formula {
    /// The propositions, in the order of their first occurrences and of their bits in a letter.
    pub fn propositions(&self) -> &[Proposition] {
        &self.propositions
    }

    /// The formula that holds where this one does not.
    pub fn negated(&self) -> Self {
        let mut negation = self.clone();
        negation.root = negation.not(self.root);
        negation
    }

    /// Whether it has `X`, a bounded operator or a regular expression. If not, its truth does not
    /// depend on how often a letter repeats.
    pub fn counts_steps(&self) -> bool {
        self.nodes.iter().any(|node| match node {
            Node::After(counts, _) => *counts != Counts::at_least(0),
            _ => matches!(node, Node::Exists(..) | Node::Closure(_)),
        })
    }

    pub(crate) fn node(&self, id: NodeId) -> Node {
        self.nodes[id.0]
    }

    pub(crate) fn sere(&self, id: SereId) -> Sere {
        self.seres[id.0]
    }

    /// The number of operators, which bounds their depth.
    pub(crate) fn size(&self) -> usize {
        self.nodes.len() + self.seres.len()
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    fn add_sere(&mut self, sere: Sere) -> SereId {
        self.seres.push(sere);
        SereId(self.seres.len() - 1)
    }

    fn not(&mut self, operand: NodeId) -> NodeId {
        match self.node(operand) {
            Node::Not(inner) => inner,
            _ => self.add(Node::Not(operand)),
        }
    }

    /// The negation of `operator` on the negations of `a` and `b`.
    fn dual(&mut self, operator: fn(NodeId, NodeId) -> Node, a: NodeId, b: NodeId) -> NodeId {
        let node = operator(self.not(a), self.not(b));
        let node = self.add(node);
        self.not(node)
    }
}

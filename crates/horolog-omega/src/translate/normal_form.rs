//! Pushes the negations of a parsed formula down to its propositions.

use hashbrown::HashMap;

use super::derivative::{Regex, RegexId};
use super::term::{Side, Term, TermId, Terms};
use crate::formula::{Formula, Node, NodeId, Sere, SereId};

struct Converter<'t, 'a> {
    terms: &'t mut Terms<'a>,
    formula: &'t Formula,
    done: HashMap<(NodeId, Side), TermId>,
    done_seres: HashMap<SereId, RegexId>,
}

impl Terms<'_> {
    pub fn normal_form(&mut self, formula: &Formula) -> TermId {
        let (done, done_seres) = (HashMap::with_capacity(formula.size()), HashMap::new());
        Converter { terms: self, formula, done, done_seres }.term(formula.root, Side::Any)
    }
}

impl Converter<'_, '_> {
    /// The term for `node`, or on the side of `All`, for its negation.
    fn term(&mut self, node: NodeId, side: Side) -> TermId {
        if let Some(&known) = self.done.get(&(node, side)) {
            return known;
        }
        let term = match self.formula.node(node) {
            Node::True => side.top(),
            Node::Proposition(index) => {
                let set = self.terms.bdds.variable(index);
                let set = if side == Side::Any { set } else { self.terms.bdds.not(set) };
                self.terms.intern(Term::Letters(set))
            }
            Node::Not(f) => self.term(f, side.dual()),
            Node::And(..) => {
                let (mut pending, mut operands) = (vec![node], Vec::new());
                while let Some(next) = pending.pop() {
                    match self.formula.node(next) {
                        Node::And(f, g) => pending.extend([g, f]),
                        _ => operands.push(self.term(next, side)),
                    }
                }
                self.terms.junction(side.dual(), &operands)
            }
            Node::Xor(f, g) => {
                let cases = [(Side::Any, side.dual()), (Side::All, side)].map(|(left, right)| {
                    let both = [self.term(f, left), self.term(g, right)];
                    self.terms.junction(Side::All, &both)
                });
                self.terms.junction(Side::Any, &cases)
            }
            Node::After(counts, f) => {
                let f = self.term(f, side);
                let window = match counts.max {
                    Some(max) => self.terms.within(side, max - counts.min, f),
                    None => self.terms.eventually(side, f),
                };
                self.terms.next(counts.min, window)
            }
            Node::Until(f, g) => {
                let (f, g) = (self.term(f, side), self.term(g, side));
                self.terms.until(side, f, g)
            }
            Node::WeakUntil(f, g) => {
                let (f, g) = (self.term(f, side), self.term(g, side));
                self.terms.unless(side, f, g)
            }
            Node::Exists(r, f) => match (self.regex(r), self.term(f, side)) {
                (_, f) if f == side.bottom() => f,
                (r, f) => self.terms.intern(Term::Suffix(side, r, f)),
            },
            Node::Closure(r) => {
                let r = self.regex(r);
                self.terms.intern(Term::Closure(side, r))
            }
        };
        self.done.insert((node, side), term);
        term
    }

    fn regex(&mut self, sere: SereId) -> RegexId {
        if let Some(&known) = self.done_seres.get(&sere) {
            return known;
        }
        let regex = match self.formula.sere(sere) {
            Sere::EmptyWord => Regex::EmptyWord,
            Sere::Letter(condition) => {
                let condition = self.term(condition, Side::Any);
                let Term::Letters(set) = self.terms.get(condition) else {
                    unreachable!("the parser lets only Boolean formulas into braces")
                };
                Regex::Letter(set)
            }
            Sere::Union(r, s) => Regex::Union([self.regex(r), self.regex(s)].into()),
            Sere::Intersection(r, s) => Regex::Intersection(self.regex(r), self.regex(s)),
            Sere::Concatenation(mut r, s) => {
                // Nested to the right, a long sequence has its own tails for derivatives.
                let mut tail = self.regex(s);
                while let Sere::Concatenation(head, last) = self.formula.sere(r) {
                    let last = self.regex(last);
                    (r, tail) = (head, self.terms.regexes.make(Regex::Concatenation(last, tail)));
                }
                Regex::Concatenation(self.regex(r), tail)
            }
            Sere::Fusion(r, s) => Regex::Fusion(self.regex(r), self.regex(s)),
            Sere::Repeat(r, counts) => Regex::Repeat(self.regex(r), counts),
            Sere::FusionRepeat(r, counts) => Regex::FusionRepeat(self.regex(r), counts),
            Sere::FirstMatch(r) => Regex::FirstMatch(self.regex(r)),
        };
        let regex = self.terms.regexes.make(regex);
        self.done_seres.insert(sere, regex);
        regex
    }
}

//! Evaluates a formula on a lasso straight from the definitions, with nothing of the translator.

use std::collections::{BTreeSet, HashSet};

use super::finite_automaton::Dfa;
use super::{Counts, Formula, Node, NodeId, Sere, SereId};
use crate::graph::Numbering;
use crate::lasso::Lasso;
use crate::proposition::holds;

/// The most propositions inside braces whose valuations are all tried.
const MAX_ENUMERATED: usize = 16;

/// The meaning of all regular expressions of a formula.
struct Expressions {
    /// For each position of the word, its letter in the alphabet of the automata.
    letters: Vec<usize>,
    automata: Vec<Dfa>,
}

impl Formula {
    /// Whether [`holds_on`](Self::holds_on) takes this formula. A weak closure asks about other
    /// words than the given one, at a cost that doubles with each proposition inside braces.
    pub fn can_be_evaluated(&self) -> bool {
        !self.has_closure() || self.inside_braces().1.len() <= MAX_ENUMERATED
    }

    /// Whether the formula holds on the word that reads `prefix` and then `cycle` for ever.
    ///
    /// # Panics
    /// If `cycle` is empty, or unless the formula [can be evaluated](Self::can_be_evaluated).
    pub fn holds_on<L: AsRef<[u64]>>(&self, prefix: &[L], cycle: &[L]) -> bool {
        assert!(self.can_be_evaluated(), "too many propositions stand inside braces");
        let word = Lasso::new(prefix, cycle);
        let length = word.letters.len();
        let expressions = self.expressions(&word);
        let mut truth: Vec<Vec<bool>> = Vec::with_capacity(self.nodes.len());
        for &node in &self.nodes {
            let at = |operand: NodeId, position: usize| truth[operand.0][position];
            let waits = match node {
                Node::After(_, f) => word.waits(|then| at(f, then)),
                Node::Until(f, g) | Node::WeakUntil(f, g) => {
                    word.waits(|then| at(g, then) || !at(f, then))
                }
                _ => Vec::new(),
            };
            let value = |now: usize| match node {
                Node::True => true,
                Node::Proposition(index) => holds(word.letters[now], index),
                Node::Not(f) => !at(f, now),
                Node::And(f, g) => at(f, now) && at(g, now),
                Node::Xor(f, g) => at(f, now) != at(g, now),
                Node::After(Counts { min, max }, _) => waits[word.after(now, min as usize)]
                    .is_some_and(|wait| max.is_none_or(|max| wait <= (max - min) as usize)),
                Node::Until(_, g) | Node::WeakUntil(_, g) => match waits[now] {
                    Some(wait) => at(g, word.after(now, wait)),
                    None => matches!(node, Node::WeakUntil(..)),
                },
                Node::Exists(r, f) => {
                    expressions.run(r, &word, now).0.into_iter().any(|end| at(f, end))
                }
                Node::Closure(r) => {
                    let (ends, dies) = expressions.run(r, &word, now);
                    !ends.is_empty() || !dies
                }
            };
            truth.push((0..length).map(value).collect());
        }
        truth[self.root.0][0]
    }

    fn has_closure(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Closure(_)))
    }

    /// The Boolean nodes inside braces, operators first, and their propositions.
    fn inside_braces(&self) -> (Vec<usize>, BTreeSet<u32>) {
        let mut inside = BTreeSet::new();
        for sere in &self.seres {
            if let Sere::Letter(condition) = sere {
                inside.insert(condition.0);
            }
        }
        let (mut conditions, mut propositions) = (Vec::new(), BTreeSet::new());
        while let Some(index) = inside.pop_last() {
            conditions.push(index);
            match self.nodes[index] {
                Node::Proposition(proposition) => propositions.extend([proposition]),
                Node::Not(f) => inside.extend([f.0]),
                Node::And(f, g) | Node::Xor(f, g) => inside.extend([f.0, g.0]),
                _ => {}
            }
        }
        (conditions, propositions)
    }

    /// The alphabet has the word's valuations of the propositions inside braces, and for a weak
    /// closure all the others too.
    fn expressions(&self, word: &Lasso) -> Expressions {
        let ((conditions, propositions), mut valuations) = (self.inside_braces(), Numbering::new());
        let project = |letter| propositions.iter().map(|&index| holds(letter, index)).collect();
        let letters = word.letters.iter().map(|&one| valuations.number(project(one))).collect();
        if self.has_closure() {
            for bits in 0..1_usize << propositions.len() {
                valuations.number((0..propositions.len()).map(|at| bits >> at & 1 == 1).collect());
            }
        }
        let valuations: Vec<Vec<bool>> = valuations.values;
        let alphabet = valuations.len();
        let mut tables: Vec<Vec<bool>> = vec![Vec::new(); self.nodes.len()];
        for &index in conditions.iter().rev() {
            let value = |letter: usize| match self.nodes[index] {
                Node::Proposition(it) => valuations[letter][propositions.range(..it).count()],
                Node::Not(f) => !tables[f.0][letter],
                Node::And(f, g) => tables[f.0][letter] && tables[g.0][letter],
                Node::Xor(f, g) => tables[f.0][letter] != tables[g.0][letter],
                _ => true,
            };
            tables[index] = (0..alphabet).map(value).collect();
        }

        let mut automata: Vec<Dfa> = Vec::new();
        for &sere in &self.seres {
            let of = |operand: SereId| &automata[operand.0];
            automata.push(match sere {
                Sere::EmptyWord => Dfa::empty_word(alphabet),
                Sere::Letter(f) => Dfa::one_letter(alphabet, |letter| tables[f.0][letter]),
                Sere::Union(r, s) => of(r).product(of(s), |a, b| a || b),
                Sere::Intersection(r, s) => of(r).product(of(s), |a, b| a && b),
                Sere::Concatenation(r, s) => of(r).then(of(s), false, false),
                Sere::Fusion(r, s) => of(r).then(of(s), true, false),
                Sere::Repeat(r, counts) => of(r).repeat(counts, false),
                Sere::FusionRepeat(r, counts) => of(r).repeat(counts, true),
                Sere::FirstMatch(r) => of(r).first_match(),
            });
        }
        Expressions { letters, automata }
    }
}

impl Expressions {
    /// The positions of the last letters of the matches from `position` on, and whether there
    /// comes a prefix that no match extends.
    fn run(&self, sere: SereId, word: &Lasso, mut position: usize) -> (Vec<usize>, bool) {
        let automaton = &self.automata[sere.0];
        let (mut state, mut ends, mut seen) = (0, Vec::new(), HashSet::new());
        while !automaton.is_dead(state) && seen.insert((state, position)) {
            state = automaton.next[state][self.letters[position]];
            if automaton.accepting[state] {
                ends.push(position);
            }
            position = word.after(position, 1);
        }
        (ends, automaton.is_dead(state))
    }
}

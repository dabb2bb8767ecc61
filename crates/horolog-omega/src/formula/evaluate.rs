//! Evaluates a formula on a lasso straight from the definitions, with nothing of the translator.

use std::collections::{BTreeSet, HashSet};

use super::finite_automaton::Dfa;
use super::{Formula, Node, NodeId, Sere, SereId};
use crate::lasso::Lasso;
use crate::proposition::holds;

/// The meaning of all regular expressions of a formula.
struct Expressions {
    /// For each position of the word, its letter in the alphabet of the automata.
    letters: Vec<usize>,
    automata: Vec<Dfa>,
}

impl Formula {
    /// Whether the formula holds on the word that reads `prefix` and then `cycle` for ever.
    ///
    /// This is a reference, not built for speed: regular expressions cost time exponential in the
    /// number of propositions inside braces.
    ///
    /// # Panics
    /// If `cycle` is empty.
    pub fn holds_on<L: AsRef<[u64]>>(&self, prefix: &[L], cycle: &[L]) -> bool {
        let word = Lasso::new(prefix, cycle);
        let length = word.letters.len();
        let expressions = self.expressions(&word);
        let mut truth: Vec<Vec<bool>> = Vec::with_capacity(self.nodes.len());
        for &node in &self.nodes {
            let at = |operand: NodeId, position: usize| truth[operand.0][position];
            // Within `length` steps from anywhere, all that ever comes has come.
            let future = |from: usize| (0..length).map(|steps| word.after(from, steps)).collect();
            let value = |now: usize| match node {
                Node::True => true,
                Node::Proposition(index) => holds(word.letters[now], index),
                Node::Not(f) => !at(f, now),
                Node::And(f, g) => at(f, now) && at(g, now),
                Node::Xor(f, g) => at(f, now) != at(g, now),
                Node::After(counts, f) => {
                    let last = counts.max.unwrap_or(counts.min + length as u32);
                    (counts.min..=last).any(|steps| at(f, word.after(now, steps as usize)))
                }
                Node::Until(f, g) | Node::WeakUntil(f, g) => {
                    let future: Vec<usize> = future(now);
                    let decisive = future.into_iter().find(|&then| at(g, then) || !at(f, then));
                    decisive.map_or(matches!(node, Node::WeakUntil(..)), |then| at(g, then))
                }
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

    /// The alphabet has all valuations of the propositions inside braces, since a weak closure
    /// asks about words other than the given one.
    fn expressions(&self, word: &Lasso) -> Expressions {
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
        let bit = |proposition: u32| 1usize << propositions.range(..proposition).count();
        let alphabet = 1 << propositions.len();
        let mut tables: Vec<Vec<bool>> = vec![Vec::new(); self.nodes.len()];
        for &index in conditions.iter().rev() {
            let value = |letter: usize| match self.nodes[index] {
                Node::Proposition(proposition) => letter & bit(proposition) != 0,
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
        let project = |letter: &&[u64]| {
            propositions
                .iter()
                .filter(|&&index| holds(letter, index))
                .map(|&index| bit(index))
                .sum()
        };
        Expressions { letters: word.letters.iter().map(project).collect(), automata }
    }
}

impl Expressions {
    /// The positions of the last letters of the matches from `position` on, and whether there
    /// comes a prefix that no match extends.
    fn run(&self, sere: SereId, word: &Lasso, mut position: usize) -> (Vec<usize>, bool) {
        let automaton = &self.automata[sere.0];
        let (mut state, mut ends, mut seen) = (0, Vec::new(), HashSet::new());
        while seen.insert((state, position)) {
            state = automaton.next[state][self.letters[position]];
            if automaton.accepting[state] {
                ends.push(position);
            }
            position = word.after(position, 1);
        }
        (ends, automaton.is_dead(state))
    }
}

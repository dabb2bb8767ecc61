//! Minimal deterministic automata on finite words over an explicit alphabet, by the textbook
//! constructions. They give the evaluator the meaning of regular expressions.

use std::collections::BTreeSet;
use std::hash::Hash;

use super::Counts;
use crate::graph::Numbering;

/// State 0 is initial, and every state has a successor for each letter.
#[derive(Clone)]
pub(super) struct Dfa {
    pub next: Vec<Vec<usize>>,
    pub accepting: Vec<bool>,
}

impl Dfa {
    fn explore<S: Clone + Eq + Hash>(
        letters: usize,
        start: S,
        step: impl Fn(&S, usize) -> S,
        accepts: impl Fn(&S) -> bool,
    ) -> Self {
        let mut states = Numbering::new();
        states.number(start);
        let mut next: Vec<Vec<usize>> = Vec::new();
        while let Some(state) = states.values.get(next.len()).cloned() {
            next.push((0..letters).map(|letter| states.number(step(&state, letter))).collect());
        }
        Self { next, accepting: states.values.iter().map(accepts).collect() }.minimal()
    }

    /// Moore's refinement.
    fn minimal(self) -> Self {
        let mut class = vec![0; self.next.len()];
        loop {
            let mut rows = Numbering::new();
            let row = |(next, &accepting): (&Vec<usize>, _)| {
                rows.number((next.iter().map(|&to| class[to]).collect::<Vec<_>>(), accepting))
            };
            let finer: Vec<usize> = self.next.iter().zip(&self.accepting).map(row).collect();
            if finer == class {
                let (next, accepting) = rows.values.into_iter().unzip();
                return Self { next, accepting };
            }
            class = finer;
        }
    }

    fn letters(&self) -> usize {
        self.next[0].len()
    }

    pub fn empty_word(letters: usize) -> Self {
        Self::explore(letters, true, |_, _| false, |&fresh| fresh)
    }

    pub fn one_letter(letters: usize, allowed: impl Fn(usize) -> bool) -> Self {
        let step = |&read: &u8, letter| if read == 0 && allowed(letter) { 1 } else { 2 };
        Self::explore(letters, 0, step, |&read| read == 1)
    }

    pub fn product(&self, other: &Self, accepts: fn(bool, bool) -> bool) -> Self {
        let step =
            |&(a, b): &(usize, usize), letter: usize| (self.next[a][letter], other.next[b][letter]);
        Self::explore(self.letters(), (0, 0), step, |&(a, b)| {
            accepts(self.accepting[a], other.accepting[b])
        })
    }

    /// A word of `self`, and then one of `other`, or with `many` any positive number of them. If
    /// they are `fused`, each starts on the last letter of the one before.
    pub fn then(&self, other: &Self, fused: bool, many: bool) -> Self {
        type State = (usize, BTreeSet<usize>);
        let ends = |running: &BTreeSet<usize>| running.iter().any(|&b| other.accepting[b]);
        let step = |(a, running): &State, letter: usize| {
            let a = self.next[*a][letter];
            let mut running = running.iter().map(|&b| other.next[b][letter]).collect();
            if self.accepting[a] || many && ends(&running) {
                running.insert(if fused { other.next[0][letter] } else { 0 });
            }
            (a, running)
        };
        let running = BTreeSet::from_iter((self.accepting[0] && !fused).then_some(0));
        Self::explore(self.letters(), (0, running), step, |(_, running)| ends(running))
    }

    pub fn repeat(&self, counts: Counts, fused: bool) -> Self {
        let letters = self.letters();
        let mut power =
            if fused { Self::one_letter(letters, |_| true) } else { Self::empty_word(letters) };
        for _ in 0..counts.min {
            power = power.then(self, fused, false);
        }
        let mut all = power.clone();
        for _ in 0..counts.max.map_or(1, |max| max - counts.min) {
            power = power.then(self, fused, counts.max.is_none());
            all = all.product(&power, |a, b| a || b);
        }
        all
    }

    pub fn first_match(&self) -> Self {
        let step = |state: &Option<usize>, letter: usize| {
            state.filter(|&state| !self.accepting[state]).map(|state| self.next[state][letter])
        };
        Self::explore(self.letters(), Some(0), step, |state| {
            state.is_some_and(|s| self.accepting[s])
        })
    }

    /// Whether no word is accepted from `state`. A minimal automaton has one such state at most.
    pub fn is_dead(&self, state: usize) -> bool {
        !self.accepting[state] && self.next[state].iter().all(|&to| to == state)
    }
}

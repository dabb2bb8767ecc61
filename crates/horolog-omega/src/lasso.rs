//! Ultimately periodic words, and whether an automaton accepts one.

use crate::automaton::{Automaton, StateId};
use crate::cycles::{Step, find_cycle};
use crate::error::Result;
use crate::graph::Numbering;
use crate::resources::{Stop, Watch};

/// A prefix, and then a cycle for ever.
pub(crate) struct Lasso<'a> {
    pub letters: Vec<&'a [u64]>,
    cycle_start: usize,
}

impl<'a> Lasso<'a> {
    pub fn new<L: AsRef<[u64]>>(prefix: &'a [L], cycle: &'a [L]) -> Self {
        assert!(!cycle.is_empty(), "an infinite word needs a cycle");
        let letters = prefix.iter().chain(cycle).map(L::as_ref).collect();
        Self { letters, cycle_start: prefix.len() }
    }

    /// The position that is `steps` after `position`.
    pub fn after(&self, position: usize, steps: usize) -> usize {
        match (position + steps).checked_sub(self.cycle_start) {
            Some(inside) => self.cycle_start + inside % (self.letters.len() - self.cycle_start),
            None => position + steps,
        }
    }

    /// For each position, the steps from it to the first one that is `wanted`, if one comes.
    pub fn waits(&self, wanted: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut waits = vec![None; self.letters.len()];
        // A first pass over the cycle settles its start, which its end leads back to.
        for now in (0..waits.len()).chain(self.cycle_start..waits.len()).rev() {
            let later = waits[self.after(now, 1)].map(|wait| wait + 1);
            waits[now] = if wanted(now) { Some(0) } else { later };
        }
        waits
    }
}

impl Automaton {
    /// Whether the word that reads `prefix` and then `cycle` for ever is accepted.
    ///
    /// # Panics
    /// If `cycle` is empty.
    pub fn accepts<L: AsRef<[u64]>>(&self, prefix: &[L], cycle: &[L]) -> bool {
        self.accepts_from(self.initial(), prefix, cycle, &|| false).expect("nothing stops it")
    }

    /// The same for runs that start in one of `states`. It fails only if it is stopped.
    pub fn accepts_from<L: AsRef<[u64]>>(
        &self,
        states: &[StateId],
        prefix: &[L],
        cycle: &[L],
        stop: Stop,
    ) -> Result<bool> {
        let watch = Watch::new(stop);
        let word = Lasso::new(prefix, cycle);
        let mut pairs = Numbering::new();
        for &state in states {
            pairs.number((state, 0));
        }
        let (mut steps, mut source) = (Vec::new(), 0);
        while let Some(&(state, position)) = pairs.values.get(source) {
            watch.check()?;
            for edge in self.edges(state).iter().filter(|e| e.label.holds(word.letters[position])) {
                let target = pairs.number((edge.target, word.after(position, 1)));
                steps.push(Step { source, target, colours: edge.colours });
            }
            source += 1;
        }
        let cycle = find_cycle(steps.into_iter(), self.acceptance(), &watch)?;
        watch.check()?;
        Ok(cycle.is_some())
    }
}

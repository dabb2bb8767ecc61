//! Giving up on a reduction that does not pay, without changing the successors of any state.
//!
//! Replays and the searches for cycles expand a state more than once. So the states that the
//! reduction was tried on are remembered, and stay reduced when it is given up for all others.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

/// The states after which the reduction is judged for good.
const STATES: usize = 2_048;
/// Until then, it has to save this fraction of what it must in the end.
const EARLY_SHARE: usize = 4;
/// The words of the table of those states. A state that shares a bit with one stays reduced too.
const WORDS: usize = 4_096;

#[derive(Default)]
struct Tally {
    tried: Vec<u64>,
    states: usize,
    steps: usize,
    pruned: usize,
}

enum Verdict {
    Pays,
    OnlyFor(Vec<u64>),
}

pub(crate) struct Trial {
    /// The bits of a key that are the model's. The state of an automaton must make no difference.
    own: Vec<u64>,
    /// The percentage of steps that has to be left out.
    least_saving: usize,
    /// The states before it may be given up.
    patience: usize,
    tally: Mutex<Tally>,
    /// It is set only while the tally is locked.
    verdict: OnceLock<Verdict>,
    has_pruned: AtomicBool,
}

impl Trial {
    pub fn new(own: Vec<u64>, least_saving: usize, patience: usize) -> Self {
        let tally = Mutex::new(Tally { tried: vec![0; WORDS], ..Tally::default() });
        Self {
            own,
            least_saving,
            patience,
            tally,
            verdict: OnceLock::new(),
            has_pruned: false.into(),
        }
    }

    #[inline]
    fn slot(&self, key: &[u64]) -> (usize, u64) {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        key.iter().zip(&self.own).for_each(|(word, own)| hasher.write_u64(word & own));
        let hash = hasher.finish();
        ((hash / 64) as usize % WORDS, 1 << (hash % 64))
    }

    /// Whether to reduce a state. The answer for a key never changes.
    #[inline]
    pub fn admits(&self, key: &[u64]) -> bool {
        match self.verdict.get() {
            Some(Verdict::Pays) => true,
            Some(Verdict::OnlyFor(tried)) => {
                let (word, bit) = self.slot(key);
                tried[word] & bit != 0
            }
            None => self.enrols(key) || self.admits(key),
        }
    }

    /// Remembers a key, unless it is too late.
    #[cold]
    fn enrols(&self, key: &[u64]) -> bool {
        let mut tally = self.tally.lock().expect("no panic while locked");
        let (is_open, (word, bit)) = (self.verdict.get().is_none(), self.slot(key));
        if is_open {
            tally.tried[word] |= bit;
        }
        is_open
    }

    /// Notes that so many of an admitted state's steps are kept.
    #[inline]
    pub fn count(&self, steps: usize, kept: usize) {
        if kept < steps && !self.has_pruned() {
            self.has_pruned.store(true, Relaxed);
        }
        if self.verdict.get().is_some() {
            return;
        }
        let mut tally = self.tally.lock().expect("no panic while locked");
        tally.states += 1;
        tally.steps += steps;
        tally.pruned += steps - kept;
        let is_over = tally.states >= STATES;
        let saving = 100 * tally.pruned * if is_over { 1 } else { EARLY_SHARE };
        if tally.states >= self.patience.min(STATES) && saving < self.least_saving * tally.steps {
            self.verdict.get_or_init(|| Verdict::OnlyFor(std::mem::take(&mut tally.tried)));
        } else if is_over {
            self.verdict.get_or_init(|| Verdict::Pays);
        }
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        matches!(self.verdict.get(), Some(Verdict::OnlyFor(_)))
    }

    pub fn has_pruned(&self) -> bool {
        self.has_pruned.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::{STATES, Trial};

    /// Tries a reduction that keeps so many of 10 steps on many keys, and gives its answers.
    fn answers(trial: &Trial, kept: usize, extra: u64) -> Vec<bool> {
        let admits = |key| trial.admits(&[key | extra]).then(|| trial.count(10, kept)).is_some();
        (0..10 * STATES as u64).map(admits).collect()
    }

    #[test]
    fn a_reduction_that_pays_stays() {
        assert!(
            answers(&Trial::new(vec![u64::MAX], 50, 100), 5, 0).iter().all(|&admitted| admitted)
        );
    }

    #[test]
    fn one_that_does_not_is_given_up_for_new_states_only() {
        let trial = Trial::new(vec![u64::MAX >> 1], 50, 100);
        let first = answers(&trial, 6, 0);
        let admitted = first.iter().filter(|&&admitted| admitted).count();
        assert!((STATES..STATES + STATES / 5).contains(&admitted));
        assert_eq!(answers(&trial, 0, 1 << 63), first);
    }
}

//! An automaton under construction, whose labels live in a shared store.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::acceptance::{Acceptance, Colours};
use crate::bdd::{Bdd, Bdds};
use crate::cycles::Components;
use crate::error::Result;
use crate::simulation::Game;

/// An edge. Its label is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arc {
    pub label: Bdd,
    pub target: usize,
    pub colours: Colours,
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub initial: Vec<usize>,
    pub arcs: Vec<Vec<Arc>>,
    pub acceptance: Acceptance,
}

impl Graph {
    pub fn components(&self) -> Components {
        Components::of(self.arcs.len(), |state| self.arcs[state].iter().map(|arc| arc.target))
    }

    pub fn arc_count(&self) -> usize {
        self.arcs.iter().map(Vec::len).sum()
    }

    /// Applies all reductions until none has an effect.
    pub fn simplified(mut self, bdds: &mut Bdds) -> Result<Self> {
        const MAX_ROUNDS: usize = 8;
        self.prune(bdds)?;
        for _ in 0..MAX_ROUNDS {
            let mut changed = false;
            for game in [Game::Direct, Game::AcrossComponents] {
                if self.reduce(game, bdds)? {
                    self.prune(bdds)?;
                    changed = true;
                }
            }
            if !(self.drop_implied_colours(&bdds.watch)? || changed) {
                break;
            }
        }
        Ok(self)
    }
}

/// Numbers values in the order in which they first come up.
pub(crate) struct Numbering<T> {
    pub values: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn new() -> Self {
        Self { values: Vec::new(), numbers: HashMap::new() }
    }

    pub fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

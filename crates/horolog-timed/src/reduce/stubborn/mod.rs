//! Stubborn sets where time cannot pass (Bønneland, Jensen, Larsen, Muñiz and Srba, "Start pruning
//! when time gets urgent", 2018).
//!
//! In such a state, only a set of steps is taken such that time stands still until one of them is,
//! and such that each of them that can follow other steps can also come before those, with the
//! same result.
//!
//! # What is preserved
//!
//! For [`Purpose::States`]: whether each goal is reachable, with its clock constraints and with
//! `deadlock`; the values of each term; and whether a run-time error is reachable. A run to any of
//! these either has a step of the set, which is moved to the front and leaves a shorter run. Or it
//! has none. Then either the steps outside the set can neither change a goal nor fail, and there
//! is no such run; or the set has a *key*, a step that is possible in the whole zone and changes no
//! goal, and the same run follows the key. Keys cannot follow each other for ever. The argument is
//! about single valuations and the lengths of their runs, which simulation keeps, so it holds with
//! subsumption and in any order of search.
//!
//! For [`Purpose::Runs`]: the runs up to repetitions of a letter, with their delays and their
//! endings. All steps of the set leave the letter alone and cannot follow each other for ever, and
//! one is a key. The set depends on the discrete state alone. So the reduced model is a timed
//! automaton, in which a larger zone still has every step of a smaller one, as the searches for
//! cycles assume.
//!
//! Models with priorities or stopwatches are not reduced. In a net, the limit on the tokens of a
//! place is no error of the model, and may go unnoticed.

mod census;
mod choice;
mod dependence;
mod net;
mod progress;
mod trial;

use horolog_model::{Predicate, Term};

pub(crate) use self::choice::Scene;
use self::dependence::Dependence;
use self::net::NetSets;
use self::trial::Trial;
use super::Usage;
use crate::system::System;

type ProcessSet = super::process_set::ProcessSet<4>;

/// Why a search does without them once they have been given up.
pub(crate) const IN_VAIN: &str = "they left out too few steps in a trial";

/// States that a reachability search looks for.
#[derive(Clone)]
pub(crate) struct Aim {
    pub predicate: Predicate,
    /// The truth value that the predicate has in them.
    pub wanted: bool,
    /// What is collected there.
    pub term: Option<Term>,
}

/// What a search is after.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'p> {
    States(&'p [&'p Aim]),
    /// Runs, told apart by these predicates, but not by how often a letter repeats.
    Runs(&'p [&'p Predicate]),
}

pub(crate) enum Sets {
    OfProcesses(Dependence),
    OfTransitions(NetSets),
}

/// The stubborn sets of one search.
pub(crate) struct Stubborn {
    pub sets: Sets,
    pub trial: Trial,
}

impl Stubborn {
    /// The system's layout has no cells of the search's own yet.
    pub fn new(system: &System<'_>, purpose: Purpose<'_>) -> Result<Self, &'static str> {
        let program = system.program;
        // A net's steps are so cheap that choosing among them has to save more.
        let (sets, least_saving) = match (program.network.rules.untimed, &system.firing) {
            (false, _) => (Sets::OfProcesses(Dependence::new(program, purpose)?), 20),
            (true, Some(_)) => (Sets::OfTransitions(NetSets::new(program, purpose)?), 50),
            (true, None) => return Err("the places hold too many tokens"),
        };
        // Each process may have to take some steps before they all act at one instant.
        let patience =
            if program.network.rules.untimed { 256 } else { 128.max(8 * program.locations.len()) };
        Ok(Self { sets, trial: Trial::new(system.layout.taken_bits(), least_saving, patience) })
    }

    /// What the search has made of them.
    pub fn usage(&self) -> Usage {
        match self.trial.has_pruned() {
            true => Usage::Used,
            false if self.trial.is_lost() => Usage::Unused(IN_VAIN),
            false => Usage::Unused("no state without delays had a step that could wait"),
        }
    }
}

impl System<'_> {
    /// Whether it has stubborn sets that have turned out not to pay.
    #[inline]
    pub fn is_pruned_in_vain(&self) -> bool {
        self.stubborn.as_ref().is_some_and(|stubborn| stubborn.trial.is_lost())
    }
}

/// Whether a predicate has `deadlock` under an even and under an odd number of negations.
fn deadlock_signs(predicate: &Predicate) -> (bool, bool) {
    match predicate {
        Predicate::Deadlock(_) => (true, false),
        Predicate::Not(inner) => {
            let (even, odd) = deadlock_signs(inner);
            (odd, even)
        }
        Predicate::And(parts) | Predicate::Or(parts) => (parts.iter().map(deadlock_signs))
            .fold((false, false), |all, one| (all.0 | one.0, all.1 | one.1)),
        Predicate::Holds(_) | Predicate::Clock(_) => (false, false),
    }
}

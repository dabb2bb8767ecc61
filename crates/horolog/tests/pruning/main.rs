//! Stubborn sets, slicing and dead variables: the answers with them against those without.
//!
//! `HOROLOG_SEEDS` sets the number of models of each test, and `HOROLOG_FIRST_SEED` the first.

mod automata;
mod compare;
mod examples;
mod nets;
mod queries;

use horolog::Reduction::{DeadVariables, Slicing, StubbornSets};

use compare::campaign;
use queries::Family;

#[test]
fn reachability_in_automata() {
    let shares = [(StubbornSets, 20), (Slicing, 20), (DeadVariables, 20)];
    campaign(automata::generate, Family::Reachability, 250, &shares);
}

#[test]
fn deadlocks_in_automata() {
    let shares = [(StubbornSets, 10), (Slicing, 10), (DeadVariables, 20)];
    campaign(automata::generate, Family::Deadlock, 200, &shares);
}

#[test]
fn values_in_automata() {
    let shares = [(StubbornSets, 20), (Slicing, 20), (DeadVariables, 20)];
    campaign(automata::generate, Family::Values, 100, &shares);
}

#[test]
fn maximal_runs_of_automata() {
    let shares = [(StubbornSets, 3), (Slicing, 10), (DeadVariables, 20)];
    campaign(automata::generate, Family::MaximalRuns, 200, &shares);
}

#[test]
fn formulas_on_automata() {
    let shares = [(StubbornSets, 3), (Slicing, 10), (DeadVariables, 20)];
    campaign(automata::generate, Family::Formulas, 200, &shares);
}

#[test]
fn states_of_nets() {
    for family in [Family::Reachability, Family::Deadlock, Family::Values] {
        campaign(nets::generate, family, 300, &[(StubbornSets, 30)]);
    }
}

#[test]
fn runs_of_nets() {
    for family in [Family::MaximalRuns, Family::Formulas] {
        campaign(nets::generate, family, 300, &[(StubbornSets, 10)]);
    }
}

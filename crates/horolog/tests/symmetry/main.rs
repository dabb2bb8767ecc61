//! Symmetry changes no answer, and is found where it should be.
//!
//! `HOROLOG_SEEDS` sets the number of networks of each test, and `HOROLOG_FIRST_SEED` the first.

mod campaign;
mod detection;
mod generate;

use generate::Size;

const LARGE: Size = Size { most_processes: 4, diagonals: true };
const MEDIUM: Size = Size { most_processes: 3, diagonals: true };
const SMALL: Size = Size { most_processes: 3, diagonals: false };

#[test]
fn reachability() {
    campaign::run(&["E<> p && q", "A[] p || q", "A[] true"], LARGE, 150);
}

#[test]
fn deadlocks() {
    campaign::run(&["A[] not deadlock", "E<> deadlock && p", "E<> p && !deadlock"], MEDIUM, 100);
}

#[test]
fn values() {
    campaign::run(&["sup{ p }: e", "inf{ p }: e", "bounds{ p }: e"], SMALL, 60);
}

#[test]
fn maximal_runs() {
    campaign::run(&["E[] p", "A<> p", "p --> q", "a --> b"], SMALL, 100);
}

#[test]
fn recurrence() {
    campaign::run(&["buchi a", "buchi a , b"], SMALL, 100);
}

#[test]
fn formulas() {
    let forms = ["ltl G(\" a \" -> F \" b \")", "ltl F G \" a \"", "ltl G(\" a \" -> X \" b \")"];
    campaign::run(&forms, SMALL, 100);
}

//! Verdicts, values and runs on random networks, against an explicit region graph.
//!
//! The oracle shares no code with the checker, which sees only the text of a network.
//! `HOROLOG_SEEDS` sets the number of networks of each test, and `HOROLOG_FIRST_SEED` the first.

mod campaign;
mod certificate;
mod compare;
mod conversion;
mod digraph;
mod evidence;
mod generate;
mod liveness;
mod local_time;
mod model;
mod print;
mod probe;
mod region;
mod regressions;
mod replay;
mod semantics;
mod shrink;
mod tools;
mod values;
mod witness;

use campaign::Campaign;
use generate::Family;

#[test]
fn exactly_the_reachable_states() {
    Campaign::new(&[], 150).run(&[("reached", 20), ("no witness", 10), ("error", 1)]);
}

#[test]
fn reachability_and_deadlocks() {
    Campaign::new(&[Family::Reachability], 150).run(&[
        ("reached", 20),
        ("no witness", 20),
        ("error", 1),
    ]);
}

#[test]
fn suprema_infima_and_bounds() {
    Campaign::new(&[Family::Values], 100).run(&[("bounded", 20), ("unbounded", 5), ("none", 5)]);
}

#[test]
fn maximal_runs() {
    let shares = [("no witness", 20), ("loop", 3), ("idle", 3), ("time-lock", 3)];
    Campaign::new(&[Family::MaximalRuns], 150).run(&shares);
}

#[test]
fn different_queries_in_one_call() {
    let families = &[Family::Values, Family::Reachability, Family::MaximalRuns];
    Campaign::new(families, 60).run(&[("reached", 3), ("no witness", 10), ("bounded", 10)]);
}

//! `buchi`, `ltl` and maximal runs, with and without Zeno runs, under every choice of algorithm.

use horolog::{Decompose, Divergence, Emptiness, Options, Zeno};

use crate::campaign::Campaign;
use crate::generate::Family;

fn run(families: &'static [Family], diverging: bool, shares: &[(&str, usize)]) {
    let options = if diverging { options::<true> } else { options::<false> };
    Campaign { diverging, options, ..Campaign::new(families, 60) }.run(shares);
}

fn options<const DIVERGING: bool>(seed: u64) -> Options {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut options = Options::default();
    options.zeno = Some(if DIVERGING { Zeno::Exclude } else { Zeno::Include });
    options.emptiness =
        [Emptiness::Auto, Emptiness::Couvreur, Emptiness::NestedDfs, Emptiness::Ufscc]
            [rng.usize(..4)];
    options.divergence =
        [Divergence::Auto, Divergence::Clock, Divergence::Guess, Divergence::Acceptance]
            [rng.usize(..4)];
    options.decompose = [Decompose::Auto, Decompose::On, Decompose::Off][rng.usize(..3)];
    options.no_subsumption = rng.u8(..5) == 0;
    options
}

#[test]
fn divergent_maximal_runs() {
    run(&[Family::MaximalRuns], true, &[("no witness", 20), ("loop", 3), ("idle", 3)]);
}

#[test]
fn divergent_buchi() {
    run(&[Family::Buchi], true, &[("no witness", 20), ("loop", 15)]);
}

#[test]
fn divergent_ltl() {
    run(&[Family::Ltl], true, &[("no witness", 20), ("loop", 5), ("idle", 5)]);
}

#[test]
fn liveness_with_zeno_runs() {
    run(
        &[Family::Buchi, Family::Ltl, Family::MaximalRuns],
        false,
        &[("no witness", 20), ("loop", 15), ("idle", 2)],
    );
}

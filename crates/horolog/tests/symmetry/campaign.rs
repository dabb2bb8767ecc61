//! Answers with reductions against answers without, on many random networks.

use std::num::NonZero;
use std::time::Duration;

use horolog::{
    Confirmation, Divergence, Emptiness, Model, Options, Outcome, Reduction, SearchOrder, Verdict,
    Zeno,
};

use crate::generate::{Generator, Size};

/// Only so that a search without end fails its test.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn uses_symmetry(outcome: &Outcome) -> bool {
    outcome.reductions.used().any(|one| one == Reduction::Symmetry)
}

fn options(seed: u64) -> Options {
    use {Divergence as D, Emptiness as E, SearchOrder as S};
    let (mut options, mut rng) = (Options::default(), fastrand::Rng::with_seed(!seed));
    options.time_limit = Some(PATIENCE);
    options.threads = NonZero::new([1, 1, 1, 3][rng.usize(..4)]);
    options.eager_threads = rng.bool();
    options.search = [S::Auto, S::BreadthFirst, S::DepthFirst][rng.usize(..3)];
    options.emptiness = [E::Auto, E::Auto, E::Couvreur, E::NestedDfs, E::Ufscc][rng.usize(..5)];
    options.divergence = [D::Auto, D::Auto, D::Clock, D::Guess, D::Acceptance][rng.usize(..5)];
    options.zeno = [None, None, Some(Zeno::Include), Some(Zeno::Exclude)][rng.usize(..4)];
    options
}

/// Where an error is reachable beside a witness, either may be reported.
fn agree(on: &Outcome, off: &Outcome) -> bool {
    let may_hide_error = |outcome: &Outcome| {
        let query = &outcome.query;
        let complete = ["E<>", "A[]", "sup", "inf", "bounds"].iter().any(|k| query.starts_with(k));
        let unbounded = matches!(&outcome.verdict, Verdict::Computed(all) if all[0] == "unbounded");
        outcome.run.is_some() || !complete || unbounded
    };
    match (&on.verdict, &off.verdict) {
        (Verdict::Error(_), Verdict::Error(_)) => on.run.is_some() == off.run.is_some(),
        (Verdict::Error(_), _) => may_hide_error(off) && on.run.is_some(),
        (_, Verdict::Error(_)) => may_hide_error(on) && off.run.is_some(),
        (_, Verdict::Unsupported(_)) => true,
        (a, b) => a == b && on.verdict.is_decided() && on.run.is_some() == off.run.is_some(),
    }
}

/// Compares queries of these forms, and demands that symmetry is used for a good share of them.
pub fn run(forms: &[&str], size: Size, seeds: u64) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse().expect("a number"));
    let first = number("HOROLOG_FIRST_SEED").unwrap_or(0);
    let (mut all, mut used, mut smaller, mut runs, mut confirmed) = (0, 0, 0, 0, 0);
    for seed in first..first + number("HOROLOG_SEEDS").unwrap_or(seeds) {
        let mut generator = Generator::new(seed, size);
        let text = generator.model();
        let model = Model::parse("random", &text, generator.format)
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        let queries: Vec<_> = (0..2).map(|_| generator.query(forms)).collect();
        let mut options = options(seed);
        println!("seed {seed}: {queries:?}\n{options:?}\n{text}");
        options.certify = seed % 2 == 1;
        let reduced = model.check(&queries, &options);
        (options.reductions, options.certify) = (false, false);
        for (on, off) in reduced.iter().zip(model.check(&queries, &options)) {
            assert!(agree(on, &off), "{}: {:?} against {:?}", on.query, on.verdict, off.verdict);
            // Had the checker disagreed, there would be an error without a run.
            confirmed += usize::from(
                uses_symmetry(on) && matches!(on.confirmation, Some(Confirmation::Confirmed(_))),
            );
            all += 1;
            used += usize::from(uses_symmetry(on));
            smaller += usize::from(uses_symmetry(on) && on.stats.stored < off.stats.stored);
            runs += usize::from(uses_symmetry(on) && on.run.is_some());
        }
    }
    println!("{all} queries, {used} with symmetry, {smaller} with fewer states, {runs} runs");
    assert!(8 * confirmed >= all, "{confirmed} of {all} are confirmed");
    assert!(3 * used >= all && 6 * smaller >= all, "{all} queries, {used}, {smaller}");
}

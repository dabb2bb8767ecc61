//! Checks random queries with and without reductions.

use std::collections::BTreeMap;
use std::num::NonZero;

use fastrand::Rng;
use horolog::{
    Emptiness, Ending, Format, Model, Options, Outcome, Reduction, Run, RunStep, SearchOrder,
    Snapshot, Usage, Verdict, Zeno,
};

use crate::queries::{Family, Sample, pick};

fn from_environment(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a number"))
}

fn options(rng: &mut Rng) -> Options {
    use Emptiness::{Auto, Couvreur, NestedDfs, Ufscc};
    let mut options = Options::default();
    options.search =
        *pick(rng, &[SearchOrder::Auto, SearchOrder::BreadthFirst, SearchOrder::DepthFirst]);
    options.emptiness = *pick(rng, &[Auto, Auto, Couvreur, NestedDfs, Ufscc]);
    options.zeno = *pick(rng, &[None, None, Some(Zeno::Include), Some(Zeno::Exclude)]);
    options.threads = NonZero::new(*pick(rng, &[1, 1, 1, 3]));
    options.eager_threads = true;
    options
}

pub fn unreduced(options: &Options) -> Options {
    let mut options = options.clone();
    (options.reductions, options.threads) = (false, NonZero::new(1));
    options
}

fn discrete(state: &Snapshot) -> BTreeMap<&str, &str> {
    state.locations.iter().chain(&state.variables).map(|one| (&*one.name, &*one.value)).collect()
}

/// The run's steps fit together, its loop closes, and the plain search reaches its last state.
pub fn assert_is_run(model: &Model, run: &Run, is_net: bool) {
    let (mut state, last) = (discrete(&run.initial), discrete(&run.last));
    for (index, step) in run.steps.iter().enumerate() {
        if matches!(run.ending, Ending::Loop { start, .. } if start == index) {
            assert_eq!(state, last, "the loop does not close");
        }
        let RunStep::Action { moves, changes, .. } = step else { continue };
        for one in moves {
            assert_eq!(state.insert(&one.process, &one.target), Some(&*one.source));
        }
        for change in changes {
            state.entry(&change.name).and_modify(|value| *value = &change.value);
        }
    }
    assert_eq!(state, last);
    let places = run.last.locations.iter().filter(|_| !is_net);
    let places = places.map(|at| format!("{}.{}", at.name, at.value));
    let values = run.last.variables.iter().map(|one| format!("{} == {}", one.name, one.value));
    let query = format!("E<> {}", places.chain(values).collect::<Vec<_>>().join(" && "));
    let verdict = &model.check([&query], &unreduced(&Options::default()))[0].verdict;
    assert!(matches!(verdict, Verdict::Satisfied | Verdict::Error(_)), "{query}: {verdict:?}");
}

/// Where both an error and a witness are reachable, either may be reported. Only a search of all
/// states vouches that there is no error.
fn agree(one: &Outcome, other: &Outcome, family: Family) -> bool {
    let may_miss = |outcome: &Outcome| match (&outcome.verdict, family) {
        (Verdict::Error(_), _) | (_, Family::MaximalRuns | Family::Formulas) => true,
        (Verdict::Computed(values), _) => values[0] == "unbounded",
        (Verdict::Unsupported(_), _) => true,
        _ => outcome.run.is_some(),
    };
    match (&one.verdict, &other.verdict) {
        (Verdict::Error(_), _) => one.run.is_some() && may_miss(other),
        (_, Verdict::Error(_)) => other.run.is_some() && may_miss(one),
        // Slicing may remove what kept `bounds` from an answer.
        (_, Verdict::Unsupported(_)) => one.query.starts_with("bounds"),
        (first, second) => first == second,
    }
}

/// Also demands that each of the reductions is used for at least so many percent of the queries.
pub fn campaign(
    generate: fn(&mut Rng) -> Sample,
    family: Family,
    seeds: u64,
    shares: &[(Reduction, usize)],
) {
    let first = from_environment("HOROLOG_FIRST_SEED").unwrap_or(0);
    let (mut reports, mut verdicts) = (Vec::new(), BTreeMap::<_, usize>::new());
    for seed in first..first + from_environment("HOROLOG_SEEDS").unwrap_or(seeds) {
        let rng = &mut Rng::with_seed(seed);
        let (sample, options) = (generate(rng), options(rng));
        let model = Model::parse("random", &sample.text, sample.format)
            .unwrap_or_else(|error| panic!("{error}\n{}", sample.text));
        let queries = [(); 3].map(|()| sample.query(rng, family));
        let plain = model.check(&queries, &unreduced(&options));
        let mut reduced = model.check(&queries[..2], &options);
        reduced.extend(model.check(&queries[2..], &options));
        reduced.extend(model.check(&queries[..1], &options));
        for (reduced, plain) in reduced.iter().zip(plain.iter().cycle()) {
            let (Outcome { query, verdict, .. }, text) = (reduced, &sample.text);
            let case =
                format!("seed {seed}, {query}: {verdict:?}, not {:?}\n{text}", plain.verdict);
            assert!(agree(reduced, plain, family), "{case}");
            assert_eq!(plain.reductions.used().count(), 0);
            if let Some(run) = &reduced.run {
                let check = || assert_is_run(&model, run, sample.format == Format::Pnml);
                assert!(
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_ok(),
                    "{case}"
                );
            }
            *verdicts.entry(reduced.run.is_some()).or_default() += 1;
            reports.push(reduced.reductions);
        }
    }
    println!("{family:?}, by whether a run was shown: {verdicts:?}");
    for &(reduction, least) in shares {
        let used = reports.iter().filter(|one| one.usage(reduction) == Some(Usage::Used)).count();
        println!("{reduction:?} in {used} of {}", reports.len());
        assert!(100 * used >= least * reports.len(), "{reduction:?} is seldom used");
    }
}

//! Compares the algorithms for liveness, and prints the tables of `docs/performance-liveness.md`.
//!
//!     liveness searches MODEL QUERY [MODEL QUERY]...
//!     liveness divergence MODEL QUERY [MODEL QUERY]...
//!     liveness decomposition THREADS FORMULAS NET...

mod models;

use std::error::Error;
use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use cpu_time::ProcessTime;
use horolog::{Decompose, Divergence, Emptiness, Format, Model, Options, Outcome, Verdict, Zeno};
use horolog_omega::Formula;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TIME_LIMIT: Duration = Duration::from_secs(10);

fn options(threads: NonZero<usize>, change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    (options.threads, options.time_limit) = (Some(threads), Some(TIME_LIMIT));
    change(&mut options);
    options
}

/// The outcome, and the processor time that it took.
fn measure(model: &Model, query: &str, options: &Options) -> (Outcome, Duration) {
    let start = ProcessTime::now();
    (model.check([query], options).remove(0), start.elapsed())
}

/// A model with its name.
type Named = (String, Model);

fn load(path: &str) -> Result<Named> {
    Ok((Path::new(path).file_stem().unwrap_or_default().display().to_string(), Model::load(path)?))
}

/// Pairs of a path and a query.
fn cases(arguments: &[String]) -> Result<Vec<(Named, &str)>> {
    arguments.as_chunks().0.iter().map(|[path, query]| Ok((load(path)?, query.as_str()))).collect()
}

/// Cases in which all accepting runs are Zeno.
fn zeno_cases() -> Result<Vec<(Named, &'static str)>> {
    let case = |(pumps, sensors, instant)| {
        let name =
            format!("{}-{pumps}-{sensors}", if instant { "zero-checks" } else { "deadlines" });
        let model = Model::parse(&name, &models::pumps(pumps, sensors, instant), Format::Tchecker)?;
        Ok(((name, model), "buchi waits"))
    };
    [(1, 12, false), (5, 4, false), (1, 8, true), (4, 4, true)].into_iter().map(case).collect()
}

fn header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// One row for each model and query, with the states visited and the time under each setting.
fn compare(cases: Vec<(Named, &str)>, settings: &[(&str, Options)]) {
    header(&["model"].into_iter().chain(settings.iter().map(|s| s.0)).collect::<Vec<_>>());
    for ((name, model), query) in cases {
        let mut verdicts = Vec::new();
        print!("| {name} |");
        for (_, options) in settings {
            let (outcome, time) = measure(&model, query, options);
            if let Verdict::Unknown(_) = outcome.verdict {
                print!(" over {} s |", TIME_LIMIT.as_secs());
            } else {
                print!(" {} in {} ms |", outcome.stats.visited, time.as_millis());
                verdicts.push(outcome.verdict);
            }
        }
        println!();
        verdicts.dedup();
        assert!(verdicts.len() <= 1, "the settings disagree on {name}");
    }
}

fn random_formula(random: &mut fastrand::Rng, atoms: &[String], size: usize) -> String {
    if size <= 1 {
        return atoms[random.usize(..atoms.len())].clone();
    } else if size == 2 || random.bool() {
        let operator = ["!", "X", "F", "G", "F", "G"][random.usize(..6)];
        return format!("{operator}({})", random_formula(random, atoms, size - 1));
    }
    let (operator, left) =
        (["&", "|", "->", "U", "R", "W"][random.usize(..6)], random.usize(1..size - 1));
    let [left, right] = [left, size - 1 - left].map(|size| random_formula(random, atoms, size));
    format!("({left}) {operator} ({right})")
}

/// A formula over three of the places, whose negation has parts of more than one strength.
fn mixed_formula(random: &mut fastrand::Rng, places: &[String]) -> Result<String> {
    loop {
        let atoms = [(); 3].map(|()| format!("\"{} > 0\"", places[random.usize(..places.len())]));
        let size = random.usize(10..=20);
        let formula = random_formula(random, &atoms, size);
        let automaton = Formula::parse(&formula)?.negated().translate(&|| false)?;
        if automaton.decompose(&|| false)?.len() > 1 {
            return Ok(formula);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Total {
    visited: u64,
    processor: Duration,
    wall: Duration,
}

/// So many random formulas on the ring and on each of the nets.
fn decomposition(threads: NonZero<usize>, formulas: usize, nets: &[String]) -> Result<()> {
    header(&["net", "language", "formulas", "off: states", "on: states", "off: time", "on: time"]);
    let settings = [Decompose::Off, Decompose::On].map(|d| options(threads, |o| o.decompose = d));
    let ring = ("ring-6".to_owned(), Model::parse("ring", &models::ring(6), Format::Pnml)?);
    for named in [Ok(ring)].into_iter().chain(nets.iter().map(|path| load(path))) {
        let ((name, net), mut random) = (named?, fastrand::Rng::with_seed(1));
        let start =
            net.check(["E<> true"], &settings[0]).remove(0).run.ok_or("no initial state")?;
        let places: Vec<_> = start.initial.variables.into_iter().map(|place| place.name).collect();
        let mut rows = [(0, [Total::default(); 2]); 2];
        for _ in 0..formulas {
            let query = format!("ltl {}", mixed_formula(&mut random, &places)?);
            let results = settings.each_ref().map(|options| measure(&net, &query, options));
            assert_eq!(results[0].0.verdict, results[1].0.verdict, "{query}");
            let (count, totals) = &mut rows[usize::from(results[0].0.verdict == Verdict::Violated)];
            *count += 1;
            for (total, (outcome, processor)) in totals.iter_mut().zip(results) {
                total.visited += outcome.stats.visited;
                total.processor += processor;
                total.wall += outcome.elapsed;
            }
        }
        for ((count, totals), language) in rows.into_iter().zip(["empty", "not empty"]) {
            let time = |total: Total| if threads.get() == 1 { total.processor } else { total.wall };
            let [off, on] = totals.map(|total| (total.visited, time(total).as_millis()));
            println!(
                "| {name} | {language} | {count} | {} | {} | {} ms | {} ms |",
                off.0, on.0, off.1, on.1
            );
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let search = |algorithm, subsumption: bool| {
        options(NonZero::<usize>::MIN, |options| {
            options.zeno = Some(Zeno::Include);
            (options.emptiness, options.no_subsumption) = (algorithm, !subsumption);
        })
    };
    let divergence = |kind| options(NonZero::<usize>::MIN, |options| options.divergence = kind);
    match arguments.split_first().map(|(table, rest)| (table.as_str(), rest)) {
        Some(("searches", rest)) => compare(
            cases(rest)?,
            &[
                ("nested, equality", search(Emptiness::NestedDfs, false)),
                ("nested, subsumption", search(Emptiness::NestedDfs, true)),
                ("Couvreur, equality", search(Emptiness::Couvreur, false)),
                ("Couvreur, subsumption", search(Emptiness::Couvreur, true)),
                ("default", search(Emptiness::Auto, true)),
            ],
        ),
        Some(("divergence", rest)) => compare(
            zeno_cases()?.into_iter().chain(cases(rest)?).collect(),
            &[
                ("clock", divergence(Divergence::Clock)),
                ("guess", divergence(Divergence::Guess)),
                ("acceptance", divergence(Divergence::Acceptance)),
            ],
        ),
        Some(("decomposition", [threads, formulas, nets @ ..])) => {
            decomposition(threads.parse()?, formulas.parse()?, nets)?
        }
        _ => Err("the first argument is `searches`, `divergence` or `decomposition`")?,
    }
    Ok(())
}

//! Every kind of query on families of models that each stress one thing.

use std::num::NonZero;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use horolog::{ModelText, Options, Verdict};

use crate::cases::Case;
use crate::measure::{Bench, Cost, RAW, measure};
use crate::page::{Table, count, figure, ratio};

/// A model of `xtask/models`, and what to ask of it.
struct Family {
    name: &'static str,
    /// A small and a large value for its constant `N`.
    sizes: [u32; 2],
    /// A predicate that always ends in a bounded time, and a clock that runs while it holds.
    brief: &'static str,
    clock: &'static str,
    /// A predicate that holds only far from the start.
    distant: &'static str,
}

const FAMILIES: [Family; 9] = [
    Family {
        name: "many-clocks",
        sizes: [100, 200],
        brief: "Station(1).holding",
        clock: "Station(0).x",
        distant: "round == ROUNDS - 1",
    },
    Family {
        name: "large-constants",
        sizes: [5, 7],
        brief: "Client(1).asking",
        clock: "Client(1).x",
        distant: "Client(1).using && forall (i : int[2,N]) Client(i).waiting",
    },
    Family {
        name: "many-zones",
        sizes: [4, 5],
        brief: "odd",
        clock: "Timer(1).x",
        distant: "odd && forall (i : timer_t) Timer(i).x == 0",
    },
    Family {
        name: "many-processes",
        sizes: [100, 300],
        brief: "Cell(1).loading",
        clock: "Cell(1).x",
        distant: "Cell(N / 2 - 2).loaded && Cell(N / 2 - 1).loaded && Feeder.done",
    },
    Family {
        name: "heavy-functions",
        sizes: [5, 8],
        brief: "Job(1).entered",
        clock: "Job(1).x",
        distant: "forall (i : job_t) Job(i).resting",
    },
    Family {
        name: "wide-broadcast",
        sizes: [20, 60],
        brief: "Beacon.asking",
        clock: "Beacon.x",
        distant: "round == ROUNDS - 1",
    },
    Family {
        name: "large-select",
        sizes: [200, 1000],
        brief: "Dealer.offering",
        clock: "Dealer.x",
        distant: "paid == N - 1",
    },
    Family {
        name: "diagonals",
        sizes: [4, 5],
        brief: "Worker(0).working",
        clock: "began[0]",
        distant: "forall (i : worker_t) Worker(i).working && began[i] == 3",
    },
    Family {
        name: "priorities",
        sizes: [6, 8],
        brief: "Task(0).running",
        clock: "Task(0).x",
        distant: "Task(3).running && forall (i : task_t) i == 3 || Task(i).ready",
    },
];

const LIMIT: [&str; 2] = ["--time-limit", "30"];

pub fn families(bench: &Bench) -> Result<()> {
    let heads = [
        "family",
        "`N`",
        "states",
        "`A[]`",
        "library",
        "`deadlock`",
        "`sup`",
        "`-->`",
        "`ltl`",
        "trace",
        "evidence",
        "`verify`",
    ];
    let (mut table, options) = (Table::new("wide", &heads), [&RAW[..], &LIMIT].concat());
    for family in &FAMILIES {
        let Family { name, brief, clock, distant, .. } = family;
        for size in family.sizes {
            let plain = Case::own(name, size, "A[] true");
            let (base, answer) = bench.check(&plain, &options)?;
            let multiple = |seconds: f64| ratio(seconds / base.seconds);
            let mut row = vec![name.to_string(), size.to_string(), count(answer.stats.stored)];
            row.push(figure(base.seconds) + " s");

            let mut library = Command::new(std::env::current_exe()?);
            library.arg("library").arg(plain.folder.join(&plain.model));
            row.push(multiple(
                measure(library.args([&size.to_string(), "A[] true"]))?.output.trim().parse()?,
            ));
            for (query, verdict) in [
                ("A[] not deadlock".into(), "satisfied"),
                (format!("sup{{{brief}}}: {clock}"), "computed"),
                (format!("{brief} --> !({brief})"), "satisfied"),
                (format!("ltl G(\"{brief}\" -> F !\"{brief}\")"), "satisfied"),
                (format!("E<> {distant}"), "satisfied"),
            ] {
                let (cost, answer) = bench.check(&Case::own(name, size, &query), &options)?;
                let as_meant = answer.verdict == verdict;
                row.push(if as_meant { multiple(cost.seconds) } else { answer.verdict });
            }
            let (writing, verify) = bench.certify(&plain, &options)?;
            let cell =
                |cost: Option<Cost>| cost.map_or("none".into(), |cost| multiple(cost.seconds));
            table.row(row.into_iter().chain([Some(writing), verify].map(cell)));
        }
    }
    table.publish("")
}

/// Prints the seconds that a program takes to load a model and to check a query that holds.
pub fn library(model: &Path, size: u32, query: &str) -> Result<()> {
    let mut options = Options::default();
    (options.threads, options.reductions) = (NonZero::new(1), false);
    let start = Instant::now();
    let mut text = ModelText::load(model, None)?;
    text.set("N", &size.to_string())?;
    let outcomes = text.parse()?.check([query], &options);
    ensure!(outcomes[0].verdict == Verdict::Satisfied);
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

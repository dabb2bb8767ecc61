//! `cargo xtask`: the chores of this repository.

mod cases;
mod measure;
mod page;
mod peers;
mod plot;
mod scaling;
mod wide;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use crate::measure::Bench;

#[derive(Parser)]
enum Chore {
    /// Measure, and write the tables and the plot of docs/performance.md
    Bench {
        /// The folder with the peers' executables, such as tck-reach
        peers: PathBuf,
        /// The folder with a folder of cases for each benchmark
        #[arg(long, default_value = "../shared/bench")]
        cases: PathBuf,
        /// Make only these tables
        #[arg(long, value_delimiter = ',')]
        only: Vec<Part>,
        /// Measure this executable, and build none
        #[arg(long)]
        horolog: Option<PathBuf>,
    },
    /// Print the seconds that the library takes to load a model of this size and check a query
    #[command(hide = true)]
    Library { model: PathBuf, size: u32, query: String },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Tchecker,
    Uppaal,
    Hard,
    Reductions,
    Threads,
    Growth,
    Wide,
}

/// The root of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    ensure!(cargo.args(["build", "--release", "--package", "horolog-cli"]).status()?.success());
    let name = format!("horolog{}", std::env::consts::EXE_SUFFIX);
    Ok(std::env::current_exe()?.with_file_name("..").join(name))
}

fn main() -> Result<()> {
    let (bench, only) = match Chore::parse() {
        Chore::Library { model, size, query } => return wide::library(&model, size, &query),
        Chore::Bench { peers, cases, only, horolog } => {
            let horolog = std::path::absolute(horolog.map_or_else(build, Ok)?)?;
            (Bench { horolog, peers: std::path::absolute(peers)?, cases }, only)
        }
    };
    for part in Part::value_variants().iter().filter(|part| only.is_empty() || only.contains(part))
    {
        match part {
            Part::Tchecker => peers::tchecker(&bench),
            Part::Uppaal => peers::uppaal(&bench),
            Part::Hard => peers::hard(&bench),
            Part::Reductions => peers::reductions(&bench),
            Part::Threads => scaling::threads(&bench),
            Part::Growth => scaling::growth(&bench),
            Part::Wide => wide::families(&bench),
        }?;
    }
    Ok(())
}

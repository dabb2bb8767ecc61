//! The files that `horolog check` writes about its results.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use horolog::{Format, Model, NoXtr, Outcome, XtrVersion};

use crate::input::ModelFile;
use crate::messages::{self, Failure};
use crate::{files, text};

#[derive(clap::Args)]
#[group(id = "reports")]
pub struct Arguments {
    /// Write a web page in which the runs can be stepped through
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML, for continuous integration
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the first run for UPPAAL's symbolic simulator
    #[arg(long, value_name = "FILE.xtr")]
    trace_out: Option<PathBuf>,
    /// The release of UPPAAL that is to load that run
    #[arg(long, value_enum, value_name = "N", default_value = "5", requires = "trace_out")]
    xtr_version: Release,
}

#[derive(Clone, Copy, ValueEnum)]
enum Release {
    #[value(name = "4")]
    Four,
    #[value(name = "5")]
    Five,
}

pub fn no_trace(reason: NoXtr) -> Failure {
    Failure::Usage(format!("cannot write the trace: {reason}"))
}

impl Arguments {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.report, &self.junit, &self.trace_out].into_iter().flatten()
    }

    /// Whether one of the files goes to standard output, where nothing else may then go.
    pub fn takes_stdout(&self) -> bool {
        self.paths().any(|path| path.as_os_str() == "-")
    }

    /// Refuses before the search what would fail after it.
    pub fn prepare(&self, model: &ModelFile, json: bool) -> Result<(), Failure> {
        let is_uppaal = matches!(model.format(), Some(Format::UppaalXml | Format::UppaalXta));
        if self.trace_out.is_some() && !is_uppaal {
            return Err(no_trace(NoXtr::OtherFormat));
        }
        let place = |path: &PathBuf| std::path::absolute(path).ok();
        for (index, path) in self.paths().enumerate() {
            let is_taken = self.paths().take(index).any(|other| place(other) == place(path));
            if is_taken || (json && path.as_os_str() == "-") {
                return Err(Failure::Usage(format!("two outputs would go to {}", path.display())));
            }
            files::check_output(path)?;
        }
        Ok(())
    }

    /// Writes every file that can be written, and says whether all could.
    pub fn write(&self, model: &Model, outcomes: &[Outcome], is_net: bool) -> bool {
        let explain = |outcome: &Outcome| text::explanation(outcome, is_net).join("\n");
        let results = [
            self.report.as_ref().map(|path| files::write(path, &model.report(outcomes))),
            self.junit.as_ref().map(|path| files::write(path, &model.junit(outcomes, explain))),
            self.trace_out.as_ref().map(|path| self.write_trace(path, model, outcomes)),
        ];
        let failures = results.into_iter().flatten().filter_map(Result::err);
        failures.inspect(messages::print_failure).count() == 0
    }

    fn write_trace(&self, path: &Path, model: &Model, outcomes: &[Outcome]) -> Result<(), Failure> {
        let mut runs = outcomes.iter().filter_map(|one| Some((&one.query, one.run.as_ref()?)));
        let Some((query, run)) = runs.next() else {
            messages::warn(&format!("no query has a run, so {} is not written", path.display()));
            return Ok(());
        };
        let version = match self.xtr_version {
            Release::Four => XtrVersion::Uppaal4,
            Release::Five => XtrVersion::Uppaal5,
        };
        files::write(path, &model.xtr(run, version).map_err(no_trace)?)?;
        if runs.next().is_some() {
            let path = path.display();
            messages::warn(&format!(
                "{path} has only the run of `{query}`; pick another with --only"
            ));
        }
        Ok(())
    }
}

//! `horolog check`

use std::io;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use horolog::{Observer, Options, Outcome, Progress, Queries};

use crate::evidence::{EvidenceFolder, Filed};
use crate::in_order::InOrder;
use crate::input::{Limits, ModelFile};
use crate::messages::{self, Failure, delivered};
use crate::munta::{self, EvidenceFormat};
use crate::progress::{Spinner, cancel_on_interrupt};
use crate::queries::QueryList;
use crate::{Status, json, liveness, reports, search, text};

const EXAMPLES: &str = "\
Examples:
  horolog check fischer.tck -q 'A[] not (P1.cs && P2.cs)'
  horolog check gate.xml                  the queries stored in the model
  horolog check gate.xta gate.q --json
  horolog check gate.xml --report gate.html
  horolog check fischer.xml --set N=8     with another value of a constant
  generate | horolog check - --format tck -q 'E<> done'

Exit status: 0 all satisfied or computed, 1 some violated, 2 an error, 3 some undecided.";

/// Answer queries about a model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    queries: QueryList,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// Also say why each reduction that a query did without was not used
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    limits: Limits,
    /// Write a file for `horolog verify` into this folder, for each verdict that has evidence
    #[arg(long, value_name = "DIR")]
    evidence: Option<PathBuf>,
    /// Whom the evidence is for: `horolog verify`, or Munta's verified `muntac` [default: horolog]
    #[arg(long, value_enum, value_name = "FORMAT", requires = "evidence")]
    evidence_format: Option<EvidenceFormat>,
    /// Have the independent checker confirm each verdict from its evidence
    #[arg(long)]
    certify: bool,
    #[command(flatten)]
    reports: reports::Arguments,
    #[command(flatten)]
    search: search::Arguments,
    #[command(flatten)]
    liveness: liveness::Arguments,
}

impl Arguments {
    fn options(&self) -> Options {
        let mut options = self.limits.options();
        (options.evidence, options.certify) = (self.evidence.is_some(), self.certify);
        self.search.apply(&mut options);
        self.liveness.apply(&mut options);
        options
    }

    fn evidence_folder(&self, queries: &Queries) -> Result<Option<EvidenceFolder>, Failure> {
        let numbers = self.queries.numbers(queries);
        let create = |folder: &PathBuf| EvidenceFolder::create(folder, &self.model.model, &numbers);
        self.evidence.as_ref().map(create).transpose()
    }
}

/// Shows progress, and prints each outcome once those before it are printed.
struct Printer {
    is_net: bool,
    verbose: bool,
    spinner: Spinner,
    /// There is none with `--json`, which prints at the end, nor if a report takes its place.
    in_order: Option<InOrder>,
    folder: Option<EvidenceFolder>,
    /// For each query, what became of its evidence, if that is asked for.
    filed: Vec<Option<Filed>>,
    result: io::Result<()>,
}

impl Observer for Printer {
    fn progress(&mut self, progress: &Progress) {
        self.spinner.progress(progress);
    }

    fn outcome(&mut self, index: usize, outcome: &Outcome) {
        if let Some(folder) = &mut self.folder {
            self.filed[index] = Some(folder.file(index, outcome));
        }
        let Some(in_order) = &mut self.in_order else { return };
        for (index, outcome) in in_order.add(index, outcome) {
            let filed = self.filed[index].as_ref();
            if self.result.is_ok() {
                self.result =
                    self.spinner.hidden(|| text::print(&outcome, filed, self.is_net, self.verbose));
            }
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    check(arguments).inspect_err(|failure| {
        if arguments.json {
            json::print_failure(&["results"], failure);
        }
    })
}

fn check(arguments: &Arguments) -> Result<Status, Failure> {
    // The process ends with this command, which frees a large model faster than dropping it.
    let model = ManuallyDrop::new(arguments.model.load()?);
    let (queries, options) = (arguments.queries.required(&model)?, arguments.options());
    arguments.reports.prepare(&arguments.model, arguments.json)?;

    cancel_on_interrupt(&options);

    let (folder, filed) = (arguments.evidence_folder(&queries)?, vec![None; queries.len()]);
    let mut printer = Printer {
        is_net: arguments.model.is_net(),
        verbose: arguments.verbose,
        spinner: Spinner::default(),
        in_order: (!arguments.json && !arguments.reports.takes_stdout()).then(InOrder::default),
        folder,
        filed,
        result: Ok(()),
    };
    let for_munta = arguments.evidence_format == Some(EvidenceFormat::Munta);
    let outcomes = match printer.folder.take_if(|_| for_munta) {
        Some(mut folder) => {
            let outcomes =
                munta::check(&queries, &options, &mut folder, |index, outcome, filed| {
                    printer.filed[index] = Some(filed);
                    printer.outcome(index, outcome);
                });
            printer.folder = Some(folder);
            outcomes
        }
        None => queries.check(&options, &mut printer),
    };
    drop(printer.spinner);
    if arguments.json {
        printer.result = json::print(&outcomes, &printer.filed);
    }
    let is_written = arguments.reports.write(&model, &outcomes, printer.is_net);
    delivered(printer.result)?;
    if let Some(failure) = printer.folder.and_then(|folder| folder.failure) {
        messages::print_failure(&failure);
        return Ok(Status::Error);
    }
    let least = if is_written { Status::Success } else { Status::Error };
    Ok(outcomes.iter().map(|outcome| Status::of(&outcome.verdict)).fold(least, Status::max))
}

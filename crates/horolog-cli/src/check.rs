//! `horolog check`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use horolog::{Format, Model, Observer, Options, Outcome, Progress, Queries, SearchOrder, Verdict};

use crate::messages::{self, Failure};
use crate::progress::Spinner;
use crate::{Status, json, text};

const EXAMPLES: &str = "\
Examples:
  horolog check fischer.tck -q 'A[] not (P1.cs && P2.cs)'
  horolog check gate.xml                  the queries stored in the model
  horolog check gate.xta gate.q --json

Exit status: 0 all satisfied or computed, 1 some violated, 2 an error, 3 some undecided.";

/// Answer queries about a model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The model; its extension picks the format
    model: PathBuf,
    /// A file with one query on each line
    query_file: Option<PathBuf>,
    /// A query; may be repeated. Without any, those stored in the model are checked
    #[arg(short, long, allow_hyphen_values = true)]
    query: Vec<String>,
    /// Check only the queries with these numbers, counted from 1
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    only: Vec<NonZero<usize>>,
    /// Read the model in this format, whatever its extension
    #[arg(long, value_parser = formats())]
    format: Option<Format>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// The threads of a large search [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Leave what is still open after this time as unknown
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The same for memory, such as 500MB or 4GiB [default: most of what is free]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
    /// The order of reachability searches
    #[arg(long, value_enum, default_value = "auto")]
    search: Search,
    /// With `off`, no discrete state is skipped. No search skips any, so both do the same
    #[arg(long, value_parser = ["on", "off"], default_value = "on")]
    reductions: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Search {
    Auto,
    Bfs,
    Dfs,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::EXTENSIONS.iter().map(|&(extension, _)| extension))
        .try_map(|extension| Format::from_extension(&extension).ok_or("no such format"))
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Arguments {
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.threads = self.threads;
        options.time_limit = self.time_limit;
        options.memory_limit = self.memory_limit.map(|size| size.as_u64());
        options.search = match self.search {
            Search::Auto => SearchOrder::Auto,
            Search::Bfs => SearchOrder::BreadthFirst,
            Search::Dfs => SearchOrder::DepthFirst,
        };
        options
    }

    fn queries<'a>(&self, model: &'a Model) -> Result<Queries<'a>, Failure> {
        let mut queries = Queries::new(model);
        match &self.query_file {
            Some(path) => queries.add_file(path)?,
            None if self.query.is_empty() => queries.add_stored(),
            None => {}
        }
        self.query.iter().for_each(|query| queries.add(query));
        if queries.is_empty() {
            return Err(Failure::Usage(
                "there is no query to check; give one with -q, such as -q 'A[] not deadlock'"
                    .into(),
            ));
        }
        if let Some(number) = self.only.iter().find(|number| number.get() > queries.len()) {
            return Err(Failure::Usage(format!(
                "there is no query {number}; the last is {}",
                queries.len()
            )));
        }
        queries.retain(|index| {
            self.only.is_empty() || self.only.iter().any(|number| number.get() == index + 1)
        });
        Ok(queries)
    }
}

/// Shows progress, and prints each outcome once those before it are printed.
struct Printer {
    spinner: Spinner,
    waiting: Vec<Option<Outcome>>,
    printed: usize,
    result: io::Result<()>,
}

impl Observer for Printer {
    fn progress(&mut self, progress: &Progress) {
        self.spinner.show(progress);
    }

    fn outcome(&mut self, index: usize, outcome: &Outcome) {
        let Some(slot) = self.waiting.get_mut(index) else { return };
        *slot = Some(outcome.clone());
        while let Some(outcome) = self.waiting.get_mut(self.printed).and_then(Option::take) {
            self.printed += 1;
            if self.result.is_ok() {
                self.result = self.spinner.hidden(|| text::print(&outcome));
            }
        }
    }
}

pub fn run(arguments: &Arguments) -> Status {
    check(arguments).unwrap_or_else(|failure| {
        messages::print_failure(&failure);
        if arguments.json && !matches!(failure, Failure::Output(_)) {
            // The message is out, and there is nowhere else to complain.
            let _ = writeln!(io::stdout(), "{}", json::failure(&failure));
        }
        Status::Error
    })
}

fn check(arguments: &Arguments) -> Result<Status, Failure> {
    let model = match arguments.format {
        Some(format) => Model::load_as(&arguments.model, format)?,
        None => Model::load(&arguments.model)?,
    };
    messages::print_warnings(model.warnings());
    let (queries, options) = (arguments.queries(&model)?, arguments.options());

    // A second Ctrl-C does not wait. Where no handler can be set, the first one kills us.
    let cancel = options.cancel.clone();
    let _ = ctrlc::set_handler(move || {
        if cancel.is_cancelled() { std::process::exit(130) } else { cancel.cancel() }
    });

    let waiting = vec![None; if arguments.json { 0 } else { queries.len() }];
    let mut printer = Printer { spinner: Spinner::default(), waiting, printed: 0, result: Ok(()) };
    let outcomes = queries.check(&options, &mut printer);
    drop(printer.spinner);
    if arguments.json {
        printer.result = json::print(&outcomes);
    }
    // A reader that has left does not change the verdicts.
    if let Err(error) = printer.result
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        return Err(Failure::Output(error));
    }
    let status = |outcome: &Outcome| match outcome.verdict {
        Verdict::Satisfied | Verdict::Computed(_) => Status::Success,
        Verdict::Violated => Status::Violated,
        Verdict::Unknown(_) | Verdict::Unsupported(_) => Status::Undecided,
        Verdict::Error(_) => Status::Error,
    };
    Ok(outcomes.iter().map(status).fold(Status::Success, Status::max))
}

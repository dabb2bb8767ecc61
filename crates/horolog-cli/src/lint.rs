//! `horolog lint`

use std::io::{self, Write};

use annotate_snippets::Level;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use horolog::{Flaw, Lint, Lints, Verdict};
use serde_json::{Value, json};

use crate::input::{Limits, ModelFile, Threads};
use crate::messages::{self, Failure, delivered};
use crate::progress::{Spinner, cancel_on_interrupt};
use crate::queries::QueryList;
use crate::{Status, json, text};

const EXAMPLES: &str = "\
Examples:
  horolog lint gate.xml
  horolog lint gate.xta gate.q --set N=3 --time-limit 10
  horolog lint gate.xml --skip zeno,timelock

Exit status: 0 nothing found, 1 something found, 2 an error, 3 some check did not finish.";

/// Look for dead locations and edges, channels without a partner, time-locks, Zeno loops and vacuous queries
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    queries: QueryList,
    /// Leave out these checks
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',', value_parser = kinds())]
    skip: Vec<Lint>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    limits: Limits,
}

fn kinds() -> impl TypedValueParser<Value = Lint> {
    PossibleValuesParser::new(Lint::ALL.map(Lint::name))
        .try_map(|name| Lint::ALL.into_iter().find(|kind| kind.name() == name).ok_or("unknown"))
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    lint(arguments).inspect_err(|failure| {
        if arguments.json {
            json::print_failure(&["findings", "unfinished"], failure);
        }
    })
}

fn lint(arguments: &Arguments) -> Result<Status, Failure> {
    let model = arguments.model.load()?;
    let (queries, mut options) = (arguments.queries.load(&model)?, arguments.limits.options());
    options.threads = arguments.threads.count;
    cancel_on_interrupt(&options);
    let mut kinds = Lint::ALL.to_vec();
    kinds.retain(|kind| !arguments.skip.contains(kind));
    let mut lints = queries.lint(&kinds, &options, &mut Spinner::default());
    delivered(match arguments.json {
        true => writeln!(io::stdout(), "{}", to_json(&lints)),
        false => print(&mut lints, arguments.model.is_net()),
    })?;
    let found = if lints.flaws.is_empty() { Status::Success } else { Status::Violated };
    Ok(lints.unfinished.iter().map(|one| Status::of(&one.verdict)).fold(found, Status::max))
}

fn to_json(lints: &Lints) -> Value {
    let flaw = |flaw: &Flaw| {
        let (message, place) = (&flaw.message.text, json::place(&flaw.message));
        let mut value = json!({ "check": flaw.kind.name(), "message": message, "place": place });
        if let Some(run) = &flaw.run {
            value["run"] = json::run(run);
        }
        value
    };
    json!({
        "findings": lints.flaws.iter().map(flaw).collect::<Value>(),
        "unfinished": lints.unfinished.iter().map(|one| json::outcome(one, None)).collect::<Value>(),
    })
}

fn print(lints: &mut Lints, is_net: bool) -> io::Result<()> {
    let mut out = anstream::stdout();
    for Flaw { kind, message, run, .. } in &lints.flaws {
        let title = Level::WARNING.primary_title(&message.text).id(kind.name());
        writeln!(out, "{}", messages::render(title, message))?;
        for line in run.iter().flat_map(|run| text::run_lines(run, is_net)) {
            writeln!(out, "  {}", text::plain(&line))?;
        }
        if *kind == Lint::Zeno {
            writeln!(out, "  Such loops are often harmless; --skip zeno leaves this check out.")?;
        }
        writeln!(out)?;
    }
    // One run-time error or one missing feature ends every search, and is shown once.
    lints.unfinished.dedup_by(|next, first| {
        let is_same = next.verdict == first.verdict;
        if is_same && !first.query.ends_with(&next.query) {
            first.query = format!("{}, {}", first.query, next.query);
        }
        is_same
    });
    for outcome in &lints.unfinished {
        match &outcome.verdict {
            // An ill-formed query is no fault of the check that came upon it.
            Verdict::Error(error) if outcome.run.is_none() => messages::print(Level::ERROR, error),
            _ => text::print(outcome, None, is_net, false)?,
        }
    }
    writeln!(out, "{}", summary(lints))
}

/// The last line, which tells what may have scrolled away.
fn summary(lints: &Lints) -> String {
    let kinds = lints.flaws.chunk_by(|one, next| one.kind == next.kind);
    let kinds: Vec<_> = kinds.map(|all| format!("{} {}", all.len(), all[0].kind.name())).collect();
    let found = match lints.flaws.len() {
        0 => "no findings".into(),
        1 => "1 finding".into(),
        count => format!("{count} findings: {}", kinds.join(", ")),
    };
    let is_error = lints.unfinished.iter().any(|one| matches!(one.verdict, Verdict::Error(_)));
    found
        + match (lints.unfinished.len(), is_error) {
            (0, _) => "",
            (_, true) => "; an error keeps some checks from finishing",
            _ => "; some checks did not finish",
        }
}

//! `horolog lint`

use std::io::{self, Write};
use std::num::NonZero;

use annotate_snippets::Level;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use horolog::{Flaw, Lint, Lints, Verdict};
use serde_json::{Value, json};

use crate::input::{Limits, ModelFile};
use crate::messages::{self, Failure, delivered};
use crate::progress::Spinner;
use crate::queries::QueryList;
use crate::{Status, json, text};

const EXAMPLES: &str = "\
Examples:
  horolog lint gate.xml
  horolog lint gate.xta gate.q --set N=3 --time-limit 10
  horolog lint gate.xml --skip zeno,timelock

Exit status: 0 nothing found, 1 something found, 2 an error, 3 some check did not finish.";

/// Look for dead locations and edges, lonely channels, time-locks, Zeno loops and vacuous queries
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
    /// The threads of a large search [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    #[command(flatten)]
    limits: Limits,
}

fn kinds() -> impl TypedValueParser<Value = Lint> {
    PossibleValuesParser::new(Lint::ALL.map(Lint::name))
        .try_map(|name| Lint::ALL.into_iter().find(|kind| kind.name() == name).ok_or("unknown"))
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let model = arguments.model.load()?;
    let (queries, mut options) = (arguments.queries.load(&model)?, arguments.limits.options());
    options.threads = arguments.threads;
    crate::progress::cancel_on_interrupt(&options);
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
        writeln!(out)?;
    }
    // One run-time error or one missing feature ends every search, and is shown once.
    let unfinished = lints.unfinished.len();
    lints.unfinished.dedup_by(|next, first| {
        let is_same = next.verdict == first.verdict;
        if is_same && !first.query.ends_with(&next.query) {
            first.query = format!("{}, {}", first.query, next.query);
        }
        is_same
    });
    for outcome in &lints.unfinished {
        text::print(outcome, None, is_net, false)?;
    }
    let is_error = lints.unfinished.iter().any(|one| matches!(one.verdict, Verdict::Error(_)));
    let rest = match (unfinished, is_error) {
        (0, _) => "",
        (_, true) => "; an error keeps some checks from finishing",
        _ => "; some checks did not finish",
    };
    match lints.flaws.len() {
        1 => writeln!(out, "1 finding{rest}"),
        0 => writeln!(out, "no findings{rest}"),
        count => writeln!(out, "{count} findings{rest}"),
    }
}

//! `horolog verifyta`: the output of UPPAAL's `verifyta` 4.1, which scripts read line by line.
//!
//! Wrappers take any text on standard error for a failure, unless it is a trace or announces one.
//! So warnings go to standard output, and nothing is coloured.

mod answers;
mod flags;
mod summary;

use std::io::{self, Write};
use std::path::Path;

use horolog::{Format, Message, Model, Queries};

use self::answers::Printer;
pub use self::flags::Arguments;
use crate::messages::{Failure, delivered};
use crate::progress::cancel_on_interrupt;
use crate::text::plain;
use crate::{Status, files, queries};

fn say(text: &str) -> Result<(), Failure> {
    delivered(io::stdout().write_all(text.as_bytes()))
}

fn complain(text: &str) {
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{text}");
}

fn located(level: &str, message: &Message) -> String {
    plain(&format!("{}:{}: [{level}] {}.", message.file, message.line, message.text))
}

fn complain_of(failure: &Failure) -> Status {
    let placeless = || plain(&format!("[error] {}.", failure.text()));
    complain(&failure.message().map_or_else(placeless, |message| located("error", message)));
    Status::Error
}

pub fn run(arguments: &Arguments) -> Status {
    verify(arguments).unwrap_or_else(|failure| complain_of(&failure))
}

fn verify(arguments: &Arguments) -> Result<Status, Failure> {
    let Some(path) = arguments.model.as_ref().filter(|_| !arguments.version) else {
        // Wrappers take the word after `UPPAAL` for the release whose conventions apply.
        let version = env!("CARGO_PKG_VERSION");
        say(&format!(
            "horolog {version}, with the command line of UPPAAL 4.1 (it is not UPPAAL)\n"
        ))?;
        return Ok(Status::Success);
    };
    let options = arguments.options()?;
    let format = Format::from_path(path);
    let model = Model::load_as(files::input(path), format.unwrap_or(Format::UppaalXta))?;
    if std::env::var_os("UPPAAL_COMPILE_ONLY").is_some_and(|value| !value.is_empty()) {
        say(&model.xtr_legend().map_err(|reason| Failure::Usage(reason.to_string()))?)?;
        return Ok(Status::Success);
    }
    let (queries, are_stored) = queries(arguments, &model, path)?;
    if !arguments.no_warnings {
        model.warnings().try_for_each(|warning| say(&(located("warning", &warning) + "\n")))?;
        if queries.is_empty() {
            say("[warning] there is no query to verify.\n")?;
        }
    }
    if !arguments.quiet {
        let kind = arguments
            .diagnostic
            .map_or("no", |at| ["some", "shortest", "fastest"][usize::from(at)]);
        say(&format!("Options for the verification:\n  Generating {kind} trace\n"))?;
    }
    let is_in_xml = are_stored && format == Some(Format::UppaalXml);
    let mut printer = Printer::new(arguments, &model, &queries, is_in_xml);
    cancel_on_interrupt(&options);
    queries.check(&options, &mut printer);
    Ok(printer.status)
}

/// The queries to verify, and whether they are stored in the model.
fn queries<'a>(
    arguments: &Arguments,
    model: &'a Model,
    path: &Path,
) -> Result<(Queries<'a>, bool), Failure> {
    let mut queries = queries::gather(model, arguments.query.as_deref(), &[])?;
    let are_stored = arguments.query.is_none() && !queries.is_empty();
    let beside = path.with_extension("q");
    if arguments.query.is_none() && !are_stored && beside.is_file() {
        queries = queries::gather(model, Some(&beside), &[])?;
    }
    if let Some(wanted) = arguments.query_index {
        queries.retain(|index| index == wanted);
        if queries.is_empty() {
            let text = format!("--query-index: there is no query {wanted}, counted from 0");
            return Err(Failure::Usage(text));
        }
    }
    Ok((queries, are_stored))
}

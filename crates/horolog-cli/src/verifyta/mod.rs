//! `horolog verifyta`: the output of UPPAAL's `verifyta` 4.1, which scripts read line by line.
//!
//! Wrappers take any text on standard error for a failure, unless it is a trace or announces one.
//! So warnings go to standard output, and nothing is coloured.

mod flags;
mod summary;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use horolog::{Format, Message, Model, Observer, Outcome, Progress, Run, Verdict, XtrVersion};

pub use self::flags::Arguments;
use self::summary::Meter;
use crate::in_order::InOrder;
use crate::messages::{Failure, delivered};
use crate::progress::{Spinner, cancel_on_interrupt};
use crate::reports::no_trace;
use crate::text::plain;
use crate::{Status, files, queries};

/// The arguments of the process, with the subcommand that the name `verifyta` stands for.
pub fn command_line() -> Vec<OsString> {
    let mut line: Vec<_> = std::env::args_os().collect();
    let name = line.first().and_then(|program| Path::new(program).file_stem());
    if name.is_some_and(|name| name.eq_ignore_ascii_case("verifyta")) {
        line.splice(..1, ["horolog".into(), "verifyta".into()]);
    }
    line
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
    let say = |text: &str| delivered(io::stdout().write_all(text.as_bytes()));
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
    let queries = queries::gather(&model, arguments.query.as_deref(), &[])?;
    model.warnings().try_for_each(|warning| say(&(located("warning", &warning) + "\n")))?;
    if !arguments.quiet {
        let kind = arguments
            .diagnostic
            .map_or("no", |at| ["some", "shortest", "fastest"][usize::from(at)]);
        say(&format!("Options for the verification:\n  Generating {kind} trace\n"))?;
    }
    let is_in_xml = arguments.query.is_none() && format == Some(Format::UppaalXml);
    let mut printer = Printer {
        arguments,
        model: &model,
        places: queries.places().map(|query| place(&query, is_in_xml)).collect(),
        in_order: InOrder::default(),
        spinner: Spinner::default(),
        meter: Meter::default(),
        status: Status::Success,
    };
    cancel_on_interrupt(&options);
    queries.check(&options, &mut printer);
    Ok(printer.status)
}

/// A path into the model's XML, in which empty queries count too, or a file and a line.
fn place(query: &Message, is_in_xml: bool) -> String {
    if !is_in_xml {
        return plain(&format!("{}:{}", query.file, query.line));
    }
    let tags = query.content[..query.range.start].split("<query").skip(1);
    let number = tags.filter(|rest| !rest.starts_with(char::is_alphanumeric)).count();
    format!("/nta/queries/query[{number}]/formula")
}

/// One line for each value of a `sup`, `inf` or `bounds` query, as in `x <= 20`.
fn value_lines(query: &str, values: &[String]) -> String {
    let mut depth = 0;
    let mut parts = query.split(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0 && c == ','
    });
    // The list starts at the first colon outside the braces of the predicate.
    let first = parts.next().unwrap_or_default();
    let first = first.rsplit_once('}').map_or(first, |(_, rest)| rest);
    let terms = [first.split_once(':').map_or(first, |(_, term)| term)].into_iter().chain(parts);
    let line = |(term, value): (&str, &String)| {
        let (relation, amount) =
            value.split_at(value.len() - value.trim_start_matches(['<', '>', '=']).len());
        let relation = match (relation, amount) {
            (_, "unbounded" | "none") => "is",
            ("", _) if query.starts_with("sup") => "<=",
            ("", _) if query.starts_with("inf") => ">=",
            ("", _) => "in",
            _ => relation,
        };
        format!("{} {relation} {amount}\n", plain(term.trim()))
    };
    terms.zip(values).map(line).collect()
}

/// Prints each outcome once those before it are printed.
struct Printer<'a> {
    arguments: &'a Arguments,
    model: &'a Model,
    places: Vec<String>,
    in_order: InOrder,
    spinner: Spinner,
    meter: Meter,
    status: Status,
}

impl Observer for Printer<'_> {
    fn progress(&mut self, progress: &Progress) {
        self.meter.peak = self.meter.peak.max(progress.memory);
        if !self.arguments.silence_progress {
            self.spinner.progress(progress);
        }
    }

    fn outcome(&mut self, index: usize, outcome: &Outcome) {
        for (index, outcome) in self.in_order.add(index, outcome) {
            self.spinner = Spinner::default();
            let status =
                self.print(index, &outcome).unwrap_or_else(|failure| complain_of(&failure));
            self.status = self.status.max(status);
        }
    }
}

impl Printer<'_> {
    fn print(&mut self, index: usize, outcome: &Outcome) -> Result<Status, Failure> {
        let (number, place) = (index + 1, &self.places[index]);
        let (answer, complaint) = match &outcome.verdict {
            Verdict::Satisfied | Verdict::Computed(_) => ("Formula is satisfied", None),
            Verdict::Violated => ("Formula is NOT satisfied", None),
            Verdict::Unknown(reason) => {
                ("Formula MAY be satisfied", Some(format!("{place}: [warning] {reason}.")))
            }
            Verdict::Unsupported(why) | Verdict::Error(why) => {
                ("Aborted", Some(located("error", why)))
            }
        };
        let mut text = format!("\nVerifying formula {number} at {place}\n -- {answer}.\n");
        if let Verdict::Computed(values) = &outcome.verdict {
            text += &value_lines(&outcome.query, values);
        }
        let run = outcome.run.as_ref().filter(|_| self.arguments.diagnostic.is_some());
        let is_example = outcome.verdict == Verdict::Satisfied;
        let kind = if is_example { "example trace" } else { "counter example" };
        if run.is_some() && self.arguments.prefix.is_none() {
            text += &format!("Showing {kind}.\n");
        }
        if self.arguments.summary {
            text += &self.meter.summary(outcome.stats);
        }
        text.extend(
            outcome.warning.iter().map(|one| format!("{place}: [warning] {}.\n", one.text)),
        );
        delivered(io::stdout().write_all(text.as_bytes()))?;
        complaint.iter().for_each(|line| complain(line));
        run.map_or(Ok(()), |run| self.write_trace(number, run, kind))?;
        Ok(Some(Status::of(&outcome.verdict))
            .filter(|&it| it != Status::Violated)
            .unwrap_or(Status::Success))
    }

    fn write_trace(&self, number: usize, run: &Run, kind: &str) -> Result<(), Failure> {
        let Some(prefix) = &self.arguments.prefix else {
            complain(&self.model.verifyta_trace(run));
            return Ok(());
        };
        let mut path = prefix.clone();
        path.as_mut_os_string().push(format!("-{number}.xtr"));
        files::write(&path, &self.model.xtr(run, XtrVersion::Uppaal4).map_err(no_trace)?)?;
        complain(&format!("Writing {kind} to {}", path.display()));
        Ok(())
    }
}

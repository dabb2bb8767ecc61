//! The lines and the trace of each answer.

use std::path::{Path, PathBuf};

use horolog::{Message, Model, Observer, Outcome, Progress, Queries, Run, Verdict, XtrVersion};

use super::summary::Meter;
use super::{Arguments, complain, complain_of, located, say};
use crate::in_order::InOrder;
use crate::messages::Failure;
use crate::progress::Spinner;
use crate::reports::no_trace;
use crate::text::plain;
use crate::{Status, files};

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
pub struct Printer<'a> {
    arguments: &'a Arguments,
    model: &'a Model,
    places: Vec<String>,
    in_order: InOrder,
    spinner: Spinner,
    meter: Meter,
    pub status: Status,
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

impl<'a> Printer<'a> {
    pub fn new(
        arguments: &'a Arguments,
        model: &'a Model,
        queries: &Queries<'_>,
        is_in_xml: bool,
    ) -> Self {
        Self {
            arguments,
            model,
            places: queries.places().map(|query| place(&query, is_in_xml)).collect(),
            in_order: InOrder::default(),
            spinner: Spinner::default(),
            meter: Meter::default(),
            status: Status::Success,
        }
    }

    fn print(&mut self, index: usize, outcome: &Outcome) -> Result<Status, Failure> {
        let number = self.arguments.query_index.unwrap_or(index) + 1;
        let place = &self.places[index];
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
        if run.is_some() && self.arguments.shows_trace() {
            text += &format!("Showing {kind}.\n");
        }
        if self.arguments.summary {
            text += &self.meter.summary(outcome.stats);
        }
        let warning = outcome.warning.iter().filter(|_| !self.arguments.no_warnings);
        text.extend(warning.map(|one| format!("{place}: [warning] {}.\n", one.text)));
        say(&text)?;
        complaint.iter().for_each(|line| complain(line));
        run.map_or(Ok(()), |run| self.write_trace(number, run, kind))?;
        Ok(Some(Status::of(&outcome.verdict))
            .filter(|&it| it != Status::Violated)
            .unwrap_or(Status::Success))
    }

    fn write_trace(&self, number: usize, run: &Run, kind: &str) -> Result<(), Failure> {
        let Self { arguments, model, .. } = self;
        if arguments.shows_trace() {
            let show = if arguments.symbolic {
                Model::verifyta_symbolic_trace
            } else {
                Model::verifyta_trace
            };
            complain(&show(model, run));
        }
        if let Some(prefix) = &arguments.prefix {
            let path = with_suffix(prefix, &format!("-{number}.xtr"));
            files::write(&path, &model.xtr(run, XtrVersion::Uppaal4).map_err(no_trace)?)?;
            complain(&format!("Writing {kind} to {}", path.display()));
        }
        if let Some(prefix) = &arguments.save_trace {
            let path = with_suffix(prefix, &format!("{number}.xml"));
            files::write(&path, &model.verifyta_xml_trace(run))?;
            say(&format!("XMLTrace outputted to: {}\n", path.display()))?;
        }
        Ok(())
    }
}

fn with_suffix(prefix: &Path, suffix: &str) -> PathBuf {
    let mut path = prefix.to_path_buf();
    path.as_mut_os_string().push(suffix);
    path
}

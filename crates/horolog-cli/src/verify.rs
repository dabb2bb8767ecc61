//! `horolog verify`

use std::io::Write;
use std::path::PathBuf;

use anstyle::AnsiColor;
use horolog::{Verdict, Verification};

use crate::Status;
use crate::input::{Limits, ModelFile, Threads};
use crate::messages::{Failure, delivered};
use crate::progress::Spinner;
use crate::text::plain;

const EXAMPLES: &str = "\
Examples:
  horolog check pump.tck -q 'A[] not deadlock' --evidence proofs
  horolog verify pump.tck proofs/pump-1.evidence

Exit status: 0 accepted, 1 rejected, 2 an error, 3 the checker cannot tell.";

/// Check evidence that `check --evidence` wrote, without searching
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// The evidence
    evidence_file: PathBuf,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (model, mut options) = (arguments.model.load()?, arguments.limits.options());
    options.threads = arguments.threads.count;
    let result = model.verify_file(&arguments.evidence_file, &options, &mut Spinner::default())?;
    let mut notes = Vec::new();
    let (status, colour, name, detail) = match result {
        Verification::Accepted { query, verdict, notes: more } => {
            let answer = match &verdict {
                Verdict::Computed(values) => values.join("; "),
                _ => verdict.name().into(),
            };
            notes = more;
            (Status::Success, AnsiColor::Green, "accepted", format!("{query} is {answer}"))
        }
        Verification::Rejected(reason) => (Status::Violated, AnsiColor::Red, "rejected", reason),
        Verification::Unknown(reason) => (Status::Undecided, AnsiColor::Yellow, "unknown", reason),
    };
    let style = colour.on_default().bold();
    let notes: String = notes.iter().map(|note| format!("\n  {note}")).collect();
    delivered(writeln!(anstream::stdout(), "{style}{name}{style:#}  {}{notes}", plain(&detail)))?;
    Ok(status)
}

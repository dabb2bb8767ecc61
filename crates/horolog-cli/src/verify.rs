//! `horolog verify`

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;

use anstyle::AnsiColor;
use horolog::{Confirmation, Outcome, Verdict, Verification};
use serde_json::{Value, json};

use crate::Status;
use crate::input::{Limits, ModelFile};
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
    /// The threads of a large check [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (model, mut options) = (arguments.model.load()?, arguments.limits.options());
    options.threads = arguments.threads;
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

/// What `check --certify` says below a verdict.
pub fn lines(outcome: &Outcome) -> Option<String> {
    Some(match outcome.confirmation.as_ref()? {
        Confirmation::Confirmed(notes) => {
            [&["confirmed by the independent checker"], &notes[..]].concat().join("; ")
        }
        Confirmation::Unconfirmed(reason) => format!("not confirmed: {reason}"),
    })
}

/// The same in a result of `--json`.
pub fn add_json(outcome: &Outcome, result: &mut Value) {
    match &outcome.confirmation {
        Some(Confirmation::Confirmed(notes)) => {
            (result["confirmed"], result["notes"]) = (json!(true), json!(notes))
        }
        Some(Confirmation::Unconfirmed(reason)) => {
            (result["confirmed"], result["not_confirmed"]) = (json!(false), json!(reason))
        }
        None => {}
    }
}

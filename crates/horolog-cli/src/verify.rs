//! `horolog verify`

use std::io::Write;
use std::path::PathBuf;

use anstyle::AnsiColor;
use horolog::Verification;

use crate::Status;
use crate::input::{Limits, ModelFile};
use crate::messages::{Failure, delivered};
use crate::progress::Spinner;
use crate::text::plain;

const EXAMPLES: &str = "\
Examples:
  horolog check pump.pita --evidence proofs
  horolog verify pump.pita proofs/pump-1.json

Exit status: 0 accepted, 1 rejected, 2 an error, 3 a limit was reached.";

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
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (model, options) = (arguments.model.load()?, arguments.limits.options());
    let result = model.verify_file(&arguments.evidence_file, &options, &mut Spinner::default())?;
    let (status, colour, name, detail) = match result {
        Verification::Accepted { query, verdict } => {
            let detail = format!("{query} is {}", verdict.name());
            (Status::Success, AnsiColor::Green, "accepted", detail)
        }
        Verification::Rejected(reason) => (Status::Violated, AnsiColor::Red, "rejected", reason),
        Verification::Unknown(reason) => (Status::Undecided, AnsiColor::Yellow, "unknown", reason),
    };
    let style = colour.on_default().bold();
    delivered(writeln!(anstream::stdout(), "{style}{name}{style:#}  {}", plain(&detail)))?;
    Ok(status)
}

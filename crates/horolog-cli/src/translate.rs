//! `horolog translate`

use std::io::{self, Write};

use annotate_snippets::Level;
use clap::ValueEnum;
use horolog::Untranslated;

use crate::Status;
use crate::input::Limits;
use crate::messages::{self, Failure, delivered};

const EXAMPLES: &str = "\
Examples:
  horolog translate 'G(request -> F grant)'
  horolog translate '{a; b[*]}<>-> c' --to dot | dot -Tsvg > automaton.svg

Exit status: 0 translated, 2 an error, 3 unsupported or past a limit.";

/// Print an automaton for a formula of LTL or PSL
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The formula, in Spot's syntax
    formula: String,
    /// The notation
    #[arg(long, value_enum, default_value = "hoa")]
    to: Notation,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, ValueEnum)]
enum Notation {
    Hoa,
    Dot,
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let notation = match arguments.to {
        Notation::Hoa => horolog::Notation::Hoa,
        Notation::Dot => horolog::Notation::Dot,
    };
    match horolog::translate(&arguments.formula, notation, &arguments.limits.options()) {
        Ok(text) => {
            delivered(io::stdout().write_all(text.as_bytes()))?;
            return Ok(Status::Success);
        }
        Err(Untranslated::Invalid(message)) => return Err(horolog::Error::from(message).into()),
        Err(Untranslated::Unsupported(message)) => messages::print(Level::ERROR, &message),
        Err(Untranslated::Limit(reason)) => messages::print_failure(&Failure::Usage(reason)),
    }
    Ok(Status::Undecided)
}

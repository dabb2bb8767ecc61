//! The `horolog` executable.

mod check;
mod command_line;
mod completions;
mod convert;
mod draw;
mod evidence;
mod files;
mod in_order;
mod input;
mod json;
mod lint;
mod liveness;
mod messages;
mod munta;
mod polynomial;
mod progress;
mod queries;
mod reports;
mod search;
mod simulate;
mod text;
mod translate;
mod verify;
mod verifyta;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use horolog::Verdict;

const EXAMPLES: &str = "\
Examples:
  horolog check gate.xml                  answer the queries stored in a model
  horolog check gate.xml --set N=8 -q 'A[] not deadlock'
  horolog simulate gate.xml               step through it by hand
  horolog lint gate.xml                   look for likely mistakes
  horolog help check                      the options of a command, with more examples";

/// A model checker for real-time systems.
#[derive(Parser)]
#[command(name = "horolog", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Simulate(simulate::Arguments),
    Lint(lint::Arguments),
    Verify(verify::Arguments),
    Convert(convert::Arguments),
    Draw(draw::Arguments),
    Translate(translate::Arguments),
    Verifyta(verifyta::Arguments),
    Completions(completions::Arguments),
}

/// The exit statuses. Where several apply, the last one listed here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success,
    Undecided,
    Violated,
    Error,
}

impl Status {
    fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Satisfied | Verdict::Computed(_) => Self::Success,
            Verdict::Violated => Self::Violated,
            Verdict::Unknown(_) | Verdict::Unsupported(_) => Self::Undecided,
            Verdict::Error(_) => Self::Error,
        }
    }
}

fn main() -> ExitCode {
    let status = match command_line::parse().command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Translate(arguments) => translate::run(&arguments),
        Command::Verifyta(arguments) => Ok(verifyta::run(&arguments)),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    let status = status.unwrap_or_else(|failure| {
        messages::print_failure(&failure);
        Status::Error
    });
    ExitCode::from(match status {
        Status::Success => 0,
        Status::Violated => 1,
        Status::Error => 2,
        Status::Undecided => 3,
    })
}

//! The `horolog` executable.

mod check;
mod json;
mod messages;
mod progress;
mod text;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A model checker for real-time systems.
#[derive(Parser)]
#[command(name = "horolog", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
}

/// The exit statuses. Where several apply, the last one listed here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success,
    Undecided,
    Violated,
    Error,
}

fn main() -> ExitCode {
    let status = match Arguments::parse().command {
        Command::Check(arguments) => check::run(&arguments),
    };
    ExitCode::from(match status {
        Status::Success => 0,
        Status::Violated => 1,
        Status::Error => 2,
        Status::Undecided => 3,
    })
}

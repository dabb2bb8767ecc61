//! The `horolog` executable.

mod check;
mod draw;
mod files;
mod input;
mod json;
mod liveness;
mod messages;
mod polynomial;
mod progress;
mod text;
mod translate;
mod verify;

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
    Verify(verify::Arguments),
    Draw(draw::Arguments),
    Translate(translate::Arguments),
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
        Command::Check(arguments) => Ok(check::run(&arguments)),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Translate(arguments) => translate::run(&arguments),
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

//! `horolog completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Status;
use crate::messages::{Failure, delivered};

const EXAMPLES: &str = "\
Examples:
  horolog completions bash > ~/.local/share/bash-completion/completions/horolog
  horolog completions fish > ~/.config/fish/completions/horolog.fish";

/// Print a script that lets a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    // The generator panics where it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    let mut command = crate::Arguments::command();
    clap_complete::generate(arguments.shell, &mut command, "horolog", &mut script);
    delivered(io::stdout().write_all(&script))?;
    Ok(Status::Success)
}

//! `horolog draw`

use std::io::{self, Write};
use std::path::PathBuf;

use horolog::Drawing;

use crate::input::{Limits, ModelFile};
use crate::messages::{self, Failure, delivered};
use crate::progress::Spinner;
use crate::{Status, files};

const EXAMPLES: &str = "\
Examples:
  horolog draw pump.pita -o pump.svg
  horolog draw pump.pita --language | dot -Tpng -o words.png

Exit status: 0 drawn, 2 an error, 3 the model has no such picture or a limit was reached.";

/// Draw the cells of a .pita model with two variables as SVG, or its language as DOT
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// Draw the minimal automaton of the untimed language, as DOT [default: if FILE ends in .dot]
    #[arg(long)]
    language: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (model, options) = (arguments.model.load()?, arguments.limits.options());
    let extension = arguments.output.as_ref().and_then(|path| path.extension());
    let language = arguments.language || extension.is_some_and(|e| e.eq_ignore_ascii_case("dot"));
    let drawing = if language { Drawing::Language } else { Drawing::Cells };
    let picture = model.draw(drawing, &options, &mut Spinner::default());
    match (picture, &arguments.output) {
        (Ok(text), Some(path)) => files::write(path, &text)?,
        (Ok(text), None) => delivered(io::stdout().write_all(text.as_bytes()))?,
        (Err(reason), _) => {
            messages::print_failure(&Failure::Usage(reason.to_string()));
            return Ok(Status::Undecided);
        }
    }
    Ok(Status::Success)
}

//! `horolog draw`

use std::io::{self, Write};
use std::path::PathBuf;

use horolog::{Drawing, Medium};

use crate::input::{Limits, ModelFile};
use crate::messages::{self, Failure, delivered};
use crate::progress::Spinner;
use crate::{Status, files};

const EXAMPLES: &str = "\
Examples:
  horolog draw gate.xml -o gate.svg                the automata, as you laid them out
  horolog draw fischer.tck --zones -o zones.svg
  horolog draw fischer.tck --dot | dot -Tpdf -o fischer.pdf
  horolog draw pump.pita -o pump.svg               the cells of a model with two variables
  horolog draw pump.pita --language | dot -Tpng -o words.png

Exit status: 0 drawn, 2 an error, 3 the model has no such picture or a limit was reached.";

/// Draw the automata or a small zone graph, as SVG or DOT
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// Draw the automata [default, except for .pnml and .pita]
    #[arg(long, group = "subject")]
    automata: bool,
    /// Draw the zone graph, or the reachability graph of a net [default for .pnml]
    #[arg(long, group = "subject")]
    zones: bool,
    /// Draw the minimal automaton of a .pita model's untimed language, as DOT [default for its DOT]
    #[arg(long, group = "subject")]
    language: bool,
    /// Write Graphviz's DOT instead of SVG [default: if FILE ends in .dot or .gv]
    #[arg(long)]
    dot: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Arguments {
    fn medium(&self) -> Result<Medium, Failure> {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        match extension.map(str::to_ascii_lowercase).as_deref() {
            Some(other @ ("png" | "pdf" | "jpg" | "jpeg" | "gif" | "eps")) => Err(Failure::Usage(
                format!("pictures are SVG or DOT; for .{other}, pipe --dot into `dot -T{other}`"),
            )),
            Some("svg") if self.dot || self.language => Err(Failure::Usage(
                "this picture is DOT; for .svg, pipe it into `dot -Tsvg`".into(),
            )),
            Some("dot" | "gv") => Ok(Medium::Dot),
            _ => Ok(if self.dot { Medium::Dot } else { Medium::Svg }),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (model, options) = (arguments.model.load()?, arguments.limits.options());
    arguments.output.as_deref().map(files::check_output).transpose()?;
    let medium = arguments.medium()?;
    let drawing = match arguments {
        Arguments { automata: true, .. } => Drawing::Automata(medium),
        Arguments { zones: true, .. } => Drawing::Zones(medium),
        Arguments { language: true, .. } => Drawing::Language,
        _ => model.usual_drawing(medium),
    };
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

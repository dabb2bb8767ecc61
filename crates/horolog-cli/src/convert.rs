//! `horolog convert`

use std::path::{Path, PathBuf};

use annotate_snippets::Level;
use clap::ValueEnum;
use horolog::Target;

use crate::input::{Limits, ModelFile};
use crate::messages::{self, Failure};
use crate::progress::Spinner;
use crate::queries::QueryList;
use crate::{Status, files};

const EXAMPLES: &str = "\
Examples:
  horolog convert fischer.tck --to xta
  horolog convert gate.xml -o gate.tck --write-queries gate-tck.q
  horolog convert gate.xta -q 'A[] not Train(0).Crash' -o gate.muntax

Exit status: 0 converted, 2 an error, 3 the model cannot be said with the same meaning.";

/// Past so many, the notes are left to the file.
const MAX_NOTES: usize = 10;

/// Write a model in the language of Munta, TChecker or UPPAAL
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    queries: QueryList,
    /// The language to write [default: by the extension of --output]
    #[arg(long, value_enum)]
    to: Option<Language>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the queries, as they read for the new model, to this file
    #[arg(long, value_name = "FILE")]
    write_queries: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Muntax,
    Tck,
    Xta,
}

impl Arguments {
    fn target(&self) -> Result<Target, Failure> {
        let named = || Language::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        match self.to.or_else(named) {
            Some(Language::Muntax) => Ok(Target::Munta),
            Some(Language::Tck) => Ok(Target::Tchecker),
            Some(Language::Xta) => Ok(Target::Xta),
            None => Err(Failure::Usage("name the language with --to muntax, tck or xta".into())),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let (target, model) = (arguments.target()?, arguments.model.load()?);
    let queries = arguments.queries.load(&model)?;
    let output = arguments.output.as_deref().unwrap_or(Path::new("-"));
    let query_file = arguments.write_queries.as_deref();
    if query_file == Some(output) {
        return Err(Failure::Usage("the model and the queries need two different files".into()));
    }
    [output].into_iter().chain(query_file).try_for_each(files::check_output)?;
    let conversion = queries.convert(target, &arguments.limits.options(), &mut Spinner::default());
    let Ok(conversion) = conversion.inspect_err(|refusal| messages::print(Level::ERROR, refusal))
    else {
        return Ok(Status::Undecided);
    };
    files::write(output, &conversion.text)?;
    if let Some(path) = query_file {
        let lines = conversion.queries.iter().flatten().map(|query| format!("{query}\n"));
        files::write(path, &lines.collect::<String>())?;
    }
    let lost = conversion.queries.iter().filter_map(|query| query.clone().err()).map(|mut why| {
        why.text = format!("a query is left out: {}", why.text);
        why
    });
    messages::print_warnings(lost.collect::<Vec<_>>().into_iter());
    conversion.notes.iter().take(MAX_NOTES).for_each(|note| messages::print_note(note));
    if let Some(more @ 1..) = conversion.notes.len().checked_sub(MAX_NOTES) {
        messages::print_note(&format!("{more} more notes stand at the top of the file"));
    }
    Ok(Status::Success)
}

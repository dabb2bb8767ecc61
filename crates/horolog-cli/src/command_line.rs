//! Reading the command line, with tips for the usual slips.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use horolog::Format;

use crate::Arguments;
use crate::text::plain;

/// The arguments of the process, with the subcommand that the name `verifyta` stands for.
fn words() -> Vec<OsString> {
    let mut line: Vec<_> = std::env::args_os().collect();
    let name = line.first().and_then(|program| Path::new(program).file_stem());
    if name.is_some_and(|name| name.eq_ignore_ascii_case("verifyta")) {
        line.splice(..1, ["horolog".into(), "verifyta".into()]);
    }
    line
}

/// The arguments. If they are wrong or ask for help, the process ends.
pub fn parse() -> Arguments {
    let words = words();
    Arguments::try_parse_from(&words).unwrap_or_else(|mut error| {
        let command = words.get(1).map(|word| word.to_string_lossy()).unwrap_or_default();
        let tip = match error.kind() {
            ErrorKind::InvalidSubcommand if Format::from_path(Path::new(&*command)).is_some() => {
                format!("to check a model, say `horolog check {}`", plain(&command))
            }
            ErrorKind::UnknownArgument if command == "verifyta" => {
                "of UPPAAL's flags, only those that --help lists are supported".into()
            }
            _ => error.exit(),
        };
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        error.exit()
    })
}

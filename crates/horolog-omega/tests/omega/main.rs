//! Tests of the crate through its public interface.

mod hoa;
mod languages;
mod limits;
mod random;
mod syntax;

use horolog_omega::{Automaton, Error, Formula};

fn parse(text: &str) -> Formula {
    Formula::parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

fn translate(text: &str) -> Automaton {
    parse(text).translate(&|| false).unwrap()
}

fn read(text: &str) -> Automaton {
    Automaton::from_hoa(text, &|| false).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

/// Whether the error says `unsupported`, and the part of `text` that it points at.
fn blame(text: &str, error: Error) -> (bool, &str) {
    match error {
        Error::Invalid { span, .. } => (false, &text[span]),
        Error::Unsupported { span, .. } => (true, &text[span]),
        Error::Stopped => panic!("nothing asked to stop"),
    }
}

//! UPPAAL's formats: XML and XTA, each in today's syntax or that of version 3.

mod automaton;
pub(crate) mod constants;
mod grammar;
mod nta;
mod restate;
mod system;
mod tree;
mod xta;

use horolog_model::FileId;

use crate::syntax::{Dialect, Parser};
use crate::text::Text;
use crate::{Document, Result, xml};
pub use restate::xml_as_xta;
use tree::Model;

/// The names that the outermost element may have.
const ROOTS: &[&str] = &["nta", "project"];

pub(crate) fn read_xml(file: FileId, source: &str) -> Result<Document> {
    let root = xml::parse(file, source, ROOTS)?;
    in_either_syntax(source, |dialect| nta::model(&root, dialect))
}

pub(crate) fn read_xta(file: FileId, source: &str) -> Result<Document> {
    let text = Text::verbatim(file, source, 0..source.len());
    in_either_syntax(source, |dialect| xta_model(&text, dialect))
}

fn xta_model<'a>(text: &'a Text<'a>, dialect: Dialect) -> Result<Model<'a>> {
    let mut model = Model::default();
    Parser::whole(text, dialect, |parser| parser.system_definition(&mut model))?;
    Ok(model)
}

/// No file says which syntax it has, so that of version 3 is for those that fail in today's.
fn in_either_syntax<'a>(
    source: &str,
    parse: impl Fn(Dialect) -> Result<Model<'a>>,
) -> Result<Document> {
    // Version 3 assigns and instantiates with `:=`.
    let looks_old = || source.contains(":=");
    let build_old = |model| system::build(model, Dialect::Uppaal3);
    match parse(Dialect::Uppaal) {
        // `P(int n)` parses in both, but only version 3 lets `n` stand for a variable.
        Ok(model) => system::build(model, Dialect::Uppaal).or_else(|error| {
            let old = looks_old().then(|| parse(Dialect::Uppaal3).and_then(build_old).ok());
            old.flatten().ok_or(error)
        }),
        Err(error) => match parse(Dialect::Uppaal3) {
            Ok(model) => build_old(model).map_err(|old| if looks_old() { old } else { error }),
            Err(old) if looks_old() && old.span.start > error.span.start => Err(old),
            Err(_) => Err(error),
        },
    }
}

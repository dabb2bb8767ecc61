//! Reads models and queries into the flat network of `horolog-model`.
//!
//! ```
//! use horolog_model::{Query, Sources};
//! use horolog_read::{Format, QueryText, read};
//!
//! let mut sources = Sources::default();
//! let model = sources.add("lamp.tck", "system:lamp\nprocess:P\nlocation:P:off{initial:}");
//! let query = sources.add("query", "A[] P.off");
//! let document = read(Format::Tchecker, &sources, model)?;
//! let query = document.query(&QueryText::whole(&sources, query))?;
//! assert!(matches!(query, Query::Invariantly(_)));
//! # Ok::<(), horolog_model::Diagnostic>(())
//! ```

mod constants;
mod limits;
mod lower;
mod munta;
mod names;
pub mod pita;
mod pnml;
mod query;
mod spelling;
mod syntax;
mod tchecker;
mod text;
mod uppaal;
mod xml;

use horolog_model::{Diagnostic, FileId, Network, Sources, Span};

pub use constants::{Constant, constants};
pub use query::{QueryText, query_file};
pub use spelling::did_you_mean;
pub use uppaal::xml_as_xta;

type Result<T> = std::result::Result<T, Diagnostic>;

/// A format of networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// TChecker's `.tck`.
    Tchecker,
    /// UPPAAL's `.xml`, of any version.
    UppaalXml,
    /// UPPAAL's `.xta`, and the `.ta` of version 3.
    UppaalXta,
    /// Munta's `.muntax`.
    Munta,
    /// Place/transition nets in `.pnml`.
    Pnml,
}

/// A model that has been read, with the names that queries about it may use.
#[derive(Clone, Debug)]
pub struct Document {
    /// The model.
    pub network: Network,
    /// The queries in the model's file, without those that are empty or only a comment.
    pub stored_queries: Vec<QueryText>,
    /// What looks like a mistake but has a meaning.
    pub warnings: Vec<Diagnostic>,
    /// The edges of the text that the network lacks, since their guards are false in every copy.
    pub dropped_edges: Vec<Span>,
    symbols: lower::Symbols,
}

/// Reads the model in `file`, which is decoded and has no byte-order mark.
///
/// # Errors
/// With the first thing that is wrong in the file, or that is past a limit.
pub fn read(format: Format, sources: &Sources, file: FileId) -> Result<Document> {
    let source = source_text(sources, file)?;
    match format {
        Format::Tchecker => tchecker::read(file, source),
        Format::UppaalXml => uppaal::read_xml(file, source),
        Format::UppaalXta => uppaal::read_xta(file, source),
        Format::Munta => munta::read(file, source),
        Format::Pnml => pnml::read(file, source),
    }
}

fn source_text(sources: &Sources, file: FileId) -> Result<&str> {
    let source = &sources.file(file).text;
    limits::BYTES.check(source.len(), Span::new(file, 0..0))?;
    Ok(source)
}

//! Messages that point into the user's files.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use horolog_model::{Diagnostic, Sources};

/// Something to say about a place in a model or a query.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}:{column}: {text}")]
#[non_exhaustive]
pub struct Message {
    /// What there is to say.
    pub text: String,
    /// The name of the file.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The whole text of the file.
    pub content: Arc<str>,
    /// The bytes of that text that are meant.
    pub range: Range<usize>,
}

impl Message {
    pub(crate) fn new(sources: &Sources, diagnostic: &Diagnostic) -> Self {
        let (file, position) =
            (sources.file(diagnostic.span.file), sources.position(diagnostic.span));
        Self {
            text: diagnostic.message.clone(),
            file: file.name.clone(),
            line: position.line,
            column: position.column,
            content: file.text.clone(),
            range: diagnostic.span.range(),
        }
    }
}

impl std::fmt::Debug for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Why a model or a query file could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: std::io::Error,
    },
    /// The file's extension names no format.
    #[error("cannot tell the format of {} from its extension", .0.display())]
    UnknownFormat(PathBuf),
    /// A constant could not be given another value.
    #[error("cannot set `{name}`: {reason}")]
    Constant {
        /// The name that was given.
        name: String,
        /// Why not.
        reason: String,
    },
    /// The file is ill-formed, or past a limit.
    #[error(transparent)]
    Invalid(#[from] Message),
}

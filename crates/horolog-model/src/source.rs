//! The user's texts, places in them, and messages about those places.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::FileId;

/// A range of bytes in a text as the user saved it, on character boundaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The text.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes `range` of `file`. Readers refuse files whose offsets need more than 32 bits.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The least span that holds both `self` and `other`.
    pub fn to(self, other: Span) -> Span {
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The byte offsets.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A message about the user's input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// What is wrong: lower case, without a final full stop.
    pub message: String,
    /// Where.
    pub span: Span,
}

impl Diagnostic {
    /// A message about `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }
}

/// A model file, a query file, or one query from the command line.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The name to show in messages.
    pub name: String,
    /// The decoded text.
    pub text: Arc<str>,
    /// Where each line starts, once a message has needed that.
    lines: Arc<OnceLock<Vec<usize>>>,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// Every text that spans point into. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds a text.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push(SourceFile { name: name.into(), text: text.into(), lines: Arc::default() });
        FileId::new(self.files.len() - 1)
    }

    /// The text with this id.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    /// The characters under `span`.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        let (SourceFile { text, lines, .. }, at) = (self.file(span.file), span.start as usize);
        let after_newlines = text.match_indices('\n').map(|(newline, _)| newline + 1);
        let lines = lines.get_or_init(|| [0].into_iter().chain(after_newlines).collect());
        let line = lines.partition_point(|&start| start <= at);
        Position { line, column: text[lines[line - 1]..at].chars().count() + 1 }
    }
}

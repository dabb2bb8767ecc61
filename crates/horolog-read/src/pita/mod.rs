//! The `.pita` format: polynomial interrupt timed automata and their queries.

mod formula;
mod items;
mod lexer;
mod limits;
mod parser;
mod poly;
mod rules;

use horolog_model::pita::{Automaton, Query};
use horolog_model::{Diagnostic, FileId, Span};

use self::lexer::Kind;
use self::parser::Parser;
use crate::syntax::Dialect;
use crate::text::Text;
use crate::{Constant, QueryText};

/// A query that a model holds, read with the names that are declared before it.
#[derive(Clone, Debug)]
struct StoredQuery {
    span: Span,
    query: Result<Query, Diagnostic>,
}

/// A model that has been read.
#[derive(Clone, Debug)]
pub struct Document {
    /// The model.
    pub automaton: Automaton,
    /// Where its constants get their values.
    pub constants: Vec<Constant>,
    /// The queries in the model's file. An ill-formed one does not spoil the others.
    pub stored_queries: Vec<QueryText>,
    /// In the order of their spans.
    stored: Vec<StoredQuery>,
}

/// Reads the model whose `text` is the whole of `file`.
///
/// # Errors
/// With the first thing outside the queries that breaks a rule, or is past a limit.
pub fn read(file: FileId, text: &str) -> Result<Document, Diagnostic> {
    let (automaton, constants, stored) = Parser::new(Span::new(file, 0..0), text, None)?.file()?;
    let texts = stored.iter().map(|stored| Text::verbatim(file, text, stored.span.range()));
    let stored_queries = texts.filter_map(|text| QueryText::stored(text, Dialect::Query)).collect();
    Ok(Document { automaton, constants, stored_queries, stored })
}

impl Document {
    /// Reads a query about the model.
    ///
    /// # Errors
    /// With the first thing in it that breaks a rule, or is past a limit.
    pub fn query(&self, text: &QueryText) -> Result<Query, Diagnostic> {
        let origin = text.text.origin();
        let stored = self.stored.binary_search_by_key(&origin.start, |stored| stored.span.start);
        if let Some(index) = stored.ok().filter(|&index| self.stored[index].span == origin) {
            return self.stored[index].query.clone();
        }
        let blanked = text.blanked();
        let mut parser = Parser::new(origin, &blanked, Some(&self.automaton))?;
        let query = parser.query()?;
        parser.eat(";");
        match (&query, parser.peek().kind) {
            (Query::Unsupported(_), _) | (_, Kind::End) => Ok(query),
            _ => Err(parser.expected("the end of the query")),
        }
    }

    /// What is wrong with the stored queries.
    pub fn stored_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.stored.iter().filter_map(|stored| stored.query.as_ref().err())
    }
}

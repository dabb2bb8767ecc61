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

/// A query that a model holds. An ill-formed one does not spoil the others.
#[derive(Clone, Debug)]
pub struct StoredQuery {
    /// Its text, without the keyword and the semicolon.
    pub span: Span,
    /// The query, or what is wrong with it.
    pub query: Result<Query, Diagnostic>,
}

/// Reads a model and the queries in it.
pub fn read(file: FileId, text: &str) -> Result<(Automaton, Vec<StoredQuery>), Diagnostic> {
    Parser::new(file, text, None)?.file()
}

/// Reads a text that is one query about `automaton`.
pub fn read_query(automaton: &Automaton, file: FileId, text: &str) -> Result<Query, Diagnostic> {
    let mut parser = Parser::new(file, text, Some(automaton))?;
    let query = parser.query()?;
    parser.eat(";");
    match parser.peek().kind {
        Kind::End => Ok(query),
        _ => Err(parser.expected("the end of the query")),
    }
}

//! From syntax trees to the flat model: name resolution, type checking and constant folding in one
//! pass, for every format and for queries.
//!
//! A template is lowered once for each process, and an edge once for each value of its `select`,
//! so that parameters are plain constants here.

mod assignment;
mod builtin;
mod call;
mod cells;
mod comparison;
mod declaration;
mod evaluate;
mod fold;
mod formula;
mod guard;
mod operator;
mod place;
mod statement;
mod symbols;
mod types;
mod value;

use std::borrow::Cow;

use horolog_model::{Diagnostic, Expr, Network, Span};

use crate::limits::{self, Limit};
use crate::syntax::Dialect;
use crate::{Document, QueryText, Result};
pub(crate) use call::check_arity;
pub(crate) use symbols::{Family, Scope, Symbol, Symbols};
pub(crate) use types::{Domain, Type, sized};
pub(crate) use value::{Form, Value};

/// Builds a network, or reads a query against a finished one, which it then only borrows.
pub(crate) struct Lowerer<'n, 'a> {
    pub network: Cow<'n, Network>,
    pub symbols: Cow<'n, Symbols>,
    pub warnings: Vec<Diagnostic>,
    /// For each edge of a template, whether the network has a copy of it.
    pub kept_edges: foldhash::HashMap<Span, bool>,
    pub dialect: Dialect,
    /// The process being built: its name with a dot, and its own names.
    pub process: Option<(String, Scope)>,
    /// How many of the global names were declared before the text at hand.
    pub horizon: usize,
    /// The names of blocks, quantifiers and `select`, innermost last.
    pub locals: Vec<(&'a str, Symbol)>,
    /// The first feature in a query that cannot be checked.
    pub unsupported: Option<Diagnostic>,
    /// What the function being lowered is known to be and do.
    frame: statement::Frame,
    /// The writes since the start of the innermost part that must have none.
    writes: value::Writes,
    /// A constant operand of `&&`, `||` or `?:` keeps the text at hand from being evaluated.
    unreachable: bool,
    calls: call::CallCount,
    depth: usize,
    edges: usize,
    terms: usize,
    term_limit: Limit,
    steps: evaluate::Steps,
}

impl<'n, 'a> Lowerer<'n, 'a> {
    pub fn for_model(dialect: Dialect) -> Self {
        Self::new(Cow::default(), Cow::default(), dialect, limits::MODEL_TERMS)
    }

    pub fn for_query(document: &'n Document) -> Self {
        let (network, symbols) = (&document.network, &document.symbols);
        Self::new(
            Cow::Borrowed(network),
            Cow::Borrowed(symbols),
            Dialect::Query,
            limits::QUERY_TERMS,
        )
    }

    fn new(
        network: Cow<'n, Network>,
        symbols: Cow<'n, Symbols>,
        dialect: Dialect,
        term_limit: Limit,
    ) -> Self {
        Self {
            network,
            symbols,
            warnings: Vec::new(),
            kept_edges: Default::default(),
            dialect,
            process: None,
            horizon: usize::MAX,
            locals: Vec::new(),
            unsupported: None,
            frame: statement::Frame::default(),
            writes: value::Writes::default(),
            unreachable: false,
            calls: call::CallCount::default(),
            depth: 0,
            edges: 0,
            terms: 0,
            term_limit,
            steps: evaluate::Steps::default(),
        }
    }

    pub fn finish(mut self, stored_queries: Vec<QueryText>) -> Document {
        // Each instance of a template repeats its warnings.
        self.warnings.sort_by_key(|warning| warning.span.start);
        self.warnings.dedup();
        let dropped = self.kept_edges.into_iter().filter(|&(_, kept)| !kept);
        let mut dropped_edges: Vec<_> = dropped.map(|(span, _)| span).collect();
        dropped_edges.sort_by_key(|span| span.start);
        Document {
            dropped_edges,
            network: self.network.into_owned(),
            stored_queries,
            warnings: self.warnings,
            symbols: self.symbols.into_owned(),
        }
    }

    pub fn count_edge(&mut self, span: Span) -> Result<()> {
        self.edges += 1;
        limits::EDGES.check(self.edges, span)
    }

    pub fn warn(&mut self, span: Span, message: String) {
        self.warnings.push(Diagnostic::new(span, message));
    }

    /// Makes every query on the network `unsupported`.
    pub fn give_up(&mut self, span: Span, message: &str) {
        self.network.to_mut().unsupported.get_or_insert_with(|| Diagnostic::new(span, message));
    }

    /// The same, for a model that cannot even be built: the network is left empty.
    pub fn abandon(&mut self, span: Span, message: &str) {
        (self.network, self.symbols) = Default::default();
        self.give_up(span, message);
    }

    /// Stands in for something that UPPAAL accepts but symbolic checking cannot evaluate. The
    /// other formats have no such thing.
    pub fn beyond_symbolic(&mut self, span: Span, message: &str) -> Result<Expr> {
        let diagnostic = Diagnostic::new(span, message);
        match self.dialect {
            Dialect::Tchecker | Dialect::Munta => return Err(diagnostic),
            Dialect::Query => {
                self.unsupported = self.unsupported.take().or(Some(diagnostic.clone()))
            }
            Dialect::Uppaal | Dialect::Uppaal3 => {}
        }
        Ok(Expr::Unsupported(Box::new(diagnostic)))
    }

    fn in_query(&self) -> bool {
        self.dialect == Dialect::Query
    }

    /// Counts work against the limit on expansion.
    #[inline]
    pub fn spend(&mut self, terms: usize, span: Span) -> Result<()> {
        self.terms += terms;
        self.term_limit.check(self.terms, span)
    }

    /// Lowers something that lies `levels` deeper in the resulting tree.
    #[inline]
    fn descend<T>(
        &mut self,
        levels: usize,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(1, span)?;
        limits::CALL_NESTING.check(self.depth + levels, span)?;
        self.depth += levels;
        self.frame.deepest = self.frame.deepest.max(self.depth);
        let lowered = lower(self);
        self.depth -= levels;
        lowered
    }

    /// Forgets the local names that `lower` declares.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.frame.block_start, self.locals.len());
        let lowered = lower(self);
        self.locals.truncate(self.frame.block_start);
        self.frame.block_start = outer;
        lowered
    }

    /// Lowers text that is never evaluated if `skipped`.
    fn skipped_if<T>(&mut self, skipped: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.unreachable;
        self.unreachable |= skipped;
        let lowered = lower(self);
        self.unreachable = outer;
        lowered
    }
}

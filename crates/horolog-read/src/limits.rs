//! The sizes past which input is refused.

use horolog_model::{Diagnostic, Span};

/// A greatest count, and what is counted.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub most: usize,
    pub what: &'static str,
}

pub(crate) const BYTES: Limit = Limit { most: 1 << 30, what: "bytes in a file" };
pub(crate) const NESTING: Limit = Limit { most: 200, what: "levels of nesting" };
pub(crate) const CALL_NESTING: Limit =
    Limit { most: 600, what: "levels of nesting, counted through function calls" };
pub(crate) const CELLS: Limit =
    Limit { most: 2_000_000, what: "variables, channels and array elements" };
pub(crate) const CLOCKS: Limit = Limit { most: 1000, what: "clocks" };
pub(crate) const PROCESSES: Limit = Limit { most: 10_000, what: "processes" };
pub(crate) const EDGES: Limit =
    Limit { most: 2_000_000, what: "edges after templates and `select` are expanded" };
pub(crate) const MODEL_TERMS: Limit =
    Limit { most: 20_000_000, what: "terms after templates and quantifiers are expanded" };
pub(crate) const QUERY_TERMS: Limit =
    Limit { most: 5_000_000, what: "terms in a query after its quantifiers are expanded" };
pub(crate) const CONSTANT_STEPS: Limit =
    Limit { most: 50_000_000, what: "steps to compute the constants" };

impl Limit {
    /// Refuses a `count` above the limit.
    #[inline]
    pub fn check(self, count: usize, span: Span) -> Result<(), Diagnostic> {
        if count <= self.most { Ok(()) } else { Err(self.refusal(span)) }
    }

    #[cold]
    pub fn refusal(self, span: Span) -> Diagnostic {
        Diagnostic::new(span, format!("more than {} {}, which is the limit", self.most, self.what))
    }
}

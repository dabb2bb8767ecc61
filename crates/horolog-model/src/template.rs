//! Automata as the user drew them, before they were instantiated.

use std::sync::Arc;

use crate::{Drawing, ProcessId, Span};

/// What several processes are copies of. No algorithm reads it.
///
/// A process has all the locations of its template. Of each transition it has one edge for each
/// choice of `select` and each way through branch points, and none where the guard is always false.
#[derive(Clone, Debug)]
pub struct Template {
    /// Its name.
    pub name: String,
    /// Its instances; at least one.
    pub processes: Vec<ProcessId>,
    /// They are numbered after the locations.
    pub branch_points: Vec<Arc<Drawing>>,
    /// In the order of the file.
    pub transitions: Vec<Transition>,
}

/// An arrow of a [`Template`].
#[derive(Clone, Debug)]
pub struct Transition {
    /// The number of the location or branch point where it starts.
    pub source: usize,
    /// The number of the one where it ends.
    pub target: usize,
    /// How the user drew it.
    pub drawing: Arc<Drawing>,
    /// The declaration, which is also the span of each edge that starts with it.
    pub span: Span,
}

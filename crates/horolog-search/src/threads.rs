//! Threads for explorers.

use std::thread::{Builder, Scope, ScopedJoinHandle};

/// An explorer may recurse once for each process of a model. Only touched pages take memory.
const STACK: usize = 64 << 20;

/// Starts a thread whose stack is large enough for any explorer.
///
/// # Panics
/// If the system refuses the thread.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    Builder::new().stack_size(STACK).spawn_scoped(scope, work).expect("a thread can be started")
}

//! Starting and joining the threads of a search.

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

/// The result of a thread, whose panic goes on in this one.
pub(crate) fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on so many threads, of which this is one, and gathers the results.
pub(crate) fn in_parallel<T: Send>(threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let work = &work;
        let others: Vec<_> = (1..threads).map(|index| spawn(scope, move || work(index))).collect();
        std::iter::once(work(0)).chain(others.into_iter().map(join)).collect()
    })
}

//! Keeps long computations within the caller's patience and deep ones within their stack.

use std::cell::Cell;

use crate::error::{Error, Result};

/// Polled during long computations, which end with [`Error::Stopped`] once it returns `true`.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Polls a [`Stop`] now and then, and remembers its first `true`.
///
/// Inner operations that cannot fail return arbitrary values once it has fired, so nothing may be
/// handed out without a last [`check`](Self::check).
pub(crate) struct Watch<'a> {
    stop: Stop<'a>,
    steps: Cell<u64>,
    fired: Cell<bool>,
}

impl<'a> Watch<'a> {
    pub fn new(stop: Stop<'a>) -> Self {
        Self { stop, steps: Cell::new(0), fired: Cell::new(false) }
    }

    /// Counts one small step of work, and tells whether to give up.
    #[inline]
    pub fn fired(&self) -> bool {
        let steps = self.steps.replace(self.steps.get() + 1);
        if steps.is_multiple_of(256) && (self.stop)() {
            self.fired.set(true);
        }
        self.fired.get()
    }

    /// The work done so far. Unlike time, it is the same in every run.
    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.fired() { Err(Error::Stopped) } else { Ok(()) }
    }
}

/// Runs `work`, which recurses at most `depth` levels, on a stack that is large enough.
pub(crate) fn with_stack<T: Send>(depth: usize, work: impl FnOnce() -> T + Send) -> T {
    const BYTES_PER_LEVEL: usize = 2 << 10;
    const SHALLOW: usize = 256;
    if depth <= SHALLOW {
        return work();
    }
    let thread = std::thread::Builder::new().stack_size((depth + 4 * SHALLOW) * BYTES_PER_LEVEL);
    std::thread::scope(|scope| {
        let worker = thread.spawn_scoped(scope, work).expect("there is memory for a stack");
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

//! The signal that ends a long computation.

/// The computation was told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the computation was stopped")]
pub struct Stopped;

pub(crate) type Result<T> = std::result::Result<T, Stopped>;

/// Asked in inner loops whether to give up, so it has to be cheap.
#[derive(Clone, Copy)]
pub struct Stop<'a>(pub &'a (dyn Fn() -> bool + Sync));

impl Stop<'_> {
    /// Lets every computation finish.
    pub const NEVER: Stop<'static> = Stop(&|| false);

    /// An error once the work has to end.
    #[inline]
    pub fn check(self) -> Result<()> {
        if (self.0)() { Err(Stopped) } else { Ok(()) }
    }
}

//! Why there is no formula or automaton.

use std::ops::Range;

/// Why there is no formula or automaton. A span is a range of bytes in the text that was read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text is ill-formed, or past a limit.
    #[error("{message}")]
    Invalid {
        /// What is wrong.
        message: String,
        /// Where.
        span: Range<usize>,
    },
    /// The text is well-formed, but uses a feature that is not offered.
    #[error("{message}")]
    Unsupported {
        /// Which feature.
        message: String,
        /// Where.
        span: Range<usize>,
    },
    /// The caller's [`Stop`](crate::Stop) asked to give up.
    #[error("the work on the automaton was stopped")]
    Stopped,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn invalid<T>(message: impl Into<String>, span: Range<usize>) -> Result<T> {
    Err(Error::Invalid { message: message.into(), span })
}

pub(crate) fn unsupported<T>(message: impl Into<String>, span: Range<usize>) -> Result<T> {
    Err(Error::Unsupported { message: message.into(), span })
}

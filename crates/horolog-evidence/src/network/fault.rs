//! Why a check ends without accepting.

/// Tells whether the work is to be given up.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// The result of any part of a check.
pub type Result<T> = std::result::Result<T, Box<Fault>>;

/// Why evidence is not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It does not prove its claim.
    Rejected(String),
    /// It holds a state in which the model or the query has a run-time error.
    Error(String),
    /// The claim lies outside what this checker can confirm.
    Unsupported(String),
    /// The caller gave up.
    Stopped,
}

impl Fault {
    /// Says where the fault lies.
    pub(crate) fn at(mut self: Box<Self>, place: &str) -> Box<Self> {
        if let Self::Rejected(reason) | Self::Error(reason) = &mut *self {
            *reason = format!("{place}: {reason}");
        }
        self
    }

    /// The fault, if it lies in the model and so counts only where its step can be taken. A file
    /// must not be able to put a step in doubt, as by a scale at which a constant overflows.
    pub(crate) fn of_model(self: Box<Self>) -> Result<Box<Self>> {
        if matches!(*self, Self::Error(_) | Self::Unsupported(_)) { Ok(self) } else { Err(self) }
    }
}

#[cold]
pub(crate) fn rejected(reason: impl Into<String>) -> Box<Fault> {
    Box::new(Fault::Rejected(reason.into()))
}

#[cold]
pub(crate) fn error(what: impl std::fmt::Display) -> Box<Fault> {
    Box::new(Fault::Error(format!("there is a run-time error: {what}")))
}

#[cold]
pub(crate) fn unsupported(reason: impl Into<String>) -> Box<Fault> {
    Box::new(Fault::Unsupported(reason.into()))
}

#[inline]
pub(crate) fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(rejected(otherwise)) }
}

pub(crate) fn heed(stop: Stop<'_>) -> Result<()> {
    if stop() { Err(Box::new(Fault::Stopped)) } else { Ok(()) }
}

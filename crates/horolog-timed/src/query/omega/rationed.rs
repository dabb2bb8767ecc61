//! A limit on the states of a search whose answer is not needed at any price.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use horolog_search::{Halt, Limit, State, Successors};

use crate::code::Failed;
use crate::space::Mode;
use crate::step::Stepper;
use crate::system::System;

/// A mode that gives up after so many states.
pub(super) struct Rationed<'m> {
    inner: &'m dyn Mode,
    ration: u64,
    visited: AtomicU64,
}

impl<'m> Rationed<'m> {
    pub fn new(inner: &'m dyn Mode, ration: u64) -> Self {
        Self { inner, ration, visited: 0.into() }
    }
}

impl Mode for Rationed<'_> {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        self.inner.prepare(stepper);
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        self.inner.initial(stepper, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        state: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        self.inner.expand(stepper, state, out)
    }

    fn inspect(&self, _: &mut Stepper<'_>) -> Result<(), Halt> {
        if self.visited.fetch_add(1, Relaxed) < self.ration {
            Ok(())
        } else {
            Err(Limit::Abandoned.into())
        }
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        self.inner.is_transient(system, key)
    }
}

//! Strong non-Zenoness: an extra clock that has to reach a constant between accepting steps
//! (Tripakis, Yovine and Bouajjani, "Checking timed Büchi automata emptiness efficiently", 2005).
//!
//! It asks nothing of the model, but its zones can be exponentially many more.

use horolog_search::{Colours, State, Successors};

use super::{END, TIME};
use crate::code::Failed;
use crate::space::Mode;
use crate::step::{Stepper, Ticker};
use crate::system::System;

/// Adds silent ticks, with the colour [`TIME`], to the steps of a mode.
pub(super) struct Ticking<'m> {
    pub inner: &'m dyn Mode,
    pub ticker: Ticker,
    /// Only states with a step of these colours tick, which keeps the zones fewer.
    pub gate: Colours,
}

impl Mode for Ticking<'_> {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        self.inner.prepare(stepper);
        stepper.ticker = Some(self.ticker);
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
        let first = out.len();
        self.inner.expand(stepper, state, out)?;
        let mut ticks = false;
        for index in first..out.len() {
            let colours = out.edit(index).1;
            if *colours & END != 0 {
                *colours |= TIME;
            } else {
                ticks |= *colours & self.gate == self.gate;
            }
        }
        if ticks && !self.is_transient(stepper.system, state.key) {
            stepper.tick(TIME, out)?;
        }
        Ok(())
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        self.inner.is_transient(system, key)
    }
}

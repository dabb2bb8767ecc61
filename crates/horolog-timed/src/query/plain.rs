//! The model's own steps, with no reduction and no goal.

use horolog_search::{State, Successors};

use crate::code::Failed;
use crate::space::Mode;
use crate::step::Stepper;

#[derive(Clone, Copy, Default)]
pub(super) struct Plain {
    /// Whether each state's deadlocks are found with its successors.
    pub deadlocks: bool,
    /// See [`Stepper::start`].
    pub reads_clocks: bool,
}

impl Mode for Plain {
    fn prepare<'a>(&'a self, stepper: &mut Stepper<'a>) {
        stepper.wants_enablings = self.deadlocks;
    }

    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.start(self.reads_clocks, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        _: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.successors_and_deadlocks(out)
    }
}

//! A system as a state space for the searches.

use horolog_search::{
    Budget, Dictionary, Explorer, Halt, Name, Order, State, StateSpace, Successors,
};

use crate::code::{Failed, Fault};
use crate::reduce::symmetry::Canonicaliser;
use crate::step::Stepper;
use crate::system::System;

/// What one kind of query makes of the model's steps.
pub(crate) trait Mode: Sync {
    /// Sets up a new stepper.
    fn prepare<'a>(&'a self, _: &mut Stepper<'a>) {}

    /// Appends the initial states.
    fn initial<'a>(&'a self, stepper: &mut Stepper<'a>, out: &mut Successors)
    -> Result<(), Failed>;

    /// Appends the successors of `state`, which the stepper has loaded.
    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        state: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed>;

    /// Looks at a state that has just been expanded. Replays leave this out.
    fn inspect(&self, _: &mut Stepper<'_>) -> Result<(), Halt> {
        Ok(())
    }

    /// See [`StateSpace::is_transient`].
    fn is_transient(&self, _: &System<'_>, _key: &[u64]) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    pub system: &'a System<'a>,
    pub mode: &'a dyn Mode,
    pub budget: &'a Budget,
}

/// A stepper in a mode.
pub(crate) struct Walker<'a> {
    mode: &'a dyn Mode,
    pub stepper: Stepper<'a>,
    /// With symmetry. The list holds successors until they are rewritten.
    canonicaliser: Option<Box<(Canonicaliser<'a>, Successors)>>,
}

impl<'a> Space<'a> {
    pub fn walker(&self) -> Walker<'a> {
        let mut stepper = Stepper::new(self.system, self.budget);
        self.mode.prepare(&mut stepper);
        let canonicaliser = Canonicaliser::new(self.system)
            .map(|one| Box::new((one, Successors::new(self.key_words()))));
        Walker { mode: self.mode, stepper, canonicaliser }
    }
}

impl Walker<'_> {
    /// Appends the successors of a state, or the initial states.
    pub fn step(&mut self, from: Option<State<'_>>, out: &mut Successors) -> Result<(), Fault> {
        self.step_named(from, None, out)
    }

    /// The same list, before each state becomes its representative.
    pub fn plain_step(
        &mut self,
        from: Option<State<'_>>,
        out: &mut Successors,
    ) -> Result<(), Fault> {
        if let (Some(canonicaliser), Some(state)) = (&mut self.canonicaliser, from) {
            canonicaliser.0.find_twins(state, &mut self.stepper.twins);
        }
        self.step_in_mode(from, None, out)
    }

    #[inline(always)]
    fn step_named(
        &mut self,
        from: Option<State<'_>>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Fault> {
        let Some(mut taken) = self.canonicaliser.take() else {
            return self.step_in_mode(from, name, out);
        };
        let (canonicaliser, plain) = &mut *taken;
        from.into_iter().for_each(|state| canonicaliser.find_twins(state, &mut self.stepper.twins));
        plain.clear();
        let result = self.step_in_mode(from, name, plain);
        canonicaliser.rewrite(plain, out);
        self.canonicaliser = Some(taken);
        result
    }

    #[inline(always)]
    fn step_in_mode(
        &mut self,
        from: Option<State<'_>>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Fault> {
        let result = match from {
            Some(state) => {
                self.stepper.load(state, name);
                self.mode.expand(&mut self.stepper, state, out)
            }
            None => self.mode.initial(&mut self.stepper, out),
        };
        if self.stepper.has_overflowed() {
            return Err(Fault::NarrowLane);
        }
        result.map_err(|failed| self.stepper.m.take_fault(failed))
    }
}

/// A search only learns that it has to stop. Replaying its path meets the fault again.
fn halt(fault: Fault) -> Halt {
    if let Fault::Limit(limit) = fault { Halt::Limit(limit) } else { Halt::Stop }
}

impl Explorer for Walker<'_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.step(None, out).map_err(halt)
    }

    fn expand(
        &mut self,
        state: State<'_>,
        name: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        self.step_named(Some(state), name, out).map_err(halt)?;
        self.mode.inspect(&mut self.stepper)
    }
}

impl StateSpace for Space<'_> {
    fn key_words(&self) -> usize {
        self.system.layout.key_words()
    }

    fn order(&self) -> &dyn Order {
        self.system
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(self.walker())
    }

    fn dictionary(&self) -> Option<&Dictionary> {
        Some(&self.system.knowledge.contexts)
    }

    fn has_extents(&self) -> bool {
        self.system.clocks() > 0
    }

    fn is_transient(&self, key: &[u64]) -> bool {
        self.mode.is_transient(self.system, key)
    }
}

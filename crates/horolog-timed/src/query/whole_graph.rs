//! A walk through all states of a space, without subsumption and with every step recorded.

use std::rc::Rc;

use foldhash::HashMap;
use horolog_search::{Colours, State, StateSpace, Successors};

use super::{Checker, Setback};
use crate::code::Fault;
use crate::space::Space;
use crate::step::{Step, Stepper};

/// A step, with the number of the state that it leads to.
pub(super) struct Transition {
    pub step: Step,
    pub colours: Colours,
    pub target: usize,
}

impl Checker<'_> {
    /// Shows `visit` each state with its transitions and with the stepper that has just expanded
    /// it. States are numbered in that order, which is breadth-first. Number 0 is no state, and its
    /// transitions lead to the initial ones.
    pub(super) fn visit_whole_graph<'s>(
        &self,
        space: Space<'s>,
        mut visit: impl FnMut(
            Option<State<'_>>,
            Vec<Transition>,
            &mut Stepper<'s>,
        ) -> Result<(), Setback>,
    ) -> Result<(), Setback> {
        let (mut walker, mut out) = (space.walker(), Successors::new(space.key_words()));
        let mut numbers = HashMap::<Rc<[u64]>, usize>::default();
        // Each state, with its parent and which of its successors it is.
        let mut states = vec![(Rc::<[u64]>::from([]), 0, 0)];
        for here in 0.. {
            let Some((words, ..)) = states.get(here).cloned() else { break };
            self.budget.check()?;
            self.budget.add_visited(1);
            let state = words.split_at_checked(space.key_words());
            let state = state.map(|(key, extent)| State { key, extent });
            out.clear();
            walker.stepper.record = Some(Vec::new());
            match walker.step(state, &mut out) {
                Ok(()) => {}
                Err(Fault::Limit(limit)) => return Err(limit.into()),
                Err(_) => {
                    let back = std::iter::successors(Some(here), |&at| Some(states[at].1));
                    let mut path: Vec<_> =
                        back.take_while(|&at| at != 0).map(|at| states[at].2).collect();
                    path.reverse();
                    return Err(self.stopped(space, &path));
                }
            }
            let steps = out.iter().zip(walker.stepper.record.take().unwrap_or_default());
            let transitions = steps.zip(0..).map(|((next, step), index)| {
                let words: Rc<[u64]> = [next.state.key, next.state.extent].concat().into();
                let target = *numbers.entry(words.clone()).or_insert_with(|| {
                    states.push((words, here, index));
                    states.len() - 1
                });
                Transition { step, colours: next.colours, target }
            });
            visit(state, transitions.collect(), &mut walker.stepper)?;
        }
        Ok(())
    }
}

//! The steps that one concrete state offers, now or after a delay.
//!
//! The successor generator lists the steps of a zone that holds the state, each with the
//! constraints under which it is taken. Those are then solved for the delay.

use std::rc::Rc;

use dashu::rational::RBig;
use horolog_search::{State, Successors};
use horolog_zone::{Bound, Constraint};

use super::window::{Motion, Window};
use crate::code::{Failed, Fault};
use crate::program::EdgeNo;
use crate::run::Time;
use crate::schedule::Leg;
use crate::step::{Step, StepKind, Stepper};

/// A step with the symbolic state that it leads to.
pub(super) struct Arrival {
    pub step: Step,
    key: Vec<u64>,
    extent: Vec<u64>,
}

impl Arrival {
    pub fn state(&self) -> State<'_> {
        State { key: &self.key, extent: &self.extent }
    }
}

/// A concrete state.
#[derive(Clone)]
pub(super) struct Moment {
    /// The latest step.
    pub arrival: Rc<Arrival>,
    /// Whether a delay rather than that step has led here.
    pub is_later: bool,
    /// By global number, with 0 for clock 0.
    pub clocks: Vec<RBig>,
    pub now: Time,
}

/// Edges that can be taken together after any delay of a window.
pub(super) struct Opening {
    pub edges: Vec<EdgeNo>,
    pub window: Window,
    /// The parts of the window, which diagonal constraints and priorities may tell apart.
    pub parts: Vec<(Window, Rc<Arrival>)>,
}

/// What a state's steps fail with, and the edges that were being taken.
pub(super) type Failure = (Fault, Vec<EdgeNo>);

/// The steps that `expand` records, each with its target.
pub(super) fn recorded<'a>(
    stepper: &mut Stepper<'a>,
    expand: impl FnOnce(&mut Stepper<'a>, &mut Successors) -> Result<(), Failed>,
) -> Result<Vec<Rc<Arrival>>, Failure> {
    let mut out = Successors::new(stepper.system.layout.key_words());
    (stepper.record, stepper.attempt) = (Some(Vec::new()), None);
    expand(stepper, &mut out).map_err(|failed| {
        (stepper.m.take_fault(failed), stepper.attempt.take().unwrap_or_default().0)
    })?;
    if stepper.has_overflowed() {
        return Err((Fault::NarrowLane, Vec::new()));
    }
    let arrival = |(step, next): (Step, horolog_search::Successor<'_>)| {
        Rc::new(Arrival { step, key: next.state.key.into(), extent: next.state.extent.into() })
    };
    Ok(stepper.record.take().into_iter().flatten().zip(out.iter()).map(arrival).collect())
}

impl Moment {
    fn leg(&self) -> &Leg {
        &self.arrival.step.leg
    }

    fn motion(&self, clock: u16) -> Motion {
        let runs = clock != 0 && !self.leg().stopped.contains(&clock);
        (self.clocks[usize::from(clock)].clone(), runs)
    }

    /// A clock once the writes of `leg` have followed a delay.
    fn motion_after(&self, leg: &Leg, clock: u16) -> Motion {
        let write = leg.writes.iter().find(|write| write.clock == clock);
        let (value, runs) = self.motion(write.map_or(clock, |write| write.source));
        (value + RBig::from(write.map_or(0, |write| write.offset)), runs)
    }

    pub fn holds(&self, atom: Constraint) -> bool {
        Window::new(false).meeting(&[atom], |clock| self.motion(clock)).is_some()
    }

    /// The delays that the invariants allow. Munta's initial state may break them.
    pub fn delays(&self) -> Window {
        let all = Window::new(self.leg().may_delay);
        all.meeting(&self.leg().stay, |clock| self.motion(clock)).unwrap_or(Window::new(false))
    }

    pub fn after(&self, delay: &Time) -> Self {
        let advance = |clock| match self.motion(clock) {
            (value, true) => value + &delay.0,
            (value, false) => value,
        };
        let clocks = (0..self.clocks.len() as u16).map(advance).collect();
        let now = Time(&self.now.0 + &delay.0);
        Self { arrival: self.arrival.clone(), is_later: true, clocks, now }
    }

    pub fn taking(&self, arrival: &Rc<Arrival>) -> Self {
        let written = |clock| self.motion_after(&arrival.step.leg, clock).0;
        let clocks = (0..self.clocks.len() as u16).map(written).collect();
        Self { arrival: arrival.clone(), is_later: false, clocks, now: self.now.clone() }
    }

    /// The least zone with integer bounds that holds all that a delay leads to, in local clocks.
    fn future(&self, clocks: &[u16]) -> Vec<Constraint> {
        let all = || (0..).zip(clocks.iter().map(|&clock| self.motion(clock)));
        let mut atoms = Vec::new();
        for ((left, (high, grows)), (right, (low, keeps_up))) in
            all().flat_map(|left| all().map(move |right| (left.clone(), right)))
        {
            let difference = high - low;
            if left != right
                && (keeps_up || !grows)
                && let Ok(constant) = i32::try_from(difference.ceil())
            {
                let bound = Bound::new(constant.into(), !difference.is_int());
                atoms.push(Constraint { left, right, bound });
            }
        }
        atoms
    }

    /// The openings, in the order of their edges.
    pub fn openings(&self, stepper: &mut Stepper<'_>) -> Result<Vec<Opening>, Failure> {
        let mut expand = |narrowly: bool| {
            recorded(stepper, |stepper, out| {
                stepper.load(self.arrival.state(), None);
                if narrowly {
                    let non_empty =
                        stepper.zone.constrain(&self.future(&stepper.source.frame.clocks));
                    debug_assert!(non_empty, "the zone holds the state");
                }
                stepper.successors(0, out)
            })
        };
        // An error may lie in a part of the zone that this state does not lead to.
        let arrivals = expand(false).or_else(|_| expand(true))?;
        let delays = self.delays();
        let part = |arrival: Rc<Arrival>| {
            let Step { kind: StepKind::Edges(edges), leg, .. } = &arrival.step else { return None };
            let guarded = delays.clone().meeting(&leg.guard, |clock| self.motion(clock))?;
            let window = guarded.meeting(&leg.entry, |clock| self.motion_after(leg, clock))?;
            Some((edges.clone(), window, arrival))
        };
        let mut parts: Vec<_> = arrivals.into_iter().filter_map(part).collect();
        parts.sort_by_cached_key(|(edges, window, _)| (edges.clone(), window.beginning()));
        let mut openings: Vec<Opening> = Vec::new();
        for (edges, window, arrival) in parts {
            let last = openings.last_mut().filter(|last| last.edges == edges);
            if !last.is_some_and(|last| last.window.extend(&window)) {
                openings.push(Opening { edges, window: window.clone(), parts: Vec::new() });
            }
            openings.last_mut().expect("it is pushed").parts.push((window, arrival));
        }
        Ok(openings)
    }
}

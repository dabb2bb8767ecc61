//! Walking through a network by hand: one concrete state at a time, with exact clocks.

mod evaluate;
mod outlook;
mod window;

use std::rc::Rc;

use dashu::rational::RBig;
use horolog_model::{CellId, CellKind, Diagnostic, Expr, Network, Place, Storage};
use horolog_search::{Budget, Limit};
use horolog_zone::Lane;

use self::outlook::{Arrival, Failure, Moment, Opening, recorded};
pub use self::window::Window;
use crate::analysis::clock_bounds::Demand;
use crate::code::Fault;
use crate::program::Program;
use crate::query::{Finding, Verdict};
use crate::replay::Narrator;
use crate::run::{Ending, Move, Run, Snapshot, Time};
use crate::step::Stepper;
use crate::system::{System, Widths};

/// A step that is possible now or after a delay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// Who moves how.
    pub moves: Vec<Move>,
    /// The delays after which it is possible.
    pub window: Window,
}

/// A run under construction.
pub struct Simulator<'a> {
    stepper: Stepper<'a>,
    /// It is in the present state.
    narrator: Narrator<'a>,
    starts: Vec<Rc<Arrival>>,
    /// From an initial state to the present one.
    history: Vec<Moment>,
    /// What going back has undone, the nearest last.
    undone: Vec<Moment>,
    openings: Result<Vec<Opening>, Failure>,
    lacks_reals: bool,
}

fn finding(fault: Fault) -> Finding {
    let verdict = match fault {
        Fault::Error(error) => Verdict::Error(error),
        Fault::Unsupported(reason) => Verdict::Unsupported(reason),
        Fault::Undecided(reason) => Verdict::Unknown(reason),
        Fault::Limit(limit) => Verdict::Unknown(limit.to_string()),
        Fault::NarrowLane | Fault::NarrowField => Verdict::Unknown(Limit::Capacity.to_string()),
    };
    Finding::new(verdict, None)
}

/// Hands `work` a simulator in the first initial state, or says why there can be none.
pub fn simulate<T>(
    network: &Network,
    budget: &Budget,
    work: impl FnOnce(Simulator<'_>) -> T,
) -> Result<T, Finding> {
    network.unsupported.clone().map_or(Ok(()), Err::<_, Diagnostic>)?;
    // The user may ask for any meta variable. Doubles are kept only where steps depend on them,
    // since the others may be set by what cannot be evaluated.
    let cells = || network.cells.iter().zip((0..).map(CellId));
    let metas: Vec<_> = cells()
        .filter(|(cell, _)| cell.storage == Storage::Meta && cell.kind != CellKind::Real)
        .map(|(cell, id)| Expr::Load(Place::cell(id, cell.span)))
        .collect();
    let observed = Vec::from_iter(&metas);
    let trimmed = horolog_model::trim(network, &observed);
    let lacks_reals = cells().any(|(cell, id)| cell.storage != trimmed.cells[id.index()].storage);
    let program = Program::new(&trimmed, &observed)?;
    let widths = Widths { lane: Lane::I64, elastic_bits: 32 };
    let system = System::new(&program, &Demand::default(), widths)?;
    let mut stepper = Stepper::new(&system, budget);
    let starts = recorded(&mut stepper, |stepper, out| stepper.start(false, out))
        .map_err(|(fault, _)| finding(fault))?;
    if starts.is_empty() {
        let reason = "no initial state meets the invariants";
        return Err(Finding::new(Verdict::Unknown(reason.into()), None));
    }
    let (narrator, openings) = (Narrator::new(&system), Ok(Vec::new()));
    let (history, undone) = Default::default();
    let mut simulator =
        Simulator { stepper, narrator, starts, history, undone, openings, lacks_reals };
    simulator.restart(0);
    Ok(work(simulator))
}

impl Simulator<'_> {
    fn present(&self) -> &Moment {
        self.history.last().expect("there is a start")
    }

    fn enter(&mut self, moment: Moment) {
        self.narrator.apply(&moment.arrival.step);
        self.openings = moment.openings(&mut self.stepper);
        self.history.push(moment);
    }

    /// How many initial states there are; at least one.
    pub fn starts(&self) -> usize {
        self.starts.len()
    }

    /// Forgets the run, and goes to the initial state with this index.
    ///
    /// # Panics
    /// If there is no such state.
    pub fn restart(&mut self, start: usize) {
        let system = self.stepper.system;
        (self.narrator, self.history, self.undone) = (Narrator::new(system), vec![], vec![]);
        let (arrival, clocks) = (self.starts[start].clone(), vec![RBig::ZERO; system.clocks() + 1]);
        self.enter(Moment { arrival, is_later: false, clocks, now: Time::default() });
    }

    /// The present state.
    pub fn state(&self) -> Snapshot {
        self.narrator.snapshot(&self.present().clocks)
    }

    /// The time since the start.
    pub fn now(&self) -> &Time {
        &self.present().now
    }

    /// How long the present state may wait.
    pub fn delays(&self) -> Window {
        self.present().delays()
    }

    /// Why there are no choices, if that is because one of the steps fails.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<Finding> {
        self.openings.as_ref().err().map(|(fault, _)| finding(fault.clone()))
    }

    /// The steps that are possible now or after a delay. If one of them fails, there are none.
    pub fn choices(&mut self) -> Vec<Choice> {
        let choice = |opening: &Opening| Choice {
            moves: self.narrator.moves(&opening.edges),
            window: opening.window.clone(),
        };
        self.openings.iter().flatten().map(choice).collect()
    }

    /// Lets time pass, and tells whether that is allowed.
    pub fn wait(&mut self, delay: &Time) -> bool {
        let is_allowed = delay.0.is_zero() || self.delays().contains(delay);
        if is_allowed && !delay.0.is_zero() {
            self.undone.clear();
            self.enter(self.present().after(delay));
        }
        is_allowed
    }

    /// Waits, and then takes the choice with this index. Tells whether that is possible, and does
    /// neither if not.
    pub fn take(&mut self, choice: usize, delay: &Time) -> bool {
        let opening = self.openings.iter().flatten().nth(choice);
        let mut parts = opening.into_iter().flat_map(|opening| &opening.parts);
        let Some((_, arrival)) = parts.find(|(window, _)| window.contains(delay)) else {
            return false;
        };
        if !delay.0.is_zero() {
            self.history.push(self.present().after(delay));
        }
        let next = self.present().taking(arrival);
        self.undone.clear();
        self.enter(next);
        true
    }

    /// Takes up to so many steps, each with a random choice and delay. Tells how many it took.
    pub fn walk(&mut self, steps: usize, seed: u64) -> usize {
        let mut random = fastrand::Rng::with_seed(seed);
        // A longer wait leads to nothing that a guard could tell from a shorter one.
        let constants = self.stepper.system.program.clock_facts.constants();
        let constants = constants.bounds.values().map(|bounds| bounds.largest());
        let patience = (constants.fold(-1, i64::max) + 1) as u64;
        let mut step = || {
            let openings = self.openings.as_ref().ok().filter(|all| !all.is_empty())?;
            // Drawing 64 bits makes a seed mean the same on every platform.
            let choice = random.u64(..openings.len() as u64) as usize;
            let delay = openings[choice].window.plain(self.now(), patience, |n| random.u64(..=n));
            self.take(choice, &delay).then_some(())
        };
        (0..steps).map_while(|_| step()).count()
    }

    /// Undoes up to so many steps and delays. Tells how many it undid.
    pub fn back(&mut self, count: usize) -> usize {
        let count = count.min(self.history.len() - 1);
        self.undone.extend(self.history.drain(self.history.len() - count..).rev());
        self.resume();
        count
    }

    /// Does again up to so many steps and delays that [`back`](Self::back) undid. Tells how many.
    pub fn forward(&mut self, count: usize) -> usize {
        let count = count.min(self.undone.len());
        self.history.extend(self.undone.drain(self.undone.len() - count..).rev());
        self.resume();
        count
    }

    fn resume(&mut self) {
        let present = self.history.pop().expect("there is a start");
        self.narrator = Narrator::new(self.stepper.system);
        self.history.iter().for_each(|moment| self.narrator.apply(&moment.arrival.step));
        self.enter(present);
    }

    /// The run so far. Its ending says if it cannot go on.
    pub fn run(&mut self) -> Run {
        let (mut steps, mut delays) = (Vec::new(), Vec::new());
        for stay in self.history.chunk_by(|_, next| next.is_later) {
            steps.push(stay[0].arrival.step.clone());
            delays.push(&stay[stay.len() - 1].now.0 - &stay[0].now.0);
        }
        let system = self.stepper.system;
        let ending = match &self.openings {
            Ok(openings) if !openings.is_empty() => Ending::Reached,
            Ok(_) if system.program.network.rules.untimed => Ending::Dead,
            Ok(_) if self.delays().is_endless() => Ending::Idle,
            Ok(_) => Ending::Timelock,
            Err((Fault::Error(_), edges)) => Ending::Error(self.narrator.moves(edges)),
            Err(_) => Ending::Reached,
        };
        Narrator::new(system).tell(&steps, &delays, ending)
    }
}

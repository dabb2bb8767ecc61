//! Short ways through a part of a space, and the replay of paths.

use std::sync::OnceLock;

use super::Language;
use crate::{
    Budget, Colours, End, Explorer, Halt, Limit, Name, Order, ReachOptions, State, StateSpace,
    Successor, Successors, reach,
};

/// A state that owns its words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub key: Vec<u64>,
    pub extent: Vec<u64>,
}

impl Place {
    pub fn state(&self) -> State<'_> {
        State { key: &self.key, extent: &self.extent }
    }
}

/// One transition of a way.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub index: u32,
    pub colours: Colours,
    pub target: Place,
}

/// Why there is no way.
#[derive(Clone, Copy, Debug)]
pub(super) enum Lost {
    /// It was not found, or a run-time error lies on it.
    Astray,
    Limit(Limit),
}

impl Lost {
    /// The answer to give, if any.
    pub fn into_language(self) -> Option<Language> {
        match self {
            Self::Astray => None,
            Self::Limit(limit) => Some(Language::Limit(limit)),
        }
    }
}

impl From<Limit> for Lost {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Halt> for Lost {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Limit(limit) => Self::Limit(limit),
            Halt::Noted | Halt::Stop => Self::Astray,
        }
    }
}

/// Takes single steps.
pub(super) struct Stepper<'a> {
    explorer: Box<dyn Explorer + 'a>,
    successors: Successors,
    budget: &'a Budget,
}

impl<'a> Stepper<'a> {
    pub fn new(space: &'a dyn StateSpace, budget: &'a Budget) -> Self {
        Self { explorer: space.explorer(), successors: Successors::new(space.key_words()), budget }
    }

    fn fill(&mut self, from: Option<State<'_>>) -> Result<(), Halt> {
        self.budget.check()?;
        self.successors.clear();
        let result = match from {
            Some(state) => self.explorer.expand(state, None, &mut self.successors),
            None => self.explorer.initial(&mut self.successors),
        };
        result.or_else(|halt| if halt == Halt::Noted { Ok(()) } else { Err(halt) })
    }

    /// Steps to the successor (without `from`, the initial state) that `choose` picks.
    pub fn step(
        &mut self,
        from: Option<&Place>,
        choose: impl FnOnce(&Successors) -> Option<usize>,
    ) -> Result<Step, Lost> {
        self.fill(from.map(Place::state))?;
        let index = choose(&self.successors).ok_or(Lost::Astray)?;
        let Successor { state, colours } = self.successors.get(index);
        let target = Place { key: state.key.to_vec(), extent: state.extent.to_vec() };
        Ok(Step { index: index as u32, colours, target })
    }
}

/// Says whether a way may end in a state, given the tracked colours that it has seen.
pub(super) type Goal<'a> = &'a (dyn Fn(State<'_>, Colours) -> bool + Sync);

/// A search for a way of at least one step. What it admits and what it looks for must both hold
/// of larger states too, as it is a reachability search with subsumption.
pub(super) struct Walk<'a> {
    pub space: &'a dyn StateSpace,
    pub budget: &'a Budget,
    /// `None` starts before the initial states.
    pub from: Option<&'a Place>,
    pub admits: &'a (dyn Fn(Successor<'_>) -> bool + Sync),
    /// The colours that the goal is told of.
    pub tracked: Colours,
    /// Whether they are collected, in one more word of the key, or only the last step's count.
    pub collects: bool,
    /// `None` looks for a run-time error.
    pub goal: Option<Goal<'a>>,
    /// The most states to expand.
    pub effort: u64,
}

impl Walk<'_> {
    /// Shows `visit` each step of the way, and gives its end.
    pub fn run(&self, mut visit: impl FnMut(&Step)) -> Result<Place, Lost> {
        let ongoing = Ongoing { walk: self, last: OnceLock::new() };
        let end = reach(&ongoing, &ReachOptions::default(), self.budget).end;
        let path = match (end, ongoing.last.into_inner()) {
            (End::Exhausted, _) | (_, Some(Last::Tired)) => return Err(Lost::Astray),
            (End::Limit(limit), _) => return Err(Lost::Limit(limit)),
            (End::Stopped(path), Some(Last::Step(rank))) => [path, vec![rank]].concat(),
            (End::Stopped(path), None) => path,
        };
        let mut stepper = Stepper::new(self.space, self.budget);
        let mut at = self.from.cloned();
        for rank in path {
            let step = stepper.step(at.as_ref(), |all| {
                (0..all.len()).filter(|&index| (self.admits)(all.get(index))).nth(rank as usize)
            })?;
            visit(&step);
            at = Some(step.target);
        }
        at.ok_or(Lost::Astray)
    }
}

/// The admitted part of the space.
struct Ongoing<'a> {
    walk: &'a Walk<'a>,
    /// Why the search was stopped, unless for a run-time error.
    last: OnceLock<Last>,
}

enum Last {
    /// This one among the admitted successors is a goal.
    Step(u32),
    Tired,
}

impl StateSpace for Ongoing<'_> {
    fn key_words(&self) -> usize {
        self.walk.space.key_words() + usize::from(self.walk.collects)
    }

    fn order(&self) -> &dyn Order {
        self.walk.space.order()
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        let Self { walk, last } = self;
        let stepper = Stepper::new(walk.space, walk.budget);
        Box::new(Walker { walk, last, stepper, key: Vec::new(), visited: 0 })
    }
}

struct Walker<'a> {
    walk: &'a Walk<'a>,
    last: &'a OnceLock<Last>,
    stepper: Stepper<'a>,
    key: Vec<u64>,
    visited: u64,
}

impl Walker<'_> {
    fn advance(
        &mut self,
        from: Option<State<'_>>,
        seen: Colours,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        let Walk { admits, tracked, collects, goal, effort, .. } = *self.walk;
        let stop = |last| {
            self.last.get_or_init(|| last);
            Err(Halt::Stop)
        };
        self.visited += 1;
        if self.visited > effort {
            return stop(Last::Tired);
        }
        match self.stepper.fill(from) {
            Err(Halt::Stop) if goal.is_some() => return Ok(()),
            result => result?,
        }
        for (rank, next) in (0..).zip(self.stepper.successors.iter().filter(|&next| admits(next))) {
            let seen = seen | next.colours & tracked;
            if goal.is_some_and(|goal| goal(next.state, seen)) {
                return stop(Last::Step(rank));
            }
            self.key.clear();
            self.key.extend_from_slice(next.state.key);
            self.key.extend(collects.then_some(seen));
            out.push(State { key: &self.key, extent: next.state.extent }, 0);
        }
        Ok(())
    }
}

impl Explorer for Walker<'_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        self.advance(self.walk.from.map(Place::state), 0, out)
    }

    fn expand(
        &mut self,
        state: State<'_>,
        _: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        let (key, seen) = state.key.split_at(self.walk.space.key_words());
        self.advance(Some(State { key, ..state }), seen.first().copied().unwrap_or(0), out)
    }
}

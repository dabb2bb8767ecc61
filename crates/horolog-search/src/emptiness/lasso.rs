//! From an accepting component, perhaps closed through subsumption, to a short true lasso.

use std::collections::HashMap;

use super::walk::{Lost, Place, Step, Stepper, Walk};
use super::{Finding, Language, Lasso, Problem};
use crate::{Colours, Path, State, Successor};

/// Stems and cycles up to this length are not worth another search.
const SHORT: usize = 4;
/// With more needed colours than this, a short cycle is sought one colour at a time.
const FEW: u32 = 4;
/// A search for a shortcut may expand so many states for each step of the long way, ...
const EFFORT_PER_STEP: u64 = 50;
/// ... and so many in all.
const MAX_EFFORT: u64 = 100_000;

/// A set of states that a search holds when it ends with a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Region {
    /// They hold a way from the seed to the component or the error.
    Approach,
    /// They are strongly connected by edges with the accepting colours, where an edge may lead to
    /// any state at or below a successor.
    Component,
}

/// What a search knows of its finding.
pub(super) trait Witness: Sync {
    /// The extent of a state of the region that is at or below this one.
    fn below(&self, state: State<'_>, region: Region) -> Option<Vec<u64>>;
}

/// The answer for a finding behind the seed at the end of `stem`. It is `None` if the way could
/// not be retraced, as when a larger state on it has a run-time error.
pub(super) fn conclude(
    problem: Problem<'_>,
    stem: Path,
    finding: Finding,
    witness: &dyn Witness,
) -> Option<Language> {
    let builder = Builder { problem, witness };
    let result = match finding {
        Finding::Cycle(colours) => builder.lasso(stem, colours).map(Language::Accepts),
        Finding::Error => builder.error(stem).map(Language::Stopped),
        Finding::Limit(limit) => Err(Lost::Limit(limit)),
    };
    result.map_or_else(Lost::into_language, Some)
}

struct Builder<'a> {
    problem: Problem<'a>,
    witness: &'a dyn Witness,
}

fn effort(steps: usize) -> u64 {
    (EFFORT_PER_STEP * steps as u64).min(MAX_EFFORT)
}

impl Builder<'_> {
    fn within(&self, state: State<'_>, region: Region) -> bool {
        self.witness.below(state, region).is_some()
    }

    fn covers(&self, large: State<'_>, small: &Place) -> bool {
        let order = self.problem.space.order();
        large.key == small.key
            && (large.extent == small.extent || order.compare(&small.extent, large.extent).below)
    }

    /// A search that goes anywhere, for a run-time error.
    fn walk<'w>(&'w self, from: Option<&'w Place>) -> Walk<'w> {
        let Problem { space, budget, .. } = self.problem;
        Walk {
            space,
            budget,
            from,
            admits: &|_| true,
            tracked: 0,
            collects: false,
            goal: None,
            effort: u64::MAX,
        }
    }

    fn stepper(&self) -> Stepper<'_> {
        Stepper::new(self.problem.space, self.problem.budget)
    }

    fn replay(&self, path: &[u32]) -> Result<Place, Lost> {
        let (mut stepper, mut at) = (self.stepper(), None);
        for &index in path {
            at = Some(stepper.step(at.as_ref(), |_| Some(index as usize))?.target);
        }
        at.ok_or(Lost::Astray)
    }

    fn error(&self, mut path: Path) -> Result<Path, Lost> {
        let seed = self.replay(&path)?;
        let admits = &|next: Successor<'_>| self.within(next.state, Region::Approach);
        Walk { admits, ..self.walk(Some(&seed)) }.run(|step| path.push(step.index))?;
        Ok(path)
    }

    fn lasso(&self, mut stem: Path, colours: Colours) -> Result<Lasso, Lost> {
        let acceptance = self.problem.acceptance;
        let (needed, forbidden) = (acceptance.needed(colours), acceptance.fins() & !colours);
        let mut end = self.replay(&stem)?;
        if !self.within(end.state(), Region::Component) {
            let admits = &|next: Successor<'_>| self.within(next.state, Region::Approach);
            let goal = &|state: State<'_>, _| self.within(state, Region::Component);
            let walk = Walk { admits, goal: Some(goal), ..self.walk(Some(&end)) };
            end = walk.run(|step| stem.push(step.index))?;
        }
        // The colour that is met last is the rarest, and a short cycle is most likely near it.
        let mut missing = if needed.count_ones() <= FEW { needed } else { 0 };
        while missing != 0 {
            end = self.collect(&end, missing, forbidden, |step| {
                stem.push(step.index);
                missing &= !step.colours;
            })?;
        }
        let extent = self.witness.below(end.state(), Region::Component).ok_or(Lost::Astray)?;
        let anchor = Place { key: end.key.clone(), extent };
        let lap = self.lap(&anchor, needed, forbidden)?;
        if stem.len() > SHORT {
            let goal = &|state: State<'_>, _| self.covers(state, &anchor);
            let mut shorter = Path::new();
            let walk = Walk { goal: Some(goal), effort: effort(stem.len()), ..self.walk(None) };
            if let Ok(place) = walk.run(|step| shorter.push(step.index))
                && shorter.len() < stem.len()
            {
                (stem, end) = (shorter, place);
            }
        }
        let lasso = self.wind(stem, end, &lap)?;
        let len = |lasso: &Lasso| lasso.stem.len() + lasso.cycle.len();
        let other =
            (needed.count_ones() > FEW).then(|| self.greedy(needed, forbidden, len(&lasso)).ok());
        Ok(other.flatten().filter(|other| len(other) < len(&lasso)).unwrap_or(lasso))
    }

    /// A lasso that owes nothing to the component, whose depth-first ways can be long: it goes to
    /// the nearest missing colour, round after round, until a round leads back to its start.
    fn greedy(&self, needed: Colours, forbidden: Colours, to_beat: usize) -> Result<Lasso, Lost> {
        const ROUNDS: usize = 3;
        let (mut stem, mut start) = (Path::new(), None);
        for _ in 0..ROUNDS {
            let (mut lap, mut at, mut missing) = (Vec::new(), start.clone(), needed);
            while missing != 0 && stem.len() + lap.len() < to_beat {
                let walk = Walk {
                    admits: &|next| start.is_none() || next.colours & forbidden == 0,
                    tracked: missing,
                    goal: Some(&|_, seen| seen != 0),
                    effort: effort(to_beat) / u64::from(needed.count_ones()),
                    ..self.walk(at.as_ref())
                };
                at = Some(walk.run(|step| missing &= !lap.push_mut(step.clone()).colours)?);
            }
            match (start, &at) {
                _ if missing != 0 => break,
                (Some(start), Some(end)) if self.covers(end.state(), &start) => {
                    return self.wind(stem, start, &lap);
                }
                _ => stem.extend(lap.iter().map(|step| step.index)),
            }
            start = at;
        }
        Err(Lost::Astray)
    }

    /// Goes through the component until it has seen one of the `wanted` colours.
    fn collect(
        &self,
        from: &Place,
        wanted: Colours,
        forbidden: Colours,
        visit: impl FnMut(&Step),
    ) -> Result<Place, Lost> {
        let admits = &self.inside(forbidden);
        Walk { admits, tracked: wanted, goal: Some(&|_, seen| seen != 0), ..self.walk(Some(from)) }
            .run(visit)
    }

    fn inside(&self, forbidden: Colours) -> impl Fn(Successor<'_>) -> bool + Sync {
        move |next| next.colours & forbidden == 0 && self.within(next.state, Region::Component)
    }

    /// An accepting way from a state of the component to one that covers it.
    fn lap(&self, anchor: &Place, needed: Colours, forbidden: Colours) -> Result<Vec<Step>, Lost> {
        let (mut lap, mut at, mut missing) = (Vec::new(), anchor.clone(), needed);
        // The last missing colour is collected on the way back.
        while missing.count_ones() > 1 {
            at = self.collect(&at, missing, forbidden, |step| {
                lap.push(step.clone());
                missing &= !step.colours;
            })?;
        }
        let back =
            |tracked| move |state: State<'_>, seen| seen == tracked && self.covers(state, anchor);
        if lap.is_empty() || !back(missing)(at.state(), 0) {
            let (admits, goal) = (&self.inside(forbidden), &back(missing));
            Walk {
                admits,
                tracked: missing,
                collects: missing != 0,
                goal: Some(goal),
                ..self.walk(Some(&at))
            }
            .run(|step| lap.push(step.clone()))?;
        }
        if lap.len() > SHORT && needed.count_ones() <= FEW {
            let mut shorter = Vec::new();
            let walk = Walk {
                admits: &|next| next.colours & forbidden == 0,
                tracked: needed,
                collects: needed != 0,
                goal: Some(&back(needed)),
                effort: effort(lap.len()),
                ..self.walk(Some(anchor))
            };
            if walk.run(|step| shorter.push(step.clone())).is_ok() && shorter.len() < lap.len() {
                return Ok(shorter);
            }
        }
        Ok(lap)
    }

    /// Simulates the lap again and again from `at`, which covers its start, until a state repeats.
    fn wind(&self, mut path: Path, mut at: Place, lap: &[Step]) -> Result<Lasso, Lost> {
        let (mut stepper, mut starts) = (self.stepper(), HashMap::new());
        while !starts.contains_key(&at) {
            starts.insert(at.clone(), path.len());
            for model in lap {
                let step = stepper.step(Some(&at), |all| {
                    let likely = Some(model.index as usize).filter(|&index| index < all.len());
                    likely.into_iter().chain(0..all.len()).find(|&index| {
                        let next = all.get(index);
                        next.colours == model.colours && self.covers(next.state, &model.target)
                    })
                })?;
                path.push(step.index);
                at = step.target;
            }
        }
        let cycle = path.split_off(starts[&at]);
        self.roll_back(Lasso { stem: path, cycle })
    }

    /// Ends the stem where it first meets the cycle.
    fn roll_back(&self, Lasso { mut stem, mut cycle }: Lasso) -> Result<Lasso, Lost> {
        let (mut stepper, mut at) = (self.stepper(), self.replay(&stem)?);
        let mut positions = HashMap::new();
        for (position, &index) in cycle.iter().enumerate() {
            let next = stepper.step(Some(&at), |_| Some(index as usize))?.target;
            positions.insert(std::mem::replace(&mut at, next), position);
        }
        let mut at = None;
        for steps in 0..stem.len() {
            let next = stepper.step(at.as_ref(), |_| Some(stem[steps] as usize))?.target;
            if let Some(&position) = positions.get(&next) {
                stem.truncate(steps + 1);
                cycle.rotate_left(position);
                break;
            }
            at = Some(next);
        }
        Ok(Lasso { stem, cycle })
    }
}

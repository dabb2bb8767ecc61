//! One thread's path-based search through the shared sets.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::Report;
use super::union_find::{Claim, Glance, Help, Sets};
use crate::emptiness::{Finding, Problem, shuffled};
use crate::store::{Intake, SharedId};
use crate::{Colours, Explorer, Limit, State, Stats, Successor, Successors};

/// In a task: all edges of the state have been dealt with.
const FINISH: u32 = SharedId::END;
/// In a task: the edge to the state has colours, on their own stack.
const COLOURED: u32 = SharedId::END << 1;
/// Cycles back into the last merged set are closed at only one in so many visits. The sets on them
/// then join it as one, and its lock, which all workers want, is seldom taken.
const MERGE_EVERY: u64 = 16;
/// How far down the stack of tasks the states are prefetched.
const LOOK_AHEAD: usize = 8;

/// A set on a worker's stack.
struct Root {
    /// A member; the root, when last seen.
    state: SharedId,
    /// Whether it counts among the set's open entries, as all but the topmost do.
    open: bool,
    /// Where its tasks start.
    tasks: usize,
    /// The colours of the edge into it.
    entry: Colours,
    /// Colours that the set is known to have, if it is known to have an edge inside.
    inner: Option<Colours>,
}

enum Target {
    /// It is dead, or the edge adds nothing to the topmost set.
    Settled,
    /// It is in the set of this state.
    OnStack(SharedId),
    Other,
}

pub(super) struct Worker<'s, 'a> {
    problem: Problem<'a>,
    sets: &'s Sets<'a>,
    report: &'s OnceLock<Report>,
    /// Its bit among the workers.
    bit: u32,
    fenced: bool,
    skips_covered: bool,
    explorer: Box<dyn Explorer + 'a>,
    roots: Vec<Root>,
    /// A state whose set is on the stack, which is known without a look at shared data.
    last_merged: Option<SharedId>,
    /// States, each the target of an edge unless it has [`FINISH`].
    tasks: Vec<u32>,
    colours: Vec<Colours>,
    intake: Intake,
    words: Vec<u64>,
    successors: Successors,
    visited: u64,
}

impl<'s, 'a> Worker<'s, 'a> {
    pub fn new(
        problem: Problem<'a>,
        sets: &'s Sets<'a>,
        report: &'s OnceLock<Report>,
        index: usize,
        fenced: bool,
    ) -> Self {
        Self {
            problem,
            sets,
            report,
            bit: 1 << index,
            fenced,
            skips_covered: problem.skips_covered(),
            explorer: problem.space.explorer(),
            roots: Vec::new(),
            last_merged: None,
            tasks: Vec::new(),
            colours: Vec::new(),
            intake: Intake::default(),
            words: Vec::new(),
            successors: Successors::new(problem.space.key_words()),
            visited: 0,
        }
    }

    /// A state of each set on the stack.
    pub fn stack(&self) -> Vec<SharedId> {
        self.roots.iter().map(|root| root.state).collect()
    }

    pub fn stats(&self) -> Stats {
        Stats { visited: self.visited, stored: self.intake.added }
    }

    /// Goes on until all that the seed leads to is dead, or some worker has a finding.
    pub fn search(&mut self, seed: State<'_>) -> Result<(), Finding> {
        self.successors.clear();
        self.successors.push(seed, 0);
        self.offer_all()?;
        while self.report.get().is_none() {
            if self.roots.last().is_some_and(|root| root.tasks == self.tasks.len()) {
                self.retire()?;
                continue;
            }
            let Some(task) = self.tasks.pop() else { return Ok(()) };
            let id = |task: u32| SharedId(task % SharedId::END);
            if let Some(at) = self.tasks.len().checked_sub(LOOK_AHEAD) {
                let soon = self.tasks[at];
                match soon & FINISH {
                    0 => self.sets.states.prefetch(id(soon)),
                    _ => self.sets.states.prefetch_extras(id(soon)),
                }
            }
            if task & FINISH != 0 {
                self.sets.finish(id(task));
                continue;
            }
            let colours = self.colours.pop_if(|_| task & COLOURED != 0).unwrap_or(0);
            self.follow(id(task), colours)?;
        }
        Err(Limit::Abandoned.into())
    }

    fn follow(&mut self, target: SharedId, colours: Colours) -> Result<(), Finding> {
        match self.classify(target, colours) {
            Target::Settled => return Ok(()),
            Target::OnStack(root) => return self.merge(root, colours),
            Target::Other => {}
        }
        let mut words = std::mem::take(&mut self.words);
        let state = self.sets.states.load(target, &mut words);
        if state.extent.is_empty() || self.name(state, Some(target), colours)?.is_some() {
            match self.sets.claim(target, self.bit) {
                Claim::Dead => {}
                Claim::Again => self.merge(target, colours)?,
                Claim::First => {
                    let (tasks, entry) = (self.tasks.len(), colours);
                    self.roots.push(Root { state: target, open: true, tasks, entry, inner: None });
                    if !self.sets.is_finished(target) {
                        self.expand(target, state)?;
                    }
                }
            }
        }
        self.words = words;
        Ok(())
    }

    /// What an edge from the topmost set calls for.
    #[inline(always)]
    fn classify(&self, target: SharedId, colours: Colours) -> Target {
        match self.sets.glance(target, self.last_merged) {
            Glance::Dead => Target::Settled,
            Glance::Unclaimed => Target::Other,
            Glance::In(root) => {
                let absorbs = |top: &Root| {
                    root == top.state && top.inner.is_some_and(|inner| colours & !inner == 0)
                };
                if self.roots.last().is_some_and(absorbs) {
                    Target::Settled
                } else if Some(root) == self.last_merged || self.sets.is_with(root, self.bit) {
                    Target::OnStack(root)
                } else {
                    Target::Other
                }
            }
        }
    }

    /// Takes an edge from the topmost set to a set on the stack. If a set on that cycle has died
    /// meanwhile, no run from any of them accepts, and the edge does not matter.
    fn merge(&mut self, target: SharedId, colours: Colours) -> Result<(), Finding> {
        // The whole cycle is fixed before any of it is united. Two workers that each stopped at the
        // other's half-made union would leave a set that is not strongly connected.
        let mut roots = self.roots.iter().rev();
        let folds = roots.position(|root| self.sets.same(root.state, target));
        let united = match folds.expect("the target's set is on the stack") {
            0 => self.sets.unite([target; 2], colours, 0),
            folds => (0..folds).try_fold((target, 0), |_, _| self.fold(colours)),
        };
        united.map_or(Ok(()), |united| self.record(united))
    }

    /// Unites the two topmost sets, which lie on one cycle, unless one is dead.
    #[inline]
    fn fold(&mut self, colours: Colours) -> Option<(SharedId, Colours)> {
        let [below, top] = self.roots.last_chunk().expect("the cycle goes further down");
        let united =
            self.sets.unite([below.state, top.state], colours | top.entry, top.open.into())?;
        self.roots.pop();
        Some(united)
    }

    /// Takes note of the topmost set's root and colours, once a cycle is all in it.
    #[inline]
    fn record(&mut self, (root, colours): (SharedId, Colours)) -> Result<(), Finding> {
        let top = self.roots.last_mut().expect("the cycle has a set");
        (top.state, self.last_merged) = (root, Some(root));
        if top.inner.replace(colours) != Some(colours) && self.problem.acceptance.holds(colours) {
            return Err(Finding::Cycle(colours));
        }
        Ok(())
    }

    /// Goes on from a topmost set in which this worker has no task left.
    fn retire(&mut self) -> Result<(), Finding> {
        if let [.., below, top] = &self.roots[..]
            && self.sets.same(below.state, top.state)
            && let Some(united) = self.fold(0)
        {
            return self.record(united);
        }
        let top = self.roots.last_mut().expect("there is a set to retire from");
        match self.sets.help(top.state, std::mem::take(&mut top.open).into()) {
            Help::Dead => {
                self.roots.pop();
                self.last_merged = None;
            }
            Help::AskAgain => {}
            Help::With(id) => {
                top.open = true;
                let mut words = std::mem::take(&mut self.words);
                self.expand(id, self.sets.states.load(id, &mut words))?;
                self.words = words;
            }
        }
        Ok(())
    }

    /// Names the target of an edge from the topmost set, unless a larger state stands in for it.
    fn name(
        &mut self,
        state: State<'_>,
        known: Option<SharedId>,
        colours: Colours,
    ) -> Result<Option<SharedId>, Finding> {
        let Self { sets, bit, .. } = *self;
        let absorbs = |top: &&Root| self.skips_covered && colours & !top.inner.unwrap_or(0) == 0;
        let top = self.roots.last().filter(absorbs).and_then(|top| sets.find(top.state).ok());
        let mut smaller = None;
        let name =
            sets.states.name_unless(state, known, &mut self.intake, |comparison, other| {
                match sets.find(other) {
                    Ok(root) if comparison.above && sets.is_with(root, bit) => {
                        smaller = Some(other)
                    }
                    root if comparison.below && (root.is_err() || root.ok() == top) => {
                        return ControlFlow::Break(());
                    }
                    _ => {}
                }
                ControlFlow::Continue(())
            })?;
        // Whatever a smaller state can do, the target can, so that counts as a successor too.
        if let Some(smaller) = smaller {
            self.merge(smaller, colours)?;
        }
        Ok(name)
    }

    fn expand(&mut self, id: SharedId, state: State<'_>) -> Result<(), Finding> {
        self.visited += 1;
        self.problem.tick(self.visited)?;
        self.successors.clear();
        Finding::of(self.explorer.expand(state, None, &mut self.successors))?;
        self.tasks.push(id.0 | FINISH);
        self.offer_all()
    }

    fn ends(&self) -> (usize, usize) {
        (self.tasks.len(), self.colours.len())
    }

    /// Adds an edge to follow, at what once were the [`ends`](Self::ends) of the two stacks.
    #[inline(always)]
    fn insert_task(&mut self, at: (usize, usize), target: SharedId, colours: Colours) {
        self.tasks.insert(at.0, target.0 | if colours == 0 { 0 } else { COLOURED });
        if colours != 0 {
            self.colours.insert(at.1, colours);
        }
    }

    /// Takes the edges to the successors that are known, and makes tasks of the others.
    fn offer_all(&mut self) -> Result<(), Finding> {
        let successors = std::mem::replace(&mut self.successors, Successors::new(0));
        self.sets.states.name_all(&successors, &mut self.intake)?;
        let patient = self.last_merged.filter(|_| !self.visited.is_multiple_of(MERGE_EVERY));
        let (bottom, mut owed) = (self.ends(), None);
        for index in shuffled(successors.len(), u64::from(self.bit) << 32 | self.visited) {
            let Successor { state, colours } = successors.get(index);
            let target = match self.intake.named[index] {
                _ if self.fenced && self.problem.space.is_transient(state.key) => None,
                None => self.name(state, None, colours)?,
                named => named,
            };
            let Some(target) = target else { continue };
            match self.classify(target, colours) {
                Target::Settled => {}
                Target::OnStack(root) if Some(root) == patient && state.extent.is_empty() => {
                    *owed.get_or_insert(0) |= colours
                }
                Target::OnStack(root) => self.merge(root, colours)?,
                Target::Other => self.insert_task(self.ends(), target, colours),
            }
        }
        if let Some((root, colours)) = patient.zip(owed) {
            self.insert_task(bottom, root, colours);
        }
        if let Some(task) = self.tasks.last() {
            self.sets.states.prefetch_extras(SharedId(task % SharedId::END));
        }
        self.successors = successors;
        Ok(())
    }
}

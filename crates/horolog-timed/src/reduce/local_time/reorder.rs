//! From a path of local time to paths of the ordinary space, by sorting its steps by their times.

use std::ops::ControlFlow;

use horolog_search::{Budget, Path, State, StateSpace, Successors};
use horolog_zone::Constraint;

use super::space::{LocalSpace, LocalWalker, split};
use super::ties::Group;
use super::widen::invariant;
use crate::code::Fault;
use crate::predicate::{Formula, Test};
use crate::program::EdgeNo;
use crate::schedule::{Event, Instants, Stay, instants};
use crate::space::Space;
use crate::step::{Journal, Stepper, Taken};

/// What became of some paths.
#[derive(Default)]
pub(crate) struct Reordered {
    /// They are paths of the space with all its steps.
    pub paths: Vec<Path>,
    /// They may not show all that was found.
    pub doubtful: bool,
    /// A bound did not fit the lane, which no path need show.
    pub overflowed: bool,
}

/// A path of local time, walked again.
struct Course<'a> {
    space: LocalSpace<'a>,
    whole: Space<'a>,
    /// It has loaded and expanded the last state.
    walker: LocalWalker<'a>,
    fault: Option<Fault>,
    start: u32,
    /// The start, then one for each step. The edges of each are beside it.
    events: Vec<Event>,
    edges: Vec<Vec<EdgeNo>>,
}

/// Adds ordinary paths to the discrete state that `path` leads to: one on which its fault occurs,
/// or one for each of the tests that can hold there.
pub(super) fn reorder(
    space: LocalSpace<'_>,
    whole: Space<'_>,
    path: &[u32],
    tests: &[&Test],
    into: &mut Reordered,
) {
    // A verdict that is found must not be lost to a limit.
    let unlimited = Budget::default();
    let space = LocalSpace { ordinary: Space { budget: &unlimited, ..space.ordinary }, ..space };
    let Some((&start, steps)) = path.split_first() else { return into.paths.push(Path::new()) };
    let mut course = Course::new(space, Space { budget: &unlimited, ..whole }, start, steps);
    if course.fault == Some(Fault::NarrowLane) {
        return (into.overflowed, into.doubtful) = (true, true);
    }
    let stepper = &mut course.walker.ordinary.stepper;
    let attempt = stepper.attempt.take().map_or(Vec::new(), |(_, guard)| guard);
    let mut formulas = Vec::new();
    for test in tests.iter().filter(|_| course.fault.is_none()) {
        match test.resolve(&mut stepper.m, &stepper.source.frame) {
            Ok(Formula::Const(_)) => {}
            Ok(formula) => formulas.push(formula),
            Err(failed) => _ = stepper.m.take_fault(failed),
        }
    }

    let mut paths = vec![course.path_to(attempt)];
    let stepper = &course.walker.ordinary.stepper;
    for formula in formulas {
        let (mut path, dead) = (None, stepper.deadlocks.zones());
        // Pieces cover what the path really reaches, but some may lie wholly beyond it.
        let overflowed = formula.for_each_piece(&stepper.zone, dead, &unlimited, &mut |piece| {
            let aim = piece.zone.constraints().map(|atom| stepper.source.frame.globalise(atom));
            match path.insert(course.path_to(aim.collect())) {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        });
        into.overflowed |= overflowed == Ok(true);
        paths.extend(path);
    }
    debug_assert!(into.overflowed || !paths.contains(&None), "local time invents no state");
    paths.dedup();
    into.doubtful |= into.overflowed
        || paths.iter().any(|found| found.as_ref().is_none_or(|found| found.len() < path.len()));
    into.paths.extend(paths.into_iter().flatten());
}

/// A copy of a state, while its list is filled anew.
fn take(out: &mut Successors, index: u32) -> (Vec<u64>, Vec<u64>) {
    let state = out.get(index as usize).state;
    let copy = (state.key.to_vec(), state.extent.to_vec());
    out.clear();
    copy
}

/// What the processes have to respect in the stepper's state.
fn stays(stepper: &mut Stepper<'_>, processes: Group) -> Vec<(usize, Stay)> {
    let stay = |process| {
        let mut stay = Stay::default();
        stay.urgent =
            invariant(stepper.system, &mut stepper.m, process as u16, &mut stay.invariant);
        (process, stay)
    };
    processes.iter().map(stay).collect()
}

impl<'a> Course<'a> {
    fn new(space: LocalSpace<'a>, whole: Space<'a>, start: u32, steps: &[u32]) -> Self {
        let (mut walker, mut out) = (space.walker(), Successors::new(space.key_words()));
        walker.ordinary.stepper.defers_zone = false;
        let mut fault = walker.step(None, &mut out).err();
        let (mut events, mut edges) = (Vec::new(), Vec::new());
        for &index in [start].iter().chain(steps) {
            // The search may have spared itself a computation whose bounds do not fit.
            if fault.is_some() {
                break;
            }
            let (key, extent) = take(&mut out, index);
            let (mut event, moved) = (Event::default(), edges.push_mut(Vec::new()));
            if !events.is_empty() {
                let Taken { edges, guard, writes } = walker.ordinary.stepper.taken(index as usize);
                (*moved, event.guard, event.writes) = (edges.into(), guard.into(), writes.into());
            }
            let is_local = split(&extent).1.is_some();
            let tied = if is_local { space.ties.of(moved) } else { space.ties.everyone };
            fault = walker.step(Some(State { key: &key, extent: &extent }), &mut out).err();
            // Without steps there is nothing to order, and the invariants may not even hold.
            if !steps.is_empty() {
                event.stays = stays(&mut walker.ordinary.stepper, tied);
            }
            events.push(event);
        }
        Self { space, whole, walker, fault, start, events, edges }
    }

    /// The same steps in an order after which the clocks can meet `aim`, up to any fault.
    fn path_to(&self, aim: Vec<Constraint>) -> Option<Path> {
        if self.events.len() == 1 {
            return Some(vec![self.start]);
        }
        let Space { system, budget, .. } = self.space.ordinary;
        let everyone = self.space.ties.everyone.iter();
        let stays = everyone.map(|process| (process, Stay::default())).collect();
        let mut events = self.events.clone();
        events.push(Event { guard: aim, writes: Vec::new(), stays });
        self.follow(&instants(system.clocks(), &events, budget).ok()??)
    }

    fn follow(&self, Instants { of_events: times, scale }: &Instants) -> Option<Path> {
        // Steps at one instant keep their order, and so those from committed locations stay together.
        let mut order: Vec<_> = (1..self.events.len()).collect();
        order.sort_by_key(|&event| times[event]);
        let mut walker = self.whole.walker();
        let mut out = Successors::new(self.space.key_words());
        walker.step(None, &mut out).ok()?;
        let mut path = vec![self.start];
        // When each clock was 0.
        let mut zeros = vec![0; self.space.ordinary.system.clocks() + 1];
        for event in order {
            let (key, extent) = take(&mut out, *path.last()?);
            walker.stepper.journal = Some(Journal::default());
            if walker.step(Some(State { key: &key, extent: &extent }), &mut out).is_err() {
                break;
            }
            zeros[0] = times[event];
            let holds = |&Constraint { left, right, bound }: &Constraint| {
                let difference = zeros[usize::from(right)] - zeros[usize::from(left)];
                difference + i128::from(bound.is_strict()) <= i128::from(bound.constant()) * scale
            };
            path.push((0..out.len()).position(|index| {
                let taken = walker.stepper.taken(index);
                taken.edges == self.edges[event] && taken.guard.iter().all(holds)
            })? as u32);
            let old = zeros.clone();
            for write in &self.events[event].writes {
                zeros[usize::from(write.clock)] =
                    old[usize::from(write.source)] - i128::from(write.offset) * scale;
            }
        }
        Some(path)
    }
}

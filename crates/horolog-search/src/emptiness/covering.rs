//! Reachability first: the graph of the maximal states, with an edge to a cover of each successor.
//!
//! Every accepting run has a counterpart in that graph, which ends up in an accepting component.
//! Such a component is real if it needs no covering edge, and otherwise only a suspect (Herbreteau,
//! Srivathsan, Tran and Walukiewicz, "Why liveness for timed automata is hard, and what we can do
//! about it", 2016). A [`Law`] clears the suspects in which every accepting cycle breaks it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fixedbitset::FixedBitSet;

use super::couvreur::Couvreur;
use super::emerson_lei::Knots;
use super::graph::{Components, Edge, Graph, MAX_NODES};
use super::lasso::{Region, Witness, conclude};
use super::seeding::CycleSearch;
use super::walk::Lost;
use super::{Acceptance, Finding, Language, Law, Problem};
use crate::reach::{MAX_THREADS, Maximal};
use crate::store::Hash;
use crate::threads::in_parallel;
use crate::{Explorer, Halt, Limit, ReachOptions, State, Stats, Successors};

/// The states that a thread takes at a time.
const SLICE: usize = 64;
/// How many successors ahead the table is prefetched.
const LOOK_AHEAD: usize = 16;
/// The slices for each thread in a round. Each round starts with new explorers and their caches.
const ROUND: usize = 8192;

/// Decides emptiness once reachability has exhausted the space. `None` as in [`conclude`].
pub(super) fn check(
    problem: Problem<'_>,
    law: Option<Law<'_>>,
    maximal: &Maximal<'_>,
    options: &ReachOptions,
    stats: &mut Stats,
) -> Option<Language> {
    examine(problem, law, maximal, options, stats).unwrap_or_else(Lost::into_language)
}

fn examine(
    problem: Problem<'_>,
    law: Option<Law<'_>>,
    maximal: &Maximal<'_>,
    options: &ReachOptions,
    stats: &mut Stats,
) -> Result<Option<Language>, Lost> {
    let Problem { acceptance, budget, .. } = problem;
    let space = law.map_or(problem.space, |law| law.space);
    let graph = build(Problem { space, ..problem }, maximal, options)?;
    stats.visited += maximal.len() as u64;
    let mut knots = Knots::new(&graph, &|_| true, budget);
    let conditions = [acceptance].into_iter().chain(law.map(|law| law.condition));
    let lawful = Acceptance::And(conditions.cloned().collect());
    let mut suspects = Vec::new();
    for component in 0..knots.components.colours.len() as u32 {
        suspects.extend(knots.within(component, &lawful)?.map(|_| component));
    }
    if suspects.is_empty() {
        return Ok(Some(Language::Empty));
    }
    if let Some(knot) = Knots::new(&graph, &|edge| !edge.is_covering(), budget).any(acceptance)? {
        let members = knot.nodes.iter().map(|&node| node as usize).collect();
        let (infs, fins) = acceptance.atoms();
        let (stem, finding) =
            (maximal.path(knot.nodes[0]), Finding::Cycle(knot.colours & (infs | fins)));
        return Ok(conclude(problem, stem, finding, &Real { maximal, members }));
    }
    let components = knots.components;
    drop(graph);
    Ok(look_closer(problem, maximal, &components, &suspects, stats))
}

/// Searches from each suspect, the last in the graph's order first. So no accepting run starts
/// below a state of an earlier component, and the search stays below the suspect.
fn look_closer(
    problem: Problem<'_>,
    maximal: &Maximal<'_>,
    components: &Components,
    suspects: &[u32],
    stats: &mut Stats,
) -> Option<Language> {
    let space = problem.space;
    let (mut search, mut explorer) = (Couvreur::new(problem), space.explorer());
    let mut scratch = (Vec::new(), Successors::new(space.key_words()));
    let found = suspects.iter().find_map(|&suspect| {
        let cleared = |number: u32| components.of[number as usize] < suspect;
        let fence = |state: State<'_>| {
            space.is_transient(state.key) || maximal.cover(state, Some(&cleared)).is_some()
        };
        components.members.row(suspect).iter().find_map(|&seed| {
            let result =
                search.search(&mut *explorer, maximal.state(seed), Some(&fence), &mut scratch);
            result.err().map(|finding| (seed, finding))
        })
    });
    *stats += search.stats();
    match found {
        Some((seed, finding)) => conclude(problem, maximal.path(seed), finding, &search),
        None => Some(Language::Empty),
    }
}

fn build(
    problem: Problem<'_>,
    maximal: &Maximal<'_>,
    options: &ReachOptions,
) -> Result<Graph, Lost> {
    if maximal.len() >= MAX_NODES as usize {
        return Err(Limit::Capacity.into());
    }
    let large = maximal.len() as u64 >= options.solo_states;
    let threads = if large { options.threads.min(MAX_THREADS) } else { 1 };
    let mut graph = Graph::new();
    // In rounds, so that only a few edges are held twice.
    let round = ROUND * SLICE * threads.max(1);
    for start in (0..maximal.len()).step_by(round) {
        let (next, end) = (AtomicUsize::new(start), maximal.len().min(start + round));
        let shares = in_parallel(threads, |_| {
            let mut explorer = problem.space.explorer();
            let starts = std::iter::repeat_with(|| next.fetch_add(SLICE, Relaxed));
            let slices = starts.take_while(|&start| start < end).map(|start| {
                let numbers = start as u32..end.min(start + SLICE) as u32;
                Ok((start, slice(problem, maximal, &mut *explorer, numbers)?))
            });
            slices.collect::<Result<Vec<_>, Lost>>()
        });
        let mut slices = Vec::new();
        for share in shares {
            slices.extend(share?);
        }
        slices.sort_unstable_by_key(|&(start, _)| start);
        slices.iter().for_each(|(_, slice)| graph.append(slice));
    }
    Ok(graph)
}

/// The edges that leave some of the states.
fn slice(
    problem: Problem<'_>,
    maximal: &Maximal<'_>,
    explorer: &mut dyn Explorer,
    numbers: Range<u32>,
) -> Result<Graph, Lost> {
    let space = problem.space;
    let mut successors = Successors::new(space.key_words());
    let (mut slice, mut edges, mut ends) = (Graph::new(), Vec::new(), Vec::new());
    for number in numbers {
        problem.tick(u64::from(number) + 1)?;
        match explorer.expand(maximal.state(number), maximal.name(number), &mut successors) {
            Ok(()) | Err(Halt::Noted) => {}
            Err(halt) => return Err(halt.into()),
        }
        ends.push(successors.len());
    }
    // The look-ups come after all expansions, so that many can be under way at once.
    let all = || successors.parts(space.key_words(), space.dictionary().is_some());
    let (mut ahead, mut targets) = (all(), all().enumerate());
    ahead.by_ref().take(LOOK_AHEAD).for_each(|(key, ..)| maximal.prefetch(Hash::of(key)));
    let mut start = 0;
    for end in ends {
        for (index, (key, extent, _)) in
            targets.by_ref().take(end - std::mem::replace(&mut start, end))
        {
            ahead.next().into_iter().for_each(|(key, ..)| maximal.prefetch(Hash::of(key)));
            if !space.is_transient(key) {
                let (target, equal) = maximal.cover_parts(key, extent, None).ok_or(Lost::Astray)?;
                edges.push(Edge::new(target, successors.get(index).colours, !equal));
            }
        }
        slice.push(edges.drain(..));
    }
    Ok(slice)
}

/// Maximal states that true edges connect.
struct Real<'m, 'a> {
    maximal: &'m Maximal<'a>,
    members: FixedBitSet,
}

impl Witness for Real<'_, '_> {
    fn below(&self, state: State<'_>, _: Region) -> Option<Vec<u64>> {
        let member = |number: u32| self.members.contains(number as usize);
        self.maximal.cover(state, Some(&member))?.1.then(|| state.extent.to_vec())
    }
}

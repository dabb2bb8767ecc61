//! Sets of zones in which each exact successor lies within one zone, as Munta's checker wants them.
//!
//! The other searches store classes under simulation, over the active clocks, after the delay. Here
//! a zone has all clocks and is taken just after its step. It is widened to the zone that its
//! profile gives back, which includes it and lies in its class, and compared by plain inclusion.

mod steps;

use std::collections::VecDeque;

use foldhash::HashMap;
use horolog_model::{Diagnostic, Expr, Network};
use horolog_search::{Budget, Limit, rising_numbers};
use horolog_zone::Zone;

use self::steps::Steps;

/// What a [`ZoneList`] has to show.
#[derive(Clone, Copy, Debug)]
pub enum Aim<'a> {
    /// The expression is 0 in all its states.
    Never(&'a Expr),
    /// No run has infinitely many states in which the expression is not 0.
    FinitelyOften(&'a Expr),
    /// Its zones hold only points that behave as reachable ones do, so that it has a deadlock only
    /// if the network has.
    Faithful,
}

/// Why there is no [`ZoneList`].
#[derive(Clone, Debug)]
pub enum Uncovered {
    /// The network does not meet the aim.
    Refuted,
    /// A limit was reached.
    Limit(Limit),
    /// The network is not of the kind that Munta's language gives, or an integer overflows.
    Beyond(Diagnostic),
}

impl From<Limit> for Uncovered {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Diagnostic> for Uncovered {
    fn from(reason: Diagnostic) -> Self {
        Self::Beyond(reason)
    }
}

/// The zones of one discrete state.
pub struct Covered {
    /// The location of each process, and then the value of each variable.
    pub discrete: Box<[i32]>,
    /// Each has a number for [`Aim::FinitelyOften`]. Numbers never fall along a step, and rise
    /// after a state that meets the expression.
    pub zones: Vec<(Zone, Option<u32>)>,
}

/// States that hold the initial one, and every successor of each of them.
pub type ZoneList = Vec<Covered>;

struct Node {
    state: usize,
    /// The zone, or the node that has taken over because its zone is larger.
    zone: Result<Zone, u32>,
}

#[derive(Default)]
struct Graph {
    /// Whether a zone stands for those that it includes, or only for itself.
    subsumes: bool,
    ids: HashMap<Box<[i32]>, usize>,
    /// Each discrete state, with its nodes that have a zone.
    states: Vec<(Box<[i32]>, Vec<u32>)>,
    nodes: Vec<Node>,
    /// Filled only for [`Aim::FinitelyOften`].
    successors: Vec<Vec<u32>>,
    waiting: VecDeque<u32>,
}

impl Graph {
    fn zone(&self, node: u32) -> &Zone {
        self.nodes[node as usize].zone.as_ref().expect("a listed node has a zone")
    }

    /// The node that stands for a state.
    fn insert(&mut self, discrete: Box<[i32]>, zone: Zone) -> Result<u32, Limit> {
        let state = *self.ids.entry(discrete).or_insert_with_key(|discrete| {
            self.states.push((discrete.clone(), Vec::new()));
            self.states.len() - 1
        });
        let covers = |old: &Zone| old.includes(&zone) && (self.subsumes || zone.includes(old));
        if let Some(&old) = self.states[state].1.iter().rfind(|&&old| covers(self.zone(old))) {
            return Ok(old);
        }
        let new = i32::try_from(self.nodes.len()).map_err(|_| Limit::Capacity)? as u32;
        let (mut listed, mut overtakes) = (std::mem::take(&mut self.states[state].1), false);
        listed.retain(|&old| {
            let is_covered = self.subsumes && zone.includes(self.zone(old));
            if is_covered {
                (self.nodes[old as usize].zone, overtakes) = (Err(new), true);
            }
            !is_covered
        });
        listed.push(new);
        self.states[state].1 = listed;
        self.nodes.push(Node { state, zone: Ok(zone) });
        // Its successors should come before those of the zones that it covers.
        if overtakes {
            self.waiting.push_front(new)
        } else {
            self.waiting.push_back(new)
        }
        Ok(new)
    }

    fn explore(
        steps: &Steps<'_>,
        aim: Aim<'_>,
        subsumes: bool,
        budget: &Budget,
    ) -> Result<Self, Uncovered> {
        let (mut graph, (discrete, zone)) = (Self { subsumes, ..Self::default() }, steps.initial());
        graph.insert(discrete, zone)?;
        while let Some(node) = graph.waiting.pop_front() {
            let Node { state, zone: Ok(zone) } = &graph.nodes[node as usize] else { continue };
            let (discrete, mut targets) = (&graph.states[*state].0, Vec::new());
            if matches!(aim, Aim::Never(goal) if steps.value(goal, discrete)? != 0) {
                return Err(Uncovered::Refuted);
            }
            budget.add_visited(1);
            for (discrete, zone) in steps.successors(discrete, zone, budget)? {
                targets.push(graph.insert(discrete, zone)?);
            }
            if let Aim::FinitelyOften(_) = aim {
                graph.successors.resize(graph.nodes.len(), Vec::new());
                graph.successors[node as usize] = targets;
            }
        }
        Ok(graph)
    }

    fn numbers(&mut self, steps: &Steps<'_>, goal: &Expr) -> Result<Option<Vec<u32>>, Diagnostic> {
        let values = self.states.iter().map(|(discrete, _)| steps.value(goal, discrete));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        // A node that has been taken over leads on to its heir, and does not accept.
        for (node, targets) in self.nodes.iter().zip(&mut self.successors) {
            if let Err(heir) = node.zone {
                *targets = vec![heir];
            }
        }
        let accepts = |Node { state, zone }: &Node| zone.is_ok() && values[*state] != 0;
        Ok(rising_numbers(&self.successors, |node| accepts(&self.nodes[node])))
    }
}

/// Searches a network that Munta's language can state, on one thread.
///
/// # Errors
/// If the aim is not met, or the search cannot be finished.
pub fn cover(network: &Network, aim: Aim<'_>, budget: &Budget) -> Result<ZoneList, Uncovered> {
    let steps = Steps::new(network, matches!(aim, Aim::Faithful))?;
    let (mut graph, mut numbers) = (Graph::explore(&steps, aim, true, budget)?, None);
    if let Aim::FinitelyOften(goal) = aim {
        numbers = graph.numbers(&steps, goal)?;
        // A cycle through larger zones need not be a run.
        if numbers.is_none() {
            graph = Graph::explore(&steps, aim, false, budget)?;
            numbers = Some(graph.numbers(&steps, goal)?.ok_or(Uncovered::Refuted)?);
        }
    }
    let states = graph.states.into_iter();
    let mut cover: ZoneList =
        states.map(|(discrete, _)| Covered { discrete, zones: Vec::new() }).collect();
    for (index, Node { state, zone }) in graph.nodes.into_iter().enumerate() {
        let number = numbers.as_ref().map(|numbers| numbers[index]);
        cover[state].zones.extend(zone.ok().map(|zone| (zone, number)));
    }
    Ok(cover)
}

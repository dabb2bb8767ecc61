//! Replays a reported run, and turns it into the part of the region graph that it passes.

use horolog::{Ending, Run, RunStep, Snapshot};

use crate::model::{Clock, Network};
use crate::region::{Arc, Graph, Precision, Regions};
use crate::semantics::{Move, Semantics, State, UNCHANGED};

/// A loop with fixed delays is replayed at least so often.
const ROUNDS: usize = 8;

struct Replay<'a> {
    regions: Regions<'a>,
    graph: Graph<'a>,
    state: State,
}

fn require(condition: bool, complaint: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(complaint.into()) }
}

fn fraction(text: &str) -> (i64, i64) {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    (numerator.parse().expect("an integer"), denominator.parse().expect("an integer"))
}

/// The number in a name such as `P1` or `l2`.
fn number(name: &str) -> usize {
    name[1..].parse().expect("a name that the printer made")
}

fn numbered(moves: &[horolog::Move]) -> Vec<Move> {
    moves.iter().map(|one| (number(&one.process), one.edge)).collect()
}

fn actions(steps: &[RunStep]) -> Vec<Vec<Move>> {
    let action = |step: &RunStep| match step {
        RunStep::Action { moves, .. } => Some(numbered(moves)),
        RunStep::Delay { .. } => None,
    };
    steps.iter().filter_map(action).collect()
}

/// A graph whose only maximal run ends as the reported one does, or what is wrong with that run.
/// `None` if a loop without fixed delays passes too many regions.
pub fn replay<'a>(
    network: &'a Network,
    precision: Precision,
    run: &Run,
) -> Result<Option<Graph<'a>>, String> {
    let mut unit = 2 * network.scale;
    for step in &run.steps {
        let RunStep::Delay { amount, .. } = step else { continue };
        let (grid, denominator) = (unit / network.scale / 2, fraction(&amount.to_string()).1);
        unit *= (1..=denominator).find(|factor| grid * factor % denominator == 0).unwrap_or(1);
    }
    let semantics = Semantics { network, unit };
    let regions = Regions { semantics, precision: Precision { ticks: false, ..precision } };
    let mut start = State::default();
    for location in &run.initial.locations {
        start.locations[number(&location.name)] = number(&location.value);
    }
    require(semantics.initial_states().contains(&start), "it starts in no initial state")?;
    let graph = Graph { semantics, initial: 1, nodes: vec![regions.node(start)], arcs: vec![] };
    let mut replay = Replay { regions, graph, state: start };
    replay.is_at(&run.initial)?;
    replay.follow(&run.steps)?;
    replay.is_at(&run.last)?;

    let mut may_end = false;
    match run.ending {
        Ending::Reached => replay.graph.nodes = vec![regions.node(replay.state)],
        Ending::Error(ref moves) => {
            let mut steps = semantics.steps(&replay.state).into_iter();
            let fails = steps.any(|step| step.moves == numbered(moves) && step.target.is_none());
            require(fails, "its last step is no error")?;
        }
        Ending::Idle | Ending::Timelock | Ending::Dead => {
            replay.wait_out(run.ending == Ending::Idle)?;
            may_end = true;
        }
        Ending::Loop { start: first, fixed_delays } => {
            let (stem, all) = (actions(&run.steps[..first]).len(), actions(&run.steps));
            require(stem < all.len(), "its loop has no step")?;
            if fixed_delays {
                replay.repeat(&run.steps[first..])?;
            } else {
                let next = |at: usize| if at + 1 == all.len() { stem } else { at + 1 };
                let guide = |at: usize, moves: &[Move]| (all[at] == moves).then(|| next(at));
                match Graph::explore_guided(network, precision, &[start], guide) {
                    Some(graph) => replay.graph = graph,
                    None => return Ok(None),
                }
                // Idling is no way round the loop.
                replay.graph.arcs.retain(|arc| arc.is_step || arc.from != arc.to);
            }
        }
    }
    let passed = replay.graph.nodes.len() - usize::from(may_end);
    for node in &mut replay.graph.nodes[..passed] {
        (node.idles, node.time_lock) = (false, false);
    }
    Ok(Some(replay.graph))
}

impl Replay<'_> {
    fn ticks(&self, time: &str) -> i64 {
        let Semantics { network, unit } = self.regions.semantics;
        let (numerator, denominator) = fraction(time);
        numerator * (unit / network.scale) / denominator
    }

    fn is_at(&self, snapshot: &Snapshot) -> Result<(), String> {
        let (state, network) = (&self.state, self.regions.semantics.network);
        let mut locations = snapshot.locations.iter();
        require(
            locations.all(|at| state.locations[number(&at.name)] == number(&at.value)),
            "it shows wrong locations",
        )?;
        self.has_values(snapshot.variables.iter().chain(&snapshot.clocks))?;
        require(snapshot.clocks.len() == network.clocks, "it does not show every clock")
    }

    fn has_values<'v>(
        &self,
        shown: impl IntoIterator<Item = &'v horolog::Assignment>,
    ) -> Result<(), String> {
        let network = self.regions.semantics.network;
        shown.into_iter().try_for_each(|horolog::Assignment { name, value }| {
            let is_right =
                match (0..network.clocks).find(|&at| network.clock(Clock::Fixed(at)) == *name) {
                    Some(clock) => self.state.clocks[clock] == self.ticks(value),
                    None => self.state.variables[number(name)].to_string() == *value,
                };
            require(is_right, &format!("it shows the wrong value {value} of {name}"))
        })
    }

    fn go(&mut self, state: State, is_step: bool) {
        let to = self.graph.nodes.len();
        self.graph.nodes.push(self.regions.node(state));
        self.graph.arcs.push(Arc {
            from: to - 1,
            to,
            is_step,
            ticks: !is_step,
            descent: UNCHANGED,
        });
        self.state = state;
    }

    fn follow(&mut self, steps: &[RunStep]) -> Result<(), String> {
        steps.iter().try_for_each(|step| match step {
            RunStep::Delay { amount, .. } => self.wait(self.ticks(&amount.to_string())),
            RunStep::Action { moves, .. } => {
                let moves = numbered(moves);
                let mut possible = self.regions.semantics.steps(&self.state).into_iter();
                let target = possible.find(|step| step.moves == moves).and_then(|step| step.target);
                self.go(target.ok_or(format!("{moves:?} is no step in {:?}", self.state))?.0, true);
                Ok(())
            }
        })
    }

    fn wait(&mut self, mut remaining: i64) -> Result<(), String> {
        let semantics = self.regions.semantics;
        require(remaining > 0 && !semantics.is_urgent(&self.state), "it waits where it cannot")?;
        let mut later = self.state;
        while remaining > 0 {
            let delay =
                self.regions.next_border(&later).map_or(remaining, |next| next.min(remaining));
            (later, remaining) = (later.after(delay), remaining - delay);
            if semantics.is_valid(&later) {
                self.go(later, false);
            }
        }
        require(self.state == later, "it waits beyond an invariant")
    }

    /// Passes every instant that the invariants allow.
    fn wait_out(&mut self, for_ever: bool) -> Result<(), String> {
        require(
            for_ever || self.regions.node(self.state).deadlock,
            "its time-lock is no deadlock",
        )?;
        while !self.regions.node(self.state).idles {
            match self.regions.later(&self.state) {
                Some(later) => self.go(later, false),
                None => return require(!for_ever, "it cannot wait for ever"),
            }
        }
        require(for_ever, "its time-lock lets time diverge")
    }

    /// Goes round until a round starts in the region of an earlier one.
    fn repeat(&mut self, round: &[RunStep]) -> Result<(), String> {
        let mut starts = Vec::new();
        loop {
            let (region, from) =
                (self.regions.representative(self.state), self.graph.nodes.len() - 1);
            let earlier = starts.iter().find(|&&(other, _)| other == region);
            if let Some(&(_, to)) = earlier.filter(|_| starts.len() >= ROUNDS) {
                self.graph.arcs.push(Arc {
                    from,
                    to,
                    is_step: false,
                    ticks: false,
                    descent: UNCHANGED,
                });
                return Ok(());
            }
            starts.push((region, from));
            self.follow(round)?;
        }
    }
}

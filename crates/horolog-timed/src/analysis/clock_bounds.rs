//! The needs of every location (Behrmann, Bouyer, Fleury and Larsen, "Static guard analysis in
//! timed automata verification", 2003), extended to clock copies and diagonal constraints.
//!
//! Each process is analysed alone, and the needs of a state are those of all its locations. That
//! is enough for resets. A copy, or a write to one side of a diagonal, also turns what *other*
//! processes need into new needs, so there all their needs flow back through the edge.

use std::collections::BinaryHeap;

use horolog_model::{
    Action, CellKind, Conjunct, Diagnostic, Edge, Expr, Interval, LocationId, Network, Process,
    ProcessId,
};
use horolog_zone::ClockBounds;

use super::clock_writes::{ClockWrites, PossibleWrite};
use super::needs::{MAX_GROWTH, Needs, never_settles};
use super::values::Values;

/// The visits to a location, and the rounds over all processes, that ordinary models stay below.
const FEW_VISITS: usize = 8;
/// How many cuts may flow through edges after those. Cuts that shift without end grow in number at
/// every visit, so a limit on visits alone would take minutes to reach.
const MAX_LATE_CUTS: usize = 1 << 18;

/// A location at which alone a query looks at a clock.
pub(crate) type Anchor = (ProcessId, LocationId);

/// What a search needs beyond the guards and invariants.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demand {
    /// Needs at one location, or everywhere.
    pub needs: Vec<(Option<Anchor>, Needs)>,
    /// The search asks what a state cannot do, so lower and upper bounds must be equal.
    pub exact: bool,
    /// With this they need not be, until it is dashed.
    pub hope: Option<crate::step::Hope>,
    /// Upper bounds on the search's own clocks, in every state.
    pub ceilings: Vec<horolog_zone::Constraint>,
}

impl Demand {
    /// The same with a clock of the search's own, which has these bounds everywhere.
    pub fn with_clock(&self, clock: u16, bounds: ClockBounds) -> Self {
        let (mut demand, mut needs) = (self.clone(), Needs::default());
        needs.bound(clock, bounds);
        demand.needs.push((None, needs));
        demand
    }
}

/// The needs of each location of each process, and those that hold everywhere.
pub(crate) struct LocationNeeds {
    pub at: Vec<Vec<Needs>>,
    pub everywhere: Needs,
}

impl LocationNeeds {
    pub fn iter(&self) -> impl Iterator<Item = &Needs> {
        self.at.iter().flatten().chain([&self.everywhere])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Needs> {
        self.at.iter_mut().flatten().chain([&mut self.everywhere])
    }
}

struct EdgeFacts {
    source: usize,
    writes: Vec<PossibleWrite>,
    /// Constant upper bounds that hold whenever a decrementing edge is taken.
    ceilings: Vec<(u16, i64)>,
}

struct ProcessFacts {
    /// What each location's invariant and outgoing guards need.
    own: Vec<Needs>,
    /// The edges into each location.
    incoming: Vec<Vec<EdgeFacts>>,
}

/// The part of the analysis that does not depend on the query.
pub(crate) struct ClockFacts {
    processes: Vec<ProcessFacts>,
}

impl ClockFacts {
    pub fn new(
        network: &Network,
        values: &mut Values<'_>,
        priorities: bool,
    ) -> Result<Self, Diagnostic> {
        let writes = ClockWrites::new(network, values);
        let mut processes = Vec::new();
        let mut broadcasts = foldhash::HashMap::default();
        let is_broadcast =
            |at: usize| matches!(network.cells[at].kind, CellKind::Channel(c) if c.broadcast);
        let weak: foldhash::HashSet<_> =
            (network.vectors.iter().flat_map(|vector| &vector.participants))
                .filter_map(|part| part.weak.then_some((part.process, part.event)))
                .collect();
        for (index, process) in network.processes.iter().enumerate() {
            let mut own = vec![Needs::default(); process.locations.len()];
            let mut incoming: Vec<Vec<_>> = own.iter().map(|_| Vec::new()).collect();
            for (needs, location) in own.iter_mut().zip(&process.locations) {
                // A step that breaks an invariant no longer blocks those of lower priority.
                add_conjuncts(needs, &location.invariant, priorities, values)?;
            }
            for edge in &process.edges {
                let failure_enables = priorities
                    || match &edge.action {
                        Action::Event(event) => weak.contains(&(ProcessId::new(index), *event)),
                        Action::Receive(channel) => *broadcasts
                            .entry(channel.spread(network.cells.len()))
                            .or_insert_with_key(|all| all.iter().any(is_broadcast)),
                        Action::Internal | Action::Send(_) => false,
                    };
                let source = edge.source.index();
                add_conjuncts(&mut own[source], &edge.guard, failure_enables, values)?;
                let writes = writes.of(&edge.update, values);
                let decrements = writes.iter().any(|write| write.is_copy() && write.offset.low < 0);
                let ceilings =
                    if decrements { ceilings(process, edge, values) } else { Vec::new() };
                incoming[edge.target.index()].push(EdgeFacts { source, writes, ceilings });
            }
            processes.push(ProcessFacts { own, incoming });
        }
        // A ceiling says nothing of a value that a partner in the same step has copied in.
        let mut copiers = foldhash::HashMap::<u16, Vec<usize>>::default();
        for (index, process) in processes.iter().enumerate() {
            let copies = process
                .incoming
                .iter()
                .flatten()
                .flat_map(|edge| &edge.writes)
                .filter(|w| w.is_copy());
            copies
                .flat_map(|write| &write.targets)
                .for_each(|&clock| copiers.entry(clock).or_default().push(index));
        }
        for (index, process) in processes.iter_mut().enumerate() {
            let own = |clock| {
                copiers.get(&clock).is_none_or(|all| all.iter().all(|&other| other == index))
            };
            process
                .incoming
                .iter_mut()
                .flatten()
                .for_each(|edge| edge.ceilings.retain(|&(clock, _)| own(clock)));
        }
        Ok(Self { processes })
    }

    /// Every assignment to a clock.
    pub fn writes(&self) -> impl Iterator<Item = &PossibleWrite> {
        let edges = self.processes.iter().flat_map(|process| process.incoming.iter().flatten());
        edges.flat_map(|edge| &edge.writes)
    }

    /// All that the model's guards and invariants compare the clocks with directly.
    pub fn constants(&self) -> Needs {
        union(self.processes.iter().flat_map(|process| &process.own))
    }

    pub fn solve(&self, demand: &Demand) -> Result<LocationNeeds, Diagnostic> {
        let mut at: Vec<_> = self.processes.iter().map(|process| process.own.clone()).collect();
        let mut everywhere = Needs::default();
        for (anchor, needs) in &demand.needs {
            match anchor {
                Some((process, location)) => at[process.index()][location.index()].absorb(needs),
                None => everywhere.absorb(needs),
            };
        }
        let has_cuts = at.iter().flatten().chain([&everywhere]).any(|needs| !needs.cuts.is_empty());
        let shift =
            self.writes().find(|write| write.is_copy() && write.offset != Interval::point(0));
        let mut late_cuts = 0;
        for round in 0.. {
            for (process, at) in self.processes.iter().zip(&mut at) {
                process.propagate(at, shift, round, &mut late_cuts)?;
            }
            if !self.writes().any(|write| has_cuts || write.is_copy()) {
                break;
            }
            let crossing = |edge: &&EdgeFacts| edge.writes.iter().any(|w| has_cuts || w.is_copy());
            let totals: Vec<_> = at.iter().map(union).collect();
            // What the processes after each one need, and those before it.
            let mut later = vec![everywhere.clone()];
            totals
                .iter()
                .skip(1)
                .rev()
                .for_each(|total| later.push(union([&later[later.len() - 1], total])));
            let (mut earlier, mut grown) = (Needs::default(), false);
            for (index, (process, at)) in self.processes.iter().zip(&mut at).enumerate() {
                let foreign = union(later.pop().iter().chain([&earlier]));
                earlier.absorb(&totals[index]);
                for edge in process.incoming.iter().flatten().filter(crossing) {
                    grown |=
                        at[edge.source].absorb(&edge.before(foreign.touched_by(&edge.writes))?);
                }
            }
            match shift {
                _ if !grown => break,
                Some(write) if round > MAX_GROWTH => return Err(never_settles(write.span)),
                _ => {}
            }
        }
        Ok(LocationNeeds { at, everywhere })
    }
}

fn union<'a>(all: impl IntoIterator<Item = &'a Needs>) -> Needs {
    let mut total = Needs::default();
    all.into_iter().for_each(|needs| _ = total.absorb(needs));
    total
}

impl ProcessFacts {
    /// Lets needs flow back along the edges until they settle. The largest go first, so that the
    /// smaller ones seldom have to.
    fn propagate(
        &self,
        at: &mut [Needs],
        shift: Option<&PossibleWrite>,
        round: usize,
        late_cuts: &mut usize,
    ) -> Result<(), Diagnostic> {
        let weight = |needs: &Needs| -> i64 {
            needs.bounds.values().map(|b| b.lower.max(0) + b.upper.max(0)).sum()
        };
        let mut queue: BinaryHeap<_> = at.iter().map(weight).zip(0..).collect();
        let mut pending = vec![true; at.len()];
        let mut growth = vec![0; at.len()];
        while let Some((_, location)) = queue.pop() {
            if !std::mem::take::<bool>(&mut pending[location]) {
                continue;
            }
            growth[location] += 1;
            if round.max(growth[location]) > FEW_VISITS {
                *late_cuts += at[location].cuts.len() * self.incoming[location].len().max(1);
            }
            let is_endless = growth[location] > MAX_GROWTH || *late_cuts > MAX_LATE_CUTS;
            if let Some(write) = shift.filter(|_| is_endless) {
                return Err(never_settles(write.span));
            }
            for edge in &self.incoming[location] {
                let before = edge.before(at[location].clone())?;
                if at[edge.source].absorb(&before) {
                    pending[edge.source] = true;
                    queue.push((weight(&at[edge.source]), edge.source));
                }
            }
        }
        Ok(())
    }
}

impl EdgeFacts {
    fn before(&self, mut needs: Needs) -> Result<Needs, Diagnostic> {
        needs.undo(&self.writes)?;
        // Below equal bounds a clock is known exactly, so nothing beyond its ceiling is needed.
        // This is what makes bounded subtraction decidable.
        for &(clock, ceiling) in &self.ceilings {
            if let Some(bounds) = needs.bounds.get_mut(&clock)
                && bounds.largest() > ceiling
            {
                *bounds = ClockBounds::both(ceiling);
            }
        }
        Ok(needs)
    }
}

fn add_conjuncts(
    needs: &mut Needs,
    parts: &[Conjunct],
    both: bool,
    values: &mut Values<'_>,
) -> Result<(), Diagnostic> {
    parts.iter().try_for_each(|part| match part {
        Conjunct::Clock(constraint) => needs.constraint(constraint, false, both, values),
        Conjunct::When(_, parts) => add_conjuncts(needs, parts, both, values),
        Conjunct::Holds(_) | Conjunct::Rate(..) => Ok(()),
    })
}

fn ceilings(process: &Process, edge: &Edge, values: &mut Values<'_>) -> Vec<(u16, i64)> {
    let parts = edge.guard.iter().chain(&process.locations[edge.source.index()].invariant);
    let ceiling = |part: &Conjunct| {
        let Conjunct::Clock(constraint) = part else { return None };
        let clock = constraint.left.as_ref().filter(|_| constraint.right.is_none())?;
        let bound: &Expr = &constraint.bound;
        let &[clock] = values.clocks(clock).as_slice() else { return None };
        Some((clock, values.of(bound).high.max(0)))
    };
    parts.filter_map(ceiling).collect()
}

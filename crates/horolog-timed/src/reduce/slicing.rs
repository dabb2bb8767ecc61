//! Slicing: leaving out the assignments and processes that cannot influence the queries, a
//! run-time error or the passing of time.
//!
//! # What is preserved
//!
//! Every id keeps its meaning. A variable leaves the state if only assignments to such variables
//! read it, and those cannot fail. The steps stay the same, so this preserves every query.
//!
//! A process loses its edges if nobody waits for it, it has no invariant and cannot fail, and
//! nothing that matters reads what it writes. If it only ever receives broadcasts, whatever the
//! clocks, the steps still stay the same. Any other process is taken only for
//! [`Interest::counts_steps`] unset, and only if it can leave each of its committed locations at
//! once and alone: then the states of the others are the same, and so are the errors.

use foldhash::HashMap;
use horolog_model::{
    Action, CellId, Conjunct, Edge, Expr, Network, OutOfRange, Process, ProcessId, Stmt, Storage,
};

use super::Interest;
use super::footprint::{Footprint, Survey};
use crate::closure::closure;

/// Something that may come to matter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    /// The value of a variable or clock, or who offers a channel.
    Cell(CellId),
    Vector(usize),
    Process(usize),
    /// By its number among the statements of all updates.
    Statement(usize),
}

/// What matters if something else does.
#[derive(Default)]
struct Influence {
    needs: HashMap<Item, Vec<Item>>,
    roots: Vec<Item>,
}

impl Influence {
    fn add(&mut self, item: Item, needs: impl IntoIterator<Item = Item>) {
        self.needs.entry(item).or_default().extend(needs);
    }

    fn add_reads(&mut self, item: Item, footprint: &Footprint) {
        self.add(item, footprint.reads.iter().copied().map(Item::Cell));
    }

    fn relevant(mut self) -> foldhash::HashSet<Item> {
        closure(self.roots, |item| self.needs.remove(&item).unwrap_or_default())
    }
}

/// An update's statements, with the parts of a comma-separated list one by one.
fn statements(edge: &Edge) -> Vec<Stmt> {
    let parts = |statement: &Stmt| match statement {
        Stmt::Do(Expr::Sequence(parts)) => parts.iter().cloned().map(Stmt::Do).collect(),
        _ => vec![statement.clone()],
    };
    edge.update.iter().flat_map(parts).collect()
}

/// Whether one of two guards holds because they are `x < c` and `x >= c`, or the like.
fn are_complements(first: &[Conjunct], second: &[Conjunct]) -> bool {
    let ([Conjunct::Clock(a)], [Conjunct::Clock(b)]) = (first, second) else { return false };
    let same = |a: &Option<horolog_model::Place>, b: &Option<horolog_model::Place>| match (a, b) {
        (Some(a), Some(b)) => a.fixed().is_some() && a.fixed() == b.fixed(),
        _ => a.is_none() && b.is_none(),
    };
    matches!((&a.bound, &b.bound), (Expr::Const(c), Expr::Const(d)) if *c == -d)
        && a.strict != b.strict
        && same(&a.left, &b.right)
        && same(&a.right, &b.left)
}

/// Whether a process may hold up time or the others. With `is_strict`, a moment is enough.
fn may_block(process: &Process, is_strict: bool) -> bool {
    let mut exits = vec![Vec::new(); process.locations.len()];
    process.edges.iter().for_each(|edge| exits[edge.source.index()].push(edge));
    let is_committed = |at: &horolog_model::LocationId| process.locations[at.index()].committed;
    let is_free =
        |edge: &&Edge| matches!(edge.action, Action::Internal) && !is_committed(&edge.target);
    let is_passing = |exits: &[&Edge]| {
        exits.iter().all(is_free)
            && match exits {
                [first, second] if are_complements(&first.guard, &second.guard) => true,
                _ => exits.iter().any(|edge| edge.guard.is_empty()),
            }
    };
    process.initial.iter().any(is_committed)
        || process.locations.iter().zip(&exits).any(|(at, exits)| {
            let stops = if at.committed { is_strict || !is_passing(exits) } else { at.urgent };
            stops || !at.invariant.is_empty()
        })
}

/// Adds what an edge has to do with the others, and tells whether its process matters in any case.
fn add_edge(
    (influence, survey): (&mut Influence, &mut Survey<'_>),
    me: Item,
    edge: &Edge,
    interest: &Interest<'_>,
) -> bool {
    let (guard, channels) = (survey.guard(edge), survey.channels(edge));
    influence.add_reads(me, &guard);
    let receives = matches!(edge.action, Action::Receive(_));
    for &(cell, kind) in &channels {
        if receives || !kind.broadcast {
            influence.add(me, [Item::Cell(cell)]);
        }
        if !receives || !kind.broadcast {
            influence.add(Item::Cell(cell), [me]);
        }
    }
    let only_listens = receives
        && channels.iter().all(|(_, kind)| kind.broadcast)
        && !guard.reads.iter().any(|&cell| survey.is_clock(cell));
    let is_urgent = channels.iter().any(|(_, kind)| kind.urgent && !(kind.broadcast && receives));
    guard.fails || is_urgent || (interest.counts_steps && !only_listens)
}

/// A sliced network, and for each process whether it has lost its edges.
pub(super) struct Slice {
    pub network: Network,
    pub frozen: Vec<bool>,
}

pub(super) fn slice(
    survey: &mut Survey<'_>,
    interest: &Interest<'_>,
) -> Result<Slice, &'static str> {
    let (network, mut influence) = (survey.network, Influence::default());
    let gaze = survey.gaze(interest.predicates.iter().copied(), interest.terms.iter().copied());
    influence.roots.extend(gaze.cells.iter().copied().map(Item::Cell));
    influence
        .roots
        .extend(gaze.locations.iter().map(|(process, _)| Item::Process(process.index())));
    for (index, vector) in network.vectors.iter().enumerate() {
        for process in vector.participants.iter().map(|party| Item::Process(party.process.index()))
        {
            influence.add(Item::Vector(index), [process]);
            influence.add(process, [Item::Vector(index)]);
        }
    }
    let (mut writes, has_priorities) = (Vec::new(), crate::program::has_priorities(network));
    for (index, process) in network.processes.iter().enumerate() {
        let me = Item::Process(index);
        let mut matters = has_priorities || may_block(process, interest.counts_steps);
        for location in &process.locations {
            influence.add_reads(me, &survey.invariant(&location.invariant));
        }
        for edge in &process.edges {
            matters |= add_edge((&mut influence, survey), me, edge, interest);
            for statement in statements(edge) {
                let (item, update) = (Item::Statement(writes.len()), survey.update(&[statement]));
                influence.add_reads(item, &update);
                influence.add(item, [me]);
                update.writes.iter().for_each(|&cell| influence.add(Item::Cell(cell), [item]));
                // A clock that nobody reads costs nothing as it is.
                let sets_clock = update.writes.iter().any(|&cell| survey.is_clock(cell));
                if update.fails || update.writes_local || sets_clock {
                    influence.add(me, [item]);
                }
                // A later assignment may bring a value back into its range before that is tested.
                if update.fails && network.rules.out_of_range == OutOfRange::DisablesStep {
                    influence.add(item, update.writes.iter().copied().map(Item::Cell));
                }
                matters |= update.fails;
                writes.push(update.writes);
            }
            survey.check()?;
        }
        influence.roots.extend(matters.then_some(me));
    }
    survey.check()?;
    cut(network, &influence.relevant(), &writes)
}

/// `writes` are those of each statement.
fn cut(
    network: &Network,
    relevant: &foldhash::HashSet<Item>,
    writes: &[Vec<CellId>],
) -> Result<Slice, &'static str> {
    let is_kept = |statement: usize| relevant.contains(&Item::Statement(statement));
    // A range that is tested after the step is tested only in the state.
    let may_leave = network.rules.out_of_range != OutOfRange::DisablesStep;
    let is_idle = |cell: &&CellId| {
        matches!(network.cells[cell.index()].storage, Storage::State | Storage::Meta)
            && !relevant.contains(&Item::Cell(**cell))
    };
    let idle = |kept: bool| {
        let own = writes.iter().enumerate().filter(move |&(index, _)| is_kept(index) == kept);
        own.flat_map(|(_, cells)| cells).filter(is_idle)
    };
    let is_frozen = |(index, process): (usize, &Process)| {
        !process.edges.is_empty() && !relevant.contains(&Item::Process(index))
    };
    let frozen: Vec<_> = network.processes.iter().enumerate().map(is_frozen).collect();
    let leaving = || idle(true).filter(|_| may_leave);
    if idle(false).chain(leaving()).next().is_none() && !frozen.contains(&true) {
        return Err("everything can influence the query, an error or time");
    }
    let (mut sliced, mut numbers) = (network.clone(), 0..);
    for (process, &frozen) in sliced.processes.iter_mut().zip(&frozen) {
        for edge in &mut process.edges {
            edge.update = statements(edge);
            edge.update.retain(|_| numbers.next().is_some_and(is_kept));
        }
        if frozen {
            process.edges.clear();
            process.initial.truncate(1);
        }
    }
    let is_still = |process: ProcessId| frozen[process.index()];
    sliced.vectors.retain(|vector| !vector.participants.iter().all(|p| is_still(p.process)));
    // What a needed statement also writes is still checked against its range, but not kept.
    leaving().for_each(|cell| sliced.cells[cell.index()].storage = Storage::Local);
    Ok(Slice { network: sliced, frozen })
}

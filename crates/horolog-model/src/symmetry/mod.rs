//! Whether a permutation maps a network, and what is asked of it, to themselves.
//!
//! A [`Description`] spells a network out as one term over *points*: its processes, edges, cells and
//! events, and the values that serve as identities. The term says all that steps and questions
//! depend on, and never which number a point has. Parts whose order provably makes no difference
//! form sets. So a permutation of the points that leaves the term as it is maps steps to steps, a
//! state with a run-time error to one with an error, and each answer to the same answer.
//!
//! That needs no symmetric initial state: the image of any state has the image of its runs.

mod conditions;
mod describe;
mod effects;
mod expressions;
mod places;
mod sorts;
mod statements;
mod term;

use foldhash::HashMap;

pub use self::term::{Node, Term, Token};
use crate::{CellId, EdgeId, EventId, LocationId, Network, Predicate, Process, ProcessId, Query};

/// Something that a symmetry may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    /// A process. Its locations keep their numbers.
    Process(ProcessId),
    /// An edge of a process.
    Edge(ProcessId, EdgeId),
    /// A variable, clock or channel.
    Cell(CellId),
    /// An event.
    Event(EventId),
    /// A value of this cell, and of all later ones that it is copied to or compared with.
    Value(CellId, i32),
}

/// Something that a question evaluates in a state.
#[derive(Clone, Copy, Debug)]
pub enum Observation<'q> {
    /// A predicate's truth.
    Truth(&'q Predicate),
    /// A term's value.
    Value(&'q crate::Term),
}

impl<'q> Observation<'q> {
    /// All that a query evaluates. The propositions of a formula are not known yet.
    pub fn all_of(query: &'q Query) -> Vec<Self> {
        match query {
            Query::Possibly(p)
            | Query::Invariantly(p)
            | Query::PotentiallyAlways(p)
            | Query::Eventually(p) => vec![Self::Truth(p)],
            Query::LeadsTo(p, q) => vec![Self::Truth(p), Self::Truth(q)],
            Query::Buchi(predicates) => predicates.iter().map(Self::Truth).collect(),
            Query::Values(_, p, terms) => {
                terms.iter().map(Self::Value).chain([Self::Truth(p)]).collect()
            }
            Query::Temporal(..) | Query::Never(..) | Query::Unsupported(_) => Vec::new(),
        }
    }
}

/// How much of the start a description takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// All of it, so that symmetries map the initial states to themselves.
    Whole,
    /// All but the initial values of variables that hold identities.
    AnyIdentities,
    /// Nor the [`prologue`] of each process. Symmetries then speak only of the states in which all
    /// processes have left theirs.
    AfterPrologue,
}

/// The initial locations that a process leaves at once and for good.
pub fn prologue(process: &Process) -> Vec<LocationId> {
    let passing = |&at: &LocationId| {
        let location = &process.locations[at.index()];
        (location.urgent || location.committed) && process.edges.iter().all(|e| e.target != at)
    };
    process.initial.iter().copied().filter(passing).collect()
}

/// A network and some observations as a term.
pub struct Description {
    points: Vec<Point>,
    term: Term,
    /// The cells that share their values, by the first of them.
    sorts: HashMap<CellId, Vec<CellId>>,
}

/// What a symmetry does to states and steps. It leaves alone whatever it does not list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Renaming {
    /// The second takes the location of the first.
    pub processes: Vec<(ProcessId, ProcessId)>,
    /// The second is taken in place of the first.
    pub edges: Vec<[(ProcessId, EdgeId); 2]>,
    /// Sorted by their source.
    pub cells: Vec<Transfer>,
}

/// Where the value of a cell or clock goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// The cell that has it before.
    pub from: CellId,
    /// The cell that has it afterwards, perhaps the same.
    pub to: CellId,
    /// The values that change on the way, each with what it becomes.
    pub values: Vec<(i64, i64)>,
}

impl Transfer {
    /// What a value becomes.
    #[inline]
    pub fn image(&self, value: i64) -> i64 {
        self.values.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1)
    }
}

impl Description {
    /// `None` if the term would be out of all proportion to the network.
    pub fn new(network: &Network, observed: &[Observation<'_>], start: Start) -> Option<Self> {
        describe::describe(network, observed, start)
    }

    /// The points, by their numbers in the term. The processes come first.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The term.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// Whether `image`, which gives each point's new number, is a symmetry.
    fn is_symmetry(&self, image: &[u32]) -> bool {
        let mut taken = vec![false; self.points.len()];
        let mut takes = |(&to, from): (&u32, &Point)| {
            let kind = std::mem::discriminant::<Point>;
            self.points.get(to as usize).is_some_and(|point| kind(point) == kind(from))
                && !std::mem::replace(&mut taken[to as usize], true)
        };
        image.len() == self.points.len()
            && image.iter().zip(&self.points).all(&mut takes)
            && self.term.is_invariant(image)
    }

    /// The first `count` of `swap`, `rotation swap rotation⁻¹`, and so on, or `None` unless both are
    /// symmetries. If one exchanges the first two members of a class and the other moves each
    /// member to the next, these exchange neighbours, and generate all permutations of the class.
    pub fn conjugates(
        &self,
        swap: &[u32],
        rotation: &[u32],
        count: usize,
    ) -> Option<Vec<Renaming>> {
        if !self.is_symmetry(swap) || (rotation != swap && !self.is_symmetry(rotation)) {
            return None;
        }
        let mut moved = moved(swap);
        let next = |_| {
            let renaming = self.renaming_of(&moved);
            moved.iter_mut().flatten().for_each(|point| *point = rotation[*point as usize]);
            renaming
        };
        Some((0..count).map(next).collect())
    }

    /// What a symmetry does.
    pub fn renaming(&self, image: &[u32]) -> Renaming {
        self.renaming_of(&moved(image))
    }

    fn renaming_of(&self, moved: &[[u32; 2]]) -> Renaming {
        let mut renaming = Renaming::default();
        let mut cells = std::collections::BTreeMap::new();
        let staying = |from| Transfer { from, to: from, values: Vec::new() };
        for pair in moved {
            match pair.map(|point| self.points[point as usize]) {
                [Point::Process(from), Point::Process(to)] => renaming.processes.push((from, to)),
                [Point::Edge(p, from), Point::Edge(q, to)] => {
                    renaming.edges.push([(p, from), (q, to)]);
                }
                [Point::Cell(from), Point::Cell(to)] => {
                    cells.entry(from).or_insert_with(|| staying(from)).to = to;
                }
                [Point::Value(sort, from), Point::Value(_, to)] if from != to => {
                    for &cell in &self.sorts[&sort] {
                        let transfer = cells.entry(cell).or_insert_with(|| staying(cell));
                        transfer.values.push((from.into(), to.into()));
                    }
                }
                _ => {}
            }
        }
        Renaming { cells: cells.into_values().collect(), ..renaming }
    }
}

/// The points that move, each with its image.
fn moved(image: &[u32]) -> Vec<[u32; 2]> {
    (0..).zip(image).map(|(from, &to)| [from, to]).filter(|[from, to]| from != to).collect()
}

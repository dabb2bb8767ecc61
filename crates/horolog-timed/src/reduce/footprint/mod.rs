//! Which cells a piece of the model may read and write, and whether running it may go wrong.

mod walk;

use horolog_model::{
    Action, Cell, CellId, CellKind, Conjunct, Edge, Expr, Interval, LocationId, Network, Place,
    Predicate, ProcessId, Stmt, Storage, Term,
};

use self::walk::Walk;
use crate::analysis::values::Values;

/// The cells that a survey may list in all. That takes some milliseconds.
const BUDGET: usize = 4_000_000;

/// Why a reduction does without a survey that has spent its budget.
pub(super) const TOO_LARGE: &str = "the model is too large to analyse";

/// What some code does to the variables of the state and to the clocks, with all that it calls.
/// The lists are sorted.
#[derive(Clone, Debug, Default)]
pub(super) struct Footprint {
    pub reads: Vec<CellId>,
    /// The cells that it may read before it has written them.
    pub exposed: Vec<CellId>,
    pub writes: Vec<CellId>,
    /// The cells that it writes on every path.
    pub kills: Vec<CellId>,
    /// It writes a local cell, outside any function. Later statements may read that.
    pub writes_local: bool,
    /// It may end in a fault, or disable its step.
    pub fails: bool,
}

/// What a call does.
struct Summary {
    footprint: Footprint,
    result: Interval,
    /// A bound on its rounds of loops and its calls.
    work: u64,
}

/// What some queries look at.
#[derive(Default)]
pub(super) struct Gaze {
    pub cells: Vec<CellId>,
    pub locations: Vec<(ProcessId, LocationId)>,
}

/// Finds footprints in one network.
pub(super) struct Survey<'a> {
    pub network: &'a Network,
    pub values: Values<'a>,
    /// The variables among these are listed.
    declared: &'a [Cell],
    functions: Vec<Summary>,
    spent: usize,
}

impl<'a> Survey<'a> {
    /// `declared` are the network's cells, perhaps from before a pass took some out of the state.
    pub fn new(network: &'a Network, values: Values<'a>, declared: &'a [Cell]) -> Self {
        let mut survey = Self { network, values, declared, functions: Vec::new(), spent: 0 };
        for function in &network.functions {
            let summary = Walk::new(&mut survey).function(function);
            survey.functions.push(summary);
        }
        survey
    }

    /// Fails if some footprint so far is incomplete.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.spent <= BUDGET { Ok(()) } else { Err(TOO_LARGE) }
    }

    /// Takes steps from the budget, and tells whether it had them.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.spent = self.spent.saturating_add(steps);
        self.spent <= BUDGET
    }

    pub fn is_clock(&self, cell: CellId) -> bool {
        matches!(self.network.cells[cell.index()].kind, CellKind::Clock(_))
    }

    fn is_variable(&self, cell: CellId) -> bool {
        matches!(self.declared[cell.index()].storage, Storage::State | Storage::Meta)
    }

    /// The cells that a run of `len` from a place may cover.
    fn cells(&mut self, place: &Place, len: u32) -> Vec<CellId> {
        if !self.spend(1) {
            return Vec::new();
        }
        let (starts, end) = (self.values.addresses(place), self.network.cells.len());
        if !self.spend(starts.iter().count().saturating_mul(len as usize)) {
            return Vec::new();
        }
        starts.iter().flat_map(|at| at..end.min(at + len as usize)).map(CellId::new).collect()
    }

    fn of(&mut self, visit: impl FnOnce(&mut Walk<'_, 'a>)) -> Footprint {
        let mut walk = Walk::new(self);
        visit(&mut walk);
        walk.finish().footprint
    }

    pub fn invariant(&mut self, parts: &[Conjunct]) -> Footprint {
        self.of(|walk| walk.conjuncts(parts))
    }

    /// That of an edge's guard and of the address of its channel.
    pub fn guard(&mut self, edge: &Edge) -> Footprint {
        self.of(|walk| {
            walk.conjuncts(&edge.guard);
            if let Action::Send(channel) | Action::Receive(channel) = &edge.action {
                walk.address(channel);
            }
        })
    }

    pub fn update(&mut self, block: &[Stmt]) -> Footprint {
        self.of(|walk| walk.block(block))
    }

    /// The channels that an edge may use.
    pub fn channels(&mut self, edge: &Edge) -> Vec<(CellId, horolog_model::Channel)> {
        let (Action::Send(place) | Action::Receive(place)) = &edge.action else {
            return Vec::new();
        };
        let cells = &self.network.cells;
        let channel = |at: usize| match cells[at].kind {
            CellKind::Channel(kind) => Some((CellId::new(at), kind)),
            _ => None,
        };
        let all = place.spread(cells.len());
        if self.spend(all.iter().count()) {
            all.iter().filter_map(channel).collect()
        } else {
            Vec::new()
        }
    }

    pub fn gaze<'q>(
        &mut self,
        predicates: impl IntoIterator<Item = &'q Predicate>,
        terms: impl IntoIterator<Item = &'q Term>,
    ) -> Gaze {
        let mut locations = Vec::new();
        let mut look = |expr: &Expr| {
            expr.walk(&mut |node| {
                if let &Expr::At(process, location) = node {
                    locations.push((process, location));
                }
            })
        };
        let footprint = self.of(|walk| {
            for predicate in predicates {
                predicate.for_each_expr(&mut look);
                predicate.for_each_atom(&mut |atom| match atom {
                    Predicate::Holds(expr) => _ = walk.expr(expr),
                    Predicate::Clock(constraint) => walk.constraint(constraint),
                    _ => {}
                });
            }
            for term in terms {
                match term {
                    Term::Integer(expr) => {
                        look(expr);
                        walk.expr(expr);
                    }
                    Term::Clock(clock) => {
                        clock.for_each_operand(&mut look);
                        walk.read_clock(clock);
                    }
                }
            }
        });
        locations.sort_unstable();
        Gaze { cells: footprint.reads, locations }
    }
}

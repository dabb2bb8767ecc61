//! A whole network as a term: the set of its processes, edges, synchronisations, cells and sorts.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::effects::{Effect, Piece, Summaries, Use};
use super::expressions::{NUMBER, Value};
use super::places::{Shape, Table};
use super::sorts::{Sort, Sorts};
use super::statements::Callee;
use super::{Description, Observation, Point, Start, Term, Token, prologue};
use crate::addresses::Addresses;
use crate::{
    Action, CellId, CellKind, Edge, EdgeId, EventId, Expr, Network, OutOfRange, ProcessId, Storage,
};

/// The steps that tables and footprints may take: so many, and so many more for each point.
const BUDGET: (usize, usize) = (200_000, 50);

/// What may come of evaluating the invariants of a process.
#[derive(Clone, Copy, PartialEq)]
struct Hazard {
    fails: bool,
    /// The data alone may make them false.
    refuses: bool,
}

pub(super) struct Describer<'n> {
    pub network: &'n Network,
    pub observed: Vec<&'n Expr>,
    pub term: Term,
    pub sorts: Sorts,
    /// Whether a cell lies in its range even in the middle of a step.
    pub keeps_ranges: bool,
    /// Whether the code at hand is known to change no state.
    pub in_condition: bool,
    /// Whether the data alone may make one of the latest conditions false.
    pub refuses: bool,
    /// That of the function at hand.
    pub result: Value,
    /// Those that are called.
    pub functions: Vec<Option<Callee>>,
    pub addresses: Option<Addresses>,
    pub tables: Vec<Table>,
    pub shapes: HashMap<Shape, usize>,
    /// Those of all the code so far.
    pub effects: Vec<Effect>,
    /// The first and last position in `effects` at which each local is named.
    pub named: HashMap<CellId, (usize, usize)>,
    /// Each loop's variable and body, and whether the body's value can end it.
    pub loops: Vec<(CellId, Piece, bool)>,
    /// The updates with which each process receives on each broadcast channel.
    receivers: BTreeMap<CellId, BTreeMap<ProcessId, Vec<Piece>>>,
    /// The updates of each process's edges with each event.
    parts: HashMap<(ProcessId, EventId), Vec<Piece>>,
    points: Vec<Point>,
    budget: std::cell::Cell<Option<usize>>,
}

pub(super) fn describe(
    network: &Network,
    observations: &[Observation<'_>],
    start: Start,
) -> Option<Description> {
    let mut observed = Vec::new();
    for observation in observations {
        match observation {
            Observation::Truth(predicate) => predicate.for_each_expr(&mut |e| observed.push(e)),
            Observation::Value(term) => term.for_each_expr(&mut |e| observed.push(e)),
        }
    }
    let processes = (0..network.processes.len()).map(|at| Point::Process(ProcessId::new(at)));
    let cells = (0..network.cells.len()).map(|at| Point::Cell(CellId::new(at)));
    let events = (0..network.events.len()).map(|at| Point::Event(EventId::new(at)));
    let points: Vec<_> = processes.chain(cells).chain(events).collect();
    let edges: usize = network.processes.iter().map(|process| process.edges.len()).sum();
    let size = points.len() + edges + network.vectors.len();
    let mut this = Describer {
        network,
        observed,
        term: Term::default(),
        sorts: Sorts::new(network),
        keeps_ranges: network.rules.out_of_range != OutOfRange::DisablesStep,
        in_condition: false,
        refuses: false,
        result: NUMBER,
        functions: Vec::new(),
        addresses: None,
        tables: Vec::new(),
        shapes: HashMap::default(),
        effects: Vec::new(),
        named: HashMap::default(),
        loops: Vec::new(),
        receivers: BTreeMap::new(),
        parts: HashMap::default(),
        points,
        budget: Some(BUDGET.0 + BUDGET.1 * size).into(),
    };
    let skipped =
        |process| if start == Start::AfterPrologue { prologue(process) } else { Vec::new() };
    let skipped: Vec<_> = network.processes.iter().map(skipped).collect();
    for (function, called) in network.functions.iter().zip(this.called(&skipped)) {
        let callee = called.then(|| this.function(function));
        this.functions.push(callee);
    }
    let process = |(skipped, index): (&Vec<_>, _)| this.process(ProcessId(index), skipped);
    let hazards = skipped.iter().zip(0..).map(process).collect();
    this.order_of_invariants(hazards);
    let mark = this.term.mark();
    observations.iter().for_each(|&observation| this.observation(observation));
    this.fact(b"asks", mark);
    this.name_through_references();
    let summaries = this.summaries();
    this.settle_loops(&summaries);
    this.synchronisations(&summaries);
    this.cells(start);

    let Describer { mut term, sorts, mut points, budget, addresses, .. } = this;
    let budget = budget.get().filter(|_| addresses.is_none_or(|known| known.is_sound()))?;
    let sorts = sorts.settle(network, &mut term, &mut points, budget)?;
    term.cut(0, true);
    Some(Description { points, term, sorts })
}

impl Describer<'_> {
    /// Takes steps from the budget, if it has them. Once it has not, there will be no description.
    pub fn spend(&self, steps: usize) -> bool {
        self.budget.set(self.budget.get().and_then(|left| left.checked_sub(steps)));
        self.budget.get().is_some()
    }

    pub fn point_of(&self, cell: CellId) -> Token {
        Token::Point(self.network.processes.len() as u32 + cell.0)
    }

    fn event(&mut self, event: EventId) {
        let before = self.network.processes.len() + self.network.cells.len();
        self.term.push(Token::Point(before as u32 + event.0));
    }

    /// Makes what has come since the mark a member of the whole.
    fn fact(&mut self, name: &[u8; 4], mark: usize) {
        self.term.form(name, mark);
        self.term.sequence(mark);
    }

    /// Whether each function can be called from outside the skipped locations.
    fn called(&self, skipped: &[Vec<crate::LocationId>]) -> Vec<bool> {
        let called = vec![std::cell::Cell::new(false); self.network.functions.len()];
        let mut scan = |expr: &Expr| {
            expr.walk(&mut |node| {
                if let Expr::Call(function, ..) = node {
                    called[function.index()].set(true);
                }
            });
        };
        self.observed.iter().for_each(|expr| scan(expr));
        for (process, skipped) in self.network.processes.iter().zip(skipped) {
            let invariants = process.locations.iter().flat_map(|location| &location.invariant);
            invariants.for_each(|part| part.for_each_expr(&mut scan));
            for edge in process.edges.iter().filter(|edge| !skipped.contains(&edge.source)) {
                edge.for_each_expr(&mut scan);
            }
        }
        for (function, _) in self.network.functions.iter().zip(&called).rev().filter(|f| f.1.get())
        {
            function.body.iter().for_each(|statement| statement.for_each_expr(&mut scan));
        }
        called.into_iter().map(std::cell::Cell::into_inner).collect()
    }

    /// Invariants are evaluated up to the first that the data make false. So the order matters
    /// between a process with one that may fail and a process with one that may be false.
    fn order_of_invariants(&mut self, hazards: Vec<Hazard>) {
        if !hazards.iter().any(|one| one.fails) || !hazards.iter().any(|one| one.refuses) {
            return;
        }
        let mark = self.term.mark();
        let all: Vec<_> = (0..).zip(hazards).filter(|(_, one)| one.fails || one.refuses).collect();
        for run in all.chunk_by(|(_, a), (_, b)| a == b && a.fails != a.refuses) {
            let start = self.term.mark();
            run.iter().for_each(|&(process, _)| self.term.push(Token::Point(process)));
            self.term.set(start);
        }
        self.fact(b"invs", mark);
    }

    fn process(&mut self, id: ProcessId, skipped: &[crate::LocationId]) -> Hazard {
        let (process, mark) = (&self.network.processes[id.index()], self.term.mark());
        let position = self.effects.len();
        self.refuses = false;
        process.initial.iter().for_each(|location| self.term.word(location.0));
        self.term.set(mark);
        self.term.push(Token::Point(id.0));
        self.term.word(process.priority);
        for (location, at) in process.locations.iter().zip((0..).map(crate::LocationId)) {
            let flags = [location.urgent, location.committed, skipped.contains(&at)];
            self.term.word(flags.into_iter().fold(0, |bits, flag| 2 * bits + i64::from(flag)));
            self.conjuncts(&location.invariant);
        }
        self.fact(b"proc", mark);
        let hazard =
            Hazard { fails: self.may_fail(position..self.effects.len()), refuses: self.refuses };
        for (edge, index) in process.edges.iter().zip(0..) {
            if !skipped.contains(&edge.source) {
                self.edge(id, EdgeId(index), edge);
            }
        }
        hazard
    }

    fn edge(&mut self, process: ProcessId, id: EdgeId, edge: &Edge) {
        let mark = self.term.mark();
        self.term.push(Token::Point(self.points.len() as u32));
        self.points.push(Point::Edge(process, id));
        self.term.push(Token::Point(process.0));
        [edge.source, edge.target].into_iter().for_each(|end| self.term.word(end.0));
        self.conjuncts(&edge.guard);
        let position = self.effects.len();
        self.block(&edge.update);
        let update = position..self.effects.len();
        let form = match &edge.action {
            Action::Internal => b"tau ",
            Action::Send(channel) => {
                _ = self.scalar(channel);
                b"send"
            }
            Action::Receive(channel) => {
                for channel in self.broadcasts(channel) {
                    let receivers = self.receivers.entry(channel).or_default();
                    receivers.entry(process).or_default().push(update.clone());
                }
                b"recv"
            }
            Action::Event(event) => {
                self.event(*event);
                self.parts.entry((process, *event)).or_default().push(update);
                b"evnt"
            }
        };
        self.fact(form, mark);
    }

    /// Describes a channel, and gives the broadcast channels that it can be.
    fn broadcasts(&mut self, channel: &crate::Place) -> Vec<CellId> {
        let found = self.scalar(channel).1;
        let cells =
            found.as_ref().map_or_else(|&at| &self.tables[at].cells[..], std::slice::from_ref);
        let is_broadcast = |cell: &CellId| matches!(self.network.cells[cell.index()].kind, CellKind::Channel(kind) if kind.broadcast);
        // The elements of an array agree, but a reference may name several arrays.
        let alike = matches!(channel.base, crate::Base::Cell(_));
        if (alike && !cells.first().is_some_and(is_broadcast)) || !self.spend(cells.len()) {
            return Vec::new();
        }
        cells.iter().copied().filter(is_broadcast).collect()
    }

    /// Who takes part in each broadcast and vector, in an order only where their updates have one.
    fn synchronisations(&mut self, summaries: &Summaries) {
        for (channel, receivers) in std::mem::take(&mut self.receivers) {
            let (mark, mut processes) = (self.term.mark(), receivers.keys());
            for len in self.commuting_runs(receivers.values().map(Vec::as_slice), summaries) {
                let run = self.term.mark();
                processes.by_ref().take(len).for_each(|one| self.term.push(Token::Point(one.0)));
                self.term.set(run);
            }
            self.term.push(self.point_of(channel));
            self.fact(b"cast", mark);
        }
        for vector in &self.network.vectors {
            let (mark, mut parties) = (self.term.mark(), vector.participants.iter());
            let parts = parties.clone().map(|party| self.parts.get(&(party.process, party.event)));
            let updates = parts.map(|all| all.map_or(&[][..], Vec::as_slice));
            for len in self.commuting_runs(updates, summaries) {
                let mut marks = Vec::new();
                for party in parties.by_ref().take(len) {
                    marks.push(self.term.mark());
                    self.term.push(Token::Point(party.process.0));
                    self.event(party.event);
                    self.term.word(party.weak);
                }
                self.term.set_of_parts(&marks, self.term.mark());
            }
            self.fact(b"sync", mark);
        }
    }

    fn cells(&mut self, start: Start) {
        let (mut written, mut tables) =
            (vec![false; self.network.cells.len()], vec![false; self.tables.len()]);
        for effect in &self.effects {
            match *effect {
                Effect::Cell(cell, how) => written[cell.index()] |= how != Use::Read,
                Effect::Table(table, how, _) => tables[table] |= how != Use::Read,
                _ => {}
            }
        }
        for (table, _) in self.tables.iter().zip(tables).filter(|&(_, written)| written) {
            table.cells.iter().for_each(|cell| written[cell.index()] = true);
        }
        for ((cell, written), id) in self.network.cells.iter().zip(written).zip((0..).map(CellId)) {
            let mark = self.term.mark();
            self.term.push(self.point_of(id));
            let (form, words) = match cell.kind {
                CellKind::Integer { min, max } => (b"int ", [min, max]),
                CellKind::Boolean => (b"bool", [0, 0]),
                CellKind::Real => (b"dbl ", [0, 0]),
                CellKind::Address => (b"ref ", [0, 0]),
                CellKind::Clock(_) => (b"clk ", [0, 0]),
                CellKind::Channel(kind) => (
                    b"chan",
                    [2 * i32::from(kind.broadcast) + i32::from(kind.urgent), kind.priority],
                ),
            };
            words.into_iter().chain([cell.storage as i32]).for_each(|word| self.term.word(word));
            match (self.sorts.identities(Sort::of(id)), i32::try_from(cell.initial)) {
                _ if cell.storage == Storage::Local => {}
                (Some(_), _) if written && start != Start::Whole => {}
                (Some(_), Ok(initial)) => {
                    self.term.push(self.sorts.constant(Sort::of(id), initial))
                }
                _ => self.term.word(cell.initial),
            }
            self.fact(form, mark);
        }
    }
}

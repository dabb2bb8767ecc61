//! The values that each cell can ever hold: an interval for each, whatever the order of the steps.
//!
//! Users declare `int` where they mean 0 to 3. Knowing better packs states tighter, and keeps the
//! bound of `x <= delay` at what `delay` really reaches.

use foldhash::{HashMap, HashMapExt, HashSet};
use horolog_model::{
    Action, CellId, CellKind, Edge, Expr, Interval, Network, OutOfRange, Place, ProcessId,
    Quantifier, RealOp, Spread, Stmt, Storage,
};

use super::counters::guarded_count;

/// After this many rounds, a bound that still moves jumps to the declared one.
const PATIENT_ROUNDS: usize = 4;
/// After this many, the declared ranges are taken for everything.
const MAX_ROUNDS: usize = 40;

/// The result of the analysis, which can also enclose any expression.
#[derive(Clone)]
pub(crate) struct Values<'a> {
    network: &'a Network,
    cells: Vec<Interval>,
    results: Vec<Interval>,
    round: usize,
    changed: bool,
    /// What this round has read from and written to whole arrays, so that it visits each once.
    loaded: HashMap<Spread, Interval>,
    stored: HashMap<Spread, Interval>,
}

fn declared(kind: CellKind) -> Interval {
    let (low, high) = kind.range();
    Interval::new(low, high)
}

impl<'a> Values<'a> {
    /// `observed` are the expressions of the queries, which may call functions too.
    pub fn new(network: &'a Network, observed: &[&Expr]) -> Self {
        let start = |cell: &horolog_model::Cell| match cell.storage {
            Storage::Local => Interval::EMPTY,
            _ => Interval::point(cell.initial),
        };
        let mut values = Self {
            network,
            cells: network.cells.iter().map(start).collect(),
            results: vec![Interval::EMPTY; network.functions.len()],
            round: 0,
            changed: true,
            loaded: HashMap::new(),
            stored: HashMap::new(),
        };
        // Where ranges are tested only after a step, values in between are not confined to them.
        let confined = network.rules.out_of_range != OutOfRange::DisablesStep;
        while confined && values.changed && values.round < MAX_ROUNDS {
            values.changed = false;
            values.visit_all(observed);
            values.round += 1;
            values.loaded.clear();
            values.stored.clear();
        }
        if values.changed {
            for (value, cell) in values.cells.iter_mut().zip(&network.cells) {
                if cell.storage != Storage::Constant {
                    *value = declared(cell.kind);
                }
            }
            for (result, function) in values.results.iter_mut().zip(&network.functions) {
                *result =
                    function.returns.map_or(Interval::ANY, |(low, high)| Interval::new(low, high));
            }
        }
        values
    }

    fn visit_all(&mut self, observed: &[&Expr]) {
        let network = self.network;
        let parties = network.vectors.iter().flat_map(|vector| vector.participants.iter().skip(1));
        let in_vectors: HashSet<_> = parties.map(|party| (party.process, party.event)).collect();
        for (index, process) in network.processes.iter().enumerate() {
            let invariants = process.locations.iter().flat_map(|location| &location.invariant);
            for part in invariants.chain(process.edges.iter().flat_map(|edge| &edge.guard)) {
                part.for_each_expr(&mut |expr| _ = self.of(expr));
            }
            for edge in &process.edges {
                if let Action::Send(channel) | Action::Receive(channel) = &edge.action {
                    self.addresses(channel);
                }
                // A partner's update could change a counter between its guard and its step.
                let goes_first = match edge.action {
                    Action::Internal => true,
                    Action::Send(_) => !network.rules.receiver_first,
                    Action::Receive(_) => false,
                    Action::Event(event) => !in_vectors.contains(&(ProcessId::new(index), event)),
                };
                self.update(edge, goes_first);
            }
        }
        for expr in observed {
            self.of(expr);
        }
        for (index, function) in network.functions.iter().enumerate().rev() {
            let result = self.block(&function.body);
            let (low, high) = function.returns.unwrap_or((0, 0));
            let result = if function.returns.is_some() { result } else { Interval::point(0) };
            let result = result.meet(Interval::new(low, high)).join(self.results[index]);
            self.changed |= std::mem::replace(&mut self.results[index], result) != result;
        }
    }

    fn update(&mut self, edge: &Edge, goes_first: bool) {
        for (position, statement) in edge.update.iter().enumerate() {
            match guarded_count(edge, position).filter(|_| goes_first) {
                Some(count) => {
                    let reached = count.reaches(self.of_cell(count.cell));
                    self.join_into(count.cell.index(), reached);
                }
                None => _ = self.block(std::slice::from_ref(statement)),
            }
        }
    }

    /// Returns what the block may return.
    fn block(&mut self, block: &[Stmt]) -> Interval {
        let mut result = Interval::EMPTY;
        for statement in block {
            statement.for_each_expr(&mut |expr| _ = self.of(expr));
            statement.walk(&mut |inner| match inner {
                Stmt::Each(cell, _) => self.join_into(cell.index(), Interval::ANY),
                Stmt::Return(Some(value), _) => result = result.join(self.of(value)),
                _ => {}
            });
        }
        result
    }

    pub fn of_cell(&self, cell: CellId) -> Interval {
        self.cells[cell.index()]
    }

    fn join_into(&mut self, address: usize, value: Interval) {
        let cell = &self.network.cells[address];
        let (old, range) = (self.cells[address], declared(cell.kind));
        let mut new = old.join(value.meet(range));
        if new == old || cell.storage == Storage::Constant {
            return;
        }
        // An address is never computed from itself, so it settles without help.
        if self.round >= PATIENT_ROUNDS && !old.is_empty() && cell.kind != CellKind::Address {
            new.low = if new.low < old.low { range.low } else { new.low };
            new.high = if new.high > old.high { range.high } else { new.high };
        }
        self.cells[address] = new;
        self.changed = true;
    }

    pub fn addresses(&mut self, place: &Place) -> Spread {
        place.spread_given(self.network.cells.len(), |expr| self.of(expr))
    }

    /// The clocks that a place can name, numbered from 1.
    pub fn clocks(&mut self, place: &Place) -> Vec<u16> {
        let cells = &self.network.cells;
        let clock = |address: usize| match cells[address].kind {
            CellKind::Clock(clock) => Some(clock.0 as u16 + 1),
            _ => None,
        };
        self.addresses(place).iter().filter_map(clock).collect()
    }

    /// Intervals that enclose the values of an integer expression: where it picks from a table or
    /// scales a small range, they leave out what lies between.
    pub fn scattered(&mut self, expr: &Expr) -> Vec<Interval> {
        const FEW: i64 = 1024;
        let points = |all: Vec<Interval>| {
            let count: i64 = all.iter().map(|one| one.high - one.low + 1).sum();
            (count <= FEW).then(|| {
                all.iter()
                    .flat_map(|one| one.low..=one.high)
                    .map(Interval::point)
                    .collect::<Vec<_>>()
            })
        };
        let mut all = match expr {
            Expr::Load(place) => self.addresses(place).iter().map(|at| self.cells[at]).collect(),
            Expr::Unary(op, operand, _) => {
                self.scattered(operand).iter().map(|one| one.unary(*op)).collect()
            }
            Expr::Conditional(parts) => {
                [self.scattered(&parts[1]), self.scattered(&parts[2])].concat()
            }
            Expr::Binary(op, left, right, _) => {
                match (points(self.scattered(left)), points(self.scattered(right))) {
                    (Some(left), Some(right)) if (left.len() * right.len()) as i64 <= FEW => {
                        left.iter().flat_map(|a| right.iter().map(|&b| a.binary(*op, b))).collect()
                    }
                    _ => vec![self.of(expr)],
                }
            }
            _ => vec![self.of(expr)],
        };
        all.retain_mut(|one| {
            *one = one.meet(Interval::INTEGER);
            !one.is_empty()
        });
        all.sort_unstable_by_key(|one| (one.low, one.high));
        all.dedup();
        all
    }

    fn load(&mut self, addresses: Spread) -> Interval {
        let all =
            || addresses.iter().map(|at| self.cells[at]).fold(Interval::EMPTY, Interval::join);
        if addresses.span.low >= addresses.span.high {
            return all();
        }
        *self.loaded.entry(addresses).or_insert_with(all)
    }

    fn store(&mut self, addresses: Spread, value: Interval) {
        if addresses.span.low == addresses.span.high {
            return self.join_into(addresses.span.low as usize, value);
        }
        let known = self.stored.entry(addresses).or_insert(Interval::EMPTY);
        if std::mem::replace(known, known.join(value)) != *known {
            let value = *known;
            // No reference points at another reference.
            let cells = &self.network.cells;
            for address in addresses.iter().filter(|&at| cells[at].kind != CellKind::Address) {
                self.join_into(address, value);
            }
        }
    }

    /// Encloses the values of an expression, and takes in its assignments.
    pub fn of(&mut self, expr: &Expr) -> Interval {
        match expr {
            Expr::Const(value) => Interval::point(*value),
            Expr::Load(place) => {
                let addresses = self.addresses(place);
                self.load(addresses)
            }
            Expr::Address(place) => self.addresses(place).span,
            Expr::Unary(op, operand, _) => self.of(operand).unary(*op),
            Expr::Binary(op, left, right, _) => self.of(left).binary(*op, self.of(right)),
            Expr::Conditional(parts) => {
                self.of(&parts[0]);
                self.of(&parts[1]).join(self.of(&parts[2]))
            }
            Expr::Sequence(parts) => parts.iter().fold(Interval::point(0), |_, part| self.of(part)),
            Expr::Assign { target, op, value, gives_old } => {
                let (addresses, value) = (self.addresses(target), self.of(value));
                let old = self.load(addresses);
                let new = op.map_or(value, |op| old.binary(op, value));
                self.store(addresses, new);
                if *gives_old { old } else { new }
            }
            Expr::Copy { target, source, len } => {
                let (target, source) = (self.addresses(target), self.addresses(source));
                for offset in 0..*len {
                    let value = self.load(source.shifted(offset, self.cells.len()));
                    self.store(target.shifted(offset, self.cells.len()), value);
                }
                target.span
            }
            Expr::Call(function, arguments, _) => {
                let parameters = &self.network.functions[function.index()].parameters;
                for (parameter, argument) in parameters.iter().zip(arguments) {
                    let value = self.of(argument);
                    self.join_into(parameter.index(), value);
                }
                self.results[function.index()]
            }
            Expr::Quantified(quantifier, cell, body, _) => {
                self.join_into(cell.index(), Interval::ANY);
                let (range, body) = (self.of_cell(*cell), self.of(body));
                if *quantifier != Quantifier::Sum {
                    return Interval::BOOLEAN;
                }
                let count =
                    Interval::new(0, range.high.saturating_sub(range.low).saturating_add(1));
                body.binary(horolog_model::BinaryOp::Multiply, count).join(Interval::point(0))
            }
            Expr::Unsupported(_) => Interval::EMPTY,
            Expr::At(..)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Same(..)
            | Expr::Real(..)
            | Expr::SetClock { .. } => {
                let mut last = Interval::EMPTY;
                expr.for_each_operand(&mut |operand| last = self.of(operand));
                match expr {
                    Expr::SetClock { .. } => last,
                    Expr::Real(RealOp::Truncate, ..) => Interval::INTEGER,
                    Expr::Real(..) => Interval::ANY,
                    _ => Interval::BOOLEAN,
                }
            }
        }
    }
}

//! Which cells a place may stand for, whatever the state and whoever the caller.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use crate::{Base, CellKind, Expr, Network, Place, Stmt};

/// The steps that the analyses may take together.
const BUDGET: usize = 50_000_000;

/// Something that holds an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Parameter(usize),
    Result(usize),
}

pub(crate) struct Addresses {
    held: HashMap<Holder, BTreeSet<usize>>,
    /// `None` once the budget is spent, or an address has defied analysis.
    budget: Cell<Option<usize>>,
}

impl Addresses {
    pub fn new(network: &Network, observed: &[&Expr]) -> Self {
        let mut flows = Vec::new();
        let mut collect = |expr| flows.extend(argument_flows(network, expr));
        observed.iter().for_each(|expr| collect(expr));
        for process in &network.processes {
            let invariants = process.locations.iter().flat_map(|location| &location.invariant);
            invariants.for_each(|part| part.for_each_expr(&mut collect));
            process.edges.iter().for_each(|edge| edge.for_each_expr(&mut collect));
        }
        // Callers first, so that one round settles all but the results.
        for (id, function) in network.functions.iter().enumerate().rev() {
            for statement in &function.body {
                statement.for_each_expr(&mut |expr| flows.extend(argument_flows(network, expr)));
                statement.walk(&mut |statement| match statement {
                    Stmt::Return(Some(result), _)
                        if function.returns == Some(CellKind::Address.range()) =>
                    {
                        flows.push((Holder::Result(id), result));
                    }
                    _ => {}
                });
            }
        }
        let mut addresses = Self { held: HashMap::new(), budget: Cell::new(Some(BUDGET)) };
        while addresses.propagate(&flows) {}
        addresses
    }

    /// One round over all flows; says whether another is needed.
    fn propagate(&mut self, flows: &[(Holder, &Expr)]) -> bool {
        let mut grown = false;
        for (holder, address) in flows {
            let values = self.values(address);
            let held = self.held.entry(*holder).or_default();
            values.into_iter().for_each(|value| grown |= held.insert(value));
        }
        grown && self.is_sound()
    }

    /// Whether every answer so far has been complete.
    pub fn is_sound(&self) -> bool {
        self.budget.get().is_some()
    }

    /// Takes steps from the budget, if it has them.
    pub fn spend(&self, steps: usize) -> bool {
        self.budget.set(self.budget.get().and_then(|left| left.checked_sub(steps)));
        self.is_sound()
    }

    fn values(&self, address: &Expr) -> Vec<usize> {
        let held = |holder| match self.held.get(&holder) {
            Some(values) if self.spend(values.len()) => values.iter().copied().collect(),
            _ => Vec::new(),
        };
        match address {
            Expr::Address(place) | Expr::Copy { target: place, .. } => self.cells(place),
            Expr::Load(place) if let Some(cell) = place.fixed() => {
                held(Holder::Parameter(cell.index()))
            }
            Expr::Call(function, ..) => held(Holder::Result(function.index())),
            Expr::Conditional(parts) => [self.values(&parts[1]), self.values(&parts[2])].concat(),
            Expr::Sequence(parts) if let Some(last) = parts.last() => self.values(last),
            Expr::Unsupported(_) => Vec::new(),
            _ => {
                self.budget.set(None);
                Vec::new()
            }
        }
    }

    /// The cells at which `place` may start.
    pub fn cells(&self, place: &Place) -> Vec<usize> {
        let mut cells = match &place.base {
            Base::Cell(cell) => vec![cell.index()],
            Base::Computed(base) => self.values(base),
        };
        cells.iter_mut().for_each(|cell| *cell += place.offset as usize);
        for index in &place.indices {
            let (len, stride) = (index.len as usize, index.stride as usize);
            if !self.spend(cells.len() * len) {
                return Vec::new();
            }
            cells =
                cells.iter().flat_map(|cell| (0..len).map(move |at| cell + at * stride)).collect();
        }
        cells
    }

    /// The cells that `len` consecutive ones from `place` on may be, each with its distance from
    /// the start. The list is empty if it could hold none of `wanted`, which is sorted.
    pub fn runs(&self, place: &Place, len: u32, wanted: &[usize]) -> Vec<(usize, usize)> {
        let len = len as usize;
        if let Base::Cell(base) = place.base {
            let first = base.index() + place.offset as usize;
            let reach: usize =
                place.indices.iter().map(|i| (i.len as usize - 1) * i.stride as usize).sum();
            let next = wanted.get(wanted.partition_point(|&cell| cell < first));
            if next.is_none_or(|&cell| cell >= first + reach + len) {
                return Vec::new();
            }
        }
        let starts = self.cells(place);
        if !self.spend(starts.len() * len) {
            return Vec::new();
        }
        starts.iter().flat_map(|start| (0..len).map(move |at| (start + at, at))).collect()
    }
}

/// The addresses that the calls in `expr` pass.
fn argument_flows<'e>(network: &Network, expr: &'e Expr) -> Vec<(Holder, &'e Expr)> {
    let mut flows = Vec::new();
    expr.walk(&mut |node| {
        if let Expr::Call(function, arguments, _) = node {
            for (cell, argument) in
                network.functions[function.index()].parameters.iter().zip(arguments)
            {
                if network.cells[cell.index()].kind == CellKind::Address {
                    flows.push((Holder::Parameter(cell.index()), argument));
                }
            }
        }
    });
    flows
}

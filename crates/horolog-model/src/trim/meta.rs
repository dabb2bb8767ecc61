//! Finds the meta cells that no step reads before it has written them.

use std::collections::{BTreeSet, HashMap};

use crate::addresses::Addresses;
use crate::{Action, Expr, Network, Place, Stmt, Storage};

/// What some code does with the meta cells.
#[derive(Default)]
struct Summary {
    /// Those that it may read before it has written them.
    exposed: BTreeSet<usize>,
    /// Those that it writes on every path.
    written: BTreeSet<usize>,
}

/// A walk through code in the order of its execution.
struct Walk<'w> {
    addresses: &'w Addresses,
    metas: &'w [usize],
    functions: &'w [Summary],
    /// For the code so far.
    summary: Summary,
    /// What is written at every `return` so far.
    at_returns: Option<BTreeSet<usize>>,
}

pub(super) fn transient(
    network: &Network,
    observed: &[&Expr],
    addresses: &Addresses,
) -> Vec<usize> {
    let is_meta = |cell: &usize| network.cells[*cell].storage == Storage::Meta;
    let metas: &[usize] = &(0..network.cells.len()).filter(is_meta).collect::<Vec<_>>();
    let summarise = |functions: &[Summary], visit: &dyn Fn(&mut Walk)| {
        let mut walk =
            Walk { addresses, metas, functions, summary: Summary::default(), at_returns: None };
        visit(&mut walk);
        walk.leave();
        Summary { written: walk.at_returns.unwrap_or_default(), ..walk.summary }
    };
    let mut functions = Vec::new();
    for function in &network.functions {
        functions.push(summarise(&functions, &|walk| walk.block(&function.body)));
    }
    let edges = || network.processes.iter().flat_map(|process| &process.edges);
    // Conditions write nothing that outlives them, so one walk serves all.
    let conditions = summarise(&functions, &|walk| {
        observed.iter().for_each(|expr| walk.expr(expr));
        let locations = network.processes.iter().flat_map(|process| &process.locations);
        let invariants = locations.flat_map(|location| &location.invariant);
        for part in invariants.chain(edges().flat_map(|edge| &edge.guard)) {
            part.for_each_expr(&mut |expr| walk.expr(expr));
        }
        for edge in edges() {
            if let Action::Send(channel) | Action::Receive(channel) = &edge.action {
                channel.for_each_operand(&mut |expr| walk.expr(expr));
            }
        }
    });
    let mut exposed = conditions.exposed;
    let mut sent: HashMap<usize, BTreeSet<usize>> = HashMap::new();
    let mut received = Vec::new();
    for edge in edges() {
        let update = summarise(&functions, &|walk| walk.block(&edge.update));
        match &edge.action {
            Action::Receive(channel) if !network.rules.receiver_first => {
                received.push((channel, update.exposed));
                continue;
            }
            Action::Send(channel) => {
                for channel in addresses.cells(channel) {
                    if addresses.spend(update.written.len()) {
                        let written = sent.entry(channel).or_insert_with(|| update.written.clone());
                        written.retain(|cell| update.written.contains(cell));
                    }
                }
            }
            _ => {}
        }
        exposed.extend(update.exposed);
    }
    for (channel, needed) in received.iter().filter(|(_, needed)| !needed.is_empty()) {
        for written in addresses.cells(channel).iter().filter_map(|channel| sent.get(channel)) {
            if addresses.spend(needed.len()) {
                exposed.extend(needed.difference(written));
            }
        }
    }
    metas.iter().copied().filter(|cell| addresses.is_sound() && !exposed.contains(cell)).collect()
}

impl Walk<'_> {
    fn read(&mut self, place: &Place, len: u32) {
        for (cell, _) in self.addresses.runs(place, len, self.metas) {
            if !self.summary.written.contains(&cell) && self.metas.binary_search(&cell).is_ok() {
                self.summary.exposed.insert(cell);
            }
        }
    }

    fn write(&mut self, place: &Place, len: u32) {
        let cells = self.addresses.runs(place, len, self.metas);
        // Otherwise it is not certain where the write goes.
        if cells.len() == len as usize {
            let cells = cells.into_iter().map(|(cell, _)| cell);
            self.summary
                .written
                .extend(cells.filter(|cell| self.metas.binary_search(cell).is_ok()));
        }
    }

    fn snapshot(&self) -> BTreeSet<usize> {
        let written = &self.summary.written;
        if self.addresses.spend(written.len()) { written.clone() } else { BTreeSet::new() }
    }

    /// Walks code that may be skipped, and gives what is written if it is not.
    fn perhaps(&mut self, visit: impl FnOnce(&mut Self)) -> BTreeSet<usize> {
        let before = self.snapshot();
        visit(self);
        std::mem::replace(&mut self.summary.written, before)
    }

    fn either(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let after_first = self.perhaps(first);
        second(self);
        self.summary.written.retain(|cell| after_first.contains(cell));
    }

    fn leave(&mut self) {
        let mut written = self.snapshot();
        if let Some(earlier) = &self.at_returns {
            written.retain(|cell| earlier.contains(cell));
        }
        self.at_returns = Some(written);
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::And(parts) | Expr::Or(parts) if let [first, rest @ ..] = &parts[..] => {
                self.expr(first);
                self.perhaps(|walk| rest.iter().for_each(|part| walk.expr(part)));
            }
            Expr::Conditional(parts) => {
                self.expr(&parts[0]);
                self.either(|walk| walk.expr(&parts[1]), |walk| walk.expr(&parts[2]));
            }
            _ => expr.for_each_operand(&mut |operand| self.expr(operand)),
        }
        match expr {
            Expr::Load(place) | Expr::Assign { target: place, op: Some(_), .. } => {
                self.read(place, 1)
            }
            Expr::Assign { target, gives_old, .. } => {
                if *gives_old {
                    self.read(target, 1);
                }
                self.write(target, 1);
            }
            Expr::Copy { target, source, len } => {
                self.read(source, *len);
                self.write(target, *len);
            }
            Expr::Same(left, right, len) => {
                [left, right].into_iter().for_each(|p| self.read(p, *len))
            }
            Expr::Call(function, ..) => {
                let (callee, own) = (&self.functions[function.index()], &mut self.summary);
                if self.addresses.spend(callee.exposed.len() + callee.written.len()) {
                    own.exposed.extend(callee.exposed.difference(&own.written));
                    own.written.extend(&callee.written);
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Do(expr) | Stmt::Assert(expr, _) => self.expr(expr),
                Stmt::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.either(|walk| walk.block(then), |walk| walk.block(otherwise));
                }
                // A `break` or `continue` may cut the body short, so no part relies on another.
                Stmt::Loop { condition, body, step, .. } => {
                    self.perhaps(|walk| walk.block(body));
                    for expr in step.iter().chain([condition]) {
                        self.perhaps(|walk| walk.expr(expr));
                    }
                }
                Stmt::Each(_, body) => _ = self.perhaps(|walk| walk.block(body)),
                Stmt::Return(result, _) => {
                    result.iter().for_each(|result| self.expr(result));
                    self.leave();
                }
                Stmt::Break | Stmt::Continue => {}
            }
        }
    }
}

//! Slices away the real cells that influence nothing but each other.
//!
//! One pass rewrites the network as if only the cells known so far were needed, and notes what the
//! code that it keeps reads. The first pass that notes nothing new is the result.

use crate::addresses::Addresses;
use crate::{
    Action, Base, BinaryOp, CellKind, Conjunct, Expr, Function, Network, Place, Stmt, Storage,
};

struct Slicer<'s> {
    network: &'s Network,
    addresses: &'s Addresses,
    reals: Vec<usize>,
    /// For each cell, whether its value is needed. Only reals may not be.
    needed: Vec<bool>,
    functions: Vec<Use>,
    grown: bool,
}

#[derive(Clone, Copy, Default)]
struct Use {
    /// It returns a real and does nothing else.
    pure: bool,
    called: bool,
    result_needed: bool,
}

pub(super) fn slice(
    network: &Network,
    observed: &[&Expr],
    addresses: &Addresses,
) -> Option<Network> {
    let needed: Vec<bool> = network.cells.iter().map(|cell| cell.kind != CellKind::Real).collect();
    let reals = (0..needed.len()).filter(|&cell| !needed[cell]).collect();
    let mut slicer =
        Slicer { network, addresses, reals, needed, functions: uses(network), grown: false };
    for expr in observed {
        // The queries are not rewritten, so all their parts count.
        expr.walk(&mut |node| {
            if matches!(node, Expr::Load(_) | Expr::Same(..) | Expr::Call(..)) {
                slicer.keep(&mut node.clone());
            }
        });
    }
    let mut sliced = slicer.pass();
    while slicer.grown && addresses.spend(network.cells.len()) {
        sliced = slicer.pass();
    }
    for (cell, needed) in sliced.cells.iter_mut().zip(slicer.needed) {
        if !needed && cell.storage != Storage::Constant {
            cell.storage = Storage::Local;
        }
    }
    addresses.is_sound().then_some(sliced)
}

fn returns_real(function: &Function) -> bool {
    function.returns == Some(CellKind::Real.range())
}

fn uses(network: &Network) -> Vec<Use> {
    let mut pure: Vec<bool> = Vec::new();
    for function in &network.functions {
        let mut is_pure = true;
        let mut check = |node: &Expr| {
            is_pure &= match node {
                Expr::Assign { target, .. } | Expr::Copy { target, .. } => {
                    matches!(target.base, Base::Cell(cell) if network.cells[cell.index()].storage == Storage::Local)
                }
                Expr::Call(callee, ..) => pure[callee.index()],
                _ => !matches!(node, Expr::SetClock { .. }),
            }
        };
        let mut asserts = false;
        for statement in &function.body {
            statement.for_each_expr(&mut |expr| expr.walk(&mut check));
            statement.walk(&mut |inner| asserts |= matches!(inner, Stmt::Assert(..)));
        }
        pure.push(is_pure && !asserts);
    }
    let of = |(function, pure)| Use { pure: pure && returns_real(function), ..Use::default() };
    network.functions.iter().zip(pure).map(of).collect()
}

fn zero_after(mut effects: Vec<Expr>) -> Expr {
    effects.push(Expr::Const(0));
    if effects.len() == 1 { effects.remove(0) } else { Expr::Sequence(effects) }
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::Const(0))
}

impl Slicer<'_> {
    fn pass(&mut self) -> Network {
        self.grown = false;
        let mut network = self.network.clone();
        for process in &mut network.processes {
            process
                .locations
                .iter_mut()
                .for_each(|location| self.conjuncts(&mut location.invariant));
            for edge in &mut process.edges {
                self.addresses.spend(10);
                self.conjuncts(&mut edge.guard);
                if let Action::Send(channel) | Action::Receive(channel) = &mut edge.action {
                    channel.for_each_operand_mut(&mut |operand| self.keep(operand));
                }
                self.block(&mut edge.update, true);
            }
        }
        for (id, function) in network.functions.iter_mut().enumerate().rev() {
            let Use { called, result_needed, .. } = self.functions[id];
            if called {
                let result_needed = result_needed || !returns_real(function);
                self.block(&mut function.body, result_needed);
            } else {
                function.body.clear();
            }
        }
        network
    }

    fn conjuncts(&mut self, parts: &mut [Conjunct]) {
        for part in parts {
            match part {
                Conjunct::Holds(expr) => self.keep(expr),
                Conjunct::When(expr, inner) => {
                    self.keep(expr);
                    self.conjuncts(inner);
                }
                Conjunct::Clock(constraint) => {
                    for clock in constraint.left.iter_mut().chain(&mut constraint.right) {
                        clock.for_each_operand_mut(&mut |operand| self.keep(operand));
                    }
                    self.keep(&mut constraint.bound);
                }
                Conjunct::Rate(clock, rate) => {
                    clock.for_each_operand_mut(&mut |operand| self.keep(operand));
                    self.keep(rate);
                }
            }
        }
    }

    fn block(&mut self, block: &mut Vec<Stmt>, result_needed: bool) {
        for mut statement in std::mem::take(block) {
            let mut effects = Vec::new();
            match &mut statement {
                Stmt::Do(expr) => {
                    self.effect(take(expr), &mut effects);
                    block.extend(effects.into_iter().map(Stmt::Do));
                    continue;
                }
                Stmt::If(condition, then, otherwise) => {
                    self.block(then, result_needed);
                    self.block(otherwise, result_needed);
                    if then.is_empty() && otherwise.is_empty() {
                        self.discard(take(condition), true, &mut effects);
                        block.extend(effects.into_iter().map(Stmt::Do));
                        continue;
                    }
                    self.keep(condition);
                }
                Stmt::Loop { condition, body, step, .. } => {
                    self.keep(condition);
                    self.block(body, result_needed);
                    if let Some(step) = step {
                        self.effect(take(step), &mut effects);
                        **step = zero_after(effects);
                    }
                }
                Stmt::Each(_, body) => self.block(body, result_needed),
                Stmt::Return(Some(result), _) if !result_needed => self.blank(result),
                Stmt::Return(Some(expr), _) | Stmt::Assert(expr, _) => self.keep(expr),
                Stmt::Return(None, _) | Stmt::Break | Stmt::Continue => {}
            }
            block.push(statement);
        }
    }

    fn need(&mut self, cells: impl IntoIterator<Item = (usize, usize)>) {
        for (cell, _) in cells {
            self.grown |= !std::mem::replace(&mut self.needed[cell], true);
        }
    }

    fn runs(&self, place: &Place, len: u32) -> Vec<(usize, usize)> {
        self.addresses.runs(place, len, &self.reals)
    }

    /// Whether `expr` itself is a write that nothing needs.
    fn is_dead_write(&self, expr: &Expr) -> bool {
        let cells = match expr {
            Expr::Assign { target, .. } => self.runs(target, 1),
            Expr::Copy { target, len, .. } => self.runs(target, *len),
            _ => return false,
        };
        !cells.is_empty() && cells.iter().all(|&(cell, _)| !self.needed[cell])
    }

    /// Rewrites an expression whose value is needed.
    fn keep(&mut self, expr: &mut Expr) {
        self.addresses.spend(5);
        if let Expr::Call(id, arguments, _) = expr {
            self.functions[id.index()].result_needed = true;
            return self.call(id.index(), arguments);
        }
        match &*expr {
            Expr::Load(place) => self.need(self.runs(place, 1)),
            Expr::Same(left, right, len) => {
                self.need([left, right].map(|p| self.runs(p, *len)).concat())
            }
            Expr::Copy { target, source, len } => {
                let mut wanted = Vec::new();
                for (_, at) in
                    self.runs(target, *len).into_iter().filter(|&(cell, _)| self.needed[cell])
                {
                    wanted.resize(*len as usize, false);
                    wanted[at] = true;
                }
                self.need(
                    self.runs(source, *len)
                        .into_iter()
                        .filter(|&(_, at)| wanted.get(at) == Some(&true)),
                );
            }
            _ => {}
        }
        expr.for_each_operand_mut(&mut |operand| self.keep(operand));
    }

    fn call(&mut self, id: usize, arguments: &mut [Expr]) {
        self.functions[id].called = true;
        for (parameter, argument) in self.network.functions[id].parameters.iter().zip(arguments) {
            if self.needed[parameter.index()] { self.keep(argument) } else { self.blank(argument) }
        }
    }

    /// Replaces a real that nothing needs by its effects.
    fn blank(&mut self, expr: &mut Expr) {
        let mut effects = Vec::new();
        self.discard(take(expr), true, &mut effects);
        *expr = zero_after(effects);
    }

    /// What remains of an expression that stands as a statement.
    fn effect(&mut self, mut expr: Expr, out: &mut Vec<Expr>) {
        match expr {
            Expr::Sequence(parts) => parts.into_iter().for_each(|part| self.effect(part, out)),
            _ if matches!(expr, Expr::Call(..)) || self.is_dead_write(&expr) => {
                self.discard(expr, true, out)
            }
            _ => {
                self.keep(&mut expr);
                out.push(expr);
            }
        }
    }

    /// What remains of an expression whose value is not needed: its writes and calls, and, where
    /// it is `certain` to be evaluated, the parts without reals that may fail.
    fn discard(&mut self, mut expr: Expr, certain: bool, out: &mut Vec<Expr>) {
        let stays = match &mut expr {
            Expr::Call(id, arguments, _) if !self.functions[id.index()].pure => {
                self.call(id.index(), arguments);
                return out.push(expr);
            }
            Expr::Assign { .. } | Expr::Copy { .. } => !self.is_dead_write(&expr),
            Expr::SetClock { .. } => true,
            _ => certain && self.is_checked_integer(&expr),
        };
        if !stays {
            if certain
                && let Expr::Load(place) | Expr::Assign { target: place, .. } = &mut expr
                && self.is_checked_integer(&Expr::Address(place.clone()))
            {
                let mut address = Expr::Address(place.clone());
                place.for_each_operand_mut(&mut |operand| *operand = Expr::Const(0));
                self.keep(&mut address);
                out.push(address);
            }
            let branches = matches!(
                expr,
                Expr::Conditional(_) | Expr::And(_) | Expr::Or(_) | Expr::Quantified(..)
            );
            if !branches || !self.has_effects(&expr) {
                let certain = certain && !branches;
                return expr.for_each_operand_mut(&mut |operand| {
                    self.discard(take(operand), certain, out)
                });
            }
        }
        self.keep(&mut expr);
        out.push(expr);
    }

    fn has_effects(&self, expr: &Expr) -> bool {
        let mut found = false;
        expr.walk(&mut |node| {
            found |= match node {
                Expr::Assign { .. } | Expr::Copy { .. } => !self.is_dead_write(node),
                Expr::Call(id, ..) => !self.functions[id.index()].pure,
                _ => matches!(node, Expr::SetClock { .. }),
            }
        });
        found
    }

    /// Whether `expr` has nothing to do with reals, and divides or indexes, so that it may fail.
    fn is_checked_integer(&self, expr: &Expr) -> bool {
        let (mut checked, mut integer) = (false, true);
        expr.walk(&mut |node| match node {
            Expr::Real(..) | Expr::Unsupported(_) => integer = false,
            Expr::Call(id, ..) => integer &= !returns_real(&self.network.functions[id.index()]),
            Expr::Load(place) | Expr::Assign { target: place, .. } => {
                let is_real =
                    |&(cell, _): &(usize, usize)| self.network.cells[cell].kind == CellKind::Real;
                integer &= !self.runs(place, 1).iter().any(is_real);
                checked |= !place.indices.is_empty();
            }
            Expr::Address(place) => checked |= !place.indices.is_empty(),
            Expr::Binary(op, ..) => checked |= matches!(op, BinaryOp::Divide | BinaryOp::Remainder),
            _ => {}
        });
        checked && integer
    }
}

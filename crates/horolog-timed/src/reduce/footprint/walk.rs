//! A walk through code in the order of its execution, with an interval for every value.

use std::collections::BTreeSet;

use horolog_model::{
    BinaryOp, CellId, CellKind, ClockConstraint, Conjunct, Expr, Function, Interval, OutOfRange,
    Place, Quantifier, RealOp, Stmt,
};

use super::{Footprint, Summary, Survey};

/// Code with more rounds and calls than this might, with the rest of its step, run out of fuel.
const MAX_WORK: u64 = 1 << 12;

pub(super) struct Walk<'s, 'a> {
    survey: &'s mut Survey<'a>,
    footprint: Footprint,
    /// The cells that are written on every path to here, and on those to each `return` so far.
    written: BTreeSet<CellId>,
    at_returns: Option<BTreeSet<CellId>>,
    /// What the conditions around here say of cells that nothing has written since.
    known: Vec<(CellId, Interval)>,
    result: Interval,
    work: u64,
}

/// What a comparison of a cell with a constant says of the cell, if it has this truth value.
fn learnt(condition: &Expr, holds: bool) -> Option<(CellId, Interval)> {
    let Expr::Binary(op, left, right, _) = condition else { return None };
    let (Expr::Load(place), &Expr::Const(limit)) = (&**left, &**right) else { return None };
    let (low, high) = match (op, holds) {
        (BinaryOp::Less, true) | (BinaryOp::GreaterEqual, false) => (i64::MIN, limit - 1),
        (BinaryOp::LessEqual, true) | (BinaryOp::Greater, false) => (i64::MIN, limit),
        (BinaryOp::Greater, true) | (BinaryOp::LessEqual, false) => (limit + 1, i64::MAX),
        (BinaryOp::GreaterEqual, true) | (BinaryOp::Less, false) => (limit, i64::MAX),
        _ => return None,
    };
    Some((place.fixed()?, Interval::new(low, high)))
}

fn always_returns(block: &[Stmt]) -> bool {
    block.iter().any(|statement| match statement {
        Stmt::If(_, then, otherwise) => always_returns(then) && always_returns(otherwise),
        _ => matches!(statement, Stmt::Return(..)),
    })
}

impl<'s, 'a> Walk<'s, 'a> {
    pub fn new(survey: &'s mut Survey<'a>) -> Self {
        Self {
            survey,
            footprint: Footprint::default(),
            written: BTreeSet::new(),
            at_returns: None,
            known: Vec::new(),
            result: Interval::EMPTY,
            work: 0,
        }
    }

    pub fn function(mut self, function: &Function) -> Summary {
        self.block(&function.body);
        match function.returns {
            Some(range) if range == CellKind::Address.range() => {}
            Some(range) => self.footprint.fails |= !Interval::from(range).encloses(self.result),
            None => self.result = Interval::point(0),
        }
        self.footprint.fails |= function.returns.is_some() && !always_returns(&function.body);
        self.finish()
    }

    pub fn finish(mut self) -> Summary {
        self.leave();
        let mut footprint = self.footprint;
        for cells in [&mut footprint.reads, &mut footprint.exposed, &mut footprint.writes] {
            cells.sort_unstable();
            cells.dedup();
        }
        footprint.kills.extend(self.at_returns.into_iter().flatten());
        footprint.fails |= self.work > MAX_WORK;
        Summary { footprint, result: self.result, work: self.work }
    }

    fn snapshot(&mut self) -> BTreeSet<CellId> {
        if self.survey.spend(self.written.len()) { self.written.clone() } else { BTreeSet::new() }
    }

    fn leave(&mut self) {
        let mut written = self.snapshot();
        written.retain(|cell| self.at_returns.as_ref().is_none_or(|known| known.contains(cell)));
        self.at_returns = Some(written);
    }

    /// Walks code that may be skipped, and gives what is written if it is not.
    fn perhaps(&mut self, visit: impl FnOnce(&mut Self)) -> BTreeSet<CellId> {
        let before = self.snapshot();
        visit(self);
        std::mem::replace(&mut self.written, before)
    }

    /// Walks the two branches of a condition.
    fn either(&mut self, condition: &Expr, mut visit: impl FnMut(&mut Self, bool)) {
        self.expr(condition);
        let [then, otherwise] = [true, false].map(|holds| {
            let outer = self.known.len();
            self.known.extend(learnt(condition, holds));
            let written = self.perhaps(|walk| visit(walk, holds));
            self.known.truncate(outer);
            written
        });
        self.written = &then & &otherwise;
    }

    /// Walks the body of a loop over the range of a cell, and gives the number of its rounds.
    fn each(&mut self, counter: CellId, visit: impl FnOnce(&mut Self)) -> i64 {
        let (low, high) = self.survey.network.cells[counter.index()].kind.range();
        let before = std::mem::replace(&mut self.work, 1);
        self.repeated(visit);
        self.work = self.work.saturating_mul(high.abs_diff(low) + 1).saturating_add(before);
        high - low + 1
    }

    fn repeated(&mut self, visit: impl FnOnce(&mut Self)) {
        self.known.iter_mut().for_each(|(_, range)| *range = Interval::ANY);
        self.perhaps(visit);
    }

    pub fn address(&mut self, place: &Place) {
        if let horolog_model::Base::Computed(base) = &place.base {
            self.expr(base);
        }
        for index in &place.indices {
            let (min, value) = (i64::from(index.min), self.expr(&index.value));
            self.footprint.fails |=
                !Interval::new(min, min + i64::from(index.len) - 1).encloses(value);
        }
    }

    fn load(&mut self, place: &Place, len: u32) -> Interval {
        let mut value = Interval::EMPTY;
        for cell in self.survey.cells(place, len) {
            let known = self.known.iter().filter(|(known, _)| *known == cell);
            let held = self.survey.values.of_cell(cell);
            value = value.join(known.fold(held, |held, &(_, range)| held.meet(range)));
            if self.survey.is_variable(cell) {
                self.footprint.reads.push(cell);
                self.footprint.exposed.extend((!self.written.contains(&cell)).then_some(cell));
            }
        }
        self.work = self.work.saturating_add(u64::from(len / 8));
        value
    }

    fn store(&mut self, place: &Place, len: u32, value: Interval, is_constant: bool) {
        let (cells, network) = (self.survey.cells(place, len), self.survey.network);
        // Where ranges are tested after the step, an operand need not lie within its own.
        self.footprint.fails |=
            !is_constant && network.rules.out_of_range == OutOfRange::DisablesStep;
        for &cell in &cells {
            let kind = network.cells[cell.index()].kind;
            let is_checked = matches!(kind, CellKind::Integer { .. } | CellKind::Boolean);
            self.footprint.fails |= is_checked && !Interval::from(kind.range()).encloses(value);
            self.forget(cell);
            if !self.survey.is_variable(cell) {
                self.footprint.writes_local = true;
                continue;
            }
            self.footprint.writes.push(cell);
            self.written.extend((cells.len() == len as usize).then_some(cell));
        }
    }

    fn forget(&mut self, cell: CellId) {
        for (_, range) in self.known.iter_mut().filter(|(known, _)| *known == cell) {
            *range = Interval::ANY;
        }
    }

    fn clocks(&mut self, place: &Place) -> Vec<CellId> {
        self.address(place);
        let mut cells = self.survey.cells(place, 1);
        cells.retain(|&cell| self.survey.is_clock(cell));
        cells
    }

    pub fn read_clock(&mut self, place: &Place) {
        let clocks = self.clocks(place);
        self.footprint.reads.extend(clocks);
    }

    pub fn constraint(&mut self, constraint: &ClockConstraint) {
        constraint.left.iter().chain(&constraint.right).for_each(|clock| self.read_clock(clock));
        self.expr(&constraint.bound);
    }

    pub fn conjuncts(&mut self, parts: &[Conjunct]) {
        for part in parts {
            match part {
                Conjunct::Holds(expr) => _ = self.expr(expr),
                Conjunct::Clock(constraint) => self.constraint(constraint),
                Conjunct::When(condition, parts) => {
                    self.expr(condition);
                    self.conjuncts(parts);
                }
                Conjunct::Rate(clock, rate) => {
                    self.read_clock(clock);
                    self.footprint.fails |= !Interval::BOOLEAN.encloses(self.expr(rate));
                }
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Interval, right: Interval) -> Interval {
        self.footprint.fails |= left.may_fail(op, right);
        left.binary(op, right)
    }

    fn call(&mut self, function: usize, arguments: &[Expr]) -> Interval {
        let network = self.survey.network;
        for (parameter, argument) in network.functions[function].parameters.iter().zip(arguments) {
            let (kind, value) = (network.cells[parameter.index()].kind, self.expr(argument));
            self.footprint.fails |=
                kind != CellKind::Address && !Interval::from(kind.range()).encloses(value);
        }
        // It may write local cells through references, which no footprint lists.
        self.known.iter_mut().for_each(|(_, range)| *range = Interval::ANY);
        let callee = &self.survey.functions[function].footprint;
        if !self.survey.spend(callee.reads.len() + callee.writes.len()) {
            return Interval::ANY;
        }
        let Summary { footprint: callee, result, work } = &self.survey.functions[function];
        self.footprint.reads.extend(&callee.reads);
        self.footprint.exposed.extend(callee.exposed.iter().filter(|c| !self.written.contains(c)));
        self.footprint.writes.extend(&callee.writes);
        self.footprint.fails |= callee.fails;
        self.written.extend(&callee.kills);
        self.work = self.work.saturating_add(*work).saturating_add(1);
        *result
    }

    /// Encloses the value, unless it is an address or a real.
    pub fn expr(&mut self, expr: &Expr) -> Interval {
        match expr {
            Expr::Const(value) => Interval::point(*value),
            Expr::At(..) => Interval::BOOLEAN,
            Expr::Load(place) => {
                self.address(place);
                self.load(place, 1)
            }
            Expr::Address(place) => {
                self.address(place);
                Interval::ANY
            }
            Expr::Unary(op, operand, _) => {
                let result = self.expr(operand).unary(*op);
                self.footprint.fails |= !Interval::INTEGER.encloses(result);
                result
            }
            Expr::Binary(op, left, right, _) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.binary(*op, left, right)
            }
            Expr::Real(op, operands, _) => {
                operands.iter().for_each(|operand| _ = self.expr(operand));
                self.footprint.fails |= matches!(op, RealOp::Truncate);
                Interval::ANY
            }
            Expr::And(parts) | Expr::Or(parts) => {
                self.perhaps(|walk| parts.iter().for_each(|part| _ = walk.expr(part)));
                Interval::BOOLEAN
            }
            Expr::Conditional(parts) => {
                let mut value = Interval::EMPTY;
                self.either(&parts[0], |walk, holds| {
                    value = value.join(walk.expr(&parts[2 - usize::from(holds)]))
                });
                value
            }
            Expr::Sequence(parts) => {
                parts.iter().fold(Interval::point(0), |_, part| self.expr(part))
            }
            Expr::Assign { target, op, value, gives_old } => {
                self.address(target);
                let is_constant = op.is_none() && matches!(**value, Expr::Const(_));
                let value = self.expr(value);
                let old = if op.is_some() || *gives_old { self.load(target, 1) } else { value };
                let new = op.map_or(value, |op| self.binary(op, old, value));
                self.store(target, 1, new, is_constant);
                if *gives_old { old } else { new }
            }
            Expr::Copy { target, source, len } => {
                [target, source].into_iter().for_each(|place| self.address(place));
                let value = self.load(source, *len);
                self.store(target, *len, value, false);
                Interval::ANY
            }
            Expr::Same(left, right, len) => {
                [left, right].into_iter().for_each(|place| self.address(place));
                [left, right].into_iter().for_each(|place| _ = self.load(place, *len));
                Interval::BOOLEAN
            }
            Expr::SetClock { clock, source, value } => {
                let clocks = self.clocks(clock);
                self.footprint.writes.extend(clocks);
                source.iter().for_each(|source| self.read_clock(source));
                let value = self.expr(value);
                self.footprint.fails |= value.low < 0;
                value
            }
            Expr::Call(function, arguments, _) => self.call(function.index(), arguments),
            Expr::Quantified(quantifier, counter, body, _) => {
                let mut value = Interval::EMPTY;
                let rounds = self.each(*counter, |walk| value = walk.expr(body));
                let rounds = Interval::new(0, rounds.min(Interval::INTEGER.high));
                match quantifier {
                    Quantifier::Sum => self.binary(BinaryOp::Multiply, value, rounds),
                    _ => Interval::BOOLEAN,
                }
            }
            Expr::Unsupported(_) => {
                self.footprint.fails = true;
                Interval::ANY
            }
        }
    }

    pub fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Do(expr) => _ = self.expr(expr),
                Stmt::If(condition, then, otherwise) => self.either(condition, |walk, holds| {
                    walk.block(if holds { then } else { otherwise })
                }),
                // A `break` or `continue` may cut the body short, so no part relies on another.
                Stmt::Loop { condition, body, step, .. } => {
                    self.footprint.fails = true;
                    self.repeated(|walk| walk.block(body));
                    for expr in step.iter().chain([condition]) {
                        self.repeated(|walk| _ = walk.expr(expr));
                    }
                }
                Stmt::Each(counter, body) => _ = self.each(*counter, |walk| walk.block(body)),
                Stmt::Return(value, _) => {
                    let value = value.as_ref().map_or(Interval::point(0), |value| self.expr(value));
                    self.result = self.result.join(value);
                    self.leave();
                }
                Stmt::Assert(condition, _) => {
                    self.expr(condition);
                    self.footprint.fails = true;
                }
                Stmt::Break | Stmt::Continue => {}
            }
        }
    }
}

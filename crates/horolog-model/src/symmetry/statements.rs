//! Statements and functions as terms.

use super::Token;
use super::describe::Describer;
use super::effects::{Effect, Piece, Use};
use super::expressions::{NUMBER, Value};
use crate::{BinaryOp, Expr, Function, Place, Stmt};

/// A function that has been described.
pub(super) struct Callee {
    pub node: Token,
    pub result: Value,
    pub may_fail: bool,
    pub piece: Piece,
}

impl Describer<'_> {
    pub fn block(&mut self, block: &[Stmt]) {
        let mark = self.term.mark();
        // Neighbours that set different cells to constants form a set.
        let (mut marks, mut targets) = (Vec::new(), foldhash::HashSet::default());
        for statement in block {
            let target = match statement {
                Stmt::Do(
                    Expr::Assign { target, op: None, value, .. }
                    | Expr::SetClock { clock: target, source: None, value },
                ) if block.len() > 1 && matches!(**value, Expr::Const(_)) => target.fixed(),
                _ => None,
            };
            if target.is_none_or(|cell| targets.contains(&cell)) {
                self.term.set_of_parts(&std::mem::take(&mut marks), self.term.mark());
                targets.clear();
            }
            targets.extend(target);
            marks.extend(target.map(|_| self.term.mark()));
            self.statement(statement);
        }
        self.term.set_of_parts(&marks, self.term.mark());
        self.term.form(b"{}  ", mark);
    }

    fn statement(&mut self, statement: &Stmt) {
        let mark = self.term.mark();
        let form = match statement {
            Stmt::Do(expr) if let Some((target, op, amount)) = count(expr) => {
                let how = if op == BinaryOp::Add { Use::Rise } else { Use::Fall };
                let how = |range: (i64, i64)| if range.0 >= 0 { how } else { Use::Write };
                self.assign(target, Some(op), amount, how);
                b"incr"
            }
            Stmt::Do(expr) => {
                self.expr(expr);
                return;
            }
            Stmt::If(condition, then, otherwise) => {
                self.test(condition);
                [then, otherwise].into_iter().for_each(|block| self.block(block));
                b"if  "
            }
            Stmt::Loop { condition, body_first, body, step, .. } => {
                self.term.word(*body_first);
                self.test(condition);
                self.block(body);
                step.iter().for_each(|step| _ = self.expr(step));
                self.effects.push(Effect::Fail);
                b"loop"
            }
            Stmt::Each(cell, body) => {
                let position = self.effects.len();
                self.cell(*cell);
                self.block(body);
                self.loops.push((*cell, position..self.effects.len(), false));
                b"for "
            }
            Stmt::Break => {
                self.effects.push(Effect::Exit(None));
                b"brk "
            }
            Stmt::Continue => b"cont",
            Stmt::Return(result, _) => {
                if let Some(result) = result {
                    let value = self.expr(result);
                    self.sorts.unite(value.sort, self.result.sort);
                    self.fails_outside(value.range, self.result.range);
                }
                self.effects.push(Effect::Exit(match *result {
                    None => Some(0),
                    Some(Expr::Const(constant)) => Some(constant),
                    Some(_) => None,
                }));
                b"ret "
            }
            Stmt::Assert(condition, _) => {
                self.test(condition);
                self.effects.push(Effect::Fail);
                b"must"
            }
        };
        self.term.form(form, mark);
    }

    pub fn function(&mut self, function: &Function) -> Callee {
        let (mark, position) = (self.term.mark(), self.effects.len());
        self.result = NUMBER;
        if let Some(range) = function.returns {
            self.result = Value { sort: self.sorts.fresh(), range };
            self.sorts.tested(self.result.sort, range);
            [range.0, range.1].into_iter().for_each(|end| self.term.word(end));
            if !matches!(function.body.last(), Some(Stmt::Return(..))) {
                self.effects.push(Effect::Fail);
            }
        }
        function.parameters.iter().for_each(|&parameter| self.cell(parameter));
        self.block(&function.body);
        let piece = position..self.effects.len();
        let (node, may_fail) = (self.term.cut(mark, false), self.may_fail(piece.clone()));
        Callee { node, result: self.result, may_fail, piece }
    }
}

/// `target += amount` or `target -= amount`, however it is written.
fn count(expr: &Expr) -> Option<(&Place, BinaryOp, &Expr)> {
    let Expr::Assign { target, op, value, .. } = expr else { return None };
    let (op, amount) = match (op, &**value) {
        (Some(op), amount) => (*op, amount),
        (None, Expr::Binary(op, old, amount, _))
            if let (Expr::Load(old), Expr::Const(_)) = (&**old, &**amount)
                && old.fixed().is_some_and(|cell| target.fixed() == Some(cell)) =>
        {
            (*op, &**amount)
        }
        _ => return None,
    };
    matches!(op, BinaryOp::Add | BinaryOp::Subtract).then_some((target, op, amount))
}

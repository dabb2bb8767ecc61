//! Counters that a guard keeps within bounds, as in `n < 3` with `n++`.
//!
//! Intervals alone would let such a counter grow to the end of its declared range.

use horolog_model::{BinaryOp, CellId, Conjunct, Edge, Expr, Interval, Stmt};

/// A statement that adds a constant to a cell, while the guard bounds the cell in that direction.
pub(super) struct Count {
    pub cell: CellId,
    step: i64,
    /// The furthest value that the guard lets through.
    limit: i64,
}

impl Count {
    /// Encloses all that counting makes of these values, however often it is repeated.
    pub fn reaches(&self, from: Interval) -> Interval {
        match self.step {
            _ if from.is_empty() => from,
            1.. => Interval::new(from.low + self.step, self.limit + self.step),
            _ => Interval::new(self.limit + self.step, from.high + self.step),
        }
    }
}

fn loaded(expr: &Expr) -> Option<CellId> {
    if let Expr::Load(place) = expr { place.fixed() } else { None }
}

/// The cell and the constant of `n += c`, `n -= c`, `n = n + c` or `n = n - c`.
fn step_of(statement: &Stmt) -> Option<(CellId, i64)> {
    let Stmt::Do(Expr::Assign { target, op, value, .. }) = statement else { return None };
    let cell = target.fixed()?;
    let (op, amount) = match (op, &**value) {
        (Some(op), amount) => (op, amount),
        (None, Expr::Binary(op, old, amount, _)) if loaded(old) == Some(cell) => (op, &**amount),
        _ => return None,
    };
    match (op, amount) {
        (BinaryOp::Add, &Expr::Const(amount)) => Some((cell, amount)),
        (BinaryOp::Subtract, &Expr::Const(amount)) => Some((cell, -amount)),
        _ => None,
    }
}

/// The furthest value, upwards or downwards, that a condition allows the cell.
fn limit_of(condition: &Expr, cell: CellId, upwards: bool) -> Option<i64> {
    match condition {
        Expr::And(parts) => parts.iter().find_map(|part| limit_of(part, cell, upwards)),
        Expr::Binary(op, left, right, _) if loaded(left) == Some(cell) => {
            match (op, &**right, upwards) {
                (BinaryOp::Less, Expr::Const(limit), true) => Some(limit - 1),
                (BinaryOp::Greater, Expr::Const(limit), false) => Some(limit + 1),
                (BinaryOp::LessEqual, Expr::Const(limit), true)
                | (BinaryOp::GreaterEqual, Expr::Const(limit), false) => Some(*limit),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Only so many statements are looked back over.
const REACH: usize = 16;

/// The statement at `position` of an edge's update as a count, if nothing before it may write the cell.
pub(super) fn guarded_count(edge: &Edge, position: usize) -> Option<Count> {
    let (cell, step) = step_of(edge.update.get(position).filter(|_| position < REACH)?)?;
    let mut intact = step != 0;
    for earlier in &edge.update[..position] {
        earlier.for_each_expr(&mut |expr| {
            expr.walk(&mut |node| {
                intact &= match node {
                    Expr::Assign { target, .. } => {
                        target.fixed().is_some_and(|other| other != cell)
                    }
                    Expr::Copy { .. } | Expr::Call(..) => false,
                    _ => true,
                }
            })
        });
    }
    let limit = edge.guard.iter().find_map(|part| match part {
        Conjunct::Holds(condition) => limit_of(condition, cell, step > 0),
        _ => None,
    });
    intact.then_some(Count { cell, step, limit: limit? })
}

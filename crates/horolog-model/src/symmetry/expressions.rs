//! Expressions as terms.

use super::Token;
use super::describe::Describer;
use super::effects::{Effect, Use};
use super::sorts::Sort;
use crate::{BinaryOp, CellId, Expr, Place, Quantifier, RealOp, UnaryOp};

/// What is known of an expression's value.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub sort: Sort,
    pub range: (i64, i64),
}

/// Every integer.
pub(super) const ANY: (i64, i64) = (i32::MIN as i64, i32::MAX as i64);
pub(super) const NUMBER: Value = Value { sort: Sort::NUMBER, range: ANY };
const TRUTH: Value = Value { sort: Sort::NUMBER, range: (0, 1) };

/// The operands of a tree of additions.
fn summands<'e>(expr: &'e Expr, all: &mut Vec<&'e Expr>) {
    match expr {
        Expr::Binary(BinaryOp::Add, left, right, _) => {
            summands(left, all);
            summands(right, all);
        }
        _ => all.push(expr),
    }
}

/// The values below which a comparison with a constant has one result, and from which the other.
fn threshold(op: BinaryOp, constant: i64) -> Option<i64> {
    match op {
        BinaryOp::Less | BinaryOp::GreaterEqual => Some(constant),
        BinaryOp::LessEqual | BinaryOp::Greater => Some(constant + 1),
        _ => None,
    }
}

impl Describer<'_> {
    pub fn fails_outside(&mut self, range: (i64, i64), allowed: (i64, i64)) {
        if range.0 < allowed.0 || range.1 > allowed.1 {
            self.effects.push(Effect::Fail);
        }
    }

    /// An expression whose value is used as a number. Gives its range.
    pub fn number(&mut self, expr: &Expr) -> (i64, i64) {
        if let Expr::Const(value) = *expr {
            self.term.word(value);
            return (value, value);
        }
        let value = self.expr(expr);
        self.sorts.unite(value.sort, Sort::NUMBER);
        value.range
    }

    /// An expression of which it only matters whether it is 0.
    pub fn test(&mut self, expr: &Expr) {
        let sort = self.expr(expr).sort;
        self.sorts.tested(sort, (0, 0));
    }

    pub fn expr(&mut self, expr: &Expr) -> Value {
        let mark = self.term.mark();
        let (form, value) = match expr {
            Expr::Const(value) => {
                let Ok(small) = i32::try_from(*value) else {
                    self.number(expr);
                    return NUMBER;
                };
                let sort = self.sorts.fresh();
                self.term.push(self.sorts.constant(sort, small));
                return Value { sort, range: (*value, *value) };
            }
            Expr::Load(place) => {
                let (value, found) = self.scalar(place);
                self.used(place, found, Use::Read);
                (b"load", value)
            }
            Expr::Address(place) => {
                _ = self.scalar(place);
                (b"addr", Value { range: crate::CellKind::Address.range(), ..NUMBER })
            }
            Expr::At(process, location) => {
                self.term.push(Token::Point(process.0));
                self.term.word(location.0);
                (b"at  ", TRUTH)
            }
            Expr::Unary(UnaryOp::Not, operand, _) => {
                self.test(operand);
                (b"not ", TRUTH)
            }
            Expr::Unary(op, operand, _) => {
                let range = self.number(operand);
                self.fails_outside(range, (-ANY.1, ANY.1));
                self.term.word(*op as u8);
                (b"sign", NUMBER)
            }
            Expr::Binary(BinaryOp::Add, ..) => (b"add ", self.sum(expr)),
            Expr::Binary(op, left, right, _) => (b"op  ", self.binary(*op, left, right)),
            Expr::Real(op, operands, _) => (b"real", self.real(*op, operands)),
            Expr::And(parts) | Expr::Or(parts) => {
                self.junction(parts, Self::test);
                (if matches!(expr, Expr::And(_)) { b"and " } else { b"or  " }, TRUTH)
            }
            Expr::Conditional(parts) => {
                self.test(&parts[0]);
                let (a, b) = (self.expr(&parts[1]), self.expr(&parts[2]));
                self.sorts.unite(a.sort, b.sort);
                (
                    b"cond",
                    Value { range: (a.range.0.min(b.range.0), a.range.1.max(b.range.1)), ..a },
                )
            }
            Expr::Sequence(parts) => {
                (b"seq ", parts.iter().fold(NUMBER, |_, part| self.expr(part)))
            }
            Expr::Assign { target, op, value, gives_old } => {
                self.term.word(*gives_old);
                let how = match (op, gives_old, &**value) {
                    (None, false, &Expr::Const(constant)) => Use::Set(constant),
                    _ => Use::Write,
                };
                (b"let ", self.assign(target, *op, value, |_| how))
            }
            Expr::Copy { target, source, len } => {
                self.side_by_side((target, Use::Write), source, *len);
                self.effects.push(Effect::Fail);
                (b"copy", NUMBER)
            }
            Expr::Same(left, right, len) => {
                self.side_by_side((left, Use::Read), right, *len);
                (b"same", TRUTH)
            }
            Expr::SetClock { clock, source, value } => {
                let found = self.scalar(clock).1;
                source.iter().for_each(|source| _ = self.run(source, 1, Use::Read));
                let range = self.number(value);
                let fixed = source.is_none() && range.0 == range.1;
                self.used(clock, found, if fixed { Use::Set(range.0) } else { Use::Write });
                self.fails_outside(range, (0, ANY.1));
                (if source.is_some() { b"x=y+" } else { b"x=  " }, NUMBER)
            }
            Expr::Call(function, arguments, _) => {
                let parameters = &self.network.functions[function.index()].parameters;
                for (argument, &parameter) in arguments.iter().zip(parameters) {
                    let value = self.expr(argument);
                    self.sorts.unite(value.sort, Sort::of(parameter));
                    self.fails_outside(
                        value.range,
                        self.network.cells[parameter.index()].kind.range(),
                    );
                }
                let callee = self.functions[function.index()].as_ref().expect("callees come first");
                self.term.push(callee.node);
                self.effects.push(Effect::Call(*function));
                self.effects.extend(callee.may_fail.then_some(Effect::Fail));
                (b"call", callee.result)
            }
            Expr::Quantified(quantifier, cell, body, _) => {
                (b"each", self.quantified(*quantifier, *cell, body))
            }
            Expr::Unsupported(_) => {
                self.effects.push(Effect::Fail);
                (b"none", NUMBER)
            }
        };
        self.term.form(form, mark);
        value
    }

    /// Parts that are evaluated up to the first decisive one. Harmless neighbours form a set.
    pub fn junction<T>(&mut self, parts: &[T], mut describe: impl FnMut(&mut Self, &T)) {
        let mut harmless = Vec::new();
        for part in parts {
            let (mark, position) = (self.term.mark(), self.effects.len());
            describe(self, part);
            if !self.is_harmless_since(position) {
                self.term.set_of_parts(&std::mem::take(&mut harmless), mark);
            } else if parts.len() > 1 {
                harmless.push(mark);
            }
        }
        self.term.set_of_parts(&harmless, self.term.mark());
    }

    /// A sum is a set if no order and no bracketing can overflow.
    fn sum(&mut self, expr: &Expr) -> Value {
        let (mut parts, mut marks, position) = (Vec::new(), Vec::new(), self.effects.len());
        summands(expr, &mut parts);
        let (mut low, mut high) = (0i64, 0i64);
        for part in parts {
            marks.push(self.term.mark());
            let range = self.number(part);
            (low, high) = (low.saturating_add(range.0.min(0)), high.saturating_add(range.1.max(0)));
        }
        self.fails_outside((low, high), ANY);
        if self.is_harmless_since(position) {
            self.term.set_of_parts(&marks, self.term.mark());
            return Value { range: (low, high), ..NUMBER };
        }
        self.brackets(expr);
        NUMBER
    }

    fn brackets(&mut self, expr: &Expr) {
        let mark = self.term.mark();
        if let Expr::Binary(BinaryOp::Add, left, right, _) = expr {
            [left, right].into_iter().for_each(|side| self.brackets(side));
        }
        self.term.form(b"()  ", mark);
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        use BinaryOp::{BitAnd, BitOr, BitXor, Divide, Equal, Max, Min, NotEqual, Remainder};
        self.term.word(op as u8);
        if matches!(op, Equal | NotEqual) {
            let (a, b) = (self.expr(left), self.expr(right));
            self.sorts.unite(a.sort, b.sort);
            return TRUTH;
        } else if let Expr::Const(constant) = *right
            && let Some(threshold) = threshold(op, constant)
        {
            let sort = self.expr(left).sort;
            self.sorts.tested(sort, (threshold, i64::MAX));
            self.number(right);
            return TRUTH;
        }
        let (a, b) = (self.number(left), self.number(right));
        let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
        match op {
            _ if op.is_comparison() => return TRUTH,
            BitAnd | BitOr | BitXor | Min | Max => {}
            Divide | Remainder if b.0 > 0 => {}
            BinaryOp::Subtract | BinaryOp::Multiply
                if let [Ok(p), Ok(q), Ok(r), Ok(s)] = corners.map(|(a, b)| op.apply(a, b)) =>
            {
                return Value { range: (p.min(q).min(r).min(s), p.max(q).max(r).max(s)), ..NUMBER };
            }
            _ => self.effects.push(Effect::Fail),
        }
        NUMBER
    }

    fn real(&mut self, op: RealOp, operands: &[Expr]) -> Value {
        operands.iter().for_each(|operand| _ = self.number(operand));
        self.term.word(match op {
            RealOp::FromInteger => 0,
            RealOp::Truncate => 1,
            RealOp::MultiplyAdd => 2,
            RealOp::Unary(function) => function as usize as i64,
            RealOp::Binary(function) => function as usize as i64,
        });
        self.effects.push(Effect::Fail);
        NUMBER
    }

    /// `how` tells the use of the target from the range of the right-hand side.
    pub fn assign(
        &mut self,
        target: &Place,
        op: Option<BinaryOp>,
        value: &Expr,
        how: impl FnOnce((i64, i64)) -> Use,
    ) -> Value {
        let ((held, found), value) = (self.scalar(target), self.expr(value));
        self.used(target, found, how(value.range));
        self.sorts.unite(held.sort, value.sort);
        self.term.word(op.map_or(-1, |op| op as i64));
        if op.is_some() {
            self.sorts.unite(held.sort, Sort::NUMBER);
        }
        // The cells of a table need not have one range.
        if op.is_some() || found.is_err() {
            self.effects.push(Effect::Fail);
        }
        self.fails_outside(value.range, held.range);
        held
    }

    fn side_by_side(&mut self, (left, how): (&Place, Use), right: &Place, len: u32) {
        let (left, right) = (self.run(left, len, how), self.run(right, len, Use::Read));
        left.iter().zip(right).for_each(|(a, b)| self.sorts.unite(a.sort, b.sort));
    }

    fn quantified(&mut self, quantifier: Quantifier, cell: CellId, body: &Expr) -> Value {
        let position = self.effects.len();
        self.term.word(quantifier as u8);
        self.cell(cell);
        let mut value = TRUTH;
        if quantifier == Quantifier::Sum {
            let (first, last) = self.network.cells[cell.index()].kind.range();
            let ((low, high), count) = (self.number(body), last - first + 1);
            value.range = (low.min(0).saturating_mul(count), high.max(0).saturating_mul(count));
            self.fails_outside(value.range, ANY);
            value.range = (value.range.0.max(ANY.0), value.range.1.min(ANY.1));
        } else {
            self.test(body);
        }
        // A sum that may overflow ends early too.
        let may_end_early =
            quantifier != Quantifier::Sum || self.may_fail(position..self.effects.len());
        self.loops.push((cell, position..self.effects.len(), may_end_early));
        value
    }
}

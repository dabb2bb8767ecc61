//! Arithmetic on integers, doubles and clocks, `?:` and `sum`.

use horolog_model::{BinaryOp, Expr, Place, Quantifier, RealOp, Span, UnaryOp};

use super::value::Access;
use super::{Form, Lowerer, Type, Value, fold};
use crate::Result;
use crate::syntax::tree::{Binder, Node};

/// `plus - minus + offset`
#[derive(Debug)]
pub(crate) struct ClockSum {
    pub plus: Option<Place>,
    pub minus: Option<Place>,
    pub offset: Expr,
}

impl Value {
    /// Whether a clock is added, and whether one is subtracted; `None` for what is no clock sum.
    fn clock_signs(&self) -> Option<(bool, bool)> {
        match (&self.form, &self.ty) {
            (Form::Clocks(sum), _) => Some((sum.plus.is_some(), sum.minus.is_some())),
            (Form::Place(..), Type::Clock) => Some((true, false)),
            (_, ty) => ty.is_integral().then_some((false, false)),
        }
    }

    /// Whether `self + other` or `self - other` has clocks, and is still a clock sum.
    pub(super) fn combines_clocks(&self, op: BinaryOp, other: &Self) -> bool {
        let (Some(left), Some((plus, minus))) = (self.clock_signs(), other.clock_signs()) else {
            return false;
        };
        let right = if op == BinaryOp::Add { (plus, minus) } else { (minus, plus) };
        let clash = left.0 && right.0 || left.1 && right.1;
        !clash && (left.0 || left.1 || plus || minus)
    }
}

/// The operation on doubles, if there is one. Comparisons give 0.0 or 1.0.
pub(super) fn on_reals(op: BinaryOp) -> Option<RealOp> {
    Some(RealOp::Binary(match op {
        BinaryOp::Add => |a, b| a + b,
        BinaryOp::Subtract => |a, b| a - b,
        BinaryOp::Multiply => |a, b| a * b,
        BinaryOp::Divide => |a, b| a / b,
        BinaryOp::Power => libm::pow,
        BinaryOp::Min => libm::fmin,
        BinaryOp::Max => libm::fmax,
        BinaryOp::Less => |a, b| (a < b).into(),
        BinaryOp::LessEqual => |a, b| (a <= b).into(),
        BinaryOp::Equal => |a, b| (a == b).into(),
        BinaryOp::NotEqual => |a, b| (a != b).into(),
        BinaryOp::GreaterEqual => |a, b| (a >= b).into(),
        BinaryOp::Greater => |a, b| (a > b).into(),
        _ => return None,
    }))
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn clock_sum(&self, value: Value) -> Result<ClockSum> {
        Ok(match (value.form, &value.ty) {
            (Form::Clocks(sum), _) => *sum,
            (Form::Place(clock, _), Type::Clock) => {
                ClockSum { plus: Some(clock), minus: None, offset: Expr::Const(0) }
            }
            (form, _) => {
                ClockSum { plus: None, minus: None, offset: self.integer(Value { form, ..value })? }
            }
        })
    }

    pub(super) fn negation(&mut self, operand: &Node<'a>, span: Span) -> Result<Value> {
        let value = self.value(operand)?;
        if value.ty.is_integral() {
            return Ok(Value::new(
                Type::INT,
                fold::unary(UnaryOp::Negate, self.load(value), span),
                span,
            ));
        }
        let negated = fold::real(RealOp::Unary(|a| -a), vec![self.real(value)?], span);
        Ok(Value::new(Type::Real, negated, span))
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        pair: &[Node<'a>; 2],
        span: Span,
    ) -> Result<Value> {
        let (left, right) = (self.value(&pair[0])?, self.value(&pair[1])?);
        self.apply(op, left, right, span)
    }

    /// An operator on two numbers.
    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        let additive = matches!(op, BinaryOp::Add | BinaryOp::Subtract);
        if additive && left.combines_clocks(op, &right) {
            let (left, mut right) = (self.clock_sum(left)?, self.clock_sum(right)?);
            if op == BinaryOp::Subtract {
                std::mem::swap(&mut right.plus, &mut right.minus);
            }
            let sum = ClockSum {
                plus: left.plus.or(right.plus),
                minus: left.minus.or(right.minus),
                offset: fold::binary(op, left.offset, right.offset, span),
            };
            return Ok(Value { ty: Type::Clock, form: Form::Clocks(Box::new(sum)), span });
        }
        match on_reals(op) {
            Some(real) if !(left.ty.is_integral() && right.ty.is_integral()) => {
                let operands = vec![self.real(left)?, self.real(right)?];
                Ok(Value::new(Type::Real, fold::real(real, operands, span), span))
            }
            _ => {
                let result = fold::binary(op, self.integer(left)?, self.integer(right)?, span);
                Ok(Value::new(Type::INT, result, span))
            }
        }
    }

    /// `?:`, which gives a place if the caller needs one or the branches are nothing else.
    pub(super) fn conditional(
        &mut self,
        [condition, then, otherwise]: &[Node<'a>; 3],
        as_place: bool,
        span: Span,
    ) -> Result<Value> {
        let condition = self.truth(condition)?;
        let known = fold::constant(&condition);
        let lower = if as_place { Self::target } else { Self::value };
        let then = self.skipped_if(known == Some(0), |lowerer| lower(lowerer, then))?;
        let otherwise = self.skipped_if(known == Some(1), |lowerer| lower(lowerer, otherwise))?;
        self.choose(condition, [then, otherwise], as_place, span)
    }

    #[inline(never)]
    fn choose(
        &mut self,
        condition: Expr,
        [then, otherwise]: [Value; 2],
        as_place: bool,
        span: Span,
    ) -> Result<Value> {
        let ty = match (&then.ty, &otherwise.ty) {
            (Type::Boolean, Type::Boolean) => Type::Boolean,
            (a, b) if a.is_integral() && b.is_integral() && !as_place => Type::INT,
            (Type::Clock, Type::Clock)
                if matches!((&then.form, &otherwise.form), (Form::Place(..), Form::Place(..))) =>
            {
                Type::Clock
            }
            (Type::Real | Type::Clock | Type::Hybrid, _)
            | (_, Type::Real | Type::Clock | Type::Hybrid) => Type::Real,
            (a, b) if a.admits(b) && b.admits(a) => a.clone(),
            (a, _) => return Err(otherwise.mismatch(a)),
        };
        if as_place || ty.is_aggregate() || !ty.is_data() {
            let ((then, a), (otherwise, b)) = (then.into_place(&ty)?, otherwise.into_place(&ty)?);
            let access = Access { writable: a.writable && b.writable, owners: a.owners | b.owners };
            if let Expr::Const(truth) = condition {
                let form = Form::Place(if truth == 0 { otherwise } else { then }, access);
                return Ok(Value { ty, form, span });
            }
            let address =
                fold::conditional(condition, fold::address(then), fold::address(otherwise));
            return Ok(Value::at(ty, address, access, span));
        }
        let (then, otherwise) = match ty {
            Type::Void => (then.into_effect(), otherwise.into_effect()),
            _ => (self.convert(then, &ty)?, self.convert(otherwise, &ty)?),
        };
        Ok(Value::new(ty, fold::conditional(condition, then, otherwise), span))
    }

    pub(super) fn sum(
        &mut self,
        binder: &Binder<'a>,
        body: &Node<'a>,
        span: Span,
    ) -> Result<Value> {
        let looped = self.as_loop(Quantifier::Sum, binder, span, |lowerer| {
            let term = lowerer.value(body)?;
            Ok(term.ty.is_integral().then(|| lowerer.load(term)))
        })?;
        if let Some(sum) = looped {
            return Ok(Value::new(Type::INT, sum, span));
        }
        let terms = self.unrolled(binder, |lowerer| lowerer.value(body))?;
        if terms.iter().all(|term| term.ty.is_integral()) {
            let terms = terms.into_iter().map(|term| self.load(term)).collect();
            let sum = fold::balanced(terms, |a, b| fold::binary(BinaryOp::Add, a, b, span));
            return Ok(Value::new(Type::INT, sum, span));
        }
        // Doubles round, so their order is kept, at the price of a deep tree.
        let count = terms.len();
        let zero = Value::new(Type::INT, Expr::Const(0), span);
        if count > crate::limits::NESTING.most {
            let feature = "a `sum` of so many doubles is not supported";
            return Ok(Value::new(Type::Real, self.beyond_symbolic(span, feature)?, span));
        }
        self.descend(count + body.height as usize, span, |lowerer| {
            terms
                .into_iter()
                .try_fold(zero, |sum, term| lowerer.apply(BinaryOp::Add, sum, term, span))
        })
    }
}

//! Assignments to integers, doubles, clocks, arrays and records.

use horolog_model::{BinaryOp, Diagnostic, Expr, Place, Span};

use super::operator::ClockSum;
use super::value::Access;
use super::{Form, Lowerer, Type, Value, fold};
use crate::Result;
use crate::syntax::tree::{Kind, Node};

pub(super) fn store(target: Place, value: Expr) -> Expr {
    Expr::Assign { target, op: None, value: Box::new(value), gives_old: false }
}

impl Value {
    /// The place of a variable that may be written, and can stand for one of type `ty`.
    pub(super) fn into_writable(self, ty: &Type) -> Result<(Place, Access)> {
        match self.form {
            Form::Place(_, Access { writable: true, .. }) => self.into_place(ty),
            Form::Place(..) | Form::Expr(Expr::Const(_)) => {
                Err(Diagnostic::new(self.span, "expected a variable, found a constant"))
            }
            _ => Err(Diagnostic::new(self.span, "expected a variable")),
        }
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// Lowers an expression that is to be written to: `?:` and assignments then give places.
    pub(super) fn target(&mut self, node: &Node<'a>) -> Result<Value> {
        let span = node.span;
        match &node.kind {
            Kind::Conditional(parts) => self.descend(1, span, |l| l.conditional(parts, true, span)),
            Kind::Assign(_, pair) if matches!(pair[0].kind, Kind::Name(_)) => {
                let (effect, variable) = (self.value(node)?.into_effect(), self.value(&pair[0])?);
                let ty = variable.ty.clone();
                let (place, access) = variable.into_writable(&ty)?;
                Ok(Value::at(ty, Expr::Sequence(vec![effect, fold::address(place)]), access, span))
            }
            _ => self.value(node),
        }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &Node<'a>,
        value: &Node<'a>,
        gives_old: bool,
        span: Span,
    ) -> Result<Value> {
        let (target, target_writes) = self.watching_writes(|lowerer| lowerer.target(target))?;
        let (value, value_writes) = self.watching_writes(|lowerer| lowerer.value(value))?;
        if matches!(target.ty, Type::Hybrid) {
            return Ok(match value.form {
                Form::Expr(Expr::Const(_)) if target_writes.is_none() => value,
                _ => {
                    let parts = [target_writes.map(|_| target), value_writes.map(|_| value)];
                    let effects = parts.into_iter().flatten().map(Value::into_effect).collect();
                    Value::new(Type::Void, Expr::Sequence(effects), span)
                }
            });
        }
        self.assign(op, [target, value], target_writes.is_some(), gives_old, span)
    }

    #[inline(never)]
    fn assign(
        &mut self,
        op: Option<BinaryOp>,
        [target, value]: [Value; 2],
        target_has_effects: bool,
        gives_old: bool,
        span: Span,
    ) -> Result<Value> {
        let ty = target.ty.clone();
        let (target, access) = target.into_writable(&ty)?;
        self.writes.note(access.owners, span);
        let expr = match (&ty, op) {
            (Type::Integer(_), _) => {
                Expr::Assign { target, op, value: Box::new(self.integer(value)?), gives_old }
            }
            (Type::Boolean | Type::Real, Some(op)) if !gives_old => {
                // The place is evaluated twice.
                if target_has_effects {
                    self.give_up(
                        span,
                        "an index with an effect is not supported in this assignment",
                    );
                }
                let old = Value::new(ty.clone(), Expr::Load(target.clone()), span);
                let new = self.apply(op, old, value, span)?;
                store(target, self.convert(new, &ty)?)
            }
            (_, Some(_)) => {
                return Err(Diagnostic::new(span, format!("{ty} can only be assigned with `=`")));
            }
            _ if ty.shape().has_channels => {
                return Err(Diagnostic::new(span, "a channel cannot be assigned"));
            }
            (Type::Clock, None) => return self.set_clock(target, value, span),
            (Type::Array(_) | Type::Record(_), None) => {
                let source = value.into_place(&ty)?.0;
                if !ty.is_data() {
                    self.give_up(span, "clocks can only be set one at a time");
                }
                let copy = Expr::Copy { target, source: source.into(), len: ty.cells() };
                return Ok(Value::at(ty, copy, Access::READ_ONLY, span));
            }
            (_, None) => store(target, self.convert(value, &ty)?),
        };
        Ok(Value::new(ty, expr, span))
    }

    fn set_clock(&mut self, clock: Place, value: Value, span: Span) -> Result<Value> {
        let sum = match value.ty {
            Type::Real | Type::Hybrid => None,
            _ => Some(self.clock_sum(value)?),
        };
        let Some(ClockSum { plus: source, minus: None, offset }) = sum else {
            let feature = "a clock can only be set to an integer, or to a clock plus an integer";
            let value = Box::new(self.beyond_symbolic(span, feature)?);
            return Ok(Value::new(Type::Real, Expr::SetClock { clock, source: None, value }, span));
        };
        // The result is the integer part, which is the clock's value only if nothing is copied.
        let ty = if source.is_none() { Type::INT } else { Type::Void };
        Ok(Value::new(
            ty,
            Expr::SetClock { clock, source: source.map(Box::new), value: Box::new(offset) },
            span,
        ))
    }
}

//! Walks that change expressions in place.

use crate::{Base, Expr, Place};

impl Place {
    /// As [`Place::for_each_operand`], with leave to change them.
    pub fn for_each_operand_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        if let Base::Computed(base) = &mut self.base {
            visit(base);
        }
        self.indices.iter_mut().for_each(|index| visit(&mut index.value));
    }
}

impl Expr {
    /// As [`Expr::for_each_operand`], with leave to change them.
    pub fn for_each_operand_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Self::Const(_) | Self::At(..) | Self::Unsupported(_) => {}
            Self::Load(place) | Self::Address(place) => place.for_each_operand_mut(visit),
            Self::Unary(_, operand, _) | Self::Quantified(_, _, operand, _) => visit(operand),
            Self::Binary(_, left, right, _) => [left, right].into_iter().for_each(|e| visit(e)),
            Self::Real(_, operands, _)
            | Self::And(operands)
            | Self::Or(operands)
            | Self::Sequence(operands)
            | Self::Call(_, operands, _) => operands.iter_mut().for_each(visit),
            Self::Conditional(operands) => operands.iter_mut().for_each(visit),
            Self::Assign { target, value, .. } => {
                target.for_each_operand_mut(visit);
                visit(value);
            }
            Self::Copy { target: left, source: right, .. } | Self::Same(left, right, _) => {
                [left, right].into_iter().for_each(|place| place.for_each_operand_mut(visit));
            }
            Self::SetClock { clock, source, value } => {
                [clock]
                    .into_iter()
                    .chain(source.as_deref_mut())
                    .for_each(|place| place.for_each_operand_mut(visit));
                visit(value);
            }
        }
    }
}

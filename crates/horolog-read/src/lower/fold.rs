//! Constructors that fold constants. An operation that fails stays, to fail when it is executed.

use horolog_model::{Base, BinaryOp, Expr, Place, RealOp, Span, UnaryOp};

pub(super) fn unary(op: UnaryOp, operand: Expr, span: Span) -> Expr {
    match operand {
        Expr::Const(value) if let Ok(result) = op.apply(value) => Expr::Const(result),
        _ => Expr::Unary(op, Box::new(operand), span),
    }
}

pub(super) fn binary(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
    match (op, &left, &right) {
        (_, Expr::Const(a), Expr::Const(b)) if let Ok(result) = op.apply(*a, *b) => {
            Expr::Const(result)
        }
        (BinaryOp::Add | BinaryOp::Subtract, _, Expr::Const(0)) => left,
        (BinaryOp::Add, Expr::Const(0), _) => right,
        _ => Expr::Binary(op, Box::new(left), Box::new(right), span),
    }
}

pub(super) fn real(op: RealOp, operands: Vec<Expr>, span: Span) -> Expr {
    let values: Option<Vec<i64>> = operands.iter().map(constant).collect();
    match values.map(|values| op.apply(&values)) {
        Some(Ok(result)) => Expr::Const(result),
        _ => Expr::Real(op, operands, span),
    }
}

pub(super) fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match condition {
        Expr::Const(0) => otherwise,
        Expr::Const(_) => then,
        _ => Expr::Conditional(Box::new([condition, then, otherwise])),
    }
}

pub(super) fn nonzero(value: Expr, span: Span) -> Expr {
    binary(BinaryOp::NotEqual, value, Expr::Const(0), span)
}

pub(super) fn address(place: Place) -> Expr {
    match place.base {
        Base::Computed(base) if place.offset == 0 && place.indices.is_empty() => *base,
        _ => Expr::Address(place),
    }
}

/// The terms combined from left to right, as a balanced tree.
pub(super) fn balanced(mut terms: Vec<Expr>, combine: impl Fn(Expr, Expr) -> Expr) -> Expr {
    while terms.len() > 1 {
        let mut rest = terms.into_iter();
        let pair = || {
            let left = rest.next()?;
            Some(match rest.next() {
                Some(right) => combine(left, right),
                None => left,
            })
        };
        terms = std::iter::from_fn(pair).collect();
    }
    terms.pop().unwrap_or(Expr::Const(0))
}

pub(super) fn constant(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Const(value) => Some(*value),
        _ => None,
    }
}

/// Whether evaluating it can neither fail nor have an effect.
pub(super) fn is_harmless(expr: &Expr) -> bool {
    match expr {
        Expr::Const(_) | Expr::At(..) => true,
        Expr::Load(place) | Expr::Address(place) => place.fixed().is_some(),
        Expr::Unary(UnaryOp::Not, operand, _) => is_harmless(operand),
        Expr::Binary(op, left, right, _) => {
            op.is_comparison() && is_harmless(left) && is_harmless(right)
        }
        Expr::And(parts) | Expr::Or(parts) => parts.iter().all(is_harmless),
        _ => false,
    }
}

//! Comparisons of integers, doubles, arrays, records and clocks, and the rates of clocks.

use horolog_model::{BinaryOp, ClockConstraint, Expr, Place, RealOp, Span, UnaryOp};

use super::formula::Formula;
use super::{Lowerer, Type, Value, fold, operator};
use crate::Result;
use crate::syntax::tree::{Junction, Kind, Node};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn comparison(
        &mut self,
        op: BinaryOp,
        pair: &[Node<'a>; 2],
        span: Span,
    ) -> Result<Formula> {
        if op == BinaryOp::Equal
            && let [Node { kind: Kind::Rate(clock), .. }, rate]
            | [rate, Node { kind: Kind::Rate(clock), .. }] = pair
        {
            return self.rate(clock, rate);
        }
        let calls = self.calls;
        let (left, right) = (self.value(&pair[0])?, self.value(&pair[1])?);
        if left.ty.is_aggregate() {
            self.keep_results_apart(calls, span)?;
        }
        self.compare(op, left, right, span)
    }

    #[inline(never)]
    fn rate(&mut self, clock: &Node<'a>, rate: &Node<'a>) -> Result<Formula> {
        let (clock, rate) = (self.value(clock)?, self.value(rate)?);
        if matches!(clock.ty, Type::Hybrid) {
            return Ok(Formula::Holds(Expr::Const(1)));
        }
        let (clock, _) = clock.into_place(&Type::Clock)?;
        let rate = match rate.ty {
            Type::Real | Type::Clock | Type::Hybrid => {
                self.beyond_symbolic(rate.span, "a clock's rate must be the integer 0 or 1")?
            }
            _ => self.integer(rate)?,
        };
        Ok(Formula::Rate(Box::new((clock, rate))))
    }

    #[inline(never)]
    fn compare(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Result<Formula> {
        if left.combines_clocks(BinaryOp::Subtract, &right) {
            return self.constrain_clocks(op, left, right, span);
        }
        let equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        let ty = left.ty.clone();
        Ok(Formula::Holds(match ty {
            _ if ty.is_integral() && right.ty.is_integral() => {
                fold::binary(op, self.load(left), self.load(right), span)
            }
            Type::Scalar(_) if equality => {
                fold::binary(op, self.load(left), self.convert(right, &ty)?, span)
            }
            Type::Array(_) | Type::Record(_) | Type::Channel(_) if equality => {
                let (left, right) = (left.into_place(&ty)?.0, right.into_place(&ty)?.0);
                let same = if matches!(ty, Type::Channel(_)) {
                    fold::binary(BinaryOp::Equal, fold::address(left), fold::address(right), span)
                } else if ty.is_data() && !ty.shape().has_reals {
                    Expr::Same(left, right.into(), ty.cells())
                } else {
                    let feature =
                        "arrays and records with doubles, clocks or channels cannot be compared";
                    self.beyond_symbolic(span, feature)?
                };
                if op == BinaryOp::Equal { same } else { fold::unary(UnaryOp::Not, same, span) }
            }
            _ => {
                let operands = vec![self.real(left)?, self.real(right)?];
                let op = operator::on_reals(op).expect("doubles have every comparison");
                fold::real(RealOp::Truncate, vec![fold::real(op, operands, span)], span)
            }
        }))
    }

    fn constrain_clocks(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Formula> {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, Subtract};
        let (left, right) = (self.clock_sum(left)?, self.clock_sum(right)?);
        let (plus, minus) = (left.plus.or(right.minus), left.minus.or(right.plus));
        let fixed = |clock: &Option<Place>| clock.as_ref().and_then(Place::fixed);
        if fixed(&plus).is_some() && fixed(&plus) == fixed(&minus) {
            return Ok(Formula::Holds(fold::binary(op, left.offset, right.offset, span)));
        }
        // `plus - minus + left.offset op right.offset`, as a bound from above or from below.
        let bound = |above: bool, strict| {
            let (left, right, from, to) = match above {
                true => (&plus, &minus, &left.offset, &right.offset),
                false => (&minus, &plus, &right.offset, &left.offset),
            };
            let bound = match to {
                Expr::Const(0) => fold::unary(UnaryOp::Negate, from.clone(), span),
                _ => fold::binary(Subtract, to.clone(), from.clone(), span),
            };
            let (left, right) = (left.clone(), right.clone());
            Formula::Clock(Box::new(ClockConstraint { left, right, strict, bound, span }))
        };
        let both = |junction, strict| {
            Formula::Junction(junction, vec![bound(true, strict), bound(false, strict)], span)
        };
        Ok(match op {
            Less | LessEqual => bound(true, op == Less),
            Greater | GreaterEqual => bound(false, op == Greater),
            Equal => both(Junction::And, false),
            _ => both(Junction::Or, true),
        })
    }
}

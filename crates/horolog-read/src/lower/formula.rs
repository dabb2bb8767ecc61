//! Conditions that may constrain clocks, with their connectives and quantifiers.

use horolog_model::{ClockConstraint, Expr, Place, Quantifier, Span, UnaryOp};

use super::value::Access;
use super::{Lowerer, Symbol, fold};
use crate::Result;
use crate::syntax::tree::{Binder, Junction, Kind, Node};

/// A quantifier over at most so many values is unrolled unless it lies inside another.
const FEW_VALUES: usize = 8;

/// A condition. Each largest part without clocks is one `Holds`, whose value is 0 or 1.
#[derive(Debug)]
pub(super) enum Formula {
    Holds(Expr),
    Clock(Box<ClockConstraint>),
    Rate(Box<(Place, Expr)>),
    Deadlock(Span),
    Not(Box<Formula>, Span),
    Junction(Junction, Vec<Formula>, Span),
}

impl Junction {
    /// The value of an operand that settles the whole.
    fn decisive(self) -> i64 {
        (self == Self::Or).into()
    }

    pub(super) fn of(self, mut parts: Vec<Expr>) -> Expr {
        match (self, parts.len()) {
            (_, 0) => Expr::Const(1 - self.decisive()),
            (_, 1) => parts.remove(0),
            (Self::And, _) => Expr::And(parts),
            (Self::Or, _) => Expr::Or(parts),
        }
    }
}

impl Formula {
    fn is(&self, value: i64) -> bool {
        matches!(self, Self::Holds(Expr::Const(own)) if *own == value)
    }

    fn is_harmless(&self) -> bool {
        match self {
            Self::Holds(expr) => fold::is_harmless(expr),
            Self::Clock(constraint) => {
                let mut clocks = constraint.left.iter().chain(&constraint.right);
                clocks.all(|clock| clock.fixed().is_some()) && fold::is_harmless(&constraint.bound)
            }
            _ => false,
        }
    }

    pub fn negated(self, span: Span) -> Self {
        match self {
            Self::Holds(expr) => Self::Holds(fold::unary(UnaryOp::Not, expr, span)),
            _ => Self::Not(Box::new(self), span),
        }
    }

    pub fn join(junction: Junction, mut parts: Vec<Self>, span: Span) -> Self {
        let decisive = junction.decisive();
        if let Some(last) = parts.iter().position(|part| part.is(decisive)) {
            if parts[..last].iter().all(Self::is_harmless) {
                return Self::Holds(Expr::Const(decisive));
            }
            parts.truncate(last + 1);
        }
        let mut joined = Vec::new();
        let mut data = Vec::new();
        for part in parts.into_iter().filter(|part| !part.is(1 - decisive)) {
            match (junction, part) {
                (Junction::And, Self::Holds(Expr::And(inner)))
                | (Junction::Or, Self::Holds(Expr::Or(inner))) => data.extend(inner),
                (_, Self::Holds(expr)) => data.push(expr),
                (_, part) => {
                    if !data.is_empty() {
                        joined.push(Self::Holds(junction.of(std::mem::take(&mut data))));
                    }
                    joined.push(part);
                }
            }
        }
        if joined.is_empty() {
            return Self::Holds(junction.of(data));
        }
        if !data.is_empty() {
            joined.push(Self::Holds(junction.of(data)));
        }
        if joined.len() == 1 { joined.remove(0) } else { Self::Junction(junction, joined, span) }
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn formula(&mut self, node: &Node<'a>) -> Result<Formula> {
        let span = node.span;
        self.descend(1, span, |lowerer| match &node.kind {
            Kind::Deadlock => Ok(Formula::Deadlock(span)),
            Kind::Not(inner) => Ok(lowerer.formula(inner)?.negated(span)),
            Kind::Junction(junction, parts) => lowerer.junction(*junction, parts, span),
            Kind::Binary(op, pair) if op.is_comparison() => lowerer.comparison(*op, pair, span),
            Kind::Conditional(parts) => lowerer.branches(parts, span),
            Kind::Quantified(quantifier, parts) if *quantifier != Quantifier::Sum => {
                lowerer.quantified(*quantifier, &parts.0, &parts.1, span)
            }
            _ => lowerer.atom(node).map(Formula::Holds),
        })
    }

    /// Where a condition is expected, a label wins over a variable of the same name.
    fn atom(&mut self, node: &Node<'a>) -> Result<Expr> {
        if let Some(proposition) = self.proposition(node) {
            return Ok(proposition);
        }
        let value = self.value(node)?;
        self.boolean(value)
    }

    /// A condition as a value.
    pub(super) fn truth(&mut self, node: &Node<'a>) -> Result<Expr> {
        let formula = self.formula(node)?;
        self.as_value(formula, node.span)
    }

    fn as_value(&mut self, formula: Formula, span: Span) -> Result<Expr> {
        match formula {
            Formula::Holds(expr) => Ok(expr),
            Formula::Deadlock(_) => {
                self.beyond_symbolic(span, "`deadlock` cannot be used as a value")
            }
            _ => self.beyond_symbolic(span, "a clock constraint cannot be used as a value"),
        }
    }

    fn junction(&mut self, junction: Junction, nodes: &[Node<'a>], span: Span) -> Result<Formula> {
        let mut parts = Vec::with_capacity(nodes.len());
        let mut settled = false;
        for node in nodes {
            let part = self.skipped_if(settled, |lowerer| lowerer.formula(node))?;
            settled |= part.is(junction.decisive());
            parts.push(part);
        }
        Ok(Formula::join(junction, parts, span))
    }

    fn branches(
        &mut self,
        [condition, then, otherwise]: &[Node<'a>; 3],
        span: Span,
    ) -> Result<Formula> {
        let condition = self.truth(condition)?;
        let known = fold::constant(&condition);
        let then = self.skipped_if(known == Some(0), |lowerer| lowerer.formula(then))?;
        let otherwise = self.skipped_if(known == Some(1), |lowerer| lowerer.formula(otherwise))?;
        Ok(match (then, otherwise) {
            (Formula::Holds(then), Formula::Holds(otherwise)) => {
                Formula::Holds(fold::conditional(condition, then, otherwise))
            }
            (then, otherwise) => {
                let fails = Formula::Holds(condition.clone()).negated(span);
                let cases = [vec![fails, then], vec![Formula::Holds(condition), otherwise]];
                let cases = cases.map(|case| Formula::join(Junction::Or, case, span));
                Formula::join(Junction::And, cases.into(), span)
            }
        })
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        binder: &Binder<'a>,
        body: &Node<'a>,
        span: Span,
    ) -> Result<Formula> {
        let looped = self.as_loop(quantifier, binder, span, |lowerer| {
            Ok(if let Formula::Holds(expr) = lowerer.formula(body)? { Some(expr) } else { None })
        })?;
        if let Some(expr) = looped {
            return Ok(Formula::Holds(expr));
        }
        let junction = if quantifier == Quantifier::All { Junction::And } else { Junction::Or };
        Ok(Formula::join(junction, self.unrolled(binder, |lowerer| lowerer.formula(body))?, span))
    }

    /// A quantifier as a loop over a cell, unless it is better or only possible to unroll it. A
    /// body that fails here may need a constant, and otherwise fails again when it is unrolled.
    pub(super) fn as_loop(
        &mut self,
        quantifier: Quantifier,
        binder: &Binder<'a>,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Option<Expr>>,
    ) -> Result<Option<Expr>> {
        let domain = self.domain(&binder.domain)?;
        let few = if self.frame.in_quantifier { 1 } else { FEW_VALUES };
        if self.in_query() || domain.len() <= few {
            return Ok(None);
        }
        let cell = self.local(binder.name, &domain.ty())?;
        let symbol = Symbol::Variable(domain.ty(), cell, Access::READ_ONLY);
        if let Ok(Some(body)) = self.quantifier_body(binder, symbol, body) {
            return Ok(Some(Expr::Quantified(quantifier, cell, Box::new(body), span)));
        }
        self.network.to_mut().cells.truncate(cell.index());
        Ok(None)
    }

    /// The body for each value of the bound name.
    pub(super) fn unrolled<T>(
        &mut self,
        binder: &Binder<'a>,
        mut body: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let domain = self.domain(&binder.domain)?;
        self.spend(domain.len(), binder.domain.span)?;
        (domain.min..=domain.max)
            .map(|at| {
                self.quantifier_body(binder, Symbol::Constant(domain.ty(), at.into()), &mut body)
            })
            .collect()
    }

    fn quantifier_body<T>(
        &mut self,
        binder: &Binder<'a>,
        symbol: Symbol,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.frame.in_quantifier, true);
        let lowered =
            self.with_local(binder.name, symbol, |l| l.without_effects("a quantifier", body));
        self.frame.in_quantifier = outer;
        lowered
    }
}

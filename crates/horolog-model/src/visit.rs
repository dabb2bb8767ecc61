//! Walks over expressions, for analyses that treat most nodes alike.

use crate::{
    Action, Base, ClockConstraint, Conjunct, Edge, Expr, Place, Predicate, Query, Stmt, Term,
};

impl Place {
    /// Calls `visit` on the expressions that the address depends on, in evaluation order.
    pub fn for_each_operand<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        if let Base::Computed(base) = &self.base {
            visit(base);
        }
        self.indices.iter().for_each(|index| visit(&index.value));
    }
}

impl Expr {
    /// Calls `visit` on the direct operands, those of places included, in evaluation order.
    pub fn for_each_operand<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Const(_) | Self::At(..) | Self::Unsupported(_) => {}
            Self::Load(place) | Self::Address(place) => place.for_each_operand(visit),
            Self::Unary(_, operand, _) | Self::Quantified(_, _, operand, _) => visit(operand),
            Self::Binary(_, left, right, _) => {
                visit(left);
                visit(right);
            }
            Self::Real(_, operands, _)
            | Self::And(operands)
            | Self::Or(operands)
            | Self::Sequence(operands)
            | Self::Call(_, operands, _) => operands.iter().for_each(visit),
            Self::Conditional(operands) => operands.iter().for_each(visit),
            Self::Assign { target, value, .. } => {
                target.for_each_operand(visit);
                visit(value);
            }
            Self::Copy { target: left, source: right, .. } | Self::Same(left, right, _) => {
                left.for_each_operand(visit);
                right.for_each_operand(visit);
            }
            Self::SetClock { clock, source, value } => {
                clock.for_each_operand(visit);
                source.iter().for_each(|source| source.for_each_operand(visit));
                visit(value);
            }
        }
    }

    /// Calls `visit` on every node of the tree, operands first. It does not enter called functions.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.for_each_operand(&mut |operand| operand.walk(visit));
        visit(self);
    }
}

impl Stmt {
    /// Calls `visit` on this statement and on all those nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        match self {
            Self::If(_, then, otherwise) => {
                then.iter().chain(otherwise).for_each(|s| s.walk(visit))
            }
            Self::Loop { body, .. } | Self::Each(_, body) => {
                body.iter().for_each(|s| s.walk(visit))
            }
            Self::Do(_) | Self::Break | Self::Continue | Self::Return(..) | Self::Assert(..) => {}
        }
    }

    /// Calls `visit` on the outermost expressions of this statement and of those nested in it.
    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.walk(&mut |statement| match statement {
            Self::Do(expr) | Self::If(expr, ..) | Self::Assert(expr, _) => visit(expr),
            Self::Return(value, _) => value.iter().for_each(&mut *visit),
            Self::Loop { condition, step, .. } => {
                visit(condition);
                step.iter().for_each(|step| visit(step));
            }
            Self::Each(..) | Self::Break | Self::Continue => {}
        });
    }
}

impl ClockConstraint {
    /// Calls `visit` on the outermost expressions of the clocks' places and of the bound.
    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.left.iter().chain(&self.right).for_each(|place| place.for_each_operand(visit));
        visit(&self.bound);
    }
}

fn has_part(parts: &[Conjunct], is_sought: impl Fn(&Conjunct) -> bool) -> bool {
    let mut found = false;
    parts.iter().for_each(|part| part.walk(&mut |part| found |= is_sought(part)));
    found
}

impl crate::Edge {
    /// Whether its guard compares a clock.
    pub fn has_clock_guard(&self) -> bool {
        has_part(&self.guard, |part| matches!(part, Conjunct::Clock(_)))
    }
}

impl crate::Network {
    /// Whether some invariant gives a clock a rate.
    pub fn has_stopwatches(&self) -> bool {
        let mut locations = self.processes.iter().flat_map(|process| &process.locations);
        locations.any(|at| has_part(&at.invariant, |part| matches!(part, Conjunct::Rate(..))))
    }
}

impl Conjunct {
    /// Calls `visit` on this part and on all those nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Conjunct)) {
        visit(self);
        if let Self::When(_, parts) = self {
            parts.iter().for_each(|part| part.walk(visit));
        }
    }

    /// Calls `visit` on the outermost expressions of this part and of those nested in it.
    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.walk(&mut |part| match part {
            Self::Holds(expr) | Self::When(expr, _) => visit(expr),
            Self::Clock(constraint) => constraint.for_each_expr(visit),
            Self::Rate(clock, rate) => {
                clock.for_each_operand(visit);
                visit(rate);
            }
        });
    }
}

impl Edge {
    /// Calls `visit` on the outermost expressions of the guard, the channel and the update.
    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.guard.iter().for_each(|part| part.for_each_expr(visit));
        if let Action::Send(channel) | Action::Receive(channel) = &self.action {
            channel.for_each_operand(visit);
        }
        self.update.iter().for_each(|statement| statement.for_each_expr(visit));
    }
}

impl Predicate {
    /// Calls `visit` on every `Holds`, `Clock` and `Deadlock`.
    pub fn for_each_atom<'a>(&'a self, visit: &mut impl FnMut(&'a Predicate)) {
        match self {
            Self::Not(inner) => inner.for_each_atom(visit),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|p| p.for_each_atom(visit)),
            Self::Holds(_) | Self::Clock(_) | Self::Deadlock(_) => visit(self),
        }
    }

    /// Calls `visit` on the outermost expressions of every atom.
    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.for_each_atom(&mut |atom| match atom {
            Self::Holds(expr) => visit(expr),
            Self::Clock(constraint) => constraint.for_each_expr(visit),
            _ => {}
        });
    }
}

impl Term {
    /// Calls `visit` on the expression, or on those that pick the clock.
    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Integer(expr) => visit(expr),
            Self::Clock(place) => place.for_each_operand(visit),
        }
    }
}

impl Query {
    /// Calls `visit` on the outermost expressions that the query evaluates. Those of a formula are
    /// not known yet.
    pub fn for_each_expr<'q>(&'q self, visit: &mut impl FnMut(&'q Expr)) {
        match self {
            Self::Possibly(p)
            | Self::Invariantly(p)
            | Self::PotentiallyAlways(p)
            | Self::Eventually(p) => {
                p.for_each_expr(visit);
            }
            Self::LeadsTo(p, q) => [p, q].into_iter().for_each(|p| p.for_each_expr(visit)),
            Self::Buchi(predicates) => predicates.iter().for_each(|p| p.for_each_expr(visit)),
            Self::Values(_, predicate, terms) => {
                predicate.for_each_expr(visit);
                terms.iter().for_each(|term| term.for_each_expr(visit));
            }
            Self::Temporal(..) | Self::Never(..) | Self::Unsupported(_) => {}
        }
    }
}

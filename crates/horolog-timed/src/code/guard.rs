//! Guards and invariants: code that tests the data and lists the constraints on the clocks.

use horolog_model::{ClockConstraint, Conjunct, Diagnostic, Expr, Span, UnaryOp};
use horolog_zone::{Bound, Constraint};

use super::expr::{Code, Compiler};
use super::machine::{Failed, Fault, Machine};

/// A compiled clock constraint.
pub(crate) struct AtomCode {
    left: Code,
    right: Code,
    strict: bool,
    bound: Code,
}

impl AtomCode {
    #[inline]
    pub fn run(&self, m: &mut Machine<'_>) -> Result<Constraint, Failed> {
        let (left, right) = (self.left.run(m)? as u16, self.right.run(m)? as u16);
        Ok(Constraint { left, right, bound: Bound::new(self.bound.run(m)?, self.strict) })
    }

    fn fixed(&self) -> Option<Constraint> {
        let (&Code::Const(left), &Code::Const(right), &Code::Const(bound)) =
            (&self.left, &self.right, &self.bound)
        else {
            return None;
        };
        Some(Constraint {
            left: left as u16,
            right: right as u16,
            bound: Bound::new(bound, self.strict),
        })
    }
}

enum Part {
    Holds(Code),
    Clock(Box<AtomCode>),
    When(Box<(Code, GuardCode)>),
    Rate(Box<(Code, Code, Span)>),
}

/// A compiled conjunction.
#[derive(Default)]
pub(crate) struct GuardCode {
    parts: Vec<Part>,
    /// The constraints that do not depend on the state. None is trivial.
    pub fixed: Vec<Constraint>,
    /// For each part, how many of those are written before it.
    preceding: Vec<usize>,
    /// That number for the first part, if some part needs a call.
    early: usize,
}

impl GuardCode {
    /// Constraints that, if they cannot hold, save running the rest.
    #[inline]
    pub fn early(&self) -> &[Constraint] {
        &self.fixed[..self.early]
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.fixed.is_empty()
    }

    /// Whether it is plain that running it cannot be a run-time error.
    pub fn cannot_fail(&self) -> bool {
        self.parts
            .iter()
            .all(|part| matches!(part, Part::Holds(code) if !matches!(code, Code::Closure(_))))
    }

    /// Tells whether the data allow it, and if so has appended its non-trivial constraints to
    /// `atoms` and the clocks that it stops to `stopped`. If it fails, it has appended the constraints
    /// that are written before the fault.
    #[inline(always)]
    pub fn run(
        &self,
        m: &mut Machine<'_>,
        atoms: &mut Vec<Constraint>,
        stopped: &mut Vec<u16>,
    ) -> Result<bool, Failed> {
        for (index, part) in self.parts.iter().enumerate() {
            let holds = match part {
                Part::Holds(code) => code.holds(m),
                _ => part.run(m, atoms, stopped),
            };
            if !holds.inspect_err(|_| self.list_before(index, atoms))? {
                return Ok(false);
            }
        }
        self.fixed.iter().for_each(|&atom| atoms.push(atom));
        Ok(true)
    }

    #[cold]
    fn list_before(&self, part: usize, atoms: &mut Vec<Constraint>) {
        atoms.extend(self.fixed.iter().take(self.preceding[part]));
    }
}

impl Part {
    fn run(
        &self,
        m: &mut Machine<'_>,
        atoms: &mut Vec<Constraint>,
        stopped: &mut Vec<u16>,
    ) -> Result<bool, Failed> {
        match self {
            Self::Holds(code) => code.holds(m),
            Self::Clock(code) => {
                let atom = code.run(m)?;
                Ok(atom.trivially().unwrap_or_else(|| {
                    atoms.push(atom);
                    true
                }))
            }
            Self::When(when) => Ok(!when.0.holds(m)? || when.1.run(m, atoms, stopped)?),
            Self::Rate(rate) => {
                let (clock, rate, span) = &**rate;
                match (clock.run(m)?, rate.run(m)?) {
                    (clock, 0) => stopped.push(clock as u16),
                    (_, 1) => {}
                    (_, rate) => {
                        let message =
                            format!("a clock has the rate {rate}; only 0 and 1 can be checked");
                        return Err(m.fail(Fault::Unsupported(Diagnostic::new(*span, message))));
                    }
                }
                Ok(true)
            }
        }
    }
}

impl Compiler<'_> {
    pub fn atom(&self, constraint: &ClockConstraint) -> AtomCode {
        AtomCode {
            left: self.clock(constraint.left.as_ref()),
            right: self.clock(constraint.right.as_ref()),
            strict: constraint.strict,
            bound: self.expr(&constraint.bound),
        }
    }

    /// A guard's data part. The copies that `select` makes of an edge often call the same function,
    /// and share one call.
    fn test(&self, expr: &Expr) -> Code {
        let (call, wanted) = match expr {
            Expr::Unary(UnaryOp::Not, inner, _) => (&**inner, false),
            _ => (expr, true),
        };
        let Expr::Call(function, arguments, _) = call else { return self.expr(expr) };
        let constant = |argument: &Expr| match argument {
            Expr::Const(value) => Some(*value),
            Expr::Address(place) => place.fixed().map(|cell| cell.0.into()),
            _ => None,
        };
        let Some(arguments) = arguments.iter().map(constant).collect() else {
            return self.expr(expr);
        };
        let mut calls = self.calls.lock().expect("no panic while locked");
        let next = calls.len();
        let (slot, call) = (*calls.entry((*function, arguments)).or_insert(next), self.expr(call));
        Code::new(move |m| Ok((m.once(slot, &call)? == wanted).into()))
    }

    pub fn guard(&self, conjuncts: &[Conjunct]) -> GuardCode {
        let mut guard = GuardCode::default();
        for conjunct in conjuncts {
            match conjunct {
                Conjunct::Holds(Expr::Const(value)) if *value != 0 => {}
                Conjunct::Holds(Expr::And(parts)) => {
                    guard.parts.extend(parts.iter().map(|part| Part::Holds(self.test(part))));
                }
                Conjunct::Holds(expr) => guard.parts.push(Part::Holds(self.test(expr))),
                Conjunct::Clock(constraint) => {
                    let code = self.atom(constraint);
                    match code.fixed().map(|atom| (atom, atom.trivially())) {
                        Some((_, Some(true))) => {}
                        Some((atom, None)) => guard.fixed.push(atom),
                        _ => guard.parts.push(Part::Clock(Box::new(code))),
                    }
                }
                Conjunct::When(condition, parts) => {
                    guard
                        .parts
                        .push(Part::When(Box::new((self.expr(condition), self.guard(parts)))));
                }
                Conjunct::Rate(clock, rate) => {
                    let rate = (self.clock(Some(clock)), self.expr(rate), clock.span);
                    guard.parts.push(Part::Rate(Box::new(rate)));
                }
            }
            guard.preceding.resize(guard.parts.len(), guard.fixed.len());
        }
        if !guard.cannot_fail() {
            guard.early = guard.preceding[0];
        }
        guard
    }
}

//! The transitions of which one must fire before a predicate can hold.

use horolog_model::{BinaryOp, Expr, Predicate, Term, UnaryOp};

use super::bits::{Bits, insert, unite};
use crate::code::{Code, Failed, Machine};
use crate::program::Program;
use crate::reduce::stubborn::{Aim, deadlock_signs};

/// A goal, with the transitions that can make each part of it true.
pub(super) enum Goal {
    /// The expression has this truth value.
    Atom(Code, bool, Bits),
    /// It is not evaluated, and never counts as met.
    Open(Bits),
    /// No transition is enabled (`true`), or some is.
    Dead(bool),
    /// All parts hold (`true`), or some does.
    Junction(bool, Vec<Goal>),
}

/// Finds the transitions that matter to expressions.
pub(super) struct Reader<'r> {
    pub program: &'r Program<'r>,
    /// For each place, the transitions that change it, and by how much.
    pub changers: Vec<Vec<(usize, i64)>>,
    pub none: Bits,
}

impl Reader<'_> {
    /// Adds what each transition adds to `sign` times a sum of places, if the expression is one.
    fn add_effects(&self, expr: &Expr, sign: i64, effects: &mut [i64]) -> Option<()> {
        match expr {
            Expr::Const(_) => {}
            Expr::Load(place) => {
                for &(transition, change) in &self.changers[place.fixed()?.index()] {
                    effects[transition] += sign * change;
                }
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right, _) => {
                self.add_effects(left, sign, effects)?;
                self.add_effects(right, if *op == BinaryOp::Add { sign } else { -sign }, effects)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Adds the transitions that change a place of the expression.
    fn add_changers(&self, expr: &Expr, set: &mut Bits) {
        expr.walk(&mut |node| {
            if let Expr::Load(place) = node {
                let known = place.fixed().map(|cell| &self.changers[cell.index()..=cell.index()]);
                let changers = known.unwrap_or(&self.changers).iter().flatten();
                changers.for_each(|&(transition, _)| insert(set, transition));
            }
        });
    }

    /// The transitions that can give an expression this truth value.
    fn makers(&self, expr: &Expr, wanted: bool) -> Bits {
        let (mut set, mut effects) = (self.none.clone(), vec![0; self.program.edges.len()]);
        match expr {
            Expr::Binary(op, left, right, _)
                if op.is_comparison()
                    && self.add_effects(left, 1, &mut effects).is_some()
                    && self.add_effects(right, -1, &mut effects).is_some() =>
            {
                let helps = |effect: i64| match op {
                    BinaryOp::Less | BinaryOp::LessEqual => (effect < 0) == wanted,
                    BinaryOp::Greater | BinaryOp::GreaterEqual => (effect > 0) == wanted,
                    _ => true,
                };
                let all = effects.iter().enumerate().filter(|&(_, &by)| by != 0 && helps(by));
                all.for_each(|(transition, _)| insert(&mut set, transition));
            }
            _ => self.add_changers(expr, &mut set),
        }
        set
    }

    fn data(&self, expr: &Expr, wanted: bool) -> Goal {
        match expr {
            Expr::Unary(UnaryOp::Not, inner, _) => self.data(inner, !wanted),
            Expr::And(parts) | Expr::Or(parts) => Goal::Junction(
                matches!(expr, Expr::And(_)) == wanted,
                parts.iter().map(|part| self.data(part, wanted)).collect(),
            ),
            _ => Goal::Atom(self.program.compiler.expr(expr), wanted, self.makers(expr, wanted)),
        }
    }

    fn goal(&self, predicate: &Predicate, wanted: bool) -> Goal {
        match predicate {
            Predicate::Holds(expr) => self.data(expr, wanted),
            Predicate::Not(inner) => self.goal(inner, !wanted),
            Predicate::Deadlock(_) => Goal::Dead(wanted),
            Predicate::And(parts) | Predicate::Or(parts) => Goal::Junction(
                matches!(predicate, Predicate::And(_)) == wanted,
                parts.iter().map(|part| self.goal(part, wanted)).collect(),
            ),
            Predicate::Clock(_) => unreachable!("a net has no clocks"),
        }
    }

    /// A term has a new value to collect only once it has changed.
    pub fn aim(&self, aim: &Aim) -> Result<Goal, &'static str> {
        let term = match &aim.term {
            Some(Term::Integer(term)) => Some(term),
            _ => None,
        };
        let mut exprs = Vec::from_iter(term);
        aim.predicate.for_each_expr(&mut |expr| exprs.push(expr));
        let mut changers = self.none.clone();
        if exprs.iter().any(|expr| may_fail(expr)) {
            exprs.iter().for_each(|expr| self.add_changers(expr, &mut changers));
            let is_plain = deadlock_signs(&aim.predicate) == (false, false);
            return is_plain.then_some(Goal::Open(changers)).ok_or("the query may have an error");
        }
        let goal = self.goal(&aim.predicate, aim.wanted);
        let Some(term) = term else { return Ok(goal) };
        self.add_changers(term, &mut changers);
        Ok(Goal::Junction(true, vec![goal, Goal::Open(changers)]))
    }
}

/// Whether evaluating an expression may be an error. A sum that is too large is only a limit.
fn may_fail(expr: &Expr) -> bool {
    use BinaryOp::{Divide, Power, Remainder, ShiftLeft, ShiftRight};
    let mut fails = false;
    expr.walk(&mut |node| {
        fails |= match node {
            Expr::Binary(op, ..) => {
                matches!(op, Divide | Remainder | Power | ShiftLeft | ShiftRight)
            }
            Expr::Load(place) => place.fixed().is_none(),
            _ => matches!(node, Expr::Real(..) | Expr::Call(..) | Expr::Unsupported(_)),
        }
    });
    fails
}

impl Goal {
    /// Adds every transition that can change the truth of an atom in this direction.
    pub fn add_all(&self, set: &mut Bits) {
        match self {
            Self::Atom(_, _, makers) | Self::Open(makers) => unite(set, makers),
            Self::Junction(_, parts) => parts.iter().for_each(|part| part.add_all(set)),
            Self::Dead(_) => {}
        }
    }

    /// Tells whether it holds in a marking that is not dead. If not, it adds transitions to `set`
    /// of which one must fire first, or says that the set `needs_key`.
    pub fn probe(
        &self,
        m: &mut Machine<'_>,
        set: &mut Bits,
        needs_key: &mut bool,
    ) -> Result<bool, Failed> {
        match self {
            Self::Atom(code, wanted, _) if code.holds(m)? == *wanted => return Ok(true),
            Self::Atom(_, _, makers) | Self::Open(makers) => unite(set, makers),
            Self::Dead(false) => return Ok(true),
            Self::Dead(true) => *needs_key = true,
            Self::Junction(true, parts) => {
                for part in parts {
                    if !part.probe(m, set, needs_key)? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            Self::Junction(false, parts) => {
                let before = (set.clone(), *needs_key);
                for part in parts {
                    if part.probe(m, set, needs_key)? {
                        (*set, *needs_key) = before;
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}

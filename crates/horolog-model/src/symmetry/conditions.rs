//! Guards, invariants and predicates as terms.

use super::Observation;
use super::describe::Describer;
use crate::{ClockConstraint, Conjunct, Place, Predicate, Term};

impl Describer<'_> {
    pub fn conjuncts(&mut self, parts: &[Conjunct]) {
        let (mark, outer) = (self.term.mark(), std::mem::replace(&mut self.in_condition, true));
        self.junction(parts, Self::conjunct);
        self.term.form(b"all ", mark);
        self.in_condition = outer;
    }

    fn conjunct(&mut self, part: &Conjunct) {
        let mark = self.term.mark();
        match part {
            Conjunct::Holds(expr) => {
                self.refuses = true;
                self.test(expr)
            }
            Conjunct::Clock(constraint) => self.constraint(constraint),
            Conjunct::When(expr, parts) => {
                self.test(expr);
                self.conjuncts(parts);
                self.term.form(b"when", mark);
            }
            Conjunct::Rate(clock, rate) => {
                self.clock(Some(clock));
                let range = self.number(rate);
                self.fails_outside(range, (0, 1));
                self.term.form(b"rate", mark);
            }
        }
    }

    fn clock(&mut self, clock: Option<&Place>) {
        match clock {
            Some(place) => _ = self.scalar(place),
            None => self.term.word(0),
        }
    }

    fn constraint(&mut self, constraint: &ClockConstraint) {
        let mark = self.term.mark();
        self.clock(constraint.left.as_ref());
        self.clock(constraint.right.as_ref());
        let least = self.number(&constraint.bound).0;
        // Its bound alone decides it if that lies below 0, or if it compares a clock with itself.
        let sides =
            [&constraint.left, &constraint.right].map(|side| side.as_ref().map(Place::fixed));
        self.refuses |= match sides {
            [None, Some(_)] => false,
            [Some(Some(left)), Some(Some(right))] if left != right => false,
            _ => least < i64::from(constraint.strict),
        };
        self.term.form(if constraint.strict { b"x<  " } else { b"x<= " }, mark);
    }

    fn predicate(&mut self, predicate: &Predicate) {
        let mark = self.term.mark();
        let form = match predicate {
            Predicate::Holds(expr) => return self.test(expr),
            Predicate::Clock(constraint) => return self.constraint(constraint),
            Predicate::Deadlock(_) => b"dead",
            Predicate::Not(inner) => {
                self.predicate(inner);
                b"not "
            }
            Predicate::And(parts) | Predicate::Or(parts) => {
                self.junction(parts, Self::predicate);
                if matches!(predicate, Predicate::And(_)) { b"and " } else { b"or  " }
            }
        };
        self.term.form(form, mark);
    }

    pub fn observation(&mut self, observation: Observation<'_>) {
        self.in_condition = true;
        match observation {
            Observation::Truth(predicate) => self.predicate(predicate),
            Observation::Value(Term::Integer(expr)) => _ = self.number(expr),
            Observation::Value(Term::Clock(place)) => self.clock(Some(place)),
        }
        self.in_condition = false;
    }
}

//! Unfolds a term into what it asks of the present letter and what it leaves for the next.
//!
//! On a word where a term holds, some move has a true label, leaves only true terms, and postpones
//! no goal that is met right now. Every operation here keeps such a move.

use std::rc::Rc;

use hashbrown::HashMap;

use super::derivative::RegexId;
use super::term::{Side, Term, TermId, Terms};
use crate::bdd::Bdd;
use crate::error::Result;

/// The promise of all [`Term::Owed`] together. Any other is named by the term that makes it.
pub(super) const BREAKPOINT: TermId = TermId::FALSE;

/// One way to satisfy a term. Both lists are in rising order.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub label: Bdd,
    /// What has to hold from the next letter on.
    pub next: Vec<TermId>,
    /// The goals that were put off, which must not happen for ever.
    pub promises: Vec<TermId>,
}

pub(super) type Moves = Rc<[Move]>;

pub(super) struct Expander<'t, 'a> {
    pub terms: &'t mut Terms<'a>,
    known: HashMap<TermId, Moves>,
}

impl<'t, 'a> Expander<'t, 'a> {
    pub fn new(terms: &'t mut Terms<'a>) -> Self {
        Self { terms, known: HashMap::with_capacity(28) }
    }

    /// The moves of the junction of `operands`.
    pub fn junction(&mut self, side: Side, operands: &[TermId]) -> Result<Moves> {
        let Some((&first, rest)) = operands.split_first() else {
            return self.expand(side.bottom());
        };
        let mut moves = self.expand(first)?;
        if side == Side::Any {
            let mut all = moves.to_vec();
            for &operand in rest {
                all.extend_from_slice(&self.expand(operand)?);
            }
            return self.tidy(all);
        }
        for &operand in rest {
            let more = self.expand(operand)?;
            moves = self.combine(side, &moves, &more)?;
        }
        Ok(moves)
    }

    fn expand(&mut self, id: TermId) -> Result<Moves> {
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let moves = match self.terms.get(id) {
            Term::Letters(Bdd::FALSE) => Moves::default(),
            Term::Letters(label) => Moves::from([self.step(label, TermId::TRUE, None)]),
            Term::Junction(side, operands) => self.junction(side, &operands)?,
            Term::Next(steps, f) => {
                let rest = if steps == 1 { f } else { self.terms.intern(Term::Next(steps - 1, f)) };
                Moves::from([self.step(Bdd::TRUE, rest, None)])
            }
            Term::Within(side, steps, f) => {
                let (now, rest) = (self.expand(f)?, self.terms.within(side, steps - 1, f));
                self.combine(side, &now, &[self.step(Bdd::TRUE, rest, None)])?
            }
            // g | (f & X self). Of the four, U and M must not wait for ever.
            ref term @ (Term::Until(side, f, g) | Term::Unless(side, f, g)) => {
                let strong = matches!(term, Term::Until(..)) == (side == Side::Any);
                let (meanwhile, goal) = (self.expand(f)?, self.expand(g)?);
                let again = [self.step(Bdd::TRUE, id, strong.then_some(id))];
                let waiting = self.combine(side.dual(), &meanwhile, &again)?;
                self.combine(side, &goal, &waiting)?
            }
            Term::Suffix(..) | Term::Closure(..) => self.regular(id, false)?,
            Term::Owed(f) => self.regular(f, true)?,
            Term::Fairness(goals, index) => {
                let following = (index + 1) % goals.len();
                let [round, onward] =
                    [0, following].map(|at| self.terms.intern(Term::Fairness(goals.clone(), at)));
                let advance = [self.step(Bdd::TRUE, onward, (following > 0).then_some(round))];
                let goal = self.expand(goals[index])?;
                let met = self.combine(Side::All, &goal, &advance)?;
                // Where the goal is met with nothing left to do, there is no point in waiting.
                let done = goal.iter().filter(|way| way.next.is_empty());
                let unmet =
                    done.fold(Bdd::TRUE, |left, way| self.terms.bdds.minus(left, way.label));
                self.combine(Side::Any, &met, &[self.step(unmet, id, Some(round))])?
            }
        };
        self.known.insert(id, moves.clone());
        Ok(moves)
    }

    /// The moves of a suffix implication or a closure, which pass on that it is `owed`.
    fn regular(&mut self, id: TermId, owed: bool) -> Result<Moves> {
        let (side, regex, consequence) = match self.terms.get(id) {
            Term::Suffix(side, regex, f) => (side, regex, Some(f)),
            Term::Closure(side, regex) => (side, regex, None),
            _ => unreachable!("only these terms have a regular expression"),
        };
        let Terms { regexes, bdds, .. } = &mut *self.terms;
        let mut derivatives = regexes.live_derivatives(regex, bdds);
        let mut moves = Vec::new();
        if side == Side::All {
            derivatives = regexes.determinise(&derivatives, bdds);
            let hopeless = derivatives.iter().fold(Bdd::TRUE, |left, d| bdds.minus(left, d.0));
            moves.push(self.step(hopeless, TermId::TRUE, None));
        }
        for (label, rest) in derivatives {
            let on_match = match self.terms.regexes.is_nullable(rest) {
                true => consequence.unwrap_or(side.top()),
                false => side.bottom(),
            };
            let now = self.expand(on_match)?;
            let later = self.remainder(side, rest, consequence, owed);
            let ways = self.combine(side, &now, later.as_slice())?;
            let read = [self.step(label, TermId::TRUE, None)];
            moves.extend_from_slice(&self.combine(Side::All, &read, &ways)?);
        }
        self.tidy(moves)
    }

    /// The move that leaves longer matches of `rest` to the next letter.
    fn remainder(
        &mut self,
        side: Side,
        rest: RegexId,
        consequence: Option<TermId>,
        owed: bool,
    ) -> Option<Move> {
        let Terms { regexes, bdds, .. } = &mut *self.terms;
        if regexes.live_derivatives(rest, bdds).is_empty() {
            return (side == Side::All).then(|| self.step(Bdd::TRUE, TermId::TRUE, None));
        }
        let owed = owed && regexes.is_unbounded(rest);
        let term = consequence.map_or(Term::Closure(side, rest), |f| Term::Suffix(side, rest, f));
        let term = self.terms.intern(term);
        let term = if owed { self.terms.intern(Term::Owed(term)) } else { term };
        Some(self.step(Bdd::TRUE, term, owed.then_some(BREAKPOINT)))
    }

    fn step(&self, label: Bdd, next: TermId, promise: Option<TermId>) -> Move {
        let next = if next == TermId::TRUE { vec![] } else { self.terms.operands(Side::All, next) };
        Move { label, next, promises: promise.into_iter().collect() }
    }

    /// The moves of a disjunction, or of a conjunction.
    fn combine(&mut self, side: Side, left: &[Move], right: &[Move]) -> Result<Moves> {
        if side == Side::Any {
            return self.tidy([left, right].concat());
        }
        let mut moves = Vec::new();
        for a in left {
            for b in right {
                self.terms.bdds.watch.check()?;
                let label = self.terms.bdds.and(a.label, b.label);
                if label != Bdd::FALSE {
                    let (next, promises) =
                        (union(&a.next, &b.next), union(&a.promises, &b.promises));
                    moves.push(Move { label, next, promises });
                }
            }
        }
        self.tidy(moves)
    }

    fn tidy(&mut self, mut moves: Vec<Move>) -> Result<Moves> {
        self.terms.drop_dominated(&mut moves)?;
        Ok(moves.into())
    }
}

fn union(a: &[TermId], b: &[TermId]) -> Vec<TermId> {
    let mut both = [a, b].concat();
    both.sort_unstable();
    both.dedup();
    both
}

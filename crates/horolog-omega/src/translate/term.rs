//! Formulas in negation normal form, each stored once.

use std::rc::Rc;

use hashbrown::HashMap;

use super::derivative::{RegexId, Regexes};
use crate::bdd::{Bdd, Bdds};
use crate::resources::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TermId(pub u32);

impl TermId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

/// One of two dual operators. Each rule is written for `Any`, and holds for `All` with true and
/// false, eventual and universal, and the sides of implications exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Any,
    All,
}

impl Side {
    pub fn dual(self) -> Self {
        if self == Self::Any { Self::All } else { Self::Any }
    }

    /// True, as this side sees it.
    pub fn top(self) -> TermId {
        if self == Self::Any { TermId::TRUE } else { TermId::FALSE }
    }

    pub fn bottom(self) -> TermId {
        self.dual().top()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Letters(Bdd),
    /// `|` or `&` of two or more terms, in rising order.
    Junction(Side, Rc<[TermId]>),
    /// `X[n]`, with `n` positive.
    Next(u32, TermId),
    /// `F[0:n]` or `G[0:n]`.
    Within(Side, u32, TermId),
    /// `U` or `R`, and with the top on the left, `F` or `G`.
    Until(Side, TermId, TermId),
    /// `W` or `M`.
    Unless(Side, TermId, TermId),
    /// `{r} <>-> f` or `{r} []-> f`.
    Suffix(Side, RegexId, TermId),
    /// `{r}` or `!{r}`.
    Closure(Side, RegexId),
    /// A `<>->` or `!{r}` that has to come to an end before the next breakpoint.
    Owed(TermId),
    /// `G F f` for each `f` of a list, awaited in turn, from the one at this index on.
    Fairness(Rc<[TermId]>, usize),
}

#[derive(Clone, Copy)]
struct Traits {
    /// Whether `F f`, and whether `G f`, is known to be equivalent to `f`.
    invariant: [bool; 2],
    /// Whether a finite prefix shows it whenever the term holds, and whenever it fails.
    witnessed: [bool; 2],
    /// Whether the term is known to be equivalent to a Boolean combination of such.
    obligation: bool,
    /// Larger than that of every operand, and no smaller than that of any term it unfolds into.
    height: u64,
}

pub(super) struct Terms<'a> {
    pub bdds: Bdds<'a>,
    pub regexes: Regexes,
    pub implications: HashMap<(TermId, TermId), bool>,
    terms: Vec<(Term, Traits)>,
    ids: HashMap<Term, TermId>,
}

impl<'a> Terms<'a> {
    pub fn new(stop: Stop<'a>) -> Self {
        let mut terms = Self {
            bdds: Bdds::new(stop),
            regexes: Regexes::new(),
            implications: HashMap::with_capacity(56),
            terms: Vec::with_capacity(28),
            ids: HashMap::with_capacity(28),
        };
        terms.intern(Term::Letters(Bdd::FALSE));
        terms.intern(Term::Letters(Bdd::TRUE));
        terms
    }

    pub fn get(&self, id: TermId) -> Term {
        self.terms[id.0 as usize].0.clone()
    }

    pub fn height(&self, id: TermId) -> u64 {
        self.terms[id.0 as usize].1.height
    }

    /// Whether `F` changes nothing about the term, or for the other side, `G`.
    pub fn is_eventual(&self, side: Side, id: TermId) -> bool {
        self.terms[id.0 as usize].1.invariant[side as usize]
    }

    pub fn is_obligation(&self, id: TermId) -> bool {
        self.terms[id.0 as usize].1.obligation
    }

    /// Whether the term is a guarantee, or for the other side, a safety property.
    fn is_guarantee(&self, side: Side, id: TermId) -> bool {
        self.terms[id.0 as usize].1.witnessed[side as usize]
    }

    /// Whether no finite prefix has a bearing on the term, as with `G F f`.
    pub fn ignores_prefixes(&self, id: TermId) -> bool {
        self.is_eventual(Side::Any, id) && self.is_eventual(Side::All, id)
    }

    /// The operands of `id` if it is a junction of this side, else `id` alone.
    pub fn operands(&self, side: Side, id: TermId) -> Vec<TermId> {
        match self.get(id) {
            Term::Junction(own, operands) if own == side => operands.to_vec(),
            _ => vec![id],
        }
    }

    /// The `f` of `F f`, or for the other side, of `G f`.
    pub fn under_eventually(&self, side: Side, id: TermId) -> Option<TermId> {
        match self.get(id) {
            Term::Until(own, left, operand) if own == side && left == side.top() => Some(operand),
            _ => None,
        }
    }

    /// Stores a term as it is.
    pub fn intern(&mut self, term: Term) -> TermId {
        if let Some(&id) = self.ids.get(&term) {
            return id;
        }
        let id = TermId(self.terms.len() as u32);
        let invariant = [Side::Any, Side::All].map(|side| self.derive_eventual(side, &term));
        let above = |operands: &[TermId]| operands.iter().map(|&f| self.height(f) + 1).max();
        let height = match term {
            Term::Letters(_) => None,
            Term::Closure(..) => Some(1),
            Term::Junction(_, ref operands) | Term::Fairness(ref operands, _) => above(operands),
            Term::Next(n, f) | Term::Within(_, n, f) => above(&[f]).map(|h| h + u64::from(n)),
            Term::Until(_, f, g) | Term::Unless(_, f, g) => above(&[f, g]),
            Term::Suffix(_, _, f) => above(&[f]),
            Term::Owed(f) => Some(self.height(f)),
        };
        let witnessed = [Side::Any, Side::All].map(|side| self.derive_guarantee(side, &term));
        let obligation = witnessed.contains(&true) || self.derive_obligation(&term);
        let traits = Traits { invariant, witnessed, obligation, height: height.unwrap_or(0) };
        self.terms.push((term.clone(), traits));
        self.ids.insert(term, id);
        id
    }

    fn derive_guarantee(&self, side: Side, term: &Term) -> bool {
        let guarantee = |id| self.is_guarantee(side, id);
        match *term {
            Term::Letters(_) => true,
            Term::Junction(_, ref operands) => operands.iter().copied().all(guarantee),
            Term::Next(_, f) | Term::Within(_, _, f) => guarantee(f),
            Term::Until(own, f, g) => own == side && guarantee(f) && guarantee(g),
            Term::Unless(own, f, g) => own != side && guarantee(f) && guarantee(g),
            Term::Suffix(own, _, f) => own == side && guarantee(f),
            Term::Closure(own, _) => own != side,
            Term::Owed(_) | Term::Fairness(..) => false,
        }
    }

    /// The syntactic class of Chang, Manna and Pnueli.
    fn derive_obligation(&self, term: &Term) -> bool {
        match *term {
            Term::Junction(_, ref operands) => operands.iter().all(|&f| self.is_obligation(f)),
            Term::Next(_, f) | Term::Within(_, _, f) => self.is_obligation(f),
            Term::Until(side, f, g) => self.is_obligation(f) && self.is_guarantee(side, g),
            Term::Unless(side, f, g) => self.is_guarantee(side.dual(), f) && self.is_obligation(g),
            _ => false,
        }
    }

    /// The pure eventualities and universalities of Etessami and Holzmann.
    fn derive_eventual(&self, side: Side, term: &Term) -> bool {
        let eventual = |id| self.is_eventual(side, id);
        match *term {
            Term::Letters(set) => set.is_constant(),
            Term::Junction(_, ref operands) => operands.iter().copied().all(eventual),
            Term::Next(_, f) | Term::Within(_, _, f) => eventual(f),
            Term::Until(own, f, g) if own == side => f == side.top() || eventual(g),
            Term::Until(_, f, g) | Term::Unless(_, f, g) => eventual(f) && eventual(g),
            Term::Suffix(..) | Term::Closure(..) | Term::Owed(_) | Term::Fairness(..) => false,
        }
    }
}

//! Explores the sets of terms that a formula unfolds into: the states of its automaton.

use hashbrown::HashMap;

use super::expansion::{BREAKPOINT, Expander, Move};
use super::term::{Side, Term, TermId, Terms};
use crate::degeneralise::{WideArc, fit_colours};
use crate::error::Result;
use crate::graph::{Graph, Numbering};

pub(super) fn build(terms: &mut Terms, root: TermId) -> Result<Graph> {
    let mut states = Numbering::new();
    states.number(terms.state(&[root], false));
    let mut expander = Expander::new(terms);
    let mut targets: [HashMap<Vec<TermId>, usize>; 2] = Default::default();
    let mut arcs = Vec::new();
    while let Some(state) = states.values.get(arcs.len()) {
        let moves = expander.junction(Side::All, state)?;
        let arc = |Move { label, next, promises }: &Move| {
            expander.terms.bdds.watch.check()?;
            let settled = !promises.contains(&BREAKPOINT);
            let target = *targets[usize::from(settled)]
                .entry_ref(next.as_slice())
                .or_insert_with(|| states.number(expander.terms.state(next, settled)));
            let missed = promises.iter().map(|promise| promise.0).collect();
            Ok(WideArc { label: *label, target, missed })
        };
        arcs.push(moves.iter().map(arc).collect::<Result<_>>()?);
    }
    fit_colours(&[0], &arcs, &terms.bdds.watch)
}

impl Terms<'_> {
    /// The state for the conjunction of `next`, without the terms that others take care of.
    ///
    /// Matches of one regular expression can overlap for ever while each of them ends, so they
    /// cannot share a promise as copies of an until do. Instead, as in Miyano and Hayashi's
    /// construction, all that are under way become owed whenever the last debts are `settled`.
    fn state(&mut self, next: &[TermId], settled: bool) -> Vec<TermId> {
        let mut state = self.flatten(Side::All, next);
        for f in state.iter_mut().filter(|_| settled) {
            if let Term::Suffix(Side::Any, r, _) | Term::Closure(Side::All, r) = self.get(*f)
                && self.regexes.is_unbounded(r)
            {
                *f = self.intern(Term::Owed(*f));
            }
        }
        // A term may rely only on a lower one, or two could rely on each other's promises.
        let all = state.clone();
        state.retain(|&g| {
            !self.bdds.watch.fired()
                && !all.iter().any(|&f| self.height(f) < self.height(g) && self.implies(f, g))
        });
        let all = state.clone();
        state
            .retain(|&g| !self.bdds.watch.fired() && !all.iter().any(|&f| self.unfolds_into(f, g)));
        state.sort_unstable();
        state
    }

    /// Whether every move of `f` includes one of a different term `g`.
    fn unfolds_into(&self, f: TermId, g: TermId) -> bool {
        let includes = |part| part == g || self.unfolds_into(part, g);
        match (self.get(f), self.get(g)) {
            _ if self.height(f) < self.height(g) => false,
            (Term::Owed(debt), _) => debt == g,
            (Term::Within(Side::All, m, a), Term::Within(Side::All, n, b)) if a == b => m > n,
            (Term::Junction(Side::All, parts), _) => parts.iter().copied().any(includes),
            (Term::Until(Side::All, _, part), _)
            | (Term::Unless(Side::All, _, part), _)
            | (Term::Within(Side::All, _, part), _) => includes(part),
            _ => false,
        }
    }
}

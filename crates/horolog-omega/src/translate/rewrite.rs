//! Builds terms, and on the way rewrites them to equivalent ones with smaller automata.
//!
//! The comments give each rule for [`Side::Any`]. In them, `q` is a term that ignores prefixes.

use super::term::{Side, Term, TermId, Terms};
use crate::bdd::Bdd;

/// The rules that look at all pairs of operands leave longer lists alone.
const MAX_PAIRED: usize = 64;

impl Terms<'_> {
    /// Flattens junctions of this side and joins the Boolean operands. The result is in rising
    /// order, has no bottom, and has the top only alone.
    pub fn flatten(&mut self, side: Side, operands: &[TermId]) -> Vec<TermId> {
        let (mut flat, mut sets) = (Vec::with_capacity(operands.len()), Vec::new());
        let mut add = |id| match self.get(id) {
            Term::Letters(set) => sets.push(set),
            _ => flat.push(id),
        };
        for &operand in operands {
            match self.get(operand) {
                Term::Junction(own, inner) if own == side => inner.iter().for_each(|&f| add(f)),
                _ => add(operand),
            }
        }
        if !sets.is_empty() {
            let set = self.bdds.join(sets, side == Side::All);
            match self.intern(Term::Letters(set)) {
                top if top == side.top() => return vec![top],
                bottom if bottom == side.bottom() => {}
                letters => flat.push(letters),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        flat
    }

    /// The junction of `operands`, with no rewriting.
    pub fn plain_junction(&mut self, side: Side, mut operands: Vec<TermId>) -> TermId {
        operands.sort_unstable();
        match operands[..] {
            [] => side.bottom(),
            [only] => only,
            _ => self.intern(Term::Junction(side, operands.into())),
        }
    }

    pub fn junction(&mut self, side: Side, operands: &[TermId]) -> TermId {
        let mut pending = self.flatten(side, operands);
        if pending.len() > MAX_PAIRED {
            return self.plain_junction(side, pending);
        }
        let mut kept: Vec<TermId> = Vec::with_capacity(pending.len());
        while let Some(f) = pending.pop() {
            if kept.iter().any(|&g| self.below(side, f, g)) {
                continue;
            }
            kept.retain(|&g| !self.below(side, g, f));
            let mut pairs = kept.iter().enumerate();
            match pairs.find_map(|(index, &g)| Some((index, self.factor(side, f, g)?))) {
                Some((index, joined)) => {
                    kept.swap_remove(index);
                    // The parts of a junction that comes back are not factored again.
                    match self.get(joined) {
                        Term::Junction(..) => kept.push(joined),
                        _ => pending.push(joined),
                    }
                }
                None => kept.push(f),
            }
        }
        let kept = self.flatten(side, &kept);
        self.plain_junction(side, kept)
    }

    /// `f | g` as a single temporal operator.
    fn factor(&mut self, side: Side, f: TermId, g: TermId) -> Option<TermId> {
        use Term::{Next, Unless, Until};
        let (left, right) = (self.get(f), self.get(g));
        let weak = matches!(left, Unless(..)) || matches!(right, Unless(..));
        if self.ignores_prefixes(f) || self.ignores_prefixes(g) {
            // G F a | G F b = G F (a | b)
            let goal = |f| self.under_eventually(side, self.under_eventually(side.dual(), f)?);
            let either = self.junction(side, &[goal(f)?, goal(g)?]);
            let sometime = self.eventually(side, either);
            return Some(self.eventually(side.dual(), sometime));
        }
        match (left, right) {
            // X a | X b = X (a | b)
            (Next(m, a), Next(n, b)) => {
                let steps = m.min(n);
                let rest = [self.next(m - steps, a), self.next(n - steps, b)];
                let either = self.junction(side, &rest);
                Some(self.next(steps, either))
            }
            // a U b | a U c = a U (b | c), which is weak if one of them is
            (Until(s, a, b) | Unless(s, a, b), Until(t, c, d) | Unless(t, c, d))
                if s == side && t == side && a == c =>
            {
                let either = self.junction(side, &[b, d]);
                Some(if weak { self.unless(side, a, either) } else { self.until(side, a, either) })
            }
            // a R c | b R c = (a | b) R c
            (Until(s, a, b), Until(t, c, d)) if s != side && t != side && b == d => {
                let either = self.junction(side, &[a, c]);
                Some(self.until(s, either, b))
            }
            _ => None,
        }
    }

    pub fn next(&mut self, steps: u32, f: TermId) -> TermId {
        if steps == 0 || self.ignores_prefixes(f) {
            return f;
        } else if let Some(result) = self.around_prefix_free(f, |terms, f| terms.next(steps, f)) {
            return result;
        }
        match self.get(f) {
            Term::Next(more, g) if more < u32::MAX - steps => {
                self.intern(Term::Next(steps + more, g))
            }
            _ => self.intern(Term::Next(steps, f)),
        }
    }

    pub fn within(&mut self, side: Side, steps: u32, f: TermId) -> TermId {
        if steps == 0 || self.is_eventual(side, f) {
            return f;
        }
        self.intern(Term::Within(side, steps, f))
    }

    /// `operator(f & q) = operator(f) & q`, and likewise with `|`.
    fn around_prefix_free(
        &mut self,
        f: TermId,
        operator: impl FnOnce(&mut Self, TermId) -> TermId,
    ) -> Option<TermId> {
        let Term::Junction(side, operands) = self.get(f) else { return None };
        if !operands.iter().any(|&g| self.ignores_prefixes(g)) {
            return None;
        }
        let (mut free, rest): (Vec<_>, _) =
            operands.iter().partition(|&&g| self.ignores_prefixes(g));
        let rest = self.plain_junction(side, rest);
        free.push(operator(self, rest));
        Some(self.junction(side, &free))
    }

    pub fn until(&mut self, side: Side, f: TermId, g: TermId) -> TermId {
        if self.is_eventual(side, g) || self.below(side, f, g) {
            return g;
        } else if self.cover_all(side, f, g) {
            return self.eventually(side, g);
        } else if let Some(result) = self.around_prefix_free(g, |terms, g| terms.until(side, f, g))
        {
            return result;
        }
        match (self.get(f), self.get(g)) {
            // a U (b U c) = b U c if a implies b
            (_, Term::Until(own, b, _) | Term::Unless(own, b, _))
                if own == side && self.below(side, f, b) =>
            {
                g
            }
            // X a U X b = X (a U b)
            (Term::Next(m, a), Term::Next(n, b)) => {
                let steps = m.min(n);
                let (a, b) = (self.next(m - steps, a), self.next(n - steps, b));
                let inner = self.until(side, a, b);
                self.next(steps, inner)
            }
            _ => self.intern(Term::Until(side, f, g)),
        }
    }

    pub fn unless(&mut self, side: Side, f: TermId, g: TermId) -> TermId {
        if self.below(side, f, g) {
            g
        } else if self.cover_all(side, f, g) {
            side.top()
        } else if g == side.bottom() {
            self.eventually(side.dual(), f)
        } else if self.is_eventual(side.dual(), f) {
            // G a W b = G a | b
            self.junction(side, &[f, g])
        } else if self.is_eventual(side, g) {
            // a W F b = G a | F b
            let always = self.eventually(side.dual(), f);
            self.junction(side, &[always, g])
        } else {
            self.intern(Term::Unless(side, f, g))
        }
    }

    /// Whether `f | g` is plainly true.
    fn cover_all(&mut self, side: Side, f: TermId, g: TermId) -> bool {
        match (self.get(f), self.get(g)) {
            (Term::Letters(a), Term::Letters(b)) => {
                self.bdds.join(vec![a, b], side == Side::All) == Bdd::constant(side == Side::Any)
            }
            _ => f == side.top(),
        }
    }

    /// `F f`, or for the other side, `G f`.
    pub fn eventually(&mut self, side: Side, f: TermId) -> TermId {
        if self.is_eventual(side, f) {
            return f;
        } else if let Some(result) =
            self.around_prefix_free(f, |terms, f| terms.eventually(side, f))
        {
            return result;
        } else if let Some(g) = self.under_eventually(side.dual(), f)
            && let Some(result) = self.persistently(side, g)
        {
            return result;
        }
        match self.get(f) {
            Term::Next(steps, g) => {
                let inner = self.eventually(side, g);
                return self.next(steps, inner);
            }
            // F (a U b) = F b
            Term::Until(own, _, g) | Term::Within(own, _, g) if own == side => {
                return self.eventually(side, g);
            }
            // F (a M b) = F (a & b)
            Term::Unless(own, a, b) if own != side => {
                let both = self.junction(own, &[a, b]);
                return self.eventually(side, both);
            }
            // F (a | b U c) = F (a | c), and F (a | G b) = F a | F G b
            Term::Junction(own, cases) if own == side => {
                let goal = |case: TermId| match self.get(case) {
                    Term::Until(own, _, g) if own == side => g,
                    _ => case,
                };
                let goals: Vec<TermId> = cases.iter().copied().map(goal).collect();
                if *goals != *cases {
                    let either = self.junction(side, &goals);
                    return self.eventually(side, either);
                }
                let (mut free, rest): (Vec<_>, Vec<_>) =
                    goals.into_iter().partition(|&g| self.is_eventual(side.dual(), g));
                if !free.is_empty() {
                    let rest = self.plain_junction(side, rest);
                    free.push(rest);
                    free.iter_mut().for_each(|g| *g = self.eventually(side, *g));
                    return self.junction(side, &free);
                }
            }
            _ => {}
        }
        self.intern(Term::Until(side, side.top(), f))
    }

    /// `F G f`, if it can be had with less under these operators. In the long run, an eventual or
    /// universal operand of `f` keeps one value, and an `X` on a conjunct makes no difference.
    fn persistently(&mut self, side: Side, f: TermId) -> Option<TermId> {
        let Term::Junction(own, operands) = self.get(f) else { return None };
        let settles = |g| self.is_eventual(Side::Any, g) || self.is_eventual(Side::All, g);
        let (mut parts, rest): (Vec<_>, Vec<_>) = operands.iter().partition(|&&g| settles(g));
        let unshifted = |&g: &TermId| match self.get(g) {
            Term::Next(_, h) if own != side => h,
            _ => g,
        };
        let plain: Vec<TermId> = rest.iter().map(unshifted).collect();
        if parts.is_empty() && plain == rest {
            return None;
        }
        parts.push(self.junction(own, &plain));
        for part in &mut parts {
            let always = self.eventually(side.dual(), *part);
            *part = self.eventually(side, always);
        }
        Some(self.junction(own, &parts))
    }
}

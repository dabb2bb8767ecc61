//! Proves implications between terms from their shapes, after Somenzi and Bloem.

use super::term::{Side, Term, TermId, Terms};

impl Terms<'_> {
    /// `true` only if `g` holds wherever `f` does.
    pub fn implies(&mut self, f: TermId, g: TermId) -> bool {
        if f == g || f == TermId::FALSE || g == TermId::TRUE {
            return true;
        } else if let (Term::Letters(a), Term::Letters(b)) = (self.get(f), self.get(g)) {
            return self.bdds.implies(a, b);
        } else if let Some(&known) = self.implications.get(&(f, g)) {
            return known;
        } else if self.bdds.watch.fired() {
            return false;
        }
        let proved = self.by_rule(Side::Any, f, g) || self.by_rule(Side::All, g, f);
        self.implications.insert((f, g), proved);
        proved
    }

    /// Implication as `side` sees it.
    pub fn below(&mut self, side: Side, f: TermId, g: TermId) -> bool {
        if side == Side::Any { self.implies(f, g) } else { self.implies(g, f) }
    }

    fn by_rule(&mut self, side: Side, f: TermId, g: TermId) -> bool {
        use Term::{Junction, Next, Unless, Until, Within};
        let eventual = self.is_eventual(side, g);
        let (left, right) = (self.get(f), self.get(g));
        let mut below = |f, g| self.below(side, f, g);
        let by_left = match left {
            Junction(own, ref cases) if own == side => return cases.iter().all(|&a| below(a, g)),
            Until(own, a, b) if own == side => below(b, g) && (eventual || below(a, g)),
            Unless(own, a, b) if own == side => below(b, g) && below(a, g),
            Unless(_, a, _) | Next(_, a) | Within(_, _, a) => eventual && below(a, g),
            _ => false,
        };
        by_left
            || match right {
                Junction(own, ref cases) if own == side => cases.iter().any(|&c| below(f, c)),
                Until(own, _, d) | Unless(own, _, d) | Within(own, _, d) if own == side => {
                    below(f, d)
                }
                _ => false,
            }
            || match (left, right) {
                (Next(m, a), Next(n, b)) => m == n && below(a, b),
                (Within(s, m, a), Within(t, n, b)) => {
                    s == side && t == side && m <= n && below(a, b)
                }
                (Until(s, a, b), Until(t, c, _) | Unless(t, c, _))
                | (Unless(s, a, b), Unless(t, c, _))
                    if s == side && t == side =>
                {
                    below(a, c) && below(b, g)
                }
                // G a implies c W d if a implies c.
                (Until(_, a, b), Unless(t, c, _)) => t == side && a == side.bottom() && below(b, c),
                _ => false,
            }
    }
}

//! Regroups a rewritten term so that its parts share states, or do not multiply their edges.

use hashbrown::HashMap;

use super::term::{Side, Term, TermId, Terms};

/// With `n` conjuncts `G F f`, a state has `2^n` edges. Past this number they are awaited in turn.
const MAX_PARALLEL_FAIRNESS: usize = 8;

type Done = HashMap<(TermId, bool), TermId>;

impl Terms<'_> {
    /// This comes last, since rewriting would undo it.
    pub fn regroup(&mut self, root: TermId) -> TermId {
        self.regroup_within(root, true, &mut Done::new())
    }

    /// A term is `outermost` if no temporal operator is around it.
    fn regroup_within(&mut self, id: TermId, outermost: bool, done: &mut Done) -> TermId {
        let term = self.get(id);
        if matches!(term, Term::Letters(_)) {
            return id;
        } else if let Some(&known) = done.get(&(id, outermost)) {
            return known;
        }
        let mut inner = |f| self.regroup_within(f, false, done);
        let result = match term {
            Term::Junction(side, operands) => {
                let mut operands = operands.to_vec();
                operands.iter_mut().for_each(|f| *f = self.regroup_within(*f, outermost, done));
                match side {
                    Side::Any => self.wait_together(&mut operands),
                    Side::All if outermost => self.take_turns(&mut operands),
                    Side::All => {}
                }
                let operands = self.flatten(side, &operands);
                let junction = self.plain_junction(side, operands);
                self.get(junction)
            }
            Term::Next(steps, f) => Term::Next(steps, inner(f)),
            Term::Within(side, steps, f) => Term::Within(side, steps, inner(f)),
            Term::Until(side, f, g) => Term::Until(side, inner(f), inner(g)),
            Term::Unless(side, f, g) => Term::Unless(side, inner(f), inner(g)),
            Term::Suffix(side, regex, f) => Term::Suffix(side, regex, inner(f)),
            other => other,
        };
        let result = self.intern(result);
        done.insert((id, outermost), result);
        result
    }

    /// `F a | F G b | G F c` becomes `F (a | G b | G F c)`, which waits in a single state.
    fn wait_together(&mut self, cases: &mut Vec<TermId>) {
        let eventual = |&f: &TermId| self.is_eventual(Side::Any, f);
        let goal = |f| self.under_eventually(Side::Any, f);
        let waiting: Vec<TermId> = cases.iter().copied().filter(eventual).collect();
        if waiting.len() > 1 && waiting.iter().any(|&f| goal(f).is_some()) {
            cases.retain(|f| !eventual(f));
            let goals: Vec<TermId> = waiting.into_iter().map(|f| goal(f).unwrap_or(f)).collect();
            let goals = self.flatten(Side::Any, &goals);
            let either = self.plain_junction(Side::Any, goals);
            cases.push(self.intern(Term::Until(Side::Any, TermId::TRUE, either)));
        }
    }

    /// Only for outermost conjunctions, so that no state has two copies of one round.
    fn take_turns(&mut self, parts: &mut Vec<TermId>) {
        let goal = |f| self.under_eventually(Side::Any, self.under_eventually(Side::All, f)?);
        let goals: Vec<TermId> = parts.iter().copied().filter_map(goal).collect();
        if goals.len() > MAX_PARALLEL_FAIRNESS {
            parts.retain(|&f| goal(f).is_none());
            parts.push(self.intern(Term::Fairness(goals.into(), 0)));
        }
    }
}

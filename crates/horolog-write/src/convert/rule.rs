//! What an edge or an invariant says, in terms of the values before it.

use std::collections::BTreeMap;

use foldhash::HashMap;
use horolog_model::{BinaryOp, CellId, Span};

use super::term::{Node, Term, Terms};

/// The address that stands for a missing clock or channel.
pub(super) const NOWHERE: Term = Term::MINUS_ONE;

/// Where `when` holds, `left - right` is below `bound`. The clocks are addresses.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Test {
    pub when: Term,
    pub left: Term,
    pub right: Term,
    pub strict: bool,
    pub bound: Term,
    pub span: Span,
}

impl Test {
    /// The condition that it holds where both clocks are equal.
    pub fn at_zero(self, terms: &mut Terms) -> Term {
        terms.with(
            if self.strict { BinaryOp::Greater } else { BinaryOp::GreaterEqual },
            self.bound,
            0,
        )
    }

    /// The test that holds where this one, which always applies, does not.
    pub fn opposite(self, terms: &mut Terms) -> Self {
        let bound = terms.negate(self.bound);
        Self { left: self.right, right: self.left, strict: !self.strict, bound, ..self }
    }
}

/// Where `when` holds, `clock` becomes `source + value`. In an invariant, `value` is its rate.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setting {
    pub when: Term,
    pub clock: Term,
    pub source: Term,
    pub value: Term,
    pub span: Span,
}

#[derive(Clone)]
pub(super) struct Rule {
    pub guard: Term,
    pub tests: Vec<Test>,
    /// The address of the channel.
    pub channel: Term,
    /// They run in order.
    pub settings: Vec<Setting>,
    /// They happen all at once.
    pub writes: BTreeMap<CellId, Term>,
    pub span: Span,
}

impl Rule {
    /// A rule that always applies, and does nothing.
    pub fn blank(span: Span) -> Self {
        let (tests, settings, writes) = Default::default();
        Self { guard: Term::TRUE, tests, channel: NOWHERE, settings, writes, span }
    }

    pub fn is_unguarded(&self) -> bool {
        self.guard == Term::TRUE && self.tests.is_empty()
    }

    /// The same rule, where `condition` holds too.
    pub fn provided(mut self, terms: &mut Terms, condition: Term) -> Self {
        self.guard = terms.and(self.guard, condition);
        self
    }

    /// The terms of the update.
    pub fn effects(&self) -> impl Iterator<Item = Term> {
        let settings = self.settings.iter().flat_map(|s| [s.when, s.clock, s.source, s.value]);
        settings.chain(self.writes.values().copied())
    }

    /// As [`Terms::substitute`], on all its terms. What then says nothing is dropped.
    pub fn substitute(
        &self,
        terms: &mut Terms,
        mut replace: impl FnMut(&mut Terms, Node) -> Option<Term>,
    ) -> Self {
        let (mut rule, mut done) = (self.clone(), HashMap::default());
        let tests = rule.tests.iter_mut();
        let settings = rule.settings.iter_mut();
        [&mut rule.guard, &mut rule.channel]
            .into_iter()
            .chain(tests.flat_map(|t| [&mut t.when, &mut t.left, &mut t.right, &mut t.bound]))
            .chain(settings.flat_map(|s| [&mut s.when, &mut s.clock, &mut s.source, &mut s.value]))
            .chain(rule.writes.values_mut())
            .for_each(|term| *term = terms.substitute(*term, &mut replace, &mut done));
        rule.tests.retain(|test| test.when != Term::FALSE);
        rule.settings.retain(|setting| setting.when != Term::FALSE);
        rule
    }

    /// The same rule, with a value for one part of its terms.
    pub fn assuming(&self, terms: &mut Terms, part: Term, value: Term) -> Self {
        let part = terms[part].node;
        self.substitute(terms, |_, node| (node == part).then_some(value))
    }

    /// One rule for a step in which the update of `next` runs after this one's.
    pub fn then(&self, terms: &mut Terms, next: &Self) -> Self {
        let next = next.substitute(terms, |terms, node| {
            let Node::Passed(cell) = node else { return None };
            Some(self.writes.get(&cell).copied().unwrap_or_else(|| terms.build(Node::Var(cell))))
        });
        let mut both = self.clone().provided(terms, next.guard);
        both.tests.extend(next.tests);
        both.settings.extend(next.settings);
        both.writes.extend(next.writes);
        both
    }

    /// The written cells in an order in which none is read after it is written, and then those
    /// for which there is no such order.
    pub fn write_order(&self, terms: &Terms) -> (Vec<CellId>, Vec<CellId>) {
        let others = |(&cell, &value): (&CellId, &Term)| {
            let mut read = terms.cells([value]);
            read.retain(|other| *other != cell && self.writes.contains_key(other));
            (cell, read)
        };
        let mut reads: BTreeMap<_, _> = self.writes.iter().map(others).collect();
        let mut readers: HashMap<CellId, usize> = HashMap::default();
        reads.values().flatten().for_each(|&cell| *readers.entry(cell).or_default() += 1);
        let mut order: Vec<_> =
            reads.keys().copied().filter(|c| !readers.contains_key(c)).collect();
        let mut next = 0;
        while let Some(cell) = order.get(next) {
            for read in reads.remove(cell).into_iter().flatten() {
                let waiting = readers.entry(read).or_default();
                *waiting -= 1;
                order.extend((*waiting == 0).then_some(read));
            }
            next += 1;
        }
        (order, reads.into_keys().collect())
    }
}

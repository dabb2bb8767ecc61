//! Integer expressions without effects, shared and simplified as they are built.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use horolog_model::BinaryOp::{self, *};
use horolog_model::{CellId, Diagnostic, Interval, LocationId, ProcessId, Span};

/// Bounds the recursion of every walk.
const MAX_DEPTH: u32 = 600;
/// Bounds the time and the memory of a conversion.
const MAX_WORK: usize = 30_000_000;

/// The least and the greatest value.
pub(super) type Range = (i64, i64);
pub(super) const ANY: Range = (i32::MIN as i64, i32::MAX as i64);

/// An index into [`Terms`]. Terms of the same shape are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const MINUS_ONE: Self = Self(2);
}

/// The operands of `Not`, `And` and `Or`, and the first of `Choice`, are conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Const(i64),
    /// A variable in a reachable state.
    Var(CellId),
    /// A variable as the earlier updates of a step have left it.
    Passed(CellId),
    At(ProcessId, LocationId),
    Not(Term),
    And(Term, Term),
    Or(Term, Term),
    Binary(BinaryOp, Term, Term),
    Choice(Term, Term, Term),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Term> {
        let (all, count) = match self {
            Self::Const(_) | Self::Var(_) | Self::Passed(_) | Self::At(..) => ([Term::FALSE; 3], 0),
            Self::Not(a) => ([a; 3], 1),
            Self::And(a, b) | Self::Or(a, b) | Self::Binary(_, a, b) => ([a, b, b], 2),
            Self::Choice(a, b, c) => ([a, b, c], 3),
        };
        all.into_iter().take(count)
    }

    pub fn cell(self) -> Option<CellId> {
        if let Self::Var(cell) | Self::Passed(cell) = self { Some(cell) } else { None }
    }

    fn is_condition(self) -> bool {
        match self {
            Self::Const(value) => value == 0 || value == 1,
            Self::Binary(op, ..) => op.is_comparison(),
            Self::Var(_) | Self::Passed(_) | Self::Choice(..) => false,
            Self::At(..) | Self::Not(_) | Self::And(..) | Self::Or(..) => true,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub node: Node,
    pub range: Range,
    /// The nodes of its text, where nothing is shared.
    pub size: u32,
    depth: u32,
    /// Whether an operator in it may have no result.
    pub may_fail: bool,
}

pub(super) struct Terms {
    entries: Vec<Entry>,
    ids: HashMap<Node, Term>,
    /// The declared range of each cell.
    ranges: Vec<Range>,
    /// Whether the ranges hold between the updates of a step too.
    confined: bool,
    work: usize,
}

impl std::ops::Index<Term> for Terms {
    type Output = Entry;

    fn index(&self, term: Term) -> &Entry {
        &self.entries[term.0 as usize]
    }
}

/// The comparison that holds where `op` does not.
pub(super) fn opposite(op: BinaryOp) -> BinaryOp {
    match op {
        Less => GreaterEqual,
        LessEqual => Greater,
        Equal => NotEqual,
        NotEqual => Equal,
        GreaterEqual => Less,
        _ => LessEqual,
    }
}

/// Encloses the results of an operator, and tells whether it may have none. A comparison that the
/// ranges decide has one result.
pub(super) fn enclose(op: BinaryOp, a: Range, b: Range) -> (Range, bool) {
    let (left, right) = (Interval::from(a), Interval::from(b));
    let truth = |always: bool, never: bool| (always.into(), (!never).into());
    let (same, apart) = (a.0 == a.1 && a == b, a.1 < b.0 || b.1 < a.0);
    let range = match op {
        Less => truth(a.1 < b.0, a.0 >= b.1),
        LessEqual => truth(a.1 <= b.0, a.0 > b.1),
        Equal => truth(same, apart),
        NotEqual => truth(apart, same),
        GreaterEqual => truth(a.0 >= b.1, a.1 < b.0),
        Greater => truth(a.0 > b.1, a.1 <= b.0),
        _ => match left.binary(op, right) {
            // It always fails. As on two constants, that gives 0.
            results if results.is_empty() => (0, 0),
            Interval { low, high } => (low, high),
        },
    };
    (range, left.may_fail(op, right))
}

impl Terms {
    pub fn new(ranges: Vec<Range>, confined: bool) -> Self {
        let mut terms =
            Self { entries: Vec::new(), ids: HashMap::default(), ranges, confined, work: 0 };
        [0, 1, -1].into_iter().for_each(|value| _ = terms.constant(value));
        terms
    }

    /// Counts `work`, and refuses once a limit is passed. Terms built since then mean nothing.
    pub fn spend(&mut self, work: usize, span: Span) -> Result<(), Diagnostic> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            let message = "written out without functions, loops and arrays, this is too large";
            return Err(Diagnostic::new(span, message));
        }
        Ok(())
    }

    fn intern(&mut self, node: Node) -> Term {
        self.work = self.work.saturating_add(1);
        if let Some(&term) = self.ids.get(&node) {
            return term;
        }
        let (range, may_fail) = match node {
            Node::Const(value) => ((value, value), false),
            Node::Passed(_) if !self.confined => (ANY, false),
            Node::Var(cell) | Node::Passed(cell) => (self.ranges[cell.index()], false),
            Node::Binary(op, a, b) => enclose(op, self[a].range, self[b].range),
            Node::Choice(_, a, b) => {
                let (a, b) = (self[a].range, self[b].range);
                ((a.0.min(b.0), a.1.max(b.1)), false)
            }
            _ => ((0, 1), false),
        };
        if range.0 == range.1 && !matches!(node, Node::Const(_)) {
            return self.constant(range.0);
        }
        let mut entry = Entry { node, range, size: 1, depth: 1, may_fail };
        for operand in node.operands().map(|operand| self[operand]) {
            entry.size = entry.size.saturating_add(operand.size);
            entry.depth = entry.depth.max(operand.depth + 1);
            entry.may_fail |= operand.may_fail;
        }
        self.work = self.work.saturating_add(if entry.depth > MAX_DEPTH { MAX_WORK } else { 5 });
        if self.work > MAX_WORK && entry.depth > 1 {
            return Term::FALSE;
        }
        let term = Term(self.entries.len() as u32);
        self.entries.push(entry);
        self.ids.insert(node, term);
        term
    }

    /// The simplest term that is known to equal `node`.
    pub fn build(&mut self, node: Node) -> Term {
        match node {
            Node::Not(a) => self.not(a),
            Node::And(a, b) => self.and(a, b),
            Node::Or(a, b) => self.or(a, b),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Choice(condition, a, b) => self.choice(condition, a, b),
            leaf => self.intern(leaf),
        }
    }

    pub fn constant(&mut self, value: i64) -> Term {
        self.intern(Node::Const(value))
    }

    pub fn value(&self, term: Term) -> Option<i64> {
        if let Node::Const(value) = self[term].node { Some(value) } else { None }
    }

    /// The condition that `term` is not 0.
    pub fn truth(&mut self, term: Term) -> Term {
        if self[term].node.is_condition() { term } else { self.binary(NotEqual, term, Term::FALSE) }
    }

    pub fn not(&mut self, term: Term) -> Term {
        let term = self.truth(term);
        match self[term].node {
            Node::Const(value) => self.constant(1 - value),
            Node::Not(inner) => inner,
            Node::Binary(op, a, b) => self.intern(Node::Binary(opposite(op), a, b)),
            _ => self.intern(Node::Not(term)),
        }
    }

    fn junction(&mut self, decisive: Term, a: Term, b: Term, node: fn(Term, Term) -> Node) -> Term {
        let (a, b) = (self.truth(a), self.truth(b));
        match (self.value(a), self.value(b)) {
            _ if a == decisive || b == decisive || self.not(a) == b => decisive,
            (Some(_), _) => b,
            (_, Some(_)) => a,
            _ if a == b => a,
            _ if decisive == Term::FALSE
                && let Some(both) = self.overlap(a, b) =>
            {
                both
            }
            _ => self.intern(node(a, b)),
        }
    }

    /// For a comparison with a constant, the other side and the values that it is allowed.
    fn allowed(&self, condition: Term) -> Option<(Term, Range)> {
        let Node::Binary(op, subject, limit) = self[condition].node else { return None };
        let ((low, high), limit) = (self[subject].range, self.value(limit)?);
        let range = match op {
            Less => (low, limit - 1),
            LessEqual => (low, limit),
            Equal => (limit, limit),
            GreaterEqual => (limit, high),
            Greater => (limit + 1, high),
            _ => return None,
        };
        Some((subject, range))
    }

    /// One comparison that says as much as two, if there is one.
    fn overlap(&mut self, a: Term, b: Term) -> Option<Term> {
        let ((subject, first), (other, second)) = (self.allowed(a)?, self.allowed(b)?);
        match (first.0.max(second.0), first.1.min(second.1)) {
            _ if subject != other => None,
            (low, high) if low > high => Some(Term::FALSE),
            (low, high) if low == high => Some(self.with(Equal, subject, low)),
            both => [(first, a), (second, b)].iter().find(|one| one.0 == both).map(|one| one.1),
        }
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.junction(Term::FALSE, a, b, Node::And)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.junction(Term::TRUE, a, b, Node::Or)
    }

    /// The conjunction if `all`, otherwise the disjunction, as a shallow tree.
    pub fn join(&mut self, all: bool, parts: &[Term]) -> Term {
        match parts {
            [] => self.constant(all.into()),
            [one] => self.truth(*one),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                let (a, b) = (self.join(all, left), self.join(all, right));
                if all { self.and(a, b) } else { self.or(a, b) }
            }
        }
    }

    pub fn choice(&mut self, condition: Term, a: Term, b: Term) -> Term {
        match self.truth(condition) {
            Term::FALSE => b,
            condition if condition == Term::TRUE || a == b => a,
            condition => self.intern(Node::Choice(condition, a, b)),
        }
    }

    pub fn negate(&mut self, term: Term) -> Term {
        self.binary(Subtract, Term::FALSE, term)
    }

    /// `term op value`
    pub fn with(&mut self, op: BinaryOp, term: Term, value: i64) -> Term {
        let value = self.constant(value);
        self.binary(op, term, value)
    }

    /// An operator that has no result on two constants gives 0.
    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        match (op, self[a].node, self[b].node) {
            (_, Node::Const(a), Node::Const(b)) => self.constant(op.apply(a, b).unwrap_or(0)),
            (Min | Max, ..) => {
                let first = self.binary(if op == Min { LessEqual } else { GreaterEqual }, a, b);
                self.choice(first, a, b)
            }
            (Add | Subtract, _, Node::Const(0)) | (Multiply, _, Node::Const(1)) => a,
            (Add, Node::Const(0), _) | (Multiply, Node::Const(1), _) => b,
            (Subtract, Node::Const(0), Node::Binary(Subtract, Term::FALSE, inner)) => inner,
            _ if !op.is_comparison() => self.intern(Node::Binary(op, a, b)),
            (_, Node::Const(_), _) => {
                let mirrored = match op {
                    Less => Greater,
                    LessEqual => GreaterEqual,
                    GreaterEqual => LessEqual,
                    Greater => Less,
                    same => same,
                };
                self.binary(mirrored, b, a)
            }
            (_, left, Node::Const(value)) if left.is_condition() => {
                match [0, 1].map(|truth| op.apply(truth, value) == Ok(1)) {
                    [false, true] => a,
                    [true, false] => self.not(a),
                    [both, _] => self.constant(both.into()),
                }
            }
            (_, Node::Choice(condition, yes, no), Node::Const(_))
                if self.value(yes).is_some() && self.value(no).is_some() =>
            {
                match (self.binary(op, yes, b), self.binary(op, no, b)) {
                    (Term::TRUE, Term::FALSE) => condition,
                    (Term::FALSE, Term::TRUE) => self.not(condition),
                    (both, _) => both,
                }
            }
            _ => self.intern(Node::Binary(op, a, b)),
        }
    }

    /// `node` with other operands.
    pub fn rebuild<E>(node: Node, mut f: impl FnMut(Term) -> Result<Term, E>) -> Result<Node, E> {
        Ok(match node {
            Node::Not(a) => Node::Not(f(a)?),
            Node::And(a, b) => Node::And(f(a)?, f(b)?),
            Node::Or(a, b) => Node::Or(f(a)?, f(b)?),
            Node::Binary(op, a, b) => Node::Binary(op, f(a)?, f(b)?),
            Node::Choice(a, b, c) => Node::Choice(f(a)?, f(b)?, f(c)?),
            leaf => leaf,
        })
    }

    /// Puts what `replace` gives in the place of a node. `done` remembers results between calls.
    pub fn substitute(
        &mut self,
        term: Term,
        replace: &mut impl FnMut(&mut Self, Node) -> Option<Term>,
        done: &mut HashMap<Term, Term>,
    ) -> Term {
        if let Some(&result) = done.get(&term) {
            return result;
        }
        let node = self[term].node;
        let result = replace(self, node).unwrap_or_else(|| {
            let Ok(node) = Self::rebuild(node, |operand| {
                Ok::<_, std::convert::Infallible>(self.substitute(operand, replace, done))
            });
            self.build(node)
        });
        done.insert(term, result);
        result
    }

    /// Each different part of the `roots` once, operands first.
    pub fn parts(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        fn visit(terms: &Terms, term: Term, seen: &mut HashSet<Term>, out: &mut Vec<Term>) {
            if seen.insert(term) {
                terms[term].node.operands().for_each(|operand| visit(terms, operand, seen, out));
                out.push(term);
            }
        }
        let (mut seen, mut out) = (HashSet::default(), Vec::new());
        roots.into_iter().for_each(|root| visit(self, root, &mut seen, &mut out));
        out
    }

    /// The cells that the `roots` read.
    pub fn cells(&self, roots: impl IntoIterator<Item = Term>) -> BTreeSet<CellId> {
        self.parts(roots).into_iter().filter_map(|part| self[part].node.cell()).collect()
    }

    /// The variable whose value simplifies the `roots` most: one that a choice depends on.
    pub fn pivot(&self, roots: impl IntoIterator<Item = Term>) -> Option<Term> {
        let parts = self.parts(roots);
        let conditions = parts.iter().rev().filter_map(|&part| match self[part].node {
            Node::Choice(condition, ..) => Some(condition),
            _ => None,
        });
        let mut all = self.parts(conditions).into_iter().chain(parts.iter().copied());
        all.find(|&part| self[part].node.cell().is_some())
    }
}

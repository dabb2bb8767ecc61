//! Runs expressions on terms instead of values, so that functions, loops and arrays disappear.
//!
//! The results are right on every run without a run-time error. Where ranges do not rule one out,
//! that is noted in [`Doubts`]. An address is a tree of choices with constant leaves.

use std::collections::BTreeMap;

use horolog_model::{
    Action, Base, BinaryOp, CellId, CellKind, ClockConstraint, Conjunct, Diagnostic, Edge, Expr,
    Index, Place, Quantifier, Span, Storage, UnaryOp,
};

use super::rule::{NOWHERE, Rule, Setting, Test};
use super::term::{Node, Range, Term, enclose};
use super::{Converter, Result};

/// Places where a run-time error may happen.
#[derive(Default)]
pub(super) struct Doubts {
    /// One that the terms do not show.
    pub hidden: Option<Span>,
    /// A variable's last value in an update, which may be out of range.
    pub shown: Option<Span>,
}

/// The cells that have been written, on the runs that meet `path`.
#[derive(Clone)]
pub(super) struct State {
    /// Counted from the start of the function. `FALSE` where no run gets.
    pub path: Term,
    pub cells: BTreeMap<CellId, Term>,
}

pub(super) struct Execution<'c, 'a> {
    pub c: &'c mut Converter<'a>,
    pub state: State,
    /// The paths of the callers.
    pub callers: Term,
    /// The node for a variable that has not been written.
    unwritten: fn(CellId) -> Node,
    /// The variables that may hold a value outside their range.
    strays: BTreeMap<CellId, Span>,
    rule: Rule,
}

impl<'c, 'a> Execution<'c, 'a> {
    pub fn new(c: &'c mut Converter<'a>, unwritten: fn(CellId) -> Node, span: Span) -> Self {
        let state = State { path: Term::TRUE, cells: BTreeMap::new() };
        let (strays, rule) = (BTreeMap::new(), Rule::blank(span));
        Self { c, state, callers: Term::TRUE, unwritten, strays, rule }
    }

    /// The rule of a guard or an invariant.
    pub fn condition(mut self, parts: &[Conjunct]) -> Result<Rule> {
        self.rule.guard = self.conjuncts(Term::TRUE, parts)?;
        Ok(self.rule)
    }

    /// The rule of an edge. Its update reads `Passed` variables, unless it always runs first.
    pub fn edge(mut self, edge: &Edge) -> Result<Rule> {
        self.rule.guard = self.conjuncts(Term::TRUE, &edge.guard)?;
        if self.rule.guard == Term::FALSE {
            return Ok(self.rule);
        }
        if let Action::Send(channel) | Action::Receive(channel) = &edge.action {
            self.rule.channel = self.apart(|this| this.address(channel))?;
        }
        let network = self.c.network;
        let goes_first = match edge.action {
            Action::Internal => true,
            Action::Send(_) => !network.rules.receiver_first,
            Action::Receive(_) => false,
            Action::Event(_) => network.vectors.is_empty(),
        };
        if !goes_first {
            self.unwritten = Node::Passed;
        }
        self.block(&edge.update, &mut Default::default())?;
        let Self { c, state, strays, mut rule, unwritten, .. } = self;
        c.doubts.shown = c.doubts.shown.or(strays.into_values().next());
        rule.writes = state.cells;
        rule.writes.retain(|&cell, value| {
            c.cells[cell.index()].storage == Storage::State
                && c.terms[*value].node != unwritten(cell)
        });
        Ok(rule)
    }

    /// Evaluates something without effects, so that an error in it does not reach what follows.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = work(self)?;
        self.state = State { path: Term::TRUE, cells: BTreeMap::new() };
        self.c.terms.spend(1, self.rule.span)?;
        Ok(result)
    }

    fn clock(&mut self, place: Option<&Place>) -> Result<Term> {
        place.map_or(Ok(NOWHERE), |place| self.address(place))
    }

    pub fn test(&mut self, when: Term, constraint: &ClockConstraint) -> Result<Test> {
        let ClockConstraint { left, right, strict, bound, span } = constraint;
        let left = self.apart(|this| this.clock(left.as_ref()))?;
        let right = self.apart(|this| this.clock(right.as_ref()))?;
        let bound = self.apart(|this| this.value(bound))?;
        Ok(Test { when, left, right, strict: *strict, bound, span: *span })
    }

    /// Gives the data part, and adds the rest to the rule.
    fn conjuncts(&mut self, when: Term, parts: &[Conjunct]) -> Result<Term> {
        let mut data = Vec::new();
        for part in parts {
            match part {
                _ if when == Term::FALSE || data.last() == Some(&Term::FALSE) => break,
                Conjunct::Holds(expr) => data.push(self.apart(|this| this.value(expr))?),
                Conjunct::Clock(constraint) => {
                    let test = self.test(when, constraint)?;
                    self.rule.tests.push(test);
                }
                Conjunct::When(premise, inner) => {
                    let premise = self.apart(|this| this.value(premise))?;
                    let (both, escape) =
                        (self.c.terms.and(when, premise), self.c.terms.not(premise));
                    let inner = self.conjuncts(both, inner)?;
                    data.push(self.c.terms.or(escape, inner));
                }
                Conjunct::Rate(place, rate) => {
                    let clock = self.apart(|this| this.address(place))?;
                    let (value, span) = (self.apart(|this| this.value(rate))?, place.span);
                    self.rule.settings.push(Setting { when, clock, source: NOWHERE, value, span });
                }
            }
        }
        Ok(self.c.terms.join(true, &data))
    }

    pub fn doubt(&mut self, span: Span) {
        if self.state.path != Term::FALSE {
            self.c.doubts.hidden.get_or_insert(span);
        }
    }

    pub fn fits(&self, value: Term, (min, max): Range) -> bool {
        let (low, high) = self.c.terms[value].range;
        min <= low && high <= max
    }

    pub fn span(&self) -> Span {
        self.rule.span
    }

    /// What a cell holds before anything writes it. A local is never read then.
    pub fn start_value(&mut self, cell: CellId) -> Option<Term> {
        let declared = &self.c.cells[cell.index()];
        match declared.storage {
            Storage::Constant => Some(self.c.terms.constant(declared.initial)),
            Storage::Local => None,
            Storage::State | Storage::Meta => Some(self.c.terms.build((self.unwritten)(cell))),
        }
    }

    /// Replaces each leaf of an address.
    fn leaves(
        &mut self,
        address: Term,
        f: &mut dyn FnMut(&mut Self, i64) -> Result<Term>,
    ) -> Result<Term> {
        self.c.terms.spend(1, self.rule.span)?;
        match self.c.terms[address].node {
            Node::Choice(condition, a, b) => {
                let (a, b) = (self.leaves(a, f)?, self.leaves(b, f)?);
                Ok(self.c.terms.choice(condition, a, b))
            }
            Node::Const(leaf) if leaf >= 0 && self.state.path != Term::FALSE => f(self, leaf),
            _ => Ok(NOWHERE),
        }
    }

    fn shifted(&mut self, address: Term, offset: u32) -> Result<Term> {
        self.leaves(address, &mut |this, at| Ok(this.c.terms.constant(at + i64::from(offset))))
    }

    /// The address of the element, for values of the index from `low` to `high`.
    fn element(&mut self, array: i64, index: &Index, value: Term, (low, high): Range) -> Term {
        if low == high {
            let skipped = (low - i64::from(index.min)) * i64::from(index.stride);
            return self.c.terms.constant(array + skipped);
        }
        let middle = low + (high - low) / 2;
        let first = self.element(array, index, value, (low, middle));
        let second = self.element(array, index, value, (middle + 1, high));
        let early = self.c.terms.with(BinaryOp::LessEqual, value, middle);
        self.c.terms.choice(early, first, second)
    }

    pub fn address(&mut self, place: &Place) -> Result<Term> {
        let base = match &place.base {
            Base::Cell(cell) => self.c.terms.constant(cell.0.into()),
            Base::Computed(base) => self.value(base)?,
        };
        let mut address = self.shifted(base, place.offset)?;
        for index in &place.indices {
            let value = self.value(&index.value)?;
            let (min, max) =
                (i64::from(index.min), i64::from(index.min) + i64::from(index.len) - 1);
            let (low, high) = self.c.terms[value].range;
            if !self.fits(value, (min, max)) {
                self.doubt(place.span);
            }
            if high < min || low > max {
                self.state.path = Term::FALSE;
            }
            let range = (low.max(min), high.min(max));
            address =
                self.leaves(address, &mut |this, at| Ok(this.element(at, index, value, range)))?;
        }
        Ok(address)
    }

    fn integer_cell(&self, at: i64) -> Result<CellId> {
        let cell = &self.c.cells[at as usize];
        if cell.kind == CellKind::Real && cell.storage == Storage::State {
            return Err(Diagnostic::new(cell.span, "a variable of type double is not converted"));
        }
        Ok(CellId::new(at as usize))
    }

    fn load(&mut self, address: Term) -> Result<Term> {
        self.leaves(address, &mut |this, at| {
            let cell = this.integer_cell(at)?;
            let written = this.state.cells.get(&cell).copied();
            Ok(written.or_else(|| this.start_value(cell)).unwrap_or(Term::FALSE))
        })
    }

    pub fn store(&mut self, address: Term, when: Term, value: Term, span: Span) -> Result<()> {
        self.c.terms.spend(1, span)?;
        match self.c.terms[address].node {
            Node::Choice(condition, a, b) => {
                for (address, side) in [(a, condition), (b, self.c.terms.not(condition))] {
                    let when = self.c.terms.and(when, side);
                    self.store(address, when, value, span)?;
                }
            }
            Node::Const(at) if at >= 0 && self.state.path != Term::FALSE => {
                let cell = self.integer_cell(at)?;
                if let Some(overwritten) = self.strays.remove(&cell) {
                    self.doubt(overwritten);
                }
                let declared = &self.c.cells[cell.index()];
                match (self.fits(value, declared.kind.range()), declared.storage) {
                    (true, _) => {}
                    (false, Storage::State) => _ = self.strays.insert(cell, span),
                    (false, _) => self.doubt(span),
                }
                let old = self.state.cells.get(&cell).copied().or_else(|| self.start_value(cell));
                let new = self.c.terms.choice(when, value, old.unwrap_or(value));
                self.state.cells.insert(cell, new);
            }
            _ => {}
        }
        Ok(())
    }

    fn operate(&mut self, op: BinaryOp, a: Term, b: Term, span: Span) -> Term {
        let terms = &self.c.terms;
        let fails = match (terms.value(a), terms.value(b)) {
            (Some(a), Some(b)) => op.apply(a, b).is_err(),
            _ => enclose(op, terms[a].range, terms[b].range).1,
        };
        if fails {
            self.doubt(span);
        }
        self.c.terms.binary(op, a, b)
    }

    /// `And` if `all`, otherwise `Or`, of so many parts. Each runs only if those before let it.
    fn junction(
        &mut self,
        all: bool,
        (low, high): Range,
        part: &mut dyn FnMut(&mut Self, i64) -> Result<Term>,
    ) -> Result<Term> {
        if low >= high {
            let value =
                if low == high { part(self, low)? } else { self.c.terms.constant(all.into()) };
            return Ok(self.c.terms.truth(value));
        }
        let middle = low + (high - low) / 2;
        let first = self.junction(all, (low, middle), part)?;
        let goes_on = if all { first } else { self.c.terms.not(first) };
        let [second, _] = self.branch(goes_on, &mut |this, taken| match taken {
            true => this.junction(all, (middle + 1, high), part),
            false => Ok(first),
        })?;
        Ok(self.c.terms.join(all, &[first, second.unwrap_or(first)]))
    }

    fn quantified(
        &mut self,
        kind: Quantifier,
        cell: CellId,
        body: &Expr,
        at: Span,
    ) -> Result<Term> {
        let range = self.c.cells[cell.index()].kind.range();
        let mut part = |this: &mut Self, value| {
            this.c.terms.spend(1, at)?;
            this.state.cells.insert(cell, this.c.terms.constant(value));
            this.value(body)
        };
        if kind != Quantifier::Sum {
            return self.junction(kind == Quantifier::All, range, &mut part);
        }
        (range.0..=range.1).try_fold(Term::FALSE, |sum, value| {
            let more = part(self, value)?;
            Ok(self.operate(BinaryOp::Add, sum, more, at))
        })
    }

    /// The addresses of the cells of two arrays or records, in pairs.
    fn pairs(&mut self, left: &Place, right: &Place, len: u32) -> Result<Vec<(Term, Term)>> {
        let (left, right) = (self.address(left)?, self.address(right)?);
        (0..len).map(|at| Ok((self.shifted(left, at)?, self.shifted(right, at)?))).collect()
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Term> {
        Ok(match expr {
            _ if self.state.path == Term::FALSE => Term::FALSE,
            Expr::Const(value) => self.c.terms.constant(*value),
            Expr::Load(place) => self.address(place).and_then(|address| self.load(address))?,
            Expr::Address(place) => self.address(place)?,
            Expr::At(process, location) => self.c.terms.build(Node::At(*process, *location)),
            Expr::Unary(op, operand, span) => {
                let value = self.value(operand)?;
                if *op == UnaryOp::Not {
                    return Ok(self.c.terms.not(value));
                }
                let negated = self.operate(BinaryOp::Subtract, Term::FALSE, value, *span);
                let larger = |this: &mut Self| this.c.terms.binary(BinaryOp::Max, value, negated);
                if *op == UnaryOp::Abs { larger(self) } else { negated }
            }
            Expr::Binary(op, a, b, span) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.operate(*op, a, b, *span)
            }
            Expr::Real(op, operands, span) => {
                let refusal = || Diagnostic::new(*span, "arithmetic on doubles is not converted");
                let known = |operand| {
                    let value = self.value(operand)?;
                    self.c.terms.value(value).ok_or_else(refusal)
                };
                let operands = operands.iter().map(known).collect::<Result<Vec<_>>>()?;
                self.c.terms.constant(op.apply(&operands).map_err(|_| refusal())?)
            }
            Expr::And(parts) | Expr::Or(parts) => {
                let (all, range) = (matches!(expr, Expr::And(_)), (0, parts.len() as i64 - 1));
                self.junction(all, range, &mut |this, at| this.value(&parts[at as usize]))?
            }
            Expr::Conditional(parts) => {
                let condition = self.value(&parts[0])?;
                let side = &mut |this: &mut Self, taken| this.value(&parts[2 - usize::from(taken)]);
                match self.branch(condition, side)? {
                    [Some(a), Some(b)] => self.c.terms.choice(condition, a, b),
                    [a, b] => a.or(b).unwrap_or(Term::FALSE),
                }
            }
            Expr::Sequence(parts) => parts.iter().try_fold(Term::FALSE, |_, p| self.value(p))?,
            Expr::Assign { target, op, value, gives_old } => {
                let (address, mut new) = (self.address(target)?, self.value(value)?);
                let old = if op.is_some() || *gives_old { self.load(address)? } else { new };
                if let Some(op) = op {
                    new = self.operate(*op, old, new, target.span);
                }
                self.store(address, Term::TRUE, new, target.span)?;
                if *gives_old { old } else { new }
            }
            Expr::Copy { target, source, len } => {
                let pairs = self.pairs(target, source, *len)?;
                for &(to, from) in &pairs {
                    let value = self.load(from)?;
                    self.store(to, Term::TRUE, value, target.span)?;
                }
                pairs.first().map_or(NOWHERE, |pair| pair.0)
            }
            Expr::Same(left, right, len) => {
                let mut parts = Vec::new();
                for (a, b) in self.pairs(left, right, *len)? {
                    let (a, b) = (self.load(a)?, self.load(b)?);
                    parts.push(self.c.terms.binary(BinaryOp::Equal, a, b));
                }
                self.c.terms.join(true, &parts)
            }
            Expr::SetClock { clock, source, value } => {
                let (span, clock) = (clock.span, self.address(clock)?);
                let (source, value) = (self.clock(source.as_deref())?, self.value(value)?);
                if self.c.terms[value].range.0 < 0 {
                    self.doubt(span);
                }
                let when = self.c.terms.and(self.callers, self.state.path);
                self.rule.settings.push(Setting { when, clock, source, value, span });
                value
            }
            Expr::Call(function, arguments, span) => self.call(*function, arguments, *span)?,
            Expr::Quantified(kind, cell, body, span) => {
                self.quantified(*kind, *cell, body, *span)?
            }
            Expr::Unsupported(reason) => return Err((**reason).clone()),
        })
    }
}

//! The interpreter of expressions, statements and guards.

use horolog_model::{
    ArithmeticError, Base, BinaryOp, CellId, ClockConstraint, Conjunct, Expr, OutOfRange, Place,
    Quantifier, Stmt,
};
use smallvec::SmallVec;

use super::bound::{Bound, Constraint, Write};
use super::fault::{Result, error, unsupported};
use super::model::Model;

/// The rounds of loops and calls that one guard or one step may take.
const FUEL: u32 = 1 << 25;

/// Constraints on the clocks, all of which have to hold.
pub(crate) type Atoms = SmallVec<[Constraint; 4]>;

/// How a statement ended.
enum Flow {
    Next,
    Break,
    Continue,
    Return(i64),
}

fn arithmetic(result: std::result::Result<i64, ArithmeticError>) -> Result<i64> {
    result.map_err(error)
}

/// One discrete state, and the changes that a step has made to it.
pub struct Machine<'a> {
    pub(crate) model: &'a Model<'a>,
    /// The network's cells, each process's location, and the two cells that [`Model`] adds.
    pub cells: Vec<i64>,
    /// The cells of the state that have been written, with their old values.
    pub(crate) log: Vec<(usize, i64)>,
    pub(crate) writes: Vec<Write>,
    /// What the old clocks must meet so that none has become negative.
    pub(crate) signs: Atoms,
    /// The model's unit of time, in the units of the zones.
    scale: i64,
    fuel: u32,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(model: &'a Model<'a>, scale: i64) -> Self {
        let cells = model.slots.iter().map(|slot| slot.initial).collect();
        let (log, writes, signs) = Default::default();
        Self { model, cells, log, writes, signs, scale, fuel: FUEL }
    }

    #[inline]
    pub(crate) fn location(&self, process: usize) -> usize {
        self.cells[self.model.location_cell(process)] as usize
    }

    #[inline]
    pub(crate) fn set(&mut self, cell: usize, value: i64) {
        let old = std::mem::replace(&mut self.cells[cell], value);
        if self.model.slots[cell].in_state {
            self.log.push((cell, old));
        }
    }

    /// Takes back all changes.
    #[inline]
    pub(crate) fn undo(&mut self) {
        while let Some((cell, old)) = self.log.pop() {
            self.cells[cell] = old;
        }
        self.writes.clear();
        self.signs.clear();
    }

    /// Runs an edge's update.
    pub(crate) fn update(&mut self, block: &[Stmt]) -> Result<()> {
        self.fuel = FUEL;
        self.block(block).map(drop)
    }

    /// Whether an expression without effects is true.
    pub(crate) fn test(&mut self, expr: &Expr) -> Result<bool> {
        self.fuel = FUEL;
        self.holds(expr)
    }

    /// Tells whether the data allow a guard or an invariant, and appends its constraints, none of
    /// them trivial, and the clocks that it stops.
    pub(crate) fn conjuncts(
        &mut self,
        parts: &[Conjunct],
        atoms: &mut Atoms,
        stopped: &mut Vec<usize>,
    ) -> Result<bool> {
        for part in parts {
            let holds = match part {
                Conjunct::Holds(expr) => self.test(expr)?,
                Conjunct::When(condition, inner) => {
                    !self.test(condition)? || self.conjuncts(inner, atoms, stopped)?
                }
                Conjunct::Clock(constraint) => {
                    let atom = self.constraint(constraint)?;
                    atoms.extend(atom.trivially().is_none().then_some(atom));
                    atom.trivially() != Some(false)
                }
                Conjunct::Rate(clock, rate) => {
                    match (self.clock(Some(clock))?, self.value(rate)?) {
                        (clock, 0) => stopped.push(clock),
                        (_, 1) => {}
                        _ => return Err(unsupported("a clock has a rate other than 0 and 1")),
                    }
                    true
                }
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub(crate) fn constraint(&mut self, constraint: &ClockConstraint) -> Result<Constraint> {
        let left = self.clock(constraint.left.as_ref())?;
        let right = self.clock(constraint.right.as_ref())?;
        let constant = self.value(&constraint.bound)?.saturating_mul(self.scale);
        Ok(Constraint { left, right, bound: Bound::new(constant, constraint.strict)? })
    }

    /// The number of a clock from 1, or 0 for none.
    #[inline]
    pub(crate) fn clock(&mut self, place: Option<&Place>) -> Result<usize> {
        place.map_or(Ok(0), |place| Ok(self.model.slots[self.address(place)?].clock))
    }

    #[inline]
    pub(crate) fn address(&mut self, place: &Place) -> Result<usize> {
        place.fixed().map_or_else(|| self.computed_address(place), |cell| Ok(cell.index()))
    }

    fn computed_address(&mut self, place: &Place) -> Result<usize> {
        let mut address = i64::from(place.offset)
            + match &place.base {
                Base::Cell(cell) => cell.0.into(),
                Base::Computed(base) => self.value(base)?,
            };
        for index in &place.indices {
            let position = self.value(&index.value)? - i64::from(index.min);
            if !(0..index.len.into()).contains(&position) {
                return Err(error("an index lies outside its array"));
            }
            address += position * i64::from(index.stride);
        }
        Ok(address as usize)
    }

    fn store(&mut self, cell: usize, value: i64) -> Result<()> {
        let network = self.model.network;
        if !self.model.slots[cell].range.contains(&value)
            && network.rules.out_of_range != OutOfRange::DisablesStep
        {
            return Err(error(format!("`{}` would become {value}", network.cells[cell].name)));
        }
        self.set(cell, value);
        Ok(())
    }

    fn spend(&mut self) -> Result<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or_else(|| error("a loop does not end"))?;
        Ok(())
    }

    #[inline]
    fn holds(&mut self, expr: &Expr) -> Result<bool> {
        Ok(self.value(expr)? != 0)
    }

    #[inline]
    pub(crate) fn value(&mut self, expr: &Expr) -> Result<i64> {
        match expr {
            Expr::Const(value) => Ok(*value),
            Expr::Load(place) => self.address(place).map(|cell| self.cells[cell]),
            _ => self.compound(expr),
        }
    }

    fn values(&mut self, all: &[Expr]) -> Result<SmallVec<[i64; 4]>> {
        all.iter().map(|one| self.value(one)).collect()
    }

    fn compound(&mut self, expr: &Expr) -> Result<i64> {
        Ok(match expr {
            Expr::Const(_) | Expr::Load(_) => self.value(expr)?,
            Expr::Address(place) => self.address(place)? as i64,
            Expr::At(process, at) => (self.location(process.index()) == at.index()).into(),
            Expr::Unary(op, operand, _) => arithmetic(op.apply(self.value(operand)?))?,
            Expr::Binary(op, a, b, _) => arithmetic(op.apply(self.value(a)?, self.value(b)?))?,
            Expr::Real(op, operands, _) => arithmetic(op.apply(&self.values(operands)?))?,
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = matches!(expr, Expr::Or(_));
                for part in parts {
                    if self.holds(part)? == decisive {
                        return Ok(decisive.into());
                    }
                }
                (!decisive).into()
            }
            Expr::Conditional(parts) => {
                let chosen = if self.holds(&parts[0])? { 1 } else { 2 };
                self.value(&parts[chosen])?
            }
            Expr::Sequence(parts) => parts.iter().try_fold(0, |_, part| self.value(part))?,
            Expr::Assign { target, op, value, gives_old } => {
                let (cell, operand) = (self.address(target)?, self.value(value)?);
                let old = self.cells[cell];
                let new = arithmetic(op.map_or(Ok(operand), |op| op.apply(old, operand)))?;
                self.store(cell, new)?;
                if *gives_old { old } else { new }
            }
            Expr::Copy { target, source, len } => {
                let (to, from) = (self.address(target)?, self.address(source)?);
                (0..*len as usize).try_for_each(|at| self.store(to + at, self.cells[from + at]))?;
                to as i64
            }
            Expr::Same(left, right, len) => {
                let (left, right, len) = (self.address(left)?, self.address(right)?, *len as usize);
                (self.cells[left..][..len] == self.cells[right..][..len]).into()
            }
            Expr::SetClock { clock, source, value } => {
                let (clock, source) = (self.clock(Some(clock))?, self.clock(source.as_deref())?);
                let value = self.value(value)?;
                self.set_clock(clock, source, value)?;
                value
            }
            Expr::Call(function, arguments, _) => {
                let function = &self.model.network.functions[function.index()];
                for (parameter, value) in function.parameters.iter().zip(self.values(arguments)?) {
                    self.store(parameter.index(), value)?;
                }
                self.spend()?;
                match (self.block(&function.body)?, function.returns) {
                    (_, None) => 0,
                    (Flow::Return(it), Some((low, high))) if low <= it && it <= high => it,
                    _ => return Err(error(format!("`{}` has no fit result", function.name))),
                }
            }
            Expr::Quantified(quantifier, cell, body, _) => {
                self.quantify(*quantifier, *cell, body)?
            }
            Expr::Unsupported(reason) => return Err(unsupported(&*reason.message)),
        })
    }

    fn set_clock(&mut self, clock: usize, source: usize, value: i64) -> Result<()> {
        let old = Write::of(source, &self.writes);
        let offset = old.offset.saturating_add(value.saturating_mul(self.scale));
        let sign = Constraint::at_least(old.source, offset.saturating_neg())?;
        match sign.trivially() {
            Some(true) => {}
            Some(false) => return Err(error("a clock would become negative")),
            None => self.signs.push(sign),
        }
        self.writes.retain(|write| write.clock != clock);
        self.writes.push(Write { clock, source: old.source, offset });
        Ok(())
    }

    fn quantify(&mut self, quantifier: Quantifier, cell: CellId, body: &Expr) -> Result<i64> {
        let mut sum = 0;
        for value in self.model.slots[cell.index()].range.clone() {
            self.spend()?;
            self.cells[cell.index()] = value;
            match (quantifier, self.value(body)?) {
                (Quantifier::Sum, term) => sum = arithmetic(BinaryOp::Add.apply(sum, term))?,
                (Quantifier::All, 0) => return Ok(0),
                (Quantifier::Any, 0) | (Quantifier::All, _) => {}
                (Quantifier::Any, _) => return Ok(1),
            }
        }
        Ok(if quantifier == Quantifier::All { 1 } else { sum })
    }

    fn block(&mut self, block: &[Stmt]) -> Result<Flow> {
        for statement in block {
            match self.statement(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    /// Runs one round of a loop, and tells how the loop ends if it does.
    fn round(&mut self, body: &[Stmt]) -> Result<Option<Flow>> {
        self.spend()?;
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            result => Some(result),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Flow> {
        match statement {
            Stmt::Do(expr) => _ = self.value(expr)?,
            Stmt::If(condition, then, otherwise) => {
                let chosen = if self.holds(condition)? { then } else { otherwise };
                return self.block(chosen);
            }
            Stmt::Loop { condition, body_first, body, step, .. } => {
                let mut again = *body_first || self.holds(condition)?;
                while again {
                    if let Some(end) = self.round(body)? {
                        return Ok(end);
                    }
                    step.as_ref().map(|step| self.value(step)).transpose()?;
                    again = self.holds(condition)?;
                }
            }
            Stmt::Each(cell, body) => {
                for value in self.model.slots[cell.index()].range.clone() {
                    self.cells[cell.index()] = value;
                    if let Some(end) = self.round(body)? {
                        return Ok(end);
                    }
                }
            }
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::Return(value, _) => {
                return value.as_ref().map_or(Ok(0), |value| self.value(value)).map(Flow::Return);
            }
            Stmt::Assert(condition, _) if self.holds(condition)? => {}
            Stmt::Assert(..) => return Err(error("an assertion fails")),
        }
        Ok(Flow::Next)
    }
}

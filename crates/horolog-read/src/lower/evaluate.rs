//! Computes constants, which may call functions, while a model is read.

use foldhash::HashMap;
use horolog_model::{
    ArithmeticError, Base, BinaryOp, CellId, Diagnostic, Expr, Network, Place, Quantifier, Span,
    Stmt, Storage,
};

use super::Lowerer;
use crate::syntax::tree::Node;
use crate::{Result, limits};

/// The steps spent on one call that need not be folded, and on all such calls.
const OPTIONAL_STEPS: (usize, usize) = (10_000, 5_000_000);

/// The steps taken so far.
#[derive(Default)]
pub(super) struct Steps {
    required: usize,
    optional: usize,
}

enum Failure {
    /// It depends on the state, or changes it.
    NotConstant(Option<Span>),
    TooLong,
    Fault(String, Span),
    Unsupported(Diagnostic),
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(i64, Span),
}

type Outcome<T> = std::result::Result<T, Failure>;

struct Machine<'n> {
    network: &'n Network,
    locals: HashMap<i64, i64>,
    fuel: usize,
}

fn checked(result: std::result::Result<i64, ArithmeticError>, span: Span) -> Outcome<i64> {
    result.map_err(|error| Failure::Fault(error.to_string(), span))
}

fn within(value: i64, (min, max): (i64, i64), what: &str, span: Span) -> Outcome<i64> {
    if (min..=max).contains(&value) {
        return Ok(value);
    }
    Err(Failure::Fault(format!("the {what} {value} is outside the range {min} to {max}"), span))
}

impl Machine<'_> {
    fn step(&mut self) -> Outcome<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Failure::TooLong)?;
        Ok(())
    }

    fn address(&mut self, place: &Place) -> Outcome<i64> {
        let mut address = i64::from(place.offset)
            + match &place.base {
                Base::Cell(cell) => cell.0.into(),
                Base::Computed(base) => self.expr(base)?,
            };
        for index in &place.indices {
            let min = i64::from(index.min);
            let range = (min, min + i64::from(index.len) - 1);
            let at = within(self.expr(&index.value)?, range, "index", place.span)?;
            address += (at - min) * i64::from(index.stride);
        }
        Ok(address)
    }

    fn load(&mut self, address: i64, span: Span) -> Outcome<i64> {
        self.step()?;
        let cell = &self.network.cells[address as usize];
        match cell.storage {
            Storage::Constant => Ok(cell.initial),
            _ => self.locals.get(&address).copied().ok_or(Failure::NotConstant(Some(span))),
        }
    }

    fn load_run(&mut self, place: &Place, len: u32) -> Outcome<Vec<i64>> {
        let first = self.address(place)?;
        (first..first + i64::from(len)).map(|address| self.load(address, place.span)).collect()
    }

    fn store(&mut self, address: i64, value: i64, span: Span) -> Outcome<i64> {
        let cell = &self.network.cells[address as usize];
        if cell.storage != Storage::Local {
            return Err(Failure::NotConstant(Some(span)));
        }
        self.locals.insert(address, within(value, cell.kind.range(), "value", span)?);
        Ok(value)
    }

    fn values(&mut self, exprs: &[Expr]) -> Outcome<Vec<i64>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&mut self, expr: &Expr) -> Outcome<i64> {
        self.step()?;
        match expr {
            Expr::Const(value) => Ok(*value),
            Expr::Load(place) => self.address(place).and_then(|at| self.load(at, place.span)),
            Expr::Address(place) => self.address(place),
            Expr::At(..) | Expr::SetClock { .. } => Err(Failure::NotConstant(None)),
            Expr::Unary(op, operand, span) => checked(op.apply(self.expr(operand)?), *span),
            Expr::Binary(op, a, b, span) => checked(op.apply(self.expr(a)?, self.expr(b)?), *span),
            Expr::Real(op, operands, span) => checked(op.apply(&self.values(operands)?), *span),
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = matches!(expr, Expr::Or(_));
                for part in parts {
                    if (self.expr(part)? != 0) == decisive {
                        return Ok(decisive.into());
                    }
                }
                Ok((!decisive).into())
            }
            Expr::Conditional(parts) => {
                let branch = if self.expr(&parts[0])? != 0 { 1 } else { 2 };
                self.expr(&parts[branch])
            }
            Expr::Sequence(parts) => Ok(self.values(parts)?.pop().unwrap_or(0)),
            Expr::Assign { target, op, value, gives_old } => {
                let (address, mut new) = (self.address(target)?, self.expr(value)?);
                let mut old = new;
                if let Some(op) = op {
                    old = self.load(address, target.span)?;
                    new = checked(op.apply(old, new), target.span)?;
                }
                self.store(address, new, target.span)?;
                Ok(if *gives_old { old } else { new })
            }
            Expr::Copy { target, source, len } => {
                let first = self.address(target)?;
                for (address, value) in (first..).zip(self.load_run(source, *len)?) {
                    self.store(address, value, target.span)?;
                }
                Ok(first)
            }
            Expr::Same(a, b, len) => {
                Ok((self.load_run(a, *len)? == self.load_run(b, *len)?).into())
            }
            Expr::Call(id, arguments, span) => self.call(id.index(), arguments, *span),
            Expr::Quantified(quantifier, cell, body, span) => {
                self.quantified(*quantifier, *cell, body, *span)
            }
            Expr::Unsupported(reason) => Err(Failure::Unsupported((**reason).clone())),
        }
    }

    fn call(&mut self, function: usize, arguments: &[Expr], span: Span) -> Outcome<i64> {
        let function = &self.network.functions[function];
        for (cell, value) in function.parameters.iter().zip(self.values(arguments)?) {
            self.store(cell.0.into(), value, span)?;
        }
        match (self.block(&function.body)?, function.returns) {
            (_, None) => Ok(0),
            (Flow::Return(value, span), Some(range)) => within(value, range, "result", span),
            _ => Err(Failure::Fault(format!("`{}` ends without a result", function.name), span)),
        }
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        cell: CellId,
        body: &Expr,
        span: Span,
    ) -> Outcome<i64> {
        let (min, max) = self.network.cells[cell.index()].kind.range();
        let mut total = i64::from(quantifier == Quantifier::All);
        for value in min..=max {
            self.locals.insert(cell.0.into(), value);
            match (quantifier, self.expr(body)?) {
                (Quantifier::Sum, term) => total = checked(BinaryOp::Add.apply(total, term), span)?,
                (_, truth) if i64::from(truth != 0) != total => return Ok(1 - total),
                _ => {}
            }
        }
        Ok(total)
    }

    fn block(&mut self, block: &[Stmt]) -> Outcome<Flow> {
        self.step()?;
        for statement in block {
            match self.statement(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    /// One round of a loop, and how the loop ends if it does.
    fn round(&mut self, body: &[Stmt]) -> Outcome<Option<Flow>> {
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            result => Some(result),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Outcome<Flow> {
        match statement {
            Stmt::Do(expr) => _ = self.expr(expr)?,
            Stmt::If(condition, then, otherwise) => {
                let branch = if self.expr(condition)? != 0 { then } else { otherwise };
                return self.block(branch);
            }
            Stmt::Loop { condition, body_first, body, step, .. } => {
                let mut first = *body_first;
                while std::mem::take(&mut first) || self.expr(condition)? != 0 {
                    if let Some(flow) = self.round(body)? {
                        return Ok(flow);
                    }
                    self.values(step.as_deref().map_or(&[], std::slice::from_ref))?;
                }
            }
            Stmt::Each(cell, body) => {
                let (min, max) = self.network.cells[cell.index()].kind.range();
                for value in min..=max {
                    self.locals.insert(cell.0.into(), value);
                    if let Some(flow) = self.round(body)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::Return(value, span) => {
                return Ok(Flow::Return(value.as_ref().map_or(Ok(0), |v| self.expr(v))?, *span));
            }
            Stmt::Assert(condition, span) => {
                if self.expr(condition)? == 0 {
                    return Err(Failure::Fault("this assertion fails".into(), *span));
                }
            }
        }
        Ok(Flow::Next)
    }
}

impl Failure {
    fn explain(self, whole: Span) -> Diagnostic {
        match self {
            Self::NotConstant(span) => {
                let inside = |span: &Span| span.file == whole.file && span.to(whole) == whole;
                Diagnostic::new(
                    span.filter(inside).unwrap_or(whole),
                    "expected a constant, but this depends on the state",
                )
            }
            Self::TooLong => limits::CONSTANT_STEPS.refusal(whole),
            Self::Fault(message, span) => Diagnostic::new(span, message),
            Self::Unsupported(reason) => reason,
        }
    }
}

impl<'a> Lowerer<'_, 'a> {
    fn run<T>(&mut self, job: impl FnOnce(&mut Machine) -> Outcome<T>) -> Outcome<T> {
        let fuel = limits::CONSTANT_STEPS.most - self.steps.required;
        let mut machine = Machine { network: &self.network, locals: HashMap::default(), fuel };
        let outcome = job(&mut machine);
        self.steps.required += fuel - machine.fuel;
        outcome
    }

    pub(super) fn evaluate(&mut self, expr: &Expr, span: Span) -> Result<i64> {
        self.run(|machine| machine.expr(expr)).map_err(|failure| failure.explain(span))
    }

    /// The same, except that a value beyond symbolic checking makes the model `unsupported`.
    pub(super) fn evaluate_or_give_up(&mut self, expr: &Expr, span: Span) -> Result<Option<i64>> {
        match self.run(|machine| machine.expr(expr)) {
            Err(Failure::Unsupported(reason)) => {
                self.give_up(reason.span, &reason.message);
                Ok(None)
            }
            outcome => outcome.map(Some).map_err(|failure| failure.explain(span)),
        }
    }

    pub(super) fn evaluate_cells(&mut self, place: &Place, len: u32) -> Result<Vec<i64>> {
        self.run(|machine| machine.load_run(place, len))
            .map_err(|failure| failure.explain(place.span))
    }

    /// The value, if it is constant and soon computed.
    pub(super) fn try_evaluate(&mut self, expr: &Expr) -> Option<i64> {
        let fuel = OPTIONAL_STEPS.0.min(OPTIONAL_STEPS.1 - self.steps.optional);
        let mut machine = Machine { network: &self.network, locals: HashMap::default(), fuel };
        let value = machine.expr(expr).ok();
        self.steps.optional += fuel - machine.fuel;
        value
    }

    pub(super) fn constant_integer(&mut self, node: &Node<'a>) -> Result<i32> {
        let value = self.without_effects("a constant", |lowerer| lowerer.value(node))?;
        let expr = self.integer(value)?;
        Ok(self.evaluate(&expr, node.span)? as i32)
    }
}

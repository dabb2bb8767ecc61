//! Statements, functions and updates as closures.

use std::sync::Arc;

use horolog_model::{CellId, Expr, Function, Span, Stmt, Storage};

use super::expr::{Code, Compiler};
use super::machine::{Failed, Machine};
use crate::schedule::ClockWrite;

/// How a statement ended.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

type Closure = Box<dyn Fn(&mut Machine<'_>) -> Result<Flow, Failed> + Send + Sync>;

type Range = std::ops::RangeInclusive<i64>;

/// A known cell outside the state, which can be written without looking it up.
struct Local {
    cell: usize,
    range: Range,
}

impl Local {
    #[inline(always)]
    fn store(&self, m: &mut Machine<'_>, value: i64, span: Span) -> Result<(), Failed> {
        if !self.range.contains(&value) {
            m.out_of_range(self.cell, value, span)?;
        }
        m.cells[self.cell] = value;
        Ok(())
    }
}

#[cold]
fn bad_result(m: &mut Machine<'_>, result: i64, range: &Range, span: Span) -> Failed {
    let (low, high) = (range.start(), range.end());
    m.error(span, format!("the result {result} is outside its range {low} to {high}"))
}

/// A compiled statement. The simplest need no call.
enum StmtCode {
    /// A constant within its range, into a cell of the state.
    Set(usize, i64),
    /// A clock becomes a constant that is not negative.
    Reset(ClockWrite),
    /// A value into a local cell.
    Local(Box<(Code, Local, Span)>),
    /// A value within its range, as the result.
    Return(Box<(Code, Range, Span)>),
    Do(Code),
    Closure(Closure),
}

/// A compiled block of statements.
pub(crate) struct UpdateCode(Box<[StmtCode]>);

impl UpdateCode {
    #[inline(always)]
    fn flow(&self, m: &mut Machine<'_>) -> Result<Flow, Failed> {
        for statement in &self.0 {
            match statement {
                StmtCode::Set(cell, value) => m.set(*cell, *value),
                StmtCode::Reset(write) => m.write_clock(*write),
                StmtCode::Local(local) => {
                    let value = local.0.run(m)?;
                    local.1.store(m, value, local.2)?;
                }
                StmtCode::Return(result) => {
                    let (value, range, span) = &**result;
                    m.result = value.run(m)?;
                    return if range.contains(&m.result) {
                        Ok(Flow::Return)
                    } else {
                        Err(bad_result(m, m.result, range, *span))
                    };
                }
                StmtCode::Do(code) => _ = code.run(m)?,
                StmtCode::Closure(closure) => match closure(m)? {
                    Flow::Next => {}
                    jump => return Ok(jump),
                },
            }
        }
        Ok(Flow::Next)
    }

    #[inline(always)]
    pub fn run(&self, m: &mut Machine<'_>) -> Result<(), Failed> {
        self.flow(m).map(drop)
    }

    /// Runs one round of a loop, and tells how the loop ends if it does.
    #[inline(always)]
    fn round(&self, m: &mut Machine<'_>, span: Span) -> Result<Option<Flow>, Failed> {
        m.spend(span)?;
        Ok(match self.flow(m)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            Flow::Return => Some(Flow::Return),
        })
    }
}

pub(super) struct FunctionCode {
    parameters: Vec<Local>,
    body: UpdateCode,
    owes_result: bool,
    span: Span,
}

impl FunctionCode {
    /// If the arguments have `nested` calls, maybe of this function, none is stored before all are known.
    pub fn call(self: Arc<Self>, arguments: Vec<Code>, nested: bool, span: Span) -> Code {
        Code::new(move |m| {
            if nested {
                let first = m.arguments.len();
                for argument in &arguments {
                    let value = argument.run(m)?;
                    m.arguments.push(value);
                }
                for (parameter, at) in self.parameters.iter().zip(first..) {
                    parameter.store(m, m.arguments[at], span)?;
                }
                m.arguments.truncate(first);
            } else {
                for (parameter, argument) in self.parameters.iter().zip(&arguments) {
                    let value = argument.run(m)?;
                    parameter.store(m, value, span)?;
                }
            }
            m.spend(span)?;
            match (self.body.flow(m)?, self.owes_result) {
                (_, false) => Ok(0),
                (Flow::Return, true) => Ok(m.result),
                (_, true) => Err(m.error(self.span, "the function ends without a result".into())),
            }
        })
    }
}

fn closure(
    f: impl Fn(&mut Machine<'_>) -> Result<Flow, Failed> + Send + Sync + 'static,
) -> StmtCode {
    StmtCode::Closure(Box::new(f))
}

/// The range of the result of the function that is being compiled.
type Returns = Option<(i64, i64)>;

impl Compiler<'_> {
    pub(super) fn function(&self, function: &Function) -> FunctionCode {
        FunctionCode {
            parameters: function.parameters.iter().map(|&cell| self.local(cell)).collect(),
            body: self.block(&function.body, function.returns),
            owes_result: function.returns.is_some(),
            span: function.span,
        }
    }

    fn local(&self, cell: CellId) -> Local {
        let (low, high) = self.network.cells[cell.index()].kind.range();
        Local { cell: cell.index(), range: low..=high }
    }

    pub fn update(&self, update: &[Stmt]) -> UpdateCode {
        self.block(update, None)
    }

    fn block(&self, block: &[Stmt], returns: Returns) -> UpdateCode {
        let mut code = Vec::new();
        for statement in block {
            match statement {
                Stmt::Do(Expr::Sequence(parts)) => {
                    code.extend(parts.iter().map(|e| self.effect(e)))
                }
                _ => code.push(self.statement(statement, returns)),
            }
        }
        UpdateCode(code.into())
    }

    fn effect(&self, expr: &Expr) -> StmtCode {
        if let Expr::Assign { target, op: None, value, .. } = expr
            && let (Some(id), &Expr::Const(value)) = (target.fixed(), &**value)
            && let cell = &self.network.cells[id.index()]
            && cell.storage == Storage::State
            && (cell.kind.range().0..=cell.kind.range().1).contains(&value)
        {
            return StmtCode::Set(id.index(), value);
        }
        if let Expr::Assign { target, op: None, value, .. } = expr
            && let Some(cell) = target.fixed()
            && self.network.cells[cell.index()].storage == Storage::Local
        {
            return StmtCode::Local(Box::new((self.expr(value), self.local(cell), target.span)));
        }
        if let Expr::SetClock { clock, source: None, value } = expr
            && let (Code::Const(clock), &Expr::Const(offset @ 0..)) =
                (self.clock(Some(clock)), &**value)
        {
            return StmtCode::Reset(ClockWrite { clock: clock as u16, source: 0, offset });
        }
        StmtCode::Do(self.expr(expr))
    }

    fn statement(&self, statement: &Stmt, returns: Returns) -> StmtCode {
        match *statement {
            Stmt::Do(ref expr) => self.effect(expr),
            Stmt::If(ref condition, ref then, ref otherwise) => {
                let condition = self.expr(condition);
                let (then, otherwise) = (self.block(then, returns), self.block(otherwise, returns));
                closure(move |m| if condition.holds(m)? { &then } else { &otherwise }.flow(m))
            }
            Stmt::Loop { ref condition, body_first, ref body, ref step, span } => {
                let (condition, body) = (self.expr(condition), self.block(body, returns));
                let step = step.as_ref().map_or(Code::Const(0), |step| self.expr(step));
                closure(move |m| {
                    let mut again = body_first || condition.holds(m)?;
                    while again {
                        if let Some(end) = body.round(m, span)? {
                            return Ok(end);
                        }
                        step.run(m)?;
                        again = condition.holds(m)?;
                    }
                    Ok(Flow::Next)
                })
            }
            Stmt::Each(cell, ref body) => {
                let declaration = &self.network.cells[cell.index()];
                let ((low, high), span) = (declaration.kind.range(), declaration.span);
                let body = self.block(body, returns);
                closure(move |m| {
                    for value in low..high + 1 {
                        m.cells[cell.index()] = value;
                        if let Some(end) = body.round(m, span)? {
                            return Ok(end);
                        }
                    }
                    Ok(Flow::Next)
                })
            }
            Stmt::Break => closure(|_| Ok(Flow::Break)),
            Stmt::Continue => closure(|_| Ok(Flow::Continue)),
            Stmt::Return(ref value, span) => {
                let value = value.as_ref().map_or(Code::Const(0), |value| self.expr(value));
                let (low, high) = returns.unwrap_or((i64::MIN, i64::MAX));
                StmtCode::Return(Box::new((value, low..=high, span)))
            }
            Stmt::Assert(ref condition, span) => {
                let condition = self.expr(condition);
                closure(move |m| match condition.holds(m)? {
                    true => Ok(Flow::Next),
                    false => Err(m.error(span, "the assertion fails".into())),
                })
            }
        }
    }
}

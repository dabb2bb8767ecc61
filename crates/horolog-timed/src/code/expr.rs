//! Expressions as closures, with special forms that need no call.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use horolog_model::{Base, BinaryOp, Expr, FunctionId, Network, Place, Quantifier, Span, UnaryOp};

use super::machine::{Failed, Fault, Machine};
use super::stmt::FunctionCode;

type Closure = Box<dyn Fn(&mut Machine<'_>) -> Result<i64, Failed> + Send + Sync>;

/// A compiled expression.
pub(crate) enum Code {
    Const(i64),
    Cell(u32),
    /// A cell compared with a constant: 1 if `cell - low`, wrapping around, is at most `width`.
    Within {
        cell: u32,
        low: i64,
        width: u64,
    },
    Closure(Closure),
}

impl Code {
    pub(super) fn new(
        f: impl Fn(&mut Machine<'_>) -> Result<i64, Failed> + Send + Sync + 'static,
    ) -> Self {
        Self::Closure(Box::new(f))
    }

    #[inline(always)]
    pub fn run(&self, m: &mut Machine<'_>) -> Result<i64, Failed> {
        match *self {
            Self::Closure(ref closure) => closure(m),
            Self::Const(value) => Ok(value),
            Self::Cell(cell) => Ok(m.get(cell as usize)),
            Self::Within { cell, low, width } => {
                Ok((m.get(cell as usize).wrapping_sub(low) as u64 <= width).into())
            }
        }
    }

    #[inline(always)]
    pub fn holds(&self, m: &mut Machine<'_>) -> Result<bool, Failed> {
        Ok(self.run(m)? != 0)
    }

    fn compared(cell: u32, op: BinaryOp, constant: i64) -> Self {
        const FAR: i64 = 1 << 40;
        let (low, high) = match op {
            BinaryOp::Less => (-FAR, constant - 1),
            BinaryOp::LessEqual => (-FAR, constant),
            BinaryOp::Equal => (constant, constant),
            BinaryOp::GreaterEqual => (constant, FAR),
            BinaryOp::Greater => (constant + 1, FAR),
            _ => (constant + 1, constant - 1),
        };
        Self::Within { cell, low, width: high.wrapping_sub(low) as u64 }
    }
}

struct IndexCode {
    value: Code,
    min: i64,
    len: u64,
    stride: i64,
    span: Span,
}

impl IndexCode {
    #[inline(always)]
    fn offset(&self, m: &mut Machine<'_>) -> Result<i64, Failed> {
        let index = self.value.run(m)? - self.min;
        if (index as u64) < self.len { Ok(index * self.stride) } else { Err(self.fail(m, index)) }
    }

    #[cold]
    fn fail(&self, m: &mut Machine<'_>, index: i64) -> Failed {
        let (value, min, max) = (index + self.min, self.min, self.min + self.len as i64 - 1);
        m.error(self.span, format!("the index {value} is outside the array's range {min} to {max}"))
    }
}

/// Compiles the expressions of one network.
pub(crate) struct Compiler<'a> {
    pub network: &'a Network,
    pub(super) functions: Vec<Arc<FunctionCode>>,
    /// A number for each call with constant arguments that a guard makes.
    pub(super) calls: Mutex<HashMap<(FunctionId, Vec<i64>), usize>>,
}

impl<'a> Compiler<'a> {
    pub fn new(network: &'a Network) -> Self {
        let mut compiler = Self { network, functions: Vec::new(), calls: Mutex::default() };
        for function in &network.functions {
            let code = compiler.function(function);
            compiler.functions.push(Arc::new(code));
        }
        compiler
    }

    /// Code that hands the address of a place to `then`, without a call in between.
    #[inline]
    pub(super) fn at(
        &self,
        place: &Place,
        then: impl Fn(&mut Machine<'_>, usize) -> Result<i64, Failed> + Send + Sync + 'static,
    ) -> Code {
        let mut indices: Vec<_> = (place.indices.iter())
            .map(|index| IndexCode {
                value: self.expr(&index.value),
                min: index.min.into(),
                len: index.len.into(),
                stride: index.stride.into(),
                span: place.span,
            })
            .collect();
        let offset = i64::from(place.offset);
        let base = match &place.base {
            Base::Cell(cell) => Code::Const(cell.0.into()),
            Base::Computed(base) => self.expr(base),
        };
        match (base, indices.len()) {
            (Code::Const(base), 0) => Code::new(move |m| then(m, (base + offset) as usize)),
            (Code::Const(base), 1) => {
                let (start, index) = (base + offset, indices.remove(0));
                Code::new(move |m| {
                    let address = start + index.offset(m)?;
                    then(m, address as usize)
                })
            }
            (base, _) => Code::new(move |m| {
                let mut address = base.run(m)? + offset;
                for index in &indices {
                    address += index.offset(m)?;
                }
                then(m, address as usize)
            }),
        }
    }

    pub fn address(&self, place: &Place) -> Code {
        match place.fixed() {
            Some(cell) => Code::Const(cell.0.into()),
            None => self.at(place, |_, address| Ok(address as i64)),
        }
    }

    fn all(&self, exprs: &[Expr]) -> Vec<Code> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub fn expr(&self, expr: &Expr) -> Code {
        match expr {
            Expr::Const(value) => Code::Const(*value),
            Expr::Load(place) => match place.fixed() {
                Some(cell) => Code::Cell(cell.0),
                None => self.at(place, |m, address| Ok(m.get(address))),
            },
            Expr::Address(place) => self.address(place),
            Expr::At(process, location) => {
                let cell = self.network.cells.len() as u32 + process.0;
                Code::compared(cell, BinaryOp::Equal, location.0.into())
            }
            &Expr::Unary(op, ref operand, span) => match (op, self.expr(operand)) {
                (UnaryOp::Not, Code::Cell(cell)) => Code::compared(cell, BinaryOp::Equal, 0),
                (UnaryOp::Not, Code::Within { cell, low, width }) => {
                    let low = low.wrapping_add(width as i64).wrapping_add(1);
                    Code::Within { cell, low, width: u64::MAX - width - 1 }
                }
                (_, a) => {
                    Code::new(move |m| op.apply(a.run(m)?).map_err(|e| m.arithmetic(e, span)))
                }
            },
            Expr::Binary(op, left, right, span) => {
                binary(*op, self.expr(left), self.expr(right), *span)
            }
            &Expr::Real(op, ref operands, span) => {
                let operands = self.all(operands);
                Code::new(move |m| {
                    let mut values = [0; 3];
                    for (value, operand) in values.iter_mut().zip(&operands) {
                        *value = operand.run(m)?;
                    }
                    op.apply(&values).map_err(|e| m.arithmetic(e, span))
                })
            }
            Expr::And(parts) => until::<false>(self.all(parts)),
            Expr::Or(parts) => until::<true>(self.all(parts)),
            Expr::Conditional(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                Code::new(move |m| if condition.holds(m)? { then.run(m) } else { otherwise.run(m) })
            }
            Expr::Sequence(parts) => {
                let parts = self.all(parts);
                Code::new(move |m| parts.iter().try_fold(0, |_, part| part.run(m)))
            }
            Expr::Assign { target, op, value, gives_old } => {
                self.assign(target, *op, value, *gives_old)
            }
            &Expr::Copy { ref target, ref source, len } => {
                let (span, target, source) =
                    (target.span, self.address(target), self.address(source));
                Code::new(move |m| {
                    let (to, from) = (target.run(m)? as usize, source.run(m)? as usize);
                    m.copy(to, from, len as usize, span).map(|()| to as i64)
                })
            }
            &Expr::Same(ref left, ref right, len) => {
                let (left, right, len) = (self.address(left), self.address(right), len as usize);
                Code::new(move |m| {
                    let (left, right) = (left.run(m)? as usize, right.run(m)? as usize);
                    m.spend_on_cells(len);
                    Ok((0..len).all(|at| m.get(left + at) == m.get(right + at)).into())
                })
            }
            Expr::SetClock { clock, source, value } => {
                let (span, clock) = (clock.span, self.clock(Some(clock)));
                let (source, value) = (self.clock(source.as_deref()), self.expr(value));
                Code::new(move |m| {
                    let (clock, source, value) = (clock.run(m)?, source.run(m)?, value.run(m)?);
                    m.set_clock(clock as u16, source as u16, value, span).map(|()| value)
                })
            }
            Expr::Call(function, arguments, span) => {
                let mut nested = false;
                arguments.iter().skip(1).for_each(|argument| {
                    argument.walk(&mut |e| nested |= matches!(e, Expr::Call(..)))
                });
                self.functions[function.index()].clone().call(self.all(arguments), nested, *span)
            }
            &Expr::Quantified(quantifier, cell, ref body, span) => {
                let (low, high) = self.network.cells[cell.index()].kind.range();
                let body = self.expr(body);
                Code::new(move |m| {
                    let mut sum = 0;
                    for value in low..high + 1 {
                        m.spend(span)?;
                        m.cells[cell.index()] = value;
                        match (quantifier, body.run(m)?) {
                            (Quantifier::Sum, term) => {
                                sum = BinaryOp::Add
                                    .apply(sum, term)
                                    .map_err(|e| m.arithmetic(e, span))?;
                            }
                            (Quantifier::All, 0) => return Ok(0),
                            (Quantifier::Any, 0) | (Quantifier::All, _) => {}
                            (Quantifier::Any, _) => return Ok(1),
                        }
                    }
                    Ok(if quantifier == Quantifier::All { 1 } else { sum })
                })
            }
            Expr::Unsupported(reason) => {
                let fault = Fault::Unsupported((**reason).clone());
                Code::new(move |m| Err(m.fail(fault.clone())))
            }
        }
    }

    /// The number of a clock from 1, or 0 for none.
    pub fn clock(&self, place: Option<&Place>) -> Code {
        let Some(place) = place else { return Code::Const(0) };
        match place.fixed().map(|cell| self.network.cells[cell.index()].kind) {
            Some(horolog_model::CellKind::Clock(clock)) => Code::Const(i64::from(clock.0) + 1),
            _ => self.at(place, |m, address| Ok(m.clock(address).into())),
        }
    }

    fn assign(&self, target: &Place, op: Option<BinaryOp>, value: &Expr, gives_old: bool) -> Code {
        let (value, span) = (self.expr(value), target.span);
        if op.is_none() && !gives_old {
            return self.at(target, move |m, cell| {
                let new = value.run(m)?;
                m.store(cell, new, span).map(|()| new)
            });
        }
        self.at(target, move |m, cell| {
            let (operand, old) = (value.run(m)?, m.get(cell));
            let new = match op {
                Some(BinaryOp::Add) => BinaryOp::Add.apply(old, operand),
                Some(op) => op.apply(old, operand),
                None => Ok(operand),
            };
            let new = new.map_err(|e| m.arithmetic(e, span))?;
            m.store(cell, new, span).map(|()| if gives_old { old } else { new })
        })
    }
}

/// A conjunction, which ends at a false part, or a disjunction, which ends at a true one.
fn until<const DECISIVE: bool>(parts: Vec<Code>) -> Code {
    Code::new(move |m| {
        for part in &parts {
            if part.holds(m)? == DECISIVE {
                return Ok(DECISIVE.into());
            }
        }
        Ok((!DECISIVE).into())
    })
}

/// One closure for each operator, so that none is looked up at run time.
fn binary(op: BinaryOp, left: Code, right: Code, span: Span) -> Code {
    macro_rules! specialised {
        ($($op:ident)*) => {
            match (op, right) {
                $((BinaryOp::$op, Code::Const(b)) => Code::new(move |m| {
                    BinaryOp::$op.apply(left.run(m)?, b).map_err(|e| m.arithmetic(e, span))
                }),
                (BinaryOp::$op, right) => Code::new(move |m| {
                    BinaryOp::$op.apply(left.run(m)?, right.run(m)?).map_err(|e| m.arithmetic(e, span))
                }),)*
            }
        };
    }
    if let (&Code::Cell(cell), &Code::Const(constant), true) = (&left, &right, op.is_comparison()) {
        return Code::compared(cell, op, constant);
    }
    specialised!(
        Add Subtract Multiply Divide DivideDown Remainder Power ShiftLeft ShiftRight BitAnd BitOr
        BitXor Min Max Less LessEqual Equal NotEqual GreaterEqual Greater
    )
}

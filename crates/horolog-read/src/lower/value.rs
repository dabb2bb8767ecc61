//! Typed values, and the conversions between them.

use horolog_model::{Base, Diagnostic, Expr, Place, RealOp, Span, Storage};

use super::operator::ClockSum;
use super::{Lowerer, Type, fold};
use crate::Result;
use crate::syntax::tree::{Kind, Node};

/// A lowered expression.
#[derive(Debug)]
pub(crate) struct Value {
    pub ty: Type,
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Form {
    Expr(Expr),
    /// Arrays, records, channels and single clocks always have this form.
    Place(Place, Access),
    Clocks(Box<ClockSum>),
}

/// What a write to a place means.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub writable: bool,
    /// Who may see the write: bit 0 for the state, and bit `i + 1` for the caller through
    /// parameter `i`. A local has no bit.
    pub owners: u64,
}

impl Access {
    pub const READ_ONLY: Self = Self { writable: false, owners: 0 };
    pub const LOCAL: Self = Self { writable: true, owners: 0 };
    pub const STATE: Self = Self { writable: true, owners: 1 };

    /// Parameters past the last bit share it.
    pub fn parameter(index: usize) -> Self {
        Self { writable: true, owners: 2 << index.min(62) }
    }
}

/// A summary of the assignments in some text.
#[derive(Clone, Copy, Default)]
pub(super) struct Writes {
    pub first: Option<Span>,
    /// As in [`Access::owners`].
    pub owners: u64,
}

impl Writes {
    pub fn note(&mut self, owners: u64, span: Span) {
        self.first.get_or_insert(span);
        self.owners |= owners;
    }
}

impl Value {
    pub fn new(ty: Type, expr: Expr, span: Span) -> Self {
        Self { ty, form: Form::Expr(expr), span }
    }

    /// The value at an address that is known only when `address` has been evaluated.
    pub(super) fn at(ty: Type, address: Expr, access: Access, span: Span) -> Self {
        let base = Base::Computed(Box::new(address));
        let place = Place { base, offset: 0, indices: Vec::new(), span };
        Self { ty, form: Form::Place(place, access), span }
    }

    #[cold]
    pub fn mismatch(&self, wanted: impl std::fmt::Display) -> Diagnostic {
        let (wanted, found) = (wanted.to_string(), self.ty.to_string());
        let other = if wanted == found { " of another type" } else { "" };
        Diagnostic::new(self.span, format!("expected {wanted}, found {found}{other}"))
    }

    /// The place of a variable that can stand for one of type `ty`.
    pub(super) fn into_place(self, ty: &Type) -> Result<(Place, Access)> {
        match self.form {
            _ if !ty.admits(&self.ty) => Err(self.mismatch(ty)),
            Form::Place(place, access) => Ok((place, access)),
            _ => Err(Diagnostic::new(self.span, "expected a variable")),
        }
    }

    /// What is left to evaluate if the value itself is not needed.
    pub(super) fn into_effect(self) -> Expr {
        match self.form {
            Form::Expr(expr) => expr,
            Form::Place(place, _) => fold::address(place),
            Form::Clocks(sum) => {
                let clocks = sum.plus.into_iter().chain(sum.minus).map(fold::address);
                Expr::Sequence(clocks.chain([sum.offset]).collect())
            }
        }
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub fn value(&mut self, node: &Node<'a>) -> Result<Value> {
        self.descend(1, node.span, |lowerer| lowerer.dispatch(node))
    }

    fn dispatch(&mut self, node: &Node<'a>) -> Result<Value> {
        let span = node.span;
        let literal = |ty, value| Ok(Value::new(ty, Expr::Const(value), span));
        match &node.kind {
            Kind::Integer(value) => literal(Type::INT, *value),
            Kind::Boolean(value) => literal(Type::Boolean, (*value).into()),
            Kind::Real(value) => literal(Type::Real, value.to_bits() as i64),
            Kind::String => literal(Type::String, 0),
            Kind::Name(_) | Kind::Field(_) => self.named(node),
            Kind::Index(pair) => self.element(&pair[0], &pair[1], span),
            Kind::Call(callee, arguments) => self.call(callee, arguments, span),
            Kind::Negate(operand) => self.negation(operand, span),
            Kind::Binary(op, pair) if !op.is_comparison() => self.arithmetic(*op, pair, span),
            Kind::Conditional(parts) => self.conditional(parts, false, span),
            Kind::Assign(op, pair) => self.assignment(*op, &pair[0], &pair[1], false, span),
            Kind::Postfix(op, target) => {
                self.assignment(Some(*op), target, &Node::new(Kind::Integer(1), span), true, span)
            }
            Kind::Comma(parts) => self.sequence(parts, span),
            Kind::Quantified(horolog_model::Quantifier::Sum, parts) => {
                self.sum(&parts.0, &parts.1, span)
            }
            Kind::Dynamic => self.dynamic(span),
            Kind::Rate(_) => Err(super::guard::misplaced_rate(span)),
            Kind::Deadlock
            | Kind::Not(_)
            | Kind::Binary(..)
            | Kind::Junction(..)
            | Kind::Quantified(..) => Ok(Value::new(Type::Boolean, self.truth(node)?, span)),
        }
    }

    pub(super) fn dynamic(&mut self, span: Span) -> Result<Value> {
        let expr = self.beyond_symbolic(span, "dynamic processes are not supported")?;
        Ok(Value::new(Type::INT, expr, span))
    }

    fn sequence(&mut self, nodes: &[Node<'a>], span: Span) -> Result<Value> {
        let mut parts = Vec::with_capacity(nodes.len());
        let mut ty = Type::Void;
        for node in nodes {
            let value = self.value(node)?;
            let has_value = value.ty.is_data() && !value.ty.is_aggregate();
            ty = if has_value { value.ty.clone() } else { Type::Void };
            parts.push(if has_value { self.load(value) } else { value.into_effect() });
        }
        Ok(Value::new(ty, Expr::Sequence(parts), span))
    }

    /// The content of a value that fits in one cell.
    pub(super) fn load(&self, value: Value) -> Expr {
        match value.form {
            Form::Place(place, _) => {
                match place.fixed().map(|id| &self.network.cells[id.index()]) {
                    Some(cell) if cell.storage == Storage::Constant => Expr::Const(cell.initial),
                    _ => Expr::Load(place),
                }
            }
            _ => value.into_effect(),
        }
    }

    pub fn integer(&self, value: Value) -> Result<Expr> {
        if value.ty.is_integral() { Ok(self.load(value)) } else { Err(value.mismatch(Type::INT)) }
    }

    /// 0 or 1.
    pub(super) fn boolean(&self, value: Value) -> Result<Expr> {
        let span = value.span;
        match value.ty {
            Type::Boolean => Ok(self.load(value)),
            Type::Integer(_) => Ok(fold::nonzero(self.load(value), span)),
            _ => Err(value.mismatch("a condition")),
        }
    }

    pub(super) fn real(&mut self, value: Value) -> Result<Expr> {
        let span = value.span;
        let feature = match value.ty {
            Type::Real => return Ok(self.load(value)),
            Type::Integer(_) | Type::Boolean => {
                return Ok(fold::real(RealOp::FromInteger, vec![self.load(value)], span));
            }
            Type::Clock => {
                "a clock, or the difference of two, can only be compared with an integer"
            }
            Type::Hybrid => "the value of a hybrid clock is not known in symbolic checking",
            _ => return Err(value.mismatch("a number")),
        };
        let unsupported = self.beyond_symbolic(span, feature)?;
        Ok(match value.into_effect() {
            Expr::Address(place) if place.fixed().is_some() => unsupported,
            effect => Expr::Sequence(vec![effect, unsupported]),
        })
    }

    /// `value` as it is stored in a cell of type `ty`.
    pub(super) fn convert(&mut self, value: Value, ty: &Type) -> Result<Expr> {
        match ty {
            Type::Integer(_) => self.integer(value),
            Type::Boolean => self.boolean(value),
            Type::Real => self.real(value),
            Type::Scalar(_) | Type::String if ty.admits(&value.ty) => Ok(self.load(value)),
            _ => Err(value.mismatch(ty)),
        }
    }

    /// Lowers something, and also says whether it assigns, and where first.
    pub(super) fn watching_writes<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Option<Span>)> {
        let outer = self.writes.first.take();
        let lowered = lower(self);
        let first = self.writes.first;
        self.writes.first = outer.or(first);
        Ok((lowered?, first))
    }

    /// Lowers `what`, which must not assign.
    pub fn without_effects<T>(
        &mut self,
        what: &str,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        match self.watching_writes(lower)? {
            (lowered, None) => Ok(lowered),
            (_, Some(span)) => {
                Err(Diagnostic::new(span, format!("{what} cannot change a variable")))
            }
        }
    }
}

//! Functions: their definitions and their calls.

use std::sync::Arc;

use horolog_model::{Diagnostic, Expr, Function, FunctionId, Place, Span, Stmt};

use super::assignment::store;
use super::statement::Frame;
use super::value::{Access, Writes};
use super::{Form, Lowerer, Symbol, Type, Value, fold};
use crate::Result;
use crate::syntax::tree::{self, Kind, Name, Node};

/// What a caller needs to know.
#[derive(Debug)]
pub(crate) struct Signature {
    /// `None` for an external function.
    id: Option<FunctionId>,
    returns: Type,
    parameters: Vec<(Type, Passing)>,
    /// As in [`Access::owners`].
    writes: u64,
    /// The height of its body, through the functions that it calls.
    height: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Passing {
    Value,
    Reference,
    ConstantReference,
}

pub(crate) fn check_arity(name: Name, expected: usize, given: usize) -> Result<()> {
    if expected == given {
        return Ok(());
    }
    let plural = if expected == 1 { "" } else { "s" };
    let message =
        format!("`{}` takes {expected} argument{plural}, but is given {given}", name.text);
    Err(Diagnostic::new(name.span, message))
}

impl<'a> Lowerer<'_, 'a> {
    pub fn define_function(&mut self, function: &tree::Function<'a>) -> Result<()> {
        let cells = self.network.cells.len();
        // A constant reference to a single value is as good as a copy, unless the function writes.
        let (mut signature, mut lowered) = self.function(function, Passing::Value)?;
        let is_constant_reference = |(p, (_, passing)): (&tree::Parameter, &(Type, Passing))| {
            p.reference && *passing == Passing::Value
        };
        if signature.writes != 0
            && function.parameters.iter().zip(&signature.parameters).any(is_constant_reference)
        {
            self.network.to_mut().cells.truncate(cells);
            (signature, lowered) = self.function(function, Passing::ConstantReference)?;
        }
        let name = function.name;
        if signature.writes != 0 && matches!(name.text, "__ON_CONSTRUCT__" | "__ON_BEGIN__") {
            self.give_up(
                name.span,
                "a function that sets variables before the search is not supported",
            );
        }
        if function.body.is_some() {
            signature.id = Some(FunctionId::new(self.network.functions.len()));
            self.network.to_mut().functions.push(lowered);
        }
        self.declare(name, Symbol::Function(Arc::new(signature)))
    }

    fn function(
        &mut self,
        function: &tree::Function<'a>,
        constant_scalars: Passing,
    ) -> Result<(Signature, Function)> {
        let returns = self.resolve_type(&function.returns)?.ty;
        if !returns.is_data() {
            return Err(Diagnostic::new(
                function.returns.span,
                format!("a function cannot return {returns}"),
            ));
        }
        let mut lowered = Function {
            name: self.qualified_name(function.name.text),
            parameters: Vec::new(),
            returns: (!matches!(returns, Type::Void)).then(|| returns.cell_kind().range()),
            body: Vec::new(),
            span: function.name.span,
        };
        self.frame = Frame::function(function.name.text, returns.clone());
        self.writes = Writes::default();
        let parameters = self.scoped(|lowerer| {
            let parameters = (function.parameters.iter())
                .map(|parameter| lowerer.parameter(parameter, constant_scalars, &mut lowered))
                .collect::<Result<_>>()?;
            // The body may hide a parameter.
            lowerer.scoped(|lowerer| {
                let mut body = function.body.iter().flatten();
                body.try_for_each(|statement| lowerer.statement(statement, &mut lowered.body))
            })?;
            Ok(parameters)
        })?;
        let (frame, writes) = (std::mem::take(&mut self.frame), std::mem::take(&mut self.writes));
        let signature = Signature {
            id: None,
            returns,
            parameters,
            writes: writes.owners,
            height: frame.deepest,
        };
        Ok((signature, lowered))
    }

    fn parameter(
        &mut self,
        parameter: &tree::Parameter<'a>,
        constant_scalars: Passing,
        function: &mut Function,
    ) -> Result<(Type, Passing)> {
        let name = parameter.declarator.name;
        let declared = self.declared_type(&parameter.ty, &parameter.declarator)?;
        let (ty, passing) = match (declared.ty, parameter.reference, declared.constant) {
            (ty, true, false) => (ty, Passing::Reference),
            (ty, true, true) if ty.is_aggregate() => (ty, Passing::ConstantReference),
            (ty, true, true) => (ty, constant_scalars),
            // Statistical models pass a clock's value.
            (Type::Clock | Type::Hybrid, ..) => (Type::Real, Passing::Value),
            (ty, ..) if ty.is_data() => (ty, Passing::Value),
            _ => return Err(super::declaration::needs_reference(name)),
        };
        let own = if declared.constant { Access::READ_ONLY } else { Access::LOCAL };
        let by_address = passing != Passing::Value || ty.is_aggregate();
        let cell = if by_address { self.address_cell(name)? } else { self.local(name, &ty)? };
        let symbol = match passing {
            Passing::Reference => {
                Symbol::Reference(ty.clone(), cell, Access::parameter(function.parameters.len()))
            }
            Passing::ConstantReference => Symbol::Reference(ty.clone(), cell, own),
            Passing::Value if by_address => {
                let source =
                    Symbol::Reference(ty.clone(), cell, own).value(name)?.into_place(&ty)?.0;
                let copy = self.local(name, &ty)?;
                let target = Place::cell(copy, name.span);
                function.body.push(Stmt::Do(Expr::Copy {
                    target,
                    source: source.into(),
                    len: ty.cells(),
                }));
                Symbol::Variable(ty.clone(), copy, own)
            }
            Passing::Value => Symbol::Variable(ty.clone(), cell, own),
        };
        function.parameters.push(cell);
        self.declare(name, symbol)?;
        Ok((ty, passing))
    }

    pub(super) fn call(
        &mut self,
        callee: &Node<'a>,
        arguments: &[Node<'a>],
        span: Span,
    ) -> Result<Value> {
        if let Kind::Name(text) = callee.kind
            && !matches!(self.find(text), Some(Symbol::Function(_)))
            && let Some(value) =
                self.builtin_call(Name { text, span: callee.span }, arguments, span)?
        {
            return Ok(value);
        }
        let (name, signature) = match self.symbol(callee)? {
            (name, Symbol::Function(signature)) => (name, signature.clone()),
            (Name { text, span }, _) => {
                return Err(Diagnostic::new(span, format!("`{text}` is not a function")));
            }
        };
        check_arity(name, signature.parameters.len(), arguments.len())?;
        let calls = self.calls;
        let arguments = (arguments.iter().enumerate())
            .map(|(index, argument)| self.argument(&signature, index, argument))
            .collect::<Result<Vec<_>>>()?;
        // The callee may read a record argument after it has made calls of its own.
        self.calls.all += 1;
        self.keep_results_apart(calls, span)?;
        self.result(name, &signature, arguments, span)
    }

    fn argument(&mut self, signature: &Signature, index: usize, node: &Node<'a>) -> Result<Expr> {
        let (ty, passing) = &signature.parameters[index];
        let span = node.span;
        if *passing == Passing::Reference {
            let value = self.target(node)?;
            let hybrid = |ty: &Type| ty.shape().has_hybrids;
            if hybrid(&value.ty) != hybrid(ty) && ty.admits(&value.ty) {
                return self.beyond_symbolic(
                    span,
                    "a hybrid clock and a clock cannot stand for each other",
                );
            }
            let (place, access) = value.into_writable(ty)?;
            if signature.id.is_none() {
                self.give_up(
                    span,
                    "an external function that may change a variable is not supported",
                );
            }
            if signature.writes & Access::parameter(index).owners != 0 {
                self.writes.note(access.owners, span);
            }
            return Ok(fold::address(place));
        }
        let value = self.value(node)?;
        let in_memory = matches!(value.form, Form::Place(..)) && ty.admits(&value.ty);
        if ty.is_aggregate() || *passing == Passing::ConstantReference && in_memory {
            return Ok(fold::address(value.into_place(ty)?.0));
        }
        let value = self.convert(value, ty)?;
        // Only a function that writes wants a copy here, and a query that calls one is refused.
        if *passing == Passing::Value || self.in_query() {
            return Ok(value);
        }
        let copy = Place::cell(self.local(Name { text: "argument", span }, ty)?, span);
        Ok(Expr::Sequence(vec![store(copy.clone(), value), Expr::Address(copy)]))
    }

    #[inline(never)]
    fn result(
        &mut self,
        name: Name,
        signature: &Signature,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Value> {
        let ty = signature.returns.clone();
        self.descend(signature.height, span, |_| Ok(()))?;
        if signature.writes & Access::STATE.owners != 0 {
            self.writes.note(Access::STATE.owners, span);
        }
        let call = match signature.id {
            Some(id) => {
                let known = |argument: &Expr| matches!(argument, Expr::Const(_) | Expr::Address(_));
                let foldable =
                    signature.writes == 0 && !ty.is_aggregate() && arguments.iter().all(known);
                let call = Expr::Call(id, arguments, span);
                foldable.then(|| self.try_evaluate(&call)).flatten().map_or(call, Expr::Const)
            }
            None => {
                let feature = format!("the external function `{}` is not supported", name.text);
                arguments.push(self.beyond_symbolic(span, &feature)?);
                Expr::Sequence(arguments)
            }
        };
        if !ty.is_aggregate() {
            return Ok(Value::new(ty, call, span));
        }
        let result = Value::at(ty.clone(), call, Access::READ_ONLY, span);
        if self.in_query() {
            self.calls.of_records += 1;
            return Ok(result);
        }
        // The result lies in the callee's cells, which the next call overwrites.
        let target = Place::cell(self.local(Name { text: "result", span }, &ty)?, span);
        let copy = Expr::Copy { target, source: result.into_place(&ty)?.0.into(), len: ty.cells() };
        Ok(Value::at(ty, copy, Access::READ_ONLY, span))
    }

    /// A query has no cells in which to keep one call's record while it makes another call.
    pub(super) fn keep_results_apart(&mut self, before: CallCount, span: Span) -> Result<()> {
        if self.calls.of_records > before.of_records && self.calls.all > before.all + 1 {
            self.beyond_symbolic(
                span,
                "a query cannot make a call while it holds a record that a function has returned",
            )?;
        }
        Ok(())
    }
}

/// The calls that have been lowered, and those of them in a query that return a record.
#[derive(Clone, Copy, Default)]
pub(super) struct CallCount {
    all: usize,
    of_records: usize,
}

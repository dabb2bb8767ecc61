//! Declarations of variables, types and templates' parameters, with their initial values.

use horolog_model::{CellId, CellKind, Diagnostic, Expr, Place, Span, Stmt, Storage};

use super::assignment::store;
use super::types::{Qualified, domain_of};
use super::value::Access;
use super::{Domain, Lowerer, Symbol, Type, Value, fold};
use crate::syntax::tree::{Declaration, Declarator, Initialiser, Name, Parameter, TypeName};
use crate::{Result, spelling};

/// The first value of some cells of a variable.
struct Piece {
    offset: u32,
    source: Source,
    span: Span,
}

enum Source {
    Value(Expr),
    Cells(Place, u32),
}

pub(super) fn needs_reference(name: Name) -> Diagnostic {
    let message = format!("clocks and channels are passed by reference: write `&{}`", name.text);
    Diagnostic::new(name.span, message)
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn declared_type(
        &mut self,
        ty: &TypeName<'a>,
        declarator: &Declarator<'a>,
    ) -> Result<Qualified> {
        let base = self.resolve_type(ty)?;
        let ty = self.with_dimensions(base.ty, &declarator.dimensions, declarator.name.span)?;
        Ok(Qualified { ty, ..base })
    }

    /// Declares variables or types. The statements that initialise locals go to `out`.
    pub fn declaration(
        &mut self,
        declaration: &Declaration<'a>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let base = self.resolve_type(&declaration.ty)?;
        for Declarator { name, dimensions, initialiser, .. } in &declaration.declarators {
            let ty = self.with_dimensions(base.ty.clone(), dimensions, name.span)?;
            let declared = Qualified { ty, ..base };
            let symbol = if declaration.typedef {
                Symbol::Type(declared)
            } else {
                let mut pieces = Vec::new();
                if let Some(initialiser) = initialiser {
                    self.pieces(initialiser, &declared.ty, 0, &mut pieces)?;
                } else if declared.constant {
                    return Err(Diagnostic::new(name.span, "a constant needs a value"));
                }
                match self.frame.name {
                    Some(_) => self.local_variable(*name, declared, pieces, out)?,
                    None => self.variable(*name, declared, &pieces)?,
                }
            };
            self.declare(*name, symbol)?;
        }
        Ok(())
    }

    /// Declares a variable of a format that has only these: all its cells start at `initial`.
    pub fn plain_variable(&mut self, name: Name<'a>, ty: Type, initial: i32) -> Result<CellId> {
        let first = self.allocate(name, &ty, Storage::State)?;
        (first.index()..self.network.cells.len())
            .try_for_each(|cell| self.initialise(cell, initial.into(), name.span))?;
        self.declare(name, Symbol::Variable(ty, first, Access::STATE))?;
        Ok(first)
    }

    fn variable(&mut self, name: Name, declared: Qualified, pieces: &[Piece]) -> Result<Symbol> {
        let Qualified { ty, constant, meta } = declared;
        let storage = match (constant, meta) {
            (true, _) => Storage::Constant,
            (_, true) => Storage::Meta,
            _ => Storage::State,
        };
        let mut values = Vec::with_capacity(pieces.len());
        for Piece { offset, source, span } in pieces {
            let run = match source {
                Source::Value(expr) => self.evaluate_or_give_up(expr, *span)?.into_iter().collect(),
                Source::Cells(place, len) => self.evaluate_cells(place, *len)?,
            };
            values.extend((*offset..).zip(run).map(|(offset, value)| (offset, value, *span)));
        }
        let first = self.allocate(name, &ty, storage)?;
        for (offset, value, span) in values {
            self.initialise(first.index() + offset as usize, value, span)?;
        }
        let cells = &self.network.cells[first.index()..];
        if pieces.is_empty() && cells.iter().any(|cell| cell.initial != 0) {
            let message = format!(
                "0 is outside the range of `{}`, so it starts at its least value",
                name.text
            );
            self.warn(name.span, message);
        }
        if constant && !ty.is_aggregate() {
            let value = self.network.to_mut().cells.pop().map_or(0, |cell| cell.initial);
            return Ok(Symbol::Constant(ty, value));
        }
        Ok(Symbol::Variable(ty, first, if constant { Access::READ_ONLY } else { Access::STATE }))
    }

    fn initialise(&mut self, cell: usize, value: i64, span: Span) -> Result<()> {
        let cell = &mut self.network.to_mut().cells[cell];
        let (min, max) = cell.kind.range();
        match cell.kind {
            _ if (min..=max).contains(&value) => cell.initial = value,
            CellKind::Clock(_) => {
                self.give_up(span, "a clock that does not start at 0 is not supported")
            }
            _ => {
                let message = format!(
                    "{value} is outside the range of `{}`, which is {min} to {max}",
                    cell.name
                );
                return Err(Diagnostic::new(span, message));
            }
        }
        Ok(())
    }

    fn local_variable(
        &mut self,
        name: Name,
        declared: Qualified,
        pieces: Vec<Piece>,
        out: &mut Vec<Stmt>,
    ) -> Result<Symbol> {
        let ty = declared.ty.clone();
        if !ty.is_data() {
            return Err(Diagnostic::new(name.span, "a function cannot declare clocks or channels"));
        }
        let known = |piece: &Piece| matches!(piece.source, Source::Value(Expr::Const(_)));
        if declared.constant && pieces.iter().all(known) {
            return self.variable(name, declared, &pieces);
        }
        let first = self.local(name, &ty)?;
        let at = |offset| Place { offset, ..Place::cell(first, name.span) };
        if pieces.is_empty() {
            out.push(Stmt::Do(if ty.is_aggregate() {
                let source = Place::cell(self.allocate(name, &ty, Storage::Constant)?, name.span);
                Expr::Copy { target: at(0), source: source.into(), len: ty.cells() }
            } else {
                store(at(0), Expr::Const(self.network.cells[first.index()].initial))
            }));
        }
        out.extend(pieces.into_iter().map(|Piece { offset, source, .. }| {
            Stmt::Do(match source {
                Source::Value(value) => store(at(offset), value),
                Source::Cells(source, len) => {
                    Expr::Copy { target: at(offset), source: source.into(), len }
                }
            })
        }));
        Ok(Symbol::Variable(
            ty,
            first,
            if declared.constant { Access::READ_ONLY } else { Access::LOCAL },
        ))
    }

    /// Matches an initialiser against the type of the cells from `offset` on.
    fn pieces(
        &mut self,
        initialiser: &Initialiser<'a>,
        ty: &Type,
        offset: u32,
        out: &mut Vec<Piece>,
    ) -> Result<()> {
        let (parts, span) = match initialiser {
            Initialiser::Value(node) => {
                let value = self.value(node)?;
                out.push(self.piece(value, ty, offset)?);
                return Ok(());
            }
            Initialiser::List(parts, span) => (parts, *span),
        };
        let expected = match ty {
            Type::Array(array) => array.domain.len(),
            Type::Record(record) => record.fields.len(),
            _ => return Err(Diagnostic::new(span, format!("expected {ty}, found a list"))),
        };
        if parts.len() != expected {
            return Err(Diagnostic::new(
                span,
                format!("expected {expected} values, found {}", parts.len()),
            ));
        }
        let mut given = vec![false; expected];
        let mut next = 0;
        for (label, part) in parts {
            if let Some(label) = label {
                let fields = if let Type::Record(record) = ty { &record.fields[..] } else { &[] };
                let names = || fields.iter().map(|field| &*field.name);
                let position = names().position(|name| name == label.text);
                next = position
                    .ok_or_else(|| spelling::unknown(*label, "is not a field here", names()))?;
            }
            if given.get(next) != Some(&false) {
                return Err(Diagnostic::new(span, "each field needs exactly one value"));
            }
            given[next] = true;
            let (inner, start) = match ty {
                Type::Record(record) => (&record.fields[next].ty, record.fields[next].offset),
                Type::Array(array) => (&array.element, next as u32 * array.element.cells()),
                _ => unreachable!("only these have parts"),
            };
            self.pieces(part, inner, offset + start, out)?;
            next += 1;
        }
        Ok(())
    }

    fn piece(&mut self, value: Value, ty: &Type, offset: u32) -> Result<Piece> {
        let span = value.span;
        let source = match ty {
            Type::Array(_) | Type::Record(_) if ty.is_data() => {
                Source::Cells(value.into_place(ty)?.0, ty.cells())
            }
            Type::Clock => Source::Value(self.real(value)?),
            Type::Hybrid => Source::Value(self.real(value).map(|_| Expr::Const(0))?),
            _ if ty.is_data() => Source::Value(self.convert(value, ty)?),
            _ => {
                return Err(Diagnostic::new(span, format!("{ty} cannot be initialised like this")));
            }
        };
        Ok(Piece { offset, source, span })
    }

    /// What a template's parameter stands for in the process at hand. A parameter that is only
    /// `forwarded` to another template takes no cells of the state.
    pub fn bind(
        &mut self,
        parameter: &Parameter<'a>,
        argument: Value,
        forwarded: bool,
    ) -> Result<Symbol> {
        let name = parameter.declarator.name;
        let mut declared = self.declared_type(&parameter.ty, &parameter.declarator)?;
        let in_memory =
            matches!(argument.form, super::Form::Place(..)) && declared.ty.admits(&argument.ty);
        if parameter.reference && (in_memory || !declared.constant) {
            let (ty, span) = (argument.ty.clone(), argument.span);
            let (place, access) = match declared.constant {
                true => (argument.into_place(&declared.ty)?.0, Access::READ_ONLY),
                false => argument.into_writable(&declared.ty)?,
            };
            let cell = self.evaluate(&fold::address(place), span)?;
            return Ok(Symbol::Variable(ty, CellId(cell as u32), access));
        }
        if !declared.ty.is_data() {
            return Err(needs_reference(name));
        }
        declared.constant |= forwarded;
        let piece = self.piece(argument, &declared.ty, 0)?;
        self.variable(name, declared, &[piece])
    }

    /// The values of a parameter that the system line leaves free.
    pub fn free_parameter(&mut self, parameter: &Parameter<'a>) -> Result<Domain> {
        let name = parameter.declarator.name;
        match self.declared_type(&parameter.ty, &parameter.declarator)?.ty {
            ty @ (Type::Integer(Some(_)) | Type::Scalar(_) | Type::Boolean)
                if !parameter.reference && ty.cell_kind() != Type::INT32.cell_kind() =>
            {
                domain_of(&ty, name.span)
            }
            _ => {
                let message = format!(
                    "`{}` gets no argument, so it must be a bounded integer or a scalar, passed by value",
                    name.text
                );
                Err(Diagnostic::new(name.span, message))
            }
        }
    }
}

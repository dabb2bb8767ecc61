//! The cells that a variable takes, and their names.

use std::fmt::Write;

use horolog_model::{Cell, CellId, CellKind, ClockId, Span, Storage};

use super::{Lowerer, Type};
use crate::syntax::tree::Name;
use crate::{Result, limits};

impl Lowerer<'_, '_> {
    pub(super) fn local(&mut self, name: Name, ty: &Type) -> Result<CellId> {
        self.allocate(name, ty, Storage::Local)
    }

    pub(super) fn address_cell(&mut self, name: Name) -> Result<CellId> {
        let cell = self.local(name, &Type::Boolean)?;
        self.network.to_mut().cells[cell.index()].kind = CellKind::Address;
        Ok(cell)
    }

    /// New cells, each with the value 0 or, if that is outside its range, its least one.
    pub fn allocate(&mut self, name: Name, ty: &Type, storage: Storage) -> Result<CellId> {
        let first = self.network.cells.len();
        limits::CELLS.check(first + ty.shape().cells, name.span)?;
        self.lay_out(&mut self.qualified_name(name.text), ty, storage, name.span)?;
        Ok(CellId::new(first))
    }

    fn lay_out(
        &mut self,
        name: &mut String,
        ty: &Type,
        storage: Storage,
        span: Span,
    ) -> Result<()> {
        let stem = name.len();
        let network = self.network.to_mut();
        let (kind, storage) = match ty {
            Type::Array(array) => {
                return (array.domain.min..=array.domain.max).try_for_each(|index| {
                    name.truncate(stem);
                    write!(name, "[{index}]").expect("a string takes any text");
                    self.lay_out(name, &array.element, storage, span)
                });
            }
            Type::Record(record) => {
                return record.fields.iter().try_for_each(|field| {
                    name.truncate(stem);
                    name.extend([".", &field.name]);
                    self.lay_out(name, &field.ty, storage, span)
                });
            }
            Type::Clock => {
                network.clocks.push(CellId::new(network.cells.len()));
                limits::CLOCKS.check(network.clocks.len(), span)?;
                (CellKind::Clock(ClockId::new(network.clocks.len() - 1)), Storage::Constant)
            }
            Type::Hybrid => (CellKind::Real, Storage::Constant),
            Type::Channel(channel) => (CellKind::Channel(*channel), Storage::Constant),
            _ => (ty.cell_kind(), storage),
        };
        let (min, max) = kind.range();
        let initial = if (min..=max).contains(&0) { 0 } else { min };
        network.cells.push(Cell { name: name.clone(), kind, storage, initial, span });
        self.spend(1 + name.len() / 32, span)
    }
}

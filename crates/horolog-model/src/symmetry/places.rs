//! Places as terms: a cell, or a table that gives the cells for each base and each index.

use super::Token;
use super::describe::Describer;
use super::effects::{Effect, Selector, Use};
use super::expressions::{ANY, Value};
use super::sorts::Sort;
use crate::addresses::Addresses;
use crate::{Base, BinaryOp, CellId, Expr, Place, Storage};

/// What a place can stand for.
pub(super) struct Table {
    /// A set of rows: the base if it is computed, the indices, and the cells that they lead to.
    node: Token,
    /// The cells of all rows, with the last index running fastest.
    pub cells: Vec<CellId>,
    indices: Vec<Sort>,
    /// What each cell of a row holds.
    values: Vec<Value>,
    /// Whether some of the cells are outside the state.
    has_locals: bool,
}

/// All that a table depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    bases: Vec<usize>,
    computed: bool,
    offset: u32,
    /// The first value, the length and the stride of each index.
    indices: Vec<(i32, u32, u32)>,
    len: u32,
}

/// An index as `expr`, and the value of that which names the first element.
fn without_shift(index: &crate::Index) -> (&Expr, i32) {
    let shifted = |by: i64| {
        let first = i64::from(index.min).checked_add(by)?;
        i32::try_from(first + i64::from(index.len)).and(i32::try_from(first)).ok()
    };
    match &index.value {
        Expr::Binary(BinaryOp::Subtract, expr, by, _)
            if let Expr::Const(by) = **by
                && let Some(first) = shifted(by) =>
        {
            (expr, first)
        }
        expr => (expr, index.min),
    }
}

impl Describer<'_> {
    /// A place of one cell. Gives what it holds, and the cell or the number of its table.
    pub fn scalar(&mut self, place: &Place) -> (Value, Result<CellId, usize>) {
        let found = self.locate(place, 1);
        let value = match found {
            Ok(cell) => self.held(cell),
            Err(table) => self.tables[table].values[0],
        };
        (value, found)
    }

    /// A place of so many cells. Gives what each holds.
    pub fn run(&mut self, place: &Place, len: u32, how: Use) -> Vec<Value> {
        let found = self.locate(place, len);
        self.used(place, found, how);
        found.map_or_else(|table| self.tables[table].values.clone(), |cell| vec![self.held(cell)])
    }

    pub fn used(&mut self, place: &Place, found: Result<CellId, usize>, how: Use) {
        let table = match found {
            Ok(cell) => return self.effects.push(Effect::Cell(cell, how)),
            Err(table) => table,
        };
        let (mut selectors, mut stride) = (Vec::new(), self.tables[table].values.len());
        for index in place.indices.iter().rev() {
            let ((expr, first), len) = (without_shift(index), index.len as usize);
            if let Expr::Load(place) = expr
                && let Some(variable) = place.fixed()
            {
                selectors.push(Selector { variable, first: first.into(), stride, len });
            }
            stride = stride.saturating_mul(len);
        }
        self.effects.push(Effect::Table(table, how, selectors));
    }

    pub fn held(&self, cell: CellId) -> Value {
        let range = self.network.cells[cell.index()].kind.range();
        Value { sort: Sort::of(cell), range: if self.keeps_ranges { range } else { ANY } }
    }

    /// A cell by its name.
    pub fn cell(&mut self, cell: CellId) {
        self.term.push(self.point_of(cell));
        self.name(cell);
    }

    fn name(&mut self, cell: CellId) {
        if self.network.cells[cell.index()].storage == Storage::Local {
            let now = self.effects.len();
            self.named.entry(cell).or_insert((now, now)).1 = now;
            self.effects.push(Effect::Name);
        }
    }

    /// A reference names only the first cell of a record or array, but reaches all. So each counts
    /// as named wherever the first is, or everywhere if that is not kept track of.
    pub fn name_through_references(&mut self) {
        let mut reached = Vec::new();
        for (shape, &table) in self.shapes.iter().filter(|(shape, _)| shape.computed) {
            let cells = &self.tables[table].cells;
            let rows = cells.chunks((cells.len() / shape.bases.len().max(1)).max(1));
            for (&base, cells) in shape.bases.iter().zip(rows) {
                let named = cells.iter().filter(|&cell| self.named.contains_key(cell));
                reached.extend(named.map(|&cell| (CellId::new(base), cell)));
            }
        }
        // References to parts of what a reference names take further rounds.
        let mut grown = true;
        while std::mem::take(&mut grown) {
            for &(base, cell) in &reached {
                let (first, last) = self.named.get(&base).copied().unwrap_or((0, usize::MAX));
                let own = self.named[&cell];
                let wider = (own.0.min(first), own.1.max(last));
                self.named.insert(cell, wider);
                grown |= wider != own;
            }
        }
    }

    /// Describes a place of so many cells, and gives the one cell or the number of the table.
    fn locate(&mut self, place: &Place, len: u32) -> Result<CellId, usize> {
        if let Some(cell) = place.fixed().filter(|_| len == 1) {
            self.cell(cell);
            return Ok(cell);
        }
        let mark = self.term.mark();
        let bases = match &place.base {
            Base::Cell(cell) => vec![cell.index()],
            Base::Computed(base) => {
                self.number(base);
                let (network, observed) = (self.network, &self.observed);
                let addresses =
                    self.addresses.get_or_insert_with(|| Addresses::new(network, observed));
                addresses.cells(&Place { offset: 0, indices: Vec::new(), ..place.clone() })
            }
        };
        let computed = matches!(place.base, Base::Computed(_));
        let indices = place.indices.iter().map(|i| (without_shift(i).1, i.len, i.stride)).collect();
        let shape = Shape { bases, computed, offset: place.offset, indices, len };
        let table = self.shapes.get(&shape).copied().unwrap_or_else(|| self.tabulate(shape));
        for (at, index) in place.indices.iter().enumerate() {
            let (expr, first) = without_shift(index);
            let value = self.expr(expr);
            self.sorts.unite(value.sort, self.tables[table].indices[at]);
            self.fails_outside(
                value.range,
                (first.into(), i64::from(first) + i64::from(index.len) - 1),
            );
        }
        self.term.push(self.tables[table].node);
        self.term.form(b"pick", mark);
        if !computed && self.tables[table].has_locals && self.spend(self.tables[table].cells.len())
        {
            self.tables[table].cells.clone().into_iter().for_each(|cell| self.name(cell));
        }
        Err(table)
    }

    fn tabulate(&mut self, shape: Shape) -> usize {
        let indices: Vec<_> = shape.indices.iter().map(|_| self.sorts.fresh()).collect();
        let nothing = |_| Value { sort: self.sorts.fresh(), range: (i64::MAX, i64::MIN) };
        let mut values: Vec<_> = (0..shape.len).map(nothing).collect();
        let per_base =
            shape.indices.iter().fold(1, |rows: usize, i| rows.saturating_mul(i.1 as usize));
        let rows = per_base.saturating_mul(shape.bases.len());
        let rows =
            if self.spend(rows.saturating_mul(values.len() + indices.len())) { rows } else { 0 };
        let (mark, mut cells) = (self.term.mark(), Vec::new());
        for row in 0..rows {
            let (base, start) = (shape.bases[row / per_base], self.term.mark());
            if shape.computed {
                self.term.push(self.point_of(CellId::new(base)));
            }
            let (mut address, mut rest) = (base + shape.offset as usize, row);
            for (&(first, len, stride), &sort) in shape.indices.iter().zip(&indices).rev() {
                let position = rest % len as usize;
                (address, rest) = (address + position * stride as usize, rest / len as usize);
                self.term.push(self.sorts.constant(sort, first + position as i32));
            }
            for (value, cell) in values.iter_mut().zip((address..).map(CellId::new)) {
                let held = self.held(cell);
                self.sorts.unite(value.sort, held.sort);
                value.range = (value.range.0.min(held.range.0), value.range.1.max(held.range.1));
                self.term.push(self.point_of(cell));
                cells.push(cell);
            }
            self.term.sequence(start);
        }
        values.iter_mut().filter(|_| rows == 0).for_each(|value| value.range = ANY);
        let has_locals =
            cells.iter().any(|cell| self.network.cells[cell.index()].storage == Storage::Local);
        let node = self.term.cut(mark, true);
        self.tables.push(Table { node, cells, indices, values, has_locals });
        self.shapes.insert(shape, self.tables.len() - 1);
        self.tables.len() - 1
    }
}

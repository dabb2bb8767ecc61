//! A cylindrical algebraic decomposition whose stacks are built when they are first asked for.

use std::cmp::Ordering;

use foldhash::HashMap;

use crate::lifting::Lifted;
use crate::projection::project;
use crate::stop::Result;
use crate::{PointId, Points, Poly, Section, SharedRoot, Stop};

/// A cell of some dimension. The cells of one stack have consecutive ids, in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub usize);

impl CellId {
    /// The one cell of dimension 0.
    pub const ROOT: CellId = CellId(0);
}

/// The cells above one cell: sectors at the even positions, sections at the odd ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
    /// The cell below.
    pub base: CellId,
    /// The lowest cell.
    pub first: CellId,
    /// The highest cell.
    pub last: CellId,
    /// The number of coordinates of its cells.
    pub dimension: usize,
    /// Where its rows start in the table of signs.
    signs: usize,
    /// Where the entries of its cells start, if they can carry stacks.
    inner: usize,
    /// The lowest cell of its [twin](Decomposition::twin), once that is known.
    twin: Option<CellId>,
}

impl Stack {
    /// The cells in rising order.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = CellId> + use<> {
        (self.first.0..=self.last.0).map(CellId)
    }

    /// How many cells are lower than `cell`.
    pub fn position(&self, cell: CellId) -> usize {
        cell.0 - self.first.0
    }

    /// Whether `cell` is a root rather than an interval.
    pub fn is_section(&self, cell: CellId) -> bool {
        self.position(cell) % 2 == 1
    }
}

/// A cell that is not of the last dimension.
#[derive(Clone, Copy, Default)]
struct Inner {
    sample: Option<PointId>,
    above: Option<usize>,
}

/// One of the given polynomials: its content times powers of basis polynomials, times a factor
/// that is positive everywhere.
struct Factored {
    content: Poly,
    powers: Vec<(usize, usize)>,
}

struct Level {
    basis: Vec<Poly>,
    given: Vec<Factored>,
}

/// Where the signs of a given polynomial are found.
#[derive(Clone, Copy)]
enum Column {
    Constant(Ordering),
    Table { dimension: usize, index: usize },
}

/// A decomposition on whose cells the given polynomials have constant signs.
pub struct Decomposition<'s> {
    points: Points<'s>,
    levels: Vec<Level>,
    columns: Vec<Column>,
    stacks: Vec<Stack>,
    /// For each cell, its stack.
    owners: Vec<usize>,
    inner: Vec<Inner>,
    signs: Vec<Ordering>,
    /// The lowest cell of a stack of the last dimension, by all signs in and under the stack.
    twins: HashMap<Vec<Ordering>, CellId>,
}

impl<'s> Decomposition<'s> {
    /// Projects `polys`, which are in the first `dimension` variables.
    pub fn new(dimension: usize, polys: &[Poly], stop: Stop<'s>) -> Result<Self> {
        let mut points = Points::new(stop);
        let bases = project(dimension, polys, &mut points)?.into_iter();
        let mut levels: Vec<_> = bases.map(|basis| Level { basis, given: Vec::new() }).collect();
        let mut columns = Vec::new();
        for poly in polys {
            let Some(var) = poly.var() else {
                columns.push(Column::Constant(poly.leading_sign()));
                continue;
            };
            let level = &mut levels[var.0];
            let (content, mut rest) = poly.split_content(stop)?;
            let mut powers = Vec::new();
            for (index, factor) in level.basis.iter().enumerate() {
                let mut exponent = 0;
                while let Some(quotient) = rest.divided(factor, stop)? {
                    (rest, exponent) = (quotient, exponent + 1);
                }
                powers.extend((exponent > 0).then_some((index, exponent)));
            }
            columns.push(Column::Table { dimension: var.0 + 1, index: level.given.len() });
            level.given.push(Factored { content, powers });
        }
        let root = CellId::ROOT;
        Ok(Self {
            points,
            levels,
            columns,
            stacks: vec![Stack {
                base: root,
                first: root,
                last: root,
                dimension: 0,
                signs: 0,
                inner: 0,
                twin: None,
            }],
            owners: vec![0],
            inner: vec![Inner { sample: Some(PointId::ORIGIN), above: None }],
            signs: Vec::new(),
            twins: HashMap::default(),
        })
    }

    /// The sample points, and any that the caller adds.
    pub fn points(&mut self) -> &mut Points<'s> {
        &mut self.points
    }

    /// The polynomials whose roots cut the stacks of this dimension.
    pub fn basis(&self, dimension: usize) -> &[Poly] {
        &self.levels[dimension - 1].basis
    }

    /// The number of stacks built so far.
    pub fn stacks_built(&self) -> usize {
        self.stacks.len() - 1
    }

    /// The stack that holds `cell`.
    #[inline]
    pub fn stack_of(&self, cell: CellId) -> &Stack {
        &self.stacks[self.owners[cell.0]]
    }

    /// The projection of `cell` to `dimension`, which is at most its own.
    #[inline]
    pub fn project(&self, mut cell: CellId, dimension: usize) -> CellId {
        while self.stack_of(cell).dimension > dimension {
            cell = self.stack_of(cell).base;
        }
        cell
    }

    /// The sign on `cell` of the given polynomial number `poly`, whose variables the cell has.
    #[inline]
    pub fn sign(&self, poly: usize, cell: CellId) -> Ordering {
        match self.columns[poly] {
            Column::Constant(sign) => sign,
            Column::Table { dimension, index } => {
                let cell = self.project(cell, dimension);
                let stack = self.stack_of(cell);
                let width = self.levels[dimension - 1].given.len();
                self.signs[stack.signs + stack.position(cell) * width + index]
            }
        }
    }

    /// The same place as `cell`, which is of the last dimension, in one representative of all the
    /// stacks along which each given polynomial has the same sequence of signs.
    #[inline]
    pub fn twin(&mut self, cell: CellId) -> CellId {
        let stack = self.stack_of(cell);
        let position = stack.position(cell);
        let first = stack.twin.unwrap_or_else(|| self.find_twin(self.owners[cell.0]));
        CellId(first.0 + position)
    }

    fn find_twin(&mut self, index: usize) -> CellId {
        let stack = self.stacks[index];
        let entries =
            (stack.position(stack.last) + 1) * self.levels[stack.dimension - 1].given.len();
        let mut signs = self.signs[stack.signs..][..entries].to_vec();
        signs.extend((0..self.columns.len()).map(|poly| self.sign(poly, stack.first)));
        *self.stacks[index].twin.insert(*self.twins.entry(signs).or_insert(stack.first))
    }

    fn inner(&mut self, cell: CellId) -> &mut Inner {
        let stack = *self.stack_of(cell);
        assert!(stack.dimension < self.levels.len(), "the cell is of the last dimension");
        &mut self.inner[stack.inner + stack.position(cell)]
    }

    /// A point of `cell`, which is not of the last dimension.
    pub fn sample(&mut self, cell: CellId) -> Result<PointId> {
        if let Some(sample) = self.inner(cell).sample {
            return Ok(sample);
        }
        let stack = *self.stack_of(cell);
        let low = (cell > stack.first).then(|| self.sample(CellId(cell.0 - 1))).transpose()?;
        let high = (cell < stack.last).then(|| self.sample(CellId(cell.0 + 1))).transpose()?;
        let base = self.sample(stack.base)?;
        let sample = self.points.between(base, low, high)?;
        self.inner(cell).sample = Some(sample);
        Ok(sample)
    }

    /// The sections above any point. They are those of the stack above the point's cell.
    pub fn sections(&mut self, base: PointId) -> Result<Vec<Section>> {
        let basis = &self.levels[self.points.next_var(base).0].basis;
        self.points.sections(basis, base)
    }

    /// The stack above `base`, which is not of the last dimension.
    pub fn stack(&mut self, base: CellId) -> Result<Stack> {
        if let Some(index) = self.inner(base).above {
            return Ok(self.stacks[index]);
        }
        let sample = self.sample(base)?;
        let dimension = self.stack_of(base).dimension + 1;
        let level = &self.levels[dimension - 1];
        let (signs, inner) = (self.signs.len(), self.inner.len());
        let mut build = |points: &mut Points| {
            let lifted = points.lift(&level.basis, sample)?;
            level.append_signs(&lifted, sample, points, &mut self.signs)?;
            Ok(lifted.sections)
        };
        // Nothing stands on the last dimension, which has most of the cells: its samples go.
        let sections = if dimension == self.levels.len() {
            self.points.scoped(build)?
        } else {
            let sections = build(&mut self.points)?;
            self.inner.push(Inner::default());
            for &SharedRoot { point, .. } in &sections {
                self.inner.extend([Inner { sample: Some(point), above: None }, Inner::default()]);
            }
            sections
        };
        let first = CellId(self.owners.len());
        let last = CellId(first.0 + 2 * sections.len());
        let stack = Stack { base, first, last, dimension, signs, inner, twin: None };
        self.owners.resize(last.0 + 1, self.stacks.len());
        self.inner(base).above = Some(self.stacks.len());
        self.stacks.push(stack);
        Ok(stack)
    }
}

impl Level {
    /// Appends a row for each cell above `base`, with the sign of each given polynomial.
    fn append_signs(
        &self,
        lifted: &Lifted,
        base: PointId,
        points: &mut Points,
        table: &mut Vec<Ordering>,
    ) -> Result<()> {
        let (start, width) = (table.len(), self.given.len());
        table.resize(start + (2 * lifted.sections.len() + 1) * width, Ordering::Equal);
        for (column, Factored { content, powers }) in self.given.iter().enumerate() {
            let mut sign = points.sign(content, base)?;
            for &(factor, exponent) in powers {
                sign = match lifted.last_signs[factor] {
                    Ordering::Equal => Ordering::Equal,
                    Ordering::Less if exponent % 2 == 1 => sign.reverse(),
                    _ => sign,
                };
            }
            // Downwards from the top sector, the sign flips at each root of odd multiplicity.
            let mut entries = table[start + column..].iter_mut().step_by(width).rev();
            let mut put = |sign| *entries.next().expect("each cell has a row") = sign;
            put(sign);
            for SharedRoot { owners, .. } in lifted.sections.iter().rev() {
                let mut multiplicity = 0;
                for &(owner, times) in owners {
                    let power = powers.iter().find(|power| power.0 == owner);
                    multiplicity += power.map_or(0, |power| power.1 * times);
                }
                put(if multiplicity == 0 { sign } else { Ordering::Equal });
                if multiplicity % 2 == 1 {
                    sign = sign.reverse();
                }
                put(sign);
            }
        }
        Ok(())
    }
}

//! Which values are identities: those that are only copied, tested for equality or against
//! constants, and used as indices.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{Point, Term, Token};
use crate::{CellId, CellKind, Network};

/// Cells and expressions whose values meet. A symmetry renames all values of a sort alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sort(u32);

impl Sort {
    /// That of numbers, which no symmetry changes.
    pub const NUMBER: Self = Self(0);

    pub fn of(cell: CellId) -> Self {
        Self(cell.0 + 1)
    }
}

/// A union-find in which the least member is the root, so that a root is `NUMBER` or a sort's first
/// cell wherever it can be.
pub(super) struct Sorts {
    parents: Vec<u32>,
    cells: u32,
    /// The constants of the term. Each stands there as a point counted down from the last number.
    constants: Vec<(Sort, i32)>,
    /// Ranges that a sort's values are tested against.
    ranges: Vec<(Sort, (i64, i64))>,
}

impl Sorts {
    pub fn new(network: &Network) -> Self {
        let own = |(cell, sort): (&crate::Cell, u32)| match cell.kind {
            CellKind::Integer { .. } => sort,
            _ => 0,
        };
        let parents = [0].into_iter().chain(network.cells.iter().zip(1..).map(own)).collect();
        let cells = network.cells.len() as u32;
        Self { parents, cells, constants: Vec::new(), ranges: Vec::new() }
    }

    pub fn fresh(&mut self) -> Sort {
        self.parents.push(self.parents.len() as u32);
        Sort(self.parents.len() as u32 - 1)
    }

    fn root(&mut self, Sort(mut at): Sort) -> u32 {
        while self.parents[at as usize] != at {
            self.parents[at as usize] = self.parents[self.parents[at as usize] as usize];
            at = self.parents[at as usize];
        }
        at
    }

    pub fn unite(&mut self, a: Sort, b: Sort) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// The first cell of a sort of identities. The answer is final once nothing is united any more.
    pub fn identities(&mut self, sort: Sort) -> Option<CellId> {
        self.root(sort).checked_sub(1).filter(|&cell| cell < self.cells).map(CellId)
    }

    /// Notes that it matters whether a value lies in the range.
    pub fn tested(&mut self, sort: Sort, range: (i64, i64)) {
        if sort != Sort::NUMBER {
            self.ranges.push((sort, range));
        }
    }

    /// What stands for a constant until [`settle`](Self::settle).
    pub fn constant(&mut self, sort: Sort, value: i32) -> Token {
        self.constants.push((sort, value));
        Token::Point(u32::MAX - (self.constants.len() as u32 - 1))
    }

    /// Turns the constants of the finished nodes into words or new points, and adds a token to the
    /// term for each sort with such points. Gives those sorts' cells, or `None` if that takes more
    /// than `budget` steps.
    pub fn settle(
        mut self,
        network: &Network,
        term: &mut Term,
        points: &mut Vec<Point>,
        mut budget: usize,
    ) -> Option<HashMap<CellId, Vec<CellId>>> {
        let (first_cell, known) = (network.processes.len() as u32, points.len() as u32);
        let mut values = BTreeMap::<CellId, BTreeMap<i32, u32>>::new();
        let constants = std::mem::take(&mut self.constants);
        for &(sort, value) in &constants {
            if let Some(first) = self.identities(sort) {
                values.entry(first).or_default().insert(value, 0);
            }
        }
        for (&first, values) in &mut values {
            for (&value, number) in values {
                *number = points.len() as u32;
                points.push(Point::Value(first, value));
            }
        }
        for token in &mut term.tokens {
            if let Token::Point(number) = *token
                && number >= known
            {
                let (sort, value) = constants[(u32::MAX - number) as usize];
                let point = self.identities(sort).map(|first| values[&first][&value]);
                *token = point.map_or(Token::Word(value.into()), Token::Point);
            }
        }

        let mut cells = HashMap::<_, Vec<_>>::default();
        for (cell, id) in network.cells.iter().zip((0..).map(CellId)) {
            if let Some(first) = self.identities(Sort::of(id)).filter(|c| values.contains_key(c)) {
                cells.entry(first).or_default().push(id);
                self.tested(Sort::of(id), cell.kind.range());
            }
        }
        let mut ranges = HashMap::<_, BTreeSet<_>>::default();
        for (sort, range) in std::mem::take(&mut self.ranges) {
            if let Some(first) = self.identities(sort) {
                ranges.entry(first).or_default().insert(range);
            }
        }
        for (first, values) in &values {
            let sort = term.mark();
            cells[first].iter().for_each(|cell| term.push(Token::Point(first_cell + cell.0)));
            term.set(sort);
            // Values that no point stands for stay as they are, so two sorts must agree on those.
            values.keys().for_each(|&value| term.word(value));
            for &(low, high) in ranges[first].iter().chain([&(i64::MIN, i64::MAX)]) {
                budget = budget.checked_sub(values.len())?;
                [low, high].into_iter().for_each(|end| term.word(end));
                let within = values.iter().filter(|&(&v, _)| (low..=high).contains(&v.into()));
                let mark = term.mark();
                within.for_each(|(_, &number)| term.push(Token::Point(number)));
                term.set(mark);
            }
            term.form(b"sort", sort);
            term.sequence(sort);
        }
        Some(cells)
    }
}

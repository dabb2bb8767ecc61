//! What code reads and writes, and so which pieces of it may run in any order.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use super::describe::Describer;
use super::sorts::Sort;
use crate::{CellId, FunctionId};

/// How a cell is used. Equal uses commute, but for `Write`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    Read,
    /// It is set to this constant.
    Set(i64),
    /// Something that is not negative is added, and nobody looks at the sum.
    Rise,
    /// The same, subtracted.
    Fall,
    Write,
}

/// An index that is just a variable: the `n`th cell of a table is meant where that variable has
/// the value `first + n / stride % len`.
#[derive(Clone, Copy)]
pub(super) struct Selector {
    pub variable: CellId,
    pub first: i64,
    pub stride: usize,
    pub len: usize,
}

/// Something that code may do.
pub(super) enum Effect {
    Cell(CellId, Use),
    /// Some cells of the table with this number.
    Table(usize, Use, Vec<Selector>),
    Call(FunctionId),
    /// A local is named here, whatever becomes of it.
    Name,
    /// It leaves a loop early; with a constant, always to the same place and with that result.
    Exit(Option<i64>),
    /// A run-time error, or no end.
    Fail,
}

/// A stretch of code, as positions in the list of all effects.
pub(super) type Piece = Range<usize>;

/// For each cell, who alone uses it and in which one way that commutes, as far as there are such.
#[derive(Default)]
struct Footprint(HashMap<CellId, (Option<i64>, Option<Use>)>);

impl Footprint {
    /// Tells whether the order of the users is still of no account.
    fn add(&mut self, cell: CellId, user: Option<i64>, how: Use) -> bool {
        let how = Some(how).filter(|&how| how != Use::Write);
        let known = self.0.entry(cell).or_insert((user, how));
        *known = (known.0.filter(|_| known.0 == user), known.1.filter(|_| known.1 == how));
        *known != (None, None)
    }
}

/// What each function does to cells that are not its own.
pub(super) type Summaries = Vec<BTreeSet<(CellId, Use)>>;

impl Describer<'_> {
    /// Whether the code since a position in the effects can neither fail nor change anything.
    pub fn is_harmless_since(&self, position: usize) -> bool {
        self.effects[position..].iter().all(|effect| match effect {
            Effect::Cell(_, how) | Effect::Table(_, how, _) => *how == Use::Read,
            Effect::Call(_) => self.in_condition,
            Effect::Name | Effect::Exit(_) => true,
            Effect::Fail => false,
        })
    }

    pub fn may_fail(&self, piece: Piece) -> bool {
        self.effects[piece].iter().any(|effect| matches!(effect, Effect::Fail))
    }

    /// A local is written before it is read, so it brings nothing into the only piece that names it.
    fn is_private(&self, cell: CellId, piece: &Piece) -> bool {
        self.named.get(&cell).is_some_and(|at| piece.start <= at.0 && at.1 < piece.end)
    }

    /// The uses of cells that are not private, each with the value of `variable` if that selects it.
    fn uses(
        &self,
        piece: &Piece,
        variable: Option<CellId>,
        summaries: &Summaries,
    ) -> Vec<(CellId, Use, Option<i64>)> {
        let mut uses = Vec::new();
        for effect in &self.effects[piece.clone()] {
            let before = uses.len();
            match effect {
                &Effect::Cell(cell, how) => uses.push((cell, how, None)),
                Effect::Table(table, how, selectors) => {
                    let selector = selectors.iter().find(|one| Some(one.variable) == variable);
                    let value =
                        |at: usize| selector.map(|s| s.first + (at / s.stride % s.len) as i64);
                    let cells = self.tables[*table].cells.iter().enumerate();
                    uses.extend(cells.map(|(at, &cell)| (cell, *how, value(at))));
                }
                Effect::Call(function) => {
                    uses.extend(summaries[function.index()].iter().map(|&(c, how)| (c, how, None)));
                }
                Effect::Name | Effect::Exit(_) | Effect::Fail => {}
            }
            if !self.spend(1 + uses.len() - before) {
                return Vec::new();
            }
        }
        uses.retain(|&(cell, ..)| Some(cell) == variable || !self.is_private(cell, piece));
        uses
    }

    pub fn summaries(&self) -> Summaries {
        let mut summaries = Summaries::new();
        for function in &self.functions {
            let uses = function.iter().flat_map(|f| self.uses(&f.piece, None, &summaries));
            let summary = uses.map(|(cell, how, _)| (cell, how)).collect();
            summaries.push(summary);
        }
        summaries
    }

    /// The values of a loop whose result may depend on their order are numbers.
    pub fn settle_loops(&mut self, summaries: &Summaries) {
        for (variable, piece, ends_early) in std::mem::take(&mut self.loops) {
            if self.sorts.identities(Sort::of(variable)).is_some()
                && !self.rounds_commute(variable, piece, ends_early, summaries)
            {
                self.sorts.unite(Sort::of(variable), Sort::NUMBER);
            }
        }
    }

    fn rounds_commute(
        &self,
        variable: CellId,
        piece: Piece,
        ends_early: bool,
        summaries: &Summaries,
    ) -> bool {
        let uses = self.uses(&piece, Some(variable), summaries);
        let exits = self.effects[piece.clone()].iter().filter_map(|effect| match *effect {
            Effect::Exit(result) => Some(result),
            _ => None,
        });
        let exits: BTreeSet<_> = exits.chain(ends_early.then_some(Some(0))).collect();
        let mut footprint = Footprint::default();
        // Rounds that an exit skips must have made no difference.
        let exits_agree =
            exits.len() == 1 && !exits.contains(&None) && !self.may_fail(piece.clone());
        self.is_private(variable, &piece)
            && (exits.is_empty() || exits_agree)
            && uses.into_iter().all(|(cell, how, round)| {
                (how == Use::Read || (exits.is_empty() && cell != variable))
                    && footprint.add(cell, round, how)
            })
    }

    /// Splits parties, each of which runs one of its pieces, into runs that may go in any order.
    /// Gives the length of each run.
    pub fn commuting_runs<'p>(
        &self,
        parties: impl Iterator<Item = &'p [Piece]>,
        summaries: &Summaries,
    ) -> Vec<usize> {
        let (mut runs, mut footprint) = (Vec::new(), Footprint::default());
        for (pieces, party) in parties.zip(0..) {
            let uses: Vec<_> = pieces.iter().flat_map(|p| self.uses(p, None, summaries)).collect();
            let joins = |footprint: &mut Footprint| {
                uses.iter().all(|&(cell, how, _)| footprint.add(cell, Some(party), how))
            };
            match runs.last_mut() {
                Some(run) if joins(&mut footprint) => *run += 1,
                _ => {
                    footprint.0.clear();
                    joins(&mut footprint);
                    runs.push(1);
                }
            }
        }
        runs
    }
}

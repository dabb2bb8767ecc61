//! Keeps lists of moves short, and their labels as disjoint as they can be.

use super::expansion::Move;
use super::term::{TermId, Terms};
use crate::bdd::Bdd;
use crate::error::Result;

/// Longer lists of moves are not searched for dominated ones, which takes quadratic time.
const MAX_COMPARED: usize = 2048;

/// Rows of bits.
struct Matrix {
    width: usize,
    words: Vec<u64>,
}

impl Matrix {
    fn new(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(64);
        Self { width, words: vec![0; rows * width] }
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    fn set(&mut self, row: usize, column: usize) {
        self.words[row * self.width + column / 64] |= 1 << (column % 64);
    }

    fn add(&mut self, row: usize, bits: &[u64]) {
        self.words[row * self.width..].iter_mut().zip(bits).for_each(|(word, more)| *word |= more);
    }
}

impl Move {
    /// The terms it leaves, and marked `true`, its promises.
    fn demands(&self) -> impl Iterator<Item = (bool, TermId)> {
        self.next.iter().map(|&f| (false, f)).chain(self.promises.iter().map(|&f| (true, f)))
    }
}

impl Terms<'_> {
    /// Joins equal moves, and takes from each the letters on which another asks for less.
    pub fn drop_dominated(&mut self, moves: &mut Vec<Move>) -> Result<()> {
        moves.sort_unstable_by(|a, b| (&a.next, &a.promises).cmp(&(&b.next, &b.promises)));
        moves.dedup_by(|a, kept| {
            let equal = a.next == kept.next && a.promises == kept.promises;
            if equal {
                kept.label = self.bdds.or(kept.label, a.label);
            }
            equal
        });
        if moves.len() <= MAX_COMPARED && !self.bdds.are_disjoint(moves.iter().map(|m| m.label)) {
            let (asked, granted) = self.compare_demands(moves)?;
            for hard in (0..moves.len()).rev() {
                self.bdds.watch.check()?;
                for easy in (0..moves.len()).filter(|&easy| easy != hard) {
                    if asked.row(easy).iter().zip(granted.row(hard)).all(|(a, g)| a & !g == 0) {
                        moves[hard].label = self.bdds.minus(moves[hard].label, moves[easy].label);
                    }
                }
            }
        }
        moves.retain(|way| way.label != Bdd::FALSE);
        Ok(())
    }

    /// For each move, its demands, and all the demands that these imply.
    fn compare_demands(&mut self, moves: &[Move]) -> Result<(Matrix, Matrix)> {
        let mut demands: Vec<_> = moves.iter().flat_map(Move::demands).collect();
        demands.sort_unstable();
        demands.dedup();
        let mut implied = Matrix::new(demands.len(), demands.len());
        for (row, &(promised, f)) in demands.iter().enumerate() {
            self.bdds.watch.check()?;
            for (column, &(also_promised, g)) in demands.iter().enumerate() {
                if row == column || !promised && !also_promised && self.implies(f, g) {
                    implied.set(row, column);
                }
            }
        }
        let [mut asked, mut granted] = [(); 2].map(|()| Matrix::new(moves.len(), demands.len()));
        for (row, way) in moves.iter().enumerate() {
            for demand in way.demands() {
                let column = demands.partition_point(|&other| other < demand);
                asked.set(row, column);
                granted.add(row, implied.row(column));
            }
        }
        Ok((asked, granted))
    }
}

//! Cutting a zone into pieces that are each described by a list of the model's own constraints.
//!
//! Such a list means the same for every zone of a class, which a zone's derived bounds would not.

use horolog_search::{Budget, Limit};
use horolog_zone::{Constraint, Zone};

/// Conjunctions of constraints, in one buffer.
#[derive(Default)]
pub(crate) struct Conjunctions {
    atoms: Vec<Constraint>,
    ends: Vec<usize>,
}

impl Conjunctions {
    /// Adds those of the atoms that a zone leaves open, and tells whether it implies them all.
    #[inline]
    pub fn push_open(&mut self, atoms: impl Iterator<Item = Constraint>, zone: &Zone) -> bool {
        self.push(atoms.filter(|&atom| !zone.implies(atom)));
        self.get(self.len() - 1).is_empty()
    }

    pub fn clear(&mut self) {
        self.atoms.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, atoms: impl IntoIterator<Item = Constraint>) {
        self.atoms.extend(atoms);
        self.ends.push(self.atoms.len());
    }

    pub fn get(&self, index: usize) -> &[Constraint] {
        &self.atoms[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Constraint]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Whether some valuation of `zone` meets all the constraints. `scratch` then holds those that do.
#[inline]
pub(crate) fn meets(zone: &Zone, atoms: &[Constraint], scratch: &mut Zone) -> bool {
    scratch.copy_from(zone);
    scratch.constrain(atoms)
}

/// The part of `zone` within `base` and outside all `holes`, as disjoint extensions of `base`.
pub(crate) fn outside<'a>(
    zone: &Zone,
    base: &[Constraint],
    holes: impl Iterator<Item = &'a [Constraint]>,
    scratch: &mut Zone,
    budget: &Budget,
) -> Result<Vec<Vec<Constraint>>, Limit> {
    let mut pieces = vec![base.to_vec()];
    for hole in holes {
        for mut piece in std::mem::take(&mut pieces) {
            budget.check()?;
            if !meets(zone, &piece, scratch) {
                continue;
            }
            for &atom in hole {
                if !scratch.admits(atom) {
                    pieces.push(piece);
                    break;
                }
                if !scratch.implies(atom) {
                    pieces.push([&piece[..], &[atom.complement()]].concat());
                    piece.push(atom);
                    let non_empty = scratch.constrain(&[atom]);
                    debug_assert!(non_empty);
                }
            }
        }
    }
    Ok(pieces)
}

/// Rising bounds on one clock or one difference. They cut its values into `len() + 1` slices.
pub(crate) struct Axis(pub Vec<Constraint>);

impl Axis {
    /// The first and the last slice that a zone meets.
    pub fn slices(&self, zone: &Zone) -> (usize, usize) {
        let first = self.0.partition_point(|&cut| !zone.admits(cut));
        (first, self.0.partition_point(|&cut| !zone.implies(cut)))
    }

    /// The cut that ends a slice.
    pub fn top(&self, slice: usize) -> Option<Constraint> {
        self.0.get(slice).copied()
    }

    /// The constraints that bound a slice.
    pub fn walls(&self, slice: usize) -> impl Iterator<Item = Constraint> + Clone + use<> {
        let bottom = slice.checked_sub(1).map(|below| self.0[below].complement());
        bottom.into_iter().chain(self.top(slice))
    }
}

/// Cuts a zone along all axes, and gives each piece with its slice of each. A piece that has
/// overflowed is kept even if it looks empty.
pub(crate) fn slice(zone: &Zone, axes: &[Axis]) -> Vec<(Zone, Vec<usize>)> {
    let mut pieces = vec![(zone.clone(), Vec::with_capacity(axes.len()))];
    for axis in axes {
        for index in 0..pieces.len() {
            let (first, last) = axis.slices(&pieces[index].0);
            for slice in (first..=last).rev() {
                let (zone, slices) = if slice == first {
                    &mut pieces[index]
                } else {
                    let copy = pieces[index].clone();
                    pieces.push_mut(copy)
                };
                // A zone is convex, so it meets every slice between its first and last.
                for wall in axis.walls(slice) {
                    let non_empty = zone.constrain(&[wall]);
                    debug_assert!(non_empty || zone.overflowed());
                }
                slices.push(slice);
            }
        }
    }
    pieces
}

//! Lazard's lifting: the sections of a basis above a point.

use std::cmp::Ordering;

use crate::stop::Result;
use crate::{PointId, Points, Poly, SharedRoot, Var};

/// A root above a point, named so that the name holds above the point's whole cell.
#[derive(Clone, Debug)]
pub struct Section {
    /// The point with the root as one more coordinate.
    pub point: PointId,
    /// A polynomial with this root.
    pub poly: Poly,
    /// How many of that polynomial's distinct real roots are smaller.
    pub index: usize,
}

/// The distinct roots of a basis above a point.
pub(crate) struct Lifted {
    /// For each polynomial, the sign beyond the last root; zero if it is nullified.
    pub last_signs: Vec<Ordering>,
    /// The roots in rising order. A nullified polynomial has those of its residue.
    pub sections: Vec<SharedRoot>,
}

impl Points<'_> {
    pub(crate) fn lift(&mut self, basis: &[Poly], base: PointId) -> Result<Lifted> {
        let mut last_signs = Vec::with_capacity(basis.len());
        let mut lists = Vec::with_capacity(basis.len());
        for poly in basis {
            let mut roots = self.roots(poly, base)?;
            last_signs.push(roots.last_sign);
            if roots.last_sign.is_eq() {
                let residue = self.residue(poly, base)?;
                roots = self.roots(&residue, base)?;
            }
            lists.push(roots);
        }
        Ok(Lifted { last_signs, sections: self.merge(&lists)? })
    }

    /// The sections of `basis` above `base`, each named by its simplest polynomial.
    pub(crate) fn sections(&mut self, basis: &[Poly], base: PointId) -> Result<Vec<Section>> {
        let mut seen = vec![0; basis.len()];
        let mut sections = Vec::new();
        for SharedRoot { point, owners } in self.lift(basis, base)?.sections {
            let cost = |&owner: &usize| (basis[owner].degree(), basis[owner].terms());
            let best = owners.iter().map(|owner| owner.0).min_by_key(cost).expect("it is a root");
            let poly = self.residue(&basis[best], base)?;
            sections.push(Section { point, poly, index: seen[best] });
            owners.iter().for_each(|&(owner, _)| seen[owner] += 1);
        }
        Ok(sections)
    }

    /// The first derivative of `poly`, in lexicographic order, that `base` does not nullify.
    fn residue(&mut self, poly: &Poly, base: PointId) -> Result<Poly> {
        let mut poly = poly.clone();
        for var in (0..self.next_var(base).0).map(Var) {
            while self.is_nullified(&poly, base, var)? {
                poly = poly.derivative(var);
            }
        }
        Ok(poly)
    }

    /// Whether `poly` becomes zero once the coordinates of `point` up to `last` are put in.
    fn is_nullified(&mut self, poly: &Poly, point: PointId, last: Var) -> Result<bool> {
        if poly.var() <= Some(last) {
            return Ok(self.sign(poly, point)?.is_eq());
        }
        for coefficient in poly.coefficients().iter().rev() {
            if !self.is_nullified(coefficient, point, last)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

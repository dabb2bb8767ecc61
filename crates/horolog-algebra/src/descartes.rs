//! Root isolation by Descartes' rule of signs, in the Bernstein basis with bounded errors.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_base::{BitTest, UnsignedAbs};

use crate::ball::{Ball, dyadic, sign_beyond};
use crate::points::{Coordinate, FIRST_PRECISION, Isolated};
use crate::stop::Result;
use crate::{Integer, Natural, PointId, Points, Poly, Root, Stop};

/// A polynomial on the open interval from `low / 2^scale` to `high / 2^scale`.
struct Piece<'a> {
    low: Integer,
    high: Integer,
    scale: usize,
    /// Bernstein coefficients, each off by at most `error`.
    bernstein: Vec<Integer>,
    error: Natural,
    /// The multiplicities of the ends as roots: so many coefficients at each end are zero.
    end_roots: [usize; 2],
    /// The multiple roots inside.
    multiple: &'a [Root],
}

enum Task<'a> {
    Search(Piece<'a>),
    Report(Root),
}

impl Points<'_> {
    /// All real roots of the specialised and truncated `poly` above `base`, in rising order,
    /// given the `multiple` ones.
    pub(crate) fn isolate(
        &mut self,
        poly: &Arc<Poly>,
        base: PointId,
        multiple: &[Root],
    ) -> Result<Vec<Root>> {
        let mut bits = FIRST_PRECISION + 4 * poly.degree();
        loop {
            let coefficients = self.enclose_coefficients(poly, base, bits)?;
            if let Some(piece) = Piece::around_all_roots(&coefficients, multiple, self.stop)?
                && let Some(roots) = self.subdivide(poly, base, piece)?
            {
                return Ok(roots);
            }
            bits *= 2;
        }
    }

    /// The roots in `whole`, unless its coefficients are too rough.
    fn subdivide(
        &mut self,
        poly: &Arc<Poly>,
        base: PointId,
        whole: Piece,
    ) -> Result<Option<Vec<Root>>> {
        let mut roots = Vec::new();
        let mut tasks = vec![Task::Search(whole)];
        while let Some(task) = tasks.pop() {
            let piece = match task {
                Task::Search(piece) => piece,
                Task::Report(root) => {
                    roots.push(root);
                    continue;
                }
            };
            let variations = piece.most_variations();
            if variations <= piece.multiple.iter().map(|root| root.multiplicity).sum() {
                roots.extend(piece.multiple);
                continue;
            }
            if let (1, [0, 0], Some(below), Some(above)) =
                (variations, piece.end_roots, piece.sign(0), piece.sign(poly.degree()))
                && below != above
            {
                let Piece { low, high, scale, .. } = piece;
                let root = Isolated { poly: poly.clone(), low, high, scale, above };
                roots.push(Root::simple(self.push(base, Coordinate::Root(root))));
                continue;
            }
            let multiple = piece.multiple;
            let (mut left, mut right) = piece.halves(self.stop)?;
            let middle = dyadic(right.low.clone(), right.scale);
            let mut sides = Vec::new();
            for root in multiple {
                sides.push(self.compare_with(root.point, &middle)?);
            }
            let (start, end) =
                (sides.partition_point(|s| s.is_lt()), sides.partition_point(|s| s.is_le()));
            (left.multiple, right.multiple) = (&multiple[..start], &multiple[end..]);
            let multiplicity = if start < end {
                multiple[start].multiplicity
            } else if right.sign(0).is_some() {
                0
            } else if self.sign_above(poly, base, middle.clone())?.is_eq() {
                1
            } else {
                return Ok(None);
            };
            (left.end_roots[1], right.end_roots[0]) = (multiplicity, multiplicity);
            tasks.push(Task::Search(right));
            if multiplicity > 0 {
                tasks.push(Task::Report(Root { point: self.extend(base, middle), multiplicity }));
            }
            tasks.push(Task::Search(left));
        }
        Ok(Some(roots))
    }
}

impl<'a> Piece<'a> {
    /// `None` if the leading coefficient may be zero.
    fn around_all_roots(
        coefficients: &[Ball],
        multiple: &'a [Root],
        stop: Stop,
    ) -> Result<Option<Self>> {
        let (leading, lower) = coefficients.split_last().expect("a polynomial has a coefficient");
        if leading.sign().is_none() {
            return Ok(None);
        }
        // Fujiwara: every root is less than twice the greatest |c[n-i] / c[n]|^(1/i).
        let floor = ((&leading.middle).unsigned_abs() - &leading.radius).bit_len() - 1;
        let bounds = lower.iter().rev().zip(1..).map(|(c, i)| {
            ((&c.middle).unsigned_abs() + &c.radius).bit_len().saturating_sub(floor).div_ceil(i)
        });
        let bound = 1 + bounds.max().unwrap_or(0);

        // Horner's scheme on forms in u and v, with x = 2^bound (v - u) and 1 = v + u.
        let mut form = vec![leading.middle.clone()];
        let mut binomials = vec![Integer::ONE];
        let mut error = leading.radius.clone();
        for c in lower.iter().rev() {
            stop.check()?;
            form.push(Integer::ZERO);
            binomials.push(Integer::ZERO);
            for j in (1..form.len()).rev() {
                binomials[j] = &binomials[j] + &binomials[j - 1];
                form[j] = ((&form[j - 1] - &form[j]) << bound) + &c.middle * &binomials[j];
            }
            form[0] = &c.middle - (&form[0] << bound);
            error = (error << bound) + &c.radius;
        }
        Ok(Some(Piece {
            low: -(Integer::ONE << bound),
            high: Integer::ONE << bound,
            scale: 0,
            bernstein: form.into_iter().zip(binomials).map(|(c, binomial)| c / binomial).collect(),
            error: error + 1u8,
            end_roots: [0, 0],
            multiple,
        }))
    }

    fn sign(&self, index: usize) -> Option<Ordering> {
        sign_beyond(&self.bernstein[index], &self.error)
    }

    /// An upper bound on the sign changes of the true coefficients, and so on the roots inside.
    fn most_variations(&self) -> usize {
        // The longest alternating subsequences that end in a negative and in a positive sign.
        let (mut negative, mut positive) = (0usize, 0);
        for index in self.end_roots[0]..self.bernstein.len() - self.end_roots[1] {
            (negative, positive) = match self.sign(index) {
                Some(Ordering::Less) => (positive + 1, positive),
                Some(_) => (negative, negative + 1),
                None => (positive + 1, negative + 1),
            };
        }
        negative.max(positive).saturating_sub(1)
    }

    /// De Casteljau's algorithm. What lies at and around the middle is left to the caller.
    fn halves(self, stop: Stop) -> Result<(Self, Self)> {
        let mut right = self.bernstein;
        let degree = right.len() - 1;
        let mut left = vec![right[0].clone()];
        for round in 1..=degree {
            stop.check()?;
            for index in 0..=degree - round {
                let (head, tail) = right.split_at_mut(index + 1);
                head[index] += &tail[0];
            }
            left.push(&right[0] >> round);
        }
        right.iter_mut().zip((0..=degree).rev()).for_each(|(c, rounds)| *c >>= rounds);
        let middle = &self.low + &self.high;
        let piece = |low, high, bernstein| Piece {
            low,
            high,
            bernstein,
            scale: self.scale + 1,
            error: &self.error + 1u8,
            end_roots: self.end_roots,
            multiple: &[],
        };
        Ok((piece(&self.low << 1, middle.clone(), left), piece(middle, &self.high << 1, right)))
    }
}

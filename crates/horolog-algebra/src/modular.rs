//! Images modulo primes, which prove cheaply that polynomials share no factor.

use crate::{Integer, Poly};

const PRIME: u64 = (1 << 31) - 1;

fn residue(value: &Integer, prime: u64) -> u64 {
    (value % prime as i64).rem_euclid(prime as i64) as u64
}

/// The value at a fixed point that no model has a reason to favour.
fn value(poly: &Poly) -> u64 {
    match poly {
        Poly::Constant(value) => residue(value, PRIME),
        Poly::Dense(var, coefficients) => {
            let seed = (var.0 as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let x = (seed ^ seed >> 29).wrapping_mul(seed | 1) % PRIME;
            coefficients.iter().rev().fold(0, |sum, c| (sum * x + value(c)) % PRIME)
        }
    }
}

/// A polynomial in its main variable alone, modulo a prime.
#[derive(Clone)]
pub(crate) struct Image(Vec<u64>);

impl Image {
    pub fn of(poly: &Poly) -> Image {
        Image(poly.coefficients().iter().map(value).collect())
    }

    /// An upper bound on the degree of the gcd of the two originals in their main variable.
    pub fn gcd_degree(&self, other: &Image) -> usize {
        // A common factor keeps its degree only if the leading coefficients do not vanish.
        if self.0.last() == Some(&0) || other.0.last() == Some(&0) {
            return self.0.len().min(other.0.len()) - 1;
        }
        let (mut a, mut b) = (self.0.clone(), other.0.clone());
        while let Some(&leading) = b.last() {
            while a.len() >= b.len() {
                let top = PRIME - a[a.len() - 1];
                let shift = a.len() - b.len();
                let (low, high) = a.split_at_mut(shift);
                low.iter_mut().for_each(|x| *x = *x * leading % PRIME);
                high.iter_mut().zip(&b).for_each(|(x, y)| *x = (*x * leading + top * y) % PRIME);
                while a.last() == Some(&0) {
                    a.pop();
                }
            }
            std::mem::swap(&mut a, &mut b);
        }
        a.len() - 1
    }
}

/// False only if the univariate `poly` has no rational root.
pub(crate) fn may_have_rational_root(poly: &Poly) -> bool {
    [7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47].into_iter().all(|prime| {
        let integers = poly.coefficients().iter().rev().filter_map(Poly::constant);
        let image: Vec<u64> = integers.map(|c| residue(c, prime)).collect();
        image[0] == 0 || (0..prime).any(|x| image.iter().fold(0, |v, c| (v * x + c) % prime) == 0)
    })
}

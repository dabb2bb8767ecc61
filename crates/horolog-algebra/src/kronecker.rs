//! Kronecker substitution: a polynomial as the digits of one long integer.

use crate::{Integer, Poly, Var};

/// The value where the main variable is `2^bits`.
pub(crate) fn at_power_of_two(poly: &Poly, bits: usize) -> Poly {
    poly.coefficients().iter().rev().fold(Poly::ZERO, |mut value, c| {
        value.update(&mut |integer| *integer <<= bits);
        value += c;
        value
    })
}

/// The polynomial with the least integers that has this value where `var` is `2^bits`.
pub(crate) fn from_digits(mut value: Poly, var: Var, bits: usize) -> Poly {
    let mut digits = Vec::new();
    while !value.is_zero() {
        let high = rounded_shift(&value, bits);
        let mut taken = -high.clone();
        taken.update(&mut |integer| *integer <<= bits);
        value += &taken;
        digits.push(std::mem::replace(&mut value, high));
    }
    Poly::new(var, digits)
}

fn rounded_shift(poly: &Poly, bits: usize) -> Poly {
    match poly {
        Poly::Constant(c) => Poly::Constant((c + (Integer::ONE << (bits - 1))) >> bits),
        Poly::Dense(var, cs) => {
            Poly::new(*var, cs.iter().map(|c| rounded_shift(c, bits)).collect())
        }
    }
}

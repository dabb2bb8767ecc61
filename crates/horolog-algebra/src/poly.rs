//! Multivariate polynomials over the integers, dense in their last variable.

use std::cmp::Ordering;
use std::ops::{AddAssign, Neg};

use dashu_base::BitTest;

use crate::stop::Result;
use crate::{Integer, Stop};

/// A variable, counted from 0. A polynomial belongs to its last variable, the *main* one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub usize);

/// A polynomial in canonical form, so that equal polynomials compare equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Poly {
    /// An integer.
    Constant(Integer),
    /// The main variable and its coefficients by rising power: at least two, in earlier variables,
    /// the last of them not zero.
    #[non_exhaustive]
    Dense(Var, Vec<Poly>),
}

impl Default for Poly {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Poly {
    /// The polynomial 0.
    pub const ZERO: Poly = Poly::Constant(Integer::ZERO);
    /// The polynomial 1.
    pub const ONE: Poly = Poly::Constant(Integer::ONE);

    /// The polynomial `var`.
    pub fn variable(var: Var) -> Poly {
        Poly::Dense(var, vec![Poly::ZERO, Poly::ONE])
    }

    /// The polynomial with these coefficients, by rising power of `var` and in earlier variables.
    pub fn new(var: Var, mut coefficients: Vec<Poly>) -> Poly {
        debug_assert!(coefficients.iter().all(|c| c.var() < Some(var)));
        while coefficients.last().is_some_and(Poly::is_zero) {
            coefficients.pop();
        }
        match coefficients.len() {
            0 | 1 => coefficients.pop().unwrap_or_default(),
            _ => Poly::Dense(var, coefficients),
        }
    }

    /// The polynomial in `var` alone with these coefficients, by rising power.
    pub fn univariate(var: Var, coefficients: impl IntoIterator<Item = Integer>) -> Poly {
        Poly::new(var, coefficients.into_iter().map(Poly::Constant).collect())
    }

    /// Whether this is 0.
    pub fn is_zero(&self) -> bool {
        self.constant().is_some_and(Integer::is_zero)
    }

    /// The value of a polynomial without variables.
    pub fn constant(&self) -> Option<&Integer> {
        match self {
            Poly::Constant(value) => Some(value),
            Poly::Dense(..) => None,
        }
    }

    /// The main variable.
    pub fn var(&self) -> Option<Var> {
        match self {
            Poly::Constant(_) => None,
            Poly::Dense(var, _) => Some(*var),
        }
    }

    /// The coefficients by rising power of the main variable; a constant is its own.
    pub fn coefficients(&self) -> &[Poly] {
        match self {
            Poly::Constant(_) => std::slice::from_ref(self),
            Poly::Dense(_, coefficients) => coefficients,
        }
    }

    /// The coefficients by rising power of `var`, which is the main variable or a later one.
    pub fn coefficients_in(&self, var: Var) -> &[Poly] {
        debug_assert!(self.var() <= Some(var));
        if self.var() == Some(var) { self.coefficients() } else { std::slice::from_ref(self) }
    }

    pub(crate) fn into_coefficients(self, var: Var) -> Vec<Poly> {
        match self {
            Poly::Dense(main, coefficients) if main == var => coefficients,
            other => vec![other],
        }
    }

    /// The degree in the main variable.
    pub fn degree(&self) -> usize {
        self.coefficients().len() - 1
    }

    /// The greatest sum of the exponents in a term, each counted `weight` times.
    pub fn weighted_degree(&self, weight: &impl Fn(Var) -> usize) -> usize {
        let Poly::Dense(var, coefficients) = self else { return 0 };
        let terms = coefficients.iter().enumerate().filter(|(_, c)| !c.is_zero());
        terms.map(|(power, c)| power * weight(*var) + c.weighted_degree(weight)).max().unwrap_or(0)
    }

    /// The coefficient of the highest power of the main variable.
    pub fn leading(&self) -> &Poly {
        &self.coefficients()[self.degree()]
    }

    /// The sign of the integer in the leading term.
    pub(crate) fn leading_sign(&self) -> Ordering {
        match self {
            Poly::Constant(value) => value.cmp(&Integer::ZERO),
            Poly::Dense(..) => self.leading().leading_sign(),
        }
    }

    /// Whether all coefficients are integers.
    pub(crate) fn is_univariate(&self) -> bool {
        self.coefficients().iter().all(|c| c.var().is_none())
    }

    /// The variables that occur, in rising order.
    pub fn variables(&self) -> Vec<Var> {
        let mut found = std::collections::BTreeSet::new();
        let mut pending = vec![self];
        while let Some(poly) = pending.pop() {
            if let Poly::Dense(var, coefficients) = poly {
                found.insert(*var);
                pending.extend(coefficients);
            }
        }
        found.into_iter().collect()
    }

    /// The number of terms.
    pub fn terms(&self) -> usize {
        match self {
            Poly::Constant(value) => usize::from(!value.is_zero()),
            Poly::Dense(_, coefficients) => coefficients.iter().map(Poly::terms).sum(),
        }
    }

    /// The length of the longest integer.
    pub fn bits(&self) -> usize {
        match self {
            Poly::Constant(value) => value.bit_len(),
            Poly::Dense(_, coefficients) => coefficients.iter().map(Poly::bits).max().unwrap_or(0),
        }
    }

    /// Replaces each integer. `change` keeps zero and nonzero apart.
    pub(crate) fn update(&mut self, change: &mut impl FnMut(&mut Integer)) {
        match self {
            Poly::Constant(value) => change(value),
            Poly::Dense(_, coefficients) => coefficients.iter_mut().for_each(|c| c.update(change)),
        }
    }

    /// The product with an integer.
    pub fn scaled(mut self, factor: &Integer) -> Poly {
        if factor.is_zero() {
            return Poly::ZERO;
        }
        if !factor.is_one() {
            self.update(&mut |value| *value *= factor);
        }
        self
    }

    /// The derivative by `var`.
    pub fn derivative(&self, var: Var) -> Poly {
        match self {
            Poly::Dense(main, coefficients) if *main == var => {
                let terms = coefficients.iter().enumerate().skip(1);
                Poly::new(var, terms.map(|(power, c)| c.clone().scaled(&power.into())).collect())
            }
            Poly::Dense(main, coefficients) if *main > var => {
                Poly::new(*main, coefficients.iter().map(|c| c.derivative(var)).collect())
            }
            _ => Poly::ZERO,
        }
    }

    /// Edits the first `len` coefficients in `var`, which may be any variable.
    fn edit<T>(&mut self, var: Var, len: usize, edit: impl FnOnce(&mut [Poly]) -> T) -> T {
        match self {
            Poly::Dense(main, coefficients) if *main > var => coefficients[0].edit(var, len, edit),
            _ => {
                let mut coefficients = std::mem::take(self).into_coefficients(var);
                coefficients.resize(len.max(coefficients.len()), Poly::ZERO);
                let result = edit(&mut coefficients);
                *self = Poly::new(var, coefficients);
                result
            }
        }
    }

    fn constant_term(&mut self) -> &mut Integer {
        match self {
            Poly::Constant(value) => value,
            Poly::Dense(_, coefficients) => coefficients[0].constant_term(),
        }
    }

    /// Adds `a * b`.
    pub(crate) fn add_product(&mut self, a: &Poly, b: &Poly, stop: Stop) -> Result<()> {
        match (a, b) {
            (Poly::Constant(a), Poly::Constant(b)) => *self.constant_term() += a * b,
            _ if a.is_zero() || b.is_zero() => {}
            (Poly::Dense(var, long), _) if a.var() >= b.var() => {
                let short = b.coefficients_in(*var);
                self.edit(*var, long.len() + short.len() - 1, |sum| {
                    for (shift, y) in short.iter().enumerate().filter(|(_, y)| !y.is_zero()) {
                        stop.check()?;
                        for (term, x) in sum[shift..].iter_mut().zip(long) {
                            term.add_product(x, y, stop)?;
                        }
                    }
                    Ok(())
                })?;
            }
            _ => self.add_product(b, a, stop)?,
        }
        Ok(())
    }

    /// The product.
    pub fn times(&self, other: &Poly, stop: Stop) -> Result<Poly> {
        let mut product = Poly::ZERO;
        product.add_product(self, other, stop)?;
        Ok(product)
    }

    /// A power.
    pub fn power(&self, exponent: usize, stop: Stop) -> Result<Poly> {
        (0..exponent).try_fold(Poly::ONE, |power, _| power.times(self, stop))
    }
}

impl AddAssign<&Poly> for Poly {
    fn add_assign(&mut self, other: &Poly) {
        match other {
            Poly::Constant(value) => *self.constant_term() += value,
            Poly::Dense(var, terms) => self.edit(*var, terms.len(), |sum| {
                sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }),
        }
    }
}

impl Neg for Poly {
    type Output = Poly;

    fn neg(mut self) -> Poly {
        self.update(&mut |value| *value = -std::mem::take(value));
        self
    }
}

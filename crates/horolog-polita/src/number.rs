//! Exact numbers as users see them.

use std::fmt;

use horolog_algebra::{Number as Exact, Rational};

/// A real algebraic number. It is shown as a fraction in lowest terms, or, if it is irrational,
/// as `~` and six decimals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number(
    /// From [`horolog_algebra::Points::number`], so a root is irrational and simple.
    pub(crate) Exact,
);

impl Number {
    /// The nearest floating-point number.
    pub fn to_f64(&self) -> f64 {
        let nearest = |value: &Rational| value.to_f64().value();
        let (coefficients, mut low, mut high) = match &self.0 {
            Exact::Rational(value) => return nearest(value),
            Exact::Root { coefficients, low, high } => (coefficients, low.clone(), high.clone()),
        };
        let is_positive = |x: &Rational| {
            coefficients.iter().rev().fold(Rational::ZERO, |sum, c| sum * x + c) > Rational::ZERO
        };
        let rises = is_positive(&high);
        while nearest(&low) != nearest(&high) {
            let middle = (&low + &high) / Rational::from(2u8);
            let end = if is_positive(&middle) == rises { &mut high } else { &mut low };
            *end = middle;
        }
        nearest(&low)
    }

    /// If it is irrational, the integer coefficients, by rising power, of a polynomial of which it
    /// is a root.
    pub fn polynomial(&self) -> Option<Vec<String>> {
        let Exact::Root { coefficients, .. } = &self.0 else { return None };
        Some(coefficients.iter().map(ToString::to_string).collect())
    }

    /// If it is irrational, two fractions between which it is the only root of its
    /// [`polynomial`](Self::polynomial).
    pub fn interval(&self) -> Option<[String; 2]> {
        let Exact::Root { low, high, .. } = &self.0 else { return None };
        Some([low, high].map(ToString::to_string))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

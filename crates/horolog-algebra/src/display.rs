//! Polynomials as text.

use dashu_base::UnsignedAbs;

use crate::{Integer, Poly, RationalPoly, Var};

impl RationalPoly {
    /// The expanded form, such as `(x + 1)/2`.
    pub fn to_text<'a>(&self, name: &impl Fn(Var) -> &'a str) -> String {
        let (numerator, denominator) = (self.numerator().to_text(name), self.denominator());
        match self.numerator().terms() {
            _ if denominator.is_one() => numerator,
            1 => format!("{numerator}/{denominator}"),
            _ => format!("({numerator})/{denominator}"),
        }
    }
}

impl Poly {
    /// The expanded form, such as `2*x*y^2 - 1`, with the leading term first.
    pub fn to_text<'a>(&self, name: &impl Fn(Var) -> &'a str) -> String {
        let mut text = String::new();
        self.write_terms(&[], name, &mut text);
        if text.is_empty() { "0".into() } else { text }
    }

    fn write_terms<'a>(&self, powers: &[String], name: &impl Fn(Var) -> &'a str, out: &mut String) {
        match self {
            Poly::Constant(value) if value.is_zero() => {}
            Poly::Constant(value) => {
                *out += match (out.is_empty(), *value < Integer::ZERO) {
                    (true, false) => "",
                    (true, true) => "-",
                    (false, false) => " + ",
                    (false, true) => " - ",
                };
                let size = value.unsigned_abs();
                let number = (!size.is_one() || powers.is_empty()).then(|| size.to_string());
                let factors: Vec<_> = number.iter().chain(powers.iter().rev()).cloned().collect();
                *out += &factors.join("*");
            }
            Poly::Dense(var, coefficients) => {
                for (exponent, coefficient) in coefficients.iter().enumerate().rev() {
                    let mut powers = powers.to_vec();
                    match exponent {
                        0 => {}
                        1 => powers.push(name(*var).into()),
                        _ => powers.push(format!("{}^{exponent}", name(*var))),
                    }
                    coefficient.write_terms(&powers, name, out);
                }
            }
        }
    }
}

//! Polynomial expressions, expanded as they are read.

use horolog_algebra::{Integer, Natural, Poly, Rational, RationalPoly, Stop};
use horolog_model::{Diagnostic, Span};

use super::lexer::Kind;
use super::limits;
use super::parser::{Meaning, Parser, Result};

impl Parser<'_> {
    pub(super) fn poly(&mut self) -> Result<RationalPoly> {
        let mut sum = self.term()?;
        loop {
            if self.eat("+") {
                sum = sum + self.term()?;
            } else if self.eat("-") {
                sum = sum - self.term()?;
            } else {
                return Ok(sum);
            }
        }
    }

    /// A polynomial without variables. `what` it serves as is plural.
    pub(super) fn rational(&mut self, what: &str) -> Result<Rational> {
        let start = self.peek().span;
        let poly = self.poly()?;
        self.value_of(&poly, self.since(start), what)
    }

    fn value_of(&self, poly: &RationalPoly, span: Span, what: &str) -> Result<Rational> {
        poly.constant().ok_or_else(|| {
            let name = &self.variables[poly.numerator().variables()[0].0].name;
            Diagnostic::new(span, format!("this depends on `{name}`, but {what} must be rational"))
        })
    }

    fn term(&mut self) -> Result<RationalPoly> {
        let start = self.peek().span;
        let mut term = self.factor()?;
        while matches!(self.peek().text, "*" | "/") {
            let divides = self.advance().text == "/";
            let operand = self.peek().span;
            let mut factor = self.factor()?;
            if divides {
                let divisor = self.value_of(&factor, self.since(operand), "divisors")?;
                if divisor.is_zero() {
                    return Err(Diagnostic::new(self.since(operand), "this divisor is 0"));
                }
                factor = (Rational::ONE / divisor).into();
            }
            term = product(&term, &factor, self.since(start))?;
        }
        Ok(term)
    }

    fn factor(&mut self) -> Result<RationalPoly> {
        if self.eat("-") {
            return Ok(-self.nested(Self::factor)?);
        }
        let start = self.peek().span;
        let base = self.base()?;
        if !self.eat("^") {
            return Ok(base);
        }
        let (exponent, _) = self.natural("a natural number as the exponent")?;
        power(&base, exponent, self.since(start))
    }

    fn base(&mut self) -> Result<RationalPoly> {
        if self.eat("(") {
            let inner = self.nested(Self::poly)?;
            self.expect(")")?;
            return Ok(inner);
        }
        if self.peek().kind == Kind::Number {
            let token = self.advance();
            limits::DIGITS.check(token.text.len(), token.span)?;
            let (whole, decimals) = token.text.split_once('.').unwrap_or((token.text, ""));
            let digits: Integer = format!("{whole}{decimals}").parse().expect("they are digits");
            return Ok(Rational::from_parts(digits, Natural::from(10u8).pow(decimals.len())).into());
        }
        match self.known("a number, a name or `(`")? {
            (Meaning::Constant(value), _) => Ok(value.into()),
            (Meaning::Variable(var), _) => Ok(RationalPoly::variable(var)),
            (Meaning::State(_), token) => Err(self.misused(token, "a number is needed here")),
        }
    }
}

fn degree(poly: &RationalPoly) -> usize {
    poly.numerator().weighted_degree(&|_| 1)
}

/// No more than the decimal digits of its longest integer.
fn digits(poly: &RationalPoly) -> usize {
    let denominator = Poly::Constant(poly.denominator().clone().into());
    poly.numerator().bits().max(denominator.bits()) * 3 / 10
}

/// The product, unless it is past a limit.
fn product(a: &RationalPoly, b: &RationalPoly, span: Span) -> Result<RationalPoly> {
    limits::DEGREE.check(degree(a) + degree(b), span)?;
    limits::DIGITS.check(digits(a) + digits(b), span)?;
    let words = |poly: &RationalPoly| poly.numerator().terms() * (1 + digits(poly) / 1000);
    limits::PRODUCTS.check(words(a).saturating_mul(words(b)), span)?;
    Ok(a.times(b, Stop::NEVER).expect("nothing stops it"))
}

fn power(base: &RationalPoly, exponent: usize, span: Span) -> Result<RationalPoly> {
    limits::DEGREE.check(degree(base).saturating_mul(exponent), span)?;
    limits::EXPONENT.check(exponent, span)?;
    let mut power = RationalPoly::from(Poly::ONE);
    if base.numerator().terms() > 1 {
        // Squaring would multiply long polynomials with each other.
        return (0..exponent).try_fold(power, |power, _| product(&power, base, span));
    }
    for bit in (0..usize::BITS - exponent.leading_zeros()).rev() {
        power = product(&power, &power, span)?;
        if exponent >> bit & 1 == 1 {
            power = product(&power, base, span)?;
        }
    }
    Ok(power)
}

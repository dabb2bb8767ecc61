//! Exact division and pseudo-division.

use dashu_base::DivRem;

use crate::stop::Result;
use crate::{Poly, Stop, Var};

impl Poly {
    /// The quotient, if the nonzero `divisor` leaves no remainder.
    pub fn divided(&self, divisor: &Poly, stop: Stop) -> Result<Option<Poly>> {
        let (var, coefficients) = match (self, divisor) {
            (Poly::Constant(a), Poly::Constant(b)) => {
                let (quotient, remainder) = a.div_rem(b);
                return Ok(remainder.is_zero().then_some(Poly::Constant(quotient)));
            }
            (Poly::Dense(var, coefficients), _) if self.var() >= divisor.var() => {
                (*var, coefficients)
            }
            _ => return Ok(self.is_zero().then_some(Poly::ZERO)),
        };
        let (leading, lower) = divisor.coefficients_in(var).split_last().expect("never empty");
        if coefficients.len() <= lower.len() {
            return Ok(None);
        }
        let mut rest = coefficients.clone();
        let mut quotient = Vec::with_capacity(rest.len() - lower.len());
        for shift in (0..rest.len() - lower.len()).rev() {
            stop.check()?;
            let Some(term) = rest[shift + lower.len()].divided(leading, stop)? else {
                return Ok(None);
            };
            let negated = -term;
            for (sum, c) in rest[shift..].iter_mut().zip(lower) {
                sum.add_product(&negated, c, stop)?;
            }
            quotient.push(-negated);
        }
        quotient.reverse();
        Ok(rest[..lower.len()].iter().all(Poly::is_zero).then(|| Poly::new(var, quotient)))
    }

    /// The quotient by a known factor.
    pub(crate) fn without(&self, factor: &Poly, stop: Stop) -> Result<Poly> {
        if *factor == Poly::ONE {
            return Ok(self.clone());
        }
        Ok(self.divided(factor, stop)?.expect("the divisor is a factor"))
    }

    /// The remainder of `l^(m - n + 1) * self` by `divisor`, where `l` is the divisor's leading
    /// coefficient and `m >= n` are the degrees in `var`. `term` is told each top coefficient that
    /// is eliminated.
    fn pseudo_divide(
        &self,
        divisor: &Poly,
        var: Var,
        stop: Stop,
        mut term: impl FnMut(Poly),
    ) -> Result<Poly> {
        let (leading, lower) = divisor.coefficients_in(var).split_last().expect("never empty");
        let mut rest = self.coefficients_in(var).to_vec();
        while rest.len() > lower.len() {
            let top = -rest.pop().expect("longer than the divisor");
            if *leading != Poly::ONE {
                for c in &mut rest {
                    *c = c.times(leading, stop)?;
                }
            }
            for (sum, c) in rest.iter_mut().rev().zip(lower.iter().rev()) {
                sum.add_product(&top, c, stop)?;
            }
            stop.check()?;
            term(-top);
        }
        Ok(Poly::new(var, rest))
    }

    pub(crate) fn pseudo_remainder(&self, divisor: &Poly, var: Var, stop: Stop) -> Result<Poly> {
        self.pseudo_divide(divisor, var, stop, drop)
    }

    pub(crate) fn pseudo_quotient(&self, divisor: &Poly, var: Var, stop: Stop) -> Result<Poly> {
        let mut tops = Vec::new();
        self.pseudo_divide(divisor, var, stop, |top| tops.push(top))?;
        let terms = tops.iter().rev().enumerate();
        let terms = terms.map(|(n, top)| top.times(&divisor.leading().power(n, stop)?, stop));
        Ok(Poly::new(var, terms.collect::<Result<_>>()?))
    }
}

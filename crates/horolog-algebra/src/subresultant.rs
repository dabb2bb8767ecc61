//! Subresultant chains and resultants.

use std::sync::Arc;

use foldhash::HashMap;

use crate::stop::Result;
use crate::{Poly, Stop, Var};

/// The regular subresultants of `p` and `q` in `var`, by falling degree, where
/// `deg p >= deg q >= 1`. The leading coefficient of the one of degree `j` is the `j`-th principal
/// subresultant coefficient; those of the missing degrees are zero.
pub(crate) fn chain(p: &Poly, q: &Poly, var: Var, stop: Stop) -> Result<Vec<Poly>> {
    let mut chain = Vec::new();
    let mut principal = q.leading().power(p.degree() - q.degree(), stop)?;
    let mut next = p.pseudo_remainder(&-q.clone(), var, stop)?;
    while !next.is_zero() {
        let previous = chain.last().unwrap_or(q);
        let coefficients = next.coefficients_in(var);
        let gap = previous.coefficients().len() - coefficients.len();
        // Lazard: S_e = lc(S_{d-1})^(gap-1) S_{d-1} / s_d^(gap-1), and each partial quotient is exact.
        let leading = &coefficients[coefficients.len() - 1];
        let mut regular = next.clone();
        for _ in 1..gap {
            regular = regular.times(leading, stop)?.without(&principal, stop)?;
        }
        next = if next.var() == Some(var) {
            let divisor = principal.power(gap, stop)?.times(previous.leading(), stop)?;
            previous.pseudo_remainder(&-next, var, stop)?.without(&divisor, stop)?
        } else {
            Poly::ZERO
        };
        principal = regular.leading().clone();
        chain.push(regular);
    }
    Ok(chain)
}

/// The resultant that a chain in `var` ends with.
pub(crate) fn resultant_of(chain: &[Poly], var: Var) -> Poly {
    chain.last().filter(|last| last.var() < Some(var)).cloned().unwrap_or_default()
}

impl Poly {
    /// The resultant of two polynomials with the same main variable.
    ///
    /// # Panics
    /// If they have none.
    pub fn resultant(&self, other: &Poly, stop: Stop) -> Result<Poly> {
        let var = self.var().filter(|&var| other.var() == Some(var)).expect("one main variable");
        if self.degree() >= other.degree() {
            return Ok(resultant_of(&chain(self, other, var, stop)?, var));
        }
        let swapped = other.resultant(self, stop)?;
        Ok(if self.degree() * other.degree() % 2 == 1 { -swapped } else { swapped })
    }
}

/// Recently computed chains. Lifting asks for the chain of one pair above many points.
#[derive(Default)]
pub(crate) struct Chains {
    known: HashMap<(Poly, Poly), Arc<[Poly]>>,
    words: usize,
}

impl Chains {
    /// About 64 MB.
    const MAX_WORDS: usize = 1 << 23;

    /// The chain of two polynomials with the main variable `var`, in either order.
    pub fn get(&mut self, a: &Poly, b: &Poly, var: Var, stop: Stop) -> Result<Arc<[Poly]>> {
        let (p, q) = if (a.degree(), a) >= (b.degree(), b) { (a, b) } else { (b, a) };
        let key = (p.clone(), q.clone());
        if let Some(chain) = self.known.get(&key) {
            return Ok(chain.clone());
        }
        let chain: Arc<[Poly]> = chain(p, q, var, stop)?.into();
        if self.words > Self::MAX_WORDS {
            *self = Self::default();
        }
        let words = |poly: &Poly| poly.terms() * (8 + poly.bits() / 64);
        self.words += chain.iter().chain([p, q]).map(words).sum::<usize>();
        self.known.insert(key, chain.clone());
        Ok(chain)
    }
}

//! Subresultant chains and resultants.

use std::sync::Arc;

use foldhash::HashMap;

use crate::kronecker::{at_power_of_two, from_digits};
use crate::stop::Result;
use crate::{Poly, Stop, Var};

/// The lengths of integers in which a whole polynomial is worth packing. Below them nothing is
/// gained, and one operation on longer ones would keep the stop signal waiting.
const PACKED_BITS: std::ops::Range<usize> = 1 << 10..1 << 22;

/// The regular subresultants of `p` and `q` in `var`, by falling degree, where
/// `deg p >= deg q >= 1`. The leading coefficient of the one of degree `j` is the `j`-th principal
/// subresultant coefficient; those of the missing degrees are zero.
pub(crate) fn chain(p: &Poly, q: &Poly, var: Var, stop: Stop) -> Result<Vec<Poly>> {
    let Some((inner, bits)) = packing(p, q, var) else { return plain_chain(p, q, var, stop) };
    let each = |poly: &Poly, change: &dyn Fn(&Poly) -> Poly| {
        Poly::new(var, poly.coefficients_in(var).iter().map(change).collect())
    };
    let [p, q] = [p, q].map(|poly| each(poly, &|c| at_power_of_two(c, bits)));
    let unpack = |packed: &Poly| {
        stop.check()?;
        Ok(each(packed, &|c| from_digits(c.clone(), inner, bits)))
    };
    plain_chain(&p, &q, var, stop)?.iter().map(unpack).collect()
}

/// For polynomials with one more variable, that variable and a width of digits that holds every
/// integer of every subresultant. Long multiplication is faster than term by term.
fn packing(p: &Poly, q: &Poly, var: Var) -> Option<(Var, usize)> {
    let mut others = [p, q].map(Poly::variables).concat();
    others.retain(|&other| other != var);
    others.dedup();
    let [inner] = others[..] else { return None };
    // No minor of Sylvester's matrix exceeds the product of its rows' sums of absolute values.
    let norm = |poly: &Poly| poly.bits() + poly.terms().ilog2() as usize + 1;
    let bits = q.degree() * norm(p) + p.degree() * norm(q) + 2;
    let height = |poly: &Poly| poly.weighted_degree(&|other| usize::from(other == inner));
    let digits = q.degree() * height(p) + p.degree() * height(q);
    PACKED_BITS.contains(&digits.saturating_mul(bits)).then_some((inner, bits))
}

fn plain_chain(p: &Poly, q: &Poly, var: Var, stop: Stop) -> Result<Vec<Poly>> {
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

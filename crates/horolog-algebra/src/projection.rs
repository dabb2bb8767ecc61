//! Lazard's projection.

use crate::basis::basis;
use crate::stop::Result;
use crate::subresultant::resultant_of;
use crate::{Points, Poly, Stop, Var};

/// For each variable, the basis whose roots cut its stacks.
pub(crate) fn project(
    dimension: usize,
    polys: &[Poly],
    points: &mut Points,
) -> Result<Vec<Vec<Poly>>> {
    let stop = points.stop;
    let mut levels = vec![Vec::new(); dimension];
    for poly in polys {
        hand_down(poly.clone(), &mut levels, stop)?;
    }
    for index in (0..dimension).rev() {
        let var = Var(index);
        let mut factors = Vec::new();
        for factor in basis(std::mem::take(&mut levels[index]), var, stop)? {
            if !is_positive(&factor, stop)? {
                factors.push(factor);
            }
        }
        for (position, f) in factors.iter().enumerate() {
            let trailing = f.coefficients().iter().find(|c| !c.is_zero()).expect("f is not zero");
            hand_down(f.leading().clone(), &mut levels, stop)?;
            hand_down(trailing.clone(), &mut levels, stop)?;
            // The resultant with the derivative is the discriminant times the leading coefficient.
            let slope = (f.degree() > 1).then(|| f.derivative(var).normalised());
            for g in slope.iter().chain(&factors[..position]) {
                if !f.is_univariate() || !g.is_univariate() {
                    let chain = points.chains.get(f, g, var, stop)?;
                    hand_down(resultant_of(&chain, var), &mut levels, stop)?;
                }
            }
        }
        levels[index] = factors;
    }
    Ok(levels)
}

/// Files the primitive part of `poly` under its variable, and does the same for its content.
fn hand_down(mut poly: Poly, levels: &mut [Vec<Poly>], stop: Stop) -> Result<()> {
    while let Some(var) = poly.var() {
        let (content, primitive) = poly.split_content(stop)?;
        levels[var.0].push(primitive);
        poly = content;
    }
    Ok(())
}

/// Whether completing squares shows `poly` to be positive everywhere. Such a polynomial cuts no
/// cell, so it need not be projected. The resultant of two quadrics that do not meet is one.
fn is_positive(poly: &Poly, stop: Stop) -> Result<bool> {
    match poly.coefficients() {
        [constant] => Ok(constant.leading_sign().is_gt()),
        [c, b, a] if poly.weighted_degree(&|_| 1) == 2 && a.leading_sign().is_gt() => {
            let mut rest = a.times(c, stop)?.scaled(&4.into());
            rest += &-b.times(b, stop)?;
            Ok(rest.leading_sign().is_gt() && is_positive(&rest.normalised(), stop)?)
        }
        _ => Ok(false),
    }
}

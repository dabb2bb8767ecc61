//! Square-free bases: pairwise coprime factors, found by gcds.

use crate::modular::Image;
use crate::stop::Result;
use crate::{Poly, Stop, Var};

/// Primitive, square-free, pairwise coprime polynomials in `var`, such that each of the primitive
/// `polys` is a product of their powers.
pub(crate) fn basis(mut polys: Vec<Poly>, var: Var, stop: Stop) -> Result<Vec<Poly>> {
    // Small polynomials are likely factors of large ones, and division is cheaper than a gcd.
    polys.sort_by(|a, b| (a.degree(), a).cmp(&(b.degree(), b)));
    polys.dedup();
    let mut basis: Vec<(Image, Poly)> = Vec::new();
    let with_image = |poly: Poly| (Image::of(&poly), poly);
    for poly in polys {
        let (mut image, mut poly) = with_image(poly);
        let mut related = Vec::new();
        for (index, (known_image, known)) in basis.iter().enumerate() {
            stop.check()?;
            let mut degree = image.gcd_degree(known_image);
            while degree == known.degree()
                && let Some(quotient) = poly.divided(known, stop)?
            {
                (image, poly) = with_image(quotient);
                degree = image.gcd_degree(known_image);
            }
            related.extend((degree > 0).then_some(index));
        }
        if poly.var() != Some(var) {
            continue;
        }
        for mut factor in poly.square_free_factors(var, stop)? {
            for &index in &related {
                let common = factor.gcd(&basis[index].1, stop)?;
                if common.var().is_some() {
                    factor = factor.without(&common, stop)?;
                    // The other factors are coprime to `common`, so they need not meet it.
                    basis[index] = with_image(basis[index].1.without(&common, stop)?);
                    basis.push(with_image(common));
                }
            }
            basis.push(with_image(factor));
        }
        basis.retain(|(_, poly)| poly.var().is_some());
    }
    Ok(basis.into_iter().map(|(_, poly)| poly).collect())
}

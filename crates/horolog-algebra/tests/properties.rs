//! The algebra against plain oracles, on seeded random inputs, and on worked examples.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use horolog_algebra::{
    CellId, Decomposition, Number, PointId, Points, Poly, Rational, RationalPoly, Stop, Stopped,
    Var,
};

const GO: Stop = Stop::NEVER;

/// The sum of terms, each an integer and the exponents of the first variables.
fn poly(terms: &[(i64, &[usize])]) -> Poly {
    let mut sum = Poly::ZERO;
    for &(factor, exponents) in terms {
        let mut term = Poly::Constant(factor.into());
        for (var, &exponent) in exponents.iter().enumerate() {
            term = times(&term, &Poly::variable(Var(var)).power(exponent, GO).unwrap());
        }
        sum += &term;
    }
    sum
}

fn times(a: &Poly, b: &Poly) -> Poly {
    a.times(b, GO).unwrap()
}

/// A sparse polynomial in which the last of the `variables` occurs.
fn random(rng: &mut Rng, variables: usize, degree: usize) -> Poly {
    loop {
        let mut sum = Poly::ZERO;
        for _ in 0..rng.usize(2..6) {
            let mut exponents = vec![0; variables];
            (0..rng.usize(0..=degree)).for_each(|_| exponents[rng.usize(..variables)] += 1);
            sum += &poly(&[(rng.i64(-3..=3), &exponents)]);
        }
        if sum.var() == Some(Var(variables - 1)) {
            return sum;
        }
    }
}

fn value(poly: &Poly, point: &[Rational]) -> Rational {
    poly.substitute(&|var| point[var.0].clone().into(), GO).unwrap().constant().unwrap()
}

fn determinant(mut rows: Vec<Vec<Rational>>) -> Rational {
    let mut product = Rational::ONE;
    for column in 0..rows.len() {
        let Some(pivot) = (column..rows.len()).find(|&row| !rows[row][column].is_zero()) else {
            return Rational::ZERO;
        };
        rows.swap(column, pivot);
        let top = rows[column].clone();
        product *= if pivot == column { top[column].clone() } else { -&top[column] };
        for row in &mut rows[column + 1..] {
            let factor = &row[column] / &top[column];
            row.iter_mut().zip(&top).for_each(|(entry, above)| *entry -= &factor * above);
        }
    }
    product
}

#[test]
fn resultants_are_sylvester_determinants() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..600 {
        let variables = rng.usize(1..=3);
        let (mut f, mut g) = (random(rng, variables, 7), random(rng, variables, 5));
        // Dense polynomials in two variables are packed into long integers.
        for _ in 0..if variables == 2 { rng.usize(..3) } else { 0 } {
            (f, g) = (times(&f, &random(rng, 2, 4)), times(&g, &random(rng, 2, 4)));
        }
        let point: Vec<Rational> = (0..2).map(|_| rng.i32(-50..50).into()).collect();
        let size = f.degree() + g.degree();
        let mut rows = Vec::new();
        for (poly, copies) in [(&f, g.degree()), (&g, f.degree())] {
            for shift in 0..copies {
                let mut row = vec![Rational::ZERO; shift];
                row.extend(poly.coefficients().iter().rev().map(|c| value(c, &point)));
                row.resize(size, Rational::ZERO);
                rows.push(row);
            }
        }
        assert_eq!(value(&f.resultant(&g, GO).unwrap(), &point), determinant(rows), "{f:?} {g:?}");
    }
}

#[test]
fn gcds_hold_the_common_factor_and_leave_none() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..300 {
        let variables = rng.usize(1..=4);
        let [a, b, common] = [(); 3].map(|()| random(rng, variables, 3));
        let (a, b) = (times(&a, &common), times(&b, &common));
        let gcd = a.gcd(&b, GO).unwrap();
        assert!(gcd.divided(&common, GO).unwrap().is_some());
        let [a, b] = [a, b].map(|poly| poly.divided(&gcd, GO).unwrap().expect("a divisor"));
        if a.var().is_some() && a.var() == b.var() {
            assert!(!a.resultant(&b, GO).unwrap().is_zero());
        }
    }
}

/// The number of distinct real roots, from the signs of a Sturm sequence at both infinities.
fn sturm_count(poly: &Poly) -> usize {
    let dense = |poly: &Poly| poly.coefficients().iter().map(|c| value(c, &[])).collect::<Vec<_>>();
    let (mut a, mut b) = (dense(poly), dense(&poly.derivative(Var(0))));
    let mut count = 0isize;
    while let Some(leading) = b.last().cloned() {
        if (a.len() - b.len()) % 2 == 1 {
            count += if a.last().unwrap().sign() == leading.sign() { 1 } else { -1 };
        }
        while a.len() >= b.len() {
            let factor = a.last().unwrap() / &leading;
            a.iter_mut().rev().zip(b.iter().rev()).for_each(|(x, y)| *x -= &factor * y);
            while a.last().is_some_and(Rational::is_zero) {
                a.pop();
            }
        }
        (a, b) = (b, a.into_iter().map(|x| -x).collect());
    }
    count as usize
}

#[test]
fn root_counts_agree_with_sturm_sequences() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..600 {
        let mut f = random(rng, 1, 6);
        for _ in 0..rng.usize(0..3) {
            f = times(&f, &random(rng, 1, 3).power(rng.usize(1..=3), GO).unwrap());
        }
        let mut points = Points::new(GO);
        let roots = points.roots(&f, PointId::ORIGIN).unwrap().roots;
        assert_eq!(roots.len(), sturm_count(&f), "{f:?}");
        for pair in roots.windows(2) {
            assert!(points.compare(pair[0].point, pair[1].point).unwrap().is_lt());
        }
        for root in roots {
            let mut derivative = f.clone();
            for _ in 0..root.multiplicity {
                assert!(points.sign(&derivative, root.point).unwrap().is_eq());
                derivative = derivative.derivative(Var(0));
            }
            assert!(points.sign(&derivative, root.point).unwrap().is_ne());
        }
    }
}

/// Walks up through random cells and random points of them, and compares the stored signs with
/// those at the points. Each coordinate also makes the round trip through a [`Number`].
#[test]
fn signs_are_constant_on_cells() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..120 {
        let dimension = rng.usize(2..=3);
        let mut polys: Vec<_> = (0..2).map(|_| random(rng, dimension, 5 - dimension)).collect();
        polys.push(times(&polys[0], &random(rng, dimension - 1, 2)));
        let mut cad = Decomposition::new(dimension, &polys, GO).unwrap();
        for _ in 0..12 {
            let (mut cell, mut point) = (CellId::ROOT, PointId::ORIGIN);
            for _ in 0..dimension {
                let (stack, sections) = (cad.stack(cell).unwrap(), cad.sections(point).unwrap());
                assert_eq!(stack.cells().count(), 2 * sections.len() + 1, "{polys:?}");
                let position = rng.usize(..=2 * sections.len());
                cell = CellId(stack.first.0 + position);
                let (base, points) = (point, cad.points());
                let mut high = sections.get(position / 2).map(|section| section.point);
                if stack.is_section(cell) {
                    point = high.unwrap();
                    let number = points.number(point).unwrap();
                    let again = points.adjoin(base, &number).unwrap().expect("isolated");
                    assert!(points.compare(again, point).unwrap().is_eq());
                    continue;
                }
                let mut low = (position / 2).checked_sub(1).map(|index| sections[index].point);
                for _ in 0..rng.usize(1..8) {
                    point = points.between(base, low, high).unwrap();
                    *(if rng.bool() { &mut low } else { &mut high }) = Some(point);
                }
            }
            for (index, poly) in polys.iter().enumerate() {
                assert_eq!(cad.points().sign(poly, point), Ok(cad.sign(index, cell)), "{polys:?}");
            }
        }
    }
}

fn cell_counts(dimension: usize, polys: &[Poly]) -> Vec<usize> {
    let mut cad = Decomposition::new(dimension, polys, GO).unwrap();
    let mut cells = vec![CellId::ROOT];
    let counts = (0..dimension).map(|_| {
        cells = cells.iter().flat_map(|&cell| cad.stack(cell).unwrap().cells()).collect();
        cells.len()
    });
    counts.collect()
}

#[test]
fn the_sphere_has_its_known_cells() {
    let mut polys = vec![poly(&[(1, &[2]), (1, &[0, 2]), (1, &[0, 0, 2]), (-1, &[])])];
    assert_eq!(cell_counts(3, &polys), [5, 13, 25]);
    polys.extend((0..3).map(Var).map(Poly::variable));
    assert_eq!(cell_counts(3, &polys), [7, 33, 135]);
}

#[test]
fn a_quintic_resultant_cuts_the_line() {
    let polys = [
        poly(&[(1, &[1])]),
        poly(&[(1, &[0, 1])]),
        poly(&[(1, &[2]), (-1, &[1]), (-1, &[])]),
        poly(&[(2, &[1, 2]), (-1, &[0, 2]), (-1, &[])]),
        poly(&[(1, &[0, 1]), (1, &[2]), (-5, &[])]),
    ];
    let mut cad = Decomposition::new(2, &polys, GO).unwrap();
    let mut basis: Vec<_> = cad.basis(1).iter().map(|poly| poly.to_text(&|_| "x")).collect();
    basis.sort();
    let quintic = "2*x^5 - x^4 - 20*x^3 + 10*x^2 + 50*x - 26";
    assert_eq!(basis, ["2*x - 1", quintic, "x", "x^2 - 5", "x^2 - x - 1"]);
    assert_eq!(cad.stack(CellId::ROOT).unwrap().cells().count(), 19);
    let sections = cad.sections(PointId::ORIGIN).unwrap();
    let roots = sections.iter().map(|s| cad.points().number(s.point).unwrap().to_string());
    assert_eq!(
        roots.collect::<Vec<_>>().join(" "),
        "~-2.236068 ~-0.618034 0 1/2 ~0.522376 ~1.618034 ~2.107681 ~2.236068 ~2.349458"
    );
}

#[test]
fn close_roots_stay_apart() {
    let mignotte = poly(&[(1, &[10]), (-2_000_000, &[2]), (4000, &[1]), (-2, &[])]);
    let mut points = Points::new(GO);
    let roots = points.roots(&mignotte, PointId::ORIGIN).unwrap().roots;
    let thousandth = Rational::from_parts(1.into(), 1000u16.into());
    let sides: Vec<_> =
        roots.iter().map(|root| points.compare_with(root.point, &thousandth).unwrap()).collect();
    assert_eq!(sides, [Ordering::Less, Ordering::Less, Ordering::Greater, Ordering::Greater]);
}

#[test]
fn a_conjugate_that_nullifies_does_not_spoil_a_number() {
    let mut points = Points::new(GO);
    let two = |exponents| poly(&[(1, exponents), (-2, &[])]);
    let x = points.roots(&two(&[2]), PointId::ORIGIN).unwrap().roots[1].point;
    let y = points.roots(&two(&[0, 2]), x).unwrap().roots[0].point;
    // (x - y) z^2 + (x y - 2) z vanishes for all z where y = x, but here y = -x.
    let f = poly(&[(1, &[1, 0, 2]), (-1, &[0, 1, 2]), (1, &[1, 1, 1]), (-2, &[0, 0, 1])]);
    let z = points.roots(&f, y).unwrap().roots[1].point;
    assert_eq!(points.number(z).unwrap().to_string(), "~1.414214");
    let third = RationalPoly::variable(Var(2)).times(&poly(&[(3, &[1])]).into(), GO).unwrap()
        - poly(&[(1, &[1])]).into();
    let z = points.roots(third.numerator(), y).unwrap().roots[0].point;
    assert_eq!(points.number(z), Ok(Number::Rational(Rational::from_parts(1.into(), 3u8.into()))));
}

#[test]
fn a_projection_can_be_stopped() {
    let rng = &mut Rng::with_seed(5);
    let polys: Vec<_> = (0..8).map(|_| random(rng, 6, 12)).collect();
    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Relaxed) >= 10_000;
    assert_eq!(Decomposition::new(6, &polys, Stop(&stop)).err(), Some(Stopped));
}

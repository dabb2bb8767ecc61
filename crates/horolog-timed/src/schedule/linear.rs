//! Delays where clocks are stopped: a sparse dual simplex over the rationals.
//!
//! A strict bound is lowered by a symbolic infinitesimal, which gets its value at the end.

use std::collections::BTreeMap;
use std::ops::Range;

use dashu::rational::RBig;
use horolog_search::{Budget, Limit};
use horolog_zone::Bound;

use super::unroll::{Inequality, Lasso, Origin};

/// `constant + infinitesimals * epsilon + terms`, which must not be negative. Nor may a variable.
#[derive(Clone, Default)]
struct Row {
    constant: RBig,
    infinitesimals: RBig,
    /// No coefficient is 0.
    terms: BTreeMap<usize, RBig>,
}

impl Row {
    fn add_term(&mut self, variable: usize, coefficient: RBig) {
        let sum = self.terms.entry(variable).or_default();
        *sum += coefficient;
        if sum.is_zero() {
            self.terms.remove(&variable);
        }
    }

    fn add_delays(&mut self, lasso: &Lasso, legs: Range<usize>, coefficient: &RBig) {
        for leg in legs.filter(|&leg| lasso.leg(leg).may_delay) {
            self.add_term(lasso.fold(leg).0, coefficient.clone());
        }
    }

    fn add_multiple(&mut self, other: &Row, factor: &RBig) {
        self.constant += &other.constant * factor;
        self.infinitesimals += &other.infinitesimals * factor;
        for (&variable, coefficient) in &other.terms {
            self.add_term(variable, coefficient * factor);
        }
    }

    /// Whether it is negative where all its variables are 0.
    fn is_violated(&self) -> bool {
        (&self.constant, &self.infinitesimals) < (&RBig::ZERO, &RBig::ZERO)
    }

    fn value(&self, epsilon: &RBig) -> RBig {
        &self.constant + &self.infinitesimals * epsilon
    }
}

impl Inequality for Row {
    fn between(lasso: &Lasso, left: &Origin, right: &Origin, bound: Bound) -> Self {
        let mut row = Row {
            constant: (i128::from(bound.constant()) - left.offset + right.offset).into(),
            infinitesimals: (-i8::from(bound.is_strict())).into(),
            terms: BTreeMap::new(),
        };
        for (origin, other, sign) in [(left, right, RBig::ONE), (right, left, RBig::NEG_ONE)] {
            for pause in &origin.pauses {
                row.add_delays(lasso, pause.clone(), &sign);
            }
            row.add_delays(lasso, origin.instant..other.instant, &-sign);
        }
        row
    }

    fn no_tighter_than(&self, earlier: &Self) -> Self {
        let mut gain = self.clone();
        gain.add_multiple(earlier, &RBig::NEG_ONE);
        gain
    }
}

pub(super) fn solve(lasso: &Lasso, budget: &Budget) -> Result<Option<Vec<RBig>>, Limit> {
    let Some(mut rows) = lasso.inequalities::<Row>(budget)? else { return Ok(None) };
    let unknowns = lasso.unknowns();
    if lasso.takes_time {
        let mut period = Row { infinitesimals: RBig::NEG_ONE, ..Row::default() };
        period.add_delays(lasso, lasso.cycle_start()..unknowns, &RBig::ONE);
        rows.push(period);
    }
    rows.retain(|row| row.is_violated() || row.terms.values().any(|factor| *factor < RBig::ZERO));

    // The variables are the delays and then the slacks; each row gives the value of a basic one.
    let mut basis: Vec<(usize, Row)> = (unknowns..).zip(rows).collect();
    // The sum of all instants. Its coefficients stay non-negative, so the first solution is least.
    let terms = (0..unknowns).map(|leg| (leg, RBig::from(unknowns - leg))).collect();
    let mut cost = Row { terms, ..Row::default() };

    // Both choices take the least variable, which rules out cycling (Bland).
    while let Some(position) =
        (0..basis.len()).filter(|&at| basis[at].1.is_violated()).min_by_key(|&at| basis[at].0)
    {
        let (leaving, mut row) = basis.swap_remove(position);
        let helpful = row.terms.iter().filter(|&(_, factor)| *factor > RBig::ZERO);
        let cheapest = helpful.min_by_key(|&(variable, factor)| {
            cost.terms.get(variable).map_or(RBig::ZERO, |price| price / factor)
        });
        let Some((&entering, factor)) = cheapest else { return Ok(None) };
        let inverse = RBig::NEG_ONE / factor;
        row.terms.remove(&entering);
        row.add_term(leaving, RBig::NEG_ONE);
        let mut solved = Row::default();
        solved.add_multiple(&row, &inverse);
        for other in basis.iter_mut().map(|(_, row)| row).chain([&mut cost]) {
            budget.check()?;
            if let Some(factor) = other.terms.remove(&entering) {
                other.add_multiple(&solved, &factor);
            }
        }
        basis.push((entering, solved));
    }

    // A row that holds for some epsilon holds for all smaller ones.
    let mut epsilon = RBig::ONE;
    for (_, row) in &basis {
        while row.value(&epsilon) < RBig::ZERO {
            epsilon /= RBig::from(2);
        }
    }
    let mut delays = vec![RBig::ZERO; unknowns];
    for (variable, row) in basis.iter().filter(|&&(variable, _)| variable < unknowns) {
        delays[*variable] = row.value(&epsilon);
    }
    Ok(Some(delays))
}

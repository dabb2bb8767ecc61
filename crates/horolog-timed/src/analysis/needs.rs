//! What the future can tell about the clocks, and how that flows back through an update.

use std::collections::{BTreeMap, BTreeSet};

use horolog_model::{ClockConstraint, Diagnostic, Interval, Span};
use horolog_zone::{Bound, ClockBounds, Constraint};

use super::clock_writes::PossibleWrite;
use super::values::Values;

/// The most diagonal constraints that may matter at one location.
const MAX_CUTS: usize = 20_000;
/// How often needs may grow through clock copies before we take it that they never settle.
pub(crate) const MAX_GROWTH: usize = 2_000;

/// The comparisons that are still to come.
///
/// One valuation simulates another if it does so under the bounds, and both lie on the same side
/// of every cut.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub bounds: BTreeMap<u16, ClockBounds>,
    /// Diagonal constraints, with the lower-numbered clock on the left.
    pub cuts: BTreeSet<Constraint>,
}

pub(crate) fn never_settles(span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        "this clock assignment shifts the constants that matter without end; reachability is \
         undecidable with clock decrements, and with shifted copies beside diagonal constraints",
    )
}

impl Needs {
    pub fn bound(&mut self, clock: u16, bounds: ClockBounds) -> bool {
        if !bounds.is_active() {
            return false;
        }
        let known = self.bounds.entry(clock).or_insert(ClockBounds::INACTIVE);
        std::mem::replace(known, known.join(bounds)) != *known
    }

    /// Takes in `left - right < c` or `<= c` for each `c` in `constants`. With `both`, it matters
    /// too where that fails.
    fn compare(
        &mut self,
        (left, right): (u16, u16),
        strict: bool,
        constants: Interval,
        both: bool,
        span: Span,
    ) -> Result<(), Diagnostic> {
        if left == right || constants.is_empty() {
            return Ok(());
        }
        let constraint = |constant| Constraint { left, right, bound: Bound::new(constant, strict) };
        let other_side = |constant| if both { constant } else { ClockBounds::NEVER };
        if right == 0 {
            let upper = constants.high;
            if constraint(upper).trivially().is_none() {
                self.bound(left, ClockBounds { lower: other_side(upper), upper });
            }
        } else if left == 0 {
            let lower = -constants.low;
            if constraint(-lower).trivially().is_none() {
                self.bound(right, ClockBounds { lower, upper: other_side(lower) });
            }
        } else {
            if self.cuts.len() as i64 + (constants.high - constants.low) > MAX_CUTS as i64 {
                let message = format!(
                    "the difference of two clocks is compared with more than {MAX_CUTS} values; \
                     give the variables involved narrower ranges"
                );
                return Err(Diagnostic::new(span, message));
            }
            let normal = |cut: Constraint| if left < right { cut } else { cut.complement() };
            self.cuts.extend((constants.low..=constants.high).map(constraint).map(normal));
        }
        Ok(())
    }

    /// Takes in a constraint of the model or of a query, or its negation.
    pub fn constraint(
        &mut self,
        constraint: &ClockConstraint,
        negated: bool,
        both: bool,
        values: &mut Values<'_>,
    ) -> Result<(), Diagnostic> {
        let [lefts, rights] = [&constraint.left, &constraint.right]
            .map(|side| side.as_ref().map_or(vec![0], |place| values.clocks(place)));
        let diagonal = constraint.left.is_some() && constraint.right.is_some();
        let bound = &constraint.bound;
        let all = if diagonal {
            values.scattered(bound)
        } else {
            vec![values.of(bound).meet(Interval::INTEGER)]
        };
        for mut constants in all {
            if negated {
                constants = constants.unary(horolog_model::UnaryOp::Negate);
            }
            for (left, right) in
                lefts.iter().flat_map(|&left| rights.iter().map(move |&right| (left, right)))
            {
                let pair = if negated { (right, left) } else { (left, right) };
                self.compare(pair, constraint.strict != negated, constants, both, constraint.span)?;
            }
        }
        Ok(())
    }

    /// Adds the needs of `other`, and tells whether any is new.
    pub fn absorb(&mut self, other: &Needs) -> bool {
        let cuts = self.cuts.len();
        self.cuts.extend(&other.cuts);
        let grown =
            other.bounds.iter().filter(|&(&clock, &bounds)| self.bound(clock, bounds)).count();
        grown > 0 || self.cuts.len() > cuts
    }

    /// The largest constant that a single clock is compared with, or 1.
    pub fn largest_constant(&self) -> i64 {
        self.bounds.values().map(|bounds| bounds.largest()).fold(1, i64::max)
    }

    /// The same with the constants of the cuts, whatever their sign.
    pub fn magnitude(&self) -> i64 {
        let cuts = self.cuts.iter().map(|cut| cut.bound.constant().abs());
        cuts.fold(self.largest_constant(), i64::max)
    }

    /// Makes them those of a zone: it keeps the clocks of every cut, and if it is `exact`, has
    /// equal lower and upper bounds.
    pub fn complete(&mut self, exact: bool) {
        for cut in self.cuts.clone() {
            self.bound(cut.left, PRESENT);
            self.bound(cut.right, PRESENT);
        }
        for bounds in self.bounds.values_mut().filter(|_| exact) {
            *bounds = ClockBounds::both(bounds.largest());
        }
    }

    /// Those that mention a clock that may be written.
    pub fn touched_by(&self, writes: &[PossibleWrite]) -> Needs {
        let written = |clock: u16| writes.iter().any(|write| write.targets.contains(&clock));
        let bounds = self.bounds.iter().filter(|(clock, _)| written(**clock));
        let cuts = self.cuts.iter().filter(|cut| written(cut.left) || written(cut.right));
        Needs {
            bounds: bounds.map(|(&clock, &b)| (clock, b)).collect(),
            cuts: cuts.copied().collect(),
        }
    }

    /// Turns the needs after an update into those before it.
    pub fn undo(&mut self, writes: &[PossibleWrite]) -> Result<(), Diagnostic> {
        let looping = writes.iter().find(|write| write.repeated);
        let Some(looping) = looping.filter(|_| writes.iter().any(PossibleWrite::is_copy)) else {
            return writes.iter().rev().try_for_each(|write| self.undo_one(write, write.certain));
        };
        // The writes may come in any order, any number of times.
        for _ in 0..MAX_GROWTH {
            let before = self.clone();
            writes.iter().try_for_each(|write| self.undo_one(write, false))?;
            if *self == before {
                return Ok(());
            }
        }
        Err(never_settles(looping.span))
    }

    fn undo_one(&mut self, write: &PossibleWrite, certain: bool) -> Result<(), Diagnostic> {
        let Interval { low, high } = write.offset;
        let mut earlier = Needs::default();
        let pairs = write.targets.iter().flat_map(|&t| write.sources.iter().map(move |&s| (t, s)));
        for (target, source) in pairs.filter(|_| low <= high) {
            if source != 0 {
                // A negative result is an error, so the sign is a comparison too.
                earlier.compare((0, source), false, Interval::point(low), true, write.span)?;
                if let Some(bounds) = self.bounds.get(&target) {
                    let shift = |c: i64| if c < 0 { c } else { (c - low).max(0) };
                    earlier.bound(
                        source,
                        ClockBounds { lower: shift(bounds.lower), upper: shift(bounds.upper) },
                    );
                }
            }
            for &cut in self.cuts.iter().filter(|cut| cut.left == target || cut.right == target) {
                // `source + offset - other < c` is `source - other < c - offset`.
                let cut = if cut.left == target { cut } else { cut.complement() };
                let (constant, strict) = (cut.bound.constant(), cut.bound.is_strict());
                let constants = Interval::new(constant - high, constant - low);
                earlier.compare((source, cut.right), strict, constants, true, write.span)?;
                // Both clocks stay in the zone, so that the new difference can be read off.
                for clock in [source, cut.right].into_iter().filter(|&clock| clock != 0) {
                    earlier.bound(clock, PRESENT);
                }
            }
        }
        if certain {
            let target = write.targets[0];
            self.bounds.remove(&target);
            self.cuts.retain(|cut| cut.left != target && cut.right != target);
        }
        self.absorb(&earlier);
        Ok(())
    }
}

/// The weakest bounds that keep a clock in the zone.
const PRESENT: ClockBounds = ClockBounds { lower: ClockBounds::NEVER, upper: 0 };

//! The claims of `sup`, `inf` and `bounds`.

use horolog_model::{BinaryOp, ClockConstraint, Expr, Extremum, Predicate, Span, Term};

use super::fault::{Result, rejected};
use super::zone::Zone;

/// A range of *positions*, both ends included. An integer is its own position. For a clock, `2v` is
/// the value `v`, and `2v + 1` stands for all values between `v` and `v + 1`.
pub type Positions = (i64, i64);

/// The position past all values; its negation lies before all.
pub const INFINITE: i64 = 1 << 61;

/// An expression with the values that it is claimed to have.
pub struct Valued {
    /// Where its values count.
    pub predicate: Predicate,
    /// The expression.
    pub term: Term,
    /// It has no value outside these.
    allowed: Vec<Positions>,
    /// It has all of these.
    needed: Vec<Positions>,
}

/// The position of a lower (`side` 1) or upper (-1) end.
fn end(number: &str, open: bool, side: i64, of_clock: bool) -> Option<i64> {
    let value = number.parse::<i64>().ok().filter(|value| value.unsigned_abs() < 1 << 59)?;
    let position = if of_clock { 2 * value + side * i64::from(open) } else { value };
    (if of_clock { position >= 0 } else { !open }).then_some(position)
}

fn interval(text: &str, of_clock: bool) -> Option<Positions> {
    let (low, high) = text.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?.split_once(", ")?;
    let first = end(low, text.starts_with('('), 1, of_clock)?;
    let last = match (high, text.ends_with(')')) {
        ("inf", true) if of_clock => INFINITE,
        (_, open) => end(high, open, -1, of_clock)?,
    };
    (first <= last).then_some((first, last))
}

/// What is allowed and what is needed.
fn parse(extremum: Extremum, text: &str, of_clock: bool) -> Option<[Vec<Positions>; 2]> {
    let extreme = |sign: char, side| {
        let rest = if of_clock { text.strip_prefix(sign)? } else { text };
        let closed = rest.strip_prefix('=').filter(|_| of_clock);
        end(closed.unwrap_or(rest), of_clock && closed.is_none(), side, of_clock)
    };
    let up_to = |last| [vec![(-INFINITE, last)], vec![(last, last)]];
    match extremum {
        _ if text == "none" => Some(Default::default()),
        Extremum::Sup if text == "unbounded" && of_clock => Some(up_to(INFINITE)),
        Extremum::Sup => extreme('<', -1).map(up_to),
        Extremum::Inf => {
            extreme('>', 1).map(|first| [vec![(first, INFINITE)], vec![(first, first)]])
        }
        Extremum::Bounds => {
            let all = text.split(" u ").map(|one| interval(one, of_clock));
            let all = all.collect::<Option<Vec<_>>>()?;
            all.windows(2).all(|two| two[0].1 + 1 < two[1].0).then(|| [all.clone(), all])
        }
    }
}

impl Valued {
    pub(crate) fn new(
        extremum: Extremum,
        predicate: Predicate,
        term: Term,
        text: &str,
    ) -> Result<Self> {
        let [allowed, needed] = parse(extremum, text, matches!(term, Term::Clock(_)))
            .ok_or_else(|| rejected(format!("{text:?} is no answer to this query")))?;
        Ok(Self { predicate, term, allowed, needed })
    }

    /// That the expression is at least, or at most, at a position.
    fn compared(&self, at_least: bool, position: i64) -> Predicate {
        let span = Span::default();
        match &self.term {
            Term::Integer(expr) => {
                let op = if at_least { BinaryOp::GreaterEqual } else { BinaryOp::LessEqual };
                Predicate::Holds(Expr::Binary(
                    op,
                    expr.clone().into(),
                    Expr::Const(position).into(),
                    span,
                ))
            }
            Term::Clock(clock) => Predicate::Clock(Box::new(ClockConstraint {
                left: (!at_least).then(|| clock.clone()),
                right: at_least.then(|| clock.clone()),
                strict: position % 2 == 1,
                bound: Expr::Const(if at_least { -(position / 2) } else { (position + 1) / 2 }),
                span,
            })),
        }
    }

    /// That the expression lies in a range.
    pub fn within(&self, (first, last): Positions) -> Predicate {
        let ends = [(true, first), (false, last)].into_iter().filter(|end| end.1.abs() != INFINITE);
        Predicate::And(ends.map(|(at_least, position)| self.compared(at_least, position)).collect())
    }

    /// The states that the claim rules out, unless it allows every value.
    pub fn beyond(&self) -> Option<Predicate> {
        let allowed = Predicate::Or(self.allowed.iter().map(|&range| self.within(range)).collect());
        let beyond = Predicate::And(vec![self.predicate.clone(), Predicate::Not(allowed.into())]);
        (self.allowed != [(-INFINITE, INFINITE)]).then_some(beyond)
    }

    /// The claimed values that are not among those `attained`.
    pub fn missing(&self, attained: &mut [Positions]) -> Vec<Positions> {
        attained.sort_unstable();
        let (mut missing, mut attained) = (Vec::new(), attained.iter().peekable());
        let mut next = -INFINITE;
        for &(first, last) in &self.needed {
            next = next.max(first);
            while let Some(&(from, to)) = attained.next_if(|range| range.0 <= last) {
                missing.extend((next < from).then_some((next, from - 1)));
                next = next.max(to + 1);
            }
            missing.extend((next <= last).then_some((next, last)));
        }
        missing
    }
}

/// The positions all of whose values a clock has in a zone with this scale.
pub(crate) fn positions(zone: &Zone, clock: usize, scale: i64) -> Option<Positions> {
    let whole = |bound: super::bound::Bound| {
        let (units, rest) =
            (bound.constant().div_euclid(scale), bound.constant().rem_euclid(scale));
        2 * units - i64::from(rest == 0 && bound.is_strict())
    };
    let (first, top) = (-whole(zone.get(0, clock)), zone.get(clock, 0));
    let last = if top == super::bound::Bound::NONE { INFINITE } else { whole(top) };
    (first <= last).then_some((first, last))
}

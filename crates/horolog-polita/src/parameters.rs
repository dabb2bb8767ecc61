//! Quantifiers over parameters, and the sets of values for which a query holds.

use std::fmt;

use horolog_algebra::{CellId, Poly, RationalPoly, Section, Var};
use horolog_model::pita::Quantifier;

use crate::graph::{Graph, Node};
use crate::{Failure, Number};

/// Where an interval ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoundValue {
    /// A number.
    Number(Number),
    /// An expression in the earlier parameters: a polynomial over an integer, or `root(k, f)`, the
    /// `k`-th smallest distinct real root of `f` in this parameter.
    Expression(String),
}

/// A finite end of an interval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    /// Where it lies.
    pub value: BoundValue,
    /// Whether it belongs to the interval.
    pub closed: bool,
}

/// Values of one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The lower end, unless it is infinite.
    pub low: Option<Bound>,
    /// The upper end, unless it is infinite.
    pub high: Option<Bound>,
    /// The values that the later free parameters may then have, if there are any such parameters.
    pub then: Option<ParameterSet>,
}

/// A set of values of the free parameters, split by the first of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterSet {
    /// The name of that parameter.
    pub parameter: String,
    /// Disjoint, in rising order.
    pub intervals: Vec<Interval>,
}

impl fmt::Display for BoundValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BoundValue::Number(number) => number.fmt(f),
            BoundValue::Expression(text) => f.write_str(text),
        }
    }
}

/// The ends alone.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.low {
            Some(low) => write!(f, "{}{}, ", if low.closed { '[' } else { '(' }, low.value)?,
            None => f.write_str("(-inf, ")?,
        }
        match &self.high {
            Some(high) => write!(f, "{}{}", high.value, if high.closed { ']' } else { ')' }),
            None => f.write_str("inf)"),
        }
    }
}

impl ParameterSet {
    /// The set as a list of alternatives, each of which bounds every parameter.
    fn alternatives(&self) -> Vec<String> {
        let name = &self.parameter;
        let mut alternatives = Vec::new();
        for interval in &self.intervals {
            let Some(then) = &interval.then else { return vec![format!("{name} in {self}")] };
            let rest = then.alternatives().into_iter();
            alternatives.extend(rest.map(|rest| format!("{name} in {interval} && {rest}")));
        }
        alternatives
    }
}

/// `none`; `[0, 1] u (2, inf)` for one parameter; `p in [0, 1] && q in (p, 2] || ...` for more.
impl fmt::Display for ParameterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self.intervals.first() {
            None => "none".into(),
            Some(Interval { then: Some(_), .. }) => self.alternatives().join(" || "),
            _ => self.intervals.iter().map(Interval::to_string).collect::<Vec<_>>().join(" u "),
        })
    }
}

/// Decides a formula at the initial node above a cell of all parameters.
pub(crate) type Decide<'d, 'a> =
    &'d mut dyn FnMut(&mut Graph<'a>, CellId, Node) -> Result<bool, Failure>;

impl<'a> Graph<'a> {
    /// The cells above `base` within the next parameter's range, in rising order.
    fn in_range(&mut self, base: CellId) -> Result<Vec<CellId>, Failure> {
        let stack = self.cells.stack(base)?;
        let tests = &self.plan.ranges[stack.dimension - 1];
        let passes =
            |&cell: &CellId| tests.iter().all(|&(poly, r)| r.admits(self.sign(poly, cell)));
        Ok(stack.cells().filter(passes).collect())
    }

    /// The initial nodes for all values of the parameters.
    pub fn initial_nodes(&mut self) -> Result<Vec<Node>, Failure> {
        let mut nodes = Vec::new();
        let all = vec![Quantifier::Forall; self.plan.layout.parameters];
        self.quantify(CellId::ROOT, &all, &mut |_, _, node| {
            nodes.push(node);
            Ok(true)
        })?;
        Ok(nodes)
    }

    /// Folds the parameters above `base`, one for each quantifier, and stops once that is decided.
    pub fn quantify(
        &mut self,
        base: CellId,
        quantifiers: &[Quantifier],
        decide: Decide<'_, 'a>,
    ) -> Result<bool, Failure> {
        self.budget.check()?;
        let Some((&quantifier, rest)) = quantifiers.split_first() else {
            // Runs keep their parameters, so nothing that is known concerns this cell.
            self.known.iter_mut().for_each(|known| *known = Default::default());
            let node = self.initial(base)?;
            return decide(self, base, node);
        };
        let decisive = quantifier == Quantifier::Exists;
        let mut cells = self.in_range(base)?;
        // Sectors have rational samples, which are cheaper to lift and to read.
        cells.sort_by_key(|&cell| self.cells.stack_of(cell).is_section(cell));
        for cell in cells {
            if self.quantify(cell, rest, decide)? == decisive {
                return Ok(decisive);
            }
        }
        Ok(!decisive)
    }

    /// The values of the free parameters above `base` for which the quantified formula holds.
    pub fn solve(
        &mut self,
        base: CellId,
        quantifiers: &[Quantifier],
        decide: Decide<'_, 'a>,
    ) -> Result<ParameterSet, Failure> {
        let stack = self.cells.stack(base)?;
        let is_last = stack.dimension + quantifiers.len() == self.plan.layout.parameters;
        let mut spans: Vec<(CellId, CellId, Option<ParameterSet>)> = Vec::new();
        for cell in self.in_range(base)? {
            let then = (!is_last).then(|| self.solve(cell, quantifiers, decide)).transpose()?;
            let holds = match &then {
                Some(set) => !set.intervals.is_empty(),
                None => self.quantify(cell, quantifiers, decide)?,
            };
            match spans.last_mut() {
                _ if !holds => {}
                Some((_, last, same)) if last.0 + 1 == cell.0 && *same == then => *last = cell,
                _ => spans.push((cell, cell, then)),
            }
        }
        let sample = self.cells.sample(base)?;
        let sections = if spans.is_empty() { Vec::new() } else { self.cells.sections(sample)? };
        let mut intervals = Vec::new();
        for (first, last, then) in spans {
            let mut bound = |index: Option<usize>, cell| -> Result<Option<Bound>, Failure> {
                let Some(section) = index.and_then(|index| sections.get(index)) else {
                    return Ok(None);
                };
                Ok(Some(Bound { value: self.value(section)?, closed: stack.is_section(cell) }))
            };
            let low = bound(stack.position(first).checked_sub(1).map(|below| below / 2), first)?;
            let high = bound(Some(stack.position(last) / 2), last)?;
            intervals.push(Interval { low, high, then });
        }
        Ok(ParameterSet { parameter: self.name(Var(stack.dimension - 1)).into(), intervals })
    }

    /// The name of a coordinate.
    pub fn name(&self, coordinate: Var) -> &'a str {
        &self.automaton.variable(self.plan.layout.order[coordinate.0]).name
    }

    fn value(&mut self, section: &Section) -> Result<BoundValue, Failure> {
        if section.poly.variables().len() == 1 {
            return Ok(BoundValue::Number(Number(self.cells.points().number(section.point)?)));
        }
        let (name, poly) = (|var| self.name(var), section.poly.clone().normalised());
        Ok(BoundValue::Expression(match poly.coefficients() {
            [rest, Poly::Constant(divisor)] => {
                RationalPoly::reduced(-rest.clone(), divisor.clone().into_parts().1).to_text(&name)
            }
            _ => format!("root({}, {})", section.index + 1, poly.to_text(&name)),
        }))
    }
}

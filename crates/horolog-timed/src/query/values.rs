//! `sup`, `inf` and `bounds`.
//!
//! A clock is known exactly only up to a horizon. The horizon is raised until the answer lies
//! below it, or until the clock is proved to be unbounded.

use horolog_model::{ClockConstraint, Diagnostic, Expr, Extremum, Predicate, Term};
use horolog_zone::{ClockBounds, Lane};

use super::goals::{Collect, Goal};
use super::reachability::Outcome;
use super::value_set::{Positions, ValueSet};
use super::{Checker, Cost, Finding, Verdict};
use crate::analysis::needs::Needs;
use crate::predicate::{TestCompiler, anchor};

/// A query's index, and its parts.
pub(super) type ValueQuery<'q> = (usize, Extremum, &'q Predicate, &'q [Term]);

type Report<'r> = &'r mut dyn FnMut(usize, Finding);

/// One expression of one query.
pub(super) struct Task<'q> {
    query: usize,
    pub extremum: Extremum,
    pub predicate: &'q Predicate,
    pub term: &'q Term,
    horizon: i64,
    cost: Cost,
    answer: Option<Result<String, Finding>>,
}

/// The round after which cycles are looked at. Most bounded clocks are settled before.
const CYCLE_ROUND: u32 = 1;

impl Task<'_> {
    fn goal(&self, compiler: &mut TestCompiler<'_, '_>) -> Result<Goal, Diagnostic> {
        let mut goal = Goal::witness(compiler, self.predicate, true)?;
        let code = &compiler.program.compiler;
        let (term, horizon) = match self.term {
            Term::Integer(expr) => (code.expr(expr), None),
            Term::Clock(place) => {
                let mut bounds = ClockBounds::both(self.horizon);
                match self.extremum {
                    Extremum::Sup => bounds.upper = ClockBounds::NEVER,
                    Extremum::Inf => bounds.lower = ClockBounds::NEVER,
                    Extremum::Bounds => {}
                }
                let mut needs = Needs::default();
                compiler
                    .values
                    .clocks(place)
                    .into_iter()
                    .for_each(|clock| _ = needs.bound(clock, bounds));
                goal.demand.needs.push((anchor(self.predicate, true), needs));
                (code.clock(Some(place)), Some(self.horizon))
            }
        };
        goal.collect = Some(Collect { extremum: self.extremum, term, horizon });
        goal.aim.term = Some(self.term.clone());
        Ok(goal)
    }

    /// The values with all that lies beyond the horizon made exact, if that is possible yet.
    fn exact(&self, values: &ValueSet, idles_from: i64) -> Option<ValueSet> {
        let (Some(hull), Term::Clock(_)) = (values.hull(), self.term) else {
            return Some(values.clone());
        };
        let (horizon, mut values) = (2 * self.horizon, values.clone());
        match self.extremum {
            Extremum::Inf => (hull.first <= horizon).then_some(values),
            _ if hull.last <= horizon => Some(values),
            Extremum::Sup if idles_from != i64::MAX => {
                values.insert(Positions { first: idles_from, last: Positions::INFINITE });
                Some(values)
            }
            _ => (idles_from <= horizon).then_some(values),
        }
    }

    fn spell(&self, values: &ValueSet) -> String {
        let Some(hull) = values.hull() else { return "none".into() };
        let or_equal = |strict| if strict { "" } else { "=" };
        let interval = |range: Positions| match (self.term, range.lower(), range.upper()) {
            (Term::Integer(_), ..) => format!("[{}, {}]", range.first, range.last),
            (_, (low, open), high) => {
                let high = high.map_or("inf)".into(), |(high, open)| {
                    format!("{high}{}", if open { ')' } else { ']' })
                });
                format!("{}{low}, {high}", if open { '(' } else { '[' })
            }
        };
        match (self.extremum, self.term) {
            (Extremum::Bounds, _) => values.iter().map(interval).collect::<Vec<_>>().join(" u "),
            (Extremum::Sup, Term::Integer(_)) => hull.last.to_string(),
            (Extremum::Inf, Term::Integer(_)) => hull.first.to_string(),
            (Extremum::Sup, _) => hull
                .upper()
                .map_or("unbounded".into(), |(c, strict)| format!("<{}{c}", or_equal(strict))),
            (Extremum::Inf, _) => format!(">{}{}", or_equal(hull.lower().1), hull.lower().0),
        }
    }

    /// The states in which the term attains an end of `hull`, if a single run can show that.
    fn attaining(&self, hull: Positions) -> Option<Predicate> {
        let span = horolog_model::Span::default();
        let (sup, end) = match self.extremum {
            Extremum::Sup => (true, hull.last),
            Extremum::Inf => (false, hull.first),
            Extremum::Bounds => return None,
        };
        let attained = match self.term {
            Term::Integer(expr) => {
                let equal = horolog_model::BinaryOp::Equal;
                Predicate::Holds(Expr::Binary(
                    equal,
                    Box::new(expr.clone()),
                    Box::new(Expr::Const(end)),
                    span,
                ))
            }
            Term::Clock(_) if end % 2 == 1 || end == Positions::INFINITE => return None,
            Term::Clock(clock) => Predicate::Clock(Box::new(ClockConstraint {
                left: (!sup).then(|| clock.clone()),
                right: sup.then(|| clock.clone()),
                strict: false,
                bound: Expr::Const(if sup { -end / 2 } else { end / 2 }),
                span,
            })),
        };
        Some(Predicate::And(vec![self.predicate.clone(), attained]))
    }
}

impl Checker<'_> {
    /// Answers the queries. `others` are goals that share the first searches, and go to `settle`.
    pub(super) fn values_beside(
        &self,
        compiler: &mut TestCompiler<'_, '_>,
        queries: &[ValueQuery<'_>],
        others: Vec<Goal>,
        settle: &dyn Fn(usize, Outcome, Cost, Report<'_>),
        report: Report<'_>,
    ) {
        let horizon = (2 * self.largest_constant()).max(4);
        let mut tasks: Vec<_> = (queries.iter())
            .flat_map(|&(query, extremum, predicate, terms)| {
                let cost = Cost::default();
                terms.iter().map(move |term| Task {
                    query,
                    extremum,
                    predicate,
                    term,
                    horizon,
                    cost,
                    answer: None,
                })
            })
            .collect();
        let mut goals = others;
        for round in 0.. {
            let (shared, mut open) = (goals.len(), Vec::new());
            for task in tasks.iter_mut().filter(|task| task.answer.is_none()) {
                match task.goal(compiler) {
                    Ok(goal) => {
                        goals.push(goal);
                        open.push(task);
                    }
                    Err(reason) => task.answer = Some(Err(reason.into())),
                }
            }
            if goals.is_empty() {
                break;
            }
            self.pursue(&std::mem::take(&mut goals), &mut |goal, outcome, cost| match goal
                .checked_sub(shared)
            {
                None => settle(goal, outcome, cost, report),
                Some(index) => {
                    open[index].cost.add(cost.stats, cost.elapsed);
                    open[index].cost.reductions.merge(&cost.reductions);
                    open[index].answer =
                        self.conclude(compiler, open[index], outcome, round).transpose();
                }
            });
        }
        for tasks in tasks.chunk_by(|a, b| a.query == b.query) {
            let cost = tasks
                .iter()
                .map(|task| task.cost)
                .max_by_key(|cost| cost.elapsed)
                .unwrap_or_default();
            let values: Result<_, _> =
                tasks.iter().filter_map(|task| task.answer.clone()).collect();
            let finding = values.map_or_else(
                |finding| finding,
                |values| Finding::new(Verdict::Computed(values), None),
            );
            report(tasks[0].query, finding.costing(cost));
        }
    }

    pub(super) fn largest_constant(&self) -> i64 {
        self.program.clock_facts.constants().largest_constant()
    }

    /// The task's value, or `None` once its horizon is raised for another round.
    fn conclude(
        &self,
        compiler: &mut TestCompiler<'_, '_>,
        task: &mut Task<'_>,
        outcome: Outcome,
        round: u32,
    ) -> Result<Option<String>, Finding> {
        let (values, idles_from, approximate) = match outcome {
            Outcome::Collected { values, idles_from, approximate, .. } => {
                (values, idles_from, approximate)
            }
            Outcome::Failed(finding) => return Err(finding),
            Outcome::Reached(_) => unreachable!("a goal that collects has no witness"),
        };
        let mut exact = task.exact(&values, idles_from);
        if approximate && let Some(hull) = exact.as_ref().and_then(ValueSet::hull) {
            self.confirm(compiler, task.attaining(hull).ok_or_else(Finding::approximate)?)?;
        } else if approximate && exact.is_none() && round > 2 * CYCLE_ROUND {
            return Err(Finding::approximate());
        } else if !approximate
            && exact.is_none()
            && round == CYCLE_ROUND
            && task.extremum != Extremum::Inf
        {
            let mut cost = task.cost;
            let beyond = self.beyond_horizon(compiler, task, &mut cost);
            task.cost = cost;
            exact = beyond?;
        }
        task.horizon *= if round < CYCLE_ROUND { 4 } else { 16 };
        if exact.is_none() && task.horizon > Lane::I64.max_constant() {
            return Err(Finding::unknown("the clock's values are too large to compute"));
        }
        Ok(exact.map(|values| task.spell(&values)))
    }

    /// Finds an exact run to the predicate.
    fn confirm(
        &self,
        compiler: &mut TestCompiler<'_, '_>,
        predicate: Predicate,
    ) -> Result<(), Finding> {
        let mut result = Err(Finding::approximate());
        self.pursue(&[Goal::witness(compiler, &predicate, true)?], &mut |_, outcome, _| {
            match outcome {
                Outcome::Reached(_) => result = Ok(()),
                Outcome::Failed(finding) => result = Err(finding),
                Outcome::Collected { .. } => {}
            }
        });
        result
    }
}

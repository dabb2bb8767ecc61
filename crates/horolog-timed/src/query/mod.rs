//! Answering queries: which searches they need, and what the searches' ends mean.

mod clock_graph;
mod goals;
mod maximal;
mod omega;
mod reachability;
mod unbounded;
mod value_set;
mod values;

use std::cell::Cell;
use std::time::{Duration, Instant};

use horolog_model::{Diagnostic, Expr, Network, Query, Term};
use horolog_search::{
    Acceptance, Budget, EmptinessOptions, Language, Lasso, Limit, ReachOptions, Stats, emptiness,
};

use self::goals::Goal;
pub use self::omega::{Claim, Decompose, Divergence, Warning, Zeno, refute};
use self::reachability::Outcome;
use crate::analysis::clock_bounds::Demand;
use crate::code::Fault;
use crate::predicate::TestCompiler;
use crate::program::Program;
use crate::replay::Replay;
use crate::run::Run;
use crate::space::Space;
use crate::system::{System, Widths};

/// How to search. Nothing here but `zeno` changes a verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// For reachability.
    pub reach: ReachOptions,
    /// For cycles.
    pub emptiness: EmptinessOptions,
    /// Which runs liveness queries are about; by default, each kind of query has its own rule.
    pub zeno: Option<Zeno>,
    /// How Zeno runs are left out.
    pub divergence: Divergence,
    /// Whether automata are split by strength.
    pub decompose: Decompose,
}

/// The answer to a query.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It holds.
    Satisfied,
    /// It does not hold.
    Violated,
    /// The value of each expression.
    Computed(Vec<String>),
    /// A limit was reached, or an approximation left it open.
    Unknown(String),
    /// It lies outside what can be checked.
    Unsupported(Diagnostic),
    /// The model or the query has a run-time error.
    Error(Diagnostic),
}

/// A verdict with the run that shows it, if one does, and with what it cost.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The answer.
    pub verdict: Verdict,
    /// The witness or counterexample, or the way to the error.
    pub run: Option<Box<Run>>,
    /// Why the answer says less than it seems to.
    pub warning: Option<Box<Warning>>,
    /// The work of the searches that it took, shared ones in full.
    pub stats: Stats,
    /// Their time.
    pub elapsed: Duration,
}

impl Finding {
    /// A finding that has cost nothing.
    pub fn new(verdict: Verdict, run: Option<Run>) -> Self {
        let (run, stats) = (run.map(Box::new), Stats::default());
        Self { verdict, run, warning: None, stats, elapsed: Duration::ZERO }
    }

    /// What a search's run shows, unless stopwatches only made it look possible.
    fn shown_by(verdict: Verdict, run: Result<Option<Run>, Limit>) -> Self {
        match run {
            Ok(Some(run)) => Self::new(verdict, Some(run)),
            Ok(None) => Self::approximate(),
            Err(limit) => limit.into(),
        }
    }

    fn approximate() -> Self {
        let reason = "stopwatches are over-approximated, and no exact run confirms what that shows";
        Self::new(Verdict::Unknown(reason.into()), None)
    }

    fn costing(self, cost: Cost) -> Self {
        Self { stats: cost.stats, elapsed: cost.elapsed, ..self }
    }
}

impl From<Limit> for Finding {
    fn from(limit: Limit) -> Self {
        Self::new(Verdict::Unknown(limit.to_string()), None)
    }
}

/// What an analysis refuses is `unsupported`.
impl From<Diagnostic> for Finding {
    fn from(reason: Diagnostic) -> Self {
        Self::new(Verdict::Unsupported(reason), None)
    }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    stats: Stats,
    elapsed: Duration,
}

impl Cost {
    fn add(&mut self, stats: Stats, elapsed: Duration) {
        self.stats.visited += stats.visited;
        self.stats.stored = self.stats.stored.max(stats.stored);
        self.elapsed += elapsed;
    }
}

/// Why a search gave no answer of its own.
#[derive(Clone)]
enum Setback {
    /// The widths have grown, and the search has to start again.
    Retry,
    /// This is the answer.
    Final(Finding),
}

impl<T: Into<Finding>> From<T> for Setback {
    fn from(finding: T) -> Self {
        Self::Final(finding.into())
    }
}

fn persist<T>(mut attempt: impl FnMut() -> Result<T, Setback>) -> Result<T, Finding> {
    loop {
        match attempt() {
            Ok(result) => return Ok(result),
            Err(Setback::Final(finding)) => return Err(finding),
            Err(Setback::Retry) => {}
        }
    }
}

/// What all searches of one call share.
struct Checker<'a> {
    program: &'a Program<'a>,
    options: &'a Options,
    budget: &'a Budget,
    widths: Cell<Widths>,
}

impl<'a> Checker<'a> {
    fn system(&self, demand: &Demand) -> Result<System<'a>, Diagnostic> {
        System::new(self.program, demand, self.widths.get())
    }

    /// What a fault in the last state of a replay means.
    fn setback(&self, replay: &Replay<'_>, fault: Fault) -> Setback {
        let mut widths = self.widths.get();
        match fault {
            Fault::Error(error) => {
                return Finding::shown_by(Verdict::Error(error), replay.run_to_fault()).into();
            }
            Fault::Unsupported(reason) => return reason.into(),
            Fault::Undecided(reason) => {
                return Finding::new(Verdict::Unknown(reason.message), None).into();
            }
            Fault::Limit(limit) => return limit.into(),
            Fault::NarrowLane => match replay.walker.stepper.system.kernels.lane().wider() {
                Some(lane) => widths.lane = lane,
                None => return Limit::Capacity.into(),
            },
            Fault::NarrowField => {
                assert!(widths.elastic_bits < 32, "values stay within what the analysis found");
                // Small steps at first, where a bit more for every place can cost a word of the key.
                widths.elastic_bits +=
                    if widths.elastic_bits < 4 { 1 } else { widths.elastic_bits };
            }
        }
        self.widths.set(widths);
        Setback::Retry
    }

    /// The setback at the end of a path on which a search had to stop.
    fn stopped(&self, space: Space<'_>, path: &[u32]) -> Setback {
        let replay = Replay::new(space, path.iter().copied());
        self.setback(&replay, replay.fault.clone().expect("only a fault stops this search"))
    }

    /// An accepting lasso, if the space has one.
    fn find_lasso(
        &self,
        space: Space<'_>,
        acceptance: &Acceptance,
        cost: &mut Cost,
    ) -> Result<Option<Lasso>, Setback> {
        let start = Instant::now();
        let (language, stats) = emptiness(&space, acceptance, &self.options.emptiness, self.budget);
        cost.add(stats, start.elapsed());
        match language {
            Language::Empty => Ok(None),
            Language::Accepts(lasso) => Ok(Some(lasso)),
            Language::Stopped(path) => Err(self.stopped(space, &path)),
            Language::Limit(limit) => Err(limit.into()),
        }
    }
}

/// The expressions that a query evaluates.
fn observe<'q>(query: &'q Query, visit: &mut impl FnMut(&'q Expr)) {
    match query {
        Query::Possibly(p)
        | Query::Invariantly(p)
        | Query::PotentiallyAlways(p)
        | Query::Eventually(p) => {
            p.for_each_expr(visit);
        }
        Query::LeadsTo(p, q) => [p, q].into_iter().for_each(|p| p.for_each_expr(visit)),
        Query::Buchi(predicates) => predicates.iter().for_each(|p| p.for_each_expr(visit)),
        Query::Values(_, predicate, terms) => {
            predicate.for_each_expr(visit);
            for term in terms {
                match term {
                    Term::Integer(expr) => visit(expr),
                    Term::Clock(place) => place.for_each_operand(visit),
                }
            }
        }
        Query::Temporal(..) | Query::Never(..) | Query::Unsupported(_) => {}
    }
}

/// Answers every query, cheapest first, and hands each finding to `report` with the query's index
/// as soon as it is known. Formulas and automata go to [`refute`] instead.
pub fn check(
    network: &Network,
    queries: &[&Query],
    options: &Options,
    budget: &Budget,
    report: &mut dyn FnMut(usize, Finding),
) {
    if queries.is_empty() {
        return;
    }
    let mut observed = Vec::new();
    queries.iter().for_each(|query| observe(query, &mut |expr| observed.push(expr)));
    let network = &*horolog_model::trim(network, &observed);
    let program = network.unsupported.clone().map_or_else(|| Program::new(network, &observed), Err);
    let program = match &program {
        Ok(program) => program,
        Err(reason) => {
            for (index, query) in queries.iter().enumerate() {
                let reason = if let Query::Unsupported(own) = query { own } else { reason };
                report(index, reason.clone().into());
            }
            return;
        }
    };
    let checker = Checker { program, options, budget, widths: Cell::default() };
    let mut compiler = TestCompiler::new(program);

    let (mut goals, mut owners, mut value_queries) = (Vec::new(), Vec::new(), Vec::new());
    for (index, query) in queries.iter().enumerate() {
        match query {
            Query::Possibly(predicate) | Query::Invariantly(predicate) => {
                let possibly = matches!(query, Query::Possibly(_));
                match Goal::witness(&mut compiler, predicate, possibly) {
                    Ok(goal) => {
                        goals.push(goal);
                        owners.push((index, possibly));
                    }
                    Err(reason) => report(index, reason.into()),
                }
            }
            Query::Values(extremum, predicate, terms) => {
                value_queries.push((index, *extremum, predicate, &terms[..]))
            }
            Query::Unsupported(reason) => report(index, reason.clone().into()),
            _ => {}
        }
    }
    let witness =
        |goal: usize, outcome: Outcome, cost: Cost, report: &mut dyn FnMut(usize, Finding)| {
            let (index, possibly) = owners[goal];
            let verdict = |holds| if holds { Verdict::Satisfied } else { Verdict::Violated };
            let finding = match outcome {
                Outcome::Reached(run) => Finding::new(verdict(possibly), Some(*run)),
                Outcome::Collected { .. } => Finding::new(verdict(!possibly), None),
                Outcome::Failed(finding) => finding,
            };
            report(index, finding.costing(cost));
        };
    checker.values_beside(&mut compiler, &value_queries, goals, &witness, report);

    for (index, query) in queries.iter().enumerate() {
        let mut cost = Cost::default();
        let finding = match query {
            Query::PotentiallyAlways(p) => {
                checker.maximal_run(&mut compiler, None, p, true, &mut cost)
            }
            Query::Eventually(p) => checker.maximal_run(&mut compiler, None, p, false, &mut cost),
            Query::LeadsTo(p, q) => {
                checker.maximal_run(&mut compiler, Some(p), q, false, &mut cost)
            }
            Query::Buchi(predicates) => checker.buchi(&mut compiler, predicates, &mut cost),
            Query::Temporal(_, _, span) | Query::Never(_, span) => {
                Err(Diagnostic::new(*span, "this has to be turned into a claim first").into())
            }
            _ => continue,
        };
        report(index, finding.unwrap_or_else(|finding| finding).costing(cost));
    }
}

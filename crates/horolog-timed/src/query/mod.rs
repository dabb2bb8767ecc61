//! Answering queries: which searches they need, and what the searches' ends mean.

mod clock_graph;
mod finding;
mod goals;
mod lint;
mod maximal;
mod omega;
mod optimal;
mod plain;
mod reachability;
mod reducing;
mod symmetric;
mod unbounded;
mod value_set;
mod values;
mod zone_graph;

use std::cell::Cell;
use std::time::Instant;

use horolog_model::{Base, CellKind, Diagnostic, Expr, Network, Place, Predicate, Query, Storage};
use horolog_search::{
    Acceptance, Budget, EmptinessOptions, Language, Lasso, Limit, ReachOptions, emptiness,
};

use self::finding::Cost;
pub use self::finding::{Finding, Verdict};
use self::goals::Goal;
pub use self::lint::{Flaw, Lint, lint};
pub use self::omega::{Claim, Decompose, Divergence, Warning, Zeno, refute};
pub use self::optimal::{Trace, optimise};
use self::reachability::Outcome;
use self::reducing::answer_simplified;
pub use self::zone_graph::{ZoneNode, zone_graph};
use crate::analysis::clock_bounds::Demand;
use crate::code::Fault;
use crate::predicate::TestCompiler;
use crate::program::Program;
use crate::reduce::Interest;
use crate::reduce::symmetry::{Exchanges, Group, Reason, unrolled};
use crate::replay::Replay;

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
    /// Whether searches may skip states that a query cannot need.
    pub reductions: bool,
    /// Whether verdicts are to come with evidence. A search that gives a verdict must then store
    /// a cover of every reachable state.
    pub evidence: bool,
    /// Whether local time is used wherever it can be, without a trial. That serves to test it.
    pub eager_local_time: bool,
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
    /// The predicates of the query about runs that is being answered, if repeating a letter makes
    /// no difference to it.
    letters: Option<&'a [&'a Predicate]>,
    widths: Cell<Widths>,
    /// Those of the program and of all that the present query evaluates.
    symmetry: Result<&'a Group, Reason>,
}

impl<'a> Checker<'a> {
    fn system(&self, demand: &Demand) -> Result<System<'a>, Diagnostic> {
        let mut system = System::new(self.program, demand, self.widths.get())?;
        system.exchanges =
            self.symmetry.ok().and_then(|group| Exchanges::new(group, &system, demand));
        Ok(system)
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
                return Finding::new(Verdict::Unknown(reason), None).into();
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
        self.note_symmetry(space.system, cost);
        cost.note_use(space.system);
        match language {
            Language::Empty => Ok(None),
            Language::Accepts(lasso) => Ok(Some(unrolled(space, lasso)?)),
            Language::Stopped(path) => Err(self.stopped(space, &path)),
            Language::Limit(limit) => Err(limit.into()),
        }
    }
}

/// Runs `work` on the network, compiled for queries that evaluate the `observed` expressions.
fn with_checker<T>(
    network: &Network,
    observed: &[&Expr],
    options: &Options,
    budget: &Budget,
    work: impl FnOnce(&Checker<'_>) -> T,
) -> Result<T, Diagnostic> {
    if let Some(reason) = &network.unsupported {
        return Err(reason.clone());
    }
    with_program(&horolog_model::trim(network, observed), observed, options, budget, work)
}

/// The same for a network that is trimmed already.
fn with_program<T>(
    network: &Network,
    observed: &[&Expr],
    options: &Options,
    budget: &Budget,
    work: impl FnOnce(&Checker<'_>) -> T,
) -> Result<T, Diagnostic> {
    let program = &Program::new(network, observed)?;
    let (widths, symmetry) = (Cell::default(), Err("it does not serve this kind of search"));
    Ok(work(&Checker { program, options, budget, letters: None, widths, symmetry }))
}

/// Whether a query may read a real or meta variable, and so keep it in the state.
fn may_read_extras(query: &Query, network: &Network, has_extras: bool) -> bool {
    let mut reads = false;
    query.for_each_expr(&mut |expr| {
        expr.walk(&mut |node| {
            reads |= match node {
                Expr::Load(Place { base: Base::Cell(cell), offset, .. }) => {
                    is_extra(&network.cells[cell.index() + *offset as usize])
                }
                Expr::Load(_) | Expr::Same(..) | Expr::Call(..) => has_extras,
                _ => false,
            }
        })
    });
    reads
}

fn is_extra(cell: &horolog_model::Cell) -> bool {
    cell.storage == Storage::Meta || (cell.storage == Storage::State && cell.kind == CellKind::Real)
}

/// Answers every query, and hands each finding to `report` with the query's index as soon as it is
/// known. Formulas and automata go to [`refute`] instead.
pub fn check(
    network: &Network,
    queries: &[&Query],
    options: &Options,
    budget: &Budget,
    report: &mut dyn FnMut(usize, Finding),
) {
    // What one query keeps in the state must not burden those that could do without it.
    let has_extras = network.cells.iter().any(is_extra);
    let mut groups = [Vec::new(), Vec::new()];
    for (index, &query) in queries.iter().enumerate() {
        match query {
            Query::Unsupported(reason) => report(index, reason.clone().into()),
            _ => groups[usize::from(may_read_extras(query, network, has_extras))].push(index),
        }
    }
    for group in groups.into_iter().filter(|group| !group.is_empty()) {
        let interest = Interest::of_queries(group.iter().map(|&index| queries[index]));
        let work: &reducing::Answer<'_> = &|checker, asked, report| {
            checker.answer_all(&Vec::from_iter(asked.iter().map(|&at| (at, queries[at]))), report)
        };
        answer_simplified(network, (&interest, group), (options, budget), work, report);
    }
}

/// Answers the queries about reachable states, and then those about runs.
fn answer(
    checker: &Checker<'_>,
    queries: &[(usize, &Query)],
    report: &mut dyn FnMut(usize, Finding),
) {
    let mut compiler = TestCompiler::new(checker.program);
    let (mut goals, mut owners, mut value_queries) = (Vec::new(), Vec::new(), Vec::new());
    for &(index, query) in queries {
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
            _ => {}
        }
    }
    let witness =
        |goal: usize, outcome: Outcome, cost: Cost, report: &mut dyn FnMut(usize, Finding)| {
            let (index, possibly) = owners[goal];
            let verdict = |holds| if holds { Verdict::Satisfied } else { Verdict::Violated };
            let finding = match outcome {
                Outcome::Reached(run) => Finding::new(verdict(possibly), Some(*run)),
                Outcome::Collected { cover, .. } => {
                    Finding { cover, ..Finding::new(verdict(!possibly), None) }
                }
                Outcome::Failed(finding) => finding,
            };
            report(index, finding.costing(cost));
        };
    checker.values_beside(&mut compiler, &value_queries, goals, &witness, report);

    for &(index, query) in queries {
        let (mut cost, letters) = (Cost::default(), Interest::of_queries([query]).predicates);
        let widths = checker.widths.clone();
        let (shared, checker) = (checker, Checker { letters: Some(&letters), widths, ..*checker });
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
        shared.widths.set(checker.widths.get());
        report(index, finding.unwrap_or_else(|finding| finding).costing(cost));
    }
}

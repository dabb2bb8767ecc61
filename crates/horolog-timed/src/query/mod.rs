//! Answering queries: which searches each kind needs.

mod checker;
mod clock_graph;
mod finding;
mod goals;
mod lint;
mod maximal;
mod omega;
mod optimal;
mod options;
mod plain;
mod reachability;
mod reducing;
mod round;
mod symmetric;
mod unbounded;
mod value_set;
mod values;
mod whole_graph;
mod witness;
mod zone_graph;

use horolog_model::{Base, Cell, CellKind, Diagnostic, Expr, Network, Place, Query, Storage};
use horolog_search::Budget;

use self::checker::{Checker, Setback, persist, with_checker, with_program};
use self::finding::Cost;
pub use self::finding::{Finding, Verdict};
use self::goals::Goal;
pub use self::lint::{Flaw, Lint, lint};
pub use self::omega::{Claim, Decompose, Divergence, Warning, Zeno, refute};
pub use self::optimal::{Trace, optimise};
pub use self::options::Options;
use self::reachability::Outcome;
use self::reducing::answer_simplified;
pub use self::zone_graph::{ZoneNode, zone_graph};
use crate::predicate::TestCompiler;
use crate::reduce::Interest;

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

fn is_extra(cell: &Cell) -> bool {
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
    answer_about_states(checker, &mut compiler, queries, report);
    answer_about_runs(checker, &mut compiler, queries, report);
}

/// Answers `E<>`, `A[]`, `sup`, `inf` and `bounds`, which share their searches.
fn answer_about_states(
    checker: &Checker<'_>,
    compiler: &mut TestCompiler<'_, '_>,
    queries: &[(usize, &Query)],
    report: &mut dyn FnMut(usize, Finding),
) {
    let (mut goals, mut owners, mut value_queries) = (Vec::new(), Vec::new(), Vec::new());
    for &(index, query) in queries {
        match query {
            Query::Possibly(predicate) | Query::Invariantly(predicate) => {
                let possibly = matches!(query, Query::Possibly(_));
                match Goal::witness(compiler, predicate, possibly) {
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
            let finding = match outcome {
                Outcome::Reached(run) => Finding::new(Verdict::of(possibly), Some(*run)),
                Outcome::Collected { cover, .. } => {
                    Finding { cover, ..Finding::new(Verdict::of(!possibly), None) }
                }
                Outcome::Failed(finding) => finding,
            };
            report(index, finding.costing(cost));
        };
    checker.values_beside(compiler, &value_queries, goals, &witness, report);
}

/// Answers each of the other queries by itself.
fn answer_about_runs(
    checker: &Checker<'_>,
    compiler: &mut TestCompiler<'_, '_>,
    queries: &[(usize, &Query)],
    report: &mut dyn FnMut(usize, Finding),
) {
    for &(index, query) in queries {
        let (mut cost, letters) = (Cost::default(), Interest::of_queries([query]).predicates);
        let widths = checker.widths.clone();
        let (shared, checker) = (checker, Checker { letters: Some(&letters), widths, ..*checker });
        let finding = match query {
            Query::PotentiallyAlways(p) => checker.maximal_run(compiler, None, p, true, &mut cost),
            Query::Eventually(p) => checker.maximal_run(compiler, None, p, false, &mut cost),
            Query::LeadsTo(p, q) => checker.maximal_run(compiler, Some(p), q, false, &mut cost),
            Query::Buchi(predicates) => checker.buchi(compiler, predicates, &mut cost),
            Query::Temporal(_, _, span) | Query::Never(_, span) => {
                Err(Diagnostic::new(*span, "this has to be turned into a claim first").into())
            }
            _ => continue,
        };
        shared.widths.set(checker.widths.get());
        report(index, finding.unwrap_or_else(|finding| finding).costing(cost));
    }
}

//! The reductions from model to model, and the way back for their runs.

use horolog_model::{Cell, Expr, Network, Predicate, Query, Term};

use super::footprint::Survey;
use super::restore::restore;
use super::{Reduction, Reductions, Usage, dead_variables, slicing};
use crate::analysis::values::Values;
use crate::predicate::expressions;
use crate::query::Finding;

/// What the queries on one network look at.
#[derive(Default)]
pub(crate) struct Interest<'q> {
    pub predicates: Vec<&'q Predicate>,
    pub terms: Vec<&'q Term>,
    /// Their outermost expressions.
    pub observed: Vec<&'q Expr>,
    /// Some query depends on which steps there are, and not only on the states that they reach.
    pub counts_steps: bool,
}

impl<'q> Interest<'q> {
    pub fn of_queries(queries: impl IntoIterator<Item = &'q Query>) -> Self {
        let mut all = Self::default();
        for query in queries {
            query.for_each_expr(&mut |expr| all.observed.push(expr));
            match query {
                Query::Possibly(p) | Query::Invariantly(p) => all.predicates.push(p),
                Query::Values(_, p, terms) => {
                    all.predicates.push(p);
                    all.terms.extend(terms);
                }
                Query::PotentiallyAlways(p) | Query::Eventually(p) => all.predicates.push(p),
                Query::LeadsTo(p, q) => all.predicates.extend([p, q]),
                Query::Buchi(predicates) => all.predicates.extend(predicates),
                Query::Temporal(..) | Query::Never(..) | Query::Unsupported(_) => {}
            }
            all.counts_steps |=
                !matches!(query, Query::Possibly(_) | Query::Invariantly(_) | Query::Values(..));
        }
        for predicate in &all.predicates {
            predicate.for_each_atom(&mut |atom| {
                all.counts_steps |= matches!(atom, Predicate::Deadlock(_))
            });
        }
        all
    }

    /// That of an automaton with these propositions.
    pub fn of_letters(propositions: &'q [Predicate]) -> Self {
        let (predicates, observed) = (propositions.iter().collect(), expressions(propositions));
        Self { predicates, terms: Vec::new(), observed, counts_steps: true }
    }
}

/// A network after the passes.
pub(crate) struct Simplified<'n> {
    original: &'n Network,
    /// `None` if no pass has changed anything.
    network: Option<Network>,
    frozen: Vec<bool>,
    notes: Reductions,
}

impl<'n> Simplified<'n> {
    /// The network as it is, for this reason.
    pub fn untouched(original: &'n Network, reason: &'static str) -> Self {
        let mut notes = Reductions::default();
        for pass in [Reduction::Slicing, Reduction::DeadVariables] {
            notes.note(pass, Usage::Unused(reason));
        }
        Self { original, network: None, frozen: vec![false; original.processes.len()], notes }
    }

    /// `declared` are the cells from before `original` was trimmed. `symmetry` measures that of a
    /// network.
    pub fn new(
        original: &'n Network,
        declared: &[Cell],
        interest: &Interest<'_>,
        symmetry: fn(&Network) -> f64,
    ) -> Self {
        if original.rules.untimed {
            return Self::untouched(original, "it does not serve nets");
        }
        let (mut notes, values) =
            (Reductions::default(), Values::new(original, &interest.observed));
        let mut note = |pass, reason: Option<&&'static str>| {
            notes.note(pass, reason.map_or(Usage::Used, |reason| Usage::Unused(reason)))
        };
        let slice = slicing::slice(&mut Survey::new(original, values.clone(), declared), interest);
        note(Reduction::Slicing, slice.as_ref().err());
        let (sliced, frozen) = match slice {
            Ok(slice) => (Some(slice.network), slice.frozen),
            Err(_) => (None, vec![false; original.processes.len()]),
        };
        // A slice has no value that the original lacks.
        let network = sliced.as_ref().unwrap_or(original);
        let tidied =
            dead_variables::forget(&mut Survey::new(network, values, &network.cells), interest);
        // An initial value may be the identity of one process, or differ from one to the next.
        let tidied = tidied.and_then(|tidied| match symmetry(network) {
            before if before > 0.0 && symmetry(&tidied) < before => {
                Err("it would break a symmetry")
            }
            _ => Ok(tidied),
        });
        note(Reduction::DeadVariables, tidied.as_ref().err());
        Self { original, network: tidied.ok().or(sliced), frozen, notes }
    }

    pub fn network(&self) -> &Network {
        self.network.as_ref().unwrap_or(self.original)
    }

    /// A finding on [`network`](Self::network) as one on the original. `None` if it has a loop
    /// that the original's variables do not close soon enough.
    pub fn restored(&self, mut finding: Finding) -> Option<Finding> {
        finding.reductions.merge(&self.notes);
        let warned = finding.warning.iter_mut().flat_map(|warning| &mut warning.run);
        let runs = finding.run.as_deref_mut().into_iter().chain(warned);
        for run in runs.filter(|_| self.network.is_some()) {
            *run = restore(self.original, &self.frozen, run)?;
        }
        Some(finding)
    }
}

//! What all searches of one call share, and how one starts again with wider lanes or fields.

use std::cell::Cell;
use std::time::Instant;

use horolog_model::{Diagnostic, Expr, Network, Predicate};
use horolog_search::{Acceptance, Budget, Language, Lasso, Law, Limit, emptiness};

use super::{Cost, Finding, Options, Verdict};
use crate::analysis::clock_bounds::Demand;
use crate::code::Fault;
use crate::program::Program;
use crate::reduce::symmetry::{Exchanges, Group, Reason, unrolled};
use crate::replay::Replay;
use crate::space::Space;
use crate::system::{System, Widths};

/// Why a search gave no answer of its own.
#[derive(Clone)]
pub(super) enum Setback {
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

pub(super) fn persist<T>(mut attempt: impl FnMut() -> Result<T, Setback>) -> Result<T, Finding> {
    loop {
        match attempt() {
            Ok(result) => return Ok(result),
            Err(Setback::Final(finding)) => return Err(finding),
            Err(Setback::Retry) => {}
        }
    }
}

pub(super) struct Checker<'a> {
    pub program: &'a Program<'a>,
    pub options: &'a Options,
    pub budget: &'a Budget,
    /// The predicates of the query about runs that is being answered, if repeating a letter makes
    /// no difference to it.
    pub letters: Option<&'a [&'a Predicate]>,
    pub widths: Cell<Widths>,
    /// Those of the program and of all that the present query evaluates.
    pub symmetry: Result<&'a Group, Reason>,
}

impl<'a> Checker<'a> {
    pub fn system(&self, demand: &Demand) -> Result<System<'a>, Diagnostic> {
        let mut system = System::new(self.program, demand, self.widths.get())?;
        system.exchanges =
            self.symmetry.ok().and_then(|group| Exchanges::new(group, &system, demand));
        Ok(system)
    }

    /// What a fault in the last state of a replay means.
    pub fn setback(&self, replay: &Replay<'_>, fault: Fault) -> Setback {
        let mut widths = self.widths.get();
        match fault {
            Fault::Error(error) => {
                return Finding::shown_by(Verdict::Error(error), replay.run_to_fault()).into();
            }
            Fault::Unsupported(reason) => return reason.into(),
            Fault::Undecided(reason) => return Finding::unknown(reason).into(),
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
    pub fn stopped(&self, space: Space<'_>, path: &[u32]) -> Setback {
        let replay = Replay::new(space, path.iter().copied());
        self.setback(&replay, replay.fault.clone().expect("only a fault stops this search"))
    }

    /// An accepting lasso, if the space has one.
    pub fn find_lasso(
        &self,
        space: Space<'_>,
        acceptance: &Acceptance,
        law: Option<Law<'_>>,
        cost: &mut Cost,
    ) -> Result<Option<Lasso>, Setback> {
        let start = Instant::now();
        let (language, stats) =
            emptiness(&space, acceptance, law, &self.options.emptiness, self.budget);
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
pub(super) fn with_checker<T>(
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
pub(super) fn with_program<T>(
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

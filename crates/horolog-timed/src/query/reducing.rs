//! Which reductions a query tries, and in which order.
//!
//! 1. Slicing and then dead variables rewrite the network, once for all queries of a call. Dead
//!    variables stand back if resetting them would cost a symmetry.
//! 2. Symmetry is looked for in the result, for each query or group of queries (`symmetric`).
//! 3. Each search chooses stubborn sets in the representatives. One for states starts again without
//!    them if they lose their trial; one for cycles goes on without them in new states.
//! 4. A search for states that has neither stubborn sets nor symmetry may try local time.

use horolog_model::{Diagnostic, Network};
use horolog_search::Budget;

use super::{Checker, Cost, Finding, Options, with_program};
use crate::analysis::clock_bounds::Demand;
use crate::program::Program;
use crate::reduce::stubborn::{Aim, Purpose, Stubborn};
use crate::reduce::symmetry::Group;
use crate::reduce::{Interest, Reduction, Simplified, Usage};
use crate::system::System;

impl Options {
    /// Why the reductions that `verify` does not know are ruled out, if they are.
    fn ban(&self) -> Option<&'static str> {
        match (self.reductions, self.evidence) {
            (false, _) => Some("reductions are off"),
            (_, true) => Some("`verify` cannot check it"),
            _ => None,
        }
    }
}

/// The logarithm of the number of a network's symmetries, whatever the query.
fn symmetry_bits(network: &Network) -> f64 {
    let group = Program::new(network, &[]).ok().and_then(|program| Group::find(&program, &[]).ok());
    group.map_or(0.0, |group| group.bits())
}

/// What earlier searches for the same goals have found to speak against a reduction.
#[derive(Default)]
pub(super) struct Objections {
    pub stubborn_sets: Option<&'static str>,
    pub local_time: Option<&'static str>,
    /// Some state may have a deadlock, for all that its discrete part says.
    pub to_hope: bool,
}

/// Answers those of the queries whose indices it is given.
pub(super) type Answer<'w> = dyn Fn(&Checker<'_>, &[usize], &mut dyn FnMut(usize, Finding)) + 'w;

/// Answers the queries with these indices on what slicing and dead variables leave of the network,
/// and reports findings about the network itself.
pub(super) fn answer_simplified(
    network: &Network,
    (interest, mut open): (&Interest<'_>, Vec<usize>),
    (options, budget): (&Options, &Budget),
    answer: &Answer<'_>,
    report: &mut dyn FnMut(usize, Finding),
) {
    if let Some(reason) = &network.unsupported {
        return open.into_iter().for_each(|index| report(index, reason.clone().into()));
    }
    let trimmed = horolog_model::trim(network, &interest.observed);
    let mut ban = options.ban();
    while !open.is_empty() {
        let simplified = match ban {
            Some(reason) => Simplified::untouched(&trimmed, reason),
            None => Simplified::new(&trimmed, &network.cells, interest, symmetry_bits),
        };
        let asked = std::mem::take(&mut open);
        let work = |checker: &Checker<'_>| {
            answer(checker, &asked, &mut |index, finding| match simplified.restored(finding) {
                Some(finding) => report(index, checker.explained(finding)),
                None => open.push(index),
            })
        };
        if let Err(reason) =
            with_program(simplified.network(), &interest.observed, options, budget, work)
        {
            asked.into_iter().for_each(|index| report(index, reason.clone().into()));
        }
        ban = Some("the variables that it left out did not close the loop that was found");
    }
}

impl<'a> Checker<'a> {
    /// Adds a reason for each reduction that no search has spoken of.
    fn explained(&self, mut finding: Finding) -> Finding {
        let reason = self.options.ban().unwrap_or("it does not serve this kind of search");
        finding.reductions.explain_rest(reason);
        finding
    }

    /// Gives a system the stubborn sets for a purpose, if it can have any.
    fn add_stubborn_sets(
        &self,
        system: &mut System<'_>,
        purpose: Result<Purpose<'_>, &'static str>,
        cost: &mut Cost,
    ) {
        let purpose = self.options.ban().map_or(purpose, Err);
        match purpose.and_then(|purpose| Stubborn::new(system, purpose)) {
            Ok(stubborn) => system.stubborn = Some(stubborn),
            Err(reason) => cost.reductions.note(Reduction::StubbornSets, Usage::Unused(reason)),
        }
    }

    /// Sets a system up for a search for states, and gives what speaks against local time in it.
    pub(super) fn choose_for_states(
        &self,
        system: &mut System<'_>,
        aims: &[&Aim],
        objections: &Objections,
        cost: &mut Cost,
    ) -> Option<&'static str> {
        let eager = self.options.eager_local_time.then_some("local time goes first");
        let purpose = objections.stubborn_sets.or(eager).map_or(Ok(Purpose::States(aims)), Err);
        self.add_stubborn_sets(system, purpose, cost);
        let rival =
            system.stubborn.as_ref().map(|_| "the search ended with stubborn sets in place");
        objections.local_time.or(rival)
    }

    /// The system for a search for cycles.
    pub(super) fn system_for_runs(
        &self,
        demand: &Demand,
        cost: &mut Cost,
    ) -> Result<System<'a>, Diagnostic> {
        let mut system = self.system(demand)?;
        let purpose = self.letters.map(Purpose::Runs).ok_or("the property may count steps");
        self.add_stubborn_sets(&mut system, purpose, cost);
        Ok(system)
    }
}

impl Cost {
    /// Notes what a search of the system has made of its reductions.
    pub(super) fn note_use(&mut self, system: &System<'_>) {
        if let Some(stubborn) = &system.stubborn {
            self.reductions.note(Reduction::StubbornSets, stubborn.usage());
        }
    }
}
